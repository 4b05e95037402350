use crate::render::cpu::CpuRenderer;
use serde_json::json;

use crate::test_support::*;

#[track_caller]
fn assert_field(picture: &str, element: &str, name: &str, expected: &[f64]) {
    assert_near(&get_field(&load_scene(picture), 0.0, element, name), expected);
}

/// The colour at a point of a stage of 100 × 100, at a time.
fn render_pixel(file: &str, seconds: f64, (x, y): (i32, i32)) -> [u8; 4] {
    let presentation = load_source(&format!("stage {{ size: (100, 100) }}\n{file}"));
    let frame = presentation.build_frame(
        &mut SceneTreeCache::default(),
        presentation.playhead_at(Ticks::from_seconds(seconds)),
        FrameOptions::default(),
    );
    let mut canvas = CpuRenderer::new(100, 100);
    canvas.draw(&frame.unwrap().list);
    canvas.pixels().as_chunks().0[((49 - y) * 100 + 50 + x) as usize]
}

fn render_colour(picture: &str, point: (i32, i32)) -> [u8; 4] {
    render_pixel(&format!("scene s {{\n{picture}\n}}"), 0.0, point)
}

const RED: [u8; 4] = [255, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];

#[test]
fn an_anchor_is_the_local_origin_and_rotation_is_about_the_barycentre() {
    let bar = "rect r { at: (10, 0), size: (20, 40), anchor: bottom";
    assert_field(&format!("{bar} }}"), "r", "bounds", &[0.0, 0.0, 20.0, 40.0]);
    assert_field(&format!("{bar}, rotate: 90deg }}"), "r", "bounds", &[-10.0, 10.0, 30.0, 30.0]);
    assert_field(
        &format!("{bar}, rotate: 90deg, origin: (0, 0) }}"),
        "r",
        "bounds",
        &[-30.0, -10.0, 10.0, 10.0],
    );
    assert_field(
        "polygon p { points: [(0, 0), (3, 0), (0, 3)], scale: 2 }",
        "p",
        "points",
        &[-1.0, -1.0, 5.0, -1.0, -1.0, 5.0],
    );
    assert_field("group g { rotate: 90deg; dot d { at: (10, 0) } }", "g.d", "at", &[0.0, 10.0]);
}

