use serde_json::json;

use crate::test_support::*;

const DOOR: &str = "machine door {
  var leaf: shut | ajar = shut
  var locked: bool = true
  event open { key: O, takes: 2s; require not locked else \"It is locked.\"; leaf = ajar }
  event unlock { key: [U, Space], takes: 1s; require locked; locked = false }
  event lock { key: Space, takes: 1s; locked = true }
  event swing { after: 3s; require leaf == ajar; leaf = shut }
}";

fn load_with_door(body: &str) -> Presentation {
    load_source(&format!("{DOOR}\nscene s {{\n{body}\n}}"))
}

fn get_leaf_states(presentation: &Presentation, times: &[f64]) -> Json {
    times
        .iter()
        .map(|&seconds| inspect_at(presentation, seconds)["machines"]["door"]["leaf"].clone())
        .collect()
}

#[test]
fn an_event_is_a_step_that_pending_assignments_join() {
    let presentation = load_with_door(
        "var y = 0\ndot d { at: (if door.locked then 0 else 10, y) }
        script { try send door.open; y = 20; send door.unlock over 2s ease linear }",
    );
    assert_eq!(
        (&inspect_end(&presentation)["refused"], &inspect_end(&presentation)["duration"]),
        (&json!(["open"]), &json!(3.0))
    );
    assert_near(&get_field(&presentation, 1.5, "d", "at"), &[2.5, 5.0]);
}

#[test]
fn events_are_queued_and_tested_when_dequeued() {
    let presentation = load_with_door("script { together { send door.unlock; send door.open } }");
    assert_eq!(
        (get_leaf_states(&presentation, &[0.9, 1.0]), &inspect_end(&presentation)["duration"]),
        (json!(["shut", "ajar"]), &json!(3.0))
    );
}

#[test]
fn timers_count_idle_time_and_any_event_restarts_them() {
    let presentation =
        load_with_door("script { reach door.leaf == ajar; wait 2s; send door.lock; wait 5s }");
    assert_eq!(get_leaf_states(&presentation, &[3.0, 8.9, 9.0]), json!(["ajar", "ajar", "shut"]));
    assert_eq!(inspect_end(&load_with_door("script { reach door.leaf == ajar }"))["duration"], 3.0);
}

#[test]
fn reach_waits_for_timers_and_await_is_reach_in_a_movie() {
    let presentation =
        load_with_door("script { await door.leaf == ajar; reach door.leaf == shut; reset door }");
    assert_eq!(inspect_end(&presentation)["duration"], 3.0 + 3.0 + 0.5 + 0.5);
    assert_eq!(
        inspect_end(&presentation)["machines"]["door"],
        json!({"leaf": "shut", "locked": true})
    );
}

#[test]
fn a_plan_is_a_shortest_list_of_events() {
    let presentation = load_source(
        "machine hanoi {
          var peg: [0..3; 3] = [0, 0, 0]
          event move(from: 0..3, to: 0..3) {
            let disc = index_of(peg, from)
            require from != to and disc != none
            require all([peg[smaller] != to for smaller in 0..disc])
            peg[disc] = to
          }
        }
        scene s { var moves = []; script { for e in plan(hanoi.peg == [2, 2, 2]) { push(moves, \"{e}\"); send e } } }",
    );
    let moves = ["0, 2", "0, 1", "2, 1", "0, 2", "1, 0", "1, 2", "0, 2"]
        .map(|pegs| format!("move({pegs})"));
    assert_eq!(inspect_end(&presentation)["vars"]["moves"], json!(moves));
}

#[test]
fn a_string_runs_through_named_states() {
    let presentation = load_source(
        "machine even_ones {
          states even, odd
          accept even
          even -> odd on \"1\"; odd -> even on \"1\"; even -> even on \"0\"; odd -> odd on \"0\"
        }
        scene s { var seen = []; script { for c in chars(\"101\") { send even_ones[c]; push(seen, even_ones.accepting) } } }",
    );
    assert_eq!(
        (&inspect_end(&presentation)["vars"]["seen"], &inspect_end(&presentation)["duration"]),
        (&json!([false, false, true]), &json!(1.5))
    );
}

#[test]
fn keys_fire_the_first_allowed_event_and_only_changes_take_time() {
    let file = format!("{DOOR}\nscene s {{ controls {{ machine: door }}; script {{ wait 9s }} }}");
    let pressed = |keys: &str| {
        inspect_end(&load_selection(
            &file,
            &Selection { keys: Some(keys.into()), ..Selection::default() },
        ))
    };
    let last = pressed("o space SPACE door.lock U O");
    assert_eq!((&last["refused"], &last["duration"]), (&json!(["open"]), &json!(5.0)));
    assert_eq!(last["machines"]["door"], json!({"leaf": "ajar", "locked": false}));
}

#[test]
fn a_timer_runs_on_into_a_scene_that_continues() {
    let presentation = load_source(&format!(
        "{DOOR}\nscene a {{ script {{ reach door.leaf == ajar; wait 1s }} }}
        scene b continues a {{ duration: 1s }}\nscene c continues b {{ duration: 5s }}"
    ));
    assert_eq!(get_leaf_states(&presentation, &[5.9, 6.0]), json!(["ajar", "shut"]));
}
