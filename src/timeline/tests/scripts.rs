use serde_json::json;

use crate::test_support::*;

#[test]
fn time_is_exact() {
    assert_eq!(
        inspect_end(&load_scene("script { for i in 0..1000 { wait 0.1s } }"))["duration"],
        100.0
    );
    let defaults = "var x = 0\ndot d {}\nscript { step; tween x to 1; hide d; pause; pause 2s }";
    assert_eq!(inspect_end(&load_scene(defaults))["duration"], 5.5);
}

#[test]
fn a_scene_lasts_as_long_as_its_script_or_its_duration() {
    let presentation = load_source(
        "scene a { duration: 3s; script { wait 1s } }\nact z { scene b { duration: 1s; script { wait 2s } } }\nscene c {}",
    );
    let get_scene_and_act = |seconds| {
        (
            inspect_at(&presentation, seconds)["scene"].clone(),
            inspect_at(&presentation, seconds)["act"].clone(),
        )
    };
    assert_eq!(
        [2.9, 3.0, 5.0].map(get_scene_and_act),
        [(json!("a"), json!(null)), (json!("b"), json!("z")), (json!("c"), json!(null))]
    );
    assert_eq!(inspect_end(&presentation)["time"], 6.0);
}

#[test]
fn edits_are_reconstructed_at_any_time() {
    let presentation = load_scene(
        "var xs = [1, 2, 3]\nvar r = { p: (0, 0), m: [:] }
        script {
          wait 1s; swap(xs[0], xs[-1]); r.p.y += 5
          wait 1s; insert(xs, 1, pop(xs)); r.m[\"k\"] = remove(xs, 0)
          wait 1s; xs = [0] + xs + [9]
        }",
    );
    let vars = |seconds| inspect_at(&presentation, seconds)["vars"].clone();
    assert_eq!(vars(3.0), json!({"xs": [0, 1, 2, 9], "r": {"p": [0, 5], "m": {"k": 3}}}));
    assert_eq!(vars(1.0), json!({"xs": [3, 2, 1], "r": {"p": [0, 5], "m": {}}}));
    assert_eq!(vars(0.9), json!({"xs": [1, 2, 3], "r": {"p": [0, 0], "m": {}}}));
}

#[test]
fn captions_are_fixed_unless_live() {
    let presentation = load_scene(
        "var x = 0
        script { say \"{x}\"; tween x to 1 ease linear; say live \"{x}\"; tween x to 2 ease linear; say none; wait 1s; say \"End\" }",
    );
    assert_eq!(
        [0.5, 1.25, 2.0, 3.0].map(|t| inspect_at(&presentation, t)["caption"].clone()),
        [json!("0"), json!("1.25"), json!(null), json!("End")]
    );
    let cues = presentation.collect_cues(0, Ticks::from_seconds(0.5)).unwrap();
    let cues: Vec<_> =
        cues.iter().map(|cue| (cue.start.seconds(), cue.end.seconds(), &*cue.text)).collect();
    assert_eq!(cues, [(0.0, 1.0, "0"), (1.0, 1.5, "1"), (1.5, 2.0, "1.5")]);
}

#[test]
fn tweens_follow_their_eases() {
    for (ease, quarter) in
        [("", 0.15625), ("ease linear", 0.25), ("ease u => u^3", 0.015625), ("ease steps(2)", 0.0)]
    {
        assert_near(
            &inspect_at(
                &load_scene(&format!("var x = 0\nscript {{ tween x to 1 over 4s {ease} }}")),
                1.0,
            )["vars"]["x"],
            &[quarter],
        );
    }
}

#[test]
fn branches_run_by_time_and_then_in_source_order() {
    let presentation = load_scene(
        "var log = []
        proc note(what, delay) { wait delay; push(log, what); return what }
        script {
          var count = 0
          together {
            sequence { note(\"late\", 2s); count += 10 }
            for i in 0..3 { if i == 1 { continue }; note(i, 1s); count += 1 }
            note(\"tie\", 1s)
          }
          push(log, note(count, 1s) + 1)
        }",
    );
    assert_eq!(
        (&inspect_end(&presentation)["vars"]["log"], &inspect_end(&presentation)["duration"]),
        (&json!([0, 2, "tie", "late", 12, 13]), &json!(3.0))
    );
}

#[test]
fn an_interrupted_tween_continues_from_its_current_value() {
    let presentation = load_scene(
        "var x = 0\nvar seen = 0\nvar p = [0, 0]
        script { together {
          tween x to 100 over 4s ease linear
          sequence { wait 1s; seen = x; tween x to 0 ease linear; wait 1s; x += 7 }
          tween p[0] to 4 over 4s ease linear
          sequence { wait 2s; p[1] = 1 }
        } }",
    );
    let vars = |seconds| inspect_at(&presentation, seconds)["vars"].clone();
    assert_eq!(vars(1.5), json!({"x": 12.5, "seen": 25, "p": [1.5, 0]}));
    assert_eq!(vars(3.0), json!({"x": 7, "seen": 25, "p": [3, 1]}));
    assert_eq!(vars(4.0), json!({"x": 7, "seen": 25, "p": [4, 1]}));
}

#[test]
fn a_tweened_property_keeps_its_value() {
    let presentation = load_scene(
        "var x = 0\ncomponent Bar(h = 2) { rect r { size: (2, h) } }\ncircle ball { at: (x, 0) }\nBar bar {}
        script {
          together { tween ball.at to ball.at + (10, 10) ease linear; tween bar.h to 6 ease linear }
          x = 500
          together { tween ball.at.x to 0 ease linear; tween ball.at.y to 30 over 2s ease linear }
        }",
    );
    assert_near(&get_field(&presentation, 0.5, "ball", "at"), &[5.0, 5.0]);
    assert_near(&get_field(&presentation, 0.5, "bar.r", "bounds"), &[-1.0, -2.0, 1.0, 2.0]);
    assert_near(&get_field(&presentation, 1.5, "ball", "at"), &[5.0, 15.0]);
    assert_near(&get_field(&presentation, 3.0, "ball", "at"), &[0.0, 30.0]);
}

#[test]
fn an_element_is_absent_until_it_is_shown() {
    let presentation = load_scene(
        "group g { dot inner {} }\nfor i in 0..2 { dot d {} }\ndot leaving {}
        script { wait 3s; show g, d ease linear; hide d[1], leaving by grow ease linear }",
    );
    let names = |seconds| {
        inspect_at(&presentation, seconds)["elements"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(names(5.0), ["g", "g.inner", "d[0]"]);
    assert_eq!(names(2.999), ["leaving"]);
    assert_near(&get_field(&presentation, 3.25, "g.inner", "opacity"), &[0.25]);
    assert_near(&get_field(&presentation, 4.5, "leaving", "bounds"), &[-3.0, -3.0, 3.0, 3.0]);
}

#[test]
fn a_scene_continues_another_as_it_was_left() {
    let file = "motion right { at 1s { translate: (10, 0) } }
        motion drift { repeat: forever; at 1s { translate: (1, 0) } }
        scene a {
          var n = 1
          dot moved {}; dot gone {}; dot wide {}; dot drifting { motion: drift }
          script { n = 2; say \"a\"; together { play right on moved; hide gone; tween wide.radius to 9 } }
        }
        scene b continues a { var m = n + 1; dot clock { at: (time, 0) }; script { play right on moved } }";
    for presentation in [
        load_source(file),
        load_selection(file, &Selection { scene: Some("b".into()), ..Selection::default() }),
    ] {
        let last = inspect_end(&presentation);
        assert_eq!(
            (&last["vars"], &last["caption"], &last["elements"]["gone"]),
            (&json!({"n": 2, "m": 3}), &Json::Null, &Json::Null)
        );
        let positions =
            ["moved", "drifting", "clock"].map(|name| last["elements"][name]["at"].clone());
        assert_near(&json!(positions), &[20.0, 0.0, 2.0, 0.0, 1.0, 0.0]);
        assert_near(&last["elements"]["wide"]["bounds"], &[-9.0, -9.0, 9.0, 9.0]);
    }
}

#[test]
fn a_proc_takes_elements_whatever_they_are_called() {
    let presentation = load_source(
        "proc drop(e) { tween e.at to (0, -5) }
        scene s { dot ball {}; dot left {}; script { drop(ball); drop(left) } }",
    );
    assert_near(
        &json!(["ball", "left"].map(|e| get_field(&presentation, 2.0, e, "at"))),
        &[0.0, -5.0, 0.0, -5.0],
    );
}
