//! What all of `canal`'s commands share.

use std::path::Path;

use crate::support::{ProcessOutput, TempProject};

#[test]
fn wrong_usage_exits_with_2() {
    TempProject::new().run_canal(&["completions", "basic"]).assert_failure(2, "possible values");
    TempProject::new().run_canal(&[]).assert_failure(2, "Examples:");
}

/// Each shell loads the script as it does once that is installed, and completes one word.
#[cfg(unix)]
#[test]
fn completions_serve_both_programs() {
    let bash = r#"source "./$0"; COMP_WORDS=("$0" "$1") COMP_CWORD=1
        read -ra rule < <(complete -p "$0"); "${rule[-2]}" "$0" "$1" "$0"; echo "${COMPREPLY[@]}""#;
    let fish = "set fish_complete_path $PWD; complete -C \"$argv\"";
    // Outside the line editor, what would be offered is printed.
    let zsh = r#"fpath=($PWD $fpath); autoload compinit; compinit -u -D
        _arguments() { print -l -- "$@" }; service=$0; $_comps[$0]"#;
    // Fish completes only programs that it can find.
    let programs = Path::new(env!("CARGO_BIN_EXE_canal")).parent().unwrap().display();
    let path = format!("{programs}:{}", std::env::var("PATH").unwrap());
    for (shell, files, options) in [
        ("bash", &["canal", "canal-play"][..], &["-c", bash][..]),
        ("fish", &["canal.fish", "canal-play.fish"], &["--no-config", "-c", fish, "--"]),
        ("zsh", &["_canal"], &["-fc", zsh]),
    ] {
        let project = TempProject::new();
        let script = project.run_canal(&["completions", shell]).expect_success();
        files.iter().for_each(|file| project.write(file, &script));
        let offers = |words: [&str; 2]| {
            let mut shell = project.command(shell, &[options, &words].concat());
            ProcessOutput::capture(shell.env("PATH", &path).env("HOME", project.path(""))).stdout
        };
        let (player, canal) = (offers(["canal-play", "--"]), offers(["canal", "--"]));
        assert!(player.contains("--fullscreen"), "{shell}: {player}");
        assert!(canal.contains("--version") && !canal.contains("--fullscreen"), "{shell}: {canal}");
    }
}

#[test]
fn powershell_gets_both_programs_and_its_imports_once() {
    let script = TempProject::new().run_canal(&["completions", "powershell"]).expect_success();
    let (_, rest) = script.split_once("-CommandName 'canal-play'").unwrap();
    assert!(rest.contains("-CommandName 'canal'") && !rest.contains("\nusing "), "{script}");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    for arguments in [&["completions", "bash"][..], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let project = TempProject::new();
        let run = ProcessOutput::capture(
            project.command(env!("CARGO_BIN_EXE_canal"), arguments).stdout(writer),
        );
        assert_eq!((run.code, &*run.stderr), (Some(0), ""));
    }
}

#[test]
fn stdin_replaces_the_file_whose_path_locates_the_others() {
    let project = TempProject::new();
    project.write("talk/data.json", "7");
    project.write("outside.json", "8");
    let run_with_input = |source: &str, arguments: &[&str]| {
        project.write("input.txt", source);
        let mut command = project.command(env!("CARGO_BIN_EXE_canal"), arguments);
        let input = std::fs::File::open(project.path("input.txt")).unwrap();
        ProcessOutput::capture(command.args(["talk/absent.scene", "--stdin"]).stdin(input))
    };
    let source = r#"languages en, de
        let n = read_json("data.json")
        scene a { script { say { en "Count {n}" de "Anzahl {n}" }; wait 1s } }"#;
    run_with_input(source, &["render", "-o", "{lang}.srt"]).expect_success();
    assert!(
        project.read("en.srt").contains("Count 7") && project.read("de.srt").contains("Anzahl 7")
    );
    run_with_input(&source.replace("data.json", "../outside.json"), &["inspect"])
        .assert_failure(1, "outside the scene's directory");
    run_with_input("scene a { cirle {} }", &["inspect"]).assert_failure(1, "absent.scene:1:11");
}
