//! `angle_mark`.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Point, Vec2};

use super::arc::build_unit_arc;
use super::label::{add_stroke_label, compute_label_clearance, measure_label};
use super::target::TargetLocator;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::WorldTransform;
use crate::schema::{Common, DefaultPaint, ElementKind, Endpoint, Font, OpenOutline};

pub const ELEMENTS: &[ElementKind] = &[AngleMarkElem::KIND];

element! {
    /// An arc in an angle, or a square in a right angle. Its child is `label`.
    pub struct AngleMarkElem: "angle_mark" {
        /// Where the two arms meet: a point, or an element's centre.
        vertex: Endpoint = (0.0, 0.0), position, keep_variants;
        /// A point on the first arm.
        from: Endpoint, required, position, keep_variants;
        /// A point on the second arm.
        to: Endpoint, required, position, keep_variants;
        /// The radius of the arc, in pixels even inside a plot.
        radius: Number = 40.0, non_negative;
        /// The text in the angle.
        label: Text, content, translatable;
        /// Whether it marks the anticlockwise turn from `from` to `to`, and not the smaller angle.
        anticlockwise: Bool = false;
    }
    include: [Font, OpenOutline];
    capabilities: {
        default_paint: DefaultPaint::Outlined,
        generates_children: true,
        is_annotation: true,
        aliases: &["angle", "rightangle"],
    };
}

/// The largest cosine of a right angle, about 0.1° off, which allows for rounded coordinates.
const MAX_RIGHT_ANGLE_COSINE: f64 = 0.002;
/// The side of the square, as a fraction of `radius`.
const SQUARE_SIDE: f64 = 0.6;
const SECTOR_OPACITY: f64 = 0.16;

/// In the mark's pixels.
struct Sector {
    vertex: Point,
    start: f64,
    sweep: f64,
    radius: f64,
    is_square: bool,
}

fn get_direction(angle: f64) -> Vec2 {
    let (sin, cos) = libm::sincos(angle);
    Vec2::new(cos, sin)
}

impl Sector {
    /// `None` if an arm has no length.
    fn compute(geometry: &mut GeometryContext, id: NodeId) -> Result<Option<Self>> {
        let node = &geometry.tree[id];
        let locator = TargetLocator::new(geometry, id)?;
        let (Some(vertex), Some(from), Some(to)) = (
            locator.locate(geometry, node.variants(AngleMarkElem::vertex))?,
            locator.locate(geometry, node.variants(AngleMarkElem::from))?,
            locator.locate(geometry, node.variants(AngleMarkElem::to))?,
        ) else {
            return Ok(None);
        };
        let (first, second) = ((from - vertex).normalize(), (to - vertex).normalize());
        // A plot or a space distorts angles, so points are compared in their own units.
        let cosine = match [
            node.try_get(AngleMarkElem::vertex),
            node.get(AngleMarkElem::from),
            node.get(AngleMarkElem::to),
        ] {
            [Some(Endpoint::Point(vertex)), Some(Endpoint::Point(a)), Some(Endpoint::Point(b))] => {
                (a - vertex).normalize_or_zero().dot((b - vertex).normalize_or_zero())
            }
            _ => first.dot(second),
        };
        let mut sweep = libm::atan2(first.cross(second), first.dot(second));
        // A straight angle is marked anticlockwise, whatever the sign of its rounding error.
        if sweep < 1e-9 - PI || sweep < -1e-9 && node.get(AngleMarkElem::anticlockwise) {
            sweep += TAU;
        }
        Ok(sweep.is_finite().then(|| Self {
            vertex,
            start: libm::atan2(first.y, first.x),
            sweep,
            radius: node.get(AngleMarkElem::radius).max(0.0),
            is_square: cosine.abs() <= MAX_RIGHT_ANGLE_COSINE && sweep < PI,
        }))
    }

    fn get_square_sides(&self) -> [Vec2; 2] {
        [self.start, self.start + self.sweep]
            .map(|it| get_direction(it) * SQUARE_SIDE * self.radius)
    }

