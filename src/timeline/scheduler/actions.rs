//! Records the effects of script statements in the timeline.

use std::sync::{Arc, LazyLock};

use smallvec::SmallVec;

use super::Scheduler;
use super::branches::BranchId;
use super::machine_runtime::MachineCommand;
use super::variables::coerce_duration;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ease::Ease;
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::schema::PropertyType;
use crate::schema::movement::Route;
use crate::timeline::{Caption, CaptionEvent, Timing};
use crate::value::Value;
use crate::value::text::{Text, to_text};
use crate::vm::bytecode::Action;
use crate::vm::evaluate::Coroutine;

pub(super) const HALF_SECOND: Ticks = Ticks::from_seconds(0.5);

pub(super) static SMOOTH: LazyLock<Value> = LazyLock::new(|| Value::Ease(Arc::new(Ease::Smooth)));

pub(super) static LINEAR: LazyLock<Value> = LazyLock::new(|| Value::Ease(Arc::new(Ease::Linear)));

/// A statement's `over` and `ease`.
#[derive(Clone, Debug, Default)]
pub struct TimingOverride {
    pub duration: Option<Ticks>,
    pub ease: Option<Value>,
}

impl Scheduler<'_, '_> {
    pub(super) fn run_say(&mut self, coroutine: &mut Coroutine, live: bool) -> Result<()> {
        let caption = match coroutine.pop() {
            function if live => Caption::Live(function),
            value => self.convert_to_text(value)?.map_or(Caption::None, Caption::Fixed),
        };
        self.record_caption(caption, coroutine.span(self.cx.program));
        Ok(())
    }

    pub(super) fn run_note(&mut self, coroutine: &mut Coroutine) -> Result<()> {
        let note = (self.state.now, self.convert_to_text(coroutine.pop())?);
        self.timeline().notes.push(note);
        Ok(())
    }

    fn convert_to_text(&mut self, value: Value) -> Result<Option<Arc<Text>>> {
        Ok(match value {
            Value::None => None,
            Value::Text(text) => Some(text),
            other => Some(Arc::new(to_text(&other, self.cx.program, self.cx.budget)?)),
        })
    }

    pub(super) fn record_caption(&mut self, caption: Caption, span: Span) {
        let time = self.state.now;
        self.state.pending_captions.clear();
        self.timeline().push_caption(CaptionEvent { time, caption, span, replaced: Vec::new() });
    }

    /// Starts a statement that takes time. Returns whether the branch has to wait.
    pub(super) fn start_action(
        &mut self,
        id: BranchId,
        action: Action,
        coroutine: &mut Coroutine,
    ) -> Result<bool> {
        let ease = match coroutine.pop() {
            Value::Absent => None,
            argument => Some(PropertyType::Ease.coerce(argument)?),
        };
        let timing_override = TimingOverride { duration: coerce_duration(coroutine.pop())?, ease };
        let span = coroutine.span(self.cx.program);
        let mut timing = match action {
            Action::Step => self.resolve_timing(&timing_override, HALF_SECOND, &SMOOTH)?,
            Action::Indicate => self.resolve_timing(&timing_override, Ticks::SECOND, &LINEAR)?,
            Action::Pause => return self.run_pause(id, &timing_override),
            Action::Reach => return self.run_reach(id, coroutine.pop(), timing_override),
            Action::Await => return self.run_await(id, coroutine.pop(), timing_override),
            Action::Play => self.play_motion(coroutine, &timing_override, span)?,
            Action::Send | Action::TrySend => {
                let (machine, event_index) =
                    self.cx.program.resolve_event_instance(&coroutine.pop())?;
                let command =
                    MachineCommand::Send { event_index, may_fail: action == Action::TrySend };
                return self
                    .enqueue_command(id, machine, command, timing_override, span)
                    .map(|()| true);
            }
            Action::Reset => match self.run_reset(id, &coroutine.pop(), timing_override, span)? {
                Some(timing) => timing,
                None => return Ok(true),
            },
            _ => self.resolve_timing(&timing_override, Ticks::SECOND, &SMOOTH)?,
        };
        match action {
            Action::Step => self.blend_pending(id, &timing),
            Action::Tween => self.run_tween(&coroutine.pop(), &timing, span)?,
            Action::Show | Action::Hide | Action::Indicate => {
                timing = self.run_effect(action, coroutine, timing, span)?
            }
            Action::Morph => self.run_morph(coroutine, &timing, span)?,
            _ => {}
        }
        self.state.branches.discard_pending(id);
        self.state.branches.wake(id, timing.end);
        Ok(true)
    }

