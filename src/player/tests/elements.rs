//! The display lists of `math`, `code`, `image`, `sprite`, `write` and `morph`.

use std::sync::Arc;

use kurbo::{Point, Shape};
use serde_json::{Value as Json, json};

use super::MAIN;
use crate::base::colour::Colour;
use crate::base::files::MemoryFiles;
use crate::base::ticks::Ticks;
use crate::graphics::bitmap::Bitmap;
use crate::graphics::display_list::Paint;
use crate::graphics::display_list::{DisplayList, Item};
use crate::graphics::tests::{RED, assert_near};
use crate::player::{FrameOptions, Presentation, Selection};
use crate::render::tests::{pixels, render};
use crate::scene_graph::cache::SceneTreeCache;
use crate::test_support::{inspect_at, load_scene};

/// Four frames of 2×2 pixels, whose red is 10 times the column and whose green the row.
fn sheet() -> Vec<u8> {
    Bitmap::from_fn(4, 4, |x, y| [x as u8 * 10, y as u8 * 10, 0, 255]).to_png()
}

fn load(text: &str) -> Presentation {
    let parts = "component Photo() { image photo { file: \"sheet.png\" } }";
    let files = MemoryFiles::default().with(MAIN, text).with("art/parts.scene", parts);
    let files = Arc::new(files.with("art/sheet.png", sheet()));
    let loaded = Presentation::load(files, MAIN, &Selection::default(), &Default::default());
    loaded.presentation.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics))
}

fn frame(presentation: &Presentation, time: f64) -> DisplayList {
    let position = presentation.playhead_at(Ticks::from_seconds(time));
    presentation
        .build_frame(&mut SceneTreeCache::default(), position, FrameOptions::default())
        .unwrap()
        .list
}

fn elements(presentation: &Presentation, time: f64) -> Json {
    inspect_at(presentation, time)["elements"].take()
}

/// The centre and colour of each glyph that can be seen, from left to right.
fn glyphs(presentation: &Presentation, time: f64) -> Vec<(Point, Colour)> {
    let mut all = Vec::new();
    for item in frame(presentation, time).items {
        if let Item::Text { block, transform, paint: Paint::Solid(colour) } = item {
            all.extend(
                block
                    .glyphs
                    .iter()
                    .map(|g| (transform * g.bounds().center(), g.resolve_colour(colour))),
            );
        }
    }
    all.retain(|glyph| glyph.1.alpha() > 0.0);
    all.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
    all
}

#[track_caller]
fn assert_solid_at(glyphs: &[(Point, Colour)], at: Point) {
    let actual = glyphs.iter().any(|glyph| glyph.0.distance(at) < 1e-3 && glyph.1.alpha() > 0.999);
    assert!(actual, "no glyph at {at} in {glyphs:?}");
}

#[test]
fn parts_are_children_that_the_script_reaches() {
    let presentation = load_scene(
        r"math eq { content: `\part{l}{\part{a}{x} + y} = \part{r}{z}`, anchor: left }
          dot mark { at: eq.r.center }
          script { show eq.r; together { tween eq.l.a.at to (0, 50); tween eq.l.fill to red } }",
    );
    let plain = glyphs(&load_scene("math { content: `x + y = z`, anchor: left }"), 0.0);
    assert!(
        elements(&presentation, 0.0)["eq.r"]["opacity"] == 0.0
            && glyphs(&presentation, 0.0).len() == 4
    );
    plain.iter().for_each(|glyph| assert_solid_at(&glyphs(&presentation, 1.0), glyph.0));
    assert_near(
        elements(&presentation, 1.0)["mark"]["at"][0].as_f64().unwrap(),
        plain[4].0.x,
        1e-6,
    );
    let end = glyphs(&presentation, 2.0);
    assert_solid_at(&end, plain[0].0 + (0.0, 50.0));
    assert_eq!(
        Vec::from_iter(end.iter().map(|glyph| glyph.1 == RED)),
        [true, true, true, false, false]
    );
}

#[test]
fn equal_glyphs_slide_in_a_step_and_the_rest_fade() {
    let presentation = load_scene(
        r"var f = `a + b`
          math { content: f, anchor: left }
          script { f = `b - a`; step 1s }",
    );
    let [before, middle, after] = [0.0, 0.5, 1.0].map(|time| glyphs(&presentation, time));
    assert_solid_at(&middle, before[0].0.midpoint(after[2].0));
    assert_solid_at(&middle, before[2].0.midpoint(after[0].0));
    assert_eq!((middle.len(), middle.iter().filter(|glyph| glyph.1.alpha() < 0.5).count()), (4, 2));
}

#[test]
fn no_glyph_jumps_when_steps_overlap() {
    let presentation = load_scene(
        r"var f = `a`
          math { content: f }
          script { together { sequence { f = `b + a`; step 1s }; sequence { wait 0.5s; f = `a - b`; step 1s } } }",
    );
    for time in [0.5, 1.0] {
        let visible = |time| {
            Vec::from_iter(glyphs(&presentation, time).into_iter().filter(|g| g.1.alpha() > 0.01))
        };
        let (before, after) = (visible(time - 1e-4), visible(time + 1e-4));
        assert_eq!(before.len(), after.len());
        assert!(before.iter().zip(after).all(|(a, b)| a.0.distance(b.0) < 0.1), "at {time}");
    }
}

#[test]
fn morph_matches_parts_by_name() {
    let presentation = load_scene(
        r"math a { content: `\part{p}{x} \quad \part{q}{x}`, at: (0, 100) }
          math b { content: `\part{q}{x} \quad \part{p}{x}`, at: (40, 0) }
          script { morph a into b }",
    );
    let [before, middle, after] = [0.0, 0.5, 1.0].map(|time| glyphs(&presentation, time));
    assert_eq!([before.len(), middle.len(), after.len()], [2; 3]);
    assert_solid_at(&middle, before[0].0.midpoint(after[1].0));
    assert_solid_at(&middle, before[1].0.midpoint(after[0].0));
}

