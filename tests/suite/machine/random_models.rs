//! The verdicts on random linked machines, against SPIN and against a search of their table.

use std::fmt::Write;

use proptest::prelude::*;

use super::{Table, generate_samples};
use crate::support::{ProcessOutput, TempProject, run_canal_on};

const MODEL_COUNT: usize = 60;
/// Each machine has one variable, two events and the internal event `receive`.
const MACHINES: [char; 3] = ['a', 'b', 'c'];

/// `require source ≠ or = value`, and then `x = (addend + increment) mod 3`.
#[derive(Clone, Debug)]
struct Action {
    guard: (usize, bool, u8),
    update: (usize, u8),
}

#[derive(Clone, Debug)]
struct Model {
    /// Two for each machine, each with the machine that it then sends to.
    events: [(Action, Option<usize>); 6],
    receivers: [Action; 3],
}

fn generate_models() -> Vec<Model> {
    let create_action = || {
        ((0..3usize, prop::bool::weighted(0.35), 0..3u8), (0..3usize, 0..3u8))
            .prop_map(|(guard, update)| Action { guard, update })
    };
    let events = prop::array::uniform((create_action(), prop::option::weighted(0.4, 0..3usize)));
    let models = (events, prop::array::uniform(create_action()));
    generate_samples(
        models.prop_map(|(events, receivers)| Model { events, receivers }),
        MODEL_COUNT,
    )
}

impl Action {
    fn format_guard(&self, variables: &[String; 3]) -> String {
        let (source, is_equal, value) = self.guard;
        format!("{} {} {value}", variables[source], if is_equal { "==" } else { "!=" })
    }

    fn format_update(&self, variables: &[String; 3], modulo: &str) -> String {
        format!("(({} + {}) {modulo} 3)", variables[self.update.0], self.update.1)
    }
}

impl Model {
    fn write_scene(&self) -> String {
        let variables = MACHINES.map(|name| format!("{name}.x"));
        let format_body = |it: &Action| {
            format!(
                "require {}; x = {}",
                it.format_guard(&variables),
                it.format_update(&variables, "mod")
            )
        };
        let mut text = "scene s { let shown = a }\n".to_owned();
        for (index, name) in MACHINES.iter().enumerate() {
            let receive = format_body(&self.receivers[index]);
            writeln!(
                text,
                "machine {name} {{ var x: 0..3; internal receive; event receive {{ {receive} }}"
            )
            .unwrap();
            for (event, (action, receiver)) in self.events[2 * index..][..2].iter().enumerate() {
                let send =
                    receiver.map_or(String::new(), |it| format!("; send {}.receive", MACHINES[it]));
                writeln!(text, "  event e{event} {{ {}{send} }}", format_body(action)).unwrap();
            }
            if index == 0 {
                text += "  always answered: x == 1 leads to b.x == 2\n  always possible returns: c.x == 0\n";
            }
            text += "}\n";
        }
        text
    }

    /// The guard and the statements of the step that `event` starts.
    fn write_promela_step(&self, event: usize) -> (String, String) {
        let (variables, (action, receiver)) = (MACHINES.map(String::from), &self.events[event]);
        let (mut guard, update) =
            (action.format_guard(&variables), action.format_update(&variables, "%"));
        let mut statements = format!("{} = {update}", variables[event / 2]);
        if let &Some(receiver) = receiver {
            let mut updated = variables.clone();
            updated[event / 2] = update;
            let received = &self.receivers[receiver];
            guard += &format!(" && {}", received.format_guard(&updated));
            statements +=
                &format!("; {} = {}", variables[receiver], received.format_update(&variables, "%"));
        }
        (guard, statements)
    }
}

/// All models in one, chosen by the environment variable `MODEL`, so that it compiles once. Each
/// event is a process, which makes SPIN's weak fairness for processes Canal's for events.
fn write_promela(models: &[Model]) -> String {
    let mut text = "byte a, b, c;\nltl answered { [] (a == 1 -> <> (b == 2)) }\n".to_owned();
    for event in 0..6 {
        writeln!(text, "active proctype event{event}() {{ do").unwrap();
        for (index, model) in models.iter().enumerate() {
            let (guard, statements) = model.write_promela_step(event);
            let is_selected = format!("c_expr {{ MODEL == {index} }}");
            writeln!(text, ":: d_step {{ {is_selected} && {guard} -> {statements} }}").unwrap();
        }
        text += "od }\n";
    }
    text
}

