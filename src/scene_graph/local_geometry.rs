//! An element's geometry in its local coordinates.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use kurbo::{Affine, BezPath, ParamCurve, PathEl, Point, Rect, Shape};

use super::solid_mesh::SolidMesh;
use super::spatial::clip_outlines_at_eye;
use super::transform::{WorldTransform, invert, to_vector};
use crate::graphics::display_list::Geometry;
use crate::graphics::path_ops;
pub use crate::graphics::path_ops::polygon_path;
use crate::graphics::text::TextBlock;

#[derive(Clone, Debug, Default)]
pub enum LocalGeometry {
    /// No geometry; the bounds are those of the children.
    #[default]
    None,
    /// In local units.
    Shape(Geometry),
    /// Corners in local units, and whether the last joins the first.
    Points(Arc<[DVec3]>, bool),
    /// 3D points in local units. The outline is the convex hull of their projection.
    Solid(Arc<[DVec3]>),
    /// Triangles in local units, with the same outline as a solid.
    Mesh(Arc<SolidMesh>),
    /// A curve, in local units.
    Curve(Arc<SampledCurve>),
    Markers(Arc<MarkerSet>),
    /// In pixels, even inside a plot or a space.
    PixelShape(Geometry),
    /// Text, and the box in pixels that it fills.
    Text(Arc<TextBlock>, Rect),
}

#[derive(Debug)]
pub struct SampledCurve {
    /// The continuous parts between discontinuities. Near a pole their coordinates are huge.
    pub segments: Arc<[Polyline]>,
    /// The outline of the visible part.
    pub visible: Vec<Polyline>,
}

/// A shape in pixels, at each of some points in local units.
#[derive(Debug)]
pub struct MarkerSet {
    pub points: Vec<DVec3>,
    pub marker: Geometry,
}

impl MarkerSet {
    /// The markers' outlines, or their bounding box if there are many.
    fn to_geometry(&self, map: impl Fn(DVec3) -> Point) -> Option<Geometry> {
        const MAX_OUTLINES: usize = 500;
        let mut shifts = self.points.iter().map(|&point| map(point).to_vec2());
        if self.points.len() <= MAX_OUTLINES {
            let marker = self.marker.to_path();
            let outlines = shifts.flat_map(|shift| Affine::translate(shift) * &marker);
            return Some(Geometry::Path(Arc::new(outlines.collect())));
        }
        let marker = self.marker.bounds();
        let first = marker + shifts.next()?;
        Some(Geometry::Rect(shifts.fold(first, |all, shift| all.union(marker + shift)), 0.0))
    }
}

/// An open chain of straight lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Polyline {
    pub points: Vec<DVec3>,
    pub opacity: f64,
}

impl Polyline {
    pub fn to_path(polylines: &[Self], map: impl Fn(DVec3) -> Point) -> BezPath {
        let element = |(index, &corner): (usize, &DVec3)| match index {
            0 => PathEl::MoveTo(map(corner)),
            _ => PathEl::LineTo(map(corner)),
        };
        polylines
            .iter()
            .flat_map(|polyline| polyline.points.iter().enumerate().map(element))
            .collect()
    }
}

impl LocalGeometry {
    pub fn from_path(from_path: BezPath) -> Self {
        Self::Shape(Geometry::Path(Arc::new(from_path)))
    }

    /// A box in pixels.
    pub fn from_pixel_rect(rect: Rect) -> Self {
        Self::PixelShape(Geometry::Rect(rect, 0.0))
    }

    pub fn is_in_pixels(&self) -> bool {
        matches!(self, Self::PixelShape(_) | Self::Text(..))
    }

    /// The number of points, or 0 for geometry of constant size.
    pub fn point_count(&self) -> usize {
        match self {
            Self::Shape(Geometry::Path(path)) => path.elements().len(),
            Self::Points(points, _) | Self::Solid(points) => points.len(),
            Self::Markers(markers) => markers.points.len(),
            Self::Mesh(mesh) => mesh.points.len(),
            Self::Curve(curve) => curve.visible.iter().map(|polyline| polyline.points.len()).sum(),
            _ => 0,
        }
    }

