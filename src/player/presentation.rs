//! A loaded file: its program, and the timelines of the scenes that play.

use std::sync::Arc;

use super::keys;
use crate::base::budget::{Budget, CancelToken};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::{FileId, Sources};
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::compiler::{self, CompileOptions};
use crate::graphics::Resources;
use crate::graphics::maths::convert_to_plain_text;
use crate::machine::Counterexample;
use crate::scene_graph::FrameContext;
use crate::scene_graph::cache::{SceneGraphQuery, SceneTreeCache};
use crate::scene_graph::elements::LIBRARY;
use crate::timeline::initial_visibility::assign_initial_visibility;
use crate::timeline::input::{InputEvent, RecordedInput};
use crate::timeline::scheduler::{
    Driver, SceneCheckpoints, SchedulerContext, SchedulerState, SharedCheckpoints,
};
use crate::timeline::{Timeline, WaitPoint};
use crate::translation::Labels;
use crate::value::text::Text;
use crate::vm::Program;

pub struct Presentation {
    pub program: Arc<Program>,
    pub resources: Resources,
    /// Indexed by scene. Empty for a scene that is neither selected nor continued.
    pub timelines: Vec<Timeline>,
    schedulers: Vec<(SchedulerState, SceneCheckpoints)>,
    shared_checkpoints: Arc<SharedCheckpoints>,
    /// The scenes that play. There is at least one.
    pub scenes: std::ops::Range<usize>,
    /// The start time of each of `scenes`, followed by the end time of the last.
    start_times: Vec<Ticks>,
    /// The scene whose `enter: fade` is skipped, because the viewer chose it while paused.
    pub(super) scene_without_fade: Option<usize>,
    /// See [`FrameContext::orbits`].
    pub orbits: Vec<(u64, glam::DVec2)>,
}

/// What to play of a file.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only the scene with this name.
    pub scene: Option<String>,
    /// Keys or events to play instead of the script, in `scene` or else the first scene.
    pub keys: Option<String>,
    /// Like `keys`, already parsed.
    pub events: Option<Vec<InputEvent>>,
}

impl Selection {
    /// Plays `counterexample` in `scene`, with `loop_count` iterations of its loop.
    pub fn for_counterexample(
        program: &Program,
        counterexample: &Counterexample,
        scene: usize,
        loop_count: usize,
    ) -> Self {
        let Counterexample { machine, events, loop_start, .. } = counterexample;
        let scene = &program.scenes[scene];
        // A continuation inherits the machines' state, but the path starts at the initial one.
        let inherited =
            program.machine(*machine).group.iter().filter(|_| scene.continues.is_some());
        let resets = inherited
            .map(|&id| program.machine(id))
            .map(|machine| InputEvent::SetMachineState(machine.name, machine.initial_state()));
        let (path, cycle) = events.split_at(loop_start.unwrap_or(events.len()));
        let events = [path, &cycle.repeat(loop_count)].concat().into_iter().map(|(id, index)| {
            let machine = program.machine(id);
            InputEvent::MachineEvent(machine.name, machine.instances[index].name.clone())
        });
        Self {
            scene: Some(scene.name.to_string()),
            keys: None,
            events: Some(resets.chain(events).collect()),
        }
    }
}

/// A scene index and a time within that scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playhead {
    pub scene: usize,
    /// Relative to the scene's start.
    pub time: Ticks,
}

pub struct LoadResult {
    /// `None` if there are errors.
    pub presentation: Option<Presentation>,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
}

impl Presentation {
    /// Compiles a file and runs its scripts. It draws nothing and explores no machine.
    pub fn load(
        resources: impl Into<Resources>,
        main: &str,
        selection: &Selection,
        cancel: &CancelToken,
    ) -> LoadResult {
        Self::load_with_options(
            resources.into(),
            main,
            &CompileOptions::default(),
            selection,
            cancel,
        )
    }

    /// Like [`Presentation::load`], with `options`.
    pub fn load_with_options(
        resources: Resources,
        main: &str,
        options: &CompileOptions,
        selection: &Selection,
        cancel: &CancelToken,
    ) -> LoadResult {
        let compiler::Compilation { program, sources, mut diagnostics, .. } =
            compiler::compile_with_options(&resources, main, &LIBRARY, options, cancel);
        let presentation = program.and_then(|program| {
            let presentation = Self::new(Arc::new(program), resources, selection, cancel);
            presentation.map_err(|errors| diagnostics.extend(errors)).ok()
        });
        LoadResult { presentation, sources, diagnostics }
    }

