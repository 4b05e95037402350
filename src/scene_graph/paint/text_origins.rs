//! Records which node painted each text item, for the layout checks.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Painter, paint_observed_tree};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Item, Stroke};
use crate::graphics::text::TextBlock;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::node::NodeId;

#[derive(Clone, Copy)]
pub struct TextOrigin {
    pub node: NodeId,
    /// The outermost `copy` through which it is painted.
    pub copy: Option<NodeId>,
    /// The colour of the glyphs' outline.
    pub stroke: Option<Colour>,
}

/// Each text item has a block of its own, whose address survives any reordering of the items.
#[derive(Default)]
pub struct TextOrigins(FxHashMap<*const TextBlock, (Arc<TextBlock>, TextOrigin)>);

impl TextOrigins {
    pub fn find_origin(&self, block: &Arc<TextBlock>) -> Option<TextOrigin> {
        self.0.get(&Arc::as_ptr(block)).map(|(_, origin)| *origin)
    }
}

/// Like [`super::paint_tree`], with the origin of each text item.
pub fn paint_tree_with_origins(
    GeometryContext { frame, tree, cache, budget }: GeometryContext,
) -> Result<(Vec<Item>, TextOrigins)> {
    let mut origins = TextOrigins::default();
    let mut add_origin = |block: &mut Arc<TextBlock>, origin| {
        *block = Arc::new(TextBlock::clone(block));
        origins.0.insert(Arc::as_ptr(block), (block.clone(), origin));
    };
    let geometry = GeometryContext { frame, tree, cache, budget };
    let items = paint_observed_tree(geometry, Some(&mut add_origin))?;
    Ok((items, origins))
}

impl Painter<'_> {
    /// Call this with the block of a text item, before the item is added.
    pub fn record_text_origin(&mut self, block: &mut Arc<TextBlock>, stroke: Option<&Stroke>) {
        if let Some(observer) = &mut self.text_observer {
            let (node, copy) = (self.geometry.cache.reader, self.copy_node);
            observer(
                block,
                TextOrigin { node, copy, stroke: stroke.map(|it| it.paint.to_colour()) },
            );
        }
    }
}
