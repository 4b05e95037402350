//! The motions that a script plays on one element, and their resets.

use std::sync::Arc;

use super::Timing;
use super::element_tracks::ElementTracks;
use crate::base::diagnostic::Result;
use crate::base::keyframes::Pose;
use crate::base::stack::ensure_stack;
use crate::base::ticks::Ticks;
use crate::value::Motion;
use crate::vm::evaluate::Evaluator;

#[derive(Clone, Debug, Default)]
pub struct PoseTrack {
    pub motions: Vec<MotionPlayback>,
    pub resets: Vec<PoseReset>,
}

#[derive(Clone, Debug)]
pub struct PoseReset {
    pub order: usize,
    pub timing: Timing,
}

#[derive(Clone, Debug)]
pub struct MotionPlayback {
    motion: Arc<Motion>,
    pub order: usize,
    pub timing: Timing,
    /// The pose from the earlier motions that `PoseTrack::compact` has merged into this one.
    merged_pose: Option<Box<Pose>>,
    checkpoint: Checkpoint,
}

/// The pose from the motions at `indices`, which have ended when the checkpoint's motion starts.
#[derive(Clone, Debug, Default)]
struct Checkpoint {
    indices: std::ops::Range<usize>,
    pose: Pose,
}

/// The pose at `time` from the motions and resets in `element_tracks` whose order is below `end_order`.
pub fn compute_pose(
    element_tracks: &[&ElementTracks],
    time: Ticks,
    end_order: usize,
    evaluator: &mut Evaluator,
) -> Result<Pose> {
    let tracks = || element_tracks.iter().map(|tracks| &tracks.poses);
    let is_started = |order: usize, timing: &Timing| timing.start <= time && order < end_order;
    let resets = tracks().filter_map(|PoseTrack { resets, .. }| {
        resets[..resets.partition_point(|it| is_started(it.order, &it.timing))].last()
    });
    let reset = resets.max_by_key(|reset| reset.order);
    let mut pose = Pose::IDENTITY;
    if let Some(PoseReset { order, timing }) = reset.filter(|reset| time < reset.timing.end) {
        let before =
            ensure_stack(|| compute_pose(element_tracks, timing.start, *order, evaluator))?;
        pose = before.scale_towards_identity(1.0 - timing.progress(time, evaluator)?);
    }
    for track in tracks() {
        let count = track.motions.partition_point(|it| is_started(it.order, &it.timing));
        let (started, mut first) = (&track.motions[..count], track.count_motions_before(reset));
        if let Some(MotionPlayback { checkpoint, .. }) = started.last()
            && checkpoint.indices.start == first
        {
            (pose, first) = (pose.then(checkpoint.pose), checkpoint.indices.end);
        }
        for playback in started.get(first..).unwrap_or_default() {
            evaluator.budget.charge(20)?;
            pose = pose.then(playback.compute_pose(time, evaluator)?);
        }
    }
    Ok(pose)
}

impl PoseTrack {
    fn count_motions_before(&self, reset: Option<&PoseReset>) -> usize {
        reset.map_or(0, |reset| self.motions.partition_point(|it| it.order < reset.order))
    }

    pub fn add_motion(
        &mut self,
        motion: Arc<Motion>,
        timing: Timing,
        order: usize,
        evaluator: &mut Evaluator,
    ) -> Result<()> {
        let (merged_pose, checkpoint) = Default::default();
        self.push(MotionPlayback { motion, order, timing, merged_pose, checkpoint }, evaluator)
    }

    /// Appends `playback`, with a checkpoint of the motions since the last reset before it.
    fn push(&mut self, playback: MotionPlayback, evaluator: &mut Evaluator) -> Result<()> {
        let first =
            self.count_motions_before(self.resets.iter().rfind(|it| it.order < playback.order));
        let start = playback.timing.start;
        let mut checkpoint = match self.motions.last().map(|last| &last.checkpoint) {
            Some(last) if last.indices.start == first => last.clone(),
            _ => Checkpoint { indices: first..first, pose: Pose::IDENTITY },
        };
        let later = self.motions[checkpoint.indices.end..].iter();
        for ended in later.take_while(|it| it.timing.end <= start) {
            checkpoint.pose = checkpoint.pose.then(ended.compute_pose(start, evaluator)?);
            checkpoint.indices.end += 1;
        }
        self.motions.push(MotionPlayback { checkpoint, ..playback });
        Ok(())
    }

    /// An equivalent track from `time` on. It merges the finished motions from `min_order` on,
    /// between which no other track has a reset.
    pub fn compact(
        &self,
        time: Ticks,
        min_order: usize,
        evaluator: &mut Evaluator,
    ) -> Result<Self> {
        let last_reset = self.resets.last();
        let finished_reset = last_reset.filter(|reset| reset.timing.end <= time);
        let resets = finished_reset.map_or_else(|| self.resets.clone(), |it| vec![it.clone()]);
        let min_order = min_order.max(last_reset.map_or(0, |reset| reset.order));
        let mut compacted = Self { motions: Vec::new(), resets };
        for playback in &self.motions[self.count_motions_before(finished_reset)..] {
            let mut playback = playback.clone();
            let is_mergeable =
                |it: &mut MotionPlayback| it.order >= min_order && it.timing.end <= time;
            if let Some(earlier) = compacted.motions.pop_if(is_mergeable) {
                let own = playback.merged_pose.map_or(Pose::IDENTITY, |pose| *pose);
                playback.merged_pose =
                    Some(earlier.compute_pose(time, evaluator)?.then(own).into());
            }
            compacted.push(playback, evaluator)?;
        }
        compacted.motions.shrink_to_fit();
        Ok(compacted)
    }
}

impl MotionPlayback {
    fn compute_pose(&self, time: Ticks, evaluator: &mut Evaluator) -> Result<Pose> {
        let length = self.motion.animation.length().unwrap_or_default();
        let seconds = length * self.timing.progress(time, evaluator)?.max(0.0);
        let own = self.motion.pose(seconds, evaluator)?;
        Ok(self.merged_pose.as_ref().map_or(own, |merged| merged.then(own)))
    }
}
