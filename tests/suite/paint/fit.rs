use super::*;

#[test]
fn fit_scales_evenly_and_max_size_only_shrinks() {
    for (properties, expected) in [
        ("fit: (100, 100)", [-50.0, -25.0, 50.0, 25.0]),
        ("fit: (inf, 60)", [-60.0, -30.0, 60.0, 30.0]),
        ("fit: (inf, inf)", [-20.0, -10.0, 20.0, 10.0]),
        ("max_size: (100, 100)", [-20.0, -10.0, 20.0, 10.0]),
        ("max_size: (inf, 10)", [-10.0, -5.0, 10.0, 5.0]),
        ("fit: 400, max_size: 80", [-40.0, -20.0, 40.0, 20.0]),
        ("fit: 80, anchor: bottom_left, at: (5, 5)", [5.0, 5.0, 85.0, 45.0]),
        ("fit: 80, scale: 2, rotate: 90deg", [-40.0, -80.0, 40.0, 80.0]),
    ] {
        let project = create_project(&format!("rect a {{ size: (40, 20), {properties} }}"));
        assert_bounds(&project, "a", expected);
    }
}

#[test]
fn layouts_and_later_elements_see_the_fitted_size() {
    let project = create_project(
        "row r { gap: 0; group { fit: (inf, 20); rect { size: (200, 100) } }; rect b { size: 20 } }
         rect c { at: r.right, anchor: left, size: 10 }",
    );
    assert_bounds(&project, "r.b", [10.0, -10.0, 30.0, 10.0]);
    assert_bounds(&project, "c", [30.0, -5.0, 40.0, 5.0]);
}

#[test]
fn the_scale_blends_even_between_unset_and_infinite_limits() {
    for body in [
        "rect a { size: 20 }; script { tween a.fit to (inf, 60) over 1s ease linear }",
        "rect a { size: 5, fit: (20, inf) }; script { tween a.fit to (inf, 60) over 1s ease linear }",
        "var on = false; rect a { size: 20, fit: if on then (inf, 60) else none }
         script { on = true; step 1s ease linear }",
    ] {
        assert_bounds(&create_project(body), "a", [-20.0, -20.0, 20.0, 20.0]);
    }
}

#[test]
fn a_negative_side_is_an_error() {
    assert_error("rect { max_size: (10, -1) }", "negative or undefined");
}
