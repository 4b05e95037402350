//! Baselines in rows, the alignment of wrapped lines, the roots of trees, and sizes in a space.

use crate::test_support::*;

fn get_bounds(presentation: &Presentation, element: &str) -> Vec<f64> {
    flatten_numbers(&get_field(presentation, 0.0, element, "bounds"))
}

/// The y of the bottom of each text's first glyph.
fn measure_first_glyphs(body: &str) -> Vec<f64> {
    let bottom = |item| match item {
        Item::Text { block, transform, .. } => {
            Some(transform.transform_rect_bbox(block.glyphs.first()?.bounds()).y0)
        }
        _ => None,
    };
    build_items(&load_scene(body), 0.0, 0).into_iter().filter_map(bottom).collect()
}

#[test]
fn a_row_of_texts_and_formulas_has_one_baseline() {
    // An H stands on its baseline.
    let children =
        "text { content: \"H\", font_size: 20 }; text { content: \"H\\ny\", font_size: 70 }
        math { content: `H^{2^2}` }; math { content: `H_{j_j}`, scale: 2, anchor: top }";
    for layout in ["row {", "grid { columns: 4, align: baseline;"] {
        let bottoms = measure_first_glyphs(&format!("{layout} {children} }}"));
        assert_eq!(bottoms.len(), 4);
        assert!(bottoms.iter().all(|y| (y - bottoms[0]).abs() < 0.1), "{bottoms:?}");
    }
    let centred = measure_first_glyphs(&format!("row {{ align: center; {children} }}"));
    assert!((centred[0] - centred[1]).abs() > 10.0);
}

#[test]
fn align_baseline_applies_to_shapes_and_nested_texts() {
    let body = "row r { align: baseline; rect square { size: 90 }; text { content: \"H\" }
        group { circle { radius: 40 }; text { content: \"H\", at: (0, 9) } } }";
    let bottom = get_bounds(&load_scene(body), "r.square")[1];
    assert!(measure_first_glyphs(body).iter().all(|y| (y - bottom).abs() < 0.1));
    assert_reports("scene s { column { align: baseline } }", "baseline", "no common baseline");
}

#[test]
fn wrapped_lines_follow_the_side_of_their_column() {
    let collect_glyphs = |container: &str, align: &str| {
        let text =
            format!("text {{ content: \"a long first line and more\", wrap: 270, {align} }}");
        match build_items(&load_scene(&format!("{container}; {text} }}")), 0.0, 0).remove(0) {
            Item::Text { block, .. } => block.glyphs.clone(),
            other => panic!("{other:?}"),
        }
    };
    for side in ["left", "center", "right"] {
        let expected = collect_glyphs("group { at: (0, 0)", &format!("align: {side}"));
        assert!(collect_glyphs(&format!("column {{ align: {side}"), "") == expected, "{side}");
        assert!(collect_glyphs("column { align: left", &format!("align: {side}")) == expected);
    }
    assert!(collect_glyphs("column { align: left", "") != collect_glyphs("column { gap: 1", ""));
}

#[test]
fn a_tree_hangs_from_its_root() {
    for (properties, expected) in [
        ("directed: true, nodes: [1, 2, 3, 4], edges: [[2, 1], [3, 1], [4, 2]]", &[1][..]),
        ("directed: true, nodes: [1, 2, 3], edges: [[1, 3], [2, 3], [3, 3]]", &[3]),
        ("directed: true, nodes: [1, 2, 3], edges: [[2, 1], [2, 3]]", &[2]),
        ("directed: true, nodes: [1, 2, 3, 4, 5], edges: [[1, 3], [2, 3], [4, 5]]", &[3, 5]),
        ("directed: true, nodes: [1, 2, 3, 4], edges: [[2, 1], [1, 3], [4, 3]]", &[3]),
        ("directed: true, nodes: [1, 2, 3, 4], edges: [[2, 1], [2, 3], [4, 3]]", &[1]),
        ("nodes: [1, 2, 3], edges: [[2, 1], [1, 3]]", &[1]),
        ("nodes: [1, 2, 3], edges: [[2, 1], [2, 3]]", &[2]),
        ("edges: [[1, 3], [2, 3]]", &[3]),
        ("root: 3, edges: [[1, 2], [1, 3]]", &[3]),
    ] {
        let inspection =
            inspect_end(&load_scene(&format!("graph g {{ layout: tree, {properties} }}")));
        let height = |id: i32| inspection["elements"][format!("g.node[{id}]")]["at"][1].as_f64();
        let top = (1..=5).filter_map(height).reduce(f64::max);
        assert_eq!(
            Vec::from_iter((1..=5).filter(|&id| height(id) == top)),
            expected,
            "{properties}"
        );
    }
    assert_reports("scene s { graph { root: 7, nodes: [1] } }", "7", "no node 7");
    assert_reports("scene s { graph { root: 7, nodes: [7], layout: circle } }", "7", "has no root");
}

#[test]
fn a_scalar_size_or_scale_applies_to_z_in_tweens_and_steps() {
    for (declared, script, halfway, end) in [
        ("size: 1", "tween view.b.size to 2 ease linear", "size: 1.5", "size: 2"),
        (
            "size: 1",
            "tween view.b.scale to (1, 1, 3) ease linear",
            "scale: (1, 1, 2)",
            "scale: (1, 1, 3)",
        ),
        (
            "scale: if on then 3 else (1, 1, 5)",
            "on = true; step 1s ease linear",
            "scale: (2, 2, 4)",
            "scale: 3",
        ),
    ] {
        let load = |properties: &str, script: &str| {
            load_scene(&format!(
                "var on = false\nspace view {{ box b {{ {properties} }} }}\nscript {{ {script} }}"
            ))
        };
        for (seconds, properties) in [(0.5, halfway), (1.0, end)] {
            let actual = get_field(&load(declared, script), seconds, "view.b", "bounds");
            assert_near(&actual, &get_bounds(&load(properties, ""), "view.b"));
        }
    }
}
