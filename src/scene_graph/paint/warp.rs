//! Applies a group's `warp` to the items of its children.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect, Shape, Size, Vec2};

use super::Painter;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Blur, Geometry, Item};
use crate::graphics::text::{PositionedGlyph, TextBlock};
use crate::scene_graph::local_geometry::polygon_path;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::warp::Warp;

/// A bitmap is cut into this many rows and columns of triangle pairs, each of which maps affinely.
const MESH_SIZE: u32 = 12;
/// In stage pixels: how far the triangles overlap, so that no seam shows between them.
const MESH_OVERLAP: f64 = 1.0;

impl Painter<'_> {
    /// Warps the items from index `start` on, if node `id` has a warp.
    pub(super) fn apply_warp(&mut self, id: NodeId, start: usize) -> Result<()> {
        if let Some(warp) = Warp::new(&mut self.geometry, id, self.view)? {
            let items = self.take_items(start);
            let items = ItemWarper { warp, budget: self.geometry.budget }.map_items(items)?;
            items.into_iter().for_each(|item| self.push(item));
        }
        Ok(())
    }
}

struct ItemWarper<'a, 'b> {
    warp: Warp<'a>,
    budget: &'b mut Budget,
}

impl ItemWarper<'_, '_> {
    fn map_items(&mut self, items: Vec<Item>) -> Result<Vec<Item>> {
        let mut output = Vec::with_capacity(items.len());
        for mut item in items {
            match &mut item {
                Item::Shape { .. } => self.map_shape(item, &mut output)?,
                Item::Text { block, transform, paint } => {
                    let get_key =
                        |it: &PositionedGlyph| (it.colour, it.glyph.colour_bitmap.is_some());
                    for run in block.glyphs.chunk_by(|a, b| get_key(a) == get_key(b)) {
                        let transform = *transform;
                        if run[0].glyph.colour_bitmap.is_some() {
                            let block = TextBlock::from_glyphs("", Size::ZERO, run.to_vec());
                            let bounds = block.ink_bounds;
                            let text = Item::Text {
                                block: Arc::new(block),
                                transform,
                                paint: paint.clone(),
                            };
                            self.map_bitmap(&text, bounds, transform, &mut output)?;
                            continue;
                        }
                        let path: BezPath = run.iter().flat_map(PositionedGlyph::outline).collect();
                        let (geometry, fill) = (
                            Geometry::Path(path.into()),
                            Some(paint.resolve_glyph_paint(run[0].colour)),
                        );
                        self.map_shape(
                            Item::Shape { geometry, transform, fill, stroke: None },
                            &mut output,
                        )?;
                    }
                }
                &mut Item::Image { source, transform, .. } => self.map_bitmap(
                    &item,
                    source - source.center().to_vec2(),
                    transform,
                    &mut output,
                )?,
                Item::Photo { photo, transform, .. } => {
                    let (bounds, transform) =
                        (Rect::from_center_size(Point::ZERO, photo.size()), *transform);
                    self.map_bitmap(&item, bounds, transform, &mut output)?
                }
                Item::Depth { group, transform } => {
                    let (bounds, transform) = (group.bounds, *transform);
                    self.map_bitmap(&item, bounds, transform, &mut output)?
                }
                Item::BeginGroup { clip: Some((geometry, transform)), .. } => {
                    *geometry = self.map_geometry(geometry, *transform)?;
                    output.push(item);
                }
                Item::BeginGroup { clip: None, .. } | Item::EndGroup => output.push(item),
                Item::Markers { batch, transform } => batch
                    .to_items(*transform)
                    .try_for_each(|marker| self.map_shape(marker, &mut output))?,
                Item::Blur(blur) => {
                    let items = self.map_items(blur.items.clone())?;
                    output.push(Item::Blur(Arc::new(Blur { items, ..**blur })));
                }
            }
        }
        Ok(output)
    }

    /// The result stays under `transform`, so that a stroke keeps its width.
    fn map_geometry(&mut self, geometry: &Geometry, transform: Affine) -> Result<Geometry> {
        let path = self.warp.map_path(&(transform * geometry.to_path()), self.budget)?;
        let path = Some(transform.inverse() * path).filter(BezPath::is_finite);
        Ok(Geometry::Path(path.unwrap_or_default().into()))
    }

    fn map_shape(&mut self, mut item: Item, output: &mut Vec<Item>) -> Result<()> {
        let Item::Shape { geometry, transform, .. } = &mut item else { return Ok(()) };
        let (centre, transform) = (*transform * geometry.bounds().center(), *transform);
        *geometry = self.map_geometry(geometry, transform)?;
        // A gradient follows the warp as it is at the shape's centre.
        let sides = [Vec2::new(1.0, 0.0), Vec2::new(0.0, 1.0)];
        if let Some(affine) = self.warp.fit_affine(centre, sides, self.budget)? {
            let local = transform.inverse() * affine * transform;
            item.edit_paints(|paint, _| *paint = paint.apply_transform(local));
        }
        output.push(item);
        Ok(())
    }

    /// `item` covers `bounds`, which `transform` maps to the stage.
    fn map_bitmap(
        &mut self,
        item: &Item,
        bounds: Rect,
        transform: Affine,
        output: &mut Vec<Item>,
    ) -> Result<()> {
        let origin = transform * bounds.origin();
        let [across, up] = [Point::new(bounds.x1, bounds.y0), Point::new(bounds.x0, bounds.y1)]
            .map(|corner| (transform * corner - origin) / f64::from(MESH_SIZE));
        for index in 0..MESH_SIZE * MESH_SIZE {
            let cell =
                origin + across * f64::from(index % MESH_SIZE) + up * f64::from(index / MESH_SIZE);
            for (corner, sides) in [(cell, [across, up]), (cell + across + up, [-across, -up])] {
                let Some(affine) = self.warp.fit_affine(corner, sides, self.budget)? else {
                    continue;
                };
                let triangle = [corner, corner + sides[0], corner + sides[1]].map(|it| affine * it);
                let clip =
                    Some((Geometry::Path(inflate_triangle(triangle).into()), Affine::IDENTITY));
                let mut piece = item.clone();
                piece.apply_transform(affine);
                output.extend([Item::BeginGroup { opacity: 1.0, clip }, piece, Item::EndGroup]);
            }
        }
        Ok(())
    }
}

/// The triangle with each side moved outwards by `MESH_OVERLAP`, and bevelled corners.
fn inflate_triangle(corners: [Point; 3]) -> BezPath {
    let margin = MESH_OVERLAP.copysign(-polygon_path(corners).area());
    polygon_path((0..3).flat_map(|index| {
        let (from, to) = (corners[index], corners[(index + 1) % 3]);
        [from, to].map(|end| end + (to - from).normalize().turn_90() * margin)
    }))
}
