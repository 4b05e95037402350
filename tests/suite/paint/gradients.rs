use super::*;

const RAMP: &str = "linear_gradient([black, white])";

#[test]
fn a_linear_gradient_spans_the_box_and_turns_with_its_element() {
    let rect = format!("rect {{ size: (160, 40), fill: {RAMP}");
    let grey = |position: f64| compute_grey((position + 80.5) / 160.0);
    assert_pixels(
        &format!("{rect} }}"),
        &[(-80, 0, BLACK), (0, 9, grey(0.0)), (40, -9, grey(40.0))],
    );
    assert_pixels(&format!("{rect}, rotate: 90deg }}"), &[(0, -80, BLACK), (9, 40, grey(40.0))]);
}

#[test]
fn an_angle_is_measured_on_the_screen_and_the_corners_have_the_end_colours() {
    let body = "rect { size: (160, 40), fill: linear_gradient([black, white], 45deg) }";
    assert_pixels(
        body,
        &[(-80, -20, BLACK), (-16, 15, compute_grey(0.5)), (15, -16, compute_grey(0.5))],
    );
}

#[test]
fn a_radial_gradient_takes_a_map_and_ends_at_the_sides() {
    let body = "ellipse { size: (180, 90), fill: radial_gradient([0.6: blue, 0.4: red]) }";
    assert_pixels(body, &[(0, 0, RED), (33, 0, RED), (0, 16, RED), (56, 0, BLUE), (0, 29, BLUE)]);
}

#[test]
fn a_gradient_paints_strokes_backgrounds_and_generated_parts() {
    let halves = "linear_gradient([0.49: red, 0.51: blue])";
    let line = format!("arrow {{ from: (-90, 0), to: (90, 0), thickness: 8, stroke: {halves} }}");
    assert_pixels(&line, &[(-9, 0, RED), (9, 0, BLUE), (70, 0, BLUE)]);
    let graph = format!("graph {{ nodes: [\"\"], fill: {halves}, fit: 180 }}");
    assert_pixels(&graph, &[(-20, 0, RED), (20, 0, BLUE)]);
    for setting in [format!("background: {halves}"), format!("theme: {{ background: {halves} }}")] {
        let source = format!("stage {{ size: (200, 200), {setting} }}\nscene s {{}}");
        for raster in render_project(&TempProject::with_scene(&source)) {
            raster.assert_pixel(-9, 90, RED);
            raster.assert_pixel(9, -90, BLUE);
        }
    }
}

#[test]
fn one_gradient_spans_a_text_or_all_parts_of_a_formula_even_while_it_is_written() {
    let fill = "fill: linear_gradient([0.49: red, 0.51: blue]), font_size: 40";
    for element in [
        format!("text {{ content: \"HHHHHH\", {fill} }}"),
        format!("text {{ content: \"HHHHHH\", {fill}, drawn: 0.99 }}"),
        format!("text {{ content: \"HHH\\part{{p}}{{HHH}}\", {fill} }}"),
        format!("math {{ content: `\\part{{a}}{{HH}} \\part{{b}}{{HH}}`, {fill} }}"),
    ] {
        for raster in render_body(&element) {
            let count_pixels = |columns: std::ops::Range<i32>, colour| {
                let points = columns.flat_map(|x| (-30..30).map(move |y| (x, y)));
                points.filter(|&(x, y)| raster.get_pixel(x, y) == colour).count()
            };
            assert!(count_pixels(-99..-3, RED) > 50 && count_pixels(3..99, BLUE) > 50, "{element}");
            assert_eq!(count_pixels(-99..-3, BLUE) + count_pixels(3..99, RED), 0, "{element}");
        }
    }
}

#[test]
fn gradients_blend_with_colours_and_each_other_in_steps_and_tweens() {
    let expected = [(-100, 0, BLACK), (0, 0, compute_grey(0.25)), (99, 0, compute_grey(0.5))];
    for start in ["black", "linear_gradient([black, black, black])"] {
        let step = format!(
            "var on = false; rect {{ size: 200, fill: if on then {RAMP} else {start} }}
             script {{ on = true; step 1s ease linear }}"
        );
        assert_pixels(&step, &expected);
        let tween = format!(
            "rect a {{ size: 200, fill: {start} }}
             script {{ tween a.fill to {RAMP} over 1s ease linear }}"
        );
        assert_pixels(&tween, &expected);
    }
}

#[test]
fn a_gradient_blends_in_a_morph() {
    let body = format!(
        "rect a {{ size: 200, fill: black }}; rect b {{ size: 200, fill: {RAMP} }}
         script {{ morph a into b over 1s ease linear }}"
    );
    assert_pixels(&body, &[(-99, 0, BLACK), (98, 0, compute_grey(0.5))]);
}

#[test]
fn invalid_gradients_are_errors() {
    assert_error("rect { fill: linear_gradient([]) }", "from 1 to 1000 colours, but this has 0");
    assert_error("rect { fill: linear_gradient(red) }", "a list of colours");
    assert_error("rect { fill: radial_gradient([0: red, 50: blue]) }", "but one is 50");
    assert_error("rect { fill: linear_gradient([red, 3]) }", "expected a colour");
}
