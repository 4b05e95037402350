//! Mutations that mostly keep a file well formed, since byte mutations seldom parse.

use std::ops::Range;
use std::sync::LazyLock;

use canal::internals::fuzz::{LanguageNames, Property, list_language_names};
use fastrand::Rng;

static NAMES: LazyLock<LanguageNames> = LazyLock::new(list_language_names);

const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "7",
    "255",
    "1000",
    "65536",
    "1e-9",
    "1e-320",
    "4294967296",
    "1e19",
    "1e38",
    "1e160",
    "1e-160",
    "1e308",
    "-1e308",
    "1e999",
];
const VALUES: &[&str] = &[
    "inf",
    "-inf",
    "(0/0)",
    "none",
    "true",
    "time",
    "(0, 0)",
    "(1, 2, 3)",
    "(0, 0, 0)",
    "(1e300, -1e300)",
    "(inf, 0)",
    "(1e-300, 1e-300)",
    "[]",
    "[[]]",
    "[:]",
    "[none]",
    "[1, 2, 3]",
    "[0, 0]",
    "[1e308, -1e308]",
    "[(0, 0), (0, 0)]",
    "[[1, 2], [2, 4]]",
    "[[1], [2, 3]]",
    "[red, blue]",
    "[\"a\": 1]",
    "[\"a\", [\"b\"]]",
    "{ a: 1 }",
    "[{ a: 1 }]",
    "0..0",
    "3..=1",
    "0..1",
    "-1e308..1e308",
    "1..1.0000000000000002",
    "\"\"",
    "\"é`x^2`\\n😀\"",
    "#0000",
    "red",
    "(x => x)",
    "(x => x * 1e300)",
    "(x => (0, 0))",
    "(x => 0/0)",
    "((a, b) => a / b)",
    "((a, b) => (a, b, 1 / a))",
    "0s",
    "1s",
    "180deg",
    "affine([[0, 0, 0], [0, 0, 0]])",
    "complex(0, 0)",
    "linear_gradient([red, blue])",
    "radial_gradient([0: red, 1: #0000])",
    "arc(360deg)",
    "theme.palette",
];
const OPERATORS: &[&str] = &["+", "-", "*", "/", "^", "mod", "div", "..", "==", "<", "in", "and"];
/// What can stand inside a text.
const MARKUP: &[&str] = &[
    r"\mark{a}",
    r"\mark{b = 1e9s}",
    r"\spoken{}{x}",
    r"\spoken{`x`}{}",
    r"\textbf{é}",
    r"\part{p}{}",
    r"\part{q}{a\nb}",
    r"\underline{ }",
    r"\textsubscript{\emph{א}}",
    r"\textcolor{red}{`x`}",
    "{1e300:+09,.3e}",
    "{0/0:.1%}",
    "{-1e-300:99}",
    "``",
    r"`\frac{}{}`",
    r"\n",
    ". ",
    "\u{301}",
    "\u{200d}",
    "😀",
    "漢",
    "ﬁ",
];
/// The elements that change how their children are painted.
const WRAPPERS: &[&str] = &[
    "plot {",
    "plot { x: auto, y: auto, legend: true;",
    "plot { x: 1..9, y: 1..9, y_scale: log;",
    "space {",
    "union {",
    "difference {",
    "row {",
    "slide {",
    "number_line {",
    "group { warp: p => p * p.x;",
    "group { blur: 4, shadow: true;",
    "group { fit: (9, inf);",
    "for i in 0..3 {",
];
/// Statements about the element `@`.
const STATEMENTS: &[&str] = &[
    "show @ by draw",
    "hide @ by grow((0, 0))",
    "show @ by slide((0, 9)) stagger 0.1s",
    "show @ from @",
    "indicate @ by flash",
    "indicate @ by circumscribe",
    "indicate @ by wiggle",
    "reset @",
    "tween @.at to (9, 9) via arc(90deg)",
    "tween @.scale to 0, @.opacity to 0",
    "say \"{point_at(@, 1)}\"",
];
/// Elements that follow the element `@`.
const FOLLOWERS: &[&str] = &[
    "copy { source: @ }",
    "brace { target: @, label: \"a\" }",
    "surround { target: @ }",
    "trace { target: @ }",
    "callout { target: @, content: \"a\" }",
    "dot { at: tangent_at(@, 0.5) }",
];

