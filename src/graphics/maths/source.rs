//! Parses a formula, after rewriting what ratex's parser lacks into LaTeX that it has.

use ratex_parser::{ParseNode, Parser};
use unicode_normalization::UnicodeNormalization;

use super::error::MathsError;
use super::macros::select_macros;
use super::markers::{self, COLOUR, COLOUR_SWITCH, HEX_PREFIX, MULTLINE, PART};
use super::packages::PACKAGE_MACROS;
use super::tokens::{is_diacritic, next_argument, next_token};
use crate::base::limits::NESTING;

const MAX_SOURCE_BYTES: usize = 100_000;

/// Leaves out each `\part` and `\textcolor` inside `\ce`, where it would change the reading of the
/// formula: the 2 of `H\part{n}{2}O` would not be a subscript.
pub fn parse(latex: &str, macros: &str) -> Result<Vec<ParseNode>, MathsError> {
    rewrite_and_parse(latex, &select_macros(macros, latex), Rewriter::default())
}

/// Parses all of `macros`, of which [`parse`] reads only what its formula uses.
pub fn parse_macros(macros: &str) -> Result<Vec<ParseNode>, MathsError> {
    rewrite_and_parse("", macros, Rewriter::default())
}

/// The tree with the markers that [`parse`] leaves out, if `latex` may have any.
pub fn parse_with_chemistry_markers(
    latex: &str,
    macros: &str,
) -> Option<Result<Vec<ParseNode>, MathsError>> {
    let macros = &select_macros(macros, latex);
    let contains_any = |commands: [&str; 2]| {
        commands.iter().any(|command| latex.contains(command) || macros.contains(command))
    };
    let rewriter = Rewriter { keeps_chemistry_markers: true, ..Rewriter::default() };
    (contains_any([r"\ce", r"\pu"]) && contains_any([r"\part", r"\textcolor"]))
        .then(|| rewrite_and_parse(latex, macros, rewriter))
}

/// `macros` are definitions that precede `latex`.
fn rewrite_and_parse(
    latex: &str,
    macros: &str,
    mut rewriter: Rewriter,
) -> Result<Vec<ParseNode>, MathsError> {
    if latex.len().max(macros.len()) > MAX_SOURCE_BYTES {
        let message = format!("this maths is past the limit of {MAX_SOURCE_BYTES} bytes");
        return Err(MathsError::new(message));
    }
    rewriter.rewrite(&String::from_iter(macros.nfc()), 0)?;
    rewriter.preamble_length = rewriter.output.len();
    rewriter.rewrite(&String::from_iter(strip_dollars(latex).nfc()), 0)?;
    let Rewriter { mut output, has_bare_alignment, preamble_length, .. } = rewriter;
    if has_bare_alignment {
        output.insert_str(preamble_length, r"\begin{align*}");
        output.push_str(r"\end{align*}");
    }
    let mut parser = Parser::new(&output);
    for (name, expansion) in PACKAGE_MACROS {
        parser.gullet.set_text_macro(name, expansion);
    }
    Ok(parser.parse()?)
}

/// Removes the `$` or `$$` around a formula that was pasted from a document.
fn strip_dollars(latex: &str) -> &str {
    let strip = |dollars| latex.trim().strip_prefix(dollars)?.strip_suffix(dollars);
    strip("$$").or_else(|| strip("$")).unwrap_or(latex)
}

#[derive(Default)]
struct Rewriter {
    output: String,
    /// Whether an `&` lies outside every environment.
    has_bare_alignment: bool,
    /// The bytes of `output` that hold only definitions, which a cell of an alignment would scope.
    preamble_length: usize,
    /// The number of open groups and environments, apart from markers.
    group_depth: i32,
    /// The start of each open marker, outermost first, and the `group_depth` at which it opened.
    open_markers: Vec<(String, i32)>,
    is_after_digit: bool,
    /// The number of open `\ce` and `\pu` commands.
    chemistry_depth: usize,
    /// Whether mhchem reads the current token, which it does not between two `$`.
    is_in_chemistry: bool,
    keeps_chemistry_markers: bool,
}

