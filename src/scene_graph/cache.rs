//! Evaluates the scene graph at one time, with a per-thread cache of built trees.

use std::sync::Arc;

use super::motion_clocks::MotionClocks;
use super::trails::TrailCache;
use super::tree::SceneTree;
use super::{FrameContext, build, interpolate};
use crate::base::budget::{Budget, CancelToken};
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::graphics::Resources;
use crate::timeline::intervals::instant;
use crate::timeline::log::LogIndex;
use crate::timeline::scheduler::{ElementQuery, PartialScene};
use crate::value::Value;
use crate::value::address::Path;
use crate::vm::Program;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::{ElementField, SnapshotHost};

#[derive(Default)]
pub struct SceneTreeCache {
    /// Aborts a frame that takes too long.
    pub cancel: CancelToken,
    /// Most recently used first. There are two because a scene that fades in also shows the
    /// previous scene.
    revisions: [RevisionCache; 2],
    /// For the earlier times that trails sample, which must not evict the current trees.
    history: RevisionCache,
}

/// The cache for one timeline revision.
#[derive(Default)]
struct RevisionCache {
    revision: u64,
    /// The trees of the last sample's states, so that a step builds its two trees only once.
    trees: Vec<CachedTree>,
    clocks: Option<MotionClocks>,
    trails: TrailCache,
}

struct CachedTree {
    /// The language index and the state's log index.
    key: (usize, LogIndex),
    slots: Vec<Value>,
    tree: Arc<SceneTree>,
}

pub struct EvaluatedScene {
    /// Interpolated if any step is running.
    pub tree: Arc<SceneTree>,
    /// The current variable values.
    pub slots: Vec<Value>,
}

impl SceneTreeCache {
    pub fn create_budget(&self) -> Budget {
        Budget::new(&self.cancel)
    }

    /// Call this when a timeline has been extended without a new revision.
    pub fn invalidate_trees(&mut self) {
        self.revisions.iter_mut().for_each(|cache| cache.trees.clear());
        self.history.trees.clear();
    }

    /// Call this when the most recently used timeline has pruned its history before `time`.
    pub fn discard_before(&mut self, time: Ticks) {
        self.revisions[0].trees.clear();
        self.history.trees.clear();
        self.revisions[0].clocks.iter_mut().for_each(|clocks| clocks.discard_before(time));
    }

    pub fn evaluate_scene(
        &mut self,
        context: FrameContext,
        budget: &mut Budget,
    ) -> Result<EvaluatedScene> {
        let mut scene = self.select_revision(context).evaluate_scene(context, budget)?;
        let mut sample_scene = |context: FrameContext, budget: &mut Budget| {
            let revision = context.timeline().revision;
            if self.history.revision != revision {
                self.history = RevisionCache { revision, ..RevisionCache::default() };
            }
            Ok(self.history.evaluate_scene(context, budget)?.tree)
        };
        self.revisions[0].trails.attach_trails(
            &mut scene.tree,
            context,
            budget,
            &mut sample_scene,
        )?;
        Ok(scene)
    }

    fn select_revision(&mut self, context: FrameContext) -> &mut RevisionCache {
        let revision = context.timeline().revision;
        if self.revisions[0].revision != revision {
            self.revisions.swap(0, 1);
        }
        if self.revisions[0].revision != revision {
            self.revisions[0] = RevisionCache { revision, ..RevisionCache::default() };
        }
        &mut self.revisions[0]
    }
}

