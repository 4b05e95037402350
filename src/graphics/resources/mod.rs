//! [`Resources`]: the files and fonts that a scene reads, and a cache of what is computed from them.
//!
//! To add a kind of resource, implement [`Resource`] for it. Then call [`Resources::load_file`] if
//! it is decoded from a file, or else [`Resources::get_or_compute`].

mod cache;
mod file_store;
mod lru;
mod manifest;
#[cfg(test)]
mod tests;

use std::convert::Infallible;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashSet;

use self::cache::ResourceCache;
pub use self::cache::{Partition, Resource};
use self::file_store::FileStore;
pub use self::manifest::{FileRecord, FontUsage, Manifest};
use super::fonts::Fonts;
use crate::base::diagnostic::Result;
use crate::base::files::{Files, MemoryFiles};
use crate::base::limits;
use crate::base::sound::ClipTable;

/// A handle to one revision of a scene's files. Clones share everything, and revisions that are
/// related by [`Resources::reload`] share the fonts and the cache.
#[derive(Clone)]
pub struct Resources {
    fonts: Arc<Fonts>,
    cache: Arc<ResourceCache>,
    file_store: Arc<FileStore>,
    revision: Arc<Revision>,
    tracks_fonts: bool,
    clips: Arc<ClipTable>,
    macros: Arc<str>,
}

struct Revision {
    files: Arc<dyn Files>,
    manifest: Mutex<Manifest>,
    /// The content hashes of the files whose decoding has been charged to a budget.
    charged_hashes: Mutex<FxHashSet<u128>>,
    read_listener: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

/// The result of [`Resources::load_file`].
pub struct LoadedFile<T> {
    pub value: Arc<T>,
    /// Whether the caller should charge the decoding cost to its budget: on a cache miss, and on
    /// the first load in each revision, so that a warm cache does not hide an exceeded limit.
    pub is_chargeable: bool,
}

impl Revision {
    fn new(files: Arc<dyn Files>) -> Arc<Self> {
        let (manifest, charged_hashes, read_listener) = Default::default();
        Arc::new(Self { files, manifest, charged_hashes, read_listener })
    }
}

impl Resources {
    pub fn new(files: Arc<dyn Files>) -> Self {
        Self::with_fonts(files, Fonts::default())
    }

    pub fn with_fonts(files: Arc<dyn Files>, fonts: Fonts) -> Self {
        Self {
            fonts: Arc::new(fonts),
            cache: Arc::new(ResourceCache::new(limits::CACHE_BYTES)),
            file_store: Arc::default(),
            revision: Revision::new(files),
            tracks_fonts: false,
            clips: Arc::default(),
            macros: Arc::default(),
        }
    }

    /// A new revision that reads `files`. What was computed from unchanged content is reused.
    pub fn reload(&self, files: Arc<dyn Files>) -> Self {
        self.file_store.remove_unused();
        Self { revision: Revision::new(files), ..self.clone() }
    }

    /// A new revision that reads through this one and also fills [`Manifest::fonts`]. Its cache starts
    /// empty, because a cache hit skips text layout and would not be recorded.
    pub fn with_font_tracking(&self) -> Self {
        Self {
            cache: Arc::new(ResourceCache::new(limits::CACHE_BYTES)),
            tracks_fonts: true,
            ..self.reload(Arc::new(self.clone()))
        }
    }

    /// The same revision with other clips. Later revisions keep them until they are replaced.
    pub fn with_clips(&self, clips: ClipTable) -> Self {
        Self { clips: Arc::new(clips), ..self.clone() }
    }

    /// The same revision with other LaTeX definitions for every formula.
    pub fn with_macros(self, macros: Arc<str>) -> Self {
        Self { macros, ..self }
    }

    pub fn macros(&self) -> &str {
        &self.macros
    }

    pub fn clips(&self) -> &ClipTable {
        &self.clips
    }

    pub fn fonts(&self) -> &Fonts {
        &self.fonts
    }

    /// A snapshot of what this revision has read so far.
    pub fn manifest(&self) -> Manifest {
        lock(&self.revision.manifest).clone()
    }

    /// Calls `listener` after each path is added to the manifest. Only the first one is kept.
    pub fn set_read_listener(&self, listener: impl Fn() + Send + Sync + 'static) {
        self.revision.read_listener.get_or_init(|| Box::new(listener));
    }

