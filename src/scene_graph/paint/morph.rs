//! `morph a into b`: paints both elements into separate lists and interpolates the items.

use std::sync::Arc;

use kurbo::{Affine, BezPath};
use rustc_hash::FxHashMap;

use super::{EffectState, Painter};
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Blur, BlurKind, Geometry, Item};
use crate::graphics::morph::morph_paths;
use crate::graphics::transition::{self, interpolate_items};
use crate::render::cpu::item_bounds;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::tree::SceneTree;
use crate::timeline::element_tracks::MorphRole;

/// Maps each morph target to its source, and each source that does not stay to `None`.
pub type MorphPairs = FxHashMap<NodeId, Option<NodeId>>;

/// Finds the pairs whose source and target are both visible. An unpaired element fades.
pub fn find_pairs(tree: &SceneTree) -> MorphPairs {
    let is_visible = |id: NodeId| tree.ancestors(id).all(|id| !tree[id].reveal.is_hidden);
    let endpoints = |expected: MorphRole| {
        tree.nodes.iter().enumerate().filter_map(move |(id, node)| {
            let ((other, role), path) = (node.morph.as_ref()?, node.path.as_ref()?);
            (*role == expected && is_visible(id)).then(|| (id, path, other.hash()))
        })
    };
    let are_unrelated = |a: NodeId, b: NodeId| {
        tree.ancestors(a).all(|at| at != b) && tree.ancestors(b).all(|at| at != a)
    };
    // `morph bar into dot` selects every `bar[i]` and `dot[i]`, which pair up in order.
    let mut unmatched_sources = FxHashMap::<(u64, u64), Vec<NodeId>>::default();
    for (id, path, other) in endpoints(MorphRole::Source).rev() {
        path.selectors()
            .for_each(|own| unmatched_sources.entry((own, other)).or_default().push(id));
    }
    let mut morphs = MorphPairs::default();
    for (id, path, other) in endpoints(MorphRole::Target) {
        let source =
            path.selectors().find_map(|own| unmatched_sources.get_mut(&(other, own))?.pop());
        if let Some(source) = source.filter(|&source| are_unrelated(source, id)) {
            morphs.extend([(id, Some(source)), (source, None)]);
        }
    }
    // The copies of one source path take its elements in turn.
    let mut copy_sources = FxHashMap::default();
    let copies = tree.nodes.iter().enumerate().filter_map(|(id, node)| match &node.morph {
        Some((source, MorphRole::CopyTarget)) => Some((id, source)),
        _ => None,
    });
    for (id, path) in copies {
        let sources = copy_sources
            .entry(path.hash())
            .or_insert_with(|| tree.select_nodes(std::slice::from_ref(path)).into_iter().cycle());
        let is_usable = |&source: &NodeId| is_visible(source) && are_unrelated(source, id);
        if let Some(source) = sources.next().filter(|source| is_visible(id) && is_usable(source)) {
            morphs.insert(id, Some(source));
        }
    }
    morphs
}

pub fn paint_morph(
    painter: &mut Painter,
    from: NodeId,
    to: NodeId,
    effects: EffectState,
) -> Result<()> {
    // Nested morphs fade instead, which rules out cyclic dependencies.
    let (morphs, items) = (std::mem::take(&mut painter.morphs), std::mem::take(&mut painter.items));
    painter.paint_node_with_fade(from, effects, 1.0)?;
    let before = std::mem::take(&mut painter.items);
    painter.paint_node_with_fade(to, effects, 1.0)?;
    let after = std::mem::replace(&mut painter.items, items);
    painter.morphs = morphs;
    painter.geometry.budget.charge(5_000 * (before.len() + after.len()))?;
    painter
        .geometry
        .budget
        .reserve(before.iter().chain(&after).map(transition::estimate_cost).sum())?;
    let interpolated =
        interpolate_with_effects(before, after, painter.geometry.tree[to].reveal.fade);
    interpolated.into_iter().for_each(|item| painter.push(item));
    Ok(())
}

/// [`interpolate_items`], which also interpolates shadows, glows, and a clip around all items.
fn interpolate_with_effects(from: Vec<Item>, to: Vec<Item>, u: f64) -> Vec<Item> {
    if u <= 0.0 || u >= 1.0 {
        return interpolate_items(from, to, u);
    }
    let [from, to] = [from, to].map(MorphEnd::new);
    let mut content = interpolate_items(from.content.clone(), to.content.clone(), u);
    if from.clip.is_some() || to.clip.is_some() {
        let clip = morph_paths(&from.get_clip_outline(), &to.get_clip_outline(), u);
        let clip = Some((Geometry::Path(Arc::new(clip)), Affine::IDENTITY));
        content.insert(0, Item::BeginGroup { opacity: 1.0, clip });
        content.push(Item::EndGroup);
    }
    let mut backdrops = Vec::<Blur>::new();
    for (end, weight) in [(&from, 1.0 - u), (&to, u)] {
        for blur in &end.backdrops {
            // The backdrop of the whole element follows its morph. That of a child stays in place.
            let is_whole = count_drawn_items(&blur.items) == count_drawn_items(&end.content);
            let items = if is_whole { content.clone() } else { blur.items.clone() };
            let blur = Blur { items, opacity: blur.opacity * weight as f32, ..**blur };
            // One that both ends have keeps its strength.
            let get_key = |blur: &Blur| (blur.kind, blur.std_deviation, blur.offset);
            let mut previous = backdrops.iter_mut().rev().take(2);
            match previous
                .find(|other| get_key(other) == get_key(&blur) && other.items == blur.items)
            {
                Some(other) => other.opacity = (other.opacity + blur.opacity).min(1.0),
                None => backdrops.push(blur),
            }
        }
    }
    backdrops.into_iter().map(|blur| Item::Blur(Arc::new(blur))).chain(content).collect()
}

/// The items of one end of a morph.
struct MorphEnd {
    backdrops: Vec<Arc<Blur>>,
    /// The outline on the stage of a clip around all of `content`.
    clip: Option<BezPath>,
    content: Vec<Item>,
}

impl MorphEnd {
    fn new(items: Vec<Item>) -> Self {
        let (mut backdrops, mut content, mut clip) = (Vec::new(), Vec::new(), None);
        for item in items {
            match item {
                Item::Blur(blur) if blur.kind != BlurKind::Content => backdrops.push(blur),
                _ => content.push(item),
            }
        }
        if let [Item::BeginGroup { opacity, clip: outer }, inner @ .., Item::EndGroup] =
            &mut content[..]
            && *opacity == 1.0
            && are_groups_balanced(inner)
        {
            clip = outer.take().map(|(geometry, transform)| transform * geometry.to_path());
        }
        Self { backdrops, clip, content }
    }

    /// Its clip, or else a box around its items.
    fn get_clip_outline(&self) -> BezPath {
        self.clip.clone().unwrap_or_else(|| {
            let bounds = self.content.iter().filter_map(|item| item_bounds(item, Affine::IDENTITY));
            Geometry::Rect(bounds.reduce(|a, b| a.union(b)).unwrap_or_default(), 0.0).to_path()
        })
    }
}

fn count_drawn_items(items: &[Item]) -> usize {
    items.iter().filter(|item| !matches!(item, Item::BeginGroup { .. } | Item::EndGroup)).count()
}

fn are_groups_balanced(items: &[Item]) -> bool {
    let depth = items.iter().try_fold(0_usize, |depth, item| match item {
        Item::BeginGroup { .. } => Some(depth + 1),
        Item::EndGroup => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}
