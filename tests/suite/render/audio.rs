//! Audio in movies and WAV files, decoded by ffmpeg.

use std::f64::consts::TAU;

use super::*;

const MOVIES: [&str; 3] = ["out.mp4", "out.mov", "out.webm"];

/// Each flash starts together with a tone: at 1 s and 1801.5 s in `long`, and at 1 s in `short`.
const FLASHES: &str = r#"
stage { size: (16, 16), fps: 29.97, background: black }
scene long {
  var is_lit = false
  rect { size: (16, 16), fill: if is_lit then white else black }
  script {
    wait 1s
    is_lit = true; step 0s; sound "300.wav"; wait 0.5s
    is_lit = false; step 0s; wait 1800s
    is_lit = true; step 0s; narrate "Tone" audio "300.wav"
  }
}
scene short {
  var is_lit = false
  rect { size: (16, 16), fill: if is_lit then white else black }
  script { wait 1s; is_lit = true; step 0s; sound "300.wav"; wait 0.5s }
}"#;

/// French has captions but no speech.
const LANGUAGES: &str = r#"
stage { size: (16, 16), fps: 10 }
languages en, de, fr, it
scene s {
  script {
    narrate { en "One" de "Eins" fr "Un" it "Uno" } audio { en "300.wav" de "500.wav" it "700.wav" }
  }
}"#;

