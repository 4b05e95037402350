//! Shares file contents and their hashes between revisions, so that a reload neither reads nor
//! hashes an unchanged file.

use std::sync::{Arc, Mutex, Weak};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::lock;
use crate::base::diagnostic::Result;
use crate::base::files::FileVersion;

type HashedContents = (Weak<[u8]>, u128);

#[derive(Default)]
pub struct FileStore {
    contents: Mutex<FxHashMap<FileVersion, Weak<[u8]>>>,
    /// By the address of the contents, which the `Weak` keeps from being reused.
    hashes: Mutex<FxHashMap<usize, HashedContents>>,
}

impl FileStore {
    /// The contents at `version`, if a revision holds them and they fit `limit`, or else `read()`.
    pub fn get_or_read(
        &self,
        version: FileVersion,
        limit: usize,
        read: impl FnOnce() -> Result<Arc<[u8]>>,
    ) -> Result<Arc<[u8]>> {
        let shared = lock(&self.contents).get(&version).and_then(Weak::upgrade);
        if let Some(bytes) = shared.filter(|bytes| bytes.len() <= limit) {
            return Ok(bytes);
        }
        read().inspect(|bytes| _ = lock(&self.contents).insert(version, Arc::downgrade(bytes)))
    }

    pub fn hash_contents(&self, bytes: &Arc<[u8]>) -> u128 {
        let mut hashes = lock(&self.hashes);
        let entry = hashes.entry(bytes.as_ptr().addr());
        entry.or_insert_with(|| (Arc::downgrade(bytes), xxh3_128(bytes))).1
    }

    /// Frees the contents that no revision holds: a `Weak` keeps a slice's allocation.
    pub fn remove_unused(&self) {
        lock(&self.contents).retain(|_, bytes| bytes.strong_count() > 0);
        lock(&self.hashes).retain(|_, (bytes, _)| bytes.strong_count() > 0);
    }
}
