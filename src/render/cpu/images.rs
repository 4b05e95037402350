//! Resamples bitmaps and caches the result, so that a translated image costs only a copy.

use std::sync::{Arc, Weak};

use kurbo::{Affine, Rect, Vec2};
use vello_cpu::peniko::{ImageAlphaType, ImageQuality, ImageSampler};
use vello_cpu::{Image, ImageSource, PixelMetadata, Pixmap, RenderContext, Resources};

use super::area::Area;
use super::commands::{TransformKey, snap_transform, transform_key};
use super::rotsprite;
use super::surface::Surface;
use crate::graphics::bitmap::{Bitmap, MipLevel};
use crate::graphics::cache::GenerationalCache;
use crate::graphics::photo::Photo;

pub const PREPARED_CACHE_BYTES: usize = 64 << 20;
pub const RESAMPLED_CACHE_BYTES: usize = 16 << 20;

/// A bitmap's pointer, a region of it and its sampling. Cache entries hold a `Weak`, which
/// prevents reuse of the pointer but lets the pixels of a replaced image be freed.
pub type SourceKey = (usize, Area, Sampling);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sampling {
    Nearest,
    RotSprite,
    /// Bilinear.
    Smooth(MipLevel),
}

/// In pixel art a small image keeps its palette, so it is not filtered.
pub fn select_photo_level(photo: &Photo, transform: Affine, pixel_art: bool) -> MipLevel {
    match pixel_art && photo.thumbnail_level() == MipLevel::FULL {
        true => MipLevel::FULL,
        false => MipLevel::for_transform(transform),
    }
}

/// How an image item is to be resampled.
pub struct ResamplePlan {
    pub source: SourceKey,
    /// Maps the region's pixels, counted from its centre.
    centred: Affine,
    /// `None` if the image is so large that only its visible part is resampled.
    pub cacheable: Option<CacheablePlacement>,
}

/// The image is resampled near the origin, and then translated by whole pixels.
pub struct CacheablePlacement {
    offset: (i32, i32),
    pub subpixel_transform: Affine,
    pub area: Area,
}

impl ResamplePlan {
    pub fn new(
        bitmap: &Arc<Bitmap>,
        source: Rect,
        transform: Affine,
        smooth: bool,
        pixel_art: bool,
        view: Area,
    ) -> Option<Self> {
        let region = Area::enclosing(source.round().intersect(bitmap.rect()));
        let centred =
            transform * Affine::FLIP_Y.pre_translate(region.rect().center() - source.center());
        if region.is_empty() || !centred.inverse().is_finite() {
            return None;
        }
        let half = region.rect().size().to_vec2() / 2.0;
        let rect = Rect::ZERO.inflate(half.x, half.y);
        let extent = centred.transform_rect_bbox(rect).size();
        let [a, b, c, d, ..] = centred.as_coeffs();
        let scales = Vec2::new(Vec2::new(a, b).hypot2().sqrt(), Vec2::new(c, d).hypot2().sqrt());
        let upright = (a * b).abs() < 1e-6 * scales.x * scales.x;
        let sampling = match (pixel_art, smooth) {
            (true, _) if !upright => Sampling::RotSprite,
            (false, true) => Sampling::Smooth(MipLevel::for_transform(centred)),
            _ => Sampling::Nearest,
        };
        let source = (Arc::as_ptr(bitmap) as usize, region, sampling);
        if extent.max_side() > 4096.0 || extent.area() > (2.0 * view.rect().area()).max(65536.0) {
            return Some(Self { source, centred, cacheable: None });
        }
        // Snap the corner; for a rotated image, the position of the unrotated corner.
        let to_corner = match upright {
            true => (extent.to_vec2() * 512.0).round() / 1024.0,
            false => Vec2::new(half.x * scales.x, half.y * scales.y).round(),
        };
        let steps = if matches!(sampling, Sampling::Smooth(..)) { 16.0 } else { 1.0 };
        let (offset, subpixel_transform) =
            snap_transform(centred.then_translate(-to_corner), steps);
        let subpixel_transform = subpixel_transform.then_translate(to_corner);
        let area = Area::enclosing(subpixel_transform.transform_rect_bbox(rect));
        Some(Self {
            source,
            centred,
            cacheable: Some(CacheablePlacement { offset, subpixel_transform, area }),
        })
    }
}

pub struct ImageResampler {
    pixel_art: bool,
    prepared: GenerationalCache<SourceKey, (Weak<Bitmap>, Arc<Pixmap>)>,
    resampled: GenerationalCache<(SourceKey, TransformKey), (Weak<Bitmap>, Arc<Surface>)>,
}

