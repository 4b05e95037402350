//! `--encoder x264`.

use super::*;

const X264: [&str; 2] = ["--encoder", "x264"];

#[test]
fn frames_and_tracks_match_those_of_the_built_in_encoder() {
    let second = r#"scene second { script { narrate "Tone" audio "tone.wav"; wait 11s } }"#;
    let project = TempProject::with_scene(&format!("{CROSSING}\n{second}"));
    audio::write_tone(&project, "tone.wav", 300.0, 0.5);
    let options = "-show_chapters -show_entries stream=codec_name,nb_frames,start_time,duration,\
                   sample_aspect_ratio,color_range,color_space,color_primaries,color_transfer";
    for file in ["out.mp4", "out.mov"] {
        run_render(&project, file, &[]).expect_success();
        let expected = run_ffprobe(&project, file, options);
        run_render(&project, file, &X264).expect_success();
        assert_eq!(run_ffprobe(&project, file, options), expected);
        assert_eq!(run_ffprobe(&project, file, "-show_streams")["streams"][0]["profile"], "High");
        let frames = Frames::decode(&project, file);
        assert_eq!(frames.count(), 128);
        for frame in 0..10 {
            assert!((frames.square_centre(frame) - 16.0 - 6.4 * frame as f64).abs() <= 1.0);
        }
        assert!(frames.square_centre(127).is_nan(), "the second scene is empty");
    }
}

#[test]
fn the_file_has_about_half_the_size() {
    let scene = r#"
        stage { size: (320, 180), fps: 30 }
        scene s {
          duration: 4s
          text { content: "The tangent follows the curve", at: (0, 70), font_size: 20 }
          plot { x: -3..3, y: -2..2, size: (280, 120), at: (0, -15); curve { y: x => sin(x) } }
          dot { at: (60 * time - 120, 0) }
        }"#;
    let [built_in, x264] = [&[], &X264[..]].map(|options| {
        let project = render_project(scene, "out.mp4", options);
        project.path("out.mp4").metadata().unwrap().len()
    });
    assert!(x264 as f64 <= 0.6 * built_in as f64, "{x264} and {built_in} bytes");
}

#[test]
fn chromium_plays_it_to_its_end() {
    let scene = CROSSING.replace("script {", r#"script { say "Hello"; wait 0.5s;"#);
    let project = render_project(&scene, "out.mp4", &X264);
    project.write("page.html", include_str!("play.html"));
    let actual = crate::browser::wait_for_console_line(&project, "page.html", "played:");
    assert_eq!(actual, "1.5 s of 96x64, green at 16 and white at 80");
}

#[test]
fn a_format_or_a_size_that_the_encoder_cannot_make_is_an_error() {
    let project = TempProject::with_scene(CROSSING);
    run_render(&project, "out.webm", &X264).assert_failure(2, "`--encoder` does not apply");
    run_render(&project, "out.mov", &["--encoder", "x264", "--transparent"])
        .assert_failure(2, "opaque `mov`");
    run_render(&project, "out.mp4", &["--encoder", "openh264", "--size", "8800x16"])
        .assert_failure(1, "choose `--encoder x264`");
}

#[cfg(unix)]
#[test]
fn a_missing_ffmpeg_or_libx264_is_named() {
    use std::os::unix::fs::PermissionsExt;
    let project = TempProject::with_scene(CROSSING);
    let render = || {
        let mut canal = project.command(env!("CARGO_BIN_EXE_canal"), &["render", MAIN]);
        canal.args(["-o", "out.mp4"]).args(X264).env("PATH", project.path("bin"));
        ProcessOutput::capture(&mut canal)
    };
    render().assert_failure(1, "`--encoder x264` needs ffmpeg, which is not installed");
    let script = r#"#!/bin/sh
        case "$*" in *libx264*) echo "Unrecognized option 'x264-params'." >&2; exit 1; esac"#;
    project.write("bin/ffmpeg", script);
    let permissions = std::fs::Permissions::from_mode(0o755);
    std::fs::set_permissions(project.path("bin/ffmpeg"), permissions).unwrap();
    render().assert_failure(1, "install an ffmpeg that has libx264");
    assert_eq!(safety::list_file_names(&project), ["bin", MAIN]);
}
