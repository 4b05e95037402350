//! Formatting values as text.

use std::slice;

use super::Value;
use super::template::{Format, Template};
use super::text::{Text, check_span_count};
use crate::base::budget::{Budget, check_length};
use crate::base::diagnostic::Result;
use crate::base::graphemes::count_graphemes;
use crate::base::number_format::NumberLocale;
use crate::base::rich_text::RichText;
use crate::base::stack::ensure_stack;

/// What formatting a value needs from the compiled program.
pub trait FormatContext {
    fn language_count(&self) -> usize;

    fn get_locale(&self, language: usize) -> NumberLocale<'_>;

    /// The name of a machine, event or function.
    fn name_of(&self, value: &Value) -> Option<&str>;
}

/// Formats in the default language, with type names for machines, events and functions.
pub struct NoProgram;

impl FormatContext for NoProgram {
    fn language_count(&self) -> usize {
        1
    }

    fn get_locale(&self, _: usize) -> NumberLocale<'_> {
        NumberLocale::DEFAULT
    }

    fn name_of(&self, _: &Value) -> Option<&str> {
        None
    }
}

/// A value as `"{value}"` prints it.
pub fn to_text(value: &Value, program: &dyn FormatContext, budget: &mut Budget) -> Result<Text> {
    Template::from_format(Format::default()).fill(slice::from_ref(value), program, budget)
}

/// A value for a message or a path: texts are quoted, and a long value is truncated.
pub fn format_brief(value: &Value) -> String {
    const MAX_CHARACTERS: usize = 120;
    let (program, mut budget) = (NoProgram, Budget::default());
    let mut printer =
        Printer { max_bytes: MAX_CHARACTERS * 4, ..Printer::new(&program, &mut budget) };
    // A value too long to print is truncated like any other.
    let _ = printer.write_value(value, true);
    let mut text = printer.out.into_source();
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

pub(super) struct Printer<'a> {
    program: &'a dyn FormatContext,
    budget: &'a mut Budget,
    language: usize,
    locale: NumberLocale<'a>,
    format: Format,
    /// The characters of LaTeX markup in the current placeholder, which have no width.
    markup_length: isize,
    pub out: RichText,
    /// Whether some value differs between languages.
    pub has_translation: bool,
    max_bytes: usize,
}

impl<'a> Printer<'a> {
    pub fn new(program: &'a dyn FormatContext, budget: &'a mut Budget) -> Self {
        let (format, out, max_bytes) = (Format::default(), RichText::default(), usize::MAX);
        Self {
            program,
            budget,
            language: 0,
            locale: NumberLocale::DEFAULT,
            markup_length: 0,
            format,
            out,
            has_translation: false,
            max_bytes,
        }
    }

    pub fn for_language(mut self, language: usize, locale: NumberLocale<'a>) -> Self {
        (self.language, self.locale) = (language, locale);
        self
    }

    pub fn write_placeholder(&mut self, value: &Value, format: Format) -> Result<()> {
        let start = self.out.source().len();
        (self.format, self.markup_length) = (format, 0);
        self.write_value(value, false)?;
        if format.number.width > 0 {
            let length = count_graphemes(&self.out.source()[start..]);
            let padding = format
                .number
                .width
                .saturating_sub(length.saturating_add_signed(-self.markup_length));
            let space = if format.in_maths { r"\phantom{0}" } else { " " };
            self.out.insert_str(start, &space.repeat(padding));
        }
        Ok(())
    }

    fn write_number(&mut self, value: f64) -> Result<()> {
        let number = self.format.number.format(value, self.locale);
        if value.fract() != 0.0 {
            self.budget.charge(60)?;
        }
        if self.format.number.is_grouped {
            self.budget.charge(200)?;
        }
        if !self.format.in_maths {
            self.out.push_str(&number.into_text());
            return Ok(());
        }
        let mut latex = number.to_latex();
        if number.exponent.is_some() {
            self.budget.charge(self.out.source().len())?;
            if ends_in_text_mode(self.out.source()) {
                latex = format!("${latex}$");
            }
        }
        self.markup_length += latex.chars().count() as isize - number.count_characters() as isize;
        self.out.push_str(&latex);
        Ok(())
    }

    fn write_separated<T>(
        &mut self,
        [open, close]: [&str; 2],
        parts: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.out.push_str(open);
        for (index, part) in parts.into_iter().enumerate() {
            if self.out.source().len() > self.max_bytes {
                break;
            }
            if index > 0 {
                self.out.push_str(
                    if self.locale.decimal_mark == "," || self.format.number.is_grouped {
                        "; "
                    } else {
                        ", "
                    },
                );
            }
            ensure_stack(|| print(self, part))?;
        }
        self.out.push_str(close);
        Ok(())
    }

    fn write_numbers(&mut self, brackets: [&str; 2], parts: &[f64]) -> Result<()> {
        self.write_separated(brackets, parts, |printer, &part| {
            printer.write_value(&part.into(), true)
        })
    }

