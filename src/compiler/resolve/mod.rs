//! Pass 2: resolves names, checks their use, and lowers syntax trees to the IR.

mod calls;
mod components;
mod element;
mod element_index;
mod element_paths;
mod expression;
mod functions;
mod hints;
mod imports;
mod lets;
mod literals;
mod locals;
mod machine;
mod machine_members;
mod names;
mod narration;
mod picture;
mod places;
mod properties;
mod state_tests;
mod statement;
mod states;
mod text;
mod timed;
mod translations;

use rustc_hash::{FxHashMap, FxHashSet};

use self::element_index::ElementIndex;
use self::locals::{FunctionStack, Role};
use self::names::Expectation;
use self::properties::collect_properties;
use super::declarations::{ActDecl, Declarations, ItemDecl, Resolution, SceneDecl, Scope, ScopeId};
use super::ir::{self, Manifest};
use super::load::ParsedFiles;
use super::reporter::Reporter;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::schema::{self, Library};
use crate::syntax::tree::ItemKind;

/// The number of unknown names that get a spelling suggestion, which searches all names.
const MAX_SUGGESTIONS: usize = 100;

struct Resolver<'a> {
    declarations: &'a Declarations<'a>,
    files: &'a ParsedFiles,
    /// The plain texts that a PO file can translate, and the expressions that contain them.
    translatable: FxHashSet<Span>,
    library: &'static Library,
    reporter: &'a mut Reporter,
    /// The output, by `ChunkId`. A function has an empty body until it is resolved.
    functions: Vec<ir::Function>,
    /// The scope of the declaration being resolved.
    scope: ScopeId,
    stack: FunctionStack<'a>,
    elements: ElementIndex<'a>,
    /// The keyword of the innermost statement that starts branches, for errors.
    branch_keyword: &'static str,
    suggestions_left: usize,
    /// The name at the span of each "nothing is called" error, for hints.
    unresolved_names: FxHashMap<Span, Symbol>,
}

/// The module is complete only if `reporter` has no errors afterwards.
pub fn resolve_module(
    declarations: &Declarations,
    files: &ParsedFiles,
    library: &'static Library,
    reporter: &mut Reporter,
) -> ir::Module {
    let mut resolver = Resolver {
        declarations,
        files,
        translatable: FxHashSet::default(),
        library,
        reporter,
        functions: declarations.signatures.iter().cloned().map(ir::Function::from).collect(),
        scope: 0,
        stack: FunctionStack::default(),
        elements: ElementIndex::new(declarations),
        branch_keyword: "together",
        suggestions_left: MAX_SUGGESTIONS,
        unresolved_names: FxHashMap::default(),
    };
    let mut manifest = Manifest {
        languages: declarations.languages.clone(),
        macros: declarations.macros.clone(),
        playback_slots: declarations.playback_slots,
        variables: declarations.file_scopes().iter().flat_map(Scope::variables).collect(),
        ..Manifest::default()
    };
    resolver.resolve_declarations(&mut manifest);
    ir::Module { functions: resolver.functions, manifest }
}

impl<'a> Resolver<'a> {
    fn resolve_declarations(&mut self, manifest: &mut Manifest) {
        let Declarations { items, components, machines, acts, scenes, .. } = self.declarations;
        for item in items {
            if self.reporter.should_stop(item.syntax.span) {
                return;
            }
            self.resolve_item(item, manifest);
        }
        components.iter().for_each(|component| self.resolve_component(component));
        manifest.machines = machines.iter().map(|machine| self.resolve_machine(machine)).collect();
        manifest.acts = acts.iter().map(|act| self.resolve_act(act)).collect();
        manifest.scenes.reserve_exact(scenes.len());
        for scene in scenes {
            if self.reporter.should_stop(scene.name.span) {
                return;
            }
            manifest.scenes.push(self.resolve_scene(scene));
        }
    }

    fn resolve_item(&mut self, item: &ItemDecl, manifest: &mut Manifest) {
        self.scope = item.scope;
        let id = item.function;
        match &item.syntax.kind {
            ItemKind::Let(binding) => {
                manifest.definitions.push(id);
                self.define_value(id, &binding.value, &Expectation::Any);
            }
            ItemKind::Var(binding) => self.define_value(id, &binding.value, &Expectation::Any),
            ItemKind::Fn(function) => {
                self.define_routine(id, Role::Pure, &function.parameters, &function.body);
            }
            ItemKind::Proc(function) => {
                self.define_routine(id, Role::Script, &function.parameters, &function.body);
            }
            ItemKind::Script(body) => self.define_routine(id, Role::Script, &[], body),
            ItemKind::Motion(motion) => {
                manifest.definitions.extend(motion.parameters.is_empty().then_some(id));
                self.define_function(id, Role::Pure, |this, _| this.resolve_motion(motion));
            }
            ItemKind::Stage(properties) => {
                let properties = Vec::from_iter(properties);
                manifest.stage =
                    self.resolve_settings(&[], &properties, schema::STAGE, "the stage");
            }
            _ => unreachable!("`Declarations::items` holds no other kind"),
        }
    }

    fn resolve_act(&mut self, act: &ActDecl) -> ir::Act {
        self.scope = act.scope;
        let properties = collect_properties(act.body);
        ir::Act {
            name: act.name.symbol,
            settings: self.resolve_settings(&[], &properties, schema::ACT, "an act"),
            variables: self.declarations.scopes[act.scope].variables().collect(),
        }
    }

    fn resolve_scene(&mut self, scene: &SceneDecl<'a>) -> ir::Scene {
        self.scope = scene.scope;
        let properties = collect_properties(scene.body);
        let settings = self.resolve_settings(&[], &properties, schema::SCENE, "a scene");
        self.resolve_scene_picture(scene);
        let scope = &self.declarations.scopes[scene.scope];
        let (mut definitions, mut machines) = (Vec::new(), Vec::new());
        for &(resolution, _) in scope.names.values() {
            match resolution {
                Resolution::Definition(id) => definitions.push(id),
                Resolution::Machine(id) => machines.push(id),
                _ => {}
            }
        }
        ir::Scene {
            name: scene.name,
            act: scene.act,
            continues: scene.continues,
            settings,
            picture: scene.picture,
            script: scene.script,
            visibility_statements: Vec::new(),
            slot_count: scene.slot_count,
            variables: scope.variables().collect(),
            definitions,
            machines,
        }
    }
}
