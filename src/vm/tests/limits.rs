//! The limits that an unoptimised build reaches quickly; `scripts/bench limits` tests them all.

use crate::base::budget::Budget;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::ConstantHost;

use crate::test_support::*;

#[test]
fn endless_recursion_names_the_limit() {
    assert_reports("fn f(n) = f(n + 1)\nlet a = f(0)", "f(n + 1)", "call depth, 5000");
    assert_reports("fn f(n) = sort([n], f)\nlet a = f(0)", "sort([n], f)", "call depth, 5000");
    assert_reports("component C { C {} }\nscene s { C {} }", "C", "call depth, 5000");
    assert_reports(
        "proc p() { together { p() } }\nscene s { script { p() } }",
        "p()",
        "call depth, 5000",
    );
}

#[test]
fn a_deep_picture_and_a_deep_value_do_not_overflow_the_stack() {
    let deep = "component C(n) { if n > 0 { C { n: n - 1 } } else { dot d { at: (x, 0) } } }
        var x = 0\nvar xs = []\nC c { n: 4000 }
        script { for i in 0..50000 { xs = [xs] }; x = if xs == xs then 2 else 0; step 1s }";
    assert_near(&get_field(&load_scene(deep), 0.5, "c.d", "at"), &[1.0, 0.0]);
}

#[test]
fn sizes_and_lengths_name_their_limits() {
    assert_reports("let a = reverse(0..1e12)", "reverse(0..1e12)", "20 million items");
    assert_reports("scene s { script { while true { wait 3600s } } }", "wait 3600s", "24 hours");
    assert_reports("scene s { duration: 86401s }", "86401s", "24 hours");
    assert_reports("stage { size: (16385, 10) }", "(16385, 10)", "16384");
}

#[test]
fn an_endless_loop_is_stopped_by_the_limit_on_work_or_by_cancelling() {
    let compiled = compile(
        &create_files("scene s { script { while true {} } }").into(),
        MAIN,
        &crate::scene_graph::elements::LIBRARY,
        &CancelToken::default(),
    );
    let program = compiled.program.unwrap();
    let run_until_error = |budget: &mut Budget| {
        let error = Evaluator::new(&program, &mut ConstantHost, budget)
            .run(program.scenes[0].script.unwrap(), &[])
            .unwrap_err();
        error.message.clone()
    };
    let mut nearly_spent = Budget::default();
    nearly_spent.charge(crate::base::limits::OPERATIONS as usize - 1000).unwrap();
    assert!(run_until_error(&mut nearly_spent).contains("limit on work"));
    let cancel = CancelToken::default();
    cancel.cancel();
    assert!(run_until_error(&mut Budget::new(&cancel)).contains("cancelled"));
}

#[test]
fn diagnostics_are_truncated_and_warnings_hide_no_error() {
    let reported = collect_diagnostics(&format!("let a = [{}]", "q, ".repeat(3000)));
    assert!(reported.len() == 501 && reported[500].contains("first 500"), "{:?}", reported.last());
    let texts = "{ en \"a\" }, ".repeat(3000);
    let reported = collect_diagnostics(&format!("languages en, de\nlet a = [{texts} q]"));
    assert!(reported.len() == 502 && reported[501].starts_with("q: "), "{:?}", reported.last());
}

#[test]
fn a_list_and_a_script_longer_than_a_parser_chunk_are_complete() {
    let numbers = String::from_iter((1..=30_000).map(|n| format!("{n},")));
    let script = "x += 1\n".repeat(20_000);
    let presentation = load_scene(&format!("var x = sum([{numbers}])\nscript {{\n{script}}}"));
    assert_near(&inspect_end(&presentation)["vars"]["x"], &[15_000.0 * 30_001.0 + 20_000.0]);
}

#[test]
fn a_long_chain_of_lets_in_a_picture_does_not_overflow_the_stack() {
    let lets = String::from_iter((0..20_000).map(|n| format!("let a{n} = a{}\n", n + 1)));
    let presentation = load_scene(&format!("dot d {{ at: (a0, 0)\n{lets}let a20000 = 7 }}"));
    assert_near(&get_field(&presentation, 0.0, "d", "at"), &[7.0, 0.0]);
}

#[test]
fn formatting_never_makes_a_file_too_long_to_read() {
    // Each line would be indented by 400 spaces.
    let text = format!("let a = {}{}{}", "[\n".repeat(200), "1,\n".repeat(84_000), "]".repeat(200));
    let errors = crate::syntax::format(&text).map(drop).unwrap_err();
    assert!(errors[0].message.contains("would pass the limit of 32 MiB"), "{errors:?}");
}
