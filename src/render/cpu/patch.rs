//! An accumulation-buffer rasterizer for small shapes.
//!
//! Each edge adds coverage deltas between consecutive rows, and the rows are then summed.
//! Unlike sparse strips this sorts nothing, which is most of the cost of a small shape.

use kurbo::Point;

use super::area::Area;
use super::polylines::Polylines;
use super::surface::{LANES, Surface, coverage_to_weight, lanes, max, min, over, scale};

#[derive(Clone, Copy)]
pub enum Channel {
    Fill,
    Stroke,
}

type Floats = [f32; LANES];

#[derive(Default)]
pub struct Patch {
    area: Area,
    /// For each `Channel`, the coverage of each pixel minus that of the one above. The pixels are
    /// stored in columns that are one chunk wide, each with two rows of padding.
    deltas: [Vec<Floats>; 2],
}

impl Patch {
    pub fn reset(&mut self, area: Area) {
        self.area = area;
        for deltas in &mut self.deltas {
            deltas.clear();
            deltas.resize((area.width() / LANES + 1) * (area.height() + 2), [0.0; LANES]);
        }
    }

    #[inline(always)]
    pub fn add(&mut self, channel: Channel, polygons: &Polylines) {
        let area = self.area;
        let within = |coordinate: f64, low, high| {
            min(max((coordinate - f64::from(low)) as f32, 0.0), (high - low) as f32)
        };
        let inside = |p: &Point| (within(p.x, area.x0, area.x1), within(p.y, area.y0, area.y1));
        for (points, _) in polygons.iter() {
            let mut from = inside(&points[points.len() - 1]);
            for point in points {
                let to = inside(point);
                add_edge(&mut self.deltas[channel as usize], area.height() + 2, from, to);
                from = to;
            }
        }
    }

    #[inline(always)]
    pub fn paint(&self, fill: u32, stroke: u32) -> Surface {
        let (mut surface, height) = (Surface::transparent(self.area), self.area.height());
        for column in 0..self.area.width().div_ceil(LANES) {
            let (mut filled, mut stroked) = ([0.0; LANES], [0.0; LANES]);
            for row in 0..height {
                let index = column * (height + 2) + row;
                let (fill_deltas, stroke_deltas) = (self.deltas[0][index], self.deltas[1][index]);
                filled = lanes!(lane => filled[lane] + fill_deltas[lane]);
                stroked = lanes!(lane => stroked[lane] + stroke_deltas[lane]);
                let pixels = lanes!(lane => {
                    let under = scale(fill, coverage_to_weight(filled[lane].abs()));
                    over(scale(stroke, coverage_to_weight(stroked[lane].abs())), under)
                });
                surface.set_chunk(column * LANES, row, pixels);
            }
        }
        surface
    }
}

/// Adds the area below an edge, with the sign of its direction. Its ends lie inside the patch.
#[inline(always)]
fn add_edge(deltas: &mut [Floats], rows: usize, from: (f32, f32), to: (f32, f32)) {
    let (left, right) = (min(from.0, to.0), max(from.0, to.0));
    if right - left < 1e-4 {
        return;
    }
    let slope = (to.1 - from.1) / (to.0 - from.0);
    let (lowest, highest) = (min(from.1, to.1), max(from.1, to.1));
    let y_at = |x: f32| min(max(from.1 + (x - from.0) * slope, lowest), highest);
    for column in left as u16 as usize / LANES..right as u16 as usize / LANES + 1 {
        let x = |lane: i32| min(max(((column * LANES) as i32 + lane) as f32, left), right);
        let starts: Floats = lanes!(lane => x(lane as i32));
        let ends: Floats = lanes!(lane => x(lane as i32 + 1));
        let widths: Floats = lanes!(lane => (ends[lane] - starts[lane]).copysign(to.0 - from.0));
        let tops: Floats = lanes!(lane => min(y_at(starts[lane]), y_at(ends[lane])));
        let rises: Floats = lanes!(lane => max(y_at(starts[lane]), y_at(ends[lane])) - tops[lane]);
        let halves: Floats = lanes!(lane => 0.5 / max(rises[lane], 1e-9));
        let (one_end, other_end) = (y_at(x(0)), y_at(x(LANES as i32)));
        let first = min(one_end, other_end) as u16 as usize;
        let last = max(one_end, other_end) as u16 as usize + 1;
        // The area between the edge and the bottom of each row; `delta` is its second difference.
        let (mut area, mut cover, mut row_bottom) = ([0.0; LANES], [0.0; LANES], first as f32);
        for delta in &mut deltas[column * rows + first..column * rows + last + 1] {
            row_bottom += 1.0;
            let new_area: Floats = lanes!(lane => {
                let depth = max(row_bottom - tops[lane], 0.0);
                let overlap = min(depth, rises[lane]);
                overlap * overlap * halves[lane] + (depth - overlap)
            });
            let new_cover: Floats = lanes!(lane => new_area[lane] - area[lane]);
            *delta = lanes!(lane => delta[lane] + (new_cover[lane] - cover[lane]) * widths[lane]);
            (area, cover) = (new_area, new_cover);
        }
    }
}
