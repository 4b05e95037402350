//! Selects the definitions in `macros` that a formula uses, so that it need not parse the others.

use std::cell::RefCell;
use std::ops::Range;

use ratex_parser::Parser;
use rustc_hash::{FxHashMap, FxHashSet};

use super::packages::PACKAGE_MACROS;
use super::tokens::{next_argument, next_token};

/// The layout of arrays reads this macro, although a formula never names it.
const IMPLICIT_MACRO: &str = r"\arraystretch";

#[derive(Default)]
struct MacroIndex {
    source: String,
    /// By the name that they define, the ranges of `source` that only its users need.
    definitions: FxHashMap<String, Vec<Range<usize>>>,
    /// The rest of `source`.
    required: Vec<Range<usize>>,
}

thread_local! {
    static LAST_INDEX: RefCell<MacroIndex> = RefCell::default();
}

/// `macros` without the definitions that `latex` cannot reach.
pub fn select_macros(macros: &str, latex: &str) -> String {
    LAST_INDEX.with_borrow_mut(|index| {
        if index.source != macros {
            *index = MacroIndex::new(macros);
        }
        index.select_definitions(latex)
    })
}

impl MacroIndex {
    fn new(source: &str) -> Self {
        let mut index = Self { source: source.into(), ..Self::default() };
        let (parser, mut rest) = (Parser::new(""), source);
        // The expansion of a predefined macro may use any other predefined name.
        let is_predefined = |name: &str| {
            name == IMPLICIT_MACRO
                || name.contains('@')
                || parser.gullet.is_defined(name)
                || PACKAGE_MACROS.iter().any(|&(other, _)| other == name)
        };
        while !rest.is_empty() {
            let start = source.len() - rest.len();
            let name = consume_definition(&mut rest).unwrap_or_else(|| {
                // The extent of anything else is unknown, so all that follows is required.
                rest = "";
                None
            });
            let ranges = match name.filter(|name| !is_predefined(name)) {
                Some(name) => index.definitions.entry(name.into()).or_default(),
                None => &mut index.required,
            };
            ranges.push(start..source.len() - rest.len());
        }
        index
    }

    fn select_definitions(&self, latex: &str) -> String {
        let (mut selected, mut seen) = (self.required.clone(), FxHashSet::default());
        let mut pending = Vec::from_iter(selected.iter().map(|it| &self.source[it.clone()]));
        pending.push(latex);
        while let Some(mut rest) = pending.pop() {
            while let Some(token) = next_token(&mut rest) {
                if let Some(ranges) = self.definitions.get(token).filter(|_| seen.insert(token)) {
                    pending.extend(ranges.iter().map(|range| &self.source[range.clone()]));
                    selected.extend_from_slice(ranges);
                }
            }
        }
        selected.sort_by_key(|range| range.start);
        selected.into_iter().map(|range| &self.source[range]).collect()
    }
}

/// Consumes one definition and the comments after it, and returns the name that it defines. Without
/// a name, it has consumed only leading comments. `None` if `rest` starts with anything else.
fn consume_definition<'a>(rest: &mut &'a str) -> Option<Option<&'a str>> {
    let mut name = None;
    if !rest.starts_with(|c: char| c == '%' || c.is_whitespace()) {
        let start = *rest;
        let command = next_token(rest)?;
        [r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\DeclareMathOperator"]
            .contains(&command)
            .then_some(())?;
        *rest = rest.strip_prefix('*').unwrap_or(rest);
        name = Some(next_argument(rest)?.trim()).filter(|name| name.starts_with('\\'));
        let parameters;
        (parameters, *rest) = rest.split_at(rest.find('{')?);
        next_argument(rest)?;
        // A brace in a comment or in a default argument would be mistaken for the body's.
        let text = &start[..start.len() - rest.len()];
        let has_brace_in_comment =
            text.lines().any(|it| it.split_once('%').is_some_and(|it| it.1.contains(['{', '}'])));
        let is_balanced = parameters.matches('[').count() == parameters.matches(']').count();
        (is_balanced && !parameters.contains('\\') && !has_brace_in_comment).then_some(())?;
    }
    *rest = rest.trim_start();
    while rest.starts_with('%') {
        *rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start());
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_reachable_definitions_are_selected() {
        let [vector, unit, rank] = [
            r"\newcommand{\vct}[1]{\unt #1} ",
            "\\def\\unt{u} % a unit\n",
            r"\DeclareMathOperator*{\rk}{rk}",
        ];
        let macros = [vector, unit, rank].concat();
        assert_eq!(select_macros(&macros, "x"), "");
        assert_eq!(select_macros(&macros, r"\vct{x}"), [vector, unit].concat());
        assert_eq!(select_macros(&macros, r"\rk \unt"), [unit, rank].concat());
    }

    #[test]
    fn implicit_and_unrecognised_definitions_are_always_selected() {
        for macros in [
            r"\newcommand{\arraystretch}{2}",
            r"\def\mine{x}\renewcommand{\mathbb}{\mine}",
            r"\def\mine{x}\let\yours\mine\def\theirs{y}",
            r"\newcommand{\mine}[1][{x}]{#1}",
        ] {
            assert_eq!(select_macros(macros, "x"), macros);
        }
    }
}
