//! Resolves a text to one expression for each language, from the source and from PO files.

use super::Resolver;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::base::suggest::format_alternatives;
use crate::compiler::ir;
use crate::schema::PropertyInfo;
use crate::syntax::tree::{BinaryOp, Expr, ExprKind, Name, TextPart};
use crate::translation::{Message, get_message_id, translate_text};

/// The tag of the translation for every language that has none of its own.
pub(super) const FALLBACK_TAG: &str = "all";

impl Resolver<'_> {
    /// Records that the viewer reads the value of `expr`, so that a PO file can translate the
    /// plain texts from which it is chosen or joined.
    pub(super) fn mark_translatable(&mut self, expr: &Expr) {
        if self.uses_catalogs() {
            self.mark_texts(expr, true);
        }
    }

    /// Any property may hold records with a `label`, as a graph's nodes do.
    pub(super) fn mark_property_texts(&mut self, info: &PropertyInfo, value: &Expr) {
        if self.uses_catalogs() {
            self.mark_texts(value, info.is_translatable);
        }
    }

    fn uses_catalogs(&self) -> bool {
        !self.files.catalogs.is_empty() || self.reporter.messages.is_some()
    }

    /// Returns whether it marked a text. Unless `is_read`, it marks only `label` fields.
    fn mark_texts(&mut self, expr: &Expr, mut is_read: bool) -> bool {
        let parts: Vec<&Expr> = match &expr.kind {
            ExprKind::Text(_) | ExprKind::RawText { .. } if is_read && !is_empty_text(expr) => {
                self.translatable.insert(expr.span);
                return true;
            }
            ExprKind::If { then, otherwise, .. } => vec![then, otherwise],
            ExprKind::Binary(BinaryOp::Add, left, right) => vec![left, right],
            ExprKind::Match { arms, .. } => arms.iter().map(|(_, value)| value).collect(),
            ExprKind::List(items) => items.iter().collect(),
            ExprKind::Comprehension { value, .. } => vec![value],
            ExprKind::Record(fields) => {
                is_read = true;
                fields.iter().filter(|field| field.0.symbol == *"label").map(|it| &it.1).collect()
            }
            _ => return false,
        };
        let marked =
            parts.into_iter().filter(|part| ensure_stack(|| self.mark_texts(part, is_read)));
        let has_text = marked.count() > 0;
        // A list that is marked is not folded into a constant.
        self.translatable.extend(has_text.then_some(expr.span));
        has_text
    }

    /// A plain text that the viewer reads. Languages without a PO file show it as it is.
    pub(super) fn resolve_translatable(&mut self, text: &Expr) -> ir::Expr {
        self.reporter.collect_message(|| Message { span: text.span, translations: Vec::new() });
        let (mut texts, mut missing) = (Vec::new(), Vec::new());
        for (index, language) in self.declarations.languages.iter().enumerate() {
            let tag = language.tag.as_str();
            let translation = self.resolve_from_catalog(text, tag, index);
            let is_missing = translation.is_none() && self.files.find_catalog(tag).is_some();
            missing.extend((is_missing && has_words(text)).then_some(tag));
            texts.push(translation);
        }
        if !missing.is_empty() {
            self.reporter.report(self.create_missing_warning(&missing, text.span));
        }
        if texts.iter().all(Option::is_none) {
            return self.resolve_text(text, None, false);
        }
        let or_original =
            |it: Option<_>| it.unwrap_or_else(|| self.resolve_text(text, None, false));
        ir::ExprKind::Translated(texts.into_iter().map(or_original).collect()).at(text.span)
    }

    /// `{ en "…" de "…" }`. A text in the source takes precedence over a PO file.
    pub(super) fn resolve_translated(
        &mut self,
        translations: &[(Name, Expr)],
        span: Span,
    ) -> ir::ExprKind {
        let languages = self.declarations.languages.iter();
        let tags: Vec<_> = languages.map(|language| language.tag.as_str()).collect();
        self.check_translation_tags(translations, &tags, span);
        let find = |tag| translations.iter().find(|(name, _)| is_tag(name, tag)).map(|it| &it.1);
        let default_tag =
            self.files.iterate_language_names().next().map_or("en", |name| name.symbol.as_str());
        let first = translations.first().map(|(_, text)| text);
        let Some(original) = find(default_tag).or_else(|| find(FALLBACK_TAG)).or(first) else {
            return ir::Expr::invalid(span).kind;
        };
        // An empty translation is missing, unless the original is empty too.
        let is_given = |text: &&Expr| !is_empty_text(text) || is_empty_text(original);
        let fallback = find(FALLBACK_TAG).filter(is_given);
        if fallback.is_none() && !is_empty_text(original) {
            let given = translations.iter().filter(|(_, text)| is_given(&text));
            let translations = given.map(|(name, text)| (*name, text.span));
            self.reporter.collect_message(|| Message {
                span: original.span,
                translations: translations.collect(),
            });
        }
        let mut missing = Vec::new();
        let texts = Vec::from_iter(tags.iter().enumerate().map(|(index, &tag)| {
            if let Some(text) = find(tag).filter(is_given).or(fallback) {
                return self.resolve_text(text, Some(index), false);
            }
            self.resolve_from_catalog(original, tag, index).unwrap_or_else(|| {
                missing.push(tag);
                match index {
                    0 => self.resolve_text(original, Some(index), false),
                    _ => ir::Expr::none(span),
                }
            })
        }));
        if !missing.is_empty() {
            let mut warning = self.create_missing_warning(&missing, span);
            missing.retain(|tag| find(tag).is_none() && self.files.find_catalog(tag).is_none());
            if let (Some((_, last)), false) = (translations.last(), missing.is_empty()) {
                let insertion: String = missing.iter().map(|tag| format!(" {tag} \"\"")).collect();
                warning = warning.help(format!("add{insertion} with the translation"));
                let end = Span { start: last.span.end, ..last.span };
                warning = warning.fix("Add the missing languages", end, insertion);
            }
            self.reporter.report(warning);
        }
        ir::ExprKind::Translated(texts)
    }

    fn resolve_from_catalog(
        &mut self,
        original: &Expr,
        tag: &str,
        index: usize,
    ) -> Option<ir::Expr> {
        let (catalog, sources) = (self.files.find_catalog(tag)?, &self.files.sources);
        let (translation, span) = catalog.get(&get_message_id(original.span, sources))?;
        Some(match translate_text(original, translation, span, sources) {
            Ok((text, warning)) => {
                warning.into_iter().for_each(|warning| self.reporter.report(warning));
                self.resolve_text(&text, Some(index), false)
            }
            Err(error) => {
                self.reporter.report(error.related(original.span, "the original text"));
                ir::Expr::invalid(span)
            }
        })
    }

    fn create_missing_warning(&self, tags: &[&str], span: Span) -> Diagnostic {
        let help = match tags.iter().find(|tag| self.files.find_catalog(tag).is_some()) {
            Some(tag) => format!(
                "run `canal translate FILE --lang {tag}`, and complete its empty and fuzzy entries"
            ),
            None => "write the translation between the empty quotes".into(),
        };
        let message = format!("this text has no {}", format_alternatives(tags));
        Diagnostic::warning(DiagnosticCode::MissingTranslation, message).at(span).help(help)
    }

    /// Reports each tag that is repeated, or is neither in `program_tags` nor declared by the file
    /// or the main file. `--languages` may have removed some of the latter from `program_tags`.
    pub(super) fn check_translation_tags(
        &mut self,
        translations: &[(Name, Expr)],
        program_tags: &[&str],
        span: Span,
    ) {
        let declared_tags =
            [0, span.file.0 as usize].map(|file| &self.declarations.tags_by_file[file]);
        for (index, (name, _)) in translations.iter().enumerate() {
            let tag = name.symbol.as_str();
            if !is_tag(name, FALLBACK_TAG)
                && !declared_tags.into_iter().flatten().any(|declared| is_tag(name, declared))
                && !program_tags.iter().any(|declared| is_tag(name, declared))
            {
                let message = format!("the language `{tag}` is not declared");
                let help =
                    format!("write `languages {}, {tag}` in the file", program_tags.join(", "));
                self.reporter.report_error(DiagnosticCode::UnknownName, name.span, message, help);
            } else if translations[..index].iter().any(|(other, _)| is_tag(other, tag)) {
                let message = format!("this text has `{tag}` twice");
                self.reporter.report_error(
                    DiagnosticCode::Duplicate,
                    name.span,
                    message,
                    "remove one",
                );
            }
        }
    }
}

pub(super) fn is_tag(name: &Name, tag: &str) -> bool {
    name.symbol.as_str().eq_ignore_ascii_case(tag)
}

fn is_empty_text(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Text(parts) => parts.is_empty(),
        ExprKind::RawText { text, .. } => text.is_empty(),
        _ => false,
    }
}

/// Whether a word stands outside the values and formulas of `text`. A single letter is a symbol,
/// except in scripts without case.
fn has_words(text: &Expr) -> bool {
    match &text.kind {
        ExprKind::Text(parts) => parts.iter().any(part_has_words),
        ExprKind::RawText { text, .. } => has_word(text),
        _ => false,
    }
}

fn part_has_words(part: &TextPart) -> bool {
    match part {
        TextPart::Literal(text) => has_word(text),
        TextPart::Styled(_, parts) => parts.iter().any(part_has_words),
        _ => matches!(part, TextPart::Spoken { .. }),
    }
}

fn has_word(text: &str) -> bool {
    let mut letters = text.chars().filter(|character| character.is_alphabetic());
    letters.next().is_some_and(|it| !it.is_lowercase() && !it.is_uppercase())
        || letters.next().is_some()
}
