//! The one source of time. Offline, the harness and the doubles share a virtual clock.

mod simulated;
mod steady;

use std::{
    fmt,
    str::FromStr,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use simulated::VirtualTime;
use steady::SteadyTime;

/// Timers stop while a laptop sleeps and the wall clock does not, so a long wait looks up this often.
const LONGEST_NAP: Duration = Duration::from_secs(1);

/// Time in whole milliseconds, which is the precision of Gmail's `internalDate`.
#[derive(Clone, Debug)]
pub enum Clock {
    /// This computer's clock, which may be wrong and may step.
    Real,
    Virtual(Arc<VirtualTime>),
    /// Google's time, kept at the pace of one of the other two. Whatever watches must use this.
    Steady {
        base: Box<Clock>,
        time: Arc<SteadyTime>,
    },
}

impl Clock {
    pub fn virtual_from(start: Timestamp) -> Self {
        let time = VirtualTime::default();
        time.advance_to(start);
        Self::Virtual(Arc::new(time))
    }

    /// A steady clock that starts at this one's time.
    pub fn steadied(&self) -> Self {
        Self::Steady {
            base: self.base().clone().into(),
            time: SteadyTime::new(self.now(), self.uptime()).into(),
        }
    }

    pub fn now(&self) -> Timestamp {
        match self {
            Self::Real => {
                Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or(Timestamp::MAX)
            }
            Self::Virtual(time) => time.wall_time(),
            Self::Steady { time, .. } => time.at(self.uptime()),
        }
    }

    /// The time for the doubles, which a simulated step of the computer's clock does not change.
    pub fn true_time(&self) -> Timestamp {
        if let Self::Virtual(time) = self { time.now() } else { self.now() }
    }

    /// Tells a steady clock the time in one of Google's answers, if that gives one.
    pub fn hear(&self, googles: Option<Timestamp>) {
        let Self::Steady { base, time } = self else { return };
        match googles {
            Some(googles) => time.hear(googles, self.uptime()),
            // An emulator may never give its time, and then only the computer's clock can show a sleep.
            None if !time.has_heard_google() => self.advance_to(base.now()),
            None => {}
        }
    }

    /// Brings a steady clock forward, if it is behind `then`.
    pub fn advance_to(&self, then: Timestamp) {
        if let Self::Steady { time, .. } = self {
            time.advance_to(then, self.uptime());
        }
    }

    pub async fn sleep(&self, duration: SignedDuration) {
        self.sleep_until(self.now().plus(duration)).await;
    }

    pub async fn sleep_until(&self, time: Timestamp) {
        while self.now() < time {
            let left = time.duration_since(self.now());
            match self.base() {
                Self::Virtual(clock) => clock.sleep_until(clock.now().plus(left)).await,
                _ => tokio::time::sleep(left.unsigned_abs().min(LONGEST_NAP)).await,
            }
        }
    }

    /// The result of `work`, unless `limit` comes first.
    pub async fn until<T>(&self, limit: Timestamp, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            result = work => Some(result),
            () = self.sleep_until(limit) => None,
        }
    }

    /// The answer to a request over the network, unless it takes longer than `timeout`.
    ///
    /// Every request must be made through this, or a virtual clock would move on without it.
    pub async fn request<T>(&self, timeout: Duration, request: impl Future<Output = T>) -> Option<T> {
        let in_time = async { tokio::time::timeout(timeout, request).await.ok() };
        let Self::Virtual(clock) = self.base() else { return in_time.await };
        let (answer, delay) = clock.request(in_time).await;
        let timeout = timeout.try_into().unwrap_or(SignedDuration::MAX);
        self.sleep(delay.min(timeout)).await;
        answer.filter(|_| delay <= timeout)
    }

    fn base(&self) -> &Self {
        if let Self::Steady { base, .. } = self { base } else { self }
    }

    /// How long the computer has been awake since some fixed moment.
    fn uptime(&self) -> SignedDuration {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        match self.base() {
            Self::Virtual(time) => time.uptime(),
            _ => SignedDuration::from_millis(START.elapsed().as_millis().try_into().unwrap_or(i64::MAX)),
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

    /// The scale at which to retry while a person waits for a check: a few seconds in all, not minutes.
    pub fn hurried(self) -> Self {
        Self(self.0.min(0.02))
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

    #[tokio::test]
    async fn on_a_virtual_clock_requests_run_side_by_side_and_can_time_out() {
        let clock = Clock::virtual_from(Timestamp::UNIX_EPOCH);
        let Clock::Virtual(time) = &clock else { unreachable!() };
        let answered_at = async |seconds| {
            let slow = async {
                tokio::time::sleep(Duration::from_millis(2)).await;
                time.delay_answer(SignedDuration::from_secs(seconds));
            };
            (clock.request(Duration::from_secs(30), slow).await, clock.now().as_second())
        };
        let all = tokio::join!(answered_at(7), answered_at(40), answered_at(3));
        assert_eq!(all, ((Some(()), 7), (None, 30), (Some(()), 3)));
    }

    #[tokio::test]
    async fn a_steady_clock_ignores_steps_and_learns_of_a_sleep_from_google() {
        let at = |seconds| Timestamp::from_second(seconds).unwrap();
        let computers = Clock::virtual_from(at(1000));
        let Clock::Virtual(time) = &computers else { unreachable!() };
        time.step_wall_time(SignedDuration::from_secs(500));
        let clock = computers.steadied();
        clock.hear(Some(at(1000)));
        for (step, then) in [(-900, 1010), (7000, 1020)] {
            time.step_wall_time(SignedDuration::from_secs(step));
            clock.sleep(SignedDuration::from_secs(10)).await;
            clock.hear(Some(at(900)));
            clock.hear(None);
            assert_eq!((clock.now(), time.now()), (at(then), at(then)));
        }
        time.suspend_until(at(2000));
        assert_eq!(clock.now(), at(1020));
        clock.hear(Some(at(2000)));
        assert_eq!(clock.now(), at(2000));
    }

    #[test]
    fn a_scale_is_a_positive_finite_number() {
        assert_eq!("0.01".parse::<TimeScale>().unwrap().secs(300), SignedDuration::from_secs(3));
        for bad in ["0", "-1", "NaN", "inf", "fast"] {
            assert!(bad.parse::<TimeScale>().is_err(), "{bad}");
        }
    }
}
