//! Building quoted and raw texts.

use std::ops::Range;

use super::builder::Builder;
use super::chunked_parser;
use super::error_messages::truncate_token;
use super::grammar::{Node, Nodes, Rule};
use super::tree::{ExprKind, StyleCommand, TextPart, Unit};
use super::walk::visit_text_parts;
use crate::base::diagnostic::Result;
use crate::base::memory;
use crate::base::number_format::NumberFormat;
use crate::base::text_style::SpanStyle;

/// The maximum of `width` and of `decimals` in `{value:width.decimals}`.
const MAX_FORMAT_DIGITS: usize = 1000;
/// A longer `\val{…}` in raw text is treated as malformed.
const MAX_RAW_VALUE_BYTES: usize = 1 << 20;

impl<'t> Builder<'t> {
    /// The parts of a quoted text, or of maths in one.
    pub fn build_text_parts(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<TextPart>> {
        let mut parts = Vec::with_capacity(1);
        while let Some(node) = nodes.peek().cloned() {
            match node.rule {
                Rule::characters | Rule::latex => {
                    push_literal(&mut parts, node.text);
                }
                Rule::latex_backtick => push_literal(&mut parts, "`"),
                Rule::escape => {
                    let character = self.build_escape(&node)?.to_string();
                    push_literal(&mut parts, &character);
                }
                Rule::maths => {
                    self.check_memory(node.start)?;
                    memory::push(
                        &mut parts,
                        TextPart::Maths(self.read(node, Self::build_text_parts)?),
                    );
                }
                Rule::text_value | Rule::maths_value => {
                    memory::push(&mut parts, self.read_nested(node, Self::build_interpolation)?);
                }
                Rule::mark => memory::push(&mut parts, self.read(node, Self::build_mark)?),
                Rule::spoken => memory::push(&mut parts, self.read(node, Self::build_spoken)?),
                Rule::styled => {
                    memory::push(&mut parts, self.read_nested(node, Self::build_styled)?)
                }
                _ => break,
            }
            nodes.next();
        }
        Ok(parts)
    }

    fn build_mark(&mut self, nodes: &mut Nodes<'t>) -> Result<TextPart> {
        let name = self.build_name(nodes)?;
        let time = nodes.eat(Rule::number).map(|node| match self.build_number(&node)? {
            ExprKind::Number(seconds, None | Some(Unit::Time)) => Ok(seconds),
            _ => Err(self.error(node.bytes(), "this is not a time").help("write it as in `1.2s`")),
        });
        Ok(TextPart::Mark { name, time: time.transpose()? })
    }

    fn build_spoken(&mut self, nodes: &mut Nodes<'t>) -> Result<TextPart> {
        let mut build_argument = || {
            let node = self.expect(nodes, Rule::spoken_part)?;
            let parts = self.read(node, Self::build_text_parts)?;
            let mut mark_span = None;
            visit_text_parts(&parts, &mut |part| {
                if let TextPart::Mark { name, .. } = part {
                    mark_span = Some(name.span);
                }
            });
            match mark_span {
                Some(span) => Err(self
                    .error(span.bytes(), "`\\spoken` cannot hold a mark")
                    .help("move the mark before or after it")),
                None => Ok(parts),
            }
        };
        Ok(TextPart::Spoken { shown: build_argument()?, said: build_argument()? })
    }

    fn build_styled(&mut self, nodes: &mut Nodes<'t>) -> Result<TextPart> {
        let command = if let Some(node) = nodes.eat(Rule::style_command) {
            let style = SpanStyle::from_command(node.text);
            StyleCommand::Constant(style.expect("the grammar lists the same commands"))
        } else if let Some(node) = nodes.eat(Rule::part_name) {
            StyleCommand::Constant(SpanStyle::Part(self.name_of(&node).symbol))
        } else if let Some(node) = nodes.eat(Rule::colour_name) {
            StyleCommand::ColourName(self.name_of(&node))
        } else {
            let node = self.expect(nodes, Rule::maths_value)?;
            StyleCommand::ColourValue(self.read_nested(node, Self::build_expression)?)
        };
        let node = self.expect(nodes, Rule::styled_part)?;
        Ok(TextPart::Styled(Box::new(command), self.read(node, Self::build_text_parts)?))
    }

    /// A path or a name in quotes.
    pub fn build_plain_text(&mut self, node: Node<'t>) -> Result<String> {
        let bytes = node.bytes();
        match &mut self.read(node, Self::build_text_parts)?[..] {
            [TextPart::Literal(text)] => Ok(std::mem::take(text)),
            [] => Err(self.error(bytes, "this text cannot be empty")),
            _ => Err(self
                .error(bytes, "this text cannot hold values or maths")
                .help("write `{{` for a brace, and a backslash before a backtick")),
        }
    }

    fn build_escape(&self, node: &Node<'t>) -> Result<char> {
        if let Some(digits) = node.text.strip_prefix("\\u") {
            let code = u32::from_str_radix(digits.trim_matches(['{', '}']), 16);
            return code.ok().and_then(char::from_u32).ok_or_else(|| {
                self.error(
                    node.bytes(),
                    format!("`{}` is not a character", truncate_token(node.text)),
                )
                .help("write its Unicode number in hex, as in `\\u{3c0}` for π")
            });
        }
        Ok(match node.text {
            "{{" => '{',
            "}}" => '}',
            "\\n" => '\n',
            "\\\"" => '"',
            "\\\\" => '\\',
            "\\`" => '`',
            unknown => {
                let help = match unknown {
                    "\\{" | "\\}" => "write `{{` or `}}` for a brace",
                    "\\m" | "\\s"
                        if self.text[node.start..].starts_with("\\mark")
                            || self.text[node.start..].starts_with("\\spoken") =>
                    {
                        "write `\\mark{name}` or `\\spoken{shown}{said}`"
                    }
                    "\\t" if self.text[node.start..].starts_with("\\text") => {
                        "style a span with `\\textbf{…}`, `\\textit{…}`, `\\texttt{…}` or \
                         `\\textcolor{red}{…}`, and put other LaTeX in backticks"
                    }
                    _ => "write `\\\\` for a backslash, and put LaTeX in backticks",
                };
                let message = format!("`{}` has no meaning in a text", unknown.trim_end());
                return Err(self.error(node.bytes(), message).help(help));
            }
        })
    }

    fn build_interpolation(&mut self, nodes: &mut Nodes<'t>) -> Result<TextPart> {
        let value = self.build_expression(nodes)?;
        let Some(specifier) = nodes.eat(Rule::format) else {
            return Ok(TextPart::Value { value, format: NumberFormat::default() });
        };
        let format = NumberFormat::parse(specifier.text);
        if format.width.max(format.decimals.unwrap_or(0)) > MAX_FORMAT_DIGITS {
            let message = format!("a width and its decimals go up to {MAX_FORMAT_DIGITS}");
            return Err(self.error(specifier.bytes(), message));
        }
        Ok(TextPart::Value { value, format })
    }

    pub fn build_raw_text(&mut self, node: &Node<'t>) -> ExprKind {
        let (source, end) = (self.text, node.end() - 1);
        let (mut text, mut as_maths) = (String::new(), Vec::new());
        let has_values = node.text.contains("\\val{");
        // A value, well formed or not, can end on a later line than it starts.
        let (mut read_to, mut searched_to) = (0, 0);
        for line in dedented_ranges(source, node.start + 1..end) {
            text.push_str(&source[line.clone()]);
            let mut at = line.start.max(read_to);
            while has_values && at < line.end {
                let from = searched_to.clamp(at, line.end);
                let found = source[from..line.end].find("\\val{").map_or(line.end, |n| from + n);
                push_literal(&mut as_maths, &source[at..found]);
                at = found;
                if found < line.end {
                    let value;
                    (value, searched_to) = self.build_raw_value(found..end);
                    if let Some(value) = value {
                        memory::push(&mut as_maths, value);
                        (at, read_to) = (searched_to, searched_to);
                    }
                }
            }
        }
        if !as_maths.iter().any(|part| matches!(part, TextPart::Value { .. })) {
            as_maths.clear();
        }
        ExprKind::RawText { text, as_maths }
    }

    /// The `\val{…}` at the start of `bytes` if it is well formed, and where it ends.
    fn build_raw_value(&mut self, bytes: Range<usize>) -> (Option<TextPart>, usize) {
        let end = self.text.floor_char_boundary(bytes.end.min(bytes.start + MAX_RAW_VALUE_BYTES));
        let matches =
            chunked_parser::parse_rule(Rule::maths_value, self.text, bytes.start..end).ok();
        let node = matches.and_then(|matches| Nodes::new(self.text, matches).next());
        let Some(node) = node else { return (None, end) };
        let end = node.end();
        (self.read_nested(node, Self::build_interpolation).ok(), end)
    }
}

fn push_literal(parts: &mut Vec<TextPart>, text: &str) {
    match parts.last_mut() {
        Some(TextPart::Literal(last)) => last.push_str(text),
        _ if text.is_empty() => {}
        _ => memory::push(parts, TextPart::Literal(text.into())),
    }
}

/// The byte ranges of a raw text without its first line break, its common indentation and the
/// `\r` of each CRLF. A single-line text keeps its spaces.
fn dedented_ranges(source: &str, bytes: Range<usize>) -> Vec<Range<usize>> {
    let whole = &source[bytes.clone()];
    if !whole.contains('\n') {
        return vec![bytes];
    }
    let body = whole.trim_start_matches([' ', '\t', '\r']).strip_prefix('\n').unwrap_or(whole);
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let non_blank_lines = body.lines().filter(|line| indent_of(line) < line.len());
    let common = non_blank_lines.map(indent_of).min().unwrap_or(usize::MAX);
    let mut start = bytes.end - body.len();
    let mut pieces = Vec::new();
    for line in body.split_inclusive('\n') {
        let (from, end) = (start + indent_of(line).min(common), start + line.len());
        if line.ends_with("\r\n") {
            pieces.extend([from..end - 2, end - 1..end]);
        } else if line.ends_with('\n') || indent_of(line) < line.len() {
            pieces.push(from..end);
        }
        start = end;
    }
    pieces
}
