//! A syntax tree as compact text: one line an entry, with every operator in brackets.

use std::fmt::Debug;

use crate::syntax::tree::*;

pub fn items(items: &[Item]) -> String {
    items.iter().map(|entry| item(entry) + "\n").collect()
}

fn list<T>(all: &[T], show: impl Fn(&T) -> String) -> String {
    all.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn names(all: &[Name]) -> String {
    list(all, name)
}

fn name(name: &Name) -> String {
    name.symbol.to_string()
}

/// `label` and the value, or nothing.
fn optional<T>(label: &str, value: &Option<T>, show: impl Fn(&T) -> String) -> String {
    value.as_ref().map_or(String::new(), |value| format!("{label}{}", show(value)))
}

/// The entries, each on its own line and indented.
fn block<T>(entries: &[T], show: impl Fn(&T) -> String) -> String {
    entries.iter().map(|entry| format!("\n{}", show(entry)).replace('\n', "\n  ")).collect()
}

fn debug(value: &impl Debug) -> String {
    format!("{value:?}")
}

fn item(entry: &Item) -> String {
    let items = |body: &[Item]| block(body, item);
    if entry.is_private {
        return format!("Private {}", item(&Item { is_private: false, ..entry.clone() }));
    }
    match &entry.kind {
        ItemKind::Use { path, alias, .. } => {
            format!("Use {path:?}{}", optional(" as ", alias, name))
        }
        ItemKind::Stage(properties) => format!("Stage{}", block(properties, property)),
        ItemKind::Macros(latex) => format!("Macros {}", debug(latex)),
        ItemKind::Languages(tags) => format!("Languages {}", names(tags)),
        ItemKind::Choices(words) => format!("Choices {}", names(words)),
        ItemKind::Let(it) => binding("Let", it),
        ItemKind::Var(it) => binding("Var", it),
        ItemKind::Fn(it) => head("Fn", &it.name, &it.parameters) + &statements(&it.body),
        ItemKind::Proc(it) => head("Proc", &it.name, &it.parameters) + &statements(&it.body),
        ItemKind::Component(it) => head("Component", &it.name, &it.parameters) + &items(&it.body),
        ItemKind::Motion(it) => {
            let key = |key: &MotionKey| {
                format!("Key {}{}", expr(&key.at), block(&key.properties, property))
            };
            let body = block(&it.properties, property) + &block(&it.keys, key);
            head("Motion", &it.name, &it.parameters) + &body
        }
        ItemKind::Machine(it) => {
            let construction = optional(" = ", &it.construction, expr);
            format!("Machine {}{construction}{}", name(&it.name), block(&it.body, part))
        }
        ItemKind::Act { name, body } => format!("Act {}{}", name.symbol, items(body)),
        ItemKind::Scene { name: own, continues, body } => {
            format!(
                "Scene {}{}{}",
                name(own),
                optional(" continues ", continues, name),
                items(body)
            )
        }
        ItemKind::Script(body) => format!("Script{}", statements(body)),
        ItemKind::Property(it) => property(it),
        ItemKind::Element(it) => {
            format!(
                "Element {}{}{}",
                name(&it.kind),
                optional(" ", &it.name, name),
                items(&it.body)
            )
        }
        ItemKind::For { head, key, body } => {
            format!("{}{}{}", loop_head(head), optional(" key=", key, expr), items(body))
        }
        ItemKind::If(it) => branches(it, item),
        ItemKind::Broken(declared) => format!("Broken{}", optional(" ", declared, name)),
    }
}

fn binding(kind: &str, it: &Binding) -> String {
    format!("{kind} {} = {}", name(&it.name), expr(&it.value))
}

fn head(kind: &str, own: &Name, parameters: &[Parameter]) -> String {
    let parameter = |it: &Parameter| name(&it.name) + &optional(" = ", &it.default, expr);
    format!("{kind} {}({})", name(own), list(parameters, parameter))
}

fn property(it: &Property) -> String {
    format!("{}: {}{}", name(&it.name), expr(&it.value), optional(" while=", &it.condition, expr))
}

fn loop_head(it: &LoopHead) -> String {
    format!(
        "For{} {} in {}",
        optional(" index=", &it.index, name),
        name(&it.item),
        expr(&it.source)
    )
}

fn branches<T>(it: &Branches<T>, show: fn(&T) -> String) -> String {
    let case = |(test, body): &(Expr, Vec<T>)| format!("Case {}{}", expr(test), block(body, show));
    let mut cases: Vec<_> = it.cases.iter().map(case).collect();
    cases.extend((!it.otherwise.is_empty()).then(|| format!("Else{}", block(&it.otherwise, show))));
    format!("If{}", block(&cases, String::clone))
}

fn part(it: &MachineItem) -> String {
    match &it.kind {
        MachineItemKind::Var { name, domain: values, initial } => {
            format!("Var {}: {}{}", name.symbol, domain(values), optional(" = ", initial, expr))
        }
        MachineItemKind::Let(it) => binding("Let", it),
        MachineItemKind::Event(it) => {
            let parameters = list(&it.parameters, |(n, d)| format!("{}: {}", name(n), domain(d)));
            let body = block(&it.properties, property) + &statements(&it.body);
            format!("Event {}({parameters}) keys=[{}]{body}", name(&it.name), names(&it.keys))
        }
        MachineItemKind::Rule { kind, name, condition, response } => {
            format!(
                "{kind:?} {}: {}{}",
                name.symbol,
                expr(condition),
                optional(" to ", response, expr)
            )
        }
        MachineItemKind::Final(condition) => format!("Final {}", expr(condition)),
        MachineItemKind::Nondeterministic => "Nondeterministic".into(),
        MachineItemKind::Internal(all) => format!("Internal {}", names(all)),
        MachineItemKind::States(all) => format!("States {}", list(all, format_state)),
        MachineItemKind::StateSettings { state, properties } => {
            format!("State {}{}", name(state), block(properties, property))
        }
        MachineItemKind::Accept(all) => format!("Accept {}", names(all)),
        MachineItemKind::Arrow(it) => {
            let trigger = match &it.trigger {
                Trigger::On(event) => format!("on={}", name(event)),
                Trigger::After(time) => format!("after={}", expr(time)),
            };
            let rest = optional(" if=", &it.condition, expr) + &statements(&it.body);
            let history = if it.is_history { "history " } else { "" };
            format!("Arrow {} {history}{} {trigger}{rest}", name(&it.from), name(&it.to))
        }
        MachineItemKind::Table { events, rows } => {
            let cell = |cell: &Option<Name>| cell.as_ref().map_or("refused".into(), name);
            let row = |row: &TableRow| format!("{}: {}", name(&row.state), list(&row.cells, cell));
            format!("Table {}{}", names(events), block(rows, row))
        }
    }
}

fn format_state(it: &StateNode) -> String {
    match &it.children[..] {
        [] => name(&it.name),
        children => format!("{}({})", name(&it.name), list(children, format_state)),
    }
}

fn domain(it: &Domain) -> String {
    match it {
        Domain::Bool => "Bool".into(),
        Domain::Choices(words) => format!("Choices({})", names(words)),
        Domain::Range(range) => expr(range),
        Domain::Array { item, length } => format!("Array({}, {})", domain(item), expr(length)),
        Domain::List { item, bound, is_inclusive } => {
            format!(
                "List({}, {} {})",
                domain(item),
                if *is_inclusive { "<=" } else { "<" },
                expr(bound)
            )
        }
    }
}

fn statements(body: &[Statement]) -> String {
    block(body, statement)
}

fn statement(it: &Statement) -> String {
    match &it.kind {
        StatementKind::Let(it) => binding("Let", it),
        StatementKind::Var(it) => binding("Var", it),
        StatementKind::Assign { target, operator, value } => {
            format!("Assign {} {}= {}", expr(target), optional("", operator, debug), expr(value))
        }
        StatementKind::Call(call) => format!("Call {}", expr(call)),
        StatementKind::If(it) => branches(it, statement),
        StatementKind::For { head, body } => loop_head(head) + &statements(body),
        StatementKind::While { condition, body } => {
            format!("While {}{}", expr(condition), statements(body))
        }
        StatementKind::Break | StatementKind::Continue => debug(&it.kind),
        StatementKind::Return(value) => format!("Return{}", optional(" ", value, expr)),
        StatementKind::Require { condition, reason } => {
            format!("Require {}{}", expr(condition), optional(" else=", reason, expr))
        }
        StatementKind::Together(body) => format!("Together{}", statements(body)),
        StatementKind::Sequence(body) => format!("Sequence{}", statements(body)),
        StatementKind::Say { live, text } => {
            format!("Say{} {}", if *live { "Live" } else { "" }, expr(text))
        }
        StatementKind::Narrate(it) => {
            let audio = optional(" audio=", &it.audio, expr);
            format!("Narrate {}{audio}{}", expr(&it.text), statements(&it.body))
        }
        StatementKind::Sound { file, volume } => {
            format!("Sound {}{}", expr(file), optional(" volume=", volume, |it| expr(it)))
        }
        StatementKind::Note(text) => format!("Note {}", expr(text)),
        StatementKind::WaitUntil(mark) => format!("WaitUntil {}", name(mark)),
        StatementKind::Timed(Timed { action: what, duration, ease }) => {
            action(what)
                + &optional(" time=", duration, |it| expr(it))
                + &optional(" ease=", ease, |it| expr(it))
        }
        StatementKind::Broken(declared) => format!("Broken{}", optional(" ", declared, name)),
    }
}

fn action(it: &Action) -> String {
    let shown = |it: &Targets| {
        list(&it.elements, expr)
            + &optional(" by=", &it.effect, expr)
            + &optional(" stagger=", &it.stagger, expr)
            + &optional(" from=", &it.source, expr)
    };
    let change = |it: &TweenChange| {
        format!("{} to={}{}", expr(&it.target), expr(&it.to), optional(" via=", &it.via, expr))
    };
    match it {
        Action::Step | Action::Wait | Action::Pause => debug(it),
        Action::Tween(changes) => {
            format!("Tween {}", Vec::from_iter(changes.iter().map(change)).join(", "))
        }
        Action::Show(targets) => format!("Show {}", shown(targets)),
        Action::Hide(targets) => format!("Hide {}", shown(targets)),
        Action::Indicate(targets) => format!("Indicate {}", shown(targets)),
        Action::Morph { from, into } => format!("Morph {} into={}", expr(from), expr(into)),
        Action::Play { motion, on } => format!("Play {} on={}", expr(motion), expr(on)),
        Action::Send { event, tolerant } => {
            format!("{}Send {}", if *tolerant { "Try" } else { "" }, expr(event))
        }
        Action::Reach(goal) => format!("Reach {}", expr(goal)),
        Action::Await(goal) => format!("Await {}", expr(goal)),
        Action::Reset(targets) => {
            format!("Reset {}", Vec::from_iter(targets.iter().map(expr)).join(", "))
        }
    }
}

pub fn expr(it: &Expr) -> String {
    let named =
        |all: &[(Name, Expr)]| list(all, |(n, value)| format!("{}: {}", name(n), expr(value)));
    match &it.kind {
        ExprKind::Number(value, unit) => format!("{value}{}", optional(":", unit, debug)),
        ExprKind::Bool(boolean) => format!("Bool({boolean})"),
        ExprKind::None => "None".into(),
        ExprKind::Colour(colour) => colour.to_hex(),
        ExprKind::Text(all) => format!("Text({})", list(all, text_part)),
        ExprKind::RawText { text, as_maths } if as_maths.is_empty() => format!("Raw({text:?})"),
        ExprKind::RawText { text, as_maths } => {
            format!("Raw({text:?} or {})", list(as_maths, text_part))
        }
        ExprKind::Translated(texts) => format!("Translated({})", named(texts)),
        ExprKind::Name(symbol) => symbol.to_string(),
        ExprKind::Vector(parts) => format!("Vector({})", list(parts, expr)),
        ExprKind::List(all) => format!("List({})", list(all, expr)),
        ExprKind::Map(all) => {
            format!("Map({})", list(all, |(key, value)| format!("{}: {}", expr(key), expr(value))))
        }
        ExprKind::Record(fields) => format!("Record({})", named(fields)),
        ExprKind::Comprehension { key, value, clauses } => {
            let clause = |clause: &Clause| match clause {
                Clause::For(head) => loop_head(head),
                Clause::If(test) => format!("If {}", expr(test)),
            };
            let key = optional("", key, |key| expr(key) + ": ");
            format!("Collect({key}{}, {})", expr(value), list(clauses, clause))
        }
        ExprKind::Lambda { parameters, body } => {
            format!("({} => {})", names(parameters), expr(body))
        }
        ExprKind::Unary(op, operand) => format!("({op:?} {})", expr(operand)),
        ExprKind::Binary(op, left, right) => format!("({} {op:?} {})", expr(left), expr(right)),
        ExprKind::If { condition, then, otherwise } => {
            format!("If({}, {}, {})", expr(condition), expr(then), expr(otherwise))
        }
        ExprKind::Match { subject, arms } => {
            let arm = |(pattern, value): &(Option<Expr>, Expr)| {
                format!("{}: {}", pattern.as_ref().map_or("Any".into(), expr), expr(value))
            };
            format!("Match({}, {})", expr(subject), list(arms, arm))
        }
        ExprKind::Field(whole, field) => format!("{}.{}", expr(whole), name(field)),
        ExprKind::Index(whole, index) => format!("{}[{}]", expr(whole), expr(index)),
        ExprKind::Call(callee, arguments) => format!("{}({})", expr(callee), list(arguments, expr)),
    }
}

fn text_part(it: &TextPart) -> String {
    match it {
        TextPart::Literal(text) => debug(text),
        TextPart::Value { value, format } => {
            expr(value)
                + &optional(" width=", &Some(format.width).filter(|&width| width > 0), debug)
                + &optional(" decimals=", &format.decimals, debug)
        }
        TextPart::Mark { name: mark, time } => {
            format!("Mark({}{})", name(mark), optional(" time=", time, debug))
        }
        TextPart::Spoken { shown, said } => {
            format!("Spoken({})({})", list(shown, text_part), list(said, text_part))
        }
        TextPart::Styled(command, parts) => {
            let command = match &**command {
                StyleCommand::Constant(style) => style.to_command(),
                StyleCommand::ColourName(colour) => format!("Colour({})", name(colour)),
                StyleCommand::ColourValue(value) => format!("Colour({})", expr(value)),
            };
            format!("{command}({})", list(parts, text_part))
        }
        TextPart::Maths(parts) => format!("Maths({})", list(parts, text_part)),
    }
}
