//! An SVG as display items. An element that shapes cannot express becomes a bitmap of its own.

use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Shape};
use resvg::tiny_skia::{self, PathSegment};
use resvg::usvg::{self, Group, ImageKind, Node, PaintOrder, Tree};

use super::MAX_COST;
use super::fill_rule::convert_even_odd;
use super::paint::{convert_paint, to_affine};
use super::rasterize::{RasterJob, rasterize_nodes, to_rect};
use crate::graphics::display_list::{Geometry, Item, Paint};

/// Nanoseconds per colour stop that is converted.
const STOP_COST: f64 = 300.0;

#[derive(Debug)]
pub struct SvgItem {
    pub item: Item,
    pub role: ShapeRole,
}

#[derive(Debug)]
pub enum ShapeRole {
    Fill,
    /// The item fills the outline of a stroke, since a display list lacks SVG's joins and caps.
    Stroke {
        centre_line: Arc<BezPath>,
        width: f64,
    },
    /// A bitmap, or an end of a group.
    Other,
}

/// An element with an `id`, or the whole file.
#[derive(Debug)]
pub struct SvgPart {
    pub name: String,
    pub items: Range<usize>,
    /// The parts inside it follow it in the list.
    pub descendant_count: usize,
}

pub struct Converter<'a> {
    pub items: Vec<SvgItem>,
    pub parts: Vec<SvgPart>,
    raster_jobs: Vec<RasterJob<'a>>,
    /// In nanoseconds: what is left for gradients and even-odd fills.
    remaining_cost: f64,
}

impl<'a> Converter<'a> {
    /// Converts `tree`, which `transform` maps to `viewport`, and returns the estimated cost too.
    /// `None` if only one bitmap of the whole file can show it.
    pub fn convert(
        tree: &'a Tree,
        transform: Affine,
        viewport: Rect,
        kernel_size: usize,
    ) -> Option<(Self, f64)> {
        let (items, parts, raster_jobs) = Default::default();
        let mut converter = Self { items, parts, raster_jobs, remaining_cost: MAX_COST / 2.0 };
        converter.convert_tree(tree, transform)?;
        let (bitmaps, cost) = rasterize_nodes(&converter.raster_jobs, viewport, kernel_size)?;
        for (job, bitmap) in converter.raster_jobs.iter().zip(bitmaps) {
            converter.items[job.item_index].item = bitmap;
        }
        let cost = cost + MAX_COST / 2.0 - converter.remaining_cost;
        Some((converter, cost))
    }

    fn push(&mut self, item: Item, role: ShapeRole) {
        self.items.push(SvgItem { item, role });
    }

    fn convert_tree(&mut self, tree: &'a Tree, transform: Affine) -> Option<()> {
        let viewport = Rect::new(0.0, 0.0, tree.size().width().into(), tree.size().height().into());
        let clip = Some(viewport.to_path(0.0)).filter(|clip| can_clip(clip, tree.root()));
        self.convert_children(tree.root(), transform, clip)
    }

    /// `transform` and `clip` are in the coordinates of the children.
    fn convert_children(
        &mut self,
        group: &'a Group,
        transform: Affine,
        clip: Option<BezPath>,
    ) -> Option<()> {
        let is_layer = clip.is_some() || group.opacity().get() < 1.0;
        if is_layer {
            let clip = clip.map(|path| (Geometry::Path(Arc::new(path)), transform));
            self.push(Item::BeginGroup { opacity: group.opacity().get(), clip }, ShapeRole::Other);
        }
        group.children().iter().try_for_each(|node| self.convert_part(node, transform))?;
        if is_layer {
            self.push(Item::EndGroup, ShapeRole::Other);
        }
        Some(())
    }

    fn convert_part(&mut self, node: &'a Node, transform: Affine) -> Option<()> {
        if node.id().is_empty() {
            return self.convert_node(node, transform);
        }
        let (index, start) = (self.parts.len(), self.items.len());
        self.parts.push(SvgPart {
            name: node.id().into(),
            items: start..start,
            descendant_count: 0,
        });
        self.convert_node(node, transform)?;
        self.parts[index].items.end = self.items.len();
        self.parts[index].descendant_count = self.parts.len() - index - 1;
        Some(())
    }

    fn convert_node(&mut self, node: &'a Node, transform: Affine) -> Option<()> {
        match node {
            // A blend mode reads the pixels under the element.
            Node::Group(group) if group.blend_mode() != usvg::BlendMode::Normal => return None,
            Node::Group(group) if group.mask().is_none() && group.filters().is_empty() => {
                let inner = transform * to_affine(group.transform());
                match group.clip_path().map(|clip| self.convert_clip(clip)) {
                    Some(None) => {}
                    clip => {
                        let clip = clip.flatten().filter(|clip| can_clip(clip, group));
                        return self.convert_children(group, inner, clip);
                    }
                }
            }
            Node::Text(text) => {
                let inner = transform * to_affine(text.flattened().transform());
                return self.convert_children(text.flattened(), inner, None);
            }
            Node::Path(path) if !path.is_visible() => return Some(()),
            Node::Path(path) if let Some(items) = self.convert_path(path, transform) => {
                self.items.extend(items);
                return Some(());
            }
            Node::Image(image) if !image.is_visible() => return Some(()),
            Node::Image(image) if let ImageKind::SVG(tree) = image.kind() => {
                return self.convert_tree(tree, transform);
            }
            _ => {}
        }
        self.raster_jobs.push(RasterJob { node, transform, item_index: self.items.len() });
        // `convert` replaces this placeholder.
        self.push(Item::EndGroup, ShapeRole::Other);
        Some(())
    }