type Edit = (Range<usize>, String);

/// Replaces a number or a word, or repeats or removes a part, in text of any format.
pub fn mutate_text(text: &str, random: &mut Rng) -> String {
    apply_edit(text, edit_text(text, random))
}

pub fn mutate_source(text: &str, random: &mut Rng) -> String {
    let words = find_words(text);
    let word = choose_range(&words, random);
    let name = &text[choose_range(&words, random)];
    let elements = Vec::from_iter(words.iter().filter_map(|word| find_element(text, word)));
    let element = random.choice(&elements);
    let edit = match (random.u8(..22), element) {
        (0, _) => (choose_number(text, random), generate_value(name, random)),
        (1, _) => (word, generate_value(name, random)),
        (2, _) => {
            let (operator, operand) = (choose(OPERATORS, random), generate_value(name, random));
            (word.end..word.end, format!(" {operator} {operand}"))
        }
        (3, _) => (choose_offset_after(text, "\"", random), choose(MARKUP, random).into()),
        (4 | 5, _) => {
            let start = choose_offset_after(text, ": ", random).start;
            (start..find_value_end(text, start), generate_value(name, random))
        }
        (6, Some(element)) => {
            let (kind, _) = NAMES.elements[random.usize(..NAMES.elements.len())];
            (element.kind.clone(), kind.into())
        }
        (7..=11 | 15..=17, Some(element)) => {
            let is_own = random.bool() && !element.properties.is_empty();
            let properties = if is_own { element.properties } else { &NAMES.common_properties };
            let (property, templates) = properties[random.usize(..properties.len())];
            let value = match random.choice(templates).filter(|_| random.u8(..5) > 0) {
                Some(template) => fill_template(template, random),
                None => generate_value(name, random),
            };
            set_property(text, element, property, &value)
        }
        (12, Some(element)) => {
            let span = element.kind.start..find_value_end(text, element.kind.start);
            let wrapped = format!("{} {} }}", choose(WRAPPERS, random), &text[span.clone()]);
            (span, wrapped)
        }
        (13, Some(element)) => {
            let end = find_value_end(text, element.kind.start);
            (end..end, format!("; {}", choose(FOLLOWERS, random).replace('@', element.name)))
        }
        (14, Some(element)) => {
            let statement = choose(STATEMENTS, random).replace('@', element.name);
            match choose_offset_after(text, "script {", random) {
                offset if offset.start > 0 => (offset, format!(" {statement};")),
                _ => {
                    let end = text.rfind('}').unwrap_or(0);
                    (end..end, format!("\nscript {{ {statement} }}"))
                }
            }
        }
        _ => edit_text(text, random),
    };
    apply_edit(text, edit)
}

/// Inserts a line of `donor` into `text`.
pub fn splice_line(text: &str, donor: &str, random: &mut Rng) -> String {
    let start = choose_range(&find_lines(text), random).start;
    apply_edit(text, (start..start, donor[choose_range(&find_lines(donor), random)].into()))
}

fn edit_text(text: &str, random: &mut Rng) -> Edit {
    let (words, lines) = (find_words(text), find_lines(text));
    let (word, line) = (choose_range(&words, random), choose_range(&lines, random));
    match random.u8(..7) {
        0..=2 => (choose_number(text, random), choose(NUMBERS, random).into()),
        3 | 4 => (word, text[choose_range(&words, random)].into()),
        5 => (line.start..line.start, text[choose_range(&lines, random)].into()),
        _ => (line, String::new()),
    }
}

