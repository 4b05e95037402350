//! `controls`: a button for each of a machine's events, with its key.

use glam::DVec2;

use super::group::GroupElem;
use super::machine_view::{MachineView, MachineViewProperties};
use super::rect::{RectElem, add_filled_rect};
use super::text::{self, TextElem};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::symbol::Symbol;
use crate::graphics::text::TextStyle;
use crate::machine::fire::{EventOutcome, fire_event};
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::node::NodeId;
use crate::schema::{Anchored, Common, ElementKind, Font};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[ControlsElem::KIND];

element! {
    /// A machine's events and their keys, to click on.
    pub struct ControlsElem: "controls" {}
    include: [MachineViewProperties, Font, Anchored];
    capabilities: { generates_children: true, passes_style: true };
}

const FONT_SIZE: f64 = 19.0;
/// This and the following constants are in em.
const HEIGHT: f64 = 2.1;
const PADDING: f64 = 0.4;
const GAP: f64 = 0.45;
const KEY_FONT_SCALE: f64 = 0.85;

struct Button {
    event_index: usize,
    key: String,
    label: RichText,
}

/// Dimensions that all buttons share, in pixels.
struct ButtonMetrics {
    em: f64,
    key: f64,
    button: DVec2,
}

impl Element for ControlsElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (view, context) = (MachineView::new(builder, id)?, builder.partial.frame);
        let style = text::get_text_style(builder.node(id), context);
        let (mut buttons, mut key_width, mut label_width) = (Vec::new(), 0.0f64, 0.0f64);
        for &event_index in &view.event_indices {
            let (event, declared) =
                (view.machine.event_of(event_index), &view.machine.instances[event_index]);
            if event.is_internal || declared.after.is_some() && event.keys.is_empty() {
                continue;
            }
            let key = event.keys.iter().map(|key| key.0.as_str()).collect::<Vec<_>>().join(" ");
            let label = declared.title(context.language);
            if !key.is_empty() {
                let bold = TextStyle { weight: 700.0, ..style.clone() };
                key_width = key_width.max(
                    text::typeset(context.resources, &key, &bold, builder.budget)?.size.width
                        * KEY_FONT_SCALE
                        + 0.8,
                );
            }
            label_width = label_width
                .max(text::typeset(context.resources, &label, &style, builder.budget)?.size.width);
            buttons.push(Button { event_index, key, label });
        }

        let node = builder.node(id);
        let preferred_font_size = node.explicit(Font::font_size).unwrap_or(FONT_SIZE);
        let button = DVec2::new(key_width + label_width + 3.6 * PADDING, HEIGHT);
        let available_size =
            node.get(MachineViewProperties::size).unwrap_or(context.program.stage.size - 40.0);
        let (columns, em) =
            choose_arrangement(buttons.len(), button + GAP, available_size, preferred_font_size);
        let cells = DVec2::new(columns as f64, buttons.len().div_ceil(columns) as f64);
        let extent = ((button + GAP) * cells - GAP).max(DVec2::ZERO) * em;
        builder.node_mut(id).extent = Some(extent);
        let metrics = ButtonMetrics { em, key: key_width * em, button: button * em };
        for (index, button_spec) in buttons.iter().enumerate() {
            let cell = DVec2::new((index % columns) as f64, (index / columns) as f64);
            let at = (cell * (button + GAP) * em + (metrics.button - extent) / 2.0)
                * DVec2::new(1.0, -1.0);
            add_button(builder, id, &view, button_spec, at, &metrics)?;
        }
        Ok(())
    }
}

/// The column count and font size: up to four columns at `preferred_font_size` if that fits
/// `available_size`, and otherwise the count that maximises the font size.
fn choose_arrangement(
    count: usize,
    cell: DVec2,
    available_size: DVec2,
    preferred_font_size: f64,
) -> (usize, f64) {
    let size = |columns: usize| {
        let all = cell * DVec2::new(columns as f64, count.div_ceil(columns).max(1) as f64) - GAP;
        (available_size / all).min_element().clamp(0.0, preferred_font_size.max(0.0))
    };
    let choices = (1..=count.clamp(1, 4)).rev().chain(5..=count);
    choices
        .map(|columns| (columns, size(columns)))
        .reduce(|best, next| if next.1 > best.1 * 1.1 { next } else { best })
        .unwrap_or((1, preferred_font_size))
}

