//! The axes of a space: their ranges, ticks and titles, and an arrow for each.

use glam::DVec3;
use kurbo::Rect;

use super::declaration::{Axes, SpaceElem};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::rich_text::RichText;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::elements::line::{ArrowElem, Endpoints};
use crate::scene_graph::elements::plot::{PlotArea, Tick, TickGenerator};
use crate::scene_graph::elements::range::validate_range;
use crate::scene_graph::elements::text;
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::{Common, Font, PropertyId};
use crate::value::Value;

/// In pixels: how far an axis without a range extends each way at most.
const DEFAULT_HALF_LENGTH: f64 = 260.0;
/// In pixels: how far an arrow extends past its range, so that its head clears the last tick.
const TIP_LENGTH: f64 = 30.0;
const DEFAULT_FONT_SIZE: f64 = 18.0;

pub fn get_font_size(node: &Node) -> f64 {
    node.explicit(Font::font_size).unwrap_or(DEFAULT_FONT_SIZE).max(0.0)
}

fn list_axis_properties() -> [PropertyId; 9] {
    use SpaceElem as S;
    let [ranges, labels, ticks] = [
        [S::x.id(), S::y.id(), S::z.id()],
        [S::x_label.id(), S::y_label.id(), S::z_label.id()],
        [S::x_ticks.id(), S::y_ticks.id(), S::z_ticks.id()],
    ];
    std::array::from_fn(|index| [ranges, labels, ticks][index / 3][index % 3])
}

/// Whether the space has axes. The fields of a record in `axes` become properties of `node`.
fn resolve_axes_property(node: &mut Node) -> Result<bool> {
    let ids = list_axis_properties();
    let record = match node.get(SpaceElem::axes) {
        None => return Ok(node.has_any(ids)),
        Some(&Value::Bool(has_axes)) => return Ok(has_axes),
        Some(Value::Record(record)) => record.clone(),
        Some(other) => {
            return Err(other.type_error("`true`, `false` or a record such as `{ x: -2..2 }`"));
        }
    };
    for (name, value) in record.fields() {
        let property = node.kind.find_property(name.as_str()).filter(|it| ids.contains(&it.id));
        let property = property.ok_or_else(|| {
            Diagnostic::error(DiagnosticCode::UnknownName, format!("`axes` has no field `{name}`"))
                .help("its fields are `x`, `x_label`, `x_ticks`, and the same for y and z")
        })?;
        node.set(property.id, property.coerce(value.clone())?);
    }
    Ok(true)
}

/// The greatest of 1, 2, 3, 5 times a power of ten that is at most `limit`.
fn round_down_to_nice_number(limit: f64) -> f64 {
    let power = libm::exp10(libm::log10(limit).floor());
    [5.0, 3.0, 2.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&it| it <= limit)
        .unwrap_or(power)
}

/// If space `id` has axes, sets its state and adds their arrows.
pub fn add_axes(builder: &mut Builder, id: NodeId) -> Result<()> {
    let (node, context) = (&mut builder.partial.tree[id], builder.partial.frame);
    let has_axes = resolve_axes_property(node)
        .map_err(|error| node.attach_property_span(SpaceElem::axes, error))?;
    let (unit, view) = (node.get(SpaceElem::unit).abs(), SpaceElem::get_view(node));
    if !has_axes || !view.scale.is_normal() {
        return Ok(());
    }
    let (style, font_size) = (text::get_text_style(node, context), get_font_size(node));
    let (mut ranges, mut ticks, mut titles) =
        ([(0.0, 0.0); 3], <[Vec<Tick>; 3]>::default(), Vec::new());
    let keys = [
        (SpaceElem::x, SpaceElem::x_label, SpaceElem::x_ticks),
        (SpaceElem::y, SpaceElem::y_label, SpaceElem::y_ticks),
        (SpaceElem::z, SpaceElem::z_label, SpaceElem::z_ticks),
    ];
    for (axis, (range_key, label_key, ticks_key)) in keys.into_iter().enumerate() {
        let half_length = round_down_to_nice_number(DEFAULT_HALF_LENGTH / unit);
        let (start, end) = node.get(range_key).unwrap_or((-half_length, half_length));
        validate_range(node, range_key)?;
        ranges[axis] = (start.min(end), start.max(end));
        let length = (end - start).abs() * view.scale;
        let area =
            PlotArea::new(Rect::new(0.0, 0.0, length, length), [ranges[axis]; 2], Some(font_size));
        ticks[axis] = TickGenerator::new(&area, 0, &style, context)
            .build_ticks(node.get(ticks_key), builder.budget)
            .map_err(|error| node.attach_property_span(ticks_key, error))?;
        let default_title = RichText::from_maths(range_key.name());
        let title = match node.get(label_key) {
            Some(label) => text::typeset(
                context.resources,
                label.get(context.language),
                &style,
                builder.budget,
            ),
            None => text::typeset(context.resources, &default_title, &style, builder.budget),
        };
        titles.push(title.map_err(|error| node.attach_property_span(label_key, error))?);
    }
    let crossing = DVec3::from(ranges.map(|(low, high)| 0f64.clamp(low, high)));
    let ends = [0, 1, 2].map(|axis| {
        let (low, high) = ranges[axis];
        [low, high + TIP_LENGTH / view.scale]
            .map(|end| crossing + DVec3::AXES[axis] * (end - crossing[axis]))
    });
    node.set_state(SpaceElem::STATE, Axes { ends, crossing, ticks, titles });
    for (axis, [from, to]) in (0..).zip(ends) {
        let properties = [
            Endpoints::from.with(from),
            Endpoints::to.with(to),
            Common::stroke.with(context.foreground()),
            Common::thickness.with(1.5),
            Common::dash.with(Value::None),
        ];
        builder.add_part(ArrowElem::KIND, PartKey::Unnamed(axis), &properties)?;
    }
    Ok(())
}
