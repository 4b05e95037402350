//! Conversion between byte offsets and the protocol's lines and UTF-16 columns.

use std::sync::Arc;

use lsp_types::{Position, Range};

use crate::base::source::Span;

const BYTE_ORDER_MARK: char = '\u{feff}';

pub struct LineIndex {
    /// Without a byte-order mark, like the text that spans refer to.
    pub text: Arc<str>,
    /// Whether the editor counts such a mark as the first column.
    has_bom: bool,
    is_ascii: bool,
    starts: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let rest = text.strip_prefix(BYTE_ORDER_MARK);
        let (text, has_bom) = (rest.unwrap_or(text), rest.is_some());
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        let returns = text.match_indices('\r').map(|(at, _)| at + 1);
        starts.extend(returns.filter(|&next| !text[next..].starts_with('\n')));
        starts.sort_unstable();
        Self { text: text.into(), has_bom, is_ascii: text.is_ascii(), starts }
    }

    /// The lines after the editor has replaced a range.
    pub fn edited(&self, range: Range, new: &str) -> Self {
        let start = self.offset(range.start);
        let end = self.offset(range.end).max(start);
        let removes_bom = range.start == Position::default() && range.end != range.start;
        let mut text = String::from_iter((self.has_bom && !removes_bom).then_some(BYTE_ORDER_MARK));
        text.extend([&self.text[..start], new, &self.text[end..]]);
        Self::new(&text)
    }

    /// A position past the end of its line, or of the text, means that end.
    pub fn offset(&self, Position { line, character }: Position) -> usize {
        let Some(&start) = self.starts.get(line as usize) else { return self.text.len() };
        let mut column = self.first_column(line);
        let past = self.text[start..].find(|next: char| {
            column += next.len_utf16() as u32;
            column > character || next == '\n' || next == '\r'
        });
        past.map_or(self.text.len(), |length| start + length)
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        // A character counts at its first byte, and twice if it has four.
        let units = |byte: u8| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0);
        let width = if self.is_ascii { before.len() } else { before.bytes().map(units).sum() };
        Position::new(line as u32, self.first_column(line as u32) + width as u32)
    }

    pub fn range(&self, span: Span) -> Range {
        Range::new(self.position(span.start as usize), self.position(span.end as usize))
    }

    fn first_column(&self, line: u32) -> u32 {
        u32::from(self.has_bom && line == 0)
    }
}

/// The byte ranges of `old` and `new` between their common prefix and common suffix.
pub fn changed_ranges(old: &str, new: &str) -> [std::ops::Range<usize>; 2] {
    // Whole blocks compare many times faster than single bytes.
    fn common_length<'t>(pairs: impl Iterator<Item = (&'t [u8], &'t [u8])>) -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len()).sum()
    }
    let (a, b, mut start, mut shared) = (old.as_bytes(), new.as_bytes(), 0, 0);
    for size in [256, 1] {
        start += common_length(a[start..].chunks(size).zip(b[start..].chunks(size)));
    }
    start = old.floor_char_boundary(start);
    for size in [256, 1] {
        let (a, b) = (&a[start..a.len() - shared], &b[start..b.len() - shared]);
        shared += common_length(a.rchunks(size).zip(b.rchunks(size)));
    }
    let shared = old.len() - old.ceil_char_boundary(old.len() - shared);
    [start..old.len() - shared, start..new.len() - shared]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_utf_16_and_every_line_end_counts() {
        let lines = LineIndex::new("\u{feff}a😀b\r\nü\rc\n");
        for (offset, line, column) in [(0, 0, 1), (5, 0, 4), (8, 1, 0), (10, 1, 1), (11, 2, 0)] {
            assert_eq!(lines.position(offset), Position::new(line, column));
            assert_eq!(lines.offset(Position::new(line, column)), offset);
        }
        assert_eq!(lines.offset(Position::new(0, 99)), 6);
        assert_eq!(lines.offset(Position::new(0, 3)), 1, "inside the emoji");
        assert_eq!(lines.offset(Position::new(99, 0)), 13);
    }

    #[test]
    fn a_difference_keeps_characters_whole() {
        assert_eq!(changed_ranges("aäb", "aöb"), [1..3, 1..3]);
        assert_eq!(changed_ranges("aa", "aaa"), [2..2, 2..3]);
        assert_eq!(changed_ranges("ä", "Ĥ"), [0..2, 0..2]);
    }
}
