//! Rows: the space between operators and operands, line breaks and `\tag`.

use ratex_font::FontId;
use ratex_layout::spacing::{MathClass, atom_spacing};
use ratex_parser::ParseNode;

use super::delegate::Placeholders;
use super::items::{Item, flatten_row};
use super::text::is_text;
use super::{Context, Fragment, LayoutResult, Typesetter};
use crate::graphics::maths::tree::{classify, is_symbol, resolve_unary_operators};

/// The space before a `\tag`, in em.
const TAG_GAP: f64 = 2.0;

/// The unit of the space between operators and operands.
fn measure_mu(item: &Item) -> f64 {
    item.context.metrics().css_em_per_mu() * item.context.scale()
}

impl Typesetter<'_> {
    pub fn layout_row(&mut self, nodes: &[ParseNode], context: &Context) -> LayoutResult {
        let is_line_break = |item: &Item| matches!(item.node, ParseNode::Cr { .. });
        let items = flatten_row(nodes, context)?;
        if !items.iter().any(is_line_break) {
            return self.layout_tagged_line(&items);
        }
        let (mut placeholders, mut lines) = (Placeholders::default(), Vec::new());
        let mut breaks = items.iter().filter(|item| is_line_break(item)).map(|item| item.node);
        for line in items.split(is_line_break) {
            let (mut line, line_break) = (self.layout_tagged_line(line)?, breaks.next());
            if let Some(ParseNode::Cr { size: Some(size), mode, .. }) = line_break {
                let gap = ParseNode::Kern { mode: *mode, dimension: size.clone(), loc: None };
                // Like an array's row, the line is at least as deep as a strut.
                line.depth =
                    line.depth.max(0.36 * context.scale()) + self.layout_node(&gap, context)?.width;
            }
            lines.push(placeholders.insert(line, context)?);
            lines.extend(line_break.cloned());
        }
        self.delegate(&lines, &placeholders, context)
    }

    /// A tag goes to the end of its line, wherever it is written.
    fn layout_tagged_line(&mut self, items: &[Item]) -> LayoutResult {
        let (tags, items): (Vec<_>, Vec<_>) =
            items.iter().partition(|item| matches!(item.node, ParseNode::Tag { .. }));
        let mut line = self.layout_items(&items)?;
        for tag in tags {
            line.width += TAG_GAP * tag.context.scale();
            line.push(&self.layout_node(tag.node, &tag.context)?);
        }
        Ok(line)
    }

    fn layout_items(&mut self, items: &[&Item]) -> LayoutResult {
        let mut classes = Vec::from_iter(items.iter().map(|item| classify(item.node)));
        resolve_unary_operators(&mut classes);
        let (mut row, mut index) = (Fragment::default(), 0);
        let (mut previous_class, mut previous_letter) = (None, None);
        for run in items.chunk_by(|left, right| is_text(left) && is_text(right)) {
            let (item, run_classes) = (run[0], &classes[index..index + run.len()]);
            index += run.len();
            let fragment = match is_text(item) {
                true => self.layout_text(run)?,
                false if item.has_scripts() => self.layout_scripts(item)?,
                false => self.layout_node(item.node, &item.context)?,
            };
            if run.len() == items.len() {
                return Ok(fragment);
            }
            if let Some(class) = run_classes.iter().find_map(|&class| class) {
                let is_middle = matches!(item.node, ParseNode::Middle { .. });
                if let Some(previous) = previous_class.filter(|_| !is_middle) {
                    // Beside `\tfrac` in a script, the space is still that of the script.
                    let mu = measure_mu(item).min(measure_mu(items[index - run.len() - 1]));
                    // ratex's table has a medium space between two operators, where TeX has a thin one.
                    let left = if (previous, class) == (MathClass::Op, MathClass::Op) {
                        MathClass::Ord
                    } else {
                        previous
                    };
                    row.width += atom_spacing(left, class, item.context.style.is_tight()) * mu;
                }
                previous_class = Some(if is_middle { MathClass::Open } else { class });
            }
            // The letters of an upright word, as in `\mathrm{eff}`, have no italic correction between them.
            let letter = fragment.symbol.filter(|symbol| {
                is_symbol(item.node)
                    && !item.has_scripts()
                    && symbol.font != FontId::MathItalic
                    && run_classes == [Some(MathClass::Ord)]
            });
            if let (Some(left), Some(right)) =
                (std::mem::replace(&mut previous_letter, letter), letter)
                && (left.font, left.skew) == (right.font, right.skew)
            {
                row.width -= left.italic;
            }
            row.push(&fragment);
        }
        Ok(row)
    }
}
