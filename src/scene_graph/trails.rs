//! The past positions of elements, for `trace`.
//!
//! The scene is evaluated again at times that depend only on the timeline, so a trail is the same
//! after a seek as after playing. Playing adds about one sample per frame to a cache.

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::sync::Arc;

use glam::DVec3;
use kurbo::{Line, ParamCurveNearest, Point};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::FrameContext;
use super::element::TrailRequest;
use super::geometry::{GeometryCache, GeometryContext};
use super::local_geometry::Polyline;
use super::node::{NodeId, StateKey};
use super::tree::SceneTree;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits;
use crate::base::ticks::Ticks;
use crate::timeline::intervals::instant;

const SAMPLE_INTERVAL: i64 = Ticks::SECOND.0 / 60;
/// In stage pixels. A longer chord is bisected in time while the path deviates from it by more than
/// `MAX_DEVIATION`, at most `MAX_BISECTIONS` times.
const MAX_UNCHECKED_CHORD: f64 = 4.0;
const MAX_DEVIATION: f64 = 0.15;
const MAX_BISECTIONS: u32 = 5;

/// The state that a node gets for its [`TrailRequest`]: in its parent's units, oldest first, with
/// one polyline for each interval in which the target is present.
pub struct Trail(pub Vec<Polyline>);

/// Evaluates the scene without trails.
pub type SceneSampler<'a> = dyn FnMut(FrameContext, &mut Budget) -> Result<Arc<SceneTree>> + 'a;

/// The identities of a target and of the element in whose units its position is recorded.
type TrailKey = (u64, u64);

#[derive(Clone, Copy, PartialEq)]
struct Position {
    local: DVec3,
    stage: Point,
}

#[derive(Clone)]
struct Sample {
    time: Ticks,
    /// One for each key; `None` if an element is absent.
    positions: SmallVec<Option<Position>, 1>,
}

#[derive(Default)]
pub struct TrailCache {
    keys: Vec<TrailKey>,
    language: usize,
    /// By scene. The last sample of each is at a multiple of `SAMPLE_INTERVAL`.
    samples: FxHashMap<usize, VecDeque<Sample>>,
}

fn iterate_requests(tree: &SceneTree) -> impl Iterator<Item = (NodeId, TrailRequest)> {
    let nodes = tree.nodes.iter().enumerate().filter(|(_, node)| node.kind.capabilities.has_trail);
    nodes.filter_map(|(id, node)| Some((id, node.element().request_trail(node)?)))
}

/// How much history the trails of `tree` need, or `None` if it has no trails.
pub fn find_longest_duration(tree: &SceneTree) -> Option<Ticks> {
    iterate_requests(tree).map(|(_, request)| request.duration).max()
}

fn round_down(time: Ticks) -> Ticks {
    Ticks(time.0 - time.0.rem_euclid(SAMPLE_INTERVAL))
}

