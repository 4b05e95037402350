//! Text values, which hold one translation for each language.

use smallvec::SmallVec;

use super::Value;
use super::characters::get_ascii_text;
pub use super::format::{FormatContext, NoProgram, format_brief, to_text};
use super::select::find_list_index;
use crate::base::budget::{Budget, check_length};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::graphemes::has_byte_graphemes;
use crate::base::limits::{ITEMS, TEXT_SPANS};
pub use crate::base::number_format::format_number;
use crate::base::rich_text::RichText;

/// A script runs once for all languages, so a text carries each of its translations.
#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// One entry for untranslated text, or one for each declared language.
    translations: SmallVec<RichText, 1>,
    /// For raw text, its form as a formula, with each `\val` substituted.
    filled: Option<Box<Text>>,
    /// Whether each byte of the default language is a character.
    is_ascii: bool,
}

impl Text {
    #[inline]
    pub fn plain(text: RichText) -> Self {
        Self::new(SmallVec::from([text]))
    }

    #[inline]
    fn new(translations: SmallVec<RichText, 1>) -> Self {
        let is_ascii = has_byte_graphemes(translations[0].source());
        Self { translations, filled: None, is_ascii }
    }

    pub fn translated(translations: impl IntoIterator<Item = RichText>) -> Self {
        Self::new(translations.into_iter().collect())
    }

    pub fn with_values_filled(mut self, filled: Text) -> Self {
        self.filled = Some(Box::new(filled));
        self
    }

    pub fn has_values_to_fill(&self) -> bool {
        self.filled.is_some()
    }

    pub fn is_translated(&self) -> bool {
        self.translations.len() > 1
    }

    pub fn translations(&self) -> &[RichText] {
        &self.translations
    }

    /// The translation for `language`, or else the default one.
    #[inline(always)]
    pub fn get(&self, language: usize) -> &RichText {
        self.translations.get(language).unwrap_or_else(|| &self.translations[0])
    }

    /// The text in a language, with inline maths in backticks.
    #[inline(always)]
    pub fn source(&self, language: usize) -> &str {
        self.get(language).source()
    }

    /// The text as the LaTeX of one formula.
    pub fn latex(&self, language: usize) -> String {
        self.as_formula().get(language).to_latex()
    }

    fn as_formula(&self) -> &Text {
        self.filled.as_deref().unwrap_or(self)
    }

    /// The characters of the default language, if each is one byte.
    #[inline(always)]
    pub fn as_ascii(&self) -> Option<&[u8]> {
        self.is_ascii.then(|| self.source(0).as_bytes())
    }

    /// The character at `index` as a text, if [`Self::as_ascii`] has it.
    #[inline(always)]
    pub fn find_ascii_character(&self, index: f64) -> Option<&'static Value> {
        let bytes = self.as_ascii()?;
        Some(get_ascii_text(*bytes.get(find_list_index(index, bytes.len())?)?))
    }

    /// Equality as `==` sees it: of the default language.
    #[inline(always)]
    pub fn equals(&self, other: &Self) -> bool {
        let (own, others) = (self.get(0), other.get(0));
        std::ptr::eq(self, other)
            || own.source().as_bytes().first() == others.source().as_bytes().first()
                && own == others
    }

    /// [`Self::join`] in place. Returns false, and changes nothing, unless both texts are simple.
    pub fn try_append(&mut self, other: &Self) -> bool {
        let ([own], [added]) = (&mut self.translations[..], &other.translations[..]) else {
            return false;
        };
        let is_simple = self.filled.is_none()
            && other.filled.is_none()
            && added.styles().is_empty()
            && own.source().len() + added.source().len() <= ITEMS;
        if is_simple {
            own.append(added);
            self.is_ascii &= other.is_ascii;
        }
        is_simple
    }

    /// The source, if it has no translation, formula, style or annotation.
    #[inline]
    pub fn as_plain(&self) -> Option<&str> {
        let [only] = &self.translations[..] else { return None };
        only.as_plain().filter(|_| self.filled.is_none())
    }

    /// Concatenates `parts` in each language.
    pub fn join(parts: &[&Text], budget: &mut Budget) -> Result<Self> {
        let languages = parts.iter().map(|part| part.translations.len()).max().unwrap_or(1);
        let mut translations = SmallVec::new();
        for language in 0..languages {
            let pieces = || parts.iter().map(|part| part.source(language));
            let length: usize = pieces().map(str::len).sum();
            if check_length(length).is_err() {
                check_length(length / 4)?;
                check_length(pieces().map(|piece| piece.chars().count()).sum())?;
            }
            let span_count = parts.iter().map(|part| part.get(language).styles().len()).sum();
            check_span_count(span_count)?;
            budget.charge(10 + parts.len() + length / 32 + span_count)?;
            let mut joined = RichText::with_capacity(length);
            parts.iter().for_each(|part| joined.append(part.get(language)));
            translations.push(joined);
        }
        let is_ascii = parts.iter().all(|part| part.is_ascii);
        let mut joined = Self { translations, filled: None, is_ascii };
        if parts.iter().any(|part| part.filled.is_some()) {
            let formulas: Vec<_> = parts.iter().map(|part| part.as_formula()).collect();
            joined.filled = Some(Box::new(Self::join(&formulas, budget)?));
        }
        Ok(joined)
    }
}

/// Fails if a text with `span_count` styled spans passes the limit.
pub(super) fn check_span_count(span_count: usize) -> Result<()> {
    if span_count <= TEXT_SPANS {
        return Ok(());
    }
    let message = format!("this passes the limit of {TEXT_SPANS} styled spans in a text");
    Err(Diagnostic::error(DiagnosticCode::Limit, message).help("split it into several texts"))
}
