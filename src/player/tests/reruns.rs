//! A run that continues from a checkpoint must equal a run from the start.

use crate::base::budget::Budget;
use crate::base::hash;
use crate::base::symbol::Symbol;
use crate::graphics::Resources;
use crate::test_support::*;
use crate::timeline::input::{InputEvent, RecordedInput};
use crate::value::Value;
use crate::vm::machine::KeyName;

/// `token` is a text that only the script allocates, so its address identifies a run.
const SIMULATION: &str = r#"stage { size: (1280, 720), background: white }
let gravity = 2
let paint = teal
fn push_up(y) = y + gravity
scene intro { var offset = 1; circle disc {}; script { offset = 2; tween disc.radius to 5 } }
scene main continues intro {
  var token = ""
  var speed = 1
  var size = [4, 4]
  var level = 0
  var transform = x => x * 3
  var ys = [i for i in 0..20]
  let top = max(ys)
  for y in ys { dot { at: (0, y), radius: size[0], fill: paint } }
  rect box { size: 10, fill: navy }
  proc simulate(count) {
    for frame in 0..count {
      for i in 0..20 { ys[i] = (push_up(ys[i]) + transform(speed) + offset + top) mod 97 }
      let work = reverse(0..3000)
      step 0.1s
    }
  }
  script {
    token = "run {speed}"
    say "Start"
    show box
    simulate(10)
    together { tween level to 1 over 0.5s; simulate(10) }
    pause
    narrate "Halfway." { tween box.size to stage.size.y / 10 }
    simulate(10)
    hide box
  }
}
"#;

fn load_with(resources: &Resources, source: &str) -> Presentation {
    let resources = resources.reload(create_files(source));
    let loaded =
        Presentation::load(resources, MAIN, &Selection::default(), &CancelToken::default());
    loaded.presentation.unwrap_or_else(|| panic!("{source}\n{:#?}", loaded.diagnostics))
}

fn get_token(presentation: &Presentation) -> Value {
    let (program, scene) =
        (&presentation.program, presentation.program.find_scene("main").unwrap());
    let slots =
        presentation.timelines[scene].slots_at(Ticks::ZERO, program, &mut Budget::default());
    slots.unwrap()[program.scenes[scene].find_variable(Symbol::new("token")).unwrap().index()]
        .clone()
}

fn is_same_run(first: &Value, second: &Value) -> bool {
    matches!((first, second), (Value::Text(a), Value::Text(b)) if Arc::ptr_eq(a, b))
}

/// Every state and every record of the scene `main`, with their spans.
fn describe_run(presentation: &Presentation) -> Vec<String> {
    let mut timeline =
        presentation.timelines[presentation.program.find_scene("main").unwrap()].clone();
    let log = std::mem::take(&mut timeline.log);
    let mut lines = Vec::from_iter((0..=log.end()).map(|index| {
        format!("{:?}", log.reconstruct_state(index, None, &mut Budget::default()).unwrap())
    }));
    lines.push(format!("{:?}", Vec::from_iter(log.iterate_change_times())));
    // Only the relative order of a track's changes matters.
    timeline.elements.sort_keys();
    let changes = timeline.elements.values_mut().flat_map(|tracks| &mut tracks.visibility_changes);
    let mut changes = Vec::from_iter(changes);
    changes.sort_by_key(|change| change.order);
    changes.into_iter().enumerate().for_each(|(order, change)| change.order = order);
    timeline.revision = 0;
    lines.extend(format!("{timeline:#?}").lines().map(String::from));
    lines
}

#[track_caller]
fn assert_same_run(actual: &Presentation, expected: &Presentation, context: &str) {
    let (actual, expected) = (describe_run(actual), describe_run(expected));
    let difference = actual.iter().zip(&expected).position(|(a, b)| a != b);
    if let Some(index) = difference {
        let lines = index.saturating_sub(3)..=index;
        assert_eq!(actual[lines.clone()], expected[lines], "{context}");
    }
    assert_eq!(actual.len(), expected.len(), "{context}");
}

fn create_input(wait_point_count: usize, seconds: f64, event: InputEvent) -> RecordedInput {
    RecordedInput { wait_point_count, offset: Ticks::from_seconds(seconds), event }
}

