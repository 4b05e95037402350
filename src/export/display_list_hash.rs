//! Hashes everything in a display list that determines its pixels.
//!
//! Each struct and variant is destructured in full, so that a new field is a compile error here
//! instead of a stale movie.

use std::any::Any;
use std::sync::Arc;

use glam::{DVec3, Vec3};
use kurbo::{Affine, BezPath, PathEl, Point, Rect, Size, Vec2};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::base::colour::Colour;
use crate::base::gradient::{ColourStop, Gradient};
use crate::graphics::bitmap::Bitmap;
use crate::graphics::depth::{
    Billboard, DepthGroup, DepthShape, Face, Faces, Lines, Plane, Primitive, ProjectedMesh,
    Triangle,
};
use crate::graphics::display_list::{
    Blur, BlurKind, DisplayList, Geometry, Item, Paint, PlacedGradient, Stroke,
};
use crate::graphics::glyph::Glyph;
use crate::graphics::markers::MarkerBatch;
use crate::graphics::photo::Photo;
use crate::graphics::text::{PositionedGlyph, TextBlock};

/// Hashes by address. Each entry owns its value, so that the address is not reused.
type HashMemo = FxHashMap<usize, (Arc<dyn Any>, u128)>;

/// Hashes consecutive frames. What they share, such as a text or a bitmap, is hashed once.
#[derive(Default)]
pub struct DisplayListHasher {
    buffer: Vec<u8>,
    current_memo: HashMemo,
    previous_memo: HashMemo,
}

impl DisplayListHasher {
    pub fn hash_list(&mut self, list: &DisplayList) -> u128 {
        let hash = self.hash_value(list);
        std::mem::swap(&mut self.current_memo, &mut self.previous_memo);
        self.current_memo.clear();
        hash
    }

    fn hash_value(&mut self, value: &impl Serialize) -> u128 {
        let start = self.buffer.len();
        value.write_to(self);
        let hash = xxh3_128(&self.buffer[start..]);
        self.buffer.truncate(start);
        hash
    }

    fn hash_shared<T: Serialize + 'static>(&mut self, value: &Arc<T>) -> u128 {
        if Arc::strong_count(value) == 1 {
            return self.hash_value(&**value);
        }
        let address = Arc::as_ptr(value).addr();
        if let Some(&(_, hash)) = self.current_memo.get(&address) {
            return hash;
        }
        let entry = match self.previous_memo.remove(&address) {
            Some(entry) => entry,
            None => (value.clone() as Arc<dyn Any>, self.hash_value(&**value)),
        };
        self.current_memo.entry(address).or_insert(entry).1
    }
}

/// An unambiguous encoding: sequences have a length, and variants a tag.
trait Serialize {
    fn write_to(&self, hasher: &mut DisplayListHasher);
}

macro_rules! write_all {
    ($hasher:expr; $($value:expr),*) => {{ $($value.write_to($hasher);)* }};
}

/// Implements `Serialize` for each type as a list of values.
macro_rules! serialize_as {
    ($($type:ty: $pattern:pat => [$($value:expr),*];)*) => {$(
        impl Serialize for $type {
            #[inline]
            fn write_to(&self, hasher: &mut DisplayListHasher) {
                let $pattern = self;
                write_all!(hasher; $($value),*);
            }
        }
    )*};
}

/// Implements `Serialize` for structs. The fields after `ignoring` do not affect the pixels.
macro_rules! serialize_fields {
    ($($type:ident { $($field:ident),* } $(ignoring [$($ignored:ident),*])?;)*) => {
        serialize_as!($($type: $type { $($field,)* $($($ignored: _,)*)? } => [$($field),*];)*);
    };
}

