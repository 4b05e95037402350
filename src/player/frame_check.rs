//! Builds a presentation's frames at each change, in parallel, to find errors and warnings.
//!
//! Work is split by operation counts and never by thread, so every machine gives the same result.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::frame::{FADE_DURATION, FrameOptions};
use super::layout_check::{CheckedFrame, LayoutChecker};
use super::lints::Linter;
use super::presentation::{Playhead, Presentation};
use crate::base::budget::{Budget, CancelToken};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::number_format::format_number;
use crate::base::ticks::Ticks;
use crate::render::cpu::Executor;
use crate::scene_graph::cache::SceneTreeCache;
use crate::syntax::AllowList;
use crate::timeline::Timeline;

/// The default operation limit is this, plus a rate for each second up to `MAX_SECONDS`.
const BASE_OPERATIONS: f64 = 1e9;
const OPERATIONS_PER_SECOND: f64 = 5e6;
const MAX_SECONDS: f64 = 3600.0;
/// The cost of a frame that its `Budget` does not count.
const FRAME_OVERHEAD: u64 = 2_000;
const MIN_SAMPLES_PER_TASK: usize = 32;
/// For one scene in one round. Each task reconstructs its first state, which may be large.
const MAX_TASKS: usize = 32;

#[derive(Clone, Copy)]
pub struct FrameCheckOptions {
    pub executor: Executor,
    /// Beyond it, frames are only sampled. `None` derives it from the presentation's length.
    pub operation_limit: Option<u64>,
}

impl From<Executor> for FrameCheckOptions {
    fn from(executor: Executor) -> Self {
        Self { executor, operation_limit: None }
    }
}

#[derive(Clone, Copy)]
struct Sample {
    time: Ticks,
    /// Whether no animation is in progress.
    is_settled: bool,
    /// Whether a change starts or ends here, or the scene does.
    is_boundary: bool,
}

#[derive(Default)]
struct SceneProgress {
    /// The unvisited samples, by priority.
    queue: VecDeque<Sample>,
    visited_count: usize,
    has_failed: bool,
    /// The hashes of the paths that have matched an element.
    seen_paths: FxHashSet<u64>,
}

/// Some samples of one scene, and the results of checking them.
#[derive(Default)]
struct Task {
    scene: usize,
    samples: Vec<Sample>,
    operation_limit: u64,
    spent: u64,
    visited_count: usize,
    has_failed: bool,
    seen_paths: FxHashSet<u64>,
    linter: Linter,
    layout_checker: LayoutChecker,
}

/// Builds each scene at each change, in each language.
pub fn check_frames(
    presentation: &Presentation,
    options: FrameCheckOptions,
    cancel: &CancelToken,
) -> Vec<Diagnostic> {
    visit_frames(presentation, None, options, cancel)
}

/// Like [`check_frames`], with the layout warnings that `allow_list` does not silence.
pub fn check_frames_and_layout(
    presentation: &Presentation,
    allow_list: &AllowList,
    options: FrameCheckOptions,
    cancel: &CancelToken,
) -> Vec<Diagnostic> {
    visit_frames(presentation, Some(allow_list), options, cancel)
}

