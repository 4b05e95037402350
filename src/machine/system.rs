//! Compiled machines as a `TransitionSystem`, and the options of an exploration.

use std::collections::BTreeSet;

use super::encoding::{CellHost, Encoding};
use super::explore::{
    Cells, ExploreError, Explorer, FireResult, Progress, SearchSpace, TransitionSystem,
    get_subset_operation_limit,
};
use super::group::MachineGroup;
use super::run::{CellTransitions, EventOutcome, StepRunner};
use crate::base::budget::{self, Budget, CancelToken};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::bytecode::{ChunkId, Slot};
use crate::vm::evaluate::Evaluator;
use crate::vm::host::Host;
use crate::vm::machine::{Machine, MachineId};

/// The state limit, cancellation token and progress callback of an exploration.
#[derive(Clone)]
pub struct ExploreOptions<'a> {
    pub max_states: u64,
    pub cancel: CancelToken,
    /// Called every few milliseconds during a long search.
    pub progress: &'a dyn Fn(&Machine, Progress),
}

impl ExploreOptions<'_> {
    /// The default state limit, without progress reports.
    pub fn new(cancel: &CancelToken) -> Self {
        Self { max_states: limits::STATES, cancel: cancel.clone(), progress: &|_, _| {} }
    }

    /// Calls `inspect` with an explorer of `event_indices`, from the machines' initial states.
    pub(super) fn explore<T>(
        &self,
        system: &mut MachineSystem,
        event_indices: Vec<usize>,
        numbered: bool,
        inspect: impl FnOnce(Explorer) -> T,
    ) -> Result<T> {
        let machine = system.group.first();
        let scope = SearchSpace {
            start: system.encoding.encode(&system.group.get_initial_values()),
            event_indices,
            max_states: self.max_states,
        };
        let mut on_progress = |progress| {
            (self.progress)(machine, progress);
            !self.cancel.is_cancelled()
        };
        let explorer = Explorer::new(system, scope, numbered, &mut on_progress);
        explorer.map(inspect).map_err(|stop| self.to_diagnostic(stop, machine))
    }

    /// The diagnostic for an exploration that ended early.
    pub(super) fn to_diagnostic(&self, stop: ExploreError, machine: &Machine) -> Diagnostic {
        let name = machine.name;
        let error = match stop {
            ExploreError::Evaluation(error, _) => error,
            ExploreError::Cancelled => budget::cancellation_error(),
            ExploreError::TooManyStates => {
                let limit = match self.max_states {
                    most if most.is_multiple_of(1_000_000) => {
                        format!("{} million", most / 1_000_000)
                    }
                    most => most.to_string(),
                };
                Diagnostic::error(
                    DiagnosticCode::Limit,
                    format!("`{name}` passes the limit of {limit} reachable states"),
                )
                .help(match machine.nfa {
                    Some(_) => "its subset construction is that large; simplify it, or raise the limit with `--max-states`",
                    None if machine.is_linked() => "linked machines' states multiply; narrow their variables' ranges, or raise the limit with `--max-states`",
                    None => "narrow its variables' ranges, or raise the limit with `--max-states`",
                })
            }
            ExploreError::TooMuchWork => {
                let millions = get_subset_operation_limit(self.max_states) / 1_000_000;
                Diagnostic::error(
                    DiagnosticCode::Limit,
                    format!("the subset construction of `{name}` passes the limit on work: {millions} million operations"),
                )
                .help("its sets of states are too many; simplify it, or raise the limit with `--max-states`")
            }
            ExploreError::OutOfMemory => out_of_memory("exploring", machine),
        };
        error.at(machine.span)
    }
}

pub(super) fn out_of_memory(task: &str, machine: &Machine) -> Diagnostic {
    Diagnostic::error(
        DiagnosticCode::Limit,
        format!("{task} `{}` passes the limit on memory", machine.name),
    )
    .at(machine.span)
    .help(
        "give it fewer or narrower variables, or fewer events; raising `--max-states` allows more",
    )
}

