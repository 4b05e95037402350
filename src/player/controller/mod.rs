//! The player that the window and the web page share. It has no clock, screen or thread.
//!
//! A host first calls [`Player::tick`] with its clock, then forwards key and pointer events,
//! renders [`Player::frame`], handles [`Player::take_requests`] and
//! [`Player::take_sound_commands`], and sleeps until [`Player::next_frame_time`] or
//! [`Player::next_sound_update_time`].

mod controls;
mod counterexample;
mod frames;
mod keyboard;
mod orbit;
mod pointer;
mod sound;
mod transport;
#[cfg(test)]
mod tests;

use kurbo::{Affine, Point, Size};

use self::counterexample::CounterexamplePlayback;
use self::frames::CachedFrame;
pub use self::pointer::Cursor;
use self::pointer::Pointer;
pub use self::transport::PlaybackAction;
use super::session::PlaybackSession;
use super::sound_scheduler::SoundScheduler;
use super::{Inspection, captions};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::report;
use crate::base::rich_text::RichText;
use crate::base::source::Sources;
use crate::base::ticks::Ticks;
use crate::graphics::display_list::DisplayList;
use crate::machine::Counterexample;
use crate::render::cpu::fit_stage;
use crate::timeline::input::InputEvent;
use crate::translation::Labels;

/// How long a transient message is displayed.
const MESSAGE_DISPLAY_TIME: Ticks = Ticks::from_seconds(6.0);

pub struct Player {
    session: PlaybackSession,
    pub overlays: OverlayOptions,
    /// Set by the host, because the viewer can also leave full screen through the window system.
    pub is_full_screen: bool,
    /// The host's clock.
    now: Ticks,
    is_paused: bool,
    /// Whether the viewer holds the knob of a timeline.
    is_scrubbing: bool,
    /// The remaining time to play while paused, so that the viewer sees an input's effect.
    play_while_paused: Ticks,
    /// The presentation time of the first input since playback was paused.
    paused_input_position: Option<Ticks>,
    is_muted: bool,
    sound_scheduler: SoundScheduler,
    viewport: Option<(u32, u32, f64)>,
    pointer: Pointer,
    pub shows_help: bool,
    /// The side, in stage pixels, to which the target of a small interactive element is enlarged.
    pub min_target_size: f64,
    /// The labels of the language with this index, once they have been needed.
    labels: Option<(usize, Labels)>,
    /// The load diagnostic that the host reported.
    load_message: Option<Message>,
    /// The last error during playback.
    playback_error: Option<Message>,
    /// The confirmation of a key that has no visible effect.
    notice: Option<Message>,
    counterexamples: Vec<Counterexample>,
    /// Present while `session` plays one of `counterexamples`.
    counterexample_playback: Option<Box<CounterexamplePlayback>>,
    requests: Vec<HostRequest>,
    cached_frame: CachedFrame,
    list: DisplayList,
}

/// Which overlays the player draws. A web page replaces some with DOM elements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OverlayOptions {
    pub captions: bool,
    pub bar: bool,
    pub help: bool,
    pub messages: bool,
    pub rejections: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum HostRequest {
    Bell,
    FullScreen(bool),
    Quit,
    /// A playback error to print. Its span refers to the presentation's sources.
    ReportError(Diagnostic),
}

struct Message {
    text: String,
    is_error: bool,
    until: Ticks,
}

impl Player {
    /// Starts playing at the clock time `now`.
    pub fn new(session: PlaybackSession, now: Ticks) -> Self {
        Self {
            list: frames::empty_display_list(&session),
            session,
            overlays: OverlayOptions {
                captions: true,
                bar: true,
                help: true,
                messages: true,
                rejections: true,
            },
            is_full_screen: false,
            now,
            is_paused: false,
            is_scrubbing: false,
            play_while_paused: Ticks::ZERO,
            paused_input_position: None,
            is_muted: false,
            sound_scheduler: SoundScheduler::default(),
            viewport: None,
            pointer: Pointer::default(),
            shows_help: false,
            min_target_size: 0.0,
            labels: None,
            load_message: None,
            playback_error: None,
            notice: None,
            counterexamples: Vec::new(),
            counterexample_playback: None,
            requests: Vec::new(),
            cached_frame: CachedFrame::Empty,
        }
    }

