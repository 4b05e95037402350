//! Large inputs take indexed, cached or approximate paths, which must give the results of small ones.

use serde_json::{Value, json};

use crate::support::{MAIN, TempProject, flatten_numbers, render_still, run_canal_on};

const DRIVE: &str = "motion drive { duration: 1s; at 100% { translate: (10, 0) } }\n";

fn inspect_at(source: &str, seconds: f64) -> Value {
    run_canal_on(source, "inspect", &["--at", &format!("{seconds}s")]).expect_json()
}

#[track_caller]
fn assert_centre(source: &str, seconds: f64, path: &str, expected: [f64; 2]) {
    let bounds = flatten_numbers(&inspect_at(source, seconds)["elements"][path]["bounds"]);
    let centre = [0, 1].map(|axis| (bounds[axis] + bounds[axis + 2]) / 2.0);
    assert!(compute_distance(centre, expected) < 0.02, "{path} at {seconds} s: {centre:?}");
}

fn compute_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// `count` scenes that continue `s0`, each with the body that `format_body` gives for its number.
fn format_chain(count: usize, format_body: impl Fn(usize) -> String) -> String {
    let format_scene = |i| format!("\nscene s{i} continues s{} {{ {} }}", i - 1, format_body(i));
    (1..=count).map(format_scene).collect()
}

#[test]
fn tweens_of_one_field_keep_the_others() {
    let tween = "tween d.at.x to 10 * i over 1s ease linear";
    let first = "scene s0 { dot d {}; script { tween d.at.y to 7 over 1s";
    let single = format!("{first}; for i in 1..=40 {{ {tween} }} }} }}");
    let chain = format_chain(40, |i| format!("script {{ let i = {i}; {tween} }}"));
    for source in [single, format!("{first} }} }}{chain}")] {
        for seconds in [8.5, 9.5, 17.0, 40.5] {
            assert_centre(&source, seconds, "d", [10.0 * (seconds - 1.0), 7.0]);
        }
    }
}

#[test]
fn an_interrupted_arc_keeps_the_field_tween_before_it() {
    // Half of a half turn from (100, 0) to (-100, 0) ends at (0, 100).
    let source = "scene s { dot d {}; script { tween d.at.x to 100 over 1s
        together { tween d.at to (-100, 0) via arc(180deg) over 2s ease linear
            sequence { wait 1s; for i in 0..30 { tween d.at.x to i over 1s } } } } }
        scene t continues s { duration: 1s }";
    assert_centre(source, 31.0, "d", [28.0, 100.0]);
    assert_centre(source, 32.5, "d", [29.0, 100.0]);
}

#[test]
fn a_reset_starts_from_the_pose_of_a_whole_chain() {
    let chain = format_chain(7, |i| match i {
        5 => "script { reset d over 1s ease linear }".into(),
        _ => "script { play drive on d }".into(),
    });
    let source = format!("{DRIVE}scene s0 {{ dot d {{}}; script {{ play drive on d }} }}{chain}");
    for (seconds, x) in [(4.5, 45.0), (5.5, 25.0), (6.5, 5.0), (8.0, 20.0)] {
        assert_centre(&source, seconds, "d", [x, 0.0]);
    }
}

#[test]
fn resetting_one_item_keeps_the_later_motions_of_its_loop() {
    let chain = format_chain(6, |i| match i {
        3 => "script { reset d[1] over 1s }".into(),
        _ => "script { play drive on d }".into(),
    });
    let first = "scene s0 { for i in 0..2 { dot d {} }; script { play drive on d } }";
    let source = format!("{DRIVE}{first}{chain}");
    assert_centre(&source, 7.0, "d[0]", [60.0, 0.0]);
    assert_centre(&source, 7.0, "d[1]", [30.0, 0.0]);
}

#[test]
fn a_reset_reaches_descendants_from_earlier_scenes() {
    let source = "scene a { group g { dot d {} }; dot e {}; script { tween g.d.at to (8, 0), e.at to (0, 8) over 1s } }
        scene b continues a { duration: 1s }
        scene c continues b { script { reset g over 1s ease linear } }";
    assert_centre(source, 2.5, "g.d", [4.0, 0.0]);
    assert_centre(source, 2.5, "e", [0.0, 8.0]);
}

#[test]
fn a_long_chain_inherits_names_variables_and_visibility() {
    let chain = format_chain(150, |i| {
        format!(
            "var x{i} = x{} + 1; let last = {i}; dot d{i} {{ at: (x{i}, last) }}; script {{ show d{i}, row_of[{i}] over 1s; x0 = x{i} }}",
            i - 1
        )
    });
    let source = format!(
        "scene s0 {{ duration: 1s; var x0 = 0; for i in 0..=150 {{ dot row_of {{}} }} }}{chain}"
    );
    let report = inspect_at(&source, 100.5);
    let variables = ["x0", "x70", "x100", "x101"].map(|name| report["vars"][name].as_f64());
    assert_eq!(variables, [Some(99.0), Some(70.0), Some(100.0), None]);
    // No scene shows `row_of[0]`, so it starts visible.
    assert_eq!(report["elements"].as_object().unwrap().len(), 201);
    assert_centre(&source, 100.5, "d70", [70.0, 70.0]);
}

