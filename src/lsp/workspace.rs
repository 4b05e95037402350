//! The open files, and which of them each change affects.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lsp_types::{
    TextDocumentContentChangeEvent, TextDocumentItem, Uri, VersionedTextDocumentIdentifier,
    WorkspaceFoldersChangeEvent,
};

use super::diagnostics::Checker;
use super::lines::{LineIndex, changed_ranges};
use super::snapshot::{Buffer, Buffers, Snapshot};
use super::uri;
use crate::graphics::Resources;
use crate::ide::Analysis;

pub struct Workspace {
    roots: Vec<PathBuf>,
    buffers: Buffers,
    documents: BTreeMap<PathBuf, Document>,
    checker: Checker,
    /// The fonts and the cache that all snapshots share.
    resources: Resources,
}

pub struct Document {
    pub buffer: Arc<Buffer>,
    pub snapshot: Arc<Snapshot>,
    /// The last one to have been analysed, if only this file has changed since.
    previous: Option<Arc<Snapshot>>,
}

impl Workspace {
    pub fn new(roots: Vec<PathBuf>, checker: Checker) -> Self {
        Self {
            roots,
            buffers: Buffers::new(),
            documents: BTreeMap::new(),
            checker,
            resources: Resources::default(),
        }
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(&self.path_of(uri))
    }

    /// The outermost workspace root that contains `path`.
    pub fn root_of(&self, path: &Path) -> Option<&Path> {
        self.roots.iter().map(PathBuf::as_path).filter(|root| path.starts_with(root)).min()
    }

    pub fn open_paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.buffers.keys()
    }

    /// Any file as a main file, reading the disk afresh.
    pub fn snapshot_of(&self, path: &Path) -> Snapshot {
        Snapshot::new(path, self.root_of(path), &self.buffers, &self.resources)
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        self.store(uri, version, LineIndex::new(&text));
    }

    pub fn edit(
        &mut self,
        VersionedTextDocumentIdentifier { uri, version }: VersionedTextDocumentIdentifier,
        changes: Vec<TextDocumentContentChangeEvent>,
    ) {
        let Some(document) = self.document(&uri) else { return };
        let edited = changes.iter().fold(None, |lines: Option<LineIndex>, change| {
            Some(match change.range {
                Some(range) => {
                    lines.as_ref().unwrap_or(&document.buffer.lines).edited(range, &change.text)
                }
                None => LineIndex::new(&change.text),
            })
        });
        if let Some(lines) = edited {
            self.store(uri, version, lines);
        }
    }

    pub fn close(&mut self, uri: &Uri) {
        let path = self.path_of(uri);
        self.buffers.remove(&path);
        if let Some(document) = self.documents.remove(&path) {
            document.snapshot.cancel.cancel();
            self.checker.clear_diagnostics(&path);
            self.refresh_where(|snapshot| snapshot.may_read(&path));
        }
    }

    pub fn changed_on_disk(&mut self, uri: &Uri) {
        let path = self.path_of(uri);
        if !self.buffers.contains_key(&path) {
            self.refresh_where(|snapshot| snapshot.may_read(&path));
        }
    }

    /// Not every client watches files, so a save also checks the disk for changes.
    pub fn reread_from_disk(&mut self, uri: &Uri) {
        let path = self.path_of(uri);
        self.refresh_where(|snapshot| {
            snapshot.canonical_path == path && snapshot.is_stale_on_disk()
        });
    }

    pub fn change_folders(&mut self, event: WorkspaceFoldersChangeEvent) {
        for removed in event.removed.iter().filter_map(|folder| uri::to_path(&folder.uri)) {
            self.roots.retain(|root| *root != removed);
        }
        self.roots.extend(event.added.iter().filter_map(|folder| uri::to_path(&folder.uri)));
        self.refresh_where(|_| true);
    }

    /// An open file keeps the path that it was opened with, even if links change.
    fn path_of(&self, uri: &Uri) -> PathBuf {
        let open = self.buffers.values().find(|buffer| buffer.uri.as_str() == uri.as_str());
        let path = open.map(|buffer| buffer.canonical_path.clone()).or_else(|| uri::to_path(uri));
        path.unwrap_or_else(|| uri.as_str().into())
    }

    fn store(&mut self, uri: Uri, version: i32, lines: LineIndex) {
        let path = self.path_of(&uri);
        let buffer = Buffer { uri, canonical_path: path.clone(), version: Some(version), lines };
        self.buffers.insert(path.clone(), Arc::new(buffer));
        // Refresh importers first, because a library's diagnostics come from their reports.
        self.refresh_where(|snapshot| snapshot.canonical_path != path && snapshot.may_read(&path));
        self.refresh(&path, true);
    }

    fn refresh_where(&mut self, is_stale: impl Fn(&Snapshot) -> bool) {
        let stale = self.documents.iter().filter(|(_, document)| is_stale(&document.snapshot));
        for path in Vec::from_iter(stale.map(|(path, _)| path.clone())) {
            self.refresh(&path, false);
        }
    }

    fn refresh(&mut self, path: &Path, is_own_edit: bool) {
        let mut old = Vec::new();
        if let Some(document) = self.documents.remove(path) {
            document.snapshot.cancel.cancel();
            old.extend([document.snapshot].into_iter().chain(document.previous));
        }
        let snapshot = Arc::new(self.snapshot_of(path).replacing(&old));
        let is_reusable = |old: &&Arc<Snapshot>| old.is_analysed() && !old.is_large();
        let previous = old.iter().filter(|_| is_own_edit).find(is_reusable).cloned();
        self.checker.check(snapshot.clone(), old);
        let buffer = self.buffers[path].clone();
        self.documents.insert(path.into(), Document { buffer, snapshot, previous });
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.documents.values().for_each(|document| document.snapshot.cancel.cancel());
    }
}

impl Document {
    /// An analysis with the same declarations as the text. While edits stay within the entry at
    /// `offset`, this is the previous analysis, so that completion need not wait for a new one.
    pub fn declarations(&self, offset: usize) -> &Analysis {
        let text = &self.buffer.lines.text;
        let is_current = |previous: &&Arc<Snapshot>| {
            let old = &previous.source(Default::default()).lines.text;
            let [removed, added] = changed_ranges(old, text);
            let typed = &text[added.start.min(offset)..added.end.max(offset)];
            [&old[removed], typed].iter().all(|piece| !piece.trim().contains(['\n', ';', '{', '}']))
        };
        let previous = self.previous.as_ref().filter(|_| !self.snapshot.is_analysed());
        previous.filter(is_current).unwrap_or(&self.snapshot).analysis()
    }
}
