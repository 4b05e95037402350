//! Compares random scenes with a ray caster, pixel by pixel away from edges.
//!
//! The ray caster decides which objects a pixel shows, and in which order. It knows nothing of
//! lighting: an object's colour at a pixel is the one that it has when it is rendered alone.

use glam::{DVec2, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{HEIGHT, Pixels, WIDTH, render_png, render_svg};

const UNIT: f64 = 36.0;
/// In pixels, for a perspective projection.
const EYE_DISTANCE: f64 = 1500.0;
/// In pixels: a pixel is away from edges if rays this far from its centre hit the same objects.
const EDGE_MARGIN: f64 = 1.6;
const COLOURS: [&str; 7] = ["red", "lime", "blue", "yellow", "magenta", "cyan", "black"];

#[derive(Clone, Debug)]
enum Shape {
    Triangle([DVec3; 3]),
    Disc(DVec3, f64),
    Cuboid(DVec3, DVec3),
    Sphere(DVec3, f64),
    /// The two ends of the axis, and the radius at each. A cone has 0 at the second.
    Frustum([DVec3; 2], [f64; 2]),
    Tetrahedron([DVec3; 4]),
    /// z = a x² + b y² + c over the square from -1.3 to 1.3.
    Quadric(DVec3),
    /// The ends, the thickness in pixels, and whether it is dashed.
    Line([DVec3; 2], f64, bool),
}

#[derive(Clone, Debug)]
struct Scene {
    yaw: f64,
    pitch: f64,
    is_perspective: bool,
    /// Each with its alpha.
    objects: Vec<(Shape, f64)>,
}

fn generate_scene() -> impl Strategy<Value = Scene> {
    let vector = |low: f64, high: f64| prop::array::uniform3(low..high).prop_map(DVec3::from);
    let point = || vector(-1.5, 1.5);
    let shape = prop_oneof![
        2 => prop::array::uniform3(vector(-2.0, 2.0)).prop_map(Shape::Triangle),
        1 => (vector(-1.0, 1.0), 0.5..1.5).prop_map(|(at, radius)| Shape::Disc(at, radius)),
        1 => (vector(-1.5, 0.3), vector(0.4, 1.8)).prop_map(|(at, size)| Shape::Cuboid(at, size)),
        1 => (vector(-1.0, 1.0), 0.4..1.1).prop_map(|(at, radius)| Shape::Sphere(at, radius)),
        1 => (prop::array::uniform2(point()), 0.3..0.9, any::<bool>()).prop_map(|(ends, radius, is_cone)| {
            Shape::Frustum(ends, [radius, if is_cone { 0.0 } else { radius }])
        }),
        1 => prop::array::uniform4(point()).prop_map(Shape::Tetrahedron),
        1 => vector(-0.6, 0.6).prop_map(Shape::Quadric),
        2 => (prop::array::uniform2(vector(-2.2, 2.2)), 5.0..7.0, any::<bool>())
            .prop_map(|(ends, thickness, is_dashed)| Shape::Line(ends, thickness, is_dashed)),
    ];
    // Rendering it alone does not give the colours of the second layer of a translucent shape.
    let object = (shape, prop_oneof![Just(1.0), 0.3..0.7]).prop_map(|(shape, alpha)| match shape {
        Shape::Tetrahedron(_) | Shape::Quadric(_) => (shape, 1.0),
        _ => (shape, alpha),
    });
    let objects = prop::collection::vec(object, 2..=COLOURS.len());
    (-3.2..3.2, -1.3..1.3, any::<bool>(), objects).prop_map(
        |(yaw, pitch, is_perspective, objects)| Scene { yaw, pitch, is_perspective, objects },
    )
}

fn format_shape(shape: &Shape, colour: &str) -> String {
    let vector = |point: &DVec3| format!("({:.9}, {:.9}, {:.9})", point.x, point.y, point.z);
    let list =
        |points: &[DVec3]| format!("[{}]", Vec::from_iter(points.iter().map(vector)).join(", "));
    let entries = match shape {
        Shape::Triangle(corners) => format!("polygon {{ points: {}", list(corners)),
        Shape::Disc(at, radius) => format!("circle {{ at: {}, radius: {radius}", vector(at)),
        Shape::Cuboid(at, size) => format!("box {{ at: {}, size: {}", vector(at), vector(size)),
        Shape::Sphere(at, radius) => format!("sphere {{ at: {}, radius: {radius}", vector(at)),
        Shape::Frustum([from, to], [radius, top_radius]) => {
            let kind = if *top_radius == 0.0 { "cone" } else { "cylinder" };
            format!("{kind} {{ from: {}, to: {}, radius: {radius}", vector(from), vector(to))
        }
        Shape::Tetrahedron(corners) => {
            format!(
                "mesh {{ vertices: {}, faces: [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]",
                list(corners)
            )
        }
        Shape::Quadric(DVec3 { x: a, y: b, z: c }) => format!(
            "surface {{ z: (x, y) => {a:.9} * x^2 + {b:.9} * y^2 + {c:.9}, x: -1.3..1.3, y: -1.3..1.3, stroke: none"
        ),
        Shape::Line([from, to], thickness, is_dashed) => {
            let dash = if *is_dashed { "[14, 8]" } else { "none" };
            format!(
                "line {{ from: {}, to: {}, thickness: {thickness}, dash: {dash}",
                vector(from),
                vector(to)
            )
        }
    };
    format!("{entries}, fill: {colour} }}")
}

impl Scene {
    fn format_space(&self, children: &str) -> String {
        let projection = if self.is_perspective { "perspective" } else { "isometric" };
        format!(
            "space {{ projection: {projection}, unit: {UNIT}, yaw: {:.9} * 180deg / pi, pitch: {:.9} * 180deg / pi\n{children} }}",
            self.yaw, self.pitch
        )
    }

    /// The directions to the right, up and towards the eye, which are right-handed.
    fn compute_basis(&self) -> [DVec3; 3] {
        let azimuth = std::f64::consts::FRAC_PI_4 - self.yaw;
        let eye = (DVec2::from_angle(azimuth) * self.pitch.cos()).extend(self.pitch.sin());
        let right = DVec3::Z.cross(eye).normalize();
        [right, eye.cross(right), eye]
    }

    /// The objects that the ray through `point` of the stage hits, from near to far.
    /// `None` if the order of two is ambiguous.
    fn cast_ray(&self, point: DVec2) -> Option<Vec<usize>> {
        let [right, up, eye] = self.compute_basis();
        // An isometric projection keeps the lengths of the three axes.
        let scale = UNIT * if self.is_perspective { 1.0 } else { 1.5f64.sqrt() };
        let target = (right * point.x + up * point.y) / scale;
        let origin =
            eye * EYE_DISTANCE / scale + if self.is_perspective { DVec3::ZERO } else { target };
        let direction = (target - origin).normalize();
        let project = |point: DVec3| {
            let w =
                if self.is_perspective { 1.0 - point.dot(eye) * scale / EYE_DISTANCE } else { 1.0 };
            DVec2::new(point.dot(right), point.dot(up)) * scale / w
        };
        let mut hits =
            Vec::from_iter(self.objects.iter().enumerate().filter_map(|(index, (shape, _))| {
                let Shape::Line([from, to], thickness, _) = *shape else {
                    return Some((intersect_shape(shape, origin, direction)? * scale, 0.5, index));
                };
                let (start, along) = (project(from), project(to) - project(from));
                let fraction =
                    ((point - start).dot(along) / along.length_squared()).clamp(0.0, 1.0);
                // A stroke has the depth of its centre line, so near another object their edge is wide.
                ((start + along * fraction).distance(point) < thickness / 2.0).then(|| {
                    (
                        (from.lerp(to, fraction) - origin).dot(direction) * scale,
                        3.0 * thickness,
                        index,
                    )
                })
            }));
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_ambiguous =
            hits.windows(2).any(|pair| pair[1].0 - pair[0].0 < pair[0].1 + pair[1].1);
        (!is_ambiguous).then(|| hits.iter().map(|hit| hit.2).collect())
    }
}

fn intersect_triangle([a, b, c]: [DVec3; 3], origin: DVec3, direction: DVec3) -> Option<f64> {
    let normal = (b - a).cross(c - a);
    let distance = (a - origin).dot(normal) / direction.dot(normal);
    let point = origin + direction * distance;
    [(a, b), (b, c), (c, a)]
        .iter()
        .all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0)
        .then_some(distance)
}

