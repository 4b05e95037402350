use kurbo::Rect;

use super::*;
use crate::graphics::maths::{Formula, FormulaGlyph, convert_to_plain_text, formula};

fn typeset(latex: &str) -> Arc<Formula> {
    formula(&RESOURCES, latex, Symbol::new("en"))
        .unwrap_or_else(|error| panic!("{latex}: {error:?}"))
}

fn parts(latex: &str) -> Vec<String> {
    let chain = |names: &[Symbol]| Vec::from_iter(names.iter().map(|name| name.as_str())).join(".");
    typeset(latex).glyphs.iter().map(|glyph| chain(&glyph.parts)).collect()
}

#[test]
fn parts_and_colours_leave_the_spacing_alone() {
    for (marked, plain) in [
        (r"\part{l}{a} \part{op}{+} b \textcolor{red}{=} c", "a+b=c"),
        (r"x^\part{e}{ab} \part{s}{\sum}_i^n \part{f}{\sin}x", r"x^{ab}\sum_i^n\sin x"),
        (r"\frac\part{a}{12}\part{b}{34}", r"\frac{12}{34}"),
        (r"\text{a \part{b}{b} \% c}", r"\text{a b \% c}"),
        (
            r"\begin{aligned}\part{r}{a&=b}\\c&=d\end{aligned}",
            r"\begin{aligned}a&=b\\c&=d\end{aligned}",
        ),
    ] {
        let transforms =
            |latex| Vec::from_iter(typeset(latex).glyphs.iter().map(|p| (p.key, p.transform)));
        assert_eq!(transforms(marked), transforms(plain), "{marked}");
    }
}

#[test]
fn pieces_record_their_parts_and_colours() {
    let latex = r"\part{l}{x \part{in}{\textcolor{red}{+}x}} = x {\color{blue}\part{r}{y}}";
    assert_eq!(parts(latex), ["l", "l.in", "l.in", "", "", "r"]);
    let colours = Vec::from_iter(typeset(latex).glyphs.iter().map(|glyph| glyph.colour));
    assert_eq!(colours, [None, Some(RED), None, None, None, Some(Colour::hex(0xff))]);
    assert_eq!(parts(r"\part{f}{\frac{1}{\sqrt{2}}}"), ["f"; 5]);
}

#[test]
fn equal_glyphs_have_equal_keys_at_any_size() {
    let keys = Vec::from_iter(typeset("x^x y").glyphs.iter().map(|glyph| glyph.key));
    assert!(keys[0] == keys[1] && keys[0] != keys[2]);
}

#[test]
fn a_braced_comma_takes_no_space() {
    // Punctuation is followed by a thin space, 3/18 em.
    assert_near(typeset("0,58").size.width - typeset("0{,}58").size.width, 3.0 / 18.0, 1e-3);
}

#[test]
fn other_scripts_use_the_fonts_of_text() {
    let formula = typeset(r"\text{шш水}");
    assert_eq!(
        (formula.glyphs.len(), formula.fonts.len(), formula.missing_characters.len()),
        (3, 1, 0)
    );
    assert_near(formula.size.width, 2.0 * shape("ш", &english_style()).size.width + 1.0, 1e-3);
}

#[test]
fn bad_maths_is_an_error() {
    for (latex, message) in [
        (r"\val{n}".to_owned(), r"\val"),
        (r"\frac{1".to_owned(), "cannot be read"),
        (r"\part{a}".to_owned(), r"\part{name}"),
        (r"\part{a b}{x}".to_owned(), "cannot name a part"),
        (r"\textcolor{rde}{x}".to_owned(), "not a colour"),
        (r"\def\a{\a\a}\a".to_owned(), "maths"),
        ("{".repeat(20_000), "too deeply"),
        (r"\part{a}{".repeat(900) + &"}".repeat(900), "too deeply"),
        ("x".repeat(200_000), "limit"),
    ] {
        let error = formula(&RESOURCES, &latex, Symbol::new("en")).unwrap_err().message;
        assert!(error.contains(message), "{error}");
    }
}

/// The key and the ink of each glyph.
fn measure_glyphs(latex: &str) -> Vec<(u64, Rect)> {
    let measure = |g: &FormulaGlyph| (g.key, g.transform.transform_rect_bbox(g.glyph.bounds));
    typeset(latex).glyphs.iter().map(measure).collect()
}

fn measure_ink(latex: &str) -> Vec<Rect> {
    measure_glyphs(latex).into_iter().map(|(_, ink)| ink).collect()
}

#[track_caller]
fn assert_same_layout(pairs: &[(&str, &str)]) {
    for (latex, expected_latex) in pairs {
        let (actual, expected) = (measure_glyphs(latex), measure_glyphs(expected_latex));
        assert_eq!(actual.len(), expected.len(), "{latex}");
        for ((key, ink), (expected_key, expected_ink)) in actual.into_iter().zip(expected) {
            let distance = (ink.origin() - expected_ink.origin()).length();
            assert!(
                key == expected_key && distance < 1e-6,
                "{latex}: {ink:?}, expected {expected_ink:?}"
            );
        }
    }
}

