//! Parses a regular expression, and builds its NFA by Thompson's construction.

use std::iter::Peekable;
use std::str::Chars;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::NESTING;

const OPERATORS: &str = r"|*+?()\";

enum Pattern {
    Character(char),
    Sequence(Vec<Pattern>),
    Alternatives(Vec<Pattern>),
    Repetition { item: Box<Pattern>, is_optional: bool, is_unbounded: bool },
}

/// States are numbered from left to right. The first is initial, and only the last accepts.
pub struct ThompsonNfa {
    pub state_count: usize,
    /// The source, the character or `None` for an empty move, and the target.
    pub moves: Vec<(usize, Option<char>, usize)>,
}

pub fn build_thompson_nfa(source: &str) -> Result<ThompsonNfa> {
    let mut characters = source.chars().peekable();
    let pattern = parse_alternatives(&mut characters, 0)?;
    if characters.next().is_some() {
        return Err(create_pattern_error("has a `)` that closes nothing", ')'));
    }
    let mut nfa = ThompsonNfa { state_count: 1, moves: Vec::new() };
    nfa.add_pattern(&pattern, 0);
    Ok(nfa)
}

fn create_pattern_error(problem: &str, operator: char) -> Diagnostic {
    let escaped = if operator == '\\' { r"\\".into() } else { operator.to_string() };
    Diagnostic::error(DiagnosticCode::Syntax, format!("this regular expression {problem}"))
        .help(format!(r#"for the character itself, write "\\{escaped}""#))
}

fn parse_alternatives(characters: &mut Peekable<Chars>, depth: usize) -> Result<Pattern> {
    if depth > NESTING {
        let message =
            format!("this regular expression passes the limit of {NESTING} levels of nesting");
        return Err(Diagnostic::error(DiagnosticCode::Limit, message).help("use fewer brackets"));
    }
    let mut branches = vec![parse_sequence(characters, depth)?];
    while characters.next_if_eq(&'|').is_some() {
        branches.push(parse_sequence(characters, depth)?);
    }
    Ok(if branches.len() == 1 { branches.remove(0) } else { Pattern::Alternatives(branches) })
}

fn parse_sequence(characters: &mut Peekable<Chars>, depth: usize) -> Result<Pattern> {
    let mut items = Vec::new();
    while let Some(character) = characters.next_if(|next| !matches!(next, '|' | ')')) {
        let item = match character {
            '(' => {
                let group = parse_alternatives(characters, depth + 1)?;
                characters
                    .next()
                    .ok_or_else(|| create_pattern_error("has a `(` that is never closed", '('))?;
                group
            }
            '*' | '+' | '?' => {
                let problem = format!("has nothing before a `{character}`");
                return Err(create_pattern_error(&problem, character));
            }
            '\\' => Pattern::Character(
                characters.next_if(|&next| OPERATORS.contains(next)).ok_or_else(|| {
                    create_pattern_error("has a backslash that is not before an operator", '\\')
                })?,
            ),
            _ => Pattern::Character(character),
        };
        // A chain such as `+?` equals one quantifier, so it adds no depth.
        let (mut is_optional, mut is_unbounded) = (false, false);
        while let Some(quantifier) = characters.next_if(|next| matches!(next, '*' | '+' | '?')) {
            is_optional |= quantifier != '+';
            is_unbounded |= quantifier != '?';
        }
        items.push(match is_optional || is_unbounded {
            true => Pattern::Repetition { item: Box::new(item), is_optional, is_unbounded },
            false => item,
        });
    }
    Ok(Pattern::Sequence(items))
}

impl ThompsonNfa {
    /// Adds a state, with a move to it from each of `sources`.
    fn add_state(&mut self, sources: &[usize], character: Option<char>) -> usize {
        let state = self.state_count;
        self.state_count += 1;
        self.moves.extend(sources.iter().map(|&source| (source, character, state)));
        state
    }

    /// Adds the states that match `pattern` from `start`, and returns the last. No added move
    /// enters `start` or leaves the last state, so consecutive patterns can share a state.
    fn add_pattern(&mut self, pattern: &Pattern, start: usize) -> usize {
        match pattern {
            &Pattern::Character(character) => self.add_state(&[start], Some(character)),
            Pattern::Sequence(items) => {
                items.iter().fold(start, |state, item| self.add_pattern(item, state))
            }
            Pattern::Alternatives(branches) => {
                let ends = Vec::from_iter(branches.iter().map(|branch| {
                    let first = self.add_state(&[start], None);
                    self.add_pattern(branch, first)
                }));
                self.add_state(&ends, None)
            }
            &Pattern::Repetition { ref item, is_optional, is_unbounded } => {
                let first = self.add_state(&[start], None);
                let last = self.add_pattern(item, first);
                let end = self.add_state(&[last], None);
                self.moves.extend((is_unbounded && last != first).then_some((last, None, first)));
                self.moves.extend(is_optional.then_some((start, None, end)));
                end
            }
        }
    }
}
