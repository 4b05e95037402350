//! Groups the machines that read or send to each other.

use std::sync::Arc;

use super::Linker;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::vm::bytecode::Dependency;
use crate::vm::dependencies;
use crate::vm::machine::{Machine, MachineId};

impl Linker {
    /// Sets each machine's `group` to its connected component.
    pub(super) fn group_machines(&mut self) -> Result<()> {
        let machines = &self.program.machines;
        let mut is_machine_slot = vec![false; self.program.playback_slots.act.index()];
        machines.iter().for_each(|machine| is_machine_slot[machine.slots()].fill(true));
        let mut neighbours = vec![Vec::new(); machines.len()];
        for machine in machines {
            for other in self.find_used_machines(machine, &is_machine_slot)? {
                neighbours[machine.id.0 as usize].push(other);
                neighbours[other.0 as usize].push(machine.id);
            }
        }
        let mut is_visited = vec![false; machines.len()];
        for first in 0..machines.len() {
            let (mut pending, mut group) = (vec![MachineId(first as u32)], Vec::new());
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut is_visited[id.0 as usize], true) {
                    group.push(id);
                    pending.append(&mut neighbours[id.0 as usize]);
                }
            }
            group.sort();
            let group = Arc::<[MachineId]>::from(group);
            group.iter().for_each(|id| self.program.machines[id.0 as usize].group = group.clone());
        }
        Ok(())
    }

    /// The other machines that `machine` mentions. Any other state would make it infinite.
    fn find_used_machines(
        &self,
        machine: &Machine,
        is_machine_slot: &[bool],
    ) -> Result<Vec<MachineId>> {
        let bodies = machine.events.iter().map(|event| event.body);
        let rules =
            machine.rules.iter().flat_map(|rule| [Some(rule.conjuncts), rule.response]).flatten();
        let definitions = machine.definitions.iter().map(|&(_, id)| id);
        let roots =
            bodies.chain(rules).chain(definitions).chain(machine.final_conditions.iter().copied());
        let (name, mut others) = (machine.name, Vec::new());
        for (dependency, span) in dependencies::collect_reachable(&self.program.chunks, roots) {
            match dependency {
                Dependency::Previous => {}
                Dependency::Var(slot) if is_machine_slot.get(slot.index()) == Some(&true) => {}
                Dependency::Machine(other) if other == machine.id => {}
                Dependency::Machine(other) if machine.construction.is_none() => others.push(other),
                Dependency::Machine(_) => {
                    let message = format!(
                        "`{name}` cannot be constructed from a machine that names a machine"
                    );
                    let error =
                        Diagnostic::error(DiagnosticCode::Semantic, message).at(machine.span);
                    let help = "`canal machine --minimize` minimises linked machines together";
                    return Err(error.related(span, "it does so here").help(help));
                }
                _ => {
                    let message = format!("the machine `{name}` cannot read this");
                    let help = "a machine reads only constants and machines' variables; give it a variable for this";
                    return Err(Diagnostic::error(DiagnosticCode::Semantic, message)
                        .at(span)
                        .help(help));
                }
            }
        }
        Ok(others)
    }
}
