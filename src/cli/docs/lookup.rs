//! Finds what the manual says about one name.

use indexmap::IndexMap;

use super::markdown::{Row, Section, split_sections};
use super::pages::{LANGUAGE_PAGES, iterate_pages};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// Tries the reference, then the pages and their headings, and then any table that has `name`.
pub fn find_entry(name: &str) -> Result<String> {
    let sections = Vec::from_iter(iterate_pages().flat_map(split_sections));
    let reference = Vec::from_iter(sections.iter().filter(|section| section.is_reference()));
    let manual = Vec::from_iter(sections.iter().filter(|section| !section.is_reference()));
    let is_page =
        |it: &Section| it.page_name == name || it.page_name.strip_prefix("guide/") == Some(name);
    let searches: [&dyn Fn() -> String; 6] = [
        &|| describe_reference_entry(name, &reference),
        &|| format_sections(&sections, is_page),
        &|| format_sections(&sections, |section| has_title(section, name)),
        &|| format_rows(&manual, |row| row.get_subject().contains(&format!("`{name}`"))),
        &|| format_rows(&reference, |row| is_in_code(name, row.source)),
        &|| format_sections(&sections, |it| !it.is_reference() && is_in_code(name, &it.format())),
    ];
    searches.iter().map(|search| search()).find(|text| !text.is_empty()).ok_or_else(|| {
        let rows = reference.iter().flat_map(|section| section.iterate_rows());
        let titles = sections.iter().map(|section| section.get_title().trim_matches('`'));
        let names = rows.map(get_row_name).chain(titles).chain(iterate_pages().map(|it| it.name));
        Diagnostic::error(DiagnosticCode::Usage, format!("the manual has no entry `{name}`"))
            .help("`canal docs` prints all of it, to search with your pager or `grep`")
            .suggest(name, names)
    })
}

/// `name` is that of an element, a block of settings or a row, or is `SECTION.PROPERTY`.
fn describe_reference_entry(name: &str, reference: &[&Section]) -> String {
    if let Some((owner, property)) = name.split_once('.') {
        let mut owners =
            Vec::from_iter(reference.iter().copied().filter(|it| has_title(it, owner)));
        let has_property =
            |section: &&Section| section.iterate_rows().any(|row| get_row_name(row) == property);
        if owners.iter().any(|it| is_element(it)) && !owners.iter().any(has_property) {
            owners.extend(reference.iter().filter(|it| has_title(it, "every element")));
        }
        return format_rows(&owners, |row| get_row_name(row) == property);
    }
    let own_section = reference.iter().find(|it| has_title(it, name) && has_properties(it));
    let mut parts = Vec::from_iter(own_section.map(|section| section.format()));
    let is_element = own_section.is_some_and(|section| is_element(section));
    if is_element {
        parts.push("`canal docs \"every element\"` has the other properties.\n".into());
    }
    parts.push(format_rows(reference, |row| get_row_name(row) == name));
    parts.retain(|part| !part.is_empty());
    if !parts.is_empty() {
        parts.extend(find_example(name, is_element));
    }
    parts.join("\n")
}

/// The example with the most uses of `name` for its length, if possible one that needs no other file.
fn find_example(name: &str, is_element: bool) -> Option<String> {
    let sections = Vec::from_iter(LANGUAGE_PAGES.iter().flat_map(split_sections));
    let examples =
        sections.iter().flat_map(|it| it.iterate_examples().map(|code| (code, it.page_name)));
    let ranked = examples.filter_map(|(code, page_name)| {
        let needs_file = ["use \"", "read_", "file:"].iter().any(|it| code.contains(it));
        Some((
            needs_file,
            code.len().checked_div(count_uses(code, name, is_element))?,
            code,
            page_name,
        ))
    });
    let (.., code, page_name) = ranked.min()?;
    Some(format!("## Example\n\n{code}\n\nSee also `canal docs {page_name}`.\n"))
}

/// How often `code` has `name` as a kind of element, or else as a keyword, a property or a callee.
fn count_uses(code: &str, name: &str, is_element: bool) -> usize {
    let outside_texts = code.trim_start_matches('`').split(['"', '`']).step_by(2);
    let is_use = |&(before, after): &(&str, &str)| {
        let starts_entry = before.trim_end_matches(' ').ends_with(['\n', '{', ';']);
        let after_name = after.trim_start_matches(' ').trim_start_matches(is_name_character);
        match is_element {
            true => starts_entry && after_name.trim_start().starts_with('{'),
            false => after.starts_with([':', '(']) || starts_entry && !after.starts_with(" ="),
        }
    };
    outside_texts.flat_map(|part| find_word(name, part)).filter(is_use).count()
}

fn is_in_code(name: &str, text: &str) -> bool {
    text.split('`').skip(1).step_by(2).any(|code| find_word(name, code).next().is_some())
}

/// The text before and after each occurrence of `word` that is no part of a longer name.
fn find_word<'t>(word: &str, text: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let sides =
        text.match_indices(word).map(|(index, it)| (&text[..index], &text[index + it.len()..]));
    sides.filter(|(before, after)| {
        !word.is_empty()
            && !before.ends_with(is_name_character)
            && !after.starts_with(is_name_character)
    })
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The word with which a row of the reference starts.
fn get_row_name(row: &Row) -> &'static str {
    let rest = row.source.trim_start_matches(['|', ' ', '`']);
    rest.split(|it| !is_name_character(it)).next().unwrap_or_default()
}

/// Ignores case, backticks, and the article of a title such as "The stage".
fn has_title(section: &Section, name: &str) -> bool {
    let title = section.get_title().replace('`', "");
    let title = ["The ", "An ", "A ", "canal "]
        .iter()
        .find_map(|it| title.strip_prefix(it))
        .unwrap_or(&title);
    title.eq_ignore_ascii_case(name)
}

fn is_element(section: &Section) -> bool {
    section.get_title().starts_with('`')
}

fn has_properties(section: &Section) -> bool {
    section.iterate_rows().any(Row::is_property)
}

fn format_sections(sections: &[Section], is_selected: impl Fn(&Section) -> bool) -> String {
    Vec::from_iter(sections.iter().filter(|it| is_selected(it)).map(Section::format)).join("\n")
}

/// Prints each distinct row once, under the titles of the sections that have it.
fn format_rows(sections: &[&Section], is_selected: impl Fn(&Row) -> bool) -> String {
    let mut titles_by_row = IndexMap::<String, Vec<&str>>::new();
    for section in sections {
        for row in section.iterate_rows().filter(|row| is_selected(row)) {
            titles_by_row.entry(row.format()).or_default().push(section.get_title());
        }
    }
    let mut rows_by_titles = IndexMap::<String, String>::new();
    for (row, titles) in titles_by_row {
        *rows_by_titles.entry(titles.join(", ")).or_default() += &row;
    }
    Vec::from_iter(rows_by_titles.iter().map(|(titles, rows)| format!("### {titles}\n\n{rows}")))
        .join("\n")
}
