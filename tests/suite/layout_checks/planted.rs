//! The faults of `tests/layout/planted.txt`, in the gallery's scenes.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{check_project, get_cases_directory};
use crate::support::{MAIN, TempProject, flatten_numbers};

/// No code has more faults than this, so two of one code never change the same text.
const HOST_COUNT: usize = 10;

/// A gallery file, and a text that is visible at the end of its last scene.
struct Host {
    project: TempProject,
    source: String,
    scene: String,
    target: String,
    centre: [f64; 2],
}

fn copy_directory(from: &Path, project: &TempProject, prefix: &str) {
    for path in list_entries(from) {
        let name = format!("{prefix}{}", path.file_name().unwrap().display());
        match path.is_dir() {
            true => copy_directory(&path, project, &format!("{name}/")),
            false => project.write(&name, fs::read(path).unwrap()),
        }
    }
}

fn list_entries(directory: &Path) -> Vec<PathBuf> {
    fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// `None` if the file has no suitable text, if its stage is not what `inspect` describes, or if it
/// has a trace, which is slow to check without optimisation.
fn create_host(path: &Path) -> Option<Host> {
    let source = fs::read_to_string(path).unwrap();
    if ["camera", "pixel_art", "trace"].iter().any(|word| source.contains(word)) {
        return None;
    }
    let heading = source.lines().rev().find_map(|line| line.trim_start().strip_prefix("scene "))?;
    let scene = heading.split(' ').next()?.to_owned();
    // A heading may show the scene's name, so this one is as long as that of a planted fault.
    let project =
        TempProject::with_scene(&format!("{source}\nscene planted_0 continues {scene} {{}}"));
    copy_directory(path.parent()?, &project, "");
    let state = project.run_canal(&["inspect", MAIN, "--no-voice"]).expect_json();
    let texts = state["elements"].as_object()?.iter().filter(|(path, element)| {
        let is_long = element["content"].as_str().is_some_and(|content| content.len() >= 8);
        // The centre of several lines may lie between two of them.
        let is_one_line =
            matches!(flatten_numbers(&element["bounds"])[..], [_, y0, _, y1] if y1 - y0 < 60.0);
        is_long && is_one_line && element["opacity"] == 1.0 && !path.contains('[')
    });
    let (target, element) =
        texts.max_by_key(|(_, element)| element["content"].to_string().len())?;
    let [left, bottom, right, top] = flatten_numbers(&element["bounds"]).try_into().ok()?;
    let centre = [left.midpoint(right), bottom.midpoint(top)];
    Some(Host { project, source, scene, target: target.clone(), centre })
}

#[test]
fn check_finds_at_least_48_of_50_planted_faults() {
    let list = fs::read_to_string(get_cases_directory().join("planted.txt")).unwrap();
    let faults = Vec::from_iter(
        list.lines().filter(|it| !it.starts_with('#')).map(|it| it.split_once(" | ").unwrap()),
    );
    assert_eq!((faults.len(), BTreeSet::from_iter(faults.iter().map(|it| it.0)).len()), (50, 8));

    // The shortest files are the quickest to check.
    let mut paths = list_entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("scenes"));
    paths.retain(|path| path.extension() == Some("scene".as_ref()));
    paths.sort_by_key(|path| (path.metadata().unwrap().len(), path.clone()));
    let hosts = Vec::from_iter(paths.iter().filter_map(|path| create_host(path)).take(HOST_COUNT));
    assert_eq!(hosts.len(), HOST_COUNT);

    let mut missed = Vec::new();
    for (host_index, Host { project, mut source, scene, target, centre }) in
        hosts.into_iter().enumerate()
    {
        let planted = faults.iter().enumerate().skip(host_index).step_by(HOST_COUNT);
        for (index, (_, entries)) in planted.clone() {
            let entries = entries.replace("(X", &format!("({:.0}", centre[0]));
            let entries =
                entries.replace(", Y", &format!(", {:.0}", centre[1])).replace("TARGET", &target);
            source += &format!("\nscene planted_{index} continues {scene} {{ {entries} }}\n");
        }
        project.write(MAIN, source);
        let warnings = check_project(&project);
        for (index, (code, entries)) in planted {
            let name = format!("planted_{index}");
            if !warnings.iter().any(|it| it["code"] == *code && it["scene"] == *name) {
                missed.push(format!("{code} after `{scene}`: {entries}"));
            }
        }
    }
    println!("missed: {missed:#?}");
    assert!(missed.len() <= 2, "{missed:#?}");
}