impl TrailCache {
    /// Gives each node of `tree` that requests one its [`Trail`] up to `context.time`.
    pub fn attach_trails(
        &mut self,
        tree: &mut Arc<SceneTree>,
        context: FrameContext,
        budget: &mut Budget,
        sample_scene: &mut SceneSampler,
    ) -> Result<()> {
        let Some(duration) = find_longest_duration(tree) else { return Ok(()) };
        let requests = Vec::from_iter(iterate_requests(tree));
        let get_key = |(id, request): &(NodeId, TrailRequest)| {
            (request.target, tree[tree[*id].parent].identity)
        };
        let keys = Vec::from_iter(requests.iter().map(get_key));
        if (&keys, context.language) != (&self.keys, self.language) {
            *self = Self { keys, language: context.language, samples: FxHashMap::default() };
        }
        let mut recorder = Recorder { keys: &self.keys, context, budget, sample_scene };
        let current = [recorder.locate_targets(tree, context.time)?].into();

        // Each scene that the trails reach, newest first, and the age of its time 0.
        let (mut scenes, mut age) = (Vec::new(), Ticks::ZERO);
        for scene in context.program.iterate_chain(context.scene) {
            let timeline = &context.timelines[scene];
            let end = if scene == context.scene { context.time } else { timeline.length };
            let start = round_down(end - (duration - age).min(end));
            let start = start.max(round_down(timeline.retained_from + Ticks(SAMPLE_INTERVAL - 1)));
            recorder.context.scene = scene;
            recorder
                .record(self.samples.entry(scene).or_default(), start, round_down(end))
                .map_err(|error| error.at(tree[requests[0].0].span))?;
            age += end;
            scenes.push((scene, age, round_down(end)));
            if age >= duration {
                break;
            }
        }

        let tree = Arc::make_mut(tree);
        for (index, (id, request)) in requests.into_iter().enumerate() {
            let recorded =
                scenes.iter().rev().map(|(scene, age, end)| (&self.samples[scene], *age, *end));
            let history = recorded.chain([(&current, context.time, context.time)]).flat_map(
                |(samples, age, end)| {
                    samples.iter().scan(false, move |is_complete, sample| {
                        // A sample beyond `end` only ends an interval without movement.
                        let entry = (age - sample.time.min(end), sample.positions[index]);
                        (!std::mem::replace(is_complete, sample.time >= end)).then_some(entry)
                    })
                },
            );
            let (trail, rest_duration) = build_trail(history, request.duration);
            let point_count: usize = trail.0.iter().map(|polyline| polyline.points.len()).sum();
            budget.charge(10 * point_count).map_err(|error| error.at(tree[id].span))?;
            // Its old end moves, or its last chord is yet to be bisected.
            let is_shrinking = request.duration != Ticks::NEVER && point_count > 0;
            if is_shrinking || rest_duration.0 < SAMPLE_INTERVAL {
                tree.restrict_validity(instant(context.time));
            }
            tree[id].set_state(StateKey(PhantomData), trail);
        }
        Ok(())
    }
}

/// The last `duration` of `history`, which holds ages and positions, oldest first. Also returns the
/// age of the last movement.
fn build_trail(
    history: impl Iterator<Item = (Ticks, Option<Position>)>,
    duration: Ticks,
) -> (Trail, Ticks) {
    let (mut polylines, mut rest_duration) = (Vec::<Polyline>::new(), Ticks::NEVER);
    let (mut previous, mut is_connected) = (None::<(Ticks, DVec3)>, false);
    for (age, position) in history {
        let point = position.map(|position| position.local);
        is_connected &= point.is_some();
        if let Some(((previous_age, start), end)) = previous.zip(point)
            && age < duration
            && start.distance_squared(end) > 1e-24 * end.length_squared()
        {
            if !is_connected {
                let start = end.lerp(start, duration.fraction(age, previous_age));
                polylines.push(Polyline { points: vec![start], opacity: 1.0 });
            }
            polylines.last_mut().into_iter().for_each(|last| last.points.push(end));
            (is_connected, rest_duration) = (true, age);
        }
        previous = point.map(|point| (age, point));
    }
    (Trail(polylines), rest_duration)
}

struct Recorder<'a, 's> {
    keys: &'a [TrailKey],
    context: FrameContext<'a>,
    budget: &'a mut Budget,
    sample_scene: &'a mut SceneSampler<'s>,
}

