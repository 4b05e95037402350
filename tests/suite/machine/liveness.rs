//! Deadlock, `always possible` and `leads to` on known algorithms.

use super::assert_clean;
use crate::support::run_canal_on;

#[test]
fn petersons_algorithm_is_free_of_starvation() {
    let process = "machine pME {
      states idle, flagged, waiting, critical
      idle -> flagged on request
      flagged -> waiting on defer { send shared.give(OTHER) }
      waiting -> critical on enter if pOTHER.state == idle or shared.turn == ME
      critical -> idle on leave
      always exclusive: not (state == critical and pOTHER.state == critical)
      always served: state == flagged leads to state == critical
    }\n";
    let create_process = |me, other| process.replace("ME", me).replace("OTHER", other);
    let shared =
        "machine shared { var turn: 0..2; event give(to: 0..2) { turn = to }; internal give }";
    assert_clean(&(create_process("0", "1") + &create_process("1", "0") + shared));
}

#[test]
fn a_test_and_set_lock_can_starve_a_process() {
    let source = "machine lock {
      var phase: [idle | trying | critical; 2] = idle; var is_held: bool = false
      event request(i: 0..2) { require phase[i] == idle; phase[i] = trying }
      event acquire(i: 0..2) { require phase[i] == trying and not is_held; is_held = true; phase[i] = critical }
      event release(i: 0..2) { require phase[i] == critical; is_held = false; phase[i] = idle }
      always exclusive: phase != [critical, critical]
      always progress: trying in phase leads to critical in phase
      always possible hope: phase[0] == critical
      always served: phase[0] == trying leads to phase[0] == critical
    }
    scene s { controls { machine: lock } }";
    let run = run_canal_on(source, "check", &[]);
    assert_eq!(run.stderr.matches("is broken").count(), 1, "{}", run.stderr);
    assert!(run.stderr.contains("events 2 to 4 repeat forever"), "{}", run.stderr);
    assert!(
        run.stderr.contains(r#"--keys "request(0) request(1) acquire(1) release(1)""#),
        "{}",
        run.stderr
    );
    run.assert_failure(1, "the rule `served` is broken by a loop");
}

#[test]
fn five_philosophers_deadlock_unless_one_takes_the_other_fork_first() {
    let create_source = |left_handed: i32| {
        format!(
            "fn fork(i, n) = (i + (if i == {left_handed} then 1 - n else n)) mod 5
            machine table {{
              var held: [0..=2; 5] = 0; var is_taken: [bool; 5] = false
              event take(i: 0..5) {{
                require held[i] < 2 and not is_taken[fork(i, held[i])]
                is_taken[fork(i, held[i])] = true; held[i] += 1
              }}
              event finish(i: 0..5) {{
                require held[i] == 2; held[i] = 0; is_taken[i] = false; is_taken[(i + 1) mod 5] = false
              }}
            }}"
        )
    };
    let run = run_canal_on(&create_source(-1), "check", &[]);
    assert!(run.stderr.contains("it ends with held = [1, 1, 1, 1, 1]"), "{}", run.stderr);
    run.assert_failure(0, "warning[deadlock]: `table` is in a deadlock after 5 events");
    assert_clean(&create_source(0));
}

#[test]
fn a_final_or_accepting_machine_may_stop() {
    let create_source = |entries: &str| {
        format!("machine m {{ states a, b, c; a -> b on x; a -> c on y; {entries} }}")
    };
    for entries in ["accept b", "final state != a", "final b; final c"] {
        assert_clean(&create_source(entries));
    }
    run_canal_on(&create_source("final state == b"), "check", &[])
        .assert_failure(0, "1. y gives state = c");
    // Each linked machine that declares `final` must agree.
    let linked = |condition: &str| {
        create_source("final true") + &format!("\nmachine n {{ let seen = m.state; {condition} }}")
    };
    assert_clean(&linked(""));
    run_canal_on(&linked("final seen == c"), "check", &[])
        .assert_failure(0, "1. m.x gives m.state = b");
}

#[test]
fn a_run_that_ends_or_is_trapped_breaks_a_rule() {
    let create_source = |rule: &str| {
        format!(
            "machine m {{ states home, out, lost, gone; final gone
              home -> out on leave; out -> home on back; out -> lost on stray; lost -> gone on fade
              {rule} }}"
        )
    };
    run_canal_on(&create_source("always possible r: state == home"), "check", &[]).assert_failure(
        1,
        "`r` is broken after 2 events: no sequence of events makes it true from there",
    );
    run_canal_on(&create_source("always r: state == out leads to state == home"), "check", &[])
        .assert_failure(1, "`r` is broken by a run that ends where no event is allowed");
    // `stray` is not allowed at home, so fairness does not force it.
    run_canal_on(&create_source("always r: state == home leads to state == gone"), "check", &[])
        .assert_failure(1, "events 1 to 2 repeat forever");
    assert_clean(&create_source(
        "always possible r: state == gone; always s: state == lost leads to state == gone",
    ));
    assert_clean(&create_source("always possible: true"));
}

/// Beyond 2,048 states the checker merges events and rules into tables. `jump` and `distant` first
/// read further variables only after that.
#[test]
fn a_large_search_finds_the_same_states_and_shortest_paths() {
    let source = "machine m {
      var n: [0..4; 7] = 0; var is_marked: bool = false
      event up(i: 0..7) { require n[i] < 3; n[i] += 1 }
      event clear(i: 0..7) { n[i] = 0 }
      event jump { require n[0] == 3 and n[1] == 3 and n[2] == 3 and n[6] == 2; is_marked = true }
      always bounded: all([n[i] < 4 for i in 0..7])
      always distant: not (n[3] == 3 and n[4] == 3 and n[5] == 3 and is_marked)
      always possible empties: n[0] == 0
      always possible unmarks: not is_marked
      always drops: n[0] == 3 leads to n[0] == 0
    }";
    // In 4^7 * 2 states, `clear` is always allowed, `up` 3 times in 4, and `jump` once in 4^4.
    let count = run_canal_on(source, "machine", &["--format", "count"]).expect_success();
    assert_eq!(count, format!("32768 states, {} transitions\n", 32768 * 7 + 24576 * 7 + 128));
    let report = run_canal_on(source, "check", &[]).stderr;
    assert_eq!(report.matches("is broken").count(), 2, "{report}");
    assert!(report.contains("`distant` is broken after 21 events"), "{report}");
    assert!(report.contains("`unmarks` is broken after 12 events"), "{report}");
}
