//! Lazy, cached queries for the geometry, transforms and bounds of a tree's nodes.

use glam::DVec3;
use kurbo::{Affine, BezPath, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::FrameContext;
use super::local_geometry::{self, LocalGeometry};
use super::node::{Node, NodeId};
use super::transform::{WorldTransform, needs_origin};
use super::tree::{ROOT, SceneTree};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::stack::ensure_stack;
use crate::graphics::display_list::Geometry;
use crate::schema::Common;

pub struct GeometryContext<'a> {
    pub frame: FrameContext<'a>,
    pub tree: &'a SceneTree,
    pub cache: &'a mut GeometryCache,
    pub budget: &'a mut Budget,
}

/// The cached query results for one tree.
#[derive(Default)]
pub struct GeometryCache {
    geometries: Vec<Option<LocalGeometry>>,
    /// The results of `content_transform`.
    content_transforms: FxHashMap<NodeId, WorldTransform>,
    by_identity: FxHashMap<u64, NodeId>,
    indexed_count: usize,
    /// The node that is being painted or whose geometry is being computed, or else the root.
    pub(super) reader: NodeId,
}

impl GeometryCache {
    /// Drops the entries that a change to node `id` may have made stale.
    pub fn invalidate(&mut self, id: NodeId) {
        self.geometries.get_mut(id).map(Option::take);
        self.content_transforms.clear();
    }
}

