//! `canal render`.

use std::path::PathBuf;

use super::loading::{LoadArguments, LoadedScene, MissingVoicePolicy};
use super::output::{CommandResult, Failure, report_failure};
use super::time::parse_time;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::limits::IMAGE_SIDE;
use crate::base::ticks::Ticks;
use crate::export::export;
use crate::export::settings::{CaptionMode, ExportSettings, Format, H264Encoder, Quality};
use crate::fs::atomic::write_error;

/// In the output's name, it stands for each language's tag.
const LANGUAGE_PLACEHOLDER: &str = "{lang}";

const EXAMPLES: &str = "\
Examples:
  canal render talk.scene -o talk.mp4 --size 1920x1080
  canal render talk.scene -o talk.{lang}.mp4
  canal render talk.scene -o talk.html
  canal render talk.scene -o talk.pdf --notes
  canal render talk.scene -o figure.svg --scene proof --at 4s
  canal render talk.scene -o overview.png --sheet 12
  canal render talk.scene -o frames/%04d.png --from 2s --to 5s
  canal render talk.scene -o talk.de.srt --lang de";

/// Make a movie, an audio file, a picture, slides, a subtitle file or a web page
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    input: LoadArguments,
    /// The file to make: mp4, mov, webm, wav, gif, png (with %04d, every frame), svg, pdf, vtt, srt or html
    #[arg(short, long, value_name = "OUT", allow_hyphen_values = true)]
    output: PathBuf,
    /// The output's size in pixels; the stage is scaled to fit [default: the stage's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// Frames a second [default: the stage's]
    #[arg(long, value_name = "N", value_parser = parse_fps)]
    fps: Option<f64>,
    /// Start here
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    from: Option<Ticks>,
    /// Stop here
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    to: Option<Ticks>,
    /// How much detail an mp4, mov or webm keeps [default: good]
    #[arg(long, value_enum)]
    quality: Option<Quality>,
    /// The H.264 encoder of an mp4 or mov [default: openh264]
    #[arg(long, value_enum)]
    encoder: Option<H264Encoder>,
    /// Encode the whole movie, without reading or writing the cache of encoded segments
    #[arg(long)]
    no_cache: bool,
    /// Draw the captions into the movie, and switch its text tracks off
    #[arg(long, conflicts_with = "no_captions")]
    burn_captions: bool,
    /// Leave the captions out
    #[arg(long)]
    no_captions: bool,
    /// Leave the audio out, and keep the timing
    #[arg(long)]
    no_audio: bool,
    /// Leave the stage's background out
    #[arg(long)]
    transparent: bool,
    /// Print the narration and the notes under each picture of a pdf
    #[arg(long)]
    notes: bool,
    /// Make a png of this many moments
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    sheet: Option<u32>,
}

pub fn run(arguments: Arguments) -> CommandResult {
    let format = arguments.select_format().map_err(Failure::Usage)?;
    let Some(pattern) =
        arguments.output.to_str().filter(|name| name.contains(LANGUAGE_PLACEHOLDER))
    else {
        let scene = arguments.input.load(MissingVoicePolicy::Fail)?;
        return render_scene(&arguments, format, scene, arguments.output.clone());
    };
    for scene in arguments.input.load_each_language()? {
        let tag = scene.presentation.program.languages[0].tag.as_str();
        let path = PathBuf::from(pattern.replace(LANGUAGE_PLACEHOLDER, tag));
        if let Some(directory) = path.parent().filter(|&it| Some(it) != arguments.output.parent()) {
            std::fs::create_dir_all(directory).map_err(|error| write_error(directory, &error))?;
        }
        render_scene(&arguments, format, scene, path)?;
    }
    Ok(())
}

fn render_scene(
    arguments: &Arguments,
    format: Format,
    scene: LoadedScene,
    path: PathBuf,
) -> CommandResult {
    let LoadedScene { presentation, files, language, playhead } = scene;
    let range = match format.is_still() {
        true => (Ticks::ZERO, presentation.scene_start(playhead.scene) + playhead.time),
        false => arguments.time_range(presentation.duration()).map_err(Failure::Usage)?,
    };
    let settings = ExportSettings { path, ..arguments.export_settings(format, language, range) };
    export(&presentation, &settings, &files)
        .map_err(|error| report_failure(error, &presentation.program.sources))
}

