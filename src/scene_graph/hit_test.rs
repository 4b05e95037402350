//! Hit testing: finds what a viewer can click or drag at a point.

use kurbo::{Affine, ParamCurveNearest, Point, Rect, Shape, Size};

use super::element::InputControl;
use super::geometry::GeometryContext;
use super::node::{Node, NodeId};
use super::paint::LAYER_RANGE;
use super::paint::range_clip::is_in_range;
use super::scale::NonlinearUnits;
use super::transform::{invert, to_vector};
use super::tree::{ROOT, SceneTree};
use super::view::{compute_node_view, compute_view_transform};
use crate::base::diagnostic::Result;
use crate::schema::{ChildSpace, Common, DefaultPaint};
use crate::value::{Place, Value, complex};
use crate::vm::machine::MachineId;

/// The maximum distance from a thin outline that counts as a hit, in stage pixels.
const HIT_TOLERANCE: f64 = 6.0;
/// The difference, in stage pixels, up to which depths count as equal.
const DEPTH_TOLERANCE: f64 = 0.5;
/// How many stage pixels of a dragged element stay on the stage.
const MIN_VISIBLE_LENGTH: f64 = 48.0;

pub struct HitTarget {
    /// A machine and an event index.
    pub click: Option<(MachineId, usize)>,
    pub handle: Option<DragHandle>,
}

/// A variable that the viewer is dragging.
pub struct DragHandle {
    pub place: Place,
    /// The initial pointer position.
    pub start: Point,
    /// From view coordinates to the variable's coordinates, at the start of the drag.
    from_view: Affine,
    mode: DragMode,
}

enum DragMode {
    /// The initial vector and the range to which the pointer is clamped. On a logarithmic scale,
    /// `from_view` maps to the stage, and the units map from there.
    Vector(Value, Rect, Option<Box<NonlinearUnits>>),
    Control(Box<dyn InputControl>),
}

impl DragHandle {
    /// The variable's value for this pointer position.
    pub fn value_at(&self, pointer: Point) -> Option<Value> {
        let to_local = |point| Some(self.from_view * point).filter(|it: &Point| it.is_finite());
        match &self.mode {
            DragMode::Control(control) => Some(control.value_at(to_local(pointer)?)),
            DragMode::Vector(value, range, nonlinear) => {
                let x = pointer.x.max(range.x0).min(range.x1);
                let end = to_local(Point::new(x, pointer.y.max(range.y0).min(range.y1)))?;
                let mut moved = to_vector(end - to_local(self.start)?.to_vec2());
                if let Some(units) = nonlinear {
                    let start = value.as_vec3().ok()?.truncate();
                    let end = units.unproject(units.project(start) + (moved.x, moved.y));
                    moved = Some(to_vector(end) - start).filter(|it| it.is_finite())?;
                }
                match value {
                    Value::Vec2(start) => Some((*start + moved).into()),
                    Value::Complex(start) => Some((start + complex::from_vector(moved)).into()),
                    Value::Vec3(start) => Some((**start + moved.extend(0.0)).into()),
                    _ => None,
                }
            }
        }
    }

    /// The nearest value to `number` that a slider can take. `None` for any other handle.
    pub fn snap(&self, number: f64) -> Option<Value> {
        match &self.mode {
            DragMode::Control(control) => control.snap(number),
            DragMode::Vector(..) => None,
        }
    }
}

/// Finds the topmost element at `pointer` that handles clicks or drags, itself or through an
/// ancestor. Other elements do not occlude it. Failing that, finds the nearest one whose box
/// contains `pointer` once each side is enlarged to `min_size`.
pub fn find_target(
    geometry: &mut GeometryContext,
    pointer: Point,
    min_size: f64,
) -> Result<Option<HitTarget>> {
    let candidates = list_interactive(geometry.tree);
    if candidates.is_empty() {
        return Ok(None);
    }
    let (view, stage) = (compute_view_transform(geometry)?, get_stage_rect(geometry));
    let is_on_stage = stage.inflate(1e-9, 1e-9).contains(pointer);
    let mut search = HitSearch { geometry, view, pointer };
    let id = match if is_on_stage { search.find_topmost()? } else { None } {
        None if min_size > 0.0 => search.find_nearest(&candidates, min_size)?,
        found => found,
    };
    id.map(|id| create_target(geometry, id, view, pointer)).transpose()
}

/// The target of the interactive element with this `identity`, grabbed at its centre.
pub fn find_target_by_identity(
    geometry: &mut GeometryContext,
    identity: u64,
) -> Result<Option<HitTarget>> {
    let (tree, view) = (geometry.tree, compute_view_transform(geometry)?);
    let found = list_interactive(tree).into_iter().find(|&id| tree[id].identity == identity);
    let Some(id) = found else { return Ok(None) };
    let centre = measure_on_stage(geometry, id, view)?.center();
    create_target(geometry, id, view, centre).map(Some)
}

