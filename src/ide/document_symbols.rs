//! The hierarchy of a file's declarations.

use super::Category;
use crate::base::source::Span;
use crate::syntax::tree::{Item, ItemKind, MachineItem, MachineItemKind, Name};

pub struct DocumentSymbol {
    pub name: Name,
    pub category: Category,
    /// The keyword that declares it, or an element's kind.
    pub keyword: &'static str,
    pub span: Span,
    pub children: Vec<DocumentSymbol>,
}

/// The declarations and named elements, looking through loops, branches and unnamed elements.
pub fn document_symbols(items: &[Item]) -> Vec<DocumentSymbol> {
    let mut symbols = Vec::new();
    for item in items {
        let inner = item.list_bodies().into_iter().flat_map(document_symbols);
        let children = match &item.kind {
            ItemKind::Machine(machine) => {
                machine.body.iter().filter_map(machine_member_symbol).collect()
            }
            _ => inner.collect(),
        };
        match declared_by(item) {
            Some((name, category, keyword)) => {
                symbols.push(DocumentSymbol { name, category, keyword, span: item.span, children });
            }
            None => symbols.extend(children),
        }
    }
    symbols
}

pub(super) fn declared_by(item: &Item) -> Option<(Name, Category, &'static str)> {
    Some(match &item.kind {
        ItemKind::Let(binding) => (binding.name, Category::Constant, "let"),
        ItemKind::Var(binding) => (binding.name, Category::Variable, "var"),
        ItemKind::Fn(function) => (function.name, Category::Function, "fn"),
        ItemKind::Proc(function) => (function.name, Category::Function, "proc"),
        ItemKind::Component(component) => (component.name, Category::Component, "component"),
        ItemKind::Motion(motion) => (motion.name, Category::Motion, "motion"),
        ItemKind::Machine(machine) => (machine.name, Category::Machine, "machine"),
        ItemKind::Act { name, .. } => (*name, Category::Act, "act"),
        ItemKind::Scene { name, .. } => (*name, Category::Scene, "scene"),
        ItemKind::Element(element) => {
            (element.name?, Category::Element, element.kind.symbol.as_str())
        }
        _ => return None,
    })
}

fn machine_member_symbol(item: &MachineItem) -> Option<DocumentSymbol> {
    let (name, category, keyword) = match &item.kind {
        MachineItemKind::Var { name, .. } => (*name, Category::Variable, "var"),
        MachineItemKind::Let(binding) => (binding.name, Category::Constant, "let"),
        MachineItemKind::Event(event) => (event.name, Category::Event, "event"),
        MachineItemKind::Rule { name, .. } => (*name, Category::Property, "rule"),
        _ => return None,
    };
    Some(DocumentSymbol { name, category, keyword, span: item.span, children: Vec::new() })
}
