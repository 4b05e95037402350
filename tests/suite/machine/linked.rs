//! Machines that read and send to each other.

use serde_json::json;

use super::{Table, assert_clean, inspect_after};
use crate::support::run_canal_on;

const SESSION: &str = r#"
machine client {
  states idle, connected { waiting, ready }
  idle -> connected on connect { send server.request }
  waiting -> ready on reply
  connected -> idle on cancel
  internal reply
}
machine server {
  var backlog: 0..=1 = 0
  event request { require backlog == 0 else "Busy."; backlog += 1 }
  event answer { require backlog > 0; backlog -= 1; if client.state == waiting { send client.reply } }
  internal request
}"#;

/// `DUPLICATE_TEST` tells a new frame from a repeated one.
const ALTERNATING_BIT: &str = "
machine sender {
  var bit: 0..2 = 0; var item: 0..2 = 0; var is_busy: bool = false
  event put(value: 0..2) { require not is_busy; item = value; is_busy = true }
  event transmit { require is_busy; send frames.carry(2 * item + bit) }
  event take_ack(acked: 0..2) { if is_busy and acked == bit { is_busy = false; bit = 1 - bit } }
  internal take_ack
}
machine frames {
  var queue: [0..4; ..=2] = []
  event carry(frame: 0..4) { require len(queue) < 2; push(queue, frame) }
  event deliver { require len(queue) > 0; send receiver.take_frame(remove(queue, 0)) }
  event lose { require len(queue) > 0; remove(queue, 0) }
  internal carry
}
machine acks {
  var queue: [0..2; ..=2] = []
  event carry(bit: 0..2) { require len(queue) < 2; push(queue, bit) }
  event deliver { require len(queue) > 0; send sender.take_ack(remove(queue, 0)) }
  event lose { require len(queue) > 0; remove(queue, 0) }
  internal carry
}
machine receiver {
  var expected: 0..2 = 0; var held: [0..2; ..=1] = []
  event take_frame(frame: 0..4) { if held == [] and DUPLICATE_TEST { held = [frame div 2] } }
  event get(value: 0..2) { require held == [value]; held = []; expected = 1 - expected }
  event acknowledge { send acks.carry(1 - expected) }
  internal take_frame
}
machine buffer {
  var held: [0..2; ..=1] = []
  event put(value: 0..2) { require held == []; held = [value] }
  event get(value: 0..2) { require held == [value]; held = [] }
}";

#[test]
fn the_alternating_bit_protocol_equals_a_one_place_buffer() {
    let options =
        ["sender", "--same-as", "buffer", "--hide", "transmit,deliver,lose,receiver.acknowledge"];
    let correct = ALTERNATING_BIT.replace("DUPLICATE_TEST", "frame mod 2 == expected");
    assert_clean(&correct);
    run_canal_on(&correct, "machine", &options).expect_success();
    let reversed = ["buffer", "--same-as", "receiver", "--hide", options[4]];
    run_canal_on(&correct, "machine", &reversed).expect_success();
    // Events that are neither shared nor hidden never fire.
    assert_eq!(run_canal_on(&correct, "machine", &options[..3]).code, Some(1));

    let run = run_canal_on(&ALTERNATING_BIT.replace("DUPLICATE_TEST", "true"), "machine", &options);
    assert!(
        run.stdout.contains("3 events: put(0) get(0) get(0)\n  `sender` allows get(0)\n"),
        "{run:?}"
    );
    run_canal_on(&correct, "machine", &["sender", "--same-as", "buffer", "--hide", "loss"])
        .assert_failure(2, "no event `loss`");
}