fn apply_edit(text: &str, (span, replacement): Edit) -> String {
    [&text[..span.start], &replacement, &text[span.end..]].concat()
}

struct Element<'a> {
    kind: Range<usize>,
    /// Empty if it has none.
    name: &'a str,
    /// The offset after its opening brace.
    body: usize,
    properties: &'static [Property],
}

/// The element whose kind is `word`, if that starts one.
fn find_element<'a>(text: &'a str, word: &Range<usize>) -> Option<Element<'a>> {
    let (_, properties) = NAMES.elements.iter().find(|(kind, _)| *kind == &text[word.clone()])?;
    let (name, _) = text[word.end..].split_once('{')?;
    let body = word.end + name.len() + 1;
    let element = Element { kind: word.clone(), name: name.trim(), body, properties };
    (!name.contains([':', '\n'])).then_some(element)
}

/// The offset of the first separator or closing bracket after `start` that no bracket encloses.
fn find_value_end(text: &str, start: usize) -> usize {
    let mut depth = 0;
    let length = text[start..].find(|character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        depth < 0 || depth == 0 && ",;\n".contains(character)
    });
    length.map_or(text.len(), |length| start + length)
}

/// Replaces the property's value, or adds the property if `element` lacks it.
fn set_property(text: &str, element: &Element, property: &str, value: &str) -> Edit {
    let body = &text[element.body..find_value_end(text, element.kind.start).max(element.body)];
    let start = body.find(&format!(" {property}: ")).map(|offset| element.body + offset);
    match start {
        Some(start) => (start..find_value_end(text, start), format!(" {property}: {value}")),
        None => (element.body..element.body, format!(" {property}: {value};")),
    }
}

fn fill_template(template: &str, random: &mut Rng) -> String {
    let mut parts = template.split('N');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| {
        let numbers = if random.bool() { NUMBERS } else { &["0", "1", "100", "-50"] };
        text + choose(numbers, random) + part
    })
}

fn choose_range(ranges: &[Range<usize>], random: &mut Rng) -> Range<usize> {
    random.choice(ranges).cloned().unwrap_or_default()
}

fn choose_number(text: &str, random: &mut Rng) -> Range<usize> {
    let mut numbers = find_words(text);
    numbers.retain(|word| text.as_bytes()[word.start].is_ascii_digit());
    choose_range(&numbers, random)
}

/// The empty range after an occurrence of `pattern`, or at 0.
fn choose_offset_after(text: &str, pattern: &str, random: &mut Rng) -> Range<usize> {
    let ends = text.match_indices(pattern).map(|(start, _)| start + pattern.len());
    choose_range(&Vec::from_iter(ends.map(|end| end..end)), random)
}

fn generate_value(name: &str, random: &mut Rng) -> String {
    match random.u8(..7) {
        0 => name.into(),
        1 | 2 => choose(NUMBERS, random).into(),
        3 => choose(&NAMES.options, random).into(),
        4 => {
            let function = choose(&NAMES.functions, random);
            let arguments: Vec<_> =
                (0..random.u8(1..4)).map(|_| generate_value(name, random)).collect();
            format!("{function}({})", arguments.join(", "))
        }
        _ => choose(VALUES, random).into(),
    }
}

fn choose(choices: &[&'static str], random: &mut Rng) -> &'static str {
    random.choice(choices).copied().unwrap_or_default()
}

/// Names, and numbers without their units.
fn find_words(text: &str) -> Vec<Range<usize>> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|w| !w.is_empty());
    let without_unit = words.map(|word| match word.as_bytes()[0].is_ascii_digit() {
        true => word.trim_end_matches(char::is_alphabetic),
        false => word,
    });
    without_unit.map(|word| range_in(text, word)).collect()
}

fn find_lines(text: &str) -> Vec<Range<usize>> {
    text.split_inclusive('\n').map(|line| range_in(text, line)).collect()
}

fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}
