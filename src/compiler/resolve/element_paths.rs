//! Resolves paths that refer to elements, such as `chart.bar[i].top`.

use super::Resolver;
use super::element_index::{ElementTable, NamedElement};
use super::names::Expectation;
use super::places::{Accessor, split_path};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::base::text_style::SpanStyle;
use crate::base::theme::THEME_NAMES;
use crate::builtins;
use crate::compiler::declarations::Resolution;
use crate::compiler::index::Target;
use crate::compiler::ir;
use crate::schema::{self, PropertyType};
use crate::syntax::tree::{Expr, ExprKind, Item, Name};
use crate::value::address::Path;
use crate::vm::bytecode::Dependency;

/// What the first name of a path resolves to.
#[derive(Default)]
struct PathRoot<'a> {
    /// The index in `FunctionStack::element_scopes` that the path is relative to. `None` is the
    /// stage.
    element_scope: Option<usize>,
    /// The names of the ancestors that the path omits.
    ancestors: Vec<Symbol>,
    /// Empty if they are unknown until run time.
    elements: Vec<NamedElement<'a>>,
}

impl<'a> Resolver<'a> {
    /// The tables of the enclosing bodies, innermost first, with their element scope indices.
    fn get_enclosing_tables(&mut self) -> Vec<(Option<usize>, ElementTable<'a>)> {
        let scopes = self.stack.element_scopes.iter().enumerate().rev();
        scopes
            .map(|(index, it)| (Some(index), self.elements.get_table(it.items, self.scope)))
            .collect()
    }

