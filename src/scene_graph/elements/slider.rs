//! `slider`: a track and a knob, under its label and its value.

use glam::DVec2;
use kurbo::Point;

use super::circle::CircleElem;
use super::rect::RectElem;
use super::text::TextElem;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::number_format::{
    count_decimals, format_number, format_scientific, needs_exponent,
};
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, InputControl, NumberRange, element};
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::{Anchored, Common, ElementKind, Font};
use crate::value::{Place, Value, text};

pub const ELEMENTS: &[ElementKind] = &[SliderElem::KIND];

element! {
    /// Lets the viewer set a number while the script runs on.
    pub struct SliderElem: "slider" {
        /// The `var` that it sets.
        value: Variable, required;
        /// The least and the greatest value.
        over: Range = (0.0..1.0);
        /// The step between values.
        by: Number;
        /// What it is called.
        label: Text, translatable;
        /// The width of its track and the height of its knob.
        size: Size = (320.0, 28.0);
    }
    include: [Font, Anchored];
    capabilities: { generates_children: true, passes_style: true, rejected_properties: &["drag"] };
}

const FONT_SIZE: f64 = 22.0;

/// Maps between a slider's values and x coordinates, with x = 0 at its middle.
struct Track {
    width: f64,
    from: f64,
    to: f64,
    by: Option<f64>,
}

impl Track {
    fn from_node(node: &Node) -> Self {
        let (from, to) = node.get(SliderElem::over);
        let by = node.get(SliderElem::by);
        Self { width: node.get(SliderElem::size).x.abs(), from, to, by }
    }

    fn value_at(&self, x: f64) -> f64 {
        let span = self.to - self.from;
        let along = (x / self.width.max(1e-9) + 0.5).clamp(0.0, 1.0) * span.abs();
        let Some(by) = self.by else { return self.from + along.copysign(span) };
        let steps = (along / by).round().min((span.abs() / by + 1e-9).floor());
        let value = self.from + (steps * by).copysign(span);
        // Three steps of 0.1 should equal the 0.3 that an author writes.
        format!("{value:.*}", self.count_decimals() + 6).parse().unwrap_or(value)
    }

    fn x_at(&self, value: f64) -> f64 {
        let along =
            if self.from == self.to { 0.0 } else { (value - self.from) / (self.to - self.from) };
        (along.clamp(0.0, 1.0) - 0.5) * self.width
    }

    /// The decimals of `by`, or else enough to resolve a hundredth of the range.
    fn count_decimals(&self) -> usize {
        match self.by {
            Some(by) => count_decimals(by).max(count_decimals(self.from)),
            None if self.from == self.to => count_decimals(self.from),
            None => (2.0 - libm::log10((self.to - self.from).abs())).ceil().max(0.0) as usize,
        }
    }

    /// Formats `value`, with a power of ten if the ends of the range need one.
    fn format_value(&self, value: f64, decimal_mark: &str) -> String {
        let magnitude = self.from.abs().max(self.to.abs());
        if value == 0.0 && needs_exponent(magnitude) {
            return "0".into();
        }
        if !needs_exponent(magnitude) {
            return format_number(value, Some(self.count_decimals()), decimal_mark);
        }
        let resolution = self.by.unwrap_or((self.to - self.from).abs() / 100.0);
        let decimals = libm::log10(value.abs()).floor() - libm::log10(resolution).floor();
        let decimals = if self.by.is_some() { 6.0 } else { decimals.clamp(0.0, 6.0) };
        format_scientific(value, decimals as usize, decimal_mark)
    }
}

struct SliderControl {
    place: Place,
    track: Track,
}

impl InputControl for SliderControl {
    fn place(&self) -> &Place {
        &self.place
    }

    fn value_at(&self, point: Point) -> Value {
        self.track.value_at(point.x).into()
    }

    fn number_range(&self) -> Option<NumberRange> {
        let Track { from, to, by, .. } = self.track;
        Some(NumberRange { from, to, step: by.unwrap_or((to - from).abs() / 100.0) })
    }

    fn snap(&self, number: f64) -> Option<Value> {
        // A unit width keeps the conversion exact for a track of any size.
        let track = Track { width: 1.0, ..self.track };
        Some(track.value_at(track.x_at(number)).into())
    }

    fn sample_values(&self, max_count: usize) -> Vec<Value> {
        let Track { from, to, by, .. } = self.track;
        let step = by.unwrap_or((to - from) / (max_count - 1) as f64);
        let values = (0..max_count).map(|index| from + index as f64 * step);
        values.take_while(|&value| value <= to).map(Value::from).collect()
    }
}

