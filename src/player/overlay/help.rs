//! The help: the player's keys beside the scene's own.

use std::sync::Arc;

use kurbo::{Point, Rect};

use super::OverlayBuilder;
use crate::base::colour::Colour;
use crate::base::rich_text::RichStr;
use crate::graphics::text::TextBlock;
use crate::player::PlaybackSession;

/// The player's keys, and what they do.
pub const KEYS: [(&[&str], &str); 10] = [
    (&["Space"], "Pause, or go on"),
    (&["Left", "Right"], "Back or forward 2 s"),
    (&[",", "."], "One frame"),
    (&["PageUp", "PageDown"], "Previous or next stop"),
    (&["Home"], "Restart"),
    (&["L"], "Next language"),
    (&["M"], "Mute"),
    (&["H"], "This help"),
    (&["F11"], "Full screen"),
    (&["Esc"], "Leave it, or quit"),
];

const MAX_ROWS: usize = 13;
const MAX_COLUMNS: usize = 3;
/// This and the following sizes are in em.
const ROW_HEIGHT: f64 = 2.0;
const KEY_FONT_SIZE: f64 = 0.82;
const PADDING: f64 = 1.8;

struct Row {
    keys: Vec<Arc<TextBlock>>,
    label: Arc<TextBlock>,
    is_allowed: bool,
}

struct Column<'a> {
    heading: &'a str,
    rows: &'a [Row],
}

fn keycap_width(key: &TextBlock) -> f64 {
    (key.size.width * KEY_FONT_SIZE + 0.9).max(1.55)
}

impl Column<'_> {
    fn keys_width(&self) -> f64 {
        let width = |row: &Row| row.keys.iter().map(|key| keycap_width(key) + 0.3).sum();
        self.rows.iter().map(width).fold(0.0, f64::max) + 0.5
    }

    fn width(&self) -> f64 {
        self.keys_width() + self.rows.iter().map(|row| row.label.size.width).fold(5.0, f64::max)
    }

    fn draw(&self, builder: &mut OverlayBuilder, top_left: Point, em: f64) {
        let left = |row: usize| top_left - (0.0, (row as f64 + 0.4) * ROW_HEIGHT * em);
        builder.add_text(
            builder.shape_text(self.heading, 650.0),
            left(0),
            em,
            builder.theme.primary,
        );
        for (index, row) in self.rows.iter().enumerate() {
            let (mut at, colour) = (
                left(index + 1),
                if row.is_allowed {
                    builder.theme.foreground
                } else {
                    builder.theme.muted.multiply_alpha(0.7)
                },
            );
            builder.add_text(row.label.clone(), at + (self.keys_width() * em, 0.0), em, colour);
            for key in &row.keys {
                let width = keycap_width(key) * em;
                let keycap = Rect::from_center_size(at + (width / 2.0, 0.0), (width, 1.5 * em));
                builder.add_rect(keycap, 0.3 * em, colour.multiply_alpha(0.15));
                builder.add_centred_text(key.clone(), keycap.center(), KEY_FONT_SIZE * em, colour);
                at.x += width + 0.3 * em;
            }
        }
    }
}

pub fn draw(builder: &mut OverlayBuilder, session: &PlaybackSession) {
    let row = |keys: &[&str], label: RichStr, is_allowed| Row {
        keys: keys.iter().take(4).map(|key| builder.shape_text(*key, 600.0)).collect(),
        label: builder.shape_truncated(label, 400.0, 20.0),
        is_allowed,
    };
    let mut bindings = session.bindings();
    bindings.retain(|binding| !binding.keys.is_empty());
    let is_unbound =
        |key: &&str| !bindings.iter().flat_map(|bound| &bound.keys).any(|k| k.0 == **key);
    let player_rows =
        KEYS.map(|(keys, label)| row(keys, label.into(), keys.iter().any(is_unbound)));
    let bound = bindings.iter().take(MAX_ROWS * MAX_COLUMNS).map(|binding| {
        let keys: Vec<_> = binding.keys.iter().map(|key| key.0.as_str()).collect();
        row(&keys, (&binding.label).into(), binding.is_allowed)
    });
    let bound: Vec<_> = bound.collect();
    let headings = std::iter::once("This scene").chain(std::iter::repeat(""));
    let mut columns: Vec<_> = bound
        .chunks(MAX_ROWS)
        .zip(headings)
        .map(|(rows, heading)| Column { heading, rows })
        .collect();
    columns.push(Column { heading: "Player", rows: &player_rows });

    let width =
        columns.iter().map(|help_column| help_column.width() + PADDING).sum::<f64>() + PADDING;
    let rows = columns.iter().map(|help_column| help_column.rows.len()).max().unwrap_or(0);
    let height = (rows + 1) as f64 * ROW_HEIGHT + 1.4 * PADDING;
    let em = (0.96 * (builder.area.width() / width).min(builder.area.height() / height)).min(19.0);
    let panel = Rect::from_center_size(Point::ZERO, (width * em, height * em));
    builder.add_rect(builder.area, 0.0, Colour::BLACK.multiply_alpha(0.35));
    builder.add_panel(panel, builder.theme.foreground.multiply_alpha(0.14));
    let mut corner = Point::new(panel.x0 + PADDING * em, panel.y1 - 0.7 * PADDING * em);
    for help_column in &columns {
        help_column.draw(builder, corner, em);
        corner.x += (help_column.width() + PADDING) * em;
    }
}
