//! A frame's texts and interactive elements, for keyboards and screen readers.

use std::collections::BTreeMap;

use kurbo::Rect;

use super::element::NumberRange;
use super::geometry::GeometryContext;
use super::hit_test::{get_stage_rect, list_interactive, measure_on_stage};
use super::node::{Node, NodeId};
use super::view::compute_view_transform;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::graphics::maths::convert_to_plain_text;
use crate::schema::Common;
use crate::value::Place;
use crate::value::text::format_brief;

/// Bounds each list, because a scene may have a million elements.
const MAX_ENTRY_COUNT: usize = 1000;

#[derive(Default)]
pub struct PictureDescription {
    /// The visible texts outside `controls`, in source order, with maths as Unicode.
    pub texts: Vec<String>,
    pub controls: Vec<Control>,
}

/// An element that handles clicks or drags.
pub struct Control {
    pub identity: u64,
    pub label: String,
    /// A slider's displayed value, or a dragged variable's value.
    pub value_text: String,
    /// On the stage.
    pub bounds: Rect,
    pub is_clickable: bool,
    pub is_draggable: bool,
    pub slider: Option<SliderState>,
}

pub struct SliderState {
    pub place: Place,
    pub range: NumberRange,
    /// NaN until the player reads it from `place`.
    pub value: f64,
}

pub fn describe_picture(geometry: &mut GeometryContext) -> Result<PictureDescription> {
    let (tree, view) = (geometry.tree, compute_view_transform(geometry)?);
    let stage = get_stage_rect(geometry);
    let interactive = list_interactive(tree).into_iter().take(MAX_ENTRY_COUNT);
    let mut control_texts = BTreeMap::from_iter(interactive.map(|id| (id, Vec::new())));
    let mut description = PictureDescription::default();
    // The control that contains each node. A parent precedes its children.
    let mut owners = vec![None; tree.nodes.len()];
    for (id, opacity) in tree.effective_opacities().into_iter().enumerate() {
        // A draggable plot or space is no label of itself.
        let has_label = control_texts.contains_key(&id) && !is_view_control(&tree[id]);
        owners[id] = if has_label { Some(id) } else { owners[tree[id].parent] };
        if opacity <= Some(0.0) || description.texts.len() >= MAX_ENTRY_COUNT {
            continue;
        }
        let texts = list_texts(geometry, id)?;
        if !texts.is_empty() && measure_on_stage(geometry, id, view)?.overlaps(stage) {
            let owner_texts = owners[id].and_then(|owner| control_texts.get_mut(&owner));
            owner_texts.unwrap_or(&mut description.texts).extend(texts);
        }
    }
    for (id, texts) in control_texts {
        let bounds = measure_on_stage(geometry, id, view)?;
        if bounds.overlaps(stage) {
            description.controls.push(describe_control(
                geometry,
                id,
                texts,
                bounds.intersect(stage),
            ));
        }
    }
    Ok(description)
}

fn is_view_control(node: &Node) -> bool {
    node.element().input_control(node).is_some_and(|control| control.number_range().is_none())
}

/// The node's own content and internal labels, without blank ones.
fn list_texts(geometry: &mut GeometryContext, id: NodeId) -> Result<Vec<String>> {
    let (node, language) = (&geometry.tree[id], geometry.frame.language);
    let content = node.content_entry().and_then(|(property, entry)| {
        let text = entry.value.as_text().ok()?;
        Some(match property.is_latex {
            true => RichText::from_maths(&text.latex(language)),
            false => text.get(language).into(),
        })
    });
    let labels = node.element().internal_labels(geometry, id)?;
    let texts = content.iter().chain(labels.iter().map(|label| &label.block.content));
    Ok(texts
        .map(|text| convert_to_plain_text(text, &geometry.frame.program.macros))
        .filter(|text| !text.trim().is_empty())
        .collect())
}

/// The label is the element's `texts`, or else its event's title, or else its variable's name.
fn describe_control(
    geometry: &GeometryContext,
    id: NodeId,
    mut texts: Vec<String>,
    bounds: Rect,
) -> Control {
    let (node, context) = (&geometry.tree[id], geometry.frame);
    let (control, drag) = (node.element().input_control(node), node.get(Common::drag));
    let slider = control.as_ref().and_then(|control| {
        let (place, range) = (control.place().clone(), control.number_range()?);
        Some(SliderState { place, range, value: f64::NAN })
    });
    let value_text = match (&slider, drag) {
        // A slider displays its value after its label.
        (Some(_), _) => texts.pop(),
        (None, drag) => drag.map(|(_, value)| format_brief(value)),
    };
    let event_title = node.explicit_value(Common::click).and_then(|event| {
        let (machine, index) = context.program.resolve_event_instance(event).ok()?;
        let title = context.program.machine(machine).instances[index].title(context.language);
        Some(convert_to_plain_text(&title, &context.program.macros))
    });
    let place = control.as_ref().map(|control| control.place()).or(drag.map(|(place, _)| place));
    let variable_name = place.and_then(|place| {
        let mut variables = context.program.scenes[context.scene].variables.iter();
        let name = variables.find(|variable| variable.slot == place.slot)?.name;
        let path = place.path.iter().map(|key| format!(" {}", format_brief(key)));
        Some(name.as_str().replace('_', " ") + &String::from_iter(path))
    });
    let label = Some(texts.join(" ")).filter(|label| !label.is_empty());
    Control {
        identity: node.identity,
        is_clickable: event_title.is_some(),
        label: label.or(event_title).or(variable_name).unwrap_or(node.kind.name().into()),
        value_text: value_text.unwrap_or_default(),
        bounds,
        is_draggable: place.is_some(),
        slider,
    }
}
