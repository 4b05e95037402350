//! Diagnostics for the error-recovery rules of the grammar.

use std::borrow::Cow;
use std::ops::Range;

use super::builder::Builder;
use super::grammar::{Nodes, Rule};
use super::keywords::{find_keyword, is_reserved};
use super::unclosed;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};

/// `token`, truncated to fit in a message.
pub fn truncate_token(token: &str) -> Cow<'_, str> {
    match token.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &token[..end]).into(),
        None => token.into(),
    }
}

/// The first word, number or operator of `text`; empty at the end of a line.
pub fn first_token(text: &str) -> &str {
    const TWO_CHARACTER_TOKENS: [&str; 14] =
        ["&&", "||", "==", "=>", "->", "+=", "-=", "*=", "/=", "/*", "**", "++", "--", ":="];
    let word = text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    match TWO_CHARACTER_TOKENS.iter().find(|pair| text.starts_with(**pair)) {
        Some(pair) => pair,
        None if text.starts_with(['\n', '\r']) || text.starts_with("//") => "",
        None => &text[..text.ceil_char_boundary(word.max(1))],
    }
}

/// The location of a syntax error, and the source text around it.
pub struct ErrorSite<'t> {
    pub rule: Rule,
    pub parent: Rule,
    /// The text of the parent node up to the error.
    pub before: &'t str,
    /// The token at the error, and the text after it without leading spaces.
    pub found: &'t str,
    pub after: &'t str,
    /// The token, or at the end of a line, the character before it.
    pub bytes: Range<usize>,
}

impl<'t> Builder<'t> {
    /// The diagnostic for the next node in `nodes`, which the builder did not expect.
    pub fn syntax_error(&mut self, nodes: &Nodes<'t>) -> Diagnostic {
        let (rule, at) = nodes
            .peek()
            .map_or((Rule::no_value, nodes.consumed_end), |node| (node.rule, node.start));
        let site = self.error_site(rule, at, nodes);
        let opener = nodes.parent_start..nodes.parent_start + 1;
        self.unclosed_reported |= rule == Rule::unclosed_text;
        match rule {
            Rule::too_deep => self.nesting_error(nodes.parent_start),
            Rule::unclosed_block => self.unclosed_block_error(opener.start),
            Rule::unclosed_text => self
                .error(opener.start..at, "this text is never closed")
                .help("end it with `\"` on the same line; write `\\n` for a line break"),
            Rule::lone_backtick => self
                .error(at..at + 1, "this maths is never closed")
                .help("end it with another backtick, or put a backslash before this one"),
            Rule::lone_brace => {
                let brace = site.found;
                self.error(site.bytes, format!("this `{brace}` has no partner in the text"))
                    .help(format!("write `{brace}{brace}` to show a brace"))
            }
            Rule::unclosed_value
                if matches!(site.found, "%" | "&&" | "||" | "*" | "×" | "·" | "÷" | "?")
                    && let Some(error) = self.foreign_token_error(&site) =>
            {
                error
            }
            Rule::unclosed_value | Rule::no_value
                if matches!(nodes.parent, Rule::text_value | Rule::maths_value) =>
            {
                self.error(opener.start..at, "a `{` in a text starts a value, which ends at `}`")
                    .help("write `{x}` or `{x:.2}` to print a value, or `{{` to show a brace")
            }
            Rule::bad_mark => self
                .error(
                    opener.start..nodes.peek().map_or(at, |node| node.end()),
                    "a mark has a name and an optional time",
                )
                .help("write `\\mark{gate}` or `\\mark{gate = 1.2s}`"),
            Rule::bad_spoken => self
                .error(opener.start..at, "`\\spoken` takes two texts in braces, without marks")
                .help("write `\\spoken{shown}{said}`"),
            Rule::unclosed_span => self
                .error(opener.start..at, "this styled span is never closed")
                .help("end it with `}`, as in `\\textbf{word}`"),
            Rule::bad_colour => self
                .error(opener.start..at, "`\\textcolor` takes a colour and a text in braces")
                .help("write `\\textcolor{crimson}{word}` or `\\textcolor{\\val{colour}}{word}`"),
            Rule::bad_part => self
                .error(opener.start..at, "`\\part` takes a name and a text in braces")
                .help("write `\\part{name}{word}`"),
            Rule::no_macros => self
                .error(opener.start..at, "`macros` takes LaTeX in backticks")
                .help("write it as a raw text, in backticks instead of quotes"),
            Rule::no_format => self
                .error(site.bytes, "after `:` comes how to print the number")
                .help("write `{x:.2}` for two decimals; a format is `[+][0][width][,][.decimals][e|%]`"),
            _ => self.foreign_token_error(&site).unwrap_or_else(|| match rule {
                Rule::junk => self.invalid_entry_error(&site),
                Rule::rest | Rule::stray_brace => self.trailing_token_error(&site),
                Rule::no_closer => self.missing_delimiter_error(&site, opener, at),
                _ => self.missing_token_error(&site),
            }),
        }
    }

