//! `camera`.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::ElementKind;

pub const ELEMENTS: &[ElementKind] = &[CameraElem::KIND];

element! {
    /// What the stage shows: `at` is its centre, and `rotate` turns it.
    pub struct CameraElem: "camera" {
        /// How much it enlarges.
        zoom: Number = 1.0;
    }
    capabilities: {
        is_camera: true,
        rejected_properties: &[
            "opacity", "layer", "fill", "stroke", "thickness", "dash", "drawn", "click", "drag",
            "shadow", "glow", "blur", "fixed", "fit", "max_size",
        ],
    };
}

impl Element for CameraElem {
    fn zoom(&self, node: &Node) -> f64 {
        node.get(Self::zoom)
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = builder.node(id);
        if node.get(Self::zoom) > 0.0 {
            return Ok(());
        }
        let error = Diagnostic::error(DiagnosticCode::InvalidValue, "`zoom` must be more than 0")
            .help("0.5 shows twice as much, and 2 half");
        Err(node.attach_property_span(Self::zoom, error))
    }
}
