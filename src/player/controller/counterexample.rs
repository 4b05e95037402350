//! Plays a counterexample of the model checker in place of the presentation.

use super::frames::CachedFrame;
use super::{MESSAGE_DISPLAY_TIME, Message, Player};
use crate::base::diagnostic::Diagnostic;
use crate::base::ticks::Ticks;
use crate::machine::Counterexample;
use crate::player::{PlaybackSession, Presentation, Selection};

/// Either plays the next counterexample, unless the scene binds it.
const KEYS: [&str; 2] = ["C", "F12"];
/// How long the initial state is displayed before the first event.
const START_DELAY: Ticks = Ticks::from_seconds(0.6);

pub struct CounterexamplePlayback {
    /// An index into `Player::counterexamples`.
    index: usize,
    /// The session to return to, and whether it was paused.
    suspended: (PlaybackSession, bool),
    /// The part of `START_DELAY` that has not passed.
    remaining_delay: Ticks,
    /// The scene time at which the last event ends.
    end: Ticks,
    /// The scene time to which playback returns at `end`.
    loop_start: Option<Ticks>,
    pub(super) message: Message,
}

impl CounterexamplePlayback {
    /// Advances `session` by `elapsed`, but not past `end`, where timers could leave the state.
    pub(super) fn advance(&mut self, session: &mut PlaybackSession, elapsed: Ticks) {
        let delay = elapsed.min(self.remaining_delay);
        self.remaining_delay = self.remaining_delay - delay;
        let time = session.playhead().time + (elapsed - delay);
        match self.loop_start {
            _ if time < self.end => session.advance(elapsed - delay),
            Some(start) => session.seek(start + Ticks((time - start).0 % (self.end - start).0)),
            None => session.seek(self.end),
        }
    }
}

impl Player {
    /// Sets the counterexamples of the current program. Those that no scene can show are dropped.
    pub fn set_counterexamples(&mut self, mut counterexamples: Vec<Counterexample>) {
        self.stop_counterexample();
        counterexamples.retain(|it| it.scene.is_some());
        self.counterexamples = counterexamples;
    }

    fn find_counterexample_key(&self) -> Option<&'static str> {
        KEYS.into_iter().find(|key| self.find_bound_key(key).is_none())
    }

    /// What to append to the headline of `diagnostic`, if it has a counterexample.
    pub(super) fn format_counterexample_hint(&self, diagnostic: &Diagnostic) -> Option<String> {
        self.counterexamples.iter().find(|it| it.diagnostic.span == diagnostic.span)?;
        Some(format!(" (press {} to watch)", self.find_counterexample_key()?))
    }

    /// Plays the first counterexample or the next one, and after the last returns to the presentation.
    pub(super) fn play_next_counterexample(&mut self) {
        let index = self.counterexample_playback.as_ref().map_or(0, |it| it.index + 1);
        self.stop_counterexample();
        let Some(counterexample) = self.counterexamples.get(index).cloned() else { return };
        let Presentation { program, resources, .. } = &self.session.presentation;
        let current = Some(self.session.playhead().scene)
            .filter(|&scene| program.scenes[scene].machines.contains(&counterexample.machine));
        let Some(scene) = current.or(counterexample.scene) else { return };
        let selection = Selection::for_counterexample(program, &counterexample, scene, 1);
        let cancel = self.session.tree_cache.cancel.clone();
        let presentation =
            match Presentation::new(program.clone(), resources.clone(), &selection, &cancel) {
                Ok(presentation) => presentation,
                Err(errors) => {
                    let until = self.now + MESSAGE_DISPLAY_TIME;
                    return errors
                        .into_iter()
                        .take(1)
                        .for_each(|error| self.show_error(error, until));
                }
            };

        let group = &program.machine(counterexample.machine).group;
        let firings = presentation.timelines[scene].firings.started_by(Ticks::NEVER);
        let steps = firings.filter(|it| {
            it.sender.is_none() && it.event_index.is_some() && group.contains(&it.machine)
        });
        let steps = Vec::from_iter(steps.take(counterexample.events.len()));
        let end = steps.last().map_or(Ticks::ZERO, |last| last.end);
        let loop_start = counterexample.loop_start.and_then(|it| Some(steps.get(it)?.start));

        let mut session = PlaybackSession::new(presentation);
        session.language = self.session.language;
        let suspended = (self.swap_session(session), self.is_paused);
        let next = match self.find_counterexample_key() {
            Some(key) if index + 1 < self.counterexamples.len() => {
                format!("{key} plays the next, ")
            }
            _ => String::new(),
        };
        let text = format!("{} ({next}Esc returns)", counterexample.diagnostic.message);
        self.counterexample_playback = Some(Box::new(CounterexamplePlayback {
            index,
            suspended,
            remaining_delay: START_DELAY,
            end,
            loop_start: loop_start.filter(|&start| start < end),
            message: Message { text, is_error: false, until: Ticks::NEVER },
        }));
        self.set_paused(false);
    }

    /// Returns to the presentation, and returns whether a counterexample was playing.
    pub(super) fn stop_counterexample(&mut self) -> bool {
        let Some(playback) = self.counterexample_playback.take() else { return false };
        let (session, is_paused) = playback.suspended;
        self.swap_session(session);
        self.set_paused(is_paused);
        true
    }

    /// Returns the previous session.
    fn swap_session(&mut self, mut session: PlaybackSession) -> PlaybackSession {
        session.set_cancel(&self.session.tree_cache.cancel);
        (self.cached_frame, self.playback_error) = (CachedFrame::Empty, None);
        std::mem::replace(&mut self.session, session)
    }
}
