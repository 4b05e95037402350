//! Help for common beginner errors, where a spelling suggestion is not enough.

use rustc_hash::FxHashMap;

use super::names::Expectation;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::compiler::declarations::{Declarations, Resolution, ScopeId};
use crate::compiler::reporter::Reporter;
use crate::schema::{ElementKind, PropertyInfo};
use crate::syntax::tree::{BinaryOp, Expr, ExprKind, Name, Parameter, Property, Unit};

/// The property that other tools call `name`.
pub fn find_property_synonym(name: &str) -> Option<&'static str> {
    Some(match name {
        "color" | "colour" => "fill",
        "position" | "pos" | "x" | "y" => "at",
        "text" => "content",
        "rotation" | "angle" => "rotate",
        "stroke_width" | "line_width" => "thickness",
        "stroke_color" | "stroke_colour" => "stroke",
        "fill_color" | "fill_colour" => "fill",
        "font_weight" | "bold" => "weight",
        "visible" | "hidden" | "alpha" => "opacity",
        "z_index" => "layer",
        "width" | "height" => "size",
        "size" => "font_size",
        _ => return None,
    })
}

pub fn suggest_replacement(error: Diagnostic, span: Span, replacement: &str) -> Diagnostic {
    let title = format!("Change to `{replacement}`");
    error.help(format!("write `{replacement}`")).fix(title, span, replacement)
}

/// Explains an unknown name that is a machine's member, or a function of other languages.
pub fn explain_unknown_name(
    error: &Diagnostic,
    name: Name,
    declarations: &Declarations,
    scope: ScopeId,
) -> Option<Diagnostic> {
    if let Some(path) = find_member_path(declarations, scope, name.symbol) {
        return Some(suggest_replacement(error.clone(), name.span, &path));
    }
    Some(error.clone().help(match name.symbol.as_str() {
        "print" => "show a value in a caption, as in `say \"x is {x}\"`",
        "range" => "write a range as `0..n`, or use `steps_of(from, to, by)`",
        "pow" => "write a power as `x^2`",
        "log" => "use `ln`, `log2` or `log10`",
        "e" => "write `exp(x)` for e to the power of x",
        "asinh" | "acosh" | "atanh" => "declare it with `fn`, in terms of `ln` and `sqrt`",
        "str" => "put a value in a text with braces, as in `\"{x}\"`",
        "sleep" => "write `wait 1s`",
        _ => return None,
    }))
}

/// `lock.water` for the `member` `water`, if `scope` is outside the machine `lock`.
pub fn find_member_path(
    declarations: &Declarations,
    scope: ScopeId,
    member: Symbol,
) -> Option<String> {
    declarations.visible_names(scope).find_map(|(machine_name, resolution)| {
        let Resolution::Machine(id) = resolution else { return None };
        (declarations.machine(id).scope != scope && declarations.has_member_or_event(id, member))
            .then(|| format!("{machine_name}.{member}"))
    })
}

/// Reports `top-left` for `top_left`, and `in 2s` for `over 2s`, which both parse.
pub fn check_operator(expr: &Expr, expected: &Expectation, reporter: &mut Reporter) {
    let ExprKind::Binary(operator, left, right) = &expr.kind else { return };
    match (operator, &left.kind, &right.kind, expected) {
        (BinaryOp::In, _, ExprKind::Number(_, Some(Unit::Time)), _) => reporter.report_error(
            DiagnosticCode::Syntax,
            Span { start: left.span.end, end: right.span.start, ..expr.span },
            "`in` looks for a value in a list or a range",
            "say how long it takes with `over`",
        ),
        (
            BinaryOp::Subtract,
            ExprKind::Name(left),
            ExprKind::Name(right),
            Expectation::Type(value_type),
        ) if let option = format!("{left}_{right}")
            && value_type.options().contains(&&*option) =>
        {
            let error =
                Diagnostic::error(DiagnosticCode::Syntax, "a name cannot hold `-`").at(expr.span);
            reporter.report(suggest_replacement(error, expr.span, &option));
        }
        _ => {}
    }
}

