//! Runs pest in chunks and stores the parse tree as a flat list.
//!
//! Pest keeps 80 bytes per match until it returns, so a long file is parsed through a bounded
//! buffer. After each run, complete entries, list items and text parts are committed to the flat
//! list and removed from the buffer, which retains only the prefixes of unclosed blocks and
//! brackets. The result equals that of a single run.

use std::ops::Range;

use pest::{Parser, Token};

use super::grammar::{Grammar, Rule};
use crate::base::limits::EXPRESSION_NODES;

/// Bounds on the bytes appended to the buffer per run. Fuzz inputs are short.
const MIN_CHUNK_BYTES: usize = if cfg!(fuzzing) { 1 << 10 } else { 64 << 10 };
const MAX_CHUNK_BYTES: usize = 8 << 20;

/// One match of a rule. The list is in pre-order, with the root first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    pub rule: Rule,
    pub start: u32,
    pub end: u32,
    /// The index after its last descendant.
    pub subtree_end: u32,
}

/// An exceeded limit, with its byte offset. The grammar recovers from every other error.
#[derive(Debug, PartialEq)]
pub enum ParseLimitError {
    TooDeep(usize),
    TooManyParts(usize),
}

/// Matches `rule` at the start of `text[bytes]` in one run.
pub fn parse_rule(
    rule: Rule,
    text: &str,
    bytes: Range<usize>,
) -> Result<Vec<Match>, ParseLimitError> {
    let origin = bytes.start;
    let mut found =
        vec![Match { rule, start: origin as u32, end: bytes.end as u32, subtree_end: 0 }];
    let pairs = Grammar::parse(rule, &text[bytes]).map_err(|_| ParseLimitError::TooDeep(origin))?;
    let mut open = Vec::new();
    for token in pairs.tokens() {
        match token {
            Token::Start { rule, pos } => {
                open.push(found.len());
                found.push(Match {
                    rule,
                    start: (origin + pos.pos()) as u32,
                    end: 0,
                    subtree_end: 0,
                });
            }
            Token::End { pos, .. } => {
                let (index, subtree_end) = (open.pop().unwrap_or(0), found.len() as u32);
                (found[index].end, found[index].subtree_end) =
                    ((origin + pos.pos()) as u32, subtree_end);
            }
        }
    }
    found[0].subtree_end = found.len() as u32;
    Ok(found)
}

/// The result of [`parse_rule`] for `Rule::file`, in a fifth of the memory.
pub fn parse_file(text: &str, bytes: Range<usize>) -> Result<Vec<Match>, ParseLimitError> {
    parse_in_chunks(text, bytes, MIN_CHUNK_BYTES)
}

fn parse_in_chunks(
    text: &str,
    bytes: Range<usize>,
    min_chunk_bytes: usize,
) -> Result<Vec<Match>, ParseLimitError> {
    let last_backtick = text[..bytes.end].rfind('`');
    let mut buffer = ChunkBuffer { origin: bytes.start, ..ChunkBuffer::default() };
    let mut read_to = bytes.start;
    loop {
        let chunk_bytes = (buffer.text.len() * 3).clamp(min_chunk_bytes, MAX_CHUNK_BYTES);
        let end = text.ceil_char_boundary(read_to + chunk_bytes).min(bytes.end);
        buffer.text.push_str(&text[std::mem::replace(&mut read_to, end)..end]);
        let (length, is_last) = (buffer.text.len(), end == bytes.end);
        if !is_last {
            // Close any string that the chunk boundary splits, so it is not parsed as code.
            buffer.text.push_str(if last_backtick >= Some(end) { " `\"" } else { " \"" });
        }
        let run = parse_rule(Rule::file, &buffer.text, 0..buffer.text.len());
        let run = run.map_err(|_| ParseLimitError::TooDeep(buffer.origin))?;
        let from =
            buffer.first_uncommitted(&run).ok_or(ParseLimitError::TooManyParts(buffer.origin))?;
        if is_last {
            buffer.commit(&run, from..run.len());
            return Ok(buffer.committed);
        }
        let cuts = removable_ranges(&run, &buffer.text, from, min_chunk_bytes / 8);
        buffer.text.truncate(length);
        let remaining = run.len() - cuts.iter().map(Range::len).sum::<usize>();
        if let Some(last) = cuts.last() {
            buffer.commit(&run, from..last.end);
            buffer.cut(&run, &cuts);
        }
        if remaining > EXPRESSION_NODES {
            return Err(ParseLimitError::TooManyParts(buffer.origin));
        }
    }
}

