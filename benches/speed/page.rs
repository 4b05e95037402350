//! Pages in headless Chromium: their size, the time to the first picture, and frames at 720p.

use crate::browser::Browser;
use crate::measure::{
    create_canal_command, get_gallery_path, measure_command, print_header, print_row,
};

/// Each scene, and two seconds in which it moves throughout.
const CASES: [(&str, f64); 3] = [("lock", 15.5), ("sort", 4.0), ("swarm", 1.0)];

/// Notes when pictures are put on the canvas, and how long each frame's script takes.
const PROBE: &str = "{
    window.pictures = [];
    window.costs = [];
    const put = CanvasRenderingContext2D.prototype.putImageData, request = requestAnimationFrame;
    CanvasRenderingContext2D.prototype.putImageData = function (...all) {
        put.apply(this, all);
        pictures.push(performance.now());
    };
    window.requestAnimationFrame = draw => request(time => {
        const start = performance.now();
        draw(time);
        costs.push(performance.now() - start);
    });
}";

pub fn run(case: &str) {
    if !cfg!(feature = "web") {
        return println!("This needs `--features web`, which scripts/bench gives.");
    }
    print_header(&["Scene", "Page", "Render", "First picture", "Frames a second", "Median frame"]);
    let directory = tempfile::tempdir().unwrap();
    for (name, start) in CASES.into_iter().filter(|(name, _)| name.contains(case)) {
        let (scene, page) = (get_gallery_path(name), directory.path().join("a.html"));
        let cost =
            measure_command(create_canal_command().arg("render").arg(scene).arg("-o").arg(&page));
        let mut browser = Browser::start();
        browser.add_init_script(PROBE);
        browser.open(&page);
        let first = browser.evaluate("pictures[0]").as_f64().unwrap();
        browser.resize_canvas(1280, 720);
        let frame_statistics = browser.evaluate(&format!(
            "canal.seek({start}); pictures = []; costs = [];
             new Promise(resolve => setTimeout(() => resolve([
                1000 * (pictures.length - 1) / (pictures.at(-1) - pictures[0]),
                costs.sort((a, b) => a - b)[costs.length >> 1],
             ]), 2000))"
        ));
        assert_eq!(browser.errors, [""; 0]);
        let [rate, frame]: [f64; 2] = serde_json::from_value(frame_statistics).unwrap();
        print_row(&[
            &name,
            &format!("{:.2} MB", page.metadata().unwrap().len() as f64 / 1e6),
            &format!("{:.2} s", cost.seconds),
            &format!("{first:.0} ms"),
            &format!("{rate:.0}"),
            &format!("{frame:.1} ms"),
        ]);
    }
}