impl Arguments {
    /// Derives the format from the output's extension, and rejects options that do not apply to it.
    fn select_format(&self) -> Result<Format, Diagnostic> {
        let named = Format::from_path(&self.output).ok_or_else(|| {
            let extensions = Format::EXTENSIONS.map(|(extension, _)| extension).join(", ");
            Diagnostic::error(
                DiagnosticCode::Usage,
                format!("`{}` names no format that Canal makes", self.output.display()),
            )
            .help(format!("end the name with one of: {extensions}"))
        })?;
        let format = self.sheet.map_or(named, Format::ContactSheet);
        let (still_help, range_help) =
            ("choose a still's moment with `--at`", "choose a part with `--from` and `--to`");
        let (is_html, html_help) =
            (format == Format::Html, "a page plays the file as the window does, at any size");
        let (is_movie, is_subtitles) = (format.has_text_tracks(), format.is_subtitles());
        let is_pdf = format == Format::Pdf;
        let has_no_frame_rate = format.is_still() || is_pdf || is_subtitles || self.sheet.is_some();
        let is_lossless = !is_movie || format == Format::Mov && self.transparent;
        let text_help = "a subtitle file has no picture";
        let (is_wav, wav_help) = (format == Format::Wav, "a `wav` has only audio");
        let conflicts = [
            ("--size", self.size.is_some() && is_wav, wav_help),
            ("--fps", self.fps.is_some() && is_wav, wav_help),
            ("--theme", self.input.theme.theme.is_some() && is_wav, wav_help),
            ("--theme", self.input.theme.theme.is_some() && is_subtitles, text_help),
            ("--transparent", self.transparent && is_wav, wav_help),
            ("--no-captions", self.no_captions && is_wav, wav_help),
            (
                "--no-audio",
                self.no_audio && !is_movie && !is_html,
                "it applies to `mp4`, `mov`, `webm` and `html`",
            ),
            ("--keys", self.input.keys.is_some() && is_html, html_help),
            ("--counterexample", self.input.counterexample.is_some() && is_html, html_help),
            ("--size", self.size.is_some() && is_html, html_help),
            ("--fps", self.fps.is_some() && is_html, html_help),
            ("--to", self.to.is_some() && is_html, html_help),
            ("--transparent", self.transparent && is_html, html_help),
            ("--burn-captions", self.burn_captions && is_html, html_help),
            ("--notes", self.notes && !is_pdf, "only a `pdf` has room for them"),
            (
                "--size",
                self.size.is_some() && is_pdf,
                "a `pdf` is vector, and has the stage's shape",
            ),
            ("--sheet", self.sheet.is_some() && named != Format::Png, "a sheet is one `png`"),
            ("--at", self.input.at.is_some() && !format.is_still(), range_help),
            ("--from", self.from.is_some() && format.is_still(), still_help),
            ("--to", self.to.is_some() && format.is_still(), still_help),
            ("--transparent", self.transparent && format == Format::Mp4, "choose `mov` or `webm`"),
            ("--no-captions", self.no_captions && is_subtitles, "it would be empty"),
            ("--size", self.size.is_some() && is_subtitles, text_help),
            ("--transparent", self.transparent && is_subtitles, text_help),
            ("--fps", self.fps.is_some() && has_no_frame_rate, "this format has no frame rate"),
            (
                "--burn-captions",
                self.burn_captions && !is_movie,
                "only `mp4`, `mov` and `webm` have text tracks; pictures always show the captions",
            ),
            (
                "--quality",
                self.quality.is_some() && is_lossless,
                "it sets the compression of `mp4`, `webm` and opaque `mov`",
            ),
            (
                "--encoder",
                self.encoder.is_some() && (is_lossless || format == Format::Webm),
                "it selects the H.264 encoder of `mp4` and opaque `mov`",
            ),
        ];
        match conflicts.into_iter().find(|&(_, is_conflict, _)| is_conflict) {
            Some((option, _, help)) => {
                let message = format!("`{option}` does not apply to `{}`", self.output.display());
                Err(Diagnostic::error(DiagnosticCode::Usage, message).help(help))
            }
            None => Ok(format),
        }
    }

    /// The range that `--from` and `--to` select within `duration`.
    fn time_range(&self, duration: Ticks) -> Result<(Ticks, Ticks), Diagnostic> {
        let (from, to) = (self.from.unwrap_or_default(), self.to.unwrap_or(duration));
        if from > Ticks::ZERO && from >= duration {
            let end = (duration.seconds() * 1000.0).round() / 1000.0;
            return Err(Diagnostic::error(
                DiagnosticCode::Usage,
                format!("`--from` must be before the end, which is at {end}s"),
            ));
        }
        if self.to.is_some() && to <= from {
            return Err(Diagnostic::error(
                DiagnosticCode::Usage,
                "`--to` must be later than `--from`, or than the start",
            ));
        }
        Ok((from, to.min(duration)))
    }

    fn export_settings(
        &self,
        format: Format,
        language: usize,
        (from, to): (Ticks, Ticks),
    ) -> ExportSettings {
        let captions = match (self.no_captions, self.burn_captions) {
            (true, _) => CaptionMode::None,
            (_, true) => CaptionMode::Burned,
            _ => CaptionMode::Automatic,
        };
        let Self { size, fps, transparent, quality, encoder, .. } = *self;
        ExportSettings {
            path: self.output.clone(),
            format,
            size,
            fps,
            language,
            #[cfg(feature = "web")]
            is_language_chosen: self.input.language.lang.is_some(),
            from,
            to,
            captions,
            has_notes: self.notes,
            has_audio: !self.no_audio,
            transparent,
            quality: quality.unwrap_or_default(),
            encoder,
            uses_cache: !self.no_cache,
        }
    }
}

fn parse_size(text: &str) -> Result<(u32, u32), &'static str> {
    let side = |text: &str| text.parse::<u64>().ok().filter(|&side| side > 0);
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(width, height)| side(width).zip(side(height)));
    match sides.ok_or("write a width and a height in pixels, like 1920x1080")? {
        (width, height) if width.max(height) > IMAGE_SIDE.into() => {
            Err("the limit is 16,384 pixels a side")
        }
        (width, height) => Ok((width as u32, height as u32)),
    }
}

fn parse_fps(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|fps| (0.01..=1000.0).contains(fps))
        .ok_or("write a number from 0.01 to 1000, like 30")
}
