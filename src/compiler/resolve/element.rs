//! Resolves an element or a component instance in a picture.

use super::lets::BodyBuilder;
use super::properties::collect_properties;
use super::{Resolver, hints};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::hash;
use crate::compiler::declarations::Resolution;
use crate::compiler::index::Target;
use crate::compiler::ir::{self, Block};
use crate::compiler::stdlib;
use crate::schema::{DefaultValue, ElementKind};
use crate::syntax::tree::{Element, ItemKind, Property};
use crate::vm::bytecode::{DrawRequest, ElementSite};

impl<'a> Resolver<'a> {
    pub(super) fn resolve_element(&mut self, element: &'a Element) -> Block {
        let (kind_name, span) = (element.kind.symbol.as_str(), element.kind.span);
        let mut body = self.begin_body(&element.body);
        let properties = collect_properties(&element.body);
        let mut has_children = properties.len() < element.body.len();
        // One statement for each item, and the requests that open and close the element.
        body.block.0.reserve_exact(element.body.len() + 3);
        if let Some(alias) = element.alias {
            self.resolve_alias(alias);
        }
        match (self.lookup(element.kind), self.library.find_element(kind_name)) {
            _ if let Some(component) = self.elements.find_component(element, self.scope) => {
                self.reporter.index_use(span, component.syntax.name.span);
                let kind = self.get_instance_kind(component.syntax);
                push_open_element(element, kind, &mut body.block);
                self.resolve_instance(component, element, properties, &mut body);
                has_children &= !component.has_slot;
            }
            (_, Some(kind)) => {
                self.reporter.index_reference(span, Target::Kind(kind));
                push_open_element(element, kind, &mut body.block);
                let owner = format_args!("`{kind_name}`");
                self.resolve_element_properties(
                    kind,
                    &owner,
                    &properties,
                    DrawRequest::Set,
                    &mut body,
                );
                self.check_required_properties(kind, element, &properties);
                if has_children {
                    body.block.push_draw(DrawRequest::Children, [], span);
                }
            }
            (Some((Resolution::Broken, _)), _) => {}
            _ => self.report_unknown_kind(element),
        }
        if has_children {
            self.resolve_element_children(element, &mut body);
        }
        body.block.push_draw(DrawRequest::Close, [], span);
        body.block
    }

    pub(super) fn resolve_element_children(
        &mut self,
        element: &'a Element,
        body: &mut BodyBuilder<'a>,
    ) {
        match element.name {
            Some(_) => self.resolve_element_scope(&element.body, element.kind.span, body),
            None => self.resolve_children(&element.body, body),
        }
    }

    fn check_required_properties(
        &mut self,
        kind: ElementKind,
        element: &Element,
        properties: &[&Property],
    ) {
        let is_unknown =
            |property: &&Property| kind.find_property(property.name.symbol.as_str()).is_none();
        for required in kind.own_properties().filter(|info| info.default == DefaultValue::Required)
        {
            let name = required.name();
            if properties.iter().all(|property| property.name.symbol != *name)
                && !properties.iter().any(is_unknown)
                && !has_syntax_error(element)
            {
                let message = format!("`{}` needs `{name}`", kind.name());
                let help = format!("add `{name}: …`, {}", required.value_type.describe());
                self.reporter.report_error(
                    DiagnosticCode::MissingProperty,
                    element.kind.span,
                    message,
                    help,
                );
            }
        }
    }

    fn report_unknown_kind(&mut self, element: &Element) {
        if self.declarations.is_incomplete {
            return;
        }
        if let Some(error) = self.explain_missing_import(element.kind) {
            return self.reporter.report(error);
        }
        let (name, span) = (element.kind.symbol.as_str(), element.kind.span);
        let components = self
            .declarations
            .visible_names(self.scope)
            .filter(|(_, resolution)| matches!(resolution, Resolution::Component(_)));
        let candidates = self
            .library
            .elements
            .iter()
            .map(|kind| kind.name())
            .chain(stdlib::get_names().iter().copied())
            .chain(components.map(|(name, _)| name));
        let error = Diagnostic::error(
            DiagnosticCode::UnknownName,
            format!("there is no element or component `{name}`"),
        )
        .at(span)
        .help(format!(
            "use a kind such as `rect` or `text`, or declare `component {name}() {{ … }}`"
        ))
        .suggest(name, candidates);
        self.reporter.report(match self.library.find_by_alias(name) {
            Some(kind) if error.fix.is_none() => {
                hints::suggest_replacement(error, span, kind.name())
            }
            _ => error,
        });
    }
}

fn push_open_element(element: &Element, kind: ElementKind, block: &mut Block) {
    let span = element.kind.span.to(element.name.unwrap_or(element.kind).span);
    let instance_hash = match element.name {
        Some(name) => hash::hash_str(name.symbol.as_str()),
        None => hash::combine(span.file.0.into(), span.start.into()),
    };
    let identity = hash::combine(hash::hash_str(element.kind.symbol.as_str()), instance_hash);
    let site = ElementSite { kind, name: element.name.map(|name| name.symbol), identity, span };
    block.push(ir::StatementKind::OpenElement(site), span);
}

pub fn has_syntax_error(element: &Element) -> bool {
    element.body.iter().any(|item| matches!(item.kind, ItemKind::Broken(_)))
}
