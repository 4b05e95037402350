//! Interpolates the properties and the private state of one element.

use std::sync::Arc;

use glam::DVec2;
use smallvec::SmallVec;

use crate::base::affine::AffineTransformation;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::scene_graph::node::{Node, PropertyEntry, Variants};
use crate::schema::{Blending, Common, PropertyId};
use crate::value::{Value, interpolate};

/// Interpolates the properties that have a weighted sum, and returns those that cross-fade.
pub fn interpolate_properties(
    node: &mut Node,
    parts: &[(f64, &Node)],
    budget: &mut Budget,
) -> Result<Vec<PropertyId>> {
    let interpolate = |read: fn(&Node) -> DVec2, base| {
        base + parts.iter().map(|(weight, each)| (read(each) - base) * *weight).sum::<DVec2>()
    };
    node.layout_offset = interpolate(|each| each.layout_offset, node.layout_offset);
    node.extent =
        node.extent.map(|extent| interpolate(|each| each.extent.unwrap_or_default(), extent));
    node.fit_scale =
        interpolate(|each| DVec2::splat(each.fit_scale), DVec2::splat(node.fit_scale)).x;
    let mut variants = Variants::default();
    if !parts.iter().all(|(_, each)| has_same_state(each, node)) {
        let states = parts.iter().filter_map(|(weight, each)| Some((*weight, each.state.clone()?)));
        variants.states = states.collect();
    }
    let (mut fading, mut seen) = (Vec::new(), SmallVec::<PropertyId, 12>::new());
    for &PropertyEntry { id, span, .. } in parts.iter().flat_map(|(_, each)| &each.properties) {
        if seen.contains(&id) {
            continue;
        }
        seen.push(id);
        let identity =
            (id == Common::transform.id()).then(|| Value::from(AffineTransformation::IDENTITY));
        let values = parts
            .iter()
            .map(|&(weight, each)| Some((weight, each.value(id).or(identity.as_ref())?)));
        let values = values.collect::<Option<SmallVec<_, 4>>>();
        if let Some(values) = &values
            && values.iter().all(|(_, value)| value.shallow_equals(values[0].1))
        {
            continue;
        }
        let property = node.kind.property(id).expect("a node has only declared properties");
        let promoted = values
            .as_ref()
            .and_then(|values| property.value_type.promote_mixed(values.iter().map(|(_, it)| *it)));
        let values = match &promoted {
            Some(sizes) => Some(parts.iter().map(|(weight, _)| *weight).zip(sizes).collect()),
            None => values,
        };
        match (property.blending, values) {
            (Blending::Switch, _) => {}
            (Blending::Sum, Some(values))
                if let Some(sum) = interpolate::weighted_sum(&values, budget)
                    .map_err(|error| error.at(span))? =>
            {
                node.set(id, sum)
            }
            (_, Some(values)) if property.keeps_variants => {
                let values = values.iter().map(|&(weight, value)| (weight, value.clone()));
                variants.properties.push((id, values.collect()));
            }
            _ => fading.push(id),
        }
    }
    if !variants.states.is_empty() || !variants.properties.is_empty() {
        node.variants = Some(Arc::new(variants));
    }
    Ok(fading)
}

pub fn has_same_properties(a: &Node, b: &Node) -> bool {
    let same =
        |(a, b): (&PropertyEntry, &PropertyEntry)| a.id == b.id && a.value.shallow_equals(&b.value);
    (a.layout_offset, a.extent, a.fit_scale, a.properties.len())
        == (b.layout_offset, b.extent, b.fit_scale, b.properties.len())
        && a.properties.iter().zip(&b.properties).all(same)
        && has_same_state(a, b)
}

fn has_same_state(a: &Node, b: &Node) -> bool {
    let address = |node: &Node| node.state.as_ref().map(|state| Arc::as_ptr(state).cast::<()>());
    address(a) == address(b)
}
