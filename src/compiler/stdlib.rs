//! The standard library: the components and functions that `src/stdlib` declares.

use std::sync::LazyLock;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::{FileId, STDLIB_SOURCE};
use crate::builtins::Builtin;
use crate::syntax;
use crate::syntax::tree::{Component, Element, Item, ItemKind, Name};

/// `fail(message, help)` raises an error. Only the standard library can call it.
pub(super) static FAIL: Builtin = Builtin::new("fail", &["message", "help"], "", |_, arguments| {
    let (message, help) = (arguments[0].as_text()?, arguments[1].as_text()?);
    Err(Diagnostic::error(DiagnosticCode::InvalidValue, message.source(0)).help(help.source(0)))
});

/// Parses the library on the first call.
pub fn get_items() -> &'static [Item] {
    static ITEMS: LazyLock<Vec<Item>> =
        LazyLock::new(|| syntax::parse(FileId::STDLIB, &STDLIB_SOURCE.text).items);
    &ITEMS
}

/// The names of the public components, found without parsing.
pub fn get_names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| scan_names("component "));
    &NAMES
}

/// The names of the public functions, found without parsing.
pub fn get_function_names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| scan_names("fn "));
    &NAMES
}

/// The names of the components' parameters, found without parsing. Each has a line of its own.
pub fn iterate_parameter_names() -> impl Iterator<Item = &'static str> {
    let components = STDLIB_SOURCE.text.split("\ncomponent ").skip(1);
    let lines = components.flat_map(|it| it.lines().skip(1).take_while(|it| !it.starts_with(')')));
    lines.filter_map(|line| line.split_whitespace().next())
}

fn scan_names(prefix: &str) -> Vec<&'static str> {
    let lines = STDLIB_SOURCE.text.lines();
    lines.filter_map(|line| line.strip_prefix(prefix)?.split('(').next()).collect()
}

/// The names of the public functions, with their spans.
pub fn iterate_functions() -> impl Iterator<Item = Name> {
    get_items().iter().filter_map(|item| match &item.kind {
        ItemKind::Fn(function) if !item.is_private => Some(function.name),
        _ => None,
    })
}

pub fn iterate_components() -> impl Iterator<Item = &'static Component> {
    get_items().iter().filter_map(|item| match &item.kind {
        ItemKind::Component(component) if !item.is_private => Some(component),
        _ => None,
    })
}

/// The element that is the whole body of a library `component`. An instance is that element and
/// not a group around it, so that it is drawn, morphed and inspected like a built-in one.
pub fn find_root_element(component: &Component) -> Option<&Element> {
    match &component.body[..] {
        [Item { kind: ItemKind::Element(root), span, .. }] if span.is_in_stdlib() => Some(root),
        _ => None,
    }
}