    pub fn new(
        program: Arc<Program>,
        resources: impl Into<Resources>,
        selection: &Selection,
        cancel: &CancelToken,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (scenes, driver) = select_scenes(&program, selection).map_err(|error| vec![error])?;
        let is_needed = mark_with_predecessors(&program, |scene| scenes.contains(&scene));
        // An unselected scene that shares elements also runs, if only its run tells what it shows.
        let mut is_related = is_needed.clone();
        for (scene, declared) in program.scenes.iter().enumerate() {
            is_related[scene] |= declared.continues.is_some_and(|earlier| is_related[earlier]);
        }
        let should_run = mark_with_predecessors(&program, |scene| {
            let statements = &program.scenes[scene].visibility_statements;
            is_needed[scene] || is_related[scene] && statements.iter().any(|it| !it.is_exact)
        });
        let (timelines, schedulers) = is_needed.iter().map(|_| Default::default()).unzip();
        let resources = resources.into().with_macros(program.macros.clone());
        let main_path = &program.sources.get(FileId::default()).path;
        let shared_checkpoints = resources.get_or_compute(main_path, SharedCheckpoints::default);
        shared_checkpoints.retain_scenes(&program);
        let mut presentation = Self {
            orbits: Vec::new(),
            program,
            resources,
            timelines,
            schedulers,
            shared_checkpoints,
            scenes,
            start_times: Vec::new(),
            scene_without_fade: None,
        };
        let (mut errors, mut has_failed) = (Vec::new(), vec![false; is_needed.len()]);
        for scene in (0..is_needed.len()).filter(|&scene| should_run[scene]) {
            has_failed[scene] = presentation.program.scenes[scene]
                .continues
                .is_some_and(|earlier| has_failed[earlier]);
            let driver = if presentation.scenes.contains(&scene) {
                driver.clone()
            } else {
                Driver::Script(Vec::new())
            };
            let budget = &mut Budget::new(cancel);
            if !has_failed[scene]
                && let Err(error) = presentation.run_scene(scene, driver, budget)
            {
                has_failed[scene] = true;
                if !is_needed[scene] && !cancel.is_cancelled() {
                    continue;
                }
                let should_abort = error.code.aborts_batch();
                errors.push(error);
                // Skips the remaining scenes after a cancellation or a script that takes too long.
                if should_abort {
                    break;
                }
            }
        }
        let unscripted_scene =
            matches!(driver, Driver::Events(_)).then_some(presentation.scenes.start);
        assign_initial_visibility(
            &presentation.program,
            &mut presentation.timelines,
            unscripted_scene,
        );
        for scene in (0..is_needed.len()).filter(|&scene| !is_needed[scene]) {
            presentation.timelines[scene] = Timeline::default();
        }
        presentation.update_start_times();
        if errors.is_empty() { Ok(presentation) } else { Err(errors) }
    }

    fn run_scene(&mut self, scene: usize, driver: Driver, budget: &mut Budget) -> Result<()> {
        self.with_scheduler(scene, budget, |(state, checkpoints), cx| {
            SchedulerState::new(scene, driver, checkpoints, cx).map(|new| *state = new)
        })
    }

    fn with_scheduler(
        &mut self,
        scene: usize,
        budget: &mut Budget,
        task: impl FnOnce(&mut (SchedulerState, SceneCheckpoints), &mut SchedulerContext) -> Result<()>,
    ) -> Result<()> {
        let element_query = &mut SceneGraphQuery {
            program: &self.program,
            resources: &self.resources,
            cache: SceneTreeCache::default(),
        };
        task(
            &mut self.schedulers[scene],
            &mut SchedulerContext {
                program: &self.program,
                timelines: &mut self.timelines,
                element_query,
                clips: self.resources.clips(),
                shared_checkpoints: &self.shared_checkpoints,
                budget,
            },
        )
    }

    fn update_start_times(&mut self) {
        let mut start = Ticks::ZERO;
        self.start_times = vec![start];
        for timeline in &self.timelines[self.scenes.clone()] {
            start += timeline.length;
            self.start_times.push(start);
        }
    }

    /// Runs `scene` again with `inputs`. On error its timeline is unchanged.
    /// Scenes that continue it are not run again.
    pub fn replay(
        &mut self,
        scene: usize,
        inputs: Vec<RecordedInput>,
        budget: &mut Budget,
    ) -> Result<()> {
        let result = self.run_scene(scene, Driver::Script(inputs), budget);
        self.update_start_times();
        result
    }

