//! Atomic file writes, with cleanup on Ctrl-C or a full disk.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError, Weak};

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// The conventional exit code after SIGINT.
const INTERRUPTED_EXIT_CODE: i32 = 130;

/// The temporary files and child processes that the signal handler must clean up.
struct PendingCleanup {
    temp_paths: BTreeSet<PathBuf>,
    writers: Vec<Weak<Mutex<Child>>>,
}

/// The signal handler blocks while this lock is held.
fn lock_pending_cleanup() -> MutexGuard<'static, PendingCleanup> {
    static UNFINISHED: Mutex<PendingCleanup> =
        Mutex::new(PendingCleanup { temp_paths: BTreeSet::new(), writers: Vec::new() });
    static HANDLER: Once = Once::new();
    // This fails only if the host program has installed its own handler.
    HANDLER.call_once(|| drop(ctrlc::set_handler(handle_interrupt)));
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn handle_interrupt() {
    let unfinished = lock_pending_cleanup();
    for writer in unfinished.writers.iter().filter_map(Weak::upgrade) {
        let mut writer = writer.lock().unwrap_or_else(PoisonError::into_inner);
        let _ = writer.kill().and_then(|()| writer.wait());
    }
    unfinished.temp_paths.iter().for_each(|temp_path| drop(fs::remove_file(temp_path)));
    std::process::exit(INTERRUPTED_EXIT_CODE);
}

/// Registers `writer` to be killed on interrupt, so that it cannot recreate a temporary file.
pub fn kill_on_interrupt(writer: &Arc<Mutex<Child>>) {
    let writers = &mut lock_pending_cleanup().writers;
    writers.retain(|writer| writer.strong_count() > 0);
    writers.push(Arc::downgrade(writer));
}

/// Atomically creates or replaces the file at `path`.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    AtomicFile::with_contents(path, bytes)?.commit()
}

/// Replaces the contents `old` of the file at `path` with `new` without replacing the file, so that
/// its hard links, owner and extended attributes remain. A temporary backup exists meanwhile.
pub fn rewrite_in_place(path: &Path, old: &[u8], new: &[u8]) -> Result<()> {
    let backup = AtomicFile::with_contents(path, old)?;
    backup.open()?.sync_data().map_err(|error| backup.error(&error))?;
    let overwrite = |bytes: &[u8]| {
        let mut file = File::options().write(true).open(path)?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_data()
    };
    let mut unfinished = lock_pending_cleanup();
    let Err(error) = overwrite(new) else { return Ok(()) };
    if overwrite(old).is_ok() {
        return Err(backup.error(&error));
    }
    unfinished.temp_paths.remove(&backup.temp_path);
    Err(backup
        .error(&error)
        .help(format!("its previous contents are in `{}`", backup.temp_path.display())))
}

/// Fails if any of `paths` is the same file as one of `inputs`, through any kind of link.
/// `inputs` is called only if one of `paths` exists.
pub fn reject_input_overwrite(
    paths: &[PathBuf],
    inputs: impl FnOnce() -> BTreeSet<PathBuf>,
) -> Result<()> {
    let inputs = LazyCell::new(|| {
        BTreeSet::from_iter(inputs().iter().filter_map(|input| identify_file(input)))
    });
    let is_input = |path: &&PathBuf| identify_file(path).is_some_and(|file| inputs.contains(&file));
    paths.iter().find(is_input).map_or(Ok(()), |path| {
        Err(write_error(path, &io::Error::other("it is one of the scene's own files")))
    })
}