fn create_assignment(name: &str, path: &[Value], value: f64) -> InputEvent {
    InputEvent::SetVariable(Symbol::new(name), path.to_vec(), value.into())
}

fn replay(presentation: &mut Presentation, inputs: &[RecordedInput]) {
    let scene = presentation.program.find_scene("main").unwrap();
    presentation.replay(scene, inputs.to_vec(), &mut Budget::default()).unwrap();
}

#[test]
fn an_edit_runs_the_script_again_only_if_it_can_affect_it() {
    let unrelated = [
        ("navy", "cornflowerblue"),
        ("let paint = teal", "let paint = #f80"),
        ("background: white", "background: black"),
        ("var size = [4, 4]", "var size = [9, 8, 7]"),
        ("  script {\n", "  // A comment.\n  script {\n\n"),
        ("rect box", "text { content: \"{speed}\" }\n  rect box"),
        ("let gravity = 2", "let gravity = 1+1"),
    ];
    let related = [
        ("let gravity = 2", "let gravity = 3"),
        ("y + gravity", "y - gravity"),
        ("var speed = 1", "var speed = 2"),
        ("x * 3", "x * 4"),
        ("[i for i", "[-i for i"),
        ("max(ys)", "min(ys)"),
        ("offset = 2", "offset = 3"),
        ("disc.radius to 5", "disc.radius to 6"),
        ("step 0.1s", "step 0.2s"),
        ("\"Start\"", "\"Begin\""),
        ("(1280, 720)", "(1280, 800)"),
        ("white }", "white, narration_gap: 1s }"),
        ("let gravity", "languages de, en\nlet gravity"),
        ("  var token", "  duration: 60s\n  var token"),
        ("stage.size.y", "box.size.y"),
    ];
    let edits =
        unrelated.map(|edit| (edit, true)).into_iter().chain(related.map(|edit| (edit, false)));
    for ((old, new), is_reused) in edits {
        assert!(SIMULATION.contains(old), "{old}");
        let (resources, edited) = (Resources::default(), SIMULATION.replacen(old, new, 1));
        let token = get_token(&load_with(&resources, SIMULATION));
        let (mut actual, mut expected) = (load_with(&resources, &edited), load_source(&edited));
        assert_same_run(&actual, &expected, new);
        assert_eq!(is_same_run(&token, &get_token(&actual)), is_reused, "{new}");
        // This resumes a coroutine that the old program suspended.
        let inputs = [create_input(0, 1.05, create_assignment("speed", &[], 5.0))];
        expected.discard_checkpoints();
        [&mut actual, &mut expected].into_iter().for_each(|it| replay(it, &inputs));
        assert_same_run(&actual, &expected, new);
    }
}

#[test]
fn a_new_declaration_runs_the_script_again_only_if_it_renumbers_its_closures() {
    let without_closures = SIMULATION
        .replace("var transform = x => x * 3", "fn transform(x) = x * 3")
        .replace("together {", "sequence {")
        .replace("narrate \"Halfway.\"", "sequence");
    for (source, is_reused) in [(SIMULATION, false), (&without_closures, true)] {
        let edited = source
            .replace("let gravity", "fn unused() = 1\nscene first {}\nlet gravity")
            .replace("let top", "var extra = 5\n  let top");
        let resources = Resources::default();
        let token = get_token(&load_with(&resources, source));
        let (mut actual, mut expected) = (load_with(&resources, &edited), load_source(&edited));
        assert_eq!(is_same_run(&token, &get_token(&actual)), is_reused);
        let inputs = [create_input(0, 1.05, create_assignment("speed", &[], 5.0))];
        expected.discard_checkpoints();
        [&mut actual, &mut expected].into_iter().for_each(|it| replay(it, &inputs));
        assert_same_run(&actual, &expected, &edited);
    }
}

#[test]
fn a_script_that_reads_the_picture_follows_an_edit_of_it() {
    let source = SIMULATION.replace("stage.size.y", "box.size.y");
    let (resources, edited) = (Resources::default(), source.replace("size: 10", "size: 20"));
    load_with(&resources, &source);
    assert_same_run(&load_with(&resources, &edited), &load_source(&edited), "size: 20");
}

