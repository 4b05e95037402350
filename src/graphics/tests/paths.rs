use kurbo::{Point, Rect, Shape};

use super::*;
use crate::graphics::display_list::Geometry;
use crate::graphics::morph::morph_paths;
use crate::graphics::path_ops::{compute_centroid, find_exit_point, trim_path};

const SQUARE: &str = "M0 0H10V10H0Z";

#[track_caller]
fn assert_at(actual: Point, x: f64, y: f64) {
    assert!(actual.distance((x, y).into()) < 1e-3, "{actual} is not ({x}, {y})");
}

#[test]
fn trimming_uses_arc_length() {
    let end = |path: BezPath| path.elements().last().unwrap().end_point().unwrap();
    assert_at(end(trim_path(&path(SQUARE), 0.875)), 0.0, 5.0);
    assert_at(end(trim_path(&Geometry::Ellipse(2.0, 2.0).to_path(), 0.25)), 0.0, 2.0);
    assert_eq!(trim_path(&path("M0 0H10V10H0ZM50 0H90"), 0.75), path("M0 0H10V10H0ZM50 0H70"));
    assert!(trim_path(&path(SQUARE), 0.0).is_empty() && trim_path(&BezPath::new(), 0.5).is_empty());
}

#[test]
fn centroid_uses_area_or_else_length() {
    assert_at(compute_centroid(&path("M0 0H9L0 3Z")), 3.0, 1.0);
    assert_at(compute_centroid(&path("M0 0H30V10")), 18.75, 1.25);
    assert_at(compute_centroid(&path("M0 0H4H10Z")), 5.0, 0.0);
    assert_at(compute_centroid(&path("M0 0L10 10V0L0 10Z")), 5.0, 5.0);
    assert_at(compute_centroid(&path("M3 4L3 4")), 3.0, 4.0);
    // A parabolic segment has its centroid two fifths of the way up.
    assert_at(compute_centroid(&path("M0 0Q5 20 10 0Z")), 5.0, 4.0);
}

#[test]
fn a_ray_leaves_at_its_last_crossing() {
    let notched = path("M0 0H30V10H20V2H10V10H0Z");
    assert_at(find_exit_point(&notched, (5.0, 5.0).into(), (6.0, 5.0).into()), 30.0, 5.0);
    assert_at(
        find_exit_point(&Geometry::Ellipse(5.0, 5.0).to_path(), Point::ZERO, (30.0, 40.0).into()),
        3.0,
        4.0,
    );
    assert_at(
        find_exit_point(&Geometry::Ellipse(5.0, 5.0).to_path(), Point::ZERO, (30.0, 0.0).into()),
        5.0,
        0.0,
    );
    assert_at(find_exit_point(&notched, (5.0, 5.0).into(), (5.0, 5.0).into()), 5.0, 5.0);
    assert_at(find_exit_point(&notched, (50.0, 5.0).into(), (60.0, 5.0).into()), 50.0, 5.0);
}

#[test]
fn a_morph_does_not_twist_whatever_the_start_and_winding() {
    let (small, large) = (path(SQUARE), path("M30 30V0H0V30Z"));
    assert_eq!(
        (morph_paths(&small, &large, 0.0), morph_paths(&small, &large, 1.0)),
        (small.clone(), large.clone())
    );
    let middle = morph_paths(&small, &large, 0.5);
    assert_near(middle.area().abs(), 400.0, 1e-6);
    assert_eq!(middle.bounding_box().round(), Rect::new(0.0, 0.0, 20.0, 20.0));
    assert_near(morph_paths(&path("M0 0H10"), &path("M10 4H0"), 0.5).perimeter(1e-6), 10.0, 1e-6);
}

#[test]
fn a_hole_stays_a_hole_as_it_closes() {
    let ring = path("M0 0H10V10H0ZM3 3V7H7V3Z");
    assert_near(morph_paths(&ring, &path(SQUARE), 0.5).area().abs(), 96.0, 1e-6);
    assert_near(morph_paths(&BezPath::new(), &path(SQUARE), 0.5).area().abs(), 25.0, 1e-6);
}
