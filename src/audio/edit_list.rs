//! Reads an MP4 track's edit list, which Symphonia ignores. It excludes AAC's priming and padding.

use std::fs::File;
use std::io::Seek;
use std::ops::Range;

use mp4_atom::{Atom, Header, Moov, ReadAtom, ReadFrom};

use super::SAMPLE_RATE;

const MAX_MOOV_BYTES: usize = 64 << 20;

/// The decoded samples that the track presents, at [`SAMPLE_RATE`], if it has exactly one edit.
pub fn read_presented_range(mut file: &File, track_id: u32) -> Option<Range<u64>> {
    file.rewind().ok()?;
    let moov = loop {
        let header = Header::read_from(&mut file).ok()?;
        let size = header.size?;
        if header.kind == Moov::KIND && size <= MAX_MOOV_BYTES {
            break Moov::read_atom(&header, &mut file).ok()?;
        }
        file.seek_relative(size.try_into().ok()?).ok()?;
    };
    let track = moov.trak.iter().find(|track| track.tkhd.track_id == track_id)?;
    let edits = track.edts.as_ref()?.elst.as_ref()?.entries.iter();
    let [edit] = edits.filter(|edit| edit.media_time.is_some()).collect::<Vec<_>>()[..] else {
        return None;
    };
    let to_sample_count = |duration: u64, timescale: u32| {
        duration.checked_mul(SAMPLE_RATE.into())?.checked_div(timescale.into())
    };
    let start = to_sample_count(edit.media_time?, track.mdia.mdhd.timescale)?;
    // A fragmented file's duration is 0.
    match to_sample_count(edit.segment_duration, moov.mvhd.timescale)? {
        0 => Some(start..u64::MAX),
        count => Some(start..start.saturating_add(count)),
    }
}