#[test]
fn a_step_changes_both_machines_or_neither() {
    let source = format!("{SESSION}\nscene s {{ controls {{ machine: client }} }}");
    assert_clean(&source);
    let create_state = |state: &str, backlog: u32| json!({ "client": { "state": state }, "server": { "backlog": backlog } });
    assert_eq!(inspect_after(&source, "connect")["machines"], create_state("waiting", 1));
    assert_eq!(inspect_after(&source, "connect answer")["machines"], create_state("ready", 0));
    let refused = inspect_after(&source, "connect cancel connect");
    assert_eq!(refused["machines"], create_state("idle", 1));
    assert_eq!(refused["refused"], json!(["connect"]));
    let script = "script { send client.connect; send client.cancel; send client.connect }";
    run_canal_on(&format!("{SESSION}\nscene s {{ {script} }}"), "check", &[])
        .assert_failure(1, "`client` refuses `connect`: Busy.");

    let product = Table::derive(&source, &["client"]);
    assert_eq!(product.events, ["client.connect", "client.cancel", "server.answer"]);
    assert_eq!(product.states[1], json!({ "client.state": "waiting", "server.backlog": 1 }));
    assert_eq!(product.states.len(), 4);
    run_canal_on(&source, "check", &["--max-states", "3"])
        .assert_failure(1, "limit of 3 reachable states");
}

#[test]
fn a_script_reaches_a_state_through_another_machine() {
    let source = format!(
        "{SESSION}\nscene s {{ var events = []
          script {{ events = [\"{{e}}\" for e in plan(client.state == ready)]; reach client.state == ready }} }}"
    );
    let found = run_canal_on(&source, "inspect", &[]).expect_json();
    assert_eq!(found["vars"]["events"], json!(["connect", "answer"]));
    assert_eq!(
        (&found["machines"]["client"]["state"], &found["duration"]),
        (&json!("ready"), &json!(1.0))
    );
}

#[test]
fn a_timer_starts_when_another_machine_allows_it_and_outlasts_its_events() {
    let source = "machine clock { var n: 0..=9 = 0; event tick { after: 1s; takes: 0s; require n < 9; n += 1 } }
        machine alarm { var rang_at: 0..=9 = 0
          event ring { after: 2.5s; takes: 0s; require clock.n >= 2 and rang_at == 0; rang_at = clock.n } }
        scene s { duration: 8s; text { content: \"{alarm.rang_at}\" } }";
    let found = run_canal_on(source, "inspect", &["--at", "7.5s"]).expect_json();
    assert_eq!(found["machines"], json!({ "clock": { "n": 7 }, "alarm": { "rang_at": 4 } }));
}

#[test]
fn an_internal_event_fires_only_when_sent() {
    let source = format!("{SESSION}\nscene s {{ controls {{ machine: client }} }}");
    let run = run_canal_on(&source, "inspect", &["--keys", "connect reply"]);
    assert!(run.code != Some(0) && run.stderr.contains("`reply` is internal"), "{run:?}");
    for statement in ["send client.reply", "try send client[\"reply\"]"] {
        run_canal_on(&format!("{SESSION}\nscene s {{ script {{ {statement} }} }}"), "check", &[])
            .assert_failure(1, "`reply` is internal");
    }
    run_canal_on("machine m { event a {}; event b {}; internal b }", "check", &[])
        .assert_failure(0, "`b` can never fire");
}

#[test]
fn invalid_links_are_errors() {
    for (entries, message) in [
        ("event go { send other.go }", "limit of 200 nested sends"),
        ("event go { other.n = 1 }", "only a machine's events change"),
        ("event go { require speed > 0 }", "cannot read this"),
        ("event go { try send other.go }", "cannot use `try send`"),
        ("event go { send other.go over 1s }", "no timing of its own"),
        ("event go { key: G }; internal go", "no key or timer"),
        ("event go {}; internal og", "no event `og`"),
        ("event go { send other.grow }", "`n` cannot hold 2"),
    ] {
        let source = format!(
            "var speed = 1; machine m {{ {entries} }}
            machine other {{ var n: 0..2; event go {{ send m.go }}; event grow {{ n += 1 }}; internal grow }}"
        );
        run_canal_on(&source, "check", &[]).assert_failure(1, message);
    }
}

#[test]
fn a_sent_event_can_answer_within_the_step() {
    let source = "machine client { states idle, waiting, ready; final ready; internal reply
          idle -> waiting on connect { send server.request }; waiting -> ready on reply
          always answered: idle leads to ready }
        machine server { event request { send client.reply }; internal request }
        scene s { controls { machine: client } }";
    assert_clean(source);
    assert_eq!(inspect_after(source, "connect")["machines"]["client"]["state"], "ready");
}
