//! The VM `Host` of a running script: the scene's variables, with their active tweens.

use super::{ElementQuery, PartialScene, Scheduler, SchedulerContext, SchedulerState};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::schema;
use crate::schema::movement::Route;
use crate::timeline::{Timeline, Timing, Tween};
use crate::value::edit::{self, Edit};
use crate::value::{Place, Value, interpolate, select};
use crate::vm::Program;
use crate::vm::bytecode::Slot;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::{
    DefinitionCache, ElementField, Host, SnapshotHost, Variables, read_stage_field,
};

struct ScriptHost<'a> {
    state: &'a mut SchedulerState,
    program: &'a Program,
    timelines: &'a mut [Timeline],
    element_query: &'a mut dyn ElementQuery,
}

impl Scheduler<'_, '_> {
    fn script_host(&mut self) -> (ScriptHost<'_>, &mut Budget) {
        let SchedulerContext { program, timelines, element_query, budget, .. } = self.cx;
        (
            ScriptHost { state: self.state, program, timelines, element_query: *element_query },
            budget,
        )
    }

    pub(super) fn evaluate<T>(
        &mut self,
        task: impl FnOnce(&mut Evaluator) -> Result<T>,
    ) -> Result<T> {
        let (mut host, budget) = self.script_host();
        task(&mut Evaluator::new(host.program, &mut host, budget))
    }

    /// All variables, with every tween at its current value.
    pub(super) fn current_slots(&mut self) -> Result<&[Value]> {
        let (mut host, budget) = self.script_host();
        host.refresh_all(budget)?;
        Ok(&self.state.recorder.slots)
    }

    pub(super) fn set_variable(&mut self, slot: Slot, path: &[Value], value: Value) -> Result<()> {
        let (mut host, budget) = self.script_host();
        host.edit_variable(slot, path, Edit::Set(value), Span::default(), budget).map(drop)
    }

    /// Commits the pending writes to the log.
    pub(super) fn commit(&mut self) {
        let (now, timeline) = (self.state.now, &mut self.cx.timelines[self.state.scene]);
        if self.state.recorder.commit(now, &mut timeline.log) {
            timeline.activity.add(now, now);
        }
    }

    pub(super) fn begin_tween(
        &mut self,
        mut place: Place,
        to: Value,
        route: Option<Route>,
        timing: Timing,
        span: Span,
    ) -> Result<()> {
        let (mut host, budget) = self.script_host();
        place.path = normalize_path(&host.read_variable(place.slot)?, &place.path, budget);
        host.interrupt_tweens(place.slot, &place.path, budget)?;
        let from = select::get_at_path(&host.read_variable(place.slot)?, &place.path, budget)?;
        interpolate::mix(&from, &to, 0.5, budget)?;
        let item = item_fingerprint(&place.path, budget)?;
        self.commit();
        let (slot, stop, log_range) =
            (place.slot, timing.end, self.timeline().log.end()..usize::MAX);
        let tween = Tween { place, from, to, route, timing, stop, log_range, span };
        let now = self.state.now;
        let index = self.timeline().tweens.push(now, stop, tween);
        self.timeline().activity.add(now, stop);
        self.state.active_tweens.entry(slot).or_default().insert((item, index));
        self.state.tween_ends.insert((stop, index));
        Ok(())
    }

    pub(super) fn end_tweens(&mut self) -> Result<()> {
        while let Some(&(_, index)) =
            self.state.tween_ends.first().filter(|(end, _)| *end <= self.state.now)
        {
            let (mut host, budget) = self.script_host();
            host.stop_tween(index, budget)?;
        }
        self.commit();
        Ok(())
    }
}

