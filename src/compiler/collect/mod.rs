//! Pass 1: collects every declaration and assigns its slots, so that source order does not matter.

mod construction;
mod events;
mod languages;
mod libraries;
mod machine;
mod regex;

pub use self::languages::select_languages;
pub use self::libraries::SLOT_PARAMETER;
use super::SymbolMap;
use super::declarations::{
    ActDecl, ComponentDecl, Declarations, ItemDecl, Resolution, SceneDecl, Scope, ScopeId,
};
use super::ir::Signature;
use super::load::ParsedFiles;
use super::reporter::Reporter;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::{limits, memory};
use crate::syntax::tree::{Expr, Item, ItemKind, Name};
use crate::vm::bytecode::{ChunkId, Slot};
use crate::vm::machine::MachineId;
use crate::vm::program::PlaybackSlots;

struct Collector<'a, 'r> {
    parsed: &'a ParsedFiles,
    reporter: &'r mut Reporter,
    output: Declarations<'a>,
    /// The number of slots of machines and of variables outside scenes.
    shared_slot_count: u32,
    /// The name after `continues`, for each scene.
    continued_names: Vec<Option<Name>>,
    /// For each `machine name = …`, the expression and its scope.
    constructions: Vec<(MachineId, &'a Expr, ScopeId)>,
}

/// What directly contains an item.
#[derive(Clone, Copy)]
enum Container {
    MainFile,
    ImportedFile,
    Act(usize),
    Scene(usize),
}

pub fn collect_declarations<'a>(
    parsed: &'a ParsedFiles,
    reporter: &mut Reporter,
) -> Declarations<'a> {
    let output = Declarations {
        scopes: parsed.items.iter().map(|_| Scope::default()).collect(),
        tags_by_file: vec![Vec::new(); parsed.items.len()],
        ..Declarations::default()
    };
    let mut collector = Collector {
        parsed,
        reporter,
        output,
        shared_slot_count: 0,
        continued_names: Vec::new(),
        constructions: Vec::new(),
    };
    for (file, items) in parsed.items.iter().enumerate() {
        let container = if file == 0 { Container::MainFile } else { Container::ImportedFile };
        collector.declare_items(items, file, container);
    }
    collector.declare_stdlib();
    if collector.output.languages.is_empty() {
        collector.output.languages.push(languages::default_language());
    }
    collector.resolve_continued_scenes();
    collector.output.index_inherited_scopes();
    collector.declare_constructed_machines();
    collector.assign_scene_slots();
    collector.find_children_slots();
    collector.output
}

