//! Every benchmark. `scripts/bench [TOPIC[/CASE]]` installs the peers and runs it.

#[path = "../../tests/suite/page/browser.rs"]
mod browser;
#[path = "../../tests/suite/lsp/client.rs"]
mod client;
mod editor;
#[path = "../../tests/suite/window/harness.rs"]
#[expect(dead_code, reason = "the tests use more of the harness")]
mod harness;
mod hour;
mod inputs;
mod interfaces;
mod limits;
mod machines;
mod measure;
mod movie;
mod page;
mod photos;
mod playback;
mod playground;
mod raster;
mod rerender;
mod scaling;
mod scripts;
#[path = "../../tests/suite/page/site_harness.rs"]
mod site_harness;
mod sound;
mod window;

/// The allocator of both programs.
#[global_allocator]
static ALLOCATOR: canal::CountingAllocator = canal::CountingAllocator;

/// A topic runs those of its cases whose names contain the text that it is given.
type Topic = fn(&str);

const TOPICS: &[(&str, Topic)] = &[
    ("editor", editor::run),
    ("encoders", movie::compare_encoders),
    ("hour", hour::run),
    ("limits", limits::run),
    ("machines", machines::run),
    ("movie", movie::run),
    ("page", page::run),
    ("photos", photos::run),
    ("playback", playback::run),
    ("playground", playground::run),
    ("raster", raster::run),
    ("rerender", rerender::run),
    ("scaling", scaling::run),
    ("scripts", scripts::run),
    ("sound", sound::run),
    ("window", window::run),
];

fn main() {
    let filter = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let filter = filter.unwrap_or_default();
    let (selected_topic, case) = filter.split_once('/').unwrap_or((&filter, ""));
    let names = Vec::from_iter(TOPICS.iter().map(|topic| topic.0));
    assert!(
        selected_topic.is_empty() || names.contains(&selected_topic),
        "the topics are {}",
        names.join(", ")
    );
    for (name, run) in
        TOPICS.iter().filter(|topic| selected_topic.is_empty() || topic.0 == selected_topic)
    {
        println!("\n## {name}");
        run(case);
    }
}
