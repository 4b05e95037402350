//! Collects a machine's events from its `event` items, arrows and tables.

use super::Collector;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::symbol::Symbol;
use crate::compiler::declarations::{EventDecl, MachineDecl, TransitionDecl};
use crate::syntax::tree::{Arrow, MachineItemKind, Name, TableRow, Trigger};
use crate::vm::machine::KeyName;

impl<'a> Collector<'a, '_> {
    /// Events are numbered in the order of their first mention.
    pub(super) fn declare_events(&mut self, machine: &mut MachineDecl<'a>) {
        for item in machine.body {
            match &item.kind {
                MachineItemKind::Event(syntax) => {
                    for (_, domain) in &syntax.parameters {
                        self.declare_choices(domain);
                    }
                    let keys: Vec<_> =
                        syntax.keys.iter().filter_map(|&key| self.parse_key(key)).collect();
                    let event = self.get_or_declare_event(machine, syntax.name);
                    event.keys.splice(..0, keys);
                    if let Some(first) = event.syntax.replace(syntax) {
                        self.reporter.report_duplicate(syntax.name, first.name.span);
                    }
                }
                MachineItemKind::Arrow(arrow) => {
                    let Arrow { from, to, is_history, ref condition, ref body, .. } = *arrow;
                    let transitions = match &arrow.trigger {
                        Trigger::On(name) => self.get_transitions(machine, *name),
                        Trigger::After(delay) => {
                            let symbol = generate_timer_name(machine, arrow.from);
                            let name = Name { symbol, span: item.span };
                            self.get_or_declare_event(machine, name).after = Some(delay);
                            self.get_transitions(machine, name)
                        }
                    };
                    let condition = condition.as_ref();
                    transitions.push(TransitionDecl { from, to, is_history, condition, body });
                }
                MachineItemKind::Table { events, rows } => {
                    self.declare_table(machine, events, rows)
                }
                _ => {}
            }
        }
        for item in machine.body {
            if let MachineItemKind::Internal(names) = &item.kind {
                names.iter().for_each(|&name| self.declare_internal(machine, name));
            }
        }
    }

    fn declare_internal(&mut self, machine: &mut MachineDecl, name: Name) {
        let Some(event) = machine.events.get_mut(&name.symbol) else {
            let message = format!("there is no event `{}`", name.symbol);
            let error = Diagnostic::error(DiagnosticCode::UnknownName, message)
                .at(name.span)
                .help("declare it with `event`, or name it in an arrow");
            let candidates = machine.events.keys().map(|event| event.as_str());
            return self.reporter.report(error.suggest(name.symbol.as_str(), candidates));
        };
        self.reporter.index_use(name.span, event.name.span);
        event.is_internal = true;
        event.keys.clear();
        let settings = event.syntax.iter().flat_map(|syntax| {
            let names = syntax.properties.iter().map(|property| &property.name);
            syntax.keys.iter().chain(names.filter(|name| name.symbol == *"after"))
        });
        let mut spans = settings.map(|name| name.span).chain(event.after.map(|delay| delay.span));
        if let Some(span) = spans.next() {
            let message = format!("`{}` is internal, so no key or timer can fire it", name.symbol);
            let error = Diagnostic::error(DiagnosticCode::Semantic, message).at(span);
            let error = error.related(name.span, "declared internal here");
            self.reporter.report(error.help("remove this, or remove the event from `internal`"));
        }
    }

    /// The transitions on `event` so far. An empty name stands for the empty moves.
    fn get_transitions<'m>(
        &mut self,
        machine: &'m mut MachineDecl<'a>,
        event: Name,
    ) -> &'m mut Vec<TransitionDecl<'a>> {
        if !event.symbol.as_str().is_empty() {
            return self.get_or_declare_event(machine, event).transitions.get_or_insert_default();
        }
        if !machine.is_nondeterministic {
            let message = "only a nondeterministic machine has empty moves";
            let help = "add the entry `nondeterministic` to the machine, or name an event";
            self.reporter.report_error(DiagnosticCode::Semantic, event.span, message, help);
        }
        &mut machine.empty_moves
    }

    fn declare_table(&mut self, machine: &mut MachineDecl<'a>, events: &[Name], rows: &[TableRow]) {
        for row in rows.iter().filter(|row| row.cells.len() != events.len()) {
            let message =
                format!("this row has {} cells for {} events", row.cells.len(), events.len());
            let help = "give each event a state, or `-` to refuse it";
            self.reporter.report_error(DiagnosticCode::Arity, row.span, message, help);
        }
        for (column, &name) in events.iter().enumerate() {
            let cells = rows.iter().filter_map(|row| Some((row.state, (*row.cells.get(column)?)?)));
            let transitions = cells.map(|(from, to)| TransitionDecl::unconditional(from, to));
            self.get_transitions(machine, name).extend(transitions);
        }
    }

    pub(super) fn get_or_declare_event<'m>(
        &mut self,
        machine: &'m mut MachineDecl<'a>,
        name: Name,
    ) -> &'m mut EventDecl<'a> {
        // Event names are words too, for `without: [open, close]`.
        self.output.words.entry(name.symbol).or_insert(name.span);
        let event = machine.events.entry(name.symbol).or_insert_with(|| {
            let keys = Vec::from_iter(get_implicit_key(name));
            EventDecl {
                name,
                syntax: None,
                transitions: None,
                after: None,
                keys,
                is_internal: false,
            }
        });
        self.reporter.index_use(name.span, event.name.span);
        event
    }

    fn parse_key(&mut self, name: Name) -> Option<KeyName> {
        let key = KeyName::parse(name.symbol.as_str());
        if key.is_none() {
            let help = format!("use a letter, a digit, F1 to F24, {}", KeyName::NAMED.join(", "));
            let error = Diagnostic::error(
                DiagnosticCode::UnknownName,
                format!("there is no key `{}`", name.symbol),
            )
            .at(name.span);
            self.reporter.report(error.help(help).suggest(name.symbol.as_str(), KeyName::NAMED));
        }
        key
    }
}

/// An event whose name is a digit or one quoted character is bound to that key.
fn get_implicit_key(event: Name) -> Option<KeyName> {
    let text = event.symbol.as_str();
    let is_quoted = event.span.bytes().len() > text.len() || text.parse::<u8>().is_ok();
    KeyName::parse(text).filter(|_| is_quoted && text.chars().count() == 1)
}

/// `leave_red` for the first timed arrow from the state `red`, then `leave_red_2` and so on.
fn generate_timer_name(machine: &MachineDecl, from: Name) -> Symbol {
    let mut name = Symbol::new(&format!("leave_{}", from.symbol));
    let mut count = 1;
    while machine.events.get(&name).is_some_and(|event| event.after.is_some()) {
        count += 1;
        name = Symbol::new(&format!("leave_{}_{count}", from.symbol));
    }
    name
}
