//! The site's playground in headless Chromium: the time from a key to the changed picture.

use crate::browser::Browser;
use crate::measure::{compute_median, get_project_path, print_header, print_row};
use crate::site_harness::{PREVIEW, insert_text, open_playground, replace_source};

/// Each example, and its file.
const CASES: [(&str, &str); 4] = [
    ("starter", "site/starter.scene"),
    ("lock", "scenes/lock.scene"),
    ("kd_tree", "scenes/kd_tree.scene"),
    ("tangent_plane", "scenes/tangent_plane.scene"),
];
const EDIT_COUNT: usize = 30;
const TARGET_MILLISECONDS: f64 = 100.0;

/// Covers the centre of the stage, in a colour that each `+1` at the end of the file inverts.
const PROBE_ELEMENT: &str = "\nrect { size: (40, 40), layer: 999, fixed: true, fill: if probe mod 2 == 0 then #000 else #fff }\n";

/// Records the time from each input event to the start of the first browser frame after the
/// probe's pixel has changed, which is the frame that displays it.
const RECORDER: &str = "
    window.latencies = [];
    let inputTime, expectsWhite = true;
    const context = frame.picture.getContext('2d'), put = context.putImageData;
    addEventListener('beforeinput', event => { inputTime = event.timeStamp; expectsWhite = !expectsWhite }, true);
    context.putImageData = function (image, ...rest) {
        put.call(this, image, ...rest);
        const isWhite = image.data[4 * ((image.height >> 1) * image.width + (image.width >> 1))] > 127;
        if (inputTime === undefined || isWhite != expectsWhite) return;
        const start = inputTime;
        inputTime = undefined;
        requestAnimationFrame(() => latencies.push(performance.now() - start));
    };";

pub fn run(case: &str) {
    if !cfg!(feature = "web") {
        return println!("This needs `--features web`, which scripts/bench gives.");
    }
    print_header(&[
        "Scene",
        "Lines",
        "First picture",
        "Median edit",
        "Slowest edit",
        "Within 100 ms",
    ]);
    for (name, path) in CASES.into_iter().filter(|(name, _)| name.contains(case)) {
        let source = std::fs::read_to_string(get_project_path(path)).unwrap();
        let browser = &mut Browser::start();
        browser.add_init_script(
            "const put = CanvasRenderingContext2D.prototype.putImageData;
             CanvasRenderingContext2D.prototype.putImageData = function (...all) {
                 put.apply(this, all);
                 top.firstPictureTime ??= top.performance.now();
             }",
        );
        open_playground(browser, &format!("#example={name}"));
        browser.wait_until("window.firstPictureTime > 0");
        let first_picture = browser.evaluate("firstPictureTime").as_f64().unwrap();
        let latencies = measure_edits(browser, &source);
        assert_eq!(browser.errors, [""; 0]);
        let within_count = latencies.iter().filter(|&&it| it <= TARGET_MILLISECONDS).count();
        print_row(&[
            &name,
            &source.lines().count(),
            &format!("{first_picture:.0} ms"),
            &format!("{:.0} ms", compute_median(latencies.iter().copied())),
            &format!("{:.0} ms", latencies.iter().copied().fold(0.0, f64::max)),
            &format!("{within_count} of {EDIT_COUNT}"),
        ]);
    }
}

/// The latency of each edit in milliseconds, while the scene plays.
fn measure_edits(browser: &mut Browser, source: &str) -> Vec<f64> {
    let add_probe = |line: &str| match line.trim_start().starts_with("scene ")
        && !line.contains(" continues ")
    {
        true => line.replacen('{', &format!("{{{PROBE_ELEMENT}"), 1),
        false => line.into(),
    };
    let source = String::from_iter(source.split_inclusive('\n').map(add_probe));
    browser.evaluate(&format!("const frame = {PREVIEW}; {RECORDER}"));
    replace_source(browser, &format!("{source}\nlet probe = 0"));
    browser.wait_until("latencies.length > 0");
    browser.evaluate(&format!("latencies = []; {PREVIEW}.restart.click()"));
    for index in 0..EDIT_COUNT {
        // A pause after every fifth key lets the full check start, which the next key interrupts.
        std::thread::sleep(std::time::Duration::from_millis(if index % 5 == 0 {
            400
        } else {
            100
        }));
        insert_text(browser, "+1");
        browser.wait_until(&format!("latencies.length > {index}"));
    }
    serde_json::from_value(browser.evaluate("latencies")).unwrap()
}