impl<'a> Collector<'a, '_> {
    fn declare_items(&mut self, items: &'a [Item], scope: ScopeId, container: Container) {
        use Container::{Act, ImportedFile, MainFile, Scene};
        let mut stage_span = None;
        for item in items {
            if self.reporter.should_stop(item.span) {
                return;
            }
            let name_count = self.output.scopes[scope].names.len();
            match (&item.kind, container) {
                (&ItemKind::Use { path_span, alias, .. }, _) => {
                    self.declare_import(scope, path_span, alias, item.is_private);
                }
                (ItemKind::Choices(names), _) => {
                    names.iter().for_each(|&name| self.declare_word(name));
                }
                (ItemKind::Let(binding), _) => {
                    let id = self.add_item(item, scope, Signature::named(binding.name, &[]));
                    self.declare(scope, binding.name, Resolution::Definition(id));
                }
                (ItemKind::Var(binding), _) => {
                    let id = self.add_item(item, scope, Signature::named(binding.name, &[]));
                    self.output.scopes[scope].initializers.push((binding.name.symbol, id));
                    // `assign_scene_slots` replaces the slot of a scene's own variable.
                    let slot = Slot(self.shared_slot_count);
                    self.declare(scope, binding.name, Resolution::Var(slot));
                    self.shared_slot_count += u32::from(!matches!(container, Scene(_)));
                }
                (ItemKind::Fn(function), _) => {
                    let signature = Signature::named(function.name, &function.parameters);
                    let id = self.add_item(item, scope, signature);
                    self.declare(scope, function.name, Resolution::Function(id));
                }
                (ItemKind::Proc(function), _) => {
                    let signature = Signature::named(function.name, &function.parameters);
                    let id = self.add_item(item, scope, signature);
                    self.declare(scope, function.name, Resolution::Proc(id));
                }
                (ItemKind::Motion(motion), _) => {
                    let signature = Signature::named(motion.name, &motion.parameters);
                    let id = self.add_item(item, scope, signature);
                    self.declare(scope, motion.name, Resolution::Motion(id));
                }
                (ItemKind::Component(syntax), _) => {
                    let function =
                        self.add_signature(Signature::named(syntax.name, &syntax.parameters));
                    let index = self.output.components.len();
                    self.declare(scope, syntax.name, Resolution::Component(index));
                    self.output.components.push(ComponentDecl {
                        syntax,
                        scope,
                        function,
                        has_slot: false,
                    });
                }
                (ItemKind::Machine(machine), _) => self.declare_machine(machine, scope),
                (ItemKind::Broken(Some(name)), _) => self.declare(scope, *name, Resolution::Broken),
                (ItemKind::Broken(None), _) => {}
                (ItemKind::Languages(tags), MainFile | ImportedFile) => {
                    languages::declare_languages(tags, scope, &mut self.output, self.reporter);
                }
                (ItemKind::Macros(latex), MainFile | ImportedFile) => {
                    let (sources, macros) = (&self.parsed.sources, &mut self.output.macros);
                    super::formulas::declare_macros(
                        latex,
                        item.span,
                        sources,
                        macros,
                        self.reporter,
                    );
                }
                (ItemKind::Stage(_), MainFile) => match stage_span.replace(item.span) {
                    Some(first) => self.report_second("a file has only one `stage`", item, first),
                    None => _ = self.add_item(item, scope, Signature::default()),
                },
                (
                    ItemKind::Stage(_) | ItemKind::Act { .. } | ItemKind::Scene { .. },
                    ImportedFile,
                ) => {}
                (&ItemKind::Act { name, ref body }, MainFile) => {
                    let (index, scope) = (self.output.acts.len(), self.add_scope(scope));
                    self.reporter.index_declaration(name.span);
                    self.output.acts.push(ActDecl { name, body, scope });
                    self.declare_items(body, scope, Act(index));
                }
                (&ItemKind::Scene { name, continues, ref body }, MainFile | Act(_)) => {
                    let act = if let Act(act) = container { Some(act) } else { None };
                    self.continued_names.push(continues);
                    self.declare_scene(name, body, scope, act);
                }
                (ItemKind::Script(_), Scene(scene)) => {
                    let id = self.add_item(item, scope, Signature::anonymous(item.span, &[]));
                    if let Some(first) = self.output.scenes[scene].script.replace(id) {
                        let first = self.output.signatures[first.0 as usize].span;
                        self.report_second("a scene has only one `script`", item, first);
                    }
                }
                (ItemKind::Property(_), Act(_) | Scene(_)) => {}
                (ItemKind::Element(_) | ItemKind::For { .. } | ItemKind::If(_), Scene(_)) => {}
                _ => self.reporter.report_misplaced(item),
            }
            if item.is_private {
                self.mark_private(item, scope, name_count);
            }
        }
    }

    fn declare_scene(&mut self, name: Name, body: &'a [Item], parent: ScopeId, act: Option<usize>) {
        let (index, scope) = (self.output.scenes.len(), self.add_scope(parent));
        if index == limits::SCENES {
            let error = Diagnostic::error(
                DiagnosticCode::Limit,
                format!("this passes the limit of {index} scenes in a file"),
            );
            self.reporter.abort(error.at(name.span).help("split the file, or let one script loop"));
        }
        self.output.scopes[scope].scene = Some(index);
        self.reporter.index_declaration(name.span);
        let picture = self.add_signature(Signature::anonymous(name.span, &[]));
        let (continues, script, slot_count, inherited) = Default::default();
        let scene =
            SceneDecl { name, body, scope, act, continues, picture, script, slot_count, inherited };
        memory::push(&mut self.output.scenes, scene);
        self.declare_items(body, scope, Container::Scene(index));
    }

    fn add_scope(&mut self, parent: ScopeId) -> ScopeId {
        let scopes = &mut self.output.scopes;
        scopes.push(Scope {
            parent: Some(parent),
            scene: scopes[parent].scene,
            ..Scope::default()
        });
        scopes.len() - 1
    }

    fn add_signature(&mut self, signature: Signature) -> ChunkId {
        memory::push(&mut self.output.signatures, signature);
        ChunkId(self.output.signatures.len() as u32 - 1)
    }

    fn add_item(&mut self, syntax: &'a Item, scope: ScopeId, signature: Signature) -> ChunkId {
        let function = self.add_signature(signature);
        self.output.items.push(ItemDecl { syntax, scope, function });
        function
    }

    fn declare(&mut self, scope: ScopeId, name: Name, resolution: Resolution) {
        self.reporter.index_declaration(name.span);
        let names = &mut self.output.scopes[scope].names;
        match names.get(&name.symbol) {
            Some(&(first, _)) if [first, resolution].contains(&Resolution::Broken) => {}
            Some(&(_, first)) => self.reporter.report_duplicate(name, first),
            None => _ = names.insert(name.symbol, (resolution, name.span)),
        }
    }

    fn declare_word(&mut self, name: Name) {
        let first = *self.output.words.entry(name.symbol).or_insert(name.span);
        self.reporter.index_use(name.span, first);
    }

    /// Reports the second of an item that must be unique.
    fn report_second(&mut self, message: &str, second: &Item, first: Span) {
        let error = Diagnostic::error(DiagnosticCode::Duplicate, message)
            .at(second.span)
            .related(first, "the first is here");
        self.reporter.report(error.help("merge the two"));
    }

    fn resolve_continued_scenes(&mut self) {
        let scenes = &mut self.output.scenes;
        let mut indices = SymbolMap::default();
        for (index, scene) in scenes.iter().enumerate() {
            if let Some(first) = indices.insert(scene.name.symbol, index) {
                self.reporter.report_duplicate(scene.name, scenes[first].name.span);
            }
        }
        for (index, &name) in self.continued_names.iter().enumerate() {
            let Some(name) = name else { continue };
            match indices.get(&name.symbol) {
                Some(&earlier) if earlier < index => {
                    self.reporter.index_use(name.span, scenes[earlier].name.span);
                    scenes[index].continues = Some(earlier);
                }
                found => {
                    let earlier = if found.is_some() { "earlier " } else { "" };
                    let message = format!("there is no {earlier}scene `{}`", name.symbol);
                    let error =
                        Diagnostic::error(DiagnosticCode::UnknownName, message).at(name.span);
                    let error = error.help("a scene continues one that stands before it");
                    let candidates = indices.keys().map(|name| name.as_str());
                    self.reporter.report(error.suggest(name.symbol.as_str(), candidates));
                    self.output.is_incomplete = true;
                }
            }
        }
    }

    /// A scene's variables follow the shared slots and those of the scene that it continues.
    fn assign_scene_slots(&mut self) {
        let Declarations { scenes, scopes, playback_slots, .. } = &mut self.output;
        let shared = self.shared_slot_count;
        *playback_slots = PlaybackSlots { act: Slot(shared), scene: Slot(shared + 1) };
        for index in 0..scenes.len() {
            let inherited = scenes[index].continues.map(|earlier| scenes[earlier].slot_count);
            let mut slot_count = inherited.unwrap_or(shared + 2);
            for (resolution, _) in scopes[scenes[index].scope].names.values_mut() {
                if let Resolution::Var(slot) = resolution {
                    *slot = Slot(slot_count);
                    slot_count += 1;
                }
            }
            scenes[index].slot_count = slot_count;
        }
    }
}
