//! WebM, through an installed ffmpeg.

use std::process::Command;

use super::audio_tracks::AudioTrack;
use super::ffmpeg::{self, Ffmpeg, file_argument};
use super::frame_renderer::for_each_frame;
use super::job::ExportJob;
use super::opus;
use super::subtitles::{self, SubtitleTrack};
use super::vp9::{self, Vp9};
use super::yuv::YuvPlanes;
use crate::base::diagnostic::Result;
use crate::fs::atomic::AtomicFile;
use crate::render::cpu::{CpuRenderer, PixelRect};

const OPUS_BITRATE: u32 = 96_000;

pub fn write(job: &ExportJob, audio_tracks: &[AudioTrack]) -> Result<()> {
    let output = AtomicFile::create(&job.settings.path)?;
    let alternative = "choose `mp4` or `mov`, which need nothing else";
    let ffmpeg = Ffmpeg { job, description: "a `webm`", alternative };
    let encoder = Vp9::new(&ffmpeg)?;
    let tracks = subtitles::build_tracks(job)?;
    let texts = tracks.iter().map(|track| subtitles::format_vtt(&track.cues));
    // ffmpeg's inputs are temporary files that are never committed, so they are always removed.
    let inputs = [format_metadata(job)].into_iter().chain(texts);
    let mut inputs = inputs
        .map(|text| AtomicFile::with_contents(&job.settings.path, text))
        .collect::<Result<Vec<_>>>()?;
    for audio in audio_tracks {
        let input = AtomicFile::create(&job.settings.path)?;
        opus::write_ogg(&audio.mixer, audio.range.clone(), OPUS_BITRATE, &mut input.open()?)?;
        inputs.push(input);
    }
    let command = build_command(job, &tracks, audio_tracks, &inputs, &output);
    // IVF has no alpha channel, so transparent frames are encoded by the muxing process.
    ffmpeg.run(command, |write_input| match job.settings.transparent {
        true => for_each_frame(job, |renderer| Ok(convert_to_yuva(renderer)), write_input),
        false => encoder.write_ivf(write_input),
    })?;
    output.commit()
}

fn convert_to_yuva(renderer: &CpuRenderer) -> Vec<u8> {
    let (rgba, width, height) = (renderer.straight_pixels(), renderer.width(), renderer.height());
    let mut planes = YuvPlanes::new(width as usize, height as usize);
    planes.update(&rgba, PixelRect::full(width, height));
    let mut bytes = planes.as_slices().concat();
    bytes.extend(rgba.iter().skip(3).step_by(4));
    bytes
}

/// ffmpeg's input options and output options for the video.
fn format_video_options(job: &ExportJob) -> (String, String) {
    if !job.settings.transparent {
        return ("-f ivf -i pipe:0".into(), ffmpeg::COLOUR_OPTIONS.into());
    }
    let chapters = job.list_chapters(job.rate.count(job.duration()));
    let starts = chapters.iter().map(|chapter| job.rate.start(chapter.frames.start));
    let times = Vec::from_iter(starts.map(|start| format!("{:.4}", start.seconds()))).join(",");
    let interval = job.rate.max_key_frame_interval().min(240);
    let codec = vp9::format_options(job.settings.quality);
    let input = ffmpeg::format_raw_input("yuva420p", (job.width, job.height), job.rate);
    (input, format!("{codec} -g {interval} -force_key_frames {times}"))
}

/// Reads the video from its standard input, and from `inputs` the metadata, each subtitle track and
/// each audio track, in that order.
fn build_command(
    job: &ExportJob,
    tracks: &[SubtitleTrack],
    audio_tracks: &[AudioTrack],
    inputs: &[AtomicFile],
    output: &AtomicFile,
) -> Command {
    let (video_input, video_output) = format_video_options(job);
    let mut ffmpeg = ffmpeg::create_command(&video_input);
    let formats = ["ffmetadata"].into_iter().chain(tracks.iter().map(|_| "webvtt"));
    for (format, input) in formats.chain(audio_tracks.iter().map(|_| "ogg")).zip(inputs) {
        ffmpeg.args(["-f", format, "-i"]).arg(file_argument(input));
    }
    ffmpeg.args("-map 0:v -map_metadata 1 -map_chapters 1".split(' '));
    let audio_streams = (audio_tracks.iter().enumerate())
        .map(|(index, track)| (2 + tracks.len() + index, track.tag, index == 0));
    let subtitle_streams = (2..)
        .zip(tracks)
        .map(|(input_index, track)| (input_index, Some(track.tag), track.is_default));
    for (index, (input_index, tag, is_default)) in (1..).zip(audio_streams.chain(subtitle_streams))
    {
        ffmpeg.args(["-map", &format!("{input_index}:0")]);
        ffmpeg.arg(format!("-disposition:{index}")).arg(if is_default { "default" } else { "0" });
        if let Some(tag) = tag {
            let metadata = format!("-metadata:s:{index}");
            let code = to_bibliographic_code(subtitles::to_language_code(tag));
            ffmpeg.args([
                &metadata,
                &format!("language={code}"),
                &metadata,
                &format!("title={tag}"),
            ]);
        }
    }
    let options = format!("-c copy {video_output} -fflags +bitexact -f webm");
    ffmpeg.args(options.split(' ')).arg(file_argument(output));
    ffmpeg
}

/// Converts an ISO 639-2/T code to ISO 639-2/B, which Matroska requires. Twenty languages differ.
fn to_bibliographic_code(terminological: &str) -> &str {
    const CODES: &str = "bod:tib ces:cze cym:wel deu:ger ell:gre eus:baq fas:per fra:fre hye:arm \
        isl:ice kat:geo mkd:mac mri:mao msa:may mya:bur nld:dut ron:rum slk:slo sqi:alb zho:chi";
    let mut pairs = CODES.split(' ');
    pairs
        .find_map(|pair| pair.strip_prefix(terminological)?.strip_prefix(':'))
        .unwrap_or(terminological)
}

/// The title and the chapters, in ffmpeg's metadata format.
fn format_metadata(job: &ExportJob) -> String {
    let title = |text: &str| {
        let escape = |character| "=;#\\\n\r".contains(character).then_some('\\');
        let escaped =
            text.chars().flat_map(|character| escape(character).into_iter().chain([character]));
        format!("title={}\n", String::from_iter(escaped))
    };
    let mut text = String::from(";FFMETADATA1\n");
    text.extend(job.title().as_deref().map(title));
    for chapter in subtitles::collect_chapters(job) {
        text +=
            &format!("[CHAPTER]\nTIMEBASE=1/1000\nSTART={}\nEND={}\n", chapter.start, chapter.end);
        text += &title(&chapter.text);
    }
    text
}
