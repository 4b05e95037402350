//! The built-in functions. Each is declared once, for the evaluator, the editor and the manual.

mod calculus;
mod collections;
mod colours;
mod data;
mod geometry;
mod movement;
mod matrices;
mod numbers;
mod sorting;
mod statistics;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

pub use self::data::READERS;
pub use self::movement::{POINT_AT, TANGENT_AT};
pub use self::numbers::ALL as NUMBERS;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
pub use crate::value::Builtin;

/// The built-in functions by topic.
pub static TOPICS: &[(&str, &[Builtin])] = &[
    ("Numbers", numbers::ALL),
    ("Statistics", statistics::ALL),
    ("Calculus", calculus::ALL),
    ("Matrices", matrices::ALL),
    ("Vectors, transformations and eases", geometry::ALL),
    ("Effects and routes", movement::ALL),
    ("Lists, maps and texts", collections::ALL),
    ("Dates", data::ALL),
    ("Colours", colours::ALL),
];

/// Built-in names that the compiler handles itself, as a signature and a description.
pub static SPECIAL_FORMS: &[(&str, &str)] = &[
    ("pi", "Half a turn, 3.14159…"),
    ("tau", "A whole turn, 2π."),
    ("inf", "Infinity, which is greater than every other number."),
    ("time", "The seconds since the scene began."),
    ("stage", "The stage, for its `title`, its `size` and its points such as `stage.top`."),
    ("theme", "The stage's theme, for settings such as `theme.primary` and `theme.palette[i]`."),
    ("act", "The act that is playing, for `act.title`."),
    ("scene", "The scene that is playing, for `scene.title`."),
    ("narration", "In a `narrate` block, the line, for `narration.duration`."),
    ("push(xs, v)", "Adds an item at the end of a list variable."),
    ("pop(xs)", "Takes the last item out of a list variable, and returns it."),
    ("insert(xs, i, v)", "Puts an item into a list variable, so that it has index `i`."),
    (
        "remove(xs, i)",
        "Takes an index out of a list variable or a key out of a map, and returns its value.",
    ),
    ("swap(a, b)", "Exchanges the values of two variables, items or fields."),
    ("read_csv(path)", "A table as a list of records, with a field for each column."),
    (
        "read_spreadsheet(path, sheet?)",
        "The same from an xlsx or ods file's first sheet, or the named one.",
    ),
    ("read_json(path)", "A JSON file as lists, maps, records, numbers and texts."),
    ("read_text(path)", "A file's contents as one text."),
    (
        "point_at(element, u)",
        "The point at the fraction `u` of the length of an element's outline.",
    ),
    ("tangent_at(element, u)", "The unit direction of the outline at that point."),
    ("plan(condition)", "In a script, a shortest list of events that makes the condition true."),
    ("previous(value)", "In an `always` rule, the value before the transition."),
];

pub fn all() -> impl Iterator<Item = &'static Builtin> {
    TOPICS.iter().flat_map(|(_, builtins)| *builtins)
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Builtin>> =
        LazyLock::new(|| all().map(|builtin| (builtin.name, builtin)).collect());
    BY_NAME.get(name).copied()
}

/// The names in [`SPECIAL_FORMS`].
pub fn special_form_names() -> impl Iterator<Item = &'static str> {
    SPECIAL_FORMS
        .iter()
        .map(|(signature, _)| signature.split_once('(').map_or(*signature, |(name, _)| name))
}

fn invalid_value(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::InvalidValue, message.into())
}

/// A power of two near the largest magnitude in `numbers`, or else 1. Dividing by it is exact.
fn compute_binary_scale(numbers: impl Iterator<Item = f64>) -> f64 {
    let largest = numbers.map(f64::abs).fold(0.0, f64::max);
    if largest.is_normal() { libm::ldexp(1.0, libm::ilogb(largest)) } else { 1.0 }
}

/// `a - b`, or 0 if that is within their rounding error, so that it prints as 0.
fn subtract_snapping(a: f64, b: f64) -> f64 {
    if (a - b).abs() < 4.0 * f64::EPSILON * a.abs() { 0.0 } else { a - b }
}
