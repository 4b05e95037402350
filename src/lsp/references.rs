//! Finds references across the files of the workspace, open or not.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::Location;

use super::convert::MAX_LOCATIONS;
use super::snapshot::Snapshot;
use super::workspace::Workspace;
use crate::base::files::Files;
use crate::base::limits::SOURCE_BYTES;
use crate::base::source::{FileId, Span};

/// Every reference to one name.
pub struct References {
    /// Each main file that can see the name.
    snapshots: Vec<Snapshot>,
    /// By path and byte range: the location, and whether it is a declaration.
    found: BTreeMap<(PathBuf, u32, u32), (Location, bool)>,
}

impl References {
    /// Finds the references to the name at `span` in the main file at `path`.
    pub fn find(workspace: &Workspace, path: &Path, span: Span) -> Result<Self, String> {
        let own = workspace.snapshot_of(path);
        let mut references = Self { snapshots: Vec::new(), found: BTreeMap::new() };
        references.add(own, vec![span])?;
        let referencing_files = references.found.keys().map(|(file, ..)| file.clone());
        let referencing_files = BTreeSet::from_iter(referencing_files);
        let mut others =
            BTreeSet::from_iter(workspace.open_paths().chain(&referencing_files).cloned());
        match workspace.root_of(path) {
            Some(root) => collect_scene_files(root, true, &mut others),
            None => {
                path.parent().into_iter().for_each(|it| collect_scene_files(it, false, &mut others))
            }
        }
        for other in others.iter().filter(|&other| other != path) {
            let main = workspace.snapshot_of(other);
            let text = main.read(main.main_path(), SOURCE_BYTES).unwrap_or_default();
            if referencing_files.contains(other) || text.windows(3).any(|word| word == b"use") {
                let known = references.spans_in(&main);
                if !known.is_empty() {
                    references.add(main, known)?;
                }
            }
        }
        Ok(references)
    }

    pub fn locations(self, with_declarations: bool) -> impl Iterator<Item = Location> {
        let selected =
            self.found.into_values().filter(move |(_, declares)| with_declarations || !declares);
        selected.map(|(location, _)| location)
    }

    pub fn check_rename(&self, new: &str) -> Result<(), String> {
        self.snapshots
            .iter()
            .try_for_each(|main| main.analysis().check_rename(&self.spans_in(main), new))
    }

    fn add(&mut self, main: Snapshot, known: Vec<Span>) -> Result<(), String> {
        for (span, declares) in main.analysis().references(known) {
            if self.found.len() > MAX_LOCATIONS {
                return Err(format!("this name stands in more than {MAX_LOCATIONS} places"));
            }
            let key = (main.source(span.file).canonical_path.clone(), span.start, span.end);
            self.found.insert(key, (main.location(span), declares));
        }
        self.snapshots.push(main);
        Ok(())
    }

    /// The references in `main` and its imports, in order.
    fn spans_in(&self, main: &Snapshot) -> Vec<Span> {
        let files = (0..).map(FileId).zip(main.sources());
        let spans = files.flat_map(|(file, source)| {
            let here = self.found.keys().filter(|(path, ..)| *path == source.canonical_path);
            here.map(move |&(_, start, end)| Span { file, start, end })
        });
        spans.collect()
    }
}

/// Follows no links, and skips hidden directories, `node_modules` and cache directories.
fn collect_scene_files(directory: &Path, recursive: bool, found: &mut BTreeSet<PathBuf>) {
    for entry in fs::read_dir(directory).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name());
        let is_skipped = || {
            name.as_encoded_bytes().starts_with(b".")
                || name == "node_modules"
                || path.join("CACHEDIR.TAG").exists()
        };
        match entry.file_type() {
            Ok(kind) if kind.is_dir() && recursive && !is_skipped() => {
                collect_scene_files(&path, true, found)
            }
            Ok(kind) if kind.is_file() && path.extension().is_some_and(|it| it == "scene") => {
                found.insert(path);
            }
            _ => {}
        }
    }
}
