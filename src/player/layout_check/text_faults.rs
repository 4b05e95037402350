//! The warnings about the texts of one frame.

use kurbo::{Affine, Rect};

use super::layers::LayerStack;
use super::overlap::find_overlaps;
use super::provenance::Provenance;
use super::texts::{Contrast, MIN_CONTRAST, PaintedText, measure_texts};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::graphemes::slice_graphemes;
use crate::base::hash;
use crate::graphics::display_list::Item;
use crate::player::frame::Frame;
use crate::render::cpu::item_bounds;
use crate::scene_graph::FrameContext;
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::paint_tree_with_origins;
use crate::scene_graph::tree::ROOT;
use crate::scene_graph::view::compute_view_transform;
use crate::schema::Common;

/// The smallest legible font size, as a fraction of the stage's height.
const MIN_FONT_SIZE: f64 = 12.0 / 720.0;
/// In em: how far a glyph may reach under the caption's box.
const CAPTION_TOLERANCE: f64 = 0.1;
/// The graphemes of a text that a message quotes.
const MAX_QUOTE_LENGTH: usize = 32;

#[derive(Clone, Copy)]
pub enum FaultKind {
    /// With the index of the text behind.
    Overlap(usize),
    Cut,
    TooSmall,
    LowContrast(Contrast),
    /// With the top of the caption's box.
    UnderCaption(f64),
}

impl FaultKind {
    pub fn get_code(self) -> DiagnosticCode {
        match self {
            Self::Overlap(_) => DiagnosticCode::TextOverlap,
            Self::Cut => DiagnosticCode::OffStage,
            Self::TooSmall => DiagnosticCode::TextTooSmall,
            Self::LowContrast(_) => DiagnosticCode::LowContrast,
            Self::UnderCaption(_) => DiagnosticCode::UnderCaption,
        }
    }
}

/// The index of a text, and what is wrong with it.
pub type TextFault = (usize, FaultKind);

#[derive(Default)]
pub struct FrameTexts {
    pub texts: Vec<PaintedText>,
    pub faults: Vec<TextFault>,
    stage: Rect,
    has_camera: bool,
}

impl FrameTexts {
    pub fn new(frame: &Frame, context: FrameContext, budget: &mut Budget) -> Result<Self> {
        let may_be_text = |item: &Item| matches!(item, Item::Text { .. } | Item::Depth { .. });
        if !frame.list.items.iter().chain(&frame.list.overlay).any(may_be_text) {
            return Ok(Self::default());
        }
        let (tree, cache) = (&*frame.scene.tree, &mut GeometryCache::default());
        let mut geometry = GeometryContext { frame: context, tree, cache, budget };
        let has_camera = compute_view_transform(&mut geometry)? != Affine::IDENTITY;
        let (items, origins) = paint_tree_with_origins(geometry)?;
        let stage = Rect::from_center_size((0.0, 0.0), frame.list.size);
        // The caption's box and its text. They are not in front of the others, which they would hide.
        let caption = frame.list.overlay.first_chunk::<2>().filter(|_| frame.caption.is_some());
        let caption_box = caption.and_then(|[shape, _]| item_bounds(shape, Affine::IDENTITY));
        let mut caption_texts = Vec::new();
        if let (Some(caption), Some(_)) = (caption, context.program.stage.captions.span) {
            let shapes = items.iter().filter(|item| !matches!(item, Item::Text { .. }));
            let items = shapes.chain(caption).cloned().collect();
            let stack = LayerStack::new(stage, &frame.list.background, items);
            caption_texts = measure_texts(&stack, tree, &origins, budget)?;
            caption_texts.retain(|text| text.node == ROOT);
        }
        let stack = LayerStack::new(stage, &frame.list.background, items);
        let mut texts = measure_texts(&stack, tree, &origins, budget)?;
        let overlaps = find_overlaps(&texts, stage, budget)?;
        texts.extend(caption_texts);

        let pairs = overlaps.pairs.into_iter();
        let mut faults =
            Vec::from_iter(pairs.map(|(front, back)| (front, FaultKind::Overlap(back))));
        for (index, text) in texts.iter().enumerate() {
            let is_covered_by = |caption_box: &Rect| {
                let inner = caption_box.inset(-CAPTION_TOLERANCE * text.font_size);
                text.node != ROOT && text.glyphs.iter().any(|glyph| glyph.bounds.overlaps(inner))
            };
            let kinds = [
                (text.is_cut_by_stage || text.is_cut_by_clip).then_some(FaultKind::Cut),
                (text.font_size < 0.999 * MIN_FONT_SIZE * stage.height())
                    .then_some(FaultKind::TooSmall),
                text.low_contrast.map(FaultKind::LowContrast),
                caption_box.filter(is_covered_by).map(|it| FaultKind::UnderCaption(it.y1)),
            ];
            if overlaps.is_duplicated.get(index) != Some(&true) {
                faults.extend(kinds.into_iter().flatten().map(|kind| (index, kind)));
            }
        }
        Ok(Self { texts, faults, stage, has_camera })
    }