#[derive(Default)]
struct ChunkBuffer {
    /// `text[boundary..]` is the file from `origin` on. Earlier matches are in `committed`.
    text: String,
    boundary: usize,
    origin: usize,
    committed: Vec<Match>,
    /// Indices of the `committed` matches that span `boundary`, outermost first.
    open: Vec<usize>,
}

/// The ancestors of the match at `index`, outermost first. Always includes the root.
fn ancestors(run: &[Match], index: usize) -> impl Iterator<Item = usize> {
    (0..index).filter(move |&outer| outer == 0 || run[outer].subtree_end as usize > index)
}

impl ChunkBuffer {
    /// The first match from `boundary` on; `None` if new input changed the committed ancestors.
    fn first_uncommitted(&self, run: &[Match]) -> Option<usize> {
        if self.committed.is_empty() {
            return Some(0);
        }
        let from = 1 + run[1..].partition_point(|it| (it.start as usize) < self.boundary);
        let before = self.open.iter().map(|&index| self.committed[index].rule);
        ancestors(run, from).map(|index| run[index].rule).eq(before).then_some(from)
    }

    fn file_offset(&self, offset: u32) -> u32 {
        (offset as usize + self.origin - self.boundary) as u32
    }

    fn commit(&mut self, run: &[Match], new: Range<usize>) {
        let first = self.committed.len();
        let committed_index = |index: usize| index + first - new.start;
        for (&kept, index) in self.open.iter().zip(ancestors(run, new.start)) {
            self.committed[kept].end = self.file_offset(run[index].end);
            self.committed[kept].subtree_end =
                committed_index(run[index].subtree_end as usize) as u32;
        }
        if self.committed.capacity() < first + new.len() {
            self.committed.reserve_exact(new.len().max(first / 4));
        }
        for &Match { rule, start, end, subtree_end } in &run[new.clone()] {
            let (start, end) = (self.file_offset(start), self.file_offset(end));
            self.committed.push(Match {
                rule,
                start,
                end,
                subtree_end: committed_index(subtree_end as usize) as u32,
            });
        }
        let (old, fresh): (Vec<_>, Vec<_>) =
            ancestors(run, new.end).partition(|&it| it < new.start);
        self.open.truncate(old.len());
        self.open.extend(fresh.into_iter().map(committed_index));
    }

    fn cut(&mut self, run: &[Match], cuts: &[Range<usize>]) {
        let Some(last) = cuts.last().map(|last| run[last.end].start) else { return };
        (self.origin, self.boundary) = (self.file_offset(last) as usize, last as usize);
        for cut in cuts.iter().rev() {
            let bytes = run[cut.start].start as usize..run[cut.end].start as usize;
            self.boundary -= bytes.len();
            self.text.drain(bytes);
        }
    }
}

/// The ranges of complete matches that later input does not depend on, in order. Each ends after
/// the match `from`, covers at least `min_bytes`, and is followed by at least `min_bytes`.
fn removable_ranges(run: &[Match], text: &str, from: usize, min_bytes: usize) -> Vec<Range<usize>> {
    let (mut cuts, mut next) = (Vec::<Range<usize>>::new(), Some(0));
    while let Some(parent) = next.take() {
        let Match { rule, start: mut gap_start, subtree_end, .. } = run[parent];
        let (mut child, mut before, mut first, mut last_two) = (parent + 1, rule, None, [None; 2]);
        while child < subtree_end as usize {
            let gap = text[gap_start as usize..run[child].start as usize].trim();
            let is_before_margin = run[child].start as usize + min_bytes <= text.len();
            // A record retains its first field, or it could be reparsed as a translated text.
            let is_removable =
                rule != Rule::record || first.is_some() || before == Rule::record_field;
            if is_before_margin && is_removable && starts_repetition(rule, gap, run[child].rule) {
                (first, last_two) = (first.or(Some(child)), [last_two[1], Some(child)]);
            }
            next = if run[child].subtree_end as usize > child + 1 { Some(child) } else { next };
            (gap_start, before, child) =
                (run[child].end, run[child].rule, run[child].subtree_end as usize);
        }
        // The chunk boundary can affect the last repetition and the end of the previous one.
        if let (Some(first), Some(end)) = (first, last_two[0])
            && end > from.max(first)
            && (run[end].start - run[first].start) as usize >= min_bytes
        {
            cuts.push(first..end);
            next = next.filter(|&inner| inner >= end);
        }
    }
    cuts
}

