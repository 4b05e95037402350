//! Numbers and graphemes in texts, and the help for values of the wrong kind.

use crate::test_support::*;

fn print_text(literal: &str) -> Json {
    get_field(&load_scene(&format!("text a {{ content: {literal} }}")), 0.0, "a", "content")
}

#[test]
fn placeholders_follow_their_formats() {
    assert_eq!(print_text(r#""{6.674e-11} {6.022e23}""#), "6.674·10⁻¹¹ 6.022·10²³");
    assert_eq!(print_text(r#""{2.5:.0} {1 / 8:.2} {5:02} {5:2}""#), "3 0.13 05  5");
    assert_eq!(print_text(r#""{2:+.1} {0.256:.1%} {1234.5:.2e}""#), "+2.0 25.6% 1.23·10³");
}

#[test]
fn trigonometric_zeros_are_exact() {
    let zeros =
        r#""{cos(90deg)} {sin(pi)} {tan(-7 * pi)} {polar(2, 270deg)} {derivative(sin, pi / 2)}""#;
    assert_eq!(print_text(zeros), "0 0 0 (0, -2) 0");
    assert_eq!(print_text(r#""{sin(1e-20)}""#), "1·10⁻²⁰");
}

#[test]
fn grouping_localizes_an_untranslated_text() {
    let source = r#"languages en, de
        scene s { text a { content: "{1234567.5:,} {0.5}" } }"#;
    for (language, expected) in [(0, "1,234,567.5 0.5"), (1, "1.234.567,5 0,5")] {
        let inspection = inspect_in_language(&load_source(source), 0.0, language);
        assert_eq!(inspection["elements"]["a"]["content"], expected);
    }
}

#[test]
fn a_power_of_ten_typesets_in_maths_and_text_mode() {
    assert_eq!(print_text(r#""`\val{6.674e-11}`""#), r"`{6.674\cdot 10^{-11}}`");
    let source = r"languages fr
        scene s { math { content: `\val{2e-9}^2 \text{is \val{2e-9}} \val{0.5:%} \val{12345:,}` } }";
    assert_eq!(collect_diagnostics(source), [""; 0]);
}

#[test]
fn text_operations_keep_graphemes_whole() {
    let operations = r#""{len("ok👍🏽")} {chars("ok👍🏽")[2]} {reverse("e\u{301}🇩🇪")} {"a👍🏽b"[1..3]}""#;
    assert_eq!(print_text(operations), "3 👍🏽 🇩🇪e\u{301} 👍🏽b");
}

#[test]
fn a_tuple_of_other_values_suggests_a_record() {
    let source = r#"scene s { for p in [("a", red)] { text { content: p.x } } }"#;
    assert_reports(source, r#"("a", red)"#, "write a record");
}

#[test]
fn using_a_data_file_is_one_error() {
    let files = MemoryFiles::default()
        .with(MAIN, "use \"marks.csv\"\nscene s { circle {} }")
        .with("marks.csv", "name,mark\nAda,1\nBo,2\n");
    let (_, diagnostics) = check_files(Arc::new(files));
    let [error] = &diagnostics[..] else { panic!("{diagnostics:?}") };
    assert!(error.help.as_ref().is_some_and(|help| help.contains("read_csv")));
}
