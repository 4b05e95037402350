//! Paints a [`DepthGroup`] with a depth buffer and, for each pixel, a list of translucent fragments.
//!
//! The group is painted in tiles at fixed positions, so a pixel does not depend on the repainted
//! region. Triangles are sampled once a pixel, and 16 times at edges and intersections. Other
//! primitives are painted by their ordinary commands, whose pixels become fragments.

mod fragment;
mod layer;
mod resolve;
mod tile;
mod triangle;

use std::borrow::Cow;
use std::ops::Range;

use glam::{DMat4, DVec3, Vec2};
use kurbo::{Affine, Rect};
use vello_common::fearless_simd::dispatch;
use vello_cpu::Level;

use self::fragment::Source;
pub use self::tile::Tile;
use super::area::Area;
use super::commands::DrawCommand;
use super::surface::{FULL_WEIGHT, Surface};
use crate::graphics::depth::{
    DepthGroup, DepthShape, Face, Primitive, Triangle, enclose_points, extend_to_3d,
    project_onto_segment,
};
use crate::graphics::display_list::Item;

const TILE_WIDTH: usize = 64;
const TILE_HEIGHT: usize = 32;

/// A group in device pixels.
pub struct DepthCommand {
    area: Area,
    level: Level,
    aliased: bool,
    /// The triangles, each with its order and whether its primitive [`is_thin`].
    triangles: Vec<(Triangle, u32, bool)>,
    /// For each order, its mesh's tolerance, or 0.
    tolerances: Vec<f32>,
    layers: Vec<Layer>,
    /// One for each tile that `area` touches, row by row.
    bins: Vec<Bin>,
}

/// A primitive that is painted by ordinary commands.
struct Layer {
    commands: Vec<DrawCommand>,
    area: Area,
    /// The faces, the segments or the anchor, or a mesh's triangles after a plane through its centre.
    sources: Vec<Source>,
    /// For a mesh, the corners of each of `sources` after the first.
    corners: Vec<[glam::Vec3; 3]>,
    /// How far its pixels can be from a segment.
    extent: f32,
}

/// What may cover one tile, in source order.
#[derive(Clone, Default)]
struct Bin {
    triangles: Vec<u32>,
    /// The index of a layer, and that of one of its sources.
    layer_sources: Vec<[u32; 2]>,
}

/// The columns and the rows of the tiles that `area` touches.
fn list_tiles(area: Area) -> [Range<usize>; 2] {
    [
        area.x0 as usize / TILE_WIDTH..(area.x1 as usize).div_ceil(TILE_WIDTH),
        area.y0 as usize / TILE_HEIGHT..(area.y1 as usize).div_ceil(TILE_HEIGHT),
    ]
}

fn get_tile_area(column: usize, row: usize) -> Area {
    Area::new(0, 0, TILE_WIDTH as i32, TILE_HEIGHT as i32)
        .translated(((column * TILE_WIDTH) as i32, (row * TILE_HEIGHT) as i32))
}

impl DepthCommand {
    /// `transform` maps the stage to device pixels. `encode` gives an item's commands inside an area.
    pub fn new(
        group: &DepthGroup,
        transform: Affine,
        area: Area,
        (level, aliased): (Level, bool),
        encode: &mut dyn FnMut(&Item, Area, &mut Vec<DrawCommand>),
    ) -> Self {
        let bins = vec![Bin::default(); list_tiles(area).iter().map(Range::len).product()];
        let (triangles, tolerances, layers) = Default::default();
        let mut command = Self { area, level, aliased, triangles, tolerances, layers, bins };
        let scale = transform.determinant().abs().sqrt();
        let to_device = extend_to_3d(transform, scale, 0.0);
        // The stroke of a face follows its fill in the order.
        for (order, primitive) in (0..).step_by(2).zip(&group.primitives) {
            let (mut tolerance, mut items) = (0.0, Cow::from(&primitive.items));
            match &primitive.shape {
                DepthShape::Mesh(mesh) if primitive.items.is_empty() => {
                    tolerance = (mesh.tolerance * scale) as f32;
                    command.add_triangles(&mesh.triangles, to_device, order);
                }
                DepthShape::Faces(faces)
                    if !aliased && let Some(triangles) = triangulate_faces(&faces.faces) =>
                {
                    command.add_triangles(&triangles, to_device, order);
                    items = remove_fills(&primitive.items, faces.faces.len()).into();
                }
                _ => {}
            }
            let bounds = transform.transform_rect_bbox(primitive.bounds).inflate(1.0, 1.0);
            let (area, mut commands) = (Area::enclosing(bounds).intersect(area), Vec::new());
            if !area.is_empty() && !items.is_empty() {
                items.iter().for_each(|item| encode(item, area, &mut commands));
                command.add_layer(primitive, commands, area, to_device, order + 1);
            }
            command.tolerances.extend([tolerance; 2]);
        }
        command
    }

