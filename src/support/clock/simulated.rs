//! Time that passes only when nothing else can happen, so that a run of minutes takes moments.
//!
//! It stands still while a request is on the wire. Once every task waits for the clock, it jumps to the earliest
//! time that one of them waits for. Tokio's own paused clock cannot do this, since it jumps while a socket is read.

use std::{
    collections::BTreeSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::{SignedDuration, Timestamp};
use tokio::{sync::Notify, task::yield_now};

use super::Shift;

#[derive(Debug, Default)]
pub struct VirtualTime {
    state: Mutex<State>,
    /// Requests take turns on the wire, so that a delay is known to be for the one that has it.
    wire: tokio::sync::Mutex<()>,
    wire_is_free: Notify,
}

#[derive(Debug, Default)]
struct State {
    now: Timestamp,
    /// How far the simulated computer's clock is ahead of `now`, and how long that computer has slept.
    wall_error: SignedDuration,
    slept: SignedDuration,
    /// When each sleeper is to wake, with a number that tells it from others.
    alarms: BTreeSet<(Timestamp, u64)>,
    /// The requests that are on the wire or wait for it.
    requests: usize,
    /// Counts every start and end of a sleep or a request. While it rises, some task is still at work.
    activity: u64,
    answer_delay: SignedDuration,
}

/// A sleep or a request that is under way. Either may be dropped before it ends.
struct UnderWay<'a> {
    time: &'a VirtualTime,
    alarm: Option<(Timestamp, u64)>,
}

impl VirtualTime {
    pub fn now(&self) -> Timestamp {
        self.state().now
    }

    pub fn advance_to(&self, time: Timestamp) {
        let mut state = self.state();
        state.now = state.now.max(whole_milliseconds(time));
    }

    /// The time by the simulated computer's clock.
    pub(super) fn wall_time(&self) -> Timestamp {
        let state = self.state();
        state.now.plus(state.wall_error)
    }

    pub fn step_wall_time(&self, step: SignedDuration) {
        let mut state = self.state();
        state.wall_error = state.wall_error.saturating_add(step);
    }

    pub(super) fn uptime(&self) -> SignedDuration {
        let state = self.state();
        state.now.as_duration() - state.slept
    }

    /// Puts the simulated computer to sleep. Its uptime stands still meanwhile, as on macOS and Linux.
    pub fn suspend_until(&self, time: Timestamp) {
        let before = self.now();
        self.advance_to(time);
        let slept = self.now().duration_since(before);
        self.state().slept += slept;
    }

    /// Has the answer that is now being served arrive this much later.
    pub fn delay_answer(&self, delay: SignedDuration) {
        let mut state = self.state();
        state.answer_delay = state.answer_delay.saturating_add(delay);
    }

    pub(super) async fn sleep_until(&self, time: Timestamp) {
        let _sleep = UnderWay::begin(self, Some(time));
        while self.now() < time {
            let wire_is_free = self.wire_is_free.notified();
            let (requests, activity) = self.work();
            if requests > 0 {
                wire_is_free.await;
                continue;
            }
            // A task that another has just woken needs a second turn to show that it has work.
            yield_now().await;
            yield_now().await;
            let earliest = self.state().alarms.first().map_or(time, |(earliest, _)| *earliest);
            if self.work() == (0, activity) {
                self.advance_to(earliest);
            }
        }
    }

    /// Makes a request with the clock stopped, and returns its answer with how late that is to arrive.
    pub(super) async fn request<T>(&self, request: impl Future<Output = T>) -> (T, SignedDuration) {
        let _request = UnderWay::begin(self, None);
        let _turn = self.wire.lock().await;
        let answer = request.await;
        (answer, std::mem::take(&mut self.state().answer_delay))
    }

    fn work(&self) -> (usize, u64) {
        let state = self.state();
        (state.requests, state.activity)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> UnderWay<'a> {
    fn begin(time: &'a VirtualTime, wakes_at: Option<Timestamp>) -> Self {
        let mut state = time.state();
        state.activity += 1;
        let alarm = wakes_at.map(|wakes_at| (wakes_at, state.activity));
        state.alarms.extend(alarm);
        state.requests += usize::from(alarm.is_none());
        Self { time, alarm }
    }
}

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        let mut state = self.time.state();
        state.activity += 1;
        match self.alarm {
            Some(alarm) => drop(state.alarms.remove(&alarm)),
            None => state.requests -= 1,
        }
        if state.requests == 0 {
            self.time.wire_is_free.notify_waiters();
        }
    }
}

/// Rounds up, so that a sleeper never wakes early.
fn whole_milliseconds(time: Timestamp) -> Timestamp {
    let millis = time.plus(SignedDuration::from_nanos(999_999)).as_millisecond();
    Timestamp::from_millisecond(millis).unwrap_or(Timestamp::MAX)
}