fn add_button(
    builder: &mut Builder,
    id: NodeId,
    view: &MachineView,
    button: &Button,
    at: DVec2,
    metrics: &ButtonMetrics,
) -> Result<()> {
    let (context, machine, em) = (builder.partial.frame, view.machine, metrics.em);
    let is_allowed = matches!(
        fire_event(
            context.program,
            machine,
            button.event_index,
            builder.partial.slots,
            builder.budget
        ),
        Ok(EventOutcome::Accepted(_))
    );
    let fired = view
        .firings
        .iter()
        .find(|(firing, _)| firing.event_index == Some(button.event_index))
        .map(|&(_, intensity)| (context.theme().primary, intensity));
    let rejected = view
        .rejection
        .filter(|(rejection, _)| rejection.event_index == button.event_index)
        .map(|(_, intensity)| (context.theme().error, intensity));
    let (highlight, intensity) = fired.or(rejected).unwrap_or((context.theme().primary, 0.0));
    let (node, background) = (builder.node(id), context.background());
    let (face, foreground) = match node.fill() {
        Some(fill) => (fill, context.theme().choose_foreground(fill)),
        None if background.is_dark() => {
            (background.mix(context.foreground(), 0.14), context.foreground())
        }
        None => (background.mix(Colour::WHITE, 0.75), context.foreground()),
    };
    let stroke = node.explicit(Common::stroke).unwrap_or(foreground.multiply_alpha(0.3));
    let thickness = node.explicit(Common::thickness).unwrap_or(1.0);
    let text_colour = if is_allowed { foreground } else { foreground.mix(face, 0.5) };
    let left = -metrics.button.x / 2.0 + PADDING * em;

    let name = PartKey::Named(
        Symbol::new("event"),
        &[Value::word(&machine.instances[button.event_index].name)],
    );
    builder.open_part(
        GroupElem::KIND,
        name,
        &[Common::at.with(at), Common::click.with(machine.instance_value(button.event_index))],
    )?;
    let panel = [
        RectElem::size.with(metrics.button),
        RectElem::corner.with(0.45 * em),
        Common::fill.with(
            face.multiply_alpha(if is_allowed { 1.0 } else { 0.55 })
                .mix(face.mix(highlight, 0.25), intensity),
        ),
        Common::stroke.with(
            stroke.multiply_alpha(if is_allowed { 1.0 } else { 0.4 }).mix(highlight, intensity),
        ),
        Common::thickness.with(thickness + intensity),
    ];
    builder.add_part(RectElem::KIND, PartKey::Unnamed(0), &panel)?;
    if !button.key.is_empty() {
        let (at, cap) =
            (DVec2::new(left + metrics.key / 2.0, 0.0), DVec2::new(metrics.key, 1.4 * em));
        add_filled_rect(
            builder,
            1,
            at,
            cap,
            0.3 * em,
            text_colour.mix(face, 0.12).mix(highlight, intensity),
        )?;
        let key = [
            Common::at.with(at),
            TextElem::content.with(Value::text(&button.key)),
            Font::font_size.with(KEY_FONT_SCALE * em),
            Font::weight.with(700.0),
            Common::fill.with(face),
        ];
        builder.add_part(TextElem::KIND, PartKey::Unnamed(2), &key)?;
    }
    let label = [
        Common::at.with(DVec2::new(left + metrics.key + 1.2 * PADDING * em, 0.0)),
        Anchored::anchor.with(Value::word("left")),
        TextElem::content.with(Value::text(&button.label)),
        Font::font_size.with(em),
        Common::fill.with(text_colour.mix(foreground, intensity)),
    ];
    builder.add_part(TextElem::KIND, PartKey::Unnamed(3), &label)?;
    builder.close().map(drop)
}
