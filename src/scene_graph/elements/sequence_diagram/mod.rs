//! `sequence_diagram`: a lifeline for each machine, and an arrow for each `send` so far.

mod messages;

use glam::DVec2;

use self::messages::{Message, list_messages, parse_machines};
use super::group::GroupElem;
use super::line::{ArrowElem, ControlPoints, Endpoints, LineElem};
use super::rect::RectElem;
use super::text::{self, TextElem};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::symbol::Symbol;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::node::NodeId;
use crate::schema::{Anchored, Common, ElementKind, Font};
use crate::value::{MachineId, Value};

pub const ELEMENTS: &[ElementKind] = &[SequenceDiagramElem::KIND];

element! {
    /// The events that machines have sent each other so far, from the top down.
    pub struct SequenceDiagramElem: "sequence_diagram" {
        /// A list of the machines, from left to right.
        machines: Any, required;
        /// The box that it fills. Older messages scroll out of it.
        size: Size;
        /// Whether to mark the events that send nothing on their machine's lifeline.
        local_events: Bool = false;
    }
    include: [Font, Anchored];
    capabilities: { generates_children: true, passes_style: true };
}

const FONT_SIZE: f64 = 22.0;
/// The default size's maximum, as a fraction of the stage.
const STAGE_FRACTION: DVec2 = DVec2::new(0.9, 0.72);
/// This and the following constants are in em.
const MIN_COLUMN_WIDTH: f64 = 5.0;
const DEFAULT_COLUMN_WIDTH: f64 = 11.0;
const PADDING: f64 = 0.6;
/// The font shrinks so that this many rows fit.
const MIN_ROW_COUNT: f64 = 3.0;

/// Dimensions are in pixels.
struct Metrics {
    size: DVec2,
    em: f64,
    column_width: f64,
    row_height: f64,
    foreground: Colour,
    stroke: Colour,
    thickness: f64,
}

impl Metrics {
    fn get_column_x(&self, column: usize) -> f64 {
        (column as f64 + 0.5) * self.column_width - self.size.x / 2.0
    }
}

impl Element for SequenceDiagramElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (context, node) = (builder.partial.frame, builder.node(id));
        let machines = parse_machines(node.get(Self::machines), context)
            .map_err(|error| node.attach_property_span(Self::machines, error))?;
        let has_local_events = node.get(Self::local_events);
        builder
            .partial
            .tree
            .restrict_validity(context.timeline().activity.static_range_at(context.time));
        let messages = list_messages(builder, &machines, has_local_events)?;
        let names = machines.iter().map(|&it| context.program.machine(it).name);
        let titles = Vec::from_iter(names.map(|it| RichText::from(it.as_str().replace('_', " "))));

        // The sizes depend on every event that could appear, so that no message changes them.
        let font = text::get_text_style(builder.node(id), context);
        let mut measure = |label: &RichText| -> Result<DVec2> {
            let size = text::typeset(context.resources, label, &font, builder.budget)?.size;
            Ok(DVec2::new(size.width, size.height))
        };
        let mut header = DVec2::ZERO;
        for title in &titles {
            header = header.max(measure(title)? + DVec2::new(2.0, 1.0) * PADDING);
        }
        let mut label = DVec2::new(0.0, 1.25);
        for instance in machines.iter().flat_map(|&it| &context.program.machine(it).instances) {
            label = label.max(measure(&instance.title(context.language))?);
        }
        let cell = DVec2::new(header.x.max(label.x + PADDING) + PADDING, label.y + PADDING)
            .max(DVec2::new(MIN_COLUMN_WIDTH, 0.0));

        let (node, column_count) = (builder.node(id), machines.len() as f64);
        let preferred_em = node.explicit(Font::font_size).unwrap_or(FONT_SIZE).clamp(0.1, 1e4);
        let default_width = cell.x.max(DEFAULT_COLUMN_WIDTH) * column_count * preferred_em;
        let default_size =
            (context.program.stage.size * STAGE_FRACTION).min(DVec2::new(default_width, f64::MAX));
        let size = node.get(Self::size).map_or(default_size, |it| it.abs().max(DVec2::ONE));
        let required = DVec2::new(cell.x * column_count, header.y + cell.y * MIN_ROW_COUNT);
        let em = (size / required).min_element().min(preferred_em);
        let metrics = Metrics {
            size,
            em,
            column_width: size.x / column_count,
            row_height: cell.y * em,
            foreground: context.foreground(),
            stroke: node
                .explicit(Common::stroke)
                .unwrap_or(context.foreground().mix(context.background(), 0.3)),
            thickness: node.explicit(Common::thickness).unwrap_or(em / 12.0),
        };
        let fill = node
            .explicit(Common::fill)
            .unwrap_or(context.background().mix(context.theme().primary, 0.1));
        builder.node_mut(id).extent = Some(size);

        let top = size.y / 2.0 - header.y * em;
        for (column, (&machine, title)) in machines.iter().zip(&titles).enumerate() {
            let (x, key) = (
                metrics.get_column_x(column),
                [Value::word(context.program.machine(machine).name.as_str())],
            );
            let lifeline = [
                Endpoints::from.with(DVec2::new(x, top)),
                Endpoints::to.with(DVec2::new(x, -size.y / 2.0)),
                Common::stroke.with(metrics.stroke.multiply_alpha(0.45)),
                Common::thickness.with(metrics.thickness),
            ];
            builder.add_part(
                LineElem::KIND,
                PartKey::Named(Symbol::new("lifeline"), &key),
                &lifeline,
            )?;
            let (at, name) = (
                DVec2::new(x, top + header.y * em / 2.0),
                PartKey::Named(Symbol::new("heading"), &key),
            );
            open_box(builder, name, at, header * em, fill, &metrics)?;
            add_label(
                builder,
                title,
                DVec2::ZERO,
                context.theme().choose_foreground(fill),
                &metrics,
            )?;
            builder.close()?;
        }

        let capacity = ((top + size.y / 2.0) / metrics.row_height + 1e-9).floor();
        let row_count: f64 = messages.iter().map(|it| (2.0 * it.progress).min(1.0)).sum();
        let scroll = (row_count - capacity).max(0.0);
        for (index, message) in messages.iter().enumerate().skip(scroll as usize) {
            let row = index as f64 - scroll;
            // A row fades as it scrolls in or out.
            let opacity =
                (1.0 + 2.0 * row).min(2.0 * (capacity - row) - 1.0).min(6.0 * message.progress);
            if opacity > 0.0 {
                let at = DVec2::new(0.0, top - (row + 0.55) * metrics.row_height);
                let properties = [Common::at.with(at), Common::opacity.with(opacity.min(1.0))];
                let key = [Value::from(index)];
                builder.open_part(
                    GroupElem::KIND,
                    PartKey::Named(Symbol::new("message"), &key),
                    &properties,
                )?;
                let label_size = text::typeset(
                    context.resources,
                    &message.get_label(context),
                    &font,
                    builder.budget,
                )?
                .size;
                add_message(
                    builder,
                    &machines,
                    message,
                    DVec2::new(label_size.width, label_size.height) * em,
                    &metrics,
                )?;
                builder.close()?;
            }
        }
        Ok(())
    }
}