#[test]
fn a_script_that_reads_the_theme_follows_an_edit_of_it() {
    let source = SIMULATION.replace("run {speed}", "run {theme.background}");
    let (resources, edited) = (Resources::default(), source.replace("white", "black"));
    load_with(&resources, &source);
    assert_same_run(&load_with(&resources, &edited), &load_source(&edited), "black");
}

#[test]
fn a_script_follows_an_edit_of_a_data_file() {
    for (old, new) in [
        ("gravity = 2", "gravity = read_json(\"g.json\")"),
        ("y + gravity", "y + read_json(\"g.json\")"),
    ] {
        let load = |resources: &Resources, data: &str| {
            let files = MemoryFiles::default().with(MAIN, SIMULATION.replace(old, new).as_str());
            let resources = resources.reload(Arc::new(files.with("g.json", data)));
            let loaded =
                Presentation::load(resources, MAIN, &Selection::default(), &CancelToken::default());
            loaded.presentation.unwrap()
        };
        let resources = Resources::default();
        load(&resources, "2");
        assert_same_run(&load(&resources, "3"), &load(&Resources::default(), "3"), new);
    }
}

#[test]
fn an_input_runs_again_only_what_it_can_affect() {
    let source = SIMULATION.replace("narrate", "wait 1s; token = \"end {speed}\"\nnarrate");
    let mut presentation = load_source(&source);
    let get_last_token = |presentation: &Presentation| {
        let timeline = &presentation.timelines[1];
        let slots =
            timeline.slots_at(timeline.length, &presentation.program, &mut Budget::default());
        slots.unwrap().into_iter().find(|value| matches!(value, Value::Text(_))).unwrap()
    };
    let (first, last) = (get_token(&presentation), get_last_token(&presentation));
    replay(
        &mut presentation,
        &[create_input(0, 0.0, create_assignment("size", &[0.0.into()], 9.0))],
    );
    assert!(is_same_run(&last, &get_last_token(&presentation)));
    replay(&mut presentation, &[create_input(1, 0.5, create_assignment("speed", &[], 9.0))]);
    assert!(is_same_run(&first, &get_token(&presentation)));
    assert_eq!(inspect_end(&presentation)["vars"]["token"], "end 9");
}

#[test]
fn random_input_histories_match_runs_from_the_start() {
    let machine = "machine lamp { var is_on: bool = false
        event flip { key: F; is_on = true }; event fade { after: 0.7s; require is_on; is_on = false } }\n";
    let with_machine = machine.to_owned()
        + &SIMULATION.replace("    pause\n", "    send lamp.flip\n    await lamp.is_on\n");
    let reads_picture =
        SIMULATION.replace("stage.size.y", "box.size.y").replace("size: 10", "size: size[0]");
    for (index, source) in [SIMULATION, &with_machine, &reads_picture].into_iter().enumerate() {
        let (mut actual, mut expected) = (load_source(source), load_source(source));
        let (mut inputs, mut seed) = (Vec::<RecordedInput>::new(), index as u64);
        let mut choose = |count: u64| {
            seed = hash::combine(seed, 1);
            seed % count
        };
        let mut time = Ticks::ZERO;
        for _ in 0..40 {
            // Multiples of 0.05 s coincide with the steps half of the time.
            time = if choose(6) == 0 { Ticks::ZERO } else { time };
            time += Ticks::from_seconds(0.05 * choose(24) as f64);
            let timeline = &expected.timelines[1];
            inputs.retain(|input| timeline.resolve_input_time(input).is_some_and(|at| at <= time));
            let number = choose(9) as f64;
            let event = match choose(8) {
                0 => create_assignment("speed", &[], number),
                1 => InputEvent::Resume,
                2 => InputEvent::EnterWaitPoint,
                3 => InputEvent::Key(KeyName::parse("F").unwrap()),
                _ => create_assignment("size", &[(choose(2) as f64).into()], number),
            };
            inputs.push(timeline.record_input(time, event));
            expected.discard_checkpoints();
            [&mut actual, &mut expected].into_iter().for_each(|it| replay(it, &inputs));
            assert_same_run(&actual, &expected, &format!("scene {index}, {inputs:#?}"));
        }
    }
}
