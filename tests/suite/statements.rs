//! `indicate`, effects with arguments, `stagger`, `via`, `reset`, `note` and `point_at`.

use serde_json::Value;

use crate::support::{assert_error, run_canal_on};

fn inspect(body: &str, seconds: f64) -> Value {
    let scene = format!(
        "motion drive {{ duration: 1s; at 100% {{ translate: (100, 0) }} }}\nscene s {{\n{body}\n}}"
    );
    run_canal_on(&scene, "inspect", &["--at", &format!("{seconds}s")]).expect_json()
}

#[track_caller]
fn assert_numbers(actual: &Value, expected: &[f64]) {
    let numbers = Vec::from_iter(actual.as_array().unwrap().iter().map(|it| it.as_f64().unwrap()));
    let is_close = numbers.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.02);
    assert!(is_close && numbers.len() == expected.len(), "{numbers:?} is not {expected:?}");
}

#[track_caller]
fn assert_at(body: &str, seconds: f64, path: &str, expected: [f64; 2]) {
    assert_numbers(&inspect(body, seconds)["elements"][path]["at"], &expected);
}

#[test]
fn a_pulse_scales_about_the_centre_and_leaves_no_change() {
    let body = "group g { rect { size: 100, at: (200, 0) } }\nscript { indicate g; wait 1s }";
    assert_numbers(&inspect(body, 0.5)["elements"]["g"]["bounds"], &[140.0, -60.0, 260.0, 60.0]);
    assert_numbers(&inspect(body, 1.0)["elements"]["g"]["bounds"], &[150.0, -50.0, 250.0, 50.0]);
    assert_eq!(inspect(body, 0.0)["duration"], 2.0);
}

#[test]
fn emphasis_does_not_move_neighbours_in_a_layout() {
    let body =
        "row r { gap: 0; rect a { size: 100 }; rect b { size: 100 } }\nscript { indicate r.a }";
    assert_at(body, 0.5, "r.b", [50.0, 0.0]);
}

#[test]
fn slide_comes_from_its_offset_and_leaves_to_it() {
    let body = "dot a {}\nscript { show a by slide((0, -40)) ease linear; hide a by slide((80, 0)) ease linear }";
    assert_at(body, 0.25, "a", [0.0, -30.0]);
    assert_eq!(inspect(body, 0.25)["elements"]["a"]["opacity"], 0.25);
    assert_at(body, 1.25, "a", [20.0, 0.0]);
}

#[test]
fn grow_scales_about_its_point_in_a_script_and_in_a_step() {
    let shown = "group g { at: (100, 0); rect a { size: 100 } }\nscript { show g.a by grow(g.a.left) ease linear }";
    assert_numbers(&inspect(shown, 0.5)["elements"]["g.a"]["bounds"], &[50.0, -25.0, 100.0, 25.0]);
    let entered = "var on = false\ngroup g { at: (100, 0); if on { rect a { size: 100, enter: grow((-50, 0)) } } }
        script { on = true; step 1s ease linear }";
    assert_numbers(
        &inspect(entered, 0.5)["elements"]["g.a"]["bounds"],
        &[50.0, -25.0, 100.0, 25.0],
    );
}

