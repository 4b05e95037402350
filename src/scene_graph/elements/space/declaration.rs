//! The properties and the state of `space`, and the view that they give.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::graphics::text::TextBlock;
use crate::scene_graph::element::element;
use crate::scene_graph::elements::plot::Tick;
use crate::scene_graph::elements::projection::{SpaceView, ViewParameters};
use crate::scene_graph::node::Node;
use crate::schema::{Blending, ChildSpace, Font};

element! {
    /// A view in which children have 3D positions, and what is nearer hides what is farther.
    pub struct SpaceElem: "space" {
        /// How it is seen.
        projection: Options(&["isometric", "dimetric", "perspective"]) = isometric, keep_variants;
        /// With `right`, x runs down to the left and y down to the right. `left` exchanges them.
        handedness: Options(&["right", "left"]) = right, keep_variants;
        /// The pixels in one unit.
        unit: Number = 40.0;
        /// The view's turn about the z axis, from the usual one. At 135deg, x runs to the right.
        yaw: Angle = 0.0;
        /// How steeply it is seen from above: 30deg by default, or 35.26deg if isometric.
        pitch: Angle;
        /// The magnification about `target`, which changes neither perspective nor text sizes.
        zoom: Number = 1.0, non_negative;
        /// The point that is looked at. It appears at `at`, and the view turns about it.
        target: Point = (0.0, 0.0);
        /// The direction from which light comes. By default it is above and turns with the view.
        light: Point;
        /// Whether the viewer can turn it by dragging.
        orbit: Bool = false, blending(Blending::Switch);
        /// Whether axes are drawn, as they are if one has a range, a label or ticks. A record may hold those.
        axes: Any;
        /// The range of the x axis.
        x: Range;
        /// The range of the y axis.
        y: Range;
        /// The range of the z axis.
        z: Range;
        /// The name of the x axis.
        x_label: Text, translatable;
        /// The name of the y axis.
        y_label: Text, translatable;
        /// The name of the z axis.
        z_label: Text, translatable;
        /// The step between ticks, a list of them, or a map from numbers to labels.
        x_ticks: Any;
        /// The step between ticks, a list of them, or a map from numbers to labels.
        y_ticks: Any;
        /// The step between ticks, a list of them, or a map from numbers to labels.
        z_ticks: Any;
    }
    include: [Font];
    state: pub Axes;
    capabilities: { child_space: ChildSpace::Spatial, passes_style: true, aliases: &["threedaxes"] };
}

impl SpaceElem {
    pub fn get_view(node: &Node) -> SpaceView {
        let handedness = node.variants(Self::handedness).into_iter();
        SpaceView::new(ViewParameters {
            projections: node.variants(Self::projection),
            right_handedness: handedness.filter(|it| it.1 == "right").map(|it| it.0).sum(),
            angles: Self::get_angles(node),
            unit: node.get(Self::unit),
            zoom: node.get(Self::zoom).max(0.0),
            target: node.get(Self::target),
            light: node.get(Self::light),
        })
    }

    pub fn get_angles(node: &Node) -> DVec2 {
        DVec2::new(node.get(Self::yaw), node.get(Self::pitch).expect("`prepare` sets `pitch`"))
    }
}

pub struct Axes {
    /// The start and the tip of each arrow, and the point at which the three meet.
    pub ends: [[DVec3; 2]; 3],
    pub crossing: DVec3,
    pub ticks: [Vec<Tick>; 3],
    pub titles: Vec<Arc<TextBlock>>,
}
