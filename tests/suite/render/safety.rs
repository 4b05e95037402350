//! Usage errors, special characters in paths, and failed renders.

use std::fs;
use std::time::Duration;

use super::*;

const OUTPUTS: [&str; 4] = ["out.mp4", "out.webm", "out.gif", "%04d.png"];

pub fn list_file_names(project: &TempProject) -> Vec<String> {
    let entries = fs::read_dir(project.path("")).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// Asserts that `run_failing_render` keeps an existing output and leaves no other file.
fn assert_output_unchanged(
    scene: &str,
    output: &str,
    run_failing_render: impl FnOnce(&TempProject),
) {
    let (project, existing) = (TempProject::with_scene(scene), output.replace("%04d", "0000"));
    project.write(&existing, "earlier");
    let before = list_file_names(&project);
    run_failing_render(&project);
    assert_eq!((list_file_names(&project), &*project.read(&existing)), (before, "earlier"));
}

#[test]
fn runtime_error_keeps_the_existing_output() {
    let scene =
        "stage { size: (32, 32) }\nscene s { duration: 2s; dot { at: ([0][floor(time)], 0) } }";
    for output in OUTPUTS {
        assert_output_unchanged(scene, output, |project| {
            run_render(project, output, &[]).assert_failure(1, "main.scene:2")
        });
    }
}

#[cfg(unix)]
#[test]
fn signal_keeps_the_existing_output() {
    let scene =
        "stage { size: (64, 64) }\nscene s { duration: 3600s; dot { at: polar(20, time) } }";
    for (output, signal) in OUTPUTS.into_iter().zip(["-INT", "-TERM", "-HUP", "-INT"]) {
        assert_output_unchanged(scene, output, |project| {
            let arguments = ["render", MAIN, "-o", output];
            let mut canal =
                project.command(env!("CARGO_BIN_EXE_canal"), &arguments).spawn().unwrap();
            while list_file_names(project).len() == 2 && canal.try_wait().unwrap().is_none() {
                std::thread::sleep(Duration::from_millis(5));
            }
            ProcessOutput::capture(
                &mut project.command("kill", &[signal, &canal.id().to_string()]),
            )
            .expect_success();
            assert_eq!(canal.wait().unwrap().code(), Some(130));
        });
    }
}

#[cfg(unix)]
#[test]
fn write_failure_keeps_the_existing_output() {
    // A file size limit simulates a full disk.
    let limited =
        r#"trap "" XFSZ; ulimit -f 1; exec "$0" render main.scene --size 960x640 -o "$1""#;
    for output in OUTPUTS {
        assert_output_unchanged(CROSSING, output, |project| {
            let mut shell =
                project.command("sh", &["-c", limited, env!("CARGO_BIN_EXE_canal"), output]);
            ProcessOutput::capture(&mut shell).assert_failure(1, "File too large");
        });
    }
}

#[test]
fn invalid_output_path_is_reported_in_every_format() {
    let project = TempProject::with_scene(CROSSING);
    for output in OUTPUTS.into_iter().chain(["out.mov", "out.png", "out.svg", "out.vtt", "out.srt"])
    {
        let first = output.replace("%04d", "0000");
        run_render(&project, &format!("nowhere/{output}"), &[])
            .assert_failure(1, &format!("`nowhere/{first}`: its directory does not exist"));
        fs::create_dir(project.path(&first)).unwrap();
        run_render(&project, output, &[])
            .assert_failure(1, &format!("`{first}`: it is not an ordinary file"));
        fs::remove_dir(project.path(&first)).unwrap();
    }
    assert_eq!(list_file_names(&project), [MAIN]);
}

#[test]
fn without_ffmpeg_only_webm_fails() {
    let project = TempProject::with_scene(CROSSING);
    let render = |options: &[&str]| {
        let mut canal = project.command(env!("CARGO_BIN_EXE_canal"), &["render", MAIN]);
        ProcessOutput::capture(canal.args(options).env("PATH", project.path("")))
    };
    render(&["-o", "out.webm"]).assert_failure(1, "install ffmpeg, or choose `mp4`");
    let run = render(&["-o", "out.mov", "--size", "4000x64"]);
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (Some(0), "", ""));
    assert_eq!(list_file_names(&project), [MAIN, "out.mov"]);
}

#[test]
fn special_characters_in_paths_are_literal() {
    let project = TempProject::new();
    project.write("-é 5%d/-a b.scene", CROSSING);
    for output in ["-é 5%d/http:%s.webm", "-y é.webm", "-o.mp4", "100%done.png"] {
        project.run_canal(&["render", "-o", output, "--", "-é 5%d/-a b.scene"]).expect_success();
        assert!(fs::metadata(project.path(output)).unwrap().len() > 100, "{output}");
    }
}

#[test]
fn inapplicable_options_are_usage_errors() {
    let cases: [(&str, &[&str], &str); 10] = [
        ("out.avi", &[], "mp4"),
        ("out.mp4", &["--at", "1s"], "`--at`"),
        ("out.png", &["--from", "1s"], "`--from`"),
        ("out.mp4", &["--sheet", "4"], "`--sheet`"),
        ("out.mp4", &["--transparent"], "`mov`"),
        ("out.mp4", &["--from", "0.5", "--to", "0.2"], "`--to`"),
        ("out.mp4", &["--from", "5s"], "1s"),
        ("out.mp4", &["--fps", "0"], "--fps"),
        ("out.png", &["--size", "16385x10"], "16,384"),
        ("out.png", &["--size", "0x10"], "--size"),
    ];
    let project = TempProject::with_scene(CROSSING);
    for (output, options, message) in cases {
        run_render(&project, output, options).assert_failure(2, message);
    }
    assert_eq!(list_file_names(&project), [MAIN]);
}

#[test]
fn without_ffmpeg_a_size_past_the_built_in_encoder_says_what_to_choose() {
    let project = TempProject::with_scene(CROSSING);
    let arguments = ["render", MAIN, "-o", "out.mp4", "--size", "4098x2304"];
    let mut canal = project.command(env!("CARGO_BIN_EXE_canal"), &arguments);
    ProcessOutput::capture(canal.env("PATH", project.path("")))
        .assert_failure(1, "install ffmpeg, or choose a `--size` within 4096x2304");
    assert_eq!(list_file_names(&project), [MAIN]);
}
