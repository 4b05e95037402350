//! `vector_field`.

use glam::{DVec2, DVec3};

use super::field::{
    FieldKind, FieldRanges, Region, choose_reference_magnitude, get_magnitude_colour, read_spacing,
};
use super::line::{ArrowElem, Endpoints};
use super::plot::PlotElem;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::hash;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{DataExtent, Element, element};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::spatial::require_space_for_z;
use crate::schema::{ChildSpace, Common, ElementKind};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[VectorFieldElem::KIND];

/// In pixels.
const DEFAULT_SPACING: f64 = 42.0;
/// In a space, the default number of intervals along the longest range.
const DEFAULT_INTERVALS: f64 = 4.0;
const MAX_ARROWS: f64 = 50_000.0;
/// As fractions of the spacing: the lengths for a magnitude near 0, and for the reference magnitude.
const MIN_LENGTH: f64 = 0.4;
const MAX_LENGTH: f64 = 0.88;

element! {
    /// A grid of arrows, whose colour and length grow with the vector's magnitude.
    pub struct VectorFieldElem: "vector_field" {
        /// A function of a point that gives a vector. In a space, both are 3D.
        vector: Function, required, parameters("p");
        /// The distance between arrows, in units. From 8 up, if fewer than 4 would fit, in pixels.
        spacing: Number;
        /// The colours of the magnitudes. `stroke` gives all arrows one colour instead.
        colormap: Colormap;
        /// In a space, the range that it covers in height; by default the space's.
        z: Range;
    }
    include: [FieldRanges];
    capabilities: {
        child_space: ChildSpace::Transparent,
        generates_children: true,
        passes_style: true,
        rejected_properties: &["fill"],
        aliases: &["quiver", "arrowvectorfield", "vectorfield"],
    };
}

/// Where the arrows stand.
struct Lattice {
    /// The coordinates along each axis, each with an index that is stable between states.
    coordinates: [Vec<(i64, f64)>; 3],
    /// In pixels, or in a space in its units.
    spacing: f64,
}

fn check_arrow_count(count: f64) -> Result<()> {
    if count <= MAX_ARROWS {
        return Ok(());
    }
    let message = format!("this passes the limit of {MAX_ARROWS} arrows");
    Err(Diagnostic::error(DiagnosticCode::Limit, message).help("increase `spacing`"))
}

impl Lattice {
    /// At the multiples of `spacing` within `ranges`, or in the middle of a range that has none.
    fn in_units(ranges: [(f64, f64); 3], spacing: f64, unit: f64) -> Result<Self> {
        let indices = ranges.map(|(start, end)| {
            ((start.min(end) / spacing - 1e-9).ceil(), (start.max(end) / spacing + 1e-9).floor())
        });
        check_arrow_count(
            indices.iter().map(|(first, last)| (last - first + 1.0).max(1.0)).product(),
        )?;
        let coordinates = [0, 1, 2].map(|axis| match indices[axis] {
            (first, last) if first > last => vec![(0, ranges[axis].0.midpoint(ranges[axis].1))],
            (first, last) => {
                (first as i64..=last as i64).map(|i| (i, i as f64 * spacing)).collect()
            }
        });
        Ok(Self { coordinates, spacing: spacing * unit })
    }

    /// At the centres of cells of about `spacing` pixels.
    fn in_pixels(region: &Region, spacing: f64) -> Result<Self> {
        let counts = (region.size / spacing).round().max(DVec2::ONE);
        check_arrow_count(counts.element_product())?;
        let [xs, ys] = [0, 1].map(|axis| {
            let centre =
                |index: i64| region.scales[axis].to_value((index as f64 + 0.5) / counts[axis]);
            (0..counts[axis] as i64).map(|index| (index, centre(index))).collect()
        });
        Ok(Self {
            coordinates: [xs, ys, vec![(0, 0.0)]],
            spacing: (region.size / counts).min_element(),
        })
    }

