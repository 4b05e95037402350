//! The warnings that `canal check` derives from a single frame.

use rustc_hash::FxHashSet;

use super::captions::typeset_caption;
use super::frame::Frame;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::report::escape_control_characters;
use crate::base::source::Span;
use crate::graphics::text::TextBlock;
use crate::scene_graph::FrameContext;
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::Node;
use crate::scene_graph::tree::SceneTree;
use crate::value::Value;

#[derive(Default)]
pub struct Linter {
    diagnostics: Vec<Diagnostic>,
    /// Most findings recur in every frame, so a span gets one error, and one warning of each code.
    reported: FxHashSet<(Option<Span>, Option<DiagnosticCode>)>,
}

impl Linter {
    pub fn report(&mut self, diagnostic: Diagnostic) {
        let code = (!diagnostic.is_error()).then_some(diagnostic.code);
        if self.reported.insert((diagnostic.span, code)) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports what was found in the frame of `context`, in `node` if it concerns one.
    pub fn report_in_frame(
        &mut self,
        diagnostic: Diagnostic,
        context: FrameContext,
        node: Option<&Node>,
    ) {
        let mut occurrence = context.describe_occurrence();
        occurrence
            .elements
            .extend(node.and_then(|node| node.path.as_ref()).map(ToString::to_string));
        self.report(diagnostic.with_occurrence(occurrence));
    }

    pub fn merge(&mut self, other: Self) {
        other.diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics
    }

    /// `is_settled` means that no animation is in progress.
    pub fn check_frame(
        &mut self,
        frame: &Frame,
        context: FrameContext,
        is_settled: bool,
        budget: &mut Budget,
    ) -> Result<()> {
        if let Some(caption) = &frame.caption
            && let Some(event) = context.timeline().caption_at(context.time)
        {
            self.check_glyphs(
                &*typeset_caption(caption, context, budget)?,
                event.span,
                context,
                None,
            );
        }
        let tree = &frame.scene.tree;
        // During an animation, an ease may overshoot below 0.
        if is_settled {
            self.check_lengths(tree, context);
        }
        let cache = &mut GeometryCache::default();
        self.check_nodes(&mut GeometryContext { frame: context, tree, cache, budget })
    }

    fn check_lengths(&mut self, tree: &SceneTree, context: FrameContext) {
        let code = DiagnosticCode::NegativeLength;
        let entries =
            tree.nodes.iter().flat_map(|node| node.declared_entries().map(move |it| (node, it)));
        for (node, (property, entry)) in entries {
            if property.is_non_negative
                && matches!(entry.value, Value::Number(length) if length < -1e-9)
                && !self.reported.contains(&(Some(entry.span), Some(code)))
            {
                let message = format!("`{}` is negative, and counts as 0", property.name());
                let help = format!("at {:.2} s; use `abs` or `max` on it", context.time.seconds());
                let warning = Diagnostic::warning(code, message).at(entry.span).help(help);
                self.report_in_frame(warning, context, Some(node));
            }
        }
    }

    fn check_nodes(&mut self, geometry: &mut GeometryContext) -> Result<()> {
        let (context, tree) = (geometry.frame, geometry.tree);
        for (id, opacity) in tree.effective_opacities().into_iter().enumerate() {
            let node = &tree[id];
            if opacity > Some(0.0)
                && let Some(warning) = node.element().find_warning(geometry, id)?
            {
                self.report_in_frame(warning, context, Some(node));
            }
            let labels = node.element().internal_labels(geometry, id)?;
            let own_block = match geometry.local_geometry(id)? {
                LocalGeometry::Text(block, _) => Some(block),
                _ => None,
            };
            for block in labels.into_iter().map(|label| label.block).chain(own_block) {
                let span = node.content_entry().map_or(node.span, |(_, entry)| entry.span);
                self.check_glyphs(&block, span, context, Some(node));
            }
        }
        Ok(())
    }

    fn check_glyphs(
        &mut self,
        block: &TextBlock,
        span: Span,
        context: FrameContext,
        node: Option<&Node>,
    ) {
        if let Some(&character) = block.missing_characters.first() {
            let message = format!(
                "no font has the character `{}` (U+{:04X}), in `{}`",
                escape_control_characters(&character.to_string()),
                u32::from(character),
                context.language_tag()
            );
            let help = "install a font that has it, such as one of the Noto family";
            let warning = Diagnostic::warning(DiagnosticCode::MissingGlyph, message);
            self.report_in_frame(warning.at(span).help(help), context, node);
        }
        if block.missing_font {
            let message = "the font of this text is not installed, so Inter stands in";
            let help = "install it, or check the family's name";
            let warning = Diagnostic::warning(DiagnosticCode::MissingFont, message);
            self.report_in_frame(warning.at(span).help(help), context, node);
        }
    }
}
