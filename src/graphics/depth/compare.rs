//! The paint order of two primitives.

use glam::{DVec2, DVec3};
use kurbo::Rect;

use super::face::MIN_OVERLAP;
use super::{
    Billboard, DepthShape, Face, Faces, Lines, Plane, Primitive, ProjectedMesh, enclose_points,
    project_onto_segment,
};

/// In pixels: points that are closer than this have the same depth.
const EPSILON: f64 = 2e-3;
/// Two sets of lines with more pairs of segments than this are not compared.
const MAX_SEGMENT_PAIRS: usize = 16_000_000;

/// Where one primitive is relative to another, over all the points that both cover.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Disjoint,
    Coincident,
    Behind,
    InFront,
    /// In front at some points and behind at others, or too costly to decide.
    Crossing,
}

impl Order {
    fn from_difference(depth_difference: f64, tolerance: f64) -> Self {
        match depth_difference {
            difference if difference > tolerance => Self::InFront,
            difference if difference < -tolerance => Self::Behind,
            _ => Self::Coincident,
        }
    }

    fn from_ranges([low, high]: [f64; 2], [other_low, other_high]: [f64; 2]) -> Self {
        match (low > other_high + EPSILON, high < other_low - EPSILON) {
            (true, _) => Self::InFront,
            (_, true) => Self::Behind,
            _ => Self::Crossing,
        }
    }

    fn reverse(self) -> Self {
        match self {
            Self::Behind => Self::InFront,
            Self::InFront => Self::Behind,
            other => other,
        }
    }

    fn combine(orders: impl IntoIterator<Item = Self>) -> Self {
        let mut combined = Self::Disjoint;
        for order in orders {
            combined = match (combined, order) {
                (order, Self::Disjoint) | (Self::Disjoint, order) => order,
                (order, Self::Coincident) | (Self::Coincident, order) => order,
                (a, b) if a == b => a,
                _ => Self::Crossing,
            };
            if combined == Self::Crossing {
                break;
            }
        }
        combined
    }
}

pub fn compare_primitives(a: &Primitive, b: &Primitive) -> Order {
    use DepthShape::{Billboard, Faces, Lines, Mesh};
    let contact_depth = a.get_contact_depth() + b.get_contact_depth();
    match (&a.shape, &b.shape) {
        (Faces(a), Faces(b)) => compare_faces(a, b),
        (Lines(lines), Faces(faces)) => compare_lines_with_faces(lines, faces),
        (Lines(a), Lines(b)) => compare_lines(a, b, contact_depth),
        (Billboard(billboard), Faces(faces)) => compare_billboard(billboard, a.bounds, faces),
        (Billboard(billboard), Lines(lines)) => {
            let (centre, area) = (a.bounds.center(), a.bounds.inflate(lines.radius, lines.radius));
            let points = lines.segments.iter();
            let points =
                points.map(|&ends| project_onto_segment(ends, DVec2::new(centre.x, centre.y)));
            Order::combine(
                points.filter(|point| area.contains((point.x, point.y))).map(|point| {
                    Order::from_difference(billboard.anchor.z - point.z, contact_depth)
                }),
            )
        }
        (Billboard(a), Billboard(b)) => Order::from_difference(a.anchor.z - b.anchor.z, EPSILON),
        (_, Mesh(mesh)) => compare_with_mesh(a, mesh),
        _ => compare_primitives(b, a).reverse(),
    }
}

fn list_corners(faces: &Faces) -> impl Iterator<Item = DVec3> {
    faces.faces.iter().flat_map(|face| face.corners.iter().copied())
}

fn compute_depth_range(points: impl Iterator<Item = DVec3>) -> [f64; 2] {
    points.fold([f64::MAX, f64::MIN], |[low, high], point| [low.min(point.z), high.max(point.z)])
}

fn compare_faces(a: &Faces, b: &Faces) -> Order {
    let list_pairs = |margin: f64| {
        let pairs = a.faces.iter().flat_map(|a| b.faces.iter().map(move |b| (a, b)));
        pairs.filter(move |(a, b)| a.overlaps(b, margin))
    };
    if list_pairs(a.margin + b.margin).next().is_none() {
        return Order::Disjoint;
    }
    let is_outside = |outer: &Faces, solid: &Faces| {
        let mut planes = solid.faces.iter().map(|face| face.plane);
        planes.any(|plane| list_corners(outer).all(|at| plane.distance_to(at) > -EPSILON))
    };
    let is_coplanar = match (is_outside(a, b), is_outside(b, a)) {
        (true, false) => return Order::InFront,
        (false, true) => return Order::Behind,
        (is_outside, _) => is_outside && a.faces.len() + b.faces.len() == 2,
    };
    let order = Order::combine(list_pairs(0.0).flat_map(|(a, b)| {
        let overlap = b.clip(&a.corners, true, -MIN_OVERLAP / 2.0).into_iter();
        overlap.map(|point| Order::from_difference(b.plane.distance_to(point), EPSILON))
    }));
    if order != Order::Disjoint {
        return order;
    }
    // Only a stroke overlaps.
    match Order::from_ranges(
        compute_depth_range(list_corners(a)),
        compute_depth_range(list_corners(b)),
    ) {
        Order::Crossing if is_coplanar => Order::Coincident,
        Order::Crossing => Order::Disjoint,
        order => order,
    }
}

