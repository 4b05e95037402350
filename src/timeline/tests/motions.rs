use serde_json::json;

use crate::test_support::*;

fn get_positions(presentation: &Presentation, element: &str, times: &[f64]) -> Json {
    times.iter().map(|&seconds| get_field(presentation, seconds, element, "at")).collect()
}

#[test]
fn keys_accumulate_and_play_continues_from_the_current_pose() {
    let presentation = load_scene(
        "motion hop(dx) { duration: 2s; at 50% { translate: (dx, 0) }; at 2s { translate: (0, dx) } }
        dot d { at: (1, 1) }
        script { play hop(10) on d; play hop(20) on d over 1s }",
    );
    assert_near(
        &get_positions(&presentation, "d", &[0.5, 2.0, 2.25, 3.0]),
        &[6.0, 1.0, 11.0, 11.0, 21.0, 11.0, 31.0, 31.0],
    );
}

#[test]
fn whole_turns_about_a_pivot_are_orbits() {
    let presentation = load_scene(
        "motion m { at 8s { rotate: 720deg, pivot: (0, 0) } }\ndot d { at: (5, 0) }\nscript { play m on d }",
    );
    assert_near(
        &get_positions(&presentation, "d", &[1.0, 2.0, 5.0, 8.0]),
        &[0.0, 5.0, -5.0, 0.0, 0.0, 5.0, 5.0, 0.0],
    );
}

#[test]
fn a_motions_clock_runs_only_while_its_condition_holds() {
    let presentation = load_scene(
        "motion drive { repeat: forever; at 1s { translate: (10, 0) } }
        component Car(moving) { dot body { motion: drive while moving } }
        var go = false\nvar x = 0
        Car car { moving: go }\ndot free { motion: drive }\ndot early { motion: drive while x < 0.37 }
        script { tween x to 1 ease linear; go = true; wait 2s; go = false; wait 1s; go = true; wait 1s }",
    );
    assert_near(
        &get_positions(&presentation, "car.body", &[5.0, 1.0, 2.0, 3.5]),
        &[30.0, 0.0, 0.0, 0.0, 10.0, 0.0, 20.0, 0.0],
    );
    assert_near(
        &json!([
            get_positions(&presentation, "free", &[5.0]),
            get_positions(&presentation, "early", &[5.0])
        ]),
        &[50.0, 0.0, 3.7, 0.0],
    );
}

#[test]
fn impossible_keys_are_errors_at_the_key() {
    let mirror = "at 1s { matrix: affine((-1, 1), 0, (0, 0)) }";
    assert_reports(&format!("motion m {{ {mirror} }}"), mirror, "logarithm");
    assert_reports(
        "motion m { repeat: forever; at 1s {} }\nscene s { dot d {}; script { play m on d } }",
        "play m on d",
        "endless",
    );
}
