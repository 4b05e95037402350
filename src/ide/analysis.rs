//! A file and its imports, parsed and resolved, with an index of their names.

use rustc_hash::FxHashSet;

use crate::base::diagnostic::Diagnostic;
use crate::base::files::Files;
use crate::base::source::{FileId, Span};
use crate::compiler::index::{NameIndex, Target};
use crate::compiler::{self, ParsedFiles};
use crate::schema::Library;
use crate::syntax::AllowList;
use crate::syntax::tree::{Item, ItemKind};

/// Analysis runs no user code, so its time depends only on the length of the files.
pub struct Analysis {
    pub trees: ParsedFiles,
    pub library: &'static Library,
    pub diagnostics: Vec<Diagnostic>,
    pub(super) index: NameIndex,
    /// Whether the index has every name.
    pub(super) is_complete: bool,
}

impl Analysis {
    pub fn new(files: &dyn Files, main: &str, library: &'static Library) -> Self {
        let trees = compiler::parse(files, main);
        let compiler::ResolvedNames { mut diagnostics, index, is_complete } =
            trees.resolve_names(library);
        AllowList::new(&trees.sources).apply_to(&mut diagnostics);
        Self { trees, library, diagnostics, index, is_complete }
    }

    /// The main file's entries.
    pub fn items(&self) -> &[Item] {
        self.trees.items.first().map_or(&[], Vec::as_slice)
    }

    /// Whether the main file has no scenes, and so is only meant to be imported.
    pub fn is_library(&self) -> bool {
        let is_playable =
            |item: &Item| matches!(item.kind, ItemKind::Scene { .. } | ItemKind::Act { .. });
        !self.items().iter().any(is_playable)
    }

    pub(super) fn text(&self, span: Span) -> &str {
        self.trees.sources.text(span)
    }

    /// Whether `span` is a name in the source. An implicit declaration, such as a machine's
    /// `state`, has the span of the whole entry that implies it.
    pub(super) fn is_label(&self, span: Span) -> bool {
        let text = self.text(span);
        !text.contains(char::is_whitespace) && !text.contains("->")
            || text.starts_with('"') && text.matches('"').count() == 2 && text.ends_with('"')
    }

    /// The name at `offset` of the main file, and what it resolves to.
    pub fn name_at(&self, offset: usize) -> Option<(Span, Target)> {
        let here = self.index.iter().filter(|(span, _)| contains_offset(*span, offset));
        let here = here.filter(|(span, _)| self.is_label(*span));
        here.min_by_key(|(span, target)| {
            (span.bytes().end == offset, !matches!(target, Target::Declared(_)))
        })
        .copied()
    }

    /// Where the name at this offset is declared, or the start of the file that a `use` names.
    pub fn definition(&self, offset: usize) -> Option<Span> {
        if let Some((_, Target::Declared(declared))) = self.name_at(offset) {
            return Some(declared);
        }
        let (_, &file) =
            self.trees.imports.iter().find(|(path, _)| contains_offset(**path, offset))?;
        Some(Span::new(file, 0..0))
    }

    /// Every name transitively linked to one of `spans`, in order, and whether it is a declaration.
    pub fn references(&self, spans: impl IntoIterator<Item = Span>) -> Vec<(Span, bool)> {
        let links = self.index.iter().filter_map(|&(span, target)| match target {
            Target::Declared(declared) => Some((span, declared)),
            _ => None,
        });
        let mut connected: FxHashSet<Span> = spans.into_iter().collect();
        let mut known = 0;
        while known < connected.len() {
            known = connected.len();
            for (span, declared) in links.clone() {
                if connected.contains(&span) || connected.contains(&declared) {
                    connected.extend([span, declared]);
                }
            }
        }
        let found = links.filter(|(span, _)| connected.contains(span) && self.is_label(*span));
        let mut found: Vec<_> = found.map(|(span, declared)| (span, span == declared)).collect();
        found.sort_by_key(|&(span, declares)| (span, !declares));
        found.dedup_by_key(|(span, _)| *span);
        found
    }
}

fn contains_offset(span: Span, offset: usize) -> bool {
    span.file == FileId::default() && (span.start as usize..=span.end as usize).contains(&offset)
}
