//! The output of declaration collection: scopes, and what is declared in them.
//! Bodies are still syntax trees.

use std::iter::successors;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::SymbolMap;
use super::ir::Signature;
use crate::base::hash::PersistentMap;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::syntax::tree::{self, Expr, Item, Name, Statement};
use crate::vm::bytecode::{ChunkId, Slot};
use crate::vm::machine::{Construction, KeyName, MachineId};
use crate::vm::program::{Language, PlaybackSlots, SceneVariable};

#[derive(Default)]
pub struct Declarations<'a> {
    /// The first ones are the scopes of the files, by `FileId`.
    pub scopes: Vec<Scope>,
    /// Indexed by `ChunkId`.
    pub signatures: Vec<Signature>,
    /// The `let`, `var`, `fn`, `proc`, `motion`, `script` and `stage` items, in source order.
    pub items: Vec<ItemDecl<'a>>,
    pub components: Vec<ComponentDecl<'a>>,
    pub machines: Vec<MachineDecl<'a>>,
    pub acts: Vec<ActDecl<'a>>,
    pub scenes: Vec<SceneDecl<'a>>,
    /// The user-declared words, each with the span of its first declaration.
    pub words: SymbolMap<Span>,
    pub languages: Vec<Language>,
    /// The LaTeX of every `macros`.
    pub macros: String,
    /// The lower-case tags in each file's own `languages`.
    pub tags_by_file: Vec<Vec<String>>,
    pub playback_slots: PlaybackSlots,
    /// The scope of the standard library, if the files may refer to it.
    pub stdlib_scope: Option<ScopeId>,
    /// Whether an import or a continued scene is missing, which may explain an unknown name.
    pub is_incomplete: bool,
}

pub type ScopeId = usize;

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub names: SymbolMap<(Resolution, Span)>,
    /// The `names` that importing files cannot see.
    pub private_names: FxHashSet<Symbol>,
    /// The files that it imports without an alias.
    pub imports: Vec<Import>,
    /// The scene that it belongs to.
    pub scene: Option<usize>,
    /// Its variables, each with its initializer.
    pub initializers: Vec<(Symbol, ChunkId)>,
}

pub struct Import {
    pub file: ScopeId,
    pub is_private: bool,
}

/// What a non-local name resolves to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Resolution {
    Var(Slot),
    /// An index into [`MachineDecl::variables`].
    MachineVar(MachineId, usize),
    Definition(ChunkId),
    Function(ChunkId),
    Proc(ChunkId),
    Motion(ChunkId),
    /// An index into [`Declarations::components`].
    Component(usize),
    Machine(MachineId),
    /// The alias of an imported file.
    Alias(ScopeId),
    /// The declaration has a syntax error, so its uses report nothing more.
    Broken,
}

pub struct Lookup {
    pub resolution: Resolution,
    /// The declared name.
    pub span: Span,
    /// A declaration in another imported file that makes the name ambiguous.
    pub conflict: Option<Span>,
}

pub struct ItemDecl<'a> {
    pub syntax: &'a Item,
    pub scope: ScopeId,
    pub function: ChunkId,
}

pub struct ComponentDecl<'a> {
    pub syntax: &'a tree::Component,
    pub scope: ScopeId,
    pub function: ChunkId,
    /// Whether it contains `children {}`. Its function then has a last parameter, a closure that
    /// draws the caller's children.
    pub has_slot: bool,
}

pub struct ActDecl<'a> {
    pub name: Name,
    pub body: &'a [Item],
    pub scope: ScopeId,
}

pub struct SceneDecl<'a> {
    pub name: Name,
    pub body: &'a [Item],
    pub scope: ScopeId,
    pub act: Option<usize>,
    pub continues: Option<usize>,
    pub picture: ChunkId,
    pub script: Option<ChunkId>,
    pub slot_count: u32,
    pub inherited: InheritedScopes,
}