#[test]
fn each_scene_starts_with_fresh_file_variables() {
    let source = "var xs = [1, 2]\nvar name = scene.title
        scene a { script { push(xs, 3); wait 1s } }\nscene b { script { xs[0] = 5; wait 1s } }";
    assert_eq!(
        inspect_at(source, 1.5)["vars"].to_string().replace(".0", ""),
        json!({ "xs": [5, 2], "name": "b" }).to_string()
    );
}

#[test]
fn an_outline_is_read_again_after_its_element_has_moved() {
    let source = "scene s {
        group g { warp: p => p + (0, 50); line l { to: (100, 0) }; dot inside { at: point_at(l, 0.5) } }
        dot outside { at: point_at(g.l, 0.5) }
        group h { at: (30, 30); dot nested { at: point_at(g.l, 0.5) } } }";
    for path in ["g.inside", "outside", "h.nested"] {
        assert_centre(source, 0.0, path, [50.0, 50.0]);
    }
}

#[test]
fn a_large_union_covers_the_same_pixels_as_its_operands() {
    let shapes = "for i in 0..60 { ring { radius: 20 + 60 * random(i), at: polar(300 * random(i + 0.5), i * 1rad) } }";
    let [united, separate] = ["union", "group"].map(|kind| {
        render_still(
            &format!("scene s {{ {kind} {{ fill: black, stroke: none; {shapes} }} }}"),
            "0",
            "320x180",
        )
    });
    assert!(separate.pixels().filter(|pixel| pixel[0] == 0).count() > 2_000);
    // Overlapping antialiased edges are darker than one edge.
    let mut pairs = united.pixels().zip(separate.pixels());
    assert!(pairs.all(|(a, b)| a[0].abs_diff(b[0]) < 130));
}

#[test]
fn a_large_force_layout_untangles_a_grid_and_spreads_isolated_nodes() {
    let get_positions = |edges: &str| {
        let source =
            format!("scene s {{ graph g {{ layout: force, nodes: 0..144, edges: {edges} }} }}");
        let elements = &inspect_at(&source, 0.0)["elements"];
        // The ids are scrambled, so that their order gives no hint.
        let get_position =
            |id| flatten_numbers(&elements[format!("g.node[{}]", id * 7 % 144)]["at"]);
        Vec::from_iter((0..144_usize).map(|id| <[f64; 2]>::try_from(get_position(id)).unwrap()))
    };
    let pairs = || (0..144_usize).flat_map(|a| (0..a).map(move |b| (a, b)));
    let grid = get_positions(
        "[[i * 7 mod 144, (i + 1) * 7 mod 144] for i in 0..144 if i mod 12 < 11] + [[i * 7 mod 144, (i + 12) * 7 mod 144] for i in 0..132]",
    );
    let unit = compute_distance(grid[0], grid[143]) / 11.0_f64.hypot(11.0);
    for (a, b) in pairs() {
        let expected = ((a % 12).abs_diff(b % 12) as f64).hypot((a / 12).abs_diff(b / 12) as f64);
        let ratio = compute_distance(grid[a], grid[b]) / unit / expected;
        assert!((0.6..1.4).contains(&ratio), "{a}, {b}: {ratio}");
    }
    // Packed in a disc, they would span 13 times their spacing.
    let isolated = get_positions("[]");
    let distances =
        Vec::from_iter(pairs().map(|(a, b)| compute_distance(isolated[a], isolated[b])));
    let [min, max] =
        [f64::min, f64::max].map(|select| distances.iter().copied().reduce(select).unwrap());
    assert!(max < 40.0 * min, "{min}..{max}");
}

#[test]
fn a_failed_guard_falls_back_to_the_nearest_ancestor() {
    let source = "machine m { states outer { middle { inner { leaf } } }, near, far
        outer -> far on go; middle -> far on go if false; middle -> near on go; leaf -> far on go if false }
        scene s { script { send m.go } }";
    assert_eq!(inspect_at(source, 0.5)["machines"]["m"]["state"], "near");
}

#[test]
fn wide_records_are_read_in_any_order() {
    let project = TempProject::with_scene(
        "let row = read_csv(\"a.csv\")[0]\nscene s { var text = join([row[name] for name in [\"c\", \"a\", \"d\", \"d\", \"b\"]]) }",
    );
    project.write("a.csv", "a,b,c,d\n1,2,3,4\n");
    assert_eq!(project.run_canal(&["inspect", MAIN]).expect_json()["vars"]["text"], "31442");
}

#[test]
fn each_of_many_edited_texts_keeps_its_translation() {
    let format_text = |verb: &str, i: usize| {
        format!("Sentence {} {verb} about case {}.", 1000 + i, i * 7919 % 10_007)
    };
    let script = String::from_iter(
        (0..200).rev().map(|i| format!("say \"{}\"; wait 3s\n", format_text("is", i))),
    );
    let project = TempProject::with_scene(&format!("scene s {{ script {{ {script} }} }}"));
    let entries =
        (0..200).map(|i| format!("msgid \"{}\"\nmsgstr \"{i}\"\n\n", format_text("was", i)));
    project.write("main.fr.po", String::from_iter(entries));
    project.run_canal(&["translate", MAIN, "--lang", "fr"]).expect_success();
    let catalog = project.read("main.fr.po");
    for i in 0..200 {
        let expected = format!("#, fuzzy\nmsgid \"{}\"\nmsgstr \"{i}\"\n", format_text("is", i));
        assert!(catalog.contains(&expected), "{expected}");
    }
}
