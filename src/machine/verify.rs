//! Model-checks every machine and reports the results as diagnostics.

use super::derive::count_states;
use super::explore::{CheckedProperty, ExploreError, Explorer, TraceLocation};
use super::group::MachineGroup;
use super::minimal_table::prepare_minimal_tables;
use super::system::{BudgetPolicy, Condition, ExploreOptions, MachineSystem};
use super::trace::{Counterexample, Trace, describe_event_count, pluralize};
use super::warnings::{Coverage, warn_of_unreachable_nfa_states};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, MAX_DIAGNOSTICS, Result};
use crate::syntax::tree::RuleKind;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::ConstantHost;
use crate::vm::machine::{Construction, Rule};

const MAX_CONJUNCTS: usize = 1_000;

#[derive(Default)]
pub struct Verification {
    pub diagnostics: Vec<Diagnostic>,
    /// Those of broken rules and failing events in source order, and then those of deadlocks.
    pub counterexamples: Vec<Counterexample>,
}

/// Broken rules, variables that leave their ranges, deadlocks, events that never fire and named
/// states that are never reached, for every group of linked machines. Once cancelled, it is empty.
pub fn verify(program: &Program, options: &ExploreOptions) -> Verification {
    let mut verification = Verification::default();
    for machine in program.machines.iter().filter(|machine| machine.group[0] == machine.id) {
        let (group, first) = (MachineGroup::new(program, machine), verification.diagnostics.len());
        let result = verify_group(program, &group, options, &mut verification);
        if options.cancel.is_cancelled() {
            return Verification::default();
        }
        verification.diagnostics.extend(result.err());
        verification.diagnostics[first..].sort_by_key(|it| it.span.map(|span| span.start));
    }
    verification
        .counterexamples
        .sort_by_key(|it| (it.diagnostic.severity, it.diagnostic.span.map(|span| span.start)));
    verification
}

fn verify_group(
    program: &Program,
    group: &MachineGroup,
    options: &ExploreOptions,
    output: &mut Verification,
) -> Result<()> {
    prepare_minimal_tables(program, group.machines.iter().copied(), options)?;
    let mut system =
        MachineSystem::new(program, group.clone(), BudgetPolicy::PerRun(&options.cancel));
    let event_indices = group.list_external_events();
    if let [machine] = group.machines[..] {
        match machine.construction {
            // Findings belong to the operand, so only the size is left to check.
            Some(Construction::Determinized) => {
                return count_states(system, event_indices, options).map(drop);
            }
            Some(_) => return Ok(()),
            // Without rules, an NFA's sets of states need not be explored.
            None if machine.nfa.is_some() && machine.rules.is_empty() => {
                output.diagnostics.extend(warn_of_unreachable_nfa_states(machine));
                return Ok(());
            }
            None => {}
        }
    }
    let plan = CheckPlan::new(&mut system, options);
    let state_cells = Coverage::find_state_cells(group, &system.encoding);
    let coverage = options.explore(
        &mut system,
        event_indices,
        plan.has_liveness_rule(),
        |mut explorer| {
            let mut checker = Checker { program, group, explorer: &mut explorer, output };
            match checker.check(&plan) {
                Ok(()) => return Ok(Some(Coverage::new(group, &state_cells, &explorer))),
                Err(ExploreError::Evaluation(error, location)) => {
                    checker.report_at(location, |_| error.at(group.first().span));
                }
                Err(stop) => return Err(options.to_diagnostic(stop, group.first())),
            }
            Ok(None)
        },
    )??;
    output
        .diagnostics
        .extend(coverage.into_iter().flat_map(|it| it.into_warnings(group, &system.arrivals)));
    Ok(())
}

