//! `graph`, `diagram` and `transitions`.

use kurbo::{Point, Rect};
use serde_json::{Value, json};

use crate::support::{MAIN, TempProject, gallery_path, run_canal_on};

/// The height of a line of text, as a multiple of its font size.
const LINE_HEIGHT: f64 = 1.25;

fn get_bounds(element: &Value) -> Rect {
    let side = |index: usize| element["bounds"][index].as_f64().unwrap();
    Rect::new(side(0), side(1), side(2), side(3))
}

fn inspect_elements(scene: &str, options: &[&str]) -> Value {
    run_canal_on(scene, "inspect", options).expect_json()["elements"].take()
}

#[test]
fn the_derived_lock_is_fit_for_a_slide_in_every_language() {
    let project = TempProject::new();
    std::fs::copy(gallery_path("lock"), project.path("lock.scene")).unwrap();
    project.write(
        MAIN,
        r#"use "lock.scene"
        languages en, de, it
        scene derived {
          diagram d { machine: lock, without: [move_downstream, move_upstream], at: (0, 150), size: (1200, 380) }
          transitions t { machine: lock, without: [move_downstream, move_upstream], at: (0, -200), size: (1200, 280) }
        }"#,
    );
    for language in ["en", "de", "it"] {
        let state = project.run_canal(&["inspect", MAIN, "--lang", language]).expect_json();
        let mut texts: Vec<Rect> = Vec::new();
        for (path, element) in state["elements"].as_object().unwrap() {
            let Some(content) = element["content"].as_str() else { continue };
            let rect = get_bounds(element);
            let font_size = rect.height() / content.lines().count() as f64 / LINE_HEIGHT;
            assert!(font_size >= 14.0, "{path} is {font_size} px in {language}");
            assert!(
                texts.iter().all(|other| other.intersect(rect).area() < 1e-6),
                "{path} overlaps"
            );
            assert!(
                Rect::new(-600.0, -340.0, 600.0, 340.0).contains_rect(rect),
                "{path} sticks out"
            );
            texts.push(rect);
        }
        // 8 states, 8 loops and 18 other arrows; 13 headings over 8 rows of 14 cells.
        assert_eq!(texts.len(), 8 + 8 + 18 + 13 + 8 * 14);
    }
}

const SWITCH: &str = "
machine m { states off, on; var spare: bool = false; off -> on on flip; off -> on on push; on -> off on flip
  event other { spare = true } }";

/// Which of the named parts of `view` are drawn differently at two times.
fn find_changed_parts(view: &str, script: &str, times: [&str; 2], parts: &[&str]) -> Vec<bool> {
    let project = TempProject::with_scene(&format!(
        "{SWITCH}\nscene s {{ {view} v {{ machine: m, without: other }}; script {{ {script} }} }}"
    ));
    let [before, after] = times.map(|time| {
        project.run_canal(&["render", MAIN, "-o", "still.png", "--at", time]).expect_success();
        image::open(project.path("still.png")).unwrap().into_rgb8()
    });
    let state = project.run_canal(&["inspect", MAIN]).expect_json();
    let differs = |part: &&str| {
        let rect = get_bounds(&state["elements"][part]).inflate(-2.0, -2.0).round();
        let columns = || (640.0 + rect.x0) as u32..(640.0 + rect.x1) as u32;
        let mut pixels = ((360.0 - rect.y1) as u32..(360.0 - rect.y0) as u32)
            .flat_map(|y| columns().map(move |x| (x, y)));
        pixels.any(|pixel| before[pixel] != after[pixel])
    };
    parts.iter().map(differs).collect()
}

#[test]
fn views_highlight_the_current_state_and_transition() {
    // An event excluded by `without` must not desynchronise the views.
    let script = "send m.other over 1s; wait 1s; send m.push over 1s; wait 1s";
    let parts = ["v.node[0]", "v.node[1]", "v.edge[0][1].label", "v.edge[1][0].label"];
    assert_eq!(
        find_changed_parts("diagram", script, ["1.5", "2.5"], &parts),
        [true, true, true, false]
    );
    assert_eq!(
        find_changed_parts("diagram", script, ["1.5", "3.5"], &parts),
        [true, true, false, false]
    );
    let parts = ["v.cell[0][1]", "v.cell[0][2]", "v.cell[1][2]"];
    assert_eq!(
        find_changed_parts("transitions", script, ["1.5", "2"], &parts),
        [false, true, false]
    );
    assert_eq!(
        find_changed_parts("transitions", script, ["1.5", "3.5"], &parts),
        [true, true, true]
    );
}

