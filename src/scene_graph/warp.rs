//! `warp`: a group's function, which maps every point of its descendants.
//!
//! Transforms stay affine. A warp is applied afterwards: to display items, and to the results of
//! the queries that an element outside the group makes.

use std::marker::PhantomData;

use kurbo::{Affine, BezPath, ParamCurve, PathEl, PathSeg, Point, Vec2};

use super::geometry::GeometryContext;
use super::node::{NodeId, StateKey, Weighted};
use super::transform::{invert, to_point, to_vector};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::graphics::display_list::Geometry;
use crate::graphics::path_ops::measure_segment;
use crate::graphics::path_ops::subpaths;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::SnapshotHost;

/// In stage pixels: the spacing of the first samples, and how far a chord may stray from its curve.
const SAMPLE_SPACING: f64 = 16.0;
const TOLERANCE: f64 = 0.15;
/// The most first samples of one segment, and how often the interval between two is halved.
const MAX_SAMPLES: f64 = 256.0;
const MAX_DEPTH: u32 = 10;
/// In stage pixels: an interval that is longer than this at `MAX_DEPTH` spans a discontinuity.
const MAX_JUMP: f64 = 8.0;

pub const WARP_STATE: StateKey<WarpState> = StateKey(PhantomData);

/// A group's warp in one state of the timeline.
pub struct WarpState {
    /// Several during a tween. The identity has the weight that they leave.
    pub functions: Weighted<Value>,
    /// The variables that the functions read.
    pub slots: Vec<Value>,
    pub span: Span,
}

/// The weighted sum of a group's functions, as a map of the stage.
pub struct Warp<'a> {
    program: &'a Program,
    terms: Vec<(f64, &'a Value, SnapshotHost<'a>, Span)>,
    to_stage: Affine,
    from_stage: Affine,
    /// Beyond this distance from the centre of the stage, the tolerance grows.
    stage_radius: f64,
}

/// A parameter of a segment, and the image of its point if the warp is defined there.
type Sample = (f64, Option<Point>);

impl<'a> Warp<'a> {
    /// The warp of node `id`, if it has one, for points to which `view` has been applied.
    pub fn new(
        geometry: &mut GeometryContext<'a>,
        id: NodeId,
        view: Affine,
    ) -> Result<Option<Self>> {
        let (frame, mut terms) = (geometry.frame, Vec::new());
        for (state_weight, state) in geometry.tree[id].states(WARP_STATE) {
            terms.extend(state.functions.iter().map(|(weight, function)| {
                let host = SnapshotHost::new(&state.slots, frame.time.seconds());
                (state_weight * weight, function, host, state.span)
            }));
        }
        terms.retain(|term| term.0 != 0.0);
        if terms.is_empty() {
            return Ok(None);
        }
        let to_stage = view * geometry.content_transform(id)?.matrix();
        let (program, stage_radius) = (frame.program, frame.program.stage.size.length());
        Ok(invert(to_stage).map(|from_stage| Self {
            program,
            terms,
            to_stage,
            from_stage,
            stage_radius,
        }))
    }

    /// `None` where a function is undefined.
    pub fn map_point(&mut self, point: Point, budget: &mut Budget) -> Result<Option<Point>> {
        let local = to_vector(self.from_stage * point);
        let mut sum = local;
        for (weight, function, host, span) in &mut self.terms {
            budget.charge(40)?;
            let image = Evaluator::new(self.program, host, budget).call(function, &[local.into()]);
            match image.map_err(|error| error.at(*span))? {
                Value::None => return Ok(None),
                image => {
                    let image = image.as_vec3().map_err(|error| {
                        error.at(*span).help("`warp` maps a point to a point: `p => (p.x, -p.y)`")
                    })?;
                    sum += (image.truncate() - local) * *weight;
                }
            }
        }
        Ok(Some(self.to_stage * to_point(sum)).filter(|point| point.to_vec2().hypot2() < 1e30))
    }

    /// The affine map that agrees with the warp at `origin` and at its translations by `sides`.
    pub fn fit_affine(
        &mut self,
        origin: Point,
        sides: [Vec2; 2],
        budget: &mut Budget,
    ) -> Result<Option<Affine>> {
        let corners = [origin, origin + sides[0], origin + sides[1]];
        let mut images = corners;
        for corner in &mut images {
            let Some(image) = self.map_point(*corner, budget)? else { return Ok(None) };
            *corner = image;
        }
        let [from, to] = [corners, images].map(|[origin, first, second]| {
            let (x, y) = (first - origin, second - origin);
            Affine::new([x.x, x.y, y.x, y.y, origin.x, origin.y])
        });
        Ok(Some(to * from.inverse())
            .filter(|affine| affine.is_finite() && invert(*affine).is_some()))
    }