/// Whether `child` starts an iteration of a repetition, where the parser's state is invariant.
fn starts_repetition(parent: Rule, gap: &str, child: Rule) -> bool {
    use Rule::*;
    match parent {
        file | items | statements | properties | motion_entries | machine_entries
        | event_entries | table_rows | state_children | record | arms | text | maths => {
            !matches!(child, rest | too_deep | unclosed_block | unclosed_text)
        }
        if_statement | picture_if => gap.starts_with("else") && gap.ends_with("if"),
        square | arguments | parameters | states | accept | internal | choices | show | hide => {
            gap.starts_with(',') && child != no_closer
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::syntax::grammar::with_stack;

    fn assert_chunked_parse_matches(text: &str, sizes: impl IntoIterator<Item = usize>) {
        with_stack(|| {
            let whole = parse_rule(Rule::file, text, 0..text.len());
            for size in sizes {
                assert!(parse_in_chunks(text, 0..text.len(), size) == whole, "{size}:\n{text}");
            }
        });
    }

    #[test]
    fn chunked_parse_matches_whole_parse_for_valid_and_invalid_files() {
        for directory in ["scenes", "tests/golden/parses", "tests/golden/fails"] {
            let files = Path::new(env!("CARGO_MANIFEST_DIR")).join(directory).read_dir().unwrap();
            for path in files.map(|file| file.unwrap().path()) {
                if path.extension().is_some_and(|it| it == "scene") {
                    assert_chunked_parse_matches(
                        &std::fs::read_to_string(path).unwrap(),
                        [97, 400],
                    );
                }
            }
        }
    }

    #[test]
    fn every_repetition_can_be_split_at_any_chunk_boundary() {
        for [first, repeated, last] in [
            ["let a = [", "1 /*, */ + f(2, é), ", "[3]]"],
            ["let a = [[", "1: \"a\", ", "], [1: 2]] + b"],
            ["let a = \"", "x{f(1)}\\n`y\\val{z}`", "\"\nlet b = 1"],
            ["let a = `", "let b = [1, 2]\n", "`\nlet c = 1"],
            ["let a = 1 /*", "let b = 2\n", "*/ + 1"],
            ["let a = {", "b: match c { d: 1 }\n", "}"],
            ["let a = { b: 1\n", "en \"c\"\n", "}"],
            ["let a = { 1, ", "b: 2\nc d\n", "}"],
            ["proc p() { if a {}", "\nelse if b { c = 1 }", " else {} }"],
            ["proc p() { show a", ", b[1]", ", c = 1\n}"],
            ["proc p() {", "if a {}\nelse {}; -; x = ) 1\n", ""],
            ["machine m { states a", ", b", ", c -> d on e }"],
        ] {
            assert_chunked_parse_matches(&[first, &repeated.repeat(30), last].concat(), 64..96);
        }
    }

    #[test]
    fn all_but_the_last_two_of_each_open_block_and_list_are_cut() {
        let text = "scene s { let a = 1; let b = 2; let c = [3, 4, 5, 6, 7";
        let run = parse_rule(Rule::file, text, 0..text.len()).unwrap();
        let bytes = |cut: Range<usize>| run[cut.start].start as usize..run[cut.end].start as usize;
        let cut = Vec::from_iter(
            removable_ranges(&run, text, 0, 1).into_iter().map(|cut| &text[bytes(cut)]),
        );
        assert_eq!(cut, ["let a = 1; ", "4, 5, "]);
    }
}
