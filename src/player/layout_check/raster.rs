//! Finds the colour of one display list item at a point.

use std::cell::OnceCell;

use kurbo::{Affine, Point, Rect, Shape, Size};

use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{DisplayList, Geometry, Item, Paint};
use crate::render::cpu::{CpuRenderer, fit_stage, item_bounds};

/// The pixels along the longer side of the stage, for an item that has to be rasterised.
const RESOLUTION: f64 = 400.0;
/// A longer path is rasterised, so that the cost of a sample has a bound.
const MAX_PATH_ELEMENTS: usize = 64;
/// In operations: the cost of creating a renderer.
const RENDERER_COST: usize = 20_000;

/// sRGB with premultiplied alpha, in which the back ends composite.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pixel(pub [f32; 4]);

impl Pixel {
    pub fn composite_over(self, backdrop: Self) -> Self {
        let transmission = 1.0 - self.alpha();
        Self(std::array::from_fn(|index| self.0[index] + backdrop.0[index] * transmission))
    }

    pub fn multiply_alpha(self, opacity: f32) -> Self {
        Self(self.0.map(|component| component * opacity))
    }

    pub fn alpha(self) -> f32 {
        self.0[3]
    }

    /// The largest difference in one component.
    pub fn measure_distance(self, other: Self) -> f32 {
        self.0.iter().zip(other.0).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    }
}

impl From<Colour> for Pixel {
    fn from(colour: Colour) -> Self {
        Self(colour.with_alpha(1.0).0).multiply_alpha(colour.alpha())
    }
}

pub struct ItemSampler {
    pub item: Item,
    /// Within the stage.
    pub bounds: Rect,
    /// Pixels for each stage pixel.
    scale: f64,
    raster: OnceCell<Raster>,
}

struct Raster {
    from_stage: Affine,
    width: usize,
    pixels: Vec<u8>,
}

impl ItemSampler {
    pub fn new(item: Item, stage: Rect) -> Self {
        let bounds = item_bounds(&item, Affine::IDENTITY).unwrap_or_default().intersect(stage);
        Self { item, bounds, scale: RESOLUTION / stage.size().max_side(), raster: OnceCell::new() }
    }

    /// The colour at `point` on the stage.
    pub fn sample_pixel(&self, point: Point, budget: &mut Budget) -> Result<Pixel> {
        if !self.bounds.contains(point) {
            return Ok(Pixel::default());
        }
        if let Item::Shape { geometry, transform, fill: Some(Paint::Solid(colour)), stroke: None } =
            &self.item
            && !matches!(geometry, Geometry::Path(path) if path.elements().len() > MAX_PATH_ELEMENTS)
        {
            let is_inside = contains_point(geometry, transform.inverse() * point);
            return Ok(if is_inside { (*colour).into() } else { Pixel::default() });
        }
        if self.raster.get().is_none() {
            budget.charge(RENDERER_COST + (self.bounds.area() * self.scale.powi(2)) as usize)?;
        }
        let Raster { from_stage, width, pixels } =
            self.raster.get_or_init(|| self.rasterize_item());
        let (position, pixels) = (*from_stage * point, pixels.as_chunks::<4>().0);
        let row = (position.y as usize).min(pixels.len() / width - 1);
        let column = (position.x as usize).min(width - 1);
        Ok(Pixel(Colour::from_rgba8(pixels[row * width + column]).0))
    }

    fn rasterize_item(&self) -> Raster {
        let [width, height] = [self.bounds.width(), self.bounds.height()]
            .map(|length| (length * self.scale).ceil().max(1.0));
        let size = Size::new(width, height) / self.scale;
        let (mut item, centring) =
            (self.item.clone(), Affine::translate(-self.bounds.center().to_vec2()));
        item.apply_transform(centring);
        let mut renderer = CpuRenderer::new(width as u32, height as u32);
        renderer.draw(&DisplayList {
            size,
            background: Paint::TRANSPARENT,
            pixel_art: false,
            items: vec![item],
            overlay: Vec::new(),
        });
        Raster {
            from_stage: fit_stage(size, width as u32, height as u32, false) * centring,
            width: width as usize,
            pixels: renderer.pixels().to_vec(),
        }
    }
}

pub fn contains_point(geometry: &Geometry, point: Point) -> bool {
    match *geometry {
        Geometry::Rect(rect, radius) if radius > 0.0 => {
            rect.to_rounded_rect(radius).contains(point)
        }
        Geometry::Rect(rect, _) | Geometry::Tile(rect, _) => rect.abs().contains(point),
        Geometry::Ellipse(x, y) => (point.x / x).powi(2) + (point.y / y).powi(2) <= 1.0,
        Geometry::Path(ref path) => path.contains(point),
    }
}