/// Checks the layout only if there is an `allow_list`.
fn visit_frames(
    presentation: &Presentation,
    allow_list: Option<&AllowList>,
    options: FrameCheckOptions,
    cancel: &CancelToken,
) -> Vec<Diagnostic> {
    let mut scenes = Vec::from_iter(presentation.scenes.clone().map(|scene| {
        let queue = list_samples(
            &presentation.timelines[scene],
            presentation.program.scenes[scene].fades_in,
        );
        (scene, SceneProgress { queue, ..SceneProgress::default() })
    }));
    let lengths = scenes.iter().map(|&(scene, _)| presentation.timelines[scene].length.seconds());
    let default_limit =
        BASE_OPERATIONS + OPERATIONS_PER_SECOND * lengths.sum::<f64>().min(MAX_SECONDS);
    let mut remaining = options.operation_limit.unwrap_or(default_limit as u64);
    let (mut linter, mut layout_checker) = (Linter::default(), LayoutChecker::default());
    while remaining > 0 {
        let mut tasks = create_tasks(&mut scenes, remaining);
        if tasks.is_empty() {
            break;
        }
        let workers = &mut vec![(); options.executor.thread_count.min(tasks.len())];
        options.executor.for_each_task(workers, tasks.iter_mut(), |(), task| {
            task.run(presentation, allow_list, cancel)
        });
        if cancel.is_cancelled() {
            return linter.into_diagnostics();
        }
        for task in tasks {
            let progress = &mut scenes[task.scene - presentation.scenes.start].1;
            remaining = remaining.saturating_sub(task.spent);
            task.samples[task.visited_count..].iter().for_each(|&it| progress.queue.push_front(it));
            progress.visited_count += task.visited_count;
            progress.has_failed |= task.has_failed;
            progress.seen_paths.extend(task.seen_paths);
            linter.merge(task.linter);
            layout_checker.merge(task.layout_checker);
        }
    }
    scenes.retain(|(_, progress)| !progress.has_failed);
    for (scene, progress) in scenes.iter().filter(|(_, progress)| progress.queue.is_empty()) {
        report_missing_elements(&presentation.timelines[*scene], &progress.seen_paths, &mut linter);
    }
    let mut diagnostics = linter.into_diagnostics();
    if let Some(allow_list) = allow_list {
        let is_complete = |scene: usize| {
            let index = scenes.binary_search_by_key(&scene, |(scene, _)| *scene);
            index.is_ok_and(|index| scenes[index].1.queue.is_empty())
        };
        let mut warnings =
            layout_checker.into_warnings(presentation, allow_list, is_complete, cancel);
        // A scene with an error was checked only in part, and its repair may change the layout.
        let valid_names = FxHashSet::from_iter(
            scenes.iter().map(|(scene, _)| presentation.program.scenes[*scene].name),
        );
        warnings
            .retain(|it| it.occurrence.as_ref().is_none_or(|it| valid_names.contains(&it.scene)));
        diagnostics.append(&mut warnings);
    }
    if let Some((scene, _)) = scenes.iter().find(|(_, progress)| !progress.queue.is_empty()) {
        let visited_count: usize = scenes.iter().map(|(_, it)| it.visited_count).sum();
        let skipped_count: usize = scenes.iter().map(|(_, it)| it.queue.len()).sum();
        let message = format!(
            "only {visited_count} of this file's {} frames were checked",
            visited_count + skipped_count
        );
        let note = Diagnostic::note(DiagnosticCode::Truncated, message);
        diagnostics.push(
            note.at(presentation.program.scenes[*scene].span)
                .help("`canal check --full` checks them all"),
        );
    }
    diagnostics
}

/// The next round of tasks, which share `operation_limit`. A scene's rounds grow geometrically.
fn create_tasks(scenes: &mut [(usize, SceneProgress)], operation_limit: u64) -> Vec<Task> {
    let is_pending = |progress: &SceneProgress| !progress.has_failed && !progress.queue.is_empty();
    let pending_count = scenes.iter().filter(|(_, progress)| is_pending(progress)).count();
    let mut tasks = Vec::new();
    for (scene, progress) in scenes.iter_mut().filter(|(_, progress)| is_pending(progress)) {
        let sample_count =
            (3 * progress.visited_count).max(MIN_SAMPLES_PER_TASK).min(progress.queue.len());
        let samples = Vec::from_iter(progress.queue.drain(..sample_count));
        let task_size = sample_count.div_ceil(MAX_TASKS).max(MIN_SAMPLES_PER_TASK);
        let share_count = pending_count as u64 * sample_count.div_ceil(task_size) as u64;
        tasks.extend(samples.chunks(task_size).map(|samples| Task {
            scene: *scene,
            samples: samples.to_vec(),
            operation_limit: operation_limit / share_count,
            ..Task::default()
        }));
    }
    tasks
}