/// The points at which the quadratic `function` is 0 along the ray and `is_valid` holds.
fn intersect_quadric(
    (origin, direction): (DVec3, DVec3),
    function: impl Fn(DVec3) -> f64,
    is_valid: impl Fn(DVec3) -> bool,
) -> Vec<f64> {
    let [before, c, after] =
        [-1.0, 0.0, 1.0].map(|distance| function(origin + direction * distance));
    let (a, b) = ((before + after) / 2.0 - c, (after - before) / 2.0);
    let roots = [-1.0, 1.0].map(|sign| (-b + sign * (b * b - 4.0 * a * c).sqrt()) / (2.0 * a));
    roots
        .into_iter()
        .filter(|&root| root.is_finite() && is_valid(origin + direction * root))
        .collect()
}

/// The distance along the ray to the nearest point of `shape`.
fn intersect_shape(shape: &Shape, origin: DVec3, direction: DVec3) -> Option<f64> {
    let ray = (origin, direction);
    let intersect_disc = |centre: DVec3, normal: DVec3, radius: f64| {
        let distance = (centre - origin).dot(normal) / direction.dot(normal);
        ((origin + direction * distance).distance(centre) < radius).then_some(distance)
    };
    let distances = match *shape {
        Shape::Triangle(corners) => Vec::from_iter(intersect_triangle(corners, origin, direction)),
        Shape::Disc(centre, radius) => Vec::from_iter(intersect_disc(centre, DVec3::Z, radius)),
        Shape::Cuboid(low, size) => {
            let (a, b) = ((low - origin) / direction, (low + size - origin) / direction);
            Vec::from_iter(
                Some(a.min(b).max_element()).filter(|&entry| entry < a.max(b).min_element()),
            )
        }
        Shape::Sphere(centre, radius) => intersect_quadric(
            ray,
            |point| point.distance_squared(centre) - radius * radius,
            |_| true,
        ),
        Shape::Frustum([from, to], [radius, top_radius]) => {
            let axis = to - from;
            let height = |point: DVec3| (point - from).dot(axis) / axis.length_squared();
            let side = |point: DVec3| {
                (point - from).reject_from(axis).length_squared()
                    - (radius + (top_radius - radius) * height(point)).powi(2)
            };
            let mut distances =
                intersect_quadric(ray, side, |point| (0.0..=1.0).contains(&height(point)));
            distances.extend(
                intersect_disc(from, axis, radius)
                    .into_iter()
                    .chain(intersect_disc(to, axis, top_radius)),
            );
            distances
        }
        Shape::Tetrahedron([a, b, c, d]) => [[a, b, c], [a, b, d], [a, c, d], [b, c, d]]
            .into_iter()
            .filter_map(|face| intersect_triangle(face, origin, direction))
            .collect(),
        Shape::Quadric(factors) => intersect_quadric(
            ray,
            |point| factors.dot((point * point).with_z(1.0)) - point.z,
            |point| point.truncate().abs().max_element() < 1.3,
        ),
        Shape::Line(..) => Vec::new(),
    };
    distances.into_iter().reduce(f64::min)
}