    pub fn byte_size(&self) -> usize {
        let layers = self.layers.iter().map(|layer| {
            layer.commands.iter().map(DrawCommand::byte_size).sum::<usize>()
                + size_of_val(&*layer.sources)
        });
        let bins = self.bins.iter();
        let bins = bins.map(|bin| size_of_val(&*bin.triangles) + size_of_val(&*bin.layer_sources));
        size_of_val(&*self.triangles) + layers.chain(bins).sum::<usize>()
    }

    /// Calls `visit` with the bin and the area of each tile that `area` touches.
    #[inline(always)]
    fn visit_bins(&mut self, area: Area, mut visit: impl FnMut(&mut Bin, Area)) {
        let ([all_columns, all_rows], [columns, rows]) =
            (list_tiles(self.area), list_tiles(area.intersect(self.area)));
        for row in rows {
            for column in columns.clone() {
                let index = (row - all_rows.start) * all_columns.len() + column - all_columns.start;
                visit(&mut self.bins[index], get_tile_area(column, row));
            }
        }
    }

    fn add_triangles(&mut self, triangles: &[Triangle], to_device: DMat4, order: u32) {
        let to_device = to_device.as_mat4();
        let is_thin = !self.aliased && is_thin(triangles, to_device.z_axis.z);
        self.triangles.reserve(triangles.len());
        for triangle in triangles {
            let corners = triangle.corners.map(|corner| to_device.transform_point3(corner));
            let (triangle, index) =
                (Triangle { corners, ..*triangle }, self.triangles.len() as u32);
            // A tile also samples the pixels around it, to find the edges on its border.
            let [low, high] = triangle.compute_box().map(|corner| corner.truncate());
            let [low, high] = [low - 1.0, high + 2.0]
                .map(|corner| corner.clamp(Vec2::ZERO, Vec2::splat(1e6)).as_ivec2());
            self.visit_bins(Area::new(low.x, low.y, high.x, high.y), |bin, _| {
                bin.triangles.push(index)
            });
            self.triangles.push((triangle, order, is_thin));
        }
    }

    fn add_layer(
        &mut self,
        primitive: &Primitive,
        commands: Vec<DrawCommand>,
        area: Area,
        to_device: DMat4,
        order: u32,
    ) {
        let (scale, layer_index) = (to_device.z_axis.z, self.layers.len() as u32);
        let map = |point: DVec3| to_device.transform_point3(point);
        let contact_depth = (primitive.get_contact_depth() * scale) as f32;
        let (mut sources, mut corners, mut extent) = (Vec::new(), Vec::new(), 0.0);
        let mut add = |source: Source, area: Area, is_near: &dyn Fn(Area) -> bool| {
            let entry = [layer_index, sources.len() as u32];
            self.visit_bins(area, |bin, tile| {
                bin.layer_sources.extend(is_near(tile).then_some(entry))
            });
            sources.push(source);
        };
        match &primitive.shape {
            DepthShape::Faces(faces) => {
                for Face { plane, .. } in &faces.faces {
                    let [origin, right, up] = [DVec3::ZERO, DVec3::X, DVec3::Y].map(|offset| {
                        let point = (plane.origin + offset).truncate();
                        map(point.extend(plane.depth_at(point)))
                    });
                    let normal = (right - origin).cross(up - origin);
                    add(Source::for_plane(origin, normal, order), area, &|_| true);
                }
            }
            DepthShape::Billboard(billboard) => {
                let size = (primitive.bounds.size().max_side() * scale) as f32;
                let (anchor, bias) = (map(billboard.anchor), (billboard.depth_bias * scale) as f32);
                add(Source::for_billboard(anchor, bias, size, contact_depth, order), area, &|_| {
                    true
                });
            }
            DepthShape::Lines(lines) => {
                let (radius, margin) = ((lines.radius * scale) as f32, lines.extent * scale + 1.5);
                extent = margin as f32;
                for ends in lines.segments.iter().map(|ends| ends.map(map)) {
                    let is_near = |tile: Area| {
                        let (rect, half_diagonal) = (tile.rect(), 36.0);
                        let centre = glam::DVec2::new(rect.center().x, rect.center().y);
                        let closest = project_onto_segment(ends, centre).truncate();
                        closest.distance(centre) < margin + half_diagonal
                    };
                    let area = Area::enclosing(enclose_points(ends).inflate(margin, margin));
                    add(Source::for_segment(ends, radius, contact_depth, order), area, &is_near);
                }
            }
            DepthShape::Mesh(mesh) => {
                add(Source::for_plane(map(mesh.centre()), DVec3::Z, order), area, &|_| true);
                for triangle in mesh.triangles.iter() {
                    let points = triangle.corners.map(|corner| map(corner.as_dvec3()));
                    let normal = (points[1] - points[0]).cross(points[2] - points[0]);
                    let mut source = Source::for_plane(points[0], normal, order);
                    source.tolerance = (mesh.tolerance * scale) as f32;
                    add(source, Area::enclosing(enclose_points(points)), &|_| true);
                    corners.push(points.map(|point| point.as_vec3()));
                }
            }
        }
        self.layers.push(Layer { commands, area, sources, corners, extent });
    }

