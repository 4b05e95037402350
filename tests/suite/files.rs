//! How every command handles unreadable and disallowed files.

use std::os::unix::fs::symlink;

use crate::support::{MAIN, ProcessOutput, TempProject};

const COMMANDS: [&[&str]; 5] =
    [&["check"], &["inspect"], &["render", "-o", "out.png"], &["machine"], &["fmt"]];

/// Creates paths that are not regular files, and returns the expected error for each.
fn create_non_regular_files() -> (TempProject, [(&'static str, &'static str); 4]) {
    let project = TempProject::new();
    project.write("directory/inside", "");
    ProcessOutput::capture(&mut project.command("mkfifo", &["pipe"])).expect_success();
    symlink("loop", project.path("loop")).unwrap();
    let cases = [
        ("missing", "there is no file `missing`"),
        ("directory", "`directory` is a directory"),
        ("pipe", "`pipe` is a pipe"),
        ("loop", "cannot read `loop`"),
    ];
    (project, cases)
}

#[test]
fn every_command_reports_a_non_regular_main_file() {
    let (project, cases) = create_non_regular_files();
    for (name, message) in cases.into_iter().chain([("/dev/zero", "`/dev/zero` is a pipe or")]) {
        for command in COMMANDS {
            project.run_canal(&[command, &[name]].concat()).assert_failure(1, message);
        }
        let mut player = project.command(env!("CARGO_BIN_EXE_canal-play"), &[name]);
        ProcessOutput::capture(player.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
            .assert_failure(1, message);
    }
}

/// Scenes that read `path` as a source, as an image and as a sprite.
fn scenes_reading(path: &str) -> [String; 3] {
    [
        format!("use \"{path}\"\nscene s {{}}"),
        format!("scene s {{ image {{ file: \"{path}\" }} }}"),
        format!("scene s {{ sprite {{ file: \"{path}\" }} }}"),
    ]
}

#[test]
fn non_regular_imports_and_images_are_reported() {
    let (project, cases) = create_non_regular_files();
    for (name, message) in cases {
        for scene in scenes_reading(name) {
            project.write(MAIN, scene);
            project.run_canal(&["check", MAIN]).assert_failure(1, message);
            project.run_canal(&["render", MAIN, "-o", "out.gif"]).assert_failure(1, message);
        }
    }
}

#[test]
fn paths_cannot_escape_the_scene_directory() {
    let project = TempProject::new();
    project.write("private/notes", "a secret");
    project.write("talk/parts/inside", "");
    symlink("../private/notes", project.path("talk/file")).unwrap();
    symlink("../private", project.path("talk/directory")).unwrap();
    let absolute = project.path("private/notes").display().to_string();
    for path in
        ["../private/notes", "parts/../../private/notes", "file", "directory/notes", &absolute]
    {
        for scene in scenes_reading(path) {
            project.write("talk/main.scene", scene);
            let output = project.run_canal(&["render", "talk/main.scene", "-o", "out.svg"]);
            assert!(!output.stderr.contains("secret"), "{}", output.stderr);
            output.assert_failure(1, "is outside the scene's directory");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn stdout_write_failure_is_an_error() {
    let project = TempProject::with_scene("machine m { states a; a -> a on e }\nscene s {   }");
    let commands: [&[&str]; 4] =
        [&["inspect"], &["machine"], &["check", "--format", "json"], &["fmt", "--check"]];
    for command in commands {
        let mut canal = project.command(env!("CARGO_BIN_EXE_canal"), command);
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        ProcessOutput::capture(canal.arg(MAIN).stdout(full))
            .assert_failure(1, "cannot write to standard output");
    }
}

#[test]
fn control_characters_in_names_are_escaped() {
    let project = TempProject::with_scene(r#"machine m { states a; a -> a on "go\u{1b}c" }"#);
    let output = project.run_canal(&["machine", MAIN, "--without", "goc"]);
    assert!(!output.stderr.contains('\u{1b}'), "{:?}", output.stderr);
    output.assert_failure(2, "go\u{241b}c");
}
