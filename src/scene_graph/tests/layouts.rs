//! `row`, `column`, `grid` and `table`.

use kurbo::Shape;

use crate::test_support::*;

fn get_bounds(presentation: &Presentation, seconds: f64, element: &str) -> Json {
    get_field(presentation, seconds, element, "bounds")
}

#[test]
fn a_row_places_its_children_by_gap_align_and_anchor() {
    let presentation = load_scene(
        "row r { gap: 10, align: bottom, anchor: bottom_left
           rect a { size: (40, 20) }; circle b { radius: 30 }; rect c { size: 10, anchor: top, scale: 2 } }
         dot after { at: r.c.top }",
    );
    assert_near(&get_bounds(&presentation, 0.0, "r"), &[0.0, 0.0, 140.0, 60.0]);
    assert_near(&get_bounds(&presentation, 0.0, "r.a"), &[0.0, 0.0, 40.0, 20.0]);
    assert_near(&get_bounds(&presentation, 0.0, "r.b"), &[50.0, 0.0, 110.0, 60.0]);
    assert_near(&get_bounds(&presentation, 0.0, "r.c"), &[120.0, 0.0, 140.0, 20.0]);
    assert_near(&get_field(&presentation, 0.0, "after", "at"), &[130.0, 20.0]);
}

#[test]
fn grids_and_nested_layouts_fit_what_is_in_them() {
    let presentation = load_scene(
        "column c { gap: 0, align: left, anchor: top_left
           grid g { gap: (2, 4), columns: 2; for i in 1..=3 { rect r { size: 10 * i } } }
           row empty {}
           group last { rect { at: (500, 500), size: 10 } } }",
    );
    assert_near(&get_bounds(&presentation, 0.0, "c.g"), &[0.0, -54.0, 52.0, 0.0]);
    assert_near(&get_bounds(&presentation, 0.0, "c.g.r[0]"), &[10.0, -15.0, 20.0, -5.0]);
    assert_near(&get_bounds(&presentation, 0.0, "c.last"), &[0.0, -64.0, 10.0, -54.0]);
}

#[test]
fn offsets_motions_and_effects_move_no_sibling() {
    let presentation = load_scene(
        "motion away { duration: 1s; at 100% { translate: (100, 0), scale: 3 } }
         row r { gap: 0
           rect a { size: 20, at: (0, 5), offset: (1, 0) }
           group b { rect inner { size: 20, motion: away } }
           rect c { size: 20 }
           rect d { size: 20 }
           arrow { from: a, to: d } }
         script { wait 1s; show r.c by grow }",
    );
    for seconds in [0.0, 0.5, 1.5, 2.0] {
        assert_near(&get_field(&presentation, seconds, "r.a", "at"), &[-29.0, 5.0]);
        assert_near(&get_field(&presentation, seconds, "r.d", "at"), &[30.0, 0.0]);
    }
}

#[test]
fn children_slide_when_a_step_reorders_them() {
    let presentation = load_scene(
        "var xs = [1, 2, 3]
         row r { gap: 0, anchor: left; for x in xs key x { rect b { size: 100 } } }
         script { xs = [3, 2, 1, 4]; step 1s ease linear }",
    );
    assert_near(&get_field(&presentation, 0.25, "r.b[1]", "at"), &[100.0, 0.0]);
    assert_near(&get_field(&presentation, 0.25, "r.b[4]", "at"), &[350.0, 0.0]);
}

