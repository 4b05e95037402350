use std::collections::BTreeSet;

use image::{ExtendedColorType, ImageEncoder};
use kurbo::Rect;

use super::*;
use crate::graphics::bitmap::Bitmap;
use crate::graphics::image::SvgImage;
use crate::graphics::photo::decode_bitmap;

fn image(bitmap: &Arc<Bitmap>, source: Rect, transform: Affine, smooth: bool) -> Vec<Item> {
    vec![Item::Image { bitmap: bitmap.clone(), source, transform, opacity: 1.0, smooth }]
}

fn svg(body: &str) -> Result<SvgImage, String> {
    let file =
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='20' height='20'>{body}</svg>");
    SvgImage::decode(&RESOURCES, file.as_bytes())
}

fn render_svg(body: &str) -> CpuRenderer {
    render(&display_list(20, svg(body).unwrap().items.into_iter().map(|it| it.item).collect()))
}

#[test]
fn jpeg_follows_its_exif_orientation() {
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    // One TIFF entry: orientation 6, a quarter turn clockwise.
    let exif = b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.to_vec()).unwrap();
    let bright_left = [[255; 8], [0; 8]].concat().repeat(8);
    encoder.write_image(&bright_left, 16, 8, ExtendedColorType::L8).unwrap();
    let bitmap = decode_bitmap(&file).unwrap();
    assert_eq!((bitmap.width, bitmap.height), (8, 16));
    assert!(bitmap.pixel(4, 2)[0] > 240 && bitmap.pixel(4, 13)[0] < 15);
}

#[test]
fn invalid_images_are_rejected() {
    let file = Bitmap::from_fn(9, 9, |x, y| [x as u8, y as u8, 0, 255]).to_png();
    assert!(decode_bitmap(&file[..60]).unwrap_err().contains("damaged"));
    assert!(decode_bitmap(b"plain words").unwrap_err().contains("not a PNG"));
    let wide = Bitmap::from_fn(16_385, 1, |_, _| [0; 4]).to_png();
    assert!(decode_bitmap(&wide).unwrap_err().contains("16384"));
    assert!(svg("<g>").unwrap_err().contains("damaged"));
}

#[test]
fn an_svg_may_not_refer_to_other_files() {
    for body in [
        "<image href='other.png'/>",
        "<filter id='f'><feImage href='other.png'/></filter><rect width='9' height='9' filter='url(#f)'/>",
    ] {
        assert!(svg(body).unwrap_err().contains("`other.png`"));
    }
}

/// Each file that is referred to exists, and would paint something.
#[test]
fn svg_reads_no_external_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name| directory.path().join(name).display().to_string();
    let square = "<rect id='a' width='20' height='20'/>";
    let inner = |body: &str| format!("<svg xmlns='http://www.w3.org/2000/svg'>{body}</svg>");
    std::fs::write(path("other.svg"), inner(square)).unwrap();
    std::fs::write(path("part.xml"), square).unwrap();
    std::fs::write(path("sheet.css"), "rect { fill: red !important }").unwrap();
    let (other, sheet) = (path("other.svg"), path("sheet.css"));

    assert!(svg(&format!("<image href='{other}'/>")).unwrap_err().contains("other.svg`"));
    assert!(svg(&format!("<use href='{other}#a'/>")).unwrap_err().contains("other.svg#a`"));
    let nested = inner(&format!("<image href='{other}'/>")).replace('<', "&lt;");
    let nested = svg(&format!("<image href=\"data:image/svg+xml,{nested}\"/>"));
    assert!(nested.unwrap_err().contains("an image inside it"));
    let entity = format!("<!DOCTYPE svg [<!ENTITY e SYSTEM '{}'>]>", path("part.xml"));
    assert!(
        SvgImage::decode(&RESOURCES, (entity + &inner("&e;")).as_bytes())
            .unwrap_err()
            .contains("entity")
    );
    let imported =
        format!("<style>@import url({sheet});</style><rect width='9' height='9' fill='none'/>");
    assert_eq!(covered_area(&render_svg(&imported)), 0.0);

    std::fs::write(
        path("face.ttf"),
        crate::graphics::fonts::Fonts::default().built_in(true).data(),
    )
    .unwrap();
    let word = "<text y='15' font-family='Own'>ill</text>";
    let face =
        format!("<style>@font-face {{ font-family: Own; src: url({}) }}</style>", path("face.ttf"));
    assert_eq!(pixels(&render_svg(&(face + word))), pixels(&render_svg(word)));
}