    pub fn barycentre(&self) -> DVec3 {
        match self {
            Self::Solid(points) => return points.iter().sum::<DVec3>() / points.len() as f64,
            Self::Mesh(mesh) => return mesh.compute_centre(),
            _ => {}
        }
        if let Self::Markers(markers) = self {
            return markers.points.iter().sum::<DVec3>() / markers.points.len().max(1) as f64;
        }
        let flat = match self.to_pixel_geometry(&WorldTransform::STAGE) {
            Some(Geometry::Rect(rect, _) | Geometry::Tile(rect, _)) => to_vector(rect.center()),
            Some(Geometry::Path(path)) => to_vector(path_ops::compute_centroid(&path)),
            Some(Geometry::Ellipse(..)) | None => DVec2::ZERO,
        };
        flat.extend(match self {
            Self::Points(points, _) => {
                points.iter().map(|point| point.z / points.len() as f64).sum()
            }
            _ => 0.0,
        })
    }

    /// The geometry in the local pixels of `transform.pixel_transform`.
    pub fn to_pixel_geometry(&self, transform: &WorldTransform) -> Option<Geometry> {
        let to_pixels = match transform.units {
            Some(_) if !self.is_in_pixels() => Some(invert(transform.pixel_transform)?),
            _ => None,
        };
        let map = |local: DVec3| match to_pixels {
            Some(to_pixels) => to_pixels * transform.project_to_stage(local),
            None => Point::new(local.x, local.y),
        };
        Some(match (self, to_pixels) {
            (Self::None, _) => return None,
            (Self::Text(_, rect), _) => Geometry::Rect(*rect, 0.0),
            (Self::PixelShape(geometry), _) | (Self::Shape(geometry), None) => geometry.clone(),
            (Self::Solid(points), _) => project_hull(points, map),
            (Self::Mesh(mesh), _) => project_hull(&mesh.points, map),
            _ if let Some(path) = clip_outlines_at_eye(self, transform, &map) => {
                Geometry::Path(Arc::new(path))
            }
            (Self::Markers(markers), _) => markers.to_geometry(map)?,
            (Self::Curve(curve), _) => {
                Geometry::Path(Arc::new(Polyline::to_path(&curve.visible, map)))
            }
            (Self::Points(points, is_closed), _) => {
                let (first, rest) = points.split_first()?;
                let lines = rest.iter().map(|&corner| PathEl::LineTo(map(corner)));
                let ends = is_closed.then_some(PathEl::ClosePath);
                Geometry::Path(Arc::new(
                    [PathEl::MoveTo(map(*first))].into_iter().chain(lines).chain(ends).collect(),
                ))
            }
            (Self::Shape(geometry), Some(to_pixels)) => {
                let is_spatial = transform.units.is_some_and(|units| units.is_spatial);
                if is_spatial {
                    project_geometry(geometry, map)
                } else if transform.get_nonlinear_units().is_some() {
                    bend_geometry(geometry, map)
                } else {
                    transform_geometry(geometry, to_pixels * transform.matrix())
                }
            }
        })
    }
}

fn project_hull(points: &[DVec3], map: impl Fn(DVec3) -> Point) -> Geometry {
    let on_screen = points.iter().map(|&point| map(point)).filter(|at| at.is_finite());
    Geometry::Path(Arc::new(polygon_path(convex_hull(on_screen.collect()))))
}