    /// The presentation, its chapters, the playhead, the language and the scene's bindings.
    pub fn session(&self) -> &PlaybackSession {
        &self.session
    }

    /// Advances the playhead by the time elapsed on the host's clock, without an upper bound.
    pub fn tick(&mut self, now: Ticks) {
        let elapsed = (now - self.now).max(Ticks::ZERO);
        self.now += elapsed;
        if self.is_running() {
            let played = if self.is_paused { elapsed.min(self.play_while_paused) } else { elapsed };
            match &mut self.counterexample_playback {
                Some(playback) => playback.advance(&mut self.session, played),
                None => self.session.advance(played),
            }
            self.play_while_paused = (self.play_while_paused - elapsed).max(Ticks::ZERO);
        }
    }

    fn is_running(&self) -> bool {
        (!self.is_paused || self.play_while_paused > Ticks::ZERO) && !self.is_scrubbing
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        (self.is_paused, self.play_while_paused) = (is_paused, Ticks::ZERO);
        self.paused_input_position = None;
        self.tick(self.now);
    }

    /// Seeks to the movie time `time` since the presentation's start.
    pub fn seek(&mut self, time: Ticks) {
        self.seek_with(|session| session.seek(time));
    }

    fn seek_with(&mut self, seek: impl FnOnce(&mut PlaybackSession)) {
        seek(&mut self.session);
        self.set_paused(self.is_paused);
    }

    /// Fires an event or sets a variable, as the viewer's input. During a counterexample, it only ends that.
    pub fn apply_input(&mut self, event: InputEvent) {
        if self.stop_counterexample() {
            return;
        }
        self.paused_input_position.get_or_insert(self.session.sound_position());
        self.play_while_paused = self.play_while_paused.max(self.session.apply_input(event));
    }

    /// Ends the `pause` that is waiting, and returns whether there was one.
    pub fn resume(&mut self) -> bool {
        let is_waiting =
            self.session.active_wait_point().is_some_and(|wait_point| wait_point.is_pause);
        if is_waiting {
            self.apply_input(InputEvent::Resume);
            self.set_paused(false);
        }
        is_waiting
    }

    /// `language` is an index into the program's languages, taken modulo their count.
    pub fn set_language(&mut self, language: usize) {
        self.session.language = language % self.session.presentation.program.languages.len();
    }

    /// The player's own labels in the current language.
    pub fn labels(&mut self) -> &Labels {
        let PlaybackSession { presentation, language, .. } = &self.session;
        self.labels.take_if(|(cached, _)| cached != language);
        &self.labels.get_or_insert_with(|| (*language, presentation.load_labels(*language))).1
    }

    pub fn caption(&mut self) -> Option<RichText> {
        self.refresh_frame();
        self.cached_frame.frame()?.caption.clone()
    }

    /// The reason for the displayed rejection.
    pub fn rejection_reason(&self) -> Option<RichText> {
        let context = self.session.frame_context();
        Some(captions::rejection_reason(context.timeline().rejection_at(context.time)?, context))
    }

    /// The current state, in the format of `canal inspect`.
    pub fn inspect(&mut self) -> Result<Inspection> {
        let (playhead, elapsed) = (self.session.playhead(), self.session.elapsed());
        let PlaybackSession { presentation, tree_cache, language, chapter_index, .. } =
            &mut self.session;
        let mut state = presentation.inspect(tree_cache, playhead, *language)?;
        state.time = elapsed.seconds();
        state.duration = chapter_index.duration().seconds();
        Ok(state)
    }

    /// Sets the viewport's size in pixels; `scale_factor` is pixels per point.
    pub fn resize(&mut self, width: u32, height: u32, scale_factor: f64) {
        self.viewport = (width > 0 && height > 0).then_some((width, height, scale_factor));
    }

    /// Converts viewport pixel coordinates to stage coordinates.
    pub fn to_stage(&self, pixel: Point) -> Point {
        self.view_transform().inverse() * pixel
    }

