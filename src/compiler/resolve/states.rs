//! Resolves a machine's named states, and lowers its arrows.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Resolver;
use super::locals::Role;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::compiler::SymbolMap;
use crate::compiler::declarations::{MachineDecl, Resolution, TransitionDecl};
use crate::compiler::ir::{self, Block, Spanned};
use crate::syntax::tree::{BinaryOp, MachineItemKind, Name};
use crate::value::{Key, Map, Value};
use crate::vm::bytecode::{EditKind, Slot};
use crate::vm::machine::Arrow;
use crate::{builtins, schema};

impl Resolver<'_> {
    /// The index of the state `name`. An unknown one is reported.
    pub(super) fn resolve_state(&mut self, machine: &MachineDecl, name: Name) -> Option<usize> {
        let Some((index, _, state)) = machine.states.get_full(&name.symbol) else {
            let message = format!("there is no state `{}`", name.symbol);
            let error = Diagnostic::error(DiagnosticCode::UnknownName, message)
                .at(name.span)
                .help("list it after `states`, or give it a row in the table");
            let candidates = machine.states.keys().map(|state| state.as_str());
            self.reporter.report(error.suggest(name.symbol.as_str(), candidates));
            return None;
        };
        self.reporter.index_use(name.span, state.name.span);
        Some(index)
    }

    pub(super) fn resolve_states(&mut self, machine: &MachineDecl) -> Vec<ir::State> {
        let mut states = Vec::from_iter(machine.states.values().map(|state| ir::State {
            name: to_state_key(&state.name).value().clone(),
            span: state.name.span,
            descendants: state.descendants.clone(),
            settings: ir::Settings::default(),
        }));
        let mut first_spans = SymbolMap::default();
        for item in machine.body {
            let MachineItemKind::StateSettings { state, properties } = &item.kind else { continue };
            if let Some(first) = first_spans.insert(state.symbol, state.span) {
                self.reporter.report_duplicate(*state, first);
            }
            let settings =
                self.resolve_settings(&[], &Vec::from_iter(properties), schema::STATE, "a state");
            if let Some(index) = self.resolve_state(machine, *state) {
                states[index].settings = settings;
            }
        }
        states
    }

    pub(super) fn resolve_arrows(&mut self, machine: &MachineDecl) -> Vec<Arrow> {
        let events = (0..).zip(machine.events.values());
        let by_event =
            events.filter_map(|(index, event)| Some((Some(index), event.transitions.as_ref()?)));
        let mut arrows = Vec::new();
        for (event, transitions) in by_event.chain([(None, &machine.empty_moves)]) {
            for transition in transitions {
                if self.reporter.should_stop(transition.from.span) {
                    return arrows;
                }
                let ends =
                    [transition.from, transition.to].map(|it| self.resolve_state(machine, it));
                if let [Some(from), Some(to)] = ends {
                    arrows.push(Arrow { from, to, event, is_history: transition.is_history });
                }
            }
        }
        arrows
    }

    /// Defines the implicit `accepting`, and returns the accepting leaves.
    pub(super) fn define_accepting(&mut self, machine: &MachineDecl) -> Vec<usize> {
        let Some(&Name { span, .. }) = machine.accepted.first() else { return Vec::new() };
        let states = machine.accepted.iter().filter_map(|&name| self.resolve_state(machine, name));
        let leaves = Vec::from_iter(states.flat_map(|state| machine.list_leaves(state)));
        let name = Name { symbol: Symbol::new("accepting"), span };
        if let Some((Resolution::Definition(id), _)) = self.lookup(name) {
            self.define_function(id, Role::Pure, |this, _| {
                this.build_state_test(machine, &leaves, span)
            });
        }
        leaves
    }

    fn use_machine_variable(&mut self, machine: &MachineDecl, index: usize, span: Span) -> Slot {
        self.use_variable(Resolution::MachineVar(machine.id, index), span)
    }

    /// An expression that is true if one of `states`, or a descendant of one, is active.
    pub(super) fn build_state_test(
        &mut self,
        machine: &MachineDecl,
        states: &[usize],
        span: Span,
    ) -> ir::Expr {
        let leaves = states.iter().flat_map(|&state| machine.list_leaves(state));
        let keys = leaves.map(|leaf| (to_state_key(&machine.states[leaf].name), Value::None));
        let set = ir::Expr::constant(Value::Map(Map(keys.collect()).into()), span);
        let test = |state| ir::ExprKind::Binary(BinaryOp::In, Box::new([state, set])).at(span);
        let slot = self.use_machine_variable(machine, machine.state_variable, span);
        let state = ir::ExprKind::Var(slot).at(span);
        if !machine.is_nondeterministic {
            return test(state);
        }
        let [index, item] = [(); 2].map(|()| self.stack.create_local(false, span));
        let source = Spanned { value: state, span };
        let head = ir::LoopHead { source, index: index.binding(), item: item.binding() };
        let value = test(ir::ExprKind::Local(item.access).at(span));
        let tests = ir::Comprehension { clauses: vec![ir::Clause::For(head)], key: None, value };
        let tests = ir::ExprKind::Comprehension(Box::new(tests)).at(span);
        ir::ExprKind::CallBuiltin(builtins::find("any").expect("`any` is built in"), vec![tests])
            .at(span)
    }

    /// The statement that takes the first enabled one of `transitions`, or rejects the event.
    /// [`Self::resolve_arrows`] reports their unknown states.
    pub(super) fn resolve_transitions(
        &mut self,
        machine: &MachineDecl,
        transitions: &[TransitionDecl],
        event: Name,
    ) -> ir::StatementKind {
        self.check_deterministic(transitions, event);
        let find_index = |name: Name| machine.states.get_index_of(&name.symbol);
        let mut sorted = Vec::from_iter(transitions.iter().map(|it| (find_index(it.from), it)));
        // A child's arrow wins over its parent's, and descendants follow their ancestors.
        if machine.states.values().any(|state| state.parent.is_some()) {
            sorted.sort_by_key(|&(from, _)| Reverse(from));
        }
        let mut resolved = Vec::new();
        for &(_, transition) in &sorted {
            let span = transition.to.span;
            if self.reporter.should_stop(span) {
                return ir::StatementKind::Block(Block::default());
            }
            let guard = transition.condition.map(|guard| Box::new(self.resolve_spanned(guard)));
            let mut body = find_index(transition.to).map_or_default(|to| {
                match machine.states[to].history_variable.filter(|_| transition.is_history) {
                    Some(variable) => self.build_history_entry(machine, to, variable, span),
                    None => self.build_entry(machine, to, span),
                }
            });
            body.push(ir::StatementKind::Block(self.resolve_block(transition.body)), span);
            resolved.push(ir::Transition { first_for: Vec::new(), guard, fallback: None, body });
        }
        link_transitions(machine, sorted.iter().map(|&(from, _)| from), &mut resolved);
        let slot = self.use_machine_variable(machine, machine.state_variable, event.span);
        ir::StatementKind::Transitions(slot, resolved)
    }

    fn check_deterministic(&mut self, transitions: &[TransitionDecl], event: Name) {
        // For each state, the target of its transition that has no guard.
        let mut unguarded = SymbolMap::default();
        for &TransitionDecl { from, to, condition, .. } in transitions {
            if let Some(&first) = unguarded.get(&from.symbol) {
                let message =
                    format!("`{}` already has a transition on `{}`", from.symbol, event.symbol);
                let error = Diagnostic::error(DiagnosticCode::Duplicate, message)
                    .at(to.span)
                    .related(first, "it leads here");
                let help =
                    "remove one, give the first an `if`, or declare the machine `nondeterministic`";
                self.reporter.report(error.help(help));
            } else if condition.is_none() {
                unguarded.insert(from.symbol, to.span);
            }
        }
    }

    /// Enters the child of `parent` that its history `variable` holds.
    fn build_history_entry(
        &mut self,
        machine: &MachineDecl,
        parent: usize,
        variable: usize,
        span: Span,
    ) -> Block {
        let slot = self.use_machine_variable(machine, variable, span);
        let cases = machine.list_children(parent).map(|child| {
            let operands =
                [ir::ExprKind::Var(slot).at(span), build_state_value(machine, child, span)];
            let value = ir::ExprKind::Binary(BinaryOp::Equal, Box::new(operands)).at(span);
            (Spanned { value, span }, self.build_entry(machine, child, span))
        });
        let mut block = Block::default();
        block.push(ir::StatementKind::If(cases.collect(), None), span);
        block
    }

    /// Enters the first leaf of `state`. A history is written on entry, not on exit, so that it
    /// adds no states while its parent is active.
    fn build_entry(&mut self, machine: &MachineDecl, state: usize, span: Span) -> Block {
        let leaf = machine.list_leaves(state).next().unwrap_or(state);
        let histories = machine.list_ancestors(leaf).filter_map(|child| {
            Some((machine.states[machine.states[child].parent?].history_variable?, child))
        });
        let mut block = Block::default();
        for (variable, value) in histories.chain([(machine.state_variable, leaf)]) {
            let root = ir::PlaceRoot::Var(self.use_machine_variable(machine, variable, span));
            let place = Box::new(ir::Place { root, keys: Vec::new(), span });
            let edit = ir::ExprKind::Edit(
                EditKind::Set,
                place,
                vec![build_state_value(machine, value, span)],
            );
            block.push(ir::StatementKind::Expr(edit.at(span)), span);
        }
        block
    }
}

