//! The grid of numbers or colours of a heat map.

use glam::{DVec2, DVec3};

use super::{Field, FieldKind, Region};
use crate::base::budget::Budget;
use crate::base::colormap::Colormap;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::bitmap::Bitmap;
use crate::value::Value;

/// In pixels: the default size of a function's cells.
const CELL_SIZE: f64 = 4.0;
const MAX_CELLS_PER_SIDE: usize = 4096;

#[derive(Clone, PartialEq)]
pub struct Cells {
    /// The counts of columns and rows.
    pub counts: [usize; 2],
    /// The function's kind and where it was sampled, or `None` for `rows`.
    pub source: Option<(FieldKind, Region)>,
    /// Row by row from the top: a number for each cell, or the four of its colour. NaN is undefined.
    pub numbers: Vec<f64>,
    /// The numbers at the ends of the colour map.
    pub over: DVec2,
}

pub fn invalid_value(message: String, help: &str) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::InvalidValue, message).help(help)
}

fn check_side(count: usize) -> Result<usize> {
    if count <= MAX_CELLS_PER_SIDE {
        return Ok(count);
    }
    let message = format!("this passes the limit of {MAX_CELLS_PER_SIDE} cells along a side");
    Err(Diagnostic::error(DiagnosticCode::Limit, message).help("use fewer, larger cells"))
}

impl Cells {
    pub fn from_rows(rows: &Value, budget: &mut Budget) -> Result<Self> {
        let rows = rows.items(budget)?;
        let (mut counts, mut numbers) = ([0, check_side(rows.len())?], Vec::new());
        for (index, row) in rows.iter().enumerate() {
            let row = row.items(budget)?;
            if index == 0 {
                counts[0] = check_side(row.len())?;
                numbers.reserve(counts[0] * counts[1]);
            } else if row.len() != counts[0] {
                let message =
                    format!("row {index} has {} items, but row 0 has {}", row.len(), counts[0]);
                return Err(invalid_value(message, "fill the gaps with `none`"));
            }
            budget.charge(row.len())?;
            for cell in row.iter() {
                numbers.push(if matches!(cell, Value::None) {
                    f64::NAN
                } else {
                    cell.as_number()?
                });
            }
        }
        Ok(Self { counts, source: None, numbers, over: DVec2::ZERO })
    }

    pub fn sample(
        resolution: Option<DVec2>,
        kind: FieldKind,
        region: Region,
        field: &mut Field,
    ) -> Result<Self> {
        let counts = resolution.unwrap_or(region.size / CELL_SIZE);
        let counts = counts.to_array().map(|count| count.round().max(1.0) as usize);
        let centres = |axis: usize| {
            let fraction = move |index: usize| (index as f64 + 0.5) / counts[axis] as f64;
            (0..counts[axis]).map(move |index| region.scales[axis].to_value(fraction(index)))
        };
        let channel_count = if kind == FieldKind::Colour { 4 } else { 1 };
        let mut numbers = Vec::with_capacity(check_side(counts[0])? * check_side(counts[1])?);
        let xs = Vec::from_iter(centres(0));
        for y in centres(1).rev() {
            for &x in &xs {
                let result = field(DVec3::new(x, y, 0.0))?.map_or([f64::NAN; 4], Into::into);
                numbers.extend(result.into_iter().take(channel_count));
            }
        }
        Ok(Self { counts, source: Some((kind, region)), numbers, over: DVec2::ZERO })
    }

    fn has_colours(&self) -> bool {
        self.source.is_some_and(|(kind, _)| kind == FieldKind::Colour)
    }

    /// The least and greatest number. A diverging map has its neutral colour at 0.
    pub fn choose_value_range(&self, is_diverging: bool) -> DVec2 {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for &number in self.numbers.iter().filter(|number| number.is_finite()) {
            (low, high) = (low.min(number), high.max(number));
        }
        match is_diverging && low < 0.0 && high > 0.0 {
            true => DVec2::new(-1.0, 1.0) * high.max(-low),
            false if low > high => DVec2::ZERO,
            false => DVec2::new(low, high),
        }
    }

    pub fn to_bitmap(&self, colormap: Colormap) -> Bitmap {
        let over = self.over;
        let pixels: Vec<[u8; 4]> = if self.has_colours() {
            let convert = |channels: &[f64; 4]| match channels[0].is_nan() {
                true => [0; 4],
                false => Colour(channels.map(|channel| channel as f32)).to_rgba8(),
            };
            self.numbers.as_chunks().0.iter().map(convert).collect()
        } else {
            let table: [_; 256] =
                std::array::from_fn(|index| colormap.get_colour(index as f64 / 255.0).to_rgba8());
            // Equal numbers have the middle colour.
            let (start, length) =
                if over.x == over.y { (over.x - 0.5, 1.0) } else { (over.x, over.y - over.x) };
            let convert = |number: &f64| match number.is_nan() {
                true => [0; 4],
                false => table[usize::from(((number - start) * (255.0 / length) + 0.5) as u8)],
            };
            self.numbers.iter().map(convert).collect()
        };
        Bitmap::from_straight_alpha(
            self.counts[0] as u32,
            self.counts[1] as u32,
            pixels.into_flattened(),
        )
    }
}
