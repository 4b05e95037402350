//! Building machines.

use super::builder::Builder;
use super::grammar::{Nodes, Rule};
use super::tree::{
    Arrow, Domain, Event, ExprKind, ItemKind, Machine, MachineItem, MachineItemKind, Name,
    RuleKind, StateNode, TableRow, Trigger,
};
use crate::base::diagnostic::Result;
use crate::base::memory;

impl<'t> Builder<'t> {
    /// A machine with an invalid declaration is `Broken` as a whole, so that uses of that
    /// declaration cause no further errors.
    pub fn build_machine(&mut self, nodes: &mut Nodes<'t>) -> Result<ItemKind> {
        let name = self.build_name(nodes)?;
        if !nodes.at(Rule::machine_entries) && !nodes.at(Rule::no_block) {
            let construction = Some(self.build_expression(nodes)?);
            return Ok(ItemKind::Machine(Machine { name, body: Vec::new(), construction }));
        }
        let (mut body, mut is_complete) = (Vec::new(), true);
        self.read_block(nodes, Rule::machine_entries, |this, node| {
            let span = this.span(node.bytes());
            let declares = !matches!(
                node.rule,
                Rule::always | Rule::possible | Rule::accept | Rule::final_condition
            );
            is_complete &= !(declares && node.interrupted);
            let kind = this
                .read(node, Self::build_machine_item)
                .inspect_err(|_| is_complete &= !declares)?;
            memory::push(&mut body, MachineItem { kind, span });
            Ok(())
        })?;
        Ok(if is_complete {
            ItemKind::Machine(Machine { name, body, construction: None })
        } else {
            ItemKind::Broken(Some(name))
        })
    }

    fn build_machine_item(&mut self, nodes: &mut Nodes<'t>) -> Result<MachineItemKind> {
        Ok(match nodes.parent {
            Rule::machine_var => MachineItemKind::Var {
                name: self.build_name(nodes)?,
                domain: self.build_domain(nodes)?,
                initial: self.build_optional_expression(nodes)?,
            },
            Rule::let_binding => MachineItemKind::Let(self.build_binding(nodes)?),
            Rule::event => MachineItemKind::Event(self.build_event(nodes)?),
            Rule::always | Rule::possible => self.build_rule(nodes)?,
            Rule::final_condition => MachineItemKind::Final(self.build_expression(nodes)?),
            Rule::nondeterministic => MachineItemKind::Nondeterministic,
            Rule::internal => MachineItemKind::Internal(self.build_labels(nodes)?),
            Rule::states => MachineItemKind::States(self.read_each(
                nodes,
                Rule::state_node,
                Self::build_state,
            )?),
            Rule::state_settings => MachineItemKind::StateSettings {
                state: self.build_label(nodes)?,
                properties: self.build_properties(nodes)?,
            },
            Rule::accept => MachineItemKind::Accept(self.build_labels(nodes)?),
            Rule::arrow => MachineItemKind::Arrow(self.build_arrow(nodes)?),
            _ => MachineItemKind::Table {
                events: self.build_labels(nodes)?,
                rows: self.build_rows(nodes)?,
            },
        })
    }

    fn build_rule(&mut self, nodes: &mut Nodes<'t>) -> Result<MachineItemKind> {
        let is_always_possible = nodes.eat(Rule::always_possible).is_some();
        let (name, condition) = (self.build_name(nodes)?, self.build_expression(nodes)?);
        let response = self.read_optional(nodes, Rule::leads_to, Self::build_expression)?;
        let kind = match nodes.parent {
            Rule::possible => RuleKind::Possible,
            _ if is_always_possible => RuleKind::AlwaysPossible,
            _ if response.is_some() => RuleKind::LeadsTo,
            _ => RuleKind::Always,
        };
        Ok(MachineItemKind::Rule { kind, name, condition, response })
    }

