//! Detects changes to the files that a presentation reads.
//!
//! It watches directories, because editors save by renaming, and compares contents, because many
//! events do not change a file. It also polls, because NFS and WSL's `/mnt/c` may send no events.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant, SystemTime};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::disk::DiskFiles;
use super::scene_files::SceneFiles;
use crate::base::diagnostic::Result;
use crate::graphics::Resources;

/// The delay that merges the several events of one save.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(2);
/// How long a file may stay open for writing before it is read anyway. Only Linux reports close
/// events.
const WRITE_TIMEOUT: Duration =
    Duration::from_millis(if cfg!(target_os = "linux") { 2000 } else { 20 });

/// The minimum and maximum time between polls. Between these, polling takes 1% of the time.
const POLL_INTERVAL: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(5));

pub struct FileWatcher {
    main: PathBuf,
    root: Option<PathBuf>,
    /// The fonts and the cache that all revisions share.
    shared: Resources,
    sender: Sender<WatchMessage>,
}

/// One revision of the files, or an error if the main file cannot be opened.
pub type Revision = Result<SceneFiles>;

enum WatchMessage {
    RevisionOpened(Revision),
    ManifestGrew,
    Disk(notify::Event),
}

impl FileWatcher {
    /// Calls `on_change` on another thread, once for each [`Revision`] that becomes outdated.
    pub fn start(main: &Path, root: Option<&Path>, on_change: impl Fn() + Send + 'static) -> Self {
        let (sender, receiver) = channel();
        let (main, root, events) = (main.to_owned(), root.map(Path::to_owned), sender.clone());
        let watch =
            Self { main: main.clone(), root: root.clone(), shared: Resources::default(), sender };
        std::thread::spawn(move || {
            let forward_event = move |event: notify::Result<notify::Event>| {
                let event = event.ok().filter(|event| !is_read_access(event.kind));
                event.map(|event| events.send(WatchMessage::Disk(event)));
            };
            let watcher = notify::recommended_watcher(forward_event).ok();
            let (directories, names, stamps) = Default::default();
            WatchThread { main, root, watcher, directories, names, stamps }
                .run(&receiver, on_change);
        });
        watch
    }

    /// Opens a revision and watches it instead of the previous one. Every path in its manifest is
    /// watched, including paths that are added later or do not exist.
    pub fn open(&self) -> Revision {
        let disk = DiskFiles::open(&self.main, self.root.as_deref());
        let revision = disk.map(|disk| SceneFiles::new(disk, &self.shared));
        if let Ok(files) = &revision {
            let sender = self.sender.clone();
            files.resources.set_read_listener(move || _ = sender.send(WatchMessage::ManifestGrew));
        }
        let _ = self.sender.send(WatchMessage::RevisionOpened(revision.clone()));
        revision
    }
}

fn is_read_access(kind: EventKind) -> bool {
    kind.is_access() && kind != EventKind::Access(AccessKind::Close(AccessMode::Write))
}

struct WatchThread {
    main: PathBuf,
    root: Option<PathBuf>,
    /// `None` if the system refuses another watcher, which leaves only polling.
    watcher: Option<RecommendedWatcher>,
    directories: BTreeSet<PathBuf>,
    /// The components of all watched paths, for filtering events.
    names: BTreeSet<OsString>,
    /// Each watched path, with its stamp from before its contents were last compared.
    stamps: Vec<(PathBuf, Option<FileStamp>)>,
}

/// A file's length and modification time.
type FileStamp = (u64, SystemTime);

