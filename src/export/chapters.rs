//! Assigns a movie's frames to its scenes.

use std::ops::Range;

use super::frame_rate::FrameRate;
use crate::base::ticks::Ticks;

/// 10 µs. If a frame is no whole number of ticks, as at 29.97 frames a second, a scene's offset from
/// the frame grid is rounded to this, so that it survives a shift by whole frames.
const PHASE_RESOLUTION: i64 = Ticks::SECOND.0 / 100_000;

/// The consecutive frames that show one scene.
#[derive(Debug, PartialEq)]
pub struct Chapter {
    /// Indices in the movie. Never empty.
    pub frames: Range<usize>,
    /// In presentation time, from the first frame to the scene's end.
    pub times: Range<Ticks>,
    /// At least `frames.len()`. It stays the same when an earlier scene's length changes.
    pub max_frame_count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FrameGrid {
    /// Frame k shows time k / fps.
    Global,
    /// The frame during which a scene starts shows its time 0. A scene's frames then do not depend
    /// on the scenes before it, and are less than one frame early.
    PerScene,
}

/// Divides `frame_count` frames, which cover `range`, at the ascending `scene_starts`.
pub fn split_into_chapters(
    rate: FrameRate,
    frame_count: usize,
    range: Range<Ticks>,
    scene_starts: impl Iterator<Item = Ticks>,
    grid: FrameGrid,
) -> Vec<Chapter> {
    let inner_starts = scene_starts.filter(|&start| range.start < start && start < range.end);
    let starts = Vec::from_iter([range.start].into_iter().chain(inner_starts));
    let mut chapters = Vec::new();
    let (mut end_frame, mut end) = (frame_count, range.end);
    for start in starts.into_iter().rev() {
        let (first_frame, phase) = locate_first_frame(rate, start - range.start, grid);
        // The final frame shows the end of the range, so it belongs to the last chapter.
        let frames = first_frame.min(frame_count - 1)..end_frame;
        let max_frame_count = match grid {
            FrameGrid::Global => frames.len(),
            FrameGrid::PerScene => {
                rate.find_first_frame(end - start) + usize::from(end == range.end)
            }
        };
        let times = start + phase..end;
        (end_frame, end) = (frames.start, start);
        if !frames.is_empty() {
            let max_frame_count = max_frame_count.max(frames.len());
            chapters.push(Chapter { frames, times, max_frame_count });
        }
    }
    chapters.reverse();
    chapters
}

/// The first frame of a scene that starts at `offset` in the movie, and the scene time that it shows.
fn locate_first_frame(rate: FrameRate, offset: Ticks, grid: FrameGrid) -> (usize, Ticks) {
    if grid == FrameGrid::PerScene {
        return (rate.find_first_frame(offset + Ticks(1)) - 1, Ticks::ZERO);
    }
    let resolution = if rate.has_whole_ticks() { 1 } else { PHASE_RESOLUTION };
    let frame = rate.find_first_frame(Ticks::ZERO.max(offset - Ticks(resolution - 1)));
    let phase = (rate.start(frame) - offset).0.max(0);
    (frame, Ticks((phase + resolution / 2) / resolution * resolution))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split_scenes(fps: f64, lengths: [f64; 3], grid: FrameGrid) -> Vec<Chapter> {
        let [a, b, c] = lengths.map(Ticks::from_seconds);
        let (rate, end) = (FrameRate::new(fps), a + b + c);
        split_into_chapters(rate, rate.count(end), Ticks::ZERO..end, [a, a + b].into_iter(), grid)
    }

    #[test]
    fn a_scene_without_a_frame_has_no_chapter() {
        let list_frames = |grid| {
            let chapters = split_scenes(10.0, [0.22, 0.05, 0.33], grid);
            Vec::from_iter(chapters.into_iter().map(|it| (it.frames, it.times.start)))
        };
        let [zero, snapped, global] = [0.0, 0.27, 0.3].map(Ticks::from_seconds);
        assert_eq!(list_frames(FrameGrid::Global), [(0..3, zero), (3..6, global)]);
        assert_eq!(list_frames(FrameGrid::PerScene), [(0..2, zero), (2..6, snapped)]);
    }

    #[test]
    fn a_shift_by_whole_frames_keeps_the_phase_at_29_97_fps() {
        for first_length in [1.0, 30.0 / 29.97] {
            let describe_later_chapters = |added_frame_count: u32| {
                let length = first_length + f64::from(added_frame_count) / 29.97;
                let chapters = split_scenes(29.97, [length, 0.77, 2.0], FrameGrid::Global);
                let later = chapters.into_iter().skip(1);
                Vec::from_iter(later.map(|it| (it.frames.len(), it.times.end - it.times.start)))
            };
            assert!(
                (1..200).all(|count| describe_later_chapters(count) == describe_later_chapters(0))
            );
        }
    }
}
