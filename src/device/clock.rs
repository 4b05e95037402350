//! The host's clock: the monotonic clock, corrected to follow the output device while it plays.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use crate::base::ticks::Ticks;

/// A larger difference between the device and the clock is a discontinuity, such as an underrun.
const MAX_DRIFT: Ticks = Ticks::from_seconds(0.1);
/// Each callback corrects this fraction of the drift, which filters out scheduling jitter.
const DRIFT_DIVISOR: i64 = 16;

#[derive(Clone)]
pub struct AudioClock {
    epoch: Instant,
    /// The clock's time minus the time since `epoch`, in ticks.
    correction: Arc<AtomicI64>,
}

impl AudioClock {
    pub fn start() -> Self {
        Self { epoch: Instant::now(), correction: Arc::default() }
    }

    pub fn now(&self) -> Ticks {
        Ticks::from_seconds(self.epoch.elapsed().as_secs_f64())
            + Ticks(self.correction.load(Ordering::Relaxed))
    }

    pub fn to_instant(&self, time: Ticks) -> Instant {
        let elapsed = time - Ticks(self.correction.load(Ordering::Relaxed));
        self.epoch + Duration::from_secs_f64(elapsed.seconds().max(0.0))
    }

    pub fn adjust(&self, amount: Ticks) {
        self.correction.fetch_add(amount.0, Ordering::Relaxed);
    }
}

/// Assigns clock times to the consecutive buffers of an output stream.
#[derive(Clone, Default)]
pub struct StreamPosition {
    next_buffer_time: Option<Ticks>,
}

impl StreamPosition {
    /// Returns the time of a buffer of `duration`, and the adjustment that the clock needs.
    /// `audible_at` is the time on the clock at which the device will play the buffer.
    pub fn advance(&mut self, audible_at: Ticks, duration: Ticks) -> (Ticks, Ticks) {
        let is_continuous = |time: &Ticks| (*time - audible_at).0.abs() <= MAX_DRIFT.0;
        let time = self.next_buffer_time.filter(is_continuous).unwrap_or(audible_at);
        self.next_buffer_time = Some(time + duration);
        (time, Ticks((time - audible_at).0 / DRIFT_DIVISOR))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUFFER: Ticks = Ticks::from_seconds(0.02);

    #[test]
    fn the_clock_follows_a_fast_device_for_an_hour() {
        let (mut position, mut correction) = (StreamPosition::default(), Ticks::ZERO);
        for index in 0..180_000 {
            // The device is 0.1% fast, which amounts to 3.6 s, and callbacks have 4 ms of jitter.
            let wall_time = index as f64 * 0.02 / 1.001 + (index % 5) as f64 * 0.001;
            let clock_time = Ticks::from_seconds(wall_time) + correction;
            let (time, adjustment) = position.advance(clock_time, BUFFER);
            correction += adjustment;
            assert_eq!(time, Ticks(index * BUFFER.0), "samples were skipped or repeated");
            assert!((time - clock_time).seconds().abs() < 0.005);
        }
    }

    #[test]
    fn an_underrun_moves_the_stream_and_not_the_clock() {
        let mut position = StreamPosition::default();
        position.advance(Ticks::ZERO, BUFFER);
        assert_eq!(position.advance(Ticks::SECOND, BUFFER), (Ticks::SECOND, Ticks::ZERO));
    }
}
