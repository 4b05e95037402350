//! Pass 4: evaluates the constants of the compiled functions, and assembles the [`Program`].

mod groups;
mod machine;
mod scene;
mod sound;
mod stage;
mod theme;

use std::sync::{Arc, OnceLock};

use super::ir::{Manifest, Settings};
use super::reporter::Reporter;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, MAX_DIAGNOSTICS, Result};
use crate::base::source::{Sources, Span};
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::data::DataSource;
use crate::schema::settings::ActSettings;
use crate::schema::{self, Library, Optional, PropertyInfo, PropertyKey, PropertyValues, types};
use crate::value::text::Text;
use crate::value::{Record, Value};
use crate::vm::bytecode::{Chunk, ChunkId};
use crate::vm::dependencies;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::ConstantHost;
use crate::vm::program::{Act, Program};

struct Linker {
    /// The parts that are linked so far, which constants can read.
    program: Program,
    /// Shared by all constants.
    budget: Budget,
}

/// Returns `None` if it reports an error.
pub fn link_program(
    manifest: Manifest,
    chunks: Vec<Chunk>,
    sources: Sources,
    data: DataSource,
    library: &'static Library,
    reporter: &mut Reporter,
) -> Option<Program> {
    let reads_state = dependencies::find_state_readers(&chunks).into_iter();
    let slot_count = chunks.iter().map(|chunk| chunk.slot_count).max();
    let program = Program {
        sources,
        library,
        data,
        languages: manifest.languages.clone(),
        macros: manifest.macros.as_str().into(),
        playback_slots: manifest.playback_slots,
        constants: reads_state.map(|reads_state| (!reads_state).then(OnceLock::new)).collect(),
        definition_values: vec![Value::Absent; chunks.len()],
        hidden_variables: vec![Value::Absent; slot_count.unwrap_or(0)],
        chunks,
        ..Program::default()
    };
    let mut linker = Linker { program, budget: Budget::new(reporter.cancel()) };
    let errors = linker.link(manifest, reporter).unwrap_or_else(|error| vec![error]);
    let program = errors.is_empty().then_some(linker.program);
    errors.into_iter().for_each(|error| reporter.report(error));
    program
}

impl Linker {
    /// Returns `Err` for an error that later parts depend on, and otherwise all the errors.
    fn link(&mut self, mut manifest: Manifest, reporter: &mut Reporter) -> Result<Vec<Diagnostic>> {
        self.program.stage = self.link_stage(&manifest, reporter)?;
        for machine in std::mem::take(&mut manifest.machines) {
            let machine = self.link_machine(machine)?;
            self.program.machines.push(machine);
        }
        self.group_machines()?;
        let mut errors = Vec::new();
        for act in &manifest.acts {
            match self.evaluate_settings(&act.settings, schema::ACT, &[]) {
                Ok(settings) => {
                    let title = get_text(&settings, ActSettings::title);
                    self.program.acts.push(Act { name: act.name, title });
                }
                Err(error) => errors.push(error),
            }
        }
        let file_variables = self.link_file_variables(&manifest)?;
        for scene in &manifest.scenes {
            reporter.memory().check().map_err(|error| error.at(scene.name.span))?;
            let scene = self.link_scene(scene, &manifest, &file_variables)?;
            self.program.scenes.push(scene);
        }
        self.evaluate_definitions(&manifest.definitions, &mut errors);
        Ok(errors)
    }

    /// Caches the value of each definition that reads no state.
    fn evaluate_definitions(&mut self, definitions: &[ChunkId], errors: &mut Vec<Diagnostic>) {
        let Self { program, budget } = self;
        for &id in definitions {
            if program.constant(id).is_none() {
                continue;
            }
            let result = Evaluator::new(program, &mut ConstantHost, budget).evaluate_definition(id);
            if let Err(error) = result.map(|value| program.definition_values[id.0 as usize] = value)
            {
                // Not `OutOfMemory`: the failed evaluation has freed its memory.
                let should_abort = error.code.aborts_batch();
                errors.push(error);
                if should_abort || errors.len() > MAX_DIAGNOSTICS {
                    break;
                }
            }
        }
    }

    fn evaluate(&mut self, id: ChunkId, arguments: &[Value]) -> Result<Value> {
        Evaluator::new(&self.program, &mut ConstantHost, &mut self.budget).run(id, arguments)
    }

    fn evaluate_settings(
        &mut self,
        settings: &Settings,
        table: &'static [PropertyInfo],
        arguments: &[Value],
    ) -> Result<PropertyValues> {
        let values = match settings.values {
            Some(id) => self.evaluate(id, arguments)?.items(&mut self.budget)?.into_owned(),
            None => Vec::new(),
        };
        PropertyValues::new(table, &settings.properties, values)
    }
}

/// Checks the fields of `record`, the value at `span`, against `table`. `owner` names it in errors.
fn read_record_settings(
    record: &Record,
    table: &'static [PropertyInfo],
    owner: &str,
    span: Span,
) -> Result<PropertyValues> {
    let find_property = |name: &Symbol| {
        let property = table.iter().find(|property| property.name() == name.as_str());
        property.map(|property| (property, span)).ok_or_else(|| {
            let names = format_alternatives(table.iter().map(PropertyInfo::name));
            let message = format!("`{owner}` has no property `{name}`");
            Diagnostic::error(DiagnosticCode::UnknownName, message)
                .at(span)
                .help(format!("use {names}"))
        })
    };
    let spans: Vec<_> = record.names.iter().map(find_property).collect::<Result<_>>()?;
    PropertyValues::new(table, &spans, record.values.iter().cloned())
}

fn get_text(values: &PropertyValues, key: PropertyKey<types::Text, Optional>) -> Option<Arc<Text>> {
    if let Some(Value::Text(text)) = values.value(key) { Some(text.clone()) } else { None }
}
