//! Tests of machines from source text to verification result.

use std::cell::Cell;

use proptest::prelude::*;

use super::automaton::Automaton;
use super::fire::{EventOutcome, fire_event};
use super::search::{Goal, find_shortest_path};
use super::{ExploreOptions, verify};
use crate::base::budget::{Budget, CancelToken};
use crate::base::files::MemoryFiles;
use crate::base::seeded_config;
use crate::compiler;
use crate::value::Value;
use crate::value::text::format_brief;
use crate::vm::Program;

fn compile(source: &str) -> Program {
    let files = MemoryFiles::default().with("main", source);
    let compiled = compiler::compile(
        &std::sync::Arc::new(files).into(),
        "main",
        &crate::scene_graph::elements::LIBRARY,
        &CancelToken::default(),
    );
    compiled.program.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics))
}

fn compile_machine(body: &str) -> Program {
    compile(&format!("machine m {{\n{body}\n}}\nscene s {{ let shown = m }}"))
}

/// Each diagnostic's line in the body, message and help.
fn verification_errors(program: &Program) -> Vec<(usize, String, String)> {
    let found = verify(program, &ExploreOptions::new(&CancelToken::default()))
        .diagnostics
        .into_iter()
        .map(|found| {
            let span = found.span.unwrap();
            let line = program.sources.get(span.file).line_and_column(span.start).0 - 1;
            (line, found.message.clone(), found.help.clone().unwrap())
        });
    found.collect()
}

#[test]
fn a_violated_rule_reports_a_shortest_trace_and_its_keys() {
    let found = verification_errors(&compile_machine(
        "var open: bool = false; var locked: bool = true
        event unlock { key: U; locked = false }
        event push { key: P; require not locked; open = true }
        event bolt { locked = true }
        always never_forced: not (open and locked)
        possible way_in: open",
    ));
    let help = "it starts with open = false, locked = true
  1. unlock gives locked = false
  2. push gives open = true
  3. bolt gives locked = true
it ends with open = true, locked = true
replay it with --keys \"U P bolt\"";
    assert_eq!(
        found,
        [(5, "the rule `never_forced` is broken after 3 events".into(), help.into())]
    );
}

#[test]
fn an_ambiguous_key_is_replaced_by_the_event_name() {
    let found = verification_errors(&compile_machine(
        "var n: 0..9 = 0
        event add(a: 0..2, b: 0..2) { key: K; require n < 2; n += a + b }
        event x { require n == 2; n = 8 }
        always small: n < 8; final true",
    ));
    assert!(found[0].2.ends_with("--keys \"add(1,1) m.x\""), "{found:?}");
}

#[test]
fn previous_is_tested_across_every_transition_even_a_loop() {
    let found = verification_errors(&compile_machine(
        "var n: 0..3 = 0
        event up { n = min(n + 1, 2) }
        always never_falls: n >= previous(n)
        always rises: n > previous(n)",
    ));
    assert_eq!(found.len(), 1);
    assert!(
        found[0].1.contains("`rises`") && found[0].2.contains("3. up changes nothing"),
        "{found:?}"
    );
}

#[test]
fn a_rule_over_a_list_is_broken_where_its_first_part_is() {
    for condition in [
        "all([xs[i] < 3 - i for i in 0..2])",
        "not any([xs[i] >= 3 - i for i in 0..2])",
        "all([x < 3 - i for i, x in xs])",
        "all([previous(xs[i]) < 2 - i or xs[i] == previous(xs[i]) for i in 0..2])",
    ] {
        let found = verification_errors(&compile_machine(&format!(
            "var xs: [0..4; 2] = [0, 0]; event up(i: 0..2) {{ require xs[i] < 3; xs[i] += 1 }}
            always low: {condition}; always vacuous: all([false for i in 0..0]); final true"
        )));
        assert!(
            matches!(&found[..], [(2, _, help)] if help.ends_with("\"up(1) up(1)\"")),
            "{found:?}"
        );
    }
}

#[test]
fn the_parts_of_a_possible_rule_must_hold_together() {
    let found = verification_errors(&compile_machine(
        "var n: 0..2 = 0; event flip { n = 1 - n }
        possible both: all([n == i for i in 0..2])
        possible neither: not any([n == i for i in [0, 2]])",
    ));
    assert!(matches!(&found[..], [(2, ..)]), "{found:?}");
}

#[test]
fn every_kind_of_error_is_found_in_one_pass() {
    let found = verification_errors(&compile_machine(
        "states idle, busy,
          lost
        var n: 0..=2 = 0
        event count { n += 1 }
        event never { require state == lost }
        idle -> busy on start
        possible strays: state == lost
        always positive: n > 0",
    ));
    let messages = Vec::from_iter(found.iter().map(|(line, message, _)| (*line, message.as_str())));
    let expected = [
        (2, "the state `lost` cannot be reached"),
        (4, "`n` cannot hold 3"),
        (5, "the event `never` can never fire"),
        (7, "the rule `strays` is broken: no sequence of events makes it true"),
        (8, "the rule `positive` is broken from the start"),
    ];
    assert_eq!(messages, expected);
    assert!(found[1].2.contains("3. count fails"), "{found:?}");
}

#[test]
fn a_failing_event_ends_the_search_without_false_warnings() {
    let found = verification_errors(&compile_machine(
        "var xs: [bool; 2] = [false, false]; var i: 0..9 = 0
        event mark { xs[i] = true; i += 1 }
        event late { require i == 7 }
        possible far: i == 7",
    ));
    assert!(
        matches!(&found[..], [(2, message, help)] if message.contains("no item 2") && help.contains("3. mark fails")),
        "{found:?}"
    );
}

