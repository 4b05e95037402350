//! The interface between the scene graph and its elements: the [`element!`] declaration and the
//! [`Element`] trait.

use std::sync::Arc;

use glam::{DVec2, DVec3, DVec4};
use kurbo::{Affine, Point};

use super::FrameContext;
use super::build::Builder;
use super::geometry::GeometryContext;
use super::local_geometry::LocalGeometry;
use super::node::{Node, NodeId};
use super::paint::{ChildPainting, EffectState, Painter, ShapeStyle};
use super::transform::WorldTransform;
use super::tree::SceneTree;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::ticks::Ticks;
use crate::graphics::display_list::Geometry;
use crate::graphics::text::TextBlock;
use crate::schema::DefaultPaint;
use crate::value::{Place, Value};

/// Declares an element: a unit struct, which must implement [`Element`], with the constant `KIND`
/// and one typed key for each property. The doc comments are what the editor and the reference show.
///
/// ```text
/// pub const ELEMENTS: &[ElementKind] = &[StarElem::KIND];
///
/// element! {
///     /// A star.
///     pub struct StarElem: "star" {
///         /// Its outer radius.
///         radius: Number = 50.0, non_negative;
///     }
///     include: [Anchored];
///     state: Outline;
///     capabilities: { default_paint: DefaultPaint::Outlined };
/// }
/// ```
///
/// Properties have the syntax of [`properties!`](crate::schema::properties), which also declares
/// the shared groups for `include`. A property named like a common one overrides it. `state` names
/// the type of the key `STATE`, and `capabilities` sets fields of
/// [`Capabilities`](crate::schema::Capabilities). These three clauses are optional.
macro_rules! element {
    (
        $(#[doc = $doc:literal])+
        $visibility:vis struct $element:ident: $name:literal $properties:tt
        $(include: [$($group:ty),+];)?
        $(state: $state_visibility:vis $state:ty;)?
        $(capabilities: { $($capability:ident: $value:expr),+ $(,)? };)?
    ) => {
        $crate::schema::properties! {
            $(#[doc = $doc])+
            $visibility struct $element $properties
        }

        impl $element {
            pub const KIND: $crate::schema::ElementKind = {
                static ELEMENT: &dyn $crate::scene_graph::element::Element = &$element;
                static SCHEMA: $crate::schema::ElementSchema = $crate::schema::ElementSchema::new(
                    $name,
                    concat!($($doc),+),
                    &[$element::PROPERTIES $($(, <$group>::PROPERTIES)+)?],
                    $crate::schema::Capabilities {
                        $($($capability: $value,)+)?
                        ..$crate::schema::Capabilities::NONE
                    },
                    &ELEMENT,
                );
                $crate::schema::ElementKind(&SCHEMA)
            };

            $(
                $state_visibility const STATE: $crate::scene_graph::node::StateKey<$state> =
                    $crate::scene_graph::node::StateKey(std::marker::PhantomData);
            )?
        }
    };
}

pub(crate) use element;

/// The behaviour of one kind of element. The defaults suit a plain shape, and a container that has
/// a box if it sets its `extent`.
///
/// `prepare`, `expand` and `arrange` run while the tree of one state is built. The other methods
/// also run on interpolated trees, so they must not assume that a value is one the author wrote.
pub trait Element: Sync {
    /// Sets the paint that the author has neither given nor inherited, before `default_paint` applies.
    fn set_default_style(&self, _: &mut Node, _: FrameContext) {}

    /// Sets defaults of the text `descendant`, which lies in node `id` or in its groups and layouts.
    fn style_text(&self, _: &mut SceneTree, _id: NodeId, _descendant: NodeId, _: FrameContext) {}

    /// Sets computed defaults, before the script's tweens start from them.
    fn prepare(&self, _: &mut Node, _: FrameContext) {}

    /// Runs once the properties are final, before the author's children. Validates properties,
    /// calls the author's functions, sets the private state, and adds parts, which are then
    /// interpolated, animated and inspected like any element.
    fn expand(&self, _: &mut Builder, _: NodeId) -> Result<()> {
        Ok(())
    }

    /// Runs after the children are built, and positions them by setting their `layout_offset`.
    fn arrange(&self, _: &mut Builder, _: NodeId) -> Result<()> {
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        Ok(node.extent.map_or(LocalGeometry::None, |size| {
            LocalGeometry::from_pixel_rect(node.anchored_rect(size))
        }))
    }

    /// Its geometry with room for the labels that lie outside it.
    fn outer_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        geometry.local_geometry(id)
    }

    /// The coordinate system of the children, given the element's `own`. In a box, its origin is
    /// the centre.
    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        let node = &geometry.tree[id];
        Ok(node.extent.map_or(own, |size| own.with_pixel_units(node.anchored_rect(size).center())))
    }

    /// The shape that clips the children, and its transform to the stage.
    fn clip(&self, _: &mut GeometryContext, _: NodeId) -> Result<Option<(Geometry, Affine)>> {
        Ok(None)
    }

    /// Paints the content below the children.
    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let node = &painter.geometry.tree[id];
        if node.kind.capabilities.default_paint != DefaultPaint::None
            && let Some((shape, transform)) = painter.geometry.stage_shape(id)?
        {
            painter.paint_shape(shape, transform, ShapeStyle::from_node(node), effects);
        }
        Ok(())
    }

    fn paint_children(&self, _: &mut Painter, _: NodeId, _: EffectState) -> Result<ChildPainting> {
        Ok(ChildPainting::Default)
    }

    /// Paints the content above the children, outside their clip.
    fn paint_above(&self, _: &mut Painter, _: NodeId, _: EffectState) -> Result<()> {
        Ok(())
    }

    /// What `canal check` warns of while the node is visible.
    fn find_warning(&self, _: &mut GeometryContext, _: NodeId) -> Result<Option<Diagnostic>> {
        Ok(None)
    }

    /// The corners of the faces of its [`LocalGeometry::Solid`] that face `eye`, which is in its own
    /// units. It paints one item for each, in this order.
    fn visible_faces(&self, _: &Node, _eye: DVec4) -> Vec<[DVec3; 4]> {
        Vec::new()
    }

    /// For a space, how near to the eye `descendant` is at `pointer`, where `view` is its view.
    fn measure_descendant_depth(
        &self,
        _: &mut GeometryContext,
        _descendant: NodeId,
        _view: Affine,
        _pointer: kurbo::Point,
    ) -> Result<Option<f64>> {
        Ok(None)
    }

    /// Its yaw and pitch, if the viewer can turn it by dragging.
    fn orbit_angles(&self, _: &Node) -> Option<DVec2> {
        None
    }

    /// The text that it paints without a part, for `canal check`.
    fn internal_labels(&self, _: &mut GeometryContext, _: NodeId) -> Result<Vec<InternalLabel>> {
        Ok(Vec::new())
    }

    /// The fields that it adds to the output of `canal inspect`.
    fn inspect(
        &self,
        _: &mut GeometryContext,
        _: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        Ok(Vec::new())
    }

    /// What a plot's `auto` range must include, if that is not its geometry. `x_range` is given
    /// when y is fitted.
    fn data_extent(
        &self,
        _: &mut Builder,
        _: NodeId,
        _x_range: Option<(f64, f64)>,
    ) -> Result<Option<DataExtent>> {
        Ok(None)
    }

    /// `Some` if its plot's axes belong at the edge, with the positions and labels of any x ticks.
    fn edge_axis_labels<'a>(&self, _: &'a Node) -> Option<&'a [(Value, Value)]> {
        None
    }

    /// Its symbol in a legend, about the origin, if that is not a line or a dot.
    fn legend_symbol(&self, _: &Node, _font_size: f64) -> Option<(Geometry, ShapeStyle)> {
        None
    }

    /// The control, if a viewer sets a variable with this element.
    fn input_control(&self, _: &Node) -> Option<Box<dyn InputControl>> {
        None
    }

    /// The tip of its pointer on the stage. Called only if the element has `is_annotation`.
    fn locate_pointer(&self, _: &mut GeometryContext, _: NodeId) -> Result<Option<Point>> {
        Ok(None)
    }

    /// The past positions that it needs as its state. Called only if the element has `has_trail`.
    fn request_trail(&self, _: &Node) -> Option<TrailRequest> {
        None
    }

    /// The magnification of the view. Called only if the element has `is_camera`.
    fn zoom(&self, _: &Node) -> f64 {
        1.0
    }
}

