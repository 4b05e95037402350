//! A plot's grid, axes and labels, laid out for its ranges and size as they are in this frame.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, BezPath, Rect, Vec2};

use super::area::PlotArea;
use super::polar;
use super::ticks::Tick;
use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Geometry, Item};
use crate::graphics::text::TextBlock;
use crate::scene_graph::element::InternalLabel;
use crate::scene_graph::elements::{open_stroke, text};
use crate::scene_graph::node::Weighted;
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle, is_finite};
use crate::scene_graph::transform::to_point;

/// In pixels: half a tick's length, an axis's extension past the box, and the gap to a label.
const TICK_HALF_LENGTH: f64 = 4.0;
const OVERSHOOT: f64 = 18.0;
const GAP: f64 = 8.0;
/// The height of digits with a small margin, in em.
const DIGIT_HEIGHT: f64 = 0.9;
/// The font size of an axis title, in em.
const TITLE_SCALE: f64 = 1.2;
/// The opacity of the ticks and grid lines between the powers of a log scale.
const MINOR_OPACITY: f64 = 0.45;
/// The WCAG contrast ratio between the grid and the background.
const GRID_CONTRAST: f32 = 1.33;

pub struct AxesStyle {
    pub has_axis_lines: bool,
    /// The value of the property.
    pub grid: &'static str,
    /// From 0, where the axes cross at the origin, to 1, where they lie at the lower and left edge.
    pub edge_weight: f64,
    pub axis_colour: Option<Colour>,
    pub grid_colour: Option<Colour>,
}

/// Lengths and positions are in the plot's own pixels.
pub struct Axes<'a> {
    /// The ticks of both axes, in each state of a step.
    ticks: Weighted<&'a [Vec<Tick>; 2]>,
    area: PlotArea,
    style: AxesStyle,
    low: DVec2,
    high: DVec2,
    /// Where the axes cross, within the box.
    crossing: DVec2,
    em: f64,
}

struct Label {
    block: Arc<TextBlock>,
    rect: Rect,
    /// The coordinate of its tick along the axis.
    position: f64,
    opacity: f64,
}

/// The faintest mix of `background` with `foreground` that has `GRID_CONTRAST`. A fixed ratio would
/// vanish on black, where equal steps of lightness are the smallest steps of luminance.
fn choose_grid_colour(background: Colour, foreground: Colour) -> Colour {
    let is_visible = |colour: &Colour| colour.compute_contrast(background) >= GRID_CONTRAST;
    let mut mixes = (13..100).map(|percent| background.mix(foreground, f64::from(percent) / 100.0));
    mixes.find(is_visible).unwrap_or(foreground)
}

/// The point with coordinate `along` on `axis` and `across` on the other axis.
fn point_on_axis(axis: usize, along: f64, across: f64) -> DVec2 {
    if axis == 0 { DVec2::new(along, across) } else { DVec2::new(across, along) }
}

/// Merges equal `(position, weight, item)` entries of a step's states, summing their weights.
pub fn merge_weights<T>(
    mut all: Vec<(f64, f64, T)>,
    is_same: impl Fn(&T, &T) -> bool,
) -> Vec<(f64, f64, T)> {
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.dedup_by(|next, previous| {
        let is_same = (next.0 - previous.0).abs() < 1e-6 && is_same(&next.2, &previous.2);
        previous.1 += if is_same { next.1 } else { 0.0 };
        is_same
    });
    // Rounded, so that an entry common to all states has the same weight in every frame.
    all.iter_mut().for_each(|each| each.1 = ((each.1 * 256.0).round() / 256.0).min(1.0));
    all.retain(|each| each.1 > 0.0);
    all
}

impl<'a> Axes<'a> {
    pub fn new(area: PlotArea, ticks: Weighted<&'a [Vec<Tick>; 2]>, style: AxesStyle) -> Self {
        let PlotArea { rect, font_size: em, .. } = area;
        let (low, high) = (DVec2::new(rect.x0, rect.y0), DVec2::new(rect.x1, rect.y1));
        let origin = DVec2::from([0, 1].map(|axis| area.to_pixels(axis, 0.0))).max(low).min(high);
        let crossing = origin.lerp(low, style.edge_weight);
        Self { ticks, area, style, low, high, crossing, em }
    }

