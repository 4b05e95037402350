//! Resolves the properties of elements, motions and settings.

use std::fmt::Display;

use super::lets::BodyBuilder;
use super::locals::Role;
use super::names::Expectation;
use super::{Resolver, hints};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::suggest::format_alternatives;
use crate::compiler::SymbolMap;
use crate::compiler::formulas::check_formulas;
use crate::compiler::index::Target;
use crate::compiler::ir::{self, Block, Signature};
use crate::compiler::reporter::Reporter;
use crate::schema::settings::StageSettings;
use crate::schema::{self, ElementKind, PropertyInfo, PropertySpans, PropertyType};
use crate::syntax::tree::{Expr, ExprKind, Item, ItemKind, Motion, Parameter, Property, Unit};
use crate::value::Value;
use crate::vm::bytecode::{Dependency, DrawRequest};
use crate::vm::motion::{KeyDescriptor, MotionDescriptor};

impl<'a> Resolver<'a> {
    /// Appends a `request` for each property. `owner` describes the element in errors.
    pub(super) fn resolve_element_properties(
        &mut self,
        kind: ElementKind,
        owner: &dyn Display,
        properties: &[&Property],
        request: fn(&'static PropertyInfo) -> DrawRequest,
        body: &mut BodyBuilder<'a>,
    ) {
        check_duplicate_properties(properties, self.reporter);
        for &property @ Property { value, condition, .. } in properties {
            let Some(info) = find_property(property, || kind.properties(), owner, self.reporter)
            else {
                continue;
            };
            [value].into_iter().chain(condition).for_each(|expr| self.hoist_lets(expr, body));
            // In source code, backticks are not maths.
            if !kind.capabilities.highlights_code {
                check_formulas(
                    value,
                    info.is_latex,
                    &self.files.sources,
                    &self.declarations.macros,
                    self.reporter,
                );
            }
            let checkpoint = self.reporter.checkpoint();
            let resolved = self.resolve_property_value(info, value);
            let errors = self.reporter.diagnostics_since(checkpoint);
            hints::explain_property_errors(errors, info, value, &self.unresolved_names);
            body.block.push_draw(request(info), [resolved], value.span);
            match condition {
                Some(condition) if info.value_type == PropertyType::Motion => {
                    self.resolve_motion_condition(condition, &mut body.block);
                }
                _ => check_no_condition(property, self.reporter),
            }
        }
    }

    fn resolve_property_value(&mut self, info: &PropertyInfo, value: &Expr) -> ir::Expr {
        self.mark_property_texts(info, value);
        match value.kind {
            _ if info.value_type == PropertyType::Variable => {
                self.resolve_reference(value, "set by the viewer")
            }
            ExprKind::RawText { .. } if info.is_latex => self.resolve_text(value, None, true),
            ExprKind::Name(word)
                if info.accepts_bare_word
                    && !self.stack.has_local(word)
                    && self.declarations.lookup(self.scope, word).is_none() =>
            {
                ir::Expr::constant(Value::Word(word), value.span)
            }
            _ => self.resolve_as(value, &Expectation::Type(info.value_type)),
        }
    }

    /// The condition of `motion: … while`.
    fn resolve_motion_condition(&mut self, condition: &Expr, block: &mut Block) {
        self.stack.add_dependency(Dependency::GatedMotion, condition.span);
        let start = self.stack.current().dependencies.len();
        block.push_draw(DrawRequest::Gate, [self.resolve_expr(condition)], condition.span);
        let dependencies = &self.stack.current().dependencies[start..];
        if dependencies.iter().any(|(dependency, _)| *dependency == Dependency::Time) {
            let message = "the condition of a motion cannot read `time`";
            let help = "let the script set a `var` at that moment, and test that";
            self.reporter.report_error(DiagnosticCode::Semantic, condition.span, message, help);
        }
    }

    /// Checks `properties` against `table`, and appends their values to `values`.
    fn resolve_property_list(
        &mut self,
        properties: &[&Property],
        table: &'static [PropertyInfo],
        owner: &str,
        values: &mut Vec<ir::Expr>,
    ) -> PropertySpans {
        check_duplicate_properties(properties, self.reporter);
        let mut spans = PropertySpans::new();
        for property in properties {
            check_no_condition(property, self.reporter);
            if let Some(info) = find_property(property, || table.iter(), &owner, self.reporter) {
                self.mark_property_texts(info, &property.value);
                values.push(match info.id == StageSettings::voice.id() {
                    true => self.resolve_per_language(&property.value),
                    false => self.resolve_as(&property.value, &Expectation::Type(info.value_type)),
                });
                spans.push((info, property.value.span));
            }
        }
        spans
    }

    /// Constant properties, whose values may read `parameters`.
    pub(super) fn resolve_settings(
        &mut self,
        parameters: &[Parameter],
        properties: &[&Property],
        table: &'static [PropertyInfo],
        owner: &str,
    ) -> ir::Settings {
        let mut settings = ir::Settings::default();
        if let Some(first) = properties.first() {
            let id = self.add_function(Signature::anonymous(Span::default(), parameters));
            settings.values = Some(id);
            self.define_function(id, Role::Pure, |this, _| {
                this.declare_parameters(parameters);
                let mut values = Vec::new();
                settings.properties =
                    this.resolve_property_list(properties, table, owner, &mut values);
                ir::ExprKind::List(values).at(first.name.span)
            });
        }
        settings
    }

    pub(super) fn resolve_motion(&mut self, motion: &Motion) -> ir::Expr {
        self.declare_parameters(&motion.parameters);
        let (mut operands, properties) = (Vec::new(), Vec::from_iter(&motion.properties));
        let properties =
            self.resolve_property_list(&properties, schema::MOTION, "a motion", &mut operands);
        let keys = Vec::from_iter(motion.keys.iter().map(|key| {
            let is_fraction = has_unit(&key.at, Unit::Percent) && !has_unit(&key.at, Unit::Time);
            let expected =
                if is_fraction { Expectation::Any } else { Expectation::Type(PropertyType::Time) };
            operands.push(self.resolve_as(&key.at, &expected));
            let properties = Vec::from_iter(&key.properties);
            let properties =
                self.resolve_property_list(&properties, schema::MOTION_KEY, "a key", &mut operands);
            KeyDescriptor { is_fraction, properties, span: key.span }
        }));
        ir::ExprKind::Motion(Box::new(MotionDescriptor { properties, keys }), operands)
            .at(motion.name.span)
    }
}

pub fn collect_properties(items: &[Item]) -> Vec<&Property> {
    let properties = items.iter().filter_map(|item| match &item.kind {
        ItemKind::Property(property) => Some(property),
        _ => None,
    });
    properties.collect()
}

/// Finds the declaration of `property` in `list_declared()`, or reports that `owner` lacks it.
fn find_property<I: Iterator<Item = &'static PropertyInfo>>(
    property: &Property,
    list_declared: impl Fn() -> I,
    owner: &dyn Display,
    reporter: &mut Reporter,
) -> Option<&'static PropertyInfo> {
    let (name, span) = (property.name.symbol.as_str(), property.name.span);
    if let Some(info) = list_declared().find(|info| info.name() == name) {
        reporter.index_reference(span, Target::Property(info));
        return Some(info);
    }
    let names: Vec<_> = list_declared().map(|info| info.name()).collect();
    let help = match hints::find_property_synonym(name) {
        Some(synonym) if names.contains(&synonym) => format!("use `{synonym}`"),
        _ => format!("use {}", format_alternatives(&names)),
    };
    let error =
        Diagnostic::error(DiagnosticCode::UnknownName, format!("{owner} has no property `{name}`"))
            .at(span);
    reporter.report(error.help(help).suggest(name, names));
    None
}

pub fn check_duplicate_properties(properties: &[&Property], reporter: &mut Reporter) {
    let mut seen = SymbolMap::with_capacity_and_hasher(properties.len(), Default::default());
    for Property { name, .. } in properties {
        if let Some(first) = seen.insert(name.symbol, name.span) {
            let error = Diagnostic::error(
                DiagnosticCode::Duplicate,
                format!("`{}` is given twice", name.symbol),
            )
            .at(name.span);
            reporter.report(error.related(first, "first given here").help("remove one"));
        }
    }
}

pub fn check_no_condition(property: &Property, reporter: &mut Reporter) {
    if let Some(condition) = &property.condition {
        let help = "write `if condition then a else b` as the value";
        reporter.report_error(
            DiagnosticCode::Semantic,
            condition.span,
            "only `motion` takes a `while`",
            help,
        );
    }
}

fn has_unit(expr: &Expr, unit: Unit) -> bool {
    let mut found = matches!(expr.kind, ExprKind::Number(_, actual) if actual == Some(unit));
    expr.for_each_child(&mut |child| found |= has_unit(child, unit));
    found
}
