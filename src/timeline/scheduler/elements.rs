//! Records what a script does to elements: visibility, emphasis, tweens, motions and resets.

use std::sync::Arc;

use super::actions::{LINEAR, TimingOverride};
use super::{PartialScene, Scheduler};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::schema::movement::{Effect, Emphasis, Pivot, Route};
use crate::schema::{EMPHASES, PropertyType};
use crate::timeline::Timing;
use crate::timeline::element_tracks::{
    ElementTracks, Indication, MorphRole, Stagger, VisibilityChange,
};
use crate::timeline::pose_track::PoseReset;
use crate::timeline::property_track::PropertyTween;
use crate::value::Value;
use crate::value::address::Path;
use crate::vm::bytecode::Action;
use crate::vm::evaluate::{Coroutine, Evaluator};
use crate::vm::host::SnapshotHost;

impl Scheduler<'_, '_> {
    fn touch_element(&mut self, path: &Path, timing: &Timing, span: Span) -> &mut ElementTracks {
        let timeline = self.timeline();
        timeline.activity.add(timing.start, timing.end);
        timeline.element_activity.add(timing.start, timing.end);
        let tracks = timeline.get_tracks_mut(path);
        tracks.first_reference.get_or_insert(span);
        tracks
    }

    fn take_change_order(&mut self) -> usize {
        self.state.element_change_count += 1;
        self.state.element_change_count - 1
    }

    /// Runs `show`, `hide` or `indicate`. Returns `timing`, lengthened by any `stagger`.
    pub(super) fn run_effect(
        &mut self,
        action: Action,
        coroutine: &mut Coroutine,
        mut timing: Timing,
        span: Span,
    ) -> Result<Timing> {
        let mut pop_optional = || Some(coroutine.pop()).filter(|it| !matches!(it, Value::None));
        let (source, interval, style) = (pop_optional(), pop_optional(), pop_optional());
        let paths = element_paths(&coroutine.pop())?;
        let stagger =
            interval.map(|it| self.create_stagger(&paths, it, &mut timing)).transpose()?;
        if action == Action::Indicate {
            let style = style.map(|it| PropertyType::Options(EMPHASES).coerce(it)).transpose()?;
            let emphasis = style.as_ref().map(Emphasis::from_value).unwrap_or_default();
            let indication =
                Indication { emphasis, timing: self.timeline().to_track_timing(&timing), stagger };
            for path in paths {
                self.touch_element(&path, &timing, span).indications.push(indication.clone());
            }
            return Ok(timing);
        }
        let style = style.map(|it| PropertyType::Effect.coerce(it)).transpose()?;
        let effect = match style.as_ref().and_then(Effect::from_value).unwrap_or_default() {
            Effect::GrowFrom(Pivot::Parent(point)) => Effect::GrowFrom(Pivot::Stage(point)),
            effect => effect,
        };
        let source = source.as_ref().map(Value::as_element_path).transpose()?;
        if let Some(source) = &source {
            // `check` then warns if the picture lacks it.
            self.touch_element(source, &timing, span);
        }
        let morph = source.map(|source| (source, MorphRole::CopyTarget));
        let shows = action == Action::Show;
        let change =
            VisibilityChange { order: 0, shows, effect, morph, timing: timing.clone(), stagger };
        paths.into_iter().for_each(|path| self.add_visibility_change(path, change.clone(), span));
        Ok(timing)
    }

    fn create_stagger(
        &mut self,
        paths: &[Path],
        interval: Value,
        timing: &mut Timing,
    ) -> Result<Arc<Stagger>> {
        let interval = PropertyType::Time.coerce(interval)?.as_number()?;
        self.current_slots()?;
        self.state.has_read_picture = true;
        let (scene, time, slots) = (self.state.scene, self.state.now, &self.state.recorder.slots);
        let scene = PartialScene { timelines: self.cx.timelines, scene, slots, time };
        let (identities, is_for_children) =
            self.cx.element_query.list_stagger_targets(scene, paths, self.cx.budget)?;
        let get_delay = |index: usize| Ticks::from_seconds(interval * index as f64);
        let duration = timing.end - timing.start;
        let last_delay = get_delay(identities.len().saturating_sub(1));
        self.checked_end_time(last_delay)?;
        timing.end = self.checked_end_time(duration + last_delay)?;
        let delays = identities.into_iter().enumerate().map(|(index, it)| (it, get_delay(index)));
        Ok(Arc::new(Stagger { delays: delays.collect(), duration, is_for_children }))
    }

    pub(super) fn run_morph(
        &mut self,
        coroutine: &mut Coroutine,
        timing: &Timing,
        span: Span,
    ) -> Result<()> {
        let (into, from) = (coroutine.pop().as_element_path()?, coroutine.pop().as_element_path()?);
        for (path, other, role) in
            [(&from, &into, MorphRole::Source), (&into, &from, MorphRole::Target)]
        {
            let change = VisibilityChange {
                order: 0,
                shows: role == MorphRole::Target,
                effect: Effect::Fade,
                morph: Some((other.clone(), role)),
                timing: timing.clone(),
                stagger: None,
            };
            self.add_visibility_change(path.clone(), change, span);
        }
        Ok(())
    }

