use super::*;
use crate::base::diagnostic::DiagnosticCode;
use crate::base::limits::NESTING;
use crate::scene_graph::elements::LIBRARY;
use crate::test_support::{
    MAIN, assert_near, assert_reports, create_files, inspect_end, load_scene,
};

fn parse_source(text: &str) -> ParsedFiles {
    parse(&*create_files(text), MAIN)
}

fn collect_codes(diagnostics: &[Diagnostic]) -> Vec<DiagnosticCode> {
    diagnostics.iter().map(|diagnostic| diagnostic.code).collect()
}

#[test]
fn resolve_names_evaluates_no_constant() {
    let parsed = parse_source("let a = [1][5]");
    assert_eq!(parsed.resolve_names(&LIBRARY).diagnostics, []);
    let compilation = parsed.compile(Default::default(), &LIBRARY, &CancelToken::default());
    assert_eq!(collect_codes(&compilation.diagnostics), [DiagnosticCode::Index]);
}

#[test]
fn code_generation_stops_when_cancelled() {
    let cancel = CancelToken::default();
    let mut reporter = Reporter::new(Vec::new(), cancel.clone());
    let module = parse_source("fn f(x) = x + 1").build_ir(&LIBRARY, &[], &mut reporter);
    cancel.cancel();
    assert!(codegen::generate_chunks(module.functions, &mut reporter).is_none());
    assert_eq!(collect_codes(&reporter.finish().0), [DiagnosticCode::Cancelled]);
}

#[test]
fn ir_at_the_nesting_limit_is_compiled_and_dropped_on_a_small_stack() {
    let depth = NESTING - 5;
    let nest = |open: &str, inner: &str, close: &str| {
        format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
    };
    for body in [
        nest("for i, item in [1] {\n", "dot {}", "}"),
        nest("group g {\n", "dot {}", "}"),
        format!("script {{ {} }}", nest("together {\n", "wait 1s", "}")),
        format!("script {{ {} }}", nest("if time > 0 {\n", "wait 1s", "}")),
        format!("let a = {}", nest("[", "time", "]")),
        format!("let a = {}", nest("time > 0 and ", "true", "")),
    ] {
        let parsed = parse_source(&format!("scene s {{\n{body}\n}}"));
        let compile_and_drop = || {
            assert_eq!(
                parsed.compile(Default::default(), &LIBRARY, &CancelToken::default()).diagnostics,
                []
            );
            assert!(parsed.resolve_names(&LIBRARY).is_complete);
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(512 << 10);
            thread.spawn_scoped(scope, compile_and_drop).unwrap();
        });
    }
}

#[test]
fn continue_ends_one_iteration_of_a_parallel_loop() {
    let presentation = load_scene(
        "var total = 0
        script { together { for i in 1..5 {
            for j in 0..3 { if j == 1 { break }; total += 100 }
            if i == 2 { continue }
            total += i
        } } }",
    );
    assert_near(&inspect_end(&presentation)["vars"]["total"], &[408.0]);
    let text = "scene s { script { together { for i in 0..2 { break } } } }";
    assert_reports(text, "break", "`break` cannot leave a `together`");
}

#[test]
fn a_write_to_an_unknown_name_is_one_error() {
    assert_reports("scene s { script { push(xs, abs(1)) } }", "xs", "nothing is called `xs`");
}
