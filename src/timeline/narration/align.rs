//! Aligns the languages of a narrated line at its marks.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::take::{Take, UnalignedTake};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::rich_text::RichText;
use crate::base::sound::ClipSource;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::value::text::Text;

pub type MarkOffsets = IndexMap<Symbol, Ticks, FxBuildHasher>;

/// All times are offsets from the line's start.
pub struct AlignedLine {
    pub takes: Vec<Take>,
    /// When the last language ends.
    pub duration: Ticks,
    /// When the slowest language reaches each mark.
    pub marks: MarkOffsets,
    /// Each change of any language's caption, in order. The first is at 0.
    pub captions: Vec<(Ticks, Text)>,
}

/// One language's progress through its segments.
struct Cursor {
    take: UnalignedTake,
    segments_by_mark: FxHashMap<Symbol, usize>,
    /// The offsets of the segments that have started.
    starts: Vec<Ticks>,
    /// When the next segment starts.
    time: Ticks,
}

impl Cursor {
    fn new(take: UnalignedTake) -> Result<Self> {
        let mut segments_by_mark = FxHashMap::default();
        for (index, segment) in take.segments.iter().enumerate() {
            if let Some(mark) = segment.mark
                && segments_by_mark.insert(mark.name, index).is_some()
            {
                let message = format!("this line has the mark `{}` twice", mark.name);
                return Err(
                    Diagnostic::error(DiagnosticCode::Duplicate, message).help("rename one")
                );
            }
        }
        Ok(Self { take, segments_by_mark, starts: Vec::new(), time: Ticks::ZERO })
    }

    /// Plays the segments before `index`, and returns the offset of that one.
    fn advance_to(&mut self, index: usize) -> Ticks {
        while self.starts.len() < index {
            let duration = self.take.timings[self.starts.len()].0;
            self.starts.push(self.time);
            self.time += duration;
        }
        self.starts.get(index).copied().unwrap_or(self.time)
    }

    /// Delays the next segment to `time`, if it starts at `mark` and is not part of a recording.
    fn wait_at(&mut self, mark: Symbol, time: Ticks) {
        let can_wait =
            matches!(self.take.take.source, ClipSource::Synthesis | ClipSource::Estimate);
        if can_wait && self.segments_by_mark.get(&mark) == Some(&self.starts.len()) {
            self.time = time;
        }
    }
}

/// Marks are resolved in the first language's order. A translation that reorders two of them does
/// not wait at the one that it reaches early, which would be a deadlock.
pub fn align_takes(takes: Vec<UnalignedTake>) -> Result<AlignedLine> {
    let names = takes.iter().flat_map(|unaligned| &unaligned.take.marks);
    let mut marks = MarkOffsets::from_iter(names.map(|&name| (name, Ticks::ZERO)));
    let mut cursors: Vec<_> = takes.into_iter().map(Cursor::new).collect::<Result<_>>()?;
    for (&name, offset) in &mut marks {
        for cursor in &mut cursors {
            if let Some(&index) = cursor.segments_by_mark.get(&name) {
                *offset = cursor.advance_to(index).max(*offset);
            }
        }
        cursors.iter_mut().for_each(|cursor| cursor.wait_at(name, *offset));
    }
    let (mut takes, mut changes, mut duration) = (Vec::new(), Vec::new(), Ticks::ZERO);
    for (language, mut cursor) in cursors.into_iter().enumerate() {
        duration = duration.max(cursor.advance_to(cursor.take.segments.len()));
        let UnalignedTake { mut take, segments, timings } = cursor.take;
        for ((segment, (_, clip)), start) in segments.into_iter().zip(timings).zip(cursor.starts) {
            take.clips.extend(clip.map(|clip| (start, clip)));
            changes.extend(segment.caption.map(|caption| (start, language, caption)));
        }
        takes.push(take);
    }
    let captions = merge_captions(changes, takes.len());
    Ok(AlignedLine { takes, duration, marks, captions })
}

fn merge_captions(
    mut changes: Vec<(Ticks, usize, RichText)>,
    language_count: usize,
) -> Vec<(Ticks, Text)> {
    changes.sort_by_key(|&(offset, ..)| offset);
    let mut current = vec![RichText::default(); language_count];
    let groups = changes.chunk_by(|a, b| a.0 == b.0).map(|group| {
        group.iter().for_each(|(_, language, caption)| current[*language] = caption.clone());
        (group[0].0, Text::translated(current.clone()))
    });
    groups.collect()
}