    fn write_value(&mut self, value: &Value, quoted: bool) -> Result<()> {
        self.budget.charge(25)?;
        match value {
            Value::None => self.out.push_str("none"),
            Value::Bool(boolean) => self.out.push_str(if *boolean { "true" } else { "false" }),
            Value::Number(number) => self.write_number(*number)?,
            Value::Vec2(vector) => self.write_numbers(["(", ")"], &vector.to_array())?,
            Value::Complex(number) => {
                self.write_number(number.re)?;
                self.out.push_str(if number.im < 0.0 { " - " } else { " + " });
                let format = self.format;
                self.format.number.has_plus_sign = false;
                self.write_number(number.im.abs())?;
                self.format = format;
                self.out.push_str("i");
            }
            Value::Vec3(vector) => self.write_numbers(["(", ")"], &vector.to_array())?,
            Value::Colour(colour) => self.out.push_str(&colour.to_hex()),
            Value::Gradient(gradient) => {
                let is_radial = gradient.curvature >= 0.5;
                let start = if is_radial { "radial_gradient([" } else { "linear_gradient([" };
                self.write_separated([start, "]"], gradient.stops(), |p, stop| {
                    p.write_number(stop.offset.into())?;
                    p.out.push_str(": ");
                    p.write_value(&stop.colour.into(), true)
                })?;
                if !is_radial {
                    self.out.push_str(", ");
                    self.write_number(gradient.angle.to_degrees())?;
                    self.out.push_str("deg");
                }
                self.out.push_str(")");
            }
            Value::Word(word) => self.out.push_str(word.as_str()),
            Value::Builtin(builtin) => self.out.push_str(builtin.name),
            Value::Range(start, end, inclusive) => {
                self.write_number(*start)?;
                self.out.push_str(if *inclusive { "..=" } else { ".." });
                self.write_number(*end)?;
            }
            Value::Text(text) => {
                self.has_translation |= text.is_translated();
                self.budget.charge(
                    text.source(self.language).len() / 32 + text.get(self.language).styles().len(),
                )?;
                if self.format.in_maths {
                    self.out.push_str(&text.latex(self.language));
                } else {
                    let quote = if quoted { "\"" } else { "" };
                    self.out.push_str(quote);
                    self.out.append(text.get(self.language));
                    self.out.push_str(quote);
                }
            }
            Value::List(items) => {
                self.write_separated(["[", "]"], items.iter(), |p, item| {
                    p.write_value(item, true)
                })?;
            }
            Value::Map(map) if map.0.is_empty() => self.out.push_str("[:]"),
            Value::Map(map) => {
                self.write_separated(["[", "]"], map.0.iter(), |p, (key, item)| {
                    p.write_value(key.value(), true)?;
                    p.out.push_str(": ");
                    p.write_value(item, true)
                })?
            }
            Value::Record(record) => {
                self.write_separated(["{ ", " }"], record.fields(), |p, (name, item)| {
                    p.out.push_str(name.as_str());
                    p.out.push_str(": ");
                    p.write_value(item, true)
                })?;
            }
            Value::Affine(affine) => {
                let [a, b, c, d, e, f] = affine.coefficients();
                self.write_separated(["affine([", "])"], [[a, c, e], [b, d, f]], |p, row| {
                    p.write_numbers(["[", "]"], &row)
                })?;
            }
            Value::Element(address) => self.out.push_str(&address.path.to_string()),
            _ => self.out.push_str(self.program.name_of(value).unwrap_or(value.type_name())),
        }
        self.check_output_length()
    }

    pub fn check_output_length(&mut self) -> Result<()> {
        if check_length(self.out.source().len()).is_err() {
            self.budget.charge(self.out.source().len() / 32)?;
            check_length(self.out.source().chars().count())?;
        }
        check_span_count(self.out.styles().len())
    }
}

/// Whether the end of `latex` is in text mode, as inside an unclosed `\text{`.
fn ends_in_text_mode(latex: &str) -> bool {
    let mut is_text_stack = vec![false];
    for (index, delimiter) in latex.match_indices(['{', '}', '$']) {
        let (before, is_text) = (&latex[..index], is_text_stack[is_text_stack.len() - 1]);
        let stem = before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
        let command = if stem.ends_with('\\') { &before[stem.len()..] } else { "" };
        let starts_text =
            command.starts_with("text") && !matches!(command, "textcolor" | "textstyle");
        match delimiter {
            _ if before.ends_with('\\') => {}
            "{" => is_text_stack.push(is_text || starts_text || command == "mbox"),
            "$" if is_text => is_text_stack.push(false),
            _ if is_text_stack.len() > 1 => drop(is_text_stack.pop()),
            _ => {}
        }
    }
    is_text_stack[is_text_stack.len() - 1]
}
