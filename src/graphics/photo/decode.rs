//! Decodes PNG, JPEG, WebP and GIF files to upright sRGB bitmaps.

use std::fmt::Display;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage};
use memchr::memmem;
use moxcms::ColorProfile;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use super::colour_profile::{convert_cmyk, convert_to_srgb, read_png_profile};
use crate::base::limits::IMAGE_SIDE;
use crate::graphics::bitmap::{Bitmap, MipLevel};
use crate::graphics::resources::Resource;

pub(super) struct Header {
    pub format: ImageFormat,
    /// As stored, before `orientation` is applied.
    pub width: u32,
    pub height: u32,
    pub orientation: Orientation,
    pub is_animated: bool,
}

impl Resource for Header {
    fn byte_size(&self) -> usize {
        0
    }
}

/// Decodes a file at full resolution.
pub fn decode_bitmap(bytes: &[u8]) -> Result<Bitmap, String> {
    Header::parse(bytes)?.decode(bytes, 0)
}

impl Header {
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        use ImageFormat::{Gif, Jpeg, Png, WebP};
        let Ok(format @ (Gif | Jpeg | Png | WebP)) = image::guess_format(bytes) else {
            return Err("it is not a PNG, JPEG, WebP, GIF or SVG image".into());
        };
        let ((width, height), orientation) = if format == Jpeg {
            let decoder = open_jpeg(bytes)?;
            if is_truncated_jpeg(bytes) {
                return Err(describe_damage("its end is missing"));
            }
            let (width, height) = decoder.dimensions().unwrap_or_default();
            let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
            ((width as u32, height as u32), orientation.unwrap_or(Orientation::NoTransforms))
        } else {
            let mut decoder = open_decoder(bytes, format)?;
            (decoder.dimensions(), decoder.orientation().map_err(describe_damage)?)
        };
        if width.max(height) > IMAGE_SIDE {
            return Err(format!(
                "it is {width}×{height}, past the limit of {IMAGE_SIDE} pixels a side"
            ));
        }
        if width.min(height) == 0 {
            return Err(describe_damage("it has no pixels"));
        }
        let is_animated = match format {
            // The application extension that holds the loop count.
            Gif => memmem::find(bytes, b"\x0bNETSCAPE2.0").is_some(),
            Png => png::Decoder::new(Cursor::new(bytes))
                .read_info()
                .is_ok_and(|reader| reader.info().is_animated()),
            WebP => image::codecs::webp::WebPDecoder::new(Cursor::new(bytes))
                .is_ok_and(|decoder| decoder.has_animation()),
            _ => false,
        };
        Ok(Self { format, width, height, orientation, is_animated })
    }

    pub fn oriented_size(&self) -> (u32, u32) {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        match self.orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => (self.height, self.width),
            _ => (self.width, self.height),
        }
    }

    /// The colour profile, if there is a valid one. Browsers ignore an invalid profile too.
    pub fn read_profile(&self, bytes: &[u8]) -> Option<ColorProfile> {
        let icc_profile = match self.format {
            ImageFormat::Png => return read_png_profile(bytes),
            ImageFormat::Jpeg => open_jpeg(bytes).ok()?.icc_profile(),
            format => open_decoder(bytes, format).ok()?.icc_profile().ok()?,
        };
        ColorProfile::new_from_slice(&icc_profile?).ok()
    }

    /// Decodes `bytes` with both sides halved `halvings` times.
    pub fn decode(&self, bytes: &[u8], halvings: u32) -> Result<Bitmap, String> {
        let profile = self.read_profile(bytes);
        let mut image = match self.format {
            ImageFormat::Jpeg => decode_jpeg(bytes, halvings, profile.as_ref())?.into(),
            format => {
                DynamicImage::from_decoder(open_decoder(bytes, format)?).map_err(describe_damage)?
            }
        };
        image.apply_orientation(self.orientation);
        let (width, height) = (image.width(), image.height());
        let mut pixels = image.into_rgba8().into_raw();
        if let Some(profile) = &profile {
            convert_to_srgb(profile, &mut pixels);
        }
        let bitmap = Bitmap::from_straight_alpha(width, height, pixels);
        let size = MipLevel { x: halvings, y: halvings }.reduce(self.oriented_size());
        Ok(if size == (width, height) { bitmap } else { bitmap.downsample(bitmap.rect(), size) })
    }
}

fn describe_damage(error: impl Display) -> String {
    format!("it is damaged ({})", error.to_string().trim())
}

fn open_decoder(bytes: &[u8], format: ImageFormat) -> Result<impl ImageDecoder, String> {
    ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(describe_damage)
}

/// The `image` crate exposes neither reduced output nor CMYK samples, and copies the file.
pub(super) fn open_jpeg(bytes: &[u8]) -> Result<JpegDecoder<ZCursor<&[u8]>>, String> {
    let options = DecoderOptions::default()
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(describe_damage)?;
    Ok(decoder)
}

/// Applies up to three of the `halvings` in the inverse DCT, and `profile` only if it is for CMYK.
fn decode_jpeg(
    bytes: &[u8],
    halvings: u32,
    profile: Option<&ColorProfile>,
) -> Result<RgbImage, String> {
    let mut decoder = open_jpeg(bytes)?;
    let scales = [None, Some(JpegScale::Half), Some(JpegScale::Quarter), Some(JpegScale::Eighth)];
    let input = decoder.input_colorspace();
    let is_cmyk = matches!(input, Some(ColorSpace::CMYK | ColorSpace::YCCK));
    let output = if is_cmyk { ColorSpace::CMYK } else { ColorSpace::RGB };
    let options = decoder.options().jpeg_set_scale(scales[halvings.min(3) as usize]);
    decoder.set_options(options.jpeg_set_out_colorspace(output));
    let samples = decoder.decode().map_err(describe_damage)?;
    let (width, height) = decoder.output_dimensions().unwrap_or_default();
    let samples = if is_cmyk { convert_cmyk(samples, profile) } else { samples };
    RgbImage::from_raw(width as u32, height as u32, samples)
        .ok_or_else(|| describe_damage("it has too few samples"))
}

/// Whether the JPEG in `bytes` lacks an end-of-image marker, which the decoder would pad silently.
fn is_truncated_jpeg(bytes: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let Some(mut rest) = bytes.strip_prefix(b"\xff\xd8") else { return false };
    // Skip whole segments, since one may contain a thumbnail with its own markers.
    while let [0xff, marker, high, low, ..] = *rest {
        let length =
            if marker == 0xff { 1 } else { 2 + usize::from(u16::from_be_bytes([high, low])) };
        rest = rest.get(length..).unwrap_or_default();
        if marker == START_OF_SCAN {
            return memmem::rfind(rest, b"\xff\xd9").is_none();
        }
    }
    false
}
