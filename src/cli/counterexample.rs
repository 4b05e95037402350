//! `--counterexample`: selects a finding of the model checker to play in place of the script.

use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::suggest::format_alternatives;
use crate::machine::{Counterexample, ExploreOptions, verify};
use crate::player::Selection;
use crate::vm::Program;

/// How often the loop of a liveness failure plays.
const LOOP_COUNT: usize = 3;

/// The first counterexample, or the first with `name`, that the scene `scene_name` or any can show.
pub fn select_counterexample(
    program: &Program,
    name: Option<&str>,
    scene_name: Option<&str>,
) -> Result<Selection> {
    let create_error = |message: String| Diagnostic::error(DiagnosticCode::Usage, message);
    let scene = scene_name.map(|name| program.find_scene(name)).transpose()?;
    let all = verify(program, &ExploreOptions::new(&CancelToken::default())).counterexamples;
    if all.is_empty() {
        let help =
            "`canal check` tells what holds; leave out `--counterexample` to play the script";
        return Err(create_error("this file has no counterexample".into()).help(help));
    }
    let matching = all.iter().filter(|it| name.is_none_or(|name| name == get_name(program, it)));
    let Some(first) = matching.clone().next() else {
        let names = format_alternatives(all.iter().map(|it| get_name(program, it)));
        let message = format!("there is no counterexample `{}`", name.unwrap_or_default());
        return Err(create_error(message).help(format!("use {names}")));
    };
    for counterexample in matching {
        let is_mentioned =
            |&it: &usize| program.scenes[it].machines.contains(&counterexample.machine);
        if let Some(scene) = scene.or(counterexample.scene).filter(is_mentioned) {
            return Ok(Selection::for_counterexample(program, counterexample, scene, LOOP_COUNT));
        }
    }
    let machine = program.machine(first.machine).name;
    let message = match scene_name {
        Some(scene_name) => format!("the scene `{scene_name}` does not mention `{machine}`"),
        None => format!("no scene mentions `{machine}`"),
    };
    Err(create_error(message).help(format!("draw it, as in `diagram {{ machine: {machine} }}`")))
}

/// The broken rule's name, `deadlock`, or for a failing event its machine's name.
fn get_name(program: &Program, counterexample: &Counterexample) -> &'static str {
    let diagnostic = &counterexample.diagnostic;
    let mut rules = program.machines.iter().flat_map(|machine| &machine.rules);
    match rules.find(|rule| Some(rule.span) == diagnostic.span) {
        Some(rule) => rule.name.as_str(),
        None if diagnostic.code == DiagnosticCode::Deadlock => "deadlock",
        None => program.machine(counterexample.machine).name.as_str(),
    }
}
