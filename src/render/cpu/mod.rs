//! The CPU back end, which repaints only the pixels where consecutive display lists differ.
//!
//! A pixel depends on nothing but the items that cover it: never on the region being painted, on
//! earlier frames or on a cache. So a partial redraw gives the same bytes as a full one.

mod area;
mod band;
mod bilinear;
mod blur;
mod commands;
mod cost;
mod coverage;
mod depth;
mod diff;
mod enlargement;
mod executor;
mod framebuffer;
mod gaussian;
mod gradient;
mod images;
mod markers;
mod patch;
mod polylines;
mod rotsprite;
mod rounded;
mod stroke;
mod surface;

use kurbo::{Affine, Rect, Size, Vec2};

use self::area::Area;
pub use self::commands::item_bounds;
pub use self::cost::CostEstimator;
pub use self::executor::{Executor, Job};
use self::framebuffer::{FrameParameters, Framebuffer};
use crate::base::limits::IMAGE_SIDE;
use crate::graphics::display_list::DisplayList;

/// A rectangle of pixels, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelRect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl PixelRect {
    pub fn full(width: u32, height: u32) -> Self {
        Self { x: 0, y: 0, width, height }
    }
}

/// From the stage to pixels: as large as fits, and centred. Pixel art grows by whole factors.
pub fn fit_stage(stage: Size, width: u32, height: u32, pixel_art: bool) -> Affine {
    let (width, height) = (f64::from(width), f64::from(height));
    let mut scale = (width / stage.width).min(height / stage.height);
    if !(scale.is_finite() && scale > 0.0) {
        scale = 1.0;
    }
    let mut centre = Vec2::new(width, height) / 2.0;
    if pixel_art && scale >= 1.0 {
        scale = scale.floor();
        let half = stage.to_vec2() * (scale / 2.0);
        centre = (centre - half).floor() + half;
    }
    Affine::new([scale, 0.0, 0.0, -scale, centre.x, centre.y])
}

/// Where `view` puts the stage, in whole pixels.
pub(super) fn stage_pixel_rect(stage: Size, view: Affine) -> Rect {
    view.transform_rect_bbox(stage.to_rect() - stage.to_vec2() / 2.0).round()
}

/// The size at which pixel art is painted.
fn pixel_art_size(stage: Size) -> (u32, u32) {
    let side = |length: f64| (length.ceil() as u32).clamp(1, IMAGE_SIDE);
    (side(stage.width), side(stage.height))
}

pub struct CpuRenderer {
    framebuffer: Framebuffer,
    /// Pixel art at the stage's own size.
    pixel_art_buffer: Option<Framebuffer>,
}

impl CpuRenderer {
    /// `width` and `height` are clamped to the limit on image sides.
    pub fn new(width: u32, height: u32) -> Self {
        Self::with_executor(width, height, Executor::SEQUENTIAL)
    }

    /// A renderer that paints in parallel on `executor`, with identical output.
    pub fn with_executor(width: u32, height: u32, executor: Executor) -> Self {
        let (width, height) = (width.min(IMAGE_SIDE), height.min(IMAGE_SIDE));
        Self {
            framebuffer: Framebuffer::new(width, height, false, executor),
            pixel_art_buffer: None,
        }
    }

    pub fn width(&self) -> u32 {
        self.framebuffer.width
    }

    pub fn height(&self) -> u32 {
        self.framebuffer.height
    }

    /// Paints `list`, and returns the bounds of the changed pixels: all of them on the first call.
    pub fn draw(&mut self, list: &DisplayList) -> Option<PixelRect> {
        let frame_parameters = |framebuffer: &Framebuffer| {
            let view = fit_stage(list.size, framebuffer.width, framebuffer.height, list.pixel_art);
            let stage =
                Area::enclosing(stage_pixel_rect(list.size, view)).intersect(framebuffer.area());
            FrameParameters { view, stage, background: list.background.clone() }
        };
        let changed = if list.pixel_art {
            let size = pixel_art_size(list.size);
            self.pixel_art_buffer.take_if(|pixel_art_buffer| {
                (pixel_art_buffer.width, pixel_art_buffer.height) != size
            });
            let pixel_art_buffer = self.pixel_art_buffer.get_or_insert_with(|| {
                Framebuffer::new(size.0, size.1, true, Executor::SEQUENTIAL)
            });
            let changed =
                pixel_art_buffer.draw(&frame_parameters(pixel_art_buffer), list.items.iter(), None);
            self.framebuffer.draw(
                &frame_parameters(&self.framebuffer),
                list.overlay.iter(),
                Some((pixel_art_buffer, changed)),
            )
        } else {
            self.pixel_art_buffer = None;
            self.framebuffer.draw(
                &frame_parameters(&self.framebuffer),
                list.items.iter().chain(&list.overlay),
                None,
            )
        };
        (!changed.is_empty()).then(|| PixelRect {
            x: changed.x0 as u32,
            y: changed.y0 as u32,
            width: changed.width() as u32,
            height: changed.height() as u32,
        })
    }

    /// Premultiplied RGBA, row by row from the top.
    pub fn pixels(&self) -> &[u8] {
        bytemuck::cast_slice(&self.framebuffer.pixels)
    }

    /// RGBA with straight alpha, as image files hold it.
    pub fn straight_pixels(&self) -> Vec<u8> {
        let mut pixels = self.pixels().to_vec();
        vello_common::pixmap::unpremultiply_rgba8(&mut pixels);
        pixels
    }
}
