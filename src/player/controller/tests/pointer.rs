//! Clicks, drags, sliders and the timeline bar.

use serde_json::json;

use super::*;
use crate::test_support::assert_near;

fn is_hit(picture: &str, x: f64, y: f64) -> bool {
    Viewer::new(&format!("scene a {{ {picture} }}")).click(x, y).counter_value() == 1
}

#[test]
fn in_a_space_a_click_hits_what_is_nearest_at_the_pointer() {
    // The eye looks along (-1, -1, -1), so every point (t, t, t) is at the centre.
    for near in [
        "box { at: (1, 1, 1), click: counter.up }",
        "sphere { at: (2, 2, 2), radius: 0.5, click: counter.up }",
        "group { click: counter.up; dot { at: (2, 2, 2) } }",
        "row { at: (2, 2, 2); text { content: \"Go\", click: counter.up } }",
        "line { from: (2, 2, 0), to: (2, 2, 4), click: counter.up }",
        "box { at: (-4, -4, -4), layer: 1, click: counter.up }",
    ] {
        for far in ["box { at: (-1, -1, -1)", "sphere { radius: 1", "rect { size: 9"] {
            let far = format!("{far}, fill: red, click: counter.down }}");
            assert!(is_hit(&format!("space {{ {near}; {far} }}"), 1.0, 1.0), "{near}; {far}");
            assert!(is_hit(&format!("space {{ {far}; {near} }}"), 1.0, 1.0), "{far}; {near}");
        }
    }
    let pillar = "space { box { at: (-0.5, -0.5, -3), size: (1, 1, 6), click: counter.up }
        rect { size: 12, fill: red, click: counter.down } }";
    assert!(is_hit(pillar, 0.0, 60.0) && !is_hit(pillar, 0.0, -60.0));
    let covered = "space { sphere { click: counter.down } }; rect { fill: red, click: counter.up }";
    assert!(is_hit(covered, 0.0, 0.0));
}

#[test]
fn a_click_hits_the_visible_element() {
    let cases = [
        ("circle { radius: 50, click: counter.up }", (30.0, 30.0), (45.0, 45.0)),
        ("line { from: (0, 0), to: (99, 99), click: counter.up }", (52.0, 48.0), (80.0, 20.0)),
        ("group { at: (200, 0), click: counter.up; text { content: \"Go\" } }", (200.0, 0.0), (0.0, 0.0)),
        (
            "camera { at: (100, 0), zoom: 2 }; rect { size: (40, 40), click: counter.up }",
            (-235.0, 35.0),
            (0.0, 0.0),
        ),
        (
            "group { clip: (40, 40); circle { radius: 99, click: counter.up } }",
            (15.0, 15.0),
            (30.0, 0.0),
        ),
        (
            "circle { radius: 20, layer: 1, click: counter.up }; circle { radius: 99, click: counter.down }
             circle { radius: 200, layer: 2 }",
            (0.0, 0.0),
            (50.0, 0.0),
        ),
    ];
    for (picture, on, off) in cases {
        assert!(is_hit(picture, on.0, on.1) && !is_hit(picture, off.0, off.1), "{picture}");
    }
    assert!(!is_hit("circle c { click: counter.up }; script { wait 9s; show c }", 0.0, 0.0));
}

#[test]
fn a_drag_moves_a_variable_in_the_parents_units_and_leaves_the_script_running() {
    let mut viewer = Viewer::new(
        "scene a { var ps = [(0, 0), (10, 0)]; var x = 0
           group { scale: 4; for i in 0..2 { circle { at: ps[i], radius: 3, drag: ps[i] } } }
           script { wait 2s; x = ps[1].y; wait 1s } }",
    );
    assert_eq!(
        viewer.wait(1.0).drag((42.0, 2.0), (82.0, 102.0)).variable("ps"),
        json!([[0, 0], [20, 25]])
    );
    assert_eq!(viewer.wait(1.0).variable("x"), 25);
    assert_eq!(viewer.press("Left").variable("ps")[1], json!([10, 0]));
}

