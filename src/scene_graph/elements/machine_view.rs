//! The machine state that `controls`, `diagram` and `transitions` display.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ticks::Ticks;
use crate::scene_graph::build::Builder;
use crate::scene_graph::node::NodeId;
use crate::schema::properties;
use crate::timeline::{Firing, RejectedEvent};
use crate::value::{Value, text};
use crate::vm::machine::Machine;

properties! {
    /// The properties of the elements that display a machine.
    pub struct MachineViewProperties {
        /// The machine to show.
        machine: Machine, required;
        /// A list of events to leave out.
        without: Any;
        /// The box that it fits into.
        size: Size;
    }
}

pub struct MachineView<'a> {
    pub machine: &'a Machine,
    /// The event instances that `without` does not exclude, in ascending order.
    pub event_indices: Vec<usize>,
    /// The machine's variables in the state being drawn.
    pub state: &'a [Value],
    /// The machine's events in the step that is playing, and their highlight intensities.
    pub firings: Vec<(&'a Firing, f64)>,
    pub rejection: Option<(&'a RejectedEvent, f64)>,
}

impl<'a> MachineView<'a> {
    pub fn new(builder: &mut Builder<'a>, id: NodeId) -> Result<Self> {
        let (context, node) = (builder.partial.frame, &builder.partial.tree[id]);
        let Some(machine) = node.get(MachineViewProperties::machine) else {
            return Err(Diagnostic::error(DiagnosticCode::MissingProperty, "this needs a machine")
                .help("add `machine: NAME`"));
        };
        let machine = context.program.machine(machine);
        let mut is_shown = vec![true; machine.instances.len()];
        let without = match node.get(MachineViewProperties::without) {
            Some(Value::List(events)) => &events[..],
            other => other.map_or(&[][..], std::slice::from_ref),
        };
        for named in without {
            let event = match named {
                Value::Event(..) => Ok(named.clone()),
                _ => text::to_text(named, context.program, builder.budget)
                    .and_then(|name| machine.find_event(name.source(0))),
            };
            match event
                .map_err(|error| node.attach_property_span(MachineViewProperties::without, error))?
            {
                Value::Event(event, combination) if event.machine == machine.id => {
                    let instances =
                        &mut is_shown[machine.events[event.event as usize].instances.clone()];
                    let picked = combination
                        .map_or(0..instances.len(), |one| one as usize..one as usize + 1);
                    instances[picked].fill(false);
                }
                _ => {
                    let error = Diagnostic::error(
                        DiagnosticCode::InvalidValue,
                        format!("this is not an event of `{}`", machine.name),
                    );
                    return Err(node.attach_property_span(
                        MachineViewProperties::without,
                        error.help("name only its own events"),
                    ));
                }
            }
        }

        let (timeline, time) = (context.timeline(), context.time);
        builder.partial.tree.restrict_validity(timeline.activity.static_range_at(time));
        let firings =
            timeline.firings.active_at(time).filter(|firing| firing.machine == machine.id);
        let rejection = timeline.rejection_at(time).filter(|last| last.machine == machine.id);
        Ok(Self {
            machine,
            event_indices: (0..is_shown.len())
                .filter(|&event_index| is_shown[event_index])
                .collect(),
            state: &builder.partial.slots[machine.slots()],
            firings: Vec::from_iter(firings.map(|firing| {
                (firing, compute_highlight_intensity(time, firing.start, firing.end))
            })),
            rejection: rejection.map(|rejection| {
                (rejection, compute_highlight_intensity(time, rejection.start, rejection.end))
            }),
        })
    }

    /// The position of `event_index` in `event_indices`, unless `without` excludes it.
    pub fn find_event(&self, event_index: usize) -> Option<usize> {
        self.event_indices.binary_search(&event_index).ok()
    }
}

/// 1 from `start`, fading to 0 over the last part of the interval.
fn compute_highlight_intensity(time: Ticks, start: Ticks, end: Ticks) -> f64 {
    let fade = Ticks::from_seconds(0.2).min(Ticks((end - start).0 / 3));
    1.0 - time.fraction(end - fade, end)
}
