//! RotSprite: a rotated sprite is sampled from a Scale2x enlargement, which keeps its lines
//! connected and introduces no new colour.

use crate::graphics::bitmap::Bitmap;

/// Up to eight times as large, less for a sprite that is large already.
pub fn upscale(sprite: Bitmap) -> Bitmap {
    (0..count_doublings(sprite.rect().size().max_side())).fold(sprite, |sprite, _| scale2x(&sprite))
}

/// The factor by which [`upscale`] multiplies the area of a sprite whose longer side is `side`.
pub fn area_factor(side: f64) -> f64 {
    f64::from(1 << (2 * count_doublings(side)))
}

fn count_doublings(side: f64) -> usize {
    (0..3).take_while(|&done| side * f64::from(1 << done) <= 512.0).count()
}

/// Scale2x: a corner takes the colour of its two neighbours where they form a diagonal.
fn scale2x(sprite: &Bitmap) -> Bitmap {
    Bitmap::from_fn(sprite.width * 2, sprite.height * 2, |x, y| {
        let pixel_at = |right: i32, down: i32| {
            let column = (x / 2).saturating_add_signed(right).min(sprite.width - 1);
            sprite.pixel(column, (y / 2).saturating_add_signed(down).min(sprite.height - 1))
        };
        let (right, down) = (x as i32 % 2 * 2 - 1, y as i32 % 2 * 2 - 1);
        let neighbour = pixel_at(right, 0);
        let diagonal = neighbour == pixel_at(0, down)
            && neighbour != pixel_at(-right, 0)
            && neighbour != pixel_at(0, -down);
        if diagonal { neighbour } else { pixel_at(0, 0) }
    })
}