impl ScriptHost<'_> {
    fn tween_value(&self, index: usize, budget: &mut Budget) -> Result<Value> {
        let mut snapshot = SnapshotHost::new(&self.state.recorder.slots, self.state.now.seconds());
        let tween = &self.timelines[self.state.scene].tweens[index];
        tween.value_at(self.state.now, &mut Evaluator::new(self.program, &mut snapshot, budget))
    }

    /// Updates a variable's tweened parts to the current time, without logging them.
    fn refresh_variable(&mut self, slot: Slot, budget: &mut Budget) -> Result<()> {
        let Some(tweens) =
            self.state.active_tweens.get(&slot).filter(|_| self.state.refreshed.insert(slot))
        else {
            return Ok(());
        };
        for (_, index) in tweens.clone() {
            let value = Edit::Set(self.tween_value(index, budget)?);
            let path = &self.timelines[self.state.scene].tweens[index].place.path;
            edit::apply(&mut self.state.recorder.slots[slot.index()], path, value, budget)?;
        }
        Ok(())
    }

    fn refresh_all(&mut self, budget: &mut Budget) -> Result<()> {
        let slots: Vec<_> = self.state.active_tweens.keys().copied().collect();
        slots.into_iter().try_for_each(|slot| self.refresh_variable(slot, budget))
    }

    /// Stops a tween at its current value and logs that value.
    fn stop_tween(&mut self, index: usize, budget: &mut Budget) -> Result<()> {
        let value = Edit::Set(self.tween_value(index, budget)?);
        let timeline = &mut self.timelines[self.state.scene];
        let tween = &mut timeline.tweens[index];
        self.state.tween_ends.remove(&(tween.stop, index));
        (tween.stop, tween.log_range.end) = (self.state.now, timeline.log.end() + 1);
        let others = self.state.active_tweens.entry(tween.place.slot).or_default();
        others.remove(&(item_fingerprint(&tween.place.path, budget)?, index));
        if others.is_empty() {
            self.state.active_tweens.remove(&tween.place.slot);
        }
        self.state.definitions.clear();
        self.state.recorder.edit(tween.place.slot, &tween.place.path, value, budget).map(drop)
    }

    /// Stops the tweens of `slot` whose path is a prefix or an extension of `path`.
    fn interrupt_tweens(&mut self, slot: Slot, path: &[Value], budget: &mut Budget) -> Result<()> {
        let Some(tweens) = self.state.active_tweens.get(&slot) else { return Ok(()) };
        let path = normalize_path(&self.state.recorder.slots[slot.index()], path, budget);
        let all_tweens = &self.timelines[self.state.scene].tweens;
        let overlaps = |&index: &usize| {
            all_tweens[index].place.path.iter().zip(&path).all(|(a, b)| a.shallow_equals(b))
        };
        let tweens_of = |item| tweens.range((item, 0)..=(item, usize::MAX));
        let candidates: Vec<_> = match item_fingerprint(&path, budget)? {
            None => tweens.iter().collect(),
            item => tweens_of(None).chain(tweens_of(item)).collect(),
        };
        budget.charge(candidates.len())?;
        let stopped: Vec<_> =
            candidates.into_iter().map(|&(_, index)| index).filter(overlaps).collect();
        stopped.into_iter().try_for_each(|index| self.stop_tween(index, budget))
    }
}

fn item_fingerprint(path: &[Value], budget: &mut Budget) -> Result<Option<u64>> {
    path.first().map(|key| key.fingerprint(budget)).transpose()
}

/// Makes the list indices in `path` non-negative, so that `xs[-1]` matches `xs[4]`.
fn normalize_path(root: &Value, path: &[Value], budget: &mut Budget) -> Vec<Value> {
    let mut value = root.clone();
    let mut follow = |key: &Value| {
        let key = match &value {
            Value::List(items) => {
                select::item_index(key, items.len()).map_or(key.clone(), Value::from)
            }
            _ => key.clone(),
        };
        value = select::get_item(&value, &key, budget).unwrap_or_default();
        key
    };
    path.iter().map(&mut follow).collect()
}

impl Host for ScriptHost<'_> {
    /// A read refreshes a tween, and a write interrupts it.
    fn get_variables(&mut self) -> Variables<'_> {
        match self.state.active_tweens.is_empty() {
            true => self.state.recorder.get_variables(),
            false => Variables::Hidden,
        }
    }

    fn read_variable(&mut self, slot: Slot) -> Result<Value> {
        if !self.state.active_tweens.is_empty() && !self.state.refreshed.contains(&slot) {
            self.refresh_variable(slot, &mut Budget::default())?;
        }
        Ok(self.state.recorder.slots[slot.index()].clone())
    }

    fn read_variable_item(
        &mut self,
        slot: Slot,
        index: &Value,
        budget: &mut Budget,
    ) -> Result<Value> {
        self.refresh_variable(slot, budget)?;
        select::get_item(&self.state.recorder.slots[slot.index()], index, budget)
    }

    fn edit_variable(
        &mut self,
        slot: Slot,
        path: &[Value],
        edit: Edit,
        _: Span,
        budget: &mut Budget,
    ) -> Result<Value> {
        // A push moves no item, so the items' tweens continue.
        let end = [Value::Number(f64::INFINITY)];
        match edit {
            Edit::Push(_) if !self.state.active_tweens.is_empty() => {
                self.interrupt_tweens(slot, &[path, &end].concat(), budget)?
            }
            _ => self.interrupt_tweens(slot, path, budget)?,
        }
        self.state.definitions.clear();
        self.state.recorder.edit(slot, path, edit, budget)
    }

    fn time(&mut self) -> Result<f64> {
        Ok(self.state.now.seconds())
    }

    fn definition_cache(&mut self) -> Option<&mut DefinitionCache> {
        Some(&mut self.state.definitions)
    }

    fn read_element_field(&mut self, field: ElementField, budget: &mut Budget) -> Result<Value> {
        match field.element {
            None => read_stage_field(field.stage_size, field.name),
            Some(_) => {
                self.refresh_all(budget)?;
                self.state.has_read_picture = true;
                let (scene, time, slots) =
                    (self.state.scene, self.state.now, &self.state.recorder.slots);
                self.element_query.read_field(
                    PartialScene { timelines: self.timelines, scene, slots, time },
                    field,
                    budget,
                )
            }
        }
    }
}

/// Coerces a statement's optional duration argument.
pub(super) fn coerce_duration(value: Value) -> Result<Option<Ticks>> {
    match value {
        Value::Absent => Ok(None),
        argument => {
            let seconds =
                schema::PropertyType::Time.coerce(argument).map_err(|error| match error.help {
                    Some(_) => error,
                    None => error.help("write a time such as `0.5s`"),
                })?;
            Ok(Some(Ticks::from_seconds(seconds.as_number()?)))
        }
    }
}
