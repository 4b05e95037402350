//! Writes colours, gradients and blurs.

use std::fmt::{self, Write};
use std::sync::Arc;

use kurbo::{Affine, Rect};

use super::SvgWriter;
use super::attributes::{Numbers, OpacityAttribute, TransformAttribute};
use crate::graphics::display_list::{
    Blur, BlurKind, GLOW_GAIN, GradientGeometry, Item, Paint, PlacedGradient,
};
use crate::render::cpu::item_bounds;

impl SvgWriter {
    /// The attributes that set `name`, which is `fill` or `stroke`, to `paint`.
    pub(super) fn format_paint(
        &mut self,
        name: &str,
        paint: Option<&Paint>,
    ) -> Result<String, fmt::Error> {
        let (value, opacity) = match paint {
            None => ("none".into(), 1.0),
            Some(Paint::Solid(colour)) => (colour.with_alpha(1.0).to_hex(), colour.alpha()),
            Some(Paint::Gradient(placed, opacity)) => {
                if self.last_gradient.as_ref() != Some(placed) {
                    self.define_gradient(placed)?;
                }
                (format!("url(#g{})", self.gradient_count), *opacity)
            }
        };
        let opacity_name = if name == "fill" { "fill-opacity" } else { "stroke-opacity" };
        Ok(format!(" {name}=\"{value}\"{}", OpacityAttribute(opacity_name, opacity)))
    }

    fn define_gradient(&mut self, placed: &Arc<PlacedGradient>) -> fmt::Result {
        self.gradient_count += 1;
        self.last_gradient = Some(placed.clone());
        let GradientGeometry { transform, inner_radius } = placed.compute_geometry();
        let (tag, shape) = match inner_radius {
            None => ("linearGradient", r#"x1="0" y1="0" x2="1" y2="0""#),
            Some(_) => ("radialGradient", r#"cx="0" cy="0" r="1""#),
        };
        writeln!(
            self.definitions,
            "<{tag} id=\"g{}\" gradientUnits=\"userSpaceOnUse\" {shape} \
             gradientTransform=\"matrix({})\">",
            self.gradient_count,
            Numbers(&transform.as_coeffs()),
        )?;
        let start = inner_radius.unwrap_or(0.0);
        for stop in placed.gradient.to_srgb_stops() {
            writeln!(
                self.definitions,
                "<stop offset=\"{}\" stop-color=\"{}\"{}/>",
                Numbers(&[start + (1.0 - start) * f64::from(stop.offset)]),
                stop.colour.with_alpha(1.0).to_hex(),
                OpacityAttribute("stop-opacity", stop.colour.alpha()),
            )?;
        }
        writeln!(self.definitions, "</{tag}>")
    }

    pub(super) fn write_blur(&mut self, blur: &Arc<Blur>) -> fmt::Result {
        // A viewer allocates the whole filter region, so this omits what is far from the stage.
        let surroundings = Rect::from_center_size((0.0, 0.0), self.stage_size * 2.0);
        let bounds = item_bounds(&Item::Blur(blur.clone()), Affine::IDENTITY).unwrap_or_default();
        let region = bounds.intersect(surroundings) - blur.offset;
        if region.is_zero_area() {
            return Ok(());
        }
        self.filter_count += 1;
        let (id, out) = (self.filter_count, &mut self.definitions);
        write!(out, "<filter id=\"f{id}\" filterUnits=\"userSpaceOnUse\"")?;
        let sides = [region.x0, region.y0, region.width(), region.height()];
        for (name, length) in ["x", "y", "width", "height"].into_iter().zip(sides) {
            write!(out, " {name}=\"{}\"", Numbers(&[length]))?;
        }
        write!(
            out,
            " color-interpolation-filters=\"sRGB\"><feGaussianBlur stdDeviation=\"{}\"/>",
            Numbers(&[blur.std_deviation])
        )?;
        match blur.kind {
            BlurKind::Content => {}
            BlurKind::Shadow(colour) => {
                let [red, green, blue, alpha] = colour.0;
                write!(
                    out,
                    "<feColorMatrix values=\"0 0 0 0 {red} 0 0 0 0 {green} 0 0 0 0 {blue} \
                     0 0 0 {alpha} 0\"/>"
                )?;
            }
            BlurKind::Glow => write!(
                out,
                "<feComponentTransfer><feFuncA type=\"linear\" slope=\"{GLOW_GAIN}\"/>\
                 </feComponentTransfer>"
            )?,
        }
        writeln!(out, "</filter>")?;
        writeln!(
            self.body,
            "<g filter=\"url(#f{id})\"{}{}{}>",
            TransformAttribute(Affine::translate(blur.offset)),
            OpacityAttribute("opacity", blur.opacity),
            if blur.kind == BlurKind::Content { "" } else { " aria-hidden=\"true\"" },
        )?;
        self.write_items(&blur.items)?;
        writeln!(self.body, "</g>")
    }
}
