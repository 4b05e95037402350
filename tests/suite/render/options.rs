//! Every option of `canal render` changes the output of every format, or is a usage error.

use std::collections::BTreeMap;

use super::*;

/// A scene on which every option can have an effect.
const SCENE: &str = r#"
stage { size: (64, 48), fps: 4, theme: { background: #008800 }, captions: { font_size: 10 } }
languages en, de
machine m {
  var is_on: bool = false
  event toggle { key: A, takes: 250ms; is_on = not is_on }
}
scene first {
  rect { at: (if m.is_on then -20 else 20 * time, 10), size: (9, 9), fill: white }
  script { narrate { en "One" de "Eins" } audio { en "en.wav" de "de.wav" }; wait 0.1s }
}
scene second { script { say { en "Two" de "Zwei" }; wait 0.5s } }"#;

const OPTIONS: [&str; 18] = [
    "--scene=first",
    "--lang=de",
    "--languages=de",
    "--at=0.25",
    "--keys=A",
    "--size=32x32",
    "--fps=8",
    "--from=0.5",
    "--to=0.5",
    "--quality=draft",
    "--encoder=x264",
    "--burn-captions",
    "--no-captions",
    "--no-audio",
    "--transparent",
    "--theme=paper",
    "--sheet=3",
    "--notes",
];
/// The options that apply to the input or to the process, whatever the format.
const INPUT_OPTIONS: [&str; 7] =
    ["--no-cache", "--output", "--root", "--stdin", "--counterexample", "--no-voice", "--help"];

/// The contents of the output files, or `None` after a usage error that names `option`.
fn render_outputs(arguments: &str, option: Option<&str>) -> Option<BTreeMap<String, Vec<u8>>> {
    let project = TempProject::with_scene(SCENE);
    audio::write_tone(&project, "en.wav", 300.0, 0.1);
    audio::write_tone(&project, "de.wav", 500.0, 0.1);
    let arguments = Vec::from_iter(arguments.split(' ').chain(option));
    let run = run_render(&project, arguments[0], &arguments[1..]);
    if let Some(option) = option.filter(|_| run.code == Some(2)) {
        run.assert_failure(2, option.split('=').next().unwrap());
        return None;
    }
    run.expect_success();
    let names = safety::list_file_names(&project).into_iter();
    Some(names.map(|name| (name.clone(), std::fs::read(project.path(&name)).unwrap())).collect())
}

#[test]
fn every_option_changes_the_output_or_is_rejected() {
    let formats = [
        "a.mp4",
        "a.mov",
        "a.mov --transparent",
        "a.webm",
        "a.wav",
        "a.gif",
        "a.png",
        "%02d.png",
        "a.png --sheet=2 --size=256x96",
        "a.svg",
        "a.pdf",
        "a.vtt",
        "a.srt",
    ];
    let mut ignored = Vec::new();
    for format in formats {
        let baseline = render_outputs(format, None);
        assert!(baseline == render_outputs(format, None), "{format} is not deterministic");
        for option in OPTIONS {
            if render_outputs(format, Some(option)) == baseline {
                ignored.push(format!("{format} {option}"));
            }
        }
    }
    assert_eq!(ignored, [""; 0]);
}

#[test]
fn the_option_list_is_complete() {
    let help = TempProject::new().run_canal(&["render", "--help"]).expect_success();
    let lines = help.lines().filter(|line| line.trim_start().starts_with('-'));
    let names = lines.filter_map(|line| line.split([' ', '[']).find(|word| word.starts_with("--")));
    let is_tested = |name: &str| {
        OPTIONS.iter().chain(&INPUT_OPTIONS).any(|option| option.split('=').next() == Some(name))
    };
    assert_eq!(Vec::from_iter(names.filter(|name| !is_tested(name))), [""; 0]);
}
