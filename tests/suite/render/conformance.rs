//! Key frames, levels and container headers, against the standards and FFmpeg's muxer.

use super::*;

fn read_key_frame_times(project: &TempProject, file: &str) -> Vec<f64> {
    let report =
        run_ffprobe(project, file, "-select_streams v -show_entries packet=pts_time,flags");
    let packets = report["packets"].as_array().unwrap().iter();
    packets
        .filter(|packet| packet["flags"].as_str().unwrap().starts_with('K'))
        .map(|packet| packet["pts_time"].as_str().unwrap().parse().unwrap())
        .collect()
}

/// The body of every atom of type `kind` in a file whose samples do not contain that name.
fn find_atoms(project: &TempProject, file: &str, kind: &str) -> Vec<Vec<u8>> {
    let bytes = std::fs::read(project.path(file)).unwrap();
    let read_body = |index: usize| {
        let size = u32::from_be_bytes(*bytes[index - 4..].first_chunk().unwrap()) as usize;
        bytes[index + 4..index - 4 + size].to_vec()
    };
    memchr::memmem::find_iter(&bytes, kind).map(read_body).collect()
}

#[test]
fn key_frames_start_each_chapter_and_are_at_most_10_seconds_apart() {
    let scene = "
        stage { size: (32, 32), fps: 4 }
        scene a { duration: 3.3s }
        scene b { duration: 24.7s }
        scene c { duration: 5s }";
    let cases = [("a.mp4", "32x32"), ("a.webm", "32x32"), ("ffmpeg.mp4", "8800x16")];
    for (file, size) in cases {
        let project = render_project(scene, file, &["--from", "1s", "--size", size]);
        let times = read_key_frame_times(&project, file);
        assert!([0.0, 2.5, 27.0].iter().all(|time| times.contains(time)), "{file}: {times:?}");
        assert!(times.array_windows().all(|[a, b]| b - a <= 10.0), "{file}: {times:?}");
    }
}

#[test]
fn level_covers_the_macroblock_rate() {
    let cases = [("1920x1080", "60", 42), ("1920x1080", "120", 51), ("4096x2304", "60", 60)];
    for (size, fps, expected) in cases {
        let options = ["--size", size, "--fps", fps, "--to", "1ms"];
        let project = render_project(CROSSING, "out.mp4", &options);
        let stream = &run_ffprobe(&project, "out.mp4", "-show_streams")["streams"][0];
        assert_eq!(stream["level"], expected, "{size} at {fps}");
        assert_eq!(find_atoms(&project, "out.mp4", "avcC")[0][3], expected);
    }
}

#[test]
fn headers_and_the_chapter_track_match_ffmpeg() {
    for file in ["out.mov", "out.mp4"] {
        let project = render_project(CROSSING, file, &[]);
        let copy = format!("copy.{file}");
        let arguments = ["-v", "error", "-i", file, "-map", "0:v", "-c", "copy", &copy];
        ProcessOutput::capture(&mut project.command("ffmpeg", &arguments)).expect_success();
        for kind in ["gmhd", "encd", "mvhd"] {
            let expected = find_atoms(&project, &copy, kind);
            assert_eq!((find_atoms(&project, file, kind), 1), (expected.clone(), expected.len()));
        }
        for kind in ["tkhd", "mdhd"] {
            let read_layouts = |file| {
                let atoms = find_atoms(&project, file, kind);
                Vec::from_iter(atoms.iter().map(|body| (body[0], body.len())))
            };
            assert_eq!(read_layouts(file), read_layouts(&copy), "{file} {kind}");
        }
    }
}

#[test]
fn a_range_that_ends_on_a_scene_boundary_ends_in_the_earlier_scene() {
    let scene = format!("{CROSSING}\nscene next {{ duration: 1s }}");
    for file in ["out.mp4", "out.webm", "%02d.png"] {
        let project = render_project(&scene, file, &["--from", "0.8", "--to", "1s"]);
        Frames::decode(&project, file).assert_square_positions(&[67.2, 80.0]);
    }
    let project = render_project(&scene, "out.png", &["--at", "1s"]);
    assert_eq!(Frames::decode(&project, "out.png").pixel(0, 80, 32), GREEN);
}
