//! Frames, timing and colour.

use super::*;

const MOVIES: [&str; 3] = ["out.mp4", "out.mov", "out.webm"];

#[test]
fn frame_k_shows_its_time_and_the_last_shows_the_end() {
    let positions = Vec::from_iter((0..9).map(|k| 16.0 + 6.4 * f64::from(k)).chain([80.0]));
    for file in MOVIES.into_iter().chain(["%02d.png"]) {
        Frames::decode(&render_project(CROSSING, file, &[]), file)
            .assert_square_positions(&positions);
    }
}

#[test]
fn a_hundred_short_steps_make_150_evenly_timed_frames() {
    let scene = "
        stage { size: (32, 32) }
        scene steps {
          var n = 0
          dot { at: (n mod 7, 0) }
          script { for i in 0..100 { n += 1; step 0.05s } }
        }";
    for file in MOVIES {
        let project = render_project(scene, file, &["--fps", "30"]);
        let report = run_ffprobe(&project, file, "-select_streams v -show_entries frame=pts_time");
        let frames = report["frames"].as_array().unwrap();
        assert_eq!(frames.len(), 150, "{file}");
        for (k, frame) in frames.iter().enumerate() {
            let time: f64 = frame["pts_time"].as_str().unwrap().parse().unwrap();
            assert!((time - k as f64 / 30.0).abs() < 0.001, "{file}: frame {k} is at {time}");
        }
    }
}

#[test]
fn motion_resumes_cleanly_after_stills_and_across_segments() {
    let scene = "
        stage { size: (96, 64), fps: 20, background: #008800 }
        scene shuttle {
          var x = -32
          rect { at: (x, 0), size: (16, 16), fill: white }
          script { for i in 0..4 { wait 3s; x = -x; step 1s ease linear } }
        }";
    let position = |k: u32| {
        let travelled = 64.0 * f64::from((k % 80).saturating_sub(60)) / 20.0;
        if (k / 80).is_multiple_of(2) { 16.0 + travelled } else { 80.0 - travelled }
    };
    let positions = Vec::from_iter((0..319).map(position).chain([16.0]));
    let project = render_project(scene, "out.mp4", &[]);
    Frames::decode(&project, "out.mp4").assert_square_positions(&positions);
    // ffmpeg reports gaps in frame numbers only at the debug log level.
    let log = ProcessOutput::capture(
        &mut project.command("ffmpeg", &["-v", "debug", "-i", "out.mp4", "-f", "null", "-"]),
    );
    assert!(log.stderr.contains("nal_unit_type: 5") && !log.stderr.contains("Frame num gap"));
}

#[test]
fn motion_in_a_few_rows_leaves_the_other_rows_intact() {
    // The last motion covers too many rows for a band, but only after its first frames.
    for (y, amplitude, has_band) in
        [(290, 20, true), (0, 30, true), (-290, 20, true), (0, 300, false)]
    {
        let scene = format!(
            r#"stage {{ size: (160, 600), fps: 20 }}
            scene s {{
              duration: 0.8s
              for i in 0..20 {{ text {{ content: "Row {{i}}", at: (0, 30 * i - 285), font_size: 24 }} }}
              let angle = 12 * min(time, 0.3) + 12 * max(time - 0.5, 0)
              text {{ content: "Row", at: (0, {y} + {amplitude} * sin(angle)), font_size: 24 }}
            }}"#
        );
        let project = render_project(&scene, "%02d.png", &[]);
        run_render(&project, "out.mp4", &[]).expect_success();
        let [expected, actual] =
            ["%02d.png", "out.mp4"].map(|it| Frames::decode(&project, it).bytes);
        assert_eq!(actual.len(), expected.len());
        // A misplaced stroke differs by about 200, and quantisation noise by far less.
        let max_difference = actual.iter().zip(&expected).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(max_difference < Some(80), "{max_difference:?} at y = {y}");
        let options = "-i out.mp4 -c copy -bsf trace_headers -f null -".split(' ');
        let trace = ProcessOutput::capture(project.command("ffmpeg", &[]).args(options)).stderr;
        assert_eq!(trace.matches("first_mb_in_slice").count() > 16, has_band, "at y = {y}");
    }
}

#[test]
fn colours_use_the_bt_709_matrix_and_the_srgb_transfer_function() {
    let scene = "stage { size: (96, 64), background: #008800 }\nscene green { duration: 0.1s }";
    for file in MOVIES {
        let project = render_project(scene, file, &[]);
        let stream = &run_ffprobe(&project, file, "-show_streams")["streams"][0];
        let tags = ["color_range", "color_space", "color_primaries", "color_transfer"];
        assert_eq!(
            tags.map(|tag| stream[tag].as_str()),
            ["tv", "bt709", "bt709", "iec61966-2-1"].map(Some)
        );
        let planes = run_ffmpeg(&project, &format!("-i {file} -frames:v 1 -f rawvideo"));
        let runs = planes.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
        assert_eq!(Vec::from_iter(runs), [(100, 96 * 64), (82, 48 * 32), (74, 48 * 32)], "{file}");
    }
}

#[test]
fn odd_tiny_and_very_large_sizes_play() {
    for (size, coded) in [("853x480", (854, 480)), ("3x2", (16, 16)), ("4000x64", (4000, 64))] {
        let project = render_project(CROSSING, "out.mp4", &["--size", size, "--fps", "3"]);
        let frames = Frames::decode(&project, "out.mp4");
        assert_eq!(((frames.width, frames.height), frames.count()), (coded, 3));
        let middle = frames.width as f64 / 2.0;
        assert!(frames.square_centre(0) < middle && middle < frames.square_centre(2), "{size}");
    }
}

#[test]
fn an_odd_size_plays_in_the_other_formats_too() {
    for (file, width) in [("out.mov", 854), ("out.webm", 854), ("out.gif", 853)] {
        let frames = Frames::decode(
            &render_project(CROSSING, file, &["--size", "853x480", "--fps", "3"]),
            file,
        );
        assert_eq!((frames.width, frames.height, frames.count()), (width, 480, 3), "{file}");
    }
}

#[test]
fn a_size_past_the_built_in_encoder_keeps_its_frames_colours_and_tracks() {
    let scene = CROSSING.replace("script {", r#"script { say "Hello";"#);
    let project = render_project(&scene, "out.mp4", &["--size", "8800x64"]);
    let positions = (0..9).map(|k| 4368.0 + 6.4 * f64::from(k)).chain([4432.0]);
    Frames::decode(&project, "out.mp4").assert_square_positions(&Vec::from_iter(positions));
    let streams = &run_ffprobe(&project, "out.mp4", "-show_streams")["streams"];
    assert_eq!([&streams[0]["color_range"], &streams[0]["color_space"]], ["tv", "bt709"]);
    assert_eq!([&streams[0]["codec_name"], &streams[1]["codec_name"]], ["h264", "mov_text"]);
}

#[test]
fn time_range_sets_first_and_last_frame() {
    let project = render_project(CROSSING, "out.mp4", &["--from", "500ms", "--to", "0.8"]);
    Frames::decode(&project, "out.mp4").assert_square_positions(&[48.0, 54.4, 67.2]);
    let project = render_project(CROSSING, "out.mp4", &["--to", "1ms"]);
    Frames::decode(&project, "out.mp4").assert_square_positions(&[16.0]);
}

#[test]
fn better_quality_is_nearer_to_the_drawn_frames() {
    let scene = r#"
        stage { size: (160, 96), fps: 10 }
        scene s { duration: 1s; text { content: "Canal", font_size: 40, rotate: time } }"#;
    let project = render_project(scene, "%01d.png", &[]);
    let drawn = Frames::decode(&project, "%01d.png").bytes;
    let errors = ["draft", "good", "best"].map(|quality| {
        run_render(&project, "out.mp4", &["--quality", quality]).expect_success();
        let decoded = Frames::decode(&project, "out.mp4").bytes;
        decoded.iter().zip(&drawn).map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2)).sum::<u64>()
    });
    assert!(errors[0] > errors[1] && errors[1] > errors[2], "{errors:?}");
}