#[test]
fn in_a_plot_a_drag_is_in_data_units() {
    let mut viewer = Viewer::new(
        "scene a { var p = (0, 0); plot { x: -2..2, y: -10..10, size: (400, 400); dot d { drag: p } } }",
    );
    let at = |viewer: &mut Viewer| {
        let at = viewer.inspect()["elements"]["d"]["at"].take();
        (at[0].as_f64().unwrap(), at[1].as_f64().unwrap())
    };
    let (x, y) = at(&mut viewer);
    assert_eq!(at(viewer.drag((x, y), (x + 100.0, y - 50.0))), (x + 100.0, y - 50.0));
    assert!((viewer.variable("p")[0].as_f64().unwrap() - 1.0).abs() < 0.3);
}

#[test]
fn a_slider_keeps_to_its_steps_and_its_range_and_can_end_an_await() {
    let mut viewer = Viewer::new(
        "scene a { var v = 0; var done = false
           slider { value: v, over: 0..1, by: 0.1, size: (400, 30), at: (100, 0) }
           script { await v == 0.3; done = true } }",
    );
    assert_eq!(viewer.wait(5.0).drag((100.0, 0.0), (900.0, 300.0)).variable("v"), 1);
    assert_eq!(viewer.wait(5.0).variable("done"), false);
    assert_eq!(viewer.click(25.0, 0.0).variable("v"), 0.3);
    assert_eq!(viewer.click(-99.0, 0.0).variable("done"), true);
}

#[test]
fn pixels_map_to_the_stage_at_any_size() {
    let mut viewer = Viewer::new("scene a {}");
    viewer.0.resize(2560, 2000, 2.0);
    assert_eq!(viewer.0.to_stage(Point::new(0.0, 280.0)), Point::new(-640.0, 360.0));
    viewer.0.resize(0, 0, 1.0);
    assert!(viewer.press("H").0.to_stage(Point::ZERO).is_finite());
}

#[test]
fn the_bar_shows_on_pointer_motion_hides_and_seeks() {
    let mut viewer = Viewer::new("scene a { duration: 10s }\nscene b { duration: 10s }");
    viewer.press("Space").0.pointer_moved(Point::ZERO);
    assert!(!viewer.0.frame().overlay.is_empty() && viewer.sleep_time().is_some());
    assert!(viewer.wait(5.0).0.frame().overlay.is_empty() && viewer.sleep_time().is_none());
    let (scene, time) = viewer.click(-300.0, -336.0).playhead();
    assert!(scene == 0 && (time - 5.0).abs() < 0.2, "{time}");
    assert_eq!(viewer.drag((0.0, -336.0), (2000.0, 0.0)).playhead(), (1, 10.0));
    viewer.0.overlays.bar = false;
    assert_eq!(viewer.click(-300.0, -336.0).playhead(), (1, 10.0));
    assert!(viewer.0.frame().overlay.is_empty());
}

#[test]
fn a_button_under_the_bar_receives_the_click() {
    assert!(is_hit("rect { at: (0, -320), size: (99, 40), click: counter.up }", 0.0, -320.0));
}

const DOT: &str = "scene a { var p = (0, 0); var x = 0
    dot { drag: p, radius: 10 }; script { pause; x = 1; wait 9s } }";

#[test]
fn a_small_target_is_enlarged_and_a_miss_does_not_end_a_pause() {
    let mut viewer = Viewer::new(DOT);
    viewer.0.min_target_size = 100.0;
    assert_eq!(viewer.drag((55.0, 0.0), (155.0, 0.0)).variable("p"), json!([0, 0]));
    assert_eq!(viewer.drag((45.0, 0.0), (145.0, 0.0)).variable("p"), json!([100, 0]));
    assert_eq!(viewer.wait(5.0).variable("x"), 0);
}