#[test]
fn shapes_morph_into_one_shape_each() {
    let presentation = load_scene(
        "for i in 0..2 { rect a { size: (20, 20), at: (0, i * 100), fill: red } }
         for i in 0..2 { rect b { size: (60, 60), at: (200, i * 100), fill: red } }
         script { morph a into b }",
    );
    let items = frame(&presentation, 0.5).items;
    assert_eq!(items.len(), 2);
    for (item, y) in items.iter().zip([0.0, 100.0]) {
        let Item::Shape { geometry, fill: Some(Paint::Solid(fill)), .. } = item else {
            panic!("{item:?}")
        };
        assert_eq!(
            (geometry.bounds().center().round(), fill.to_hex()),
            ((100.0, y).into(), RED.to_hex())
        );
        assert_near(geometry.to_path().area().abs(), 1600.0, 1e-3);
    }
}

#[test]
fn a_morph_into_itself_or_its_child_ends() {
    let presentation =
        load_scene("group g { dot d {} }\nscript { morph g into g.d; morph g into g }");
    assert!([0.5, 1.5].iter().all(|&time| frame(&presentation, time).items.len() <= 3));
}

#[test]
fn writing_goes_in_reading_order_through_parts() {
    for element in [
        r"math w { content: `\part{p}{abc}def\part{q}{ghi}` }",
        "text w { content: \"abcdefghi\" }",
    ] {
        let presentation = load_scene(&format!("{element}\nscript {{ show w by write }}"));
        let (middle, all) = (glyphs(&presentation, 0.5), glyphs(&presentation, 1.0));
        assert!(
            frame(&presentation, 0.0).items.iter().all(|item| !matches!(item, Item::Shape { .. }))
        );
        assert!((3..=5).contains(&middle.len()), "{middle:?}");
        assert!(middle.iter().zip(all).all(|(early, late)| early.0 == late.0));
    }
}

#[test]
fn kept_lines_and_the_highlight_slide() {
    let presentation = load_scene(
        "var lines = \"a\\n`b`\"; var line = 1
         code c { content: lines, highlight: line, font_size: 10, anchor: top_left }
         script { lines = \"  new\\na\"; line = 2; step 1s }",
    );
    // Lines are 14 apart, below a margin of 6.
    let Item::Shape { transform, .. } = frame(&presentation, 0.5).items[1] else { panic!() };
    assert_near(transform.translation().y, -20.0, 1e-6);
    let start =
        glyphs(&presentation, 0.0).into_iter().max_by(|a, b| a.0.y.total_cmp(&b.0.y)).unwrap();
    assert_solid_at(&glyphs(&presentation, 0.5), start.0 - (0.0, 7.0));
    assert_eq!(glyphs(&presentation, 0.0).len(), "a`b`".len());
    assert_eq!(elements(&presentation, 1.0)["c"]["content"], "  new\na");
}

#[test]
fn image_path_is_relative_to_its_source_and_aspect_ratio_is_kept() {
    let presentation = load(
        "use \"art/parts.scene\"
         scene s { var w = 10; Photo p {}; image big { file: \"art/sheet.png\", size: w, anchor: bottom_left }
                   script { w = 30; step 1s } }",
    );
    let all = elements(&presentation, 0.5);
    assert_eq!(
        (&all["p.photo"]["bounds"], &all["big"]["bounds"]),
        (&json!([-2, -2, 2, 2]), &json!([0, 0, 20, 20]))
    );
    assert_eq!(frame(&presentation, 0.5).items.len(), 2);
}

#[test]
fn sprites_show_a_frame_on_whole_pixels() {
    let row = |sprite: &str| {
        let text = format!(
            "stage {{ size: (4, 2), pixel_art: true, background: blue }}\nscene s {{ sprite {{ {sprite} }} }}"
        );
        pixels(&render(&frame(&load(&text), 0.0)))[..4].to_vec()
    };
    let (blue, red) = ([0, 0, 255, 255], [255, 0, 0, 255]);
    let sheet = "file: \"art/sheet.png\", frames: (2, 2)";
    let (left, right) = ([20, 20, 0, 255], [30, 20, 0, 255]);
    assert_eq!(row(&format!("{sheet}, frame: 3, at: (0.4, 0.3)")), [blue, left, right, blue]);
    assert_eq!(
        row(&format!("{sheet}, frame: 7, flip: true, at: (0.6, 0)")),
        [blue, blue, right, left]
    );
    assert_eq!(row("rows: [\"x.x\", \"xxxx\"], palette: [\"x\": red]"), [red, blue, red, blue]);
}

#[test]
fn two_line_caption_is_balanced() {
    let size = |words: usize| {
        let presentation =
            load_scene(&format!("script {{ say \"{}\"; wait 1s }}", vec!["word"; words].join(" ")));
        let view = FrameOptions { captions: true, ..FrameOptions::default() };
        let frame = presentation.build_frame(
            &mut SceneTreeCache::default(),
            presentation.playhead_at(Ticks::from_seconds(0.5)),
            view,
        );
        let mut texts = frame.unwrap().list.overlay.into_iter().filter_map(|item| match item {
            Item::Text { block, .. } => Some(block.size),
            _ => None,
        });
        texts.next().unwrap()
    };
    let overflowing = (2..40).find(|&words| size(words).height > 1.5 * size(1).height).unwrap();
    assert!(size(overflowing).height < 2.5 * size(1).height);
    assert!(size(overflowing).width < 0.65 * size(overflowing - 1).width);
}
