//! Rectangles of whole pixels.

use kurbo::Rect;

/// Includes `x0` and `y0`, and leaves out `x1` and `y1`. All empty areas are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Area {
    pub x0: i32,
    pub y0: i32,
    pub x1: i32,
    pub y1: i32,
}

impl Area {
    pub const EMPTY: Self = Self { x0: 0, y0: 0, x1: 0, y1: 0 };

    #[inline(always)]
    pub fn new(x0: i32, y0: i32, x1: i32, y1: i32) -> Self {
        if x0 < x1 && y0 < y1 { Self { x0, y0, x1, y1 } } else { Self::EMPTY }
    }

    /// The pixels that `rect` touches, as far as they could be on any canvas.
    pub fn enclosing(rect: Rect) -> Self {
        let to_pixel = |value: f64| value.clamp(-1e8, 1e8) as i32;
        let Rect { x0, y0, x1, y1 } = rect;
        Self::new(
            to_pixel(x0.floor()),
            to_pixel(y0.floor()),
            to_pixel(x1.ceil()),
            to_pixel(y1.ceil()),
        )
    }

    pub fn rect(self) -> Rect {
        Rect::new(self.x0.into(), self.y0.into(), self.x1.into(), self.y1.into())
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.x0 == self.x1
    }

    #[inline(always)]
    pub fn width(self) -> usize {
        (self.x1 - self.x0) as usize
    }

    #[inline(always)]
    pub fn height(self) -> usize {
        (self.y1 - self.y0) as usize
    }

    #[inline(always)]
    pub fn translated(self, (x, y): (i32, i32)) -> Self {
        Self::new(self.x0 + x, self.y0 + y, self.x1 + x, self.y1 + y)
    }

    #[inline(always)]
    pub fn intersect(self, other: Self) -> Self {
        let (x0, y0) = (self.x0.max(other.x0), self.y0.max(other.y0));
        Self::new(x0, y0, self.x1.min(other.x1), self.y1.min(other.y1))
    }

    pub fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let (x0, y0) = (self.x0.min(other.x0), self.y0.min(other.y0));
        Self::new(x0, y0, self.x1.max(other.x1), self.y1.max(other.y1))
    }
}