#[test]
fn paths_have_names_and_keys() {
    let presentation = load_scene(
        "for r in 0..1 { for c in 2..3 key c { dot cell {} } }
        group chart { for k in [\"A\"] key k { group { rect node { dot tip {} } } } }
        component Pair { dot one {} }\nPair {}\nPair named {}",
    );
    let names: Vec<_> =
        inspect_end(&presentation)["elements"].as_object().unwrap().keys().cloned().collect();
    assert_eq!(
        names,
        [
            "cell[0][2]",
            "chart",
            "chart.node[\"A\"]",
            "chart.node[\"A\"].tip",
            "one",
            "named",
            "named.one"
        ]
    );
}

#[test]
fn relative_positions_are_in_the_referring_elements_coordinates() {
    let picture = "rect a { at: (100, 0), size: (20, 10) }
        group g { at: (50, 0), scale: 2; dot d { at: a.top_right }; dot e { at: stage.top }; rect r { size: a.size } }";
    assert_field(picture, "g.d", "at", &[110.0, 5.0]);
    assert_field(picture, "g.e", "at", &[0.0, 360.0]);
    assert_field(picture, "g.r", "bounds", &[40.0, -5.0, 60.0, 5.0]);
    let stack = "for i in 0..3 { rect b { size: 10, anchor: left, at: if i == 0 then (0, 0) else b[i - 1].right }; dot top { at: b.top } }";
    assert_field(stack, "top[2]", "at", &[25.0, 5.0]);
}

#[test]
fn lines_end_on_outlines() {
    let picture = "circle a { radius: 10 }\ngroup b { at: (100, 0); rect { size: 40 }; dot {} }\narrow p { from: a, to: b }";
    assert_field(picture, "p", "points", &[10.0, 0.0, 80.0, 0.0]);
    let bent = flatten_numbers(&get_field(
        &load_scene("line l { to: (100, 0), bend: 90deg }"),
        0.0,
        "l",
        "bounds",
    ));
    assert_near(
        &json!(bent.iter().map(|x| x.round()).collect::<Vec<_>>()),
        &[0.0, 0.0, 100.0, 50.0],
    );
}

#[test]
fn a_components_lets_follow_its_parameters_in_any_order() {
    let picture = "component C(n, at = 1) { dot d { at: (twice + at, 0) }; let twice = once * 2; let once = n }\nC c { n: 3, at: 4, scale: 2 }";
    assert_field(picture, "c.d", "at", &[20.0, 0.0]);
}

#[test]
fn options_and_colours_shadow_other_names_in_their_properties() {
    assert_field(
        "let left = 7\nrect r { size: 2, anchor: left, at: (left, 0) }",
        "r",
        "bounds",
        &[7.0, -1.0, 9.0, 1.0],
    );
    assert_eq!(render_colour("rect { fill: tan }", (0, 0)), [210, 180, 140, 255]);
}

#[test]
fn paint_is_inherited_or_else_an_outline() {
    assert_eq!(render_colour("group { fill: red; group { rect {} } }", (0, 0)), RED);
    assert_eq!(render_colour("rect { size: 40 }", (0, 0)), WHITE);
    assert!(render_colour("rect { size: 40 }", (20, 0))[0] < 60);
    assert_eq!(render_colour("line { from: (-9, 0), to: (9, 0), fill: red }", (0, 0)), RED);
}

#[test]
fn layers_clips_and_cameras() {
    assert_eq!(render_colour("rect { fill: red, layer: 1 }\nrect { fill: blue }", (0, 0)), RED);
    let clipped = "group { clip: (20, 20); rect { fill: red } }";
    assert_eq!([(9, 0), (11, 0)].map(|point| render_colour(clipped, point)), [RED, WHITE]);
    let zoomed = "rect r { at: (200, 0), size: 10, fill: red }\ncamera { at: (190, 0), zoom: 2 }";
    assert_eq!([(11, 9), (9, 0)].map(|point| render_colour(zoomed, point)), [RED, WHITE]);
    assert_field(zoomed, "r", "at", &[200.0, 0.0]);
}

#[test]
fn a_group_fades_as_one() {
    let [red, green, ..] =
        render_colour("group { opacity: 0.5; rect { fill: blue }; rect { fill: red } }", (0, 0));
    assert!(red == 255 && green.abs_diff(128) <= 1, "{red} {green}");
}

#[test]
fn drawn_is_a_part_of_the_outline() {
    let half = "line { from: (-40, 0), to: (40, 0), stroke: red, drawn: 0.5 }";
    assert_eq!([(-5, 0), (5, 0)].map(|point| render_colour(half, point)), [RED, WHITE]);
}

#[test]
fn a_line_whose_ends_meet_draws_nothing() {
    assert_eq!(
        render_colour(
            "arrow { to: (0, 0), thickness: 9 }\nline { to: (0, 0), bend: 1deg, thickness: 9 }",
            (0, 0)
        ),
        WHITE
    );
}

#[test]
fn a_scene_fades_in_over_the_one_before() {
    let file = "scene a { rect { fill: red } }\nscene b { enter: fade; duration: 1s }";
    let green = [1.0, 1.25, 1.5].map(|seconds| render_pixel(file, seconds, (0, 0))[1]);
    assert!(green[0] == 0 && green[1].abs_diff(128) <= 1 && green[2] == 255, "{green:?}");
}

#[test]
fn an_element_may_have_the_name_of_a_declaration() {
    let presentation = load_source(
        "machine door { var n: 0..9 = 7 }\nlet wall = 10
        scene s {
          rect door { size: 4 }; rect wall { size: wall }
          dot a { at: door.top + (door.n, 0) }; line b { from: wall, to: wall.size * wall }
        }",
    );
    assert_near(&get_field(&presentation, 0.0, "a", "at"), &[7.0, 2.0]);
    assert_near(&get_field(&presentation, 0.0, "b", "points"), &[5.0, 5.0, 100.0, 100.0]);
}

#[test]
fn a_repeated_key_has_a_path_of_its_own() {
    let presentation =
        load_scene("for v in [7, 7] key v { dot bar {} }\nscript { tween bar[7].at to (5, 0) }");
    assert_near(
        &json!(["bar[7]", "bar[7#2]"].map(|e| get_field(&presentation, 1.0, e, "at"))),
        &[5.0, 0.0, 0.0, 0.0],
    );
}

#[test]
fn a_radius_that_overshoots_is_clamped_to_zero() {
    let body = "var r = 50; circle c { radius: r }; script { tween r to 0 ease back }";
    let presentation = load_scene(body);
    let below = (1..10).map(|tenths| inspect_at(&presentation, f64::from(tenths) / 10.0));
    let below = below.min_by_key(|state| flatten_numbers(&state["vars"]["r"])[0] as i64).unwrap();
    assert!(flatten_numbers(&below["vars"]["r"])[0] < -1.0);
    assert_near(&below["elements"]["c"]["bounds"], &[0.0; 4]);
    assert_eq!(collect_diagnostics(&format!("scene s {{ {body} }}")), [""; 0]);
}

#[test]
fn a_static_negative_length_warns_and_a_negative_size_flips() {
    assert_reports("scene s { circle { radius: -5 } }", "-5", "`radius` is negative");
    assert_reports("scene s { group { thickness: -1; rect {} } }", "-1", "`thickness` is negative");
    let bar = "rect r { size: (20, -40), anchor: bottom }";
    assert_field(bar, "r", "bounds", &[-10.0, -40.0, 10.0, 0.0]);
}
