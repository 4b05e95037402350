//! `spline`.

use std::sync::Arc;

use glam::DVec3;
use kurbo::{BezPath, PathEl};

use crate::base::diagnostic::Result;
use crate::graphics::morph::{self, morph_paths};
use crate::scene_graph::element::{Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::transform::{to_point, to_vector};
use crate::schema::{DefaultPaint, ElementKind, OpenOutline};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[SplineElem::KIND];

element! {
    /// A smooth curve through points. If it is closed, points spaced evenly on a circle give that circle.
    pub struct SplineElem: "spline" {
        /// The points that it passes through, in order.
        points: Points, required, position, keep_variants;
        /// Whether it returns smoothly to the first point.
        closed: Bool = false;
    }
    include: [OpenOutline];
    capabilities: { default_paint: DefaultPaint::Outlined, is_open_path: true };
}

/// The straight lines that stand for one segment in a space.
const SAMPLES_PER_SEGMENT: usize = 24;

/// The control points of one cubic Bézier curve for each pair of neighbours. Angles and lengths are
/// measured after multiplying by `scale`.
fn fit_segments(points: &[Value], is_closed: bool, scale: DVec3) -> Vec<[DVec3; 4]> {
    let mut points = Vec::from_iter(points.iter().flat_map(Value::as_vec3));
    points.extend(points.first().copied().filter(|_| is_closed));
    points.dedup();
    let chords = Vec::from_iter(points.windows(2).map(|pair| (pair[1] - pair[0]) * scale));
    let count = chords.len();
    let get_direction = |index: usize| chords[index % count].normalize_or_zero();
    // The bisector of the two chords, as in a centripetal Catmull-Rom spline.
    let bisect =
        |index| (get_direction(index + count - 1) + get_direction(index)).normalize_or_zero();
    // An end bends half as much as a circular arc would, so that the curve straightens there.
    let relax_end = |chord: DVec3, inner: DVec3| (chord - inner.reflect(chord)).normalize_or(chord);
    let get_tangent = |index: usize| match index {
        _ if is_closed || (1..count).contains(&index) => bisect(index),
        _ if count == 1 => get_direction(0),
        0 => relax_end(get_direction(0), bisect(1)),
        _ => relax_end(get_direction(count - 1), bisect(count - 1)),
    };
    let fit_segment = |index: usize| {
        // This length makes a symmetric segment approximate a circular arc.
        let get_handle = |tangent: DVec3| {
            let cosine = tangent.dot(get_direction(index)).max(0.0);
            tangent * chords[index].length() * 2.0 / (3.0 * (1.0 + cosine)) / scale
        };
        let (start, end) = (points[index], points[index + 1]);
        [
            start,
            start + get_handle(get_tangent(index)),
            end - get_handle(get_tangent(index + 1)),
            end,
        ]
    };
    (0..count).map(fit_segment).collect()
}

fn build_path(segments: &[[DVec3; 4]], is_closed: bool) -> BezPath {
    let Some(first) = segments.first() else { return BezPath::new() };
    let curves = segments.iter().map(|segment| {
        let [_, first, second, end] = segment.map(|point| to_point(point.truncate()));
        PathEl::CurveTo(first, second, end)
    });
    let start = PathEl::MoveTo(to_point(first[0].truncate()));
    [start].into_iter().chain(curves).chain(is_closed.then_some(PathEl::ClosePath)).collect()
}

fn sample_segments(segments: &[[DVec3; 4]]) -> Arc<[DVec3]> {
    let samples = segments.iter().flat_map(|&[a, b, c, d]| {
        (1..=SAMPLES_PER_SEGMENT).map(move |index| {
            let t = index as f64 / SAMPLES_PER_SEGMENT as f64;
            let middle = b.lerp(c, t);
            a.lerp(b, t).lerp(middle, t).lerp(middle.lerp(c.lerp(d, t), t), t)
        })
    });
    segments.first().map(|first| first[0]).into_iter().chain(samples).collect()
}

impl Element for SplineElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let is_closed = node.get(Self::closed);
        if geometry.tree.enclosing_space(id).is_some() {
            let points = node.get(Self::points).unwrap_or_default();
            geometry.budget.charge(20 * SAMPLES_PER_SEGMENT * points.len())?;
            let segments = fit_segments(points, is_closed, DVec3::ONE);
            return Ok(LocalGeometry::Points(sample_segments(&segments), is_closed));
        }
        // A plot's axes have different units, and the curve must look smooth in pixels.
        let parent = geometry.content_transform(node.parent)?;
        if let Some(units) = parent.get_nonlinear_units() {
            let points = node.get(Self::points).unwrap_or_default().iter().flat_map(Value::as_vec3);
            let on_stage =
                Vec::from_iter(points.map(|it| to_vector(units.project(it.truncate())).into()));
            geometry.budget.charge(40 * SAMPLES_PER_SEGMENT * on_stage.len())?;
            let samples = sample_segments(&fit_segments(&on_stage, is_closed, DVec3::ONE));
            let unproject =
                |at: &DVec3| to_vector(units.unproject(to_point(at.truncate()))).extend(0.0);
            return Ok(LocalGeometry::Points(samples.iter().map(unproject).collect(), is_closed));
        }
        let [a, b, c, d, ..] = parent.matrix().as_coeffs();
        let aspect = Some(libm::hypot(c, d) / libm::hypot(a, b));
        let aspect = aspect.filter(|aspect| parent.units.is_some() && aspect.is_normal());
        let scale = DVec3::new(1.0, aspect.unwrap_or(1.0), 1.0);
        let (mut blended, mut total) = (BezPath::new(), 0.0);
        for (weight, points) in node.variants(Self::points).into_iter().filter(|it| it.0 > 0.0) {
            geometry.budget.charge(40 * points.len())?;
            let path = build_path(&fit_segments(points, is_closed, scale), is_closed);
            if total > 0.0 {
                geometry
                    .budget
                    .reserve(morph::estimate_cost(&blended) + morph::estimate_cost(&path))?;
            }
            total += weight;
            blended = morph_paths(&blended, &path, weight / total);
        }
        Ok(LocalGeometry::from_path(blended))
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let transform = geometry.world_transform(id)?;
        let points = geometry.tree[id].get(Self::points).unwrap_or_default().iter();
        let points = points.flat_map(Value::as_vec3).map(|point| transform.project_to_stage(point));
        Ok(vec![("points", InspectedField::Points(points.collect()))])
    }
}
