//! The player's frames, and when the next one is due.

use kurbo::{Rect, Size};

use super::{PlaybackAction, Player};
use crate::base::ticks::Ticks;
use crate::graphics::display_list::{DisplayList, Item};
use crate::player::overlay::{OverlayBuilder, bar, help, message, takeover};
use crate::player::{Frame, PlaybackSession};

/// The interval for retrying a failed frame, and for updating the bar over a static picture.
const SLOW_FRAME_INTERVAL: Ticks = Ticks::from_seconds(0.1);
/// A frame that fails after this many operations pauses playback instead of being retried.
const MAX_RETRY_OPERATIONS: u64 = 20_000_000;
/// The minimum size of an overlay unit, in points.
const MIN_OVERLAY_UNIT: f64 = 0.75;

/// The result of the last frame request.
pub(super) enum CachedFrame {
    Empty,
    /// The frame's items have been moved to `Player::list`.
    Frame(FrameKey, Box<Frame>),
    /// With the last successful frame, which remains on screen and interactive.
    Failed(FrameKey, Option<Box<Frame>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct FrameKey {
    /// The timeline's revision, the language, whether captions are drawn, and a skipped fade.
    version: (u64, usize, bool, Option<usize>),
    scene: usize,
    time: Ticks,
}

impl CachedFrame {
    pub(super) fn frame(&self) -> Option<&Frame> {
        match self {
            Self::Empty => None,
            Self::Frame(_, frame) => Some(frame),
            Self::Failed(_, frame) => frame.as_deref(),
        }
    }

    /// The scene time from which the frame must be rebuilt.
    fn expiry(&self) -> Ticks {
        match self {
            Self::Empty => Ticks::ZERO,
            Self::Frame(_, frame) => frame.valid_until,
            Self::Failed(key, _) => key.time + SLOW_FRAME_INTERVAL,
        }
    }

    fn is_valid_for(&self, requested: FrameKey) -> bool {
        let (Self::Frame(key, _) | Self::Failed(key, _)) = self else { return false };
        key.version == requested.version
            && (*key == requested || (key.time..self.expiry()).contains(&requested.time))
    }
}

pub(super) fn empty_display_list(session: &PlaybackSession) -> DisplayList {
    let stage = &session.presentation.program.stage;
    DisplayList {
        size: Size::new(stage.size.x, stage.size.y),
        background: stage.background.over_white().into(),
        pixel_art: false,
        items: Vec::new(),
        overlay: Vec::new(),
    }
}

impl Player {
    /// The current frame with its overlays. After an error, the last successful frame.
    pub fn frame(&mut self) -> &DisplayList {
        self.apply_pointer_motion();
        self.refresh_frame();
        self.poll_session();
        let mut builder = self.overlay_builder();
        let opacity = if self.overlays.bar { self.pointer.bar_opacity(self.now) } else { 0.0 };
        let captions = self.cached_frame.frame().map_or(&[][..], |frame| &frame.list.overlay);
        builder.raise_captions(captions, opacity * bar::HEIGHT);
        if !self.overlays.rejections {
            // Only the border flash has no fill.
            builder.items.retain(|item| matches!(item, Item::Shape { fill: None, .. }));
        }
        self.draw_takeover_notice(&mut builder);
        if opacity > 0.0 {
            let is_stopped = self.playback_action() != PlaybackAction::Pause;
            let hover = self.pointer.position.map(|at| builder.to_overlay(at));
            let state = bar::State { is_stopped, hover, opacity };
            bar::draw(&mut builder, &self.session, state);
        }
        if self.shows_help && self.overlays.help {
            help::draw(&mut builder, &self.session);
        }
        if let Some(current) = self.displayed_message().filter(|_| self.overlays.messages) {
            message::draw(&mut builder, &current.text, current.is_error);
        }
        self.list.overlay = builder.items;
        &self.list
    }

    /// Returns the notice's bounds, if it is displayed.
    pub(super) fn draw_takeover_notice(&mut self, builder: &mut OverlayBuilder) -> Option<Rect> {
        self.session.takeover_time().filter(|_| self.overlays.messages)?;
        let is_space_free = self.find_bound_key("Space").is_none();
        Some(takeover::draw(builder, self.labels(), is_space_free))
    }

    /// The clock time at which the last [`Player::frame`] expires if no input arrives.
    /// A time that is not in the future means the next display refresh.
    pub fn next_frame_time(&self) -> Option<Ticks> {
        let mut due = self.displayed_message().map_or(Ticks::NEVER, |message| message.until);
        let shows_bar = self.overlays.bar && self.pointer.bar_opacity(self.now) > 0.0;
        if self.overlays.bar {
            due = due.min(self.pointer.next_bar_change(self.now));
        }
        if self.is_running() {
            let (session, time) = (&self.session, self.session.playhead().time);
            let transition = self.cached_frame.expiry().min(session.next_transition_time());
            if transition < Ticks::NEVER {
                due = due.min(self.now + (transition - time));
            }
            if self.is_paused {
                due = due.min(self.now + self.play_while_paused);
            }
            if shows_bar
                && session.active_wait_point().is_none()
                && time < session.timeline().length
            {
                due = due.min(self.now + SLOW_FRAME_INTERVAL);
            }
        }
        (due < Ticks::NEVER).then_some(due)
    }

    pub(super) fn refresh_frame(&mut self) {
        let session = &mut self.session;
        let key = FrameKey {
            version: (
                session.timeline().revision,
                session.language,
                self.overlays.captions,
                session.presentation.scene_without_fade,
            ),
            scene: session.playhead().scene,
            time: session.playhead().time,
        };
        if self.cached_frame.is_valid_for(key) {
            return;
        }
        let budget = &mut session.tree_cache.create_budget();
        match session.build_frame(self.overlays.captions, budget) {
            Ok(mut frame) => {
                let (items, overlay) = (std::mem::take(&mut frame.list.items), Vec::<Item>::new());
                self.list = DisplayList {
                    items,
                    overlay,
                    // Neither a window nor a canvas gets alpha, so composite as a movie does.
                    background: frame.list.background.over_white(),
                    ..frame.list
                };
                self.cached_frame = CachedFrame::Frame(key, Box::new(frame));
                self.playback_error.take_if(|error| error.until == Ticks::NEVER);
            }
            Err(_) if budget.cancel_token().is_cancelled() => {
                self.cached_frame = CachedFrame::Empty
            }
            Err(error) => {
                let last = match std::mem::replace(&mut self.cached_frame, CachedFrame::Empty) {
                    CachedFrame::Empty => None,
                    CachedFrame::Frame(last_key, frame) => Some((last_key, frame)),
                    CachedFrame::Failed(last_key, frame) => frame.map(|frame| (last_key, frame)),
                };
                // The slots of another scene's frame would refer to other variables.
                let last = last.filter(|(last_key, _)| last_key.scene == key.scene);
                self.cached_frame = CachedFrame::Failed(key, last.map(|(_, frame)| frame));
                self.show_error(error, Ticks::NEVER);
                if budget.spent() > MAX_RETRY_OPERATIONS {
                    self.set_paused(true);
                }
            }
        }
    }

    /// Whether the frame stays the same until an input arrives.
    pub(super) fn is_frame_final(&mut self) -> bool {
        self.refresh_frame();
        self.cached_frame.expiry() == Ticks::NEVER
    }

    /// The scene time of the last visible change.
    pub(super) fn static_since(&mut self) -> Ticks {
        self.refresh_frame();
        let time = self.session.playhead().time;
        let recorded = self.session.timeline().activity.static_range_at(time).start;
        self.cached_frame
            .frame()
            .map_or(time, |frame| frame.scene.tree.validity.start.max(recorded))
    }

    /// Overlays grow with the stage, but stay readable in a small window.
    pub(super) fn overlay_builder(&self) -> OverlayBuilder {
        let size = self.list.size;
        let point =
            self.viewport.map_or(0.0, |(.., factor)| factor / self.view_transform().as_coeffs()[0]);
        let unit = (size.width / 960.0).min(size.height / 720.0);
        let unit = unit.max(MIN_OVERLAY_UNIT * point).min(size.width / 400.0);
        OverlayBuilder::new(self.session.frame_context(), size, unit)
    }
}
