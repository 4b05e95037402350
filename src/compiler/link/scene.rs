//! Links a scene: its settings, the initialization order of its variables, and its machines.

use rpds::VectorSync;
use rustc_hash::FxHashMap;

use super::{Linker, get_text};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::base::ticks::Ticks;
use crate::compiler::ir::{self, Manifest};
use crate::schema;
use crate::schema::settings::SceneSettings;
use crate::vm::bytecode::{Chunk, Dependency, Slot};
use crate::vm::dependencies::{collect_machines, collect_reachable};
use crate::vm::machine::MachineId;
use crate::vm::program::{Scene, SceneVariable};

/// The variables outside any act or scene, which all scenes share.
pub(super) struct FileVariables {
    sorted: VectorSync<SceneVariable>,
    /// Those that their initializers mention.
    machines: Vec<MachineId>,
}

impl Linker {
    pub(super) fn link_file_variables(&self, manifest: &Manifest) -> Result<FileVariables> {
        let (chunks, variables) = (&self.program.chunks, &manifest.variables);
        let dependencies = collect_reachable(chunks, variables.iter().map(|it| it.initial));
        let sorted = append_sorted(VectorSync::new_sync(), variables, chunks)?;
        Ok(FileVariables { sorted, machines: collect_machines(&dependencies) })
    }

    pub(super) fn link_scene(
        &mut self,
        scene: &ir::Scene,
        manifest: &Manifest,
        file: &FileVariables,
    ) -> Result<Scene> {
        let settings = self.evaluate_settings(&scene.settings, schema::SCENE, &[])?;
        let duration = settings.get(SceneSettings::duration);
        if duration > Some(limits::SCENE_SECONDS) {
            let message = "this passes the limit on a scene's length, 24 hours";
            return Err(Diagnostic::error(DiagnosticCode::Limit, message)
                .at(settings.span(SceneSettings::duration).unwrap_or_default())
                .help("leave `duration` out to let the scene run on in the window"));
        }
        let chunks = &self.program.chunks;
        let continued = scene.continues.map(|index| &self.program.scenes[index]);
        // The scenes of an act are consecutive, so no earlier one in the chain can belong to it.
        let new_act = scene.act.filter(|&act| continued.is_none_or(|it| it.act != Some(act)));
        let act_variables = new_act.iter().flat_map(|&act| &manifest.acts[act].variables);
        let added = Vec::from_iter(act_variables.chain(&scene.variables).copied());
        let base = continued.map_or(&file.sorted, |continued| &continued.variables);
        let variables = append_sorted(base.clone(), &added, chunks)?;

        let initializers = added.iter().map(|variable| variable.initial);
        let declarations = collect_reachable(chunks, initializers.chain(scene.definitions.clone()));
        let picture = collect_reachable(chunks, [scene.picture]);
        let script = collect_reachable(chunks, scene.script);
        let mut machines = collect_machines(&[&picture[..], &script, &declarations].concat());
        machines.extend(scene.machines.iter().chain(&file.machines));
        machines.extend(continued.iter().flat_map(|continued| &continued.machines));
        let mut driven = collect_machines(&script);
        if !contains(&script, Dependency::Drives(None)) {
            driven.retain(|&machine| contains(&script, Dependency::Drives(Some(machine))));
        }
        Ok(Scene {
            name: scene.name.symbol,
            span: scene.name.span,
            act: scene.act,
            continues: scene.continues,
            first_in_chain: continued.map_or(self.program.scenes.len(), |it| it.first_in_chain),
            title: get_text(&settings, SceneSettings::title),
            duration: duration.map(Ticks::from_seconds),
            fades_in: settings.get(SceneSettings::enter) == "fade",
            picture: scene.picture,
            earlier_picture: continued.and_then(|continued| {
                // The last instruction only returns.
                let is_empty = self.program.chunk(continued.picture).ops.len() == 1;
                if is_empty { continued.earlier_picture } else { scene.continues }
            }),
            script: scene.script,
            visibility_statements: scene.visibility_statements.clone(),
            variables,
            slot_count: scene.slot_count as usize,
            machines: self.program.add_linked_machines(&machines),
            driven: self.program.add_linked_machines(&driven),
            has_gated_motion: contains(&picture, Dependency::GatedMotion)
                || continued.is_some_and(|continued| continued.has_gated_motion),
        })
    }
}

fn contains(dependencies: &[(Dependency, Span)], expected: Dependency) -> bool {
    dependencies.iter().any(|(dependency, _)| *dependency == expected)
}

/// `sorted`, and then the `added` variables in topological order.
fn append_sorted(
    sorted: VectorSync<SceneVariable>,
    added: &[SceneVariable],
    chunks: &[Chunk],
) -> Result<VectorSync<SceneVariable>> {
    let pending = added.iter().map(|&variable| (variable.slot, (variable, false))).collect();
    let mut sorter = VariableSorter { chunks, pending, sorted };
    added.iter().try_for_each(|variable| sorter.visit(variable.slot))?;
    Ok(sorter.sorted)
}

struct VariableSorter<'a> {
    chunks: &'a [Chunk],
    /// The variables that are not yet in `sorted`, and whether each is being visited.
    pending: FxHashMap<Slot, (SceneVariable, bool)>,
    sorted: VectorSync<SceneVariable>,
}

impl VariableSorter<'_> {
    /// Moves a variable to `sorted`, after those that its initializer reads.
    fn visit(&mut self, slot: Slot) -> Result<()> {
        let Some(&mut (variable, ref mut is_visiting)) = self.pending.get_mut(&slot) else {
            return Ok(());
        };
        if std::mem::replace(is_visiting, true) {
            let message = format!("the first value of `{}` depends on itself", variable.name);
            return Err(Diagnostic::error(DiagnosticCode::Cycle, message)
                .help("give one of the variables a value that reads none of the others"));
        }
        for (dependency, span) in collect_reachable(self.chunks, [variable.initial]) {
            if let Dependency::Var(other) = dependency {
                ensure_stack(|| self.visit(other)).map_err(|error| error.at(span))?;
            }
        }
        self.pending.remove(&slot);
        self.sorted.push_back_mut(variable);
        Ok(())
    }
}