/// The scopes of the scenes that a scene continues, indexed so that a lookup need not visit them all.
#[derive(Clone, Default)]
pub struct InheritedScopes {
    /// For each name, the last scene scope that declares it.
    pub by_name: PersistentMap<Symbol, ScopeId>,
    /// The scene scopes that have imports, latest first.
    pub importing: rpds::ListSync<ScopeId>,
    /// The scopes of their acts, latest first.
    pub acts: rpds::ListSync<ScopeId>,
}

pub struct MachineDecl<'a> {
    pub id: MachineId,
    pub name: Name,
    /// Its entries, or those of the machine that it is constructed from.
    pub body: &'a [tree::MachineItem],
    pub construction: Option<Construction>,
    pub is_nondeterministic: bool,
    pub scope: ScopeId,
    pub first_slot: Slot,
    pub variables: Vec<VariableDecl<'a>>,
    pub definitions: Vec<(Symbol, ChunkId)>,
    pub events: SymbolMap<EventDecl<'a>>,
    /// The arrows `on ""`.
    pub empty_moves: Vec<TransitionDecl<'a>>,
    /// In pre-order.
    pub states: SymbolMap<StateDecl>,
    /// The names after `accept`.
    pub accepted: Vec<Name>,
    /// The index of the implicit variable `state`, if there are `states`.
    pub state_variable: usize,
}

pub struct StateDecl {
    pub name: Name,
    pub parent: Option<usize>,
    /// The indices of the states nested in it, at any depth.
    pub descendants: Range<usize>,
    /// If it is a target of `history(…)`, the index of the variable that holds its last child.
    pub history_variable: Option<usize>,
}

pub struct VariableDecl<'a> {
    pub name: Name,
    /// `None` for an implicit variable: `state`, or a state's history.
    pub domain: Option<&'a tree::Domain>,
    pub initial: Option<&'a Expr>,
    /// The words that it, or each of its items, can hold.
    pub choices: Option<Rc<[Name]>>,
}

pub struct EventDecl<'a> {
    pub name: Name,
    /// `None` if only arrows or a table name the event.
    pub syntax: Option<&'a tree::Event>,
    /// `Some` if it has arrows or a table column. It is then rejected in every other state.
    pub transitions: Option<Vec<TransitionDecl<'a>>>,
    pub after: Option<&'a Expr>,
    pub keys: Vec<KeyName>,
    pub is_internal: bool,
}

#[derive(Clone, Copy)]
pub struct TransitionDecl<'a> {
    pub from: Name,
    pub to: Name,
    /// Whether the target is written `history(to)`.
    pub is_history: bool,
    pub condition: Option<&'a Expr>,
    pub body: &'a [Statement],
}

impl TransitionDecl<'_> {
    pub fn unconditional(from: Name, to: Name) -> Self {
        Self { from, to, is_history: false, condition: None, body: &[] }
    }
}

impl MachineDecl<'_> {
    /// The indices of the leaves at or below the state `index`.
    pub fn list_leaves(&self, index: usize) -> impl Iterator<Item = usize> {
        let subtree = index..self.states[index].descendants.end;
        subtree.filter(|&state| self.states[state].descendants.is_empty())
    }

    pub fn list_children(&self, index: usize) -> impl Iterator<Item = usize> {
        let descendants = self.states[index].descendants.clone();
        descendants.filter(move |&state| self.states[state].parent == Some(index))
    }

    /// `index`, its parent, and so on.
    pub fn list_ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(Some(index), |&state| self.states[state].parent)
    }
}

impl<'a> EventDecl<'a> {
    pub fn parameters(&self) -> &'a [(Name, tree::Domain)] {
        self.syntax.map_or(&[], |event| &event.parameters)
    }
}

impl Scope {
    pub fn variables(&self) -> impl Iterator<Item = SceneVariable> {
        self.initializers.iter().filter_map(|&(name, initializer)| match self.names[&name] {
            (Resolution::Var(slot), _) => Some(SceneVariable { name, slot, initial: initializer }),
            _ => None,
        })
    }
}