#[cfg(unix)]
fn identify_file(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identify_file(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(path).ok()
}

/// A temporary file in its target's directory. Dropping it without [`AtomicFile::commit`] leaves
/// the target unchanged.
pub struct AtomicFile {
    name: PathBuf,
    /// `name` with symlinks resolved, so that a symlink is preserved.
    target: PathBuf,
    temp_path: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        let fail = |error| write_error(path, &error);
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path)).map_err(fail)?;
        let existing = fs::metadata(&target).ok();
        existing
            .iter()
            .try_for_each(|existing| check_replaceable(&target, existing))
            .map_err(fail)?;
        let mut unfinished = lock_pending_cleanup();
        let created = tempfile::Builder::new()
            .prefix(".canal-")
            .make_in(target.parent().unwrap_or(&target), |temp_path| File::create_new(temp_path));
        let (file, temp_path) = created.and_then(|created| Ok(created.keep()?)).map_err(fail)?;
        unfinished.temp_paths.insert(temp_path.clone());
        drop(unfinished);
        let output = Self { name: path.into(), target, temp_path };
        if let Some(existing) = existing {
            // Only root may change the owner, and only a member the group.
            #[cfg(unix)]
            let _ = (
                fchown(&file, None, Some(existing.gid())),
                fchown(&file, Some(existing.uid()), None),
            );
            // Some file systems, such as FAT, do not support permissions.
            let _ = file.set_permissions(existing.permissions());
        }
        Ok(output)
    }

    /// Creates the temporary file and writes `bytes` to it.
    pub fn with_contents(path: &Path, bytes: impl AsRef<[u8]>) -> Result<Self> {
        let output = Self::create(path)?;
        output.write_with(|file| file.write_all(bytes.as_ref()))?;
        Ok(output)
    }

    /// The temporary file's absolute path, for a child process to write to.
    pub fn temp_path(&self) -> &Path {
        &self.temp_path
    }

    /// Opens the temporary file for reading and writing.
    pub fn open(&self) -> Result<File> {
        File::options()
            .read(true)
            .write(true)
            .open(&self.temp_path)
            .map_err(|error| self.error(&error))
    }

    /// Calls `write` with a buffered writer for the temporary file, then flushes it.
    pub fn write_with(
        &self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let mut file = BufWriter::with_capacity(1 << 16, self.open()?);
        write(&mut file).and_then(|()| file.flush()).map_err(|error| self.error(&error))
    }

    /// Converts an I/O error to a diagnostic that names the target.
    pub fn error(&self, error: &io::Error) -> Diagnostic {
        write_error(&self.name, error)
    }

    /// Syncs the temporary file and renames it to the target.
    pub fn commit(self) -> Result<()> {
        self.open()?.sync_data().map_err(|error| self.error(&error))?;
        Self::commit_all(&[self])
    }

    /// Renames all `outputs` to their targets, without syncing and with interrupts deferred.
    pub fn commit_all(outputs: &[Self]) -> Result<()> {
        let mut unfinished = lock_pending_cleanup();
        for output in outputs {
            fs::rename(&output.temp_path, &output.target).map_err(|error| output.error(&error))?;
            unfinished.temp_paths.remove(&output.temp_path);
        }
        Ok(())
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        let mut unfinished = lock_pending_cleanup();
        if unfinished.temp_paths.remove(&self.temp_path) {
            let _ = fs::remove_file(&self.temp_path);
        }
    }
}

/// `rename` checks only the directory's permissions, so check the file's own here.
fn check_replaceable(target: &Path, metadata: &Metadata) -> io::Result<()> {
    if !metadata.is_file() {
        Err(io::Error::other("it is not an ordinary file"))
    } else if metadata.permissions().readonly() {
        Err(io::Error::other("it is read-only"))
    } else {
        File::options().write(true).open(target).map(drop)
    }
}

pub fn write_error(path: &Path, error: &io::Error) -> Diagnostic {
    let (reason, help) = match error.kind() {
        ErrorKind::NotFound => ("its directory does not exist".into(), "make the directory first"),
        ErrorKind::StorageFull => ("the disk is full".into(), "make room, or write elsewhere"),
        // Windows refuses to replace a file that a movie player or a PDF reader has open.
        _ if cfg!(windows) && path.is_file() && error.raw_os_error().is_some() => {
            (error.to_string(), "close any program that has the file open, or choose another name")
        }
        _ => (error.to_string(), "choose another name or directory"),
    };
    Diagnostic::error(DiagnosticCode::File, format!("cannot write `{}`: {reason}", path.display()))
        .help(help)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_write_keeps_the_existing_file_and_no_temp_file() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("talk.mp4");
        write(&path, "earlier").unwrap();
        let error = AtomicFile::create(&path).unwrap().write_with(|file| {
            file.write_all(b"later")?;
            Err(ErrorKind::StorageFull.into())
        });
        assert!(error.unwrap_err().message.ends_with("talk.mp4`: the disk is full"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn symlinks_and_permissions_are_preserved() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let directory = tempfile::tempdir().unwrap();
        let (canonical, link) = (directory.path().join("real"), directory.path().join("link"));
        fs::write(&canonical, "earlier").unwrap();
        fs::set_permissions(&canonical, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&canonical, &link).unwrap();
        write(&link, "later").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&canonical).unwrap(), "later");
        assert_eq!(fs::metadata(&canonical).unwrap().permissions().mode() & 0o777, 0o640);
    }

    #[test]
    fn directory_is_never_replaced() {
        let directory = tempfile::tempdir().unwrap();
        assert!(write(directory.path(), "").unwrap_err().message.contains("not an ordinary file"));
    }
}