impl RevisionCache {
    fn evaluate_scene(
        &mut self,
        context: FrameContext,
        budget: &mut Budget,
    ) -> Result<EvaluatedScene> {
        let FrameContext { program, time, language, .. } = context;
        let timeline = context.timeline();
        let sample = timeline.sample_at(time);
        let (mut previous, mut retained) =
            (std::mem::take(&mut self.trees), Vec::<CachedTree>::new());
        let expired = previous.extract_if(.., |old| old.key.1 < sample.states[0].log_index);
        let mut expired = Vec::from_iter(expired.map(|old| (old.key.1, old.slots)));
        let (mut trees, mut current_slots) = (Vec::new(), Vec::new());
        for state in &sample.states {
            let key = (language, state.log_index);
            let cached = previous
                .iter()
                .position(|old| old.key == key)
                .map(|index| previous.swap_remove(index));
            let (slots, tree) = match cached {
                Some(CachedTree { slots, tree, .. }) => (slots, Some(tree)),
                None => {
                    let last =
                        retained.last().into_iter().map(|last| (last.key.1, last.slots.clone()));
                    let nearest = expired.pop().into_iter().chain(last);
                    (timeline.log.reconstruct_state(state.log_index, nearest, budget)?, None)
                }
            };
            current_slots = timeline.apply_tweens(slots.clone(), state, time, program, budget)?;
            let tree =
                match tree.filter(|tree| !state.is_tweened() && tree.validity.contains(&time)) {
                    Some(tree) => tree,
                    None => {
                        let mut tree = build::build_tree(
                            context,
                            &current_slots,
                            self.advance_clocks(context, budget)?,
                            budget,
                        )?;
                        if state.is_tweened() {
                            tree.restrict_validity(time..time);
                        }
                        Arc::new(tree)
                    }
                };
            trees.push(tree.clone());
            retained.push(CachedTree { key, slots, tree });
        }
        self.trees = retained;
        if let [tree] = &trees[..] {
            return Ok(EvaluatedScene { tree: tree.clone(), slots: current_slots });
        }
        let trees: Vec<_> = trees.iter().map(|tree| &**tree).collect();
        let mut state = SnapshotHost::new(&current_slots, time.seconds());
        let mut tree = interpolate::interpolate_trees(
            &trees,
            &sample.steps,
            time,
            &mut Evaluator::new(program, &mut state, budget),
        )?;
        tree.restrict_validity(instant(time));
        Ok(EvaluatedScene { tree: Arc::new(tree), slots: current_slots })
    }

    fn advance_clocks(
        &mut self,
        context: FrameContext,
        budget: &mut Budget,
    ) -> Result<&MotionClocks> {
        if !context.program.scenes[context.scene].has_gated_motion {
            return Ok(self.clocks.get_or_insert_default());
        }
        let query = build::evaluate_motion_conditions;
        let clocks = self
            .clocks
            .take()
            .map_or_else(|| MotionClocks::at_scene_start(context, query, budget), Ok)?;
        let clocks = self.clocks.insert(clocks);
        clocks.advance(context, query, budget)?;
        Ok(clocks)
    }
}

/// Answers a script's reads of element fields by building the scene tree.
pub struct SceneGraphQuery<'a> {
    pub program: &'a Program,
    pub resources: &'a Resources,
    pub cache: SceneTreeCache,
}

impl SceneGraphQuery<'_> {
    fn prepare<'s>(
        &'s mut self,
        &PartialScene { timelines, scene, time, .. }: &PartialScene<'s>,
        budget: &mut Budget,
    ) -> Result<(FrameContext<'s>, &'s MotionClocks)> {
        let (program, resources) = (self.program, self.resources);
        let context =
            FrameContext { program, resources, timelines, scene, time, language: 0, orbits: &[] };
        Ok((context, self.cache.select_revision(context).advance_clocks(context, budget)?))
    }
}

impl ElementQuery for SceneGraphQuery<'_> {
    fn read_field(
        &mut self,
        now: PartialScene,
        field: ElementField,
        budget: &mut Budget,
    ) -> Result<Value> {
        let (context, clocks) = self.prepare(&now, budget)?;
        build::read_element_field(context, now.slots, clocks, field, budget)
    }

    fn list_stagger_targets(
        &mut self,
        now: PartialScene,
        paths: &[Path],
        budget: &mut Budget,
    ) -> Result<(Vec<u64>, bool)> {
        let (context, clocks) = self.prepare(&now, budget)?;
        Ok(build::build_tree(context, now.slots, clocks, budget)?.list_stagger_identities(paths))
    }
}
