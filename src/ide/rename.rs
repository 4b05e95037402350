//! Checks that a rename preserves name resolution.

use super::Analysis;
use crate::base::diagnostic::Diagnostic;
use crate::base::files::MemoryFiles;
use crate::base::source::{FileId, Span};
use crate::compiler::index::Target;
use crate::syntax::keywords::is_reserved;
use crate::syntax::parse_expression;
use crate::syntax::tree::ExprKind;

fn is_name(text: &str) -> bool {
    let parsed = parse_expression(FileId::default(), text);
    parsed.is_ok_and(|expr| matches!(expr.kind, ExprKind::Name(_)))
        && text.chars().all(super::tokens::is_word_part)
}

impl Analysis {
    /// The span of the name at `offset`, if it can be renamed.
    pub fn prepare_rename(&self, offset: usize) -> Result<Span, String> {
        let (span, target) = self.name_at(offset).ok_or("there is no name to change here")?;
        let name = self.text(span);
        match target {
            Target::Declared(declared) if is_name(self.text(declared)) && is_name(name) => Ok(span),
            Target::Declared(declared) if self.is_label(declared) => {
                Err(format!("{name} is written as a text or a number; change it by hand"))
            }
            Target::AnyElement => Err(format!("`{name}` may be an element of any scene")),
            _ => Err(format!("`{name}` is a name of the language itself")),
        }
    }

    /// Reanalyses the files with `new` in each of the sorted `spans`, and reports any conflict.
    pub fn check_rename(&self, spans: &[Span], new: &str) -> Result<(), String> {
        if is_reserved(new) {
            return Err(format!("`{new}` is a reserved word"));
        }
        if !is_name(new) {
            return Err(format!(
                "`{new}` is not a name: use letters, digits and `_`, a letter first"
            ));
        }

        // Names in an entry that did not parse are not indexed, and would not be renamed.
        if let Some(span) = self.trees.diagnostics.iter().find_map(|diagnostic| diagnostic.span) {
            return Err(format!("first fix the error {}", self.describe_location(span)));
        }
        if !self.is_complete {
            return Err("the file has too many errors, or is too large, to find every name".into());
        }
        let Some(&first) = spans.first() else { return Ok(()) };
        let old = self.text(first);
        let is_ambiguous = |&&(span, target): &&(Span, Target)| {
            matches!(target, Target::AnyElement) && self.text(span) == old
        };
        if let Some(&(span, _)) = self.index.iter().find(is_ambiguous) {
            return Err(format!(
                "`{old}` {} may be any scene's element",
                self.describe_location(span)
            ));
        }
        let edit = RenameEdit::new(spans, new);
        let after =
            Analysis::new(&edit.apply(self), &self.trees.sources.get(FileId(0)).path, self.library);
        let is_new = |error: &&Diagnostic| {
            let mut known = self.diagnostics.iter();
            error.is_error()
                && known.all(|old| old.span.map(|span| edit.map_span(span)) != error.span)
        };
        if let Some(error) = after.diagnostics.iter().find(is_new) {
            return Err(format!("`{new}` would be an error: {}", error.message));
        }
        let mut new_index = after.index.iter();
        let changed = self.index.iter().find(|&&(span, target)| {
            !new_index.next().is_some_and(|&(other_span, other)| {
                edit.map_span(span) == other_span && edit.preserves_target(target, other)
            })
        });
        match changed.map(|&(span, _)| span).or(new_index.next().map(|_| first)) {
            Some(span) => {
                Err(format!("`{new}` would clash with a name {}", self.describe_location(span)))
            }
            None => Ok(()),
        }
    }

    fn describe_location(&self, span: Span) -> String {
        let source = self.trees.sources.get(span.file);
        format!("on line {} of {}", source.line_and_column(span.start).0, source.name)
    }
}

struct RenameEdit<'a> {
    spans: &'a [Span],
    new: &'a str,
    /// Prefix sums of the bytes that the replacements add, over all files.
    growth: Vec<i64>,
}

impl<'a> RenameEdit<'a> {
    fn new(spans: &'a [Span], new: &'a str) -> Self {
        let mut growth = vec![0];
        for (index, span) in spans.iter().enumerate() {
            growth.push(growth[index] + new.len() as i64 - span.bytes().len() as i64);
        }
        Self { spans, new, growth }
    }

    fn apply(&self, analysis: &Analysis) -> MemoryFiles {
        analysis.trees.sources.iter().fold(MemoryFiles::default(), |files, (file, source)| {
            let (mut text, mut copied) = (String::new(), 0);
            for span in self.spans.iter().filter(|span| span.file == file) {
                text.extend([&source.text[copied..span.bytes().start], self.new]);
                copied = span.bytes().end;
            }
            files.with(&source.path, text + &source.text[copied..])
        })
    }

    /// Where a span lies after the edit.
    fn map_span(&self, Span { file, start, end }: Span) -> Span {
        let growth = |offset| {
            self.growth[self.spans.partition_point(|span| (span.file, span.end) <= (file, offset))]
        };
        let moved = |offset: u32| (i64::from(offset) + growth(offset) - growth(0)) as u32;
        Span { file, start: moved(start), end: moved(end) }
    }

    fn preserves_target(&self, before: Target, after: Target) -> bool {
        match (before, after) {
            (Target::Declared(before), Target::Declared(after)) => self.map_span(before) == after,
            _ => std::mem::discriminant(&before) == std::mem::discriminant(&after),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A reference missing from the index would not be renamed, and `check_rename` would fail.
    #[test]
    fn every_declaration_in_real_files_can_take_a_fresh_name() {
        let files = MemoryFiles::default()
            .with("lock.scene", include_str!("../../scenes/lock.scene"))
            .with("parts/lecture.scene", include_str!("../../scenes/parts/lecture.scene"));
        for text in [
            include_str!("../../scenes/lock_table.scene"),
            include_str!("../../scenes/mean_value.scene"),
            include_str!("../../scenes/keyframes.scene"),
            include_str!("../../scenes/hull.scene"),
        ] {
            let analysis = Analysis::new(
                &files.clone().with("a", text),
                "a",
                &crate::scene_graph::elements::LIBRARY,
            );
            let declarations = analysis.index.iter().filter(|(span, target)| {
                matches!(target, Target::Declared(name) if name == span)
                    && is_name(analysis.text(*span))
            });
            assert!(declarations.clone().count() > 5);
            for &(name, _) in declarations {
                let spans = Vec::from_iter(analysis.references([name]).into_iter().map(|it| it.0));
                assert_eq!(
                    analysis.check_rename(&spans, "fresh"),
                    Ok(()),
                    "{}",
                    analysis.text(name)
                );
            }
        }
    }
}