impl Node {
    #[inline]
    pub fn element(&self) -> &'static dyn Element {
        let implementation: &dyn std::any::Any = self.kind.0.implementation;
        *implementation.downcast_ref::<&dyn Element>().expect("`element!` stores a `&dyn Element`")
    }
}

/// Text that an element paints itself.
pub struct InternalLabel {
    pub block: Arc<TextBlock>,
    /// From the block's centre to the element's own pixels.
    pub transform: Affine,
    pub font_size: f64,
    pub opacity: f64,
}

pub struct TrailRequest {
    /// The identity of the element to follow.
    pub target: u64,
    pub duration: Ticks,
}

pub struct DataExtent {
    /// In local units.
    pub points: Vec<DVec3>,
    /// For x and y, whether the range needs no margin around them.
    pub is_tight: [bool; 2],
}

pub enum InspectedField {
    Count(usize),
    /// In stage coordinates.
    Points(Vec<Point>),
}

#[derive(Clone, Copy)]
pub struct NumberRange {
    pub from: f64,
    pub to: f64,
    pub step: f64,
}

/// How an interactive element sets its variable.
pub trait InputControl: Send + Sync {
    fn place(&self) -> &Place;

    /// The value for a pointer at `point`, in the pixels of the element's content transform.
    fn value_at(&self, point: Point) -> Value;

    /// The range and step, if the control sets a number.
    fn number_range(&self) -> Option<NumberRange> {
        None
    }

    /// The nearest value to `number` that such a control can take.
    fn snap(&self, _number: f64) -> Option<Value> {
        None
    }

    /// At most `max_count` values that the viewer can set. The exporter tries each to find the
    /// files that a scene can read.
    fn sample_values(&self, max_count: usize) -> Vec<Value>;
}

element! {
    /// The root of a scene tree, which has no name in the language.
    pub struct RootElem: "stage" {}
}

impl Element for RootElem {}
