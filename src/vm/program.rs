//! A compiled program: its settings, scenes, machines and bytecode.

use std::sync::{Arc, OnceLock};

use glam::DVec2;

use super::bytecode::{Chunk, ChunkId, Slot};
use super::machine::{Event, EventId, Machine, MachineId};
use super::sound::SoundSettings;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::gradient::Gradient;
use crate::base::number_format::NumberLocale;
use crate::base::source::{Sources, Span};
use crate::base::symbol::Symbol;
use crate::base::theme::Theme;
use crate::base::ticks::Ticks;
use crate::data::DataSource;
use crate::schema::{ElementKind, Library, PropertyId};
use crate::value::address::Path;
use crate::value::text::{FormatContext, Text};
use crate::value::{Items, Record, Value};

#[derive(Debug, Default)]
pub struct Program {
    pub sources: Sources,
    /// The elements that it was compiled against.
    pub library: &'static Library,
    /// Reads its data files.
    pub data: DataSource,
    pub stage: Stage,
    /// Never empty; the first is the default.
    pub languages: Vec<Language>,
    /// The LaTeX definitions for every formula.
    pub macros: Arc<str>,
    pub acts: Vec<Act>,
    /// The main file's scenes, in the order in which they play.
    pub scenes: Vec<Scene>,
    pub machines: Vec<Machine>,
    pub(crate) playback_slots: PlaybackSlots,
    pub(crate) chunks: Vec<Chunk>,
    /// For each chunk that reads no state, the cache of its value as a definition.
    pub(crate) constants: Vec<Option<OnceLock<Value>>>,
    /// What operands read of `constants`: by `ChunkId`, the linked value or else `Value::Absent`.
    pub(crate) definition_values: Vec<Value>,
    /// `Value::Absent` for every slot, which operands read if the host hides its variables.
    pub(crate) hidden_variables: Vec<Value>,
}

/// The slots of `act` and `scene`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlaybackSlots {
    pub act: Slot,
    pub scene: Slot,
}

#[derive(Clone, Debug, Default)]
pub struct Stage {
    pub title: Option<Arc<Text>>,
    pub size: DVec2,
    pub fps: f64,
    /// The mean colour of `background_gradient`, if there is one.
    pub background: Colour,
    pub background_gradient: Option<Arc<Gradient>>,
    pub theme: Theme,
    /// The name that `--theme` gave.
    pub theme_override: Option<Symbol>,
    /// The record that a scene reads as `theme`.
    pub theme_record: Value,
    /// The inherited properties that the theme sets, as if on a group around each scene.
    pub theme_style: Vec<(PropertyId, Value, Span)>,
    pub pixel_art: bool,
    pub captions: CaptionStyle,
    pub sound: SoundSettings,
}

impl Stage {
    /// `list[index]` modulo the length, if `list` is the theme's palette and `index` is an integer.
    pub fn index_palette(&self, list: &Value, index: &Value) -> Option<Value> {
        let (Value::List(items), palette) = (list, &self.theme.palette) else { return None };
        let is_equal =
            |(item, colour): (&Value, &Colour)| matches!(item, Value::Colour(it) if it == colour);
        let is_palette =
            items.len() == palette.len() && items.iter().zip(palette.iter()).all(is_equal);
        let index = index.as_integer().ok()?.rem_euclid(palette.len() as i64);
        is_palette.then(|| self.theme.get_palette_colour(index as usize).into())
    }
}

#[derive(Clone, Debug, Default)]
pub struct CaptionStyle {
    pub font_size: f64,
    pub fill: Colour,
    pub background: Colour,
    /// The gradients of which `fill` and `background` are the mean colours.
    pub gradients: [Option<Arc<Gradient>>; 2],
    pub font: Option<Arc<Text>>,
    /// The span of `captions:`.
    pub span: Option<Span>,
}

#[derive(Clone, Debug)]
pub struct Language {
    /// The BCP 47 tag, in its usual case.
    pub tag: Symbol,
    pub decimal_mark: String,
}

