//! `canal machine`.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use super::options::RootArgument;
use super::output::{CommandResult, Failure, print, report_failure};
use super::progress::ExploreArguments;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::FileId;
use crate::base::suggest::format_alternatives;
use crate::compiler;
use crate::fs::stderr::print_diagnostic;
use crate::machine::automaton::Automaton;
use crate::machine::comparison::{Operand, compare_machines};
use crate::machine::explore::Progress;
use crate::machine::formats;
use crate::machine::group::MachineGroup;
use crate::player::keys;
use crate::scene_graph::elements::LIBRARY;
use crate::vm::Program;
use crate::vm::machine::Machine;

const EXAMPLES: &str = "\
Examples:
  canal machine lock.scene --without move_downstream,move_upstream
  canal machine lock.scene lock --format dot | dot -Tsvg > lock.svg
  canal machine lock_table.scene lecture --same-as lock
  canal machine protocol.scene sender --same-as buffer --hide transmit,lose";

/// Print the automaton that a machine amounts to, or compare two
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The file that declares or uses the machine
    file: PathBuf,
    /// The machine, if the file has several
    name: Option<String>,
    /// How to print it
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Leave out these events, or with arguments these columns
    #[arg(long, value_name = "EVENT,…")]
    without: Vec<String>,
    /// Merge the states that no sequence of events tells apart
    #[arg(long, alias = "minimise")]
    minimize: bool,
    /// Compare with another machine over the events that they share, and exit with 1 if they differ
    #[arg(long, value_name = "OTHER", conflicts_with_all = ["format", "minimize"])]
    same_as: Option<String>,
    /// While comparing, let these events fire unseen
    #[arg(long, value_name = "EVENT,…", requires = "same_as")]
    hide: Vec<String>,
    #[command(flatten)]
    explore: ExploreArguments,
    #[command(flatten)]
    root: RootArgument,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Table,
    Json,
    Count,
    Dot,
    Mermaid,
}

pub fn run(arguments: Arguments) -> CommandResult {
    let disk = arguments.root.open(&arguments.file)?;
    let main = disk.main_path().to_owned();
    let resources = std::sync::Arc::new(disk).into();
    let compiled = compiler::compile(&resources, &main, &LIBRARY, &CancelToken::default());
    let errors = compiled.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
    errors.for_each(|error| print_diagnostic(error, &compiled.sources));
    let program = compiled.program.ok_or(Failure::Reported)?;
    match run_on_program(&program, &arguments) {
        Err(Failure::Error(error)) if error.span.is_some() => {
            Err(report_failure(error, &program.sources))
        }
        result => result,
    }
}

fn run_on_program(program: &Program, arguments: &Arguments) -> CommandResult {
    let Arguments { explore, format, .. } = arguments;
    let machine = select_machine(program, arguments.name.as_deref())?;
    if let Some(other) = &arguments.same_as {
        return print_comparison(
            program,
            [machine, select_machine(program, Some(other))?],
            arguments,
        );
    }
    let group = MachineGroup::new(program, machine);
    let [without] = find_listed_events([&group], &arguments.without)?;
    let mut events = group.list_external_events();
    events.retain(|event| !without.contains(event));
    if *format == Format::Count && !arguments.minimize {
        let size = explore.run_with_progress(|options| {
            Automaton::count_states(program, machine, events, options)
        })?;
        return print(formats::format_size(size));
    }
    let mut automaton = explore
        .run_with_progress(|options| Automaton::derive(program, machine, events, options))?;
    if arguments.minimize {
        automaton = automaton.minimised()?;
    }
    let mut out = BufWriter::new(io::stdout().lock());
    match format {
        Format::Table => formats::write_table(&automaton, &mut out),
        Format::Json => formats::write_json(&automaton, &mut out),
        Format::Dot => formats::write_dot(&automaton, &mut out),
        Format::Mermaid => formats::write_mermaid(&automaton, &mut out),
        Format::Count => {
            let (states, transitions) =
                (automaton.dfa.state_count(), automaton.dfa.transitions().count() as u64);
            writeln!(out, "{}", formats::format_size(Progress { states, transitions }))
        }
    }?;
    Ok(out.flush()?)
}

/// For each of `groups`, the events that `lists` name. Each name must match in some group.
fn find_listed_events<const N: usize>(
    groups: [&MachineGroup; N],
    lists: &[String],
) -> Result<[FxHashSet<usize>; N], Failure> {
    let mut found = [(); N].map(|()| FxHashSet::default());
    for name in lists.iter().flat_map(|list| keys::split_words(list, |it| it == ',')) {
        let matches = groups.map(|group| group.find_events(name));
        if let (true, Some(Err(error))) = (matches.iter().all(Result::is_err), matches.first()) {
            return Err(Failure::Usage(error.clone()));
        }
        found
            .iter_mut()
            .zip(matches)
            .for_each(|(set, events)| set.extend(events.unwrap_or_default()));
    }
    Ok(found)
}

fn print_comparison(
    program: &Program,
    machines: [&Machine; 2],
    arguments: &Arguments,
) -> CommandResult {
    let groups = machines.map(|machine| MachineGroup::new(program, machine));
    let without = find_listed_events(groups.each_ref(), &arguments.without)?;
    let hidden = find_listed_events(groups.each_ref(), &arguments.hide)?;
    let operands = [0, 1].map(|side| {
        let events = groups[side].list_external_events().into_iter();
        let (hidden_events, visible_events) = events
            .filter(|it| !without[side].contains(it))
            .partition(|it| hidden[side].contains(it));
        Operand { group: groups[side].clone(), visible_events, hidden_events }
    });
    let verdict = arguments
        .explore
        .run_with_progress(|options| compare_machines(program, operands, options))?;
    print(verdict.explanation)?;
    if verdict.is_same { Ok(()) } else { Err(Failure::Reported) }
}

/// Finds the machine called `name`, or the only one. The main file takes precedence over imports.
fn select_machine<'a>(program: &'a Program, name: Option<&str>) -> Result<&'a Machine, Failure> {
    if program.machines.is_empty() {
        let error = Diagnostic::error(DiagnosticCode::Usage, "the file has no machine");
        return Err(error.help("declare one with `machine NAME { … }`").into());
    }
    let name = name.map(|name| name.nfc().collect::<String>());
    let is_named = |machine: &&Machine| name.as_ref().is_none_or(|name| machine.name == **name);
    let mut candidates = Vec::from_iter(program.machines.iter().filter(is_named));
    if candidates.iter().any(|machine| machine.span.file == FileId(0)) {
        candidates.retain(|machine| machine.span.file == FileId(0));
    }
    let message = match (&candidates[..], name) {
        ([only], _) | ([only, ..], Some(_)) => return Ok(only),
        (_, Some(name)) => format!("the file has no machine `{name}`"),
        (_, None) => "the file has several machines".into(),
    };
    let names = format_alternatives(program.machines.iter().map(|machine| machine.name));
    Err(Failure::Usage(
        Diagnostic::error(DiagnosticCode::Usage, message).help(format!("name {names}")),
    ))
}