/// Adds a component's `parameters` to the help of the `errors` about the names of `properties`.
pub fn explain_unknown_arguments(
    errors: &mut [Diagnostic],
    properties: &[&Property],
    parameters: &[Parameter],
    group: ElementKind,
) {
    let names = parameters.iter().map(|parameter| parameter.name.symbol.as_str());
    for error in errors {
        let Some(property) = properties.iter().find(|it| error.span == Some(it.name.span)) else {
            continue;
        };
        if !parameters.is_empty() {
            let help =
                format!("use {}, or a property of a group", format_alternatives(names.clone()));
            *error = error.clone().help(help);
        }
        let own = group.properties().map(|info| info.name());
        let candidates = names.clone().chain(own.filter(|name| property.name.symbol != **name));
        *error = error.clone().suggest(property.name.symbol.as_str(), candidates);
    }
}

/// Improves the help of the `errors` in the `value` of a property.
pub fn explain_property_errors(
    errors: &mut [Diagnostic],
    info: &PropertyInfo,
    value: &Expr,
    unresolved_names: &FxHashMap<Span, Symbol>,
) {
    let parameters = match (&value.kind, info.parameters) {
        (ExprKind::Text(_), _) if info.is_latex => {
            for error in errors {
                *error = Diagnostic::error(error.code, &error.message)
                    .at(error.span.unwrap_or(value.span))
                    .help("in quotes, braces hold values; put a formula in backticks instead");
            }
            return;
        }
        (ExprKind::Lambda { .. }, _) | (_, None) => return,
        (_, Some(parameters)) => parameters,
    };
    let start = Span { end: value.span.start, ..value.span };
    for error in errors {
        if error.code == DiagnosticCode::UnknownName
            && let Some(name) = error.span.and_then(|span| unresolved_names.get(&span))
            && parameters.matches(char::is_alphabetic).any(|parameter| name == parameter)
        {
            let help =
                format!("`{}` takes a function: start it with `{parameters} =>`", info.name());
            let prefix = format!("{parameters} => ");
            *error = error.clone().help(help).fix("Make it a function", start, prefix);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::base::files::MemoryFiles;
    use crate::compiler::compile;
    use crate::scene_graph::elements::LIBRARY;

    #[test]
    fn common_errors_have_specific_help() {
        let machine = "machine m { var door: shut | ajar; event open { door = ajar } }";
        for (entry, help) in [
            ("square { size: 3 }", "write `rect`"),
            ("rect { anchor: top-left }", "write `top_left`"),
            ("dot { at: [1, 2] }", "`(x, y)`"),
            ("text { content: Hello }", "in quotes"),
            ("plot { curve { y: sin(x) } }", "start it with `x =>`"),
            ("math { content: \"x^{n}\" }", "in backticks"),
            ("if door == shut {}", "write `m.door`"),
            ("script { send open }", "write `m.open`"),
            ("text { content: \"{asinh(1)}\" }", "in terms of `ln`"),
            ("let n = 7; text { content: \"{n % 2}\" }", "`mod`"),
            ("var a = 0; var b = 0; script { tween a to 1 over 1s, b to 2 }", "`together"),
            ("text { content: \"a\", font_weight: bold }", "use `weight`"),
            ("plot { x: [0, 10] }", "`0..10`"),
            ("dot b {}; script { show b ease ease_in_out }", "`smooth`, `speed_up`"),
            ("script { repeat 3 { wait 1s } }", "`for i in 0..3"),
            ("dot b {}; script { fade_in b }", "`show a`"),
            ("for (i, x) in [1] { dot {} }", "`for i, x in xs`"),
            ("script { print(1) }", "`say "),
            ("script { say Hello }", "quotes"),
            ("dot b {}; script { tween b to (1, 2) }", "`tween b.at"),
            ("var x = 0; script { tween x to 2 in 2s }", "with `over`"),
        ] {
            let files =
                MemoryFiles::default().with("a", format!("{machine}\nscene s {{ {entry} }}"));
            let diagnostics =
                compile(&std::sync::Arc::new(files).into(), "a", &LIBRARY, &Default::default())
                    .diagnostics;
            let [error] = &diagnostics[..] else { panic!("{entry}: {diagnostics:?}") };
            assert!(error.help.as_ref().is_some_and(|it| it.contains(help)), "{entry}: {error:?}");
        }
    }
}
