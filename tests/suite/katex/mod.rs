//! Compares generated formulas with KaTeX: Chromium lays out both KaTeX's HTML and Canal's SVG,
//! and `measure.js` measures the ink of every glyph and rule.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::browser::wait_for_console_line;
use crate::support::{MAIN, TempProject};

const GENERATED_FORMULA_COUNT: usize = 800;
/// Small enough that the largest formula lies on the stage.
const FONT_SIZE: f64 = 20.0;
/// In em. A missing thin space is 0.167, and a bold letter is some 0.05 wider than a regular one.
const TOLERANCE: f64 = 0.02;

const SYMBOLS: &[&str] = &[
    "x",
    "n",
    "f",
    "A",
    "V",
    "y",
    "2",
    "10",
    r"\alpha ",
    r"\Gamma ",
    r"\infty ",
    r"\sin x",
    r"\operatorname{\Gamma}",
    r"\operatorname{arg-min}",
    r"\text{if }",
    r"\textbf{müh}",
    r"\textit{très}",
    r"\textsf{\textbf{Größe}}",
    r"\texttt{a b}",
    r"\mathbb{R}",
    r"\mathcal{L}",
    r"\mathfrak{g}",
];
const OPERATORS: &[&str] = &["", "+", "-", "=", r"\to ", r"\cdot ", ",", r"\le -", r"\,"];
/// `#` is the argument.
const UNARY_TEMPLATES: &[&str] = &[
    r"\mathbf{#}",
    r"\mathrm{#}",
    r"\mathit{#}",
    r"\mathsf{#}",
    r"\mathtt{#}",
    r"\boldsymbol{{#}}",
    r"\hat{#}",
    r"\bar{#}",
    r"\tilde{#}",
    r"\dot{#}",
    r"\ddot{#}",
    r"\vec{#}",
    r"\widehat{#}",
    r"\overline{#}",
    r"\underline{#}",
    r"\sqrt{#}",
    r"\sqrt[3]{#}",
    r"\sqrt[n+1]{#}",
    "(#)",
    "x^{#}",
    "f_{#}",
    r"\hat{f}_{#}",
    r"\sum_{#}",
    r"\left(#\right)",
    r"\left[#\right.",
    r"\lim_{#}",
];
/// `#` and `@` are the arguments.
const BINARY_TEMPLATES: &[&str] = &[
    r"\frac{#}{@}",
    r"\binom{#}{@}",
    r"\tfrac{#}{@}",
    "{#}^{@}",
    "{#}_{@}",
    "V_{#}^{@}",
    r"\sqrt[#]{@}",
    r"\int_{#}^{@}",
];
const FIXED_FORMULAS: &[&str] = &[
    r"\LaTeX",
    r"A \xrightarrow{a} B \xleftarrow[c]{h} C",
    r"\begin{pmatrix} 1 \\ 2 \\ 3 \end{pmatrix} \begin{pmatrix} 1 \\ 2 \\ 3 \\ 4 \\ 5 \end{pmatrix}",
    r"\begin{vmatrix} 1 \\ 2 \\ 3 \end{vmatrix}",
    r"\left\lfloor \begin{matrix} 1 \\ 2 \\ 3 \\ 4 \end{matrix} \right\rceil",
    r"\begin{cases} 1 \\ 2 \\ 3 \end{cases}",
    r"\begin{Bmatrix} 1 \\ 2 \\ 3 \\ 4 \\ 5 \end{Bmatrix}",
    r"\text{a--b \v{c} \c{c} \ss \o \H{o} \r{a}}",
    r"\text{garçon Ärzte}",
    r"\textbf{\textit{a} \emph{b \emph{c}}}",
    r"\text{if $x > 0$ then}",
    r"x_{\text{max}}^{\text{a b}}",
    r"x^{\left( a \right)}",
    r"e^{-\left( \frac{x}{2} \right)^2}",
    r"x_{\binom{n}{k}}",
    r"x^{\big( a \big)}",
    r"\Big( a \Big) \bigg[ b \bigg] \big| c \big|",
    r"\left| \frac{a}{b} \right| \left\| x \right\|",
    r"\left\{ x \middle| \frac12 \right\}",
    r"\left\langle a, b \right\rangle \left\lfloor \frac{a}{b} \right\rfloor",
    r"\begin{cases} 1 & x > 0 \\ 0 & \text{else} \end{cases}",
    r"\begin{aligned} a &= b + c \\ &= \frac{d}{e} \end{aligned}",
    r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \\ 5 & 6 \end{bmatrix}",
    r"\begin{vmatrix} a & b \\ c & d \end{vmatrix}",
    r"\begin{array}{lr} a & bb \\ cc & d \end{array}",
    r"\begin{smallmatrix} a & b \\ c & d \end{smallmatrix}",
    r"\sum_{\substack{i \\ j < n}} a",
    r"\overbrace{a + b}^{n} + \underbrace{c + d}_{m}",
    r"x^{\overbrace{a}^{n}}",
    r"\overrightarrow{AB} \overleftarrow{x} \underrightarrow{ab}",
    r"\widetilde{abc} \widetilde{f} \widecheck{ab}",
    r"\check{a} \breve{b} \acute{c} \grave{d} \mathring{e}",
    r"\cancel{x} + \frac{a}{b}",
    r"\cfrac{1}{2 + \cfrac{1}{3}}",
    r"{a \over b} + {n \choose k} + {a \atop b}",
    r"f'(x) + f''_1 + {}^{14}_6 C",
    r"\int\limits_a^b \sum\nolimits_i \prod_{i}^{n} \oint_C \iint_D \bigcup_i",
    r"\textstyle \sum_i^n \int_a^b \lim_x",
    r"\limsup_n \operatorname*{arg\,max}_x \log_2 n \gcd(a, b)",
    r"a \stackrel{d}{=} b \pmod{n}",
    r"a \quad b_{c \quad d} \! e \; f \ g ~ h",
    r"\mathscr{F} \mathbb{1} \mathcal{ABC} \mathfrak{Ab} \mathbf{VAf} \mathrm{eff}",
    r"\boldsymbol{\alpha \Gamma \nabla \hat{x}} \mathbf{\alpha \Gamma}",
    r"1, \dots, n + \cdots + \ldots \vdots \ddots",
    r"a \notin B \iff c \implies d \coloneqq e \colon f",
    r"\phantom{x} y \vphantom{\frac12} \mathstrut z",
    r"\hbar \ell \Re \partial \forall \square \angle \imath",
    r"\ce{2H2 + O2 -> 2H2O}",
    r"\ce{SO4^2- + ^{14}_6C}",
    r"\braket{a | b} \bra{a} \ket{b}",
    r"\mathop{x}_a \mathbin{a} b \mathrel{R} c",
    r"\sqrt{a}^2 \overline{z}^2 \vec{v}_1 \bar{x}^2",
    r"α + é ≤ 𝐀 ℝ x²",
    r"\textcolor{red}{a} + \textcolor{blue}{\frac{b}{c}}",
    r"\mathrm{\sin x} \mathbf{\lim_{x} y}",
    r"\mathbf{\hat{n}}",
    r"\mathrm{C + O \to CO}",
    r"\boldsymbol{12}",
    r"a \boldsymbol{=} b \boldsymbol{+} c",
    r"\mathbf{\frac{a}{\sqrt{b}}}",
    r"\left( \mathbf{\frac{a}{b}} \right)^2",
    r"\left. \frac{df}{dx} \right|_0",
    r"a {\color{red} + b} \color{blue} = -c",
    r"\mathrm{\overset{a}{=}} \underset{n}{\max} \mathop{\mathrm{rank}} A",
    r"\mathbf{\begin{pmatrix} a & b \\ c & d \end{pmatrix}}",
    r"\sqrt{\frac{\frac{a}{b}}{\displaystyle \sum_i^n \frac{c}{d}}}",
    r"\binom{n}{k} \neq a \bmod b",
    r"\hat{\bar{x}} + \varGamma",
];

