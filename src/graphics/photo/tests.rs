use image::metadata::Orientation;
use image::{DynamicImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage};
use moxcms::{ColorProfile, DataColorSpace, LutDataType, LutStore, LutType, LutWarehouse};

use super::*;
use crate::graphics::display_list::{DisplayList, Item};
use crate::graphics::image::SvgImage;
use crate::render::cpu::CpuRenderer;
use crate::render::svg::render_svg;
use crate::render::tests::{covered_area, display_list, pixel, pixels, render};

fn open_photo(bytes: &[u8]) -> Arc<Photo> {
    Arc::new(Photo::open(&Resources::default(), bytes.into()).unwrap())
}

fn create_list(side: u32, photo: &Arc<Photo>, transform: Affine) -> DisplayList {
    display_list(side, vec![Item::Photo { photo: photo.clone(), transform, opacity: 1.0 }])
}

fn encode_image(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// One pixel of `samples`, which are grey or RGB.
fn encode_png(samples: &[u8], configure: impl FnOnce(&mut png::Info)) -> Vec<u8> {
    let (mut info, mut file) = (png::Info::with_size(1, 1), Vec::new());
    info.color_type =
        if samples.len() == 1 { png::ColorType::Grayscale } else { png::ColorType::Rgb };
    configure(&mut info);
    let mut writer = png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
    writer.write_image_data(samples).unwrap();
    writer.finish().unwrap();
    file
}

/// A JPEG of 2048 × 8 equal pixels, with only DC coefficients. Four `samples` are Adobe's CMYK.
fn encode_flat_jpeg(
    samples: &[u8],
    is_progressive: bool,
    profile: Option<&ColorProfile>,
) -> Vec<u8> {
    let mut file = vec![0xff, 0xd8];
    let mut add_segment = |marker: u8, parts: &[&[u8]]| {
        let data = parts.concat();
        file.extend([&[0xff, marker][..], &(data.len() as u16 + 2).to_be_bytes(), &data].concat());
    };
    if samples.len() == 4 {
        add_segment(0xee, &[b"Adobe\0\x64\0\0\0\0\0"]);
    }
    if let Some(profile) = profile {
        add_segment(0xe2, &[b"ICC_PROFILE\0\x01\x01", &profile.encode().unwrap()]);
    }
    let count = samples.len() as u8;
    // With a quantizer of 8, a DC coefficient is the sample minus 128.
    add_segment(0xdb, &[&[0], &[8; 64]]);
    let components = Vec::from_iter((1..=count).flat_map(|id| [id, 0x11, 0]));
    add_segment(if is_progressive { 0xc2 } else { 0xc0 }, &[&[8, 0, 8, 8, 0, count], &components]);
    // A DC category's code is its number in 4 bits, and the end-of-block code is one 0 bit.
    add_segment(0xc4, &[&[0, 0, 0, 0, 9], &[0; 12], &[0, 1, 2, 3, 4, 5, 6, 7, 8]]);
    add_segment(0xc4, &[&[0x10, 1], &[0; 15], &[0]]);
    let components = Vec::from_iter((1..=count).flat_map(|id| [id, 0]));
    add_segment(0xda, &[&[count], &components, &[0, if is_progressive { 0 } else { 63 }, 0]]);
    let mut bits = String::new();
    for (block, &sample) in (0..256).flat_map(|block| samples.iter().map(move |it| (block, it))) {
        let difference = if block == 0 { i32::from(sample) - 128 } else { 0 };
        let category = (32 - difference.abs().leading_zeros()) as usize;
        let value = format!("{:032b}", difference - i32::from(difference < 0));
        let end_of_block = if is_progressive { "" } else { "0" };
        bits += &format!("{category:04b}{}{end_of_block}", &value[32 - category..]);
    }
    for chunk in bits.as_bytes().chunks(8) {
        let byte =
            u8::from_str_radix(&format!("{:1<8}", str::from_utf8(chunk).unwrap()), 2).unwrap();
        file.extend(if byte == 0xff { vec![0xff, 0] } else { vec![byte] });
    }
    [file, vec![0xff, 0xd9]].concat()
}

/// Checks the full resolution and a reduced one.
#[track_caller]
fn assert_colour(file: &[u8], expected: [u8; 3], tolerance: u8) {
    for level in [MipLevel::FULL, MipLevel { x: 4, y: 4 }] {
        let actual = open_photo(file).decode_level(level).unwrap().pixel(0, 0);
        let is_near = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= tolerance);
        assert!(is_near, "{actual:?} at {level:?}, expected {expected:?}");
    }
}

