//! The declarations that are in scope at the cursor.

use rustc_hash::FxHashSet;

use super::context::{Block, CursorContext};
use crate::base::source::{FileId, Span};
use crate::base::symbol::Symbol;
use crate::compiler::{ParsedFiles, stdlib};
use crate::ide::document_symbols::declared_by;
use crate::ide::{Analysis, Category};
use crate::schema::Library;
use crate::syntax::tree::{
    Component, Domain, Element, ExprKind, Item, ItemKind, Machine, MachineItemKind as Entry, Name,
    TextPart, Trigger,
};

/// Blocks are found by their names and not by offsets, so the analysis may be an edit behind.
pub struct Scope<'a> {
    library: &'static Library,
    files: &'a ParsedFiles,
    /// The bodies of declarations, from the inside out.
    bodies: Vec<&'a [Item]>,
    /// The component, or the scene and those that it continues.
    scene_bodies: Vec<&'a [Item]>,
    /// The machine that the cursor is in.
    pub machine: Option<&'a Machine>,
}

impl<'a> Scope<'a> {
    pub fn new(analysis: &'a Analysis, context: &CursorContext) -> Self {
        let mut scope = Self {
            library: analysis.library,
            files: &analysis.trees,
            bodies: vec![analysis.items()],
            scene_bodies: Vec::new(),
            machine: None,
        };
        for level in &context.levels {
            match level.block {
                Block::Act(name) => {
                    let act = scope.find(name, Category::Act);
                    scope.bodies.splice(..0, act.into_iter().flat_map(Item::list_bodies));
                }
                Block::Scene(name) => {
                    scope.scene_bodies = continued_scenes(analysis.items(), name);
                    scope.bodies.splice(..0, scope.scene_bodies.clone());
                }
                Block::Component(name) => {
                    scope.scene_bodies =
                        Vec::from_iter(scope.component(name).map(|it| &it.body[..]));
                }
                Block::Machine(name) => scope.machine = scope.machine_named(name),
                _ => {}
            }
        }
        scope.add_imports();
        scope
    }

    /// Appends the files that `bodies` transitively import without an alias.
    fn add_imports(&mut self) {
        let (mut seen, mut next) = (FxHashSet::default(), 0);
        while let Some(&body) = self.bodies.get(next) {
            for item in body.iter().filter(|item| is_visible(item)) {
                if let ItemKind::Use { path_span, alias: None, .. } = &item.kind
                    && let Some(file) = self.files.imports.get(path_span)
                    && seen.insert(file)
                {
                    self.bodies.push(&self.files.items[file.0 as usize]);
                }
            }
            next += 1;
        }
    }

    /// Each alias, and the items of the file that it names.
    pub fn iterate_aliases(&self) -> impl Iterator<Item = (Name, &'a [Item])> {
        let files = self.files;
        self.items().filter_map(move |item| match &item.kind {
            ItemKind::Use { path_span, alias, .. } if item.span.file == FileId::default() => {
                Some(((*alias)?, &files.items[files.imports.get(path_span)?.0 as usize][..]))
            }
            _ => None,
        })
    }

    /// The declarations that may follow `alias.`.
    pub fn find_alias(&self, alias: &str) -> Option<Self> {
        let (_, items) = self.iterate_aliases().find(|(name, _)| name.symbol == *alias)?;
        let mut scope =
            Self { bodies: vec![items], scene_bodies: Vec::new(), machine: None, ..*self };
        scope.add_imports();
        Some(scope)
    }

