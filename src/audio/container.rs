//! Reads the packets of a file's audio track.

use std::fs::File;
use std::io::{ErrorKind, Seek};

use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatReader, Track, TrackType};
use symphonia::core::io::MediaSourceStream;
use symphonia::core::packet::Packet;
use symphonia::core::units::Duration;

/// A WAV file that was written to a pipe declares about 2 or 4 GiB of data.
const MIN_PLACEHOLDER_FRAME_COUNT: u64 = 1 << 27;

/// Its errors are the reason why the file cannot be decoded.
pub struct Container {
    reader: Box<dyn FormatReader>,
    pub track: Track,
}

impl Container {
    /// Detects the format from the contents, and starts at the first packet.
    pub fn open(mut file: &File) -> Result<Self, String> {
        let file = file.rewind().and_then(|()| file.try_clone()).map_err(|e| e.to_string())?;
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let reader = symphonia::default::get_probe()
            .probe(&Hint::new(), stream, Default::default(), Default::default())
            .map_err(|error| format!("it is damaged or in an unsupported format ({error})"))?;
        let track = reader.default_track(TrackType::Audio).ok_or("it has no audio track")?.clone();
        Ok(Self { reader, track })
    }

    pub fn read_packet(&mut self) -> Result<Option<Packet>, String> {
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track.id => {}
                Ok(packet) => return Ok(packet.map(|packet| self.correct_trim(packet))),
                // A streamed file, such as a browser's recording, has no length and ends this way.
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    return Ok(None);
                }
                Err(Error::ResetRequired) => return Err("it has concatenated streams".into()),
                Err(error) => return Err(format!("it is damaged ({error})")),
            }
        }
    }

    /// Symphonia trims all of an MP3 file after its declared duration. That is too short if it was
    /// estimated from a variable bit rate, or if files were concatenated.
    fn correct_trim(&self, mut packet: Packet) -> Packet {
        let is_mp3 = self.reader.format_info().short_name == "mp3";
        if is_mp3 && packet.trim_end.get() > self.track.padding.unwrap_or(0).into() {
            packet.trim_end = Duration::ZERO;
        }
        packet
    }

    pub fn is_mp4(&self) -> bool {
        self.reader.format_info().short_name == "isomp4"
    }

    /// The header's duration in seconds, unless it is absent, an estimate or a placeholder.
    pub fn declared_seconds(&self) -> Option<f64> {
        let duration = self.track.duration?.get();
        let is_exact = match self.reader.format_info().short_name {
            "wave" => duration < MIN_PLACEHOLDER_FRAME_COUNT,
            "flac" | "isomp4" | "ogg" => true,
            // An MP3 file has a delay if it has a LAME header, which also counts the frames.
            _ => self.track.delay.is_some(),
        };
        is_exact.then(|| self.to_seconds(duration as f64))
    }

    /// Converts a duration in the track's time base.
    pub fn to_seconds(&self, duration: f64) -> f64 {
        let time_base = self.track.time_base;
        time_base.map_or(0.0, |base| {
            duration * f64::from(base.numer.get()) / f64::from(base.denom.get())
        })
    }
}