#[derive(Debug)]
pub struct Act {
    pub name: Symbol,
    pub title: Option<Arc<Text>>,
}

#[derive(Debug)]
pub struct Scene {
    pub name: Symbol,
    pub span: Span,
    pub act: Option<usize>,
    /// An earlier scene.
    pub continues: Option<usize>,
    /// The earliest scene that it continues, directly or not, or else its own index.
    pub first_in_chain: usize,
    pub title: Option<Arc<Text>>,
    pub duration: Option<Ticks>,
    pub fades_in: bool,
    /// Draws its own elements, after those of the scenes that it continues.
    pub picture: ChunkId,
    /// The last of the scenes that it continues whose `picture` is not empty.
    pub earlier_picture: Option<usize>,
    pub script: Option<ChunkId>,
    /// In source order, whether or not the script reaches them.
    pub visibility_statements: Vec<VisibilityStatement>,
    /// The variables in scope: the inherited ones, and then each after those that its initializer reads.
    pub variables: rpds::VectorSync<SceneVariable>,
    /// The number of slots in its state.
    pub slot_count: usize,
    /// The machines that it mentions, which keys reach and whose timers run.
    pub machines: Vec<MachineId>,
    /// The machines to which its script sends events.
    pub driven: Vec<MachineId>,
    /// Whether its picture has a `motion: … while`.
    pub has_gated_motion: bool,
}

impl Scene {
    /// The slot of the innermost variable with this name.
    pub fn find_variable(&self, name: Symbol) -> Option<Slot> {
        self.variables.iter().rfind(|variable| variable.name == name).map(|variable| variable.slot)
    }
}

/// A target of a `show`, `hide` or `morph`, as far as it is known at compile time.
#[derive(Clone, Debug)]
pub struct VisibilityStatement {
    pub path: Option<Path>,
    /// False if `path` is `None`, or only a prefix of the target, as `bar` is of `bar[i]`.
    pub is_exact: bool,
    pub shows: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct SceneVariable {
    pub name: Symbol,
    pub slot: Slot,
    pub initial: ChunkId,
}

/// `title` as a value, with `name` as the fallback.
pub(crate) fn title_or(title: &Option<Arc<Text>>, name: &str) -> Value {
    title.clone().map_or_else(|| Value::text(name), Value::Text)
}

impl Program {
    /// Whether the program has an element whose kind satisfies `predicate`.
    pub fn has_element(&self, predicate: fn(ElementKind) -> bool) -> bool {
        let mut sites = self.chunks().iter().flat_map(|chunk| &chunk.sites);
        sites.any(|site| predicate(site.kind))
    }

    /// Gives `act` and `scene` their values in the first state of `scene`.
    pub fn initialize_playback_slots(&self, scene: &Scene, slots: &mut [Value]) {
        let titled = |title: Value| {
            let record =
                Record { names: [Symbol::new("title")].into(), values: Items(vec![title]) };
            Value::Record(Arc::new(record))
        };
        let act = scene.act.map(|act| &self.acts[act]);
        slots[self.playback_slots.act.index()] =
            titled(act.map_or(Value::text(""), |act| title_or(&act.title, act.name.as_str())));
        slots[self.playback_slots.scene.index()] =
            titled(title_or(&scene.title, scene.name.as_str()));
    }

