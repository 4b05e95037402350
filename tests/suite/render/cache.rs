//! The cache of encoded segments: what is reused, what is not, and failures of the cache itself.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Command;

use super::*;
use crate::media::encode_png;

/// An entry without packets has only its checksum.
const EMPTY_ENTRY_BYTES: u64 = 16;

fn get_cache_directory(project: &TempProject) -> PathBuf {
    project.cache_home.path().join("canal/segments")
}

fn list_cache_files(project: &TempProject) -> Vec<PathBuf> {
    let entries = fs::read_dir(get_cache_directory(project)).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// Each segment's path and inode. Encoding a segment again replaces its inode.
fn list_segments(project: &TempProject) -> BTreeSet<(PathBuf, u64)> {
    let files = list_cache_files(project).into_iter().map(|it| (it.metadata().unwrap(), it));
    let segments = files.filter(|(metadata, _)| metadata.len() > EMPTY_ENTRY_BYTES);
    segments.map(|(metadata, path)| (path, metadata.ino())).collect()
}

fn create_render_command(project: &TempProject, arguments: &str) -> Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_canal"), &["render", MAIN, "-o"]);
    command.args(arguments.split(' '));
    command
}

/// The bytes of the output, which is the first of `arguments`.
#[track_caller]
fn render_bytes(project: &TempProject, arguments: &str) -> Vec<u8> {
    ProcessOutput::capture(&mut create_render_command(project, arguments)).expect_success();
    fs::read(project.path(arguments.split(' ').next().unwrap())).unwrap()
}

/// Asserts that the cache does not change the output, and returns how many segments were encoded.
#[track_caller]
fn count_encoded_segments(project: &TempProject, arguments: &str) -> usize {
    let before = list_segments(project);
    let expected = render_bytes(project, &format!("{arguments} --no-cache"));
    assert_eq!(list_segments(project), before, "`--no-cache` wrote to the cache");
    assert!(render_bytes(project, arguments) == expected, "the cache changed `{arguments}`");
    list_segments(project).difference(&before).count()
}

/// Five scenes that move throughout, so that each frame depends on its exact time. The script of
/// scene `index` is `get_script(index)`.
fn create_lecture(stage: &str, get_script: impl Fn(usize) -> String) -> String {
    let scenes = (0..5).map(|index| {
        let enter = if index == 3 { "enter: fade" } else { "" };
        let script = get_script(index);
        format!(
            "scene s{index} {{
               {enter}
               dot {{ at: polar({index} + 8, 3 * time), radius: 6 }}
               script {{ {script} }}
             }}\n"
        )
    });
    format!("stage {{ size: (48, 32), {stage} }}\n{}", String::from_iter(scenes))
}

