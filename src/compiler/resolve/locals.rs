//! The functions being resolved, with their lexical scopes and captures.

use rustc_hash::FxHashMap;

use crate::base::memory;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::compiler::ir::{self, LocalId, LocalRef, Storage};
use crate::syntax::tree::{Item, Name};
use crate::vm::bytecode::Dependency;

/// The kind of a function, which determines the effects that it may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Pure,
    Script,
    /// One branch of a `together`.
    Branch,
    Event,
    Rule,
    /// The picture of a scene.
    Picture,
    Component,
}

/// A function, and the closures inside it that enclose the current node, outermost first.
#[derive(Default)]
pub struct FunctionStack<'a> {
    contexts: Vec<FunctionContext>,
    /// The enclosing picture bodies, outermost first.
    pub element_scopes: Vec<ElementScope<'a>>,
}

pub struct FunctionContext {
    role: Role,
    /// Whether mutable locals are cells, because the branches of a `together` may share them.
    pub shares_variables: bool,
    /// The innermost enclosing loop in this function.
    pub enclosing_loop: Option<LoopKind>,
    pub parameters: Vec<ir::Parameter>,
    pub dependencies: Vec<(Dependency, Span)>,
    pub local_count: u32,
    /// The locals whose cells a branch captures.
    pub shared_locals: Vec<LocalId>,
    /// The captured locals, as the enclosing function accesses them.
    pub captures: Vec<Local>,
    /// The named locals in scope, innermost last, each with the index of the one that it shadows.
    locals: Vec<(Name, Local, Option<usize>)>,
    /// The index in `locals` of the innermost local with each name.
    local_indices: FxHashMap<Symbol, usize>,
}

#[derive(Clone, Copy)]
pub enum LoopKind {
    Sequential,
    /// A `for` directly in a `together`, where each iteration is a function of its own.
    Parallel,
}

#[derive(Clone, Copy)]
pub struct Local {
    /// The depth of the declaring function in the stack, and the id there.
    origin: (usize, LocalId),
    pub access: LocalRef,
    pub is_mutable: bool,
    /// The declaration.
    pub span: Span,
}

/// A body whose named elements have paths relative to its address.
pub struct ElementScope<'a> {
    pub items: &'a [Item],
    /// The local that holds the address. It is initialized only if `is_address_used`.
    pub address: Local,
    pub is_address_used: bool,
}

impl Local {
    pub fn binding(&self) -> ir::Binding {
        ir::Binding { id: self.origin.1, is_cell: self.access.is_cell, span: self.span }
    }
}

impl FunctionContext {
    pub fn find_local(&self, symbol: Symbol) -> Option<Local> {
        self.local_indices.get(&symbol).map(|&index| self.locals[index].1)
    }

    pub fn add_to_scope(&mut self, name: Name, local: Local) {
        let shadowed = self.local_indices.insert(name.symbol, self.locals.len());
        self.locals.push((name, local, shadowed));
    }

    pub fn scope_len(&self) -> usize {
        self.locals.len()
    }

    /// Removes the names that were added since [`Self::scope_len`] returned `len`.
    pub fn truncate_scope(&mut self, len: usize) {
        for (name, _, shadowed) in self.locals.drain(len..).rev() {
            match shadowed {
                Some(index) => self.local_indices.insert(name.symbol, index),
                None => self.local_indices.remove(&name.symbol),
            };
        }
    }
}

impl FunctionStack<'_> {
    pub fn push(&mut self, role: Role) {
        self.contexts.push(FunctionContext {
            role,
            shares_variables: role == Role::Branch,
            enclosing_loop: None,
            parameters: Vec::new(),
            dependencies: Vec::new(),
            local_count: 0,
            shared_locals: Vec::new(),
            captures: Vec::new(),
            locals: Vec::new(),
            local_indices: FxHashMap::default(),
        });
    }

    pub fn pop(&mut self) -> FunctionContext {
        self.contexts.pop().expect("a function is being resolved")
    }

    pub fn current(&mut self) -> &mut FunctionContext {
        self.contexts.last_mut().expect("a function is being resolved")
    }

    pub fn role(&self) -> Role {
        self.contexts.last().map_or(Role::Pure, |context| context.role)
    }

    pub fn outermost_role(&self) -> Role {
        self.contexts.first().map_or(Role::Pure, |context| context.role)
    }

    pub fn is_in_script(&self) -> bool {
        matches!(self.role(), Role::Script | Role::Branch)
    }

    pub fn add_dependency(&mut self, dependency: Dependency, span: Span) {
        let dependencies = &mut self.current().dependencies;
        if dependencies.last().is_none_or(|(last, _)| *last != dependency) {
            memory::push(dependencies, (dependency, span));
        }
    }

    /// Creates a local of the current function, without a name.
    pub fn create_local(&mut self, is_mutable: bool, span: Span) -> Local {
        let depth = self.contexts.len() - 1;
        let context = self.current();
        let id = LocalId(context.local_count);
        context.local_count += 1;
        let is_cell = is_mutable && context.shares_variables;
        let access = LocalRef { storage: Storage::Local(id), is_cell };
        Local { origin: (depth, id), access, is_mutable, span }
    }

    pub fn has_local(&self, symbol: Symbol) -> bool {
        self.contexts.iter().any(|context| context.local_indices.contains_key(&symbol))
    }

    pub fn local_names(&self) -> impl Iterator<Item = &'static str> {
        let locals = self.contexts.iter().flat_map(|context| &context.locals);
        locals.map(|(name, ..)| name.symbol.as_str())
    }

    /// The innermost local with this name, captured if an enclosing function declares it.
    pub fn resolve_local(&mut self, symbol: Symbol) -> Option<Local> {
        let local = self.contexts.iter().rev().find_map(|context| context.find_local(symbol))?;
        Some(self.capture(local))
    }

    /// The local that holds the address of the element scope at `index`.
    pub fn use_scope_address(&mut self, index: usize) -> LocalRef {
        self.element_scopes[index].is_address_used = true;
        self.capture(self.element_scopes[index].address).access
    }

    /// Captures `local` in each closure between its declaration and the current function.
    /// A branch shares a cell; any other closure gets an immutable copy of the value.
    fn capture(&mut self, mut local: Local) -> Local {
        for context in &mut self.contexts[local.origin.0 + 1..] {
            let existing = context.captures.iter().position(|other| other.origin == local.origin);
            let index = existing.unwrap_or_else(|| {
                context.captures.push(local);
                context.captures.len() - 1
            });
            let is_cell = local.access.is_cell && context.role == Role::Branch;
            let access = LocalRef { storage: Storage::Capture(index as u32), is_cell };
            local = Local { access, is_mutable: is_cell, ..local };
        }
        local
    }
}
