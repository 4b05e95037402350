//! Writes bitmaps, photos, and items that PDF cannot express as vectors.

use image::ExtendedColorType;
use image::codecs::jpeg::JpegEncoder;
use krilla::image::Image;
use kurbo::{Affine, Rect, Size};
use rustc_hash::FxHashMap;

use super::PageWriter;
use super::convert::convert_opacity;
use crate::graphics::bitmap::{Bitmap, MipLevel};
use crate::graphics::display_list::{DisplayList, Item, Paint};
use crate::graphics::photo::Photo;
use crate::render::cpu::{CpuRenderer, item_bounds};

/// Pixels for each pixel of the stage, in a photo or a rasterised item.
const RESOLUTION: f64 = 2.0;
/// A larger stage is rasterised at a lower resolution.
const MAX_RASTER_SIDE: f64 = 4096.0;
const JPEG_QUALITY: u8 = 92;

/// By content hash and width.
pub type PhotoCache = FxHashMap<(u128, u64), Option<Image>>;

impl PageWriter<'_, '_> {
    pub(super) fn write_bitmap(
        &mut self,
        bitmap: &Bitmap,
        source: Rect,
        transform: Affine,
        opacity: f32,
        is_smooth: bool,
    ) {
        let region = source.round().intersect(bitmap.rect());
        let image = Image::from_png(bitmap.crop(region).to_png().into(), is_smooth).ok();
        let offset = Affine::FLIP_Y * (region.center() - source.center()).to_point();
        self.write_image(image, region.size(), transform.pre_translate(offset.to_vec2()), opacity);
    }

    /// Encodes the photo anew at the size of its use, which also drops its metadata.
    pub(super) fn write_photo(&mut self, photo: &Photo, transform: Affine, opacity: f32) {
        let level = MipLevel::for_transform(transform.then_scale(RESOLUTION));
        let key = (photo.content_hash(), photo.level_size(level).width as u64);
        let encode = || encode_photo(&*photo.decode_level(level).ok()?);
        let image = self.photos.entry(key).or_insert_with(encode).clone();
        self.write_image(image, photo.size(), transform, opacity);
    }

    pub(super) fn write_rasterized(&mut self, item: &Item) {
        let bounds =
            item_bounds(item, Affine::IDENTITY).unwrap_or_default().expand().intersect(self.stage);
        if bounds.is_zero_area() {
            return;
        }
        let mut centred = item.clone();
        centred.apply_transform(Affine::translate(-bounds.center().to_vec2()));
        let (size, background, items) = (bounds.size(), Paint::TRANSPARENT, vec![centred]);
        let list = DisplayList { size, background, pixel_art: false, items, overlay: Vec::new() };
        self.write_raster(&list, RESOLUTION.min(MAX_RASTER_SIDE / size.max_side()), bounds);
    }

    pub(super) fn write_pixel_art(&mut self, list: &DisplayList) {
        // Enlarged, since some viewers smooth every image.
        let scale = (MAX_RASTER_SIDE / 2.0 / list.size.max_side()).floor().max(1.0);
        self.write_raster(&DisplayList { overlay: Vec::new(), ..list.clone() }, scale, self.stage);
    }

    /// Paints `list` at `scale`, and writes it as an image that fills `bounds`.
    fn write_raster(&mut self, list: &DisplayList, scale: f64, bounds: Rect) {
        let size = (list.size * scale).ceil();
        let mut renderer = CpuRenderer::new(size.width as u32, size.height as u32);
        renderer.draw(list);
        let image =
            Image::from_rgba8(renderer.straight_pixels(), renderer.width(), renderer.height());
        self.write_image(
            Some(image),
            bounds.size(),
            Affine::translate(bounds.center().to_vec2()),
            1.0,
        );
    }

    /// `transform` maps a box of `size`, centred on the origin with its top up.
    fn write_image(&mut self, image: Option<Image>, size: Size, transform: Affine, opacity: f32) {
        let image_size = krilla::geom::Size::from_wh(size.width as f32, size.height as f32);
        let Some((image, image_size)) = image.zip(image_size) else { return };
        self.with_transform(
            transform * Affine::FLIP_Y.pre_translate(-size.to_vec2() / 2.0),
            |writer| {
                writer.surface.push_opacity(convert_opacity(opacity));
                writer.surface.draw_image(image, image_size);
                writer.surface.pop();
            },
        );
    }
}

/// JPEG where that halves the size, which it does for a photograph and not for a diagram.
fn encode_photo(bitmap: &Bitmap) -> Option<Image> {
    let (pixels, png, mut jpeg) = (bitmap.pixels.as_chunks::<4>().0, bitmap.to_png(), Vec::new());
    let is_opaque = pixels.iter().all(|pixel| pixel[3] == u8::MAX);
    let rgb = Vec::from_iter(pixels.iter().flat_map(|pixel| &pixel[..3]).copied());
    let mut encoder = JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY);
    let is_encoded = is_opaque
        && encoder.encode(&rgb, bitmap.width, bitmap.height, ExtendedColorType::Rgb8).is_ok();
    match is_encoded && 2 * jpeg.len() < png.len() {
        true => Image::from_jpeg(jpeg.into(), true).ok(),
        false => Image::from_png(png.into(), true).ok(),
    }
}
