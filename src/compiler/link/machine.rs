//! Evaluates a machine's domains, initial values and event instances.

use std::sync::{Arc, OnceLock};

use super::{Linker, get_text};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::{ARRAY_CELLS, EVENTS, MACHINE_CELLS};
use crate::base::ticks::Ticks;
use crate::compiler::ir;
use crate::schema;
use crate::schema::settings::{EventSettings, StateSettings};
use crate::syntax::tree::Name;
use crate::value::Value;
use crate::value::text::format_brief;
use crate::vm::machine::{
    Domain, Event, EventInstance, Machine, MachineId, Nfa, State, Variable, decode_combination,
};

impl Linker {
    pub(super) fn link_machine(&mut self, source: ir::Machine) -> Result<Machine> {
        let id = MachineId(self.program.machines.len() as u32);
        let nfa = source.is_nondeterministic.then(|| {
            Nfa::new(
                source.states.len(),
                source.events.len(),
                &source.arrows,
                &source.accepting_states,
            )
        });
        let mut machine = Machine {
            id,
            name: source.name.symbol,
            span: source.name.span,
            first_slot: source.first_slot,
            variables: self.link_variables(&source.variables)?,
            definitions: source.definitions,
            events: Vec::new(),
            events_by_name: source.events.iter().map(|event| event.name.symbol).zip(0..).collect(),
            instances: Vec::new(),
            rules: source.rules,
            final_conditions: source.final_conditions,
            states: source
                .states
                .into_iter()
                .map(|it| self.link_state(it))
                .collect::<Result<_>>()?,
            arrows: source.arrows,
            nfa,
            construction: source.construction,
            minimal_table: OnceLock::new(),
            group: Arc::new([id]),
        };
        if let Some(nfa) = &machine.nfa {
            let active = nfa.list_initial_states().map(|state| machine.states[state].name.clone());
            machine.variables[0].initial = Value::list(active.collect());
        }
        for event in source.events {
            self.add_event(&mut machine, event)?;
        }
        Ok(machine)
    }

    fn link_state(&mut self, source: ir::State) -> Result<State> {
        let ir::State { name, span, descendants, settings } = source;
        let label = match settings.values {
            Some(_) => get_text(
                &self.evaluate_settings(&settings, schema::STATE, &[])?,
                StateSettings::label,
            ),
            None => None,
        };
        Ok(State { name, span, descendants, label })
    }

    fn link_variables(&mut self, sources: &[ir::MachineVariable]) -> Result<Vec<Variable>> {
        let (mut variables, mut cell_count) = (Vec::new(), 0);
        for source in sources {
            let Name { symbol: name, span } = source.name;
            let domain = self.evaluate_domain(&source.domain)?;
            cell_count += domain.cell_count();
            if cell_count > MACHINE_CELLS {
                let millions = MACHINE_CELLS / 1_000_000;
                let message = format!(
                    "a machine passes the limit of {millions} million items in all its variables"
                );
                let error = Diagnostic::error(DiagnosticCode::Limit, message);
                return Err(error.at(span).help("give it fewer or shorter arrays"));
            }
            self.budget.charge(domain.cell_count()).map_err(|error| error.at(span))?;
            let initial = match source.initial {
                Some((id, span)) => {
                    let value = broadcast(self.evaluate(id, &[])?, &domain);
                    if domain.index_of(&value).is_none() {
                        return Err(domain.out_of_domain_error(name, &value).at(span));
                    }
                    value
                }
                None => domain.value_at(0),
            };
            variables.push(Variable { name, span, domain, initial });
        }
        Ok(variables)
    }

    /// Adds the event, and an instance of it for each combination of arguments.
    fn add_event(&mut self, machine: &mut Machine, event: ir::Event) -> Result<()> {
        let Name { symbol: name, span } = event.name;
        let parameters = event.parameters.iter();
        let parameters =
            parameters.map(|(name, domain)| Ok((*name, self.evaluate_domain(domain)?)));
        let parameters: Vec<_> = parameters.collect::<Result<_>>()?;
        let domains = parameters.iter().map(|(_, domain)| domain);
        let count = domains.clone().map(Domain::cardinality).fold(1, u64::saturating_mul);
        let first = machine.instances.len();
        if count.saturating_add(first as u64) > EVENTS as u64 {
            let message = format!(
                "a machine passes the limit of {EVENTS} events, counting each combination of arguments"
            );
            let error = Diagnostic::error(DiagnosticCode::Limit, message);
            return Err(error.at(span).help("give its parameters smaller ranges"));
        }
        let cell_count: usize = domains.clone().map(Domain::cell_count).sum();
        for combination in 0..count {
            self.budget.charge(50 + cell_count).map_err(|error| error.at(span))?;
            let arguments = decode_combination(combination, domains.clone());
            let instance =
                self.instantiate_event(machine.events.len() as u32, &event, arguments)?;
            machine.instances.push(instance);
        }
        let (keys, body, instances) = (event.keys, event.body, first..machine.instances.len());
        machine.events.push(Event {
            name,
            span,
            parameters,
            keys,
            body,
            is_internal: event.is_internal,
            instances,
        });
        Ok(())
    }

