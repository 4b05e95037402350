//! The CSS that usvg lacks: custom properties, `light-dark()` and the colours of CSS Color 4.

use color::Srgb;
use rustc_hash::FxHashMap;

use super::css_colour::{COLOUR_FUNCTIONS, evaluate_colour};

/// Bounds a value after substitution, since variables can double it at each level.
const MAX_VALUE_BYTES: usize = 4096;
const MAX_FUNCTION_DEPTH: usize = 16;

pub type Variables = FxHashMap<String, String>;

#[derive(Clone, Copy)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub is_important: bool,
}

/// The index of the first of `delimiters` that is outside brackets and quotes.
fn find_top_level(text: &str, delimiters: &[u8]) -> Option<usize> {
    let (mut depth, mut quote) = (0_usize, None);
    text.bytes().position(|byte| {
        match (quote, byte) {
            (Some(open), _) => quote = (open != byte).then_some(open),
            _ if depth == 0 && delimiters.contains(&byte) => return true,
            (_, b'"' | b'\'') => quote = Some(byte),
            (_, b'(' | b'{' | b'[') => depth += 1,
            (_, b')' | b'}' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        false
    })
}

pub fn split_top_level(text: &str, delimiter: u8) -> impl Iterator<Item = &str> {
    let mut rest = Some(text);
    std::iter::from_fn(move || {
        let text = rest?;
        let end = find_top_level(text, &[delimiter]);
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim())
    })
}

pub fn strip_comments(text: &str) -> String {
    let (mut rest, mut stripped) = (text, String::new());
    while let Some((before, comment)) = rest.split_once("/*") {
        stripped.push_str(before);
        rest = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    stripped + rest
}

pub fn parse_declarations(block: &str) -> impl Iterator<Item = Declaration<'_>> {
    split_top_level(block, b';').filter_map(|declaration| {
        let (name, value) = declaration.split_once(':')?;
        let important = value.strip_suffix("important").and_then(|v| v.trim().strip_suffix('!'));
        let (name, value) = (name.trim(), important.unwrap_or(value).trim());
        Some(Declaration { name, value, is_important: important.is_some() })
    })
}

/// The selector list and the block of each rule. Of the at-rules, only `@supports` is entered.
pub fn parse_rules(sheet: &str) -> Vec<(&str, &str)> {
    let (mut rules, mut rest) = (Vec::new(), sheet);
    while let Some(index) = find_top_level(rest, b"{;}") {
        let (prelude, delimiter) = (rest[..index].trim(), rest.as_bytes()[index]);
        rest = &rest[index + 1..];
        if delimiter == b'{' && !prelude.starts_with("@supports (") {
            let end = find_top_level(rest, b"}").unwrap_or(rest.len());
            rules.extend((!prelude.starts_with('@')).then(|| (prelude, &rest[..end])));
            rest = &rest[end..];
        }
    }
    rules
}

/// Substitutes `variables`, selects the light scheme and writes colours as `#rrggbbaa`.
/// The error names the function that could not be evaluated.
pub fn resolve_value(value: &str, variables: &Variables) -> Result<String, String> {
    resolve_functions(value, variables, 0)
}

fn resolve_functions(value: &str, variables: &Variables, depth: usize) -> Result<String, String> {
    let (mut resolved, mut rest) = (String::new(), value);
    while let Some(open) = find_top_level(rest, b"(")
        && let Some(length) = find_top_level(&rest[open + 1..], b")")
    {
        let prefix = rest[..open].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
        let name = &rest[prefix.len()..open];
        let arguments = &rest[open + 1..][..length];
        resolved.push_str(prefix);
        if !name.eq_ignore_ascii_case("url") {
            let is_bounded = depth < MAX_FUNCTION_DEPTH && resolved.len() < MAX_VALUE_BYTES;
            let result = is_bounded.then(|| evaluate_function(name, arguments, variables, depth));
            let call = || String::from_iter(rest[prefix.len()..open + length + 2].chars().take(60));
            resolved +=
                &result.flatten().filter(|it| it.len() < MAX_VALUE_BYTES).ok_or_else(call)?;
        } else {
            resolved.push_str(&rest[prefix.len()..open + length + 2]);
        }
        rest = &rest[open + length + 2..];
    }
    Ok(resolved + rest)
}

fn evaluate_function(
    name: &str,
    arguments: &str,
    variables: &Variables,
    depth: usize,
) -> Option<String> {
    let resolve = |value| resolve_functions(value, variables, depth + 1).ok();
    let first = split_top_level(arguments, b',').next()?;
    match name {
        "light-dark" => resolve(first),
        "var" => {
            let fallback = || resolve(arguments.split_once(',')?.1.trim());
            variables.get(first).cloned().or_else(fallback)
        }
        _ if COLOUR_FUNCTIONS.contains(&name) => {
            let colour = evaluate_colour(name, &resolve(arguments)?)?;
            Some(format!("{:x}", colour.to_alpha_color::<Srgb>().to_rgba8()))
        }
        _ => Some(format!("{name}({})", resolve(arguments)?)),
    }
}