    /// For each state, its weight and the ticks inside the box, with their positions.
    fn visible_ticks(&self, axis: usize) -> Vec<(f64, Vec<(f64, &'a Tick)>)> {
        let within = self.low[axis] - 1e-3..=self.high[axis] + 1e-3;
        let locate = |tick: &'a Tick| {
            let position = self.area.to_pixels(axis, tick.value);
            within.contains(&position).then_some((position, tick))
        };
        let states = self.ticks.iter();
        states
            .map(|&(weight, ticks)| (weight, ticks[axis].iter().filter_map(locate).collect()))
            .collect()
    }

    /// The tick labels of `axis`, without those that would overlap each other. They move clear of the
    /// other axis and of `occupied`, which holds the labels of the x axis when the y axis is laid out.
    fn lay_out_tick_labels(&self, axis: usize, occupied: &[Label]) -> Vec<Label> {
        let other = Rect::from_points(
            to_point(point_on_axis(axis, self.crossing[axis], self.low[1 - axis])),
            to_point(point_on_axis(axis, self.crossing[axis], self.high[1 - axis])),
        );
        let mut all = Vec::new();
        for (weight, ticks) in self.visible_ticks(axis) {
            let mut last: Option<Rect> = None;
            for (position, tick) in ticks {
                let Some(block) = &tick.label else { continue };
                let size = text::compute_block_size(block, self.em)
                    - DVec2::Y * (1.25 - DIGIT_HEIGHT) * self.em;
                let across = self.crossing[1 - axis] - GAP - size[1 - axis] / 2.0;
                let at = |along| {
                    Rect::from_center_size(
                        to_point(point_on_axis(axis, along, across)),
                        (size.x, size.y),
                    )
                };
                let mut rect = at(position);
                // Where the axes cross, one label serves both only if it is the same for both.
                let is_shared = |label: &Label| {
                    (label.position - self.crossing.x).abs() < 1e-3
                        && label.block.content == block.content
                };
                if (position - self.crossing.y).abs() < 1e-3 && occupied.iter().any(is_shared) {
                    continue;
                }
                if rect.inflate(2.0, 2.0).overlaps(other) {
                    // An x label moves to the left of the y axis, and a y label above the x axis.
                    let shift = [-GAP - size.x / 2.0, TICK_HALF_LENGTH + size.y / 2.0][axis];
                    rect = at(self.crossing[axis] + shift);
                }
                let pad = |rect: Rect| rect.inflate(0.15 * self.em, 0.0);
                let overlaps = occupied.iter().filter(|label| label.rect.overlaps(pad(rect)));
                let lift = overlaps.map(|label| label.rect.y1 + 0.5 - rect.y0).fold(0.0, f64::max);
                if lift < size.y / 2.0 {
                    rect = rect + Vec2::new(0.0, lift);
                }
                let padded = pad(rect);
                let mut others = last.iter().chain(occupied.iter().map(|label| &label.rect));
                if !others.any(|other| other.overlaps(padded)) {
                    last = Some(rect);
                    all.push((position, weight, (block, rect)));
                }
            }
        }
        let labels = merge_weights(all, |a, b| a.0 == b.0).into_iter();
        labels
            .map(|(position, opacity, (block, rect))| Label {
                block: block.clone(),
                rect,
                position,
                opacity,
            })
            .collect()
    }

    fn is_title_at_tip(&self, size: DVec2) -> bool {
        size.x < 3.0 * self.em
    }

