//! The user's cache of encoded video and audio segments.
//!
//! An entry is one file, which is renamed into place and ends with a checksum of its key and its
//! contents. So concurrent renders need no lock, and any damage is a cache miss.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::SystemTime;

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::disk::compute_fingerprint;
use super::stderr::print_stderr;
use super::user_cache::get_cache_directory;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

const CAPACITY_VARIABLE: &str = "CANAL_CACHE_MIB";
const DEFAULT_CAPACITY_MIB: u64 = 1024;
/// An entry counts as at least this size, which bounds the number of files.
const MIN_ENTRY_BYTES: u64 = 16 << 10;
/// Eviction runs whenever this fraction of the capacity has been written.
const EVICTIONS_PER_CAPACITY: u64 = 8;
const ENTRY_EXTENSION: &str = "segment";

pub type Packet = Vec<u8>;

pub struct SegmentCache {
    directory: PathBuf,
    capacity_bytes: u64,
    /// Identifies this build of Canal, since another may draw or encode differently.
    build_fingerprint: u128,
    /// The size of the entries that this render has loaded or stored.
    used_bytes: AtomicU64,
    bytes_since_eviction: AtomicU64,
    has_write_failed: AtomicBool,
}

impl SegmentCache {
    /// `None` if the capacity is 0 or the cache is unusable. Fails only for an invalid capacity.
    pub fn open() -> Result<Option<Self>> {
        let capacity_bytes = read_capacity_mib()?.saturating_mul(1 << 20);
        let Some(root) = get_cache_directory().filter(|_| capacity_bytes > 0) else {
            return Ok(None);
        };
        let directory = root.join("segments");
        let fingerprint = create_private_directory(&directory).and_then(|()| fingerprint_build());
        let fingerprint = fingerprint.inspect_err(|error| print_warning(&directory, error));
        Ok(fingerprint.ok().map(|build_fingerprint| Self {
            directory,
            capacity_bytes,
            build_fingerprint,
            used_bytes: AtomicU64::new(0),
            bytes_since_eviction: AtomicU64::new(0),
            has_write_failed: AtomicBool::new(false),
        }))
    }

