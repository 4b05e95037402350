//! Diagnostics for a token that cannot start an entry, or that follows a complete one.

use super::builder::Builder;
use super::error_messages::{ErrorSite, first_token, truncate_token};
use super::grammar::Rule;
use super::keywords::{Scope, words_in};
use super::literal::UNITS;
use crate::base::diagnostic::Diagnostic;

/// The keywords of the statements that have no counterpart in a picture.
fn statement_words() -> impl Iterator<Item = &'static str> {
    words_in(Scope::COMMANDS).chain(["while"])
}

impl<'t> Builder<'t> {
    /// The error for a token that follows a complete entry on its line.
    pub fn trailing_token_error(&self, site: &ErrorSite) -> Diagnostic {
        let found = site.found;
        let error = |message: String| self.error(site.bytes.clone(), message);
        let unexpected = error(format!("`{}` was not expected here", truncate_token(found)));
        let is_word = |text: &str| !text.is_empty() && first_token(text) == text;
        match found {
            ")" | "]" | "}" => error(format!("this `{found}` closes nothing")).help("remove it"),
            ":" if site.parent == Rule::plain_statement => {
                self.replacement_error(site, "a statement assigns with `=`", "=")
            }
            _ if site.parent == Rule::plain_statement && is_word(site.before) => {
                self.unknown_statement_error(site)
            }
            _ if UNITS.contains(&found) && site.before.ends_with(|c: char| c.is_ascii_digit()) => {
                error("a unit follows its number without a space".into())
                    .help(format!("write it like `2{found}`"))
            }
            _ => unexpected
                .help("an entry ends at a line end, `,` or `;`; or is an operator missing?")
                .suggest(found, ["over", "ease", "else", "while"]),
        }
    }

    fn unknown_statement_error(&self, site: &ErrorSite) -> Diagnostic {
        let word = site.before;
        let end = self.text[..site.bytes.start].trim_end().len();
        let error = self
            .error(end - word.len()..end, format!("`{}` is not a statement", truncate_token(word)));
        let is_element = site.found == "{" || site.after.starts_with('{');
        let help = match word {
            "const" => "declare a constant with `let`",
            "repeat" | "loop" => "write `for i in 0..3 { … }` or `while condition { … }`",
            "fade_in" | "fade_out" | "draw" | "write" | "create" => {
                "write `show a` or `hide a`, with `by draw` or `by write` for another effect"
            }
            _ if site.found == "to" => {
                return error
                    .help("put `over` and `ease` after the last change, or several tweens in `together { }`");
            }
            _ if is_element => "an element belongs in the scene, outside its script",
            _ => "a call takes brackets, as in `push(xs, 1)`, and an assignment takes `=`",
        };
        error.help(help).suggest(word, statement_words().chain(["let", "var", "for", "return"]))
    }

    /// The error for a token that cannot start an entry of the enclosing block.
    pub fn invalid_entry_error(&mut self, site: &ErrorSite<'t>) -> Diagnostic {
        let (found, next) = (site.found, first_token(site.after));
        let shown = truncate_token(found);
        let is_name = found.starts_with(|c: char| c.is_alphabetic() || c == '_');
        if let Some(foreign) = self.foreign_token_error(&self.site_after(site)).filter(|_| is_name)
        {
            return foreign;
        }
        let error = |message: String| self.error(site.bytes.clone(), message);
        let in_picture = matches!(site.parent, Rule::items | Rule::file);
        let takes_properties =
            matches!(site.parent, Rule::items | Rule::properties | Rule::motion_entries);
        if let Some(reserved) =
            self.reserved_word_error(site).filter(|_| matches!(next, ":" | "=" | "->"))
        {
            return reserved;
        }
        if matches!(found, ")" | "]") {
            return self.trailing_token_error(site);
        }
        if is_name && next == "=" && takes_properties {
            let start = self.text.len() - site.after.len();
            let replacement = ErrorSite { bytes: start..start + 1, ..*site };
            return self
                .replacement_error(&replacement, "a property is given its value with `:`", ":")
                .help(format!(
                    "write `{shown}: …`; a variable is declared with `var`, and changed in a script"
                ));
        }
        let (scopes, help): (&[Scope], _) = match site.parent {
            _ if found == "else" => {
                return error("this `else` follows no `if`".into())
                    .help("it comes straight after the `}` of an `if`");
            }
            _ if super::expression::binary_operator(found).is_some() => {
                return error(format!("a line cannot start with `{found}`"))
                    .help("to go on over a line end, end the line before with the operator");
            }
            _ if in_picture && statement_words().any(|word| word == found) => {
                return error(format!("`{found}` belongs in a script"))
                    .help("put it inside a scene's `script { }`");
            }
            Rule::file if next == "=" => (&[], "declare a constant as `let depth = 120`"),
            Rule::file => (
                Scope::DECLARATIONS,
                "a file holds declarations, such as `scene intro { }`, `let` and `fn`",
            ),
            Rule::items if !is_name && site.before.ends_with(',') => {
                (&[], "a vector needs brackets, as in `at: (0, 40)`")
            }
            Rule::items => (
                Scope::DECLARATIONS,
                "write a property as `name: value`, and an element as `kind name { }`",
            ),
            Rule::machine_entries => (
                &[Scope::Machine],
                "a machine holds `var`, `let`, `event`, rules, `states`, arrows and a `table`",
            ),
            Rule::motion_entries => {
                (&[], "a motion holds properties, and keys such as `at 50% { }`")
            }
            Rule::state_children => {
                (&[], "list the nested states, as in `states on { idle, busy }`")
            }
            Rule::table_rows => (&[], "a row is a state, `:`, and a state or `-` for each event"),
            Rule::translated => (&[], "write `{ en \"Open\" de \"Offen\" }`"),
            Rule::properties | Rule::record | Rule::arms => (&[], "write `name: value`"),
            _ if matches!(found, "fn" | "proc") => {
                (&[], "declare it in the scene or the file, outside this block")
            }
            _ => (&[], "write a statement, such as an assignment, a call or `wait 1s`"),
        };
        let message = if is_name && site.parent == Rule::items {
            format!("`{shown}` needs a `:` with a value, or a block")
        } else {
            format!("`{shown}` cannot start an entry here")
        };
        error(message).help(help).suggest(found, words_in(scopes))
    }

    fn site_after(&self, site: &ErrorSite<'t>) -> ErrorSite<'t> {
        let (found, start) = (first_token(site.after), self.text.len() - site.after.len());
        let after = &site.after[found.len()..];
        ErrorSite { rule: Rule::rest, found, after, bytes: start..start + found.len(), ..*site }
    }
}
