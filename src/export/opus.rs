//! Encodes a mix as Ogg Opus (RFC 7845).

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use ogg::{PacketWriteEndInfo, PacketWriter};
use opus_rs::{Application, OpusEncoder};

use crate::audio::{Mixer, SAMPLE_RATE};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// 20 ms.
const PACKET_SAMPLES: usize = 960;
const MAX_PACKET_BYTES: usize = 1276;
/// The encoder's delay, in samples.
const PRE_SKIP: u16 = 312;
/// The samples of one Ogg page, which are mixed together.
const PAGE_SAMPLES: usize = 50 * PACKET_SAMPLES;

/// Writes the samples in `range` at about `bitrate` bits per second.
pub fn write_ogg(
    mixer: &Mixer,
    range: Range<i64>,
    bitrate: u32,
    output: &mut impl Write,
) -> Result<()> {
    let mut writer = PacketWriter::new(output);
    let mut write_packet = |packet: Vec<u8>, end, granule_position: usize| {
        writer.write_packet(packet, 1, end, granule_position as u64).map_err(encoding_error)
    };
    for header in encode_headers() {
        write_packet(header, PacketWriteEndInfo::EndPage, 0)?;
    }
    let mut encoder =
        OpusEncoder::new(SAMPLE_RATE as i32, 1, Application::Audio).map_err(encoding_error)?;
    (encoder.bitrate_bps, encoder.use_cbr) = (bitrate as i32, false);

    let sample_count = (range.end - range.start) as usize + usize::from(PRE_SKIP);
    let (mut samples, mut packet) = (vec![0.0; PAGE_SAMPLES], Vec::new());
    let mut was_silent = false;
    for page_offset in (0..sample_count).step_by(PAGE_SAMPLES) {
        let start = range.start + page_offset as i64;
        let is_silent = mixer.is_silent(&(start..start + PAGE_SAMPLES as i64));
        // After a page of silence the encoder's state is steady, so its last packet can repeat.
        let is_repeated = is_silent && was_silent;
        was_silent = is_silent;
        if !is_repeated {
            mixer.fill(start, &mut samples)?;
        }
        let page_end = sample_count.min(page_offset + PAGE_SAMPLES);
        let offsets = (page_offset..page_end).step_by(PACKET_SAMPLES);
        for (offset, input) in offsets.zip(samples.chunks(PACKET_SAMPLES)) {
            if !is_repeated {
                packet.resize(MAX_PACKET_BYTES, 0);
                let size = encoder.encode(input, PACKET_SAMPLES, &mut packet);
                packet.truncate(size.map_err(encoding_error)?);
            }
            let position = sample_count.min(offset + PACKET_SAMPLES);
            let end = match position {
                _ if position == sample_count => PacketWriteEndInfo::EndStream,
                _ if position == page_end => PacketWriteEndInfo::EndPage,
                _ => PacketWriteEndInfo::NormalPacket,
            };
            write_packet(packet.clone(), end, position)?;
        }
    }
    Ok(())
}

/// The identification header, and a comment header without vendor or comments.
fn encode_headers() -> [Vec<u8>; 2] {
    let (version, channel_count, output_gain, mapping_family) = ([1], [1], [0; 2], [0]);
    let identification: [&[u8]; _] = [
        b"OpusHead",
        &version,
        &channel_count,
        &PRE_SKIP.to_le_bytes(),
        &SAMPLE_RATE.to_le_bytes(),
        &output_gain,
        &mapping_family,
    ];
    [identification.concat(), [*b"OpusTags", [0; 8]].concat()]
}

fn encoding_error(error: impl Display) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Export, format!("cannot write the Opus audio: {error}"))
}