impl Recorder<'_, '_> {
    /// Makes `samples` cover `start..=end`, which are multiples of `SAMPLE_INTERVAL`.
    fn record(&mut self, samples: &mut VecDeque<Sample>, start: Ticks, end: Ticks) -> Result<()> {
        let range = samples.front().zip(samples.back()).map(|(a, b)| a.time..=b.time);
        if !range.is_some_and(|range| range.contains(&start)) {
            *samples = [self.sample(start)?.0].into();
        }
        while samples.get(1).is_some_and(|next| next.time <= start) {
            samples.pop_front();
        }
        while let Some(last) = samples.back().filter(|last| last.time < end).cloned() {
            if samples.len() * self.keys.len() > limits::TRACE_POINTS {
                let message = "this passes the limit of 1 million points in the traces of a frame";
                let error = Diagnostic::error(DiagnosticCode::Limit, message);
                return Err(error.help("give the trace a shorter `duration`"));
            }
            let (next, valid_until) = self.sample(last.time + Ticks(SAMPLE_INTERVAL))?;
            let mut added = Vec::new();
            self.bisect(&last, &next, MAX_BISECTIONS, &mut added)?;
            let static_end = round_down(valid_until - Ticks(1)).min(end);
            let repeated =
                (static_end > next.time).then(|| Sample { time: static_end, ..next.clone() });
            for sample in added.into_iter().chain([next]).chain(repeated) {
                // An interval without movement needs only its two ends.
                let mut last_two = samples.iter().rev().take(2);
                if samples.len() >= 2 && last_two.all(|it| it.positions == sample.positions) {
                    samples.pop_back();
                }
                samples.push_back(sample);
            }
        }
        Ok(())
    }

    /// Appends the samples that are needed strictly between `from` and `to`.
    fn bisect(
        &mut self,
        from: &Sample,
        to: &Sample,
        depth: u32,
        output: &mut Vec<Sample>,
    ) -> Result<()> {
        let chords = || {
            let pairs = from.positions.iter().zip(&to.positions);
            pairs.map(|(from, to)| Some(Line::new(from.as_ref()?.stage, to.as_ref()?.stage)))
        };
        if depth == 0 || chords().flatten().all(|chord| chord.length() <= MAX_UNCHECKED_CHORD) {
            return Ok(());
        }
        let (middle, _) = self.sample(Ticks(from.time.0.midpoint(to.time.0)))?;
        let mut pairs = chords().zip(&middle.positions).filter_map(|(chord, at)| chord.zip(*at));
        if pairs.any(|(chord, at)| chord.nearest(at.stage, 0.0).distance_sq.sqrt() > MAX_DEVIATION)
        {
            self.bisect(from, &middle, depth - 1, output)?;
            output.push(middle.clone());
            self.bisect(&middle, to, depth - 1, output)?;
        }
        Ok(())
    }

    /// The sample at `time`, and the time until which the scene stays the same.
    fn sample(&mut self, time: Ticks) -> Result<(Sample, Ticks)> {
        self.budget.cancel_token().check()?;
        // Each sample is a frame with its own budget, or else a seek could fail where playing works.
        let budget = &mut Budget::new(self.budget.cancel_token());
        let context = FrameContext { time, ..self.context };
        let tree = (self.sample_scene)(context, budget)?;
        let valid_until =
            tree.validity.end.min(context.timeline().activity.static_range_at(time).end);
        Ok((self.locate_targets(&tree, time)?, valid_until))
    }

    fn locate_targets(&self, tree: &SceneTree, time: Ticks) -> Result<Sample> {
        let mut geometry = GeometryContext {
            frame: FrameContext { time, ..self.context },
            tree,
            cache: &mut GeometryCache::default(),
            budget: &mut Budget::new(self.budget.cancel_token()),
        };
        let positions = self.keys.iter().map(|&key| locate_target(&mut geometry, key));
        Ok(Sample { time, positions: positions.collect::<Result<_>>()? })
    }
}

fn locate_target(
    geometry: &mut GeometryContext,
    (target, parent): TrailKey,
) -> Result<Option<Position>> {
    let Some((target, parent)) =
        geometry.find_by_identity(target).zip(geometry.find_by_identity(parent))
    else {
        return Ok(None);
    };
    let (own, parent) = (geometry.world_transform(target)?, geometry.content_transform(parent)?);
    let stage = own.pixel_transform.translation().to_point();
    let local = parent.locate_origin_of(&own).filter(|local| local.is_finite());
    Ok(local.map(|local| Position { local, stage }))
}
