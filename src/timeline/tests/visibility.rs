//! Which elements start hidden, and how `show` and `step` treat opacity, delays and branches.

use crate::test_support::*;

fn list_visible(presentation: &Presentation, seconds: f64) -> String {
    let inspection = inspect_at(presentation, seconds);
    Vec::from_iter(inspection["elements"].as_object().unwrap().keys().cloned()).join(" ")
}

#[test]
fn source_order_decides_what_starts_hidden() {
    for (script, expected) in [
        ("if wrong { show a }", "b d[0] d[1] d[2]"),
        ("if wrong { show a }; hide a", "b d[0] d[1] d[2]"),
        ("if wrong { hide a }; show a", "a b d[0] d[1] d[2]"),
        ("if wrong { morph a into b }", "a d[0] d[1] d[2]"),
        ("if wrong { reveal(b) }", "a d[0] d[1] d[2]"),
        ("if wrong { together { for e in [a, b] { show e } } }", "d[0] d[1] d[2]"),
        ("for i in 0..2 { if wrong { show d[i] } }", "a b d[2]"),
        ("if wrong { show d[k] }", "a b"),
        ("show d[k]", "a b d[0] d[2]"),
        ("hide d[k]; show d", "a b d[1]"),
        ("var i = 0; while i < 2 { hide d[i]; i += 1 }; show d", "a b d[0] d[1]"),
        ("hide_from(0); show d", "a b d[0] d[1]"),
        ("toggle(a, false); toggle(b, true)", "a d[0] d[1] d[2]"),
    ] {
        let presentation = load_scene(&format!(
            "var wrong = false; var k = 1
            dot a {{}}; dot b {{}}; for i in 0..3 {{ dot d {{}} }}
            proc hide_from(i) {{ if i < 2 {{ hide d[i]; hide_from(i + 1) }} }}
            proc reveal(e) {{ show e }}
            proc toggle(e, is_on) {{ if is_on {{ show e }} else {{ hide e }} }}
            script {{ wait 1s; {script} }}"
        ));
        assert_eq!(list_visible(&presentation, 0.5), expected, "{script}");
    }
}

#[test]
fn a_later_scene_hides_what_it_shows() {
    let source =
        "scene a { var k = 1; dot answer {}; for i in 0..2 { dot d {} }; script { wait 1s } }
        scene b continues a { dot own {}; script { wait 1s } }
        scene c continues b { script { show answer, d[k] } }
        scene e continues a { dot own {}; script { wait 1s; show own } }";
    let whole = load_source(source);
    assert_eq!(list_visible(&whole, 0.5), "d[0]");
    assert_eq!(list_visible(&whole, 1.5), "d[0] own");
    assert_eq!(list_visible(&whole, 2.9), "answer d[0] d[1] own");
    assert_eq!(list_visible(&whole, 3.5), "d[0]");
    let selection = Selection { scene: Some("a".into()), ..Selection::default() };
    assert_eq!(list_visible(&load_selection(source, &selection), 0.5), "d[0]");
    assert_eq!(collect_diagnostics(source), [""; 0]);
}

#[test]
fn show_ends_visible() {
    for (body, expected) in [
        ("dot d { opacity: 0 }; script { show d ease linear }", [0.5, 1.0]),
        ("dot d { opacity: 0.4 }; script { show d ease linear }", [0.2, 0.4]),
        (
            "dot d {}; script { show d over 0s; tween d.opacity to 0 over 0s; show d ease linear }",
            [0.5, 1.0],
        ),
        (
            "dot d { opacity: 0 }; script { show d over 0s; tween d.opacity to 0.5 ease linear }",
            [0.75, 0.5],
        ),
        ("var o = 0; dot d { opacity: o }; script { show d over 0s; wait 1s }", [0.0, 0.0]),
    ] {
        let presentation = load_scene(body);
        for (seconds, opacity) in [0.5, 1.0].into_iter().zip(expected) {
            assert_near(&get_field(&presentation, seconds, "d", "opacity"), &[opacity]);
        }
    }
}

#[test]
fn children_enter_after_their_delays() {
    let group = "group g { for i in 0..3 { dot d { delay: i * 0.5s } } }";
    for body in [
        format!("{group}; script {{ show g over 2s ease linear }}"),
        format!("{group}; script {{ show g.d over 2s ease linear }}"),
        format!("var on = false; if on {{ {group} }}; script {{ on = true; step 2s ease linear }}"),
    ] {
        let presentation = load_scene(&body);
        for (path, opacity) in [("g.d[0]", 0.625), ("g.d[1]", 0.5), ("g.d[2]", 0.25)] {
            assert_near(&get_field(&presentation, 1.25, path, "opacity"), &[opacity]);
        }
    }
}

#[test]
fn a_step_blends_sibling_assignments() {
    for statements in [
        "x = 100; step 1s ease linear",
        "step 1s ease linear; x = 100",
        "together { x = 100 }; sequence { step 1s ease linear }",
    ] {
        let body =
            format!("var x = 0; dot d {{ at: (x, 0) }}; script {{ together {{ {statements} }} }}");
        assert_near(&get_field(&load_scene(&body), 0.25, "d", "at"), &[25.0, 0.0]);
    }
}
