//! `shadow`, `glow` and `blur`, which apply to all the items of a node and its descendants.

use std::sync::Arc;

use kurbo::Vec2;

use super::{Painter, seams};
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::{Blur, BlurKind, Item};
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::Common;

/// How many elements with a `blur` may be nested. Back ends recurse once for each.
const MAX_BLUR_DEPTH: usize = 8;
/// In stage pixels. A larger radius spreads any element too thin to see.
const MAX_RADIUS: f64 = 1e6;
/// A glow fades in up to this radius, so that it does not begin as a second copy of the element.
const GLOW_FADE_RADIUS: f64 = 2.0;

#[inline]
pub fn has_filters(node: &Node) -> bool {
    node.has_any([Common::shadow.id(), Common::glow.id(), Common::blur.id()])
}

impl Painter<'_> {
    /// Applies the filters of node `id` to its items, which begin at index `start`.
    pub fn apply_filters(&mut self, id: NodeId, start: usize) -> Result<()> {
        let node = &self.geometry.tree[id];
        let transform = self.view * self.geometry.world_transform(id)?.pixel_transform;
        let scale = transform.determinant().abs().sqrt();
        if start == self.items.len() || !scale.is_finite() {
            return Ok(());
        }
        let create_blur = |items, kind, radius: f64| {
            let std_deviation = (radius * scale).clamp(0.0, MAX_RADIUS) / 2.0;
            Blur { items, kind, std_deviation, offset: Vec2::ZERO, opacity: 1.0 }
        };
        let (shadow, glow, blur) =
            (node.get(Common::shadow), node.get(Common::glow), node.get(Common::blur));
        if blur > 0.0 {
            let mut items = self.take_items(start);
            if measure_blur_depth(&items) >= MAX_BLUR_DEPTH {
                let message =
                    format!("this passes the limit of {MAX_BLUR_DEPTH} blurs inside each other");
                return Err(Diagnostic::error(DiagnosticCode::Limit, message)
                    .at(node.property_span(Common::blur))
                    .help("give `blur` to fewer of the nested groups"));
            }
            seams::close_seams(&mut items);
            self.push(Item::Blur(Arc::new(create_blur(items, BlurKind::Content, blur))));
        }
        if glow > 0.0 {
            let opacity = (glow / GLOW_FADE_RADIUS).min(1.0) as f32;
            let items = self.copy_content(start)?;
            self.insert_backdrop(
                start,
                Blur { opacity, ..create_blur(items, BlurKind::Glow, glow) },
            );
        }
        if shadow.colour.alpha() > 0.0 {
            let mut items = self.copy_content(start)?;
            // Only alpha matters, and one colour lets equal shapes share a cached shadow.
            for item in &mut items {
                item.edit_paints(|paint, _| {
                    if paint.is_opaque() {
                        *paint = Colour::BLACK.into();
                    }
                });
            }
            // The light does not turn with the element.
            let offset = (shadow.offset * scale).clamp_length_max(MAX_RADIUS);
            let blur = create_blur(items, BlurKind::Shadow(shadow.colour), shadow.blur);
            self.insert_backdrop(start, Blur { offset: Vec2::new(offset.x, offset.y), ..blur });
        }
        Ok(())
    }

    /// The items from `start` on, without shadows and glows, which have none of their own.
    fn copy_content(&mut self, start: usize) -> Result<Vec<Item>> {
        self.geometry.budget.charge_allocation(8 * (self.items.len() - start))?;
        Ok(self.items[start..].iter().filter(|item| !item.is_backdrop()).cloned().collect())
    }

    fn insert_backdrop(&mut self, index: usize, blur: Blur) {
        self.push(Item::Blur(Arc::new(blur)));
        self.items[index..].rotate_right(1);
        self.owners.iter_mut().rev().take_while(|owner| owner.0 > index).for_each(|it| it.0 += 1);
    }
}

fn measure_blur_depth(items: &[Item]) -> usize {
    let measure = |item: &Item| match item {
        Item::Blur(blur) if !item.is_backdrop() => 1 + measure_blur_depth(&blur.items),
        _ => 0,
    };
    items.iter().map(measure).max().unwrap_or(0)
}
