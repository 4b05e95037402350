//! `trace`.

use super::*;

#[test]
fn a_trace_follows_tweens_and_steps_in_another_group() {
    let body = "var y = 0
      group g { at: (100, 0), scale: 2; dot d { at: (0, y) } }
      trace whole { target: g.d }
      trace recent { target: g.d, duration: 1.255s }
      script {
        tween g.at to (160, 0) over 1.01s ease linear
        wait 1000s
        y = 50; step 1s ease linear
        wait 10s
      }";
    let elements = inspect_scene(body, "0.505s");
    assert_near(&elements["whole"]["bounds"], &[100.0, 0.0, 130.0, 0.0]);
    let elements = inspect_scene(body, "1002.51s");
    assert_near(&elements["whole"]["bounds"], &[100.0, 0.0, 160.0, 100.0]);
    assert_near(&elements["recent"]["bounds"], &[160.0, 24.5, 160.0, 100.0]);
    assert_near(&inspect_scene(body, "1005s")["recent"]["points"], &[]);
}

#[test]
fn a_fast_trace_stays_on_its_path() {
    let body = "duration: 1s; dot d { at: polar(200, time * 5turn) }; trace t { target: d }";
    let points = flatten_numbers(&inspect_scene(body, "0.5s")["t"]["points"]);
    assert!(points.len() > 200);
    for chord in points.windows(4).step_by(2) {
        let radius = chord[0].midpoint(chord[2]).hypot(chord[1].midpoint(chord[3]));
        assert!((radius - 200.0).abs() < 0.2, "{radius}");
    }
}

#[test]
fn a_trace_in_a_plot_is_in_its_units_and_runs_on_in_a_continued_scene() {
    let source = "scene first {
        var x = 0; var end = 1
        plot { x: 0..end, y: -1..1, size: 400; dot d { at: (x, 0) }; trace t { target: d } }
        script { tween x to 1 over 1s }
      }
      scene second continues first { script { end = 4; step 1s; tween x to 2 over 1s } }";
    assert_near(&inspect_file(source, &["--at", "3s"])["t"]["bounds"], &[-200.0, 0.0, 0.0, 0.0]);
}

#[test]
fn a_trace_has_a_gap_while_its_target_is_absent() {
    let image = render_scene(
        "duration: 3s
        if time < 1 or time > 2 {
          dot d { at: (60 * time - 90, 0) }
          trace { target: d, stroke: red, thickness: 6 }
        }",
        "3s",
    );
    assert_eq!(
        [-60, 0, 60].map(|x| get_colour(&image, x, 0)),
        [[255, 0, 0], [255; 3], [255, 0, 0]]
    );
}
