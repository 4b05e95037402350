//! `canal inspect`: the variables, machines and elements at a playhead.

use std::fmt::{self, Display};

use kurbo::{Affine, Point};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::captions;
use super::inspected_value::{InspectedValue, Number, Object};
use super::presentation::{Playhead, Presentation};
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::sound::ClipSource;
use crate::base::symbol::Symbol;
use crate::scene_graph::cache::SceneTreeCache;
use crate::scene_graph::element::InspectedField;
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::node::NodeId;

/// Displays as JSON. The names and order of the fields are documented in `docs/commands.md`.
#[derive(Debug, PartialEq, Serialize)]
pub struct Inspection {
    pub(super) time: f64,
    pub(super) duration: f64,
    act: Option<&'static str>,
    scene: &'static str,
    caption: Option<String>,
    narration: Option<InspectedNarration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    vars: Object<InspectedValue>,
    machines: Object<Object<InspectedValue>>,
    refused: Vec<String>,
    elements: Object<InspectedElement>,
}

#[derive(Debug, PartialEq, Serialize)]
struct InspectedNarration {
    text: String,
    start: f64,
    duration: f64,
    source: ClipSource,
}

/// Coordinates are in stage pixels.
#[derive(Debug, PartialEq, Serialize)]
struct InspectedElement {
    at: [Number; 2],
    matrix: [Number; 6],
    opacity: f64,
    bounds: [Number; 4],
    /// The fields from `Element::inspect`.
    #[serde(flatten)]
    own_fields: Object<OwnField>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum OwnField {
    Count(usize),
    Points(Vec<[Number; 2]>),
}

impl Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl Presentation {
    pub fn inspect(
        &self,
        tree_cache: &mut SceneTreeCache,
        playhead: Playhead,
        language: usize,
    ) -> Result<Inspection> {
        let (context, budget) =
            (self.frame_context(playhead, language), &mut tree_cache.create_budget());
        let (program, scene) = (&*self.program, &self.program.scenes[playhead.scene]);
        let evaluated = tree_cache.evaluate_scene(context, budget)?;
        let mut inspect_slot = |(name, slot): (Symbol, usize)| {
            let value = InspectedValue::new(&evaluated.slots[slot], context, budget);
            Ok((name.to_string(), value.map_err(|error| error.at(scene.span))?))
        };
        let mut variables =
            Vec::from_iter(scene.variables.iter().map(|var| (var.name, var.slot.index())));
        variables.sort_by_key(|&(_, slot)| slot);
        let vars = variables.into_iter().map(&mut inspect_slot).collect::<Result<_>>()?;
        let machines = scene.machines.iter().map(|&id| program.machine(id)).map(|machine| {
            let names = machine.variables.iter().map(|variable| variable.name);
            let state = names.zip(machine.slots()).map(&mut inspect_slot);
            Ok((machine.name.to_string(), state.collect::<Result<_>>()?))
        });
        let machines = machines.collect::<Result<_>>()?;
        let refused = context.timeline().rejections_until(playhead.time).iter().map(|rejection| {
            program.machine(rejection.machine).instances[rejection.event_index].name.clone()
        });
        let caption = captions::evaluate_caption(context, &evaluated.slots, budget)?.text;
        Ok(Inspection {
            time: (self.scene_start(playhead.scene) + playhead.time).seconds(),
            duration: self.duration().seconds(),
            act: scene.act.map(|act| program.acts[act].name.as_str()),
            scene: scene.name.as_str(),
            caption: caption.map(RichText::into_source),
            narration: context.timeline().narration_at(playhead.time).map(|line| {
                InspectedNarration {
                    text: line.takes[language].caption.clone(),
                    start: (self.scene_start(playhead.scene) + line.start).seconds(),
                    duration: line.duration.seconds(),
                    source: line.takes[language].source,
                }
            }),
            note: context.timeline().note_at(playhead.time).map(|it| it.source(language).into()),
            vars,
            machines,
            refused: refused.collect(),
            elements: inspect_elements(&mut GeometryContext {
                frame: context,
                tree: &evaluated.tree,
                cache: &mut GeometryCache::default(),
                budget,
            })?,
        })
    }
}

/// The named elements that are present, by path. A duplicate path gets its count as a suffix.
fn inspect_elements(geometry: &mut GeometryContext) -> Result<Object<InspectedElement>> {
    let (mut elements, mut counts) = (Object::from_iter([]), FxHashMap::<String, u32>::default());
    for (id, opacity) in geometry.tree.effective_opacities().into_iter().enumerate() {
        if let (Some(path), Some(opacity)) = (&geometry.tree[id].path, opacity) {
            let path = path.to_string();
            let count = *counts.entry(path.clone()).and_modify(|count| *count += 1).or_insert(1);
            let name = match path.strip_suffix(']') {
                _ if count == 1 => path,
                Some(prefix) => format!("{prefix}#{count}]"),
                None => format!("{path}#{count}"),
            };
            elements.0.insert(name, inspect_element(geometry, id, opacity)?);
        }
    }
    Ok(elements)
}

fn inspect_element(
    geometry: &mut GeometryContext,
    id: NodeId,
    opacity: f64,
) -> Result<InspectedElement> {
    let (node, transform, local) =
        (&geometry.tree[id], geometry.world_transform(id)?, geometry.local_geometry(id)?);
    let matrix = if local.is_in_pixels() { transform.pixel_transform } else { transform.matrix() };
    let bounds = geometry.bounds_or_point(id, Affine::IDENTITY)?;
    let own_fields = node.element().inspect(geometry, id)?.into_iter().map(|(name, field)| {
        let field = match field {
            InspectedField::Count(count) => OwnField::Count(count),
            InspectedField::Points(points) => {
                let points =
                    points.into_iter().map(|it| geometry.warp_point(id, it).map(round_point));
                OwnField::Points(points.collect::<Result<_>>()?)
            }
        };
        Ok((name.to_owned(), field))
    });
    let own_fields = own_fields.collect::<Result<_>>()?;
    let language = geometry.frame.language;
    let content = node.content_entry().and_then(|(property, entry)| {
        let text = entry.value.as_text().ok()?;
        Some(if property.is_latex { text.latex(language) } else { text.source(language).into() })
    });
    Ok(InspectedElement {
        at: round_point(geometry.warp_point(id, matrix.translation().to_point())?),
        matrix: matrix.as_coeffs().map(round_coordinate),
        opacity,
        bounds: [bounds.x0, bounds.y0, bounds.x1, bounds.y1].map(round_coordinate),
        own_fields,
        content,
    })
}

fn round_point(point: Point) -> [Number; 2] {
    [point.x, point.y].map(round_coordinate)
}

/// Rounds to 9 decimals, so that the matrix of a 90° rotation holds exactly 0 and 1.
fn round_coordinate(value: f64) -> Number {
    Number(if value.abs() < 1e6 { (value * 1e9).round() / 1e9 } else { value })
}
