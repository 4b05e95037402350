//! Splitting text into the characters that a reader sees: extended grapheme clusters.

use unicode_segmentation::UnicodeSegmentation;

/// Whether each code point of `text` is a grapheme. 0xCC starts U+0300, the first combining mark.
fn has_trivial_graphemes(text: &str) -> bool {
    text.bytes().fold(true, |is_trivial, byte| is_trivial & (byte < 0xCC) & (byte != b'\r'))
}

/// Whether each byte of `text` is a grapheme.
pub fn has_byte_graphemes(text: &str) -> bool {
    text.bytes().fold(true, |is_single, byte| is_single & byte.is_ascii() & (byte != b'\r'))
}

pub fn count_graphemes(text: &str) -> usize {
    if has_trivial_graphemes(text) { text.chars().count() } else { text.graphemes(true).count() }
}

/// The graphemes of `text` whose indices are in `range`.
pub fn slice_graphemes(text: &str, range: std::ops::Range<usize>) -> String {
    match has_trivial_graphemes(text) {
        true => text.chars().skip(range.start).take(range.len()).collect(),
        false => text.graphemes(true).skip(range.start).take(range.len()).collect(),
    }
}

/// The operations to charge for one pass over the graphemes of `text`.
pub fn estimate_segmentation_cost(text: &str) -> usize {
    if has_trivial_graphemes(text) { text.len() / 64 } else { text.len() }
}
