//! Decodes packets to mono samples at the stream's own rate.

use opus_rs::OpusDecoder;
use rusty_aac::AacDecoder;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS};
use symphonia::core::packet::Packet;

use super::SAMPLE_RATE;
use super::container::Container;

/// An Opus packet lasts at most 120 ms.
const MAX_OPUS_PACKET_SAMPLES: usize = 5760;
/// Floating-point samples may exceed full scale, but not by 120 dB.
const MAX_AMPLITUDE: f32 = 1e6;

/// Its errors are the reason why the file cannot be decoded.
pub enum PacketDecoder {
    Symphonia(Box<dyn AudioDecoder>),
    /// Unlike Symphonia's, this decoder supports HE-AAC.
    Aac(Box<AacDecoder>),
    Opus {
        decoder: Box<OpusDecoder>,
        pre_skip: u16,
        gain: f32,
    },
}

impl PacketDecoder {
    pub fn new(container: &Container) -> Result<Self, String> {
        let unsupported =
            |error: &dyn std::fmt::Display| format!("its codec is not supported ({error})");
        let parameters = container.track.codec_params.as_ref().and_then(|codec| codec.audio());
        let parameters = parameters.ok_or("its codec is unknown")?;
        match (parameters.codec, parameters.extra_data.as_deref()) {
            (CODEC_ID_OPUS, header) => Self::from_opus_header(header, container.is_mp4()),
            (CODEC_ID_AAC, Some(configuration)) => AacDecoder::with_config_bytes(configuration)
                .map(|decoder| Self::Aac(Box::new(decoder)))
                .map_err(|error| unsupported(&error)),
            _ => symphonia::default::get_codecs()
                .make_audio_decoder(parameters, &Default::default())
                .map(Self::Symphonia)
                .map_err(|error| unsupported(&error)),
        }
    }

    /// Parses RFC 7845's identification header, whose fields are big-endian in MP4.
    fn from_opus_header(header: Option<&[u8]>, is_big_endian: bool) -> Result<Self, String> {
        let header: &[u8; 19] =
            header.and_then(<[u8]>::first_chunk).ok_or("its Opus header is damaged")?;
        let read_field = |offset: usize| {
            let value = u16::from_le_bytes([header[offset], header[offset + 1]]);
            if is_big_endian { value.swap_bytes() } else { value }
        };
        let mapping_family = header[18];
        if mapping_family != 0 {
            return Err("only mono and stereo Opus are supported".into());
        }
        let gain_decibels = f32::from(read_field(16) as i16) / 256.0;
        Ok(Self::Opus {
            // A mono decoder downmixes stereo packets.
            decoder: Box::new(OpusDecoder::new(SAMPLE_RATE as i32, 1)?),
            pre_skip: read_field(10),
            gain: libm::exp10f(gain_decibels / 20.0),
        })
    }

    /// The number of leading samples that the caller must discard.
    pub fn pre_skip(&self) -> u64 {
        if let Self::Opus { pre_skip, .. } = *self { pre_skip.into() } else { 0 }
    }

    /// Replaces `samples` with those of `packet`, and returns their sample rate.
    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> Result<u32, String> {
        let (sample_rate, channel_count) = match self {
            Self::Symphonia(decoder) => {
                let buffer = decoder.decode(packet).map_err(|error| error.to_string())?;
                buffer.copy_to_vec_interleaved(samples);
                (buffer.spec().rate(), buffer.spec().channels().count())
            }
            Self::Aac(decoder) => {
                let frame = decoder.decode(&packet.data, None).map_err(|e| e.to_string())?;
                *samples = frame.samples;
                (frame.sample_rate, frame.channels.into())
            }
            Self::Opus { decoder, gain, .. } => {
                samples.resize(MAX_OPUS_PACKET_SAMPLES, 0.0);
                let count = decoder.decode(&packet.data, MAX_OPUS_PACKET_SAMPLES, samples)?;
                samples.truncate(count.saturating_sub(packet.trim_end.get() as usize));
                samples.iter_mut().for_each(|sample| *sample *= *gain);
                (SAMPLE_RATE, 1)
            }
        };
        if channel_count > 1 {
            let average = |frame: &[f32]| frame.iter().sum::<f32>() / channel_count as f32;
            *samples = samples.chunks_exact(channel_count).map(average).collect();
        }
        match samples.iter().all(|sample| sample.abs() <= MAX_AMPLITUDE) {
            true => Ok(sample_rate),
            false => Err("a sample is out of range".into()),
        }
    }
}
