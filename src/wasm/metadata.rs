//! The parts of a presentation that the page displays as DOM text and buttons.

use kurbo::{Affine, BezPath, ParamCurveExtrema};

use super::protocol::{CaptionStyle, EventButton, Formula, Metadata, SceneMetadata, TextRun};
use crate::base::rich_text::{RichStr, RichText, TextSpan};
use crate::base::text_style::RunStyle;
use crate::graphics::maths::convert_to_plain_text;
use crate::graphics::text::{TextStyle, shape};
use crate::player::{PlaybackSession, bindings};
use crate::scene_graph::FrameContext;
use crate::scene_graph::elements::text::resolve_font;

/// In em. A taller formula, such as a matrix, stays on one line.
const MAX_BREAKABLE_HEIGHT: f64 = 2.0;
/// In em. TeX's space around a binary operator, with the side bearings, is at least this wide.
const MIN_GAP_WIDTH: f64 = 0.25;

pub fn describe_presentation(session: &PlaybackSession) -> Metadata {
    let (program, language) = (&*session.presentation.program, session.language);
    let (stage, style) = (&program.stage, &program.stage.captions);
    let scenes = session.presentation.scenes.clone();
    Metadata {
        title: stage.title.as_ref().map(|title| title.source(language).into()),
        stage_size: stage.size.to_array(),
        caption_style: CaptionStyle {
            font_size: style.font_size,
            fill: style.fill.to_hex(),
            background: style.background.to_hex(),
            rejection_fill: stage.theme.choose_foreground(stage.theme.error).to_hex(),
            rejection_background: stage.theme.error.to_hex(),
            font: style.font.as_ref().map(|font| {
                resolve_font(font, Default::default(), session.frame_context()).to_string()
            }),
        },
        languages: program.languages.iter().map(|declared| declared.tag.as_str()).collect(),
        language,
        labels: session.presentation.load_labels(language).0,
        duration: session.chapter_index.duration().seconds(),
        scenes: scenes.map(|scene| describe_scene(session, scene)).collect(),
    }
}

fn describe_scene(session: &PlaybackSession, scene: usize) -> SceneMetadata {
    let (presentation, language) = (&session.presentation, session.language);
    let (program, chapter) = (&*presentation.program, session.chapter_index.chapter(scene));
    let starts_act =
        scene == presentation.scenes.start || program.scenes[scene - 1].act != chapter.act;
    let events = bindings::list_viewer_events(program, scene).map(|(machine, event_index)| {
        let label = machine.instances[event_index].title(language);
        EventButton {
            label: to_text_runs(Some(&label), session.frame_context()),
            keys: machine.event_of(event_index).keys.iter().map(|key| key.0.as_str()).collect(),
        }
    });
    let act = chapter.act.filter(|_| starts_act);
    SceneMetadata {
        title: presentation.scene_title(scene, language),
        act_title: act.map(|act| presentation.act_title(act, language)),
        start: chapter.start.seconds(),
        length: chapter.length.seconds(),
        events: events.collect(),
    }
}

pub fn to_text_runs(text: Option<&RichText>, context: FrameContext) -> Vec<TextRun> {
    let convert = |(span, style)| {
        let run = match span {
            TextSpan::Plain(plain) => TextRun::Plain(plain.into()),
            TextSpan::Maths("") => return None,
            TextSpan::Maths(latex) => TextRun::Formula(outline_formula(latex, context)),
        };
        let css = format_css(style);
        Some(if css.is_empty() { run } else { TextRun::Styled { css, content: Box::new(run) } })
    };
    let runs = text.map_or_default(RichStr::from).list_runs(RunStyle::PLAIN);
    runs.into_iter().filter_map(convert).collect()
}

fn format_css(style: RunStyle) -> String {
    let flags = [
        (style.is_bold, "font-weight:700;"),
        (style.is_italic, "font-style:italic;"),
        (style.is_monospace, "font-family:'JetBrains Mono',monospace;font-variant-ligatures:none;"),
        (style.is_underlined, "text-decoration:underline;"),
    ];
    let mut css =
        String::from_iter(flags.into_iter().filter_map(|(is_set, css)| is_set.then_some(css)));
    css.extend(style.colour.map(|rgba| format!("color:#{:08x};", u32::from_be_bytes(rgba))));
    if style.scale != 1.0 {
        let (scale, rise) = (style.scale, style.rise / style.scale);
        css += &format!("font-size:{scale}em;vertical-align:{rise}em;line-height:0;");
    }
    css
}

fn outline_formula(source: &str, context: FrameContext) -> Formula {
    let style = TextStyle::new(context.language_tag());
    let block = shape(context.resources, &RichText::from_maths(source), &style);
    let from_baseline = Affine::FLIP_Y * Affine::translate((0.0, -block.baseline));
    let ink_bounds = from_baseline.transform_rect_bbox(block.ink_bounds);
    let outline = from_baseline * block.outline();
    let is_breakable = ink_bounds.height() <= MAX_BREAKABLE_HEIGHT;
    Formula {
        text: convert_to_plain_text(&block.content, &context.program.macros),
        breaks: if is_breakable { find_gaps(&outline) } else { Vec::new() },
        path: outline.to_svg(),
        view_box: [-block.size.width / 2.0, ink_bounds.y0, block.size.width, ink_bounds.height()],
    }
}

/// The middle of each x interval of at least `MIN_GAP_WIDTH` that `outline` leaves empty.
fn find_gaps(outline: &BezPath) -> Vec<f64> {
    let mut boxes = Vec::from_iter(outline.segments().map(|segment| segment.bounding_box()));
    boxes.sort_unstable_by(|a, b| a.x0.total_cmp(&b.x0));
    let (mut gaps, mut right) = (Vec::new(), boxes.first().map_or(0.0, |first| first.x1));
    for bounds in boxes {
        gaps.extend((bounds.x0 - right >= MIN_GAP_WIDTH).then(|| right.midpoint(bounds.x0)));
        right = right.max(bounds.x1);
    }
    gaps
}