/// The visible elements that handle clicks or drags.
pub fn list_interactive(tree: &SceneTree) -> Vec<NodeId> {
    let opacities = tree.effective_opacities().into_iter().enumerate();
    let visible = opacities.filter(|&(_, opacity)| opacity > Some(0.0)).map(|(id, _)| id);
    visible.filter(|&id| is_interactive(&tree[id])).collect()
}

/// The bounding box of the node `id`, where `view` is the cameras' transform.
pub fn measure_on_stage(geometry: &mut GeometryContext, id: NodeId, view: Affine) -> Result<Rect> {
    geometry.bounds_or_point(id, compute_node_view(geometry.tree, id, view))
}

pub fn get_stage_rect(geometry: &GeometryContext) -> Rect {
    let size = geometry.frame.program.stage.size;
    Rect::from_center_size(Point::ZERO, (size.x, size.y))
}

fn create_target(
    geometry: &mut GeometryContext,
    id: NodeId,
    view: Affine,
    pointer: Point,
) -> Result<HitTarget> {
    let (node, view) = (&geometry.tree[id], compute_node_view(geometry.tree, id, view));
    let click = node
        .explicit_value(Common::click)
        .map(|event| geometry.frame.program.resolve_event_instance(event));
    let drag = if let Some(control) = node.element().input_control(node) {
        let to_stage = geometry.content_transform(id)?.pixel_transform;
        Some((control.place().clone(), to_stage, DragMode::Control(control)))
    } else if let Some((place, value)) = node.get(Common::drag) {
        let bounds = geometry.bounds_or_point(id, view)?;
        let range = compute_pointer_range(get_stage_rect(geometry), bounds, pointer);
        let parent = geometry.content_transform(node.parent)?;
        let nonlinear = parent.get_nonlinear_units().copied().map(Box::new);
        let to_stage = if nonlinear.is_some() { Affine::IDENTITY } else { parent.matrix() };
        Some((place.clone(), to_stage, DragMode::Vector(value.clone(), range, nonlinear)))
    } else {
        None
    };
    let handle = drag.and_then(|(place, to_stage, mode)| {
        Some(DragHandle { place, start: pointer, from_view: invert(view * to_stage)?, mode })
    });
    Ok(HitTarget { click: click.transpose()?, handle })
}

/// The pointer positions that keep an element with `bounds`, grabbed at `pointer`, on the `stage`:
/// all of a small one, and `MIN_VISIBLE_LENGTH` of a large one.
fn compute_pointer_range(stage: Rect, bounds: Rect, pointer: Point) -> Rect {
    let overhang = |length: f64| length / 2.0 - length.min(MIN_VISIBLE_LENGTH);
    let centre_range = stage.inflate(overhang(bounds.width()), overhang(bounds.height()));
    (centre_range.abs() + (pointer - bounds.center())).union_pt(pointer)
}

fn is_interactive(node: &Node) -> bool {
    node.has(Common::click)
        || node.has(Common::drag)
        || node.element().input_control(node).is_some()
}

/// In a space, the paint order decides only between hits of equal layer and depth.
struct SpatialHit {
    space: NodeId,
    target: NodeId,
    layer: f64,
    depth: f64,
}

impl SpatialHit {
    fn is_in_front_of(&self, other: &Self) -> bool {
        (self.layer, self.depth) > (other.layer, other.depth + DEPTH_TOLERANCE)
    }
}

struct HitSearch<'a, 'm> {
    geometry: &'a mut GeometryContext<'m>,
    view: Affine,
    pointer: Point,
}

impl HitSearch<'_, '_> {
    fn find_topmost(&mut self) -> Result<Option<NodeId>> {
        let tree = self.geometry.tree;
        // Each node with its nearest interactive ancestor, and whether its children were visited.
        let mut stack = vec![(ROOT, None, false)];
        let mut nearest = None::<SpatialHit>;
        while let Some((id, interactive_ancestor, are_children_visited)) = stack.pop() {
            let node = &tree[id];
            if nearest.as_ref().is_some_and(|hit| hit.space == id) {
                break;
            }
            if are_children_visited
                && let Some(target) = interactive_ancestor
                && self.contains_pointer(id)?
            {
                let Some(hit) = self.measure_in_space(id, target)? else { return Ok(Some(target)) };
                if nearest.as_ref().is_none_or(|other| hit.is_in_front_of(other)) {
                    nearest = Some(hit);
                }
            }
            if are_children_visited
                || node.reveal.is_hidden
                || node.opacity() * node.reveal.fade <= 0.0
            {
                continue;
            }
            let interactive_ancestor =
                if is_interactive(node) { Some(id) } else { interactive_ancestor };
            stack.push((id, interactive_ancestor, true));
            let clip = node.element().clip(self.geometry, id)?;
            let clip = clip.map(|(shape, pixel_transform)| {
                compute_node_view(tree, id, self.view) * pixel_transform * shape.to_path()
            });
            if clip.is_none_or(|clip| clip.contains(self.pointer)) {
                stack.extend(
                    tree.children_in_paint_order(id)
                        .iter()
                        .map(|&child| (child, interactive_ancestor, false)),
                );
            } else if node.kind.capabilities.child_space == ChildSpace::Data {
                for &child in tree.children_in_paint_order(id).iter() {
                    if is_interactive(&tree[child]) && is_in_range(self.geometry, id, child)? {
                        stack.push((child, interactive_ancestor, false));
                    }
                }
            }
        }
        Ok(nearest.map(|hit| hit.target))
    }