#[test]
fn every_format_and_sample_type_decodes() {
    for format in [ImageFormat::WebP, ImageFormat::Gif, ImageFormat::Png] {
        let file = encode_image(RgbImage::from_pixel(4, 4, Rgb([255, 128, 0])), format);
        assert_colour(&file, [255, 128, 0], 0);
    }
    let grey = ImageBuffer::from_pixel(3, 3, Luma([100 * 257_u16]));
    assert_colour(&encode_image(grey, ImageFormat::Png), [100; 3], 0);
    for is_progressive in [false, true] {
        assert_colour(&encode_flat_jpeg(&[90], is_progressive, None), [90; 3], 1);
        // R = Y + 1.402 (Cr - 128), and G = Y - 0.714 (Cr - 128).
        assert_colour(&encode_flat_jpeg(&[100, 128, 178], is_progressive, None), [170, 64, 100], 2);
        assert_colour(
            &encode_flat_jpeg(&[255, 100, 0, 204], is_progressive, None),
            [204, 80, 0],
            1,
        );
    }
}

#[test]
fn colour_profiles_and_gamma_are_converted_to_srgb() {
    let with_profile = |samples: &[u8], profile: ColorProfile| {
        encode_png(samples, |info| info.icc_profile = Some(profile.encode().unwrap().into()))
    };
    // CSS Color 4 gives sRGB red as `color(display-p3 0.9175 0.2003 0.1386)`.
    assert_colour(&with_profile(&[234, 51, 35], ColorProfile::new_display_p3()), [255, 0, 0], 3);
    assert_colour(&with_profile(&[1, 77, 254], ColorProfile::new_srgb()), [1, 77, 254], 0);
    // A linear 128 / 255 is 188 in sRGB.
    assert_colour(&with_profile(&[128], ColorProfile::new_gray_with_gamma(1.0)), [188; 3], 1);
    for (gamma, expected) in [(1.0, 188), (0.45455, 128)] {
        let gamma = Some(png::ScaledFloat::new(gamma));
        assert_colour(&encode_png(&[128; 3], |info| info.source_gamma = gamma), [expected; 3], 1);
    }
    let damaged = encode_png(&[9, 99, 199], |info| info.icc_profile = Some(vec![7; 200].into()));
    assert_colour(&damaged, [9, 99, 199], 0);
}

#[test]
fn a_cmyk_profile_is_applied_natively_and_for_a_page() {
    // Neutral, with L* = 100 without black ink and L* = 50 with it. K is the innermost axis.
    let corners = (0..16).flat_map(|index| [[0xff00, 0x7f80][index % 2], 0x8000, 0x8000]);
    let table = LutDataType {
        num_input_channels: 4,
        num_output_channels: 3,
        num_clut_grid_points: 2,
        matrix: moxcms::Matrix3d::IDENTITY,
        num_input_table_entries: 2,
        num_output_table_entries: 2,
        input_table: LutStore::Store16([0, 0xffff].repeat(4)),
        clut_table: LutStore::Store16(corners.collect()),
        output_table: LutStore::Store16([0, 0xffff].repeat(3)),
        lut_type: LutType::Lut16,
    };
    let mut profile = ColorProfile::default();
    (profile.color_space, profile.pcs) = (DataColorSpace::Cmyk, DataColorSpace::Lab);
    profile.profile_class = moxcms::ProfileClass::OutputDevice;
    profile.lut_a_to_b_perceptual = Some(LutWarehouse::Lut(table));
    let file = encode_flat_jpeg(&[255, 255, 255, 0], false, Some(&profile));
    // L* = 50 is 119 in sRGB.
    assert_colour(&file, [119; 3], 3);
    assert_colour(&convert_for_page(&file).unwrap(), [119; 3], 3);
    assert!(convert_for_page(&encode_flat_jpeg(&[90], false, None)).is_none());
}

