//! Machines, through `canal machine`, `check` and `inspect`.

mod counterexamples;
mod languages;
mod linked;
mod liveness;
mod pictures;
mod random_models;
mod statecharts;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use crate::support::{ProcessOutput, TempProject, gallery_path, run_canal_on};

fn run_on_gallery_scene(name: &str, options: &[&str]) -> ProcessOutput {
    TempProject::new().run_canal(&[&["machine", &gallery_path(name)], options].concat())
}

/// The JSON of `canal inspect` after `keys`.
fn inspect_after(source: &str, keys: &str) -> Value {
    run_canal_on(source, "inspect", &[&format!("--keys={keys}")]).expect_json()
}

/// Checks that `canal check` has nothing to report.
#[track_caller]
fn assert_clean(source: &str) {
    let run = run_canal_on(source, "check", &[]);
    assert!(run.code == Some(0) && !run.stderr.contains("warning"), "{}", run.stderr);
}

/// The same `count` values on every run.
fn generate_samples<T>(strategy: impl Strategy<Value = T>, count: usize) -> Vec<T> {
    let runner = &mut TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(runner).unwrap().current()).collect()
}

/// The output of `canal machine --format json`.
#[derive(serde::Deserialize)]
struct Table {
    events: Vec<String>,
    states: Vec<Value>,
    table: Vec<Vec<Option<usize>>>,
    #[serde(default)]
    accepting: Vec<usize>,
}

impl Table {
    fn derive(source: &str, options: &[&str]) -> Self {
        let run = run_canal_on(source, "machine", &[options, &["--format", "json"]].concat());
        serde_json::from_value(run.expect_json()).unwrap()
    }

    /// `None` stands for a refusal, here or earlier.
    fn find_next(&self, state: Option<usize>, event: &str) -> Option<usize> {
        self.table[state?][self.events.iter().position(|name| name == event)?]
    }

    fn is_accepting(&self, state: Option<usize>) -> bool {
        state.is_some_and(|state| self.accepting.contains(&state))
    }
}

/// `laps` counts to 4 where `parity` counts to 2; `strict` cannot go round.
const COUNTERS: &str = "
machine laps { states a, b, c, d; accept a, c; a -> b on tick; b -> c on tick; c -> d on tick; d -> a on tick }
machine parity { states even, odd; accept even; even -> odd on tick; odd -> even on tick; odd -> odd on idle }
machine thirds { states x, y, z; accept x; x -> y on tick; y -> z on tick; z -> x on tick }
machine other { states only; only -> only on tock }";

#[test]
fn the_lock_has_24_states() {
    assert_eq!(
        run_on_gallery_scene("lock", &["lock", "--format", "count"]).expect_success(),
        "24 states, 158 transitions\n"
    );
}

#[test]
fn the_lock_without_its_boat_is_the_lectures_table_but_for_one_cell() {
    let lock = run_on_gallery_scene(
        "lock",
        &["--format", "json", "--without", "move_downstream,move_upstream"],
    )
    .expect_json();
    let lecture =
        run_on_gallery_scene("lock_table", &["lecture", "--format", "json"]).expect_json();
    assert_eq!(lock["events"], lecture["events"]);
    assert_eq!(lock["states"].as_array().unwrap().len(), 8);

    // Walk both tables in step, pairing their states.
    let (mut pairs, mut differences, mut done) = (vec![(0, 0)], Vec::new(), 0);
    while let Some(&(ours, theirs)) = pairs.get(done) {
        for event in 0..8 {
            let next = |dfa: &Value, state: usize| {
                dfa["table"][state][event].as_u64().map(|to| to as usize)
            };
            match (next(&lock, ours), next(&lecture, theirs)) {
                (Some(a), Some(b)) if !pairs.contains(&(a, b)) => pairs.push((a, b)),
                (a, b) if a.is_some() != b.is_some() => {
                    differences.push((ours, &lock["events"][event], a))
                }
                _ => {}
            }
        }
        done += 1;
    }
    assert_eq!(pairs.len(), 8);
    assert_eq!(differences, [(0, &json!("open_lower_gate"), None)]);
}

#[test]
fn comparing_shows_a_shortest_difference() {
    let run = run_on_gallery_scene("lock_table", &["lecture", "--same-as", "lock"]);
    assert_eq!(run.code, Some(1));
    assert!(
        run.stdout.contains("differ on 1 event: open_lower_gate\n  `lecture` allows"),
        "{run:?}"
    );

    assert!(
        run_canal_on(COUNTERS, "machine", &["parity", "--same-as", "laps"])
            .expect_success()
            .contains("the same")
    );
    let run = run_canal_on(COUNTERS, "machine", &["laps", "--same-as", "thirds"]);
    assert!(run.code == Some(1) && run.stdout.contains("tick tick\n  `laps` accepts"), "{run:?}");
    run_canal_on(COUNTERS, "machine", &["laps", "--same-as", "other"])
        .assert_failure(1, "share no event");
}

#[test]
fn minimising_merges_states_that_behave_alike() {
    let table = run_canal_on(COUNTERS, "machine", &["laps", "--minimize"]).expect_success();
    assert_eq!(table, "#   state  |  tick\n0*  a      |  1\n1   b      |  0\n");
    let count = run_canal_on(COUNTERS, "machine", &["laps", "--minimize", "--format", "count"]);
    assert_eq!(count.expect_success(), "2 states, 2 transitions\n");
}

