//! The display list: one frame as a flat list of items, which is the input of each back end.

use std::sync::{Arc, LazyLock};

use kurbo::{Affine, BezPath, Circle, Rect, Shape, Size, Vec2};

use super::bitmap::Bitmap;
use super::depth::DepthGroup;
use super::markers::MarkerBatch;
pub use super::paint::{GradientGeometry, Paint, PlacedGradient};
use super::photo::Photo;
use super::text::TextBlock;
use crate::base::colour::Colour;

/// The factor on the alpha of a glow, which keeps that of a thin line visible.
pub const GLOW_GAIN: f32 = 2.0;

/// Everything is in stage pixels, with the origin at the centre and y up. Every number is finite.
#[derive(Clone, Debug, PartialEq)]
pub struct DisplayList {
    pub size: Size,
    pub background: Paint,
    /// Paint `items` at the stage's own size with no smoothing, then enlarge by a whole factor.
    pub pixel_art: bool,
    pub items: Vec<Item>,
    /// Captions and messages: painted over `items`, and always at full resolution.
    pub overlay: Vec<Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// Filled by the non-zero rule, then stroked. The stroke is measured before `transform`.
    Shape {
        geometry: Geometry,
        transform: Affine,
        fill: Option<Paint>,
        stroke: Option<Stroke>,
    },
    /// `transform` maps the block's em units, so it holds the font size. Glyphs with a colour
    /// of their own take only the alpha of `paint`.
    Text {
        block: Arc<TextBlock>,
        transform: Affine,
        paint: Paint,
    },
    /// `transform` maps `source`, a rectangle of pixels, centred on the origin with its top up.
    Image {
        bitmap: Arc<Bitmap>,
        source: Rect,
        transform: Affine,
        opacity: f32,
        smooth: bool,
    },
    /// `transform` maps its pixels, centred on the origin with its top up. The back end chooses
    /// the resolution to decode.
    Photo {
        photo: Arc<Photo>,
        transform: Affine,
        opacity: f32,
    },
    /// Painted like [`MarkerBatch::to_items`], to within an eighth of a pixel.
    Markers {
        batch: Arc<MarkerBatch>,
        transform: Affine,
    },
    /// The items up to the matching [`Item::EndGroup`] are clipped, and faded as one.
    BeginGroup {
        opacity: f32,
        clip: Option<(Geometry, Affine)>,
    },
    EndGroup,
    Blur(Arc<Blur>),
    /// Part of a space whose visibility is resolved for each pixel. A back end without a depth buffer
    /// calls `render::vector::flatten_depth_group`.
    Depth {
        group: Arc<DepthGroup>,
        transform: Affine,
    },
}

impl Item {
    /// The transform from the item's own coordinates to the stage, if it has any.
    pub fn transform_mut(&mut self) -> Option<&mut Affine> {
        match self {
            Self::Shape { transform, .. }
            | Self::Text { transform, .. }
            | Self::Image { transform, .. }
            | Self::Photo { transform, .. }
            | Self::Markers { transform, .. }
            | Self::Depth { transform, .. }
            | Self::BeginGroup { clip: Some((_, transform)), .. } => Some(transform),
            Self::BeginGroup { clip: None, .. } | Self::EndGroup | Self::Blur(_) => None,
        }
    }

    /// Applies `outer` after the item's own transform.
    pub fn apply_transform(&mut self, outer: Affine) {
        if let Some(transform) = self.transform_mut() {
            *transform = outer * *transform;
        } else if let Self::Blur(blur) = self {
            let blur = Arc::make_mut(blur);
            blur.std_deviation *= outer.determinant().abs().sqrt();
            blur.offset = (outer.with_translation(Vec2::ZERO) * blur.offset.to_point()).to_vec2();
            blur.items.iter_mut().for_each(|item| item.apply_transform(outer));
        }
    }

    /// Calls `edit` with the fill and then the stroke's paint, and with whether it is the latter.
    #[inline]
    pub fn edit_paints(&mut self, mut edit: impl FnMut(&mut Paint, bool)) {
        match self {
            Self::Shape { fill, stroke, .. } => {
                fill.iter_mut().for_each(|fill| edit(fill, false));
                stroke.iter_mut().for_each(|stroke| edit(&mut stroke.paint, true));
            }
            Self::Text { paint, .. } => edit(paint, false),
            _ => {}
        }
    }

