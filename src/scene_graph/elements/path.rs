//! `path`.

use kurbo::BezPath;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::morph::{self, morph_paths};
use crate::graphics::path_ops::estimate_arc_cost;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::schema::{DefaultPaint, ElementKind, OpenOutline};

pub const ELEMENTS: &[ElementKind] = &[PathElem::KIND];

element! {
    /// Any outline.
    pub struct PathElem: "path" {
        /// SVG path data, with y up.
        d: Text, required, keep_variants;
    }
    include: [OpenOutline];
    capabilities: { default_paint: DefaultPaint::Outlined };
}

impl Element for PathElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let (mut blended, mut total) = (BezPath::new(), 0.0);
        for (weight, data) in node.variants(Self::d).into_iter().filter(|(weight, _)| *weight > 0.0)
        {
            let data = data.source(0);
            geometry.budget.charge(data.len() * 4)?;
            geometry.budget.reserve(estimate_arc_cost(data))?;
            let path =
                BezPath::from_svg(data).map_err(|message| message.to_string()).and_then(|path| {
                    match path.is_finite() {
                        true => Ok(path),
                        false => Err("a number in it is too large".into()),
                    }
                });
            let path = path.map_err(|message| {
                let error = Diagnostic::error(
                    DiagnosticCode::InvalidValue,
                    format!("this is not SVG path data: {}", message.to_lowercase()),
                );
                node.attach_property_span(
                    Self::d,
                    error.help("start with `M`, as in \"M 0 0 L 100 0 L 50 80 Z\""),
                )
            })?;
            if total > 0.0 {
                geometry
                    .budget
                    .reserve(morph::estimate_cost(&blended) + morph::estimate_cost(&path))?;
            }
            total += weight;
            blended =
                if total == weight { path } else { morph_paths(&blended, &path, weight / total) };
        }
        Ok(LocalGeometry::from_path(blended))
    }
}
