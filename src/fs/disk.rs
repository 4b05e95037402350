//! File access for scenes, confined to the scene's directory and `--root`.

use std::fmt::Display;
use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use xxhash_rust::xxh3::Xxh3;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::{FileVersion, Files, file_too_large_error};

/// The coarsest resolution of a modification time, which is FAT's.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);
/// A smaller file is quick to read, so it is always compared by content.
const MIN_VERSIONED_BYTES: u64 = 64 << 10;

/// The files under the main file's directory and the root, after resolving symlinks.
#[derive(Debug)]
pub struct DiskFiles {
    /// The main file's path as the user gave it.
    main_argument: PathBuf,
    main_path: String,
    /// The main file's directory, after resolving symlinks.
    directory: PathBuf,
    /// `directory` as it appears in messages.
    display_directory: PathBuf,
    root: Option<PathBuf>,
    /// Replaces the main file's contents on disk.
    main_contents: Option<Arc<[u8]>>,
}

impl DiskFiles {
    pub fn open(main: &Path, root: Option<&Path>) -> Result<Self> {
        regular_file_metadata(main, main.display())?;
        let canonical =
            fs::canonicalize(main).map_err(|error| read_failure(main.display(), &error))?;
        let directory = canonical.parent().unwrap_or(&canonical).to_owned();
        let display_directory =
            main.parent().filter(|_| !main.is_symlink()).unwrap_or(&directory).into();
        Ok(Self {
            main_argument: main.into(),
            main_path: canonical.file_name().unwrap_or_default().to_string_lossy().into(),
            directory,
            display_directory,
            root: root.map(resolve_root).transpose()?,
            main_contents: None,
        })
    }

    /// For a main file that has `contents`, whether or not it exists on disk.
    pub fn with_main_contents(
        main: &Path,
        root: Option<&Path>,
        contents: Arc<[u8]>,
    ) -> Result<Self> {
        let parent = main.parent().unwrap_or(main);
        let directory = fs::canonicalize(Path::new(".").join(parent))
            .map_err(|error| read_failure(parent.display(), &error))?;
        Ok(Self {
            directory,
            display_directory: parent.into(),
            root: root.map(resolve_root).transpose()?,
            main_contents: Some(contents),
            ..Self::for_unsaved_file(main, None)
        })
    }

    /// For a main file that is open in an editor and may not exist on disk.
    pub fn for_unsaved_file(main: &Path, root: Option<&Path>) -> Self {
        Self {
            main_argument: main.into(),
            main_path: main.file_name().unwrap_or_default().to_string_lossy().into(),
            directory: main.parent().unwrap_or(main).into(),
            display_directory: PathBuf::new(),
            root: root.map(Into::into),
            main_contents: None,
        }
    }

    /// Whether the scene may read the `canonical` path.
    pub fn is_allowed(&self, canonical: &Path) -> bool {
        [&self.directory]
            .into_iter()
            .chain(&self.root)
            .any(|directory| canonical.starts_with(directory))
    }

    /// The main file's path for [`Files::read`].
    pub fn main_path(&self) -> &str {
        &self.main_path
    }

    /// The absolute location of `path`, with symlinks unresolved.
    pub fn locate(&self, path: &str) -> PathBuf {
        if path == self.main_path {
            std::path::absolute(&self.main_argument).unwrap_or_else(|_| self.main_argument.clone())
        } else {
            self.directory.join(path)
        }
    }

    /// Opens `path`, and returns the file with its [fingerprint](compute_fingerprint).
    pub fn open_stream(&self, path: &str) -> Result<(File, u128)> {
        let file = self.open_confined(path)?;
        let fingerprint = compute_fingerprint(&self.locate(path), &file);
        Ok((file, fingerprint))
    }

    fn open_confined(&self, path: &str) -> Result<File> {
        if is_remote(path) {
            return Err(Diagnostic::error(
                DiagnosticCode::File,
                format!("`{path}` names a file on another computer"),
            )
            .help("move it to the scene's directory, and give its path from there"));
        }
        let location = &self.locate(path);
        let name = self.display_name(path);
        // Check the nearest existing ancestor, so that errors do not reveal what exists outside.
        let nearest = location.ancestors().find_map(|ancestor| fs::canonicalize(ancestor).ok());
        if !nearest.is_some_and(|canonical| self.is_allowed(&canonical)) {
            return Err(Diagnostic::error(
                DiagnosticCode::File,
                format!("`{name}` is outside the scene's directory"),
            )
            .help("move it there, or allow a directory that holds it with `--root DIR`"));
        }
        regular_file_metadata(location, &name)?;
        File::open(location).map_err(|error| read_failure(&name, &error))
    }
}

