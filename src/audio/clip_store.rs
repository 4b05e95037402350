//! Decoded clips, kept in a temporary file so that memory does not grow with their duration.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::decode::decode_file;
use super::loudness::LoudnessMeter;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::Files;
use crate::base::sound::{ClipId, SoundRole};
use crate::fs::disk::{compute_fingerprint, read_failure};
use crate::fs::scene_files::SceneFiles;
use crate::fs::speech_cache::cache_path;

/// A cache of decoded clips, by file fingerprint. Clones share it.
#[derive(Clone, Default)]
pub struct ClipStore {
    /// Locked during decoding, so that each clip is contiguous in `spool`.
    index: Arc<Mutex<ClipIndex>>,
    /// An anonymous file of samples, created on first use. Reading does not wait for decoding.
    spool: Arc<Mutex<Option<File>>>,
}

#[derive(Default)]
struct ClipIndex {
    clips: FxHashMap<(u128, SoundRole), StoredClip>,
    sample_count: i64,
}

#[derive(Clone, Copy)]
pub(super) struct StoredClip {
    /// The index of the first sample in the spool.
    offset: i64,
    /// At least 1.
    pub sample_count: i64,
    /// The loudness normalisation of speech; otherwise 1.
    pub gain: f32,
}

impl ClipStore {
    /// Decodes `clip`, unless its file is unchanged since an earlier call.
    pub(super) fn load_clip(
        &self,
        clip: &ClipId,
        role: SoundRole,
        files: &SceneFiles,
        cancel: &CancelToken,
    ) -> Result<StoredClip> {
        let (name, (file, fingerprint)) = match clip {
            ClipId::File(path) => (files.resources.display_name(path), files.open_stream(path)?),
            ClipId::Speech(utterance) => {
                let path = cache_path(utterance);
                let file = File::open(&path).map_err(|e| read_failure(path.display(), &e))?;
                let fingerprint = compute_fingerprint(&path, &file);
                (path.display().to_string(), (file, fingerprint))
            }
        };
        let mut index = lock(&self.index);
        if let Some(&stored) = index.clips.get(&(fingerprint, role)) {
            return Ok(stored);
        }
        let offset = index.sample_count;
        let (mut end, mut meter) = (offset, (role == SoundRole::Speech).then(LoudnessMeter::new));
        let sample_count = decode_file(&file, &name, |samples| {
            cancel.check()?;
            if let Some(meter) = &mut meter {
                meter.push(samples);
            }
            self.access_spool(end, |spool| spool.write_all(bytemuck::cast_slice(samples)))?;
            end += samples.len() as i64;
            Ok(())
        })? as i64;
        let gain = meter.map_or(1.0, LoudnessMeter::compute_gain);
        let stored = StoredClip { offset, sample_count, gain };
        index.sample_count = end;
        index.clips.insert((fingerprint, role), stored);
        Ok(stored)
    }

    /// Fills `output` from the sample `start` of `clip`, without applying its gain.
    pub(super) fn read_samples(
        &self,
        clip: StoredClip,
        start: i64,
        output: &mut [f32],
    ) -> Result<()> {
        let bytes = bytemuck::cast_slice_mut(output);
        self.access_spool(clip.offset + start, |spool| spool.read_exact(bytes))
    }

    fn access_spool(
        &self,
        sample_index: i64,
        access: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> Result<()> {
        let mut spool = lock(&self.spool);
        let spool = match &mut *spool {
            Some(spool) => spool,
            None => spool.insert(tempfile::tempfile().map_err(spool_error)?),
        };
        let position = SeekFrom::Start(sample_index as u64 * size_of::<f32>() as u64);
        spool.seek(position).and_then(|_| access(spool)).map_err(spool_error)
    }
}

fn spool_error(error: io::Error) -> Diagnostic {
    let directory = std::env::temp_dir();
    let message = format!("cannot store decoded audio in `{}`: {error}", directory.display());
    Diagnostic::error(DiagnosticCode::Environment, message)
        .help("free some space there, or set `TMPDIR` (`TMP` on Windows) to another directory")
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