impl<'a> Declarations<'a> {
    pub fn file_scopes(&self) -> &[Scope] {
        &self.scopes[..self.tags_by_file.len()]
    }

    pub fn machine(&self, id: MachineId) -> &MachineDecl<'a> {
        &self.machines[id.0 as usize]
    }

    /// The variables and definitions of a machine.
    pub fn machine_members(&self, id: MachineId) -> &SymbolMap<(Resolution, Span)> {
        &self.scopes[self.machine(id).scope].names
    }

    pub fn has_member_or_event(&self, id: MachineId, symbol: Symbol) -> bool {
        self.machine_members(id).contains_key(&symbol)
            || self.machine(id).events.contains_key(&symbol)
    }

    /// Sets each scene's `inherited`, once its `continues` is known.
    pub fn index_inherited_scopes(&mut self) {
        for index in 0..self.scenes.len() {
            let Some(earlier) = self.scenes[index].continues.map(|it| &self.scenes[it]) else {
                continue;
            };
            let (mut inherited, scope) = (earlier.inherited.clone(), &self.scopes[earlier.scope]);
            scope.names.keys().for_each(|&name| inherited.by_name.insert_mut(name, earlier.scope));
            if !scope.imports.is_empty() {
                inherited.importing.push_front_mut(earlier.scope);
            }
            if let Some(act) = earlier.act.and(scope.parent)
                && inherited.acts.first() != Some(&act)
            {
                inherited.acts.push_front_mut(act);
            }
            self.scenes[index].inherited = inherited;
        }
    }

    /// The scene of `scope` and the scenes that it continues, latest first.
    pub fn scene_chain(&self, scope: ScopeId) -> impl Iterator<Item = &SceneDecl<'a>> + Clone {
        let indices = successors(self.scopes[scope].scene, |&scene| self.scenes[scene].continues);
        indices.map(|scene| &self.scenes[scene])
    }

    /// The scopes that enclose `scope`, innermost first, possibly with duplicates. `select_inherited`
    /// chooses among those of the scenes that its scene continues.
    fn enclosing_scopes<'s, I: IntoIterator<Item = ScopeId>>(
        &'s self,
        scope: ScopeId,
        select_inherited: impl Fn(&'s SceneDecl) -> I,
    ) -> impl Iterator<Item = ScopeId> {
        let scene = self.scopes[scope].scene.map(|index| &self.scenes[index]);
        let inherited = scene.into_iter().flat_map(move |scene| {
            let own_act = scene.act.and(self.scopes[scene.scope].parent);
            let scenes = std::iter::once(scene.scope).chain(select_inherited(scene));
            scenes.chain(own_act).chain(scene.inherited.acts.iter().copied())
        });
        let ancestors = successors(Some(scope), |&scope| self.scopes[scope].parent);
        std::iter::once(scope).chain(inherited).chain(ancestors)
    }

    fn iterate_direct_imports(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        let scopes =
            self.enclosing_scopes(scope, |scene| scene.inherited.importing.iter().copied());
        scopes.flat_map(|scope| &self.scopes[scope].imports).map(|it| it.file)
    }

    /// `files` and their transitive public imports, breadth first, one level at a time.
    fn import_levels(
        &self,
        files: impl IntoIterator<Item = ScopeId>,
    ) -> impl Iterator<Item = Vec<ScopeId>> {
        let mut visited = FxHashSet::default();
        let first: Vec<_> = files.into_iter().filter(|&file| visited.insert(file)).collect();
        let levels = successors(Some(first), move |level| {
            let imports = level.iter().flat_map(|&file| &self.scopes[file].imports);
            let files = imports.filter(|import| !import.is_private).map(|import| import.file);
            Some(files.filter(|&file| visited.insert(file)).collect())
        });
        levels.take_while(|level| !level.is_empty())
    }

    fn lookup_enclosing(&self, scope: ScopeId, symbol: Symbol) -> Option<(Resolution, Span)> {
        let mut scopes =
            self.enclosing_scopes(scope, |scene| scene.inherited.by_name.get(&symbol).copied());
        scopes.find_map(|scope| self.scopes[scope].names.get(&symbol).copied())
    }

    /// The imported files in which to search for `symbol`, and `symbol` without its alias.
    fn select_imports(&self, scope: ScopeId, symbol: Symbol) -> (Vec<ScopeId>, Symbol) {
        let Some((alias, member)) = symbol.as_str().split_once('.') else {
            return (self.iterate_direct_imports(scope).collect(), symbol);
        };
        match self.lookup_enclosing(scope, Symbol::new(alias)) {
            Some((Resolution::Alias(file), _)) => (vec![file], Symbol::new(member)),
            _ => (Vec::new(), symbol),
        }
    }

    /// Resolves a non-local name in `scope`. It may be qualified, as in `geo.area`.
    pub fn lookup(&self, scope: ScopeId, symbol: Symbol) -> Option<Lookup> {
        if let Some((resolution, span)) = self.lookup_enclosing(scope, symbol) {
            return Some(Lookup { resolution, span, conflict: None });
        }
        let (files, symbol) = self.select_imports(scope, symbol);
        self.import_levels(files).find_map(|level| {
            let scopes = level.into_iter().map(|file| &self.scopes[file]);
            let public = scopes.filter(|scope| !scope.private_names.contains(&symbol));
            let mut matches = public.filter_map(|scope| scope.names.get(&symbol).copied());
            let (resolution, span) = matches.next()?;
            Some(Lookup { resolution, span, conflict: matches.next().map(|(_, span)| span) })
        })
    }

    /// The public declaration of the standard library called `symbol`.
    pub fn lookup_stdlib(&self, symbol: Symbol) -> Option<(Resolution, Span)> {
        let scope = &self.scopes[self.stdlib_scope?];
        scope.names.get(&symbol).filter(|_| !scope.private_names.contains(&symbol)).copied()
    }

    /// The declaration that [`Self::lookup`] would find if it were not `private`.
    pub fn find_private(&self, scope: ScopeId, symbol: Symbol) -> Option<Span> {
        let (files, symbol) = self.select_imports(scope, symbol);
        let mut scopes = self.import_levels(files).flatten().map(|file| &self.scopes[file]);
        let scope = scopes.find(|scope| scope.private_names.contains(&symbol))?;
        let &(resolution, span) = scope.names.get(&symbol)?;
        (!matches!(resolution, Resolution::Alias(_))).then_some(span)
    }

    /// Whether `element` is a `children {}`, and not an instance of a component of that name.
    pub fn is_slot(&self, scope: ScopeId, element: &tree::Element) -> bool {
        let is_component = |found: Lookup| {
            matches!(found.resolution, Resolution::Component(_) | Resolution::Broken)
        };
        element.kind.symbol == *"children"
            && !self.lookup(scope, element.kind.symbol).is_some_and(is_component)
    }

    /// The names that an import of `files` provides.
    pub fn exported_names(
        &self,
        files: impl IntoIterator<Item = ScopeId>,
    ) -> impl Iterator<Item = (&'static str, Resolution)> {
        let scopes = self.import_levels(files).flatten().map(|file| &self.scopes[file]);
        let entries = scopes.flat_map(|scope| {
            scope.names.iter().filter(|(name, _)| !scope.private_names.contains(name))
        });
        entries.map(|(name, (resolution, _))| (name.as_str(), *resolution))
    }

    /// Every unqualified name that [`Self::lookup`] finds in `scope`.
    pub fn visible_names(
        &self,
        scope: ScopeId,
    ) -> impl Iterator<Item = (&'static str, Resolution)> {
        let scopes =
            self.enclosing_scopes(scope, move |_| self.scene_chain(scope).map(|it| it.scope));
        let entries = scopes.flat_map(|scope| &self.scopes[scope].names);
        let own = entries.map(|(name, (resolution, _))| (name.as_str(), *resolution));
        own.chain(self.exported_names(self.iterate_direct_imports(scope)))
    }
}
