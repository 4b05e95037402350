//! Paints a batch of markers by copying one of a few prerendered stamps to each position.

use kurbo::Affine;

use super::area::Area;
use super::surface::{FULL_WEIGHT, Surface, lanes, pack_colour, scale};
use crate::graphics::markers::MarkerBatch;

/// A marker is positioned in this many steps per pixel.
const SUBPIXEL_STEPS: i32 = 4;
/// Markers are grouped by strips of this many rows, so that a band visits only its own.
const STRIP_ROWS: i32 = 32;
/// Larger markers are painted as separate shapes.
pub const MAX_STAMP_SIDE: f64 = 96.0;

#[derive(Clone, Copy)]
struct Placement {
    offset: [i16; 2],
    stamp_index: u16,
    fill: u32,
}

/// A marker near the origin, at one subpixel position.
struct Stamp {
    /// If the markers' fills differ, the fill in white, to be tinted.
    mask: Option<Surface>,
    /// What all markers share, painted over `mask`.
    pixels: Option<Surface>,
}

pub struct StampedMarkers {
    stamps: Vec<Stamp>,
    /// The area of each stamp, which starts at the origin.
    stamp_area: Area,
    /// From the top of the frame, the markers that touch each strip, in painting order.
    strips: Vec<Vec<Placement>>,
}

impl StampedMarkers {
    /// `render` paints the marker into an area, under a transform, with a packed fill and with or
    /// without its outline.
    pub fn new(
        batch: &MarkerBatch,
        transform: Affine,
        visible: Area,
        mut render: impl FnMut(Area, Affine, u32, bool) -> Surface,
    ) -> Self {
        let linear = transform.with_translation(Default::default());
        let own_area = Area::enclosing(
            linear.transform_rect_bbox(batch.compute_marker_bounds()).inflate(0.5, 0.5),
        );
        let stamp_area = own_area.translated((-own_area.x0, -own_area.y0));
        let shared_fill = (batch.fills.len() == 1).then(|| pack_colour(batch.fills[0]));
        let create_stamp = |index: i32| {
            // The centre of each step, from -0.5 to 0.5.
            let [x, y] = [index % SUBPIXEL_STEPS, index / SUBPIXEL_STEPS]
                .map(|step| (f64::from(step) + 0.5) / f64::from(SUBPIXEL_STEPS) - 0.5);
            let shift = (x - f64::from(own_area.x0), y - f64::from(own_area.y0));
            let transform = linear.then_translate(shift.into());
            let has_shared_pixels = shared_fill.is_some() || batch.stroke.is_some();
            Stamp {
                mask: shared_fill.is_none().then(|| render(stamp_area, transform, u32::MAX, false)),
                pixels: has_shared_pixels
                    .then(|| render(stamp_area, transform, shared_fill.unwrap_or(0), true)),
            }
        };
        let stamps = (0..SUBPIXEL_STEPS * SUBPIXEL_STEPS).map(create_stamp).collect();

        let mut strips = vec![Vec::new(); (visible.y1 / STRIP_ROWS + 1) as usize];
        // The bias makes visible coordinates positive, so that a cast rounds them down.
        const BIAS: i32 = 256;
        let to_steps = transform
            .then_translate((f64::from(BIAS) + 0.5, f64::from(BIAS) + 0.5).into())
            .then_scale(SUBPIXEL_STEPS.into());
        for (index, &position) in batch.positions.iter().enumerate() {
            let steps = to_steps * position;
            let (x, y) = (steps.x as i32, steps.y as i32);
            let offset =
                [x / SUBPIXEL_STEPS - BIAS + own_area.x0, y / SUBPIXEL_STEPS - BIAS + own_area.y0];
            let area = stamp_area.translated(offset.into()).intersect(visible);
            if area.is_empty() {
                continue;
            }
            let placement = Placement {
                offset: offset.map(|coordinate| coordinate as i16),
                stamp_index: (y % SUBPIXEL_STEPS * SUBPIXEL_STEPS + x % SUBPIXEL_STEPS) as u16,
                fill: shared_fill.unwrap_or_else(|| pack_colour(batch.fills[index])),
            };
            for strip in area.y0 / STRIP_ROWS..=(area.y1 - 1) / STRIP_ROWS {
                strips[strip as usize].push(placement);
            }
        }
        Self { stamps, stamp_area, strips }
    }

    pub fn byte_size(&self) -> usize {
        self.strips.iter().map(|strip| size_of_val(&**strip)).sum()
    }

    #[inline(always)]
    pub fn paint(&self, surface: &mut Surface, area: Area) {
        let strips = (0..).zip(&self.strips).skip((area.y0 / STRIP_ROWS) as usize);
        for (index, strip) in strips.take_while(|(index, _)| index * STRIP_ROWS < area.y1) {
            let rows = Area { y0: index * STRIP_ROWS, y1: (index + 1) * STRIP_ROWS, ..area };
            let rows = rows.intersect(area);
            for &Placement { offset, stamp_index, fill } in strip {
                let (offset, stamp) =
                    (offset.map(i32::from), &self.stamps[usize::from(stamp_index)]);
                let part = self.stamp_area.translated(offset.into()).intersect(rows);
                if part.is_empty() {
                    continue;
                }
                if let Some(mask) = &stamp.mask {
                    surface.blend(
                        part,
                        #[inline(always)]
                        |x, y| {
                            let white = mask.chunk(x - offset[0], y - offset[1]);
                            lanes!(lane => scale(fill, (white[lane] >> 24) + (white[lane] >> 31)))
                        },
                    );
                }
                if let Some(pixels) = &stamp.pixels {
                    surface.composite(part, pixels, offset.into(), FULL_WEIGHT);
                }
            }
        }
    }
}