/// Returns how many of the compared pixels show more than one object.
fn compare_with_ray_caster(
    scene: &Scene,
    render: fn(&str) -> Pixels,
    tolerance: f64,
) -> Result<usize, TestCaseError> {
    let objects = || scene.objects.iter().zip(COLOURS);
    let children = objects()
        .map(|((shape, alpha), colour)| format_shape(shape, &format!("alpha({colour}, {alpha})")));
    let source = scene.format_space(&Vec::from_iter(children).join("\n"));
    let actual = render(&source);
    let alone =
        Vec::from_iter(objects().map(|((shape, _), colour)| {
            render_png(&scene.format_space(&format_shape(shape, colour)))
        }));
    let mut overlap_count = 0;
    'pixels: for (x, y) in
        (2..HEIGHT - 2).step_by(2).flat_map(|y| (2..WIDTH - 2).step_by(2).map(move |x| (x, y)))
    {
        let centre =
            DVec2::new(x as f64 + 0.5 - WIDTH as f64 / 2.0, HEIGHT as f64 / 2.0 - y as f64 - 0.5);
        let Some(hits) = scene.cast_ray(centre) else { continue };
        let mut offsets = (0..8).map(|step| {
            DVec2::from_angle(f64::from(step) * std::f64::consts::FRAC_PI_4) * EDGE_MARGIN
        });
        if offsets.any(|offset| scene.cast_ray(centre + offset).as_ref() != Some(&hits)) {
            continue;
        }
        let (mut expected, mut transmission) = ([0.0; 4], 1.0);
        for (index, (shape, _)) in scene.objects.iter().enumerate() {
            // A tip or a sliver can lie between the rays, and a crease or a dash is an edge too.
            let neighbours = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
                .map(|(x, y)| alone[index].get(x, y));
            let own = alone[index].get(x, y);
            let is_edge = neighbours
                .iter()
                .any(|other| (0..4).any(|channel| other[channel].abs_diff(own[channel]) > 6));
            if is_edge || !matches!(own[3], 0 | 255) {
                continue 'pixels;
            }
            let is_gap = own[3] == 0 && matches!(shape, Shape::Line(_, _, true));
            prop_assert!(
                is_gap || hits.contains(&index) == (own[3] == 255),
                "object {index} at ({x}, {y}) in\n{source}"
            );
        }
        for &index in &hits {
            let colour = alone[index].get(x, y).map(f64::from);
            let alpha = scene.objects[index].1 * colour[3] / 255.0;
            (0..4).for_each(|channel| expected[channel] += transmission * alpha * colour[channel]);
            transmission *= 1.0 - alpha;
        }
        let pixel = actual.get(x, y);
        let is_close = (0..4)
            .all(|channel| (f64::from(pixel[channel]) - expected[channel]).abs() <= tolerance);
        prop_assert!(
            is_close,
            "({x}, {y}) is {pixel:?}, not {expected:?} from objects {hits:?} in\n{source}"
        );
        overlap_count += usize::from(hits.len() > 1);
    }
    Ok(overlap_count)
}

fn check_random_scenes(case_count: u32, seed: u64, render: fn(&str) -> Pixels, tolerance: f64) {
    let cases = std::env::var("PROPTEST_CASES").map_or(case_count, |count| count.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 60,
        ..Config::default()
    };
    let overlap_count = std::cell::Cell::new(0);
    let result = TestRunner::new(config).run(&generate_scene(), |scene| {
        overlap_count
            .set(overlap_count.get() + compare_with_ray_caster(&scene, render, tolerance)?);
        Ok(())
    });
    result.unwrap_or_else(|error| panic!("{error}"));
    assert!(
        overlap_count.get() > 100 * cases as usize,
        "only {} pixels show two objects",
        overlap_count.get()
    );
}

#[test]
fn random_scenes_match_a_ray_caster() {
    check_random_scenes(24, 1, render_png, 5.0);
}

/// In SVG each triangle has one colour, which differs a little from its smooth shading.
#[test]
fn random_scenes_match_a_ray_caster_in_svg() {
    check_random_scenes(8, 2, |space| render_svg(space).1, 28.0);
}