/// The second scene lasts `duration`. No other scene lasts a whole number of frames.
fn create_silent_lecture(duration: &str) -> String {
    create_lecture("fps: 10", |index| {
        format!(r#"say "Scene {index}"; wait {}"#, if index == 1 { duration } else { "0.73s" })
    })
}

#[test]
fn only_the_scene_whose_length_changes_by_whole_frames_is_encoded_again() {
    for arguments in ["a.mp4", "a.mov --burn-captions", "a.webm", "a.mp4 --encoder x264"] {
        let project = TempProject::with_scene(&create_silent_lecture("0.55s"));
        assert_eq!(count_encoded_segments(&project, arguments), 5, "{arguments}");
        project.write(MAIN, create_silent_lecture("0.85s"));
        assert_eq!(count_encoded_segments(&project, arguments), 1, "{arguments}");
    }
}

#[test]
fn a_shift_by_part_of_a_frame_encodes_the_later_silent_scenes_again() {
    let project = TempProject::with_scene(&create_silent_lecture("0.55s"));
    render_bytes(&project, "a.mp4");
    project.write(MAIN, create_silent_lecture("0.58s"));
    assert!(count_encoded_segments(&project, "a.mp4") >= 3);
}

#[test]
fn a_fade_is_encoded_again_with_the_scene_before_it() {
    let scene = create_silent_lecture("0.55s");
    let project = TempProject::with_scene(&scene);
    render_bytes(&project, "a.mp4");
    project.write(MAIN, scene.replace("polar(2 +", "polar(7 +"));
    assert_eq!(count_encoded_segments(&project, "a.mp4"), 2);
}

#[test]
fn a_corrected_word_encodes_only_its_scene_and_its_line_again() {
    let create_narrated_lecture = |word: &str| {
        create_lecture(r#"fps: 10, voice: "espeak-ng""#, |index| {
            let word = if index == 0 { word } else { "part" };
            // The last scene ends still, since the final frame is not on its scene's grid.
            let ending = if index == 4 { "; hide ball over 0s; wait 0.5s" } else { "" };
            format!(r#"narrate "This is {word} {index}."{ending}"#)
        })
        .replace("dot {", "dot ball {")
    };
    let project = TempProject::with_scene(&create_narrated_lecture("part"));
    assert_eq!(count_encoded_segments(&project, "a.mp4 --burn-captions"), 10);
    for word in ["chapter", "section", "lesson"] {
        project.write(MAIN, create_narrated_lecture(word));
        assert_eq!(count_encoded_segments(&project, "a.mp4 --burn-captions"), 2, "{word}");
    }
}

#[test]
fn a_narrated_scene_starts_in_the_frame_during_which_it_begins() {
    let first = r#"scene first { script { narrate "Tone" audio "tone.wav" } }"#;
    let project = TempProject::with_scene(&format!("{first}\n{CROSSING}"));
    // With the gap of 0.3 s, the crossing lasts from 0.47 s to 1.47 s.
    audio::write_tone(&project, "tone.wav", 300.0, 0.17);
    for file in ["a.mp4", "%02d.png"] {
        run_render(&project, file, &[]).expect_success();
        let frames = Frames::decode(&project, file);
        assert_eq!(frames.count(), 15);
        assert!(frames.square_centre(3).is_nan(), "the first scene is empty");
        for (frame, expected) in [(4, 16.0), (5, 22.4), (13, 73.6), (14, 80.0)] {
            assert!((frames.square_centre(frame) - expected).abs() <= 1.0, "{file}: {frame}");
        }
    }
}

#[test]
fn segments_are_shared_between_paths_names_and_positions() {
    let project = TempProject::with_scene(CROSSING);
    render_bytes(&project, "a.mp4");
    let before = list_segments(&project);
    project.write("other/b.scene", format!("// A comment\n{}", CROSSING.replace("crossing", "b")));
    project.run_canal(&["render", "other/b.scene", "-o", "b.mov"]).expect_success();
    assert_eq!(list_segments(&project), before);
    project.write(MAIN, format!("scene first {{ duration: 2s }}\n{CROSSING}"));
    assert_eq!(count_encoded_segments(&project, "a.mp4"), 1);
}

#[test]
fn each_encoding_option_is_part_of_the_key() {
    let project =
        TempProject::with_scene("stage { size: (32, 32), fps: 10 }\nscene s { duration: 1s }");
    for arguments in [
        "a.mp4",
        "a.mp4 --size 48x32",
        "a.mp4 --size 32x48",
        "a.mp4 --fps 20 --to 0.5",
        "a.mp4 --quality best",
        "a.mp4 --theme dark",
        "a.mp4 --encoder x264",
        "a.mp4 --encoder x264 --quality best",
        "a.webm",
        "a.webm --quality best",
    ] {
        assert_eq!(count_encoded_segments(&project, arguments), 1, "{arguments}");
    }
}

#[test]
fn a_change_that_only_a_middle_frame_shows_is_encoded_again() {
    let cases = [
        ("rect { size: 20, corner: VALUE }", "2", "8"),
        ("circle { radius: 12, stroke: red, dash: [VALUE, 3] }", "2", "6"),
        ("polygon { points: [(0, 0), (12, 0), (0, VALUE)], fill: red }", "8", "12"),
        ("rect { size: 20, fill: linear_gradient([red, VALUE]) }", "blue", "green"),
        ("rect { size: 12, blur: VALUE }", "1", "3"),
        (r#"text { content: "VALUE", font_size: 20, font: "JetBrains Mono" }"#, "1", "7"),
        ("math { content: `x^VALUE`, font_size: 20 }", "2", "3"),
        (r#"sprite { rows: ["VALUE"], palette: ["a": red, "b": blue], scale: 8 }"#, "ab", "ba"),
        ("space { unit: 10; sphere { fill: VALUE } }", "red", "blue"),
    ];
    let project = TempProject::new();
    for (element, before, after) in cases {
        for value in [before, after] {
            let element = element.replace("VALUE", value);
            let body = format!("duration: 0.3s\nif time > 0.05 and time < 0.15 {{ {element} }}");
            project
                .write(MAIN, format!("stage {{ size: (32, 32), fps: 10 }}\nscene s {{ {body} }}"));
            assert_eq!(count_encoded_segments(&project, "a.mp4"), 1, "{element}");
        }
    }
}

#[test]
fn the_contents_of_images_fonts_and_sounds_are_part_of_the_key() {
    let project = TempProject::with_scene(
        r#"stage { size: (64, 32), fps: 10 }
        scene s {
          image { file: "a.png", size: 16, at: (-24, 0) }
          image { file: "a.svg", size: 16, at: (24, 0) }
          text { content: "i", font: "a.ttf", font_size: 20 }
          script { sound "a.wav"; wait 1s }
        }"#,
    );
    let create_png = |red| encode_png(&image::RgbaImage::from_pixel(4, 4, [red, 0, 0, 255].into()));
    let create_svg = |fill| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 4 4'><circle r='4' fill='{fill}'/></svg>"
        )
    };
    project.write("a.png", create_png(0));
    project.write("a.svg", create_svg("red"));
    project.write("a.ttf", damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE);
    audio::write_tone(&project, "a.wav", 300.0, 1.0);
    assert_eq!(count_encoded_segments(&project, "a.mp4"), 2);
    let edits = [
        ("a.png", create_png(255)),
        ("a.svg", create_svg("tan").into()),
        ("a.ttf", damascene_fonts_inter::INTER_VARIABLE.into()),
    ];
    for (name, contents) in edits {
        let time = project.path(name).metadata().unwrap().modified().unwrap();
        project.write(name, contents);
        File::open(project.path(name)).unwrap().set_modified(time).unwrap();
        assert_eq!(count_encoded_segments(&project, "a.mp4"), 1, "{name}");
    }
    audio::write_tone(&project, "a.wav", 500.0, 1.0);
    assert_eq!(count_encoded_segments(&project, "a.mp4"), 1);
}

#[test]
fn another_build_shares_no_segment() {
    let project = TempProject::with_scene(CROSSING);
    render_bytes(&project, "a.mp4");
    // `cp` writes the copy, so that no forked test thread inherits a descriptor that writes it.
    let mut copy = project.command("cp", &[env!("CARGO_BIN_EXE_canal"), "canal"]);
    ProcessOutput::capture(&mut copy).expect_success();
    let mut render = project.command("./canal", &["render", MAIN, "-o", "a.mp4"]);
    ProcessOutput::capture(&mut render).expect_success();
    assert_eq!(list_segments(&project).len(), 2);
}

#[test]
fn damaged_entries_are_encoded_again() {
    let project = TempProject::with_scene(&create_silent_lecture("0.55s"));
    let expected = render_bytes(&project, "a.mp4");
    let paths = Vec::from_iter(list_segments(&project).into_iter().map(|(path, _)| path));
    let mut bytes = fs::read(&paths[0]).unwrap();
    fs::write(&paths[1], &bytes).unwrap();
    fs::write(&paths[2], []).unwrap();
    File::options().write(true).open(&paths[3]).unwrap().set_len(100).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(&paths[0], &bytes).unwrap();
    assert_eq!(count_encoded_segments(&project, "a.mp4"), 4);
    assert_eq!(count_encoded_segments(&project, "a.mp4"), 0);

    fs::remove_file(&paths[0]).unwrap();
    fs::create_dir(&paths[0]).unwrap();
    assert!(render_bytes(&project, "a.mp4") == expected);
}

#[test]
fn an_unusable_cache_gives_a_warning_and_the_same_movie() {
    let project = TempProject::with_scene(CROSSING);
    let expected = render_bytes(&project, "a.mp4 --no-cache");
    assert_eq!(fs::read_dir(&project.cache_home).unwrap().count(), 0);
    fs::write(project.cache_home.path().join("canal"), "not a directory").unwrap();
    run_render(&project, "b.mp4", &[]).assert_failure(0, "warning: cannot write to the cache");
    assert!(fs::read(project.path("b.mp4")).unwrap() == expected);
}

#[test]
fn the_cache_is_private() {
    let project = TempProject::with_scene(CROSSING);
    let directory = get_cache_directory(&project);
    fs::create_dir_all(&directory).unwrap();
    fs::set_permissions(&directory, Permissions::from_mode(0o777)).unwrap();
    render_bytes(&project, "a.mp4");
    let read_mode = |path: &PathBuf| path.metadata().unwrap().mode() & 0o777;
    assert_eq!(read_mode(&directory), 0o700);
    assert_eq!(Vec::from_iter(list_cache_files(&project).iter().map(read_mode)), [0o600; 2]);
}

/// `count` scenes of one frame each, with the hues from `first_hue`.
fn create_slides(first_hue: usize, count: usize) -> String {
    let scenes = (first_hue..first_hue + count).map(|hue| {
        format!(
            "scene s{hue} {{ duration: 1s; rect {{ size: 16, fill: hsl({hue}deg, 100%, 50%) }} }}\n"
        )
    });
    format!("stage {{ size: (16, 16), fps: 1 }}\n{}", String::from_iter(scenes))
}

#[test]
fn the_least_recently_used_entries_are_evicted() {
    let project = TempProject::new();
    let render_slides = |first_hue, count| {
        project.write(MAIN, create_slides(first_hue, count));
        let (before, mut command) =
            (list_segments(&project), create_render_command(&project, "a.mp4"));
        ProcessOutput::capture(command.env("CANAL_CACHE_MIB", "1")).expect_success();
        // A segment and its marker count as 16 KiB each, so 32 segments fit.
        assert!(list_cache_files(&project).len() <= 64);
        let encoded_count = list_segments(&project).difference(&before).count();
        let actual = fs::read(project.path("a.mp4")).unwrap();
        assert!(actual == render_bytes(&project, "a.mp4 --no-cache"));
        encoded_count
    };
    assert_eq!([0, 100, 0, 200, 0].map(|hue| render_slides(hue, 16)), [16, 16, 0, 16, 0]);
    assert_eq!(render_slides(100, 16), 16);
    // A movie that exceeds the capacity keeps its beginning.
    assert!((28..=36).contains(&render_slides(240, 100)));
    assert!(render_slides(240, 100) <= 8);
}

#[test]
fn an_invalid_capacity_is_an_error_and_zero_disables_the_cache() {
    let project = TempProject::with_scene(CROSSING);
    let render = |capacity| {
        ProcessOutput::capture(
            create_render_command(&project, "a.mp4").env("CANAL_CACHE_MIB", capacity),
        )
    };
    render("2G").assert_failure(1, "`CANAL_CACHE_MIB` is `2G`");
    render("0").expect_success();
    assert!(!get_cache_directory(&project).exists());
}

#[test]
fn concurrent_renders_give_the_same_movie_while_they_evict_each_other() {
    let project = TempProject::with_scene(&create_slides(0, 24));
    let qualities = ["good", "good", "best", "best"];
    let children = Vec::from_iter(qualities.iter().enumerate().map(|(index, quality)| {
        let mut command =
            create_render_command(&project, &format!("{index}.mp4 --quality {quality}"));
        command.env("CANAL_CACHE_MIB", "1").spawn().unwrap()
    }));
    for ((index, quality), mut child) in qualities.iter().enumerate().zip(children) {
        assert!(child.wait().unwrap().success());
        let expected = render_bytes(&project, &format!("a.mp4 --quality {quality} --no-cache"));
        assert!(fs::read(project.path(&format!("{index}.mp4"))).unwrap() == expected);
    }
}