/// Sets `first_for` and `fallback`. `sources` has the state that each of `transitions` leaves.
fn link_transitions(
    machine: &MachineDecl,
    sources: impl DoubleEndedIterator<Item = Option<usize>> + ExactSizeIterator,
    transitions: &mut [ir::Transition],
) {
    // For each state, its first transition from `index` on.
    let mut first_by_state = FxHashMap::default();
    for (index, from) in sources.enumerate().rev().filter_map(|(index, it)| Some((index, it?))) {
        let mut ancestors = machine.list_ancestors(from);
        transitions[index].fallback = ancestors.find_map(|it| first_by_state.get(&it).copied());
        first_by_state.insert(from, index);
    }
    let mut states = Vec::from_iter(first_by_state);
    states.sort_unstable_by_key(|&(state, _)| Reverse(state));
    let mut assigned = FxHashSet::default();
    for (state, index) in states {
        let leaves = machine.list_leaves(state).filter(|&leaf| assigned.insert(leaf));
        let keys = leaves.map(|leaf| to_state_key(&machine.states[leaf].name));
        transitions[index].first_for = keys.collect();
    }
}

fn build_state_value(machine: &MachineDecl, state: usize, span: Span) -> ir::Expr {
    ir::Expr::constant(to_state_key(&machine.states[state].name).value().clone(), span)
}

/// The value of a named state. Digits become a number, so that `m.state == 0` works.
pub(super) fn to_state_key(name: &Name) -> Key {
    match name.symbol.as_str().parse::<u32>() {
        Ok(number) if name.symbol == *number.to_string() => number.into(),
        _ => name.symbol.into(),
    }
}
