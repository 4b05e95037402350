//! Lowers the statements that take time to requests.

use super::Resolver;
use super::element_index::NamedElement;
use super::names::Expectation;
use super::places::Accessor;
use crate::base::diagnostic::DiagnosticCode;
use crate::base::source::Span;
use crate::compiler::declarations::Resolution;
use crate::compiler::ir::{self, Block};
use crate::schema::{EMPHASES, PropertyType};
use crate::syntax::tree::{self, Expr, ExprKind, Name, Targets, Timed, TweenChange};
use crate::value::Value;
use crate::vm::bytecode::{Action, Dependency, ScriptRequest};
use crate::vm::dependencies;

impl Resolver<'_> {
    pub(super) fn resolve_timed(&mut self, timed: &Timed, span: Span, block: &mut Block) {
        let (action, mut operands) = self.resolve_action(&timed.action, span);
        operands.reserve_exact(2);
        for (operand, expected) in
            [(&timed.duration, PropertyType::Time), (&timed.ease, PropertyType::Ease)]
        {
            operands.push(self.resolve_optional(operand.as_deref(), expected, Value::Absent, span));
        }
        block.push_script(ScriptRequest::Timed(action), operands, span);
    }

    /// A `send` in a machine's event, which is part of that event's step.
    pub(super) fn resolve_event_send(&mut self, timed: &Timed, span: Span, block: &mut Block) {
        let (message, help) = match timed {
            Timed {
                action: tree::Action::Send { event, tolerant: false },
                duration: None,
                ease: None,
            } => {
                let event = self.resolve_as(event, &Expectation::Type(PropertyType::Event));
                let operands = [
                    event,
                    ir::Expr::constant(Value::Absent, span),
                    ir::Expr::constant(Value::Absent, span),
                ];
                return block.push_script(ScriptRequest::Timed(Action::Send), operands, span);
            }
            Timed { duration: None, ease: None, .. } => (
                "an event cannot use `try send`",
                "write `send`, inside an `if` that tests the other machine",
            ),
            _ => (
                "a `send` in an event has no timing of its own",
                "give the sending event `takes:` and `ease:`",
            ),
        };
        self.reporter.report_error(DiagnosticCode::Semantic, span, message, help);
    }

    /// Returns the operands in the order that [`Action`] documents.
    fn resolve_action(&mut self, action: &tree::Action, span: Span) -> (Action, Vec<ir::Expr>) {
        let element = &Expectation::Element;
        match action {
            tree::Action::Step => (Action::Step, Vec::new()),
            tree::Action::Wait => (Action::Wait, Vec::new()),
            tree::Action::Pause => (Action::Pause, Vec::new()),
            tree::Action::Tween(changes) => {
                let changes = changes.iter().map(|change| self.resolve_tween_change(change));
                (Action::Tween, vec![ir::ExprKind::List(changes.collect()).at(span)])
            }
            tree::Action::Show(targets) => {
                (Action::Show, self.resolve_targets(targets, PropertyType::Effect, span))
            }
            tree::Action::Hide(targets) => {
                (Action::Hide, self.resolve_targets(targets, PropertyType::Effect, span))
            }
            tree::Action::Indicate(targets) => {
                let styles = PropertyType::Options(EMPHASES);
                (Action::Indicate, self.resolve_targets(targets, styles, span))
            }
            tree::Action::Morph { from, into } => (
                Action::Morph,
                vec![self.resolve_as(from, element), self.resolve_as(into, element)],
            ),
            tree::Action::Play { motion, on } => {
                let motion = self.resolve_as(motion, &Expectation::Type(PropertyType::Motion));
                (Action::Play, vec![motion, self.resolve_as(on, element)])
            }
            tree::Action::Send { event, tolerant } => {
                let expected = Expectation::Type(PropertyType::Event);
                let event =
                    self.track_driven_machines(span, |this| this.resolve_as(event, &expected));
                (if *tolerant { Action::TrySend } else { Action::Send }, vec![event])
            }
            tree::Action::Reach(condition) => {
                let goal = self.track_driven_machines(span, |this| this.resolve_thunk(condition));
                (Action::Reach, vec![goal])
            }
            tree::Action::Await(condition) => (Action::Await, vec![self.resolve_thunk(condition)]),
            tree::Action::Reset(targets) => {
                let targets = targets.iter().map(|target| self.resolve_reset_target(target));
                (Action::Reset, vec![ir::ExprKind::List(targets.collect()).at(span)])
            }
        }
    }

    fn resolve_targets(
        &mut self,
        Targets { elements, effect, stagger, source }: &Targets,
        effect_type: PropertyType,
        span: Span,
    ) -> Vec<ir::Expr> {
        if let (Some(effect), Some(_)) = (effect, source) {
            let message = "`from` makes a morph, so `by` would have no effect";
            let help = "remove `by` or `from`";
            self.reporter.report_error(DiagnosticCode::Semantic, effect.span, message, help);
        }
        if let Some(stagger) = stagger {
            // The statement's length depends on how many elements the picture has.
            self.stack.add_dependency(Dependency::Elements, stagger.span);
        }
        let element = &Expectation::Element;
        vec![
            ir::ExprKind::List(self.resolve_all(elements, element)).at(span),
            self.resolve_optional(effect.as_ref(), effect_type, Value::None, span),
            self.resolve_optional(stagger.as_ref(), PropertyType::Time, Value::None, span),
            source.as_ref().map_or(ir::Expr::none(span), |it| self.resolve_as(it, element)),
        ]
    }

    fn resolve_reset_target(&mut self, target: &Expr) -> ir::Expr {
        let is_element = !self.find_elements_at(target).is_empty();
        let property = self
            .split_property_path(target)
            .filter(|(element, fields)| !is_element && self.is_tweenable(element, fields[0]));
        let declaration = match target.kind {
            ExprKind::Name(symbol) if !self.stack.has_local(symbol) => {
                self.lookup(Name { symbol, span: target.span }).map(|(resolution, _)| resolution)
            }
            _ => None,
        };
        let root = self.split_qualified_path(target).map(|(name, _)| name.symbol);
        let names_element =
            root.is_some_and(|it| !self.stack.has_local(it) && self.is_element_name(it));
        let operands = match (property, declaration) {
            (Some((element, fields)), _) => self.resolve_property_path(element, &fields, target).0,
            (_, None | Some(Resolution::Var(_))) if is_element || names_element => {
                [self.resolve_as(target, &Expectation::Element), ir::Expr::none(target.span)]
            }
            _ => {
                let expected = match declaration {
                    Some(_) => Expectation::Type(PropertyType::Machine),
                    None => Expectation::Element,
                };
                let resolve = |this: &mut Self| this.resolve_as(target, &expected);
                [self.track_driven_machines(target.span, resolve), ir::Expr::none(target.span)]
            }
        };
        ir::ExprKind::List(operands.into()).at(target.span)
    }

    /// Whether `name` is a property or a parameter of `element`, and not one of its children.
    fn is_tweenable(&mut self, element: &Expr, name: Name) -> bool {
        let (elements, text) = (self.find_elements_at(element), name.symbol.as_str());
        let has_name = |it: &NamedElement| match self.elements.find_component(it.syntax, it.scope) {
            Some(component) => {
                component.syntax.parameters.iter().any(|it| it.name.symbol == name.symbol)
                    || self.library.group().find_property(text).is_some()
            }
            None => {
                let kind = self.library.find_element(it.syntax.kind.symbol.as_str());
                kind.is_some_and(|kind| kind.find_property(text).is_some())
            }
        };
        elements.iter().any(has_name) || elements.is_empty() && self.library.is_property_name(text)
    }

    /// Resolves an operand, and records that the script drives the machines that it mentions,
    /// directly or in a function that it refers to.
    fn track_driven_machines(
        &mut self,
        span: Span,
        resolve_operand: impl FnOnce(&mut Self) -> ir::Expr,
    ) -> ir::Expr {
        let earlier = std::mem::take(&mut self.stack.current().dependencies);
        let operand = resolve_operand(self);
        let mut mentioned = std::mem::replace(&mut self.stack.current().dependencies, earlier);
        self.stack.current().dependencies.extend(&mentioned);
        for index in 0..mentioned.len() {
            if let (Dependency::Chunk(id), _) = mentioned[index] {
                mentioned.extend(&self.functions[id.0 as usize].dependencies);
            }
        }
        let machines = dependencies::collect_machines(&mentioned);
        if machines.is_empty() {
            self.stack.add_dependency(Dependency::Drives(None), span);
        }
        for machine in machines {
            self.stack.add_dependency(Dependency::Drives(Some(machine)), span);
        }
        operand
    }

    fn resolve_tween_change(&mut self, TweenChange { target, to, via }: &TweenChange) -> ir::Expr {
        let span = target.span;
        let ([subject, names], expected) = match self.split_property_path(target) {
            Some((element, fields)) => self.resolve_property_path(element, &fields, target),
            None => {
                let place = self.resolve_reference(target, "tweened");
                ([place, ir::Expr::none(span)], Expectation::Any)
            }
        };
        let to = self.resolve_as(to, &expected);
        let via = self.resolve_optional(via.as_ref(), PropertyType::Route, Value::None, span);
        ir::ExprKind::List(vec![subject, names, to, via]).at(span)
    }

    /// The element and the list of `fields`, and what a value for them must be.
    fn resolve_property_path(
        &mut self,
        element: &Expr,
        fields: &[Name],
        path: &Expr,
    ) -> ([ir::Expr; 2], Expectation) {
        let resolved_element = self.resolve_as(element, &Expectation::Element);
        let value_type = self.resolve_tweened_property(element, fields[0]);
        let expected =
            value_type.filter(|_| fields.len() == 1).map_or(Expectation::Any, Expectation::Type);
        let names = Value::list(fields.iter().map(|field| Value::Word(field.symbol)).collect());
        ([resolved_element, ir::Expr::constant(names, path.span)], expected)
    }

    /// Splits `ball.at.x` into the element and the fields. `None` if `target` is in a variable.
    fn split_property_path<'e>(&mut self, target: &'e Expr) -> Option<(&'e Expr, Vec<Name>)> {
        let (name, accessors) = self.split_qualified_path(target)?;
        let ExprKind::Field(base, last) = &target.kind else { return None };
        if accessors.is_empty() {
            return None;
        }
        let library = self.library;
        let is_property = |name: Name| library.is_property_name(name.symbol.as_str());
        let is_axis = ["x", "y", "z"].contains(&last.symbol.as_str());
        if !self.stack.has_local(name.symbol)
            && let Some((Resolution::Var(_) | Resolution::Machine(_), _)) = self.lookup(name)
        {
            // If a variable and an element share the name, `.x` alone refers to the variable.
            let has_property = accessors.iter().any(|accessor| match *accessor {
                Accessor::Field(field) => is_property(field) && field.symbol.as_str().len() > 1,
                Accessor::Index(_) => false,
            });
            if !(has_property && self.is_element_name(name.symbol)) {
                return None;
            }
        }
        Some(match &base.kind {
            ExprKind::Field(element, property)
                if is_axis && is_property(*property) && self.find_elements_at(base).is_empty() =>
            {
                (element, vec![*property, *last])
            }
            _ => (base, vec![*last]),
        })
    }
}
