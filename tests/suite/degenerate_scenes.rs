//! Scenes that once made Canal or one of its libraries panic, hang or exhaust memory.

use crate::support::{MAIN, TempProject, render_still, run_canal_on};

#[track_caller]
fn assert_renders(entries: &str) {
    render_still(&format!("scene s {{ {entries} }}"), "0", "64x36");
}

#[test]
fn coincident_curves_combine() {
    let unions = format!(
        "{}dot {{ radius: 300 }}{}",
        "union { dot { radius: 300 }; ".repeat(90),
        "}".repeat(90)
    );
    let source = format!("scene s {{ difference {{ fill: #f00; {unions} }} }}");
    let still = render_still(&source, "0", "128x72");
    // The disc has a radius of 30 pixels.
    assert_eq!([64, 90].map(|x| still.get_pixel(x, 36).0), [[255, 0, 0, 255]; 2]);
    assert_ne!(still.get_pixel(98, 36).0, [255, 0, 0, 255]);
}

#[test]
fn a_curve_without_extent_is_measured_at_once() {
    assert_renders(
        "for i in 1..300 { circle c { at: (i / 7, 0.3), radius: 0 }; dot { at: point_at(c, 0.5) } }",
    );
}

#[test]
fn a_long_kerned_word_wraps() {
    assert_renders(r#"text { content: join(["W" for i in 0..30000]), wrap: 50 }"#);
}

#[test]
fn a_tapered_outline_counts_against_the_limit_on_work() {
    let points = "[(random(i), random(-i)) * 600 for i in 0..60000]";
    let source =
        format!("scene s {{ spline {{ points: {points}, thickness: [1, 9], scale: 99 }} }}");
    run_canal_on(&source, "check", &[]).assert_failure(1, "limit on work");
}

#[test]
fn a_line_with_many_marks_is_scheduled() {
    let text = String::from_iter((0..20_000).map(|index| format!(r"a \mark{{m{index}}}")));
    let source = format!(r#"scene s {{ script {{ narrate "{text}" }} }}"#);
    let inspection = run_canal_on(&source, "inspect", &["--at", "0"]).expect_json();
    assert_eq!(inspection["narration"]["source"], "estimate");
}

#[test]
fn empty_moves_have_a_limit() {
    let arrows = "p -> q on \"\"\n".repeat(50_001);
    run_canal_on(&format!("machine m {{ nondeterministic; states p, q\n{arrows} }}"), "check", &[])
        .assert_failure(1, "50000 empty moves");
}

#[test]
fn a_shape_beyond_single_precision_still_covers_a_pdf_page() {
    let project = TempProject::with_scene("scene s { rect { size: 50, scale: 1e40, fill: #f00 } }");
    project.run_canal(&["render", MAIN, "-o", "a.pdf"]).expect_success();
    let arguments = ["-png", "-singlefile", "-scale-to", "32", "a.pdf", "page"];
    assert!(project.command("pdftoppm", &arguments).status().unwrap().success());
    let page = image::open(project.path("page.png")).unwrap().into_rgb8();
    // pdftoppm rounds down when it scales an image.
    assert!(matches!(page.get_pixel(16, 9).0, [254..=255, 0, 0]), "{:?}", page.get_pixel(16, 9));
}

#[test]
fn a_denormal_corner_radius_has_an_outline() {
    assert_renders("rect { corner: 1e-320, drawn: 0.5 }");
}

#[test]
fn an_arc_of_a_huge_radius_counts_against_the_limit_on_work() {
    for element in ["ring { radius: 1e100 }", r#"path { d: "M 0 0 A 1e99 1e99 0 1 0 1e99 0" }"#] {
        run_canal_on(&format!("scene s {{ {element} }}"), "check", &[])
            .assert_failure(1, "limit on work");
    }
}