#[test]
fn encoder_handles_noise() {
    let project = TempProject::with_scene(
        r#"stage { size: (256, 256), fps: 10 }
        scene s { duration: 0.3s; image { file: "noise.png", size: (256, 256) } }"#,
    );
    let bits = |x: u32, y: u32| {
        let hash = (y << 8 | x).wrapping_mul(0x9e37_79b9);
        (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b).to_be_bytes()
    };
    let noise = image::RgbImage::from_fn(256, 256, |x, y| {
        image::Rgb([0, 1, 2].map(|at| 255 * (bits(x, y)[at] >> 7)))
    });
    noise.save(project.path("noise.png")).unwrap();
    run_render(&project, "out.mp4", &["--quality", "best"]).expect_success();
    let luma = run_ffmpeg(&project, "-i out.mp4 -f rawvideo -pix_fmt gray");
    assert_eq!(luma.len(), 3 * 256 * 256);
    // Green is most of luma.
    let mut pairs = luma.iter().zip(noise.pixels().cycle());
    assert!(pairs.all(|(&luma, drawn)| (luma > 127) == (drawn[1] > 127)));
}

#[test]
fn transparent_movies_keep_their_alpha() {
    for file in ["out.mov", "out.webm", "out.gif"] {
        let frames = Frames::decode(&render_project(CROSSING, file, &["--transparent"]), file);
        let alphas = [(0, 16), (0, 74), (9, 16), (9, 74)].map(|(k, x)| frames.pixel(k, x, 32)[3]);
        assert_eq!(alphas.map(|alpha| alpha > 127), [true, false, false, true], "{file}");
    }
}

#[test]
fn a_gif_loops_with_exact_colours_and_delays_that_browsers_keep() {
    let project = render_project(CROSSING, "out.gif", &["--fps", "60"]);
    let report = run_ffprobe(&project, "out.gif", "-min_delay 0 -show_entries packet=duration");
    let delays = report["packets"].as_array().unwrap().iter().map(|packet| &packet["duration"]);
    assert_eq!(Vec::from_iter(delays), [2; 50]);
    let frames = Frames::decode(&project, "out.gif");
    frames.assert_square_positions(&Vec::from_iter((0..50).map(|k| 16.0 + 1.28 * f64::from(k))));
    assert_eq!([16, 78].map(|x| frames.pixel(49, x, 32)), [GREEN, WHITE]);
}

#[test]
fn the_index_comes_before_the_frames() {
    for file in ["out.mp4", "out.mov"] {
        let bytes = std::fs::read(render_project(CROSSING, file, &[]).path(file)).unwrap();
        let position = |atom: &[u8]| bytes.windows(4).position(|name| name == atom).unwrap();
        assert!(position(b"moov") < position(b"mdat"));
    }
}

#[test]
fn chromium_plays_an_mp4_to_its_end() {
    let scene = CROSSING.replace("script {", r#"script { say "Hello"; wait 0.5s;"#);
    let project = render_project(&scene, "out.mp4", &[]);
    project.write("page.html", include_str!("play.html"));
    let actual = crate::browser::wait_for_console_line(&project, "page.html", "played:");
    assert_eq!(actual, "1.5 s of 96x64, green at 16 and white at 80");
}
