//! The cell magic `%%canal`, in a real Jupyter kernel.

use std::path::Path;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::browser::Browser;
use crate::support::{ProcessOutput, TempProject};

/// The outputs of `cells` in a kernel whose working directory is `project`.
fn execute_cells<const N: usize>(project: &TempProject, cells: [&str; N]) -> [Value; N] {
    let root = env!("CARGO_MANIFEST_DIR");
    let driver = format!("{root}/tests/suite/page/notebook.py");
    let python = format!("{root}/target/jupyter/bin/python");
    let programs = Path::new(env!("CARGO_BIN_EXE_canal")).parent().unwrap();
    let home = TempProject::new();
    let mut command = project.command(&python, &[&driver, "%load_ext canal"]);
    command.args(cells).env("PYTHONPATH", format!("{root}/python")).env("PATH", programs);
    command.env("HOME", home.path("")).env("PYTHONDONTWRITEBYTECODE", "1");
    let outputs = ProcessOutput::capture(&mut command).expect_json();
    assert_eq!(outputs[0]["status"], "ok", "{}", outputs[0]);
    std::array::from_fn(|index| outputs[index + 1].clone())
}

fn get_text<'a>(output: &'a Value, kind: &str) -> &'a str {
    output[kind].as_str().unwrap()
}

/// Waits until the browser's viewport has more than 10,000 pixels of `colour`.
fn wait_for_colour(browser: &mut Browser, colour: [u8; 3]) {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        let screenshot = browser.send_command("Page.captureScreenshot", json!({}));
        let png = BASE64_STANDARD.decode(get_text(&screenshot, "data")).unwrap();
        let image = image::load_from_memory(&png).unwrap().into_rgb8();
        if image.pixels().filter(|pixel| pixel.0 == colour).count() > 10_000 {
            return;
        }
        assert!(Instant::now() < deadline, "no pixels of {colour:?}: {:?}", browser.errors);
    }
}

#[test]
fn a_cell_plays_with_files_from_the_working_directory() {
    let project = TempProject::new();
    project.write("data/size.json", r#"{ "radius": 200 }"#);
    // The disc appears only if the page plays, and the text must survive the `srcdoc` attribute.
    let cell = r#"%%canal --scene "second"
        let size = read_json("data/size.json")
        scene first { script { wait 1000s } }
        scene second {
          var r = 0
          circle { radius: r, fill: #12ab34 }
          text { content: "größer \"&amp; </iframe>", at: (0, 300) }
          script { wait 0.2s; r = size.radius; step 0.2s }
        }"#;
    let [output] = execute_cells(&project, [cell]);
    assert_eq!(output["status"], "ok", "{}", output["traceback"]);
    assert_eq!(std::fs::read_dir(project.path("")).unwrap().count(), 1, "the cell left a file");

    // `Browser::open` awaits `canal.ready`, which here exists only inside the frame.
    let frame = get_text(&output, "html");
    project.write("host.html", format!("<meta charset=utf-8><script>canal = 0</script>{frame}"));
    let mut browser = Browser::start();
    browser.open(&project.path("host.html"));
    wait_for_colour(&mut browser, [0x12, 0xab, 0x34]);
}

#[test]
fn a_cell_shows_diagnostics_with_its_own_line_numbers() {
    let [error, warning, option, quote] = execute_cells(
        &TempProject::new(),
        [
            "%%canal\nscene a {\n  circle { raduis: 80 }\n}",
            "%%canal\nlanguages en, de\nscene a { script { say { en \"Hi.\" } } }",
            "%%canal --fps 30\nscene a {}",
            "%%canal --scene 'a\nscene a {}",
        ],
    );
    for (output, expected) in [
        (&error, "cell.scene:3:12"),
        (&error, "did you mean `radius`?"),
        (&option, "`--fps` does not apply"),
        (&quote, "cannot parse the options"),
    ] {
        let traceback = get_text(output, "traceback");
        assert!(traceback.contains(expected) && !traceback.contains("Traceback"), "{traceback}");
        assert_eq!((get_text(output, "status"), get_text(output, "html")), ("error", ""));
    }
    assert!(get_text(&warning, "stderr").contains("warning"), "{}", warning["stderr"]);
    assert!(get_text(&warning, "html").starts_with("<iframe"));
}
