//! `canal docs`. It prints the manual's own pages, whose examples are tested and whose reference
//! is generated, so it cannot become outdated.

mod lookup;
mod markdown;
mod pages;

use self::pages::{LANGUAGE_PAGES, OTHER_PAGES};
use super::output::{CommandResult, Failure, print};

const EXAMPLES: &str = "\
Examples:
  canal docs > canal.md       The whole language, to read offline or to give to a language model
  canal docs tween            A statement, an element, a property or a function
  canal docs plot.grid        One element's property
  canal docs guide/narration  A page of the manual";

/// Print the language's reference, or one entry of it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// An element, property, statement, function, warning code, topic or page
    name: Option<String>,
}

pub fn run(Arguments { name }: Arguments) -> CommandResult {
    let text = match name {
        Some(name) => lookup::find_entry(name.trim()).map_err(Failure::Usage)?,
        None => format_language(),
    };
    print(text.trim_end())
}

fn format_language() -> String {
    let other_names = Vec::from_iter(OTHER_PAGES.iter().map(|page| format!("`{}`", page.name)));
    let mut text = include_str!("preface.md").replace("OTHER_PAGES", &other_names.join(", "));
    let mut printed_rows = Default::default();
    for section in LANGUAGE_PAGES.iter().flat_map(markdown::split_sections) {
        text += &format!("\n{}", section.format_without_repeats(&mut printed_rows));
    }
    text
}
