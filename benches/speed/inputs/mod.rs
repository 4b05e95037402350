//! Generated projects that grow in one dimension each.

mod basics;
mod data;
mod elements;
mod language;
mod machines;
mod paint;
mod plots;
mod sound;

/// A name, a usual size, and the project for a size: the main file's text, followed by any other
/// files from [`format_attachment`].
pub type Input = (&'static str, usize, fn(usize) -> String);

pub const MAIN_FILE: &str = "main.scene";
const FILE_SEPARATOR: &str = "\n\u{c}";

pub const SCENES: &[&[Input]] = &[
    basics::INPUTS,
    language::INPUTS,
    paint::INPUTS,
    elements::INPUTS,
    data::INPUTS,
    plots::INPUTS,
    machines::DRAWINGS,
];
pub const SOUNDS: &[&[Input]] = &[sound::INPUTS];
pub const MACHINES: &[&[Input]] = &[machines::MODELS];

/// The name and the text of each file of a project. The main file is first.
pub fn split_files(project: &str) -> Vec<(&str, &str)> {
    let mut parts = project.split(FILE_SEPARATOR);
    let main = (MAIN_FILE, parts.next().unwrap());
    [main].into_iter().chain(parts.map(|part| part.split_once('\n').unwrap())).collect()
}

fn format_attachment(name: &str, text: &str) -> String {
    format!("{FILE_SEPARATOR}{name}\n{text}")
}

fn join_lines(count: usize, format_line: impl Fn(usize) -> String) -> String {
    join_items(count, "\n", format_line) + "\n"
}

fn join_items(count: usize, separator: &str, format_item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(format_item)).join(separator)
}

/// A pseudorandom number in `0..limit` that depends only on `seed`.
fn hash_below(seed: usize, limit: usize) -> usize {
    ((seed as u64 + 1).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as usize % limit
}

/// A scene that declares `element` `count` times. It can read its index `i` and a position `p`.
fn scatter_elements(count: usize, element: &str) -> String {
    format!(
        "scene s {{ duration: 1s; for i in 0..{count} {{ let p = polar(320 * sqrt(random(i)), i * 1rad + time); {element} }} }}"
    )
}
