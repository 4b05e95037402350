//! Hints for tokens from other languages and from word processors.

use super::builder::Builder;
use super::error_messages::ErrorSite;
use super::grammar::Rule;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};

impl<'t> Builder<'t> {
    /// The error for a token that is invalid whatever the grammar expected at `site`.
    pub fn foreign_token_error(&mut self, site: &ErrorSite<'t>) -> Option<Diagnostic> {
        let found = site.found;
        self.unclosed_reported |= found == "/*";
        let error = |message: &str| self.error(site.bytes.clone(), message);
        let replace = |message: &str, replacement_token| {
            self.replacement_error(site, message, replacement_token)
        };
        let last = self.text[..site.bytes.start].chars().next_back();
        let operator = |replacement_token: &str| {
            let next = self.text[site.bytes.end..].chars().next();
            let space = |adjacent: Option<char>| match adjacent {
                Some(c)
                    if c.is_alphanumeric()
                        && replacement_token.starts_with(char::is_alphabetic) =>
                {
                    " "
                }
                _ => "",
            };
            let (span, spaced) =
                (self.span(site.bytes.clone()), [space(last), replacement_token, space(next)]);
            let error = self.replacement_error(
                site,
                format!("`{found}` is not an operator"),
                replacement_token,
            );
            error.fix(format!("Change to `{replacement_token}`"), span, spaced.concat())
        };
        let after_value =
            matches!(site.rule, Rule::rest | Rule::no_closer | Rule::no_block | Rule::no_then);
        Some(match found {
            "/*" if !site.after.contains("*/") => {
                error("this comment is never closed").help("end it with `*/`")
            }
            "`" if !site.after.contains('`') => {
                error("this raw text is never closed").help("end it with another backtick")
            }
            "#" if site.parent == Rule::index && site.after.starts_with(char::is_numeric) => error(
                "`#` counts elements with equal keys in `inspect`, and cannot be written here",
            )
            .help("give each element a `key` of its own, such as a number that it keeps"),
            "#" if site.rule != Rule::no_value => replace("a comment starts with `//`", "//"),
            "&&" | "&" => operator("and"),
            "||" | "|" => operator("or"),
            "!" => operator("not"),
            "×" | "·" => operator("*"),
            "÷" => operator("/"),
            "≤" => operator("<="),
            "≥" => operator(">="),
            "≠" => operator("!="),
            "→" => operator("->"),
            ":=" => operator("="),
            "%" if (after_value || site.rule == Rule::unclosed_value)
                && !matches!(
                    site.after.chars().next(),
                    None | Some('\r' | '\n' | ',' | '{' | '}')
                ) =>
            {
                operator("mod")
            }
            "*" if last == Some('*') => error("`**` is not an operator").help("a power is `x^2`"),
            "+" if last == Some('+') => error("`++` is not an operator").help("write `x += 1`"),
            "\\" if site.after.starts_with('"') => error("a quote needs no backslash here")
                .help("inside a text's `{ }`, write it plainly, as in `\"{m[\"A\"]}\"`"),
            "?" => error("`?` is not an operator").help("write `if c then a else b`"),
            "=" if after_value
                && site.rule != Rule::rest
                && !matches!(
                    site.parent,
                    Rule::arguments | Rule::component | Rule::procedure | Rule::scene
                ) =>
            {
                replace("`=` assigns, and `==` compares", "==")
            }
            "elif" | "elseif" | "elsif" if after_value => {
                replace(&format!("`{found}` is not a keyword"), "else if")
            }
            "'" | "’" if last.is_some_and(char::is_alphanumeric) => {
                error("a name cannot hold a prime")
                    .help("the slope of `f` at `x` is `derivative(f, x)`")
            }
            "'" => self.quote_error(site, "a text goes in double quotes".into()),
            "“" | "”" | "„" | "‘" | "’" | "«" | "»" => self.quote_error(
                site,
                format!("`{found}` is a curly quote, which cannot start a text"),
            ),
            "−" | "–" | "—" => {
                replace(&format!("`{found}` is a dash, not the minus sign of a keyboard"), "-")
            }
            _ => return self.invisible_character_error(site),
        })
    }

    /// The fix changes both quotes, if the second is on the same line.
    fn quote_error(&self, site: &ErrorSite<'t>, message: String) -> Diagnostic {
        let error = self.replacement_error(site, message, "\"");
        let line = self.text[site.bytes.end..].lines().next().unwrap_or_default();
        let closers =
            if matches!(site.found, "'" | "‘" | "’") { "'’‘" } else { "”“»«\"" };
        let Some((at, closer)) = line.char_indices().find(|&(_, c)| closers.contains(c)) else {
            return error;
        };
        let span = self.span(site.bytes.start..site.bytes.end + at + closer.len_utf8());
        error.fix("Change to straight double quotes", span, format!("\"{}\"", &line[..at]))
    }

    fn invisible_character_error(&self, site: &ErrorSite<'t>) -> Option<Diagnostic> {
        let character = site.found.chars().next()?;
        let (description, replacement) = match character {
            '\u{a0}' | '\u{202f}' => ("a no-break space", " "),
            '\u{200b}'..='\u{200f}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}'
            | '\u{ad}'
            | '\u{feff}' => ("an invisible character", ""),
            _ if character.is_control() => ("a control character", ""),
            _ if character.is_whitespace() => ("a special space", " "),
            _ => return None,
        };
        let help = if replacement.is_empty() { "delete it" } else { "type a plain space instead" };
        let span = self.span(site.bytes.clone());
        let message =
            format!("{description} (U+{:04X}) can only stand in a text", u32::from(character));
        Some(Diagnostic::error(DiagnosticCode::Syntax, message).at(span).help(help).fix(
            "Clean it up",
            span,
            replacement,
        ))
    }
}