/// The properties that one exploration decides.
#[derive(Default)]
struct CheckPlan<'a> {
    properties: Vec<CheckedProperty>,
    /// Each rule that is decided by single states or transitions, with its range of `properties`.
    safety_rules: Vec<(&'a Rule, std::ops::Range<usize>)>,
    /// Each other rule, with its condition and the one after `leads to`.
    liveness_rules: Vec<(&'a Rule, usize, Option<usize>)>,
    /// An index into `properties`.
    deadlock_property: Option<usize>,
}

impl<'a> CheckPlan<'a> {
    fn new(system: &mut MachineSystem<'a>, options: &ExploreOptions) -> Self {
        let (mut plan, machines) = (Self::default(), system.group.machines.clone());
        for rule in machines.iter().flat_map(|machine| &machine.rules) {
            let create_property = match rule.kind {
                RuleKind::Always if rule.reads_previous => CheckedProperty::AlwaysOnTransition,
                RuleKind::Always => CheckedProperty::Always,
                RuleKind::Possible => CheckedProperty::Possible,
                RuleKind::AlwaysPossible | RuleKind::LeadsTo => {
                    let condition = system.add_condition(Condition::AllHold(rule.conjuncts));
                    let response = rule
                        .response
                        .map(|it| system.add_condition(Condition::Holds(Value::function(it))));
                    plan.liveness_rules.push((rule, condition, response));
                    continue;
                }
            };
            let first = plan.properties.len();
            for condition in split_rule(system.program, rule, options) {
                plan.properties.push(create_property(system.add_condition(condition)));
            }
            plan.safety_rules.push((rule, first..plan.properties.len()));
        }
        if machines.iter().any(|machine| machine.accepting().is_none()) {
            plan.deadlock_property = Some(plan.properties.len());
            plan.properties
                .push(CheckedProperty::AlwaysWhenBlocked(system.add_condition(Condition::IsFinal)));
        }
        plan
    }

    fn has_liveness_rule(&self) -> bool {
        !self.liveness_rules.is_empty()
    }
}

/// Splits a rule into its conjuncts where they are statically known. Each reads fewer cells than
/// the whole rule, so it hits the memo far more often. The conjuncts of a `possible` must hold
/// in the same state, so they remain one short-circuiting condition.
fn split_rule(program: &Program, rule: &Rule, options: &ExploreOptions) -> Vec<Condition> {
    match Evaluator::new(program, &mut ConstantHost, &mut Budget::new(&options.cancel))
        .run(rule.conjuncts, &[])
    {
        Ok(Value::List(parts)) if rule.kind == RuleKind::Always && parts.len() <= MAX_CONJUNCTS => {
            parts.iter().cloned().map(Condition::Holds).collect()
        }
        _ => vec![Condition::AllHold(rule.conjuncts)],
    }
}

struct Checker<'a, 'b> {
    program: &'a Program,
    group: &'a MachineGroup<'a>,
    explorer: &'a mut Explorer<'b>,
    output: &'a mut Verification,
}

fn create_rule_error(rule: &Rule, detail: &str) -> Diagnostic {
    let message = format!("the rule `{}` is broken{detail}", rule.name);
    Diagnostic::error(DiagnosticCode::RuleViolated, message).at(rule.span)
}

impl Checker<'_, '_> {
    /// Reports what `create_diagnostic` makes of the number of events that lead to `location`.
    fn report_at(
        &mut self,
        location: TraceLocation,
        create_diagnostic: impl FnOnce(&str) -> Diagnostic,
    ) {
        let trace = Trace::new(self.program, self.group, self.explorer, location);
        let diagnostic = create_diagnostic(&describe_event_count(trace.event_count()));
        self.output.add(trace, diagnostic);
    }

    fn check(&mut self, plan: &CheckPlan) -> Result<(), ExploreError> {
        let result = self.explorer.check_properties(&plan.properties, false);
        for (rule, properties) in &plan.safety_rules {
            match (rule.kind, result.witnesses[properties.clone()].iter().flatten().min()) {
                (RuleKind::Always, Some(&location)) => {
                    self.report_at(location, |when| create_rule_error(rule, &format!(" {when}")));
                }
                (RuleKind::Possible, None) if result.error.is_none() => {
                    let (name, states) = (self.group.first().name, self.explorer.progress().states);
                    let help = format!(
                        "`{name}` reaches {}; look for a `require` that asks too much",
                        pluralize(states, "state")
                    );
                    let error = create_rule_error(rule, ": no sequence of events makes it true");
                    self.output.diagnostics.push(error.help(help));
                }
                _ => {}
            }
        }
        // An event that leaves a range counts as rejected, which could feign a lack of progress.
        let has_overflow = self.report_overflows();
        if !has_overflow {
            if result.error.is_none() {
                for &(rule, condition, response) in &plan.liveness_rules {
                    self.check_liveness(rule, condition, response)?;
                }
            }
            if let Some(location) = plan.deadlock_property.and_then(|index| result.witnesses[index])
            {
                self.report_deadlock(location);
            }
        }
        result.error.map_or(Ok(()), Err)
    }

    /// Returns whether there are any. Instances of one event tend to share an error, so each
    /// statement is reported once.
    fn report_overflows(&mut self) -> bool {
        let overflows =
            self.explorer.overflows().map(|(error, location)| (error.clone(), location));
        let mut overflows = Vec::from_iter(overflows);
        overflows
            .sort_by_key(|(error, location)| (error.span.map(|span| span.start), location.state));
        overflows.dedup_by_key(|(error, _)| error.span);
        let has_overflow = !overflows.is_empty();
        overflows.into_iter().for_each(|(error, location)| self.report_at(location, |_| error));
        has_overflow
    }

    fn check_liveness(
        &mut self,
        rule: &Rule,
        condition: usize,
        response: Option<usize>,
    ) -> Result<(), ExploreError> {
        let Some(response) = response else {
            if let Some(state) = self.explorer.find_trapped_state(condition)? {
                self.report_at(TraceLocation { state, event_index: None }, |when| {
                    create_rule_error(
                        rule,
                        &format!(" {when}: no sequence of events makes it true from there"),
                    )
                });
            }
            return Ok(());
        };
        if let Some(lasso) = self.explorer.find_unanswered_run(condition, response)? {
            let start = TraceLocation { state: lasso.start, event_index: None };
            let trace = Trace::new(self.program, self.group, self.explorer, start);
            let kind = match lasso.loop_start < lasso.transitions.len() {
                true => " by a loop",
                false => " by a run that ends where no event is allowed",
            };
            let help = format!(
                "the condition before `leads to` holds {}, and the one after it never does from then on",
                if trace.event_count() == 0 {
                    "at the start".into()
                } else {
                    describe_event_count(trace.event_count())
                }
            );
            self.output.add(trace.with_lasso(lasso), create_rule_error(rule, kind).help(help));
        }
        Ok(())
    }

    fn report_deadlock(&mut self, location: TraceLocation) {
        let machines = &self.group.machines;
        let machine = machines.iter().find(|it| it.accepting().is_none()).unwrap_or(&machines[0]);
        let linked = if machines.len() > 1 { ", with the machines linked to it," } else { "" };
        self.report_at(location, |when| {
            let message = format!("`{}`{linked} is in a deadlock {when}", machine.name);
            let help =
                "no event is allowed there; if it is meant to stop, declare `final CONDITION`";
            Diagnostic::warning(DiagnosticCode::Deadlock, message).at(machine.span).help(help)
        });
    }
}

impl Verification {
    fn add(&mut self, mut trace: Trace, diagnostic: Diagnostic) {
        if self.counterexamples.len() < MAX_DIAGNOSTICS {
            self.counterexamples.extend(trace.create_counterexample(diagnostic.clone()));
        }
        self.diagnostics.push(trace.append_to_help(diagnostic));
    }
}