    fn build_outline(&self) -> BezPath {
        let Self { vertex, radius, .. } = *self;
        if !self.is_square {
            let transform = Affine::translate(vertex.to_vec2()) * Affine::scale(radius);
            return transform * build_unit_arc(self.start, self.sweep);
        }
        let [a, b] = self.get_square_sides();
        let corners = [vertex + a + b, vertex + b].map(PathEl::LineTo);
        [PathEl::MoveTo(vertex + a)].into_iter().chain(corners).collect()
    }

    /// On the bisector, and far enough along it to fit between the arms of a narrow angle.
    fn position_label(&self, node: &Node) -> Point {
        let bisector = get_direction(self.start + self.sweep / 2.0);
        let [a, b] = self.get_square_sides();
        let radius = if self.is_square { (a + b).length() } else { self.radius };
        let nearest = radius + compute_label_clearance(node, bisector);
        // Glyphs fill about this fraction of their box.
        let half_width = 0.7 * compute_label_clearance(node, bisector.turn_90());
        let fitting = half_width / libm::sin(self.sweep.abs().min(PI) / 2.0);
        self.vertex + bisector * fitting.min(2.0 * nearest).max(nearest)
    }
}

impl Element for AngleMarkElem {
    fn set_default_style(&self, node: &mut Node, context: FrameContext) {
        if node.fill().is_none() {
            node.set_default(Common::stroke, context.theme().primary);
        }
        if let Some(stroke) = node.stroke() {
            node.set_default(Common::fill, stroke.multiply_alpha(SECTOR_OPACITY));
        }
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        add_stroke_label(builder, id, Self::label.id())
    }

    fn arrange(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        measure_label(builder, id)
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        Ok(Sector::compute(geometry, id)?.map_or_default(|sector| {
            LocalGeometry::PixelShape(Geometry::Path(Arc::new(sector.build_outline())))
        }))
    }

    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        // `local_geometry` detects a cycle of targets, which a step can contain.
        if let LocalGeometry::None = geometry.local_geometry(id)? {
            return Ok(own);
        }
        let sector = Sector::compute(geometry, id)?;
        Ok(own.with_pixel_units(sector.map_or_default(|it| it.position_label(&geometry.tree[id]))))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let Some(sector) = Sector::compute(&mut painter.geometry, id)? else { return Ok(()) };
        let transform = painter.geometry.world_transform(id)?.pixel_transform;
        let style = ShapeStyle::from_node(&painter.geometry.tree[id]);
        let outline = sector.build_outline();
        if let Some(fill) = style.fill.clone().filter(|_| !outline.is_empty()) {
            let mut area = outline.clone();
            area.line_to(sector.vertex);
            area.close_path();
            let effects = EffectState { opacity: effects.fallback_opacity(), ..EffectState::NONE };
            let area = Geometry::Path(Arc::new(area));
            painter.paint_shape(area, transform, ShapeStyle::filled(fill), effects);
        }
        let style = ShapeStyle { fill: None, ..style };
        painter.paint_shape(Geometry::Path(Arc::new(outline)), transform, style, effects);
        Ok(())
    }

    /// Without a sector, the label has no position.
    fn paint_children(
        &self,
        painter: &mut Painter,
        id: NodeId,
        _: EffectState,
    ) -> Result<ChildPainting> {
        Ok(match painter.geometry.local_geometry(id)? {
            LocalGeometry::None => ChildPainting::Custom,
            _ => ChildPainting::Default,
        })
    }

    fn find_warning(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Option<Diagnostic>> {
        let node = &geometry.tree[id];
        let is_in_units = geometry.content_transform(node.parent)?.units.is_some();
        let is_tiny = (1e-9..3.0).contains(&node.get(Self::radius));
        Ok((is_in_units && is_tiny).then(|| {
            Diagnostic::warning(DiagnosticCode::InvalidValue, "this `radius` is too small to see")
                .at(node.property_span(Self::radius))
                .help("it is in pixels even here, so try `radius: 40`")
        }))
    }
}
