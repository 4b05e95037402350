//! Long simulations: their log, and their limit on work.

use serde_json::json;

use crate::base::budget::Budget;
use crate::base::limits::{OPERATIONS, OPERATIONS_PER_TIMELINE_SECOND, SCRIPT_OPERATIONS};
use crate::test_support::*;

#[test]
fn every_state_of_a_rewritten_list_is_restored() {
    let presentation = load_scene(
        "var numbers = [0 for i in 0..40]; var points = numbers; var solids = numbers
         var bodies = [{ at: (0, 0), name: \"b{i}\", mass: i } for i in 0..40]
         var grid = [[0, 0] for i in 0..40]; var mixed = numbers
         script { for frame in 1..=400 {
           for i in 0..(if frame mod 3 == 0 then 1 else 40) {
             numbers[i] = frame; points[i] = (i, frame); solids[i] = (i, 0, frame)
             bodies[i].at.y = frame; grid[i][1] = frame; mixed[i] = if i == 39 then none else frame
           }
           step 1s
         } }",
    );
    for frame in [1, 2, 3, 170, 171, 399] {
        let variables = &inspect_at(&presentation, f64::from(frame) - 0.5)["vars"];
        for i in [0, 38] {
            let value = if frame % 3 == 0 && i > 0 { frame - 1 } else { frame };
            let names = ["numbers", "points", "solids", "bodies", "grid", "mixed"];
            let body = json!({ "at": [0, value], "name": format!("b{i}"), "mass": i });
            let expected = json!([value, [i, value], [i, 0, value], body, [0, value], value]);
            assert_eq!(json!(names.map(|name| &variables[name][i])), expected, "frame {frame}");
        }
    }
}

#[test]
fn the_limit_on_work_grows_with_the_timeline() {
    let run_with_little_left = |statement: &str| {
        let script =
            format!("script {{ for i in 0..30 {{ {statement}; let xs = reverse(0..5000) }} }}");
        let (mut presentation, mut budget) = (load_scene(&script), Budget::default());
        budget.charge(OPERATIONS as usize - 100_000).unwrap();
        presentation.discard_checkpoints();
        presentation.replay(0, Vec::new(), &mut budget).map_err(|error| error.message.clone())
    };
    assert_eq!(run_with_little_left("wait 1ms"), Ok(()));
    assert!(run_with_little_left("wait 0s").unwrap_err().contains("limit on work"));
    assert!(run_with_little_left("wait 0.001ms").unwrap_err().contains("for each second"));
}

#[test]
fn a_long_wait_saves_up_no_work_and_the_total_is_limited() {
    let mut budget = Budget::default();
    budget.extend_for_timeline(3600.0);
    assert_eq!(budget.get_remaining(), OPERATIONS);
    while budget.charge(OPERATIONS_PER_TIMELINE_SECOND as usize).is_ok() {
        budget.extend_for_timeline(1.0);
    }
    assert_eq!(budget.spent(), SCRIPT_OPERATIONS + OPERATIONS_PER_TIMELINE_SECOND);
}