    /// Adds a file that is too large to hold in memory to the manifest. Its first `fingerprint` in
    /// this revision is kept.
    pub fn record_streamed_file(&self, path: &str, fingerprint: Option<u128>) {
        let mut manifest = lock(&self.revision.manifest);
        if !manifest.streamed_files.contains_key(path) {
            manifest.streamed_files.insert(path.into(), fingerprint);
            drop(manifest);
            self.revision.read_listener.get().inspect(|listener| listener());
        }
    }

    pub(super) fn record_font_usage(&self, record: impl FnOnce(&mut FontUsage)) {
        if self.tracks_fonts {
            record(&mut lock(&self.revision.manifest).fonts);
        }
    }

    pub(super) fn record_extra_syntax(&self, name: &str) {
        lock(&self.revision.manifest).extra_syntaxes.insert(name.into());
    }

    /// The cached `T` for `key`, which must cover every input of `compute`. Concurrent callers
    /// wait for one computation, so `compute` must not request the same `T` and `key`.
    pub fn get_or_compute<T: Resource>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> T,
    ) -> Arc<T> {
        let Ok(value) = self.try_get_or_compute(key, || Ok::<_, Infallible>(compute()));
        value
    }

    /// Like [`Self::get_or_compute`]. An error is not cached.
    pub fn try_get_or_compute<T: Resource, E>(
        &self,
        key: impl Hash,
        compute: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.cache.get_or_compute(key, compute)
    }

    /// Hashes the result of a read, once for as long as any revision holds it.
    pub fn hash_contents(&self, bytes: &Arc<[u8]>) -> u128 {
        self.file_store.hash_contents(bytes)
    }

    /// Returns whether this is the revision's first call for `content_hash`.
    pub fn mark_charged(&self, content_hash: u128) -> bool {
        lock(&self.revision.charged_hashes).insert(content_hash)
    }

    /// Reads `path`, of at most `limit` bytes, and caches the result of `decode` by content.
    pub fn load_file<T: Resource>(
        &self,
        path: &str,
        limit: usize,
        decode: impl FnOnce(&[u8]) -> T,
    ) -> Result<LoadedFile<T>> {
        let bytes = self.read(path, limit)?;
        let hash = self.hash_contents(&bytes);
        let mut is_chargeable = self.mark_charged(hash);
        let value = self.get_or_compute(hash, || {
            is_chargeable = true;
            decode(&bytes)
        });
        Ok(LoadedFile { value, is_chargeable })
    }
}

/// Records each read in the manifest. Within a revision, a repeated read gives the same result.
impl Files for Resources {
    fn read(&self, path: &str, limit: usize) -> Result<Arc<[u8]>> {
        let Revision { files, manifest, read_listener, .. } = &*self.revision;
        let mut manifest = lock(manifest);
        let record = manifest.files.get(path);
        if let Some(record) = record.filter(|record| record.is_valid_for(limit)) {
            return record.contents.clone();
        }
        let (version, read) = (files.get_version(path), || files.read(path, limit));
        let contents = match version {
            Some(version) => self.file_store.get_or_read(version, limit, read),
            None => read(),
        };
        let version = version.filter(|_| contents.is_ok());
        let is_new = record.is_none();
        // Contents that exceed only this `limit` stay valid for the reader that recorded them.
        if record.is_none_or(|record| record.contents.is_err()) {
            manifest
                .files
                .insert(path.into(), FileRecord { limit, contents: contents.clone(), version });
        }
        drop(manifest);
        if is_new && let Some(listener) = read_listener.get() {
            listener();
        }
        contents
    }

    fn display_name(&self, path: &str) -> String {
        self.revision.files.display_name(path)
    }
}

/// A revision without files, from which [`Resources::reload`] derives others.
impl Default for Resources {
    fn default() -> Self {
        Self::new(Arc::new(MemoryFiles::default()))
    }
}

impl<F: Files + 'static> From<Arc<F>> for Resources {
    fn from(files: Arc<F>) -> Self {
        Self::new(files)
    }
}

impl From<Arc<dyn Files>> for Resources {
    fn from(files: Arc<dyn Files>) -> Self {
        Self::new(files)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
