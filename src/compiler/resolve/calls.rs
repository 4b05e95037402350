//! Resolves calls of functions, built-ins and special forms.

use super::Resolver;
use super::locals::Role;
use super::names::Expectation;
use crate::base::diagnostic::DiagnosticCode;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::builtins::{self, Builtin};
use crate::compiler::declarations::Resolution;
use crate::compiler::index::Target;
use crate::compiler::{ir, stdlib};
use crate::schema::{OUTLINE_FIELD, PropertyType};
use crate::syntax::tree::{Expr, ExprKind, Name};
use crate::value::{Value, arity_error};
use crate::vm::bytecode::{ChunkId, Dependency, EditKind, Request, ScriptRequest};

impl Resolver<'_> {
    pub(super) fn resolve_call(
        &mut self,
        callee: &Expr,
        arguments: &[Expr],
        span: Span,
    ) -> ir::Expr {
        if let Some(name) = self.extract_name(callee)
            && let Some(call) = self.resolve_direct_call(name, arguments, span)
        {
            return call;
        }
        let expected = match callee.kind {
            ExprKind::Field(..) => Expectation::Type(PropertyType::Event),
            _ => Expectation::Any,
        };
        let callee = Box::new(self.resolve_as(callee, &expected));
        ir::ExprKind::Call(callee, self.resolve_all(arguments, &Expectation::Any)).at(span)
    }

    /// Returns `None` if `name` is a value, which needs an indirect call.
    fn resolve_direct_call(
        &mut self,
        name: Name,
        arguments: &[Expr],
        span: Span,
    ) -> Option<ir::Expr> {
        if self.stack.has_local(name.symbol) {
            return None;
        }
        let id = match self.lookup(name).or_else(|| self.lookup_stdlib_function(name)) {
            Some((Resolution::Proc(id), _)) if !self.stack.is_in_script() => {
                let message = format!("the proc `{}` can only be called by a script", name.symbol);
                let help = "make it an `fn` if it only works out a value";
                self.reporter.report_error(DiagnosticCode::Semantic, name.span, message, help);
                id
            }
            Some((Resolution::Function(id) | Resolution::Proc(id) | Resolution::Motion(id), _)) => {
                id
            }
            Some(_) => return None,
            None if span.is_in_stdlib() && name.symbol == *stdlib::FAIL.name => {
                return Some(self.resolve_builtin_call(&stdlib::FAIL, name, arguments, span));
            }
            None => {
                return match builtins::find(name.symbol.as_str()) {
                    Some(builtin) => {
                        Some(self.resolve_builtin_call(builtin, name, arguments, span))
                    }
                    None => self.resolve_special_form_call(name, arguments, span),
                };
            }
        };
        Some(self.resolve_function_call(id, name, arguments, span))
    }

    fn resolve_function_call(
        &mut self,
        id: ChunkId,
        name: Name,
        arguments: &[Expr],
        span: Span,
    ) -> ir::Expr {
        let signature = &self.functions[id.0 as usize].signature;
        let (min, max) = (signature.required_count, signature.parameters.len());
        if !(min..=max).contains(&arguments.len()) {
            let names: Vec<_> = signature.parameters.iter().map(|name| name.as_str()).collect();
            let help = format!("call it as `{}({})`", name.symbol, names.join(", "));
            let error = arity_error(Some(name.symbol.as_str()), min, max, arguments.len());
            self.reporter.report(error.at(span).help(help));
        }
        self.reporter.index_use(name.span, signature.span);
        self.stack.add_dependency(Dependency::Chunk(id), name.span);
        ir::ExprKind::CallFunction(id, self.resolve_all(arguments, &Expectation::Any)).at(span)
    }

    fn resolve_builtin_call(
        &mut self,
        builtin: &'static Builtin,
        name: Name,
        arguments: &[Expr],
        span: Span,
    ) -> ir::Expr {
        self.reporter.index_reference(name.span, Target::Builtin(builtin));
        if let Err(error) = builtin.check_arity(arguments.len()) {
            self.reporter.report(error.at(span));
        }
        let arguments = arguments.iter().enumerate().map(|(index, argument)| {
            match builtin.parameters.get(index).map(|name| name.trim_end_matches('?')) {
                Some("angle" | "hue") => {
                    self.resolve_as(argument, &Expectation::Type(PropertyType::Angle))
                }
                _ => self.resolve_expr(argument),
            }
        });
        ir::ExprKind::CallBuiltin(builtin, arguments.collect()).at(span)
    }

    fn resolve_special_form_call(
        &mut self,
        name: Name,
        arguments: &[Expr],
        span: Span,
    ) -> Option<ir::Expr> {
        let form = name.symbol.as_str();
        let (signature, doc) = builtins::SPECIAL_FORMS.iter().find(|(signature, _)| {
            signature.split_once('(').is_some_and(|(name, _)| name == form)
        })?;
        self.reporter.index_reference(name.span, Target::Form(form));
        Some(match (form, arguments) {
            ("push", [list, _]) => self.resolve_edit(EditKind::Push, list, &arguments[1..], span),
            ("pop", [list]) => self.resolve_edit(EditKind::Pop, list, &[], span),
            ("insert", [list, _, _]) => {
                self.resolve_edit(EditKind::Insert, list, &arguments[1..], span)
            }
            ("remove", [list, _]) => {
                self.resolve_edit(EditKind::Remove, list, &arguments[1..], span)
            }
            ("swap", [first, second]) => self.resolve_swap(first, second, span),
            _ if let Some(reader) = builtins::READERS.iter().find(|it| it.name == form)
                && reader.check_arity(arguments.len() + 1).is_ok() =>
            {
                let source = Value::text(&self.files.sources.get(span.file).path);
                let mut operands = vec![ir::Expr::constant(source, span)];
                operands
                    .extend(self.resolve_all(arguments, &Expectation::Type(PropertyType::Text)));
                ir::ExprKind::CallBuiltin(reader, operands).at(span)
            }
            ("point_at" | "tangent_at", [element, fraction]) => {
                self.stack.add_dependency(Dependency::Elements, element.span);
                let path = Box::new(self.resolve_as(element, &Expectation::Element));
                let outline = ir::ExprKind::Field(path, Symbol::new(OUTLINE_FIELD));
                let builtin =
                    if form == "point_at" { &builtins::POINT_AT } else { &builtins::TANGENT_AT };
                let arguments = vec![outline.at(element.span), self.resolve_expr(fraction)];
                ir::ExprKind::CallBuiltin(builtin, arguments).at(span)
            }
            ("plan", [condition]) if self.stack.is_in_script() => {
                let request = Box::new(Request::Script(ScriptRequest::Plan));
                ir::ExprKind::Request(request, vec![self.resolve_thunk(condition)]).at(span)
            }
            ("previous", [value]) if self.stack.role() == Role::Rule => {
                self.stack.add_dependency(Dependency::Previous, span);
                ir::ExprKind::Previous(Box::new(self.resolve_expr(value))).at(span)
            }
            ("plan" | "previous", [_]) => {
                self.reject_expr(span, format!("`{form}` cannot stand here"), *doc)
            }
            _ => {
                let arity = signature.matches(',').count() + 1;
                let error = arity_error(
                    Some(form),
                    arity - signature.matches('?').count(),
                    arity,
                    arguments.len(),
                );
                self.reporter.report(error.at(span).help(format!("`{signature}`: {doc}")));
                ir::Expr::invalid(span)
            }
        })
    }
}
