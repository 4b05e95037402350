//! The element tracks of a chain of scenes, which each scene shares with its predecessor and copies
//! on write. Their times count from the start of the chain, so a continuation need not shift them.

use rpds::RedBlackTreeSetSync;
use smallvec::SmallVec;

use super::element_tracks::ElementTracks;
use super::property_track::{PropertyTrack, PropertyTween};
use super::{Timeline, Timing};
use crate::base::diagnostic::Result;
use crate::base::hash::PersistentMap;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::value::address::Path;
use crate::vm::evaluate::Evaluator;

#[derive(Clone, Debug, Default)]
pub struct ElementHistory {
    /// The total length of the scenes that this one continues.
    pub time_offset: Ticks,
    /// By path hash, the tracks at the end of those scenes. `Timeline::elements` overrides them.
    pub(super) inherited: PersistentMap<u64, ElementTracks>,
    /// Whether any of `inherited` has a tween.
    pub has_inherited_tween: bool,
    /// Above the `order` of every inherited change.
    pub(super) first_order: usize,
    /// The `order` of the last reset of a path such as `bar[3]`, which applies to the motions of `bar`.
    pub(super) keyed_reset_order: usize,
    /// Until this time a tween with a route is unfinished. Each coordinate of its value depends on
    /// the others, so a tween of one field does not make the earlier ones of that field obsolete.
    pub(super) route_end: Ticks,
    /// The hashes of each prefix and its path, for the inherited tracks and the first
    /// `indexed_count` of the scene's own.
    prefixes: RedBlackTreeSetSync<(u64, u64)>,
    indexed_count: usize,
}

impl Timeline {
    /// `timing`, which is in the scene's time, in that of the tracks.
    pub(super) fn to_track_timing(&self, timing: &Timing) -> Timing {
        let offset = self.history.time_offset;
        Timing { start: timing.start + offset, end: timing.end + offset, ease: timing.ease.clone() }
    }

    /// The tracks whose selectors match `path`, the most general first.
    pub fn find_tracks(&self, path: &Path) -> SmallVec<&ElementTracks, 2> {
        let inherited = &self.history.inherited;
        if self.elements.is_empty() && inherited.is_empty() {
            return SmallVec::new();
        }
        let find = |hash: u64| self.elements.get(&hash).or_else(|| inherited.get(&hash));
        let mut found = SmallVec::from_iter(path.selectors().filter_map(find));
        found.reverse();
        found
    }

    /// The scene's own tracks for exactly `path`, which start as a copy of the inherited ones.
    pub(super) fn get_tracks_mut(&mut self, path: &Path) -> &mut ElementTracks {
        self.elements.entry(path.hash()).or_insert_with(|| {
            let inherited = self.history.inherited.get(&path.hash()).cloned();
            inherited.unwrap_or_else(|| ElementTracks::new(path.clone()))
        })
    }

    /// Adds `tween` to the property `name` of `path`.
    pub(super) fn add_property_tween(&mut self, path: &Path, name: Symbol, tween: PropertyTween) {
        let mut route_end = self.history.route_end;
        let tracks = &mut self.get_tracks_mut(path).property_tracks;
        let index = tracks.iter().position(|track| track.name == name).unwrap_or_else(|| {
            tracks.reserve_exact(1);
            tracks.push(PropertyTrack::new(name));
            tracks.len() - 1
        });
        tracks[index].add_tween(tween, &mut route_end);
        self.history.route_end = route_end;
    }

    /// The paths that have tracks and lie strictly below `prefix`.
    pub(super) fn list_descendant_paths(&mut self, prefix: &Path) -> Vec<Path> {
        let Self { elements, history, .. } = self;
        history.index_prefixes(elements.values().skip(history.indexed_count));
        history.indexed_count = elements.len();
        let entries = history.prefixes.range((prefix.hash(), 0)..=(prefix.hash(), u64::MAX));
        let tracks = entries.filter_map(|(_, it)| elements.get(it).or(history.inherited.get(it)));
        tracks.map(|tracks| tracks.path.clone()).collect()
    }

    /// The history of a scene that continues this one.
    pub(super) fn create_next_history(&self, evaluator: &mut Evaluator) -> Result<ElementHistory> {
        let mut next = self.history.clone();
        next.time_offset += self.length;
        next.index_prefixes(self.elements.values().skip(self.history.indexed_count));
        next.indexed_count = 0;
        for (&hash, tracks) in &self.elements {
            let compacted = tracks.compact(&next, evaluator)?;
            let last_order = compacted.get_last_order();
            next.first_order = next.first_order.max(last_order.map_or(0, |order| order + 1));
            next.has_inherited_tween |= !compacted.property_tracks.is_empty();
            next.inherited.insert_mut(hash, compacted);
        }
        Ok(next)
    }
}

impl ElementHistory {
    fn index_prefixes<'a>(&mut self, added: impl Iterator<Item = &'a ElementTracks>) {
        for ElementTracks { path, .. } in added {
            for prefix in path.iterate_prefix_hashes() {
                self.prefixes.insert_mut((prefix, path.hash()));
            }
        }
    }
}
