//! Nondeterministic machines, regular expressions, and comparison by language.

use std::collections::{BTreeSet, VecDeque};

use proptest::prelude::*;
use regex::Regex;
use serde_json::json;

use super::{Table, assert_clean, generate_samples, inspect_after};
use crate::support::{MAIN, TempProject, run_canal_on};

const LETTERS: [&str; 3] = ["a", "b", "c"];
const ENDS: &str = "machine ends {
  nondeterministic; states p, q, r; accept r
  p -> p on a; p -> p on b; p -> q on a; q -> r on b
}";

fn create_pattern_strategy() -> impl Strategy<Value = String> {
    let leaf = prop::sample::select(vec!["a", "a", "b", "b", "c", "()"]).prop_map(String::from);
    leaf.prop_recursive(4, 14, 2, |inner| {
        let pair = || (inner.clone(), inner.clone());
        prop_oneof![
            3 => pair().prop_map(|(left, right)| left + &right),
            1 => pair().prop_map(|(left, right)| format!("{left}|{right}")),
            1 => pair().prop_map(|(left, right)| format!("({left}|{right})")),
            2 => (inner.clone(), "[*+?]").prop_map(|(item, quantifier)| format!("({item}){quantifier}")),
        ]
    })
}

/// Every word over `LETTERS` of up to `length` letters, shortest first.
fn list_words(length: usize) -> Vec<String> {
    let mut words = vec![String::new()];
    for index in 0.. {
        if words[index].len() == length {
            break;
        }
        words.extend(LETTERS.map(|letter| format!("{}{letter}", words[index])));
    }
    words
}

fn compile_regex(pattern: &str) -> Regex {
    Regex::new(&format!("^(?:{pattern})$")).unwrap()
}

fn accepts_word(table: &Table, word: &str) -> bool {
    table
        .is_accepting(word.chars().try_fold(0, |at, it| table.find_next(Some(at), &it.to_string())))
}

/// The length of a shortest word that only one of the two states accepts, by searching all pairs.
fn find_distance(tables: [&Table; 2], start: [Option<usize>; 2]) -> Option<usize> {
    let (mut queue, mut seen) = (VecDeque::from([(start, 0)]), BTreeSet::from([start]));
    while let Some((pair, length)) = queue.pop_front() {
        if tables[0].is_accepting(pair[0]) != tables[1].is_accepting(pair[1]) {
            return Some(length);
        }
        let successors =
            LETTERS.map(|it| [0, 1].map(|side| tables[side].find_next(pair[side], it)));
        queue.extend(
            successors.into_iter().filter(|&it| seen.insert(it)).map(|it| (it, length + 1)),
        );
    }
    None
}

#[track_caller]
fn assert_minimal(table: &Table) {
    // A refusal takes part as one more state, from which no other may be indistinguishable.
    let states = Vec::from_iter((0..table.states.len()).map(Some).chain([None]));
    for (index, &first) in states.iter().enumerate() {
        for &second in &states[index + 1..] {
            let is_empty_language = states.len() == 2 && table.accepting.is_empty();
            assert!(is_empty_language || find_distance([table; 2], [first, second]).is_some());
        }
    }
}