    /// The image of `path` as polylines, which are broken where the warp is undefined or jumps.
    pub fn map_path(&mut self, path: &BezPath, budget: &mut Budget) -> Result<BezPath> {
        let mut image = BezPath::new();
        for subpath in subpaths(path) {
            let Some(start) = subpath[0].end_point() else { continue };
            let (first_index, mut point) = (image.elements().len(), self.map_point(start, budget)?);
            image.extend(point.map(PathEl::MoveTo));
            for segment in kurbo::segments(subpath.iter().copied()) {
                let min_count = if matches!(segment, PathSeg::Line(_)) { 1.0 } else { 2.0 };
                let count = (measure_segment(segment, 1.0) / SAMPLE_SPACING)
                    .ceil()
                    .max(min_count)
                    .min(MAX_SAMPLES);
                let mut from = (0.0, point);
                for t in (1..=count as u32).map(|index| f64::from(index) / count) {
                    point = self.map_point(segment.eval(t), budget)?;
                    self.subdivide(&segment, [from, (t, point)], 0, &mut image, budget)?;
                    from = (t, point);
                }
            }
            let elements = &image.elements()[first_index..];
            let is_unbroken =
                elements.iter().filter(|it| matches!(it, PathEl::MoveTo(_))).count() == 1;
            if is_unbroken && point.is_some() && subpath.last() == Some(&PathEl::ClosePath) {
                image.close_path();
            }
        }
        Ok(image)
    }

    /// Extends `image` from the first sample to the second.
    fn subdivide(
        &mut self,
        segment: &PathSeg,
        [from, to]: [Sample; 2],
        depth: u32,
        image: &mut BezPath,
        budget: &mut Budget,
    ) -> Result<()> {
        if depth == MAX_DEPTH {
            image.extend(to.1.map(|end| match from.1 {
                Some(start) if start.distance(end) <= MAX_JUMP => PathEl::LineTo(end),
                _ => PathEl::MoveTo(end),
            }));
            return Ok(());
        }
        let t = from.0.midpoint(to.0);
        let middle = (t, self.map_point(segment.eval(t), budget)?);
        match (from.1, middle.1, to.1) {
            (None, None, None) => return Ok(()),
            (Some(start), Some(middle), Some(end)) => {
                let distance_off_stage = (middle.to_vec2().length() - self.stage_radius).max(0.0);
                if start.midpoint(end).distance(middle) <= TOLERANCE + 0.01 * distance_off_stage {
                    image.extend([middle, end].map(PathEl::LineTo));
                    return Ok(());
                }
            }
            _ => {}
        }
        self.subdivide(segment, [from, middle], depth + 1, image, budget)?;
        self.subdivide(segment, [middle, to], depth + 1, image, budget)
    }
}

impl<'a> GeometryContext<'a> {
    /// The warps around node `id`, innermost first, without those that are also around the reader.
    fn find_warps(&mut self, id: NodeId) -> Result<Vec<Warp<'a>>> {
        let (tree, reader, mut warps) = (self.tree, self.cache.reader, Vec::new());
        for group in tree.ancestors(id).skip(1).take_while(|&it| tree.has_warp && !tree[it].is_open)
        {
            self.budget.charge(2)?;
            if let Some(warp) = Warp::new(self, group, Affine::IDENTITY)? {
                if tree.ancestors(reader).skip(1).any(|ancestor| ancestor == group) {
                    break;
                }
                warps.push(warp);
            }
        }
        Ok(warps)
    }

    /// Where the stage point `point` of node `id` is shown.
    pub fn warp_point(&mut self, id: NodeId, mut point: Point) -> Result<Point> {
        for mut warp in self.find_warps(id)? {
            point = warp.map_point(point, self.budget)?.unwrap_or(point);
        }
        Ok(point)
    }

    /// Like [`Self::stage_shape`], after the warps around the node.
    pub fn compute_warped_shape(&mut self, id: NodeId) -> Result<Option<(Geometry, Affine)>> {
        let Some((mut shape, transform)) = self.stage_shape(id)? else { return Ok(None) };
        for mut warp in self.find_warps(id)? {
            let Some(from_stage) = invert(transform) else { break };
            let path = warp.map_path(&(transform * shape.to_path()), self.budget)?;
            shape = Geometry::Path((from_stage * path).into());
        }
        Ok(Some((shape, transform)))
    }
}