impl ImageResampler {
    pub fn new(pixel_art: bool) -> Self {
        Self {
            pixel_art,
            prepared: GenerationalCache::new(PREPARED_CACHE_BYTES),
            resampled: GenerationalCache::new(RESAMPLED_CACHE_BYTES),
        }
    }

    /// The pixels of an image item, at least those in `view`, and their offset.
    pub fn resample(
        &mut self,
        bitmap: &Arc<Bitmap>,
        source: Rect,
        transform: Affine,
        smooth: bool,
        view: Area,
    ) -> Option<(Arc<Surface>, (i32, i32))> {
        let ResamplePlan { source, centred, cacheable } =
            ResamplePlan::new(bitmap, source, transform, smooth, self.pixel_art, view)?;
        let Some(CacheablePlacement { offset, subpixel_transform, area }) = cacheable else {
            return Some((Arc::new(self.render_region(bitmap, source, centred, view)), (0, 0)));
        };
        let key = (source, transform_key(subpixel_transform));
        let cached = self.resampled.get(&key).unwrap_or_else(|| {
            let surface = Arc::new(self.render_region(bitmap, source, subpixel_transform, area));
            self.resampled.insert(
                key,
                (Arc::downgrade(bitmap), surface.clone()),
                surface.byte_size(),
            )
        });
        Some((cached.1, offset))
    }

    /// `centred` maps the region's pixels, counted from its centre.
    fn render_region(
        &mut self,
        bitmap: &Arc<Bitmap>,
        source: SourceKey,
        centred: Affine,
        area: Area,
    ) -> Surface {
        let mut surface = Surface::transparent(area);
        let pixmap = self.prepare_pixmap(bitmap, source);
        let rect = Rect::new(0.0, 0.0, pixmap.width().into(), pixmap.height().into());
        let size = source.1.rect().size();
        let transform = centred
            .pre_scale_non_uniform(size.width / rect.x1, size.height / rect.y1)
            .pre_translate(-rect.center().to_vec2())
            .then_translate(-area.rect().origin().to_vec2());
        // Only what is in view is filled, which keeps the numbers small however far it is zoomed.
        let visible = area.rect().size().to_rect().inflate(2.0, 2.0);
        let visible = transform.inverse().transform_rect_bbox(visible).intersect(rect);
        let max_side = transform.transform_rect_bbox(visible).size().max_side();
        if area.is_empty() || !(0.0..1e7).contains(&max_side) {
            return surface;
        }
        let (width, height) = (area.width() as u16, area.height() as u16);
        let mut context = RenderContext::new(width, height);
        let smooth = matches!(source.2, Sampling::Smooth(..));
        let quality = if smooth { ImageQuality::Medium } else { ImageQuality::Low };
        let sampler = ImageSampler { quality, ..Default::default() };
        context.set_aliasing_threshold((!smooth).then_some(127));
        context.set_transform(transform);
        context.set_paint(Image { image: ImageSource::Pixmap(pixmap), sampler });
        context.fill_rect(&visible);
        context.flush();
        let mut target = Pixmap::new(width, height);
        context.render(&mut target, &mut Resources::new());
        for (y, row) in (area.y0..).zip(target.data_as_u8_slice().chunks(area.width() * 4)) {
            bytemuck::cast_slice_mut(surface.row(area, y)).copy_from_slice(row);
        }
        surface
    }

    fn prepare_pixmap(&mut self, bitmap: &Arc<Bitmap>, source: SourceKey) -> Arc<Pixmap> {
        let cached = self.prepared.get(&source).unwrap_or_else(|| {
            let (_, region, sampling) = source;
            let Bitmap { width, height, pixels } = match sampling {
                Sampling::Nearest | Sampling::Smooth(MipLevel::FULL) => bitmap.crop(region.rect()),
                Sampling::RotSprite => rotsprite::upscale(bitmap.crop(region.rect())),
                Sampling::Smooth(level) => {
                    let size = level.reduce((region.width() as u32, region.height() as u32));
                    bitmap.downsample(region.rect(), size)
                }
            };
            let metadata = PixelMetadata {
                may_have_transparency: true,
                alpha_type: ImageAlphaType::AlphaPremultiplied,
            };
            let bytes = pixels.len();
            let pixmap = Pixmap::from_parts(pixels, width as u16, height as u16, metadata);
            self.prepared.insert(source, (Arc::downgrade(bitmap), Arc::new(pixmap)), bytes)
        });
        cached.1
    }
}
