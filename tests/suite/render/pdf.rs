//! PDF slides, read back with poppler.

use std::fs;
use std::path::Path;

use image::RgbImage;
use image::imageops::thumbnail;

use crate::support::{MAIN, ProcessOutput, TempProject};

/// The renderers antialias differently, so pixels are compared as the means of blocks of this side.
const BLOCK_SIDE: u32 = 8;
const CHANNEL_TOLERANCE: u8 = 24;
const MAX_DIFFERENT_SHARE: f64 = 0.005;

const TALK: &str = r#"
stage { title: "Talk" }
languages en, de
act first_part {
  scene opening {
    title: { en "Opening" de "Anfang" }
    text a { content: { en "An efficient \textbf{office} -> here" de "Größe \textit{zählt}" } }
    math b { content: `x^2 + y`, at: (0, -100) }
    script {
      note "Ask the class."
      pause
      narrate { en "A formula follows." de "Eine Formel folgt." } { show b }
      say none
      pause
    }
  }
}
scene closing { enter: fade; text { content: "Thanks" }; script { pause } }
"#;

fn run_poppler(project: &TempProject, program: &str, arguments: &[&str]) -> String {
    ProcessOutput::capture(&mut project.command(program, arguments)).expect_success()
}

/// The text of each page, with single spaces.
fn extract_pages(project: &TempProject, scene: &str, options: &[&str]) -> Vec<String> {
    project
        .run_canal(&[&["render", scene, "-o", "out.pdf", "--no-voice"], options].concat())
        .expect_success();
    let text = run_poppler(project, "pdftotext", &["-raw", "out.pdf", "-"]);
    text.split_terminator('\u{c}')
        .map(|page| Vec::from_iter(page.split_whitespace()).join(" "))
        .collect()
}

/// Compares the last of the `page_count` pages of `out.pdf` with the final frame as a PNG.
fn assert_matches_png(project: &TempProject, scene: &str, options: &[&str], page_count: usize) {
    project
        .run_canal(&[&["render", scene, "-o", "out.png", "--no-voice"], options].concat())
        .expect_success();
    let page = page_count.to_string();
    run_poppler(
        project,
        "pdftoppm",
        &["-r", "96", "-f", &page, "-singlefile", "-png", "out.pdf", "page"],
    );
    let read_blocks = |name: &str| -> RgbImage {
        let image = image::open(project.path(name)).unwrap().into_rgb8();
        thumbnail(&image, image.width() / BLOCK_SIDE, image.height() / BLOCK_SIDE)
    };
    let (actual, expected) = (read_blocks("page.png"), read_blocks("out.png"));
    assert_eq!(actual.dimensions(), expected.dimensions());
    let pairs = actual.pixels().zip(expected.pixels());
    let different = pairs.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > CHANNEL_TOLERANCE));
    let share = different.count() as f64 / expected.pixels().len() as f64;
    assert!(share <= MAX_DIFFERENT_SHARE, "{scene} {options:?}: {share}");
}

#[test]
fn each_stop_is_a_page_unless_it_repeats() {
    let project = TempProject::with_scene(TALK);
    let pages = extract_pages(&project, MAIN, &[]);
    assert_eq!(pages.len(), 3, "{pages:?}");
    assert_eq!([&pages[0], &pages[2]], ["An efficient office -> here", "Thanks"]);
    assert!(pages[1].replace(' ', "").ends_with("x2+y"), "{pages:?}");
    let outline = run_poppler(&project, "pdftohtml", &["-xml", "-stdout", "-i", "out.pdf"]);
    for bookmark in [r#"page="1">first part<"#, r#"page="1">Opening<"#, r#"page="3">closing<"#] {
        assert!(outline.contains(bookmark), "{outline}");
    }
    assert_eq!(extract_pages(&project, MAIN, &["--lang", "de"])[0], "Größe zählt");
}

#[test]
fn notes_and_narration_are_printed_only_on_request() {
    let project = TempProject::with_scene(TALK);
    assert!(!extract_pages(&project, MAIN, &[]).concat().contains("Ask"));
    let pages = extract_pages(&project, MAIN, &["--notes", "--lang", "de"]);
    assert_eq!(pages[0], "Größe zählt Ask the class.");
    assert!(pages[1].ends_with("Eine Formel folgt. Ask the class."), "{pages:?}");
    project
        .run_canal(&["render", MAIN, "-o", "a.png", "--notes"])
        .assert_failure(2, "only a `pdf`");
}

#[test]
fn paints_effects_images_and_scripts_match_the_png() {
    let project = TempProject::with_scene(
        r#"stage { size: (640, 360), background: linear_gradient([ivory, lightblue], 90deg) }
        scene s {
          grid {
            columns: 4
            circle { fill: radial_gradient([gold, crimson]), shadow: true }
            rect { size: 90, stroke: teal, thickness: 10, dash: [20, 12], glow: 8 }
            group { opacity: 0.5; circle { fill: navy }; rect { size: 60, fill: red, at: (30, 30) } }
            image { file: "photo.jpg" }
            text { content: "Wide", font_size: 60, fill: linear_gradient([red, blue]), rotate: 20deg }
            text { content: "中文 🙂", font_size: 44 }
            text { content: "مرحبا", font_size: 44 }
          }
        }"#,
    );
    let photo = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference/quadrants.jpg");
    project.write("photo.jpg", fs::read(photo).unwrap());
    assert!(extract_pages(&project, MAIN, &[])[0].contains("中文"));
    assert_matches_png(&project, MAIN, &[], 1);
}

#[test]
fn every_gallery_scene_matches_its_png_and_has_its_caption_in_each_language() {
    let project = TempProject::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes")).unwrap() {
        let path = entry.unwrap().path();
        let Ok(source) = fs::read_to_string(&path) else { continue };
        let scene = path.to_str().filter(|name| name.ends_with(".scene"));
        let Some(scene) = scene else { continue };
        let declared = source.lines().find_map(|line| line.strip_prefix("languages "));
        for (index, language) in declared.unwrap_or("en").split(", ").enumerate() {
            let options = ["--lang", language];
            let pages = extract_pages(&project, scene, &options);
            if index == 0 {
                assert_matches_png(&project, scene, &options, pages.len());
            }
            let state = project.run_canal(&[
                "inspect",
                scene,
                "--no-voice",
                "--lang",
                language,
                "--at",
                "23:00:00",
            ]);
            let caption = state.expect_json()["caption"].take();
            // Maths stands between backticks.
            let words = caption
                .as_str()
                .unwrap_or("")
                .split('`')
                .step_by(2)
                .flat_map(str::split_whitespace);
            for word in words {
                assert!(pages.last().unwrap().contains(word), "{scene}: no `{word}` in {pages:?}");
            }
        }
    }
}
