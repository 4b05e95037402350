//! Formats the values of SVG attributes.

use std::fmt::{self, Display, Formatter, Write};

use kurbo::{Affine, BezPath, PathEl};

pub struct Numbers<'a>(pub &'a [f64]);

impl Display for Numbers<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, number)| {
            let short = if number.abs() < 1e-12 { 0.0 } else { number.clamp(-1e30, 1e30) as f32 };
            write!(f, "{}{short}", if index == 0 { "" } else { " " })
        })
    }
}

pub struct TransformAttribute(pub Affine);

impl Display for TransformAttribute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, " transform=\"matrix({})\"", Numbers(&self.0.as_coeffs()))
    }
}

pub struct PathData<'a>(pub &'a BezPath);

impl Display for PathData<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(" d=\"")?;
        self.0.iter().try_for_each(|element| match element {
            PathEl::MoveTo(a) => write!(f, "M{}", Numbers(&[a.x, a.y])),
            PathEl::LineTo(a) => write!(f, "L{}", Numbers(&[a.x, a.y])),
            PathEl::QuadTo(a, b) => write!(f, "Q{}", Numbers(&[a.x, a.y, b.x, b.y])),
            PathEl::CurveTo(a, b, c) => write!(f, "C{}", Numbers(&[a.x, a.y, b.x, b.y, c.x, c.y])),
            PathEl::ClosePath => f.write_char('Z'),
        })?;
        f.write_char('"')
    }
}

pub struct OpacityAttribute(pub &'static str, pub f32);

impl Display for OpacityAttribute {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.1 < 1.0 { write!(f, " {}=\"{:.3}\"", self.0, self.1) } else { Ok(()) }
    }
}
