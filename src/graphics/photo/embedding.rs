//! The form in which an exported SVG or page contains a photo: its own bytes, where possible.

use std::borrow::Cow;

use image::ImageFormat;
use image::metadata::Orientation;
use kurbo::{Affine, Size};

use super::Photo;
use super::decode::{Header, open_jpeg};
use crate::graphics::bitmap::MipLevel;

pub struct EmbeddedPhoto<'a> {
    pub mime_type: &'static str,
    pub bytes: Cow<'a, [u8]>,
    pub size: Size,
    /// Maps the stored pixels to upright ones, both centred on the origin with y down.
    pub orientation: Affine,
}

impl Photo {
    /// SVG viewers disagree on EXIF orientation, so the result has none. `None` if it is damaged.
    pub fn embed_in_svg(&self) -> Option<EmbeddedPhoto<'_>> {
        let Header { format, width, height, orientation, is_animated } = *self.header;
        let bytes = match (format, orientation) {
            (_, Orientation::NoTransforms) if !is_animated => Cow::Borrowed(&*self.bytes),
            (ImageFormat::Jpeg, _) => Cow::Owned(reset_jpeg_orientation(&self.bytes)?),
            _ => {
                let bytes = self.decode_level(MipLevel::FULL).ok()?.to_png().into();
                let (size, orientation) = (self.size(), Affine::IDENTITY);
                return Some(EmbeddedPhoto { mime_type: "image/png", bytes, size, orientation });
            }
        };
        let [a, b, c, d] = match orientation {
            Orientation::NoTransforms => [1.0, 0.0, 0.0, 1.0],
            Orientation::Rotate90 => [0.0, 1.0, -1.0, 0.0],
            Orientation::Rotate180 => [-1.0, 0.0, 0.0, -1.0],
            Orientation::Rotate270 => [0.0, -1.0, 1.0, 0.0],
            Orientation::FlipHorizontal => [-1.0, 0.0, 0.0, 1.0],
            Orientation::FlipVertical => [1.0, 0.0, 0.0, -1.0],
            Orientation::Rotate90FlipH => [0.0, 1.0, 1.0, 0.0],
            Orientation::Rotate270FlipH => [0.0, -1.0, -1.0, 0.0],
        };
        Some(EmbeddedPhoto {
            mime_type: format.to_mime_type(),
            bytes,
            size: Size::new(width.into(), height.into()),
            orientation: Affine::new([a, b, c, d, 0.0, 0.0]),
        })
    }
}

fn reset_jpeg_orientation(bytes: &[u8]) -> Option<Vec<u8>> {
    let decoder = open_jpeg(bytes).ok()?;
    let exif = decoder.exif()?;
    let (start, mut copy) = (memchr::memmem::find(bytes, exif)?, bytes.to_vec());
    Orientation::remove_from_exif_chunk(&mut copy[start..start + exif.len()])?;
    Some(copy)
}

/// The web player omits the code for profiles made of lookup tables, such as those for CMYK.
/// Returns an sRGB copy of an image with such a profile, and `None` for any other file.
#[cfg(any(feature = "web", test))]
pub fn convert_for_page(bytes: &[u8]) -> Option<Vec<u8>> {
    let header = Header::parse(bytes).ok()?;
    let profile = header.read_profile(bytes)?;
    profile.lut_a_to_b_perceptual.or(profile.lut_a_to_b_colorimetric)?;
    let bitmap = header.decode(bytes, 0).ok()?;
    if header.format != ImageFormat::Jpeg {
        return Some(bitmap.to_png());
    }
    let image = image::RgbaImage::from_raw(bitmap.width, bitmap.height, bitmap.pixels)?;
    let mut file = Vec::new();
    image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 95).encode_image(&image).ok()?;
    Some(file)
}