/// The convex hull, anticlockwise.
pub fn convex_hull(mut points: Vec<Point>) -> Vec<Point> {
    points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
    let mut hull = Vec::<Point>::new();
    for _ in ["lower", "upper"] {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && (b - a).cross(point - a) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
    hull
}

/// A rectangle that stays axis-aligned keeps its corner radius.
fn transform_geometry(geometry: &Geometry, transform: Affine) -> Geometry {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let is_axis_aligned = b.abs() + c.abs() <= 1e-12 * (a.abs() + d.abs());
    Geometry::Path(Arc::new(match *geometry {
        Geometry::Rect(rect, corner) if is_axis_aligned => {
            return Geometry::Rect(transform.transform_rect_bbox(rect), corner);
        }
        Geometry::Ellipse(x, y) if is_axis_aligned && transform.translation().hypot() < 1e-9 => {
            return Geometry::Ellipse(x * a.abs(), y * d.abs());
        }
        _ => transform * scale_independent_path(geometry),
    }))
}

/// `geometry` on a logarithmic scale. Lines stay straight, and a rectangle keeps its corner radius.
fn bend_geometry(geometry: &Geometry, map: impl Fn(DVec3) -> Point) -> Geometry {
    const STEPS_PER_CURVE: u32 = 32;
    let map = |point: Point| map(DVec3::new(point.x, point.y, 0.0));
    if let &Geometry::Rect(Rect { x0, y0, x1, y1 }, corner) = geometry
        && let [start, middle, end] = [(x0, y0), (x1, y0), (x1, y1)].map(|at| map(at.into()))
        && (start.y - middle.y).abs() + (middle.x - end.x).abs() < 1e-6
    {
        return Geometry::Rect(Rect::from_points(start, end), corner);
    }
    let (mut path, mut last) = (BezPath::new(), Point::ZERO);
    for element in scale_independent_path(geometry) {
        match element {
            PathEl::MoveTo(point) => path.move_to(map(point)),
            PathEl::LineTo(point) => path.line_to(map(point)),
            PathEl::ClosePath => path.close_path(),
            PathEl::QuadTo(..) | PathEl::CurveTo(..) => {
                for curve in kurbo::segments([PathEl::MoveTo(last), element]) {
                    let fractions =
                        (1..=STEPS_PER_CURVE).map(|i| f64::from(i) / f64::from(STEPS_PER_CURVE));
                    fractions.for_each(|t| path.line_to(map(curve.eval(t))));
                }
            }
        }
        last = element.end_point().unwrap_or(last);
    }
    Geometry::Path(Arc::new(path))
}

fn project_geometry(geometry: &Geometry, map: impl Fn(DVec3) -> Point) -> Geometry {
    let map = |point: Point| map(DVec3::new(point.x, point.y, 0.0));
    let elements = scale_independent_path(geometry).into_iter().map(|element| match element {
        PathEl::MoveTo(a) => PathEl::MoveTo(map(a)),
        PathEl::LineTo(a) => PathEl::LineTo(map(a)),
        PathEl::QuadTo(a, b) => PathEl::QuadTo(map(a), map(b)),
        PathEl::CurveTo(a, b, c) => PathEl::CurveTo(map(a), map(b), map(c)),
        PathEl::ClosePath => PathEl::ClosePath,
    });
    Geometry::Path(Arc::new(elements.collect()))
}

/// The outline, accurate at any scale and without corner radii, which are in pixels.
pub fn scale_independent_path(geometry: &Geometry) -> BezPath {
    match *geometry {
        Geometry::Rect(rect, _) => Geometry::Rect(rect, 0.0).to_path(),
        Geometry::Ellipse(x, y) => {
            Affine::scale_non_uniform(x / 1e3, y / 1e3) * Geometry::Ellipse(1e3, 1e3).to_path()
        }
        Geometry::Path(_) | Geometry::Tile(..) => geometry.to_path(),
    }
}

/// The tightest box around the transformed shape.
pub fn transformed_bounds(geometry: &Geometry, transform: Affine) -> Option<Rect> {
    let [a, b, c, d, ..] = transform.as_coeffs();
    Some(match *geometry {
        Geometry::Rect(rect, corner) if corner == 0.0 || b == 0.0 && c == 0.0 => {
            transform.transform_rect_bbox(rect)
        }
        Geometry::Ellipse(x, y) => {
            let size = (2.0 * libm::hypot(a * x, c * y), 2.0 * libm::hypot(b * x, d * y));
            Rect::from_center_size(transform.translation().to_point(), size)
        }
        _ => {
            let path = transform * geometry.to_path();
            match path.elements() {
                [] => return None,
                &[PathEl::MoveTo(only)] | &[PathEl::MoveTo(only), PathEl::ClosePath] => {
                    Rect::from_points(only, only)
                }
                _ => path.bounding_box(),
            }
        }
    })
}

/// The point of `rect` in the direction `anchor`.
pub fn anchor_point(rect: Rect, anchor: DVec2) -> DVec2 {
    to_vector(rect.center()) + anchor * DVec2::new(rect.width(), rect.height()) / 2.0
}
