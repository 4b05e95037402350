//! `copy`.

use std::sync::Arc;

use kurbo::Affine;

use super::target::{compute_rest_frame, find_versions};
use crate::base::diagnostic::Result;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::{EffectState, Painter};
use crate::scene_graph::transform::to_vector;
use crate::schema::{Common, ElementKind};

pub const ELEMENTS: &[ElementKind] = &[CopyElem::KIND];

element! {
    /// An earlier element, drawn again as it is now. It starts on its source, and `at` moves it from there.
    pub struct CopyElem: "copy" {
        /// What it draws.
        source: Element, required;
    }
    capabilities: { rejected_properties: &["fill", "stroke", "thickness", "dash"] };
}

/// The source of copy `id`, and the transform from the stage to the copy's pixels. Ancestors that
/// both have are left out of it, since they already transform the copy.
fn find_source(geometry: &mut GeometryContext, id: NodeId) -> Result<Option<(NodeId, Affine)>> {
    let tree = geometry.tree;
    let source = tree[id].get(CopyElem::source).and_then(|it| geometry.find_by_identity(it));
    // Nodes are in depth-first order, so this is the nearest common ancestor.
    let common = source.and_then(|source| tree.ancestors(id).find(|&ancestor| ancestor <= source));
    match source.zip(common) {
        // In a step, two elements that change order may contain copies of each other.
        Some((source, common)) if common < source && source < id => {
            Ok(Some((source, compute_rest_frame(&geometry.content_transform(common)?))))
        }
        _ => Ok(None),
    }
}

impl Element for CopyElem {
    /// A copy of a group turns about the group's (0, 0), as the group does.
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let mut geometry = builder.partial.geometry(builder.budget);
        if let Some((source, from_stage)) = find_source(&mut geometry, id)?
            && let LocalGeometry::None = geometry.local_geometry(source)?
        {
            let transform = from_stage * geometry.world_transform(source)?.pixel_transform;
            let origin = to_vector(transform.translation().to_point());
            builder.node_mut(id).set_default(Common::origin, origin);
        }
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let Some((source, from_stage)) = find_source(geometry, id)? else {
            return Ok(LocalGeometry::None);
        };
        Ok(match geometry.stage_shape(source)? {
            Some((shape, transform)) => {
                let outline = from_stage * transform * shape.to_path();
                LocalGeometry::PixelShape(Geometry::Path(Arc::new(outline)))
            }
            None => {
                geometry.bounds(source, from_stage)?.map_or_default(LocalGeometry::from_pixel_rect)
            }
        })
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let geometry = &mut painter.geometry;
        let Some((source, from_stage)) = find_source(geometry, id)? else { return Ok(()) };
        geometry.budget.charge(100)?;
        let transform = geometry.world_transform(id)?.pixel_transform * from_stage;
        let versions = find_versions(geometry, geometry.tree[source].identity);
        painter.paint_again(transform, versions.iter().map(|&(_, id)| id), effects)
    }
}
