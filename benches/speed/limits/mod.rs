//! How long each limit takes to give its error through each interface, with the address space
//! capped at 4 GB. Chromium does not start under such a cap, but a page cannot address more.

mod command_cases;

use std::fs;
use std::path::Path;
use std::time::Instant;

use self::command_cases::{FILE_CASES, SOURCE_CASES, build_scene};
use crate::browser::Browser;
use crate::client::Client;
use crate::harness::WindowHarness;
use crate::measure::{create_canal_command, measure_command, print_header, print_row};

const FILE: &str = "own/main.scene";

/// `inspect` paints nothing, so it does not meet this limit.
const PAINTING: &str = "work in painting";

/// A name, words of the error, and a file that passes the limit. It does so when `GO` is true,
/// and its script starts with `WAIT`.
type Case = (&'static str, &'static str, fn() -> String);

const CASES: &[Case] = &[
    ("source size", "32 MiB", || "// padding\n".repeat(3_100_000)),
    ("nesting", "200", || format!("let a = {}", "(".repeat(100_000))),
    ("call depth", "call depth", || {
        "fn f(n) = f(n) + 1\nscene s { dot { radius: if GO then f(0) else 1 } }".into()
    }),
    ("work in a script", "limit on work", || {
        build_script_scene("var n = 0", "while GO { n += 1 }")
    }),
    ("work in steps", "limit on", || {
        build_script_scene("var n = 0", "while GO { n += 1; step 0s }")
    }),
    ("work in a frame", "limit on work", || {
        "fn f(n) = if n < 2 then n else f(n - 1) + f(n - 2)
         scene s { dot { radius: f(if GO then 99 else 1) } }"
            .into()
    }),
    ("work in texts", "limit on", || {
        build_script_scene("var t = \"\"", "while GO { t = \"{random(len(t))}\" }")
    }),
    (PAINTING, "limit on work", || {
        "scene s { for i in 0..500000 { rect { size: 2000, fill: #f008 } } }".into()
    }),
    ("branches", "limit on", || {
        let split = "proc p(n) { if n > 0 { together { p(n - 1); p(n - 1) } } else { wait 1s } }";
        build_script_scene(split, "if GO { p(60) }")
    }),
    ("list", "20 million", || build_script_scene("var xs = [0]", "while GO { xs = xs + xs }")),
    ("text", "20 million", || build_script_scene("var t = \"a\"", "while GO { t += t }")),
    ("memory", "limit on memory", || {
        build_script_scene("var xs = []", "while GO { push(xs, reverse(0..1e7)) }")
    }),
    ("elements", "1 million", || {
        "scene s { if GO { for i in 0..inf { circle { at: (i, 0) } } } }".into()
    }),
    ("stage", "16384", || "stage { size: (20000, 10) }\nscene s {}".into()),
    ("scene length", "24 hours", || build_script_scene("", "while GO { wait 1s }")),
    ("files", "outside", || "use \"../elsewhere.scene\"\nscene s {}".into()),
];

/// Only a viewer's key passes the limit: a movie takes the other way past the `await`.
const TRIGGER: &str = "
machine m {
  var on: bool = false; var go: bool = false
  event pass { on = true }
  event start { key: G; on = true; go = true }
}";

fn build_script_scene(declarations: &str, statements: &str) -> String {
    format!("scene s {{ {declarations}\nscript {{ WAIT\n{statements} }} }}")
}

pub fn run(case: &str) {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    fs::create_dir(directory.join("own")).unwrap();
    fs::write(directory.join("elsewhere.scene"), "").unwrap();
    print_header(&[
        "Limit",
        "check",
        "inspect",
        "render",
        "Editor",
        "Window",
        "A key in it",
        "In a page",
    ]);
    for (name, expected_message, file) in CASES.iter().filter(|(name, ..)| name.contains(case)) {
        let text = file();
        let immediate_source = text.replace("GO", "true").replace("WAIT", "");
        fs::write(directory.join(FILE), &immediate_source).unwrap();
        let mut cells = vec![name.to_string()];
        for arguments in ["check FILE", "inspect FILE", "render FILE -o out.mp4"] {
            let applies = !(arguments == "inspect FILE" && *name == PAINTING);
            cells.push(if applies {
                measure_command_error(directory, arguments, expected_message)
            } else {
                String::new()
            });
        }
        cells.extend([
            measure_editor_error(directory, &immediate_source, expected_message),
            measure_window_error(directory, None, expected_message),
        ]);
        if text.contains("GO") {
            let key_triggered_source =
                text.replace("GO", "m.go").replace("WAIT", "await m.on") + TRIGGER;
            fs::write(directory.join(FILE), key_triggered_source).unwrap();
            cells.extend([
                measure_window_error(directory, Some("g"), expected_message),
                measure_page_error(directory, expected_message),
            ]);
        }
        cells.resize(8, String::new());
        print_row(&Vec::from_iter(cells.iter().map(|cell| cell as _)));
    }
    run_command_cases(directory, case);
}

