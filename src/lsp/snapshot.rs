//! An immutable view of one main file and its imports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::Duration;

use lsp_types::{Location, Uri};

use super::lines::LineIndex;
use super::uri;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::{Files, file_too_large_error};
use crate::base::source::{FileId, Span};
use crate::fs::disk::{DiskFiles, is_remote};
use crate::fs::scene_files::SceneFiles;
use crate::graphics::Resources;
use crate::ide::Analysis;
use crate::scene_graph::elements::LIBRARY;

/// Above this size, two analyses may not fit in memory together.
const LARGE_SNAPSHOT_BYTES: usize = 2 << 20;

/// A file as the editor knows it.
pub struct Buffer {
    pub uri: Uri,
    /// Its path with links resolved, or its URI if it was never saved.
    pub canonical_path: PathBuf,
    /// `None` if it is not open.
    pub version: Option<i32>,
    pub lines: LineIndex,
}

pub type Buffers = BTreeMap<PathBuf, Arc<Buffer>>;

pub struct Snapshot {
    pub canonical_path: PathBuf,
    /// Cancelled when a later snapshot replaces this one.
    pub cancel: CancelToken,
    /// What the full check found, once it is done.
    pub checked: OnceLock<Vec<Diagnostic>>,
    open: Buffers,
    /// Serves the files that are not open in the editor.
    disk_files: SceneFiles,
    /// The large snapshots that it replaces, which must be freed before it is analysed.
    predecessors: Vec<Weak<Snapshot>>,
    requested_paths: Mutex<BTreeSet<PathBuf>>,
    analysed: OnceLock<(Analysis, Vec<Arc<Buffer>>)>,
}

impl Snapshot {
    pub fn new(
        canonical_path: &Path,
        root: Option<&Path>,
        open: &Buffers,
        shared: &Resources,
    ) -> Self {
        Self {
            canonical_path: canonical_path.into(),
            cancel: CancelToken::default(),
            checked: OnceLock::new(),
            open: open.clone(),
            disk_files: SceneFiles::new(DiskFiles::for_unsaved_file(canonical_path, root), shared),
            predecessors: Vec::new(),
            requested_paths: Mutex::default(),
            analysed: OnceLock::new(),
        }
    }

    pub fn replacing(mut self, old: &[Arc<Self>]) -> Self {
        let large = old.iter().filter(|old| old.is_large()).map(Arc::downgrade);
        let older = old.iter().flat_map(|old| &old.predecessors).filter(|it| it.strong_count() > 0);
        self.predecessors = large.chain(older.cloned()).collect();
        self
    }

    pub fn is_large(&self) -> bool {
        let length = |buffer: &Arc<Buffer>| buffer.lines.text.len();
        let all = self.analysed.get().map(|(_, sources)| sources.iter().map(length).sum());
        all.max(self.open.get(&self.canonical_path).map(length)) > Some(LARGE_SNAPSHOT_BYTES)
    }

    pub fn main_path(&self) -> &str {
        self.disk_files.main_path()
    }

    /// Resources that read through this snapshot, with the workspace's fonts and cache.
    pub fn create_resources(self: &Arc<Self>) -> Resources {
        self.disk_files.resources.reload(self.clone())
    }

    /// [`Self::create_resources`], with the disk from which audio files are streamed.
    pub fn create_files(self: &Arc<Self>) -> SceneFiles {
        SceneFiles { disk: self.disk_files.disk.clone(), resources: self.create_resources() }
    }

    pub fn is_analysed(&self) -> bool {
        self.analysed.get().is_some()
    }

    /// Whichever thread asks first does the work, and any other waits for it.
    pub fn analysis(&self) -> &Analysis {
        &self.analysed().0
    }

    /// The source files, by [`FileId`].
    pub fn sources(&self) -> &[Arc<Buffer>] {
        &self.analysed().1
    }

    pub fn source(&self, file: FileId) -> &Buffer {
        &self.sources()[file.0 as usize]
    }

    pub fn location(&self, span: Span) -> Location {
        let source = self.source(span.file);
        Location::new(source.uri.clone(), source.lines.range(span))
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.checked.get().unwrap_or(&self.analysis().diagnostics)
    }

    pub fn may_read(&self, canonical_path: &Path) -> bool {
        !self.is_analysed()
            || self
                .requested_paths
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .contains(canonical_path)
    }

    /// Whether a file read from disk has changed since, or a read failed.
    pub fn is_stale_on_disk(&self) -> bool {
        let files = &self.disk_files;
        files.resources.manifest().files.values().any(|record| record.contents.is_err())
            || files.differs_from(&files.disk)
    }

    fn analysed(&self) -> &(Analysis, Vec<Arc<Buffer>>) {
        self.analysed.get_or_init(|| {
            while self.predecessors.iter().any(|old| old.strong_count() > 0) {
                std::thread::sleep(Duration::from_millis(5));
            }
            let analysis = Analysis::new(self, self.main_path(), &LIBRARY);
            let sources = analysis.trees.sources.iter().map(|(_, source)| {
                let canonical_path = self.canonical_path_of(&source.path);
                self.open.get(&canonical_path).cloned().unwrap_or_else(|| {
                    let (uri, lines) =
                        (uri::from_path(&canonical_path), LineIndex::new(&source.text));
                    Arc::new(Buffer { uri, canonical_path, version: None, lines })
                })
            });
            let sources = sources.collect();
            (analysis, sources)
        })
    }

    fn canonical_path_of(&self, path: &str) -> PathBuf {
        match path == self.main_path() {
            true => self.canonical_path.clone(),
            false => uri::resolve_links(&self.canonical_path.with_file_name(path)),
        }
    }
}

/// Open files are read from the editor, and the rest from the disk.
impl Files for Snapshot {
    fn read(&self, path: &str, limit: usize) -> Result<Arc<[u8]>> {
        let is_main = path == self.main_path();
        if !is_main && self.canonical_path.is_relative() {
            return Err(Diagnostic::error(
                DiagnosticCode::FileNotFound,
                format!("`{path}` cannot be found from an unsaved file"),
            )
            .help("save this file first"));
        }
        if is_remote(path) {
            return self.disk_files.resources.read(path, limit);
        }
        let canonical_path = self.canonical_path_of(path);
        let open = self
            .open
            .get(&canonical_path)
            .filter(|_| is_main || self.disk_files.disk.is_allowed(&canonical_path));
        self.requested_paths.lock().unwrap_or_else(PoisonError::into_inner).insert(canonical_path);
        match open.map(|buffer| &buffer.lines.text) {
            // The parser reports an oversized main file itself, with a span.
            Some(text) if text.len() > limit && !is_main => Err(file_too_large_error(path, limit)),
            Some(text) => Ok(text.clone().into()),
            None => self.disk_files.resources.read(path, limit),
        }
    }
}