    /// The box with room for its labels. It assumes tick labels of four digits, so that it stays
    /// the same while the ranges change.
    pub fn estimate_outer_rect(&self, titles: [Option<Arc<TextBlock>>; 2]) -> Rect {
        let (mut low, mut high) = (self.low, self.high);
        if self.style.has_axis_lines {
            low -= GAP + DVec2::new(2.4, DIGIT_HEIGHT) * self.em;
            high += OVERSHOOT;
        }
        for (axis, title) in titles.iter().enumerate() {
            let Some(block) = title else { continue };
            let size = text::compute_block_size(block, TITLE_SCALE * self.em);
            match self.is_title_at_tip(size) {
                true => high[axis] = self.high[axis] + OVERSHOOT + GAP + size[axis],
                false => low[1 - axis] -= GAP + size.y,
            }
        }
        Rect::from_points(to_point(low), to_point(high))
    }

    /// The transform of an axis title: a short one is at the tip, and a long one beside the axis.
    fn position_title(&self, axis: usize, size: DVec2, labels: &[Label]) -> Affine {
        if self.is_title_at_tip(size) {
            let along = self.high[axis] + OVERSHOOT + [GAP, GAP - 2.0][axis] + size[axis] / 2.0;
            return Affine::translate(
                to_point(point_on_axis(axis, along, self.crossing[1 - axis])).to_vec2(),
            );
        }
        let edges = labels.iter().map(|label| [label.rect.y0, label.rect.x0][axis]);
        let (low, high, crossing) = (self.low[axis], self.high[axis], self.crossing[axis]);
        let edge = edges.fold(self.crossing[1 - axis], f64::min);
        // Inside the box, the title lies at an end of the axis, clear of the other axis's labels.
        let (along, edge) = match edge > self.low[1 - axis] {
            true if high - crossing >= size.x + GAP => (high - size.x / 2.0, edge),
            true if crossing - low >= size.x + 3.0 * self.em => (low + size.x / 2.0, edge),
            _ => (low.midpoint(high), edge.min(self.low[1 - axis])),
        };
        let at = to_point(point_on_axis(axis, along, edge - GAP - size.y / 2.0));
        let rotation = if axis == 0 { [1.0, 0.0, 0.0, 1.0] } else { [0.0, 1.0, -1.0, 0.0] };
        Affine::new([rotation[0], rotation[1], rotation[2], rotation[3], at.x, at.y])
    }

    /// The tick labels and the `titles` of the axes.
    pub fn lay_out_labels(
        &self,
        budget: &mut Budget,
        titles: [Option<Arc<TextBlock>>; 2],
    ) -> Result<Vec<InternalLabel>> {
        let (mut all, mut labels) = (Vec::new(), Vec::new());
        for (axis, title) in titles.into_iter().enumerate() {
            if self.style.has_axis_lines {
                let tick_count: usize =
                    self.visible_ticks(axis).iter().map(|(_, ticks)| ticks.len()).sum();
                budget.charge(tick_count.saturating_mul(labels.len()))?;
                labels = self.lay_out_tick_labels(axis, &labels);
            }
            all.extend(labels.iter().map(|label| InternalLabel {
                block: label.block.clone(),
                transform: Affine::translate(label.rect.center().to_vec2()),
                font_size: self.em,
                opacity: 0.8 * label.opacity,
            }));
            if let Some(block) = title {
                let font_size = TITLE_SCALE * self.em;
                let transform =
                    self.position_title(axis, text::compute_block_size(&block, font_size), &labels);
                all.push(InternalLabel { block, transform, font_size, opacity: 1.0 });
            }
        }
        Ok(all)
    }

    fn paint_polar_grid(
        &self,
        painter: &mut Painter,
        transform: Affine,
        colour: Colour,
        effects: EffectState,
    ) {
        let mut paths = vec![(1.0, polar::build_spokes(&self.area))];
        for &(weight, [ticks, _]) in &self.ticks {
            let circles = polar::build_circles(&self.area, ticks);
            match paths.iter_mut().find(|(_, other)| *other == circles) {
                Some((total, _)) => *total += weight,
                None => paths.push((weight, circles)),
            }
        }
        let clip = (Geometry::Rect(self.area.rect, 0.0), painter.view * transform);
        if !is_finite(&clip.0, clip.1) {
            return;
        }
        painter.push(Item::BeginGroup { opacity: 1.0, clip: Some(clip) });
        for (weight, path) in paths {
            let effects = EffectState { opacity: effects.opacity * weight, ..effects };
            painter.paint_shape(
                Geometry::Path(Arc::new(path)),
                transform,
                ShapeStyle::stroked(colour, 1.0),
                effects,
            );
        }
        painter.push(Item::EndGroup);
    }

