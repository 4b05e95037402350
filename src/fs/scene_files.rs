//! Relates a scene's manifest to the disk, for the watcher, the LSP and the overwrite guard.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use super::disk::{DiskFiles, is_remote};
use crate::base::diagnostic::Result;
use crate::base::files::Files;
use crate::graphics::Resources;

/// One revision of a scene's files on disk.
#[derive(Clone)]
pub struct SceneFiles {
    pub disk: Arc<DiskFiles>,
    /// Reads from `disk`, and records each read in its manifest.
    pub resources: Resources,
}

impl SceneFiles {
    /// The revision has an empty manifest, and uses the fonts and the cache of `shared`.
    pub fn new(disk: DiskFiles, shared: &Resources) -> Self {
        let disk = Arc::new(disk);
        Self { resources: shared.reload(disk.clone()), disk }
    }

    pub fn main_path(&self) -> &str {
        self.disk.main_path()
    }

    /// Like [`DiskFiles::open_stream`], and records `path` in the manifest.
    pub fn open_stream(&self, path: &str) -> Result<(File, u128)> {
        let stream = self.disk.open_stream(path);
        self.resources.record_streamed_file(path, stream.as_ref().ok().map(|stream| stream.1));
        stream
    }

    /// The absolute location of each path in the manifest, whether or not it exists.
    pub fn requested_locations(&self) -> impl Iterator<Item = PathBuf> {
        let manifest = self.resources.manifest();
        self.locate_all(manifest.files.into_keys().chain(manifest.streamed_files.into_keys()))
    }

    /// Whether repeating the manifest's reads on `current` gives different contents.
    pub fn differs_from(&self, current: &DiskFiles) -> bool {
        let manifest = self.resources.manifest();
        self.main_path() != current.main_path()
            || manifest.streamed_files.into_iter().any(|(path, fingerprint)| {
                current.open_stream(&path).ok().map(|stream| stream.1) != fingerprint
            })
            || manifest.files.into_iter().any(|(path, record)| {
                let is_same_version =
                    record.version.is_some() && record.version == current.get_version(&path);
                !is_same_version && current.read(&path, record.limit).ok() != record.contents.ok()
            })
    }

    /// The absolute location of each of `paths` that is not on another computer.
    pub fn locate_all(
        &self,
        paths: impl IntoIterator<Item = String>,
    ) -> impl Iterator<Item = PathBuf> {
        paths.into_iter().filter(|path| !is_remote(path)).map(|path| self.disk.locate(&path))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::fs::disk::tests::{create_fixture, read_error};

    fn open_files(main: &Path) -> SceneFiles {
        SceneFiles::new(DiskFiles::open(main, None).unwrap(), &Resources::default())
    }

    #[test]
    fn a_network_path_is_neither_read_nor_watched() {
        let (_root, main) = create_fixture();
        let files = open_files(&main);
        // On Unix this path names an allowed file, so only the `//` prefix can cause the error.
        let path = format!("/{}", main.with_file_name("part.scene").display());
        assert!(read_error(&files.resources, &path).contains("another computer"));
        assert_eq!(files.requested_locations().count(), 0);
        assert_eq!(files.locate_all([path]).count(), 0);
    }

    #[test]
    fn the_manifest_includes_missing_files() {
        let (_root, main) = create_fixture();
        let files = open_files(&main);
        files.resources.read("part.scene", 100).unwrap();
        assert!(read_error(&files.resources, "missing.png").starts_with("there is no file"));
        let records = Vec::from_iter(files.resources.manifest().files.into_values());
        let [missing, part] = &records[..] else { panic!("expected two records") };
        let location = files.requested_locations().next().unwrap();
        assert!(location.ends_with("talk/missing.png") && missing.contents.is_err());
        assert_eq!(part.contents.as_deref().ok(), Some(&b"talk/part.scene"[..]));
    }

    #[test]
    fn a_reload_rereads_only_a_changed_file() {
        let (_root, main) = create_fixture();
        let (path, size) = (main.with_file_name("a.jpg"), 100_000);
        // The modification time is the same for every write, as after `cp -p`.
        let write_file = |byte| {
            std::fs::write(&path, vec![byte; size]).unwrap();
            std::fs::File::open(&path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        };
        write_file(1);
        let first = open_files(&main);
        let read_reloaded = || {
            let reloaded = SceneFiles::new(DiskFiles::open(&main, None).unwrap(), &first.resources);
            reloaded.resources.read("a.jpg", size).unwrap()
        };
        assert!(Arc::ptr_eq(&first.resources.read("a.jpg", size).unwrap(), &read_reloaded()));
        assert!(!first.differs_from(&first.disk));
        // The status change time advances with the kernel's tick.
        std::thread::sleep(std::time::Duration::from_millis(20));
        write_file(2);
        assert!(first.differs_from(&first.disk));
        assert_eq!(read_reloaded()[0], 2);
    }

    #[test]
    fn only_changes_to_requested_files_are_detected() {
        let (_root, main) = create_fixture();
        let files = open_files(&main);
        files.resources.read("missing.png", 100).unwrap_err();
        std::fs::write(main.with_file_name("part.scene"), "edited").unwrap();
        assert!(!files.differs_from(&files.disk));
        std::fs::write(main.with_file_name("missing.png"), "created").unwrap();
        assert!(files.differs_from(&files.disk));
    }
}
