//! Decides which elements start hidden: those whose first visibility change is a `show`.
//!
//! A scene's changes are ranked in this order: those of the scenes that it continues, those in its
//! source, those that only its run reveals, and those of the scenes that continue it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Timeline;
use super::element_tracks::ElementTracks;
use crate::base::hash::{self, PersistentMap};
use crate::base::symbol::Symbol;
use crate::value::address::Path;
use crate::vm::Program;
use crate::vm::program::VisibilityStatement;

#[derive(Clone, Debug, Default)]
pub struct FirstChanges {
    /// By path hash: the rank of its first change, and whether that shows it.
    entries: PersistentMap<u64, (usize, bool)>,
    /// The hash of the entries in rank order.
    digest: u64,
}

impl PartialEq for FirstChanges {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl FirstChanges {
    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    fn insert(&mut self, path_hash: u64, shows: bool) {
        if !self.entries.contains_key(&path_hash) {
            self.entries.insert_mut(path_hash, (self.entries.size(), shows));
            self.digest = hash::combine(hash::combine(self.digest, path_hash), shows.into());
        }
    }

    /// Whether the element at `path`, which `element_tracks` select, starts hidden. A change that
    /// only viewer input causes ranks last.
    pub fn starts_hidden(&self, path: &Path, element_tracks: &[&ElementTracks]) -> bool {
        let selectors = (!self.is_empty()).then(|| path.selectors()).into_iter().flatten();
        let ranked = selectors.filter_map(|hash| self.entries.get(&hash)).min().copied();
        let find_executed = || element_tracks.iter().filter_map(|it| it.first_change).min();
        ranked.or_else(find_executed).is_some_and(|(_, shows)| shows)
    }
}

/// Collects the changes in rank order, in a depth-first traversal of the scenes' continuations.
#[derive(Default)]
struct ChangeCollector {
    /// By scene, the path hash and `shows` of each change that its predecessor need not know.
    changes_by_scene: Vec<Vec<(u64, bool)>>,
    /// For each element name, the first of the open scenes that declares it.
    declaring_scenes: FxHashMap<Symbol, usize>,
    change_count: usize,
    /// For each selector of a changed path, the value of `change_count` at its last change.
    last_changes: FxHashMap<u64, usize>,
    /// The selectors of the paths that the runs of the open scenes have changed.
    executed_selectors: FxHashSet<u64>,
}

/// A scene whose successors are being visited.
struct OpenScene<'a> {
    index: usize,
    successors: Vec<usize>,
    first_change: usize,
    uncertain_shows: Vec<&'a Path>,
    /// The entries that it has added to the collector.
    declared_names: FxHashSet<Symbol>,
    executed_selectors: Vec<u64>,
}

impl ChangeCollector {
    /// Two successors may each declare their own element of one name, so a change in `scene` applies
    /// only from the scene that declares its element.
    fn add_change(&mut self, scene: usize, path: &Path, shows: bool) {
        let declaring_scene = path.get_root_name().and_then(|it| self.declaring_scenes.get(&it));
        self.changes_by_scene[*declaring_scene.unwrap_or(&scene)].push((path.hash(), shows));
        self.last_changes.extend(path.selectors().map(|hash| (hash, self.change_count)));
        self.change_count += 1;
    }

    /// Adds the exact `statements`. Returns the shows that apply only if no run contradicts them.
    fn add_statements<'a>(
        &mut self,
        scene: usize,
        statements: &'a [VisibilityStatement],
    ) -> Vec<&'a Path> {
        // The root names of inexact hides, which may precede any later show; `None` matches all.
        let (mut uncertain_roots, mut uncertain_shows) = (FxHashSet::default(), Vec::new());
        for VisibilityStatement { path, is_exact, shows } in statements {
            let root = path.as_ref().and_then(Path::get_root_name);
            let is_certain = !uncertain_roots.contains(&root) && !uncertain_roots.contains(&None);
            match path {
                Some(path) if *is_exact && is_certain => self.add_change(scene, path, *shows),
                _ if *shows => uncertain_shows.extend(path),
                _ => drop(uncertain_roots.insert(root)),
            }
        }
        uncertain_shows
    }

    /// Returns the new entries of `executed_selectors`.
    fn add_executed(&mut self, scene: usize, timeline: &Timeline) -> Vec<u64> {
        let tracks = timeline.elements.values();
        let mut changes =
            Vec::from_iter(tracks.filter_map(|it| Some((it.first_change?, &it.path))));
        changes.sort_by_key(|&(first_change, _)| first_change);
        changes.iter().for_each(|&((_, shows), path)| self.add_change(scene, path, shows));
        let selectors = changes.iter().flat_map(|(_, path)| path.selectors());
        selectors.filter(|&hash| self.executed_selectors.insert(hash)).collect()
    }

    fn close_scene(&mut self, mut scene: OpenScene) {
        scene.uncertain_shows.retain(|path| {
            self.last_changes.get(&path.hash()).is_none_or(|&last| last < scene.first_change)
                && !self.executed_selectors.contains(&path.hash())
        });
        scene.uncertain_shows.iter().for_each(|path| self.add_change(scene.index, path, true));
        scene.declared_names.iter().for_each(|name| _ = self.declaring_scenes.remove(name));
        scene.executed_selectors.iter().for_each(|hash| _ = self.executed_selectors.remove(hash));
    }
}

/// Sets the initial visibility in each timeline, after the scenes' first runs. Key presses
/// replace the script of `unscripted_scene`.
pub fn assign_initial_visibility(
    program: &Program,
    timelines: &mut [Timeline],
    unscripted_scene: Option<usize>,
) {
    let scenes = &program.scenes;
    // Both are in descending order, and are popped.
    let (mut roots, mut successors) = (Vec::new(), vec![Vec::new(); scenes.len()]);
    for (index, scene) in scenes.iter().enumerate().rev() {
        scene.continues.map_or(&mut roots, |earlier| &mut successors[earlier]).push(index);
    }
    let changes_by_scene = vec![Vec::new(); scenes.len()];
    let mut collector = ChangeCollector { changes_by_scene, ..ChangeCollector::default() };
    let mut stack = Vec::<OpenScene>::new();
    while !(stack.is_empty() && roots.is_empty()) {
        let Some(index) = stack.last_mut().map_or(&mut roots, |it| &mut it.successors).pop() else {
            stack.pop().into_iter().for_each(|scene| collector.close_scene(scene));
            continue;
        };
        let (scene, successors) = (&scenes[index], std::mem::take(&mut successors[index]));
        let mut declared_names = match successors.is_empty() {
            true => FxHashSet::default(),
            false => program.collect_element_names(scene.picture),
        };
        declared_names
            .retain(|&it| *collector.declaring_scenes.entry(it).or_insert(index) == index);
        let is_scripted = unscripted_scene != Some(index);
        let statements = if is_scripted { &scene.visibility_statements[..] } else { &[] };
        stack.push(OpenScene {
            index,
            successors,
            first_change: collector.change_count,
            uncertain_shows: collector.add_statements(index, statements),
            executed_selectors: collector.add_executed(index, &timelines[index]),
            declared_names,
        });
    }

    for (index, own) in collector.changes_by_scene.into_iter().enumerate() {
        let inherited = scenes[index].continues.map(|earlier| &timelines[earlier].first_changes);
        let mut changes = inherited.cloned().unwrap_or_default();
        own.into_iter().for_each(|(hash, shows)| changes.insert(hash, shows));
        timelines[index].first_changes = changes;
    }
}