    fn build_state(&mut self, nodes: &mut Nodes<'t>) -> Result<StateNode> {
        let (name, mut children) = (self.build_label(nodes)?, Vec::new());
        if nodes.at(Rule::state_children) {
            self.read_block(nodes, Rule::state_children, |this, node| {
                this.read(node, Self::build_state).map(|child| memory::push(&mut children, child))
            })?;
        }
        Ok(StateNode { name, children })
    }

    fn build_domain(&mut self, nodes: &mut Nodes<'t>) -> Result<Domain> {
        if let Some(array) = nodes.eat(Rule::array_domain) {
            return self.read_nested(array, |this, parts| {
                let item = Box::new(this.build_domain(parts)?);
                let operator = parts.eat(Rule::length_bound);
                let length = this.build_expression(parts)?;
                Ok(match operator.map(|operator| operator.text == "..=") {
                    Some(is_inclusive) => Domain::List { item, bound: length, is_inclusive },
                    None => Domain::Array { item, length },
                })
            });
        }
        if let Some(choices) = self.read_optional(nodes, Rule::choice_domain, Self::build_labels)? {
            return Ok(Domain::Choices(choices));
        }
        let range = self.build_expression(nodes)?;
        Ok(match range.kind {
            ExprKind::Name(name) if name == *"bool" => Domain::Bool,
            _ => Domain::Range(range),
        })
    }

    fn build_event(&mut self, nodes: &mut Nodes<'t>) -> Result<Event> {
        let name = self.build_label(nodes)?;
        let parameters = self.read_optional(nodes, Rule::event_parameters, |this, list| {
            this.read_each(list, Rule::event_parameter, |this, parts| {
                Ok((this.build_name(parts)?, this.build_domain(parts)?))
            })
        })?;
        let (mut keys, mut properties, mut body) = (Vec::new(), Vec::new(), Vec::new());
        self.read_block(nodes, Rule::event_entries, |this, node| match node.rule {
            Rule::keys => this.read(node, Self::build_keys).map(|more| keys.extend(more)),
            Rule::property => this.read(node, Self::build_property).map(|one| properties.push(one)),
            _ => this.statement_into(node, &mut body),
        })?;
        Ok(Event { name, parameters: parameters.unwrap_or_default(), keys, properties, body })
    }

    fn build_keys(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Name>> {
        match self.read_optional(nodes, Rule::key_list, Self::build_labels)? {
            Some(keys) => Ok(keys),
            None => self.build_labels(nodes),
        }
    }

    fn build_arrow(&mut self, nodes: &mut Nodes<'t>) -> Result<Arrow> {
        let from = self.build_label(nodes)?;
        let history = self.read_optional(nodes, Rule::history, Self::build_label)?;
        let to = history.map_or_else(|| self.build_label(nodes), Ok)?;
        let trigger = match self.read_optional(nodes, Rule::on_event, Self::build_label)? {
            Some(event) => Trigger::On(event),
            None => {
                let time = self.expect(nodes, Rule::after_time)?;
                Trigger::After(self.read(time, Self::build_expression)?)
            }
        };
        let condition = self.read_optional(nodes, Rule::guard, Self::build_expression)?;
        let body =
            if nodes.at(Rule::statements) { self.build_statements(nodes)? } else { Vec::new() };
        Ok(Arrow { from, to, is_history: history.is_some(), trigger, condition, body })
    }

    fn build_rows(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<TableRow>> {
        let mut rows = Vec::new();
        self.read_block(nodes, Rule::table_rows, |this, node| {
            let span = this.span(node.bytes());
            this.read(node, |this, parts| {
                let (state, mut cells) = (this.build_label(parts)?, Vec::new());
                while parts.peek().is_some() {
                    let is_rejected = parts.eat(Rule::rejection).is_some();
                    cells.push(if is_rejected { None } else { Some(this.build_label(parts)?) });
                }
                rows.push(TableRow { state, cells, span });
                Ok(())
            })
        })?;
        Ok(rows)
    }
}
