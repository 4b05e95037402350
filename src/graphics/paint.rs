//! What fills a shape, a stroke, a text or the background.
//!
//! Code that depends on the variant matches without a wildcard, so that the compiler reports it
//! when a variant is added.

use std::sync::Arc;

use kurbo::{Affine, Rect, Vec2};

use crate::base::colour::Colour;
use crate::base::gradient::Gradient;

/// A gradient of lower curvature is drawn as a linear one.
const MIN_CURVATURE: f64 = 0.005;

#[derive(Clone, Debug, PartialEq)]
pub enum Paint {
    Solid(Colour),
    /// A gradient, and the factor on its alpha.
    Gradient(Arc<PlacedGradient>, f32),
}

/// A gradient that spans a box.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedGradient {
    pub gradient: Arc<Gradient>,
    /// It is empty only until the scene graph's painter has set it to the element's box.
    pub bounds: Rect,
    /// From the coordinates of `bounds` to those of the item, before the item's own transform.
    pub transform: Affine,
}

/// A gradient's shape in the terms of SVG and PDF. The end colours extend beyond offsets 0 and 1.
pub struct GradientGeometry {
    /// From gradient space to the coordinates of the item.
    pub transform: Affine,
    /// If `None`, the offset is x. Otherwise it runs from this distance from the origin to 1.
    pub inner_radius: Option<f64>,
}

impl PlacedGradient {
    pub fn compute_geometry(&self) -> GradientGeometry {
        let (half_size, curvature) = (self.bounds.size() / 2.0, self.gradient.curvature);
        let from_unit_box = self
            .transform
            .pre_translate(self.bounds.center().to_vec2())
            .pre_scale_non_uniform(half_size.width, half_size.height);
        let (sin, cos) = libm::sincos(self.gradient.angle);
        let direction = Vec2::new(cos * half_size.width, sin * half_size.height).normalize();
        // The two extreme corners of the box have the end colours.
        let half_length = direction.x.abs() + direction.y.abs();
        if curvature < MIN_CURVATURE {
            let (axis, start) = (direction * 2.0 * half_length, direction * -half_length);
            let axes = Affine::new([axis.x, axis.y, -axis.y, axis.x, start.x, start.y]);
            return GradientGeometry { transform: from_unit_box * axes, inner_radius: None };
        }
        let linear_length = half_length * (1.0 - curvature);
        let distance = linear_length / curvature;
        let radius = distance + linear_length + curvature;
        GradientGeometry {
            transform: from_unit_box.pre_translate(direction * -distance).pre_scale(radius),
            inner_radius: Some((distance - linear_length) / radius),
        }
    }
}

impl From<Colour> for Paint {
    fn from(colour: Colour) -> Self {
        Self::Solid(colour)
    }
}

impl From<PlacedGradient> for Paint {
    fn from(gradient: PlacedGradient) -> Self {
        Self::Gradient(Arc::new(gradient), 1.0)
    }
}

impl Paint {
    pub const TRANSPARENT: Self = Self::Solid(Colour::TRANSPARENT);

    /// `gradient` across `bounds`, which are in the coordinates of the item.
    pub fn from_gradient(gradient: Arc<Gradient>, bounds: Rect) -> Self {
        PlacedGradient { gradient, bounds, transform: Affine::IDENTITY }.into()
    }

    /// The colour, or the mean colour of a gradient.
    #[inline]
    pub fn to_colour(&self) -> Colour {
        match self {
            Self::Solid(colour) => *colour,
            Self::Gradient(placed, opacity) => {
                placed.gradient.mean_colour().multiply_alpha((*opacity).into())
            }
        }
    }

    /// The paint of a glyph whose own colour is `colour`, in a text with this paint. A glyph in a
    /// gradient's mean colour is one that fades by itself, and so keeps the gradient.
    #[inline]
    pub fn resolve_glyph_paint(&self, colour: Option<Colour>) -> Self {
        match (self, colour) {
            (_, None) => self.clone(),
            (Self::Gradient(placed, _), Some(colour))
                if placed.gradient.is_represented_by(colour) =>
            {
                self.multiply_alpha(colour.alpha().into())
            }
            (Self::Solid(_) | Self::Gradient(..), Some(colour)) => {
                colour.multiply_alpha(self.max_alpha().into()).into()
            }
        }
    }