/// Adds the arrow or the box of `message`, and its label, around y = 0.
fn add_message(
    builder: &mut Builder,
    machines: &[MachineId],
    message: &Message,
    label_size: DVec2,
    metrics: &Metrics,
) -> Result<()> {
    let (theme, em) = (builder.partial.frame.theme(), metrics.em);
    let label = message.get_label(builder.partial.frame);
    let find_x =
        |machine| Some(metrics.get_column_x(machines.iter().position(|&it| it == machine)?));
    let intensity = (5.0 * (1.0 - message.progress)).min(1.0);
    let colour = metrics.foreground.mix(theme.primary, intensity);
    let receiver = find_x(message.firing.machine);
    let Some(sender) = message.firing.sender.map(find_x) else {
        let at = DVec2::new(receiver.unwrap_or(0.0), 0.0);
        let fill = theme.background.mix(theme.accent, 0.15);
        open_box(
            builder,
            PartKey::Unnamed(0),
            at,
            label_size + DVec2::new(PADDING, 0.1) * em,
            fill,
            metrics,
        )?;
        builder.close()?;
        return add_label(builder, &label, at, colour, metrics);
    };

    // An end whose machine is not listed lies half a column towards the centre.
    let step_inwards = |x: f64| x + 0.48 * metrics.column_width * if x > 0.0 { -1.0 } else { 1.0 };
    let from = sender.or(receiver.map(step_inwards)).unwrap_or(0.0);
    let to = receiver.unwrap_or(step_inwards(from));
    let (y, is_loop) = (-label_size.y / 2.0, from == to);
    let growth = (1.25 * message.progress).min(1.0);
    let [start, end] = match is_loop {
        true => [DVec2::new(from, 0.5 * em), DVec2::new(from, -0.5 * em)],
        false => [DVec2::new(from, y), DVec2::new(from + (to - from) * growth, y)],
    };
    let arrow = [
        Endpoints::from.with(start),
        Endpoints::to.with(end),
        Common::stroke.with(metrics.stroke.mix(theme.primary, intensity)),
        Common::thickness.with(metrics.thickness * (1.0 + 0.6 * intensity)),
    ];
    let arrow =
        builder.add_part(ArrowElem::KIND, PartKey::Named(Symbol::new("arrow"), &[]), &arrow)?;
    // Over the first column that the arrow crosses, where no lifeline strikes through it.
    let half_span = (to - from).abs().min(metrics.column_width) / 2.0;
    let mut offset = half_span.max(label_size.x / 2.0 + 0.2 * em) * (to - from).signum();
    if is_loop {
        let side = (step_inwards(from) - from).signum();
        let bulge = DVec2::new(1.6 * em * side, 0.0);
        builder
            .node_mut(arrow)
            .set_state(LineElem::STATE, ControlPoints([start + bulge, end + bulge]));
        offset = (1.5 * em + label_size.x / 2.0) * side;
    }
    add_label(
        builder,
        &label,
        DVec2::new(from + offset, if is_loop { 0.0 } else { 0.15 * em }),
        colour,
        metrics,
    )
}

fn open_box(
    builder: &mut Builder,
    key: PartKey,
    at: DVec2,
    size: DVec2,
    fill: Colour,
    metrics: &Metrics,
) -> Result<NodeId> {
    let properties = [
        Common::at.with(at),
        RectElem::size.with(size),
        RectElem::corner.with(0.35 * metrics.em),
        Common::fill.with(fill),
        Common::stroke.with(metrics.stroke),
        Common::thickness.with(metrics.thickness),
    ];
    builder.open_part(RectElem::KIND, key, &properties)
}

fn add_label(
    builder: &mut Builder,
    label: &RichText,
    at: DVec2,
    colour: Colour,
    metrics: &Metrics,
) -> Result<()> {
    let properties = [
        Common::at.with(at),
        TextElem::content.with(Value::text(label)),
        Font::font_size.with(metrics.em),
        Common::fill.with(colour),
    ];
    builder
        .add_part(TextElem::KIND, PartKey::Named(Symbol::new("label"), &[]), &properties)
        .map(drop)
}
