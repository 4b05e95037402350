//! H.264 encoding with libx264, through an installed ffmpeg.

use std::ops::RangeInclusive;

use super::ffmpeg::Ffmpeg;
use super::h264::units::{KEY_SLICE, SLICE, join_units, read_first_unit};
use super::job::ExportJob;
use super::segments::{SegmentFrames, VideoEncoder};
use super::settings::Quality;
use crate::base::diagnostic::Result;
use crate::fs::segment_cache::Packet;

const START_CODE: [u8; 3] = [0, 0, 1];

pub struct X264<'a> {
    ffmpeg: Ffmpeg<'a>,
    options: String,
    fingerprint: u128,
}

impl<'a> X264<'a> {
    /// Fails if ffmpeg or libx264 is missing. See [`Ffmpeg`] for the two texts.
    pub fn new(job: &'a ExportJob<'a>, description: &'a str, alternative: &'a str) -> Result<Self> {
        let crf = match job.settings.quality {
            Quality::Draft => 30,
            Quality::Good => 23,
            Quality::Best => 16,
        };
        // Without B frames, decode order is display order. A fixed thread count fixes the output,
        // and `stitchable` gives all segments the same parameter sets. A low `qcomp` spends the bits
        // on what stays on screen.
        let options = format!(
            "-c:v libx264 -preset faster -tune psnr -crf {crf} -qcomp 0.4 -bf 0 -threads 4 \
             -vf setsar=1 -x264-params stitchable=1:keyint=infinite:scenecut=0 -f h264"
        );
        let ffmpeg = Ffmpeg { job, description, alternative };
        let fingerprint = ffmpeg.fingerprint_encoder("libx264", &options)?;
        Ok(Self { ffmpeg, options, fingerprint })
    }
}

impl VideoEncoder for X264<'_> {
    // Key frames are about half of a lecture's bytes, and x264 has threads of its own.
    const MOVING_FRAME_COUNTS: RangeInclusive<usize> = 600..=600;

    fn get_fingerprint(&self) -> u128 {
        self.fingerprint
    }

    fn encode_segment(&self, frames: &mut SegmentFrames) -> Result<Vec<Packet>> {
        let packets = split_units(&self.ffmpeg.encode_frames(&self.options, frames)?);
        let types = packets.iter().rev().map(|packet| read_first_unit(packet).0);
        let slice_count = types.take_while(|it| [SLICE, KEY_SLICE].contains(it)).count();
        self.ffmpeg.check_frame_count(slice_count, frames)?;
        Ok(packets)
    }
}

/// A packet for each NAL unit of an Annex B byte stream.
fn split_units(stream: &[u8]) -> Vec<Packet> {
    let starts = memchr::memmem::find_iter(stream, &START_CODE).chain([stream.len()]);
    let copy_unit = |&[start, end]: &[usize; 2]| {
        let unit = &stream[start + START_CODE.len()..end];
        // A start code may have a further leading zero.
        join_units(&[&unit[..unit.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]])
    };
    Vec::from_iter(starts).array_windows().map(copy_unit).collect()
}
