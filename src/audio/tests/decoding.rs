//! ffmpeg encodes the inputs.

use std::fs;
use std::process::Command;

use super::{Fixture, generate_sine, read_mix};
use crate::audio::{SAMPLE_RATE, Soundtrack, measure_duration};
use crate::base::diagnostic::DiagnosticCode;
use crate::base::sound::{ClipId, SoundRole};

/// A file name, ffmpeg's options, and how many samples of padding may remain at the end. An output
/// whose name starts with `piped` is written to a pipe, so that its header has no length.
const FORMATS: &[(&str, &str, i64)] = &[
    ("8k.wav", "-ar 8000 -c:a pcm_u8", 0),
    ("96k.wav", "-ar 96000 -c:a pcm_s24le", 0),
    ("piped.wav", "-ar 22050 -f wav", 0),
    ("a.flac", "-ar 44100", 0),
    ("a.mp3", "-ar 44100", 0),
    ("a.ogg", "-ar 44100 -c:a libvorbis", 0),
    ("a.opus", "-c:a libopus", 0),
    ("aac.m4a", "-ar 44100 -c:a aac", 0),
    ("alac.m4a", "-c:a alac", 0),
    ("opus.mp4", "-c:a libopus -strict -2", 0),
    ("piped.webm", "-c:a libopus -frame_duration 60 -f webm -live 1", 2880),
];

/// One second of a rising chirp, which matches itself at only one offset.
fn generate_chirp() -> Vec<f32> {
    let sample = |index: u32| {
        let time = f64::from(index) / f64::from(SAMPLE_RATE);
        (0.5 * (std::f64::consts::TAU * (200.0 + 400.0 * time) * time).sin()) as f32
    };
    (0..SAMPLE_RATE).map(sample).collect()
}

/// Encodes `source.wav` as `name`, in two different channels whose average is the source.
fn transcode(fixture: &Fixture, name: &str, options: &str) {
    let is_piped = name.starts_with("piped");
    let output = Command::new("ffmpeg")
        .current_dir(fixture.directory.path())
        .args(
            "-v error -y -i source.wav -af pan=stereo|c0=1.2*c0|c1=0.8*c0"
                .split(' ')
                .chain(options.split(' ')),
        )
        .arg(if is_piped { "-" } else { name })
        .output()
        .expect("ffmpeg is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    if is_piped {
        fs::write(fixture.locate(name), output.stdout).unwrap();
    }
}

