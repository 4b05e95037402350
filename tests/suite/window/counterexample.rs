//! Watches the checker's counterexamples in the window.

use super::harness::Rgb;
use super::{BLUE, GREEN, RED, open_window};
use crate::support::MAIN;

const YELLOW: Rgb = [255, 255, 0];
const BLACK: Rgb = [0; 3];

/// `ends` is broken by the loop between `ping` and `pong`, and `alive` by the path to `dead`,
/// which a timer would leave at once.
const GAME: &str = r#"
stage { size: (800, 600) }
machine m {
  states start, ping, pong, dead, done
  start -> ping on begin; ping -> pong on hit; pong -> ping on back; pong -> dead on miss
  dead -> done after 10ms
  final state == done
  always ends: ping leads to done
  always alive: state != dead
}
let colours = [start: #ff0000, ping: #00ff00, pong: #0000ff, dead: #ffff00, done: #000000]
scene title { rect { size: (900, 700), fill: #000000 } }
scene game { rect { size: (900, 700), fill: colours[m.state] } }"#;

#[test]
fn one_key_loops_a_liveness_failure_and_holds_the_end_of_a_path() {
    // An ease that is at its end for most of the event, so that a slow machine sees each state.
    let settings = ["begin", "hit", "back", "miss"]
        .map(|it| format!("event {it} {{ ease: t => min(1, 9 * t) }}"));
    let source = GAME.replace("  final", &format!("{}\n  final", settings.join("\n")));
    let (mut harness, project) = open_window(&source, &[], &[]);
    harness.wait_for_pixel(4, 400, BLACK);
    harness.focus_window();
    harness.wait_until("the rule is reported", |it| it.read_stderr().contains("`alive`"));

    harness.run_xdotool("key c");
    for colour in [RED, GREEN, BLUE, GREEN, BLUE, GREEN, BLUE] {
        harness.wait_for_pixel(4, 400, colour);
    }
    harness.run_xdotool("key c");
    harness.wait_for_pixel(4, 400, YELLOW);
    harness.run_xdotool("sleep 1.5");
    assert_eq!(harness.read_pixel(4, 400), YELLOW);
    harness.run_xdotool("key Escape");
    harness.wait_for_pixel(4, 400, BLACK);
    assert_eq!(harness.exit_code(), None);

    // A reload returns to the presentation.
    harness.run_xdotool("key F12");
    harness.wait_for_pixel(4, 400, BLUE);
    project.write(MAIN, source.replace("fill: #000000", "fill: #00ffff"));
    harness.wait_for_pixel(4, 400, [0, 255, 255]);
}
