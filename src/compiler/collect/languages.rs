//! The `languages` declaration.

use fixed_decimal::Decimal;
use icu_locale_core::LanguageIdentifier;

use crate::base::diagnostic::DiagnosticCode;
use crate::base::number_format::localize_decimal;
use crate::base::symbol::Symbol;
use crate::compiler::declarations::Declarations;
use crate::compiler::reporter::Reporter;
use crate::syntax::tree::Name;
use crate::vm::program::{Language, find_language_index};

/// Records the `tags` of a file. Only those of the main file become the program's languages.
pub fn declare_languages(
    tags: &[Name],
    file: usize,
    output: &mut Declarations,
    reporter: &mut Reporter,
) {
    for tag in tags {
        let lower_case = tag.symbol.as_str().to_ascii_lowercase();
        if output.tags_by_file[file].contains(&lower_case) {
            let message = format!("`{}` is listed twice", tag.symbol);
            reporter.report_error(DiagnosticCode::Duplicate, tag.span, message, "remove one");
            continue;
        }
        output.tags_by_file[file].push(lower_case);
        match tag.symbol.as_str().parse() {
            Ok(identifier) if file == 0 => output.languages.push(load_language(identifier)),
            Ok(_) => {}
            Err(_) => {
                let message = format!("`{}` is not a language tag", tag.symbol);
                let help = "use a BCP 47 tag such as `en`, `de` or `pt-BR`";
                reporter.report_error(DiagnosticCode::InvalidValue, tag.span, message, help);
            }
        }
    }
}

/// Reduces the program's languages to those with the tags `only`, in that order.
pub fn select_languages(only: &[String], output: &mut Declarations, reporter: &mut Reporter) {
    let mut selected: Vec<Language> = Vec::new();
    for tag in only {
        match find_language_index(&output.languages, tag).map(|index| &output.languages[index]) {
            Ok(language) if selected.iter().any(|other| other.tag == language.tag) => {}
            Ok(language) => selected.push(language.clone()),
            Err(error) => return reporter.report(error),
        }
    }
    output.languages = selected;
}

pub fn default_language() -> Language {
    Language { tag: Symbol::new("en"), decimal_mark: ".".into() }
}

fn load_language(identifier: LanguageIdentifier) -> Language {
    let tag = Symbol::new(&identifier.to_string());
    let mut one_and_a_half = Decimal::from(15);
    one_and_a_half.multiply_pow10(-1);
    let decimal_mark = localize_decimal(&one_and_a_half, tag.as_str()).replace(['1', '5'], "");
    Language { tag, decimal_mark }
}
