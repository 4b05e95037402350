//! The values that say how an element appears, moves and draws the eye.

use std::sync::Arc;

use glam::DVec2;

use crate::base::symbol::Symbol;
use crate::value::{Record, Value};

/// The offset of `slide` without an argument: from below.
const DEFAULT_SLIDE: DVec2 = DVec2::new(0.0, -40.0);

/// How an element appears. Disappearing plays it backwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Effect {
    #[default]
    Fade,
    Draw,
    Grow,
    Write,
    /// Fades in from this offset, in pixels.
    Slide(DVec2),
    GrowFrom(Pivot),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pivot {
    /// In the coordinates of the element's parent, as the picture reads points.
    Parent(DVec2),
    /// In the coordinates of the stage, as a script reads points.
    Stage(DVec2),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Emphasis {
    #[default]
    Pulse,
    Flash,
    Circumscribe,
    Wiggle,
}

#[derive(Clone, Debug)]
pub enum Route {
    /// An arc that turns anticlockwise by this angle.
    Arc(f64),
    /// A function from both ends to the points between them.
    Waypoints(Value),
}

/// The result of `slide(…)`, `grow(…)` and `arc(…)`: a record whose only field is `name`.
pub fn create_tagged(name: &str, argument: Value) -> Value {
    Record::create_value(Arc::new([Symbol::new(name)]), vec![argument])
}

fn read_tagged(value: &Value) -> Option<(&str, &Value)> {
    match value {
        Value::Record(record) if let [name] = &record.names[..] => {
            Some((name.as_str(), &record.values[0]))
        }
        _ => None,
    }
}

impl Effect {
    pub fn from_value(value: &Value) -> Option<Self> {
        if let Value::Word(word) = value {
            return Some(match word.as_str() {
                "draw" => Self::Draw,
                "grow" => Self::Grow,
                "write" => Self::Write,
                "slide" => Self::Slide(DEFAULT_SLIDE),
                _ => Self::Fade,
            });
        }
        match read_tagged(value)? {
            ("slide", &Value::Vec2(offset)) if offset.is_finite() => Some(Self::Slide(offset)),
            ("grow", &Value::Vec2(point)) if point.is_finite() => {
                Some(Self::GrowFrom(Pivot::Parent(point)))
            }
            _ => None,
        }
    }
}

impl Emphasis {
    pub fn from_value(value: &Value) -> Self {
        match value {
            Value::Word(word) if word == "flash" => Self::Flash,
            Value::Word(word) if word == "circumscribe" => Self::Circumscribe,
            Value::Word(word) if word == "wiggle" => Self::Wiggle,
            _ => Self::Pulse,
        }
    }
}

impl Route {
    pub fn from_value(value: &Value) -> Option<Self> {
        match (value, read_tagged(value)) {
            (Value::Function(_) | Value::Builtin(_), _) => Some(Self::Waypoints(value.clone())),
            (_, Some(("arc", &Value::Number(angle)))) if angle.abs() < std::f64::consts::TAU => {
                Some(Self::Arc(angle))
            }
            _ => None,
        }
    }
}