#[test]
fn every_format_decodes_with_its_exact_start_and_duration() {
    let (fixture, expected) = (Fixture::new(), generate_chirp());
    fixture.write_wav("source.wav", SAMPLE_RATE, &expected);
    let mut failures = Vec::new();
    for &(name, options, max_padding) in FORMATS {
        transcode(&fixture, name, options);
        let clip = ClipId::File(name.into());
        let soundtrack = Soundtrack::from_clip(clip, SoundRole::Effect, Default::default());
        let mixer = fixture.create_mixer(&soundtrack).unwrap();
        let duration = measure_duration(&fixture.files, name).unwrap();
        assert_eq!(crate::audio::to_sample_index(duration), mixer.end(), "{name}");
        let actual = read_mix(&mixer, 0, expected.len());
        let error: f32 = actual.iter().zip(&expected).map(|(a, b)| (a - b).powi(2)).sum();
        // A shift by two samples gives 0.06.
        let rms_error = (error / expected.len() as f32).sqrt();
        let padding = mixer.end() - i64::from(SAMPLE_RATE);
        if rms_error > 0.04 || !(0..=max_padding).contains(&padding) {
            failures.push(format!("{name}: RMS error {rms_error}, {padding} extra samples"));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn an_mp3_file_with_a_wrong_or_missing_duration_plays_to_its_end() {
    let fixture = Fixture::new();
    // The first frames have the highest bit rate, so an estimate from them is too short.
    let noise = (0..48_000u64).map(|index| (index.pow(3) % 1009) as f32 / 2000.0);
    fixture.write_wav("source.wav", SAMPLE_RATE, &Vec::from_iter(noise.chain(vec![0.0; 96_000])));
    transcode(&fixture, "headerless.mp3", "-q:a 2 -write_xing 0");
    transcode(&fixture, "single.mp3", "-q:a 2");
    let single = fs::read(fixture.locate("single.mp3")).unwrap();
    fs::write(fixture.locate("concatenated.mp3"), single.repeat(2)).unwrap();
    for (name, expected) in [("headerless.mp3", 3.0), ("concatenated.mp3", 6.0)] {
        let seconds = measure_duration(&fixture.files, name).unwrap().seconds();
        assert!((expected..expected + 0.1).contains(&seconds), "{name}: {seconds}s");
    }
}

#[test]
fn empty_truncated_and_non_audio_files_are_errors() {
    let fixture = Fixture::new();
    fixture.write_wav("source.wav", SAMPLE_RATE, &generate_sine(440.0, 0.5, 3.0));
    fixture.write_wav("header.wav", SAMPLE_RATE, &[]);
    fixture.write_wav("nan.wav", SAMPLE_RATE, &[0.0, f32::NAN]);
    fixture.write_wav("slow.wav", 1, &[0.0; 10]);
    fs::write(fixture.locate("empty.mp3"), "").unwrap();
    fs::write(fixture.locate("text.ogg"), "<html>Not found</html>").unwrap();
    let mut cases = vec![
        ("header.wav", "no samples"),
        ("nan.wav", "out of range"),
        ("slow.wav", "1 Hz"),
        ("empty.mp3", "is empty"),
        ("text.ogg", "unsupported format"),
    ];
    for name in ["half.wav", "half.flac", "half.mp3", "half.m4a"] {
        transcode(&fixture, name, "-movflags +faststart");
        let bytes = fs::read(fixture.locate(name)).unwrap();
        fs::write(fixture.locate(name), &bytes[..bytes.len() / 2]).unwrap();
        cases.push((name, "damaged"));
    }
    for (name, expected) in cases {
        let error = measure_duration(&fixture.files, name).expect_err(name);
        assert_eq!(error.code, DiagnosticCode::InvalidAudio, "{name}");
        assert!(error.message.contains(name) && error.message.contains(expected), "{error:?}");
    }
}

#[test]
fn corrupted_bytes_give_an_error_or_a_bounded_duration() {
    let fixture = Fixture::new();
    fixture.write_wav("source.wav", SAMPLE_RATE, &generate_sine(440.0, 0.5, 0.1));
    for &(name, options, _) in &FORMATS[2..] {
        transcode(&fixture, name, options);
        let original = fs::read(fixture.locate(name)).unwrap();
        for index in (0..original.len()).step_by(original.len() / 20) {
            let (mut bytes, path) = (original.clone(), format!("{index}-{name}"));
            bytes[index] = !bytes[index];
            fs::write(fixture.locate(&path), bytes).unwrap();
            match measure_duration(&fixture.files, &path) {
                Ok(duration) => assert!(duration.seconds() < 10.0, "{path}"),
                Err(error) => assert!(error.message.contains(&path), "{error:?}"),
            }
        }
    }
}

#[test]
fn a_ten_hour_file_exceeds_the_limit() {
    let fixture = Fixture::new();
    fixture.write_wav("long.wav", 8000, &[]);
    // The last field of the header is the data's size. The data is a hole in a sparse file.
    let (mut header, data_size) = (fs::read(fixture.locate("long.wav")).unwrap(), 36_000 * 32_000);
    let header_size = header.len();
    header[4..8].copy_from_slice(&(data_size + header_size as u32 - 8).to_le_bytes());
    header[header_size - 4..].copy_from_slice(&data_size.to_le_bytes());
    fs::write(fixture.locate("long.wav"), header).unwrap();
    let file = fs::File::options().write(true).open(fixture.locate("long.wav")).unwrap();
    file.set_len(header_size as u64 + u64::from(data_size)).unwrap();
    let error = measure_duration(&fixture.files, "long.wav").unwrap_err();
    assert!(error.message.contains("limit of 2 hours"), "{error:?}");
}

#[test]
fn an_audio_file_is_confined_watched_and_measured_again_after_a_change() {
    let fixture = Fixture::new();
    let (files, measure) = (&fixture.files, |path| measure_duration(&fixture.files, path));
    assert!(measure("../a.wav").unwrap_err().message.contains("outside"));
    fixture.write_wav("a.wav", 8000, &[0.0; 8000]);
    assert_eq!(measure("a.wav").unwrap().seconds(), 1.0);
    assert!(files.requested_locations().any(|location| location.ends_with("a.wav")));
    assert!(!files.differs_from(&files.disk));
    fixture.write_wav("a.wav", 8000, &[0.0; 4000]);
    assert!(files.differs_from(&files.disk));
    assert_eq!(measure("a.wav").unwrap().seconds(), 0.5);
}