impl Task {
    fn run(
        &mut self,
        presentation: &Presentation,
        allow_list: Option<&AllowList>,
        cancel: &CancelToken,
    ) {
        let (scene, mut tree_cache) =
            (&presentation.program.scenes[self.scene], SceneTreeCache::default());
        // `Budget` polls for cancellation periodically, which a small frame never reaches.
        while let Some(&sample) = self.samples.get(self.visited_count)
            && self.spent <= self.operation_limit
            && !cancel.is_cancelled()
        {
            self.visited_count += 1;
            for language in 0..presentation.program.languages.len() {
                let budget = &mut Budget::new(cancel);
                let result = self.check_frame(
                    presentation,
                    allow_list,
                    &mut tree_cache,
                    sample,
                    language,
                    budget,
                );
                self.spent += budget.spent() + FRAME_OVERHEAD;
                if let Err(error) = result {
                    let label = match sample.time {
                        Ticks::ZERO if scene.script.is_none() => "in this scene".into(),
                        time => format!(
                            "in this scene, at {} s",
                            format_number(time.seconds(), None, ".")
                        ),
                    };
                    let playhead = Playhead { scene: self.scene, time: sample.time };
                    let context = presentation.frame_context(playhead, language);
                    self.linter.report_in_frame(error.related(scene.span, label), context, None);
                    self.has_failed = true;
                    return;
                }
            }
        }
    }

    fn check_frame(
        &mut self,
        presentation: &Presentation,
        allow_list: Option<&AllowList>,
        tree_cache: &mut SceneTreeCache,
        Sample { time, is_settled, is_boundary }: Sample,
        language: usize,
        budget: &mut Budget,
    ) -> Result<()> {
        let playhead = Playhead { scene: self.scene, time };
        let context = presentation.frame_context(playhead, language);
        let options = FrameOptions { language, captions: true, transparent: false };
        let frame = presentation.build_frame_with_budget(tree_cache, playhead, options, budget)?;
        let elements = &context.timeline().elements;
        if !elements.is_empty() {
            let paths = frame.scene.tree.nodes.iter().flat_map(|node| &node.path);
            let selectors = paths.flat_map(|path| path.selectors());
            self.seen_paths.extend(selectors.filter(|hash| elements.contains_key(hash)));
        }
        self.linter.check_frame(&frame, context, is_settled, budget)?;
        if let Some(allow_list) = allow_list {
            // Between two changes, only a picture that reads `time` can differ from the last frame.
            let may_be_at_rest = is_boundary || is_settled && frame.valid_until == time + Ticks(1);
            let checked =
                CheckedFrame { presentation, allow_list, frame: &frame, context, may_be_at_rest };
            // It builds other frames too, so its errors are not this frame's.
            let layout_budget = &mut Budget::new(budget.cancel_token());
            _ = self.layout_checker.check_frame(checked, tree_cache, layout_budget);
            // Only its excess counts, so that it rarely reduces the frames that are searched for errors.
            self.spent += layout_budget.spent().saturating_sub(budget.spent());
        }
        Ok(())
    }
}

fn report_missing_elements(timeline: &Timeline, seen_paths: &FxHashSet<u64>, linter: &mut Linter) {
    for (_, tracks) in timeline.elements.iter().filter(|(hash, _)| !seen_paths.contains(hash)) {
        let Some(span) = tracks.first_reference else { continue };
        let message = format!("the picture never has an element `{}`", tracks.path);
        let warning = Diagnostic::warning(DiagnosticCode::MissingElement, message).at(span);
        linter.report(warning.help("check its name and key; `canal inspect` lists the elements"));
    }
}

