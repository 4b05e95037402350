//! One marker type for each [`PropertyType`](super::PropertyType), which selects the Rust type
//! that a [`PropertyKey`](super::PropertyKey) reads.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::base::affine::AffineTransformation;
use crate::base::colormap;
use crate::base::colour::Colour;
use crate::value::{Place, Value};

pub trait ValueType {
    type Output<'a>;

    /// Returns `None` unless `value` is in the form that the type coerces to.
    fn read(value: &Value) -> Option<Self::Output<'_>>;
}

/// The end of a line.
#[derive(Clone, Copy, Debug)]
pub enum EndpointValue {
    Point(DVec3),
    /// The outline of the element with this identity.
    Element(u64),
}

/// The position of a child in its cell of a layout.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlignmentValue {
    Anchor(DVec2),
    Baseline,
}

macro_rules! value_types {
    ($($($marker:ident),+ -> $output:ty = $arms:tt)*) => {
        $($(value_types!(@one $marker $output $arms);)+)*
    };
    (@one $marker:ident $output:ty { $($pattern:pat => $result:expr),+ }) => {
        pub enum $marker {}

        impl ValueType for $marker {
            type Output<'a> = $output;

            #[inline]
            #[allow(unreachable_patterns, reason = "some types accept every value")]
            fn read(value: &Value) -> Option<Self::Output<'_>> {
                match value {
                    $($pattern => Some($result),)+
                    _ => None,
                }
            }
        }
    };
}

value_types! {
    Number, Integer, Angle, Time, Weight -> f64 = { Value::Number(number) => *number }
    Point -> DVec3 = { Value::Vec2(point) => point.extend(0.0), Value::Vec3(point) => **point }
    Size, Anchor -> DVec2 = { Value::Vec2(size) => *size, Value::Vec3(size) => size.truncate() }
    Alignment -> AlignmentValue = {
        Value::Vec2(direction) => AlignmentValue::Anchor(*direction),
        Value::Word(_) => AlignmentValue::Baseline
    }
    Endpoint -> EndpointValue = {
        Value::Vec2(point) => EndpointValue::Point(point.extend(0.0)),
        Value::Vec3(point) => EndpointValue::Point(**point),
        Value::Node(identity) => EndpointValue::Element(*identity)
    }
    Element -> u64 = { Value::Node(identity) => *identity }
    Points, Dash -> &'a [Value] = { Value::List(items) => &items[..] }
    Range, AutoRange -> (f64, f64) = { Value::Range(start, end, _) => (*start, *end) }
    Affine -> AffineTransformation = { Value::Affine(transform) => **transform }
    Paint -> Colour = {
        Value::Colour(colour) => *colour,
        Value::Gradient(gradient) => gradient.mean_colour()
    }
    Thickness -> f64 = {
        Value::Number(width) => *width,
        Value::List(widths) => widths.iter().flat_map(Value::as_number).fold(0.0, f64::max)
    }
    Portion -> (f64, f64) = {
        Value::Number(end) => (0.0, *end),
        Value::Range(start, end, _) => (start.min(*end), start.max(*end))
    }
    Shadow -> super::Shadow = { Value::Record(record) => super::Shadow::from_record(record)? }
    Arrowheads, SizeLimit -> DVec2 = { Value::Vec2(sizes) => *sizes }
    Text -> &'a crate::value::text::Text = { Value::Text(text) => &**text }
    Bool -> bool = { Value::Bool(flag) => *flag }
    Options -> &'static str = { Value::Word(word) => word.as_str() }
    BoolOr -> &'static str = {
        Value::Word(word) => word.as_str(),
        Value::Bool(flag) => if *flag { "true" } else { "false" }
    }
    Colormap -> colormap::Colormap = { Value::Word(name) => colormap::Colormap::from_name(name.as_str())? }
    Machine -> crate::value::MachineId = { Value::Machine(id) => *id }
    Motion -> &'a Arc<crate::value::Motion> = { Value::Motion(motion) => motion }
    Variable -> &'a (Place, Value) = { Value::Place(variable) => &**variable }
    Elements, Function, Paints, Level, Effect, Route, Event, Ease, Repeat, Theme, Any -> &'a Value = { value => value }
}