macro_rules! serialize_numbers {
    ($($type:ty),*) => {$(
        impl Serialize for $type {
            #[inline]
            fn write_to(&self, hasher: &mut DisplayListHasher) {
                hasher.buffer.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

serialize_numbers!(u8, u32, usize, u128, f32, f64);

serialize_as! {
    bool: value => [u8::from(*value)];
    Colour: Colour(components) => [components];
    Affine: affine => [affine.as_coeffs()];
    Vec3: vector => [vector.to_array()];
    DVec3: vector => [vector.to_array()];
    BezPath: path => [path.elements()];
    Gradient: gradient => [gradient.angle, gradient.curvature, gradient.stops()];
    Bitmap: Bitmap { width, height, pixels } => [width, height, xxh3_128(pixels)];
    Photo: photo => [photo.content_hash()];
    ProjectedMesh: mesh => [mesh.triangles, mesh.tolerance];
    Face: Face { corners, plane, colour } => [corners[..], plane, colour];
}

serialize_fields! {
    Point { x, y };
    Vec2 { x, y };
    Size { width, height };
    Rect { x0, y0, x1, y1 };
    DisplayList { size, background, pixel_art, items, overlay };
    Stroke { paint, width, dash };
    PlacedGradient { gradient, bounds, transform };
    ColourStop { offset, colour };
    Blur { items, kind, std_deviation, offset, opacity };
    MarkerBatch { marker, positions, fills, stroke, bounds };
    TextBlock { size, baseline, ink_bounds, glyphs }
        ignoring [missing_characters, missing_font, errors, fonts, content];
    PositionedGlyph { glyph, transform, colour } ignoring [offset, key, part];
    Glyph { bounds, outline, colour_bitmap } ignoring [source];
    DepthGroup { primitives, bounds };
    Primitive { shape, items, bounds };
    Faces { faces, margin, tolerance };
    Lines { segments, radius, extent };
    Billboard { anchor, ground, depth_bias };
    Plane { origin, normal };
    Triangle { corners, colours, patch };
}

/// Implements `Serialize` for enums, as each variant's tag and fields.
macro_rules! serialize_variants {
    ($($type:ty { $($pattern:pat => [$tag:literal $(, $value:expr)*],)* })*) => {$(
        impl Serialize for $type {
            fn write_to(&self, hasher: &mut DisplayListHasher) {
                match self {
                    $($pattern => write_all!(hasher; u8::to_le($tag) $(, $value)*),)*
                }
            }
        }
    )*};
}

serialize_variants! {
    Item {
        Item::Shape { geometry, transform, fill, stroke } => [0, geometry, transform, fill, stroke],
        Item::Text { block, transform, paint } => [1, block, transform, paint],
        Item::Image { bitmap, source, transform, opacity, smooth } =>
            [2, bitmap, source, transform, opacity, smooth],
        Item::Photo { photo, transform, opacity } => [3, photo, transform, opacity],
        Item::Markers { batch, transform } => [4, batch, transform],
        Item::BeginGroup { opacity, clip } => [5, opacity, clip],
        Item::EndGroup => [6],
        Item::Blur(blur) => [7, blur],
        Item::Depth { group, transform } => [8, group, transform],
    }
    Geometry {
        Geometry::Rect(rect, radius) => [0, rect, radius],
        Geometry::Ellipse(x, y) => [1, x, y],
        Geometry::Path(path) => [2, path],
        Geometry::Tile(rect, snapped_sides) => [3, rect, snapped_sides],
    }
    PathEl {
        PathEl::MoveTo(point) => [0, point],
        PathEl::LineTo(point) => [1, point],
        PathEl::QuadTo(control, end) => [2, control, end],
        PathEl::CurveTo(first, second, end) => [3, first, second, end],
        PathEl::ClosePath => [4],
    }
    Paint {
        Paint::Solid(colour) => [0, colour],
        Paint::Gradient(gradient, opacity) => [1, gradient, opacity],
    }
    BlurKind {
        BlurKind::Content => [0],
        BlurKind::Shadow(colour) => [1, colour],
        BlurKind::Glow => [2],
    }
    DepthShape {
        DepthShape::Faces(faces) => [0, faces],
        DepthShape::Lines(lines) => [1, lines],
        DepthShape::Billboard(billboard) => [2, billboard],
        DepthShape::Mesh(mesh) => [3, mesh],
    }
}

impl<T: Serialize + 'static> Serialize for Arc<T> {
    fn write_to(&self, hasher: &mut DisplayListHasher) {
        hasher.hash_shared(self).write_to(hasher);
    }
}

impl Serialize for Arc<[f64]> {
    fn write_to(&self, hasher: &mut DisplayListHasher) {
        self[..].write_to(hasher);
    }
}

impl<T: Serialize> Serialize for Vec<T> {
    fn write_to(&self, hasher: &mut DisplayListHasher) {
        self[..].write_to(hasher);
    }
}

impl<T: Serialize> Serialize for Option<T> {
    fn write_to(&self, hasher: &mut DisplayListHasher) {
        self.as_slice().write_to(hasher);
    }
}

impl<T: Serialize> Serialize for [T] {
    fn write_to(&self, hasher: &mut DisplayListHasher) {
        self.len().write_to(hasher);
        self.iter().for_each(|item| item.write_to(hasher));
    }
}

impl<T: Serialize, const N: usize> Serialize for [T; N] {
    #[inline]
    fn write_to(&self, hasher: &mut DisplayListHasher) {
        self.iter().for_each(|item| item.write_to(hasher));
    }
}

impl<A: Serialize, B: Serialize> Serialize for (A, B) {
    fn write_to(&self, hasher: &mut DisplayListHasher) {
        write_all!(hasher; self.0, self.1);
    }
}
