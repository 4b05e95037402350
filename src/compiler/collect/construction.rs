//! Collects the machines that `regex`, `determinize` and `minimize` construct, and checks what a
//! nondeterministic machine declares.

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::Collector;
use super::regex::build_thompson_nfa;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::{NFA_EMPTY_MOVES, NFA_STATES};
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::compiler::declarations::{MachineDecl, Resolution, ScopeId, TransitionDecl};
use crate::syntax::tree::{
    Expr, ExprKind, ItemKind, MachineItem, MachineItemKind, Name, TextPart, Trigger,
};
use crate::vm::machine::{Construction, KeyName, MachineId};

const FUNCTIONS: [(&str, Construction); 3] = [
    ("regex", Construction::Regex),
    ("determinize", Construction::Determinized),
    ("minimize", Construction::Minimized),
];
const USAGE: &str = r#"write `regex("ab*")`, `determinize(other)` or `minimize(other)`"#;

/// What a chain of constructions starts from.
enum Operand<'a> {
    /// A machine's entries, and the scope around them.
    Body(&'a [MachineItem], ScopeId),
    Pattern(String, Span),
}

impl<'a> Collector<'a, '_> {
    /// Runs after every name is declared, so that source order does not matter.
    pub(super) fn declare_constructed_machines(&mut self) {
        for (id, expr, scope) in self.constructions.clone() {
            let name = self.output.machine(id).name;
            if self.reporter.should_stop(name.span) {
                return;
            }
            match self.construct_machine(id, name, expr, scope) {
                Ok(machine) => self.output.machines[id.0 as usize] = machine,
                Err(error) => {
                    self.reporter.report(error);
                    self.output.scopes[scope].names[&name.symbol].0 = Resolution::Broken;
                }
            }
        }
    }

    fn construct_machine(
        &mut self,
        id: MachineId,
        name: Name,
        expr: &'a Expr,
        scope: ScopeId,
    ) -> Result<MachineDecl<'a>> {
        let (construction, operand) = self.find_operand(expr, scope)?;
        let mut machine = match operand {
            Operand::Body(body, parent) => {
                let mut machine = self.create_machine(id, name, parent);
                self.declare_body(&mut machine, body);
                machine
            }
            Operand::Pattern(pattern, span) => {
                let mut machine = self.create_machine(id, name, scope);
                self.declare_pattern(&mut machine, &pattern, span)
                    .map_err(|error| error.at(span))?;
                machine
            }
        };
        machine.construction = Some(construction);
        Ok(machine)
    }

    /// Follows calls and names to a pattern or a declared machine. The chain amounts to its
    /// greatest `Construction`, since a minimal machine is already deterministic.
    fn find_operand(
        &mut self,
        mut expr: &'a Expr,
        mut scope: ScopeId,
    ) -> Result<(Construction, Operand<'a>)> {
        let (mut greatest, mut name_count) = (Construction::Regex, 0);
        loop {
            let (construction, argument) = split_construction(expr)?;
            greatest = greatest.max(construction);
            if construction == Construction::Regex {
                return Ok((greatest, self.find_pattern(argument, scope)?));
            }
            let Some(name) = self.extract_name(argument, scope) else {
                expr = argument;
                continue;
            };
            let source = self.find_source_machine(name, scope)?;
            let Ok(index) = self.constructions.binary_search_by_key(&source, |&(id, ..)| id) else {
                let MachineDecl { body, scope: own, .. } = *self.output.machine(source);
                let parent = self.output.scopes[own].parent.unwrap_or(scope);
                return Ok((greatest, Operand::Body(body, parent)));
            };
            name_count += 1;
            if name_count > self.constructions.len() {
                let message = format!("`{}` is constructed from itself", name.symbol);
                let error = Diagnostic::error(DiagnosticCode::Cycle, message).at(argument.span);
                return Err(error.help("start from a `regex`, or from a machine with a block"));
            }
            (_, expr, scope) = self.constructions[index];
        }
    }

    /// `expr` as a name, which may follow the alias of an imported file.
    fn extract_name(&mut self, expr: &Expr, scope: ScopeId) -> Option<Name> {
        match expr.kind {
            ExprKind::Name(symbol) => Some(Name { symbol, span: expr.span }),
            ExprKind::Field(ref base, member) if let ExprKind::Name(symbol) = base.kind => {
                self.reporter.index_use(base.span, self.output.lookup(scope, symbol)?.span);
                Some(Name { symbol, span: base.span }.qualify(member))
            }
            _ => None,
        }
    }

    fn find_source_machine(&mut self, name: Name, scope: ScopeId) -> Result<MachineId> {
        let found = self.output.lookup(scope, name.symbol);
        let error = |code, message| Diagnostic::error(code, message).at(name.span);
        match found.map(|found| (found.resolution, found.span, found.conflict)) {
            Some((_, _, Some(_))) => {
                let message = format!("two used files declare `{}`", name.symbol);
                Err(error(DiagnosticCode::AmbiguousName, message).help("rename one of them"))
            }
            Some((Resolution::Machine(id), declaration, _)) => {
                self.reporter.index_use(name.span, declaration);
                Ok(id)
            }
            Some((Resolution::Broken, ..)) => {
                let message = format!("`{}` has an error", name.symbol);
                Err(error(DiagnosticCode::Semantic, message).help("fix its declaration first"))
            }
            _ => {
                let message = format!("there is no machine `{}`", name.symbol);
                let names = self.output.machines.iter().map(|it| it.name.symbol.as_str());
                let error = error(DiagnosticCode::UnknownName, message);
                Err(error.help("declare it with `machine`").suggest(name.symbol.as_str(), names))
            }
        }
    }

    /// The events must be known before names are resolved, so the pattern is not evaluated.
    fn find_pattern(&mut self, mut expr: &'a Expr, scope: ScopeId) -> Result<Operand<'a>> {
        let span = expr.span;
        if let Some(name) = self.extract_name(expr, scope)
            && let Some(found) = self.output.lookup(scope, name.symbol)
            && let Resolution::Definition(id) = found.resolution
            && let Some(item) = self.output.items.iter().find(|item| item.function == id)
            && let ItemKind::Let(binding) = &item.syntax.kind
        {
            self.reporter.index_use(name.span, found.span);
            expr = &binding.value;
        }
        let pattern = match &expr.kind {
            ExprKind::RawText { text, .. } => text,
            ExprKind::Text(parts) if let [TextPart::Literal(text)] = &parts[..] => text,
            ExprKind::Text(parts) if parts.is_empty() => "",
            _ => {
                let message = "`regex` takes a text without values, or a `let` of one";
                let error = Diagnostic::error(DiagnosticCode::Type, message).at(span);
                return Err(error.help(r#"write it out, as in `regex("(a|b)*abb")`"#));
            }
        };
        Ok(Operand::Pattern(pattern.nfc().collect(), expr.span))
    }

    fn declare_pattern(
        &mut self,
        machine: &mut MachineDecl<'a>,
        pattern: &str,
        span: Span,
    ) -> Result<()> {
        let nfa = build_thompson_nfa(pattern)?;
        check_state_count(nfa.state_count)?;
        machine.is_nondeterministic = true;
        let create_name = |text: String| Name { symbol: Symbol::new(&text), span };
        let states =
            Vec::from_iter((0..nfa.state_count).map(|state| create_name(state.to_string())));
        for &state in &states {
            self.declare_state(machine, state, None, span);
        }
        self.declare_accepted(machine, &states[states.len() - 1..], span);
        for (from, character, to) in nfa.moves {
            let transitions = match character {
                Some(character) => {
                    let event = self.get_or_declare_event(machine, create_name(character.into()));
                    event.transitions.get_or_insert_default()
                }
                None => &mut machine.empty_moves,
            };
            transitions.push(TransitionDecl::unconditional(states[from], states[to]));
        }
        // `a` and `A` are one key, which would hide the later event from `--keys`.
        let mut use_counts = FxHashMap::<KeyName, usize>::default();
        for &key in machine.events.values().flat_map(|event| &event.keys) {
            *use_counts.entry(key).or_default() += 1;
        }
        machine.events.values_mut().for_each(|event| event.keys.retain(|key| use_counts[key] == 1));
        self.finish_variables(machine);
        Ok(())
    }

    /// Several states are active at once, so nothing can depend on which arrow is taken.
    pub(super) fn check_nondeterministic(&mut self, machine: &MachineDecl) {
        if let Err(error) = check_state_count(machine.states.len()) {
            self.reporter.report(error.at(machine.name.span));
        }
        if machine.empty_moves.len() > NFA_EMPTY_MOVES {
            let message = format!("this passes the limit of {NFA_EMPTY_MOVES} empty moves");
            let help = "remove those that a chain of others implies";
            self.reporter.report_error(DiagnosticCode::Limit, machine.name.span, message, help);
        }
        for item in machine.body {
            let feature = match &item.kind {
                MachineItemKind::Nondeterministic if machine.states.is_empty() => {
                    let message = "a nondeterministic machine needs named states";
                    let help = "list them, as in `states p, q`";
                    self.reporter.report_error(DiagnosticCode::Semantic, item.span, message, help);
                    continue;
                }
                MachineItemKind::Var { .. } => "variables",
                MachineItemKind::States(nodes)
                    if nodes.iter().any(|it| !it.children.is_empty()) =>
                {
                    "nested states"
                }
                MachineItemKind::Event(event) if !event.body.is_empty() => "statements",
                MachineItemKind::Arrow(arrow) if !arrow.body.is_empty() => "statements",
                MachineItemKind::Arrow(arrow) if arrow.condition.is_some() => {
                    "conditions on arrows"
                }
                MachineItemKind::Arrow(arrow) if matches!(arrow.trigger, Trigger::After(_)) => {
                    "timed arrows"
                }
                _ => continue,
            };
            let message = format!("a nondeterministic machine cannot have {feature}");
            let help = "express it with more states, or remove `nondeterministic`";
            self.reporter.report_error(DiagnosticCode::Semantic, item.span, message, help);
        }
    }
}

fn check_state_count(state_count: usize) -> Result<()> {
    if state_count <= NFA_STATES {
        return Ok(());
    }
    let message =
        format!("this passes the limit of {NFA_STATES} states in a nondeterministic machine");
    Err(Diagnostic::error(DiagnosticCode::Limit, message)
        .help("give it fewer states, or a shorter pattern"))
}

/// The function that `expr` calls, and its argument.
fn split_construction(expr: &Expr) -> Result<(Construction, &Expr)> {
    let error = |code, message: String| Diagnostic::error(code, message).help(USAGE);
    let ExprKind::Call(callee, arguments) = &expr.kind else {
        return Err(
            error(DiagnosticCode::Type, "this does not construct a machine".into()).at(expr.span)
        );
    };
    let name = if let ExprKind::Name(name) = callee.kind { name.as_str() } else { "" };
    match (FUNCTIONS.iter().find(|(function, _)| *function == name), &arguments[..]) {
        (Some(&(_, construction)), [argument]) => Ok((construction, argument)),
        (Some(_), _) => {
            Err(error(DiagnosticCode::Arity, format!("`{name}` takes 1 argument")).at(expr.span))
        }
        (None, _) => {
            Err(error(DiagnosticCode::UnknownName, "this does not construct a machine".into())
                .at(callee.span)
                .suggest(name, FUNCTIONS.map(|(function, _)| function)))
        }
    }
}