    /// `change` is in the time of the scene.
    fn add_visibility_change(&mut self, path: Path, mut change: VisibilityChange, span: Span) {
        change.order = self.take_change_order();
        let timing = self.timeline().to_track_timing(&change.timing);
        let tracks = self.touch_element(&path, &change.timing, span);
        tracks.first_change.get_or_insert((change.order, change.shows));
        tracks.visibility_changes.push(VisibilityChange { timing, ..change });
    }

    /// `names` lists the property's name and any fields.
    pub(super) fn tween_property(
        &mut self,
        elements: &Value,
        names: &Value,
        to: Value,
        route: Option<Route>,
        timing: &Timing,
        span: Span,
    ) -> Result<()> {
        let (name, fields) = split_names(names).expect("a property has a name");
        let track_timing = self.timeline().to_track_timing(timing);
        let (fields, to, stop) = (fields.to_vec(), Some(to), track_timing.end);
        let tween = PropertyTween { fields, to, route, timing: track_timing, stop, span };
        for path in element_paths(elements)? {
            self.touch_element(&path, timing, span);
            self.timeline().add_property_tween(&path, name, tween.clone());
        }
        Ok(())
    }

    /// Resets the property `names`, or if that is `none`, the tweens and poses of `elements` and
    /// their descendants.
    pub(super) fn reset_elements(
        &mut self,
        elements: &Value,
        names: &Value,
        timing: &Timing,
        span: Span,
    ) -> Result<()> {
        let (property, order) = (split_names(names), self.take_change_order());
        let fields = property.map_or(Vec::new(), |(_, fields)| fields.to_vec());
        let track_timing = self.timeline().to_track_timing(timing);
        let stop = track_timing.end;
        let reset =
            PropertyTween { fields, to: None, route: None, timing: track_timing, stop, span };
        for target in element_paths(elements)? {
            self.touch_element(&target, timing, span);
            let timeline = &mut self.cx.timelines[self.state.scene];
            let mut paths = timeline.list_descendant_paths(&target);
            self.cx.budget.charge(30 * (1 + paths.len()))?;
            if property.is_some() {
                paths.retain(|path| path.selectors().any(|hash| hash == target.hash()));
            }
            for path in paths.iter().chain([&target]) {
                let mut tracks = timeline.find_tracks(path);
                // A tween or motion of `bar` also moves the target `bar[3]`.
                tracks.retain(|it| path.hash() == target.hash() || it.path.hash() == path.hash());
                let has_motion = tracks.iter().any(|it| !it.poses.motions.is_empty());
                let mut names =
                    Vec::from_iter(tracks.into_iter().flat_map(|it| it.list_tweened_names()));
                names.retain(|&name| property.is_none_or(|(only, _)| only == name));
                names
                    .into_iter()
                    .for_each(|it| timeline.add_property_tween(path, it, reset.clone()));
                if property.is_none() && has_motion {
                    let pose_reset = PoseReset { order, timing: reset.timing.clone() };
                    timeline.get_tracks_mut(path).poses.resets.push(pose_reset);
                    if target.selectors().nth(1).is_some() {
                        timeline.history.keyed_reset_order = order;
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn play_motion(
        &mut self,
        coroutine: &mut Coroutine,
        timing_override: &TimingOverride,
        span: Span,
    ) -> Result<Timing> {
        let (element, motion) = (coroutine.pop(), PropertyType::Motion.coerce(coroutine.pop())?);
        let Value::Motion(motion) = motion else { unreachable!("it is coerced") };
        let length = motion.animation.length().ok_or_else(|| {
            Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "an endless motion cannot be played, because the script would never go on",
            )
            .help("give it to the element as `motion: …`, or give `repeat` a number")
        })?;
        let timing = self.resolve_timing(timing_override, Ticks::from_seconds(length), &LINEAR)?;
        for path in element_paths(&element)? {
            let hash = self.touch_element(&path, &timing, span).path.hash();
            let (order, timing) =
                (self.take_change_order(), self.timeline().to_track_timing(&timing));
            let mut snapshot =
                SnapshotHost::new(&self.state.recorder.slots, self.state.now.seconds());
            let evaluator = &mut Evaluator::new(self.cx.program, &mut snapshot, self.cx.budget);
            self.cx.timelines[self.state.scene].elements[&hash].poses.add_motion(
                motion.clone(),
                timing,
                order,
                evaluator,
            )?;
        }
        Ok(timing)
    }
}

/// Flattens an element, a list of elements, or a list of both.
fn element_paths(elements: &Value) -> Result<Vec<Path>> {
    fn as_slice(value: &Value) -> &[Value] {
        if let Value::List(items) = value { items } else { std::slice::from_ref(value) }
    }
    as_slice(elements).iter().flat_map(as_slice).map(Value::as_element_path).collect()
}

/// Splits a list of a property's name and its fields.
fn split_names(names: &Value) -> Option<(Symbol, &[Value])> {
    match names {
        Value::List(names) if let [Value::Word(name), fields @ ..] = &names[..] => {
            Some((*name, fields))
        }
        _ => None,
    }
}
