//! Applies the script's tweens, poses and effects, and an element's `motion`, at the current time.

use std::sync::LazyLock;

use smallvec::SmallVec;

use super::{Builder, PropertyOverride};
use crate::base::affine::AffineTransformation;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::keyframes::Pose;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::scene_graph::node::NodeId;
use crate::schema::{Common, PropertyInfo, PropertyType};
use crate::timeline::element_tracks::{
    ElementTracks, VisibilityChange, compute_visibility, find_last_show,
};
use crate::timeline::pose_track::compute_pose;
use crate::timeline::property_track::PropertyTween;
use crate::timeline::route::bend_value;
use crate::value::edit::{self, Edit};
use crate::value::{Value, interpolate, select};

static OPACITY: LazyLock<Symbol> = LazyLock::new(|| Symbol::new("opacity"));

impl<'a> Builder<'a> {
    /// The tracks whose selectors match an element, the most general first.
    pub(super) fn find_tracks(&self, id: NodeId) -> SmallVec<&'a ElementTracks, 2> {
        let (timeline, path) = (self.partial.frame.timeline(), self.partial.tree[id].path.as_ref());
        path.map_or_default(|path| timeline.find_tracks(path))
    }

    /// The current time, as the tracks count it.
    pub(super) fn get_track_time(&self) -> Ticks {
        self.partial.frame.time + self.partial.frame.timeline().history.time_offset
    }

    pub(super) fn starts_hidden(&self, id: NodeId, tracks: &[&ElementTracks]) -> bool {
        let first_changes = &self.partial.frame.timeline().first_changes;
        self.partial.tree[id]
            .path
            .as_ref()
            .is_some_and(|it| first_changes.starts_hidden(it, tracks))
    }

    /// The tweens of the property or parameter `name` that affect the current time, by start time.
    fn active_tweens(
        &self,
        histories: &[&'a ElementTracks],
        name: Symbol,
    ) -> SmallVec<&'a PropertyTween, 2> {
        let tracks = histories
            .iter()
            .flat_map(|history| &history.property_tracks)
            .filter(|track| track.name == name);
        let time = self.get_track_time();
        let mut tweens: SmallVec<&PropertyTween, 2> =
            tracks.flat_map(|track| track.iterate_tweens_at(time)).collect();
        tweens.sort_by_key(|tween| tween.timing.start);
        // One `reset` is recorded for each selector that has the property.
        let is_reset = |tween: &PropertyTween| tween.to.is_none();
        tweens.dedup_by(|a, b| {
            is_reset(a) && is_reset(b) && a.span == b.span && a.timing.start == b.timing.start
        });
        let finished_reset = tweens.iter().rposition(|tween| {
            is_reset(tween) && tween.fields.is_empty() && tween.is_finished(time)
        });
        tweens.drain(..finished_reset.map_or(0, |index| index + 1));
        tweens
    }

    /// Records the `tweens` that follow the last `reset`.
    fn record_overrides(
        &mut self,
        node: NodeId,
        name: Symbol,
        declared: &Value,
        tweens: &[&PropertyTween],
    ) {
        let is_recorded = self.clocks.is_none();
        for &tween in tweens.iter().rev().take_while(|tween| is_recorded && tween.to.is_some()) {
            let (declared, tween) = (declared.clone(), tween.clone());
            self.overrides.push(PropertyOverride { node, name, declared, tween });
        }
    }

    pub(super) fn tween_arguments(
        &mut self,
        parameters: &[Symbol],
        arguments: &mut [Value],
        is_in_stdlib: bool,
    ) -> Result<()> {
        let histories = self.find_tracks(self.partial.top_id());
        for (&name, argument) in parameters.iter().zip(arguments).filter(|_| !histories.is_empty())
        {
            if matches!(argument, Value::Absent) || self.tweened_parameters.contains(&name) {
                continue;
            }
            let declared = argument.clone();
            let tweens = self.active_tweens(&histories, name);
            self.record_overrides(self.partial.top_id(), name, &declared, &tweens);
            for tween in tweens {
                *argument = self.apply_tween(Some(argument), Some(&declared), tween, None)?;
                // The library rejects a negative length, which an ease may overshoot to.
                if let (Value::Number(length), None | Some(Value::Number(0.0..))) =
                    (&mut *argument, &tween.to)
                    && is_in_stdlib
                {
                    *length = length.max(0.0);
                }
            }
            self.tweened_parameters.push(name);
        }
        Ok(())
    }

    pub(super) fn apply_script(&mut self, id: NodeId) -> Result<()> {
        let (histories, time) = (self.find_tracks(id), self.get_track_time());
        let mut done = std::mem::take(&mut self.tweened_parameters);
        let mut restoring_show = None;
        if let Some(show) = find_last_show(&histories, time) {
            let name = *OPACITY;
            let tweens = if done.contains(&name) {
                SmallVec::new()
            } else {
                self.active_tweens(&histories, name)
            };
            restoring_show = self.restore_opacity(id, show, &tweens)?.then_some(show);
            done.push(name);
        }
        for name in histories.iter().flat_map(|it| &it.property_tracks).map(|track| track.name) {
            if !done.contains(&name) {
                done.push(name);
                self.tween_property(id, name, None, &self.active_tweens(&histories, name))?;
            }
        }
        let mut pose = self.evaluate_motion(id)?;
        if !histories.is_empty() {
            pose = pose.then(compute_pose(&histories, time, usize::MAX, &mut self.evaluator())?);
        }
        self.partial.tree[id].pose = (pose != Pose::IDENTITY).then(|| Box::new(pose));
        let starts_hidden = self.starts_hidden(id, &histories);
        if starts_hidden || !histories.is_empty() {
            let delay = self.partial.tree.get_delay(id).unwrap_or_default();
            let identity = self.partial.tree[id].identity;
            let mut presence = compute_visibility(
                &histories,
                starts_hidden,
                time,
                identity,
                delay,
                &mut self.evaluator(),
            )?;
            if let Some(show) = restoring_show
                && presence.active_change.is_some_and(|change| change.order == show.order)
            {
                presence.amount =
                    show.get_timing(identity, delay).progress(time, &mut self.evaluator())?;
            }
            let node = &mut self.partial.tree[id];
            match presence.active_change {
                Some(change) => node.apply_visibility_change(change, presence.amount, time),
                None => node.reveal.is_hidden = presence.amount == 0.0,
            }
        }
        Ok(())
    }

    /// Applies the `tweens` of `opacity`. If a literal or a finished tween leaves it 0 at the start
    /// of `show`, restores it from then on, and returns true.
    fn restore_opacity(
        &mut self,
        id: NodeId,
        show: &VisibilityChange,
        tweens: &[&PropertyTween],
    ) -> Result<bool> {
        let node = &self.partial.tree[id];
        let declared = node.opacity();
        // An opacity that the picture computes stays under the picture's control.
        let is_literal = declared == 0.0
            && node.properties.iter().any(|entry| {
                let source = || self.partial.frame.program.sources.text(entry.span);
                entry.id == Common::opacity.id()
                    && source().trim_end_matches('%').parse::<f64>().is_ok()
            });
        let finished_count =
            tweens.iter().take_while(|tween| tween.stop <= show.timing.start).count();
        self.tween_property(id, *OPACITY, None, &tweens[..finished_count])?;
        let is_restored =
            (is_literal || finished_count > 0) && self.partial.tree[id].opacity() == 0.0;
        if is_restored {
            self.partial.tree[id].set(Common::opacity, if declared > 0.0 { declared } else { 1.0 });
        }
        self.tween_property(id, *OPACITY, Some(declared.into()), &tweens[finished_count..])?;
        Ok(is_restored)
    }

    /// `declared` is what a `reset` returns to; by default the value before `tweens`.
    fn tween_property(
        &mut self,
        id: NodeId,
        name: Symbol,
        mut declared: Option<Value>,
        tweens: &[&PropertyTween],
    ) -> Result<()> {
        for tween in tweens {
            let node = &self.partial.tree[id];
            let property = node.kind.find_property(name.as_str()).ok_or_else(|| {
                Diagnostic::error(
                    DiagnosticCode::UnknownName,
                    format!("`{}` has no property `{name}`", node.kind.name()),
                )
                .at(tween.span)
                .help("tween one of its own properties, or a `var` that it depends on")
            })?;
            let from = node.value(property.id).cloned().or_else(|| match property.value_type {
                PropertyType::Paint => Some(self.partial.frame.foreground().into()),
                PropertyType::Affine => Some(AffineTransformation::IDENTITY.into()),
                _ => None,
            });
            if std::ptr::eq(*tween, tweens[0]) && declared.is_none() {
                declared = from.clone();
                declared.iter().for_each(|value| self.record_overrides(id, name, value, tweens));
            }
            let value = match property.is_blended_by_result() {
                true => self.tween_variants(id, property, from, declared.as_ref(), tween)?,
                false => {
                    self.apply_tween(from.as_ref(), declared.as_ref(), tween, Some(property))?
                }
            };
            self.partial.tree[id].set(property.id, value);
        }
        Ok(())
    }

    /// Records the value before `tween` and its target as weighted variants, and returns the target.
    fn tween_variants(
        &mut self,
        id: NodeId,
        property: &PropertyInfo,
        from: Option<Value>,
        declared: Option<&Value>,
        tween: &PropertyTween,
    ) -> Result<Value> {
        let time = self.get_track_time().min(tween.stop);
        let u = tween.timing.progress(time, &mut self.evaluator())?;
        let mut to = declared.cloned().unwrap_or_default();
        if let Some(target) = &tween.to {
            to = from.unwrap_or_default();
            edit::apply(&mut to, &tween.fields, Edit::Set(target.clone()), self.budget)
                .map_err(|error| error.at(tween.span))?;
        }
        if !matches!(to, Value::None) {
            to = self.check_value(property, to).map_err(|error| error.at(tween.span))?;
        }
        self.partial.tree[id].add_variant(property.id, u, to.clone());
        Ok(to)
    }

    /// The value after `tween`. A value that has no weighted sum switches at half progress.
    fn apply_tween(
        &mut self,
        from: Option<&Value>,
        declared: Option<&Value>,
        tween: &PropertyTween,
        property: Option<&PropertyInfo>,
    ) -> Result<Value> {
        let time = self.get_track_time().min(tween.stop);
        let mut interpolate = || {
            let u = tween.timing.progress(time, &mut self.evaluator())?;
            let mut to = from.cloned().unwrap_or_default();
            let target = match (&tween.to, declared) {
                (Some(target), _) => target.clone(),
                (None, Some(declared)) => {
                    select::get_at_path(declared, &tween.fields, self.budget)?
                }
                // An unset property has no value to blend to, and is unset when the reset ends.
                (None, None) => return Ok(to),
            };
            edit::apply(&mut to, &tween.fields, Edit::Set(target), self.budget)?;
            if let Some(property) = property.filter(|_| tween.to.is_some()) {
                to = self.check_value(property, to)?;
            }
            let promoted =
                property.and_then(|it| it.value_type.promote_mixed(from.into_iter().chain([&to])));
            let (from, to) = match promoted.as_deref() {
                Some([from, to]) => (Some(from), to.clone()),
                _ => (from, to),
            };
            let Some(from) = from.filter(|_| u != 1.0) else { return Ok(to) };
            let sum = interpolate::weighted_sum(&[(1.0 - u, from), (u, &to)], self.budget)?;
            match sum {
                Some(sum) => {
                    bend_value(sum, tween.route.as_ref(), [from, &to], u, &mut self.evaluator())
                }
                None => Ok(if u < 0.5 { from.clone() } else { to }),
            }
        };
        interpolate().map_err(|error: Diagnostic| error.at(tween.span))
    }

    /// The pose that an element's `motion` gives it.
    fn evaluate_motion(&mut self, id: NodeId) -> Result<Pose> {
        let (node, time) = (&self.partial.tree[id], self.partial.frame.time);
        let (Some(motion), Some(clocks)) = (node.get(Common::motion).cloned(), self.clocks) else {
            return Ok(Pose::IDENTITY);
        };
        let (clock, is_running) = match self.conditional_motions.contains(&node.identity) {
            true => (
                clocks.elapsed_time(node.identity, time),
                self.running_motions.contains(&node.identity),
            ),
            false => (time + self.time_offset, true),
        };
        if is_running && motion.animation.length().is_none_or(|length| clock.seconds() < length) {
            self.partial.mark_time_dependent();
        } else {
            self.partial.tree.restrict_validity(time..Ticks::NEVER);
        }
        motion.pose(clock.seconds(), &mut self.evaluator())
    }
}
