//! Resolves components, their instances, and `children {}`.

use super::element::has_syntax_error;
use super::lets::BodyBuilder;
use super::locals::Role;
use super::names::Expectation;
use super::properties::{check_duplicate_properties, check_no_condition, collect_properties};
use super::{Resolver, hints};
use crate::base::diagnostic::DiagnosticCode;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::compiler::collect::SLOT_PARAMETER;
use crate::compiler::declarations::ComponentDecl;
use crate::compiler::index::Target;
use crate::compiler::ir::{self, Block};
use crate::compiler::stdlib;
use crate::schema::{self, ElementKind, PropertyType};
use crate::syntax::tree::{
    Component, Element, Expr, ExprKind, ItemKind, Name, Parameter, Property,
};
use crate::syntax::walk::iterate_items;
use crate::value::Value;
use crate::vm::bytecode::{Dependency, DrawRequest, Request};

impl<'a> Resolver<'a> {
    /// The kind of the node that an instance of `component` creates.
    pub(super) fn get_instance_kind(&self, component: &Component) -> ElementKind {
        stdlib::find_root_element(component)
            .and_then(|root| self.library.find_element(root.kind.symbol.as_str()))
            .unwrap_or(self.library.group())
    }

    pub(super) fn resolve_component(&mut self, component: &ComponentDecl<'a>) {
        let (syntax, span) = (component.syntax, component.syntax.name.span);
        let items = stdlib::find_root_element(syntax).map_or(&syntax.body, |root| &root.body);
        self.scope = component.scope;
        self.define_function(component.function, Role::Component, |this, block| {
            this.declare_parameters(&syntax.parameters);
            this.stack.current().parameters.iter_mut().skip(1).for_each(tween_before_default);
            if component.has_slot {
                let name = Name { symbol: Symbol::new(SLOT_PARAMETER), span };
                this.declare_parameters(&[Parameter { name, default: None }]);
            }
            let mut body = this.begin_body(items);
            if !syntax.parameters.is_empty() {
                body.block.push_draw(DrawRequest::Arguments, [], span);
            }
            let (kind, properties) = (this.get_instance_kind(syntax), collect_properties(items));
            let (owner, request) = (&"a component", DrawRequest::SetDefault);
            this.resolve_element_properties(kind, owner, &properties, request, &mut body);
            body.block.push_draw(DrawRequest::Children, [], span);
            this.resolve_element_scope(items, span, &mut body);
            *block = body.block;
            ir::Expr::none(span)
        });
    }

    /// Lowers `children {}` to a call of the closure that draws the caller's children.
    pub(super) fn resolve_slot(&mut self, slot: &Element, block: &mut Block) {
        let span = slot.kind.span;
        self.reporter.index_reference(span, Target::ChildrenSlot);
        let Some(closure) = self.stack.resolve_local(Symbol::new(SLOT_PARAMETER)) else {
            let message = "`children {}` is valid only in a component";
            let help = "write the elements themselves here";
            return self.reporter.report_error(DiagnosticCode::Semantic, span, message, help);
        };
        if slot.name.is_some() || !slot.body.is_empty() {
            let message = "`children {}` takes no name, properties or children";
            let help = "put it in a group, as in `group { at: (0, 40); children {} }`";
            self.reporter.report_error(DiagnosticCode::Semantic, span, message, help);
        }
        // The outermost element scope is the component's body, whose address is the instance's.
        let address = ir::ExprKind::Local(self.stack.use_scope_address(0)).at(span);
        block.push_draw(DrawRequest::BeginSlot, [address], span);
        let callee = Box::new(ir::ExprKind::Local(closure.access).at(span));
        block.push(ir::StatementKind::Expr(ir::ExprKind::Call(callee, Vec::new()).at(span)), span);
        block.push_draw(DrawRequest::EndScope, [], span);
    }

    /// A closure that draws the children of `element`.
    fn resolve_children_closure(
        &mut self,
        element: &'a Element,
        body: &mut BodyBuilder<'a>,
    ) -> ir::Expr {
        let span = element.kind.span;
        self.resolve_closure(Role::Picture, &[], span, |this, block| {
            let outer_block = std::mem::take(&mut body.block);
            this.resolve_element_children(element, body);
            *block = std::mem::replace(&mut body.block, outer_block);
            ir::Expr::none(span)
        })
    }

    /// Reports each of `properties` that a library `component` computes, such as the `d` of a ring.
    fn reject_computed_properties(&mut self, component: &Component, properties: &[&Property]) {
        let Some(root) = stdlib::find_root_element(component) else { return };
        let computed = collect_properties(&root.body);
        for Property { name, .. } in properties {
            if computed.iter().any(|other| other.name.symbol == name.symbol) {
                let message =
                    format!("`{}` has no property `{}`", component.name.symbol, name.symbol);
                self.reporter.report_error(
                    DiagnosticCode::UnknownName,
                    name.span,
                    message,
                    "remove it",
                );
            }
        }
    }