#[test]
fn constructions_agree_with_the_regex_crate() {
    let words = list_words(5);
    for pattern in generate_samples(create_pattern_strategy(), 30) {
        let source = format!(
            "machine small = minimize(subsets); machine subsets = determinize(nfa)
            machine nfa = regex(\"{pattern}\")"
        );
        let (oracle, tables) = (
            compile_regex(&pattern),
            ["nfa", "subsets", "small"].map(|it| Table::derive(&source, &[it])),
        );
        for (table, word) in
            tables.iter().flat_map(|table| words.iter().map(move |word| (table, word)))
        {
            assert_eq!(accepts_word(table, word), oracle.is_match(word), "{pattern} on {word:?}");
        }
        assert!(
            tables[..2].iter().all(|it| it.table.iter().flatten().all(Option::is_some)),
            "{pattern}"
        );
        assert_minimal(&tables[2]);
    }
}

#[test]
fn comparing_patterns_agrees_with_brute_force() {
    let patterns = generate_samples(create_pattern_strategy(), 21);
    let mut same_count = 0;
    for (index, [x, y]) in patterns.array_windows().enumerate() {
        // Half of the pairs are equal by an identity of regular expressions.
        let pair = match index % 4 {
            0 => [format!("(({x})|({y}))*"), format!("(({x})*({y})*)*")],
            1 => [format!("({x})(({y})({x}))*"), format!("(({x})({y}))*({x})")],
            2 => [format!("(({x})|({y}))*"), format!("({x})*({y})*")],
            _ => [x.clone(), y.clone()],
        };
        let source =
            format!("machine x = regex({:?}); machine y = minimize(regex({:?}))", pair[0], pair[1]);
        let tables = ["x", "y"].map(|name| Table::derive(&source, &[name]));
        let distance = find_distance(tables.each_ref(), [Some(0); 2]);
        let run = run_canal_on(&source, "machine", &["x", "--same-as", "y"]);
        assert_eq!(run.code, Some(distance.is_some().into()), "{pair:?}: {run:?}");
        assert!(index % 4 > 1 || distance.is_none(), "{pair:?}");
        let Some(distance) = distance else {
            same_count += 1;
            continue;
        };
        let events = run.stdout.lines().next().unwrap().split_once(':').map_or("", |(_, it)| it);
        let word = events.replace(' ', "");
        let [first, second] = pair.each_ref().map(|it| compile_regex(it).is_match(&word));
        assert!(word.len() == distance && first != second, "{pair:?}: {run:?}");
        assert_eq!(run.stdout.contains("`x` accepts it"), first, "{run:?}");
    }
    assert!((10..18).contains(&same_count), "{same_count}");
}

#[test]
fn random_nfas_agree_with_a_search_for_a_path() {
    let arrow = (0..4usize, prop::sample::select(vec!["", "a", "b"]), 0..4usize);
    for arrows in generate_samples(prop::collection::vec(arrow, 3..10), 15) {
        let lines = arrows.iter().map(|(from, event, to)| format!("{from} -> {to} on {event:?}\n"));
        let source = format!(
            "machine m {{ nondeterministic; states 0, 1, 2, 3; accept 3\n{} }}",
            String::from_iter(lines)
        );
        let tables = [Table::derive(&source, &[]), Table::derive(&source, &["--minimize"])];
        assert_minimal(&tables[1]);
        for word in list_words(4) {
            let (mut pending, mut seen) = (vec![(0, word.as_str())], BTreeSet::new());
            while let Some((state, rest)) = pending.pop() {
                if seen.insert((state, rest)) {
                    let moves = arrows.iter().filter(|(from, ..)| *from == state);
                    pending.extend(
                        moves.filter_map(|(_, event, to)| Some((*to, rest.strip_prefix(event)?))),
                    );
                }
            }
            assert!(
                tables.iter().all(|it| accepts_word(it, &word) == seen.contains(&(3, ""))),
                "{source} on {word}"
            );
        }
    }
}

#[test]
fn an_nfa_holds_its_active_states_and_refuses_nothing() {
    let source = format!(
        "{ENDS}\nmachine once {{ nondeterministic; states s, t, u; s -> u on \"\"; u -> t on go }}
        scene s {{ text verdict {{ content: \"{{ends.accepting}} {{q in ends.state}} {{len(once.state)}}\" }} }}"
    );
    assert_clean(&source);
    for (keys, state, once, verdict) in [
        ("", json!(["p"]), json!(["s", "u"]), "false false 2"),
        ("a go", json!(["p", "q"]), json!(["t"]), "false true 1"),
        ("b a b go go go", json!(["p", "r"]), json!([]), "true false 0"),
    ] {
        let found = inspect_after(&source, keys);
        assert_eq!(
            found["machines"],
            json!({ "ends": { "state": state }, "once": { "state": once } })
        );
        assert_eq!(
            (&found["refused"], &found["elements"]["verdict"]["content"]),
            (&json!([]), &json!(verdict))
        );
    }
}

#[test]
fn the_textbook_pattern_has_11_then_5_then_4_states() {
    let source = r#"let source = "(a|b)*abb"
        machine pattern = regex(source)
        machine small = minimize(determinize(pattern))
        scene s {
          var verdicts = []
          script { for c in "babba" { send small[c]; send pattern[c]; push(verdicts, [small.accepting, pattern.accepting]) } }
        }"#;
    let subsets = Table::derive(source, &["pattern"]);
    assert_eq!(subsets.states.len(), 5);
    assert_eq!(subsets.states[0]["state"], json!([0, 1, 2, 4, 7]));
    assert_eq!(subsets.states[subsets.accepting[0]]["state"], json!([1, 2, 4, 5, 6, 7, 10]));
    assert_eq!(
        Table::derive(source, &["small"]).table,
        [[1, 0], [1, 2], [1, 3], [1, 0]].map(|row| row.map(Some))
    );
    let played = run_canal_on(source, "inspect", &[]).expect_json();
    assert_eq!(
        played["vars"]["verdicts"],
        json!([false, false, false, true, false].map(|it| [it; 2]))
    );
}

#[test]
fn a_refusal_equals_a_state_that_can_never_accept() {
    let source = "machine full { accept yes; table a, b { start: yes sink; yes: sink sink; sink: sink sink } }
        machine partial { states start, yes; accept yes; start -> yes on a; event b { require false } }
        machine longer { accept yes; table a, b { start: yes mid; mid: - end; end: yes -; yes: - - } }";
    run_canal_on(source, "machine", &["full", "--same-as", "partial"]).expect_success();
    let count = run_canal_on(source, "machine", &["full", "--minimize", "--format", "count"]);
    assert_eq!(count.expect_success(), "2 states, 1 transition\n");
    let run = run_canal_on(source, "machine", &["partial", "--same-as", "longer"]);
    assert!(
        run.stdout.contains("3 events: b b a\n  `partial` does not accept it: it refuses"),
        "{run:?}"
    );
}

#[test]
fn minimising_keeps_variables_settings_and_reasons() {
    let source = r#"machine counter { var n: 0..4 = 0; let is_odd = n mod 2 == 1
          event tick { key: T; n = (n + 1) mod 4 }
          event ring { require is_odd else "Not yet." } }
        machine small = minimize(counter)
        scene s { controls { machine: small } }"#;
    let found = inspect_after(source, "T T T");
    assert_eq!(found["machines"], json!({ "small": { "n": 1 } }));
    let early = source.replace("controls { machine: small }", "script { send small.ring }");
    run_canal_on(&early, "check", &[]).assert_failure(1, "`small` refuses `ring`: Not yet.");
}

#[test]
fn an_operand_can_come_from_an_imported_file() {
    let project = TempProject::with_scene(
        "use \"parts.scene\" as parts\nmachine x = minimize(parts.ends)\nmachine y = regex(parts.pattern)",
    );
    project.write("parts.scene", format!("{ENDS}\nlet pattern = \"(a|b)*ab\""));
    project.run_canal(&["machine", MAIN, "x", "--same-as", "y"]).expect_success();
}

#[test]
fn a_large_subset_construction_meets_the_limit_on_states() {
    let pattern = format!("(a|b)*a{}", "(a|b)".repeat(10));
    let source = format!("machine nfa = regex({pattern:?})");
    assert_clean(&source);
    let count = run_canal_on(&source, "machine", &["--format", "count"]).expect_success();
    // The initial set, and one for each choice of the last 11 letters.
    assert_eq!(count, "2049 states, 4098 transitions\n");
    for function in ["determinize", "minimize"] {
        run_canal_on(
            &format!("{source}\nmachine m = {function}(nfa)"),
            "check",
            &["--max-states", "2000"],
        )
        .assert_failure(1, "`m` passes the limit of 2000 reachable states");
    }
}

#[test]
fn invalid_constructions_are_errors() {
    let nfa = |entries: &str| {
        format!("machine m {{ nondeterministic; states p, q; p -> q on a; {entries} }}")
    };
    for (source, message) in [
        (r#"machine m = regex("(ab")"#.into(), "never closed"),
        (r#"machine m = regex("ab)")"#.into(), "closes nothing"),
        (r#"machine m = regex("a|*")"#.into(), "nothing before a `*`"),
        (r#"machine m = regex("\\d")"#.into(), "not before an operator"),
        (format!("machine m = regex({:?})", "(".repeat(300)), "levels of nesting"),
        (format!("machine m = regex({:?})", "a".repeat(10_000)), "limit of 10000 states"),
        ("machine m = regex(3)".into(), "takes a text"),
        ("machine m = minimise(x)".into(), "did you mean `minimize`"),
        ("machine m = minimize(x)".into(), "no machine `x`"),
        ("machine m = minimize(n); machine n = determinize(m)".into(), "constructed from itself"),
        (r#"machine m { states p, q; p -> q on "" }"#.into(), "only a nondeterministic machine"),
        ("machine m { nondeterministic }".into(), "needs named states"),
        (nfa("var n: bool"), "cannot have variables"),
        (nfa("q -> p on a if true"), "cannot have conditions"),
        (nfa("possible ends: state == q"), "write `q in state`"),
    ] {
        run_canal_on(&source, "check", &[]).assert_failure(1, message);
    }
    let escaped = Table::derive(r#"machine m = regex("\\*.\\\\é")"#, &[]);
    assert_eq!(escaped.events, ["*", ".", "\\", "é"]);
}