#[test]
fn in_a_plot_a_layout_and_its_children_are_in_data_units() {
    // A unit is 100 pixels across and 10 up.
    let presentation = load_scene(
        "plot p { x: 0..8, y: 0..40, size: (800, 400), anchor: bottom_left, axes: false
           row bars { at: (1, 0), anchor: bottom_left, align: bottom, gap: 0.5
             rect a { size: (1, 10) }
             rect b { size: (2, 30), at: (0, 1) }
             column c { gap: 2; dot d { radius: 5 }; rect e { size: (0.5, 4) } } }
           row marks { at: (6, 30), anchor: left, scale: 2, origin: (0, 0); dot f {}; dot g {} }
           dot top { at: bars.b.top } }",
    );
    assert_near(&get_bounds(&presentation, 0.0, "p.bars"), &[100.0, 0.0, 550.0, 300.0]);
    assert_near(&get_bounds(&presentation, 0.0, "p.bars.a"), &[100.0, 0.0, 200.0, 100.0]);
    assert_near(&get_bounds(&presentation, 0.0, "p.bars.b"), &[250.0, 10.0, 450.0, 310.0]);
    assert_near(&get_bounds(&presentation, 0.0, "p.bars.c.d"), &[520.0, 60.0, 530.0, 70.0]);
    assert_near(&get_bounds(&presentation, 0.0, "p.bars.c.e"), &[500.0, 0.0, 550.0, 40.0]);
    assert_near(&get_field(&presentation, 0.0, "p.top", "at"), &[350.0, 310.0]);
    // Dots of 12 pixels with the default gap of 16, all doubled.
    assert_near(&get_bounds(&presentation, 0.0, "p.marks.g"), &[656.0, 288.0, 680.0, 312.0]);
}

#[test]
fn operation_count_is_linear_in_the_child_count() {
    let count_operations = |count: usize| {
        let presentation = load_scene(&format!(
            "grid {{ for i in 0..{count} {{ row {{ dot {{}}; dot {{}} }} }} }}"
        ));
        count_frame_operations(&presentation)
    };
    assert!(count_operations(2000) < 11 * count_operations(200));
}

#[test]
fn a_table_localises_numbers_and_aligns_their_decimal_separators() {
    let presentation = load_source(
        "languages en, de
         scene s { table t { header: [{ en \"Town\" de \"Stadt\" }, \"km\"]
           rows: [[\"Amsterdam\", 7], [\"Ulm\", 1207], [\"`x^2`\", 7.25], [none]] } }",
    );
    let elements = &inspect_in_language(&presentation, 0.0, 1)["elements"];
    assert_eq!(elements["t.heading[0]"]["content"], "Stadt");
    assert_eq!(elements["t.cell[2][1]"]["content"], "7,25");
    assert_eq!(elements["t.cell[2][0]"]["content"], "`x^2`");
    let side = |cell: &str, side: usize| elements[format!("t.cell{cell}")]["bounds"][side].clone();
    assert_near(&side("[0][1]", 2), &flatten_numbers(&side("[1][1]", 2)));
    assert_near(&side("[0][1]", 0), &flatten_numbers(&side("[2][1]", 0)));
    assert_near(&side("[0][0]", 0), &flatten_numbers(&side("[1][0]", 0)));
}

#[test]
fn a_highlight_moves_in_a_step() {
    let presentation = load_scene(
        "var i = 0
         table t { rows: [[1, 2], [3, 4], [5, 6]], highlight: (i, 1) }
         script { i = 2; step 1s; i = 3; wait 1s }",
    );
    let is_blue = |(_, fill): &(_, Colour)| fill.0[2] > fill.0[0] + 0.3;
    let find_highlight = |seconds| build_shapes(&presentation, seconds).into_iter().find(is_blue);
    let centre = find_highlight(0.5).unwrap().0.bounding_box().center();
    assert_near(&get_field(&presentation, 0.5, "t.cell[1][1]", "at"), &[centre.x, centre.y]);
    assert!(find_highlight(1.5).is_none());
}

#[test]
fn bad_values_are_errors_at_their_property() {
    for (body, span_text, message_part) in [
        ("grid { columns: 0 }", "0", "at least 1 column"),
        ("grid { columns: 1.5 }", "1.5", "whole number"),
        ("table { rows: 3 }", "3", "a list of rows"),
        ("table { rows: [1, 2] }", "[1, 2]", "a list of values"),
        ("table { rows: [[1]], header: 2 }", "2", "a list of headings"),
        ("table { rows: [[1]], highlight: \"a\" }", "\"a\"", "a row's index"),
    ] {
        assert_reports(&format!("scene s {{ {body} }}"), span_text, message_part);
    }
}
