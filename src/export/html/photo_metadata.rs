//! Removes a photo's metadata, such as its GPS position, author and comments, without
//! recompressing it. The orientation and the colour profile remain.

use image::metadata::Orientation;
use img_parts::jpeg::markers;
use img_parts::riff::RiffContent;
use img_parts::{Bytes, DynImage, ImageEXIF};

/// `None` unless `bytes` is a JPEG, PNG or WebP file.
pub fn strip_photo_metadata(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut image = DynImage::from_bytes(Bytes::copy_from_slice(bytes)).ok()??;
    match &mut image {
        DynImage::Jpeg(jpeg) => {
            let exif = jpeg.exif().and_then(|exif| keep_only_orientation(&exif));
            // EXIF and XMP, IPTC, and comments.
            for marker in [markers::APP1, markers::APP13, markers::COM] {
                jpeg.remove_segments_by_marker(marker);
            }
            jpeg.set_exif(exif);
        }
        DynImage::Png(png) => {
            let exif = png.exif().and_then(|exif| keep_only_orientation(&exif));
            [*b"tEXt", *b"zTXt", *b"iTXt"].into_iter().for_each(|id| png.remove_chunks_by_type(id));
            png.set_exif(exif);
        }
        // The header has a flag for each of these chunks, so they are emptied, not removed.
        DynImage::WebP(webp) => {
            for chunk in webp.chunks_mut() {
                let contents = match (&chunk.id(), chunk.content().data()) {
                    (b"EXIF", Some(exif)) => keep_only_orientation(exif).unwrap_or_default(),
                    (b"XMP ", _) => Bytes::new(),
                    _ => continue,
                };
                *chunk.content_mut() = RiffContent::Data(contents);
            }
        }
    }
    Some(image.encoder().bytes().into())
}

fn keep_only_orientation(exif: &[u8]) -> Option<Bytes> {
    // A big-endian TIFF header, and a directory whose one entry is the 16-bit tag 0x0112.
    const PREFIX: &[u8] = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    let orientation = Orientation::from_exif_chunk(exif)?;
    Some([PREFIX, &[orientation.to_exif()], &[0; 6]].concat().into())
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::codecs::jpeg::JpegEncoder;
    use image::codecs::png::PngEncoder;
    use image::codecs::webp::WebPEncoder;
    use image::{ExtendedColorType, ImageDecoder, ImageEncoder, ImageReader};

    use super::*;

    /// Writes a little-endian EXIF block with orientation 6 and then a place name.
    fn encode_with_exif(mut encoder: impl ImageEncoder) {
        let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0Home address";
        encoder.set_exif_metadata(exif.into()).unwrap();
        encoder.write_image(&[200, 30, 30, 0, 0, 250], 2, 1, ExtendedColorType::Rgb8).unwrap();
    }

    #[test]
    fn metadata_is_removed_and_pixels_and_orientation_remain() {
        let [mut jpeg, mut png, mut webp] = [const { Vec::new() }; 3];
        encode_with_exif(JpegEncoder::new(&mut jpeg));
        encode_with_exif(PngEncoder::new(&mut png));
        encode_with_exif(WebPEncoder::new_lossless(&mut webp));
        for original in [jpeg, png, webp] {
            let stripped = strip_photo_metadata(&original).unwrap();
            let has_address = |file| String::from_utf8_lossy(file).contains("Home address");
            assert!(has_address(&original) && !has_address(&stripped));
            let decode = |file| image::load_from_memory(file).unwrap();
            assert_eq!(decode(&stripped), decode(&original));
            let reader = ImageReader::new(Cursor::new(&stripped)).with_guessed_format().unwrap();
            let orientation = reader.into_decoder().unwrap().orientation().unwrap();
            assert_eq!(orientation, Orientation::Rotate90);
        }
    }
}
