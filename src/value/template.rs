//! Text literals with placeholders for values.

use core::fmt::NumBuffer;
use std::{mem, slice};

use smallvec::SmallVec;

use super::format::{FormatContext, Printer};
use super::text::Text;
use super::{Value, require_finite};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::limits::TEXT_SPANS;
use crate::base::number_format::{NumberFormat, NumberLocale};
use crate::base::rich_text::{Mark, RichText};
use crate::base::text_style::SpanStyle;

#[derive(Clone, Debug)]
pub struct Template {
    pub parts: SmallVec<TemplatePart, 1>,
    /// The language whose translation this is.
    pub language: Option<usize>,
    /// Whether it is part of a picture, where a NaN is an error.
    pub is_drawn: bool,
}

#[derive(Clone, Debug)]
pub enum TemplatePart {
    Literal(String),
    Placeholder(Format),
    /// The literals and placeholders of an inline formula.
    Maths(Vec<TemplatePart>),
    Mark(Mark),
    /// What `\spoken` shows, and what it says.
    Spoken(Box<[Vec<TemplatePart>; 2]>),
    /// A styled span. Without a style, it takes a colour from the values, before its parts' values.
    Styled(Option<SpanStyle>, Vec<TemplatePart>),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Format {
    pub number: NumberFormat,
    pub in_maths: bool,
}

impl TemplatePart {
    pub fn as_literal(&self) -> Option<&str> {
        match self {
            Self::Literal(literal) => Some(literal),
            _ => None,
        }
    }
}

impl Template {
    /// A template that consists of one placeholder.
    pub fn from_format(format: Format) -> Self {
        let parts = SmallVec::from([TemplatePart::Placeholder(format)]);
        Self { parts, language: None, is_drawn: false }
    }

    pub fn placeholder_count(&self) -> usize {
        count_placeholders(&self.parts)
    }

    /// The text of a template that has no placeholder.
    pub fn to_constant(&self) -> Option<RichText> {
        // `fill` reports a text that passes the limit.
        concatenate_literals(&self.parts).filter(|text| text.styles().len() <= TEXT_SPANS)
    }

    /// Substitutes `values` for the placeholders, in every language if one of them is translated.
    pub fn fill(
        &self,
        values: &[Value],
        program: &dyn FormatContext,
        budget: &mut Budget,
    ) -> Result<Text> {
        if let Some(text) = self.fill_plain(values) {
            budget.charge(10 + 5 * values.len() + text.len() / 32)?;
            return Ok(Text::plain(text.into()));
        }
        // Digit grouping is specific to a language, so it localises an untranslated text too.
        let is_localized = self.language.is_some() || has_grouped_placeholder(&self.parts);
        if self.is_drawn
            && values.iter().any(|value| matches!(value, Value::Number(n) if n.is_nan()))
        {
            require_finite(f64::NAN)?;
        }
        let mut print = |language| -> Result<_> {
            let locale =
                if is_localized { program.get_locale(language) } else { NumberLocale::DEFAULT };
            let mut printer = Printer::new(program, budget).for_language(language, locale);
            write_parts(&mut printer, &self.parts, &mut values.iter())?;
            Ok((printer.out, printer.has_translation))
        };
        let (first, has_translation) = print(self.language.unwrap_or(0))?;
        if !(has_translation || is_localized) || self.language.is_some() {
            return Ok(Text::plain(first));
        }
        let mut translations = vec![first];
        for language in 1..program.language_count() {
            translations.push(print(language)?.0);
        }
        Ok(Text::translated(translations))
    }

