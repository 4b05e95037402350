//! Properties of random scripts.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::test_support::*;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(2027),
        failure_persistence: None,
        ..Default::default()
    }
}

const PICTURE: &str = "var xs = [0, 1, 2, 3]\nvar gap = 50\nvar lift = 0\nvar extra = true
    motion spin { at 1s { rotate: 90deg, pivot: (0, 0) } }
    for i, v in xs key v { rect bar { at: (i * gap, lift + i * i * 9), size: 20; text { content: \"{i}\" } } }
    if extra { dot guest { at: (gap, lift) } }";

/// Branches that each wait, and then do something that takes at least half a second.
fn script() -> impl Strategy<Value = String> {
    let action = (0..7, 0..4usize, 0..4usize, 5..20).prop_map(|(kind, a, b, tenths)| {
        let time = f64::from(tenths) / 10.0;
        match kind {
            0 | 1 => format!("swap(xs[{a}], xs[{b}]); step {time}s"),
            2 => format!("gap = {}; step {time}s ease linear", 40 + a * 20),
            3 => format!("tween lift to {} over {time}s", a * 40),
            4 => format!("extra = not extra; step {time}s"),
            5 => format!("play spin on bar[{a}] over {time}s"),
            _ => format!("tween bar[{a}].offset to (0, {}) over {time}s", b * 30),
        }
    });
    let branch = (0..20, action)
        .prop_map(|(tenths, action)| format!("sequence {{ wait {tenths}00ms; {action} }}"));
    prop::collection::vec(branch, 2..7)
        .prop_map(|branches| format!("script {{ together {{\n{}\n}} }}", branches.join("\n")))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn seeking_gives_the_frame_that_playing_does(script in script()) {
        let (presentation, mut playing) = (load_scene(&format!("{PICTURE}\n{script}")), SceneTreeCache::default());
        let mut still: Option<Frame> = None;
        for twentieths in 0..80 {
            let playhead = presentation.playhead_at(Ticks::from_seconds(f64::from(twentieths) / 20.0));
            let played = presentation.build_frame(&mut playing, playhead, FrameOptions::default()).unwrap();
            let sought = presentation.build_frame(&mut SceneTreeCache::default(), playhead, FrameOptions::default()).unwrap();
            prop_assert_eq!(&played.list, &sought.list);
            if let Some(earlier) = still.filter(|earlier| playhead.time < earlier.valid_until) {
                prop_assert_eq!(&earlier.list, &sought.list);
            }
            still = Some(played);
        }
    }

    /// Everything starts and ends on a tenth of a second, so only there could something jump.
    #[test]
    fn no_element_jumps_while_steps_overlap(script in script()) {
        let presentation = load_scene(&format!("{PICTURE}\n{script}"));
        for tenths in 1..40 {
            let [before, after] = [-1e-6, 0.0].map(|shift| inspect_at(&presentation, f64::from(tenths) / 10.0 + shift));
            for bar in (0..4).map(|key| format!("bar[{key}]")) {
                let [a, b] = [&before, &after].map(|state| flatten_numbers(&state["elements"][&bar]["matrix"]));
                prop_assert!(a.len() == 6 && a.iter().zip(&b).all(|(a, b)| (a - b).abs() < 0.01), "{} at {}: {:?} {:?}", bar, tenths, a, b);
            }
        }
    }

    /// Long enough for several checkpoints.
    #[test]
    fn any_state_of_a_long_script_is_found(seed in 0..1000u64, step in 0..1500u64) {
        let presentation = load_scene(&format!(
            "var xs = [i for i in 0..20]
            script {{ for n in 0..1500 {{
              swap(xs[(n * 7 + {seed}) mod 20], xs[n * n mod 20])
              if n mod 50 == 0 {{ xs = xs[1..20] + [xs[0]] }}
              wait 1s
            }} }}"
        ));
        let mut xs: Vec<u64> = (0..20).collect();
        for n in 0..=step {
            xs.swap(((n * 7 + seed) % 20) as usize, (n * n % 20) as usize);
            xs.rotate_left(usize::from(n % 50 == 0));
        }
        prop_assert_eq!(&inspect_at(&presentation, step as f64)["vars"]["xs"], &serde_json::json!(xs));
    }
}
