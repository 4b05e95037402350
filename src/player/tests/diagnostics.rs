use crate::test_support::*;

#[track_caller]
fn assert_in_scene(cases: &[(&str, &str, &str)]) {
    for (body, span_text, message_part) in cases {
        let machine = "machine door { var leaf: shut | ajar = shut\n event open { require leaf == shut else \"It is open.\"; leaf = ajar }; final true }";
        assert_reports(
            &format!("{machine}\nchoices other\nscene s {{\n{body}\n}}"),
            span_text,
            message_part,
        );
    }
}

#[test]
fn unknown_names_get_suggestions() {
    assert_in_scene(&[
        ("cirlce {}", "cirlce", "`circle`"),
        ("circle { raduis: 4 }", "raduis", "`radius`"),
        ("circle { color: red }", "color", "`fill`"),
        ("circle { fill: tomatoe }", "tomatoe", "`tomato`"),
        ("rect { anchor: botom }", "botom", "`bottom`"),
        ("var count = 1\nlet b = cuont", "cuont", "`count`"),
        ("circle ball {}\nscript { show bal }", "bal", "`ball`"),
        ("circle ball {}\nscript { tween ball.radus to 1 }", "radus", "`radius`"),
        ("circle ball {}\ndot { at: ball.tpo }", "tpo", "`top`"),
        ("script { send door.opne }", "opne", "`open`"),
        ("let a = door.leaf == ajra", "ajra", "`ajar`"),
        ("let a = door.leaf == \"ajar\"", "\"ajar\"", "quotes"),
        ("let a = door.leaf == other", "other", "`shut` or `ajar`"),
        ("component C(size) { dot {} }\nC { sise: 1 }", "sise", "`size`"),
    ]);
}

#[test]
fn times_and_angles_need_their_units() {
    assert_in_scene(&[
        ("rect { rotate: 90 }", "90", "`90deg`"),
        ("rect { rotate: if true then -45 else 0 }", "-45", "`45deg`"),
        ("script { wait 2 }", "2", "`2s`"),
        ("script { step 90deg }", "90deg", "a time"),
        ("motion m { at 50 { rotate: 1deg } }", "50", "`50s`"),
    ]);
}

#[test]
fn effects_belong_in_scripts() {
    assert_in_scene(&[
        ("var n = 0\nfn f() { n = 1 }", "n", "only a script"),
        ("let n = 0\nscript { n = 1 }", "n", "`var`"),
        ("proc p() {}\ndot { at: p() }", "p", "script"),
        ("fn f() { wait 1s }", "wait 1s", "only a script"),
        ("script { door.leaf = ajar }", "door", "send"),
        ("var xs = [2, 1]\nscript { sort(xs) }", "sort(xs)", "xs = sort(xs)"),
        ("script { var n = 0; tween n to 1 }", "n", "scene"),
    ]);
    assert_reports(
        "component C { dot { at: (x, 0) } }\nscene s { var x = 1; C {} }",
        "x",
        "parameter",
    );
    assert_reports(
        "var n = 1\nmachine m { var on: bool\n event e { on = n > 0 } }",
        "n",
        "machines' variables",
    );
}

#[test]
fn runtime_errors_have_the_right_span() {
    assert_in_scene(&[
        ("var xs = [1]\nscript { say xs[3] }", "xs[3]", "from 0 to 0"),
        ("var m = [1: 2]\nscript { say m[5] }", "m[5]", "no key 5"),
        (
            "var x = 1\ndot { at: (sqrt(x), 0) }\nscript { wait 1s; x = -1; wait 1s }",
            "(sqrt(x), 0)",
            "NaN",
        ),
        ("var n = 1\nlet a = b + n\nlet b = a\ndot { radius: a }", "a", "itself"),
        ("dot { at: later.top }\ndot later {}", "top", "earlier"),
        ("script { send door.open; send door.open }", "send door.open", "It is open."),
        (
            "script { send door.open; reach door.leaf == shut }",
            "reach door.leaf == shut",
            "no sequence",
        ),
        ("text { content: \"{0 / 0}\" }", "\"{0 / 0}\"", "NaN"),
        ("var n = 1\ndot { drag: n }", "n", "slider"),
        ("motion m { at 1s {} }\ndot { motion: m while time > 1 }", "time > 1", "`time`"),
        ("script { wait -1s }", "-1s", "negative"),
        ("path { d: \"nonsense\" }", "\"nonsense\"", "SVG path"),
        ("for i in 0..2 { dot d {} }\nscript { show d[5] }", "show d[5]", "never has"),
    ]);
}

#[test]
fn independent_errors_are_all_reported() {
    let reported = collect_diagnostics(
        "let a = (1 +)\nlet b = a + nope\nscene s { rect { rotate: 9, fil: red } }",
    );
    assert_eq!(reported.len(), 4, "{reported:#?}");
}

#[test]
fn text_that_leaves_the_stage_is_a_warning_in_its_language() {
    let file = "languages en, de\nscene s { text t { at: (560, 0), content: { en \"Gate\" de \"Schleusenobertorflügel\" } } }";
    assert_reports(file, "text t", "leaves the stage in `de`");
    assert_reports("scene s { text { content: \"\\u{10FFF0}\" } }", "\"\\u{10FFF0}\"", "U+10FFF0");
}

#[test]
fn carriage_returns_are_normalised_or_reported() {
    assert_reports("// A comment\rscene s {}\r", "\r", "CR");
    assert_eq!(inspect_end(&load_scene("var v = `  \r\n  a\r\n  `"))["vars"]["v"], "a\n");
}

#[test]
fn a_duplicate_key_field_or_case_is_reported_at_the_second() {
    assert_in_scene(&[
        ("let a = [1: 0, 2: 0, 1.0: 0]", "1.0", "key is given twice"),
        ("let a = [\"A\": 0, \"\\u{41}\": 0]", "\"\\u{41}\"", "key is given twice"),
        ("let a = [other: 0, \"other\": 1, other: 2]", "other", "key is given twice"),
        ("let a = { lo: 0, lo: 1 }", "lo", "twice"),
        ("let a = match 1 { 1: 2, 1.0: 3 }", "1.0", "case is given twice"),
    ]);
}

#[test]
fn the_second_of_equal_keys_cannot_be_named() {
    let body = "for v in [7, 7] key v { dot bar {} }\nscript { hide bar[7#2] }";
    assert_in_scene(&[(body, "#", "a `key` of its own")]);
}
