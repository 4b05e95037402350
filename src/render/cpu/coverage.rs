//! How much of each pixel a shape covers, from vello's sparse strips.

use kurbo::{Affine, PathEl, Rect};
use vello_common::geometry::RectU16;
use vello_common::peniko::Fill;
use vello_common::strip::visit_strip_fill_segments;
use vello_common::strip_generator::{StripGenerator, StripStorage};
use vello_cpu::Level;

use super::area::Area;
use super::polylines::{Polylines, TOLERANCE};
use super::stroke::{Stroker, dash_polylines};
use super::surface::LANES;
use crate::graphics::display_list::{Paint, Stroke};

/// A horizontal run, four pixels high.
pub struct Span {
    pub area: Area,
    /// Its start index in `Coverage::columns`, or `None` if it is fully covered.
    pub columns: Option<u32>,
}

#[derive(Default)]
pub struct Coverage {
    /// From the top down.
    spans: Vec<Span>,
    /// Four alphas each, with the top one in the low byte, and then padding for a whole chunk.
    pub columns: Vec<u32>,
}

impl Coverage {
    pub fn byte_size(&self) -> usize {
        size_of_val(&*self.spans) + size_of_val(&*self.columns)
    }

    /// The spans that reach into the rows of `area`.
    #[inline(always)]
    pub fn spans_in(&self, area: Area) -> &[Span] {
        let rest = &self.spans[self.spans.partition_point(|span| span.area.y1 <= area.y0)..];
        &rest[..rest.partition_point(|span| span.area.y0 < area.y1)]
    }
}

pub struct Rasteriser {
    generator: StripGenerator,
    strips: StripStorage,
    /// With this, a pixel is covered wholly or not at all.
    threshold: Option<u8>,
    lines: Polylines,
    dashes: Polylines,
    outline: Polylines,
    polygons: Polylines,
}

impl Rasteriser {
    pub fn new(width: u32, height: u32, level: Level, aliased: bool) -> Self {
        Self {
            generator: StripGenerator::new(width as u16, height as u16, level),
            strips: StripStorage::default(),
            threshold: aliased.then_some(128),
            lines: Polylines::default(),
            dashes: Polylines::default(),
            outline: Polylines::default(),
            polygons: Polylines::default(),
        }
    }

    fn view(&self) -> Rect {
        Rect::new(0.0, 0.0, self.generator.width().into(), self.generator.height().into())
    }

    /// The view, inflated to include paths whose stroke of `radius` pixels could enter it.
    fn inflated_view(&self, radius: f64) -> Rect {
        let margin = radius.min(1e4) + 2.0;
        self.view().inflate(margin, margin)
    }

    pub fn fill(&mut self, path: &[PathEl], transform: Affine) -> Coverage {
        self.trace_fill(path, transform);
        self.compute_coverage()
    }

    /// The polygons, in pixels, that were traced last.
    pub fn traced(&self) -> &Polylines {
        &self.polygons
    }

    pub fn trace_fill(&mut self, path: &[PathEl], transform: Affine) {
        self.lines.flatten(path, transform, self.view());
        self.polygons.transform_and_clip(&self.lines, transform, self.view());
    }

    /// Returns the stroke's paint, with its alpha scaled by the duty cycle if dashes are subpixel.
    pub fn trace_stroke(&mut self, path: &[PathEl], transform: Affine, stroke: &Stroke) -> Paint {
        let scale = max_scale(transform);
        let view = self.inflated_view(stroke.width * scale / 2.0);
        self.lines.flatten(path, transform, view);
        let (mut duty_cycle, mut dashed) = (1.0, false);
        if let Some(lengths) = stroke.dash_pattern() {
            let mut pattern = lengths.repeat(1 + lengths.len() % 2);
            // A dot needs a direction for its caps.
            for [dash, gap] in pattern.as_chunks_mut().0.iter_mut().filter(|pair| pair[0] == 0.0) {
                *dash = *gap * 1e-4;
                *gap -= *dash;
            }
            let period: f64 = pattern.iter().sum();
            dashed = period * scale >= 1.0
                && dash_polylines(&self.lines, &pattern, transform, view, &mut self.dashes);
            if !dashed && !stroke.has_dots() {
                duty_cycle = pattern.iter().step_by(2).sum::<f64>() / period;
            }
        }
        let lines = if dashed { &self.dashes } else { &self.lines };
        let round_caps = !dashed || stroke.has_dots();
        Stroker::new(stroke.width, TOLERANCE / scale).stroke(lines, round_caps, &mut self.outline);
        self.polygons.transform_and_clip(&self.outline, transform, self.view());
        stroke.paint.multiply_alpha(duty_cycle)
    }

    /// The coverage of what was traced last.
    pub fn compute_coverage(&mut self) -> Coverage {
        let path = self.polygons.iter().flat_map(|(points, _)| {
            let lines = points[1..].iter().map(|&point| PathEl::LineTo(point));
            [PathEl::MoveTo(points[0])].into_iter().chain(lines).chain([PathEl::ClosePath])
        });
        // Without smoothing, an edge through the middle of a pixel has to fall to one side.
        let bias = if self.threshold.is_some() { 1.0 / 32.0 } else { 0.0 };
        let bias = Affine::translate((bias, bias));
        let strips = &mut self.strips;
        strips.clear();
        self.generator.generate_filled_path(
            path,
            Fill::NonZero,
            bias,
            self.threshold,
            strips,
            None,
        );
        let area = |r: RectU16| Area::new(r.x0.into(), r.y0.into(), r.x1.into(), r.y1.into());
        let mut spans = Vec::with_capacity(strips.strips.len() * 3 / 2);
        visit_strip_fill_segments(
            &strips.strips,
            RectU16::new(
                0,
                0,
                self.generator.width().div_ceil(4),
                self.generator.height().div_ceil(4),
            ),
            &mut spans,
            |spans, edge| {
                spans.push(Span {
                    area: area(edge.pixel_rect()),
                    columns: Some(edge.alpha_idx / 4),
                });
            },
            |spans, inside| spans.push(Span { area: area(inside.pixel_rect()), columns: None }),
        );
        spans.retain(|span| !span.area.is_empty());
        let mut columns = vec![0; strips.alphas.len() / 4 + LANES];
        bytemuck::cast_slice_mut(&mut columns)[..strips.alphas.len()]
            .copy_from_slice(&strips.alphas);
        Coverage { spans, columns }
    }
}

/// The largest singular value of `transform`.
pub fn max_scale(transform: Affine) -> f64 {
    let [a, b, c, d, ..] = transform.as_coeffs();
    let length = |x: f64, y: f64| (x * x + y * y).sqrt();
    (length(a + d, b - c) + length(a - d, b + c)) / 2.0
}
