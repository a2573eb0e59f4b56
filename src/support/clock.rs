//! The one source of time. Offline, the harness and the doubles share a virtual clock.

use std::{
    fmt,
    str::FromStr,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
    time::Duration,
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Timers stop while a laptop sleeps and the wall clock does not, so a long wait looks up this often.
const LONGEST_NAP: Duration = Duration::from_secs(1);

/// Wall time in whole milliseconds, which is the precision of Gmail's `internalDate`.
#[derive(Clone, Debug)]
pub enum Clock {
    Real,
    /// Milliseconds since 1970. It moves only when someone waits on it or advances it.
    Virtual(Arc<AtomicI64>),
}

impl Clock {
    pub fn virtual_from(start: Timestamp) -> Self {
        Self::Virtual(Arc::new(AtomicI64::new(start.as_millisecond())))
    }

    pub fn now(&self) -> Timestamp {
        let millis = match self {
            Self::Real => Timestamp::now().as_millisecond(),
            Self::Virtual(millis) => millis.load(Ordering::SeqCst),
        };
        Timestamp::from_millisecond(millis).unwrap_or(Timestamp::MAX)
    }

    /// Jumps a virtual clock forward. The real one cannot be moved.
    pub fn advance_to(&self, time: Timestamp) {
        if let Self::Virtual(millis) = self {
            let rounded_up = time.plus(SignedDuration::from_nanos(999_999));
            millis.fetch_max(rounded_up.as_millisecond(), Ordering::SeqCst);
        }
    }

    pub async fn sleep(&self, duration: SignedDuration) {
        self.sleep_until(self.now().plus(duration)).await;
    }

    pub async fn sleep_until(&self, time: Timestamp) {
        self.advance_to(time);
        tokio::task::yield_now().await;
        while self.now() < time {
            let left = time.duration_since(self.now()).unsigned_abs();
            tokio::time::sleep(left.min(LONGEST_NAP)).await;
        }
    }

    /// Rings at `time`, to cut other work short. Virtual time stands still during work, so there it never rings.
    pub async fn alarm(&self, time: Timestamp) {
        match self {
            Self::Real => self.sleep_until(time).await,
            Self::Virtual(_) => std::future::pending().await,
        }
    }
}

/// Arithmetic that cannot panic on a time or a duration from outside.
pub trait Shift: Copy {
    fn plus(self, duration: SignedDuration) -> Self;
    fn minus(self, duration: SignedDuration) -> Self {
        self.plus(duration.saturating_mul(-1))
    }
}

impl Shift for Timestamp {
    fn plus(self, duration: SignedDuration) -> Self {
        let limit = if duration.is_negative() { Self::MIN } else { Self::MAX };
        self.checked_add(duration).unwrap_or(limit)
    }
}

/// The factor by which `--time-scale` multiplies every protocol duration.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct TimeScale(f64);

#[derive(Debug, thiserror::Error)]
#[error("a time scale is a number from 0.0001 to 1000; 0.01 turns five minutes into three seconds")]
pub struct BadTimeScale;

impl TimeScale {
    pub const NORMAL: Self = Self(1.0);

    /// Protocol time to clock time.
    pub fn apply(self, duration: SignedDuration) -> SignedDuration {
        Self::multiply(duration, self.0)
    }

    /// Clock time to protocol time.
    pub fn undo(self, duration: SignedDuration) -> SignedDuration {
        Self::multiply(duration, self.0.recip())
    }

    pub fn secs(self, seconds: i64) -> SignedDuration {
        self.apply(SignedDuration::from_secs(seconds))
    }

    pub fn factor(self) -> f64 {
        self.0
    }

    fn multiply(duration: SignedDuration, factor: f64) -> SignedDuration {
        SignedDuration::from_micros((duration.as_secs_f64() * factor * 1e6).round() as i64)
    }
}

impl TryFrom<f64> for TimeScale {
    type Error = BadTimeScale;

    fn try_from(factor: f64) -> Result<Self, Self::Error> {
        (0.0001..=1000.0).contains(&factor).then_some(Self(factor)).ok_or(BadTimeScale)
    }
}

impl FromStr for TimeScale {
    type Err = BadTimeScale;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<f64>().map_err(|_| BadTimeScale)?.try_into()
    }
}

impl fmt::Display for TimeScale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_virtual_clock_jumps_and_never_goes_back() {
        let clock = Clock::virtual_from(Timestamp::UNIX_EPOCH);
        clock.sleep(SignedDuration::from_hours(1)).await;
        clock.sleep_until(Timestamp::UNIX_EPOCH).await;
        assert_eq!(clock.now().as_second(), 3600);
    }

    #[test]
    fn a_scale_is_a_positive_finite_number() {
        assert_eq!("0.01".parse::<TimeScale>().unwrap().secs(300), SignedDuration::from_secs(3));
        for bad in ["0", "-1", "NaN", "inf", "fast"] {
            assert!(bad.parse::<TimeScale>().is_err(), "{bad}");
        }
    }
}
