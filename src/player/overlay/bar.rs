//! The timeline bar: a track for each scene, under the titles of acts and scenes.

use std::ops::Range;

use kurbo::{Point, Rect};

use super::OverlayBuilder;
use crate::base::theme::Theme;
use crate::base::ticks::Ticks;
use crate::graphics::display_list::Item;
use crate::player::PlaybackSession;
use crate::player::chapters::Chapter;

/// With its margin.
pub const HEIGHT: f64 = 70.0;
const MARGIN: f64 = 8.0;
const EM: f64 = 13.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Play,
    Track,
    Language,
}

pub struct Layout {
    panel: Rect,
    /// Each scene's x range, start time and length.
    tracks: Vec<(Range<f64>, Ticks, Ticks)>,
    has_languages: bool,
}

pub struct State {
    /// Whether the play button would start playback.
    pub is_stopped: bool,
    pub hover: Option<Point>,
    pub opacity: f64,
}

impl Layout {
    pub fn new(builder: &OverlayBuilder, session: &PlaybackSession) -> Self {
        let (area, chapters) = (builder.area, &session.chapter_index.chapters);
        let panel =
            Rect::new(area.x0 + MARGIN, area.y0 + MARGIN, area.x1 - MARGIN, area.y0 + HEIGHT);
        let (left, width) = (panel.x0 + 58.0, panel.width() - 58.0 - 118.0);
        // A scene that is short in a movie may be long in interactive playback.
        let min_weight =
            (session.chapter_index.duration().seconds() / chapters.len() as f64 / 3.0).max(1e-3);
        let weight = |chapter: &Chapter| chapter.length.seconds().max(min_weight);
        let (total_weight, mut x) = (chapters.iter().map(weight).sum::<f64>(), left);
        let gap = (width / chapters.len() as f64 / 4.0).min(5.0);
        let track = |chapter: &Chapter| {
            let start = x;
            x += (width + gap) * weight(chapter) / total_weight;
            (start..(x - gap).max(start + 1e-6), chapter.start, chapter.length)
        };
        let has_languages = session.presentation.program.languages.len() > 1;
        Self { panel, tracks: chapters.iter().map(track).collect(), has_languages }
    }

    fn x_range(&self) -> Range<f64> {
        self.tracks[0].0.start..self.tracks[self.tracks.len() - 1].0.end
    }

    /// Includes the margin below the bar, where the pointer stops in full screen.
    pub fn part_at(&self, point: Point) -> Option<Part> {
        let is_inside = (self.panel.x0..=self.panel.x1).contains(&point.x)
            && (self.panel.y0 - MARGIN..=self.panel.y1).contains(&point.y);
        is_inside.then_some(match point.x {
            x if x < self.x_range().start - 12.0 => Part::Play,
            x if self.has_languages
                && x > self.x_range().end + 12.0
                && point.y > self.panel.center().y =>
            {
                Part::Language
            }
            _ => Part::Track,
        })
    }

    /// Whether `point` is low enough for the bar to take priority over the scene's elements.
    pub fn is_at_bottom_edge(&self, point: Point) -> bool {
        point.y < self.panel.y0 + 8.0
    }

    pub fn time_at(&self, x: f64) -> Ticks {
        let index = self.tracks.partition_point(|(track, ..)| track.start <= x).max(1) - 1;
        let (track, start, length) = &self.tracks[index];
        let fraction = ((x - track.start) / (track.end - track.start)).clamp(0.0, 1.0);
        let last = if index + 1 < self.tracks.len() { *length - Ticks(1) } else { *length };
        *start + Ticks::from_seconds(fraction * length.seconds()).min(last).max(Ticks::ZERO)
    }

    fn x_of(&self, index: usize, time: Ticks) -> f64 {
        let (track, start, length) = &self.tracks[index];
        track.start + time.fraction(*start, *start + *length) * (track.end - track.start)
    }
}

pub fn draw(builder: &mut OverlayBuilder, session: &PlaybackSession, state: State) {
    let layout = Layout::new(builder, session);
    let panel = layout.panel;
    builder.items.push(Item::BeginGroup { opacity: state.opacity as f32, clip: None });
    builder.add_panel(panel, builder.theme.foreground.multiply_alpha(0.14));
    draw_play_button(builder, Point::new(panel.x0 + 28.0, panel.center().y), state.is_stopped);
    draw_titles(builder, session, &layout);
    draw_tracks(builder, session, &layout);

    let (duration, x) =
        (session.chapter_index.duration(), (layout.x_range().end + panel.x1) / 2.0 + 2.0);
    let times =
        format!("{} / {}", format_time(session.elapsed().min(duration)), format_time(duration));
    let y = if layout.has_languages { panel.y0 + 17.0 } else { panel.center().y };
    let block = builder.shape_text(&times, 500.0);
    let em = EM.min(98.0 / block.size.width);
    builder.add_centred_text(block, Point::new(x, y), em, builder.theme.foreground);
    if layout.has_languages {
        let tag = session.frame_context().language_tag().as_str().to_uppercase();
        let (block, centre) = (builder.shape_text(&tag, 600.0), Point::new(x, panel.y1 - 20.0));
        let size = (block.size.width * 12.0 + 18.0, 20.0);
        builder.add_rect(
            Rect::from_center_size(centre, size),
            10.0,
            builder.theme.foreground.multiply_alpha(0.13),
        );
        builder.add_centred_text(block, centre, 12.0, builder.theme.foreground);
    }
    if let Some(hover) = state.hover.filter(|&at| layout.part_at(at) == Some(Part::Track)) {
        draw_tooltip(builder, session, &layout, hover.x);
    }
    builder.items.push(Item::EndGroup);
}