/// Which `Budget` the VM's operations are charged to.
pub(super) enum BudgetPolicy<'a> {
    /// Each run has a fresh `Budget`.
    PerRun(&'a CancelToken),
    Shared(&'a mut Budget),
}

#[derive(Clone)]
pub(super) enum Condition {
    /// A function without arguments.
    Holds(Value),
    /// Code that gives a list of such functions.
    AllHold(ChunkId),
    /// The group's first machine accepts.
    Accepts,
    /// Some machine declares `final`, and each that does has a true one.
    IsFinal,
}

/// A sent event, and the named state that it met, which may last only within the step.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Arrival {
    pub receiver: MachineId,
    /// An index into `Machine::events`.
    pub event: u32,
    /// An index among the receiver's leaf states.
    pub leaf: Option<u64>,
}

pub(super) struct MachineSystem<'a> {
    pub program: &'a Program,
    pub group: MachineGroup<'a>,
    pub encoding: Encoding<'a>,
    pub conditions: Vec<Condition>,
    /// The state and time of the scene that the conditions belong to, if any.
    pub scene: (&'a [Value], f64),
    /// Reject a timed event unless it is the one due first.
    pub obeys_timers: bool,
    pub budget_policy: BudgetPolicy<'a>,
    /// For each machine, what replaces the bodies of its events.
    pub cell_transitions: Vec<Option<CellTransitions<'a>>>,
    /// What the accepted steps have sent.
    pub arrivals: BTreeSet<Arrival>,
    /// One machine's cells, before and after an event.
    buffers: [Vec<u64>; 2],
    subset_operations: u64,
}

impl<'a> MachineSystem<'a> {
    pub fn new(
        program: &'a Program,
        group: MachineGroup<'a>,
        budget_policy: BudgetPolicy<'a>,
    ) -> Self {
        Self {
            program,
            encoding: Encoding::new(&group.machines),
            cell_transitions: group.machines.iter().map(|it| CellTransitions::find(it)).collect(),
            group,
            conditions: Vec::new(),
            scene: (&[], 0.0),
            obeys_timers: false,
            budget_policy,
            arrivals: BTreeSet::new(),
            buffers: Default::default(),
            subset_operations: 0,
        }
    }

    /// Appends `condition`, and returns its index.
    pub fn add_condition(&mut self, condition: Condition) -> usize {
        self.conditions.push(condition);
        self.conditions.len() - 1
    }

    fn evaluate<T>(
        &mut self,
        cells: &mut Cells,
        run: impl FnOnce(&mut Evaluator) -> Result<T>,
    ) -> Result<(T, Result<()>)> {
        let mut own;
        let budget = match &mut self.budget_policy {
            BudgetPolicy::Shared(budget) => budget,
            BudgetPolicy::PerRun(cancel) => {
                // `Budget` checks cancellation only periodically, which a short run never reaches.
                cancel.check()?;
                own = Budget::new(cancel);
                &mut own
            }
        };
        budget.charge(30)?;
        let mut host = CellHost::new(&self.encoding, cells, self.scene);
        let result = run(&mut Evaluator::new(self.program, &mut host, budget))?;
        Ok((result, host.finish()))
    }

    /// Reads the cells of the machine at `position` into the first buffer.
    fn read_machine_cells(&mut self, position: usize, cells: &mut Cells) {
        self.buffers[0].clear();
        self.buffers[0]
            .extend(self.encoding.machine_cells[position].clone().map(|it| cells.read(it)));
    }