    /// `None` unless `clip` is one path.
    fn convert_clip(&mut self, clip: &usvg::ClipPath) -> Option<BezPath> {
        let (mut group, mut transform) = (clip.root(), to_affine(clip.transform()));
        loop {
            match group.children() {
                _ if clip.clip_path().is_some() || group.clip_path().is_some() => return None,
                [Node::Path(path)] => return Some(transform * self.convert_fill(path)?),
                [Node::Group(inner)] => {
                    (group, transform) = (inner, transform * to_affine(inner.transform()))
                }
                _ => return None,
            }
        }
    }

    fn convert_path(&mut self, path: &usvg::Path, transform: Affine) -> Option<Vec<SvgItem>> {
        let create_item = |outline: BezPath, paint: Paint, role| {
            let (geometry, fill) = (Geometry::Path(Arc::new(outline)), Some(paint));
            SvgItem { item: Item::Shape { geometry, transform, fill, stroke: None }, role }
        };
        let mut items = Vec::new();
        // A straight line has the default fill, but no area.
        if let Some(fill) = path.fill().filter(|_| path.data().points().len() > 2) {
            let paint = self.convert_paint(fill.paint(), fill.opacity())?;
            items.push(create_item(self.convert_fill(path)?, paint, ShapeRole::Fill));
        }
        if let Some(stroke) = path.stroke() {
            let paint = self.convert_paint(stroke.paint(), stroke.opacity())?;
            let (style, resolution) =
                (stroke.to_tiny_skia(), 8.0 * transform.determinant().abs().sqrt() as f32);
            let dashed = style.dash.as_ref().and_then(|dash| path.data().dash(dash, resolution));
            let centre_line = dashed.as_ref().unwrap_or(path.data());
            if let Some(outline) = centre_line.stroke(&style, resolution) {
                let (centre_line, width) =
                    (Arc::new(convert_outline(centre_line)), style.width.into());
                let role = ShapeRole::Stroke { centre_line, width };
                items.push(create_item(convert_outline(&outline), paint, role));
            }
        }
        if path.paint_order() == PaintOrder::StrokeAndFill {
            items.reverse();
        }
        Some(items)
    }

    fn convert_paint(&mut self, paint: &usvg::Paint, opacity: usvg::Opacity) -> Option<Paint> {
        if self.remaining_cost <= 0.0 && !matches!(paint, usvg::Paint::Color(_)) {
            return None;
        }
        let paint = convert_paint(paint, opacity)?;
        if let Paint::Gradient(placed, _) = &paint {
            self.remaining_cost -= STOP_COST * placed.gradient.stops().len() as f64;
        }
        Some(paint)
    }

    fn convert_fill(&mut self, path: &usvg::Path) -> Option<BezPath> {
        let outline = convert_outline(path.data());
        let is_non_zero = path.fill().is_none_or(|fill| fill.rule() == usvg::FillRule::NonZero);
        match is_non_zero || path.data().points().len() <= 4 {
            true => Some(outline),
            false => convert_even_odd(&outline, &mut self.remaining_cost),
        }
    }
}

/// False if `clip` is a rectangle around all of `group`. Without it, parts can move and morph freely.
fn can_clip(clip: &BezPath, group: &Group) -> bool {
    let bounds = clip.bounding_box();
    let margin = 1e-4 * bounds.size().max_side();
    let is_rect = clip.elements().len() <= 6 && clip.area().abs() >= bounds.area() * (1.0 - 1e-6);
    let is_inside = |content: usvg::NonZeroRect| {
        bounds.inflate(margin, margin).contains_rect(to_rect(content.to_rect()))
    };
    !(is_rect && group.layer_bounding_box().is_some_and(is_inside))
}

fn convert_outline(data: &tiny_skia::Path) -> BezPath {
    let (mut path, to_tuple) = (BezPath::new(), |point: tiny_skia::Point| (point.x, point.y));
    for segment in data.segments() {
        match segment {
            PathSegment::MoveTo(a) => path.move_to(to_tuple(a)),
            PathSegment::LineTo(a) => path.line_to(to_tuple(a)),
            PathSegment::QuadTo(a, b) => path.quad_to(to_tuple(a), to_tuple(b)),
            PathSegment::CubicTo(a, b, c) => path.curve_to(to_tuple(a), to_tuple(b), to_tuple(c)),
            PathSegment::Close => path.close_path(),
        }
    }
    path
}