impl Files for DiskFiles {
    fn read(&self, path: &str, limit: usize) -> Result<Arc<[u8]>> {
        let name = self.display_name(path);
        match self.main_contents.as_ref().filter(|_| path == self.main_path) {
            Some(bytes) if bytes.len() > limit => return Err(file_too_large_error(&name, limit)),
            Some(bytes) => return Ok(bytes.clone()),
            None => {}
        }
        let file = self.open_confined(path)?;
        let fail = |error| read_failure(&name, &error);
        let metadata = file.metadata().map_err(fail)?;
        if metadata.len() > limit as u64 {
            return Err(file_too_large_error(&name, limit));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        file.take((limit as u64).saturating_add(1)).read_to_end(&mut bytes).map_err(fail)?;
        Ok(bytes.into())
    }

    fn get_version(&self, path: &str) -> Option<FileVersion> {
        let location = (!is_remote(path)).then(|| self.locate(path))?;
        let metadata = fs::metadata(&location).ok().filter(|it| it.len() >= MIN_VERSIONED_BYTES)?;
        let canonical = fs::canonicalize(location).ok().filter(|it| self.is_allowed(it))?;
        // A file that has just been written can change again without a new timestamp.
        let modified = metadata.modified().ok()?;
        modified.elapsed().ok().filter(|&age| age > TIMESTAMP_RESOLUTION)?;
        let mut hasher = Xxh3::new();
        (canonical, metadata.len(), modified, metadata.created().ok()).hash(&mut hasher);
        // `cp -p` restores the modification time, but cannot restore the status change time.
        #[cfg(unix)]
        {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
        }
        Some(FileVersion(hasher.digest128()))
    }

    fn display_name(&self, path: &str) -> String {
        if path == self.main_path {
            self.main_argument.display().to_string()
        } else {
            self.display_directory
                .join(if path.is_empty() { "." } else { path })
                .display()
                .to_string()
        }
    }
}

/// A hash of the file's `location`, size and modification time, which stands in for its contents.
pub fn compute_fingerprint(location: &Path, file: &File) -> u128 {
    let version = file.metadata().ok().map(|metadata| (metadata.len(), metadata.modified().ok()));
    let mut hasher = Xxh3::new();
    (location, version).hash(&mut hasher);
    hasher.digest128()
}

/// On Windows, even a metadata query for `//host/file` connects to the host.
pub fn is_remote(path: &str) -> bool {
    path.starts_with("//")
}

/// Opening a FIFO blocks until it has a writer, so check the file type first.
fn regular_file_metadata(location: &Path, name: impl Display) -> Result<Metadata> {
    let metadata = fs::metadata(location).map_err(|error| read_failure(&name, &error))?;
    if metadata.is_file() {
        return Ok(metadata);
    }
    let kind = if metadata.is_dir() { "a directory" } else { "a pipe or a device" };
    Err(Diagnostic::error(DiagnosticCode::File, format!("`{name}` is {kind}, not a file"))
        .help("name an ordinary file"))
}

fn resolve_root(root: &Path) -> Result<PathBuf> {
    fs::canonicalize(root).ok().filter(|root| root.is_dir()).ok_or_else(|| {
        Diagnostic::error(
            DiagnosticCode::File,
            format!("there is no directory `{}`", root.display()),
        )
        .help("`--root` takes a directory that holds the files that the scene reads")
    })
}

pub fn read_failure(name: impl Display, error: &io::Error) -> Diagnostic {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => {
            Diagnostic::error(DiagnosticCode::FileNotFound, format!("there is no file `{name}`"))
                .help("check the spelling and the directory")
        }
        _ => Diagnostic::error(DiagnosticCode::File, format!("cannot read `{name}`: {error}"))
            .help("check that you may read the file and its directory"),
    }
}

#[cfg(all(test, unix))]
pub(super) mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    /// Creates `talk/main.scene`, `talk/part.scene` and, outside their directory, `other.scene`.
    pub fn create_fixture() -> (tempfile::TempDir, PathBuf) {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir(root.path().join("talk")).unwrap();
        for name in ["talk/main.scene", "talk/part.scene", "other.scene"] {
            fs::write(root.path().join(name), name).unwrap();
        }
        let main = root.path().join("talk/main.scene");
        (root, main)
    }

    pub fn read_error(files: &impl Files, path: &str) -> String {
        files.read(path, 100).unwrap_err().message.clone()
    }

    #[test]
    fn files_outside_the_directory_need_a_root() {
        let (root, main) = create_fixture();
        let other = root.path().join("other.scene");
        symlink(&other, root.path().join("talk/link.scene")).unwrap();
        let confined = DiskFiles::open(&main, None).unwrap();
        let rooted = DiskFiles::open(&main, Some(root.path())).unwrap();
        for path in ["../other.scene", "link.scene", other.to_str().unwrap()] {
            assert!(read_error(&confined, path).contains("outside"), "{path}");
            assert_eq!(&*rooted.read(path, 100).unwrap(), b"other.scene");
        }
        assert!(read_error(&confined, "../missing.scene").contains("outside"));
    }

    #[test]
    fn paths_are_relative_to_a_symlinked_main_files_target() {
        let (root, main) = create_fixture();
        let link = root.path().join("today.scene");
        symlink(main, &link).unwrap();
        let files = DiskFiles::open(&link, None).unwrap();
        assert_eq!(&*files.read(files.main_path(), 100).unwrap(), b"talk/main.scene");
        assert_eq!(&*files.read("part.scene", 100).unwrap(), b"talk/part.scene");
        assert!(files.display_name(files.main_path()).ends_with("today.scene"));
    }

    #[test]
    fn pipes_directories_and_large_files_are_rejected() {
        let (root, main) = create_fixture();
        let pipe = root.path().join("talk/pipe");
        assert!(std::process::Command::new("mkfifo").arg(pipe).status().unwrap().success());
        let files = DiskFiles::open(&main, None).unwrap();
        assert!(read_error(&files, "pipe").contains("is a pipe"));
        assert!(read_error(&files, "").ends_with("/.` is a directory, not a file"));
        assert!(files.read("part.scene", 3).unwrap_err().message.contains("larger than"));
    }
}