    pub fn items(&self) -> impl Iterator<Item = &'a Item> {
        self.bodies.iter().copied().flatten().filter(|item| is_visible(item))
    }

    pub fn find(&self, name: &str, expected: Category) -> Option<&'a Item> {
        if let Some((alias, member)) = name.split_once('.') {
            return self.find_alias(alias)?.find(member, expected);
        }
        self.items().find(|item| {
            declared_by(item)
                .is_some_and(|(own, category, _)| category == expected && own.symbol == *name)
        })
    }

    pub fn component(&self, name: &str) -> Option<&'a Component> {
        match self.find(name, Category::Component).map(|item| &item.kind) {
            Some(ItemKind::Component(component)) => Some(component),
            _ => stdlib::iterate_components().find(|component| component.name.symbol == *name),
        }
    }

    pub fn machine_named(&self, name: &str) -> Option<&'a Machine> {
        let find_machine = |name: &str| match &self.find(name, Category::Machine)?.kind {
            ItemKind::Machine(machine) => Some(machine),
            _ => None,
        };
        // A constructed machine has the members of its operand. The chain may be cyclic.
        let chain = std::iter::successors(find_machine(name), |machine| {
            let ExprKind::Name(operand) = find_innermost_operand(machine)? else { return None };
            find_machine(operand.as_str())
        });
        chain.take(100).last()
    }

    /// The value of a `let` or a `var` as it is written.
    pub fn value(&self, name: &str) -> Option<&'a ExprKind> {
        self.items().find_map(|item| match &item.kind {
            ItemKind::Let(it) | ItemKind::Var(it) if it.name.symbol == *name => {
                Some(&it.value.kind)
            }
            _ => None,
        })
    }

    /// The words that the machine's variable at this path can be.
    pub fn choices(&self, path: &[&str]) -> Vec<Name> {
        let (machine, variable) = match *path {
            [machine, variable] => (self.machine_named(machine), variable),
            [alias, machine, variable] => {
                (self.machine_named(&format!("{alias}.{machine}")), variable)
            }
            [variable] => (self.machine, variable),
            _ => return Vec::new(),
        };
        machine.map_or(Vec::new(), |machine| words_of(machine, Some(variable)))
    }

    /// The named elements with which a path can start.
    pub fn elements(&self) -> Vec<&'a Element> {
        self.named_in(self.scene_bodies.clone())
    }

    pub fn children(&self, parent: &'a Element) -> Vec<&'a Element> {
        self.named_in(self.element_bodies(parent).collect())
    }

    /// The element at a path, whose first name may lie at any depth.
    pub fn element(&self, path: &[&str]) -> Option<&'a Element> {
        let is =
            |element: &Element, name: &str| element.name.is_some_and(|own| own.symbol == *name);
        let (first, rest) = path.split_first()?;
        let (mut found, mut seen, mut next) = (self.elements(), FxHashSet::default(), 0);
        while !is(found.get(next)?, first) {
            if seen.insert(found[next].kind.span) {
                found.extend(self.children(found[next]));
            }
            next += 1;
        }
        rest.iter().try_fold(found[next], |parent, name| {
            self.children(parent).into_iter().find(|child| is(child, name))
        })
    }

    fn element_bodies(&self, element: &'a Element) -> impl Iterator<Item = &'a [Item]> {
        let kind = element.kind.symbol.as_str();
        // Built-in kinds are by far the most common, and looking for a component is slow.
        let is_built_in = self.library.find_element(kind).is_some();
        let component = if is_built_in { None } else { self.component(kind) };
        [&element.body[..]].into_iter().chain(component.map(|component| &component.body[..]))
    }

    fn named_in(&self, mut pending: Vec<&'a [Item]>) -> Vec<&'a Element> {
        let (mut named, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(body) = pending.pop() {
            // A component may be recursive.
            for item in body.iter().filter(|item| seen.insert(item.span)) {
                match &item.kind {
                    ItemKind::Element(element) if element.name.is_some() => named.push(element),
                    ItemKind::Element(element) => pending.extend(self.element_bodies(element)),
                    ItemKind::For { .. } | ItemKind::If(_) => pending.extend(item.list_bodies()),
                    _ => {}
                }
            }
        }
        named
    }
}

fn is_visible(item: &Item) -> bool {
    !item.is_private || item.span.file == FileId::default()
}

/// A file's scenes in order, with the name of the one that each continues.
pub fn list_scenes(
    file: &[Item],
) -> impl DoubleEndedIterator<Item = (Name, Option<Name>, &[Item])> {
    let entries = file.iter().flat_map(|item| match &item.kind {
        ItemKind::Act { body, .. } => body,
        _ => std::slice::from_ref(item),
    });
    entries.filter_map(|item| match &item.kind {
        ItemKind::Scene { name, continues, body } => Some((*name, *continues, &body[..])),
        _ => None,
    })
}

fn continued_scenes<'a>(file: &'a [Item], name: &str) -> Vec<&'a [Item]> {
    let mut expected = Some(Symbol::new(name));
    let line = list_scenes(file).rev().filter_map(|(name, continues, body)| {
        expected.filter(|&expected| expected == name.symbol)?;
        expected = continues.map(|earlier| earlier.symbol);
        Some(body)
    });
    line.collect()
}

