//! Why a formula cannot be typeset.

use ratex_parser::ParseError;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode};

#[derive(Clone, Debug, PartialEq)]
pub struct MathsError {
    pub message: String,
    /// The command or name in the formula's source that caused it, if known.
    pub token: Option<String>,
    /// Whether `token` is an undefined command or environment.
    pub is_unknown_name: bool,
}

impl MathsError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), token: None, is_unknown_name: false }
    }

    pub(super) fn at_token(token: &str, message: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..Self::new(message) }
    }

    fn unknown_name(kind: &str, name: &str) -> Self {
        Self {
            is_unknown_name: true,
            ..Self::at_token(name, format!("maths has no {kind} `{name}`"))
        }
    }

    /// `is_inline` is whether the formula lies inside a text.
    pub fn to_diagnostic(&self, is_inline: bool) -> Diagnostic {
        let prefix = if is_inline { "the maths in this text is wrong: " } else { "" };
        let error =
            Diagnostic::error(DiagnosticCode::InvalidMaths, format!("{prefix}{}", self.message));
        match &self.token {
            Some(command) if self.is_unknown_name && command.starts_with('\\') => {
                error.help(format!(
                    "check its spelling, or define it first with `\\newcommand{{{command}}}{{…}}`"
                ))
            }
            None if is_inline => {
                error.help("what stands in backticks is LaTeX; write \\` for a plain backtick")
            }
            _ => error.help("a formula is LaTeX, as in `\\frac{a}{b} + x^{10}`"),
        }
    }

    pub(super) fn too_deep() -> Self {
        Self::new("this maths is nested too deeply")
    }

    pub(super) fn too_large() -> Self {
        Self::new("this maths is too large to draw")
    }
}

/// Rewrites the parser's message for the scene's author.
impl From<ParseError> for MathsError {
    fn from(ParseError { message, .. }: ParseError) -> Self {
        if let Some(command) = message.strip_prefix("Undefined control sequence: ") {
            Self::unknown_name("command", command)
        } else if let Some(name) = message.strip_prefix("No such environment: ") {
            Self::unknown_name("environment", name)
        } else if message.starts_with("Recursion limit") {
            Self::too_deep()
        } else if message.ends_with("resource limit exceeded") {
            Self::too_large()
        } else if message.starts_with("Too many expansions") {
            Self::new("this maths expands too many macros, or one that never ends")
        } else {
            let message = message.replace("'EOF'", "the end").replace('\'', "`");
            Self::new(format!("this maths cannot be read: {message}"))
        }
    }
}
