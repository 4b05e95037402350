//! Themes, as a scene reads them and as they are drawn.

use color::{LinearSrgb, Oklab, OpaqueColor, Srgb};
use serde_json::{Value, json};

use crate::support::{MAIN, TempProject, run_canal_on};

const THEMES: [&str; 3] = ["light", "dark", "paper"];

/// The value of `expression` in a file that starts with `header`.
fn evaluate(header: &str, expression: &str, options: &[&str]) -> Value {
    let scene = format!("{header}\nscene s {{ var result = {expression} }}");
    run_canal_on(&scene, "inspect", options).expect_json()["vars"]["result"].clone()
}

fn parse_colour(hex: &Value) -> OpaqueColor<Srgb> {
    color::parse_color(hex.as_str().unwrap()).unwrap().to_alpha_color().discard_alpha()
}

fn compute_contrast(first: &Value, second: &Value) -> f32 {
    let [a, b] = [first, second].map(|hex| parse_colour(hex).relative_luminance() + 0.05);
    a.max(b) / a.min(b)
}

#[test]
fn named_colours_are_legible_in_each_theme_and_on_a_lone_background() {
    let themes = THEMES.map(|name| format!("theme: {name}"));
    let others = [
        "background: black",
        "background: #10141c",
        "theme: { background: #001030 }",
        "theme: dark, background: white",
    ];
    for settings in themes.iter().map(String::as_str).chain(others) {
        let theme = evaluate(&format!("stage {{ {settings} }}"), "theme", &[]);
        for name in ["foreground", "muted", "primary", "secondary", "accent", "success", "error"] {
            assert!(
                compute_contrast(&theme[name], &theme["background"]) >= 4.5,
                "{settings}: {name}"
            );
        }
        for colour in theme["palette"].as_array().unwrap() {
            assert!(compute_contrast(colour, &theme["background"]) >= 3.0, "{settings}: {colour}");
        }
    }
}

#[test]
fn palettes_stay_distinct_for_dichromats() {
    // Normal vision, protanopia, deuteranopia and tritanopia in linear RGB (Machado et al., 2009).
    let simulations: [[[f32; 3]; 3]; 4] = [
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
    ];
    for name in THEMES {
        let palette = evaluate("", "theme.palette", &["--theme", name]);
        for matrix in simulations {
            let perceived = Vec::from_iter(palette.as_array().unwrap().iter().map(|hex| {
                let [r, g, b] = parse_colour(hex).convert::<LinearSrgb>().components;
                let linear =
                    matrix.map(|row| (row[0] * r + row[1] * g + row[2] * b).clamp(0.0, 1.0));
                OpaqueColor::<LinearSrgb>::new(linear).convert::<Oklab>()
            }));
            for (index, colour) in perceived.iter().enumerate() {
                // About three times the smallest noticeable difference in Oklab.
                assert!(
                    perceived[..index].iter().all(|other| colour.difference(*other) > 0.06),
                    "{name}: {index}"
                );
            }
        }
    }
}

#[test]
fn the_palette_wraps_wherever_it_is_stored_and_other_lists_do_not() {
    let header =
        "stage { theme: { palette: [red, blue] } }\nlet kept = theme.palette\nvar copy = kept";
    let actual = evaluate(header, "[theme.palette[5], kept[-4], copy[2], len(kept)]", &[]);
    assert_eq!(actual, json!(["#0000ff", "#ff0000", "#ff0000", 2]));
    run_canal_on("scene s { var c = [#f00, #00f][2] }", "inspect", &[])
        .assert_failure(1, "no item 2");
}

#[test]
fn a_record_overrides_its_base_and_the_option_overrides_the_record() {
    let header = "stage { theme: { base: dark, primary: teal, accent: theme.error } }";
    let (theme, dark) =
        (evaluate(header, "theme", &[]), evaluate("", "theme", &["--theme", "dark"]));
    assert_eq!(theme["primary"], "#008080");
    assert_eq!((&theme["background"], &theme["accent"]), (&dark["background"], &dark["error"]));
    assert_eq!(
        evaluate(header, "theme", &["--theme", "paper"]),
        evaluate("stage { theme: paper }", "theme", &[])
    );
}

#[test]
fn a_constant_that_the_stage_reads_has_the_final_theme() {
    let header = "let ink = theme.foreground\nstage { background: black, captions: { fill: ink } }";
    assert_eq!(
        evaluate(header, "[ink == theme.foreground, theme.background]", &[]),
        json!([true, "#000000"])
    );
}

#[test]
fn declared_names_keep_their_meaning() {
    let paper = evaluate("", "theme.background", &["--theme", "paper"]);
    for setting in ["paper", "{ base: paper }"] {
        let header = format!("let paper = #123456\nstage {{ theme: {setting} }}");
        assert_eq!(evaluate(&header, "[paper, theme.background]", &[]), json!(["#123456", paper]));
    }
    assert_eq!(
        evaluate("let dark = { muted: #f00 }\nstage { theme: dark }", "theme.muted", &[]),
        "#ff0000"
    );
    assert_eq!(evaluate("let theme = { primary: 3 }", "theme.primary", &[]), 3.0);
    let elements = "scene s { circle light {}; circle theme {}; for e in [light, theme] { circle { at: e.top } } }";
    run_canal_on(elements, "check", &[]).expect_success();
}

#[test]
fn invalid_themes_are_errors() {
    for (theme, message) in [
        ("drak", "dark"),
        ("{ base: 3 }", "`light`"),
        ("{ primery: red }", "no property `primery`"),
        ("{ palette: [] }", "one or more colours"),
        ("{ font_size: -1 }", "negative"),
    ] {
        run_canal_on(&format!("stage {{ theme: {theme} }}\nscene s {{}}"), "inspect", &[])
            .assert_failure(1, message);
    }
    run_canal_on("scene s {}", "inspect", &["--theme", "neon"])
        .assert_failure(2, "light, dark, paper");
}

#[test]
fn an_option_that_the_background_hides_is_reported() {
    let output =
        run_canal_on("stage { background: white }\nscene s {}", "inspect", &["--theme", "dark"]);
    assert!(output.stderr.contains("hides `--theme dark`"), "{output:?}");
}

#[test]
fn defaults_are_drawn_from_the_theme() {
    let project = TempProject::with_scene(
        r#"stage { theme: { background: #102030, foreground: #ffeedd, surface: #203040, primary: #aabb00, thickness: 7 } }
        scene s { var v = 0.5; circle {}; slider { value: v, over: 0..1 }; script { say "Hello"; wait 1s } }"#,
    );
    project.run_canal(&["render", MAIN, "--at", "0.5s", "-o", "out.svg"]).expect_success();
    let svg = project.read("out.svg");
    for expected in ["#102030", "stroke=\"#ffeedd\"", "#203040", "#aabb00", "stroke-width=\"7\""] {
        assert!(svg.contains(expected), "{expected}");
    }
}