#[test]
fn stagger_delays_each_target_each_child_and_each_repetition() {
    for (picture, targets, paths) in [
        ("dot a {}; dot b {}; dot c {}", "c, b, a", ["c", "b", "a"]),
        ("row g { dot a {}; dot b {}; dot c {} }", "g", ["g.a", "g.b", "g.c"]),
        (r#"bullets g { items: ["a", "b", "c"] }"#, "g", ["g.item[0]", "g.item[1]", "g.item[2]"]),
        ("for i in 0..3 { dot a {} }", "a", ["a[0]", "a[1]", "a[2]"]),
    ] {
        let body =
            format!("{picture}\nscript {{ show {targets} stagger 0.5s over 1s ease linear }}");
        let frame = inspect(&body, 0.75);
        assert_eq!(frame["duration"], 2.0);
        let opacities = paths.map(|path| frame["elements"][path]["opacity"].as_f64());
        assert_eq!(opacities, [Some(0.75), Some(0.25), None], "{picture}");
    }
}

#[test]
fn the_source_of_a_copy_stays() {
    let body = "dot a {}; dot b {}\nscript { wait 1s; show b from a }";
    assert!(inspect(body, 0.5)["elements"]["b"].is_null());
    for seconds in [0.5, 1.5, 2.0] {
        assert_eq!(inspect(body, seconds)["elements"]["a"]["opacity"], 1.0);
    }
}

#[test]
fn one_tween_reads_all_its_values_before_it_starts() {
    let frame =
        inspect("var a = 1; var b = 5\nscript { tween a to b, b to a over 2s ease linear }", 0.5);
    assert_eq!(frame["vars"], serde_json::json!({ "a": 2, "b": 4 }));
}

#[test]
fn a_comma_before_another_statement_ends_a_tween() {
    let body = "var a = 1; let to = 2s\nscript { tween a to 2, wait to, a = 3, step }";
    assert_eq!(inspect(body, 0.0)["duration"], 3.5);
}

#[test]
fn an_arc_turns_anticlockwise_in_tweens_and_steps() {
    // A quarter of the circle about the origin, so a third of the way is at 30°.
    for body in [
        "dot a { at: (100, 0) }\nscript { tween a.at to (0, 100) via arc(90deg) over 3s ease linear }",
        "var p = (100, 0)\ndot a { at: p }\nscript { tween p to (0, 100) over 3s ease linear via arc(90deg) }",
        "var p = (100, 0)\ndot a { at: p, via: arc(90deg) }\nscript { p = (0, 100); step 3s ease linear }",
    ] {
        assert_at(body, 1.0, "a", [86.603, 50.0]);
    }
}

#[test]
fn after_a_reset_the_declared_value_applies_again() {
    let body = "var x = 0\ndot a { at: (x, 0) }
        script { tween a.at to (0, 100); reset a.at ease linear; tween x to 50 }";
    assert_at(body, 1.25, "a", [0.0, 50.0]);
    assert_at(body, 2.5, "a", [50.0, 0.0]);
}

#[test]
fn a_reset_covers_poses_children_and_general_selectors() {
    let body = "group g { for i in 0..2 { dot a {} } }
        script {
          together { play drive on g.a; tween g.a.at to (0, 40) }
          reset g.a[1] over 1s ease linear
          play drive on g.a
          reset g
        }";
    assert_at(body, 1.5, "g.a[0]", [100.0, 40.0]);
    assert_at(body, 1.5, "g.a[1]", [50.0, 20.0]);
    assert_at(body, 3.0, "g.a[0]", [200.0, 40.0]);
    assert_at(body, 3.0, "g.a[1]", [100.0, 0.0]);
    assert_at(body, 3.5, "g.a[0]", [0.0, 0.0]);
}

#[test]
fn a_reset_takes_a_parameter_or_a_part_that_is_named_like_a_property() {
    let body =
        "component Card(w = 50) { rect { size: w } }; Card c {}; math e { content: `\\part{x}{x}` }
        script { tween c.w to 100, e.x.opacity to 0; reset c.w, e.x over 1s }";
    let elements = &inspect(body, 1.5)["elements"];
    assert_numbers(&elements["c"]["bounds"], &[-37.5, -37.5, 37.5, 37.5]);
    assert_eq!(elements["e.x"]["opacity"], 0.5);
}

#[test]
fn a_reset_holds_in_a_scene_that_continues() {
    let body = "dot a {}\nscript { play drive on a; reset a; play drive on a; play drive on a } }
        scene t continues s { script { wait 1s }";
    assert_at(body, 4.0, "a", [200.0, 0.0]);
}

#[test]
fn a_note_takes_no_time_and_lasts_until_the_next() {
    let body = "script { note \"One {1 + 1}\"; wait 1s; note none; wait 1s }";
    let frame = inspect(body, 0.5);
    assert_eq!((&frame["note"], &frame["caption"]), (&"One 2".into(), &Value::Null));
    assert_eq!(frame["duration"], 2.0);
    assert!(inspect(body, 1.5)["note"].is_null());
}

#[test]
fn point_at_goes_by_length_in_the_readers_coordinates() {
    let body = "polyline p { points: [(0, 0), (30, 0), (30, 70)] }; circle c { radius: 100 }
        group g { at: (10, 0); dot a { at: point_at(p, 0.5) }; dot t { at: tangent_at(p, 0.5) } }
        dot b { at: point_at(c, 1 + 1 / 12) }; dot u { at: 100 * tangent_at(c, 1 / 12) }";
    assert_at(body, 0.0, "g.a", [30.0, 20.0]);
    assert_at(body, 0.0, "g.t", [10.0, 1.0]);
    assert_at(body, 0.0, "b", [86.603, 50.0]);
    assert_at(body, 0.0, "u", [-50.0, 86.603]);
}

#[test]
fn new_words_remain_names() {
    let source = "choices arc, slide
        scene s {
          var from = slide; var stagger = 1
          dot note {}; dot indicate {}; dot a {}
          proc note(x) { stagger = x }
          script { show a, note, indicate by fade; note(2); if from == slide { from = arc } }
        }";
    let frame = run_canal_on(source, "inspect", &["--at", "1s"]).expect_json();
    assert_eq!(frame["vars"], serde_json::json!({ "from": "arc", "stagger": 2 }));
}

#[test]
fn clauses_that_would_do_nothing_are_errors() {
    assert_error("dot a {}; dot b {}\nscript { show b from a by draw }", "would have no effect");
    assert_error("dot a {}; dot b {}\nscript { hide b from a }", "only `show` takes `from`");
    assert_error("var x = 0\nscript { tween x to 1 via arc(90deg) }", "needs a vector");
    assert_error("dot a {}\nscript { tween a.at to (1, 1) via arc(1turn) }", "between -360deg");
    assert_error("dot a {}\nscript { indicate a by plse }", "pulse");
    assert_error("dot { at: point_at(3, 0) }", "expected an element");
    assert_error("var x = 0\nscript { reset x }", "`tween` it");
}