    fn resolve_argument(
        &mut self,
        component: &Component,
        parameter: &Parameter,
        value: &Expr,
    ) -> ir::Expr {
        let expected = match (&value.kind, parameter.default.as_ref().map(|it| &it.kind)) {
            // An element called `dot` or `left` takes precedence over the function or word.
            (&ExprKind::Name(symbol), _)
                if self.is_reserved(symbol)
                    && self.is_element_name(symbol)
                    && is_used_as_element(component, parameter.name.symbol) =>
            {
                Expectation::Element
            }
            (_, Some(ExprKind::Number(_, None))) if parameter.name.span.is_in_stdlib() => {
                Expectation::Type(PropertyType::Number)
            }
            _ => Expectation::Any,
        };
        self.resolve_as(value, &expected)
    }

    /// Sets the properties of the instance's node, and calls the component with the others.
    pub(super) fn resolve_instance(
        &mut self,
        &ComponentDecl { syntax, function, has_slot, .. }: &ComponentDecl<'a>,
        element: &'a Element,
        properties: Vec<&Property>,
        body: &mut BodyBuilder<'a>,
    ) {
        let (arguments, properties): (Vec<_>, Vec<_>) =
            properties.into_iter().partition(|property| {
                syntax
                    .parameters
                    .iter()
                    .any(|parameter| parameter.name.symbol == property.name.symbol)
            });
        let checkpoint = self.reporter.checkpoint();
        let owner = format_args!("`{}`", syntax.name.symbol);
        let kind = self.get_instance_kind(syntax);
        self.reject_computed_properties(syntax, &properties);
        self.resolve_element_properties(kind, &owner, &properties, DrawRequest::Set, body);
        let errors = self.reporter.diagnostics_since(checkpoint);
        hints::explain_unknown_arguments(errors, &properties, &syntax.parameters, kind);
        // A misspelt argument is one error, although it also leaves its parameter without a value.
        let reports_missing = errors.is_empty() && !has_syntax_error(element);
        check_duplicate_properties(&arguments, self.reporter);
        arguments.iter().for_each(|argument| self.hoist_lets(&argument.value, body));
        let span = element.kind.span;
        let mut values = Vec::from_iter(syntax.parameters.iter().map(|parameter| {
            let name = parameter.name.symbol;
            let Some(argument) = arguments.iter().find(|argument| argument.name.symbol == name)
            else {
                if parameter.default.is_none() && reports_missing {
                    let message = format!("`{}` needs `{name}`", syntax.name.symbol);
                    self.reporter.report_error(
                        DiagnosticCode::MissingProperty,
                        span,
                        message,
                        format!("add `{name}: …`"),
                    );
                }
                return ir::Expr::constant(Value::Absent, span);
            };
            self.reporter.index_use(argument.name.span, parameter.name.span);
            check_no_condition(argument, self.reporter);
            self.resolve_argument(syntax, parameter, &argument.value)
        }));
        if has_slot {
            values.push(self.resolve_children_closure(element, body));
        }
        self.stack.add_dependency(Dependency::Chunk(function), span);
        let call = ir::ExprKind::CallFunction(function, values).at(span);
        body.block.push(ir::StatementKind::Expr(call), span);
    }
}

/// Makes a computed default follow the tweens of the parameters before it.
fn tween_before_default(parameter: &mut ir::Parameter) {
    let Some(ir::Spanned { value, span }) = &mut parameter.default else { return };
    if !matches!(value.kind, ir::ExprKind::Constant(_)) {
        let request = Box::new(Request::Draw(DrawRequest::EarlierArguments));
        let condition = ir::ExprKind::Request(request, Vec::new()).at(*span);
        let conditional = ir::Conditional {
            condition: ir::Spanned { value: condition, span: *span },
            then: std::mem::replace(value, ir::Expr::none(*span)),
            otherwise: ir::Expr::none(*span),
        };
        *value = ir::ExprKind::If(Box::new(conditional)).at(*span);
    }
}

/// Whether a property or `let` in `component` connects to `parameter` or reads its geometry.
fn is_used_as_element(component: &Component, parameter: Symbol) -> bool {
    iterate_items(&component.body).any(|item| match &item.kind {
        ItemKind::Property(Property { name, value, .. }) => {
            matches!(name.symbol.as_str(), "from" | "to" | "target" | "source" | "vertex")
                && value.kind == ExprKind::Name(parameter)
                || reads_geometry(value, parameter)
        }
        ItemKind::Let(binding) => reads_geometry(&binding.value, parameter),
        _ => false,
    })
}

fn reads_geometry(expr: &Expr, parameter: Symbol) -> bool {
    let mut found = matches!(&expr.kind, ExprKind::Field(base, field)
        if base.kind == ExprKind::Name(parameter)
            && ["size", "at"].iter().chain(&schema::ANCHORS).any(|name| field.symbol == **name));
    ensure_stack(|| expr.for_each_child(&mut |child| found |= reads_geometry(child, parameter)));
    found
}