fn draw_play_button(builder: &mut OverlayBuilder, centre: Point, would_play: bool) {
    if would_play {
        let corners = [(-6.0, -10.0), (11.0, 0.0), (-6.0, 10.0)];
        return builder
            .add_polygon(corners.map(|corner| centre + corner), builder.theme.foreground);
    }
    for side in [-5.0, 5.0] {
        builder.add_rect(
            Rect::from_center_size(centre + (side, 0.0), (5.5, 19.0)),
            1.5,
            builder.theme.foreground,
        );
    }
}

fn draw_titles(builder: &mut OverlayBuilder, session: &PlaybackSession, layout: &Layout) {
    let (presentation, language, panel) = (&session.presentation, session.language, layout.panel);
    let (chapters, current) = (&session.chapter_index.chapters, session.playhead().scene);
    let has_acts = chapters.iter().any(|chapter| chapter.act.is_some());
    let Theme { primary, foreground, muted, .. } = builder.theme;
    let mut label = |text: &str, weight, x_range: Range<f64>, y, em, colour| {
        if x_range.end - x_range.start > 2.0 * em {
            let block =
                builder.shape_truncated(text, weight, (x_range.end - x_range.start - 4.0) / em);
            builder.add_text(block, Point::new(x_range.start, y), em, colour);
        }
    };
    let mut tracks = layout.tracks.iter().map(|(track, ..)| track.clone());
    for run in chapters.chunk_by(|a, b| a.act == b.act) {
        let x_ranges: Vec<_> = tracks.by_ref().take(run.len()).collect();
        if let Some(act) = run[0].act {
            let x_range = x_ranges[0].start..x_ranges[x_ranges.len() - 1].end;
            label(
                &presentation.act_title(act, language),
                650.0,
                x_range,
                panel.y1 - 13.0,
                12.0,
                primary,
            );
        }
        for (chapter, x_range) in run.iter().zip(x_ranges) {
            let colour = if chapter.scene == current { foreground } else { muted };
            let y = panel.y0 + if has_acts { 32.0 } else { 39.0 };
            label(
                &presentation.scene_title(chapter.scene, language),
                450.0,
                x_range,
                y,
                EM,
                colour,
            );
        }
    }
}

fn draw_tracks(builder: &mut OverlayBuilder, session: &PlaybackSession, layout: &Layout) {
    let (chapters, y) = (&session.chapter_index.chapters, layout.panel.y0 + 16.0);
    let current = session.playhead().scene - chapters[0].scene;
    let knob = layout.x_of(current, session.elapsed());
    for (index, (chapter, (track, ..))) in chapters.iter().zip(&layout.tracks).enumerate() {
        let segment = |end: f64| Rect::new(track.start, y - 2.5, end, y + 2.5);
        builder.add_rect(segment(track.end), 2.5, builder.theme.foreground.multiply_alpha(0.24));
        if knob > track.start {
            builder.add_rect(segment(knob.min(track.end)), 2.5, builder.theme.primary);
        }
        let mut markers: Vec<_> = chapter
            .wait_points
            .iter()
            .map(|wait_point| layout.x_of(index, chapter.start + wait_point.start))
            .collect();
        markers.dedup_by(|next, last| *next - *last < 5.0);
        for x in markers {
            builder.add_disc(Point::new(x, y), 5.0, builder.theme.surface);
            builder.add_disc(Point::new(x, y), 3.2, builder.theme.foreground);
        }
    }
    builder.add_disc(Point::new(knob, y), 7.0, builder.theme.foreground);
}

/// Draws the time and scene title that a click at `x` would seek to.
fn draw_tooltip(builder: &mut OverlayBuilder, session: &PlaybackSession, layout: &Layout, x: f64) {
    let (time, panel) = (layout.time_at(x), layout.panel);
    let title = session
        .presentation
        .scene_title(session.chapter_index.chapter_at(time).scene, session.language);
    let block = builder.shape_truncated(&format!("{}  ·  {title}", format_time(time)), 500.0, 24.0);
    let width = block.size.width * EM + 22.0;
    let x = x.min(panel.x1 - width / 2.0).max(panel.x0 + width / 2.0);
    let centre = Point::new(x, panel.y1 + 18.0);
    builder.add_panel(
        Rect::from_center_size(centre, (width, 28.0)),
        builder.theme.foreground.multiply_alpha(0.14),
    );
    builder.add_centred_text(block, centre, EM, builder.theme.foreground);
}

fn format_time(time: Ticks) -> String {
    match time.0 / Ticks::SECOND.0 {
        seconds @ ..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        seconds => format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60),
    }
}
