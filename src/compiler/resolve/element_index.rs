//! A lazily built index of the named elements in each body of the source.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::hash::PersistentMap;
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::compiler::SymbolMap;
use crate::compiler::declarations::{ComponentDecl, Declarations, Resolution, ScopeId};
use crate::syntax::tree::{Element, Item, ItemKind, Name};

/// The named elements of a body, including those in its loops, branches and unnamed elements.
pub type ElementTable<'a> = Rc<SymbolMap<Vec<NamedElement<'a>>>>;

#[derive(Clone, Copy)]
pub struct NamedElement<'a> {
    pub syntax: &'a Element,
    pub name: Name,
    /// The scope in which its kind is resolved.
    pub scope: ScopeId,
    /// The number of loops between the body and the element.
    pub loop_depth: usize,
}

pub struct ElementIndex<'a> {
    declarations: &'a Declarations<'a>,
    /// Keyed by the address of a body's items.
    tables: FxHashMap<*const Item, ElementTable<'a>>,
    empty_table: ElementTable<'a>,
    /// For the first scenes, by element name: the last of the scenes that it continues that has one.
    inherited_names: Vec<PersistentMap<Symbol, usize>>,
}

impl<'a> ElementIndex<'a> {
    pub fn new(declarations: &'a Declarations<'a>) -> Self {
        let (tables, empty_table, inherited_names) = Default::default();
        Self { declarations, tables, empty_table, inherited_names }
    }

    pub fn get_table(&mut self, items: &'a [Item], scope: ScopeId) -> ElementTable<'a> {
        if items.is_empty() {
            return self.empty_table.clone();
        }
        if let Some(table) = self.tables.get(&items.as_ptr()) {
            return table.clone();
        }
        // A recursive component finds this empty table, which ends the recursion.
        self.tables.insert(items.as_ptr(), self.empty_table.clone());
        let mut table = SymbolMap::default();
        ensure_stack(|| self.fill_table(items, scope, 0, &mut table, &mut FxHashSet::default()));
        let table = Rc::new(table);
        self.tables.insert(items.as_ptr(), table.clone());
        table
    }

    fn fill_table(
        &mut self,
        items: &'a [Item],
        scope: ScopeId,
        loop_depth: usize,
        table: &mut SymbolMap<Vec<NamedElement<'a>>>,
        seen: &mut FxHashSet<Span>,
    ) {
        for item in items {
            match &item.kind {
                ItemKind::Element(syntax @ Element { name: Some(name), .. }) => {
                    let element = NamedElement { syntax, name: *name, scope, loop_depth };
                    table.entry(name.symbol).or_default().push(element);
                }
                ItemKind::Element(syntax) => {
                    for inner in self.get_child_tables(syntax, scope) {
                        // All instances of a component share its elements, which count once.
                        let elements = inner.values().flatten();
                        for element in elements.filter(|element| seen.insert(element.name.span)) {
                            let loop_depth = loop_depth + element.loop_depth;
                            let same_name = table.entry(element.name.symbol).or_default();
                            same_name.push(NamedElement { loop_depth, ..*element });
                        }
                    }
                }
                ItemKind::For { body, .. } => {
                    self.fill_table(body, scope, loop_depth + 1, table, seen);
                }
                ItemKind::If(branches) => {
                    let bodies = branches.cases.iter().map(|(_, body)| body);
                    for body in bodies.chain([&branches.otherwise]) {
                        self.fill_table(body, scope, loop_depth, table, seen);
                    }
                }
                _ => {}
            }
        }
    }

    /// The component that `element` is an instance of.
    pub fn find_component(
        &self,
        element: &Element,
        scope: ScopeId,
    ) -> Option<&'a ComponentDecl<'a>> {
        let (declarations, symbol) = (self.declarations, element.kind.symbol);
        let get_component = |resolution| match resolution {
            Resolution::Component(index) => Some(&declarations.components[index]),
            _ => None,
        };
        let declared =
            declarations.lookup(scope, symbol).and_then(|it| get_component(it.resolution));
        declared.or_else(|| get_component(declarations.lookup_stdlib(symbol)?.0))
    }

    /// The tables of the element's own body and of its component's body.
    pub fn get_child_tables(
        &mut self,
        element: &'a Element,
        scope: ScopeId,
    ) -> Vec<ElementTable<'a>> {
        let mut tables = vec![self.get_table(&element.body, scope)];
        if let Some(component) = self.find_component(element, scope) {
            tables.push(self.get_table(&component.syntax.body, component.scope));
        }
        tables
    }

    /// The tables of the scene that `scope` belongs to, and of the scenes that it continues.
    pub fn get_scene_tables(&mut self, scope: ScopeId) -> Vec<ElementTable<'a>> {
        let scenes = self.declarations.scene_chain(scope);
        let tables = scenes.map(|scene| self.get_table(scene.body, scene.scope));
        tables.filter(|table| !table.is_empty()).collect()
    }

    /// Those of [`Self::get_scene_tables`] that may contain `name`, found one at a time.
    pub fn iterate_scene_tables(
        &mut self,
        scope: ScopeId,
        name: Symbol,
    ) -> impl Iterator<Item = ElementTable<'a>> {
        let Declarations { scenes, scopes, .. } = self.declarations;
        let mut next = scopes[scope].scene;
        for scene in
            scenes.iter().take(next.map_or(0, |it| it + 1)).skip(self.inherited_names.len())
        {
            let names = scene.continues.map_or_default(|earlier| {
                let mut names = self.inherited_names[earlier].clone();
                let table = self.get_table(scenes[earlier].body, scenes[earlier].scope);
                table.keys().for_each(|&name| names.insert_mut(name, earlier));
                names
            });
            self.inherited_names.push(names);
        }
        std::iter::from_fn(move || {
            let index = next?;
            next = self.inherited_names[index].get(&name).copied();
            Some(self.get_table(scenes[index].body, scenes[index].scope))
        })
    }

    pub fn find_children(
        &mut self,
        parents: &[NamedElement<'a>],
        name: Symbol,
    ) -> Vec<NamedElement<'a>> {
        let tables =
            parents.iter().flat_map(|parent| self.get_child_tables(parent.syntax, parent.scope));
        tables.flat_map(|table| table.get(&name).cloned().unwrap_or_default()).collect()
    }

    /// The elements called `name` at any depth in the scene outside loops, and the names of their
    /// ancestors. `None` unless that path is unique.
    pub fn find_descendant(
        &mut self,
        scope: ScopeId,
        name: Symbol,
    ) -> Option<(Vec<Symbol>, Vec<NamedElement<'a>>)> {
        const MAX_VISITED_TABLES: usize = 2_000;
        let tables = self.get_scene_tables(scope).into_iter();
        let mut worklist: Vec<_> = tables.map(|table| (Vec::new(), table)).collect();
        let mut found = None;
        for _ in 0..MAX_VISITED_TABLES {
            let Some((ancestors, table)) = worklist.pop() else { return found };
            if let Some(elements) = table.get(&name)
                && let Some((other, _)) = found.replace((ancestors.clone(), elements.clone()))
                && other != ancestors
            {
                return None;
            }
            for element in table.values().flatten().filter(|element| element.loop_depth == 0) {
                for inner in self.get_child_tables(element.syntax, element.scope) {
                    if !inner.is_empty() {
                        worklist.push(([&ancestors[..], &[element.name.symbol]].concat(), inner));
                    }
                }
            }
        }
        None
    }
}