    /// The paint for geometry to which `transform` has been applied.
    pub fn apply_transform(&self, transform: Affine) -> Self {
        match self {
            Self::Solid(_) => self.clone(),
            Self::Gradient(placed, opacity) => {
                let transform = transform * placed.transform;
                Self::Gradient(
                    Arc::new(PlacedGradient { transform, ..(**placed).clone() }),
                    *opacity,
                )
            }
        }
    }

    /// Multiplies the alpha by `opacity`.
    #[inline]
    pub fn multiply_alpha(&self, opacity: f64) -> Self {
        match self {
            Self::Solid(colour) => Self::Solid(colour.multiply_alpha(opacity)),
            Self::Gradient(placed, own) => {
                Self::Gradient(placed.clone(), own * opacity.clamp(0.0, 1.0) as f32)
            }
        }
    }

    /// The paint at fraction `u` of the way to `other`.
    pub fn mix(&self, other: &Self, u: f64) -> Self {
        let (from, to) = match (self, other) {
            (Self::Solid(from), Self::Solid(to)) => return Self::Solid(from.mix(*to, u)),
            (Self::Gradient(from, _), Self::Gradient(to, _)) => (from, to),
            (Self::Gradient(only, _), Self::Solid(_))
            | (Self::Solid(_), Self::Gradient(only, _)) => (only, only),
        };
        let gradient =
            Gradient::blend(&[(1.0 - u, &self.to_gradient()), (u, &other.to_gradient())]);
        let [start, end] = [from, to].map(|placed| {
            placed.transform.pre_translate(placed.bounds.center().to_vec2()).as_coeffs()
        });
        let transform = Affine::new(std::array::from_fn(|i| start[i] + (end[i] - start[i]) * u));
        let size = from.bounds.size() * (1.0 - u) + to.bounds.size() * u;
        let bounds = Rect::from_center_size((0.0, 0.0), size);
        PlacedGradient { gradient: Arc::new(gradient), bounds, transform }.into()
    }

    fn to_gradient(&self) -> Gradient {
        match self {
            Self::Solid(colour) => Gradient::from_colour(*colour),
            Self::Gradient(placed, opacity) => {
                placed.gradient.map_colours(|colour| colour.multiply_alpha((*opacity).into()))
            }
        }
    }

    fn map_colours(&self, map: impl Fn(Colour) -> Colour) -> Self {
        match self {
            Self::Solid(colour) => Self::Solid(map(*colour)),
            Self::Gradient(placed, _) => {
                let gradient = Arc::new(self.to_gradient().map_colours(map));
                PlacedGradient { gradient, ..**placed }.into()
            }
        }
    }

    /// Composites the paint over white, for an output without alpha.
    pub fn over_white(&self) -> Self {
        self.map_colours(Colour::over_white)
    }

    /// The alpha of the most opaque point.
    #[inline]
    pub fn max_alpha(&self) -> f32 {
        match self {
            Self::Solid(colour) => colour.alpha(),
            Self::Gradient(placed, opacity) => {
                let alphas = placed.gradient.stops().iter().map(|stop| stop.colour.alpha());
                opacity * alphas.fold(0.0, f32::max)
            }
        }
    }

    /// The paint with its alpha divided by [`Self::max_alpha`], which must not be 0.
    pub fn normalise_alpha(&self) -> Self {
        match self.max_alpha() {
            1.0 => self.clone(),
            max_alpha => self.map_colours(|colour| colour.with_alpha(colour.alpha() / max_alpha)),
        }
    }

    #[inline]
    pub fn is_visible(&self) -> bool {
        self.max_alpha() > 0.0
    }

    /// Whether every point is opaque.
    pub fn is_opaque(&self) -> bool {
        match self {
            Self::Solid(colour) => colour.alpha() >= 1.0,
            Self::Gradient(placed, opacity) => {
                placed.gradient.stops().iter().all(|stop| stop.colour.alpha() * opacity >= 1.0)
            }
        }
    }
}
