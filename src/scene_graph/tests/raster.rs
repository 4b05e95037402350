//! Renders a frame with each back end, for tests that assert on pixels.

use resvg::{tiny_skia, usvg};

use crate::graphics::display_list::DisplayList;
use crate::render::cpu::CpuRenderer;
use crate::render::svg::render_svg;
use crate::test_support::*;

#[derive(PartialEq)]
pub struct Raster {
    width: usize,
    pixels: Vec<u8>,
}

pub fn build_frame(presentation: &Presentation, seconds: f64) -> Frame {
    let playhead = presentation.playhead_at(Ticks::from_seconds(seconds));
    let tree_cache = &mut SceneTreeCache::default();
    presentation.build_frame(tree_cache, playhead, FrameOptions::default()).unwrap()
}

/// The first frame of a white 400 × 300 stage with `body`, from the CPU and the SVG back end.
pub fn render_with_each_back_end(body: &str) -> [Raster; 2] {
    let presentation = load_source(&format!("stage {{ size: (400, 300) }}\nscene s {{ {body} }}"));
    let list = build_frame(&presentation, 0.0).list;
    [Raster::from_cpu(&list, 400, 300), Raster::from_svg(&list, 400, 300)]
}

impl Raster {
    pub fn from_cpu(list: &DisplayList, width: u32, height: u32) -> Self {
        let mut renderer = CpuRenderer::new(width, height);
        renderer.draw(list);
        Self { width: width as usize, pixels: renderer.pixels().to_vec() }
    }

    fn from_svg(list: &DisplayList, width: u32, height: u32) -> Self {
        let source = render_svg(list, width, height);
        let tree = usvg::Tree::from_str(&source, &Default::default(), &Default::default()).unwrap();
        let mut pixmap = tiny_skia::Pixmap::new(width, height).unwrap();
        resvg::render(&tree, tiny_skia::Transform::identity(), &mut pixmap.as_mut());
        Self { width: width as usize, pixels: pixmap.take() }
    }

    /// The red, green and blue of the pixel in column `x` and row `y`.
    pub fn get_pixel(&self, x: usize, y: usize) -> [u8; 3] {
        *self.pixels[4 * (y * self.width + x)..].first_chunk().unwrap()
    }

    /// Whether the pixel is more than half covered by black or red.
    pub fn is_covered(&self, x: usize, y: usize) -> bool {
        self.get_pixel(x, y)[1] < 128
    }

    pub fn count_covered_rows(&self, x: usize) -> usize {
        (0..self.pixels.len() / 4 / self.width).filter(|&y| self.is_covered(x, y)).count()
    }
}
