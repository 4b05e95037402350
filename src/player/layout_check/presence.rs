//! Finds the elements that are never on the stage.

use kurbo::{Affine, Rect};
use rustc_hash::{FxHashMap, FxHashSet};

use super::provenance::Provenance;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::Span;
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::hit_test::get_stage_rect;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::range_clip::is_in_range;
use crate::scene_graph::tree::ROOT;
use crate::scene_graph::view::{compute_view_transform, resolve_node_view};
use crate::schema::{ChildSpace, Common};
use crate::syntax::AllowList;

/// An entry counts as on the stage if one of its elements is, since a loop may tile more than the
/// stage. A text also counts by itself.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct ElementKey {
    /// The first of the scenes that continue each other, and so share the element.
    first_scene: usize,
    entry: Span,
    text_identity: Option<u64>,
}

impl ElementKey {
    fn get_entry_key(self) -> Self {
        Self { text_identity: None, ..self }
    }
}

struct Absence {
    warning: Diagnostic,
    parent: Option<ElementKey>,
    /// The union over all frames. If it meets `region`, the element has crossed between two of them.
    bounds: Rect,
    region: Rect,
    /// Whether a clip or a camera shows only a part of the picture, as a list that scrolls does.
    is_in_viewport: bool,
}

#[derive(Default)]
pub struct PresenceTracker {
    /// The elements that have been on the stage, or that are exempt.
    present: FxHashSet<ElementKey>,
    absent: FxHashMap<ElementKey, Absence>,
}

/// A visible node in one frame.
#[derive(Clone, Copy)]
struct Placement {
    key: ElementKey,
    view: Affine,
    /// The part of the stage that the clips of its ancestors leave, and the nearest such ancestor.
    region: Rect,
    clip_owner: Option<NodeId>,
    /// Whether the result for it or for an ancestor is still unknown.
    needs_bounds: bool,
    /// Including those of its descendants.
    bounds: Option<Rect>,
    is_present: bool,
}

impl PresenceTracker {
    pub fn record_frame(
        &mut self,
        provenance: &Provenance,
        allow_list: &AllowList,
        budget: &mut Budget,
    ) -> Result<()> {
        let (context, tree, cache) =
            (provenance.context, provenance.tree, &mut GeometryCache::default());
        budget.charge(4 * tree.nodes.len())?;
        let geometry = &mut GeometryContext { frame: context, tree, cache, budget };
        let mut placements = self.measure_nodes(provenance, geometry)?;
        for id in (1..tree.nodes.len()).rev() {
            let Some(own) = placements[id].filter(|it| it.needs_bounds) else { continue };
            let parent = placements[tree[id].parent].as_mut().expect("its child is visible");
            parent.is_present |= own.is_present;
            parent.bounds = parent.bounds.into_iter().chain(own.bounds).reduce(|a, b| a.union(b));
            if own.is_present {
                self.present.extend([own.key, own.key.get_entry_key()]);
            } else if let Some(bounds) = own.bounds.filter(|_| !self.present.contains(&own.key)) {
                let parent = (tree[id].parent != ROOT).then_some(parent.key);
                self.record_absence(id, own, bounds, parent, provenance, allow_list);
            }
        }
        Ok(())
    }

    fn measure_nodes(
        &self,
        provenance: &Provenance,
        geometry: &mut GeometryContext,
    ) -> Result<Vec<Option<Placement>>> {
        let (context, tree, stage) = (geometry.frame, geometry.tree, get_stage_rect(geometry));
        let first_scene = context.program.scenes[context.scene].first_in_chain;
        let root = Placement {
            key: ElementKey { first_scene, entry: Span::default(), text_identity: None },
            view: compute_view_transform(geometry)?,
            region: stage,
            clip_owner: None,
            needs_bounds: false,
            bounds: None,
            is_present: false,
        };
        let (mut placements, mut clips) = (vec![Some(root)], FxHashMap::default());
        for (id, opacity) in tree.effective_opacities().into_iter().enumerate().skip(1) {
            let node = &tree[id];
            let Some(parent) = placements[node.parent].filter(|_| opacity > Some(0.0)) else {
                placements.push(None);
                continue;
            };
            let text_identity = node.kind.capabilities.has_baseline.then_some(node.identity);
            let key = ElementKey { first_scene, entry: provenance.find_entry(id), text_identity };
            let mut own = Placement {
                key,
                view: resolve_node_view(node, parent.view),
                needs_bounds: parent.needs_bounds || !self.present.contains(&key),
                bounds: None,
                is_present: false,
                ..parent
            };
            if let Some(&clip) = clips.get(&node.parent) {
                (own.region, own.clip_owner) = (parent.region.intersect(clip), Some(node.parent));
            }
            if !node.children.is_empty()
                && let Some((shape, transform)) = node.element().clip(geometry, id)?
            {
                clips.insert(id, (own.view * transform).transform_rect_bbox(shape.bounds()));
            }
            if own.needs_bounds {
                own.bounds = measure_own_bounds(geometry, id, own.view)?;
            }
            if let Some(bounds) = own.bounds.filter(|bounds| bounds.overlaps(stage)) {
                let is_plot =
                    |&id: &NodeId| tree[id].kind.capabilities.child_space == ChildSpace::Data;
                own.is_present = bounds.overlaps(own.region)
                    || own
                        .clip_owner
                        .filter(is_plot)
                        .map_or(Ok(false), |it| is_in_range(geometry, it, id))?;
            }
            placements.push(Some(own));
        }
        Ok(placements)
    }

