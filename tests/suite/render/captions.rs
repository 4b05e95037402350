//! Text tracks, subtitle files and chapters.

use super::*;

const TALK: &str = r#"
stage { title: "Locks; a=b", size: (320, 180), fps: 10, captions: { font_size: 20, fill: #ff0000, font: "Inter" } }
languages en, de, pt-BR
scene first {
  title: "Größe #1"
  script { wait 1s; say { en "Open" de "Öffnen" pt-BR "Abrir" }; wait 2s }
}
scene second {
  script { say "a<b and c>d & e"; wait 1s; say none; wait 1s }
}"#;

const MOVIES: [&str; 3] = ["out.mp4", "out.mov", "out.webm"];

/// Matroska uses ISO 639-2/B, and MP4 uses ISO 639-2/T.
fn get_german_code(file: &str) -> &'static str {
    if file.ends_with("webm") { "ger" } else { "deu" }
}

/// Each cue of a text track as `start-end text`, decoded by ffmpeg.
fn read_cues(project: &TempProject, file: &str, track: usize) -> Vec<String> {
    let script = run_ffmpeg(project, &format!("-i {file} -map 0:s:{track} -f ass"));
    let script = String::from_utf8(script).unwrap();
    let events = script.lines().filter_map(|line| line.strip_prefix("Dialogue: "));
    let fields = events.map(|event| Vec::from_iter(event.splitn(10, ',')));
    let cue = |fields: Vec<&str>| format!("{}-{} {}", &fields[1][5..], &fields[2][5..], fields[9]);
    fields.filter(|fields| !fields[9].is_empty()).map(cue).collect()
}

fn read_chapters(project: &TempProject, file: &str) -> Vec<String> {
    let report = run_ffprobe(project, file, "-show_chapters");
    let time = |time: &Value| time.as_str().unwrap().parse::<f64>().unwrap();
    let entries = report["chapters"].as_array().unwrap().iter().map(|chapter| {
        let title = chapter["tags"]["title"].as_str().unwrap();
        format!("{}-{} {title}", time(&chapter["start_time"]), time(&chapter["end_time"]))
    });
    entries.collect()
}

/// Each text track's language, with a star if it shows by default.
fn read_languages(project: &TempProject, file: &str) -> Vec<String> {
    let report = run_ffprobe(project, file, "-select_streams s -show_streams");
    let tags = report["streams"].as_array().unwrap().iter().map(|stream| {
        let star = if stream["disposition"]["default"] == 1 { "*" } else { "" };
        format!("{}{star}", stream["tags"]["language"].as_str().unwrap())
    });
    tags.collect()
}

#[test]
fn movies_have_a_track_per_language_and_a_chapter_per_scene() {
    for file in MOVIES {
        let project = render_project(TALK, file, &[]);
        let german = get_german_code(file);
        assert_eq!(read_languages(&project, file), ["eng*", german, "por"], "{file}");
        for (track, word) in ["Open", "Öffnen", "Abrir"].into_iter().enumerate() {
            let expected = [&format!("01.00-03.00 {word}"), "03.00-04.00 a<b and c>d & e"];
            assert_eq!(read_cues(&project, file, track), expected, "{file}");
        }
        assert_eq!(read_chapters(&project, file), ["0-3 Größe #1", "3-5 second"], "{file}");
        assert_eq!(
            run_ffprobe(&project, file, "-show_format")["format"]["tags"]["title"],
            "Locks; a=b"
        );
    }
}

#[test]
fn cues_and_chapters_are_relative_to_the_time_range() {
    for file in MOVIES {
        let project = render_project(TALK, file, &["--from", "2s", "--to", "3.5s", "--lang", "de"]);
        let german = format!("{}*", get_german_code(file));
        assert_eq!(read_languages(&project, file), [&german, "eng", "por"], "{file}");
        assert_eq!(
            read_cues(&project, file, 0),
            ["00.00-01.00 Öffnen", "01.00-01.50 a<b and c>d & e"]
        );
        assert_eq!(read_chapters(&project, file), ["0-1 Größe #1", "1-1.5 second"], "{file}");
    }
}

#[test]
fn tracks_use_the_caption_style_at_the_output_scale() {
    let project = render_project(TALK, "out.mov", &["--size", "640x360"]);
    let script = String::from_utf8(run_ffmpeg(&project, "-i out.mov -map 0:s:0 -f ass")).unwrap();
    // This format writes colours as blue, green, red.
    assert!(script.contains("Style: Default,Inter,40,&Hff,"), "{script}");
}

#[test]
fn subtitle_files_have_the_same_text() {
    for file in ["out.vtt", "out.srt"] {
        let project = render_project(TALK, file, &["--lang", "pt-br"]);
        let visible =
            read_cues(&project, file, 0).into_iter().map(|cue| cue.replace('\u{2060}', ""));
        assert_eq!(Vec::from_iter(visible), ["01.00-03.00 Abrir", "03.00-04.00 a<b and c>d & e"]);
    }
}

#[test]
fn captions_are_drawn_only_where_no_track_shows_them() {
    let cases: [(&str, &[&str], bool, &[&str]); 6] = [
        ("out.mp4", &[], false, &["eng*", "deu", "por"]),
        ("out.mp4", &["--burn-captions"], true, &["eng", "deu", "por"]),
        ("out.mp4", &["--no-captions"], false, &[]),
        ("out.gif", &[], true, &[]),
        ("%02d.png", &[], true, &[]),
        ("%02d.png", &["--no-captions"], false, &[]),
    ];
    for (file, options, is_drawn, tracks) in cases {
        let project =
            render_project(TALK, file, &[options, &["--fps", "1", "--to", "3.5"]].concat());
        let frames = Frames::decode(&project, file);
        let mut has_caption =
            frames.bytes.chunks(320 * 180 * 4).map(|frame| frame.iter().any(|&part| part < 200));
        assert_eq!(
            (has_caption.next(), has_caption.next()),
            (Some(false), Some(is_drawn)),
            "{file} {options:?}"
        );
        assert_eq!(read_languages(&project, file), tracks, "{file} {options:?}");
    }
}

#[test]
fn a_live_caption_follows_its_value() {
    let scene = r#"
        stage { fps: 10 }
        scene s { var n = 1; script { say live "n = {n}"; wait 1s; n = 2; wait 1s } }"#;
    let project = render_project(scene, "out.vtt", &[]);
    assert_eq!(read_cues(&project, "out.vtt", 0), ["00.00-01.00 n = 1", "01.00-02.00 n = 2"]);
}

#[test]
fn there_can_be_more_than_255_chapters() {
    let scenes = String::from_iter((0..300).map(|n| format!("scene s{n} {{ duration: 1s }}\n")));
    let project = render_project(&scenes, "out.mp4", &["--size", "16x16", "--fps", "1"]);
    let actual = read_chapters(&project, "out.mp4");
    assert_eq!((actual.len(), &*actual[299]), (300, "299-300 s299"));
}

#[test]
fn a_live_caption_changes_at_most_twice_a_second() {
    let scene = r#"scene s { var n = 0; script { say live "{n:.0}"; tween n to 200 over 2s ease linear; wait 1s } }"#;
    let project = render_project(scene, "out.srt", &[]);
    let expected = [
        "00.00-00.50 0",
        "00.50-01.00 50",
        "01.00-01.50 100",
        "01.50-02.00 150",
        "02.00-03.00 200",
    ];
    assert_eq!(read_cues(&project, "out.srt", 0), expected);
}

#[test]
fn maths_in_captions_and_titles_becomes_unicode() {
    let scene = r#"
        stage { size: (32, 32), fps: 1, title: "On `\pi`" }
        scene s { title: "`x^2`"; script { say "So `\frac{1}{2} \neq x^{10}`."; wait 1s } }"#;
    for file in MOVIES.into_iter().chain(["out.srt", "out.vtt"]) {
        let project = render_project(scene, file, &[]);
        assert_eq!(read_cues(&project, file, 0), ["00.00-01.00 So ½ ≠ x¹⁰."], "{file}");
        if MOVIES.contains(&file) {
            assert_eq!(read_chapters(&project, file), ["0-1 x²"]);
            assert_eq!(
                run_ffprobe(&project, file, "-show_format")["format"]["tags"]["title"],
                "On π"
            );
        }
    }
}