#[test]
fn a_dragged_element_stays_on_the_stage() {
    let mut viewer = Viewer::new(DOT);
    assert_eq!(viewer.drag((5.0, 0.0), (5000.0, 5000.0)).variable("p"), json!([630, 350]));
}

#[test]
fn a_slider_stays_operable_while_its_value_causes_an_error() {
    let mut viewer = Viewer::new(
        "scene a { var i = 0; slider { value: i, over: 0..4, by: 1, size: (400, 30) }
           dot { radius: [1, 2, 3][i], at: (0, 99) } }",
    );
    assert!(viewer.click(199.0, 0.0).0.message().is_some());
    assert_eq!(viewer.0.describe_picture().controls[0].slider.as_ref().unwrap().value, 4.0);
    assert!(viewer.click(-100.0, 0.0).0.message().is_none());
    assert_eq!(viewer.variable("i"), 1);
}

#[test]
fn the_description_has_the_visible_texts_and_operable_controls() {
    let mut viewer = Viewer::new(
        r#"scene a { var v = 0; var end_point = (0, 0)
           text { content: "Area `\pi r^2`" }; math { content: `x^3` }
           text { content: "Invisible", opacity: 0 }; text { content: "Outside", at: (9000, 0) }
           slider { value: v, over: 0..1, by: 0.1, label: "Speed" }
           dot { drag: end_point }; rect { size: (9, 9), click: counter.up } }"#,
    );
    let description = viewer.0.describe_picture();
    assert_eq!(description.texts, ["Area πr²", "x³"]);
    let [slider, dot, button] = &description.controls[..] else { panic!("expected 3 controls") };
    assert_eq!([&slider.label, &dot.label, &button.label], ["Speed", "end point", "More"]);
    assert_eq!(slider.value_text, "0.0");
    viewer.0.set_control(slider.identity, 0.31);
    viewer.0.move_control(dot.identity, (10.0, -20.0).into());
    viewer.0.click_control(button.identity);
    assert_eq!(viewer.inspect()["vars"], json!({ "v": 0.3, "end_point": [10, -20] }));
    assert_eq!(viewer.counter_value(), 1);
}

#[test]
fn a_drag_turns_the_nearest_space_with_orbit_and_a_click_still_resumes() {
    let source = "scene a {
        space left { at: (-300, 0), orbit: true, projection: dimetric, unit: 10; dot d { at: (1, 1, 0) } }
        space right { at: (300, 0), orbit: true, projection: dimetric, unit: 10; dot d { at: (1, 1, 0) } }
        script { pause; wait 5s } }";
    let get_positions = |viewer: &mut Viewer| {
        let elements = viewer.inspect()["elements"].take();
        json!([elements["left.d"]["at"], elements["right.d"]["at"]])
    };
    let mut viewer = Viewer::new(source);
    // A quarter turn takes the nearest point to the right, 20 pixels from the axis.
    let quarter_turn = 720.0 * std::f64::consts::FRAC_PI_8;
    viewer.wait(1.0).drag((-300.0, 50.0), (-300.0 + quarter_turn, 50.0));
    assert_near(&get_positions(&mut viewer), &[-280.0, 0.0, 300.0, -10.0]);
    assert!(viewer.0.session.active_wait_point().is_some());
    // However far it is dragged down, it is then seen from straight above.
    viewer.drag((300.0, 300.0), (300.0, -900.0)).0.reload(load_session(source));
    assert_near(&get_positions(viewer.wait(0.0)), &[-280.0, 0.0, 300.0, -20.0]);
    assert!(viewer.click(0.0, 0.0).0.session.active_wait_point().is_none());

    let mut fixed = Viewer::new(&source.replace("orbit: true", "orbit: false"));
    assert_near(
        &get_positions(fixed.drag((-300.0, 50.0), (0.0, 0.0))),
        &[-300.0, -10.0, 300.0, -10.0],
    );
}