impl GeometryContext<'_> {
    pub fn local_geometry(&mut self, id: NodeId) -> Result<LocalGeometry> {
        if self.cache.geometries.len() <= id {
            self.cache.geometries.resize(self.tree.nodes.len(), None);
        }
        let node = &self.tree[id];
        if let Some(geometry) = &self.cache.geometries[id] {
            // Each caller iterates over the points, so a cache hit is charged too.
            self.budget
                .reserve(25.0 * geometry.point_count() as f64)
                .map_err(|error| error.at(node.span))?;
            return Ok(geometry.clone());
        }
        // This placeholder ends the recursion when two interpolated lines end on each other.
        self.cache.geometries[id] = Some(LocalGeometry::None);
        self.budget.charge(30).map_err(|error| error.at(node.span))?;
        let outer_reader = std::mem::replace(&mut self.cache.reader, id);
        let geometry = node.element().local_geometry(self, id);
        self.cache.reader = outer_reader;
        let geometry = geometry.map_err(|error| error.at(node.span))?;
        self.cache.geometries[id] = Some(geometry.clone());
        Ok(geometry)
    }

    pub fn world_transform(&mut self, id: NodeId) -> Result<WorldTransform> {
        if id == ROOT {
            return Ok(WorldTransform::STAGE);
        }
        let parent = self.content_transform(self.tree[id].parent)?;
        self.world_transform_as(id, &self.tree[id], &parent)
    }

    /// The transform that node `id` would have with the properties of `node`, under `parent`.
    pub fn world_transform_as(
        &mut self,
        id: NodeId,
        node: &Node,
        parent: &WorldTransform,
    ) -> Result<WorldTransform> {
        let needs_geometry = needs_origin(node) || parent.units.is_some();
        let geometry = if needs_geometry { self.local_geometry(id)? } else { LocalGeometry::None };
        let origin = match node.get(Common::origin) {
            Some(origin) => origin,
            None if needs_origin(node) => geometry.barycentre(),
            None => DVec3::ZERO,
        };
        let transform = parent.child(node, origin, geometry.is_in_pixels());
        // The children of an open element are laid out as if it were at rest.
        let displacement = node.displacement.as_ref().filter(|_| !node.is_open);
        Ok(displacement.map_or(transform, |displacement| displacement.apply(transform, parent)))
    }

    /// The coordinate system of a node's children.
    pub fn content_transform(&mut self, id: NodeId) -> Result<WorldTransform> {
        if let Some(cached) = self.cache.content_transforms.get(&id) {
            return Ok(*cached);
        }
        let uncached = self
            .tree
            .ancestors(id)
            .take_while(|id| !self.cache.content_transforms.contains_key(id));
        let mut content = WorldTransform::STAGE;
        for id in SmallVec::<_, 4>::from_iter(uncached).into_iter().rev() {
            let own = ensure_stack(|| self.world_transform(id))?;
            content = self.tree[id].element().content_transform(self, id, own)?;
            self.cache.content_transforms.insert(id, content);
        }
        Ok(content)
    }

    /// The node's geometry in pixels, and the transform from those pixels to the stage.
    pub fn stage_shape(&mut self, id: NodeId) -> Result<Option<(Geometry, Affine)>> {
        let transform = self.world_transform(id)?;
        Ok(self
            .local_geometry(id)?
            .to_pixel_geometry(&transform)
            .map(|geometry| (geometry, transform.pixel_transform)))
    }

    /// The bounding box without the stroke, in the coordinates that `from_stage` maps to.
    /// A node without geometry has the union of its children's boxes.
    pub fn bounds(&mut self, id: NodeId, from_stage: Affine) -> Result<Option<Rect>> {
        let (mut next, mut found) = (Some(id), None);
        // The nodes without geometry, each with its unvisited children and the union so far.
        let mut groups = Vec::<(_, _, Option<Rect>)>::new();
        loop {
            if let Some(id) = next {
                self.budget.charge(20)?;
                match self.compute_warped_shape(id)? {
                    Some((geometry, pixel_transform)) => {
                        found = local_geometry::transformed_bounds(
                            &geometry,
                            from_stage * pixel_transform,
                        );
                        let node = &self.tree[id];
                        if node.kind.capabilities.is_annotation {
                            let tip = node.element().locate_pointer(self, id)?;
                            let add_tip =
                                |own: Rect| tip.map_or(own, |tip| own.union_pt(from_stage * tip));
                            groups.push((id, node.children.iter(), found.take().map(add_tip)));
                        }
                    }
                    None => groups.push((id, self.tree[id].children.iter(), None)),
                }
            }
            let Some((group, children, all)) = groups.last_mut() else { return Ok(found) };
            *all = all.take().into_iter().chain(found.take()).reduce(|union, one| union.union(one));
            next = children.next().copied();
            if next.is_none() {
                let clip = self.tree[*group].element().clip(self, *group)?;
                let clip = clip.and_then(|(geometry, pixel_transform)| {
                    local_geometry::transformed_bounds(&geometry, from_stage * pixel_transform)
                });
                found = all.map(|union| clip.map_or(union, |clip| union.intersect(clip)));
                groups.pop();
            }
        }
    }

    /// Like `bounds`, but a node without extent gives an empty box at its position.
    pub fn bounds_or_point(&mut self, id: NodeId, from_stage: Affine) -> Result<Rect> {
        let at = from_stage * self.world_transform(id)?.pixel_transform.translation().to_point();
        Ok(self.bounds(id, from_stage)?.unwrap_or(Rect::from_points(at, at)))
    }

    /// The outline on the stage. A group uses the child that fills its bounds, or else the bounds.
    pub fn stage_outline(&mut self, mut id: NodeId) -> Result<BezPath> {
        'inwards: loop {
            if let Some((geometry, pixel_transform)) = self.compute_warped_shape(id)? {
                return Ok(pixel_transform * geometry.to_path());
            }
            // An arrow to a labelled disc thus ends on the disc.
            let group_bounds = self.bounds_or_point(id, Affine::IDENTITY)?;
            for &child in &self.tree[id].children {
                if self.bounds(child, Affine::IDENTITY)? == Some(group_bounds) {
                    id = child;
                    continue 'inwards;
                }
            }
            return Ok(Geometry::Rect(group_bounds, 0.0).to_path());
        }
    }

    /// The node with this identity. During a step, the one that stays or enters.
    pub fn find_by_identity(&mut self, identity: u64) -> Option<NodeId> {
        for (id, node) in self.tree.nodes.iter().enumerate().skip(self.cache.indexed_count) {
            self.cache.by_identity.insert(node.identity, id);
        }
        self.cache.indexed_count = self.tree.nodes.len();
        self.cache.by_identity.get(&identity).copied()
    }
}
