//! Many copies of one small shape, as a single item of the display list.

use kurbo::{Affine, Insets, Point, Rect};

use super::display_list::{Geometry, Item, Stroke};
use crate::base::colour::Colour;

#[derive(Debug, PartialEq)]
pub struct MarkerBatch {
    pub marker: Geometry,
    /// In painting order, and never empty.
    pub positions: Vec<Point>,
    /// One for each position, or one for all.
    pub fills: Vec<Colour>,
    /// The colour and width of each marker's outline.
    pub stroke: Option<(Colour, f64)>,
    /// Of all markers, with their outlines.
    pub bounds: Rect,
}

impl MarkerBatch {
    /// `None` if there are no `positions`.
    pub fn new(
        marker: Geometry,
        positions: Vec<Point>,
        fills: Vec<Colour>,
        stroke: Option<(Colour, f64)>,
    ) -> Option<Self> {
        let first = Rect::from_points(*positions.first()?, positions[0]);
        let bounds = positions.iter().fold(first, |bounds, &point| bounds.union_pt(point));
        let mut batch = Self { marker, positions, fills, stroke, bounds };
        let own = batch.compute_marker_bounds();
        batch.bounds = bounds + Insets::new(-own.x0, -own.y0, own.x1, own.y1);
        batch.bounds.is_finite().then_some(batch)
    }

    /// The bounds of a marker at the origin, with its outline.
    pub fn compute_marker_bounds(&self) -> Rect {
        let margin = self.stroke.map_or(0.0, |(_, width)| width / 2.0);
        self.marker.bounds().inflate(margin, margin)
    }

    /// The marker at `index` as a shape, where `transform` maps the batch to the stage.
    fn to_item(&self, index: usize, transform: Affine) -> Item {
        Item::Shape {
            geometry: self.marker.clone(),
            transform: transform.pre_translate(self.positions[index].to_vec2()),
            fill: Some(self.fills[index.min(self.fills.len() - 1)].into()),
            stroke: self.stroke.map(|(colour, width)| Stroke::new(colour, width)),
        }
    }

    pub fn to_items(&self, transform: Affine) -> impl Iterator<Item = Item> {
        (0..self.positions.len()).map(move |index| self.to_item(index, transform))
    }
}