/// The `x` of `machine name = f(g(x))`.
fn find_innermost_operand(machine: &Machine) -> Option<&ExprKind> {
    let mut operand = &machine.construction.as_ref()?.kind;
    while let ExprKind::Call(_, arguments) = operand {
        operand = &arguments.first()?.kind;
    }
    Some(operand)
}

/// A machine's variables, definitions and events, each with the span of its declaration.
pub fn list_members(machine: &Machine) -> Vec<(&'static str, Category, Span)> {
    let mut members = Vec::new();
    let named = |name: &Name, category| (name.symbol.as_str(), category, name.span);
    if let Some(construction) = &machine.construction {
        members.push(("state", Category::Variable, construction.span));
        members.push(("accepting", Category::Constant, construction.span));
        if let Some(ExprKind::Text(parts)) = find_innermost_operand(machine)
            && let [TextPart::Literal(pattern)] = &parts[..]
        {
            let letters = pattern.matches(char::is_alphabetic).map(|it| Symbol::new(it).as_str());
            members.extend(letters.map(|letter| (letter, Category::Event, construction.span)));
        }
    }
    for item in &machine.body {
        let state = ("state", Category::Variable, item.span);
        match &item.kind {
            Entry::Var { name, .. } => members.push(named(name, Category::Variable)),
            Entry::Let(binding) => members.push(named(&binding.name, Category::Constant)),
            Entry::Event(event) => members.push(named(&event.name, Category::Event)),
            Entry::States(_) => members.push(state),
            Entry::Accept(_) => members.push(("accepting", Category::Constant, item.span)),
            Entry::Table { events, .. } => {
                members
                    .extend(events.iter().map(|name| named(name, Category::Event)).chain([state]));
            }
            Entry::Arrow(arrow) => members.push(match &arrow.trigger {
                Trigger::On(name) => named(name, Category::Event),
                Trigger::After(_) => {
                    let name = Symbol::new(&format!("leave_{}", arrow.from.symbol));
                    (name.as_str(), Category::Event, item.span)
                }
            }),
            Entry::Rule { .. }
            | Entry::Final(_)
            | Entry::Nondeterministic
            | Entry::Internal(_)
            | Entry::StateSettings { .. } => {}
        }
    }
    // An empty move is not an event.
    members.retain(|(name, ..)| !name.is_empty());
    members
}

/// The words of one of a machine's variables, or of all.
pub fn words_of(machine: &Machine, variable: Option<&str>) -> Vec<Name> {
    let is_selected = |name: &str| variable.is_none_or(|variable| variable == name);
    let mut words = Vec::new();
    for item in &machine.body {
        match &item.kind {
            Entry::Var { name, domain, .. } if is_selected(name.symbol.as_str()) => {
                let mut domain = domain;
                while let Domain::Array { item, .. } | Domain::List { item, .. } = domain {
                    domain = item;
                }
                if let Domain::Choices(names) = domain {
                    words.extend(names);
                }
            }
            Entry::States(nodes) if is_selected("state") => {
                let mut pending = Vec::from_iter(nodes.iter().rev());
                while let Some(node) = pending.pop() {
                    words.push(node.name);
                    pending.extend(node.children.iter().rev());
                }
            }
            Entry::Table { rows, .. } if is_selected("state") => {
                words.extend(rows.iter().map(|row| row.state));
            }
            _ => {}
        }
    }
    words
}