#[test]
fn json_has_a_column_for_each_argument_and_typed_values() {
    let scene = "machine m { var on: [bool; 2] = [false, false]; var n: -1..=1 = -1
        event set(i: 0..2, j: 0..2) { require not on[i]; on[i] = true } }";
    let state = |a, b| json!({ "on": [a, b], "n": -1 });
    let expected = json!({
        "events": ["set(0, 0)", "set(1, 0)"],
        "states": [state(false, false), state(true, false), state(false, true), state(true, true)],
        "table": [[1, 2], [null, 3], [3, null], [null, null]],
    });
    let options = ["--format", "json", "--without", "set(0,1),set(1, 1)"];
    assert_eq!(run_canal_on(scene, "machine", &options).expect_json(), expected);
}

#[test]
fn names_stay_text_in_dot_and_mermaid() {
    let scene =
        r#"machine node { states end, b; accept b; end -> b on "\"<i>\\;"; end -> b on go_on }"#;
    let dot = run_canal_on(scene, "machine", &["--format", "dot"]).expect_success();
    assert!(
        dot.starts_with("digraph \"node\" {") && dot.contains("s1 [label=\"b\", peripheries=2];"),
        "{dot}"
    );
    assert!(dot.contains(r#"s0 -> s1 [label="\"<i>\\;, go_on"];"#), "{dot}");
    let mermaid = run_canal_on(scene, "machine", &["--format", "mermaid"]).expect_success();
    assert!(mermaid.contains("s0 --> s1: #34;#60;i#62;#92;#59;, go_on\n  s1 --> [*]"), "{mermaid}");
}

#[test]
fn scene_errors_and_usage_errors_have_their_exit_codes() {
    run_canal_on(COUNTERS, "machine", &[]).assert_failure(2, "several machines");
    run_canal_on(COUNTERS, "machine", &["lap"]).assert_failure(2, "no machine `lap`");
    run_canal_on(COUNTERS, "machine", &["laps", "--without", "tik"])
        .assert_failure(2, "did you mean `tick`");
    run_canal_on(COUNTERS, "machine", &["laps", "--max-states", "3"])
        .assert_failure(1, "limit of 3 reachable states");
    run_canal_on(COUNTERS, "machine", &["laps", "--max-states", "4"]).expect_success();
    run_canal_on("let a = 1", "machine", &[]).assert_failure(1, "no machine");
    for format in ["table", "count"] {
        let overflowing = "machine m { var n: 0..2 = 0; event up { n += 1 } }";
        run_canal_on(overflowing, "machine", &["--format", format])
            .assert_failure(1, "`n` cannot hold 2");
    }
}

#[test]
fn a_machine_too_wide_for_memory_is_an_error() {
    let array = |n| format!("var a{n}: [0..1e15; 100000]\n");
    let arrays = String::from_iter((0..41).map(array));
    run_canal_on(&format!("machine m {{ {arrays} }}"), "check", &[])
        .assert_failure(1, "4 million items");
    // 1,000 columns, or parts of a rule, with 9.6 MB each.
    for many in ["event e(i: 0..1000) {}", "always r: all([a0[i] == 0 for i in 0..1000])"] {
        let text = format!("machine m {{ {}{many} }}", array(0));
        run_canal_on(&text, "check", &[])
            .assert_failure(1, "exploring `m` passes the limit on memory");
    }
}

#[test]
fn the_options_in_a_broken_rules_help_replay_it() {
    let machine = r#"machine m { states a, b, c, d, e, f; always early: state != f
        a -> b on "-"; b -> c on "("; c -> d on ","; d -> e on "go on"; e -> f on ")" }
        scene title {}"#;
    assert!(!run_canal_on(machine, "check", &[]).stderr.contains("--keys"));
    let shown = format!("{machine}\nscene shown {{ diagram {{ machine: m }} }}");
    let keys = "- ( , goon )";
    run_canal_on(&shown, "check", &[])
        .assert_failure(1, &format!("with --scene shown --keys=\"{keys}\""));
    let replayed =
        run_canal_on(&shown, "inspect", &["--scene", "shown", &format!("--keys={keys}")]);
    assert_eq!(replayed.expect_json()["machines"]["m"]["state"], "f");
}

/// The index of visited states packs more of them into a slot the fewer bits a state has.
#[test]
fn states_of_every_width_are_counted_once() {
    for padding_bits in [0, 16, 25, 26, 40, 41, 47, 48, 50, 51, 52, 53] {
        let [low, high] = [padding_bits / 2, padding_bits - padding_bits / 2].map(|it| 1u64 << it);
        let source = format!(
            "machine m {{ var a: 0..64; var low: 0..{low} = {low} - 1; var high: 0..{high}; var b: 0..64
              event step_a {{ a = (a + 1) mod 64 }}; event step_b {{ b = (b + 1) mod 64 }} }}"
        );
        let count = run_canal_on(&source, "machine", &["--format", "count"]).expect_success();
        assert_eq!(count, "4096 states, 8192 transitions\n", "{padding_bits}");
    }
}