    fn record_absence(
        &mut self,
        id: NodeId,
        Placement { key, view, region, clip_owner, .. }: Placement,
        bounds: Rect,
        parent: Option<ElementKey>,
        provenance: &Provenance,
        allow_list: &AllowList,
    ) {
        if let Some(absence) = self.absent.get_mut(&key) {
            absence.bounds = absence.bounds.union(bounds);
            return;
        }
        let code = DiagnosticCode::OffStage;
        if allow_list.allows_any(code, provenance.iterate_spans(id))
            || may_move_unobserved(provenance, id, view != Affine::IDENTITY)
        {
            self.present.insert(key);
            return;
        }
        let node = &provenance.tree[id];
        let subject = node
            .path
            .as_ref()
            .map_or_else(|| format!("this `{}`", node.kind.name()), |it| format!("`{it}`"));
        let (centre, stage) =
            (bounds.center().round(), provenance.context.program.stage.size / 2.0);
        let (problem, help) = match clip_owner.map(|id| provenance.tree[id].kind.name()) {
            Some(kind) if !region.is_zero_area() => (
                format!("is always outside the `{kind}` that clips it"),
                format!("move it into the `{kind}`, or enlarge what that shows"),
            ),
            _ => (
                "is never on the stage".into(),
                format!(
                    "its centre is at ({}, {}); move it within ±{} in x and ±{} in y",
                    centre.x + 0.0,
                    centre.y + 0.0,
                    stage.x,
                    stage.y
                ),
            ),
        };
        let warning = Diagnostic::warning(code, format!("{subject} {problem}")).help(help);
        let is_in_viewport = clip_owner.is_some() || view != Affine::IDENTITY;
        let warning = provenance.locate_warning(warning, &[id]);
        self.absent.insert(key, Absence { warning, parent, bounds, region, is_in_viewport });
    }

    pub fn merge(&mut self, other: Self) {
        self.present.extend(other.present);
        for (key, absence) in other.absent {
            let bounds = absence.bounds;
            let merged = self.absent.entry(key).or_insert(absence);
            merged.bounds = merged.bounds.union(bounds);
        }
    }

    /// The warnings for the outermost absent elements of the scenes that start with an `is_complete` one.
    pub fn list_warnings(&self, is_complete: impl Fn(usize) -> bool) -> Vec<Diagnostic> {
        let is_absent = |key: &ElementKey| {
            self.absent.get(key).is_some_and(|absence| {
                !(self.present.contains(key)
                    || absence.bounds.overlaps(absence.region) && !absence.region.is_zero_area()
                    || absence.is_in_viewport && self.present.contains(&key.get_entry_key()))
            })
        };
        let mut absences = Vec::from_iter(self.absent.iter().filter(|(key, absence)| {
            let has_absent_parent = absence.parent.is_some_and(|it| it != **key && is_absent(&it));
            is_complete(key.first_scene) && is_absent(key) && !has_absent_parent
        }));
        absences.sort_by_key(|(key, _)| **key);
        absences.into_iter().map(|(_, absence)| absence.warning.clone()).collect()
    }
}

/// The bounds on the stage of what node `id` paints by itself.
fn measure_own_bounds(
    geometry: &mut GeometryContext,
    id: NodeId,
    view: Affine,
) -> Result<Option<Rect>> {
    let (tree, node) = (geometry.tree, &geometry.tree[id]);
    Ok(match geometry.local_geometry(id)? {
        LocalGeometry::None => None,
        LocalGeometry::Text(block, rect) if !tree.has_warp => {
            let font_size = rect.height() / block.size.height.max(f64::MIN_POSITIVE);
            let ink = block.ink_bounds.scale_from_origin(font_size) + rect.center().to_vec2();
            let to_stage = view * geometry.world_transform(id)?.pixel_transform;
            (!block.glyphs.is_empty()).then(|| to_stage.transform_rect_bbox(ink))
        }
        _ => {
            let thickness = node.stroke().and(node.try_get(Common::thickness));
            let margin = thickness.unwrap_or_default().max(0.0) / 2.0;
            geometry.bounds(id, view)?.map(|bounds| bounds.inflate(margin, margin))
        }
    }
    .filter(Rect::is_finite))
}

/// Whether node `id` may reach the stage at a time or in a state that no checked frame has.
fn may_move_unobserved(provenance: &Provenance, id: NodeId, has_camera: bool) -> bool {
    let tree = provenance.tree;
    let is_computed = |id: NodeId| {
        let node = &tree[id];
        let mut entries = node.declared_entries().filter(|(_, entry)| entry.span != node.span);
        node.has_any([Common::motion.id(), Common::drag.id()])
            || entries.any(|(property, entry)| {
                let is_placing = property.is_position
                    || [Common::offset.id(), Common::transform.id()].contains(&entry.id);
                is_placing && !provenance.is_literal(entry)
            })
    };
    (has_camera || tree.ancestors(id).any(is_computed))
        && (provenance.accepts_input() || provenance.is_time_dependent())
}
