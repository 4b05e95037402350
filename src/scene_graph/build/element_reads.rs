//! Relative positioning: reads fields of the stage or of an earlier element.

use glam::{DMat4, DVec2, DVec3};
use kurbo::{Affine, Rect};

use super::PartialTree;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::anchor_point;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::scale::NonlinearUnits;
use crate::scene_graph::spatial::{compute_depth, compute_extent};
use crate::scene_graph::transform::{WorldTransform, invert, to_point, to_vector};
use crate::scene_graph::tree::ROOT;
use crate::schema::{self, PropertyType};
use crate::value::Value;
use crate::vm::host::{ElementField, read_stage_field};

impl PartialTree<'_> {
    pub(super) fn read_field(&mut self, field: ElementField, budget: &mut Budget) -> Result<Value> {
        let name = field.name.as_str();
        let Some(element) = field.element else {
            read_stage_field(field.stage_size, field.name)?;
            let stage =
                Rect::from_center_size((0.0, 0.0), (field.stage_size.x, field.stage_size.y));
            if let (Some(from_stage), Some(side)) =
                (self.stage_to_reader_space(field, budget)?, schema::anchor_direction(name))
            {
                return Ok(from_stage.project_point3(anchor_point(stage, side).extend(0.0)).into());
            }
            if let Some(units) = self.get_reader_transform(field, budget)?.get_nonlinear_units() {
                return Ok(read_nonlinear_box_field(stage, name, units));
            }
            return Ok(read_box_field(
                self.stage_to_reader(field, budget)?.transform_rect_bbox(stage),
                name,
            ));
        };
        if self.named.contains_key(&element.path.hash_with_name(field.name)) {
            return Ok(element.child(field.name).into());
        }
        let (id, frame) = (self.find_earlier(&element.path)?, self.stage_to_reader(field, budget)?);
        let space = self.stage_to_reader_space(field, budget)?;
        let reader = self.get_reader_transform(field, budget)?;
        if name == schema::OUTLINE_FIELD {
            return self.read_outline(id, reader, space, budget);
        }
        if name == "size" || schema::anchor_direction(name).is_some() {
            if let Some(from_stage) = space {
                return read_solid_field(&mut self.geometry(budget), id, name, from_stage);
            }
            if let Some(units) = reader.get_nonlinear_units() {
                let bounds = self.geometry(budget).bounds_or_point(id, Affine::IDENTITY)?;
                return Ok(read_nonlinear_box_field(bounds, name, units));
            }
            return Ok(read_box_field(self.geometry(budget).bounds_or_point(id, frame)?, name));
        }
        if let Some(argument) = self.arguments.get(&(id, field.name)) {
            return Ok(argument.clone());
        }
        let node = &self.tree[id];
        let is_plain_sibling = node.parent == self.reader_parent(field)
            && node.pose.is_none()
            && node.layout_offset == DVec2::ZERO;
        if name == "at" && !is_plain_sibling {
            let transform = self.geometry(budget).world_transform(id)?;
            let origin = transform.pixel_transform.translation().to_point();
            let warped = self.geometry(budget).warp_point(id, origin)?;
            if warped != origin && space.is_none() {
                return Ok(reader.unproject(warped).unwrap_or(to_vector(warped)).into());
            }
            let at = reader.locate_origin_of(&transform);
            let at = at.unwrap_or(to_vector(origin).extend(0.0));
            return Ok(if space.is_some() { at.into() } else { at.truncate().into() });
        }
        let property = node.kind.find_property(name).ok_or_else(|| {
            Diagnostic::error(
                DiagnosticCode::UnknownName,
                format!("`{}` has no `{name}`", element.path),
            )
            .help("read `size`, `at`, a point such as `top`, or one of its own properties")
        })?;
        Ok(node
            .value(property.id)
            .filter(|value| {
                !matches!(value, Value::Node(_)) && property.value_type != PropertyType::Elements
            })
            .cloned()
            .unwrap_or_default())
    }

    /// The parent of the element that performs the read.
    fn reader_parent(&self, field: ElementField) -> usize {
        match self.pending {
            _ if field.on_stage => ROOT,
            Some(id) => self.tree[id].parent,
            None => self.top_id(),
        }
    }

    fn get_reader_transform(
        &mut self,
        field: ElementField,
        budget: &mut Budget,
    ) -> Result<WorldTransform> {
        let reader = self.reader_parent(field);
        self.geometry(budget).content_transform(reader)
    }

    /// If the reader is in a space: from the stage and a depth to its coordinates.
    fn stage_to_reader_space(
        &mut self,
        field: ElementField,
        budget: &mut Budget,
    ) -> Result<Option<DMat4>> {
        let transform = self.get_reader_transform(field, budget)?;
        let is_spatial = transform.units.is_some_and(|units| units.is_spatial);
        Ok(is_spatial.then(|| transform.stage_to_space().unwrap_or_default()))
    }

    /// From the stage to the reader's coordinates.
    fn stage_to_reader(&mut self, field: ElementField, budget: &mut Budget) -> Result<Affine> {
        Ok(invert(self.get_reader_transform(field, budget)?.matrix()).unwrap_or_default())
    }
}

/// The anchor point `name` of `rect`, or else its size.
fn read_box_field(rect: Rect, name: &str) -> Value {
    let size = DVec2::new(rect.width(), rect.height());
    schema::anchor_direction(name).map_or(size, |side| anchor_point(rect, side)).into()
}

/// Like `read_box_field`, for a `rect` on the stage and a reader on a logarithmic scale.
fn read_nonlinear_box_field(rect: Rect, name: &str, units: &NonlinearUnits) -> Value {
    let locate = |side: DVec2| to_vector(units.unproject(to_point(anchor_point(rect, side))));
    let size = (locate(DVec2::ONE) - locate(DVec2::NEG_ONE)).abs();
    schema::anchor_direction(name).map_or(size, locate).into()
}

/// Like `read_box_field`, for a reader in a space. `top` and `bottom` of an element with a height
/// are those of its 3D box; other anchors are unprojected from the screen at the element's depth.
fn read_solid_field(
    geometry: &mut GeometryContext,
    id: NodeId,
    name: &str,
    from_stage: DMat4,
) -> Result<Value> {
    let solid = compute_extent(geometry, id, from_stage)?.filter(|extent| !extent.is_billboard);
    let (screen_bounds, depth) =
        (geometry.bounds_or_point(id, Affine::IDENTITY)?, compute_depth(geometry, id)?);
    Ok(
        match (
            solid.map(|solid| (solid.centre(), solid.high - solid.low)),
            schema::anchor_direction(name),
        ) {
            (Some((_, size)), None) => size.into(),
            (None, None) => read_box_field(screen_bounds, name),
            (Some((centre, size)), Some(side))
                if side.x == 0.0 && (side.y == 0.0 || size.z > 1e-9) =>
            {
                (centre + DVec3::Z * side.y * size.z / 2.0).into()
            }
            (_, Some(side)) => {
                from_stage.project_point3(anchor_point(screen_bounds, side).extend(depth)).into()
            }
        },
    )
}
