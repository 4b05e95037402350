//! Every scene of `tests/reference/*.scene`, rendered at 0.5 s and compared with its stored image.
//! `scripts/update-golden` rewrites the images that differ.

use std::{env, fs};

use image::RgbaImage;

use crate::support::{TempProject, get_project_path};

/// The largest difference of a channel, out of 255, that counts as antialiasing noise.
const CHANNEL_TOLERANCE: u8 = 8;
/// How many of an image's 57,600 pixels may exceed `CHANNEL_TOLERANCE`.
const MAX_DIFFERENT_PIXELS: usize = 10;

fn list_scenes(file_stem: &str) -> Vec<String> {
    let path = get_project_path(&format!("tests/reference/{file_stem}.scene"));
    let source = fs::read_to_string(path).unwrap();
    let names = source.lines().filter_map(|line| line.strip_prefix("scene ")?.split(' ').next());
    names.map(String::from).collect()
}

fn count_different_pixels(actual: &RgbaImage, expected: &RgbaImage) -> usize {
    assert_eq!(actual.dimensions(), expected.dimensions());
    let pairs = actual.pixels().zip(expected.pixels());
    pairs.filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > CHANNEL_TOLERANCE)).count()
}

fn compare_with_references(file_stem: &str) {
    let source = get_project_path(&format!("tests/reference/{file_stem}.scene"));
    let project = TempProject::new();
    let mut failures = Vec::new();
    for scene in list_scenes(file_stem) {
        let options = ["--scene", &scene, "--at", "0.5s", "--size", "320x180", "-o", "actual.png"];
        project
            .run_canal(&[&["render", source.to_str().unwrap()], &options[..]].concat())
            .expect_success();
        let actual = image::open(project.path("actual.png")).unwrap().into_rgba8();
        let expected_path = source.with_extension("").join(format!("{scene}.png"));
        let difference = image::open(&expected_path)
            .map(|expected| count_different_pixels(&actual, &expected.into_rgba8()));
        if matches!(difference, Ok(count) if count <= MAX_DIFFERENT_PIXELS) {
            continue;
        }
        if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            fs::copy(project.path("actual.png"), expected_path).unwrap();
        } else {
            let actual_path = expected_path.with_extension("new.png");
            actual.save(&actual_path).unwrap();
            failures.push(format!("{}: different pixels: {difference:?}", actual_path.display()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn elements_match_their_golden_images() {
    compare_with_references("elements");
}

#[test]
fn effects_match_their_golden_images() {
    compare_with_references("effects");
}

#[test]
fn paints_match_their_golden_images() {
    compare_with_references("paint");
}

#[test]
fn plots_match_their_golden_images() {
    compare_with_references("plots");
}

#[test]
fn pixel_art_matches_its_golden_image() {
    compare_with_references("pixel_art");
}

#[test]
fn themes_match_their_golden_images() {
    compare_with_references("theme_dark");
    compare_with_references("theme_paper");
}

#[test]
fn every_documented_element_has_a_scene() {
    let manual = fs::read_to_string(get_project_path("docs/reference.md")).unwrap();
    let section = manual.split("\n## ").find(|section| section.starts_with("Elements")).unwrap();
    let elements = section.lines().filter_map(|line| line.strip_prefix("### `")?.strip_suffix('`'));
    let mut expected: Vec<_> = elements.map(|name| format!("element_{name}")).collect();
    let mut actual = list_scenes("elements");
    expected.sort();
    actual.sort();
    assert_eq!(actual, expected);
}