    /// `scene`, the one that it continues, and so on.
    pub fn iterate_chain(&self, scene: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scene), |&scene| self.scenes[scene].continues)
    }

    /// Like [`Self::iterate_chain`], without the earlier scenes whose pictures are empty.
    pub fn iterate_drawn_scenes(&self, scene: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scene), |&scene| self.scenes[scene].earlier_picture)
    }

    /// The scenes that this one continues, from the first on, and then itself.
    pub fn continuation_chain(&self, scene: usize) -> Vec<usize> {
        let mut scenes = Vec::from_iter(self.iterate_chain(scene));
        scenes.reverse();
        scenes
    }

    #[inline]
    pub fn chunk(&self, id: ChunkId) -> &Chunk {
        &self.chunks[id.0 as usize]
    }

    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    pub(crate) fn constant(&self, id: ChunkId) -> Option<&OnceLock<Value>> {
        self.constants[id.0 as usize].as_ref()
    }

    pub fn machine(&self, id: MachineId) -> &Machine {
        &self.machines[id.0 as usize]
    }

    /// `machines` and those linked to them, in ascending order.
    pub fn add_linked_machines(&self, machines: &[MachineId]) -> Vec<MachineId> {
        let mut leaders = Vec::from_iter(machines.iter().map(|&id| self.machine(id).group[0]));
        leaders.sort();
        leaders.dedup();
        let groups = leaders.into_iter().flat_map(|id| self.machine(id).group.iter().copied());
        let mut linked = Vec::from_iter(groups);
        linked.sort();
        linked
    }

    /// Fails while the machines' own constants are being evaluated, before they are linked.
    pub(crate) fn linked_machine(&self, id: MachineId) -> Result<&Machine> {
        self.machines.get(id.0 as usize).ok_or_else(|| {
            Diagnostic::error(
                DiagnosticCode::Cycle,
                "a machine's ranges and settings cannot depend on its events",
            )
            .help("use a number, or a `let` that does not mention the machine")
        })
    }

    pub fn event(&self, id: EventId) -> Result<&Event> {
        Ok(&self.linked_machine(id.machine)?.events[id.event as usize])
    }

    /// The machine and instance index of an event that has its arguments.
    pub fn resolve_event_instance(&self, event: &Value) -> Result<(MachineId, usize)> {
        let Value::Event(id, Some(combination)) =
            crate::schema::PropertyType::Event.coerce(event.clone())?
        else {
            unreachable!("coercion leaves only complete events")
        };
        Ok((id.machine, self.event(id)?.instances.start + combination as usize))
    }

    pub fn find_scene(&self, name: &str) -> Result<usize> {
        let names = self.scenes.iter().map(|scene| scene.name.as_str());
        find_name_index(names, "scene", name, |a, b| a == b)
    }

    pub fn find_language(&self, tag: &str) -> Result<usize> {
        find_language_index(&self.languages, tag)
    }
}

pub fn find_language_index(languages: &[Language], tag: &str) -> Result<usize> {
    let tags = languages.iter().map(|language| language.tag.as_str());
    find_name_index(tags, "language", tag, str::eq_ignore_ascii_case)
}

impl FormatContext for Program {
    fn language_count(&self) -> usize {
        self.languages.len()
    }

    fn get_locale(&self, language: usize) -> NumberLocale<'_> {
        let Language { tag, decimal_mark, .. } = &self.languages[language];
        NumberLocale { tag: tag.as_str(), decimal_mark }
    }

    fn name_of(&self, value: &Value) -> Option<&str> {
        match value {
            Value::Machine(id) => Some(self.linked_machine(*id).ok()?.name.as_str()),
            Value::Event(id, None) => Some(self.event(*id).ok()?.name.as_str()),
            Value::Event(..) => {
                let (machine, instance) = self.resolve_event_instance(value).ok()?;
                Some(&self.machine(machine).instances[instance].name)
            }
            Value::Function(f) => Some(self.chunks.get(f.code.0 as usize)?.name?.as_str()),
            _ => None,
        }
    }
}

fn find_name_index<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    category: &str,
    query: &str,
    is_equal: fn(&str, &str) -> bool,
) -> Result<usize> {
    use unicode_normalization::UnicodeNormalization;
    let query: String = query.nfc().collect();
    names.clone().position(|name| is_equal(name, &query)).ok_or_else(|| {
        Diagnostic::error(
            DiagnosticCode::UnknownName,
            format!("the file has no {category} `{query}`"),
        )
        .help(format!("use {}", crate::base::suggest::format_alternatives(names)))
    })
}
