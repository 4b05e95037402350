//! Each page's examples, run from top to bottom in a directory of its own that also has `scenes/`.
//!
//! - A block with `file=NAME` after its language is saved under that name.
//! - A `scene` block must pass `canal check` in silence, or with `fails`, must not pass.
//! - Each `canal` line of an `sh` block must succeed, unless its comment says "exits with 1".
//!   If the page does not give the files that it names, only its options are checked.
//! - A `json output` block must be what the last of those lines printed.

use std::fs;

use super::{get_project_path, read_pages};
use crate::support::TempProject;

#[test]
fn every_example_works() {
    let (mut failures, mut checked) = (Vec::new(), 0);
    for (page, text) in read_pages() {
        let project = TempProject::new();
        for entry in fs::read_dir(get_project_path("scenes")).unwrap().flatten() {
            if let Ok(bytes) = fs::read(entry.path()) {
                project.write(&format!("scenes/{}", entry.file_name().display()), bytes);
            }
        }
        let mut last_output = String::new();
        for block in text.split("\n```").skip(1).step_by(2) {
            let (info, body) = block.split_once('\n').unwrap();
            let file = info.split(' ').find_map(|word| word.strip_prefix("file="));
            let file = file.unwrap_or("example.scene");
            project.write(file, format!("{body}\n"));
            let found = match info.split(' ').next() {
                Some("scene") => vec![check_scene(&project, file, info.ends_with(" fails"))],
                Some("sh") => body
                    .lines()
                    .map(|line| check_command(&project, line, &mut last_output))
                    .collect(),
                Some("json") if info.ends_with(" output") => {
                    let read = |text| serde_json::from_str::<serde_json::Value>(text).ok();
                    vec![
                        (read(body) != read(&last_output))
                            .then(|| format!("it printed {last_output}")),
                    ]
                }
                _ => continue,
            };
            checked += 1;
            failures
                .extend(found.into_iter().flatten().map(|it| format!("{}: {it}", page.display())));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(checked > 40, "only {checked} blocks were found");
}

fn check_scene(project: &TempProject, file: &str, should_fail: bool) -> Option<String> {
    let run = project.run_canal(&["check", file, "--format", "json"]);
    let is_right = match should_fail {
        true => run.code == Some(1),
        false => run.code == Some(0) && run.stdout.trim() == "[]",
    };
    (!is_right).then(|| format!("{}\n{}{}", project.read(file), run.stdout, run.stderr))
}

fn check_command(project: &TempProject, line: &str, last_output: &mut String) -> Option<String> {
    let command = line.strip_prefix("canal ")?.split(['#', '|', '>', '&']).next()?;
    let pieces = command.split(['"', '\'']).enumerate();
    let words = pieces.flat_map(|(index, piece)| match index % 2 {
        0 => piece.split_whitespace().collect(),
        _ => vec![piece],
    });
    let mut arguments = Vec::from_iter(words);
    let has_files = arguments[0] == "new"
        || arguments.iter().all(|it| !it.ends_with(".scene") || project.path(it).exists());
    // Movies are made tiny, so that this stays quick.
    let movies = [".mp4", ".mov", ".webm", ".gif", "d.png"];
    if arguments.iter().any(|word| movies.iter().any(|ending| word.ends_with(ending))) {
        for (option, value) in [("--size", "160x90"), ("--fps", "1")] {
            match arguments.iter().position(|&word| word == option) {
                Some(index) => arguments[index + 1] = value,
                None => arguments.extend([option, value]),
            }
        }
    }
    if arguments[0] == "render" && arguments.iter().any(|it| it.starts_with("scenes/")) {
        arguments.push("--no-voice");
    }
    let run = project.run_canal(&arguments);
    *last_output = run.stdout;
    let lacks_player = !cfg!(feature = "web") && arguments.iter().any(|it| it.ends_with(".html"));
    let expected = i32::from(!has_files || lacks_player || line.contains("exits with 1"));
    (run.code != Some(expected)).then(|| format!("`{line}` gave {:?}\n{}", run.code, run.stderr))
}