    /// The node of the faulty text, and that of the text that it overlaps.
    pub fn list_nodes(&self, (index, kind): TextFault) -> Vec<NodeId> {
        match kind {
            FaultKind::Overlap(other) => vec![self.texts[index].node, self.texts[other].node],
            _ => vec![self.texts[index].node],
        }
    }

    /// Equal in two frames only if the fault's causes have neither moved nor faded.
    pub fn compute_fingerprint(&self, (index, kind): TextFault) -> u64 {
        let hash_numbers = |seed: u64, numbers: &[f64]| {
            numbers
                .iter()
                .fold(seed, |all, number| hash::combine_number(all, (number * 100.0).round()))
        };
        let hash_text = |seed: u64, index: usize| {
            let PaintedText { ink_bounds: Rect { x0, y0, x1, y1 }, glyphs, .. } =
                &self.texts[index];
            let opacity: f32 = glyphs.iter().map(|glyph| glyph.opacity).sum();
            hash_numbers(seed, &[*x0, *y0, *x1, *y1, opacity.into()])
        };
        let own = hash_text(kind.get_code() as u64, index);
        match kind {
            FaultKind::Overlap(other) => hash_text(own, other),
            FaultKind::LowContrast(Contrast {
                ratio,
                backdrop_bounds: Rect { x0, y0, x1, y1 },
                ..
            }) => hash_numbers(own, &[ratio.into(), x0, y0, x1, y1]),
            FaultKind::Cut | FaultKind::TooSmall | FaultKind::UnderCaption(_) => own,
        }
    }

    /// Whether the text is dimmed to show that it is inactive, whatever the script does with it.
    pub fn is_inactive(&self, (index, kind): TextFault, provenance: &Provenance) -> bool {
        let FaultKind::LowContrast(contrast) = kind else { return false };
        let tree = provenance.tree;
        tree.ancestors(self.texts[index].node).any(|id| {
            let (node, is_generated) = (&tree[id], provenance.is_generated(id));
            let is_state_dependent =
                |entry| provenance.accepts_input() && !provenance.is_literal(entry);
            // A machine's button chooses a legible colour unless its event is refused.
            is_generated && !node.span.is_in_stdlib() && node.has(Common::click) && id != ROOT
                || contrast.is_dimmed
                    && node.opacity() < 1.0
                    && node.entry(Common::opacity).is_some_and(|entry| {
                        entry.span == node.span && is_generated || is_state_dependent(entry)
                    })
        })
    }

    /// The index of the text that the fault makes illegible.
    pub fn get_affected_text((index, kind): TextFault) -> usize {
        if let FaultKind::Overlap(other) = kind { other } else { index }
    }

    /// Whether the fault is intended if the affected text lacks it at another time: a text that is
    /// dimmed or covered after it has been read, or an element's label at the edge of a close-up.
    pub fn may_be_intended(&self, (index, kind): TextFault, provenance: &Provenance) -> bool {
        let (text, tree) = (&self.texts[index], provenance.tree);
        let is_label =
            provenance.is_generated(text.node) || tree[text.node].content_entry().is_none();
        match kind {
            FaultKind::LowContrast(contrast) => contrast.is_dimmed,
            FaultKind::Cut | FaultKind::UnderCaption(_) => self.has_camera && is_label,
            FaultKind::Overlap(other) => !self.texts[other].covered_glyphs.is_empty(),
            FaultKind::TooSmall => false,
        }
    }