    fn error_site(&self, rule: Rule, at: usize, nodes: &Nodes<'t>) -> ErrorSite<'t> {
        let whitespace = [' ', '\t'];
        let ahead = self.text[at..].trim_start_matches(whitespace);
        let (found, start) = (first_token(ahead), self.text.len() - ahead.len());
        let bytes = match found {
            "" => self.text.floor_char_boundary(at.saturating_sub(1))..at,
            _ => start..start + found.len(),
        };
        let before = self.text[nodes.parent_start..at].trim_end();
        let after = ahead[found.len()..].trim_start_matches(whitespace);
        ErrorSite { rule, parent: nodes.parent, before, found, after, bytes }
    }

    /// An error with a fix that replaces the token at `site` with `replacement`.
    pub fn replacement_error(
        &self,
        site: &ErrorSite,
        message: impl Into<String>,
        replacement: &str,
    ) -> Diagnostic {
        let span = self.span(site.bytes.clone());
        let error = Diagnostic::error(DiagnosticCode::Syntax, message)
            .at(span)
            .help(format!("write `{replacement}` instead"));
        error.fix(format!("Change to `{replacement}`"), span, replacement)
    }

    fn unclosed_block_error(&mut self, opener: usize) -> Diagnostic {
        self.unclosed_reported = true;
        let entry = self.entry.clone();
        let inner = entry.and_then(|node| unclosed::find_misindented_block(self.text, node));
        let opener = inner.unwrap_or(opener);
        self.error(opener..opener + 1, "this `{` is never closed")
            .help("add a `}` where the block ends")
    }

    fn missing_delimiter_error(
        &self,
        site: &ErrorSite,
        opener: Range<usize>,
        at: usize,
    ) -> Diagnostic {
        let open = &self.text[opener.clone()];
        let close = if open == "(" { ")" } else { "]" };
        let message = match site.found {
            ")" | "]" => {
                let message = format!("`{}` does not close `{open}`", site.found);
                return self
                    .replacement_error(site, message, close)
                    .related(self.span(opener), "opened here");
            }
            "" | "}" | "{" => {
                let end = self.span(at..at);
                let error = self.error(opener, format!("this `{open}` is never closed"));
                let help = format!("add the `{close}`, or a `,` if more follows on the next line");
                return error.help(help).fix(format!("Add `{close}`"), end, close);
            }
            ":" | "=" if site.parent == Rule::arguments => {
                let error = self.error(site.bytes.clone(), "arguments have no names");
                return error.help("give them in order, as in `mix(a, b, 0.5)`");
            }
            "," => "a value is missing before this `,`".into(),
            found => format!("a `,` or `{close}` is missing before `{}`", truncate_token(found)),
        };
        self.reserved_word_error(site).filter(|_| site.before.ends_with(['(', ','])).unwrap_or_else(
            || self.error(site.bytes.clone(), message).related(self.span(opener), "opened here"),
        )
    }

    pub fn reserved_word_error(&self, site: &ErrorSite) -> Option<Diagnostic> {
        let word = site.found;
        is_reserved(word).then(|| {
            self.error(
                site.bytes.clone(),
                format!("`{word}` is a reserved word, so it cannot be a name"),
            )
            .help(format!("choose another, such as `{word}_`"))
        })
    }

    fn missing_token_error(&self, site: &ErrorSite) -> Diagnostic {
        let found = site.found;
        if site.rule == Rule::no_clause
            && let Some(keyword) = find_keyword(first_token(site.before))
            && let Some(clause) = keyword.required_clause
        {
            let error = self.expected_error(site, &format!("`{}`", clause.word));
            return error.help(format!("write `{}`", clause.example));
        }
        let (expected, help) = match (site.rule, found) {
            (Rule::no_equals, ":") => {
                return self.replacement_error(site, "a variable is given its value with `=`", "=");
            }
            (Rule::no_colon, "=") => {
                return self.replacement_error(site, "a field is given its value with `:`", ":");
            }
            (Rule::no_block, "then" | ":") => {
                ("a block", "the entries go in `{ }`, with no `then` or `:` before them")
            }
            (Rule::no_name, _) => match self.reserved_word_error(site) {
                Some(error) if !site.after.is_empty() || site.before.ends_with([',', '.', '|']) => {
                    return error;
                }
                _ if matches!(found, "(" | "[")
                    && let before = self.text[..site.bytes.start].trim_end()
                    && ["for", "let", "var"].iter().any(|it| before.ends_with(it)) =>
                {
                    (
                        "a name",
                        "there are no patterns: write `for i, x in xs`, or name the value and read `p.x` or `p[0]`",
                    )
                }
                _ => ("a name", "a name starts with a letter, as in `speed` or `x2`"),
            },
            (Rule::no_path, _) => ("a file", "its path goes in quotes: `use \"parts.scene\"`"),
            (Rule::no_tag, _) => ("a language", "write `languages en, de, pt-BR`"),
            (Rule::no_translation, _) => ("a text", "write `{ en \"Open\" de \"Offen\" }`"),
            (Rule::no_equals, _) => ("`=` with a value", "write `let depth = 120` or `var x = 0`"),
            (Rule::no_colon, _) => ("a `:`", "write a name, a `:` and then what it holds"),
            (Rule::no_block, _) => ("a block", "the entries go in `{ }`"),
            (Rule::no_body, _) => {
                ("the function's body", "write `fn f(x) = x^2`, or a block with `return`")
            }
            (Rule::no_in, _) => ("`in`", "write `for item in list` or `for index, item in list`"),
            (Rule::no_then, _) => ("`then`", "as a value, it is written `if c then a else b`"),
            (Rule::no_else, _) => ("`else`", "a value needs both cases: `if c then a else b`"),
            (Rule::no_domain, _) => (
                "the set of its values",
                "list its values, as in `leaf: shut | ajar`, `locked: bool` or `n: 0..=9`",
            ),
            (Rule::no_length, _) => (
                "the array's length",
                "write `[0..3; 4]` for four values, or `[0..3; ..=4]` for at most four",
            ),
            (Rule::no_key, _) => ("a key", "write `key: A`, `key: F1` or `key: [A, Space]`"),
            (Rule::no_rule_name, _) => ("the rule's name", "write `always safe: CONDITION`"),
            (Rule::no_trigger, _) => {
                ("`on` or `after`", "write `a -> b on press` or `a -> b after 2s`")
            }
            _ => ("a value", "write a number, a text, a name or another expression"),
        };
        self.expected_error(site, expected).help(help)
    }

    fn expected_error(&self, site: &ErrorSite, expected: &str) -> Diagnostic {
        let message = match site.found {
            "" => format!("{expected} is missing at the end of this line"),
            found => format!("{expected} is missing before `{}`", truncate_token(found)),
        };
        self.error(site.bytes.clone(), message)
    }
}