#[test]
fn a_long_trace_is_elided_in_the_middle() {
    let found = verification_errors(&compile_machine("var n: 0..5000 = 0; event up { n += 1 }"));
    let help = &found[0].2;
    assert!(help.contains("4980 more events") && help.ends_with("5000. up fails"), "{help}");
}

#[test]
fn verification_reports_progress_and_can_be_cancelled() {
    let program = compile_machine("var n: 0..1e12 = 0; event up { n += 1 }; always odd: n == 1");
    let (cancel, seen) = (CancelToken::default(), Cell::new(0));
    let progress = |_: &_, progress: super::explore::Progress| {
        seen.set(progress.states);
        cancel.cancel();
    };
    assert_eq!(
        verify(&program, &ExploreOptions { progress: &progress, ..ExploreOptions::new(&cancel) })
            .diagnostics,
        []
    );
    assert!(seen.get() > 0);
}

/// The events of a shortest path to the first machine's definition `goal`.
fn plan(program: &Program) -> Result<Vec<&str>, String> {
    let slots = Vec::from_iter(program.machines.iter().flat_map(|machine| machine.initial_state()));
    let machines = Vec::from_iter(program.machines.iter().map(|machine| machine.id));
    let condition = &Value::function(program.machines[0].definitions[0].1);
    let goal = Goal { condition, machines: &machines, slots: &slots, time: 0.0 };
    let moves = find_shortest_path(program, &goal, &mut Budget::default())
        .map_err(|error| error.message.clone())?;
    Ok(moves
        .into_iter()
        .map(|(id, event_index)| program.machine(id).instances[event_index].name.as_str())
        .collect())
}

#[test]
fn a_plan_waits_only_for_the_timer_that_would_fire() {
    let body = "var n: 0..9 = 0
        event leap { after: 2s; n = 8 }
        event creep { after: 1s; require n < 2; n += 1 }";
    assert_eq!(
        plan(&compile_machine(&format!("let goal = n == 8; {body}"))),
        Ok(vec!["creep", "creep", "leap"])
    );
    assert_eq!(plan(&compile_machine(&format!("let goal = n == 0; {body}"))), Ok(vec![]));
    assert!(
        plan(&compile_machine(&format!("let goal = n == 5; {body}")))
            .unwrap_err()
            .contains("no sequence")
    );
}

const STATEMENTS: [&str; 12] = [
    "require n != p",
    "require xs[n] < 2",
    "require sum(xs) < 4",
    "n = (n + p) mod 3",
    "n += 5; n = n mod 3",
    "xs[p] = (xs[-1] + 1) mod 3",
    "xs[n] += 1; require xs[n] < 3",
    "swap(xs[n], xs[p])",
    "xs = reverse(xs)",
    "push(xs, n); remove(xs, 0)",
    "grid[p][n mod 2] = not grid[1 - p][0]",
    "if grid[0] == grid[1] { grid[p] = [n == 0, true] } else { n = xs[1] }",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded_config() })]

    #[test]
    fn exploring_agrees_with_firing_events_one_by_one(
        events in prop::collection::vec(prop::collection::vec(prop::sample::select(&STATEMENTS[..]), 1..4), 1..4),
    ) {
        let mut body = "var n: 0..3 = 1; var xs: [0..3; 3] = [0, 1, 0]
            var grid: [[bool; 2]; 2] = [[false, true], [false, false]]".to_owned();
        for (index, statements) in events.iter().enumerate() {
            body += &format!("\nevent e{index}(p: 0..2) {{ {} }}", statements.join("; "));
        }
        let program = compile_machine(&body);
        let (machine, options) = (&program.machines[0], ExploreOptions::new(&CancelToken::default()));
        let automaton = Automaton::derive(&program, machine, (0..machine.instances.len()).collect(), &options).unwrap();
        let text = |values| format_brief(&Value::list(values));
        prop_assert_eq!(text(automaton.values(0)), text(machine.initial_state()));
        for state in 0..automaton.dfa.state_count() {
            for (event_index, next) in automaton.dfa.row(state).enumerate() {
                let expected = match fire_event(&program, machine, event_index, &automaton.values(state), &mut Budget::default()).unwrap() {
                    EventOutcome::Accepted(effect) => Some(text(effect.apply(&automaton.values(state)))),
                    EventOutcome::Rejected(_) => None,
                };
                prop_assert_eq!(next.map(|next| text(automaton.values(next))), expected);
            }
        }
    }
}

#[test]
fn the_first_arrow_from_a_state_whose_condition_holds_is_taken() {
    let program = compile_machine(
        "states a, b, c, d; var n: 0..4 = 0
        a -> b on go if n == 1
        b -> a on go if n == 0
        a -> c on go if n <= 2
        c -> d on go if n == 3
        c -> a on go",
    );
    let word = |name| Value::Word(crate::base::symbol::Symbol::new(name));
    let (m, budget) = (&program.machines[0], &mut Budget::default());
    let mut next =
        |from, n: u32| match fire_event(&program, m, 0, &[word(from), f64::from(n).into()], budget)
        {
            Ok(EventOutcome::Accepted(effect)) => format_brief(&effect.writes[0].1),
            Ok(_) => "-".into(),
            Err(error) => panic!("{error:?}"),
        };
    let rows = ["a", "b", "c", "d"].map(|from| [0, 1, 2, 3].map(|n| next(from, n)).concat());
    assert_eq!(rows, ["cbc-", "a---", "aaad", "----"]);
}
