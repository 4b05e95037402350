//! Gradients, filters, outlines, fitting, warps and SVG images, through `canal`.

mod filters;
mod fit;
mod gradients;
mod outlines;
mod svg_images;
mod warp;

use image::RgbaImage;
use resvg::{tiny_skia, usvg};

use crate::support::{MAIN, TempProject, assert_error};

const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// A frame of a 200 × 200 stage.
struct Raster(RgbaImage);

impl Raster {
    /// The pixel whose lower left corner is the stage point (`x`, `y`).
    fn get_pixel(&self, x: i32, y: i32) -> [u8; 3] {
        let [red, green, blue, _] = self.0.get_pixel((100 + x) as u32, (99 - y) as u32).0;
        [red, green, blue]
    }

    #[track_caller]
    fn assert_pixel(&self, x: i32, y: i32, expected: [u8; 3]) {
        let actual = self.get_pixel(x, y);
        let is_near = actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 7);
        assert!(is_near, "({x}, {y}) is {actual:?}, and not {expected:?}");
    }

    /// The height in pixels that black covers in the column at `x`.
    fn measure_coverage(&self, x: i32) -> f64 {
        (-100..100).map(|y| 1.0 - f64::from(self.get_pixel(x, y)[1]) / 255.0).sum()
    }
}

fn create_project(body: &str) -> TempProject {
    TempProject::with_scene(&format!("stage {{ size: (200, 200) }}\nscene s {{\n{body}\n}}"))
}

/// The frame at 0.5 s, from the CPU and from the SVG back end.
fn render_project(project: &TempProject) -> [Raster; 2] {
    for output in ["frame.png", "frame.svg"] {
        let options = ["--at", "0.5s", "--size", "200x200", "-o", output];
        project.run_canal(&[&["render", MAIN], &options[..]].concat()).expect_success();
    }
    let from_cpu = image::open(project.path("frame.png")).unwrap().into_rgba8();
    [from_cpu, rasterize_svg(&project.read("frame.svg"))].map(Raster)
}

/// An SVG of 200 × 200 pixels over white, as resvg draws it.
fn rasterize_svg(source: &str) -> RgbaImage {
    let tree = usvg::Tree::from_str(source, &Default::default(), &Default::default()).unwrap();
    let mut pixmap = tiny_skia::Pixmap::new(200, 200).unwrap();
    pixmap.fill(tiny_skia::Color::WHITE);
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
    RgbaImage::from_raw(200, 200, pixmap.take()).unwrap()
}

fn render_body(body: &str) -> [Raster; 2] {
    render_project(&create_project(body))
}

/// Asserts the `expected` colours at stage points, in both back ends.
#[track_caller]
fn assert_pixels(body: &str, expected: &[(i32, i32, [u8; 3])]) {
    for raster in render_body(body) {
        for &(x, y, colour) in expected {
            raster.assert_pixel(x, y, colour);
        }
    }
}

/// Asserts the bounds that `inspect` gives for `element` at 0.5 s.
#[track_caller]
fn assert_bounds(project: &TempProject, element: &str, expected: [f64; 4]) {
    let inspection = project.run_canal(&["inspect", MAIN, "--at", "0.5s"]).expect_json();
    let actual = &inspection["elements"][element]["bounds"];
    let is_near =
        (0..4).all(|index| (actual[index].as_f64().unwrap() - expected[index]).abs() < 0.1);
    assert!(is_near, "{actual} is not {expected:?}");
}

/// The grey whose Oklab lightness is `lightness`.
fn compute_grey(lightness: f64) -> [u8; 3] {
    let luminance = lightness.powi(3);
    let encoded = (12.92 * luminance).min(0.04045).max(1.055 * luminance.powf(1.0 / 2.4) - 0.055);
    [(255.0 * encoded).round() as u8; 3]
}