    /// `None` if node `id` is in no space.
    fn measure_in_space(&mut self, id: NodeId, target: NodeId) -> Result<Option<SpatialHit>> {
        let tree = self.geometry.tree;
        let is_space = |&it: &NodeId| tree[it].kind.capabilities.child_space == ChildSpace::Spatial;
        let Some(space) = tree.ancestors(id).skip(1).filter(is_space).last() else {
            return Ok(None);
        };
        let path = tree.ancestors(id).take_while(|&it| it != space);
        let layer = path.fold(0.0, |inner, it| tree[it].get(Common::layer) + inner / LAYER_RANGE);
        let (element, view) = (tree[space].element(), compute_node_view(tree, id, self.view));
        let depth = element.measure_descendant_depth(self.geometry, id, view, self.pointer)?;
        Ok(Some(SpatialHit { space, target, layer, depth: depth.unwrap_or(f64::NEG_INFINITY) }))
    }

    fn find_nearest(&mut self, candidates: &[NodeId], min_size: f64) -> Result<Option<NodeId>> {
        let (mut nearest, stage) = (None::<(f64, NodeId)>, get_stage_rect(self.geometry));
        for &id in candidates {
            let bounds = measure_on_stage(self.geometry, id, self.view)?;
            let size = bounds.size().max(Size::new(min_size, min_size));
            let distance = bounds.center().distance(self.pointer);
            if bounds.size().min_side() < min_size
                && bounds.overlaps(stage)
                && Rect::from_center_size(bounds.center(), size).contains(self.pointer)
                && nearest.is_none_or(|(least, _)| distance <= least)
            {
                nearest = Some((distance, id));
            }
        }
        Ok(nearest.map(|(_, id)| id))
    }

    fn contains_pointer(&mut self, id: NodeId) -> Result<bool> {
        let Some((shape, pixel_transform)) = self.geometry.compute_warped_shape(id)? else {
            return Ok(false);
        };
        let view = compute_node_view(self.geometry.tree, id, self.view);
        let (node, pixel_transform) = (&self.geometry.tree[id], view * pixel_transform);
        let mut path = pixel_transform * shape.to_path();
        let stroke = node.stroke().map(|_| {
            node.get(Common::thickness) / 2.0 * pixel_transform.determinant().abs().sqrt()
        });
        let capabilities = &node.kind.capabilities;
        let is_line = capabilities.default_paint == DefaultPaint::Stroked
            || capabilities.is_open_path && node.fill().is_none();
        // Only thin shapes get a tolerance; others end at their visible edge.
        let is_thin = is_line || path.bounding_box().size().min_side() < 3.0 * HIT_TOLERANCE;
        let tolerance = stroke.unwrap_or(0.0).max(if is_thin { HIT_TOLERANCE } else { 0.0 });
        let is_near = |part: kurbo::PathSeg| {
            part.nearest(self.pointer, 0.1).distance_sq <= tolerance * tolerance
        };
        if path.segments().any(is_near) {
            return Ok(true);
        }
        if !path.is_empty() {
            path.close_path();
        }
        Ok(!is_line && path.contains(self.pointer))
    }
}

/// The identity, and the yaw and pitch, of the visible space with `orbit` that is nearest to `pointer`.
pub fn find_orbit_target(
    geometry: &mut GeometryContext,
    pointer: Point,
) -> Result<Option<(u64, glam::DVec2)>> {
    let (tree, mut targets) = (geometry.tree, Vec::new());
    for (id, node) in tree.nodes.iter().enumerate() {
        let is_visible = |id: NodeId| !tree[id].reveal.is_hidden && tree[id].opacity() > 0.0;
        if let Some(angles) = node.element().orbit_angles(node)
            && tree.ancestors(id).all(is_visible)
        {
            let view = compute_view_transform(geometry)?;
            let transform =
                compute_node_view(tree, id, view) * geometry.world_transform(id)?.pixel_transform;
            targets.push((pointer.distance(transform * Point::ZERO), (node.identity, angles)));
        }
    }
    Ok(targets.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).map(|nearest| nearest.1))
}
