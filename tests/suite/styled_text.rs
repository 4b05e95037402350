//! Styled spans, named parts, fonts and macros.

use serde_json::Value;

use crate::support::{MAIN, TempProject, run_canal_on};

fn inspect_elements(body: &str) -> Value {
    run_canal_on(&format!("scene s {{\n{body}\n}}"), "inspect", &[]).expect_json()["elements"]
        .clone()
}

fn get_bounds(elements: &Value, name: &str) -> [f64; 4] {
    std::array::from_fn(|index| elements[name]["bounds"][index].as_f64().unwrap())
}

fn render(project: &TempProject, output_name: &str, options: &[&str]) -> Vec<u8> {
    project.run_canal(&[&["render", MAIN, "-o", output_name], options].concat()).expect_success();
    std::fs::read(project.path(output_name)).unwrap()
}

/// The pixels of a text with these `properties`.
fn render_text(properties: &str) -> Vec<u8> {
    let scene = format!("stage {{ size: (300, 100) }}\nscene s {{ text {{ {properties} }} }}");
    render(&TempProject::with_scene(&scene), "out.png", &[])
}

#[test]
fn a_span_looks_like_the_property_of_the_same_meaning() {
    let plain = render_text(r#"content: "fast 1""#);
    for (span, properties) in [
        (r"\textbf{fast 1}", "weight: bold"),
        (r"\textit{fast {1}}", "font_style: italic"),
        (r"\emph{\textbf{fast 1}}", "font_style: italic, weight: bold"),
        (r"\texttt{fast 1}", r#"font: "monospace""#),
        (r"\textcolor{red}{fast 1}", "fill: red"),
        (r"\textcolor{red}{\textcolor{\val{theme.primary}}{fast 1}}", "fill: theme.primary"),
    ] {
        let actual = render_text(&format!("content: \"{span}\""));
        assert!(actual == render_text(&format!("content: \"fast 1\", {properties}")), "{span}");
        assert!(actual != plain, "{span}");
    }
    assert!(render_text(r#"content: "\emph{fast 1}", font_style: italic"#) == plain);
    assert!(render_text(r#"content: "\part{a}{fa\part{b}{st}} 1""#) == plain);
}

#[test]
fn spans_survive_text_functions_and_become_latex_in_a_formula() {
    let expected = render_text(r#"content: "SS\textbf{SS}A""#);
    assert!(render_text(r#"content: to_upper("ß\textbf{ß}a")"#) == expected);
    assert!(render_text(r#"content: split("x,SS\textbf{SS}A", ",")[1]"#) == expected);
    let elements = inspect_elements(r#"math m { content: "\part{p}{\textbf{a}`x`}b" }"#);
    assert_eq!(elements["m"]["content"], r"\part{p}{\textbf{a}x}b");
    run_canal_on(r#"scene s { code { content: "\emph{a}" } }"#, "inspect", &[])
        .assert_failure(1, "cannot hold styled spans");
}

#[test]
fn italic_is_a_face_of_its_own() {
    // Slanting the upright face would keep its advances.
    let elements =
        inspect_elements(r#"text a { content: "affair" }; text b { content: "\textit{affair}" }"#);
    assert!((get_bounds(&elements, "a")[2] - get_bounds(&elements, "b")[2]).abs() > 0.2);
}

#[test]
fn scripts_are_smaller_and_shifted_and_an_underline_lies_below() {
    let elements = inspect_elements(
        r#"text t { content: "\part{base}{H}\textsuperscript{\part{up}{H}}\textsubscript{\part{down}{H}} \part{rule}{\underline{H}}" }
           text plain { content: "H" }"#,
    );
    let [base, up, down, rule] =
        ["t.base", "t.up", "t.down", "t.rule"].map(|name| get_bounds(&elements, name));
    assert!(((up[3] - up[1]) / (base[3] - base[1]) - 0.7).abs() < 1e-3);
    assert!(up[1] > base[1] + 5.0 && down[1] < base[1] - 2.0 && rule[1] < base[1] - 2.0);
    assert!((get_bounds(&elements, "t")[3] - get_bounds(&elements, "plain")[3]).abs() < 1e-3);
}

#[test]
fn parts_follow_wrapping_and_the_anchor_even_in_a_plot() {
    let text = r#"text t { content: "\part{first}{HHH} HH \part{last}{HHH}", wrap: 130, anchor: top_left }"#;
    for (body, prefix) in
        [(text.into(), ""), (format!("plot p {{ x: -1..1, y: -1..1; {text} }}"), "p.")]
    {
        let elements = inspect_elements(&body);
        let [whole, first, last] = ["t", "t.first", "t.last"]
            .map(|name| get_bounds(&elements, &format!("{prefix}{name}")));
        assert!((0.0..4.0).contains(&(first[0] - whole[0])) && (first[0] - last[0]).abs() < 1e-3);
        assert!((first[1] - last[1] - 28.0 * 1.25).abs() < 1e-3);
    }
    run_canal_on(
        r#"scene s { text t { content: "\part{a}{x}" }; script { hide t.b } }"#,
        "check",
        &[],
    )
    .assert_failure(1, "has no `b`");
}

#[test]
fn line_height_is_inherited_and_multiplies_the_font_size() {
    let elements = inspect_elements(
        r#"group g { line_height: 2; text t { content: "a\nb\nc", font_size: 20 } }"#,
    );
    let [_, bottom, _, top] = get_bounds(&elements, "g.t");
    assert!((top - bottom - 120.0).abs() < 1e-3);
}

#[test]
fn commands_are_absent_from_inspect_subtitles_and_svg_labels() {
    let project = TempProject::with_scene(
        r#"scene s {
            let name = "\textbf{big {1 + 1}}"
            var length = len(name)
            text t { content: "A \emph{{name}} " + "\textcolor{#f80}{one}" }
            script { narrate "\textbf{Say \mark{m}\spoken{\textit{2}}{two}} now." { wait until m } }
        }"#,
    );
    let state = project.run_canal(&["inspect", MAIN, "--at", "0.1s"]).expect_json();
    assert_eq!(state["elements"]["t"]["content"], "A big 2 one");
    assert_eq!(
        (state["caption"].as_str(), state["vars"]["length"].as_u64()),
        (Some("Say 2 now."), Some(5))
    );
    let [subtitles, svg] =
        ["out.srt", "out.svg"].map(|name| String::from_utf8(render(&project, name, &[])).unwrap());
    assert!(subtitles.contains("\nSay 2 now.\n"), "{subtitles}");
    assert!(
        svg.contains("aria-label=\"A big 2 one\"") && svg.matches("fill=\"#ff8800\"").count() == 3
    );
}

#[test]
fn a_translation_file_has_its_own_spans_and_keeps_values_and_parts() {
    let project = TempProject::with_scene(
        r#"languages en, de
        scene s { let c = #123456; text t { content: "\part{p}{\textcolor{\val{c}}{Hello there}}" } }"#,
    );
    project.run_canal(&["translate", MAIN, "--lang", "de"]).expect_success();
    let template = project.read("main.de.po");
    let translate = |translation: &str| {
        let (head, tail) = template.rsplit_once("msgstr \"\"").unwrap();
        project.write("main.de.po", format!("{head}msgstr \"{translation}\"{tail}"));
    };
    translate(r"\\textbf{Du}, \\part{p}{\\textcolor{\\val{c}}{da}}");
    let svg = String::from_utf8(render(&project, "out.svg", &["--lang", "de"])).unwrap();
    assert!(svg.contains("aria-label=\"Du, da\"") && svg.matches("fill=\"#123456\"").count() == 2);
    translate(r"\\textcolor{\\val{c}}{da}");
    assert!(project.run_canal(&["inspect", MAIN]).stderr.contains(r"leaves out `\part{p}`"));
    translate(r"\\textcolor{\\val{time}}{da}");
    project.run_canal(&["inspect", MAIN]).assert_failure(1, "has no `{time}`");
}

#[test]
fn invalid_spans_and_styles_are_errors() {
    for (properties, message) in [
        (r#"content: "\textbf{a""#, "never closed"),
        (r#"content: "\textcolor{red} a""#, "takes a colour and a text"),
        (r#"content: "\textcolor{rde}{a}""#, "`rde` is not a colour"),
        (r#"content: "\textcolor{\val{1 + 1}}{a}""#, "a colour"),
        (r#"content: "\part{1}{a}""#, "takes a name and a text"),
        (r#"content: "\textsc{a}""#, r"\textbf{…}"),
        (r#"content: "\textbf{`\foo`}""#, r"no command `\foo`"),
        (r#"content: "\spoken{\textbf{\mark{m}}}{a}""#, "cannot hold a mark"),
        (r#"content: join(["\emph{a}" for i in 0..10001], "")"#, "10000 styled spans"),
        (r#"content: "a", line_height: 40"#, "multiple of `font_size`"),
        (r#"content: "a", font: "absent.ttf""#, "absent.ttf"),
    ] {
        run_canal_on(&format!("scene s {{ text t {{\n{properties}\n}} }}"), "inspect", &[])
            .assert_failure(1, message);
    }
    let deep = format!(
        "scene s {{ text {{ content: \"{}a{}\" }} }}",
        r"\emph{".repeat(5000),
        "}".repeat(5000)
    );
    run_canal_on(&deep, "inspect", &[]).assert_failure(1, "200");
}

#[test]
fn a_font_file_is_relative_to_the_source_that_names_it() {
    let project = TempProject::with_scene(
        r#"use "parts/note.scene"
        stage { theme: { font: "parts/mono.ttf" } }
        scene s { note a {}; text b { content: "iiii", font_size: 100 } }"#,
    );
    project.write(
        "parts/note.scene",
        r#"component note { text t { content: "iiii", font_size: 100, font: "mono.ttf" } }"#,
    );
    project.write("parts/mono.ttf", damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE);
    let elements = project.run_canal(&["inspect", MAIN]).expect_json()["elements"].clone();
    // Each character of JetBrains Mono is 0.6 em wide.
    assert!(["a.t", "b"].iter().all(|name| (get_bounds(&elements, name)[2] - 120.0).abs() < 0.01));
    project.write("parts/mono.ttf", "not a font");
    project.run_canal(&["inspect", MAIN]).assert_failure(1, "not a TrueType or OpenType font");
}

#[test]
fn macros_apply_to_formulas_captions_and_subtitles() {
    let project = TempProject::with_scene(
        r#"use "shared.scene"
        macros `\newcommand{\field}{\mathbb{Q}} \DeclareMathOperator{\rk}{rk}`
        scene s {
            math short { content: `\rk \pair{x} &= \field` }
            math long { content: `\operatorname{rk} (x, x) &= \mathbb{Q}` }
            text inline { content: "`\field`" }
            script { say "In `\field`."; wait 1s }
        }"#,
    );
    project.write(
        "shared.scene",
        r"macros `\newcommand{\pair}[1]{(#1, #1)} \newcommand{\field}{Fff}`",
    );
    let elements = project.run_canal(&["inspect", MAIN]).expect_json()["elements"].clone();
    assert_eq!(get_bounds(&elements, "short"), get_bounds(&elements, "long"));
    assert!(String::from_utf8(render(&project, "out.srt", &[])).unwrap().contains("In ℚ."));
    for (declaration, message) in [
        ("macros `x + 1`", "only definitions"),
        ("macros \"a\"", "backticks"),
        ("scene t { macros `` }", "top level"),
    ] {
        run_canal_on(&format!("{declaration}\nscene s {{}}"), "inspect", &[])
            .assert_failure(1, message);
    }
}
