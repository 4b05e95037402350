//! The children that an SVG `image` has for its elements with an `id`.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, Vec2};
use rustc_hash::FxHashMap;

use super::svg_style::{Recolouring, get_recolouring_weights, paint_item};
use crate::base::diagnostic::Result;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::graphics::display_list::Item;
use crate::graphics::image::SvgImage;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter};
use crate::schema::DefaultPaint;

element! {
    /// An element of an SVG file.
    pub struct SvgPartElem: "image part" {}
    include: [crate::schema::Anchored];
    state: PartState;
    capabilities: { default_paint: DefaultPaint::Explicit, rejected_properties: &["layer"] };
}

/// The state of a part, and of the image itself as part 0.
struct PartState {
    file: SvgFile,
    index: usize,
    /// From the coordinates of the file to the pixels of the node, without the translation.
    to_pixels: Affine,
    /// How much of the file's own fills and strokes the node's replace.
    recolouring_weights: DVec2,
}

#[derive(Clone)]
pub struct SvgFile {
    pub image: Arc<SvgImage>,
    /// Tells the parts of two files apart while they cross-fade.
    pub path_hash: u64,
}

/// Adds the parts inside the one at `index` to its node `id`. `to_pixels` has no translation.
pub fn add_parts(
    builder: &mut Builder,
    id: NodeId,
    file: &SvgFile,
    index: usize,
    to_pixels: Affine,
) -> Result<()> {
    let (node, image) = (builder.node_mut(id), &file.image);
    let recolouring_weights = get_recolouring_weights(node);
    node.set_state(
        SvgPartElem::STATE,
        PartState { file: file.clone(), index, to_pixels, recolouring_weights },
    );
    let centre = image.part_bounds[index].unwrap_or_default().center();
    for child_index in image.list_child_parts(index) {
        let Some(bounds) = image.part_bounds[child_index] else { continue };
        let name = image.parts[child_index].name.replace(|it: char| !it.is_alphanumeric(), "_");
        let child =
            builder.open_part(SvgPartElem::KIND, PartKey::Named(Symbol::new(&name), &[]), &[])?;
        // An id is unique in its file, so a path need not name the groups around it.
        builder.share_parent_namespace();
        let bounds = to_pixels.transform_rect_bbox(bounds - centre.to_vec2());
        let node = builder.node_mut(child);
        node.layout_offset = DVec2::new(bounds.center().x, bounds.center().y);
        node.extent = Some(DVec2::new(bounds.width(), bounds.height()));
        ensure_stack(|| add_parts(builder, child, file, child_index, to_pixels))?;
        builder.close()?;
    }
    Ok(())
}

/// Paints the part at `index`, which is node `id`, with the parts inside it in document order.
/// `to_stage` maps the coordinates of the file.
pub fn paint_part(
    painter: &mut Painter,
    id: NodeId,
    file: &SvgFile,
    index: usize,
    to_stage: Affine,
    effects: EffectState,
) -> Result<()> {
    let (tree, image) = (painter.geometry.tree, &file.image);
    let children = tree[id].children.iter().filter_map(|&child| {
        let state = tree[child].state(SvgPartElem::STATE).filter(|it| it.index > 0)?;
        let part =
            image.parts.get(state.index).filter(|_| state.file.path_hash == file.path_hash)?;
        Some((part.items.start, (child, part.items.end)))
    });
    let children = FxHashMap::from_iter(children);
    let recolourings = collect_recolourings(painter, id)?;
    let (opacity, effects) = (effects.opacity as f32, EffectState { opacity: 1.0, ..effects });
    if opacity < 1.0 {
        painter.push(Item::BeginGroup { opacity, clip: None });
    }
    let mut remaining = image.parts[index].items.clone();
    while let Some(item_index) = remaining.next() {
        painter.geometry.budget.charge(50)?;
        match children.get(&item_index) {
            Some(&(child, end)) => {
                ensure_stack(|| painter.paint_node(child, effects))?;
                remaining.start = end;
            }
            None => paint_item(painter, &image.items[item_index], to_stage, &recolourings, effects),
        }
    }
    if opacity < 1.0 {
        painter.push(Item::EndGroup);
    }
    Ok(())
}

/// The recolourings of the image and of each part down to node `id`, the outermost first.
fn collect_recolourings(painter: &mut Painter, id: NodeId) -> Result<Vec<Recolouring>> {
    let (tree, mut recolourings) = (painter.geometry.tree, Vec::new());
    for id in tree.ancestors(id) {
        let states = tree[id].states(SvgPartElem::STATE);
        let Some(&(_, PartState { file, index, .. })) = states.last() else { break };
        let weights =
            states.iter().map(|(weight, state)| state.recolouring_weights * *weight).sum();
        let items = &file.image.items[file.image.parts[*index].items.clone()];
        recolourings.extend(Recolouring::new(painter, id, weights, items)?);
        if *index == 0 {
            break;
        }
    }
    recolourings.reverse();
    Ok(recolourings)
}

/// Whether `node` is a part, which its parent paints among its own items.
pub fn is_part(node: &Node) -> bool {
    node.kind == SvgPartElem::KIND
}

impl Element for SvgPartElem {
    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let node = &painter.geometry.tree[id];
        let Some(PartState { file, index, to_pixels, .. }) = node.state(Self::STATE) else {
            return Ok(());
        };
        let mut coefficients = to_pixels.as_coeffs();
        for (weight, state) in node.states(Self::STATE) {
            let (own, latest) = (state.to_pixels.as_coeffs(), to_pixels.as_coeffs());
            (0..4).for_each(|i| coefficients[i] += weight * (own[i] - latest[i]));
        }
        let centre: Vec2 = file.image.part_bounds[*index].unwrap_or_default().center().to_vec2();
        let to_stage = painter.geometry.content_transform(id)?.pixel_transform
            * Affine::new(coefficients).pre_translate(-centre);
        paint_part(painter, id, file, *index, to_stage, effects)
    }

    fn paint_children(&self, _: &mut Painter, _: NodeId, _: EffectState) -> Result<ChildPainting> {
        Ok(ChildPainting::Custom)
    }
}
