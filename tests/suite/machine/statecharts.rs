//! Nested states, history and bounded lists.

use serde_json::json;

use super::{Table, assert_clean, inspect_after};
use crate::support::run_canal_on;

const PLAYER: &str = r#"languages en, de
machine player {
  states off, running { stopped, playing { slow, fast }, paused }
  state paused { label: { en "Paused" de "Angehalten" } }
  off -> running on power
  running -> off on power
  off -> history(running) on resume
  running -> stopped on back
  fast -> slow on back
  playing -> paused on back if false
  stopped -> playing on play
  slow -> fast on play
  playing -> paused on hold
  always possible restarts: state == off
}
fn is_loud(state) = state in [playing, off] and state not in off
scene s {
  let group = match player.state { playing: "P", running: "R", _: "-" }
  text summary { content: "{player.state in running} {is_loud(player.state)} {group}" }
}"#;

#[test]
fn nested_states_follow_the_statechart_rules() {
    assert_clean(PLAYER);
    for (keys, state, summary) in [
        ("", "off", "false false -"),
        ("power", "stopped", "true false R"),
        ("power play", "slow", "true true P"),
        // The child's arrow wins, and a failed guard defers to an ancestor's.
        ("power play play back", "slow", "true true P"),
        ("power play back", "stopped", "true false R"),
        ("power play play power", "off", "false false -"),
        ("resume", "stopped", "true false R"),
        ("power play hold power resume", "paused", "true false R"),
        ("power play hold power power", "stopped", "true false R"),
        // History is of the direct child, which is then entered at its first.
        ("power play play power resume", "slow", "true true P"),
    ] {
        let found = inspect_after(PLAYER, keys);
        assert_eq!(found["machines"]["player"]["state"], state, "{keys}");
        assert_eq!(found["elements"]["summary"]["content"], summary, "{keys}");
    }
    // Four leaves in `running`, and `off` with each of three histories.
    assert_eq!(Table::derive(PLAYER, &[]).states.len(), 7);
}

#[test]
fn a_parent_accepts_in_each_of_its_leaves() {
    let source = "machine m { states a, b { c, d }; accept b; a -> b on go; c -> d on go }";
    assert_eq!(Table::derive(source, &[]).accepting, [1, 2]);
}

#[test]
fn invalid_statecharts_are_errors() {
    for (entries, message) in [
        ("always r: state != b", "write `state in b`"),
        ("a -> history(c) on back", "`c` has no nested states"),
        ("a -> history(e) on back", "no state `e`"),
        ("state e { label: \"E\" }", "no state `e`"),
        ("state a { colour: red }", "colour"),
        ("state a { label: \"A\" }; state a { label: \"B\" }", "declared twice"),
        ("states e { c }", "declared twice"),
        ("b -> a on up; b -> c on up", "already has a transition"),
    ] {
        let source = format!("machine m {{ states a, b {{ c, d }}; a -> b on go; {entries} }}");
        run_canal_on(&source, "check", &[]).assert_failure(1, message);
    }
}

#[test]
fn a_bounded_list_has_one_state_for_each_content() {
    let create_source = |bound: &str| {
        format!(
            "machine m {{ var wire: [syn | ack; {bound}] = []
              event put(packet: syn | ack) {{ require len(wire) < 2; push(wire, packet) }}
              event take {{ require len(wire) > 0; remove(wire, 0) }} }}
            scene s {{ controls {{ machine: m }} }}"
        )
    };
    for bound in ["..=2", "..3", "0..=2"] {
        assert_eq!(Table::derive(&create_source(bound), &[]).states.len(), 1 + 2 + 4);
    }
    let found = inspect_after(&create_source("..=2"), "put(syn) put(ack) take put(syn)");
    assert_eq!(found["machines"]["m"]["wire"], json!(["ack", "syn"]));
    run_canal_on(&create_source("..=1"), "check", &[]).assert_failure(1, "at most 1 items");
    run_canal_on(&create_source("..=0"), "check", &[]).assert_failure(1, "from 1 to the limit");
}

#[test]
fn bounded_lists_nest_and_can_be_parameters() {
    let source = "machine m { var queues: [[bool; ..=2]; 2] = []
        event set(i: 0..2, queue: [bool; ..=2]) { queues[i] = queue } }";
    let table = Table::derive(source, &[]);
    assert_eq!((table.states.len(), table.events.len()), (7 * 7, 2 * 7));
    assert_eq!(
        table.events[..4],
        ["set(0, [])", "set(0, [false])", "set(0, [true])", "set(0, [false, false])"]
    );
}