    pub fn create_warning(
        &self,
        fault @ (index, kind): TextFault,
        provenance: &Provenance,
    ) -> Diagnostic {
        let (text, nodes) = (&self.texts[index], self.list_nodes(fault));
        let is_own_entry = provenance.tree[text.node].kind.capabilities.has_baseline
            && !provenance.is_generated(text.node);
        let (problem, help) = match kind {
            FaultKind::Overlap(other) => (
                format!("overlaps {}", quote_text(&self.texts[other])),
                match provenance.find_entry(nodes[0]) == provenance.find_entry(nodes[1]) {
                    true => "give them more room, or make them shorter or smaller".into(),
                    false => {
                        "move one, put both in a `row` or `column`, or `hide` one first".into()
                    }
                },
            ),
            FaultKind::Cut if text.is_cut_by_clip => (
                "is cut by a clip".into(),
                "move it, make it smaller, or enlarge the element that clips it".into(),
            ),
            FaultKind::Cut => ("leaves the stage".into(), self.suggest_move(text, is_own_entry)),
            FaultKind::TooSmall => {
                let minimum = MIN_FONT_SIZE * self.stage.height();
                let size = (text.font_size * 10.0 + 1e-6).floor() / 10.0;
                (
                    format!(
                        "has a size of {size} px, under the minimum of {}",
                        (minimum * 10.0).round() / 10.0
                    ),
                    "raise `font_size`, or undo the `scale`, `fit` or `zoom` that shrinks it"
                        .into(),
                )
            }
            FaultKind::LowContrast(Contrast {
                ratio, foreground, background, is_dimmed, ..
            }) => {
                let [foreground, background] =
                    [foreground, background].map(|it| it.with_alpha(1.0).to_hex());
                (
                    format!(
                        "has a contrast of {ratio:.2}:1, under the minimum of {MIN_CONTRAST}:1"
                    ),
                    format!("it is {foreground} on {background}; ")
                        + match is_dimmed {
                            true => "raise its opacity, or move it in front of what covers it",
                            false => "change its `fill` or what lies behind it",
                        },
                )
            }
            FaultKind::UnderCaption(top) => (
                "is under the caption".into(),
                format!(
                    "move it {} px up, or shorten the caption",
                    (top - text.ink_bounds.y0).ceil()
                ),
            ),
        };
        let subject = if text.node == ROOT { "the caption" } else { "the text" };
        let message = format!("{subject} {} {problem}", quote_text(text));
        let warning =
            provenance.locate_warning(Diagnostic::warning(kind.get_code(), message), &nodes);
        let related = match kind {
            FaultKind::Overlap(_) => Some((provenance.find_entry(nodes[1]), "the other text")),
            FaultKind::UnderCaption(_) => provenance.find_caption().zip(Some("the caption")),
            _ => provenance
                .context
                .program
                .stage
                .captions
                .span
                .filter(|_| text.node == ROOT)
                .zip(Some("its style")),
        };
        match related.filter(|(span, _)| Some(*span) != warning.span) {
            Some((span, label)) => warning.related(span, label).help(help),
            None => warning.help(help),
        }
    }

    fn suggest_move(&self, text: &PaintedText, is_own_entry: bool) -> String {
        let (ink, stage) = (text.ink_bounds, self.stage);
        let shrinking =
            if is_own_entry { "a smaller `font_size` or a `wrap` width" } else { "a smaller size" };
        if ink.width() > stage.width() || ink.height() > stage.height() {
            return format!("it is larger than the stage; give it {shrinking}");
        }
        let excesses = [
            (stage.x0 - ink.x0, "right"),
            (ink.x1 - stage.x1, "left"),
            (stage.y0 - ink.y0, "up"),
            (ink.y1 - stage.y1, "down"),
        ];
        let moves = excesses.iter().filter(|(excess, _)| *excess > 0.0);
        let moves =
            Vec::from_iter(moves.map(|(excess, side)| format!("{} px {side}", excess.ceil())));
        let alternative = if self.has_camera { "`fixed: true`" } else { shrinking };
        format!("move it {}, or give it {alternative}", moves.join(" and "))
    }
}

fn quote_text(text: &PaintedText) -> String {
    let source = text.block.content.source().trim();
    let line = source.lines().next().unwrap_or_default();
    let start = slice_graphemes(
        &line[..line.floor_char_boundary(16 * MAX_QUOTE_LENGTH)],
        0..MAX_QUOTE_LENGTH,
    );
    format!("\"{start}{}\"", if start.len() < source.len() { "…" } else { "" })
}