/// 1200 × 40, with red in the top left quarter and blue elsewhere.
fn encode_marked_jpeg(orientation: Orientation) -> Vec<u8> {
    let image = RgbImage::from_fn(1200, 40, |x, y| {
        Rgb(if x < 600 && y < 20 { [255, 0, 0] } else { [0, 0, 255] })
    });
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    let entry = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0";
    encoder.set_exif_metadata([entry, &[orientation.to_exif()][..], &[0; 6]].concat()).unwrap();
    encoder.encode_image(&image).unwrap();
    file
}

#[test]
fn exif_orientation_applies_to_reduced_levels_and_to_svg_output() {
    // The corner in which EXIF puts the first stored pixel.
    let corners = [(5, 5), (15, 5), (15, 15), (5, 15), (5, 5), (15, 5), (15, 15), (5, 15)];
    for (exif_value, (x, y)) in (1..).zip(corners) {
        let photo = open_photo(&encode_marked_jpeg(Orientation::from_exif(exif_value).unwrap()));
        let Size { width, height } = photo.size();
        assert_eq!(width, if exif_value <= 4 { 1200.0 } else { 40.0 });
        let list = create_list(20, &photo, Affine::scale_non_uniform(20.0 / width, 20.0 / height));
        let svg = SvgImage::decode(&Resources::default(), render_svg(&list, 20, 20).as_bytes());
        let from_svg = display_list(20, svg.unwrap().items.into_iter().map(|it| it.item).collect());
        for renderer in [render(&list), render(&from_svg)] {
            let reds =
                [(x, y), (20 - x, y), (x, 20 - y)].map(|(x, y)| pixel(&renderer, x, y)[0] > 127);
            assert_eq!(reds, [true, false, false], "orientation {exif_value}");
        }
    }
}

#[test]
fn svg_output_holds_the_bytes_of_a_jpeg_once() {
    use base64::prelude::{BASE64_STANDARD, Engine};
    let file = encode_marked_jpeg(Orientation::NoTransforms);
    let mut list = create_list(20, &open_photo(&file), Affine::IDENTITY);
    list.items.extend(create_list(20, &open_photo(&file), Affine::scale(0.5)).items);
    let (svg, encoded) = (render_svg(&list, 20, 20), BASE64_STANDARD.encode(&file));
    assert!(svg.contains(&encoded) && svg.len() < encoded.len() + 1000);
}

#[test]
fn zooming_shows_single_pixels_whatever_was_drawn_before() {
    let checkerboard = Bitmap::from_fn(2048, 16, |x, y| [((x + y) % 2 * 255) as u8, 0, 0, 255]);
    let file = checkerboard.to_png();
    let (photo, mut renderer) = (open_photo(&file), CpuRenderer::new(8, 8));
    for scale in [0.01, 0.1, 0.5, 1.0, 0.5, 1e4, 0.1, 0.01] {
        renderer.draw(&create_list(8, &photo, Affine::scale(scale)));
        let cold = render(&create_list(8, &open_photo(&file), Affine::scale(scale)));
        assert_eq!(pixels(&renderer), pixels(&cold), "scale {scale}");
        let reds = [4, 5].map(|x| pixel(&renderer, x, 4)[0]);
        match scale {
            1.0 => assert_eq!(reds, [0, 255]),
            0.5 => assert_eq!(reds, [128, 128]),
            _ => {}
        }
    }
}

#[test]
fn a_rotated_photo_covers_its_area_and_keeps_its_colour() {
    let photo = open_photo(&Bitmap::from_fn(300, 200, |_, _| [10, 120, 250, 255]).to_png());
    for (scale, angle) in [(0.1, 0.0), (0.1, 0.3), (0.07, 2.0), (0.013, 0.8)] {
        let renderer = render(&create_list(41, &photo, Affine::rotate(angle).pre_scale(scale)));
        assert_eq!(pixel(&renderer, 20, 20), [10, 120, 250, 255]);
        assert!((covered_area(&renderer) - 60_000.0 * scale * scale).abs() < 1.0, "{scale}");
    }
}
