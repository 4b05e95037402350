//! The tweens of one property of one element.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Timing;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::schema::movement::Route;
use crate::value::{Key, Value};

/// The least number of tweens between two checkpoints.
const CHECKPOINT_INTERVAL: usize = 8;

#[derive(Clone, Debug)]
pub struct PropertyTween {
    /// The path of the tweened part within the property, such as `x` in `ball.at.x`.
    pub fields: Vec<Value>,
    /// `None` in a `reset`, which goes to the declared value.
    pub to: Option<Value>,
    pub route: Option<Route>,
    pub timing: Timing,
    /// `timing.end`, or the time at which a later tween interrupted this one.
    pub stop: Ticks,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct PropertyTrack {
    /// The property or component parameter.
    pub name: Symbol,
    /// By start time.
    pub tweens: Vec<PropertyTween>,
    /// A tween's index, and those of the earlier tweens that still have an effect at its start.
    checkpoints: Vec<(usize, Vec<usize>)>,
}

impl PropertyTween {
    pub fn is_finished(&self, time: Ticks) -> bool {
        self.timing.end <= time.min(self.stop)
    }
}

impl PropertyTrack {
    pub fn new(name: Symbol) -> Self {
        Self { name, tweens: Vec::with_capacity(1), checkpoints: Vec::new() }
    }

    /// Appends `tween`, stops those that it overlaps, and updates `route_end`, which is
    /// [`ElementHistory::route_end`](super::element_history::ElementHistory::route_end).
    pub fn add_tween(&mut self, tween: PropertyTween, route_end: &mut Ticks) {
        let start = tween.timing.start;
        let overlaps = |old: &&mut PropertyTween| {
            old.fields.iter().zip(&tween.fields).all(|(a, b)| a.shallow_equals(b))
        };
        // A whole vector overlaps at most one running tween for each of its three parts.
        for old in self.tweens.iter_mut().rev().filter(overlaps).take(3) {
            old.stop = old.stop.min(start);
            if old.route.is_some() && old.stop < old.timing.end {
                *route_end = Ticks::NEVER;
            }
        }
        let (count, (last, retained)) = (self.tweens.len(), self.find_checkpoint(usize::MAX));
        if !tween.fields.is_empty() && count - last >= retained.len().max(CHECKPOINT_INTERVAL) {
            self.checkpoints.push((count, self.list_effective_indices(start, *route_end)));
        }
        if tween.route.is_some() {
            *route_end = tween.timing.end.max(*route_end);
        }
        self.tweens.push(tween);
    }

    /// The last checkpoint of the first `count` tweens.
    fn find_checkpoint(&self, count: usize) -> (usize, &[usize]) {
        let earlier = &self.checkpoints[..self.checkpoints.partition_point(|it| it.0 < count)];
        earlier.last().map_or((0, &[]), |(index, retained)| (*index, retained))
    }

    /// The indices of the tweens that may affect the value at `time`, in descending order.
    fn list_indices(&self, time: Ticks) -> SmallVec<usize, 4> {
        let count = self.tweens.partition_point(|tween| tween.timing.start <= time);
        let ((first, retained), mut indices) = (self.find_checkpoint(count), SmallVec::new());
        for index in retained.iter().copied().chain(first..count).rev() {
            indices.push(index);
            if self.tweens[index].fields.is_empty() && self.tweens[index].is_finished(time) {
                break;
            }
        }
        indices
    }

    /// Ascending, and without the tweens whose field a later one has overwritten by `time`.
    fn list_effective_indices(&self, time: Ticks, route_end: Ticks) -> Vec<usize> {
        let (mut indices, mut overwritten) =
            (self.list_indices(time).to_vec(), FxHashSet::default());
        indices.retain(|&index| {
            let tween = &self.tweens[index];
            let keys = tween.fields.iter().map(|field| Key::new(field.clone()).ok());
            match keys.collect::<Option<Vec<_>>>().filter(|_| time >= route_end) {
                Some(keys) if tween.to.is_some() && tween.is_finished(time) => {
                    overwritten.insert(keys)
                }
                Some(keys) => !overwritten.contains(&keys),
                None => true,
            }
        });
        indices.reverse();
        indices
    }

    /// The tweens that affect the value at `time`, in order.
    pub fn iterate_tweens_at(&self, time: Ticks) -> impl Iterator<Item = &PropertyTween> {
        self.list_indices(time).into_iter().rev().map(|index| &self.tweens[index])
    }

    /// The track without the tweens that have no effect from `time` on.
    pub fn compact(&self, time: Ticks, route_end: Ticks) -> Self {
        let indices = self.list_effective_indices(time, route_end).into_iter();
        let tweens = indices.map(|index| self.tweens[index].clone()).collect();
        Self { name: self.name, tweens, checkpoints: Vec::new() }
    }
}