    fn new(builder: &Builder, id: NodeId, region: &Region) -> Result<Self> {
        let (tree, node) = (&builder.partial.tree, builder.node(id));
        let spacing = read_spacing(node, VectorFieldElem::spacing)?;
        let [x, y] = region.scales.map(|scale| scale.range());
        if tree.enclosing_space(id).is_some() {
            let z = node.get(VectorFieldElem::z).unwrap_or(Region::get_space_range(tree, id, "z"));
            let longest =
                [x, y, z].iter().map(|(start, end)| (end - start).abs()).fold(0.0, f64::max);
            let unit = region.measure_unit(DVec3::ZERO).abs().max_element();
            let spacing =
                spacing.map(|it| if region.is_pixel_spacing(it) { it / unit } else { it });
            return Self::in_units([x, y, z], spacing.unwrap_or(longest / DEFAULT_INTERVALS), 1.0);
        }
        match spacing {
            Some(spacing) if !region.is_pixel_spacing(spacing) => {
                let unit = region.measure_unit(DVec3::ZERO).abs().min_element();
                Self::in_units([x, y, (0.0, 0.0)], spacing, unit)
            }
            _ => Self::in_pixels(region, spacing.unwrap_or(DEFAULT_SPACING)),
        }
    }
}

impl Element for VectorFieldElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (tree, context) = (&builder.partial.tree, builder.partial.frame);
        if tree[id].has(Self::z) {
            require_space_for_z(tree, id, Self::z.info)?;
        }
        if PlotElem::defer_until_fitted(tree, id) {
            return Ok(());
        }
        let is_spatial = tree.enclosing_space(id).is_some();
        let region = Region::from_node(&mut builder.partial.geometry(builder.budget), id)?;
        let Lattice { coordinates: [xs, ys, zs], spacing } = Lattice::new(builder, id, &region)
            .map_err(|error| builder.node(id).attach_property_span(Self::spacing, error))?;
        let kind = if is_spatial { FieldKind::Vector3 } else { FieldKind::Vector2 };
        let mut samples = Vec::new();
        kind.sample(builder, id, Self::vector, |field| {
            for (k, z) in zs {
                for &(j, y) in &ys {
                    for &(i, x) in &xs {
                        let (key, point) = ([i, j, k], DVec3::new(x, y, z));
                        samples.extend(field(point)?.map(|vector| (key, point, vector.truncate())));
                    }
                }
            }
            Ok(())
        })?;
        let reference =
            choose_reference_magnitude(samples.iter().map(|(.., vector)| vector.length()));
        let node = builder.node(id);
        let (colormap, is_plain) = (node.get(Self::colormap), node.has(Common::stroke));
        for (key, point, vector) in samples {
            let unit = if is_spatial { DVec3::ONE } else { region.measure_unit(point).extend(1.0) };
            let fraction = (vector.length() / reference).min(1.0);
            // A vector within rounding error of 0 has no direction.
            let Some(direction) =
                (vector / reference * unit).try_normalize().filter(|_| fraction > 1e-9)
            else {
                continue;
            };
            let half =
                direction * spacing * (MIN_LENGTH + (MAX_LENGTH - MIN_LENGTH) * fraction) / 2.0;
            let [from, to] = [-half, half].map(|offset| match is_spatial {
                true => Value::from(point + offset),
                false => {
                    let centre = DVec2::from(
                        [0, 1].map(|axis| region.scales[axis].to_fraction(point[axis])),
                    );
                    region.to_point(centre + offset.truncate() / region.size).truncate().into()
                }
            });
            let mut properties = vec![Endpoints::from.with(from), Endpoints::to.with(to)];
            if colormap.is_some() || !is_plain {
                properties
                    .push(Common::stroke.with(get_magnitude_colour(colormap, fraction, context)));
            }
            let key = key.into_iter().fold(0, |all, index| hash::combine(all, index as u64));
            builder.add_part(ArrowElem::KIND, PartKey::Unnamed(key), &properties)?;
        }
        Ok(())
    }

    fn data_extent(
        &self,
        builder: &mut Builder,
        id: NodeId,
        x_range: Option<(f64, f64)>,
    ) -> Result<Option<DataExtent>> {
        Ok(Some(FieldRanges::get_extent(builder.node(id), x_range)))
    }
}