impl Rewriter {
    fn rewrite(&mut self, mut rest: &str, depth: usize) -> Result<(), MathsError> {
        if depth > NESTING {
            return Err(MathsError::too_deep());
        }
        while let Some(token) = next_token(&mut rest) {
            let has_option = rest.trim_start().starts_with('[');
            match token {
                r"\val" => {
                    let message = "`\\val` works only in maths written in place";
                    return Err(MathsError::at_token(token, message));
                }
                "%" if self.is_after_digit => self.push_token(r"\%"),
                "%" => rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start()),
                r"\part" | r"\textcolor" if !has_option => {
                    self.rewrite_marker(token, &mut rest, depth)?;
                }
                r"\ce" | r"\pu" if rest.trim_start().starts_with('{') => {
                    let body = expect_argument(token, &mut rest)?;
                    self.rewrite_chemistry(token, body, depth)?;
                }
                "$" if self.chemistry_depth > 0 => {
                    self.is_in_chemistry = !self.is_in_chemistry;
                    self.push_token(token);
                }
                r"\url" | r"\href" => {
                    let address = expect_argument(token, &mut rest)?;
                    self.output += &format!("{token}{{{address}}}");
                }
                r"\color" if self.is_in_chemistry => {
                    let colour = markers::parse_colour(expect_argument(token, &mut rest)?)?;
                    self.output += &format!(r"\color{{{}}}", colour.to_hex());
                }
                r"\color" if !has_option => {
                    let colour = encode_colour(expect_argument(token, &mut rest)?)?;
                    self.output += &format!(r"\color[{colour}]{{{COLOUR_SWITCH}}}");
                }
                r"\colorbox" | r"\fcolorbox" => {
                    self.push_token(token);
                    for _ in 0..if token == r"\colorbox" { 1 } else { 2 } {
                        let name = expect_argument(token, &mut rest)?;
                        let hex = || markers::parse_colour(name).map(|colour| colour.to_hex());
                        let colour = if has_parameter(name) { name.into() } else { hex()? };
                        self.output += &format!("{{{}}}", colour);
                    }
                }
                r"\begin" | r"\end" => {
                    let name = expect_argument(token, &mut rest)?;
                    self.group_depth += if token == r"\begin" { 1 } else { -1 };
                    self.output += &rewrite_environment(token, name);
                }
                r"\newcommand" | r"\renewcommand" | r"\providecommand" | r"\def" => {
                    self.rewrite_definition(token, &mut rest, depth)?;
                }
                "&" | r"\\" => self.push_separator(token, &mut rest),
                // ratex drops some marks of a letter that has several, such as `ộ`.
                _ if token.nfd().filter(|&c| is_diacritic(c)).count() > 1
                    && !token.starts_with('\\') =>
                {
                    let codes = token.chars().map(|c| format!(r"\@char{{{}}}", u32::from(c)));
                    self.push_token("{");
                    self.output.extend(codes);
                    self.push_token("}");
                }
                _ => self.push_token(token),
            }
        }
        Ok(())
    }

    fn push_token(&mut self, token: &str) {
        self.group_depth += i32::from(matches!(token, "{" | r"\left"));
        self.group_depth -= i32::from(matches!(token, "}" | r"\right"));
        // A number is set apart from its per cent sign by a thin or non-breaking space.
        if !matches!(token, r"\," | "~") {
            self.is_after_digit = token.starts_with(char::is_numeric);
        }
        self.output += token;
        // A letter may come to follow this command, once a comment between them is gone.
        if token.starts_with('\\') && token[1..].chars().all(|c| c.is_ascii_alphabetic()) {
            self.output.push(' ');
        }
    }

    fn rewrite_marker(
        &mut self,
        command: &str,
        rest: &mut &str,
        depth: usize,
    ) -> Result<(), MathsError> {
        let name = expect_argument(command, rest)?;
        let (kind, argument) = match command {
            r"\part" if has_parameter(name) => (PART, name.into()),
            r"\part" => (PART, markers::parse_part_name(name)?.to_string()),
            _ => (COLOUR, encode_colour(name)?),
        };
        let body = next_argument(rest).ok_or_else(|| describe_usage(command))?;
        if self.chemistry_depth > 0 && !self.keeps_chemistry_markers {
            return self.rewrite(body, depth + 1);
        }
        if self.is_in_chemistry {
            self.output += &format!(r"\chemistry{kind}{{{argument}}}{{");
            self.rewrite_chemistry(r"\ce", body, depth)?;
            self.output.push('}');
            return Ok(());
        }
        let start = format!(r"{{\textcolor[{argument}]{{{kind}}}{{");
        self.output += &start;
        self.open_markers.push((start, self.group_depth));
        self.rewrite(body, depth + 1)?;
        self.open_markers.pop();
        self.output += "}}";
        Ok(())
    }

    fn rewrite_chemistry(
        &mut self,
        command: &str,
        body: &str,
        depth: usize,
    ) -> Result<(), MathsError> {
        let was_in_chemistry = std::mem::replace(&mut self.is_in_chemistry, true);
        self.output += &format!("{command}{{");
        self.chemistry_depth += 1;
        self.rewrite(body, depth + 1)?;
        self.chemistry_depth -= 1;
        self.output.push('}');
        self.is_in_chemistry = was_in_chemistry;
        Ok(())
    }

    /// No group can span the cells of an alignment, so the markers are closed and opened again.
    fn push_separator(&mut self, token: &str, rest: &mut &str) {
        self.has_bare_alignment |= token == "&" && self.group_depth == 0;
        self.is_after_digit = false;
        let first = self.open_markers.partition_point(|marker| marker.1 < self.group_depth);
        self.output += &"}}".repeat(self.open_markers.len() - first);
        self.output += token;
        if token != "&"
            && rest.starts_with('[')
            && let Some(end) = rest.find(']')
        {
            self.output += &rest[..=end];
            *rest = &rest[end + 1..];
        }
        self.output.extend(self.open_markers[first..].iter().map(|marker| marker.0.as_str()));
    }

    fn rewrite_definition(
        &mut self,
        command: &str,
        rest: &mut &str,
        depth: usize,
    ) -> Result<(), MathsError> {
        let is_in_preamble = self.output[self.preamble_length..].trim().is_empty();
        *rest = rest.strip_prefix('*').unwrap_or(rest);
        let name = expect_argument(command, rest)?;
        let (parameters, mut tail) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
        self.output += &match command {
            // ratex predefines names that LaTeX leaves free, such as `\R`.
            r"\newcommand" => format!(r"\def{name}{{}}\renewcommand{{{name}}}{parameters}"),
            r"\def" => format!(r"\def{name}{parameters}"),
            _ => format!("{command}{{{name}}}{parameters}"),
        };
        if let Some(body) = next_argument(&mut tail) {
            self.push_token("{");
            self.rewrite(body, depth + 1)?;
            self.push_token("}");
            *rest = tail;
        } else {
            *rest = &rest[parameters.len()..];
        }
        if is_in_preamble && self.group_depth == 0 {
            self.preamble_length = self.output.len();
        }
        Ok(())
    }
}

