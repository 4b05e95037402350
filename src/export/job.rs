//! The state of one export that all formats share.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kurbo::Size;

use super::chapters::{Chapter, FrameGrid, split_into_chapters};
use super::frame_rate::FrameRate;
use super::schedule::FrameSchedule;
use super::settings::{CaptionMode, ExportSettings, Format};
use super::workers::WorkerPool;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::fs::segment_cache::SegmentCache;
use crate::graphics::maths::convert_to_plain_text;
use crate::player::{Frame, FrameOptions, Playhead, Presentation};
use crate::scene_graph::cache::SceneTreeCache;

pub struct ExportJob<'a> {
    pub presentation: &'a Presentation,
    pub stage_size: Size,
    pub settings: &'a ExportSettings,
    pub width: u32,
    pub height: u32,
    pub rate: FrameRate,
    pub workers: WorkerPool,
    pub cache: Option<SegmentCache>,
    /// Visible only on a terminal, and only after its length is set.
    pub progress: ProgressBar,
}

impl<'a> ExportJob<'a> {
    /// `max_fps` is the format's limit on the frame rate.
    pub fn new(
        presentation: &'a Presentation,
        settings: &'a ExportSettings,
        (width, height): (u32, u32),
        max_fps: f64,
        cache: Option<SegmentCache>,
    ) -> Self {
        let stage = &presentation.program.stage;
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left");
        let progress = ProgressBar::no_length().with_style(style.expect("a valid template"));
        Self {
            presentation,
            stage_size: Size::new(stage.size.x, stage.size.y),
            settings,
            width,
            height,
            rate: FrameRate::new(settings.fps.unwrap_or(stage.fps).min(max_fps)),
            workers: WorkerPool::new(width as usize * height as usize),
            cache,
            progress: progress.with_finish(ProgressFinish::AndClear),
        }
    }

    pub fn duration(&self) -> Ticks {
        self.settings.to - self.settings.from
    }

    /// The frame schedule of a movie, whose last frame shows the final state.
    pub fn schedule(&self) -> FrameSchedule {
        self.schedule_until(self.rate.count(self.duration()), self.settings.to)
    }

    pub fn schedule_until(&self, count: usize, last: Ticks) -> FrameSchedule {
        self.progress.set_length(count as u64);
        let (mut cache, mut probed_until) = (SceneTreeCache::default(), Ticks::ZERO);
        // During a long idle interval, one probe frame tells whether the scene depends on `time`.
        FrameSchedule::new(self.rate, self.list_chapters(count), last, |time| {
            let playhead = self.playhead_at(time);
            let timeline = &self.presentation.timelines[playhead.scene];
            let idle_time =
                timeline.activity.static_range_at(playhead.time).end.min(timeline.length)
                    - playhead.time;
            if time < probed_until || idle_time < self.rate.start(10) {
                return time;
            }
            probed_until = time + idle_time.min(Ticks::SECOND);
            self.build_frame(&mut cache, time).map_or(time, |frame| frame.valid_until)
        })
    }

    /// Divides the export's `frame_count` frames among its scenes.
    pub fn list_chapters(&self, frame_count: usize) -> Vec<Chapter> {
        let ExportSettings { from, to, .. } = *self.settings;
        let starts = self.presentation.scenes.clone().map(|it| self.presentation.scene_start(it));
        // A corrected word changes its scene's length by a fraction of a frame. On a global grid,
        // that would change every moving frame of the later scenes.
        let is_narrated = self.presentation.narrated_lines().next().is_some();
        let grid = if is_narrated { FrameGrid::PerScene } else { FrameGrid::Global };
        split_into_chapters(self.rate, frame_count, from..to, starts, grid)
    }

    fn playhead_at(&self, time: Ticks) -> Playhead {
        // A range that ends on a scene boundary ends in the earlier scene.
        let is_range_end = time == self.settings.to
            && time < self.presentation.duration()
            && !self.settings.format.is_still();
        let scene = self.presentation.playhead_at(time - Ticks(is_range_end.into())).scene;
        Playhead { scene, time: time - self.presentation.scene_start(scene) }
    }

    /// Evaluates the frame at a presentation time, with the format's options. Its `valid_until` is
    /// converted to presentation time too.
    pub fn build_frame(&self, cache: &mut SceneTreeCache, time: Ticks) -> Result<Frame> {
        self.workers.check_cancelled()?;
        let ExportSettings { format, language, transparent, captions, .. } = *self.settings;
        let captions = captions == CaptionMode::Burned
            || captions == CaptionMode::Automatic && !format.has_text_tracks();
        let playhead = self.playhead_at(time);
        let mut frame = self.presentation.build_frame(
            cache,
            playhead,
            FrameOptions { language, captions, transparent },
        )?;
        if !transparent && (format.has_text_tracks() || format == Format::Gif) {
            frame.list.background = frame.list.background.over_white();
        }
        let scene_end = self.presentation.scene_start(playhead.scene + 1);
        frame.valid_until =
            scene_end.min(self.presentation.scene_start(playhead.scene) + frame.valid_until);
        Ok(frame)
    }

    /// The presentation's title in the export language.
    pub fn title(&self) -> Option<String> {
        self.presentation.program.stage.title.as_ref().map(|title| {
            convert_to_plain_text(
                title.get(self.settings.language),
                &self.presentation.program.macros,
            )
        })
    }
}
