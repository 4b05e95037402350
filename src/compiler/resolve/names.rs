//! Resolves a name in an expression, and reports unknown names.

use std::rc::Rc;

use super::locals::Role;
use super::{Resolver, hints};
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::builtins;
use crate::compiler::declarations::Resolution;
use crate::compiler::index::Target;
use crate::compiler::ir::{self, ExprKind};
use crate::schema::PropertyType;
use crate::syntax::tree::{self, ItemKind, Name};
use crate::value::Value;
use crate::value::text;
use crate::vm::bytecode::{ChunkId, Dependency, Slot};

/// What the context of an expression expects, which disambiguates its names and literals.
pub enum Expectation {
    Any,
    Type(PropertyType),
    Element,
    /// The name of a machine variable, and the words that it can hold.
    Choice(Symbol, Rc<[Name]>),
}

impl Resolver<'_> {
    /// Resolves a non-local name to its declaration, and reports it if it is ambiguous.
    pub(super) fn lookup(&mut self, name: Name) -> Option<(Resolution, Span)> {
        let found = self.declarations.lookup(self.scope, name.symbol)?;
        if let Some(conflict) = found.conflict {
            let message = format!("two used files declare `{}`", name.symbol);
            let error = Diagnostic::error(DiagnosticCode::AmbiguousName, message).at(name.span);
            let error = error.related(found.span, "one is here").related(conflict, "and one here");
            self.reporter.report(error.help("rename one of them"));
        }
        Some((found.resolution, found.span))
    }

    pub(super) fn resolve_name(&mut self, name: Name, expected: &Expectation) -> ir::Expr {
        let (text, span) = (name.symbol.as_str(), name.span);
        if matches!(expected, Expectation::Type(value_type) if value_type.options().contains(&text))
            && !self.is_shadowed_option(name, expected)
            && !self.is_theme_record(name, expected)
        {
            return self.resolve_word(name, expected);
        }
        if let Some(local) = self.stack.resolve_local(name.symbol) {
            self.reporter.index_use(span, local.span);
            return ExprKind::Local(local.access).at(span);
        }
        if let Some((resolution, declaration)) = self.lookup(name) {
            self.reporter.index_use(span, declaration);
            return self.lower_resolution(resolution, name);
        }
        if let Expectation::Choice(_, choices) = expected
            && choices.iter().any(|choice| choice.symbol == name.symbol)
        {
            return self.resolve_word(name, expected);
        }
        if let Some(form) = builtins::special_form_names().find(|&form| form == text) {
            self.reporter.index_reference(span, Target::Form(form));
            return self.resolve_special_form(name);
        }
        // A word that the file declares wins, so that adding a built-in breaks no scene.
        let is_function =
            matches!(expected, Expectation::Type(PropertyType::Function | PropertyType::Level));
        if let Some(builtin) = builtins::find(text)
            && (is_function || !self.declarations.words.contains_key(&name.symbol))
        {
            self.reporter.index_reference(span, Target::Builtin(builtin));
            return ir::Expr::constant(Value::Builtin(builtin), span);
        }
        if self.is_word(name.symbol) {
            return self.resolve_word(name, expected);
        }
        if let Some((resolution, declaration)) = self.lookup_stdlib_function(name) {
            self.reporter.index_use(span, declaration);
            return self.lower_resolution(resolution, name);
        }
        self.report_unknown_name(name, expected);
        ir::Expr::invalid(span)
    }

    /// Whether a theme is expected and `name`, which a built-in theme also has, is a `let` of a record.
    fn is_theme_record(&mut self, name: Name, expected: &Expectation) -> bool {
        matches!(expected, Expectation::Type(PropertyType::Theme))
            && matches!(self.lookup(name), Some((Resolution::Definition(id), _))
            if self.declarations.items.iter().any(|item| {
                item.function == id && matches!(&item.syntax.kind, ItemKind::Let(binding)
                    if matches!(binding.value.kind, tree::ExprKind::Record(_)))
            }))
    }

    /// Whether `name` is declared, for a type that takes variables as readily as its options.
    fn is_shadowed_option(&self, name: Name, expected: &Expectation) -> bool {
        matches!(expected, Expectation::Type(PropertyType::BoolOr(_) | PropertyType::AutoRange))
            && (self.stack.has_local(name.symbol)
                || self.declarations.lookup(self.scope, name.symbol).is_some())
    }

    pub(super) fn is_word(&self, symbol: Symbol) -> bool {
        self.declarations.words.contains_key(&symbol)
            || self.library.is_option_word(symbol.as_str())
            || Colour::from_name(symbol.as_str()).is_some()
    }

    fn resolve_word(&mut self, name: Name, expected: &Expectation) -> ir::Expr {
        let Name { symbol, span } = name;
        if self.reporter.is_indexing() {
            self.index_word(name, expected);
        }
        match expected {
            Expectation::Choice(variable, choices)
                if choices.iter().all(|choice| choice.symbol != symbol) =>
            {
                let names = || choices.iter().map(|choice| choice.symbol.as_str());
                let error = Diagnostic::error(
                    DiagnosticCode::UnknownName,
                    format!("`{variable}` is never `{symbol}`"),
                )
                .at(span);
                let error = error.help(format!("it is {}", format_alternatives(names())));
                self.reporter.report(error.suggest(symbol.as_str(), names()));
            }
            Expectation::Type(PropertyType::Event)
                if let Some(path) =
                    hints::find_member_path(self.declarations, self.scope, symbol) =>
            {
                let error = Diagnostic::error(
                    DiagnosticCode::UnknownName,
                    "an event goes by its machine's name",
                )
                .at(span);
                self.reporter.report(hints::suggest_replacement(error, span, &path));
            }
            Expectation::Type(value_type)
                if let Err(error) = value_type.coerce(Value::Word(symbol)) =>
            {
                let options = value_type.options().iter().copied();
                self.reporter.report(error.at(span).suggest(symbol.as_str(), options));
            }
            _ => {}
        }
        ir::Expr::constant(Value::Word(symbol), span)
    }

    fn index_word(&mut self, name: Name, expected: &Expectation) {
        match (self.declarations.words.get(&name.symbol), expected) {
            (None, _) | (_, Expectation::Type(_)) => {
                self.reporter.index_reference(name.span, Target::Word);
            }
            (Some(&declaration), Expectation::Any) => {
                self.reporter.index_use(name.span, declaration);
                // In `without: [open]`, it may be an event of any machine.
                let machines = self.declarations.machines.iter();
                for event in machines.filter_map(|machine| machine.events.get(&name.symbol)) {
                    self.reporter.index_use(name.span, event.name.span);
                }
            }
            (Some(&declaration), _) => self.reporter.index_use(name.span, declaration),
        }
    }

    fn resolve_special_form(&mut self, Name { symbol, span }: Name) -> ir::Expr {
        let value = match symbol.as_str() {
            "pi" => std::f64::consts::PI.into(),
            "tau" => std::f64::consts::TAU.into(),
            "inf" => f64::INFINITY.into(),
            "stage" => Value::Stage,
            "time" => {
                self.stack.add_dependency(Dependency::Time, span);
                return ExprKind::Time.at(span);
            }
            _ if self.is_word(symbol) => Value::Word(symbol),
            "theme" => {
                let stage = Box::new(ir::Expr::constant(Value::Stage, span));
                return ExprKind::Field(stage, symbol).at(span);
            }
            "narration" => return self.resolve_narration(span),
            form @ ("scene" | "act") => {
                let slots = self.declarations.playback_slots;
                let slot = if form == "act" { slots.act } else { slots.scene };
                self.stack.add_dependency(Dependency::Var(slot), span);
                return ExprKind::Var(slot).at(span);
            }
            form => {
                let help = format!("call it, as in `{form}(…)`");
                return self.reject_expr(span, format!("`{form}` is not a value"), help);
            }
        };
        ir::Expr::constant(value, span)
    }

    /// The value of a declaration that `name` refers to.
    pub(super) fn lower_resolution(&mut self, resolution: Resolution, name: Name) -> ir::Expr {
        let Name { symbol, span } = name;
        match resolution {
            Resolution::Var(_) | Resolution::MachineVar(..) => {
                ExprKind::Var(self.use_variable(resolution, span)).at(span)
            }
            Resolution::Definition(id) => self.use_definition(id, span),
            Resolution::Motion(id) if self.get_signature(id).required_count == 0 => {
                self.use_definition(id, span)
            }
            Resolution::Function(id) | Resolution::Motion(id) => {
                self.stack.add_dependency(Dependency::Chunk(id), span);
                ir::Expr::constant(Value::function(id), span)
            }
            Resolution::Machine(id) => {
                self.stack.add_dependency(Dependency::Machine(id), span);
                ir::Expr::constant(Value::Machine(id), span)
            }
            Resolution::Proc(_) => {
                let help = format!("call it in a script, as in `{symbol}(…)`, or make it an `fn`");
                self.reject_expr(span, format!("the proc `{symbol}` is not a value"), help)
            }
            Resolution::Component(_) => {
                let help = format!("place it in a picture, as in `{symbol} {{ … }}`");
                self.reject_expr(span, format!("the component `{symbol}` is not a value"), help)
            }
            Resolution::Alias(_) => {
                let help = format!("write one of its declarations, as in `{symbol}.name`");
                self.reject_expr(span, format!("the file `{symbol}` is not a value"), help)
            }
            Resolution::Broken => ir::Expr::invalid(span),
        }
    }

    /// Records a dependency on a variable of a scene or machine, and returns its slot.
    pub(super) fn use_variable(&mut self, variable: Resolution, span: Span) -> Slot {
        let slot = match variable {
            Resolution::MachineVar(id, index) => {
                self.stack.add_dependency(Dependency::Machine(id), span);
                Slot(self.declarations.machine(id).first_slot.0 + index as u32)
            }
            Resolution::Var(slot) => slot,
            _ => unreachable!("{variable:?} has no slot"),
        };
        self.stack.add_dependency(Dependency::Var(slot), span);
        slot
    }

    fn use_definition(&mut self, id: ChunkId, span: Span) -> ir::Expr {
        self.stack.add_dependency(Dependency::Chunk(id), span);
        ExprKind::Definition(id).at(span)
    }

    pub(super) fn report_unknown_name(&mut self, name: Name, expected: &Expectation) {
        if self.declarations.is_incomplete {
            return;
        }
        if let Some(error) = self.explain_missing_import(name) {
            return self.reporter.report(error);
        }
        let text = name.symbol.as_str();
        let help = match expected {
            Expectation::Choice(variable, choices) => {
                format!(
                    "`{variable}` is {}",
                    format_alternatives(choices.iter().map(|choice| choice.symbol))
                )
            }
            Expectation::Type(PropertyType::Text) => {
                format!("put text in quotes: {}", text::format_brief(&Value::text(text)))
            }
            Expectation::Type(value_type @ PropertyType::Ease) => {
                format!("use {}, or a function", format_alternatives(value_type.options()))
            }
            Expectation::Type(value_type)
                if *value_type == PropertyType::Paint || !value_type.options().is_empty() =>
            {
                format!("this takes {}", value_type.describe())
            }
            Expectation::Element => format!(
                "name it, as in `circle {text} {{ … }}`, or write its whole path, as in `chart.{text}`"
            ),
            _ if self.stack.outermost_role() == Role::Component => {
                format!(
                    "a component cannot see its caller's variables; add `{text}` as a parameter"
                )
            }
            _ => "declare it with `let` or `var`, or as a word with `choices`".into(),
        };
        let mut error = Diagnostic::error(
            DiagnosticCode::UnknownName,
            format!("nothing is called `{text}` here"),
        );
        error = error.at(name.span).help(help);
        self.unresolved_names.insert(name.span, name.symbol);
        if self.suggestions_left > 0 {
            self.suggestions_left -= 1;
            error = match expected {
                Expectation::Any
                    if let Some(explained) = hints::explain_unknown_name(
                        &error,
                        name,
                        self.declarations,
                        self.scope,
                    ) =>
                {
                    explained
                }
                _ => error.suggest(text, self.collect_candidates(expected)),
            };
        }
        self.reporter.report(error);
    }

    /// The names that an unknown name may be a misspelling of.
    fn collect_candidates(&mut self, expected: &Expectation) -> Vec<&'static str> {
        let mut names: Vec<_> = self.stack.local_names().collect();
        names.extend(self.declarations.visible_names(self.scope).map(|(name, _)| name));
        match expected {
            Expectation::Choice(_, choices) => {
                names.extend(choices.iter().map(|choice| choice.symbol.as_str()));
            }
            Expectation::Type(PropertyType::Paint) => names.extend(Colour::names()),
            Expectation::Type(value_type) if !value_type.options().is_empty() => {
                names.extend(value_type.options());
            }
            Expectation::Element => return self.collect_element_names(),
            Expectation::Type(PropertyType::Text) => {}
            _ => {
                names.extend(builtins::all().map(|builtin| builtin.name));
                names.extend(builtins::special_form_names().chain(Colour::names()));
                names.extend(self.declarations.words.keys().map(|word| word.as_str()));
                names.extend(self.collect_element_names());
            }
        }
        names
    }
}