    /// Paints the grid, the ticks and the axis lines. `transform` maps to the stage.
    pub fn paint(&self, painter: &mut Painter, transform: Affine, effects: EffectState) {
        let context = painter.geometry.frame;
        let (foreground, &Self { low, high, crossing, .. }) = (context.foreground(), self);
        let segment = |from: DVec2, to: DVec2| {
            let mut path = BezPath::new();
            path.move_to(to_point(from));
            path.line_to(to_point(to));
            path
        };
        let positions = [0, 1].map(|axis| {
            let ticks = self.visible_ticks(axis).into_iter();
            let each = ticks.flat_map(|(weight, ticks)| {
                let get_weight =
                    move |tick: &Tick| if tick.is_minor { weight * MINOR_OPACITY } else { weight };
                ticks.into_iter().map(move |(at, tick)| (at, get_weight(tick), ()))
            });
            merge_weights(each.collect(), |_, _| true)
        });
        let grid_colour = self
            .style
            .grid_colour
            .unwrap_or_else(|| choose_grid_colour(context.background(), foreground));
        let axis_colour =
            self.style.axis_colour.unwrap_or(context.background().mix(foreground, 0.7));
        if self.style.grid == "polar" {
            self.paint_polar_grid(painter, transform, grid_colour, effects);
        }
        let mut paint_lines = |axis: usize, from: f64, to: f64, paint: ShapeStyle| {
            for &(position, weight, ()) in &positions[axis] {
                let line_geometry = Geometry::Path(Arc::new(segment(
                    point_on_axis(axis, position, from),
                    point_on_axis(axis, position, to),
                )));
                painter.paint_shape(
                    line_geometry,
                    transform,
                    paint.clone(),
                    EffectState { opacity: effects.opacity * weight, ..effects },
                );
            }
        };
        for axis in (0..2).filter(|_| self.style.grid == "true") {
            paint_lines(axis, low[1 - axis], high[1 - axis], ShapeStyle::stroked(grid_colour, 1.0));
        }
        let axes = (0..2).filter(|_| self.style.has_axis_lines);
        for axis in axes.clone() {
            let across = crossing[1 - axis];
            paint_lines(
                axis,
                across - TICK_HALF_LENGTH,
                across + TICK_HALF_LENGTH,
                ShapeStyle::stroked(axis_colour, 1.5),
            );
        }
        for axis in axes {
            let ends = [low[axis], high[axis] + OVERSHOOT]
                .map(|end| point_on_axis(axis, end, crossing[1 - axis]));
            let (start, end) = self.area.scales[axis].range();
            let paint = ShapeStyle::stroked(axis_colour, 1.5);
            open_stroke::stroke_path(
                painter,
                &segment(ends[0], ends[1]),
                transform,
                paint,
                start < end,
                effects,
            );
        }
    }
}

/// A halo in the background colour keeps a label readable where a curve crosses it.
pub fn paint_labels(
    painter: &mut Painter,
    labels: Vec<InternalLabel>,
    pixel_transform: Affine,
    effects: EffectState,
) -> Result<()> {
    let context = painter.geometry.frame;
    let plot_opacity = effects.fallback_opacity();
    for InternalLabel { block, transform, font_size, opacity } in labels {
        let effects = EffectState { opacity: plot_opacity * opacity, ..EffectState::NONE };
        let paint = ShapeStyle {
            fill: Some(context.foreground().into()),
            ..ShapeStyle::stroked(context.background(), font_size / 5.0)
        };
        let text_painter =
            text::TextPainter { transform: pixel_transform * transform, font_size, paint, effects };
        text_painter.paint_block(painter, block, |_, _| 1.0)?;
    }
    Ok(())
}