    /// Paints the group over `area` of `target`.
    #[inline(never)]
    pub fn paint(&self, target: &mut Surface, area: Area, tile: &mut Tile) {
        let area = area.intersect(self.area);
        let ([all_columns, all_rows], [columns, rows]) = (list_tiles(self.area), list_tiles(area));
        for row in rows {
            for column in columns.clone() {
                let index = (row - all_rows.start) * all_columns.len() + column - all_columns.start;
                let bin = &self.bins[index];
                if !bin.triangles.is_empty() || !bin.layer_sources.is_empty() {
                    dispatch!(self.level, simd => tile.paint(simd, self, bin, get_tile_area(column, row)));
                    dispatch!(self.level, _simd => target.composite(area, &tile.output, (0, 0), FULL_WEIGHT));
                }
            }
        }
    }
}

/// Whether `triangles`, enlarged by `scale`, are so narrow that they can miss every pixel's centre.
fn is_thin(triangles: &[Triangle], scale: f32) -> bool {
    /// In pixels. Both sides of a solid count.
    const MAX_MEAN_WIDTH: f32 = 3.0;
    let (mut low, mut high, mut area) = (Vec2::MAX, Vec2::MIN, 0.0);
    for triangle in triangles {
        let [a, b, c] = triangle.corners.map(|corner| corner.truncate());
        (low, high) = (low.min(a).min(b).min(c), high.max(a).max(b).max(c));
        area += (b - a).perp_dot(c - a).abs() / 2.0;
    }
    area * scale < MAX_MEAN_WIDTH * low.distance(high)
}

/// `items` without the fills of the first `count`.
fn remove_fills(items: &[Item], count: usize) -> Vec<Item> {
    let mut items = items.to_vec();
    for item in &mut items[..count] {
        if let Item::Shape { fill, .. } = item {
            *fill = None;
        }
    }
    items.retain(|item| !matches!(item, Item::Shape { fill: None, stroke: None, .. }));
    items
}

/// `None` unless every face has a colour.
fn triangulate_faces(faces: &[Face]) -> Option<Vec<Triangle>> {
    let mut triangles = Vec::new();
    for (patch, face) in (0..).zip(faces) {
        let colours = [super::surface::pack_colour(face.colour?).to_le_bytes(); 3];
        triangles.extend(face.corners[1..].windows(2).map(|side| Triangle {
            corners: [face.corners[0], side[0], side[1]].map(|corner| corner.as_vec3()),
            colours,
            patch,
        }));
    }
    Some(triangles)
}

/// The nanoseconds that painting `group` inside `visible` takes, besides the items of its layers.
pub fn estimate_cost(group: &DepthGroup, transform: Affine, visible: Rect) -> f64 {
    const TRIANGLE_COST: f64 = 100.0;
    const FRAGMENT_COST: f64 = 20.0;
    let visible = transform.inverse().transform_rect_bbox(visible);
    let pixel_cost = FRAGMENT_COST * transform.determinant().abs();
    let estimate = |bounds: Rect| pixel_cost * bounds.intersect(visible).area();
    let costs = group.primitives.iter().map(|primitive| match &primitive.shape {
        DepthShape::Mesh(mesh) => {
            let bounds = mesh.triangles.iter().map(Triangle::compute_bounds);
            bounds.map(|bounds| TRIANGLE_COST + estimate(bounds) / 8.0).sum()
        }
        DepthShape::Lines(lines) => {
            let lengths = lines.segments.iter().map(|&ends| {
                enclose_points(ends).intersect(visible).size().max_side() + 2.0 * lines.extent
            });
            pixel_cost * (2.0 * lines.extent + 4.0) * lengths.sum::<f64>()
        }
        DepthShape::Faces(_) | DepthShape::Billboard(_) => estimate(primitive.bounds),
    });
    costs.sum()
}
