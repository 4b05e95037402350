//! Collects a machine's variables, definitions and states.

use std::rc::Rc;

use super::Collector;
use crate::base::diagnostic::DiagnosticCode;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::compiler::SymbolMap;
use crate::compiler::declarations::{MachineDecl, Resolution, ScopeId, StateDecl, VariableDecl};
use crate::compiler::ir::Signature;
use crate::syntax::tree::{self, MachineItem, MachineItemKind, Name, StateNode};
use crate::vm::bytecode::Slot;
use crate::vm::machine::MachineId;

impl<'a> Collector<'a, '_> {
    pub(super) fn declare_machine(&mut self, syntax: &'a tree::Machine, parent: ScopeId) {
        let id = MachineId(self.output.machines.len() as u32);
        self.declare(parent, syntax.name, Resolution::Machine(id));
        let mut machine = self.create_machine(id, syntax.name, parent);
        match &syntax.construction {
            Some(construction) => self.constructions.push((id, construction, parent)),
            None => self.declare_body(&mut machine, &syntax.body),
        }
        self.output.machines.push(machine);
    }

    /// A machine without entries.
    pub(super) fn create_machine(
        &mut self,
        id: MachineId,
        name: Name,
        parent: ScopeId,
    ) -> MachineDecl<'a> {
        MachineDecl {
            id,
            name,
            body: &[],
            construction: None,
            is_nondeterministic: false,
            scope: self.add_scope(parent),
            first_slot: Slot(self.shared_slot_count),
            variables: Vec::new(),
            definitions: Vec::new(),
            events: SymbolMap::default(),
            empty_moves: Vec::new(),
            states: SymbolMap::default(),
            accepted: Vec::new(),
            state_variable: 0,
        }
    }

    pub(super) fn declare_body(&mut self, machine: &mut MachineDecl<'a>, body: &'a [MachineItem]) {
        machine.body = body;
        for item in body {
            match &item.kind {
                &MachineItemKind::Var { name, ref domain, ref initial } => {
                    let (choices, initial) = (self.declare_choices(domain), initial.as_ref());
                    let variable = VariableDecl { name, domain: Some(domain), initial, choices };
                    self.declare_variable(machine, variable);
                }
                MachineItemKind::Let(binding) => self.declare_definition(machine, binding.name),
                MachineItemKind::Accept(names) => self.declare_accepted(machine, names, item.span),
                MachineItemKind::Nondeterministic => machine.is_nondeterministic = true,
                MachineItemKind::States(nodes) => {
                    self.declare_state_tree(machine, nodes, None, item.span);
                }
                MachineItemKind::Table { rows, .. } => {
                    for row in rows {
                        self.declare_state(machine, row.state, None, item.span);
                    }
                }
                _ => {}
            }
        }
        self.declare_events(machine);
        if machine.is_nondeterministic {
            self.check_nondeterministic(machine);
        }
        self.finish_variables(machine);
    }

    /// Gives `state` its choices, adds the history variables, and allocates all the slots.
    pub(super) fn finish_variables(&mut self, machine: &mut MachineDecl<'a>) {
        if !machine.states.is_empty() {
            let leaves = machine.states.values().filter(|state| state.descendants.is_empty());
            machine.variables[machine.state_variable].choices =
                Some(leaves.map(|state| state.name).collect());
        }
        for item in machine.body {
            if let MachineItemKind::Arrow(arrow) = &item.kind
                && arrow.is_history
            {
                self.declare_history(machine, arrow.to);
            }
        }
        self.shared_slot_count += machine.variables.len() as u32;
    }

    fn declare_history(&mut self, machine: &mut MachineDecl<'a>, parent: Name) {
        // The resolver reports an unknown state.
        let Some((index, _, state)) = machine.states.get_full(&parent.symbol) else { return };
        if state.descendants.is_empty() {
            let message = format!("`{}` has no nested states, so it has no history", parent.symbol);
            let help = "name the state that contains it, as `on` does in `states on { a, b }`";
            self.reporter.report_error(DiagnosticCode::Semantic, parent.span, message, help);
        } else if state.history_variable.is_none() {
            let name =
                Name { symbol: Symbol::new(&format!("history({})", parent.symbol)), ..parent };
            let children = machine.list_children(index).map(|child| machine.states[child].name);
            let choices = Some(children.collect());
            machine.states[index].history_variable = Some(machine.variables.len());
            machine.variables.push(VariableDecl { name, domain: None, initial: None, choices });
        }
    }

    pub(super) fn declare_accepted(
        &mut self,
        machine: &mut MachineDecl,
        names: &[Name],
        span: Span,
    ) {
        if machine.definitions.iter().all(|(name, _)| name != "accepting") {
            self.declare_definition(machine, Name { symbol: Symbol::new("accepting"), span });
        }
        machine.accepted.extend(names);
    }

    fn declare_variable(&mut self, machine: &mut MachineDecl<'a>, variable: VariableDecl<'a>) {
        let resolution = Resolution::MachineVar(machine.id, machine.variables.len());
        self.declare(machine.scope, variable.name, resolution);
        machine.variables.push(variable);
    }

    fn declare_definition(&mut self, machine: &mut MachineDecl, name: Name) {
        let id = self.add_signature(Signature::named(name, &[]));
        self.declare(machine.scope, name, Resolution::Definition(id));
        machine.definitions.push((name.symbol, id));
    }

    fn declare_state_tree(
        &mut self,
        machine: &mut MachineDecl<'a>,
        nodes: &[StateNode],
        parent: Option<usize>,
        item_span: Span,
    ) {
        for node in nodes {
            let (count, index) =
                (machine.states.len(), self.declare_state(machine, node.name, parent, item_span));
            if index < count {
                self.reporter.report_duplicate(node.name, machine.states[index].name.span);
                continue;
            }
            self.declare_state_tree(machine, &node.children, Some(index), item_span);
            machine.states[index].descendants.end = machine.states.len();
        }
    }

    /// Returns the index of the state's first declaration. A machine's first state also declares
    /// the variable `state`, at `item_span`.
    pub(super) fn declare_state(
        &mut self,
        machine: &mut MachineDecl<'a>,
        name: Name,
        parent: Option<usize>,
        item_span: Span,
    ) -> usize {
        if machine.states.is_empty() {
            machine.state_variable = machine.variables.len();
            let name = Name { symbol: Symbol::new("state"), span: item_span };
            let variable = VariableDecl { name, domain: None, initial: None, choices: None };
            self.declare_variable(machine, variable);
        }
        self.declare_word(name);
        let entry = machine.states.entry(name.symbol);
        let index = entry.index();
        let descendants = index + 1..index + 1;
        entry.or_insert(StateDecl { name, parent, descendants, history_variable: None });
        index
    }

    /// Declares and returns the words of `domain`, if it has any.
    pub(super) fn declare_choices(&mut self, domain: &tree::Domain) -> Option<Rc<[Name]>> {
        match domain {
            tree::Domain::Array { item, .. } | tree::Domain::List { item, .. } => {
                self.declare_choices(item)
            }
            tree::Domain::Choices(names) => {
                let mut seen = SymbolMap::default();
                for &name in names {
                    self.declare_word(name);
                    if let Some(first) = seen.insert(name.symbol, name.span) {
                        self.reporter.report_duplicate(name, first);
                    }
                }
                Some(names[..].into())
            }
            _ => None,
        }
    }
}
