//! Errors that `canal check` reports for images, sprites, maths and code listings.

use image::{ExtendedColorType, ImageEncoder, Rgba, RgbaImage};

use crate::support::{MAIN, TempProject};

pub fn encode_png(image: &RgbaImage) -> Vec<u8> {
    let mut png = Vec::new();
    image.write_with_encoder(image::codecs::png::PngEncoder::new(&mut png)).unwrap();
    png
}

#[test]
fn corrupt_image_error_names_the_file() {
    let noise = RgbaImage::from_fn(64, 64, |x, y| {
        Rgba([(x * y) as u8, (x * 37) as u8, (y * 91) as u8, 255])
    });
    let (png, mut jpeg) = (encode_png(&noise), Vec::new());
    let encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    encoder.write_image(&noise.as_raw()[..64 * 64], 64, 64, ExtendedColorType::L8).unwrap();
    for (name, bytes) in [
        ("half.png", &png[..png.len() / 2]),
        ("head.jpg", &jpeg[..40]),
        ("half.jpg", &jpeg[..jpeg.len() / 2]),
        ("empty.png", &[]),
        ("half.svg", b"<svg xmlns='http://www.w3.org/2000/svg'><rect"),
        ("latin.svg", b"<svg xmlns='http://www.w3.org/2000/svg' id='\xe9'/>"),
        ("page.svg", b"<html/>"),
    ] {
        let project =
            TempProject::with_scene(&format!("scene s {{ image {{ file: \"{name}\" }} }}"));
        project.write(name, bytes);
        project.run_canal(&["check", MAIN]).assert_failure(1, &format!("{name}`: it is "));
    }
}

#[test]
fn invalid_element_content_is_reported() {
    let sheet =
        encode_png(&RgbaImage::from_fn(4, 4, |x, y| Rgba([x as u8 * 10, y as u8 * 10, 0, 255])));
    for (element, message) in [
        (r"math { content: `\fract{1}{2}` }", r"no command `\fract`"),
        (r#"code { content: "x", language: "pyhton" }"#, "`python`"),
        (r#"code { content: "x", highlight: 2 }"#, "no line 2"),
        (r#"image { file: "gone.png" }"#, "gone.png"),
        (r#"image { file: "broken.png" }"#, "broken.png`: it is damaged"),
        (r#"sprite { file: "sheet.png", frames: (3, 1) }"#, "no 3 by 1 equal frames"),
        (r#"sprite { rows: ["x"] }"#, "with a `palette`"),
        (r#"sprite { rows: ["x"], palette: ["xx": red] }"#, "one character"),
    ] {
        let project = TempProject::with_scene(&format!("scene s {{ {element} }}"));
        project.write("sheet.png", &sheet);
        project.write("broken.png", &sheet[..50]);
        project.run_canal(&["check", MAIN]).assert_failure(1, message);
    }
}