fn read_stamp(path: &Path) -> Option<FileStamp> {
    // NFS revalidates its cached attributes on `open`, which would block on a FIFO.
    let metadata = path.is_file().then(|| File::open(path)?.metadata())?.ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

impl WatchThread {
    fn run(&mut self, receiver: &Receiver<WatchMessage>, on_change: impl Fn()) {
        let mut revision: Option<Revision> = None;
        let (mut deadline, mut being_written) = (None::<Instant>, BTreeSet::new());
        let mut next_poll = Instant::now();
        loop {
            let wait = deadline.unwrap_or(next_poll).saturating_duration_since(Instant::now());
            match receiver.recv_timeout(wait) {
                Ok(WatchMessage::RevisionOpened(next)) => revision = Some(next),
                // The file may have changed between being read and being watched.
                Ok(WatchMessage::ManifestGrew) => {}
                Ok(WatchMessage::Disk(event)) if !self.is_relevant(&event) => continue,
                Ok(WatchMessage::Disk(event)) => {
                    for path in event.paths {
                        match event.kind {
                            EventKind::Modify(ModifyKind::Metadata(_)) => false,
                            EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Any) => {
                                being_written.insert(path)
                            }
                            _ => being_written.remove(&path),
                        };
                    }
                }
                Err(RecvTimeoutError::Timeout) if deadline.is_none() => {
                    let start = Instant::now();
                    let is_unchanged = revision.is_none()
                        || self.stamps.iter().all(|(path, stamp)| read_stamp(path) == *stamp);
                    next_poll = Instant::now()
                        + (100 * start.elapsed()).clamp(POLL_INTERVAL.0, POLL_INTERVAL.1);
                    if is_unchanged {
                        continue;
                    }
                }
                Err(RecvTimeoutError::Timeout) => {
                    (deadline, being_written) = Default::default();
                    revision.iter().for_each(|revision| self.watch(revision));
                    if revision.take_if(|revision| self.is_outdated(revision)).is_some() {
                        on_change();
                    }
                    continue;
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
            deadline = Some(
                Instant::now()
                    + if being_written.is_empty() { DEBOUNCE_DELAY } else { WRITE_TIMEOUT },
            );
        }
    }

    fn is_relevant(&self, event: &notify::Event) -> bool {
        let is_named =
            |path: &PathBuf| path.file_name().is_some_and(|name| self.names.contains(name));
        event.need_rescan() || event.paths.iter().any(is_named)
    }

    /// Watches the nearest existing directory of each file and of each symlink that leads to it.
    /// All watches are renewed, because a directory may have been replaced.
    fn watch(&mut self, revision: &Revision) {
        const MAX_SYMLINKS: usize = 8;
        let requested = revision.iter().flat_map(SceneFiles::requested_locations);
        let locations = requested.chain(std::path::absolute(&self.main));
        let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        let paths: Vec<_> = locations
            .flat_map(|location| std::iter::successors(Some(location), follow).take(MAX_SYMLINKS))
            .collect();
        let directory = |path: &PathBuf| {
            path.ancestors().skip(1).find_map(|directory| directory.canonicalize().ok())
        };
        let directories: BTreeSet<_> = paths.iter().filter_map(directory).collect();
        self.names =
            paths.iter().chain(&directories).flat_map(|path| path.iter()).map(Into::into).collect();
        if let Some(watcher) = &mut self.watcher {
            for removed in self.directories.difference(&directories) {
                let _ = watcher.unwatch(removed);
            }
            for directory in &directories {
                // Polling covers a directory that cannot be watched.
                let _ = watcher.watch(directory, RecursiveMode::NonRecursive);
            }
        }
        self.stamps = paths.iter().map(|path| (path.clone(), read_stamp(path))).collect();
        self.directories = directories;
    }

    /// Rereads through a new `DiskFiles`, so that the same access restrictions apply.
    fn is_outdated(&self, revision: &Revision) -> bool {
        match (revision, DiskFiles::open(&self.main, self.root.as_deref())) {
            (Ok(files), Ok(current)) => files.differs_from(&current),
            (revision, current) => revision.is_ok() != current.is_ok(),
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::base::files::Files;
    use crate::fs::disk::tests::create_fixture;

    #[test]
    fn a_save_that_sends_no_event_is_detected() {
        let (root, main) = create_fixture();
        // A write through a hard link in another directory sends no event to the watched one.
        let link = root.path().join("link.scene");
        std::fs::hard_link(&main, &link).unwrap();
        let (sender, changes) = channel();
        let watcher = FileWatcher::start(&main, None, move || _ = sender.send(()));
        watcher.open().unwrap().resources.read("main.scene", 100).unwrap();
        assert_eq!(changes.recv_timeout(2 * POLL_INTERVAL.0), Err(RecvTimeoutError::Timeout));
        std::fs::write(link, "edited").unwrap();
        assert_eq!(changes.recv_timeout(Duration::from_secs(60)), Ok(()));
    }
}