fn generate_formulas() -> Vec<String> {
    let formula = select(SYMBOLS).prop_map(String::from).prop_recursive(4, 12, 2, |inner| {
        let pair = (inner.clone(), inner.clone());
        prop_oneof![
            3 => (select(UNARY_TEMPLATES), inner).prop_map(|(template, a)| template.replace('#', &a)),
            2 => (select(BINARY_TEMPLATES), pair.clone()).prop_map(|(template, (a, b))| {
                template.replace('#', &format!("{{{a}}}")).replace('@', &b)
            }),
            2 => (select(OPERATORS), pair).prop_map(|(operator, (a, b))| format!("{a}{operator}{b}")),
        ]
    });
    let mut runner = TestRunner::deterministic();
    let mut formulas =
        indexmap::IndexSet::<String>::from_iter(FIXED_FORMULAS.iter().map(|&latex| latex.into()));
    while formulas.len() < FIXED_FORMULAS.len() + GENERATED_FORMULA_COUNT {
        let latex = formula.new_tree(&mut runner).unwrap().current();
        // Inside `\mathit`, KaTeX drops the italic correction of an integral sign, and TeX does not.
        if !(latex.contains(r"\mathit") && latex.contains(r"\int")) {
            formulas.insert(latex);
        }
    }
    formulas.into_iter().collect()
}

