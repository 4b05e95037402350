//! What the presenter's window shows: the note, the next stop and a clock.

use std::time::Duration;

use kurbo::{Affine, Point, Rect, Size};

use super::AudienceState;
use crate::base::colour::Colour;
use crate::base::rich_text::RichStr;
use crate::base::theme::Theme;
use crate::graphics::display_list::{DisplayList, Geometry, Item, Stroke};
use crate::graphics::text::{TextStyle, shape};
use crate::player::{FrameOptions, Presentation, Stop};
use crate::scene_graph::cache::SceneTreeCache;

pub const STAGE_SIZE: Size = Size::new(960.0, 540.0);
const TITLE_AREA: Rect = Rect::new(-450.0, 205.0, 10.0, 245.0);
const NOTE_AREA: Rect = Rect::new(-450.0, -245.0, 10.0, 190.0);
const NEXT_TITLE_AREA: Rect = Rect::new(50.0, 205.0, 450.0, 245.0);
const PREVIEW_AREA: Rect = Rect::new(50.0, -35.0, 450.0, 190.0);
const CLOCK_AREA: Rect = Rect::new(50.0, -190.0, 450.0, -80.0);
const POSITION_AREA: Rect = Rect::new(50.0, -245.0, 450.0, -195.0);
const LABEL_SIZE: f64 = 22.0;
const NOTE_SIZE: f64 = 32.0;
const CLOCK_SIZE: f64 = 80.0;

pub struct PresenterView {
    presentation: Presentation,
    stops: Vec<Stop>,
    cache: SceneTreeCache,
    theme: Theme,
    /// The index of the first stop ahead and the language, and the preview for them.
    preview: Option<((usize, usize), Vec<Item>)>,
}

impl PresenterView {
    pub fn new(presentation: Presentation) -> Self {
        let (stops, cache) = (presentation.list_stops(), SceneTreeCache::default());
        // A note's own colours are chosen for the file's theme.
        let theme = presentation.program.stage.theme.clone();
        Self { presentation, stops, cache, theme, preview: None }
    }

    /// `clock` is the time since the window opened.
    pub fn build_frame(&mut self, state: &AudienceState, clock: Duration) -> DisplayList {
        let scenes = self.presentation.scenes.clone();
        let (scene, language) = (state.scene.clamp(scenes.start, scenes.end - 1), state.language);
        let is_passed = |stop: &Stop| (stop.playhead.scene, stop.time) <= (scene, state.elapsed);
        let key = (self.stops.partition_point(is_passed), language);
        let preview = self.preview.take().filter(|(cached, _)| *cached == key);
        let preview = preview.unwrap_or_else(|| (key, self.build_preview(key.0, language)));
        let mut items = self.preview.insert(preview).1.clone();
        let Theme { foreground, muted, background, .. } = self.theme;
        let title = self.presentation.scene_title(scene, language);
        let title = format!("{}/{}  {title}", scene - scenes.start + 1, scenes.len());
        let [elapsed, duration] =
            [state.elapsed, self.presentation.duration()].map(|it| format_clock(it.seconds()));
        let note = state.note.as_ref().map(RichStr::from).unwrap_or_default();
        items.extend([
            self.create_text((&title).into(), TITLE_AREA, LABEL_SIZE, muted, language),
            self.create_text(note, NOTE_AREA, NOTE_SIZE, foreground, language),
            self.create_text(
                (&format_clock(clock.as_secs_f64())).into(),
                CLOCK_AREA,
                CLOCK_SIZE,
                foreground,
                language,
            ),
            self.create_text(
                (&format!("{elapsed} / {duration}")).into(),
                POSITION_AREA,
                LABEL_SIZE,
                muted,
                language,
            ),
        ]);
        DisplayList {
            size: STAGE_SIZE,
            background: background.into(),
            pixel_art: false,
            items,
            overlay: Vec::new(),
        }
    }

    /// The first stop from `index` on that does not repeat the one before `index`.
    fn build_preview(&mut self, index: usize, language: usize) -> Vec<Item> {
        let options = FrameOptions { language, captions: true, transparent: false };
        let mut build_list = |stop: &Stop| {
            Some(self.presentation.build_frame(&mut self.cache, stop.playhead, options).ok()?.list)
        };
        let passed = self.stops[..index].last().and_then(&mut build_list);
        let mut ahead =
            self.stops[index..].iter().filter_map(|stop| Some((stop, build_list(stop)?)));
        let next = ahead.find(|(_, list)| Some(list) != passed.as_ref());
        let label = next.as_ref().map_or("End".into(), |(stop, _)| {
            format!("Next: {}", self.presentation.scene_title(stop.playhead.scene, language))
        });
        let muted = self.theme.muted;
        let mut items =
            vec![self.create_text((&label).into(), NEXT_TITLE_AREA, LABEL_SIZE, muted, language)];
        let Some((_, list)) = next else { return items };
        let scale =
            (PREVIEW_AREA.width() / list.size.width).min(PREVIEW_AREA.height() / list.size.height);
        let transform = Affine::scale(scale).then_translate(PREVIEW_AREA.center().to_vec2());
        let stage = Geometry::Rect(Rect::from_center_size(Point::ZERO, list.size), 0.0);
        let (fill, stroke) = (Some(list.background), Some(Stroke::new(muted, 3.0 / scale)));
        items.push(Item::Shape { geometry: stage.clone(), transform, fill, stroke });
        items.push(Item::BeginGroup { opacity: 1.0, clip: Some((stage, transform)) });
        for mut item in list.items.into_iter().chain(list.overlay) {
            item.apply_transform(transform);
            items.push(item);
        }
        items.push(Item::EndGroup);
        items
    }

    /// Wraps `content` at the top left of `area`, and shrinks it from `font_size` until it fits.
    fn create_text(
        &self,
        content: RichStr,
        area: Rect,
        mut font_size: f64,
        colour: Colour,
        language: usize,
    ) -> Item {
        let plain = TextStyle::new(self.presentation.program.languages[language].tag);
        loop {
            let style = TextStyle { wrap: Some(area.width() / font_size), ..plain.clone() };
            let block = shape(&self.presentation.resources, content, &style);
            let size = block.size * font_size;
            if size.height <= area.height() || font_size < 6.0 {
                let centre = (area.x0 + size.width / 2.0, area.y1 - size.height / 2.0);
                let transform = Affine::translate(centre).pre_scale(font_size);
                return Item::Text { block, transform, paint: colour.into() };
            }
            font_size *= 0.85;
        }
    }
}

fn format_clock(seconds: f64) -> String {
    let seconds = seconds as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