#[test]
fn a_diagram_merges_parallel_events_and_refuses_a_huge_machine() {
    let elements = inspect_elements(
        &format!("{SWITCH}\nscene s {{ diagram d {{ machine: m, without: [other] }} }}"),
        &[],
    );
    assert_eq!(elements["d.edge[0][1].label"]["content"], "flip, push");
    let huge =
        "machine m { var n: 0..1e9 = 0; event up { n += 1 } }; scene s { diagram { machine: m } }";
    run_canal_on(huge, "inspect", &[]).assert_failure(1, "limit of 2000 states in a drawing");
}

#[test]
fn explicit_node_positions_are_kept_and_edges_follow_them() {
    let scene = r#"scene s {
      graph g { at: (10, 20), nodes: [{ id: "A", at: (-100, 0) }, { id: "B", at: (100, 0) }]
        edges: [["A", "B"], ["A", "B"]] }
      script { tween g.node["B"].at to (100, 300) }
    }"#;
    let start = inspect_elements(scene, &["--at", "0"]);
    assert_eq!(get_bounds(&start[r#"g.node["A"]"#]).center().round(), Point::new(-90.0, 20.0));
    let (first, second) =
        (get_bounds(&start[r#"g.edge["A"]["B"]"#]), get_bounds(&start[r##"g.edge["A"]["B"#2]"##]));
    assert!(!first.overlaps(second), "{first:?} {second:?}");
    assert!(get_bounds(&inspect_elements(scene, &[])[r#"g.edge["A"]["B"]"#]).y1 > 280.0);
}

#[test]
fn every_layout_keeps_within_its_size() {
    for (layout, count) in
        [("layered", 4), ("tree", 4), ("circle", 4), ("layered", 40), ("tree", 40), ("circle", 40)]
    {
        let edges = format!("[((i - 1) div 2, i) for i in 1..{count}]");
        let elements = inspect_elements(
            &format!(
                "scene s {{ graph g {{ layout: {layout}, size: (500, 300), edges: {edges} }} }}"
            ),
            &[],
        );
        for node in 0..count {
            let rect = get_bounds(&elements[format!("g.node[{node}]")]);
            assert!(
                Rect::new(-250.0, -150.0, 250.0, 150.0).contains_rect(rect),
                "{layout} {rect:?}"
            );
        }
    }
}

#[test]
fn an_invalid_graph_reports_a_specific_error() {
    for (properties, message) in [
        ("nodes: [1, 1]", "two nodes have the id 1"),
        ("nodes: [1], edges: [(1, 2)]", "the graph has no node 2"),
        ("edges: [{ from: 1 }]", "this edge has no `to`"),
        ("edges: [3]", "expected an edge"),
        ("nodes: [{ id: 1, lable: 2 }]", "did you mean `label`"),
        ("nodes: [{ id: 1, fill: 2 }]", "expected a colour"),
        ("nodes: [{ id: 1, at: (inf, 0) }]", "finite"),
    ] {
        run_canal_on(&format!("scene s {{ graph {{ {properties} }} }}"), "check", &[])
            .assert_failure(1, message);
    }
}

#[test]
fn the_keys_of_a_broken_rule_replay_it() {
    let scene = "machine m { var a: 0..4 = 0; var b: bool = false
      event add(n: 1..3) { key: K; require a + n < 4; a += n }
      event mark { require a == 3; b = true }
      always unmarked: not b }
    scene title {}
    scene shown { controls { machine: m } }";
    let run = run_canal_on(scene, "check", &[]);
    let options = "--scene shown --keys \"K add(2) mark\"";
    run.assert_failure(1, options);
    let state = run_canal_on(scene, "inspect", &["--scene", "shown", "--keys", "K add(2) mark"])
        .expect_json();
    assert_eq!(state["machines"]["m"], json!({ "a": 3, "b": true }));
}

#[test]
fn table_rows_are_as_high_as_multiline_labels() {
    let scene = r#"machine m {
          states a, b; a -> b on go; b -> a on go
          state a { label: "one\ntwo\nthree" }; state b { label: "four\nfive\nsix" }
        }
        scene s { transitions t { machine: m } }"#;
    let elements = inspect_elements(scene, &[]);
    let [first, second] =
        ["a", "b"].map(|state| get_bounds(&elements[format!("t.cell[{state}][0]")]));
    assert!(first.y0 >= second.y1, "{first:?} overlaps {second:?}");
}