#[test]
fn generated_formulas_have_the_sizes_and_glyph_positions_of_katex() {
    let formulas = generate_formulas();
    let mut scene = String::from("scene s {\n");
    for (index, latex) in formulas.iter().enumerate() {
        writeln!(scene, "math f{index} {{ content: `{latex}`, font_size: {FONT_SIZE} }}").unwrap();
    }
    let project = TempProject::with_scene(&(scene + "}"));
    project.run_canal(&["render", MAIN, "-o", "out.svg"]).expect_success();
    let inspection = project.run_canal(&["inspect", MAIN]).expect_json();

    let katex = concat!(env!("CARGO_MANIFEST_DIR"), "/editors/node_modules/katex/dist");
    assert!(std::path::Path::new(katex).is_dir(), "run `npm ci --prefix editors` to install KaTeX");
    let input = json!({ "formulas": formulas, "fontSize": FONT_SIZE });
    let page = format!(
        "<!doctype html><meta charset=utf-8><link rel=stylesheet href=\"file://{katex}/katex.css\">\
         <body>{}<script id=input type=application/json>{input}</script>\
         <script src=\"file://{katex}/katex.js\"></script>\
         <script src=\"file://{katex}/contrib/mhchem.js\"></script>\
         <script type=module>{}</script>",
        project.read("out.svg"),
        include_str!("measure.js"),
    );
    project.write("page.html", page);
    let line = wait_for_console_line(&project, "page.html", "measured:");
    let measurements: Vec<Measurement> = serde_json::from_str(&line).expect(&line);
    assert_eq!(measurements.len(), formulas.len());

    let failures = formulas.iter().zip(&measurements).enumerate().filter_map(
        |(index, (latex, measurement))| {
            let size = read_size(&inspection, index);
            compare(measurement, size).err().map(|difference| format!("{latex}\n    {difference}"))
        },
    );
    let failures = Vec::from_iter(failures);
    assert!(failures.is_empty(), "{} formulas differ:\n{}", failures.len(), failures.join("\n"));
}

/// Left, top, right and bottom, in em from the centre of the formula.
type Bounds = [f64; 4];

#[derive(serde::Deserialize)]
struct Measurement {
    /// KaTeX's width and total height.
    size: [f64; 2],
    /// KaTeX's glyphs and rules, each with a description.
    expected: Vec<(String, Bounds)>,
    /// The number of KaTeX's SVG shapes, such as radical signs, whose ink is not compared.
    shape_count: usize,
    actual: Vec<Bounds>,
}

fn read_size(inspection: &Value, index: usize) -> [f64; 2] {
    let bounds = &inspection["elements"][format!("f{index}")]["bounds"];
    [0, 1].map(|axis| {
        (bounds[axis + 2].as_f64().unwrap() - bounds[axis].as_f64().unwrap()) / FONT_SIZE
    })
}

fn compute_distance<const N: usize>(a: &[f64; N], b: &[f64; N]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn compare(measurement: &Measurement, size: [f64; 2]) -> Result<(), String> {
    let Measurement { expected, actual, shape_count, .. } = measurement;
    if compute_distance(&size, &measurement.size) > TOLERANCE {
        return Err(format!("size {size:.3?}, expected {:.3?}", measurement.size));
    }
    // A radical sign is one shape in KaTeX, and up to four here.
    if !(expected.len()..=expected.len() + 4 * shape_count).contains(&actual.len()) {
        return Err(format!("{} glyphs, expected {}", actual.len(), expected.len()));
    }
    for (name, bounds) in expected {
        let nearest = actual
            .iter()
            .min_by(|a, b| compute_distance(a, bounds).total_cmp(&compute_distance(b, bounds)));
        if nearest.is_none_or(|nearest| compute_distance(nearest, bounds) > TOLERANCE) {
            return Err(format!("`{name}` at {nearest:.3?}, expected {bounds:.3?}"));
        }
    }
    Ok(())
}
