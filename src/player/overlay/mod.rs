//! What the player draws over a picture: the timeline bar, help and messages.

pub mod bar;
pub mod help;
pub mod message;
pub mod takeover;

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect, Size};

use crate::base::colour::Colour;
use crate::base::rich_text::RichStr;
use crate::base::symbol::Symbol;
use crate::base::theme::Theme;
use crate::graphics::Resources;
use crate::graphics::display_list::{Geometry, Item, Stroke};
use crate::graphics::text::{Align, TextBlock, TextStyle, shape};
use crate::scene_graph::FrameContext;

/// Builds display items in overlay units, with the origin at the stage's centre and y up.
pub struct OverlayBuilder {
    /// The stage.
    pub area: Rect,
    pub items: Vec<Item>,
    theme: Theme,
    to_stage: Affine,
    language: Symbol,
    resources: Resources,
}

impl OverlayBuilder {
    /// `unit` is in stage pixels.
    pub fn new(context: FrameContext, stage: Size, unit: f64) -> Self {
        let area = Rect::from_center_size(Point::ZERO, stage / unit);
        Self {
            area,
            items: Vec::new(),
            to_stage: Affine::scale(unit),
            theme: context.theme().clone(),
            language: context.language_tag(),
            resources: context.resources.clone(),
        }
    }

    pub fn to_overlay(&self, on_stage: Point) -> Point {
        self.to_stage.inverse() * on_stage
    }

    /// Adds a frame's captions, moved up by `offset`. The border flash is not moved.
    pub fn raise_captions(&mut self, captions: &[Item], offset: f64) {
        let translation = (self.to_stage * Point::new(0.0, offset)).to_vec2();
        self.items.extend(captions.iter().cloned().map(|mut item| {
            if let Item::Text { transform, .. } | Item::Shape { transform, fill: Some(_), .. } =
                &mut item
            {
                *transform = transform.then_translate(translation);
            }
            item
        }));
    }

    fn add_fill(&mut self, geometry: Geometry, colour: Colour) {
        let (transform, fill) = (self.to_stage, Some(colour.into()));
        self.items.push(Item::Shape { geometry, transform, fill, stroke: None });
    }

    fn add_rect(&mut self, rect: Rect, corner_radius: f64, colour: Colour) {
        self.add_fill(Geometry::Rect(rect, corner_radius), colour);
    }

    fn add_disc(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.add_rect(Rect::from_center_size(centre, (2.0 * radius, 2.0 * radius)), radius, colour);
    }

    fn add_polygon(&mut self, corners: [Point; 3], colour: Colour) {
        let mut path = BezPath::new();
        path.move_to(corners[0]);
        corners[1..].iter().for_each(|&corner| path.line_to(corner));
        path.close_path();
        self.add_fill(Geometry::Path(Arc::new(path)), colour);
    }

    /// Adds a panel, with a border that separates it from the picture.
    fn add_panel(&mut self, rect: Rect, edge: Colour) {
        self.items.push(Item::Shape {
            geometry: Geometry::Rect(rect, 12.0),
            transform: self.to_stage,
            fill: Some(self.theme.surface.into()),
            stroke: Some(Stroke::new(edge, 1.5)),
        });
    }

    fn text_style(&self, weight: f32) -> TextStyle {
        TextStyle { weight, align: Align::Left, ..TextStyle::new(self.language) }
    }

    fn shape_text<'t>(&self, content: impl Into<RichStr<'t>>, weight: f32) -> Arc<TextBlock> {
        shape(&self.resources, content, &self.text_style(weight))
    }

    /// Shapes the first line of `content`, truncated with an ellipsis to `max_width` em.
    fn shape_truncated<'t>(
        &self,
        content: impl Into<RichStr<'t>>,
        weight: f32,
        max_width: f64,
    ) -> Arc<TextBlock> {
        let content = content.into().first_line();
        let whole = self.shape_text(content, weight);
        if whole.size.width <= max_width {
            return whole;
        }
        let characters: Vec<_> = content.source().chars().collect();
        let estimate = (characters.len() as f64 * max_width / whole.size.width) as usize;
        let truncate =
            |count: usize| String::from_iter(&characters[..count]).trim_end().to_owned() + "…";
        let mut shorter =
            (2..estimate).rev().map(|count| self.shape_text(&truncate(count), weight));
        shorter
            .find(|block| block.size.width <= max_width)
            .unwrap_or_else(|| self.shape_text("", weight))
    }

    /// Adds `block` with the midpoint of its left edge at `left`.
    fn add_text(&mut self, block: Arc<TextBlock>, left: Point, em: f64, colour: Colour) {
        let centre = (left.x + block.size.width * em / 2.0, left.y);
        let transform = self.to_stage * Affine::translate(centre) * Affine::scale(em);
        self.items.push(Item::Text { block, transform, paint: colour.into() });
    }

    fn add_centred_text(&mut self, block: Arc<TextBlock>, centre: Point, em: f64, colour: Colour) {
        let left = Point::new(centre.x - block.size.width * em / 2.0, centre.y);
        self.add_text(block, left, em, colour);
    }
}
