use kurbo::Rect;

use super::*;
use crate::base::rich_text::RichText;
use crate::graphics::bitmap::Bitmap;
use crate::graphics::photo::decode_bitmap;
use crate::render::svg;

fn all_item_kinds() -> DisplayList {
    let at = |x: f64, y: f64, scale: f64| Affine::scale(scale).then_translate((x, y).into());
    let bitmap = Arc::new(Bitmap::from_fn(8, 4, |x, y| [x as u8 * 30, y as u8 * 80, 0, 255]));
    let (source, transform) = (Rect::new(4.0, 0.0, 8.0, 4.0), at(-70.0, -70.0, 8.0));
    let mut label = RichText::from("a<b & \"c\" ");
    label.push_maths(r"\sqrt{\textcolor{blue}{x}}");
    label.push_str(" 🍅");
    let items = vec![
        filled_item(Geometry::Ellipse(30.0, 30.0), at(95.0, 0.0, 1.0), RED.multiply_alpha(0.5)),
        stroked_item(geometry("M-90 40L-60 90L-50 30C0 0 0 90 60 60"), 6.0, &[]),
        stroked_item(Geometry::Rect(Rect::new(-40.0, -30.0, 40.0, 20.0), 8.0), 3.0, &[7.0, 5.0]),
        Item::Image { bitmap, source, transform, opacity: 0.8, smooth: false },
        Item::BeginGroup {
            opacity: 0.6,
            clip: Some((Geometry::Ellipse(30.0, 15.0), at(20.0, -70.0, 1.0))),
        },
        filled_item(Geometry::Ellipse(20.0, 20.0), at(10.0, -70.0, 1.0), RED),
        filled_item(Geometry::Ellipse(20.0, 20.0), at(30.0, -70.0, 1.0), Colour::BLACK),
        Item::EndGroup,
    ];
    let overlay = vec![text_item(&label, at(0.0, 0.0, 22.0))];
    DisplayList { background: Colour::hex(0xf6f1e7).into(), overlay, ..display_list(200, items) }
}

#[test]
fn an_independent_renderer_shows_the_svg_as_the_raster() {
    for (pixel_art, width, height) in [(false, 260, 200), (true, 430, 410)] {
        let scene = DisplayList { pixel_art, ..all_item_kinds() };
        let directory = tempfile::tempdir().unwrap();
        std::fs::write(directory.path().join("a.svg"), svg::render_svg(&scene, width, height))
            .unwrap();
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg.args(["-v", "error", "-i", "a.svg", "a.png"]).current_dir(&directory);
        let output = ffmpeg.output().expect("scripts/setup installs ffmpeg");
        assert_eq!(output.status.code(), Some(0), "{}", String::from_utf8_lossy(&output.stderr));
        let reference =
            decode_bitmap(&std::fs::read(directory.path().join("a.png")).unwrap()).unwrap();
        let mut renderer = CpuRenderer::new(width, height);
        renderer.draw(&scene);
        assert_eq!((reference.width, reference.height), (width, height));
        let differences = Vec::from_iter(
            reference.pixels.iter().zip(renderer.pixels()).map(|(a, b)| a.abs_diff(*b)),
        );
        // Edges may be smoothed a little differently, but nothing may be missing or moved.
        let (worst, far) = (
            differences.iter().max().unwrap(),
            differences.iter().filter(|&&difference| difference > 32).count(),
        );
        assert!(*worst < 110 && far < differences.len() / 1000, "worst {worst}, {far} far off");
    }
}

#[test]
fn label_text_is_escaped() {
    let file =
        svg::render_svg(&display_list(9, vec![text_item("\"/><b>&\u{1}", Affine::IDENTITY)]), 9, 9);
    assert!(file.contains("aria-label=\"&#34;/&#62;&#60;b&#62;&#38;\""), "{file}");
}
