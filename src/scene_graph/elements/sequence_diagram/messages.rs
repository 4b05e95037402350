//! The machines of a `sequence_diagram`, and the messages that they have exchanged.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::rich_text::RichText;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::timeline::Firing;
use crate::value::{MachineId, Value};

/// A row of the diagram.
pub struct Message<'a> {
    pub firing: &'a Firing,
    event_index: usize,
    /// From 0 to 1 while its step plays.
    pub progress: f64,
}

impl Message<'_> {
    pub fn get_label(&self, context: FrameContext) -> RichText {
        let machine = context.program.machine(self.firing.machine);
        machine.instances[self.event_index].title(context.language)
    }
}

pub fn parse_machines(list: Option<&Value>, context: FrameContext) -> Result<Vec<MachineId>> {
    const HELP: &str = "list the machines, as in `machines: [client, server]`";
    let items = match list {
        Some(Value::List(items)) => &items[..],
        other => other.map_or(&[][..], std::slice::from_ref),
    };
    let mut machines = Vec::new();
    for item in items {
        let &Value::Machine(machine) = item else {
            return Err(item.type_error("a machine").help(HELP));
        };
        if machines.contains(&machine) {
            let message = format!("`{}` is listed twice", context.program.machine(machine).name);
            return Err(Diagnostic::error(DiagnosticCode::Duplicate, message).help("remove one"));
        }
        machines.push(machine);
    }
    if machines.is_empty() {
        return Err(
            Diagnostic::error(DiagnosticCode::InvalidValue, "this needs a machine").help(HELP)
        );
    }
    Ok(machines)
}

/// The messages since the last `reset` of one of `machines`, including those of the scenes that
/// this one continues.
pub fn list_messages<'a>(
    builder: &mut Builder<'a>,
    machines: &[MachineId],
    has_local_events: bool,
) -> Result<Vec<Message<'a>>> {
    let (context, mut messages) = (builder.partial.frame, Vec::new());
    for scene in context.program.continuation_chain(context.scene) {
        let timeline = &context.timelines[scene];
        let time = if scene == context.scene { context.time } else { timeline.length };
        let firings = Vec::from_iter(timeline.firings.started_by(time));
        builder.budget.charge(10 * firings.len())?;
        for step in firings.chunk_by(|_, next| next.sender.is_some()) {
            let is_shown = |firing: &&&Firing| match firing.sender {
                Some(sender) => machines.contains(&sender) || machines.contains(&firing.machine),
                None => has_local_events && step.len() == 1 && machines.contains(&firing.machine),
            };
            if step[0].event_index.is_none() && machines.contains(&step[0].machine) {
                messages.clear();
            }
            let is_over = scene != context.scene || time >= step[0].end;
            let step_progress =
                if is_over { 1.0 } else { time.fraction(step[0].start, step[0].end) };
            let shown = step.iter().filter(is_shown);
            let shown_count = shown.clone().count() as f64;
            for (index, &firing) in shown.enumerate() {
                let Some(event_index) = firing.event_index else { continue };
                // The messages of one step are drawn in turn.
                let progress = (step_progress * shown_count - index as f64).clamp(0.0, 1.0);
                messages.push(Message { firing, event_index, progress });
            }
        }
    }
    Ok(messages)
}