    /// Makes the next run of each scene start from its beginning.
    #[cfg(test)]
    pub fn discard_checkpoints(&mut self) {
        self.shared_checkpoints = Arc::default();
        self.schedulers.iter_mut().for_each(|(_, it)| *it = SceneCheckpoints::default());
    }

    /// Fires a scene's timers up to a time past its length, for interactive playback.
    pub fn extend(
        &mut self,
        Playhead { scene, time }: Playhead,
        cancel: &CancelToken,
    ) -> Result<()> {
        let result = self
            .with_scheduler(scene, &mut Budget::new(cancel), |(run, _), cx| run.extend(time, cx));
        self.update_start_times();
        result
    }

    /// Prunes a timer-driven scene's history before the playhead. Returns whether it pruned.
    pub fn prune_history(&mut self, Playhead { scene, time }: Playhead) -> bool {
        let timeline = &mut self.timelines[scene];
        // A resumed script may read an element whose motion clock integrates from time 0.
        let needs_full_history = self.program.scenes[scene].has_gated_motion
            && timeline.wait_points.iter().any(WaitPoint::is_waiting);
        !needs_full_history && self.schedulers[scene].0.prune_history(timeline, time)
    }

    /// The time of the first event in `scene` that [`Presentation::extend`] has not recorded.
    pub fn next_event_time(&self, scene: usize) -> Ticks {
        self.schedulers[scene].0.next_event_time()
    }

    pub fn duration(&self) -> Ticks {
        self.scene_start(self.scenes.end)
    }

    pub fn scene_start(&self, scene: usize) -> Ticks {
        self.start_times[scene - self.scenes.start]
    }

    /// The playhead at `time` since the presentation's start, clamped to its duration.
    pub fn playhead_at(&self, time: Ticks) -> Playhead {
        let time = time.clamp(Ticks::ZERO, self.duration());
        let started_count =
            self.start_times[..self.scenes.len()].partition_point(|&start| start <= time);
        let scene = self.scenes.start + started_count - 1;
        Playhead { scene, time: time - self.scene_start(scene) }
    }

    pub fn frame_context(
        &self,
        Playhead { scene, time }: Playhead,
        language: usize,
    ) -> FrameContext<'_> {
        FrameContext {
            program: &self.program,
            resources: &self.resources,
            timelines: &self.timelines,
            scene,
            time,
            language,
            orbits: &self.orbits,
        }
    }

    /// The scene's title, or else its name with spaces for underscores.
    pub fn scene_title(&self, scene: usize, language: usize) -> String {
        let scene = &self.program.scenes[scene];
        resolve_title(scene.name, scene.title.as_deref(), language, &self.program.macros)
    }

    pub fn load_labels(&self, language: usize) -> Labels {
        let main = &self.program.sources.get(Default::default()).path;
        Labels::load(&self.resources, main, self.program.languages[language].tag.as_str())
    }

    pub fn act_title(&self, act: usize, language: usize) -> String {
        let act = &self.program.acts[act];
        resolve_title(act.name, act.title.as_deref(), language, &self.program.macros)
    }
}

fn resolve_title(name: Symbol, title: Option<&Text>, language: usize, macros: &str) -> String {
    title.map_or_else(
        || name.as_str().replace('_', " "),
        |title| convert_to_plain_text(title.get(language), macros),
    )
}

fn select_scenes(
    program: &Program,
    selection: &Selection,
) -> Result<(std::ops::Range<usize>, Driver)> {
    if program.scenes.is_empty() {
        return Err(Diagnostic::error(DiagnosticCode::Semantic, "this file has no scene")
            .at(Default::default())
            .help("add one, as in `scene hello { circle { radius: 100 } }`"));
    }
    let named = selection.scene.as_ref().map(|name| program.find_scene(name)).transpose()?;
    let first = named.unwrap_or(0);
    let parsed = selection.keys.as_ref().map(|keys| keys::parse_inputs(keys, program, first));
    Ok(match parsed.transpose()?.or_else(|| selection.events.clone()) {
        Some(events) => (first..first + 1, Driver::Events(events)),
        None => {
            (first..named.map_or(program.scenes.len(), |only| only + 1), Driver::Script(Vec::new()))
        }
    })
}

/// For each scene, whether it or a scene that continues it satisfies `predicate`.
fn mark_with_predecessors(program: &Program, predicate: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut is_marked = Vec::from_iter((0..program.scenes.len()).map(predicate));
    for (scene, declared) in program.scenes.iter().enumerate().rev() {
        declared.continues.into_iter().for_each(|earlier| is_marked[earlier] |= is_marked[scene]);
    }
    is_marked
}