#[test]
fn a_font_reaches_into_every_construct_and_keeps_the_spacing() {
    assert_same_layout(&[
        (r"\mathbf{\vec{n}}", r"\vec{\mathbf{n}}"),
        (r"\mathbf{\frac{a}{\sqrt[n]{b}}}", r"\frac{\mathbf a}{\sqrt[\mathbf n]{\mathbf b}}"),
        (r"\mathrm{C + O \to CO}", r"\mathrm{C} + \mathrm{O} \to \mathrm{CO}"),
        (r"\boldsymbol{12}", r"\mathbf{12}"),
        (
            r"\mathsf{\xrightarrow{a} \cancel{b} \underbrace{c}_d}",
            r"\xrightarrow{\mathsf a} \cancel{\mathsf b} \underbrace{\mathsf c}_{\mathsf d}",
        ),
        (r"\bm{\begin{matrix} a & b \end{matrix}}", r"\begin{matrix} \bm a & \bm b \end{matrix}"),
        (r"\textsf{\textbf{ö}}", r#"\textbf{\textsf{\"o}}"#),
        (r"\operatorname{\Gamma}", r"\Gamma"),
    ]);
    let keys = |latex| Vec::from_iter(measure_glyphs(latex).into_iter().map(|(key, _)| key));
    assert_eq!(keys(r"\mathbf{\hat{n}}")[0], keys(r"\mathbf{n}")[0]);
    assert_eq!(keys(r"\textbf{ü}")[0], keys(r"\textbf{u}")[0]);
}

#[test]
fn a_part_may_hold_a_script_or_an_operand_of_another_command() {
    assert_same_layout(&[
        (r"f\part{e}{^2}_1", "f^2_1"),
        (r"a \overset{!}{\part{r}{=}} b", r"a \overset{!}{=} b"),
        (r"\hat\part{a}{f} \widehat{\part{b}{xyz}}", r"\hat f \widehat{xyz}"),
        (r"\newcommand{\p}[2]{\part{#1}{\textcolor{#ff0000}{#2}}} a \p{op}{+} b", "a+b"),
    ]);
}

#[test]
fn parts_and_colours_work_inside_chemistry() {
    let latex = r"\ce{\part{w}{H\part{n}{2}O} + \textcolor{red}{O2} -> $\part{x}{x}$ C}";
    assert_same_layout(&[(latex, r"\ce{H2O + O2 -> $x$ C}"), (r"\url{a%b} c", r"\url{a%b}c")]);
    assert_eq!(parts(latex), ["w", "w.n", "w", "", "", "", "", "x", ""]);
    for (latex, red_indices) in [(latex, [4, 5]), (r"\ce{C + \color{red}{O2}}", [2, 3])] {
        let formula = typeset(latex);
        let red = (0..formula.glyphs.len()).filter(|&i| formula.glyphs[i].colour == Some(RED));
        assert_eq!(Vec::from_iter(red), red_indices, "{latex}");
    }
}

#[test]
fn a_root_index_lies_left_of_the_radicand_and_a_tall_root_covers_it() {
    let ink = measure_ink(r"\sqrt[n+1]{x}");
    assert!(ink[2].x1 < ink[5].x0 - 0.2);
    let ink = measure_ink(r"\sqrt{\rule[-2em]{1em}{5em}}");
    assert!(ink[0].y0 < ink[4].y0 + 0.01 && ink[1].y0 < ink[0].y1 && ink[1].y1 > ink[4].y1);
}

#[test]
fn a_tag_stands_apart_at_the_end_of_its_line() {
    assert_same_layout(&[
        (r"y = kx \tag{2}", r"y = kx \qquad (2)"),
        (r"\tag*{A} y", r"y \qquad \text{A}"),
    ]);
}

#[test]
fn text_that_the_maths_fonts_lack_is_shaped_like_any_text() {
    for content in
        ["מרחק בין", "المسافة", "vận tốc", "ế", "Łódź", "ọ\u{301}", "o\u{323}\u{302}", "दूरी", "👍🏽"]
    {
        let (formula, block) =
            (typeset(&format!(r"\text{{{content}}}")), shape(content, &english_style()));
        assert_eq!(formula.glyphs.len(), block.glyphs.len(), "{content}");
        for (actual, expected) in formula.glyphs.iter().zip(&block.glyphs) {
            assert_eq!(actual.glyph, expected.glyph, "{content}");
            assert_near(actual.transform.translation().x, expected.transform.translation().x, 1e-6);
        }
    }
    let bold = shape("я", &TextStyle { weight: 700.0, ..english_style() });
    assert_eq!(typeset(r"\textbf{я}").glyphs[0].glyph, bold.glyphs[0].glyph);
    let ink = measure_ink(r"\text{א \textbf{ב} \part{p}{ג}}");
    assert!(ink[0].x0 > ink[1].x1 && ink[1].x0 > ink[2].x1);
    assert_eq!(parts(r"\text{א\part{p}{ב}ג}"), ["", "p", ""]);
}

#[test]
fn a_percent_sign_after_a_digit_does_not_start_a_comment() {
    assert_same_layout(&[
        ("50% + 10% = 60%", r"50\% + 10\% = 60\%"),
        (r"\text{5% of } \part{a}{20}% + 3\,%", r"\text{5\% of } 20\% + 3\,\%"),
        ("x = 1 % a & comment {\n + y", "x = 1 + y"),
    ]);
}

#[test]
fn commands_of_common_packages_work() {
    assert_same_layout(&[
        (r"y &= 2 \\ &= x", r"\begin{aligned} y &= 2 \\ &= x \end{aligned}"),
        (
            r"\newcommand{\R}{r} \part{a}{y &= 2} \\ &= \R",
            r"\begin{aligned} y &= 2 \\ &= r \end{aligned}",
        ),
        (r"x \in \mathds{R}", r"x \in \mathbb{R}"),
        (r"a \minus b", "a - b"),
        (r"\vv{AB} \mbox{ if }", r"\overrightarrow{AB} \text{ if }"),
        (r"\newcommand{\vv}{w} \vv", "w"),
        (r"\DeclareMathOperator{\rk}{rk} \rk A", r"\operatorname{rk} A"),
        (r"\DeclareMathOperator*{\opt}{opt} \opt_x", r"\operatorname*{opt}_x"),
        (r"\abs{x} \norm*{y} \label{a}", r"\left| x \right| \left\| y \right\|"),
        (r"a\textsuperscript{b}", r"a{}^{\text{b}}"),
    ]);
    assert_ne!(typeset(r"\mathds{1}").glyphs[0].glyph, typeset("1").glyphs[0].glyph);
}

#[test]
fn colours_mix_as_in_xcolor() {
    let colour = |latex| typeset(latex).glyphs[0].colour.unwrap().0;
    assert_eq!(colour(r"\textcolor{red!50}{x}"), [1.0, 0.5, 0.5, 1.0]);
    assert_eq!(colour(r"\color{red!25!blue} x"), [0.25, 0.0, 0.75, 1.0]);
    assert_eq!(colour(r"\colorbox{#ff0000!20!black}{x}"), [0.2, 0.0, 0.0, 1.0]);
}

#[test]
fn multicolumn_spans_columns_and_interrupts_their_rules() {
    let ink = measure_ink(r"\begin{array}{c|c} \multicolumn{2}{c}{0} \\ 0 & 0 \end{array}");
    let [rule, left, right, title] = ink[..] else { panic!("{ink:?}") };
    assert_near(title.center().x, left.union(right).center().x, 1e-6);
    assert!(rule.y1 < title.y0 && rule.y1 > left.y1);
    let wide = typeset(r"\begin{matrix} \multicolumn{2}{l}{\rule{9em}{1em}} \\ a & b \end{matrix}");
    assert_near(wide.size.width, 9.0, 1e-6);
}

#[test]
fn multline_sets_its_first_line_left_and_its_last_line_right() {
    let ink = measure_ink(r"\begin{multline} 0 \\ 0 \\ 0 \end{multline}");
    assert_near(ink[1].x0 - ink[0].x0, 1.0, 1e-6);
    assert_near(ink[2].x0 - ink[1].x0, 1.0, 1e-6);
}

#[test]
fn exponential_nesting_is_an_error() {
    for (open, close) in [(r"\pmb{", "}"), (r"\left(x\middle|", r"\right)")] {
        let nest = |depth| open.repeat(depth) + "x" + &close.repeat(depth);
        typeset(&nest(4));
        assert!(formula(&RESOURCES, &nest(25), Symbol::new("en")).is_err(), "{open}");
    }
}

#[test]
fn formulas_convert_to_readable_unicode() {
    let cases = [
        (r"\frac{1}{2} \neq x^{10}", "½ ≠ x¹⁰"),
        (r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}", "x = (−b ± √(b² − 4ac))/(2a)"),
        (r"\frac{a}{b} c + \dfrac{dy}{dx}", "(a/b)c + dy/dx"),
        (r"\sum_{k=1}^{n} a_k \le e^{i\pi}", "∑ₖ₌₁ⁿ aₖ ≤ e^(iπ)"),
        (r"\hat{x} \in \mathbb{R}^n, \vec v \notin \{1, 2\}", "x̂ ∈ ℝⁿ, v⃗ ∉ {1, 2}"),
        (r"\sin x + \cos(90^\circ) - f'(x)", "sin x + cos(90°) − f′(x)"),
        (r"\sqrt[3]{8} \part{op}{=} \textcolor{red}{2} \text{ für } 50%", "∛8 = 2 für 50%"),
        (r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", "(a, b; c, d)"),
        (r"y &= 2 \\ &= x", "y = 2; = x"),
        (r"a \not\equiv b \bmod n", "a ≢ b mod n"),
        (r"\binom{n}{k} \cdot 0{,}5", "C(n, k) ⋅ 0,5"),
        (r"\ce{H2O}", "H₂O"),
        (r"\frac{", r"\frac{"),
    ];
    assert_eq!(
        cases.map(|(latex, _)| convert_to_plain_text(
            &crate::base::rich_text::RichText::from_maths(latex),
            ""
        )),
        cases.map(|(_, expected)| expected)
    );
}