fn run_command_cases(directory: &Path, case: &str) {
    print_header(&["Limit", "Command", "Time"]);
    let measure_case = |name: &str, arguments: &str, expected_message: &str, source: String| {
        fs::write(directory.join(FILE), source).unwrap();
        let time = measure_command_error(directory, arguments, expected_message);
        print_row(&[&name, &arguments, &time]);
    };
    for (name, arguments, expected_message, build_source) in SOURCE_CASES {
        if name.contains(case) {
            measure_case(name, arguments, expected_message, build_source());
        }
    }
    for (name, expected_message, entry, path, build_contents) in FILE_CASES {
        if name.contains(case) {
            fs::write(directory.join(FILE).with_file_name(path), build_contents()).unwrap();
            let source = build_scene(&entry.replace("FILE", path));
            measure_case(name, "check FILE", expected_message, source);
        }
    }
}

/// The programs that this starts have the cap.
fn run_with_memory_limit<T>(start: impl FnOnce() -> T) -> T {
    let mut old = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the pointer is to a whole `rlimit`.
    assert_eq!(unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut old) }, 0);
    // SAFETY: the same.
    let set = |limit| assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
    set(libc::rlimit { rlim_cur: 4_000_000_000, ..old });
    let started = start();
    set(old);
    started
}

fn format_elapsed(start: Instant) -> String {
    format!("{:.2} s", start.elapsed().as_secs_f64())
}

fn measure_command_error(directory: &Path, arguments: &str, expected_message: &str) -> String {
    let (mut command, start) = (create_canal_command(), Instant::now());
    command.args(arguments.replace("FILE", FILE).split(' ')).current_dir(directory);
    let output = run_with_memory_limit(|| command.output().unwrap());
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && stderr.contains(expected_message),
        "{}\n{stderr}",
        output.status
    );
    format_elapsed(start)
}

fn measure_editor_error(directory: &Path, text: &str, expected_message: &str) -> String {
    let uri = &format!("file://{}", directory.join(FILE).display());
    let (mut client, start) = (run_with_memory_limit(|| Client::start(None)), Instant::now());
    client.open(uri, text);
    client.wait_for_diagnostics(uri, |list| {
        list["diagnostics"].to_string().contains(expected_message)
    });
    let time = format_elapsed(start);
    assert_eq!(client.shutdown(), Some(0));
    time
}

fn measure_window_error(directory: &Path, key: Option<&str>, expected_message: &str) -> String {
    let (mut window, mut start) = (WindowHarness::new(1280, 720), Instant::now());
    run_with_memory_limit(|| window.start_player(directory, &[FILE], &[]));
    window.focus_window();
    if let Some(key) = key {
        start = Instant::now();
        window.run_xdotool(&format!("key {key}"));
    }
    window.wait_until(expected_message, |window| {
        window.read_stderr().contains(expected_message) || window.exit_code().is_some()
    });
    let time = format_elapsed(start);
    window.run_xdotool("key Escape");
    window.wait_until("it has ended well", |window| window.exit_code() == Some(0));
    assert!(window.read_stderr().contains(expected_message));
    time
}

fn measure_page_error(directory: &Path, expected_message: &str) -> String {
    measure_command(
        create_canal_command().current_dir(directory).args(["render", FILE, "-o", "a.html"]),
    );
    let mut browser = Browser::start();
    browser.open(&directory.join("a.html"));
    let start = Instant::now();
    browser.evaluate("canal.press('G')");
    browser.wait_until(&format!(
        "document.getElementById('error').textContent.includes({expected_message:?})"
    ));
    format_elapsed(start)
}
