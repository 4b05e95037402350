//! How soon the real language server answers a keystroke.

use std::fmt::Write;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::client::Client;
use crate::measure::{print_header, print_row};

const URI: &str = "untitled:long.scene";
const KEYSTROKES: i32 = 21;

/// A file of so many lines. The last but two, in its last script, is blank.
fn generate_source(lines: usize, is_slow: bool) -> String {
    let mut text = String::from("languages en, de\n");
    let mut n = 0;
    while text.lines().count() + 40 < lines {
        n += 1;
        let _ = write!(
            text,
            r#"// The gate of lock {n}.
machine gate{n} {{
  var leaf: shut | ajar = shut
  event open {{ key: O, takes: 1s; require leaf == shut else "It is open."; leaf = ajar }}
  possible way_in: leaf == ajar
}}
fn height{n}(v) = v * 20 + {n} mod 7
component Bar{n}(value, colour = steelblue) {{
  rect body {{ size: (30, height{n}(value)), anchor: bottom, fill: colour }}
  text {{ content: "{{value:.1}}", at: (0, -20), font_size: 18 }}
}}
scene part{n} {{
  var values = [3, 1, 4, 5, 9]
  for i, v in values key v {{
    Bar{n} bar {{ at: (i * 40 - 100, 0), value: v }}
  }}
  circle lamp {{ at: (0, 250), fill: if gate{n}.leaf == ajar then #2e8b57 else tomato }}
  script {{
    say {{ en "Part {n}" de "Teil {n}" }}
    swap(values[0], values[1])
    step 0.3s
    send gate{n}.open
  }}
}}
"#
        );
    }
    text += &"\n".repeat(lines - 6 - text.lines().count());
    let first = if is_slow { "while true { x += 1 }" } else { "x += 1" };
    text + &format!("scene last {{ var x = 0\n  script {{\n    {first}\n\n  }}\n}}\n")
}

pub fn run(case: &str) {
    print_header(&["Lines", "Script", "Completion: median, worst", "Diagnostics: median, worst"]);
    for lines in [2_000, 20_000].into_iter().filter(|lines| lines.to_string().contains(case)) {
        for is_slow in [false, true] {
            let [completion, diagnostics] = measure_typing(lines, is_slow).map(|mut times| {
                times.sort_by(f64::total_cmp);
                format!("{:.1} ms, {:.1} ms", times[times.len() / 2], times[times.len() - 1])
            });
            print_row(&[
                &lines,
                &if is_slow { "endless" } else { "quick" },
                &completion,
                &diagnostics,
            ]);
        }
    }
}

/// Types a statement with an error while the full check of the text before it is under way, and
/// asks for every name in scope at once. Both times count from the edit.
fn measure_typing(lines: usize, is_slow: bool) -> [Vec<f64>; 2] {
    let mut client = Client::start(None);
    client.open(URI, &generate_source(lines, is_slow));
    let position_at = |character: usize| json!({ "line": lines - 3, "character": character });
    let line = |text: &str| json!([{ "range": { "start": position_at(0), "end": position_at(99) }, "text": text }]);
    let mut times = [Vec::new(), Vec::new()];
    for version in (0..KEYSTROKES).map(|keystroke| 2 * keystroke) {
        assert_eq!(client.wait_for_diagnostics(URI, |list| list["version"] == version), json!([]));
        sleep(Duration::from_millis(400));
        let start = Instant::now();
        client.change(URI, version + 1, line("x = he7"));
        let parameters = json!({ "textDocument": { "uri": URI }, "position": position_at(7) });
        let completions = client.request("textDocument/completion", parameters).unwrap();
        times[0].push(start.elapsed().as_secs_f64() * 1e3);
        let published_diagnostics =
            client.wait_for_diagnostics(URI, |list| list["version"] == version + 1);
        times[1].push(start.elapsed().as_secs_f64() * 1e3);
        assert!(
            completions["items"].as_array().unwrap().iter().any(|item| item["label"] == "height7")
        );
        assert_eq!(published_diagnostics[0]["range"]["start"], position_at(4));
        client.change(URI, version + 2, line(""));
    }
    assert_eq!(client.shutdown(), Some(0));
    times
}
