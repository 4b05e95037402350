//! Computes and publishes diagnostics on background threads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use lsp_server::{Message, Notification};
use lsp_types::PublishDiagnosticsParams;

use super::convert;
use super::snapshot::{Buffer, Snapshot};
use crate::base::diagnostic::Diagnostic;
use crate::data::DataSource;
use crate::machine::ExploreOptions;
use crate::player::check::check_compiled;
use crate::render::cpu::Executor;
use crate::scene_graph::elements::LIBRARY;
use crate::speech::prepare_for_check;

/// A full check waits this long, so that none starts between quick keystrokes.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(120);

pub struct Checker {
    jobs: mpsc::Sender<Job>,
    publisher: Arc<Mutex<Publisher>>,
}

struct Job {
    snapshot: Arc<Snapshot>,
    /// Dropped on the checking thread, because freeing a large syntax tree is slow.
    replaced: Vec<Arc<Snapshot>>,
}

impl Checker {
    pub fn start(send: impl Fn(Message) + Send + 'static) -> Self {
        let publisher = Publisher {
            send: Box::new(send),
            reports: BTreeMap::new(),
            published: BTreeMap::new(),
        };
        let publisher = Arc::new(Mutex::new(publisher));
        let (jobs, receiver) = mpsc::channel();
        let shared = publisher.clone();
        thread::spawn(move || {
            for Job { snapshot, mut replaced } in receiver {
                replaced.retain(|old| !old.is_large());
                if !snapshot.cancel.is_cancelled() {
                    check_quickly(snapshot, &shared);
                }
                drop(replaced);
            }
        });
        Self { jobs, publisher }
    }

    pub fn check(&self, snapshot: Arc<Snapshot>, replaced: Vec<Arc<Snapshot>>) {
        self.jobs.send(Job { snapshot, replaced }).expect("the checking thread outlives this");
    }

    /// Withdraws the diagnostics that the closed file at `path` contributed.
    pub fn clear_diagnostics(&self, path: &Path) {
        lock(&self.publisher).replace(path, None, false);
    }
}

/// Releases the connection, which a check that is still running would otherwise keep open.
impl Drop for Checker {
    fn drop(&mut self) {
        lock(&self.publisher).send = Box::new(drop);
    }
}

fn check_quickly(snapshot: Arc<Snapshot>, publisher: &Arc<Mutex<Publisher>>) {
    publish(&snapshot, publisher, true);
    if snapshot.diagnostics().iter().any(Diagnostic::is_error) {
        return;
    }
    let publisher = publisher.clone();
    thread::spawn(move || {
        thread::sleep(DEBOUNCE_DELAY);
        if !snapshot.cancel.is_cancelled() {
            let found = check_fully(&snapshot);
            if !snapshot.cancel.is_cancelled() && snapshot.checked.set(found).is_ok() {
                publish(&snapshot, &publisher, false);
            }
        }
    });
}

fn check_fully(snapshot: &Arc<Snapshot>) -> Vec<Diagnostic> {
    let (files, cancel) = (snapshot.create_files(), &snapshot.cancel);
    let data = DataSource::new(files.resources.clone());
    let compiled = snapshot.analysis().trees.compile(data, &LIBRARY, cancel);
    let prepare_clips = |presentation| prepare_for_check(presentation, &files, cancel);
    check_compiled(
        compiled,
        files.resources.clone(),
        &ExploreOptions::new(cancel),
        Executor::SEQUENTIAL.into(),
        prepare_clips,
    )
    .1
}

fn publish(snapshot: &Snapshot, publisher: &Mutex<Publisher>, is_new_text: bool) {
    let files = snapshot.sources().iter().cloned().zip(convert::to_diagnostics(snapshot)).collect();
    let report = Report { is_library: snapshot.analysis().is_library(), files };
    let mut publisher = lock(publisher);
    // Tested under the lock, so that a stale report never replaces a newer one.
    if !snapshot.cancel.is_cancelled() {
        publisher.replace(&snapshot.canonical_path, Some(report), is_new_text);
    }
}

fn lock(publisher: &Mutex<Publisher>) -> MutexGuard<'_, Publisher> {
    publisher.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The diagnostics of one open file and of each file that it imports.
struct Report {
    is_library: bool,
    files: Vec<(Arc<Buffer>, Vec<lsp_types::Diagnostic>)>,
}

impl Report {
    fn diagnostics_for(&self, path: &Path) -> Option<&[lsp_types::Diagnostic]> {
        self.files.iter().find(|(file, _)| file.canonical_path == path).map(|(_, found)| &found[..])
    }
}

/// Merges reports into the one list per file that the protocol allows.
struct Publisher {
    send: Box<dyn Fn(Message) + Send>,
    reports: BTreeMap<PathBuf, Report>,
    published: BTreeMap<PathBuf, Vec<lsp_types::Diagnostic>>,
}

impl Publisher {
    /// Publishes each list that changes, and always that of `main` if `is_new_text`.
    fn replace(&mut self, main: &Path, report: Option<Report>, is_new_text: bool) {
        let old = self.reports.remove(main);
        let files = old.iter().chain(&report).flat_map(|report| &report.files);
        let files =
            BTreeMap::from_iter(files.map(|(file, _)| (file.canonical_path.clone(), file.clone())));
        self.reports.extend(report.map(|report| (main.into(), report)));
        for (path, file) in files {
            let (current, before) =
                (self.diagnostics_for(&path), self.published.remove(&path).unwrap_or_default());
            if current != before || is_new_text && path == main {
                let version = file.version.filter(|_| self.reports.contains_key(&path));
                let list =
                    PublishDiagnosticsParams::new(file.uri.clone(), current.clone(), version);
                (self.send)(
                    Notification::new("textDocument/publishDiagnostics".into(), list).into(),
                );
            }
            if !current.is_empty() {
                self.published.insert(path, current);
            }
        }
    }

    fn diagnostics_for(&self, path: &Path) -> Vec<lsp_types::Diagnostic> {
        // A library alone lacks its importer's `languages` and words, so the importer's report wins.
        let has_importer = |library| {
            self.reports.values().any(|it| !it.is_library && it.diagnostics_for(library).is_some())
        };
        let reports =
            self.reports.iter().filter(|(main, report)| !(report.is_library && has_importer(main)));
        let mut all = Vec::from_iter(
            reports.filter_map(|(_, report)| report.diagnostics_for(path)).flatten(),
        );
        all.sort_by_key(|&it| (it.range.start, it.range.end, &it.message));
        all.dedup_by_key(|it| (it.range, it.message.clone()));
        all.into_iter().cloned().collect()
    }
}
