//! Encodes a movie's frames as H.264.

use super::h264::{self, OpenH264, units};
use super::job::ExportJob;
use super::segments::encode_segments;
use super::settings::H264Encoder;
use super::x264::X264;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// Rounds a size up to even dimensions of at least one macroblock.
pub fn encodable_size((width, height): (u32, u32)) -> (u32, u32) {
    let side = |side: u32| side.next_multiple_of(2).max(16);
    (side(width), side(height))
}

/// The sequence and picture parameter sets (SPS and PPS).
#[derive(Default)]
pub struct ParameterSets {
    pub sequence: Vec<u8>,
    pub picture: Vec<u8>,
}

/// Passes each frame to `collect` in order as an MP4 sample, with whether it is a key frame.
pub fn encode(
    job: &ExportJob,
    mut collect: impl FnMut(&[u8], bool) -> Result<()>,
) -> Result<ParameterSets> {
    let mut sets = ParameterSets::default();
    let route_packet = |packet: Vec<u8>| {
        match units::read_first_unit(&packet) {
            (units::SLICE, _) => collect(&packet, false)?,
            (units::KEY_SLICE, _) => collect(&packet, true)?,
            (units::SEQUENCE_PARAMETERS, unit) => sets.sequence = unit.into(),
            (units::PICTURE_PARAMETERS, unit) => sets.picture = unit.into(),
            _ => {}
        }
        Ok(())
    };
    let description = format!("a movie of {}×{}", job.width, job.height);
    match (job.settings.encoder, h264::can_encode(job.width, job.height)) {
        (None | Some(H264Encoder::Openh264), true) => {
            encode_segments(job, &OpenH264::new(job), route_packet)?;
        }
        (Some(H264Encoder::X264), true) => {
            let encoder = X264::new(job, "a movie with `--encoder x264`", "omit `--encoder`")?;
            encode_segments(job, &encoder, route_packet)?;
        }
        (None | Some(H264Encoder::X264), false) => {
            let encoder = X264::new(job, &description, "choose a `--size` within 4096x2304")?;
            encode_segments(job, &encoder, route_packet)?;
        }
        (Some(H264Encoder::Openh264), false) => {
            let message = format!("{description} exceeds the limit of `--encoder openh264`");
            return Err(Diagnostic::error(DiagnosticCode::Limit, message)
                .help("choose `--encoder x264`, or a `--size` within 4096x2304"));
        }
    }
    h264::raise_level(&mut sets.sequence, (job.width, job.height), job.rate);
    Ok(sets)
}
