//! Output formats and export options.

use std::path::{Path, PathBuf};

use crate::base::ticks::Ticks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Mp4,
    Mov,
    Webm,
    Wav,
    Gif,
    Png,
    PngSequence,
    /// A PNG with this many tiles.
    ContactSheet(u32),
    Svg,
    Pdf,
    Vtt,
    Srt,
    Html,
}

impl Format {
    pub const EXTENSIONS: [(&str, Format); 11] = [
        ("mp4", Self::Mp4),
        ("mov", Self::Mov),
        ("webm", Self::Webm),
        ("wav", Self::Wav),
        ("gif", Self::Gif),
        ("png", Self::Png),
        ("svg", Self::Svg),
        ("pdf", Self::Pdf),
        ("vtt", Self::Vtt),
        ("srt", Self::Srt),
        ("html", Self::Html),
    ];

    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        match Self::EXTENSIONS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name))?.1 {
            Self::Png if numbered_path(path, 0).is_some() => Some(Self::PngSequence),
            format => Some(format),
        }
    }

    pub fn has_text_tracks(self) -> bool {
        matches!(self, Self::Mp4 | Self::Mov | Self::Webm)
    }

    pub fn is_still(self) -> bool {
        matches!(self, Self::Png | Self::Svg)
    }

    pub fn is_subtitles(self) -> bool {
        matches!(self, Self::Vtt | Self::Srt)
    }
}

/// Substitutes `number` for the `%0Nd` pattern in the file name, if there is one.
pub fn numbered_path(path: &Path, number: usize) -> Option<PathBuf> {
    let (prefix, width, suffix) = split_pattern(path)?;
    Some(path.with_file_name(format!("{prefix}{number:0width$}{suffix}")))
}

/// The number for which [`numbered_path`] gives the file name `name`.
pub fn parse_frame_number(pattern: &Path, name: &str) -> Option<usize> {
    let (prefix, width, suffix) = split_pattern(pattern)?;
    let digits = name.strip_prefix(prefix)?.strip_suffix(suffix)?;
    digits.parse().ok().filter(|number: &usize| format!("{number:0width$}") == digits)
}

/// The file name before its `%0Nd` pattern, N, and the file name after the pattern.
fn split_pattern(path: &Path) -> Option<(&str, usize, &str)> {
    let name = path.file_name()?.to_str()?;
    name.match_indices("%0").find_map(|(start, _)| {
        let &[digit @ b'1'..=b'9', b'd', ..] = &name.as_bytes()[start + 2..] else { return None };
        Some((&name[..start], (digit - b'0').into(), &name[start + 4..]))
    })
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Quality {
    /// Small files, with soft edges
    Draft,
    /// Sharp on a projector
    #[default]
    Good,
    /// Larger files, for editing or encoding again
    Best,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum H264Encoder {
    /// Built in, and the faster one
    Openh264,
    /// Files of about half the size; needs an installed ffmpeg with libx264
    X264,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CaptionMode {
    /// Text tracks if the format supports them, otherwise burned in.
    #[default]
    Automatic,
    Burned,
    None,
}

#[derive(Clone, Debug)]
pub struct ExportSettings {
    pub path: PathBuf,
    pub format: Format,
    pub size: Option<(u32, u32)>,
    pub fps: Option<f64>,
    /// An index into the program's languages.
    pub language: usize,
    /// Whether `--lang` was given. Otherwise an HTML page uses the browser's language.
    #[cfg(feature = "web")]
    pub is_language_chosen: bool,
    /// A still is rendered at `to`, which only for stills may exceed an open-ended scene's end.
    pub from: Ticks,
    pub to: Ticks,
    pub captions: CaptionMode,
    /// False with `--no-audio`.
    pub has_audio: bool,
    /// Whether a PDF has the narration and the notes.
    pub has_notes: bool,
    pub transparent: bool,
    pub quality: Quality,
    /// By default OpenH264, or x264 for a size that OpenH264 cannot encode.
    pub encoder: Option<H264Encoder>,
    /// False with `--no-cache`.
    pub uses_cache: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_padded_number_in_the_file_name_makes_a_sequence() {
        assert_eq!(numbered_path(Path::new("é/5%0 %03d.png"), 7), Some("é/5%0 007.png".into()));
        for still in ["100%done.png", "%04d/a.png", "A.PNG", "%0.png"] {
            assert_eq!(Format::from_path(Path::new(still)), Some(Format::Png), "{still}");
        }
    }
}