    pub(super) fn resolve_timing(
        &self,
        timing_override: &TimingOverride,
        duration: Ticks,
        ease: &Value,
    ) -> Result<Timing> {
        let end = self.checked_end_time(timing_override.duration.unwrap_or(duration))?;
        Ok(Timing {
            start: self.state.now,
            end,
            ease: timing_override.ease.as_ref().unwrap_or(ease).clone(),
        })
    }

    /// Starts each change of a `tween`. A `via` also serves the changes before it that have none.
    fn run_tween(&mut self, changes: &Value, timing: &Timing, span: Span) -> Result<()> {
        let Value::List(changes) = changes else { unreachable!("a tween lists its changes") };
        let (mut route, mut is_route_used, mut pending) = (None, true, SmallVec::<_, 1>::new());
        for change in changes.iter().rev() {
            let Value::List(change) = change else { unreachable!("a change is a list") };
            if !matches!(change[3], Value::None) {
                require_route_use(is_route_used)?;
                route = Route::from_value(&PropertyType::Route.coerce(change[3].clone())?);
                is_route_used = false;
            }
            is_route_used |= matches!(change[2], Value::Vec2(_) | Value::Vec3(_));
            pending.push((change, route.clone()));
        }
        require_route_use(is_route_used)?;
        for (change, route) in pending.into_iter().rev() {
            let to = change[2].clone();
            match &change[0] {
                Value::Place(place) => {
                    self.begin_tween(place.0.clone(), to, route, timing.clone(), span)?
                }
                elements => self.tween_property(elements, &change[1], to, route, timing, span)?,
            }
        }
        Ok(())
    }

    /// Resets elements and properties, or one machine.
    fn run_reset(
        &mut self,
        id: BranchId,
        targets: &Value,
        timing_override: TimingOverride,
        span: Span,
    ) -> Result<Option<Timing>> {
        let Value::List(targets) = targets else { unreachable!("`reset` lists its targets") };
        let timing = self.resolve_timing(&timing_override, HALF_SECOND, &SMOOTH)?;
        for target in targets.iter() {
            let Value::List(target) = target else { unreachable!("a target is a list") };
            match target[0] {
                Value::Machine(machine) if targets.len() == 1 => {
                    self.enqueue_command(
                        id,
                        machine,
                        MachineCommand::Reset,
                        timing_override,
                        span,
                    )?;
                    return Ok(None);
                }
                Value::Machine(_) => {
                    let message = "a machine needs a `reset` of its own";
                    return Err(Diagnostic::error(DiagnosticCode::Semantic, message)
                        .help("write one `reset` for each inside `together { … }`"));
                }
                Value::Element(_) | Value::List(_) | Value::Word(_) | Value::Builtin(_) => {
                    self.reset_elements(&target[0], &target[1], &timing, span)?
                }
                ref other => {
                    return Err(other
                        .type_error("a machine, an element or an element's property")
                        .help("to take a variable back, `tween` it to its first value"));
                }
            }
        }
        Ok(Some(timing))
    }
}

fn require_route_use(is_used: bool) -> Result<()> {
    if is_used {
        return Ok(());
    }
    Err(Diagnostic::error(DiagnosticCode::Type, "`via` needs a vector to move")
        .help("tween a point, as in `tween ball.at to (100, 0) via arc(90deg)`, or remove `via`"))
}
