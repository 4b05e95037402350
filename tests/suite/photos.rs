//! Photos cost what they show; images report what they omit, and take a fill and a stroke.

use image::{GrayImage, Luma, Rgba, RgbaImage};

use crate::media::encode_png;
use crate::support::{MAIN, TempProject};

fn render_still(project: &TempProject) -> RgbaImage {
    project.run_canal(&["render", MAIN, "-o", "still.png"]).expect_success();
    image::open(project.path("still.png")).unwrap().into_rgba8()
}

/// A grey JPEG of 6000 × 4000 pixels with only DC coefficients, which is quick to write.
fn encode_large_jpeg(comment: u8) -> Vec<u8> {
    // Each table has the one code 0: a DC difference of 0, and the end of a block.
    let create_table = |id| [&[0xff, 0xc4, 0, 20, id, 1][..], &[0; 16]].concat();
    [
        &[0xff, 0xd8, 0xff, 0xfe, 0, 3, comment, 0xff, 0xdb, 0, 67, 0][..],
        &[1; 64],
        &[0xff, 0xc0, 0, 11, 8, 0x0f, 0xa0, 0x17, 0x70, 1, 1, 0x11, 0],
        &create_table(0),
        &create_table(0x10),
        &[0xff, 0xda, 0, 8, 1, 1, 0, 0, 63, 0],
        &vec![0; 750 * 500 / 4],
        &[0xff, 0xd9],
    ]
    .concat()
}

#[cfg(target_os = "linux")]
#[test]
fn thirty_photos_of_24_megapixels_render_in_under_a_gigabyte() {
    let project = TempProject::with_scene(
        r#"scene s { grid { columns: 6, rotate: 1deg
          for i in 0..30 { image { file: "p{i}.jpg", size: 150 } } } }"#,
    );
    (0..30).for_each(|index| project.write(&format!("p{index}.jpg"), encode_large_jpeg(index)));
    let script = format!("ulimit -d 1000000 && exec \"$0\" render {MAIN} -o still.png");
    let mut command = project.command("sh", &["-c", &script, env!("CARGO_BIN_EXE_canal")]);
    crate::support::ProcessOutput::capture(&mut command).expect_success();
    let still = image::open(project.path("still.png")).unwrap().into_rgba8();
    let grey_count = still.pixels().filter(|pixel| pixel.0 == [128, 128, 128, 255]).count();
    assert!((30 * 148 * 98..=30 * 150 * 100).contains(&grey_count), "{grey_count}");
}

#[test]
fn a_hidden_or_off_stage_photo_is_not_decoded() {
    let noise = GrayImage::from_fn(64, 64, |x, y| Luma([(x * y * 37) as u8]));
    let png = encode_png(&image::DynamicImage::from(noise).into_rgba8());
    for (properties, expected_code) in [("opacity: 0", 0), ("at: (5000, 0)", 0), ("at: (0, 0)", 1)]
    {
        let scene = format!("scene s {{ image {{ file: \"half.png\", {properties} }} }}");
        let project = TempProject::with_scene(&scene);
        project.write("half.png", &png[..png.len() / 2]);
        let output = project.run_canal(&["render", MAIN, "-o", "still.png"]);
        assert_eq!(output.code, Some(expected_code), "{properties}: {}", output.stderr);
    }
}

#[test]
fn check_names_what_an_image_omits() {
    let project =
        TempProject::with_scene(r#"scene s { image { file: "a.svg" }; image { file: "b.gif" } }"#);
    project.write(
        "a.svg",
        "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><animate/>\
         <foreignObject><img xmlns='http://www.w3.org/1999/xhtml'/></foreignObject></svg>",
    );
    let mut gif = Vec::new();
    let mut encoder = image::codecs::gif::GifEncoder::new(&mut gif);
    encoder.set_repeat(image::codecs::gif::Repeat::Infinite).unwrap();
    encoder.encode_frames([0, 1].map(|_| image::Frame::new(RgbaImage::new(2, 2)))).unwrap();
    drop(encoder);
    project.write("b.gif", gif);
    let stderr = project.run_canal(&["check", MAIN]).stderr;
    for expected in ["`<img>`", "`<animate>`", "b.gif` is shown without the frames"] {
        assert!(stderr.contains(expected), "{stderr}");
    }
}

#[test]
fn images_and_sprites_take_their_own_paint_and_inherit_none() {
    for element in ["image", "sprite"] {
        let project = TempProject::with_scene(&format!(
            r#"stage {{ size: (200, 100), background: #ffffff }}
            scene s {{
              {element} {{ file: "a.png", at: (-50, 0), fill: #0000ff, stroke: #ff0000, thickness: 8 }}
              group {{ fill: #0000ff, stroke: #ff0000; {element} {{ file: "a.png", at: (50, 0) }} }}
            }}"#
        ));
        let top_half = |_, y| Rgba([0, 255, 0, if y < 20 { 255 } else { 0 }]);
        project.write("a.png", encode_png(&RgbaImage::from_fn(40, 40, top_half)));
        let still = render_still(&project);
        let scale = still.width() / 200;
        let actual = [(50, 40), (50, 60), (50, 70), (150, 60), (150, 70)]
            .map(|(x, y)| still.get_pixel(x * scale, y * scale).0);
        let (green, blue, red) = ([0, 255, 0, 255], [0, 0, 255, 255], [255, 0, 0, 255]);
        assert_eq!(actual, [green, blue, red, [255; 4], [255; 4]], "{element}");
    }
}
