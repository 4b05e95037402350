//! `surround`.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use kurbo::{Affine, PathEl, Rect};

use super::target::{TargetLocator, blend_rects};
use crate::base::diagnostic::Result;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::FrameContext;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::{Common, DefaultPaint, ElementKind};

pub const ELEMENTS: &[ElementKind] = &[SurroundElem::KIND];

element! {
    /// A box round other elements, or a line under or through them. It follows them.
    pub struct SurroundElem: "surround" {
        /// What it marks.
        target: Elements, required, keep_variants;
        /// Its distance from the box of `target`, in pixels.
        padding: Size = 8.0;
        /// What it draws.
        shape: Options(&["box", "ellipse", "underline", "strike", "cross"]) = box;
        /// The radius of a box's corners, in pixels.
        corner: Number = 8.0, non_negative;
        /// The width of the outline, in pixels.
        thickness: Thickness = 3.0, inherited, non_negative;
    }
    capabilities: {
        default_paint: DefaultPaint::Outlined,
        is_annotation: true,
        aliases: &["surroundingrectangle", "underline"],
    };
}

fn build_lines(lines: &[[(f64, f64); 2]]) -> Geometry {
    let elements = lines
        .iter()
        .flat_map(|&[from, to]| [PathEl::MoveTo(from.into()), PathEl::LineTo(to.into())]);
    Geometry::Path(Arc::new(elements.collect()))
}

impl Element for SurroundElem {
    fn set_default_style(&self, node: &mut Node, context: FrameContext) {
        let shape = node.get(Self::shape);
        let colour = match node.explicit_value(Common::fill).filter(|_| node.fill().is_some()) {
            Some(_) if matches!(shape, "box" | "ellipse") => return,
            Some(fill) => fill.clone(),
            None if matches!(shape, "strike" | "cross") => context.theme().error.into(),
            None => context.theme().accent.into(),
        };
        node.set_default(Common::stroke, colour);
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let locator = TargetLocator::new(geometry, id)?;
        let target = blend_rects(node.variants(Self::target), |it| locator.measure(geometry, it))?;
        let Some(target) = target else { return Ok(LocalGeometry::None) };
        let padding = node.get(Self::padding);
        let rect @ Rect { x0, y0, x1, y1 } = target.inflate(padding.x, padding.y).abs();
        let centre = target.center();
        Ok(LocalGeometry::PixelShape(match node.get(Self::shape) {
            "ellipse" => {
                // Without padding, it passes through the corners of the box.
                let (x, y) = (target.width() / SQRT_2, target.height() / SQRT_2);
                let ellipse = Geometry::Ellipse(x + padding.x, y + padding.y).to_path();
                Geometry::Path(Arc::new(Affine::translate(centre.to_vec2()) * ellipse))
            }
            "underline" => build_lines(&[[(target.x0, y0), (target.x1, y0)]]),
            "strike" => build_lines(&[[(x0, centre.y), (x1, centre.y)]]),
            "cross" => build_lines(&[[(x0, y1), (x1, y0)], [(x1, y1), (x0, y0)]]),
            _ => Geometry::Rect(rect, node.get(Self::corner).max(0.0)),
        }))
    }
}