/// `command` is `\begin` or `\end`.
fn rewrite_environment(command: &str, name: &str) -> String {
    match (name.trim_end_matches('*'), command == r"\begin") {
        ("multline" | "multlined", true) => {
            format!(r"\textcolor[-]{{{MULTLINE}}}{{\begin{{gather*}}")
        }
        ("multline" | "multlined", false) => r"\end{gather*}}".into(),
        ("eqnarray", true) => r"\begin{darray}{rcl}".into(),
        ("eqnarray", false) => r"\end{darray}".into(),
        ("flalign", _) => format!("{command}{{{}}}", &name["fl".len()..]),
        ("displaymath", _) => format!("{command}{{equation*}}"),
        _ => format!("{command}{{{name}}}"),
    }
}

/// Whether `argument` uses a macro's parameter, such as `#1`, so that its value is not yet known.
fn has_parameter(argument: &str) -> bool {
    argument.split('!').any(|term| term.trim().len() == 2 && term.trim().starts_with('#'))
}

fn encode_colour(expression: &str) -> Result<String, MathsError> {
    if has_parameter(expression) {
        return Ok(expression.into());
    }
    markers::parse_colour(expression)?;
    Ok(expression.replace('#', HEX_PREFIX))
}

fn describe_usage(command: &str) -> MathsError {
    let arguments = match command {
        r"\part" => "{name}{…}",
        r"\color" => "{red}",
        r"\textcolor" | r"\colorbox" => "{red}{…}",
        r"\fcolorbox" => "{red}{white}{…}",
        r"\begin" | r"\end" => "{matrix}",
        r"\ce" | r"\pu" | r"\url" | r"\href" => "{…}",
        _ => r"\name{…}",
    };
    MathsError::at_token(command, format!("write it as `{command}{arguments}`"))
}

fn expect_argument<'a>(command: &str, rest: &mut &'a str) -> Result<&'a str, MathsError> {
    next_argument(rest).map(str::trim).ok_or_else(|| describe_usage(command))
}
