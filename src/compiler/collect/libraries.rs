//! Collects imports, `private` declarations, `children {}` slots and the standard library.

use super::{Collector, Container};
use crate::base::diagnostic::DiagnosticCode;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::compiler::declarations::{Import, Resolution, Scope, ScopeId};
use crate::compiler::stdlib;
use crate::syntax::tree::{Element, Item, ItemKind, Name};
use crate::syntax::walk::iterate_items;

/// The name of a component's hidden parameter, which no source can spell.
pub const SLOT_PARAMETER: &str = "children {}";

impl Collector<'_, '_> {
    pub(super) fn declare_import(
        &mut self,
        scope: ScopeId,
        path_span: Span,
        alias: Option<Name>,
        is_private: bool,
    ) {
        let file = self.parsed.imports.get(&path_span).map(|file| file.0 as usize);
        self.output.is_incomplete |= file.is_none();
        match (alias, file) {
            (Some(alias), _) => {
                self.declare(scope, alias, file.map_or(Resolution::Broken, Resolution::Alias));
                self.output.scopes[scope].private_names.insert(alias.symbol);
            }
            (None, Some(file)) => {
                self.output.scopes[scope].imports.push(Import { file, is_private })
            }
            (None, None) => {}
        }
    }

    /// Hides the names that `item` added to `scope`, which had `name_count` names before it.
    pub(super) fn mark_private(&mut self, item: &Item, scope: ScopeId, name_count: usize) {
        if let ItemKind::Choices(_) | ItemKind::Languages(_) = item.kind {
            let message = "words and languages cannot be `private`, since all files share them";
            let help = "remove `private`";
            self.reporter.report_error(DiagnosticCode::Semantic, item.span, message, help);
        }
        let Scope { names, private_names, .. } = &mut self.output.scopes[scope];
        private_names.extend(names[name_count..].keys());
    }

    /// Declares the standard library, unless the files cannot refer to it.
    pub(super) fn declare_stdlib(&mut self) {
        let mut elements = self.parsed.items.iter().flat_map(|items| iterate_elements(items));
        // A substring search is much faster than a walk over every expression.
        let is_mentioned =
            |name: &&str| self.parsed.sources.iter().any(|(_, source)| source.text.contains(name));
        if elements.any(|element| stdlib::get_names().contains(&element.kind.symbol.as_str()))
            || stdlib::get_function_names().iter().any(is_mentioned)
        {
            let scope = self.output.scopes.len();
            self.output.scopes.push(Scope::default());
            self.output.stdlib_scope = Some(scope);
            self.declare_items(stdlib::get_items(), scope, Container::ImportedFile);
        }
    }

    /// Runs after all declarations, because a component called `children` takes precedence.
    pub(super) fn find_children_slots(&mut self) {
        let output = &mut self.output;
        for index in 0..output.components.len() {
            let component = &output.components[index];
            let mut elements = iterate_elements(&component.syntax.body);
            if elements.any(|element| output.is_slot(component.scope, element)) {
                let signature = &mut output.signatures[component.function.0 as usize];
                signature.parameters.push(Symbol::new(SLOT_PARAMETER));
                output.components[index].has_slot = true;
            }
        }
    }
}

fn iterate_elements(items: &[Item]) -> impl Iterator<Item = &Element> {
    iterate_items(items).filter_map(|item| match &item.kind {
        ItemKind::Element(element) => Some(element),
        _ => None,
    })
}