pub fn write_tone(project: &TempProject, name: &str, frequency: f64, seconds: f64) {
    let sample_format = hound::SampleFormat::Float;
    let format =
        hound::WavSpec { channels: 1, sample_rate: 48_000, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::create(project.path(name), format).unwrap();
    for index in 0..(seconds * 48_000.0) as u32 {
        let phase = TAU * frequency * f64::from(index) / 48_000.0;
        writer.write_sample(0.5 * phase.sin() as f32).unwrap();
    }
    writer.finalize().unwrap();
}

/// A project with half a second of a tone in each of `300.wav`, `500.wav` and `700.wav`.
fn create_project(scene: &str) -> TempProject {
    let project = TempProject::with_scene(scene);
    for frequency in [300.0, 500.0, 700.0] {
        write_tone(&project, &format!("{frequency}.wav"), frequency, 0.5);
    }
    project
}

fn decode_track(project: &TempProject, file: &str, index: usize) -> Vec<f32> {
    let bytes = run_ffmpeg(project, &format!("-i {file} -map 0:a:{index} -f f32le"));
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

/// The frequency from 0.1 s to 0.4 s, to the nearest 100 Hz.
fn measure_frequency(samples: &[f32]) -> u32 {
    let rising_edges = samples[4800..19_200].array_windows().filter(|[a, b]| *a < 0.0 && *b >= 0.0);
    (rising_edges.count() as f64 / 30.0).round() as u32 * 100
}

/// Each audio track as `LANGUAGE FREQUENCY`, with a `*` if it is enabled.
fn describe_tracks(project: &TempProject, file: &str) -> Vec<String> {
    let report = run_ffprobe(project, file, "-select_streams a -show_streams");
    let describe = |(index, stream): (usize, &Value)| {
        assert_eq!(stream["codec_name"], if file.ends_with("webm") { "opus" } else { "aac" });
        assert_eq!(stream["sample_rate"], "48000");
        let marker = if stream["disposition"]["default"] == 1 { "*" } else { "" };
        // Matroska uses the bibliographic code for German.
        let language = stream["tags"]["language"].as_str().unwrap_or("und").replace("ger", "deu");
        format!("{language} {}{marker}", measure_frequency(&decode_track(project, file, index)))
    };
    report["streams"].as_array().unwrap().iter().enumerate().map(describe).collect()
}

/// The times at which a value becomes active after at least 0.2 s of inactivity.
fn find_onsets(values: &[u8], rate: f64, is_active: fn(u8) -> bool) -> Vec<f64> {
    let (mut onsets, mut last_active_time) = (Vec::new(), f64::NEG_INFINITY);
    for (index, _) in values.iter().enumerate().filter(|&(_, &value)| is_active(value)) {
        let time = index as f64 / rate;
        onsets.extend((time - last_active_time > 0.2).then_some(time));
        last_active_time = time;
    }
    onsets
}

/// Asserts that tones start within 5 ms of `expected`, and flashes within one frame of the tones.
#[track_caller]
fn assert_synchronised(project: &TempProject, file: &str, fps: f64, expected: &[f64]) {
    // Both filters position their output by the container's timestamps.
    let audio_filter = "aresample=4000:async=1:first_pts=0:min_hard_comp=0.005";
    let audio = run_ffmpeg(project, &format!("-copyts -i {file} -af {audio_filter} -f u8"));
    let tones = find_onsets(&audio, 4000.0, |sample| sample.abs_diff(128) > 8);
    let assert_close = |actual: &[f64], expected: &[f64], tolerance: f64| {
        let is_close = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
        assert!(
            is_close && actual.len() == expected.len(),
            "{file}: {actual:?} is not {expected:?}"
        );
    };
    // The tolerance allows for pre-echo, but not for the delay of Opus (6.5 ms) or AAC (21 ms).
    assert_close(&tones, expected, 0.005);
    if !file.ends_with("wav") {
        let video_filter = format!("fps={fps}:start_time=0,extractplanes=y,crop=1:1");
        let video =
            run_ffmpeg(project, &format!("-copyts -i {file} -vf {video_filter} -f rawvideo"));
        assert_close(&find_onsets(&video, fps, |luma| luma > 128), &tones, 1.0 / fps);
    }
}

fn check_synchronisation_after_30_minutes(file: &str) {
    let project = create_project(FLASHES);
    run_render(&project, file, &["--scene", "long"]).expect_success();
    assert_synchronised(&project, file, 29.97, &[1.0, 1801.5]);
}

#[test]
fn mp4_audio_is_synchronised_after_30_minutes() {
    check_synchronisation_after_30_minutes("out.mp4");
}

#[test]
fn mov_audio_is_synchronised_after_30_minutes() {
    check_synchronisation_after_30_minutes("out.mov");
}

#[test]
fn webm_audio_is_synchronised_after_30_minutes() {
    check_synchronisation_after_30_minutes("out.webm");
}

#[test]
fn wav_audio_is_synchronised_after_30_minutes() {
    check_synchronisation_after_30_minutes("out.wav");
}

#[test]
fn audio_is_synchronised_in_a_part_of_the_presentation() {
    let project = create_project(FLASHES);
    for file in MOVIES.into_iter().chain(["out.wav"]) {
        // The narration lasts 0.5 s and its gap 0.3 s, so `short` starts at 1802.3 s.
        run_render(&project, file, &["--from", "1800.75"]).expect_success();
        assert_synchronised(&project, file, 29.97, &[0.75, 2.55]);
        let fps: &[&str] = if file == "out.wav" { &[] } else { &["--fps", "60"] };
        run_render(&project, file, &[&["--scene", "short", "--from", "0.503"], fps].concat())
            .expect_success();
        assert_synchronised(&project, file, 60.0, &[0.497]);
    }
}

#[test]
fn each_narrated_language_has_a_track_and_the_selected_one_is_first() {
    let project = create_project(LANGUAGES);
    for file in MOVIES {
        run_render(&project, file, &["--lang", "de"]).expect_success();
        assert_eq!(describe_tracks(&project, file), ["deu 500*", "eng 300", "ita 700"], "{file}");
    }
    run_render(&project, "out.mp4", &["--lang", "fr"]).expect_success();
    assert_eq!(describe_tracks(&project, "out.mp4"), ["eng 300*", "deu 500", "ita 700"]);
    run_render(&project, "out.wav", &["--lang", "it"]).expect_success();
    let samples = decode_track(&project, "out.wav", 0);
    assert_eq!(measure_frequency(&samples), 700);
    let duration = project.run_canal(&["inspect", MAIN]).expect_json()["time"].as_f64().unwrap();
    assert_eq!(samples.len(), (duration * 48_000.0).round() as usize);
}

#[test]
fn no_audio_omits_the_tracks_and_keeps_the_timing() {
    let project = create_project(FLASHES);
    for file in MOVIES {
        run_render(&project, file, &["--from", "1801", "--fps", "10", "--no-audio"])
            .expect_success();
        assert_eq!(describe_tracks(&project, file), [""; 0]);
        assert_eq!(Frames::decode(&project, file).count(), 28);
    }
    run_render(&project, "out.wav", &["--no-audio"]).assert_failure(2, "--no-audio");
}

/// Music for `seconds`, from a loop without a discontinuity.
fn create_music_project(seconds: u32) -> TempProject {
    create_project(&format!(
        r#"stage {{ size: (16, 16), fps: 10, music: "500.wav", music_volume: 100% }}
        scene s {{ script {{ wait {seconds}s }} }}"#
    ))
}

#[test]
fn encoded_music_matches_the_mix_at_every_sample() {
    let project = create_music_project(25);
    run_render(&project, "out.wav", &[]).expect_success();
    let expected = decode_track(&project, "out.wav", 0);
    assert_eq!(expected.len(), 25 * 48_000);
    // A quarter period of 500 Hz is 24 samples. The fade is half complete one second before the end.
    for (seconds, amplitude) in [(0, 0.5), (20, 0.5), (24, 0.25)] {
        assert!((expected[seconds * 48_000 + 24] - amplitude).abs() < 1e-3, "at {seconds}s");
    }
    for file in MOVIES {
        run_render(&project, file, &[]).expect_success();
        assert_eq!(describe_tracks(&project, file), ["und 500*"], "{file}");
        let actual = decode_track(&project, file, 0);
        assert!((0..1024).contains(&(actual.len() as i64 - expected.len() as i64)), "{file}");
        // The codecs smear the abrupt start. A shift by one sample gives an error of 0.033.
        let errors = actual.iter().zip(&expected).skip(4800).map(|(a, b)| (a - b).abs());
        let max_error = errors.fold(0.0, f32::max);
        assert!(max_error < 0.03, "{file}: {max_error}");
    }
}

#[test]
fn audio_and_video_are_interleaved() {
    let project = create_music_project(6);
    for file in MOVIES {
        run_render(&project, file, &[]).expect_success();
        let report = run_ffprobe(&project, file, "-show_entries packet=pos,pts_time");
        let parse = |value: &Value| value.as_str().unwrap().parse::<f64>().unwrap();
        let packets = report["packets"].as_array().unwrap().iter();
        let mut packets =
            Vec::from_iter(packets.map(|it| (parse(&it["pos"]), parse(&it["pts_time"]))));
        packets.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut latest_time = 0.0;
        for (_, time) in packets {
            latest_time = time.max(latest_time);
            assert!(latest_time - time < 0.6, "{file}: {time}s is stored after {latest_time}s");
        }
        assert!(latest_time > 5.9);
    }
}

#[test]
fn a_damaged_file_is_an_error_at_its_statement_and_an_input_is_not_overwritten() {
    let project = create_project(FLASHES);
    let original = std::fs::read(project.path("300.wav")).unwrap();
    run_render(&project, "300.wav", &["--scene", "short"]).assert_failure(1, "300.wav");
    assert_eq!(std::fs::read(project.path("300.wav")).unwrap(), original);

    project.write("300.wav", &original[..100]);
    let output = run_render(&project, "out.mp4", &["--scene", "short"]);
    assert!(output.stderr.contains(r#"sound "300.wav""#), "{}", output.stderr);
    output.assert_failure(1, "truncated");
    assert!(!project.path("out.mp4").exists());
}

#[test]
fn chromium_plays_the_audio_of_an_mp4() {
    let project = create_project(FLASHES);
    run_render(&project, "out.mp4", &["--scene", "short", "--from", "0.5"]).expect_success();
    project.write("page.html", include_str!("play_audio.html"));
    let actual = crate::browser::wait_for_console_line(&project, "page.html", "played:");
    assert_eq!(actual, "audio true, onset at 0.500 s");
}