    fn instantiate_event(
        &mut self,
        index: u32,
        event: &ir::Event,
        arguments: Vec<Value>,
    ) -> Result<EventInstance> {
        let settings = self.evaluate_settings(&event.settings, schema::EVENT, &arguments)?;
        let after = settings.get(EventSettings::after).map(Ticks::from_seconds);
        if after == Some(Ticks::ZERO) {
            return Err(Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "`after` must be more than 0",
            )
            .at(settings.span(EventSettings::after).unwrap_or(event.name.span))
            .help("try `after: 1s`"));
        }
        let formatted: Vec<_> = arguments.iter().map(format_brief).collect();
        Ok(EventInstance {
            event: index,
            name: match formatted.is_empty() {
                true => event.name.symbol.to_string(),
                false => format!("{}({})", event.name.symbol, formatted.join(", ")),
            },
            arguments,
            label: get_text(&settings, EventSettings::label),
            duration: Ticks::from_seconds(settings.get(EventSettings::takes)),
            ease: settings.get(EventSettings::ease).clone(),
            after,
            sound: settings
                .value(EventSettings::sound)
                .cloned()
                .zip(settings.span(EventSettings::sound)),
        })
    }

    fn evaluate_domain(&mut self, source: &ir::Domain) -> Result<Domain> {
        match *source {
            ir::Domain::Bool => Ok(Domain::Bool),
            ir::Domain::Choices(ref choices) => Ok(Domain::Choices(choices.clone())),
            ir::Domain::Range(id, span) => {
                to_range_domain(&self.evaluate(id, &[])?).map_err(|error| error.at(span))
            }
            ir::Domain::Array(ref item, id, span) => {
                let (length, item) = (self.evaluate(id, &[])?, self.evaluate_domain(item)?);
                match length {
                    Value::Range(0.0, end, is_inclusive) => {
                        to_list_domain(item, &end.into(), is_inclusive)
                    }
                    _ => length
                        .as_integer()
                        .and_then(|it| to_sequence_domain(Domain::Array, item, it)),
                }
                .map_err(|error| error.at(span))
            }
            ir::Domain::List { ref item, bound, is_inclusive, span } => {
                let (bound, item) = (self.evaluate(bound, &[])?, self.evaluate_domain(item)?);
                to_list_domain(item, &bound, is_inclusive).map_err(|error| error.at(span))
            }
            ir::Domain::Subset(ref choices) => Ok(Domain::Subset(choices.clone())),
        }
    }
}

fn to_list_domain(item: Domain, bound: &Value, is_inclusive: bool) -> Result<Domain> {
    to_sequence_domain(
        Domain::List,
        item,
        bound.as_integer()?.saturating_sub((!is_inclusive).into()),
    )
}

fn to_sequence_domain(
    create: fn(Box<Domain>, usize) -> Domain,
    item: Domain,
    length: i64,
) -> Result<Domain> {
    if length < 1 || (length as u64).saturating_mul(item.cell_count() as u64) > ARRAY_CELLS as u64 {
        let message = format!("an array has from 1 to the limit of {ARRAY_CELLS} items");
        let error = Diagnostic::error(DiagnosticCode::Limit, message);
        return Err(error.help("write it as in `[0..3; 4]`"));
    }
    Ok(create(Box::new(item), length as usize))
}

/// Repeats a scalar `value`, or an empty bounded list, to fill an array `domain`.
fn broadcast(value: Value, domain: &Domain) -> Value {
    match (domain, &value) {
        (Domain::Array(item, length), Value::List(items))
            if items.is_empty() && matches!(**item, Domain::List(..)) =>
        {
            Value::list(vec![value; *length])
        }
        (Domain::Array(..), Value::List(_)) => value,
        (Domain::Array(item, length), _) => Value::list(vec![broadcast(value, item); *length]),
        _ => value,
    }
}

fn to_range_domain(value: &Value) -> Result<Domain> {
    let help =
        "write `bool`, words as in `open | closed`, a range as in `0..=9`, or an array `[0..3; 4]`";
    let &Value::Range(start, end, is_inclusive) = value else {
        return Err(value.type_error("a range").help(help));
    };
    let (min, end) = (Value::from(start).as_integer()?, Value::from(end).as_integer()?);
    if start.abs().max((end as f64).abs()) > 1e15 || end - i64::from(!is_inclusive) < min {
        let message = "this range is empty, or goes past ±10¹⁵";
        return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message).help(help));
    }
    Ok(Domain::Range(min, end - i64::from(!is_inclusive)))
}
