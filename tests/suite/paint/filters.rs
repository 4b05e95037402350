use super::*;

/// The grey of black at the standard normal probabilities of 0, -1 and 1.
const EDGE_GREYS: [[u8; 3]; 3] = [[128; 3], [215; 3], [40; 3]];

#[test]
fn a_blur_is_a_gaussian_of_half_its_radius() {
    let [middle, outside, inside] = EDGE_GREYS;
    for (radius, std_deviation) in [(2, 1), (12, 6), (40, 20)] {
        let body = format!(
            "rect {{ at: (0.5, 0), anchor: right, size: 900, fill: black, blur: {radius} }}"
        );
        let [from_cpu, from_svg] = render_body(&body);
        from_cpu.assert_pixel(std_deviation, 99, outside);
        from_cpu.assert_pixel(-std_deviation, 0, inside);
        from_cpu.assert_pixel(-100, -100, BLACK);
        for raster in [from_cpu, from_svg] {
            raster.assert_pixel(0, 0, middle);
            assert!((190..235).contains(&raster.get_pixel(std_deviation, 0)[0]), "{radius}");
        }
    }
}

#[test]
fn a_shadow_lies_under_its_group_and_does_not_turn() {
    let body = "group {
        rotate: 180deg, shadow: { offset: (20, -20), blur: 0, colour: blue }
        rect { size: 40, fill: red }
        rect { size: 40, fill: red, at: (-10, 10) }
    }";
    assert_pixels(body, &[(15, -15, RED), (45, -45, BLUE), (-25, 25, WHITE)]);
}

#[test]
fn a_shadow_blends_in_a_step_and_fades_with_its_element() {
    let shadow = "{ offset: (0, -60), blur: 0, colour: black }";
    let tween = format!(
        "rect a {{ size: 40, fill: red, shadow: {shadow} }}
         script {{ tween a.shadow to {{ offset: (120, -60), blur: 0, colour: black }} over 1s ease linear }}"
    );
    assert_pixels(&tween, &[(60, -60, BLACK), (0, -60, WHITE)]);
    let step = "var on = false
        rect { size: 40, fill: red, shadow: if on then { offset: (0, -95), blur: 0, colour: black } else none }
        script { on = true; step 1s ease linear }";
    assert_pixels(step, &[(0, -50, [128; 3])]);
    let faded = "rect { size: 40, fill: red, opacity: 0.5, shadow: { blur: 0, colour: black } }";
    assert_pixels(faded, &[(0, 0, [255, 128, 128]), (0, -23, [128; 3])]);
}

#[test]
fn a_glow_has_the_colour_of_its_element() {
    // Half a standard deviation outside the edge, the alpha is 2 × 30.9%.
    let body = "rect { at: (0.5, 0), anchor: right, size: 300, fill: red, glow: 20 }";
    assert_pixels(body, &[(-5, 0, RED), (5, 0, [255, 98, 98]), (40, 0, WHITE)]);
}

#[test]
fn a_shadow_follows_a_morph() {
    let shadow = "fill: red, size: 20, shadow: { offset: (0, -50), blur: 0, colour: black }";
    let body = format!(
        "rect a {{ at: (-60, 0), {shadow} }}; rect b {{ at: (60, 0), {shadow} }}
         script {{ morph a into b over 1s ease linear }}"
    );
    assert_pixels(&body, &[(0, 0, RED), (0, -50, BLACK), (-60, -50, WHITE), (60, -50, WHITE)]);
}

#[test]
fn a_fixed_element_and_its_children_ignore_the_camera() {
    let camera = "camera { at: (40, 0) }";
    let body = format!(
        "{camera}; group {{ fixed: true; rect {{ size: 10, fill: red }} }}; rect {{ size: 10, fill: blue }}"
    );
    assert_pixels(&body, &[(0, 0, RED), (-40, 0, BLUE)]);
    let copy = format!(
        "{camera}; rect a {{ size: 10, fill: red, fixed: true }}; copy {{ source: a, at: (0, 30) }}"
    );
    assert_pixels(&copy, &[(0, 0, RED), (-40, 30, RED)]);
    let step = format!(
        "{camera}; var on = false; rect {{ size: 10, fill: red, fixed: on }}
         script {{ on = true; step 1s ease linear }}"
    );
    assert_pixels(&step, &[(-20, 0, RED), (0, 0, WHITE), (-40, 0, WHITE)]);
}

#[test]
fn extreme_radii_render() {
    for radius in ["1e-9", "1e300"] {
        let body = format!(
            "rect {{ size: 1e4, fill: red, glow: {radius}, shadow: {{ blur: {radius} }} }}"
        );
        render_body(&body)[0].assert_pixel(0, 0, RED);
    }
}

#[test]
fn invalid_filters_are_errors() {
    assert_error("rect { shadow: { color: red } }", "a shadow has no field `color`");
    assert_error("rect { shadow: { blur: -1 } }", "cannot be negative");
    assert_error("rect { shadow: 3 }", "`true`, `false` or");
    let nested = format!("{} rect {{}} {}", "group { blur: 1;".repeat(9), "}".repeat(9));
    assert_error(&nested, "the limit of 8 blurs");
    let crowd = "for i in 0..9000 { rect { size: 2000 + i, fill: red, blur: 2 } }";
    assert_error(crowd, "limit");
}