impl Element for SliderElem {
    fn input_control(&self, node: &Node) -> Option<Box<dyn InputControl>> {
        let (place, _) = node.get(Self::value)?;
        Some(Box::new(SliderControl { place: place.clone(), track: Track::from_node(node) }))
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (node, context) = (builder.node(id), builder.partial.frame);
        let (track, value) = (Track::from_node(node), get_bound_value(node)?);
        if track.by.is_some_and(|by| by <= 0.0) {
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, "`by` must be more than 0")
                .help("leave it out for a slider that takes every value");
            return Err(node.attach_property_span(Self::by, error));
        }
        let em = node.explicit(Font::font_size).unwrap_or(FONT_SIZE);
        let (width, knob) = (track.width, node.get(Self::size).y.abs());
        let (label, colour) = (node.explicit_value(Self::label).cloned(), node.fill());
        let (colour, foreground) =
            (colour.unwrap_or(context.theme().primary), context.foreground());
        let stroke = node.explicit(Common::stroke).unwrap_or(colour);
        let thickness = node.explicit(Common::thickness).unwrap_or(0.14 * knob);
        let heading = 1.4 * em;
        builder.node_mut(id).extent = Some(DVec2::new(width, knob + heading));

        let (x, y) = (track.x_at(value), -heading / 2.0);
        let at = |x: f64, y: f64| Common::at.with(DVec2::new(x, y));
        for (index, (end, fill)) in
            [(width / 2.0, foreground.multiply_alpha(0.18)), (x, colour)].into_iter().enumerate()
        {
            let bar = [
                at(-width / 2.0, y),
                Anchored::anchor.with(Value::word("left")),
                RectElem::size.with(DVec2::new(end + width / 2.0, 0.28 * knob)),
                RectElem::corner.with(0.14 * knob),
                Common::fill.with(fill),
                Common::stroke.with(Colour::TRANSPARENT),
            ];
            builder.add_part(RectElem::KIND, PartKey::Unnamed(index as u64), &bar)?;
        }
        let disc = [
            at(x, y),
            CircleElem::radius.with(0.43 * knob),
            Common::fill.with(if context.background().is_dark() {
                foreground
            } else {
                context.background()
            }),
            Common::stroke.with(stroke),
            Common::thickness.with(thickness),
        ];
        builder.add_part(CircleElem::KIND, PartKey::Unnamed(2), &disc)?;

        let decimal_mark = &context.program.languages[context.language].decimal_mark;
        let value_text = Value::text(track.format_value(value, decimal_mark));
        let texts = [(label, "left", -0.5, foreground), (Some(value_text), "right", 0.5, colour)];
        for (index, (content, anchor, side, fill)) in texts.into_iter().enumerate() {
            let Some(content) = content else { continue };
            let properties = [
                at(side * width, knob / 2.0 + 0.05 * em),
                Anchored::anchor.with(Value::word(anchor)),
                TextElem::content.with(content),
                Font::font_size.with(em),
                Common::fill.with(fill),
            ];
            builder.add_part(TextElem::KIND, PartKey::Unnamed(3 + index as u64), &properties)?;
        }
        Ok(())
    }
}

fn get_bound_value(node: &Node) -> Result<f64> {
    let bound = node.get(SliderElem::value).map_or(&Value::None, |(_, value)| value);
    match *bound {
        Value::Number(number) if !number.is_nan() => Ok(number),
        _ => {
            let error =
                format!("a slider sets a number, but this holds {}", text::format_brief(bound));
            let help = "name a `var` that holds a number, or a part of one, as in `point.x`";
            Err(node.attach_property_span(
                SliderElem::value,
                Diagnostic::error(DiagnosticCode::InvalidValue, error).help(help),
            ))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Track;

    #[test]
    fn tiny_and_huge_ranges_keep_their_digits() {
        let track = |to, by| Track { width: 100.0, from: 0.0, to, by };
        assert_eq!(track(1e-10, None).format_value(6.674e-11, "."), "6.7·10⁻¹¹");
        assert_eq!(track(1e24, Some(1e21)).format_value(6.02e23, ","), "6,02·10²³");
        assert_eq!(track(1e-18, Some(1e-19)).value_at(-20.0), 3e-19);
        assert_eq!(track(10.0, Some(1.0)).format_value(2.5, "."), "3");
    }
}
