//! Functions, closures, parameters and local declarations.

use super::Resolver;
use super::locals::{Local, Role};
use super::names::Expectation;
use crate::base::memory;
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::compiler::ir::{self, Block, LocalRef, Signature, Storage};
use crate::syntax::tree::{Branches, Expr, Name, Parameter, Statement, StatementKind};
use crate::value::Value;
use crate::vm::bytecode::{ChunkId, Dependency};

impl Resolver<'_> {
    pub(super) fn add_function(&mut self, signature: Signature) -> ChunkId {
        memory::push(&mut self.functions, signature.into());
        ChunkId(self.functions.len() as u32 - 1)
    }

    pub(super) fn get_signature(&self, id: ChunkId) -> &Signature {
        &self.functions[id.0 as usize].signature
    }

    /// Defines the function `id`: `resolve_body` fills its block and returns its result.
    /// Returns the locals that it captures.
    pub(super) fn define_function(
        &mut self,
        id: ChunkId,
        role: Role,
        resolve_body: impl FnOnce(&mut Self, &mut Block) -> ir::Expr,
    ) -> Vec<Local> {
        self.stack.push(role);
        let mut body = Block::default();
        let result = resolve_body(self, &mut body);
        let (context, function) = (self.stack.pop(), &mut self.functions[id.0 as usize]);
        (function.parameters, function.body, function.result) = (context.parameters, body, result);
        function.local_count = context.local_count as usize;
        function.shared_locals = context.shared_locals;
        function.dependencies = context.dependencies;
        context.captures
    }

    /// Defines `id` as a pure function that returns `value`.
    pub(super) fn define_value(&mut self, id: ChunkId, value: &Expr, expected: &Expectation) {
        self.define_function(id, Role::Pure, |this, _| this.resolve_as(value, expected));
    }

    /// Defines `id` as an `fn`, a `proc` or a `script`.
    pub(super) fn define_routine(
        &mut self,
        id: ChunkId,
        role: Role,
        parameters: &[Parameter],
        statements: &[Statement],
    ) {
        self.define_function(id, role, |this, body| {
            this.stack.current().shares_variables = contains_together(statements);
            this.declare_parameters(parameters);
            *body = this.resolve_block(statements);
            ir::Expr::none(this.get_signature(id).span)
        });
    }

    pub(super) fn resolve_closure(
        &mut self,
        role: Role,
        parameter_names: &[Name],
        span: Span,
        resolve_body: impl FnOnce(&mut Self, &mut Block) -> ir::Expr,
    ) -> ir::Expr {
        let parameters: Vec<_> =
            parameter_names.iter().map(|&name| Parameter { name, default: None }).collect();
        let id = self.add_function(Signature::anonymous(span, &parameters));
        let captures = self.define_function(id, role, |this, body| {
            this.declare_parameters(&parameters);
            resolve_body(this, body)
        });
        self.stack.add_dependency(Dependency::Chunk(id), span);
        if captures.is_empty() {
            return ir::Expr::constant(Value::function(id), span);
        }
        let captures = captures.into_iter().map(|Local { access, .. }| {
            // A branch captures the cell itself, not the value in it.
            let is_cell = access.is_cell && role != Role::Branch;
            if let (Storage::Local(id), Role::Branch) = (access.storage, role) {
                self.stack.current().shared_locals.push(id);
            }
            ir::ExprKind::Local(LocalRef { is_cell, ..access }).at(span)
        });
        ir::ExprKind::Closure(id, captures.collect()).at(span)
    }

    /// A closure without parameters that evaluates `expr` at each call.
    pub(super) fn resolve_thunk(&mut self, expr: &Expr) -> ir::Expr {
        self.resolve_closure(Role::Pure, &[], expr.span, |this, _| this.resolve_expr(expr))
    }

    pub(super) fn declare_parameters(&mut self, parameters: &[Parameter]) {
        for &Parameter { name, ref default } in parameters {
            self.reporter.index_declaration(name.span);
            if let Some(first) = self.stack.current().find_local(name.symbol) {
                self.reporter.report_duplicate(name, first.span);
            }
            let default = default.as_ref().map(|default| self.resolve_spanned(default));
            let local = self.stack.create_local(self.stack.role() != Role::Event, name.span);
            let context = self.stack.current();
            context.add_to_scope(name, local);
            context.parameters.push(ir::Parameter { binding: local.binding(), default });
        }
    }

    pub(super) fn declare_local(&mut self, name: Name, is_mutable: bool) -> ir::Binding {
        self.reporter.index_declaration(name.span);
        let local = self.stack.create_local(is_mutable, name.span);
        self.stack.current().add_to_scope(name, local);
        local.binding()
    }

    /// Runs `resolve` in a new lexical scope.
    pub(super) fn with_scope<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let len = self.stack.current().scope_len();
        let result = ensure_stack(|| resolve(self));
        self.stack.current().truncate_scope(len);
        result
    }

    /// Returns the block that `fill` fills in a new lexical scope.
    pub(super) fn build_block(&mut self, fill: impl FnOnce(&mut Self, &mut Block)) -> Block {
        let mut block = Block::default();
        self.with_scope(|this| fill(this, &mut block));
        block
    }
}

fn contains_together(statements: &[Statement]) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        StatementKind::Together(_) | StatementKind::Narrate(_) => true,
        StatementKind::For { body, .. }
        | StatementKind::While { body, .. }
        | StatementKind::Sequence(body) => contains_together(body),
        StatementKind::If(Branches { cases, otherwise }) => {
            cases.iter().any(|(_, body)| contains_together(body)) || contains_together(otherwise)
        }
        _ => false,
    })
}
