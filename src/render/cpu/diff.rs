//! Finding where two display lists differ.

use kurbo::Affine;
use rustc_hash::FxHashMap;

use super::area::Area;
use super::commands::{self, DrawCommands};
use crate::graphics::display_list::Item;

pub struct Entry {
    pub item: Item,
    /// The affected pixels. Both ends of a group have the same area, which contains its items.
    pub area: Area,
    /// Encoded on demand, and reused while the item is unchanged.
    pub commands: Option<DrawCommands>,
}

/// Replaces `entries` with those of `items`.
pub fn build_entries<'a>(
    items: impl Iterator<Item = &'a Item>,
    view: Affine,
    stage: Area,
    entries: &mut Vec<Entry>,
) {
    entries.clear();
    // For each open group: its entry index, its clip area, and the area that its items cover.
    let mut groups: Vec<(usize, Area, Area)> = Vec::new();
    let mut items = items.fuse();
    while let Some(item) = items.next().or_else(|| groups.last().map(|_| &Item::EndGroup)) {
        let clip = groups.last().map_or(stage, |group| group.1);
        let mut area = commands::item_bounds(item, view)
            .map_or(clip, |bounds| Area::enclosing(bounds).intersect(clip));
        match item {
            Item::BeginGroup { .. } => groups.push((entries.len(), area, Area::EMPTY)),
            Item::EndGroup => {
                let Some((begin, _, covered)) = groups.pop() else { continue };
                // A clip keeps its own area, which stays the same while its items move.
                if matches!(entries[begin].item, Item::BeginGroup { clip: None, .. }) {
                    entries[begin].area = covered;
                }
                area = entries[begin].area;
            }
            _ => {}
        }
        if let Some(group) = groups.last_mut()
            && !matches!(item, Item::BeginGroup { .. })
        {
            group.2 = group.2.union(area);
        }
        entries.push(Entry { item: item.clone(), area, commands: None });
    }
}

/// Moves the commands of unchanged entries to `new`, and calls `damage` for every other entry.
pub fn diff_entries(old: &mut [Entry], new: &mut [Entry], mut damage: impl FnMut(Area)) {
    const MAX_CANDIDATES: usize = 8;
    let same = |a: &Entry, b: &Entry| a.area == b.area && a.item == b.item;
    // Equally long lists are nearly always the same elements, so only others are searched.
    let mut indices_by_area: FxHashMap<Area, Vec<usize>> = FxHashMap::default();
    let same_length = old.len() == new.len();
    if !same_length {
        for (index, entry) in old.iter().enumerate() {
            indices_by_area.entry(entry.area).or_default().push(index);
        }
    }
    let mut next = 0;
    for (index, entry) in new.iter_mut().enumerate() {
        let same_index = [index];
        let candidates = if same_length {
            &same_index
        } else {
            indices_by_area.get(&entry.area).map_or(&[][..], |p| p)
        };
        let later = &candidates[candidates.partition_point(|&old_index| old_index < next)..];
        match later.iter().take(MAX_CANDIDATES).find(|&&old_index| same(&old[old_index], entry)) {
            Some(&old_index) => {
                old[next..old_index].iter().for_each(|removed| damage(removed.area));
                entry.commands = old[old_index].commands.take();
                next = old_index + 1;
            }
            None => damage(entry.area),
        }
    }
    old[next..].iter().for_each(|removed| damage(removed.area));
}
