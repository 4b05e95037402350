//! The files in `scenes/`: all are clean, and the lectures' algorithms are right on other inputs.

mod convex_hull;
mod derivation;
mod graph_search;
mod lock;
mod machines;
mod plane;
mod point_location;
mod range_search;
mod short_examples;
mod short_lectures;
mod sweep_line;
mod triangulation;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{MAIN, TempProject, gallery_path};

fn get_scenes_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes")
}

fn list_scene_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> =
        paths.filter(|path| path.extension() == Some("scene".as_ref())).collect();
    files.sort();
    files
}

/// The variables at the end of a lecture whose `let input`, up to the next blank line, is replaced.
#[track_caller]
fn run_lecture(lecture: &str, input: &str) -> Value {
    let source = fs::read_to_string(gallery_path(lecture)).unwrap();
    let (before, rest) = source.split_once("\nlet input =").expect("a lecture has an input");
    let (_, after) = rest.split_once("\n\n").unwrap();
    let project = TempProject::with_scene(&format!("{before}\nlet input = {input}\n\n{after}"));
    for part in list_scene_files(&get_scenes_directory().join("parts")) {
        let name = format!("parts/{}", part.file_name().unwrap().display());
        project.write(&name, fs::read(part).unwrap());
    }
    let run = project.run_canal(&["inspect", MAIN, "--no-voice"]);
    assert_eq!(run.code, Some(0), "{lecture} on {input}:\n{}", run.stderr);
    run.expect_json()["vars"].take()
}

/// The output of `canal inspect` for `scenes/NAME.scene`, with estimated narration times.
#[track_caller]
fn inspect_gallery_scene(name: &str, options: &[&str]) -> Value {
    let path = gallery_path(name);
    TempProject::new()
        .run_canal(&[&["inspect", &path, "--no-voice"], options].concat())
        .expect_json()
}

fn iterate_array(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().unwrap().iter()
}

fn format_list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// Seeded numbers, from a linear congruential generator.
struct Lcg(u64);

impl Lcg {
    fn next_below(&mut self, limit: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as i64 % limit
    }
}

#[test]
fn every_file_passes_check_without_a_warning() {
    let files = list_scene_files(&get_scenes_directory());
    assert!(files.len() >= 15, "{files:?}");
    for file in files {
        let run =
            TempProject::new().run_canal(&["check", "--format", "json", file.to_str().unwrap()]);
        assert_eq!(run.stdout.trim(), "[]", "{}", file.display());
        run.expect_success();
    }
}

#[test]
fn every_file_is_listed_in_the_guide() {
    let docs = get_scenes_directory().with_file_name("docs");
    let page = fs::read_to_string(docs.join("gallery.md")).unwrap();
    for file in list_scene_files(&get_scenes_directory()) {
        let name = file.file_stem().unwrap().display();
        let image = format!("images/{name}.png");
        assert!(page.contains(&format!("scenes/{name}.scene")), "docs/gallery.md lacks {name}");
        assert!(page.contains(&image) && docs.join(&image).exists(), "no {image}");
    }
}