#[test]
fn an_svg_keeps_its_corners_text_and_gradients() {
    let mitred = render_svg("<path d='M4 4H12V8H4Z' fill='none' stroke='red' stroke-width='2'/>");
    assert_eq!((pixel(&mitred, 3, 3), covered_area(&mitred)), ([255, 0, 0, 255], 48.0));
    assert!(covered_area(&render_svg("<text y='15' font-size='16'>Hi</text>")) > 20.0);
    let ramp = render_svg(
        "<linearGradient id='g'><stop/><stop offset='1' stop-color='red'/></linearGradient>\
         <rect width='20' height='1' fill='url(#g)'/>",
    );
    assert_near(pixel(&ramp, 5, 0)[0].into(), 255.0 * 5.5 / 20.0, 12.0);
}

#[test]
fn downscaled_image_does_not_alias() {
    let grey = |x: u32, y: u32| ((x + y) % 2 * 255) as u8;
    let checkerboard = Arc::new(Bitmap::from_fn(128, 128, |x, y| [grey(x, y), 0, 0, 255]));
    for shift in [0.0, 0.3, 0.7] {
        let transform = Affine::scale(0.13).then_translate((shift, 0.0).into());
        let renderer =
            render(&display_list(10, image(&checkerboard, checkerboard.rect(), transform, true)));
        assert!(pixels(&renderer).iter().all(|pixel| pixel[0].abs_diff(128) < 4));
    }
}

#[test]
fn sprites_keep_pixels_when_translated_and_palette_when_rotated() {
    let colour = |x: u32, y: u32| [if x > y { 255 } else { 0 }, if x < 8 { 0 } else { 99 }, 7, 255];
    let sheet = Arc::new(Bitmap::from_fn(16, 8, colour));
    let render_sprite = |transform| {
        let items = image(&sheet, Rect::new(0.0, 0.0, 8.0, 8.0), transform, false);
        render(&DisplayList { pixel_art: true, ..display_list(16, items) })
    };
    let moved = render_sprite(Affine::translate((1.2, 0.4)));
    let quarter = render_sprite(Affine::rotate(std::f64::consts::FRAC_PI_2));
    for (x, y) in (0..64).map(|index| (index % 8, index / 8)) {
        assert_eq!(pixel(&moved, x + 5, y + 4), colour(x, y));
        assert_eq!(pixel(&quarter, y + 4, 11 - x), colour(x, y));
    }
    for angle in [0.2, 0.785, 2.0] {
        let turned = render_sprite(Affine::rotate(angle));
        let palette = BTreeSet::from_iter(pixels(&turned).iter().copied());
        assert_eq!(palette, BTreeSet::from([[0; 4], colour(0, 0), colour(1, 0)]));
        assert_near(covered_area(&turned), 64.0, 6.0);
    }
}

#[test]
fn the_renderer_does_not_retain_a_replaced_bitmap() {
    let bitmap = Arc::new(Bitmap::from_fn(8, 8, |_, _| [255; 4]));
    let items = image(&bitmap, bitmap.rect(), Affine::IDENTITY, true);
    let mut renderer = render(&display_list(16, items));
    renderer.draw(&display_list(16, Vec::new()));
    assert_eq!(Arc::strong_count(&bitmap), 1);
}
