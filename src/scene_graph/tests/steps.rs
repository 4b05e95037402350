use serde_json::json;

use crate::graphics::display_list::Paint;
use crate::test_support::*;

/// A scene in which `u` goes from false to true in a linear step of one second.
fn load_step(picture: &str) -> Presentation {
    load_scene(&format!("var u = false\n{picture}\nscript {{ u = true; step 1s ease linear }}"))
}

#[test]
fn properties_blend_and_not_matrices() {
    let midway = |property: &str, from: &str, to: &str| {
        get_field(
            &load_step(&format!("rect r {{ {property}: if u then {to} else {from} }}")),
            0.5,
            "r",
            "matrix",
        )
    };
    assert_near(&midway("rotate", "0deg", "180deg"), &[0.0, 1.0, -1.0, 0.0, 0.0, 0.0]);
    assert_near(&midway("rotate", "350deg", "10deg"), &[-1.0, 0.0, 0.0, -1.0, 0.0, 0.0]);
    assert_near(&midway("scale", "(1, 1)", "(-1, 1)"), &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn elements_are_matched_by_name_and_key() {
    let presentation = load_step(
        "for i, v in if u then [7, 9, 7] else [7, 7, 8] key v { dot d { at: (i * 10, 0) } }
        if u { dot same { at: (10, 0) } } else { dot same {} }",
    );
    let state = inspect_at(&presentation, 0.25);
    assert_eq!(state["vars"]["u"], true);
    for (name, x, opacity) in [
        ("d[7]", 0.0, 1.0),
        ("d[7#2]", 12.5, 1.0),
        ("d[8]", 20.0, 0.75),
        ("d[9]", 10.0, 0.25),
        ("same", 2.5, 1.0),
    ] {
        assert_near(
            &json!([state["elements"][name]["at"], state["elements"][name]["opacity"]]),
            &[x, 0.0, opacity],
        );
    }
    assert_eq!(inspect_end(&presentation)["elements"]["d[8]"], Json::Null);
}

#[test]
fn a_child_enters_with_its_parent_and_no_slower() {
    assert_near(
        &get_field(&load_step("if u { group g { dot d {} } }"), 0.5, "g.d", "opacity"),
        &[0.5],
    );
}

#[test]
fn text_cross_fades_and_colours_blend() {
    let presentation = load_step(
        "text { content: if u then \"new\" else \"old\" }\nrect { fill: if u then white else black }",
    );
    let frame = presentation
        .build_frame(
            &mut SceneTreeCache::default(),
            presentation.playhead_at(Ticks::from_seconds(0.5)),
            FrameOptions::default(),
        )
        .unwrap();
    let describe = |item: &Item| match item {
        Item::Text { block, paint: Paint::Solid(colour), .. } => {
            format!("{} {}", block.content.source(), colour.alpha())
        }
        Item::Shape { fill: Some(Paint::Solid(fill)), .. } => fill.to_hex(),
        _ => panic!("{item:?}"),
    };
    assert_eq!(
        frame.list.items.iter().map(describe).collect::<Vec<_>>(),
        ["old 0.5", "new 0.5", "#636363"]
    );
}

#[test]
fn delay_and_via_shape_a_step() {
    let presentation = load_step(
        "let p = if u then (30, 0) else (0, 0)
        group { delay: 0.5s; dot late { at: p } }
        dot round { at: p, via: (a, b) => [a + (0, 10), b + (0, 10)] }",
    );
    assert_near(
        &json!([0.5, 0.75].map(|t| get_field(&presentation, t, "late", "at"))),
        &[0.0, 0.0, 15.0, 0.0],
    );
    assert_near(
        &json!([0.1, 0.5, 0.9].map(|t| get_field(&presentation, t, "round", "at"))),
        &[0.0, 5.0, 15.0, 10.0, 30.0, 5.0],
    );
}

#[test]
fn a_new_corner_grows_out_of_its_neighbour() {
    let presentation =
        load_step("polyline p { points: [(0, 0), (10, 0)] + (if u then [(10, 10)] else []) }");
    assert_near(&get_field(&presentation, 0.5, "p", "points"), &[0.0, 0.0, 10.0, 0.0, 10.0, 5.0]);
}

#[test]
fn an_arrow_slides_from_one_element_to_another() {
    let presentation = load_step(
        "circle a { at: (-100, 0), radius: 10 }\ncircle b { at: (-200, 0), radius: 10 }\narrow p { to: if u then b else a }",
    );
    assert_near(&get_field(&presentation, 0.5, "p", "points"), &[0.0, 0.0, -140.0, 0.0]);
}

#[test]
fn overlapping_steps_add_up() {
    let presentation = load_scene(
        "var x = 0\ndot d { at: (x, 0) }
        script { together { sequence { x = 100; step 2s ease linear }; sequence { wait 1s; x = 0; step 2s ease linear } } }",
    );
    assert_near(
        &json!([1.0, 1.5, 2.0, 2.5].map(|t| get_field(&presentation, t, "d", "at")[0].clone())),
        &[50.0, 50.0, 50.0, 25.0],
    );
}

#[test]
fn a_step_blends_its_own_branch_and_what_came_before() {
    let presentation = load_scene(
        "var a = 0\nvar b = 0\nvar c = 0\nvar d = 0\npolyline p { points: [(a, b), (c, d)] }
        script {
          a = 10
          together { sequence { b = 10; wait 1s }; sequence { c = 10; step 1s ease linear } }
          d = 10
          wait 1s
          step 1s
        }",
    );
    assert_near(&get_field(&presentation, 0.5, "p", "points"), &[5.0, 10.0, 5.0, 0.0]);
    assert_near(&json!([1.0, 2.5].map(|t| get_field(&presentation, t, "p", "points"))), &[10.0; 8]);
}

#[test]
fn a_step_uses_the_present_time_and_tweened_values() {
    let presentation = load_scene(
        "var k = 0\nvar x = 0\ndot d { at: (k * x, k * time) }
        script { together { sequence { k = 1; step 4s ease linear }; sequence { wait 1s; tween x to 8 ease linear } } }",
    );
    assert_near(
        &json!([1.5, 3.0].map(|t| get_field(&presentation, t, "d", "at"))),
        &[1.5, 0.5625, 6.0, 2.25],
    );
}