#[test]
fn deadlock_and_leads_to_verdicts_agree_with_spin() {
    let (models, project) = (generate_models(), TempProject::new());
    project.write("models.pml", write_promela(&models));
    let run = |program: &str, arguments: &str, model: usize| {
        let mut command = project.command(program, &Vec::from_iter(arguments.split(' ')));
        ProcessOutput::capture(command.env("MODEL", model.to_string())).expect_success()
    };
    run("spin", "-a models.pml", 0);
    for flags in ["-DNOCLAIM -DSAFETY -o safety", "-DNFAIR=3 -o liveness"] {
        run("gcc", &format!(r#"-w -DMODEL=atoi(getenv("MODEL")) -DNOREDUCE {flags} pan.c"#), 0);
    }
    let mut counts = [0; 3];
    for (index, model) in models.iter().enumerate() {
        let finds_error = |program: &str, arguments: &str, error: &str| {
            let output = run(project.path(program).to_str().unwrap(), arguments, index);
            let has_error = !output.contains("errors: 0");
            assert!(
                !output.contains("too small") && has_error == output.contains(error),
                "{output}"
            );
            has_error
        };
        let has_deadlock = finds_error("safety", "-n -w10", "pan:1: invalid end state");
        let is_broken = finds_error("liveness", "-a -f -n -w10", "pan:1: acceptance cycle");
        let needs_fairness =
            !is_broken && finds_error("liveness", "-a -n -w10", "pan:1: acceptance cycle");
        let (source, expected) = (model.write_scene(), [has_deadlock, is_broken]);
        let report = run_canal_on(&source, "check", &[]).stderr;
        assert_eq!(
            ["in a deadlock", "`answered` is broken"].map(|it| report.contains(it)),
            expected,
            "{source}{report}"
        );
        for (count, holds) in counts.iter_mut().zip([has_deadlock, is_broken, needs_fairness]) {
            *count += usize::from(holds);
        }
    }
    assert!(counts.iter().all(|count| (3..MODEL_COUNT - 10).contains(count)), "{counts:?}");
}

/// The text of the diagnostic that starts with `message`, and the events that replay it.
fn find_trace<'a>(report: &'a str, message: &str) -> Option<(&'a str, Vec<&'a str>)> {
    let text = report.split_once(message)?.1.split("\nerror").next()?.split("\nwarning").next()?;
    let keys = text.split_once("--keys \"").map_or("", |(_, rest)| rest.split('"').next().unwrap());
    Some((text, keys.split_whitespace().collect()))
}

#[test]
fn counterexamples_are_runs_that_break_their_rules() {
    let (mut trap_count, mut loop_count) = (0, 0);
    for model in generate_models() {
        let source = model.write_scene();
        let (table, report) =
            (Table::derive(&source, &["a"]), run_canal_on(&source, "check", &[]).stderr);
        let has_value = |state: usize, name: &str, value: u8| table.states[state][name] == value;
        let list_states = |events: &[&str]| {
            let mut states = vec![0];
            events.iter().for_each(|event| {
                states.push(table.find_next(states.last().copied(), event).unwrap())
            });
            states
        };

        let mut can_return =
            Vec::from_iter((0..table.states.len()).map(|it| has_value(it, "c.x", 0)));
        for state in (0..can_return.len()).cycle().take(can_return.len().pow(2)) {
            can_return[state] |= table.table[state].iter().flatten().any(|&next| can_return[next]);
        }
        let trapped =
            find_trace(&report, "`returns` is broken").map(|(_, it)| list_states(&it)[it.len()]);
        // States are numbered breadth first, so the first is a nearest.
        assert_eq!(trapped, can_return.iter().position(|it| !it), "{source}{report}");
        trap_count += usize::from(trapped.is_some());

        let Some((text, events)) = find_trace(&report, "`answered` is broken") else { continue };
        let states = list_states(&events);
        let unanswered = states.iter().rev().take_while(|&&state| !has_value(state, "b.x", 2));
        assert!(unanswered.clone().any(|&state| has_value(state, "a.x", 1)), "{source}{report}");
        let loop_start = text.split_once("it loops: ").map_or(events.len(), |(_, rest)| {
            rest.split(' ').nth(1).unwrap().parse::<usize>().unwrap() - 1
        });
        assert!(
            states[loop_start] == states[events.len()]
                && unanswered.count() > events.len() - loop_start
        );
        for event in &table.events {
            let is_refused =
                states[loop_start..].iter().any(|&it| table.find_next(Some(it), event).is_none());
            assert!(
                is_refused || events[loop_start..].contains(&event.as_str()),
                "{event} in {source}{report}"
            );
        }
        loop_count += usize::from(loop_start < events.len());
    }
    assert!(trap_count >= 5 && loop_count >= 5, "{trap_count} {loop_count}");
}
