//! Transfers a viewer's playhead and inputs to a new version of the file.

use super::PlaybackSession;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::timeline::input::{InputEvent, RecordedInput};

/// Refers to scenes and the language by name, so it stays valid after a source edit.
#[derive(Clone, Debug)]
pub struct SessionSnapshot {
    /// Each scene's name and inputs.
    scenes: Vec<(Symbol, Vec<TimedInput>)>,
    simulated_until: Vec<Ticks>,
    input_revision: u64,
    scene: usize,
    playhead: TimedInput,
    language: Symbol,
}

/// An input and its scene time, which is the fallback if its wait point is removed.
type TimedInput = (RecordedInput, Ticks);

impl PlaybackSession {
    pub fn snapshot(&self) -> SessionSnapshot {
        let record = |scene: usize| {
            let time = |input| {
                self.presentation.timelines[scene].resolve_input_time(input).unwrap_or(input.offset)
            };
            let inputs = self.inputs[scene].iter().map(|input| (input.clone(), time(input)));
            (self.presentation.program.scenes[scene].name, inputs.collect())
        };
        let time = self.playhead.time;
        SessionSnapshot {
            scenes: (0..self.inputs.len()).map(record).collect(),
            simulated_until: self.simulated_until.clone(),
            input_revision: self.input_revision,
            scene: self.playhead.scene,
            playhead: (self.timeline().record_input(time, InputEvent::EnterWaitPoint), time),
            language: self.frame_context().language_tag(),
        }
    }

    /// Restores the playhead and language, and replays the inputs without ringing the bell.
    pub fn restore(&mut self, snapshot: &SessionSnapshot) {
        self.language =
            self.presentation.program.find_language(snapshot.language.as_str()).unwrap_or(0);
        if self.input_revision != snapshot.input_revision {
            self.clear_inputs_from(0);
            for (old, (_, inputs)) in snapshot.scenes.iter().enumerate() {
                if let Some(scene) =
                    self.find_matching_scene(snapshot, old).filter(|_| !inputs.is_empty())
                {
                    self.inputs[scene] = self.adapt_inputs(scene, inputs);
                    self.simulated_until[scene] = snapshot.simulated_until[old];
                    self.is_stale[scene] = true;
                }
            }
        }
        let (found, scenes) =
            (self.find_matching_scene(snapshot, snapshot.scene), &self.presentation.scenes);
        let scene = found.unwrap_or(snapshot.scene.clamp(scenes.start, scenes.end - 1));
        self.enter_scene(scene);
        if found.is_some() {
            let (playhead, time) = &snapshot.playhead;
            self.simulate_until(scene, (*time).min(self.auto_advance_time()));
            // Inputs are relative to wait points, so the playhead must shift with them.
            let moved = self
                .timeline()
                .resolve_input_time(playhead)
                .filter(|_| !self.inputs[scene].is_empty());
            self.set_time(moved.unwrap_or(*time).min(self.auto_advance_time()));
        }
        self.input_revision = snapshot.input_revision;
    }

    /// The scene with the same name, or the one at the same index if it was only renamed.
    fn find_matching_scene(&self, snapshot: &SessionSnapshot, old: usize) -> Option<usize> {
        let (scenes, name) = (&self.presentation.program.scenes, snapshot.scenes[old].0);
        if scenes.get(old).is_some_and(|scene| scene.name == name) {
            return Some(old).filter(|scene| self.presentation.scenes.contains(scene));
        }
        let renamed = (scenes.len() == snapshot.scenes.len()).then_some(old);
        let found = scenes.iter().position(|scene| scene.name == name).or(renamed);
        found.filter(|scene| self.presentation.scenes.contains(scene))
    }

    /// Returns `inputs`, converted to absolute times if a wait point that they need is missing.
    fn adapt_inputs(&self, scene: usize, inputs: &[TimedInput]) -> Vec<RecordedInput> {
        let wait_point_count = self.chapter_index.chapter(scene).wait_points.len();
        let fits = inputs.iter().all(|(input, _)| input.wait_point_count <= wait_point_count);
        let adapt = |(input, time): &TimedInput| match input.event {
            _ if fits => Some(input.clone()),
            InputEvent::EnterWaitPoint | InputEvent::Resume => None,
            _ => Some(RecordedInput {
                wait_point_count: 0,
                offset: *time,
                event: input.event.clone(),
            }),
        };
        inputs.iter().filter_map(adapt).collect()
    }
}