/// The samples of a scene by priority: its start and end, each state change, and then times during
/// animations. Each class runs from coarse to fine, so that any prefix covers the whole scene.
fn list_samples(timeline: &Timeline, fades_in: bool) -> VecDeque<Sample> {
    let (changes, length) = (timeline.activity.intervals(), timeline.length);
    // `activity` merges overlapping intervals, so it lacks changes that occur during an animation.
    let mut state_times = Vec::from_iter(timeline.log.iterate_change_times());
    state_times.extend(timeline.captions.iter().map(|caption| caption.time));
    state_times.extend(changes.iter().flat_map(|change| [change.start, change.end]));
    state_times.extend(timeline.steps.started_by(length).map(|step| step.timing.end));
    state_times.extend(timeline.wait_points.iter().map(|wait_point| wait_point.start));
    state_times.extend(fades_in.then_some(FADE_DURATION));
    for tracks in timeline.elements.values() {
        let ends = tracks.visibility_changes.iter().map(|change| change.timing.end);
        let tweens = tracks.property_tracks.iter().flat_map(|track| &track.tweens);
        let ends = ends.chain(tracks.poses.motions.iter().map(|playback| playback.timing.end));
        let ends = ends.chain(tweens.map(|tween| tween.stop));
        state_times.extend(ends.map(|end| end - timeline.history.time_offset));
    }
    // Changes that depend on `time` or on a motion are not in `changes`.
    let mut interior_times = Vec::from_iter((1..8).map(|part| Ticks(length.0 / 8 * part)));
    for change in changes {
        let duration = change.end - change.start;
        let part_count = if duration > Ticks::from_seconds(0.6) { 4 } else { 2 };
        interior_times.extend(
            (1..part_count).map(|part| change.start + Ticks(duration.0 / part_count * part)),
        );
    }
    let (mut queue, mut listed) = (VecDeque::new(), FxHashSet::default());
    let classes = [(vec![Ticks::ZERO, length], true), (state_times, true), (interior_times, false)];
    for (mut times, is_boundary) in classes {
        times.retain(|time| (Ticks::ZERO..=length).contains(time) && listed.insert(time.0));
        times.sort();
        let mut order = Vec::from_iter(0..times.len());
        order.sort_by_key(|index| Reverse(index.trailing_zeros()));
        queue.extend(order.into_iter().map(|index| {
            let time = times[index];
            let started_count = changes.partition_point(|change| change.start < time);
            Sample {
                time,
                is_boundary,
                is_settled: changes[..started_count].last().is_none_or(|last| last.end <= time),
            }
        }));
    }
    queue
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_support::{assert_reports, check_files, create_files, load_source};

    #[test]
    fn a_state_during_a_tween_is_visited() {
        let source = "scene s { var n = 0; var x = 0
            dot { radius: [1][if n == 37 then 5 else 0] }
            script { together { tween x to 1 over 100s; sequence { for i in 0..100 { n = i; wait 1s } } } } }";
        assert_reports(source, "[1][if n == 37 then 5 else 0]", "there is no item 5");
    }

    #[test]
    fn exceeding_the_limit_gives_one_note() {
        let scene = |index| {
            format!(
                "scene s{index} {{ var n = 0; script {{ for i in 0..50 {{ n = i; wait 1s }} }} }}\n"
            )
        };
        let presentation = load_source(&String::from_iter((0..5).map(scene)));
        for (limit, note_count) in [(100_000, 1), (u64::MAX, 0)] {
            let options =
                FrameCheckOptions { executor: Executor::SEQUENTIAL, operation_limit: Some(limit) };
            let diagnostics = check_frames(&presentation, options, &CancelToken::default());
            assert_eq!(diagnostics.len(), note_count, "{diagnostics:?}");
            assert!(diagnostics.iter().all(|note| note.code == DiagnosticCode::Truncated));
        }
    }

    #[test]
    fn an_error_in_a_still_scene_has_no_time() {
        let (_, diagnostics) =
            check_files(create_files("scene s { var k = 3; dot { radius: [1][k] } }"));
        assert!(format!("{diagnostics:?}").contains("\"in this scene\""), "{diagnostics:?}");
    }
}
