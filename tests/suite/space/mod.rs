//! Three dimensions: what is visible, solids, light and axes.

mod ray_caster;
mod solids;
mod visibility;

use canal::SceneFile;
use resvg::{tiny_skia, usvg};

use crate::support::{MAIN, TempProject, assert_all_near, run_canal_on};

const WIDTH: usize = 200;
const HEIGHT: usize = 160;

/// Premultiplied RGBA.
#[derive(PartialEq)]
struct Pixels(Vec<u8>);

impl Pixels {
    fn get(&self, column: usize, row: usize) -> [u8; 4] {
        self.0.as_chunks().0[row * WIDTH + column]
    }

    /// The pixel at a point of the stage.
    fn get_on_stage(&self, x: f64, y: f64) -> [u8; 4] {
        self.get((WIDTH as f64 / 2.0 + x) as usize, (HEIGHT as f64 / 2.0 - y) as usize)
    }

    /// The strongest of red, green and blue at a point of the stage, or a space if it is empty.
    fn get_dominant_channel(&self, x: f64, y: f64) -> char {
        match self.get_on_stage(x, y) {
            [.., 0] => ' ',
            [red, green, blue, _] if red > green.max(blue) => 'r',
            [_, green, blue, _] if green > blue => 'g',
            _ => 'b',
        }
    }

    fn count(&self, predicate: impl Fn([u8; 4]) -> bool) -> usize {
        self.0.as_chunks().0.iter().filter(|&&pixel| predicate(pixel)).count()
    }
}

fn format_file(body: &str) -> String {
    format!("stage {{ size: ({WIDTH}, {HEIGHT}), background: transparent }}\nscene s {{ {body} }}")
}

fn draw_frame(file: &mut SceneFile, seconds: f64) -> Pixels {
    let image = file.draw(seconds, WIDTH as u32, HEIGHT as u32);
    let mut pixels = image.unwrap_or_else(|error| panic!("{error}")).pixels;
    vello_common::pixmap::premultiply_rgba8(&mut pixels);
    Pixels(pixels)
}

fn load_scene(body: &str) -> SceneFile {
    SceneFile::from_text(&format_file(body)).unwrap_or_else(|error| panic!("{error}"))
}

fn render_png(body: &str) -> Pixels {
    draw_frame(&mut load_scene(body), 0.0)
}

/// The SVG of a scene, and its pixels.
fn render_svg(body: &str) -> (String, Pixels) {
    let project = TempProject::with_scene(&format_file(body));
    project.run_canal(&["render", MAIN, "-o", "out.svg"]).expect_success();
    let source = project.read("out.svg");
    let tree = usvg::Tree::from_str(&source, &Default::default(), &Default::default()).unwrap();
    let mut pixmap = tiny_skia::Pixmap::new(WIDTH as u32, HEIGHT as u32).unwrap();
    resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
    (source, Pixels(pixmap.take()))
}

/// The numbers of `field` of the element `path` at `seconds`.
fn inspect_numbers(body: &str, seconds: f64, path: &str, field: &str) -> Vec<f64> {
    let state =
        run_canal_on(&format_file(body), "inspect", &["--at", &seconds.to_string()]).expect_json();
    serde_json::from_value(state["elements"][path][field].clone()).unwrap()
}