    /// Runs an event of the machine at `position` in the group.
    fn run(
        &mut self,
        position: usize,
        event_index: usize,
        cells: &mut Cells,
    ) -> Result<FireResult> {
        let machine = self.group.machines[position];
        if let Some(transitions) = self.cell_transitions[position] {
            self.read_machine_cells(position, cells);
            let [before, after] = &mut self.buffers;
            after.resize(before.len(), 0);
            let Some(operations) = transitions.apply(machine, event_index, before, after) else {
                return Ok(FireResult::Rejected);
            };
            if let CellTransitions::Nfa(_) = transitions {
                // Each cell is also read, written, hashed and stored.
                self.subset_operations += (40 + 4 * before.len() + operations) as u64;
            }
            let indices = self.encoding.machine_cells[position].clone();
            indices.zip(after).for_each(|(cell, value)| cells.write(cell, *value));
            return Ok(FireResult::Accepted);
        }
        let mut sent = Vec::new();
        let mut record_send = |host: &mut dyn Host,
                               _: &Machine,
                               receiver: &Machine,
                               index: usize| {
            let mut leaf = None;
            if let Some(variable) = receiver.state_variable().filter(|_| receiver.nfa.is_none()) {
                let state = host.read_variable(Slot(receiver.first_slot.0 + variable as u32))?;
                leaf = receiver.variables[variable].domain.index_of(&state);
            }
            sent.push(Arrival {
                receiver: receiver.id,
                event: receiver.instances[index].event,
                leaf,
            });
            Ok(())
        };
        let mut runner = StepRunner::new(&mut record_send);
        let (outcome, range_check) =
            self.evaluate(cells, |evaluator| runner.run_body(evaluator, machine, event_index))?;
        if let EventOutcome::Rejected(_) = outcome {
            return Ok(FireResult::Rejected);
        }
        self.arrivals.extend(sent);
        Ok(range_check.map_or_else(FireResult::OutOfRange, |()| FireResult::Accepted))
    }

    fn test_code(&mut self, code: ChunkId, cells: &mut Cells) -> Result<bool> {
        Ok(self.evaluate(cells, |evaluator| evaluator.run(code, &[])?.as_bool())?.0)
    }

    fn test_final(&mut self, cells: &mut Cells) -> Result<bool> {
        let mut is_final = false;
        for machine in
            self.group.machines.clone().into_iter().filter(|it| !it.final_conditions.is_empty())
        {
            is_final = false;
            for &condition in &machine.final_conditions {
                is_final = is_final || self.test_code(condition, cells)?;
            }
            if !is_final {
                break;
            }
        }
        Ok(is_final)
    }
}

impl TransitionSystem for MachineSystem<'_> {
    fn cell_sizes(&self) -> Vec<u64> {
        self.encoding.sizes.clone()
    }

    fn get_subset_operations(&self) -> u64 {
        self.subset_operations
    }

    fn fire(&mut self, event_index: usize, cells: &mut Cells) -> Result<FireResult> {
        let (position, event_index) = self.group.locate_event(event_index);
        let machine = self.group.machines[position];
        let priority = |event_index: usize| {
            machine.instances[event_index].after.map(|after| (after, event_index))
        };
        if self.obeys_timers && priority(event_index).is_some() {
            let is_sooner = |&other: &usize| {
                priority(other).is_some() && priority(other) < priority(event_index)
            };
            for sooner in (0..machine.instances.len()).filter(is_sooner) {
                if !matches!(self.run(position, sooner, cells)?, FireResult::Rejected) {
                    return Ok(FireResult::Rejected);
                }
                cells.undo();
            }
        }
        self.run(position, event_index, cells)
    }

    fn test(&mut self, condition: usize, cells: &mut Cells) -> Result<bool> {
        let first = self.group.first();
        let (holds, _) = match self.conditions[condition].clone() {
            Condition::Holds(function) => {
                self.evaluate(cells, |evaluator| evaluator.call(&function, &[])?.as_bool())?
            }
            Condition::AllHold(code) => self.evaluate(cells, |evaluator| {
                let parts = evaluator.run(code, &[])?;
                let parts = parts.items(evaluator.budget)?;
                parts
                    .iter()
                    .try_fold(true, |all, part| Ok(all && evaluator.call(part, &[])?.as_bool()?))
            })?,
            Condition::Accepts if let Some(nfa) = &first.nfa => {
                self.read_machine_cells(0, cells);
                return Ok(nfa.is_accepting(&self.buffers[0]));
            }
            Condition::Accepts => {
                return first.accepting().map_or(Ok(false), |code| self.test_code(code, cells));
            }
            Condition::IsFinal => return self.test_final(cells),
        };
        Ok(holds)
    }
}