    /// Whether it is a shadow or a glow, which repeats the items that follow it.
    pub fn is_backdrop(&self) -> bool {
        matches!(self, Self::Blur(blur) if blur.kind != BlurKind::Content)
    }
}

/// Items that are painted into a layer of their own, which is then blurred and translated.
#[derive(Clone, Debug, PartialEq)]
pub struct Blur {
    /// Their groups are balanced.
    pub items: Vec<Item>,
    pub kind: BlurKind,
    /// Of the Gaussian. It may be 0.
    pub std_deviation: f64,
    pub offset: Vec2,
    pub opacity: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlurKind {
    /// The layer is the only copy of its items.
    Content,
    /// Only the layer's alpha is used, as a mask for this colour.
    Shadow(Colour),
    /// The layer's alpha is multiplied by [`GLOW_GAIN`].
    Glow,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Geometry {
    /// A rectangle and the radius of its corners.
    Rect(Rect, f64),
    /// An ellipse about the origin, by its two radii.
    Ellipse(f64, f64),
    Path(Arc<BezPath>),
    /// An axis-aligned rectangle that abuts others. Its flagged sides, in the order x0, y0, x1, y1,
    /// snap to device pixels, since two antialiased edges would let the background through.
    Tile(Rect, [bool; 4]),
}

impl Geometry {
    /// The outline. Rectangles and ellipses run anticlockwise, with y up.
    pub fn to_path(&self) -> BezPath {
        const TOLERANCE: f64 = 1e-5;
        static CIRCLE: LazyLock<BezPath> =
            LazyLock::new(|| Circle::new((0.0, 0.0), 1.0).to_path(TOLERANCE));
        match self {
            // For a smaller radius the tolerance could underflow, and kurbo would never reach it.
            Self::Rect(rect, corner)
                if corner.min(rect.abs().size().min_side()) > 1e-300 && !corner.is_nan() =>
            {
                let rounded = rect.to_rounded_rect(*corner);
                rounded.to_path(rounded.radii().top_left * TOLERANCE)
            }
            Self::Rect(rect, _) | Self::Tile(rect, _) => rect.abs().to_path(TOLERANCE),
            Self::Ellipse(x, y) => Affine::scale_non_uniform(x.abs(), y.abs()) * &*CIRCLE,
            Self::Path(path) => BezPath::clone(path),
        }
    }

    pub fn bounds(&self) -> Rect {
        match self {
            Self::Rect(rect, _) | Self::Tile(rect, _) => rect.abs(),
            Self::Ellipse(x, y) => Rect::new(-x, -y, *x, *y).abs(),
            Self::Path(path) => path.bounding_box(),
        }
    }
}

/// Joins and caps are round, except that dashes end square unless the pattern has dots.
#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub paint: Paint,
    pub width: f64,
    /// Lengths on and off in turn.
    pub dash: Option<Arc<[f64]>>,
}

impl Stroke {
    /// A stroke without dashes.
    pub fn new(paint: impl Into<Paint>, width: f64) -> Self {
        Self { paint: paint.into(), width, dash: None }
    }

    pub fn multiply_alpha(self, opacity: f64) -> Self {
        Self { paint: self.paint.multiply_alpha(opacity), ..self }
    }

    /// Whether some dash has length 0. It is drawn as a dot, so all dashes have round caps.
    pub fn has_dots(&self) -> bool {
        // In a pattern of odd length, each gap is a dash in the next repetition.
        let lengths = self.dash_pattern().unwrap_or_default();
        lengths.iter().step_by(2 - lengths.len() % 2).any(|&length| length == 0.0)
    }

    /// The dash lengths, or `None` if one is negative or all are zero.
    pub fn dash_pattern(&self) -> Option<&[f64]> {
        let lengths = self.dash.as_deref()?;
        (lengths.iter().all(|&length| length >= 0.0) && lengths.iter().any(|&length| length > 0.0))
            .then_some(lengths)
    }
}
