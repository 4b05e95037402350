//! Frame times, and the division of frames into batches and segments for worker threads.

use std::ops::{Range, RangeInclusive};

use super::chapters::Chapter;
use super::frame_rate::FrameRate;
use crate::base::ticks::Ticks;

/// The cost of a moving frame relative to a still frame.
const STILLS_PER_MOVING_FRAME: usize = 10;
/// The segment counts at which splitting aims, so that a short movie, or the one scene that is not
/// cached, uses several cores. They ignore the core count, so that the output is deterministic.
const SEGMENTS_PER_MOVIE: usize = 8;
const SEGMENTS_PER_CHAPTER: usize = 2;

pub struct FrameSchedule {
    rate: FrameRate,
    chapters: Vec<Chapter>,
    /// The time of the final frame.
    last: Ticks,
    /// For each chapter and each of its `max_frame_count` frames, whether the frame is expected to
    /// differ from the one before.
    moving: Vec<Vec<bool>>,
}

/// Frames of one chapter that are encoded together, starting with a key frame.
pub struct SegmentPlan {
    pub times: Vec<Ticks>,
    /// How many of them are in the movie. The rest are encoded only so that the segment's cache key
    /// does not depend on how its scene's length is rounded.
    pub kept_count: usize,
}

impl FrameSchedule {
    /// The final frame shows the time `last`. `still_until` predicts when the frame at a given time
    /// next changes; it affects only how frames are divided.
    pub fn new(
        rate: FrameRate,
        chapters: Vec<Chapter>,
        last: Ticks,
        mut still_until: impl FnMut(Ticks) -> Ticks,
    ) -> Self {
        let find_moving_frames = |chapter: &Chapter| {
            let mut until = Ticks::ZERO;
            Vec::from_iter((0..chapter.max_frame_count).map(|index| {
                let time = chapter.times.start + rate.start(index);
                let is_moving = (until..chapter.times.end).contains(&time);
                if is_moving {
                    until = still_until(time);
                }
                is_moving
            }))
        };
        Self { rate, moving: chapters.iter().map(find_moving_frames).collect(), chapters, last }
    }

    fn count_frames(&self) -> usize {
        self.chapters[self.chapters.len() - 1].frames.end
    }

    pub fn time(&self, frame: usize) -> Ticks {
        let chapter = &self.chapters[self.chapters.partition_point(|it| it.frames.end <= frame)];
        self.get_time_in_chapter(chapter, frame - chapter.frames.start)
    }

    fn get_time_in_chapter(&self, chapter: &Chapter, index: usize) -> Ticks {
        let is_final =
            chapter.frames.end == self.count_frames() && index + 1 >= chapter.frames.len();
        if is_final { self.last } else { chapter.times.start + self.rate.start(index) }
    }

    /// Consecutive frame ranges, each costing about as much as `work` moving frames.
    pub fn split_into_batches(&self, work: usize) -> Vec<Range<usize>> {
        let chapters = self.chapters.iter().zip(&self.moving);
        let frames = chapters.flat_map(|(chapter, moving)| chapter.frames.clone().zip(moving));
        let (mut batches, mut start, mut weight) = (Vec::new(), 0, 0);
        for (frame, &is_moving) in frames {
            weight += if is_moving { STILLS_PER_MOVING_FRAME } else { 1 };
            if weight >= work * STILLS_PER_MOVING_FRAME || frame + 1 == self.count_frames() {
                batches.push(start..frame + 1);
                (start, weight) = (frame + 1, 0);
            }
        }
        batches
    }

    /// Splits each chapter by its own frames alone, so that an edit moves no boundary in another.
    pub fn split_into_segments(
        &self,
        moving_counts: RangeInclusive<usize>,
    ) -> impl Iterator<Item = SegmentPlan> {
        let (min_count, max_count) = moving_counts.into_inner();
        let part_count = SEGMENTS_PER_MOVIE.div_ceil(self.chapters.len()).max(SEGMENTS_PER_CHAPTER);
        self.chapters.iter().zip(&self.moving).flat_map(move |(chapter, moving)| {
            let total_count = moving.iter().filter(|&&is_moving| is_moving).count();
            let moving_count = total_count.div_ceil(part_count).clamp(min_count, max_count);
            let ranges = split_frames(moving, moving_count, self.rate.max_key_frame_interval());
            let ranges = ranges.into_iter().filter(|range| range.start < chapter.frames.len());
            ranges.map(move |range| SegmentPlan {
                kept_count: range.len().min(chapter.frames.len() - range.start),
                times: range.map(|index| self.get_time_in_chapter(chapter, index)).collect(),
            })
        })
    }
}

/// Ranges of at most `max_length` frames, of which at most `max_moving_count` move.
fn split_frames(moving: &[bool], max_moving_count: usize, max_length: usize) -> Vec<Range<usize>> {
    let (mut ranges, mut start, mut moving_count) = (Vec::new(), 0, 0);
    for (index, &is_moving) in moving.iter().enumerate() {
        if is_moving && moving_count == max_moving_count || index - start == max_length {
            ranges.push(start..index);
            (start, moving_count) = (index, 0);
        }
        moving_count += usize::from(is_moving);
    }
    ranges.push(start..moving.len());
    ranges
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn still_frames_make_a_longer_batch() {
        let (second, end) = (Ticks::SECOND, Ticks::from_seconds(4.0));
        let chapter = Chapter { frames: 0..40, times: Ticks::ZERO..end, max_frame_count: 40 };
        let schedule = FrameSchedule::new(FrameRate::new(10.0), vec![chapter], end, |time| {
            if time < second { time } else { Ticks::NEVER }
        });
        // Frames 0 to 10 move, and the 29 still ones weigh less than three more.
        assert_eq!(schedule.split_into_batches(5), [0..5, 5..10, 10..40]);
        assert_eq!((schedule.time(10), schedule.time(39)), (second, end));
    }
}
