//! Helpers for unit tests that load scene source and observe it through `inspect` and `check`.

pub use std::sync::Arc;

pub use crate::base::budget::CancelToken;
pub use crate::base::colour::Colour;
use crate::base::diagnostic::Diagnostic;
pub use crate::base::files::MemoryFiles;
use crate::base::source::Sources;
pub use crate::base::ticks::Ticks;
pub use crate::compiler::compile;
pub use crate::graphics::display_list::Item;
use crate::graphics::display_list::Paint;
use crate::machine::ExploreOptions;
pub use crate::player::Frame;
use crate::player::check;
pub use crate::player::{FrameOptions, Presentation, Selection};
use crate::render::cpu::Executor;
pub use crate::scene_graph::cache::SceneTreeCache;
pub use serde_json::Value as Json;

pub const MAIN: &str = "main.scene";

/// The source of `scenes/NAME.scene`.
pub fn read_gallery_scene(name: &str) -> String {
    std::fs::read_to_string(format!("{}/scenes/{name}.scene", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub fn create_files(text: &str) -> Arc<MemoryFiles> {
    Arc::new(MemoryFiles::default().with(MAIN, text))
}

#[track_caller]
pub fn load_selection(text: &str, selection: &Selection) -> Presentation {
    let loaded = Presentation::load(create_files(text), MAIN, selection, &CancelToken::default());
    loaded.presentation.unwrap_or_else(|| panic!("{:#?}", loaded.diagnostics))
}

#[track_caller]
pub fn load_source(text: &str) -> Presentation {
    load_selection(text, &Selection::default())
}

/// Loads a file that has one scene, with `body`.
#[track_caller]
pub fn load_scene(body: &str) -> Presentation {
    load_source(&format!("scene s {{\n{body}\n}}"))
}

#[track_caller]
pub fn inspect_in_language(presentation: &Presentation, seconds: f64, language: usize) -> Json {
    let playhead = presentation.playhead_at(Ticks::from_seconds(seconds));
    let inspection = presentation.inspect(&mut SceneTreeCache::default(), playhead, language);
    serde_json::to_value(inspection.unwrap()).unwrap()
}

#[track_caller]
pub fn inspect_at(presentation: &Presentation, seconds: f64) -> Json {
    inspect_in_language(presentation, seconds, 0)
}

#[track_caller]
pub fn inspect_end(presentation: &Presentation) -> Json {
    inspect_at(presentation, f64::INFINITY)
}

/// The `inspect` field `name` of `element` at `seconds`.
#[track_caller]
pub fn get_field(presentation: &Presentation, seconds: f64, element: &str, name: &str) -> Json {
    inspect_at(presentation, seconds)["elements"][element][name].clone()
}

pub fn build_items(presentation: &Presentation, seconds: f64, language: usize) -> Vec<Item> {
    let (playhead, options) = (
        presentation.playhead_at(Ticks::from_seconds(seconds)),
        FrameOptions { language, captions: false, transparent: false },
    );
    presentation.build_frame(&mut SceneTreeCache::default(), playhead, options).unwrap().list.items
}

/// The outlines that a frame paints, on the stage, with their fills.
pub fn build_shapes(presentation: &Presentation, seconds: f64) -> Vec<(kurbo::BezPath, Colour)> {
    let shape = |item| match item {
        Item::Shape { geometry, transform, fill, .. } => {
            let fill = fill.unwrap_or(Paint::TRANSPARENT).to_colour();
            Some((transform * geometry.to_path(), fill))
        }
        _ => None,
    };
    build_items(presentation, seconds, 0).into_iter().filter_map(shape).collect()
}

/// The number of operations that building the first frame takes.
pub fn count_frame_operations(presentation: &Presentation) -> u64 {
    let (tree_cache, options) = (
        &mut SceneTreeCache::default(),
        FrameOptions { language: 0, captions: false, transparent: false },
    );
    let budget = &mut tree_cache.create_budget();
    presentation
        .build_frame_with_budget(tree_cache, presentation.playhead_at(Ticks::ZERO), options, budget)
        .unwrap();
    budget.spent()
}

pub fn flatten_numbers(json: &Json) -> Vec<f64> {
    match json {
        Json::Array(items) => items.iter().flat_map(flatten_numbers).collect(),
        _ => Vec::from_iter(json.as_f64()),
    }
}

#[track_caller]
pub fn assert_near(actual: &Json, expected: &[f64]) {
    let values = flatten_numbers(actual);
    let is_near = values.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(values.len() == expected.len() && is_near, "{actual} is not {expected:?}");
}

pub fn check_files(files: Arc<MemoryFiles>) -> (Sources, Vec<Diagnostic>) {
    let cancel = CancelToken::default();
    let compiled = crate::compiler::compile(
        &files.clone().into(),
        MAIN,
        &crate::scene_graph::elements::LIBRARY,
        &cancel,
    );
    check::check_compiled(
        compiled,
        files,
        &ExploreOptions::new(&cancel),
        Executor::SEQUENTIAL.into(),
        |presentation| {
            Ok(crate::player::Prepared {
                errors: presentation.check_spoken_formulas(),
                presentation,
            })
        },
    )
}

/// Each diagnostic as `SPAN TEXT: message (help)`.
pub fn collect_diagnostics(text: &str) -> Vec<String> {
    let (sources, reported) = check_files(create_files(text));
    let describe = |diagnostic: &Diagnostic| {
        let help = diagnostic.help.as_deref().expect("every message says what to try");
        format!("{}: {} ({help})", sources.text(diagnostic.span.unwrap()), diagnostic.message)
    };
    reported.iter().map(describe).collect()
}

/// Asserts that `text` has exactly one diagnostic, at `span_text`, containing `message_part`.
#[track_caller]
pub fn assert_reports(text: &str, span_text: &str, message_part: &str) {
    let reported = collect_diagnostics(text);
    let is_expected =
        |only: &String| only.starts_with(&format!("{span_text}: ")) && only.contains(message_part);
    assert!(matches!(&reported[..], [only] if is_expected(only)), "{text}\ngives {reported:#?}");
}