    pub(super) fn collect_element_names(&mut self) -> Vec<&'static str> {
        let mut tables = self.elements.get_scene_tables(self.scope);
        tables.extend(self.get_enclosing_tables().into_iter().map(|(_, table)| table));
        tables.iter().flat_map(|table| table.keys()).map(|name| name.as_str()).collect()
    }

    pub(super) fn is_element_name(&mut self, symbol: Symbol) -> bool {
        self.find_element(symbol, 0).is_some()
    }

    /// Prefers the innermost match whose loop depth is `key_count`, which distinguishes `bar`, in
    /// the current iteration, from `bar[i - 1]`.
    fn find_element(&mut self, symbol: Symbol, key_count: usize) -> Option<PathRoot<'a>> {
        let enclosing = self.get_enclosing_tables().into_iter();
        let scene_tables = self.elements.iterate_scene_tables(self.scope, symbol);
        let tables = enclosing.chain(scene_tables.map(|table| (None, table)));
        let mut matches = tables.filter_map(|(index, it)| Some((index, it.get(&symbol)?.clone())));
        let is_exact = |(_, elements): &(_, Vec<NamedElement>)| {
            elements.iter().any(|element| element.loop_depth == key_count)
        };
        let first = matches.next()?;
        let (element_scope, elements) =
            if is_exact(&first) { first } else { matches.find(is_exact).unwrap_or(first) };
        Some(PathRoot { element_scope, ancestors: Vec::new(), elements })
    }

    /// Returns `None` if `name` does not refer to an element here.
    fn resolve_path_root(
        &mut self,
        name: Name,
        accessors: &[Accessor],
        expected: &Expectation,
    ) -> Option<PathRoot<'a>> {
        if self.stack.has_local(name.symbol) {
            return None;
        }
        let resolution = self.lookup(name).map(|(resolution, _)| resolution);
        let expects_element = matches!(expected, Expectation::Element);
        let may_be_element = match expected {
            Expectation::Element => true,
            _ if name.symbol == *"stage" => false,
            Expectation::Type(value_type) if value_type.accepts_element() => true,
            _ if !accessors.is_empty() => true,
            _ if resolution.is_some() => false,
            Expectation::Any if self.is_element_name(name.symbol) => !self.is_reserved(name.symbol),
            _ => !self.is_predefined(name.symbol),
        };
        if !may_be_element {
            return None;
        }
        let keys = accessors.iter().take_while(|accessor| matches!(accessor, Accessor::Index(_)));
        let root = self.find_element(name.symbol, keys.count());
        match resolution {
            Some(resolution) if !expects_element => {
                return root.filter(|root| {
                    self.shadows_declaration(&root.elements, resolution, name, accessors, expected)
                });
            }
            _ if root.is_some() || resolution.is_some() => return root,
            _ => {}
        }
        if let Some((ancestors, elements)) = self.elements.find_descendant(self.scope, name.symbol)
        {
            return Some(PathRoot { element_scope: None, ancestors, elements });
        }
        // A proc outside any scene acts on the elements of whichever scene calls it.
        let is_outside_scene = self.declarations.scopes[self.scope].scene.is_none();
        (expects_element && is_outside_scene && self.stack.is_in_script()).then(PathRoot::default)
    }

    /// Whether `symbol` alone keeps its meaning although an element has that name. It does not if it
    /// is only an option of some property, or a function other than those of numbers.
    pub(super) fn is_reserved(&self, symbol: Symbol) -> bool {
        let text = symbol.as_str();
        let is_weak = !self.declarations.words.contains_key(&symbol)
            && match builtins::find(text) {
                Some(_) => builtins::NUMBERS.iter().all(|builtin| builtin.name != text),
                None => self.library.is_plain_option(text),
            };
        !is_weak && self.is_predefined(symbol)
    }

    /// Whether `symbol` is a built-in or a word.
    fn is_predefined(&self, symbol: Symbol) -> bool {
        let text = symbol.as_str();
        builtins::find(text).is_some()
            || self.is_word(symbol)
                && (!THEME_NAMES.contains(&text) || self.declarations.words.contains_key(&symbol))
            || builtins::special_form_names().any(|form| form == text)
                && !matches!(text, "act" | "scene" | "narration" | "theme")
    }

    /// Whether `name`, which both `elements` and a declaration have, refers to the elements.
    /// It does in a script or after their end, if only an element can satisfy the use.
    fn shadows_declaration(
        &mut self,
        elements: &[NamedElement<'a>],
        resolution: Resolution,
        name: Name,
        accessors: &[Accessor],
        expected: &Expectation,
    ) -> bool {
        let is_earlier = |element: &NamedElement| {
            let end = element.syntax.body.last().map_or(element.name.span, |last| last.span).end;
            element.name.span.file != name.span.file || end <= name.span.start
        };
        if !self.stack.is_in_script() && !elements.iter().any(is_earlier) {
            return false;
        }
        let scope = &self.declarations.scopes[self.scope];
        let is_outer = scope.scene.is_none() || !scope.names.contains_key(&name.symbol);
        let first_field = accessors.iter().find(|accessor| matches!(accessor, Accessor::Field(_)));
        let Some(&Accessor::Field(field)) = first_field else {
            return is_outer && matches!(expected, Expectation::Type(it) if it.accepts_element());
        };
        if let Resolution::Machine(id) = resolution {
            return !self.declarations.has_member_or_event(id, field.symbol);
        }
        schema::anchor_direction(field.symbol.as_str()).is_some()
            || is_outer && matches!(field.symbol.as_str(), "size" | "at")
            || !self.elements.find_children(elements, field.symbol).is_empty()
    }

    /// Returns `None` unless `expr` is the path of an element or of one of its fields.
    pub(super) fn resolve_element_path(
        &mut self,
        expr: &Expr,
        expected: &Expectation,
    ) -> Option<ir::Expr> {
        let (name, accessors) = split_path(expr)?;
        let PathRoot { element_scope, ancestors: mut names, mut elements } =
            self.resolve_path_root(name, &accessors, expected)?;
        let base = match element_scope {
            Some(index) => ir::ExprKind::Local(self.stack.use_scope_address(index)).at(name.span),
            None => ir::Expr::constant(Path::default(), name.span),
        };
        names.push(name.symbol);
        let mut path = ir::ExprKind::Descendant(Box::new(base), names).at(name.span);
        self.index_elements(name, &elements, true);
        for accessor in accessors {
            path = match accessor {
                Accessor::Index(key) => {
                    ir::ExprKind::Index(Box::new([path, self.resolve_expr(key)])).at(key.span)
                }
                Accessor::Field(field) => {
                    let children = self.elements.find_children(&elements, field.symbol);
                    let is_child = !children.is_empty() || matches!(expected, Expectation::Element);
                    if children.is_empty()
                        && (is_child || !self.library.is_readable(field.symbol.as_str()))
                    {
                        self.report_unknown_child(&elements, field, is_child);
                    }
                    self.index_elements(field, &children, is_child && elements.is_empty());
                    elements = children;
                    if is_child {
                        ir::ExprKind::Descendant(Box::new(path), vec![field.symbol]).at(field.span)
                    } else {
                        self.stack.add_dependency(Dependency::Elements, field.span);
                        ir::ExprKind::Field(Box::new(path), field.symbol).at(field.span)
                    }
                }
            };
        }
        Some(path)
    }

    fn index_elements(&mut self, name: Name, elements: &[NamedElement], may_be_dynamic: bool) {
        match elements.first() {
            Some(first) => self.reporter.index_use(name.span, first.name.span),
            None if may_be_dynamic => self.reporter.index_reference(name.span, Target::AnyElement),
            None => {}
        }
    }

    /// Indexes the elements of a body that share a name as one declaration, as paths treat them.
    pub(super) fn index_element_names(&mut self, items: &'a [Item]) {
        for elements in self.elements.get_table(items, self.scope).values() {
            elements.iter().for_each(|element| self.index_elements(element.name, elements, false));
        }
    }

    fn report_unknown_child(
        &mut self,
        parents: &[NamedElement<'a>],
        name: Name,
        must_be_child: bool,
    ) {
        // A text's content may be computed, so any `\part` of that name may end up in it.
        let is_part_name = || {
            let command = SpanStyle::Part(name.symbol).to_command();
            self.files.sources.iter().any(|(_, source)| source.text.contains(&command))
        };
        let has_static_children = |parent: &NamedElement| {
            self.elements.find_component(parent.syntax, parent.scope).is_some()
                || self.library.find_element(parent.syntax.kind.symbol.as_str()).is_some_and(
                    |kind| {
                        !(kind.capabilities.generates_children
                            || kind.capabilities.has_text_parts && is_part_name())
                    },
                )
        };
        if parents.is_empty() || !parents.iter().all(has_static_children) {
            return;
        }
        let mut candidates = Vec::new();
        for parent in parents {
            for table in self.elements.get_child_tables(parent.syntax, parent.scope) {
                candidates.extend(table.keys().map(|name| name.as_str()));
            }
        }
        if !must_be_child {
            candidates.extend(["size", "at"].iter().chain(&schema::ANCHORS));
        }
        let help = match candidates.is_empty() {
            true => "it has no named children".into(),
            false => format!("use {}", format_alternatives(&candidates)),
        };
        let message = format!("`{}` has no `{}`", parents[0].name.symbol, name.symbol);
        let error =
            Diagnostic::error(DiagnosticCode::UnknownName, message).at(name.span).help(help);
        self.reporter.report(error.suggest(name.symbol.as_str(), candidates));
    }

    /// The elements that `path` may refer to. Empty if they are unknown until run time.
    pub(super) fn find_elements_at(&mut self, path: &Expr) -> Vec<NamedElement<'a>> {
        let Some((name, accessors)) = split_path(path) else { return Vec::new() };
        let root = self.resolve_path_root(name, &accessors, &Expectation::Element);
        accessors.iter().fold(
            root.unwrap_or_default().elements,
            |elements, accessor| match accessor {
                Accessor::Field(field) => self.elements.find_children(&elements, field.symbol),
                Accessor::Index(_) => elements,
            },
        )
    }

    /// The type of the property `name` of the element at `path`, if it is statically known.
    /// Reports a property that the element lacks.
    pub(super) fn resolve_tweened_property(
        &mut self,
        path: &Expr,
        name: Name,
    ) -> Option<PropertyType> {
        let mut candidates = Vec::new();
        for element in self.find_elements_at(path) {
            let kind = match self.elements.find_component(element.syntax, element.scope) {
                Some(component) => {
                    let parameters = component.syntax.parameters.iter().map(|it| it.name);
                    if let Some(parameter) = parameters.clone().find(|it| it.symbol == name.symbol)
                    {
                        self.reporter.index_use(name.span, parameter.span);
                        return None;
                    }
                    candidates.extend(parameters.map(|parameter| parameter.symbol.as_str()));
                    self.get_instance_kind(component.syntax)
                }
                None => self.library.find_element(element.syntax.kind.symbol.as_str())?,
            };
            if let Some(property) = kind.find_property(name.symbol.as_str()) {
                self.reporter.index_reference(name.span, Target::Property(property));
                return Some(property.value_type);
            }
            candidates.extend(kind.properties().map(|property| property.name()));
        }
        if !candidates.is_empty() {
            let owner = match &path.kind {
                ExprKind::Name(symbol) => format!("`{symbol}`"),
                _ => "this element".into(),
            };
            let error = Diagnostic::error(
                DiagnosticCode::UnknownName,
                format!("{owner} has no property `{}`", name.symbol),
            );
            let error =
                error.at(name.span).help(format!("use {}", format_alternatives(&candidates)));
            self.reporter.report(error.suggest(name.symbol.as_str(), candidates));
        }
        None
    }
}