    fn view_transform(&self) -> Affine {
        let Size { width, height } = self.list.size;
        let (width, height, _) = self.viewport.unwrap_or((width as u32, height as u32, 1.0));
        fit_stage(self.list.size, width, height, self.list.pixel_art)
    }

    /// Switches to a new version of the file, keeping the playhead and the viewer's inputs.
    pub fn reload(&mut self, mut session: PlaybackSession) {
        self.stop_counterexample();
        session.set_cancel(&self.session.tree_cache.cancel);
        session.restore(&self.session.snapshot());
        session.presentation.orbits = std::mem::take(&mut self.session.presentation.orbits);
        session.tree_cache.invalidate_trees();
        self.replace_session(session);
    }

    /// Switches to `session`, at its own playhead.
    pub fn replace_session(&mut self, mut session: PlaybackSession) {
        session.set_cancel(&self.session.tree_cache.cancel);
        (self.session, self.labels) = (session, None);
        (self.load_message, self.playback_error, self.cached_frame) =
            (None, None, CachedFrame::Empty);
        self.requests.retain(|request| !matches!(request, HostRequest::ReportError(_)));
        self.tick(self.now);
    }

    /// Lets another thread cancel a long-running script or frame, which reports no error.
    pub fn set_cancel(&mut self, cancel: &CancelToken) {
        self.session.set_cancel(cancel);
    }

    /// Displays the first error until a reload or a click, or else the first warning for
    /// `MESSAGE_DISPLAY_TIME`. Empty `diagnostics` clear the message.
    pub fn show_diagnostics(&mut self, diagnostics: &[Diagnostic], sources: &Sources) {
        self.load_message =
            diagnostics.iter().min_by_key(|diagnostic| diagnostic.severity).map(|first| {
                let (mut text, is_error) =
                    (report::render(first, sources, false), first.is_error());
                if let Some(hint) = self.format_counterexample_hint(first) {
                    text.insert_str(text.find('\n').unwrap_or(text.len()), &hint);
                }
                if diagnostics.len() > 1 {
                    text += &format!("\n  and {} more in the terminal", diagnostics.len() - 1);
                }
                let until = if is_error { Ticks::NEVER } else { self.now + MESSAGE_DISPLAY_TIME };
                Message { text, is_error, until }
            });
    }

    /// The currently displayed error or warning.
    pub fn message(&self) -> Option<&str> {
        self.current_message().map(|message| message.text.as_str())
    }

    /// The current error or warning, or else the current notice.
    fn displayed_message(&self) -> Option<&Message> {
        self.current_message().or(self.notice.as_ref().filter(|notice| self.now < notice.until))
    }

    fn current_message(&self) -> Option<&Message> {
        // The full diagnostic would cover the counterexample.
        let counterexample = self.counterexample_playback.as_ref().map(|it| &it.message);
        let all =
            counterexample.or(self.load_message.as_ref()).into_iter().chain(&self.playback_error);
        all.filter(|message| self.now < message.until).min_by_key(|message| !message.is_error)
    }

    /// Displays `error`, and requests that the host print it unless it repeats the last one.
    fn show_error(&mut self, error: Diagnostic, until: Ticks) {
        if self.session.tree_cache.cancel.is_cancelled() {
            return;
        }
        let text = report::render(&error, &self.session.presentation.program.sources, false);
        let is_repeat = |last: &Message| {
            last.until == Ticks::NEVER || self.now < last.until && last.text == text
        };
        if !self.playback_error.as_ref().is_some_and(is_repeat) {
            self.requests.push(HostRequest::ReportError(error));
        }
        self.playback_error = Some(Message { text, is_error: true, until });
    }

    fn poll_session(&mut self) {
        if let Some(error) = self.session.script_error.take() {
            self.show_error(error, self.now + MESSAGE_DISPLAY_TIME);
        }
        if std::mem::take(&mut self.session.bell_pending) && !self.is_muted {
            self.requests.push(HostRequest::Bell);
        }
    }

    /// Returns the requests that have accumulated since the last call.
    pub fn take_requests(&mut self) -> Vec<HostRequest> {
        self.poll_session();
        std::mem::take(&mut self.requests)
    }
}
