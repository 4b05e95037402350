//! The mapping from a plot's data units to its pixels.

use glam::DVec2;
use kurbo::{Affine, Rect};

use crate::scene_graph::scale::{AxisScale, NonlinearUnits};
use crate::scene_graph::transform::WorldTransform;

#[derive(Clone, Copy)]
pub struct PlotArea {
    /// In the plot's own pixels.
    pub rect: Rect,
    pub scales: [AxisScale; 2],
    /// The font size of tick labels.
    pub font_size: f64,
}

impl PlotArea {
    /// Without `font_size`, the labels get a size that suits `rect`.
    pub fn new(rect: Rect, ranges: [(f64, f64); 2], font_size: Option<f64>) -> Self {
        Self::with_scales(rect, ranges.map(|range| AxisScale::new(range, false)), font_size)
    }

    pub fn with_scales(rect: Rect, scales: [AxisScale; 2], font_size: Option<f64>) -> Self {
        let default_size = (rect.size().min_side() / 20.0).clamp(15.0, 20.0);
        Self { rect, scales, font_size: font_size.unwrap_or(default_size).max(0.0) }
    }

    pub fn size(&self) -> DVec2 {
        DVec2::new(self.rect.width(), self.rect.height())
    }

    /// The coordinate of `value` along `axis`, in the plot's own pixels.
    pub fn to_pixels(self, axis: usize, value: f64) -> f64 {
        [self.rect.x0, self.rect.y0][axis]
            + self.size()[axis] * self.scales[axis].to_fraction(value)
    }

    /// From data units to the plot's own pixels, if both scales are linear.
    pub fn compute_data_transform(&self) -> Affine {
        let (rect, size) = (self.rect, self.size());
        let [(left, right), (bottom, top)] = self.scales.map(|scale| scale.linear);
        let scale = size / DVec2::new(right - left, top - bottom);
        let offset = DVec2::new(rect.x0 - left * scale.x, rect.y0 - bottom * scale.y);
        Affine::new([scale.x, 0.0, 0.0, scale.y, offset.x, offset.y])
    }

    /// The transform of the children, where `pixel_transform` maps the plot's pixels to the stage.
    pub fn compute_content_transform(&self, pixel_transform: Affine) -> WorldTransform {
        let (rect, size) = (self.rect, self.size());
        if !self.scales.iter().all(AxisScale::is_linear) {
            let to_stage =
                pixel_transform * Affine::new([size.x, 0.0, 0.0, size.y, rect.x0, rect.y0]);
            let units = NonlinearUnits { to_data: Affine::IDENTITY, scales: self.scales, to_stage };
            return WorldTransform::nonlinear(pixel_transform, units);
        }
        WorldTransform::planar(pixel_transform, pixel_transform * self.compute_data_transform())
    }
}
