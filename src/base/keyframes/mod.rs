//! Animations made of cumulative affine keys.

mod key;
mod pose;
#[cfg(test)]
mod tests;

use key::Segment;
pub use key::{Blend, Change, Key, KeyError};
pub use pose::Pose;

use super::affine::{AffineTransformation, integer_power};

/// Tolerance on fractions of an iteration, so that 0.3 s is exactly three iterations of 0.1 s.
const TOLERANCE: f64 = 1e-12;

/// How often an animation runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    /// This many times, of which the last may be a part.
    Times(f64),
    /// Without end.
    Forever,
}

/// A duration and keys, each applied to the pose at the key before it.
///
/// ```
/// use canal::{AffineTransformation, DVec2, KeyframeAnimation};
///
/// const FORWARD: AffineTransformation = AffineTransformation::translation(5.0, 0.0);
/// let drive = KeyframeAnimation::from_transformations(4.0, [(0.25, FORWARD), (0.5, FORWARD)])?;
/// let car = DVec2::new(0.0, 2.0);
/// assert_eq!(drive.pose(1.5).about(car).apply(car), DVec2::new(7.5, 2.0));
/// # Ok::<(), canal::KeyError>(())
/// ```
///
/// A key written in parts can make whole turns, and a pivot makes them an orbit:
///
/// ```
/// use canal::{DVec2, Key, KeyframeAnimation, Repeat};
///
/// let year = Key::parts(1.0, DVec2::ONE, std::f64::consts::TAU, DVec2::ZERO).about(DVec2::ZERO);
/// let orbit = KeyframeAnimation::new(8.0, vec![year])?.repeated(Repeat::Forever, false);
/// let planet = DVec2::new(200.0, 0.0);
/// assert_eq!(orbit.pose(802.0).about(planet).apply(planet), DVec2::new(0.0, 200.0));
/// # Ok::<(), canal::KeyError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct KeyframeAnimation {
    duration: f64,
    keys: Vec<Key>,
    segments: Vec<Segment>,
    /// The pose after no keys, one key, and so on up to all.
    cumulative_poses: Vec<Pose>,
    repeat: Repeat,
    restart: bool,
}

impl KeyframeAnimation {
    /// An animation that runs once. A key at 0, or at the time of the key before it, applies at
    /// once, and after the last key the pose holds.
    ///
    /// # Errors
    /// If a key is out of order, outside the duration, or cannot be blended as it asks.
    pub fn new(duration_seconds: f64, keys: Vec<Key>) -> Result<Self, KeyError> {
        if !(0.0..f64::INFINITY).contains(&duration_seconds) {
            let message = "the duration must be finite and not negative";
            return Err(KeyError::new(0, message, "give a time such as `duration: 2s`"));
        }
        let (mut segments, mut cumulative_poses) = (Vec::new(), vec![Pose::IDENTITY]);
        for (index, key) in keys.iter().enumerate() {
            if !(0.0..=1.0 + TOLERANCE).contains(&key.at) {
                let help = "keys stand from 0% to 100%; move it, or lengthen `duration`";
                return Err(KeyError::new(index, "this key lies outside the duration", help));
            }
            if index > 0 && key.at < keys[index - 1].at - TOLERANCE {
                let help = "each key builds on the one before, so write them in order of time";
                return Err(KeyError::new(
                    index,
                    "this key is earlier than the one before it",
                    help,
                ));
            }
            segments.push(key.build_segment(index)?);
            cumulative_poses.push(cumulative_poses[index].then(key.end_pose()));
        }
        let repeat = Repeat::Times(1.0);
        Ok(Self {
            duration: duration_seconds,
            keys,
            segments,
            cumulative_poses,
            repeat,
            restart: false,
        })
    }

    /// An animation of [`Key::matrix`] keys, each given with its fraction of the duration.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn from_transformations(
        duration_seconds: f64,
        keys: impl IntoIterator<Item = (f64, AffineTransformation)>,
    ) -> Result<Self, KeyError> {
        Self::new(
            duration_seconds,
            keys.into_iter().map(|(at, key)| Key::matrix(at, key)).collect(),
        )
    }

    /// Each run goes on from the pose reached, or with `restart` from the start.
    #[must_use]
    pub fn repeated(self, repeat: Repeat, restart: bool) -> Self {
        Self { repeat, restart, ..self }
    }

    /// The keys, in order.
    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    /// The seconds that all runs take together, unless they never end.
    pub fn length(&self) -> Option<f64> {
        Some(self.iteration_count() * self.duration).filter(|length| length.is_finite())
    }

    /// The pose at a time since the start. After the end it holds.
    pub fn pose(&self, seconds: f64) -> Pose {
        self.pose_with(seconds, |key, u| self.keys[key].ease.at(u))
    }

    /// Like [`Self::pose`], but `ease` replaces the keys' eases. It is given the index of the key
    /// under way and the fraction of that key's time that has passed.
    pub fn pose_with(&self, seconds: f64, mut ease: impl FnMut(usize, f64) -> f64) -> Pose {
        let limit = self.iteration_count();
        if seconds < 0.0 || limit == 0.0 {
            return Pose::IDENTITY;
        }
        let iterations =
            Some((seconds / self.duration).min(limit)).filter(|iterations| iterations.is_finite());
        let iterations = iterations.unwrap_or(1.0);
        // The very end belongs to the last run, and any other boundary to the run that starts.
        let completed =
            (iterations + TOLERANCE * iterations.max(1.0)).floor().min(limit.ceil() - 1.0);
        let fraction = (iterations - completed).max(0.0);

        let next = self.keys.partition_point(|key| key.at <= fraction + TOLERANCE);
        let mut pose = self.cumulative_poses[next];
        if let Some(key) = self.keys.get(next) {
            let start = next.checked_sub(1).map_or(0.0, |last| self.keys[last].at);
            let u = ((fraction - start) / (key.at - start)).max(0.0);
            pose = pose.then(self.segments[next].pose_at(key, ease(next, u)));
        }
        if self.restart {
            return pose;
        }
        integer_power(self.cumulative_poses[self.keys.len()], completed, Pose::IDENTITY, Pose::then)
            .then(pose)
    }

    fn iteration_count(&self) -> f64 {
        match self.repeat {
            Repeat::Times(times) => times.max(0.0),
            Repeat::Forever => f64::INFINITY,
        }
    }
}