fn compare_lines_with_faces(lines: &Lines, faces: &Faces) -> Order {
    let compare_within = |margin: f64| {
        Order::combine(faces.faces.iter().flat_map(|face| {
            let bounds = enclose_points(face.corners.iter().copied()).inflate(margin, margin);
            let depths = compute_depth_range(face.corners.iter().copied());
            let segments = lines.segments.iter();
            let segments = segments.filter(move |&&ends| enclose_points(ends).overlaps(bounds));
            segments.flat_map(move |ends| face.clip(ends, false, margin)).map(move |point| {
                // Beside a face that is nearly edge-on, the side of its plane says nothing.
                let slack = 8.0 * (margin.max(0.0) + faces.tolerance);
                match Order::from_ranges([point.z - slack, point.z + slack], depths) {
                    Order::Crossing => Order::from_difference(
                        face.plane.distance_to(point) + faces.tolerance,
                        EPSILON,
                    ),
                    order => order,
                }
            })
        }))
    };
    match compare_within(-MIN_OVERLAP) {
        // The centre line misses the faces, but the stroke may not.
        Order::Disjoint => match compare_within(lines.extent + faces.margin) {
            Order::Crossing => Order::Coincident,
            order => order,
        },
        order => order,
    }
}

fn compare_lines(a: &Lines, b: &Lines, contact_depth: f64) -> Order {
    if a.segments.len().saturating_mul(b.segments.len()) > MAX_SEGMENT_PAIRS {
        return Order::Crossing;
    }
    let margin = a.extent + b.extent;
    let enclose = |segments: &[[DVec3; 2]]| enclose_points(segments.as_flattened().iter().copied());
    let runs = Vec::from_iter(
        b.segments.chunks(16).map(|run| (run, enclose(run).inflate(margin, margin))),
    );
    Order::combine(a.segments.chunks(16).flat_map(|run| {
        let bounds = enclose(run);
        let others = runs.iter().filter(move |other| other.1.overlaps(bounds));
        others.flat_map(|other| other.0).flat_map(move |&other| {
            let bounds = enclose_points(other).inflate(margin, margin);
            let nearby = run.iter().filter(move |&&ends| enclose_points(ends).overlaps(bounds));
            nearby.map(move |&ends| compare_segments(ends, other, margin, contact_depth))
        })
    }))
}

/// Compares the depths where the segments intersect on the stage, and at ends within `margin`.
fn compare_segments(a: [DVec3; 2], b: [DVec3; 2], margin: f64, contact_depth: f64) -> Order {
    let side = |point: DVec3| (b[1] - b[0]).truncate().perp_dot((point - b[0]).truncate());
    let (start, end) = (side(a[0]), side(a[1]));
    let intersection = (start * end < 0.0).then(|| a[0].lerp(a[1], start / (start - end)));
    let from_a = a.into_iter().chain(intersection);
    let from_a = from_a.map(|point| point - project_onto_segment(b, point.truncate()));
    let from_b = b.map(|point| project_onto_segment(a, point.truncate()) - point);
    let offsets = from_a.chain(from_b).filter(|offset| offset.truncate().length() < margin);
    Order::combine(offsets.map(|offset| Order::from_difference(offset.z, contact_depth)))
}

/// A billboard is never cut by a flat shape or a convex solid. It is in front if its anchor is nearer
/// than their closest point, which agrees with the ray through the anchor whenever that hits them.
fn compare_billboard(billboard: &Billboard, bounds: Rect, faces: &Faces) -> Order {
    let (Rect { x0, y0, x1, y1 }, anchor) = (bounds, billboard.anchor);
    let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|(x, y)| DVec3::new(x, y, anchor.z));
    let plane = Plane { origin: anchor, normal: DVec3::Z };
    let outline = Face { corners: corners[..].into(), plane, colour: None };
    if !faces.faces.iter().any(|face| face.overlaps(&outline, faces.margin)) {
        return Order::Disjoint;
    }
    let is_in_front = if faces.tolerance > 0.0 {
        let [low, high] = compute_depth_range(list_corners(faces));
        anchor.z + billboard.depth_bias > low.midpoint(high)
    } else {
        let is_beyond =
            |ground: Plane| list_corners(faces).all(|at| ground.distance_to(at) < EPSILON);
        let closest = faces.faces.iter().map(|face| face.find_closest_point(anchor));
        billboard.ground.is_some_and(is_beyond)
            || closest
                .min_by(|a, b| a.distance_squared(anchor).total_cmp(&b.distance_squared(anchor)))
                .is_none_or(|closest| anchor.z > closest.z - EPSILON)
    };
    if is_in_front { Order::InFront } else { Order::Behind }
}

/// Compares ranges of depth, so a primitive close to the mesh counts as crossing it.
fn compare_with_mesh(primitive: &Primitive, mesh: &ProjectedMesh) -> Order {
    let depths = match &primitive.shape {
        DepthShape::Faces(faces) => {
            let corners = || mesh.triangles.iter().flat_map(|triangle| triangle.corners);
            let is_separating = |plane: Plane| {
                let mut distances = corners().map(|corner| plane.distance_to(corner.as_dvec3()));
                distances.clone().all(|distance| distance > -EPSILON)
                    && distances.any(|distance| distance > 10.0 * EPSILON)
            };
            if faces.faces.iter().any(|face| is_separating(face.plane)) {
                return Order::Behind;
            }
            compute_depth_range(list_corners(faces))
        }
        DepthShape::Lines(lines) => {
            let [low, high] = compute_depth_range(lines.segments.as_flattened().iter().copied());
            [low, high + mesh.tolerance]
        }
        DepthShape::Billboard(billboard) => [billboard.anchor.z + billboard.depth_bias; 2],
        DepthShape::Mesh(other) => other.depth_range(),
    };
    Order::combine(mesh.find_triangles(primitive.bounds).map(|triangle| {
        Order::from_ranges(depths, triangle.compute_box().map(|corner| corner.z.into()))
    }))
}
