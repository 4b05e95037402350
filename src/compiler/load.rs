//! Reads and parses the main file, its transitive imports and its PO files.

use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::{Files, resolve_relative_path};
use crate::base::limits;
use crate::base::memory::MemoryGuard;
use crate::base::source::{FileId, Source, Sources, Span};
use crate::base::symbol::Symbol;
use crate::syntax;
use crate::syntax::tree::{Item, ItemKind, Name};
use crate::translation::{Catalog, get_catalog_path};

#[derive(Default)]
pub struct ParsedFiles {
    pub sources: Sources,
    /// Each file's items, by [`FileId`].
    pub items: Vec<Vec<Item>>,
    /// The file that each `use` imports, keyed by the span of its path.
    pub imports: FxHashMap<Span, FileId>,
    /// The PO file of each language that has one.
    pub catalogs: Vec<(Symbol, Catalog)>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses `main`, its transitive imports and the PO files of its languages.
pub fn parse(files: &dyn Files, main: &str) -> ParsedFiles {
    let mut parsed = parse_sources(files, main);
    let tags = Vec::from_iter(parsed.iterate_language_names().skip(1));
    for Name { symbol, span } in tags {
        let source = parsed.read_catalog_source(files, &get_catalog_path(main, symbol.as_str()));
        let parse_catalog = |file| Catalog::parse(file, &parsed.sources.get(file).text);
        match source.and_then(|file| file.map(parse_catalog).transpose()) {
            Ok(catalog) => parsed.catalogs.extend(catalog.map(|catalog| (symbol, catalog))),
            Err(error) => parsed.diagnostics.push(error.at(span)),
        }
    }
    parsed
}

/// Parses `main` and its transitive imports, each file once.
pub fn parse_sources(files: &dyn Files, main: &str) -> ParsedFiles {
    let (mut parsed_files, memory) = (ParsedFiles::default(), MemoryGuard::default());
    if let Err(error) = parsed_files.add_file(files, main) {
        parsed_files.diagnostics.push(error);
    }
    let mut file_ids = FxHashMap::from_iter([(main.to_owned(), FileId(0))]);
    let mut next = 0;
    while let Some(items) = parsed_files.items.get(next) {
        let mut paths = Vec::new();
        collect_imports(items, &mut paths);
        for (relative_path, span) in paths {
            let path =
                resolve_relative_path(&parsed_files.sources.get(span.file).path, &relative_path);
            let add_file = || memory.check().and_then(|()| parsed_files.add_import(files, &path));
            match file_ids.get(&path).map_or_else(add_file, |&file| Ok(file)) {
                Ok(file) => {
                    file_ids.insert(path, file);
                    parsed_files.imports.insert(span, file);
                }
                Err(error) => parsed_files.diagnostics.push(error.at(span)),
            }
        }
        next += 1;
    }
    parsed_files
}

impl ParsedFiles {
    /// The main file's `languages`. The first is the one in which plain texts are written.
    pub fn iterate_language_names(&self) -> impl Iterator<Item = Name> {
        let items = self.items.first().into_iter().flatten();
        let lists = items.filter_map(|item| match &item.kind {
            ItemKind::Languages(names) => Some(names),
            _ => None,
        });
        lists.flatten().copied()
    }

    pub(super) fn find_catalog(&self, tag: &str) -> Option<&Catalog> {
        let mut catalogs = self.catalogs.iter();
        catalogs.find(|(own, _)| own.as_str().eq_ignore_ascii_case(tag)).map(|entry| &entry.1)
    }

    /// Adds the PO file at `path` to the sources, if it exists.
    pub fn read_catalog_source(&mut self, files: &dyn Files, path: &str) -> Result<Option<FileId>> {
        match self.add_source(files, path) {
            Err(error) if error.code == DiagnosticCode::FileNotFound => Ok(None),
            Err(error) | Ok((_, Some(error))) => Err(error),
            Ok((file, None)) => Ok(Some(file)),
        }
    }

    /// Adds a used file. If it is no scene source, one error replaces all its syntax errors.
    fn add_import(&mut self, files: &dyn Files, path: &str) -> Result<FileId> {
        let diagnostic_count = self.diagnostics.len();
        let file = self.add_file(files, path)?;
        let name = path.rsplit('/').next().unwrap_or(path);
        let extension = name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
        let help = match extension.as_deref() {
            _ if self.diagnostics.len() == diagnostic_count => return Ok(file),
            None | Some("scene") => return Ok(file),
            Some("png" | "jpg" | "jpeg" | "svg" | "gif" | "webp") => {
                "show an image with `image { file: \"…\" }`"
            }
            Some(_) => {
                "load data with `let rows = read_csv(\"…\")`, or with `read_spreadsheet`, `read_json` or \
                 `read_text`"
            }
        };
        self.diagnostics.truncate(diagnostic_count);
        self.items[file.0 as usize].clear();
        let message = format!("`use` imports scene source, which `{name}` is not");
        Err(Diagnostic::error(DiagnosticCode::Syntax, message).help(help))
    }

    fn add_file(&mut self, files: &dyn Files, path: &str) -> Result<FileId> {
        let (file, decode_error) = self.add_source(files, path)?;
        match decode_error {
            Some(decode_error) => self.diagnostics.push(decode_error),
            None => {
                let parsed = syntax::parse(file, &self.sources.get(file).text);
                self.items[file.0 as usize] = parsed.items;
                self.diagnostics.extend(parsed.diagnostics);
            }
        }
        Ok(file)
    }

    /// Adds a source without items. Also returns the error in its encoding, if any.
    fn add_source(
        &mut self,
        files: &dyn Files,
        path: &str,
    ) -> Result<(FileId, Option<Diagnostic>)> {
        let file = FileId(self.items.len() as u32);
        let (text, decode_error) = syntax::decode(file, &files.read(path, limits::SOURCE_BYTES)?);
        self.items.push(Vec::new());
        self.sources.add(Source {
            path: path.into(),
            name: files.display_name(path),
            text: text.into(),
        });
        Ok((file, decode_error))
    }
}

fn collect_imports(items: &[Item], paths: &mut Vec<(String, Span)>) {
    for item in items {
        match &item.kind {
            ItemKind::Use { path, path_span, .. } => paths.push((path.clone(), *path_span)),
            ItemKind::Act { body, .. } | ItemKind::Scene { body, .. } => {
                collect_imports(body, paths)
            }
            _ => {}
        }
    }
}
