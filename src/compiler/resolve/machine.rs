//! Resolves the body of a machine: its domains, definitions, rules and events.

use super::Resolver;
use super::locals::Role;
use super::names::Expectation;
use super::states::to_state_key;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::compiler::SymbolMap;
use crate::compiler::declarations::{EventDecl, MachineDecl, Resolution, VariableDecl};
use crate::compiler::index::Target;
use crate::compiler::ir::{self, Signature};
use crate::syntax::tree::{
    self, Clause, Expr, ExprKind, MachineItemKind, Name, Parameter, RuleKind, UnaryOp,
};
use crate::vm::bytecode::{ChunkId, Dependency};
use crate::vm::machine::Rule;
use crate::{builtins, schema};

impl Resolver<'_> {
    pub(super) fn resolve_machine(&mut self, machine: &MachineDecl) -> ir::Machine {
        self.scope = machine.scope;
        let variables = machine.variables.iter();
        let variables = variables.map(|it| self.resolve_machine_variable(machine, it)).collect();
        let (mut final_conditions, mut rules, mut rule_names) =
            (Vec::new(), Vec::new(), SymbolMap::default());
        for item in machine.body {
            match &item.kind {
                MachineItemKind::Let(binding) => {
                    if let Some((Resolution::Definition(id), _)) = self.lookup(binding.name) {
                        self.define_value(id, &binding.value, &Expectation::Any);
                    }
                }
                // A constructed machine does not inherit the rules of its operand.
                &MachineItemKind::Rule { kind, name, ref condition, ref response }
                    if machine.construction.is_none() =>
                {
                    self.reporter.index_declaration(name.span);
                    if let Some(first) = rule_names.insert(name.symbol, name.span) {
                        self.reporter.report_duplicate(name, first);
                    }
                    let rule = self.resolve_rule(machine, kind, name, condition, item.span);
                    let response = response.as_ref().map(|it| self.add_condition(machine, it));
                    rules.push(Rule { response, ..rule });
                }
                MachineItemKind::Final(condition) => {
                    final_conditions.push(self.add_condition(machine, condition));
                }
                _ => {}
            }
        }
        let accepting_states = self.define_accepting(machine);
        let events = machine.events.values().map_while(|event| {
            (!self.reporter.should_stop(event.name.span))
                .then(|| self.resolve_event(machine, event))
        });
        ir::Machine {
            name: machine.name,
            first_slot: machine.first_slot,
            variables,
            definitions: machine.definitions.clone(),
            events: events.collect(),
            rules,
            final_conditions,
            states: self.resolve_states(machine),
            arrows: self.resolve_arrows(machine),
            accepting_states,
            is_nondeterministic: machine.is_nondeterministic,
            construction: machine.construction,
        }
    }

    fn resolve_machine_variable(
        &mut self,
        machine: &MachineDecl,
        variable: &VariableDecl,
    ) -> ir::MachineVariable {
        let choices =
            || variable.choices.iter().flat_map(|names| &names[..]).map(to_state_key).collect();
        let domain = match variable.domain {
            Some(domain) => self.resolve_domain(domain),
            None if machine.is_nondeterministic => ir::Domain::Subset(choices()),
            None => ir::Domain::Choices(choices()),
        };
        let initial =
            variable.initial.map(|value| (self.add_constant(value, &variable.into()), value.span));
        ir::MachineVariable { name: variable.name, domain, initial }
    }

    fn add_condition(&mut self, machine: &MachineDecl, condition: &Expr) -> ChunkId {
        let id = self.add_function(Signature::default());
        self.define_function(id, Role::Pure, |this, _| this.resolve_condition(machine, condition));
        id
    }

    /// A state's name alone tests whether that state is active.
    fn resolve_condition(&mut self, machine: &MachineDecl, condition: &Expr) -> ir::Expr {
        let span = condition.span;
        match condition.kind {
            ExprKind::Name(symbol)
                if machine.states.contains_key(&symbol)
                    && !self.stack.has_local(symbol)
                    && self.lookup(Name { symbol, span }).is_none() =>
            {
                let state = self.resolve_state(machine, Name { symbol, span });
                self.build_state_test(machine, state.as_slice(), span)
            }
            _ => self.resolve_boolean(condition),
        }
    }

    /// Adds a function that the linker calls to evaluate `value`.
    fn add_constant(&mut self, value: &Expr, expected: &Expectation) -> ChunkId {
        let id = self.add_function(Signature::default());
        self.define_value(id, value, expected);
        id
    }

    fn resolve_domain(&mut self, domain: &tree::Domain) -> ir::Domain {
        let any = &Expectation::Any;
        match domain {
            tree::Domain::Bool => ir::Domain::Bool,
            tree::Domain::Choices(names) => {
                ir::Domain::Choices(names.iter().map(to_state_key).collect())
            }
            tree::Domain::Range(range) => {
                ir::Domain::Range(self.add_constant(range, any), range.span)
            }
            tree::Domain::Array { item, length } => {
                let item = Box::new(self.resolve_domain(item));
                ir::Domain::Array(item, self.add_constant(length, any), length.span)
            }
            &tree::Domain::List { ref item, ref bound, is_inclusive } => {
                let (item, span) = (Box::new(self.resolve_domain(item)), bound.span);
                ir::Domain::List { item, bound: self.add_constant(bound, any), is_inclusive, span }
            }
        }
    }

    /// Splits the rule into conjuncts, which the model checker can evaluate separately.
    fn resolve_rule(
        &mut self,
        machine: &MachineDecl,
        kind: RuleKind,
        name: Name,
        condition: &Expr,
        span: Span,
    ) -> Rule {
        let role = if kind == RuleKind::Always { Role::Rule } else { Role::Pure };
        let (conjunct, clauses, is_negated) =
            self.split_quantifier(condition).unwrap_or((condition, &[], false));
        let resolve_conjunct = |this: &mut Self| {
            this.resolve_closure(role, &[], conjunct.span, |this, _| {
                let test = this.resolve_condition(machine, conjunct);
                if is_negated { test.not(conjunct.span) } else { test }
            })
        };
        let id = self.add_function(Signature::named(name, &[]));
        self.define_function(id, role, |this, _| {
            this.resolve_comprehension(clauses, None, resolve_conjunct).at(span)
        });
        // The functions after `id` are its closures.
        let functions = self.functions[id.0 as usize..].iter();
        let mut dependencies = functions.flat_map(|function| &function.dependencies);
        let reads_previous =
            dependencies.any(|(dependency, _)| *dependency == Dependency::Previous);
        Rule { kind, name: name.symbol, span, conjuncts: id, response: None, reads_previous }
    }

    /// The item and clauses of `all([… for …])` or `not any([… for …])`, and whether the item is
    /// negated, as it is in the latter.
    fn split_quantifier<'e>(
        &mut self,
        condition: &'e Expr,
    ) -> Option<(&'e Expr, &'e [Clause], bool)> {
        let (call, quantifier, is_negated) = match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, call) => (&**call, "any", true),
            _ => (condition, "all", false),
        };
        let ExprKind::Call(callee, arguments) = &call.kind else { return None };
        match (&callee.kind, &arguments[..]) {
            (
                &ExprKind::Name(symbol),
                [Expr { kind: ExprKind::Comprehension { key: None, value, clauses }, .. }],
            ) if symbol == *quantifier
                && self.lookup(Name { symbol, span: callee.span }).is_none() =>
            {
                let target = Target::Builtin(builtins::find(quantifier)?);
                self.reporter.index_reference(callee.span, target);
                Some((value, clauses, is_negated))
            }
            _ => None,
        }
    }

    fn resolve_event(&mut self, machine: &MachineDecl, event: &EventDecl) -> ir::Event {
        let (name, declared) = (event.name, event.parameters());
        let domains =
            declared.iter().map(|(name, domain)| (name.symbol, self.resolve_domain(domain)));
        let domains = domains.collect();
        let parameters: Vec<_> =
            declared.iter().map(|&(name, _)| Parameter { name, default: None }).collect();
        let after = event.after.map(|delay| tree::Property {
            name: Name { symbol: Symbol::new("after"), span: delay.span },
            value: delay.clone(),
            condition: None,
        });
        let properties = event.syntax.iter().flat_map(|syntax| &syntax.properties).chain(&after);
        let properties = Vec::from_iter(properties);
        let settings = self.resolve_settings(&parameters, &properties, schema::EVENT, "an event");
        let body = self.add_function(Signature::named(name, &parameters));
        self.define_function(body, Role::Event, |this, block| {
            this.declare_parameters(&parameters);
            if let Some(syntax) = event.syntax {
                block.push(ir::StatementKind::Block(this.resolve_block(&syntax.body)), name.span);
            }
            if let Some(transitions) =
                event.transitions.as_ref().filter(|_| !machine.is_nondeterministic)
            {
                block.push(this.resolve_transitions(machine, transitions, name), name.span);
            }
            ir::Expr::none(name.span)
        });
        ir::Event {
            name,
            parameters: domains,
            keys: event.keys.clone(),
            settings,
            body,
            is_internal: event.is_internal,
        }
    }
}