    /// The fast path of [`Self::fill`], for literals, integers and short plain texts.
    fn fill_plain(&self, values: &[Value]) -> Option<String> {
        const MAX_BYTES: usize = 4096;
        let (mut output, mut values) = (String::with_capacity(24), values.iter());
        for part in &self.parts {
            match part {
                _ if output.len() > MAX_BYTES => return None,
                TemplatePart::Literal(literal) => output.push_str(literal),
                TemplatePart::Placeholder(Format { number, in_maths: false })
                    if *number == NumberFormat::default() =>
                {
                    match values.next()? {
                        &Value::Number(number) if f64::from(number as i32) == number => {
                            output.push_str((number as i32).format_into(&mut NumBuffer::new()));
                        }
                        Value::Text(text) => {
                            output.push_str(text.as_plain().filter(|it| it.len() < MAX_BYTES)?);
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            }
        }
        Some(output)
    }
}

fn count_placeholders(parts: &[TemplatePart]) -> usize {
    let count = |part: &TemplatePart| match part {
        TemplatePart::Literal(_) | TemplatePart::Mark(_) => 0,
        TemplatePart::Spoken(both) => both.iter().map(|parts| count_placeholders(parts)).sum(),
        TemplatePart::Placeholder(_) => 1,
        TemplatePart::Styled(style, parts) => {
            usize::from(style.is_none()) + count_placeholders(parts)
        }
        TemplatePart::Maths(parts) => count_placeholders(parts),
    };
    parts.iter().map(count).sum()
}

fn has_grouped_placeholder(parts: &[TemplatePart]) -> bool {
    parts.iter().any(|part| match part {
        TemplatePart::Placeholder(format) => format.number.is_grouped,
        TemplatePart::Maths(parts) | TemplatePart::Styled(_, parts) => {
            has_grouped_placeholder(parts)
        }
        _ => false,
    })
}

fn concatenate_literals(parts: &[TemplatePart]) -> Option<RichText> {
    let mut text = RichText::default();
    for part in parts {
        match part {
            TemplatePart::Literal(literal) => text.push_str(literal),
            TemplatePart::Placeholder(_) => return None,
            TemplatePart::Mark(mark) => text.push_mark(*mark),
            TemplatePart::Spoken(both) => {
                text.push_spoken(concatenate_literals(&both[0])?, concatenate_literals(&both[1])?);
            }
            TemplatePart::Styled(style, parts) => {
                let start = text.begin_span();
                text.append(&concatenate_literals(parts)?);
                text.end_span(start, (*style)?);
            }
            TemplatePart::Maths(parts) => text.push_maths(concatenate_literals(parts)?.source()),
        }
    }
    Some(text)
}

/// Prints `parts` to a new text instead of `printer.out`.
fn print_separately(
    printer: &mut Printer,
    parts: &[TemplatePart],
    values: &mut slice::Iter<Value>,
) -> Result<RichText> {
    let outer = mem::take(&mut printer.out);
    write_parts(printer, parts, values)?;
    Ok(mem::replace(&mut printer.out, outer))
}

fn write_parts(
    printer: &mut Printer,
    parts: &[TemplatePart],
    values: &mut slice::Iter<Value>,
) -> Result<()> {
    for part in parts {
        match part {
            TemplatePart::Literal(literal) => printer.out.push_str(literal),
            TemplatePart::Placeholder(format) => {
                let value = values.next().expect("each placeholder has a value");
                printer.write_placeholder(value, *format)?;
            }
            TemplatePart::Mark(mark) => printer.out.push_mark(*mark),
            TemplatePart::Spoken(both) => {
                let shown = print_separately(printer, &both[0], values)?;
                let said = print_separately(printer, &both[1], values)?;
                printer.out.push_spoken(shown, said);
                printer.check_output_length()?;
            }
            TemplatePart::Styled(style, parts) => {
                let style = match style {
                    Some(style) => *style,
                    None => {
                        let colour = values.next().expect("each placeholder has a value");
                        SpanStyle::Colour(colour.as_colour()?.to_rgba8())
                    }
                };
                let start = printer.out.begin_span();
                write_parts(printer, parts, values)?;
                printer.out.end_span(start, style);
                printer.check_output_length()?;
            }
            TemplatePart::Maths(parts) => {
                let latex = print_separately(printer, parts, values)?;
                printer.out.push_maths(latex.source());
                printer.check_output_length()?;
            }
        }
    }
    Ok(())
}