    /// The packets that were stored for `key`, unless they are absent or damaged.
    pub fn load(&self, key: u128) -> Option<Vec<Packet>> {
        let path = self.get_entry_path(key);
        // Reading a FIFO would block.
        fs::symlink_metadata(&path)
            .ok()
            .filter(|metadata| metadata.is_file() && metadata.len() <= self.capacity_bytes)?;
        let bytes = fs::read(&path).ok()?;
        let (mut contents, checksum) = bytes.split_last_chunk()?;
        if *checksum != self.compute_checksum(key, contents) {
            return None;
        }
        let mut packets = Vec::new();
        while let Some((length, rest)) = contents.split_first_chunk() {
            let (packet, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            packets.push(packet.to_vec());
            contents = rest;
        }
        self.used_bytes.fetch_add(MIN_ENTRY_BYTES.max(bytes.len() as u64), Relaxed);
        // Eviction goes by modification time. A read-only cache still serves its entries.
        let file = File::options().write(true).open(&path);
        let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        Some(packets)
    }

    /// Stores `packets` if there is room. The first failure prints a warning and disables storing.
    pub fn store(&self, key: u128, packets: &[Packet]) {
        let mut bytes = Vec::new();
        for packet in packets {
            bytes.extend((packet.len() as u32).to_le_bytes());
            bytes.extend_from_slice(packet);
        }
        bytes.extend(self.compute_checksum(key, &bytes));
        let size = MIN_ENTRY_BYTES.max(bytes.len() as u64);
        // A movie that exceeds the capacity would otherwise evict each entry before its next use.
        let is_full = self.used_bytes.fetch_add(size, Relaxed) + size > self.capacity_bytes;
        if is_full || self.has_write_failed.load(Relaxed) {
            return;
        }
        if let Err(error) = self.write_entry(key, &bytes) {
            // `NotFound` means that another process has evicted the file or deleted the cache.
            if error.kind() != ErrorKind::NotFound && !self.has_write_failed.swap(true, Relaxed) {
                print_warning(&self.directory, &error);
            }
        } else if self.bytes_since_eviction.fetch_add(size, Relaxed) + size
            > self.capacity_bytes / EVICTIONS_PER_CAPACITY
        {
            self.evict_entries();
        }
    }

    fn write_entry(&self, key: u128, bytes: &[u8]) -> io::Result<()> {
        // It has mode 0600. With this suffix, eviction also removes what a killed process leaves.
        let suffix = format!(".{ENTRY_EXTENSION}");
        let mut file = tempfile::NamedTempFile::with_suffix_in(suffix, &self.directory)?;
        file.write_all(bytes)?;
        file.persist(self.get_entry_path(key))?;
        Ok(())
    }

    /// Removes the least recently used entries that exceed the capacity.
    fn evict_entries(&self) {
        self.bytes_since_eviction.store(0, Relaxed);
        let read_entry = |entry: io::Result<fs::DirEntry>| {
            let (path, metadata) = entry.and_then(|it| Ok((it.path(), it.metadata()?))).ok()?;
            let (time, size) = (metadata.modified().ok()?, MIN_ENTRY_BYTES.max(metadata.len()));
            (path.extension()? == ENTRY_EXTENSION).then_some((time, size, path))
        };
        let entries = fs::read_dir(&self.directory).into_iter().flatten();
        let mut entries = Vec::from_iter(entries.filter_map(read_entry));
        entries.sort_unstable();
        let mut total_bytes = 0;
        for (_, size, path) in entries.into_iter().rev() {
            total_bytes += size;
            if total_bytes > self.capacity_bytes {
                let _ = fs::remove_file(path);
            }
        }
    }

    fn get_entry_path(&self, key: u128) -> PathBuf {
        let hash = xxh3_128(bytemuck::bytes_of(&[self.build_fingerprint, key]));
        self.directory.join(format!("{hash:032x}.{ENTRY_EXTENSION}"))
    }

    fn compute_checksum(&self, key: u128, contents: &[u8]) -> [u8; 16] {
        let mut hasher = Xxh3Default::new();
        hasher.update(bytemuck::bytes_of(&[self.build_fingerprint, key]));
        hasher.update(contents);
        hasher.digest128().to_le_bytes()
    }
}

impl Drop for SegmentCache {
    fn drop(&mut self) {
        if *self.bytes_since_eviction.get_mut() > 0 {
            self.evict_entries();
        }
    }
}

fn read_capacity_mib() -> Result<u64> {
    let Some(value) = std::env::var_os(CAPACITY_VARIABLE).filter(|value| !value.is_empty()) else {
        return Ok(DEFAULT_CAPACITY_MIB);
    };
    value.to_str().and_then(|text| text.parse().ok()).ok_or_else(|| {
        let message = format!("`{CAPACITY_VARIABLE}` is `{}`, not an integer", value.display());
        Diagnostic::error(DiagnosticCode::Environment, message)
            .help(format!("set it to the cache's size in MiB, such as {DEFAULT_CAPACITY_MIB}"))
    })
}

fn create_private_directory(directory: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(directory)?;
    // For another user's directory this fails, so that user's entries are never trusted.
    #[cfg(unix)]
    {
        let mode = fs::metadata(directory)?.permissions().mode();
        if mode & 0o077 != 0 {
            fs::set_permissions(directory, fs::Permissions::from_mode(mode & 0o700))?;
        }
    }
    Ok(())
}

fn fingerprint_build() -> io::Result<u128> {
    let path = std::env::current_exe()?;
    Ok(compute_fingerprint(&path, &File::open(&path)?))
}

fn print_warning(directory: &Path, error: &io::Error) {
    let directory = directory.display();
    print_stderr(format_args!(
        "warning: cannot write to the cache `{directory}`, so the next render will be no faster: {error}"
    ));
}
