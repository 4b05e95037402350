//! Captions and rejection messages: evaluation and drawing.

use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, Rect};

use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::base::gradient::Gradient;
use crate::base::rich_text::RichText;
use crate::base::ticks::Ticks;
use crate::graphics::display_list::{Geometry, Item, Paint, Stroke};
use crate::graphics::text::{Align, TextBlock, TextStyle};
use crate::scene_graph::FrameContext;
use crate::scene_graph::elements::text::{resolve_font, typeset};
use crate::timeline::{Caption, RejectedEvent};
use crate::value::{Value, text};
use crate::vm::evaluate::Evaluator;
use crate::vm::host::SnapshotHost;

pub(super) const FLASH_DURATION: Ticks = Ticks::from_seconds(0.4);
/// The heights, in em, of captions with two or three lines, whose line lengths are balanced.
const BALANCED_HEIGHTS: Range<f64> = 2.0..4.5;

#[derive(Default)]
pub struct CaptionText {
    /// Never blank.
    pub text: Option<RichText>,
    pub reads_time: bool,
}

/// Evaluates the caption at `context.time`, with the variable values `slots`.
pub fn evaluate_caption(
    context: FrameContext,
    slots: &[Value],
    budget: &mut Budget,
) -> Result<CaptionText> {
    let Some(event) = context.timeline().caption_at(context.time) else {
        return Ok(CaptionText::default());
    };
    let mut snapshot = SnapshotHost::new(slots, context.time.seconds());
    let text: RichText = match &event.caption {
        Caption::None => RichText::default(),
        Caption::Fixed(text) => text.get(context.language).into(),
        Caption::Live(function) => {
            match Evaluator::new(context.program, &mut snapshot, budget).call(function, &[])? {
                Value::None => RichText::default(),
                value => text::to_text(&value, context.program, budget)
                    .map_err(|e| e.at(event.span))?
                    .get(context.language)
                    .into(),
            }
        }
    };
    Ok(CaptionText {
        text: Some(text).filter(|text| !text.source().trim().is_empty()),
        reads_time: snapshot.has_read_time,
    })
}

/// The author's reason for a rejection, or else the event's title after a cross.
pub fn rejection_reason(rejection: &RejectedEvent, context: FrameContext) -> RichText {
    match &rejection.reason {
        Some(reason) => reason.get(context.language).into(),
        None => {
            let mut text = RichText::from("× ");
            text.append(
                &context.program.machine(rejection.machine).instances[rejection.event_index]
                    .title(context.language),
            );
            text
        }
    }
}

/// A caption, or a message in its style, wrapped to the stage.
pub fn typeset_caption(
    content: &RichText,
    context: FrameContext,
    budget: &mut Budget,
) -> Result<Arc<TextBlock>> {
    let stage = &context.program.stage;
    let font =
        stage.captions.font.as_ref().map(|font| resolve_font(font, Default::default(), context));
    let style = TextStyle { font, align: Align::Centre, ..TextStyle::new(context.language_tag()) };
    let mut wrapped = |width: f64| {
        typeset(
            context.resources,
            content,
            &TextStyle { wrap: Some(width.max(1.0)), ..style.clone() },
            budget,
        )
    };
    let mut block = wrapped(0.92 * stage.size.x / stage.captions.font_size - 1.2)?;
    if BALANCED_HEIGHTS.contains(&block.size.height) {
        // Bisects for the narrowest width with the same line count, to avoid a widow.
        let mut too_narrow = block.size.width / 2.0;
        for _ in 0..4 {
            let width = too_narrow.midpoint(block.size.width);
            match wrapped(width)? {
                narrower if narrower.size.height < block.size.height + 0.5 => block = narrower,
                _ => too_narrow = width,
            }
        }
    }
    Ok(block)
}

/// Draws the caption at the bottom of the stage, any rejection above it, and the border flash.
pub fn build_overlay(
    context: FrameContext,
    caption: Option<&RichText>,
    budget: &mut Budget,
) -> Result<Vec<Item>> {
    let (stage, mut items) = (&context.program.stage, Vec::new());
    let style = &stage.captions;
    let mut bottom = -stage.size.y / 2.0 + 0.025 * stage.size.y;
    let mut push_box = |items: &mut Vec<Item>,
                        block: Arc<TextBlock>,
                        colours: [Colour; 2],
                        gradients: &[Option<Arc<Gradient>>; 2]| {
        // Shrinks long text to fit the stage.
        let em = style
            .font_size
            .min((stage.size.y * 0.475 - bottom).max(1.0) / (block.size.height + 0.4));
        let size = ((block.size.width + 1.2) * em, (block.size.height + 0.4) * em);
        let centre = Affine::translate((0.0, bottom + size.1 / 2.0));
        let boxes = [block.size, size.into()].map(|size| Rect::from_center_size((0.0, 0.0), size));
        let [fill, background] = [0, 1].map(|index| match &gradients[index] {
            Some(gradient) => Paint::from_gradient(gradient.clone(), boxes[index]),
            None => colours[index].into(),
        });
        let geometry = Geometry::Rect(boxes[1], 0.3 * em);
        items.push(Item::Shape {
            geometry,
            transform: centre,
            fill: Some(background),
            stroke: None,
        });
        items.push(Item::Text { block, transform: centre * Affine::scale(em), paint: fill });
        bottom += size.1 + 0.3 * em;
    };
    if let Some(caption) = caption {
        let span =
            context.timeline().caption_at(context.time).map(|event| event.span).unwrap_or_default();
        let block = typeset_caption(caption, context, budget).map_err(|error| error.at(span))?;
        push_box(&mut items, block, [style.fill, style.background], &style.gradients);
    }
    if let Some(rejection) = context.timeline().rejection_at(context.time) {
        let event = context.program.machine(rejection.machine).event_of(rejection.event_index);
        let block = typeset_caption(&rejection_reason(rejection, context), context, budget)
            .map_err(|error| error.at(event.span))?;
        push_box(
            &mut items,
            block,
            [stage.theme.choose_foreground(stage.theme.error), stage.theme.error],
            &[None, None],
        );
        let flash = 1.0 - context.time.fraction(rejection.start, rejection.start + FLASH_DURATION);
        if flash > 0.0 {
            let geometry = Geometry::Rect(
                Rect::from_center_size((0.0, 0.0), (stage.size.x, stage.size.y)),
                0.0,
            );
            let stroke = Some(Stroke {
                paint: stage.theme.error.multiply_alpha(0.85 * flash).into(),
                width: stage.size.y / 24.0,
                dash: None,
            });
            items.push(Item::Shape { geometry, transform: Affine::IDENTITY, fill: None, stroke });
        }
    }
    Ok(items)
}
