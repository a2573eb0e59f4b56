//! The time of a run, which no step of this computer's clock can move.
//!
//! It counts the time that the computer has been awake, which never steps. That count stands still during a sleep,
//! so it is brought forward whenever Google's own time shows it to be behind. The sleep then shows in the journal.

use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};

use super::Shift;

/// Google gives its time in whole seconds, and its answer takes a moment to arrive.
const TOLERANCE: SignedDuration = SignedDuration::from_secs(2);

/// Each method takes `uptime`, which is how long the computer has been awake since some fixed moment.
#[derive(Debug)]
pub struct SteadyTime(Mutex<State>);

#[derive(Debug)]
struct State {
    /// The time at an uptime of zero.
    origin: Timestamp,
    has_heard_google: bool,
}

impl SteadyTime {
    pub fn new(now: Timestamp, uptime: SignedDuration) -> Self {
        Self(Mutex::new(State { origin: now.minus(uptime), has_heard_google: false }))
    }

    pub fn at(&self, uptime: SignedDuration) -> Timestamp {
        self.state().origin.plus(uptime)
    }

    /// Only Google's first answer, which comes before a run begins, may set the time back.
    pub fn hear(&self, googles: Timestamp, uptime: SignedDuration) {
        let (mut state, origin) = (self.state(), googles.minus(uptime));
        let behind = origin.duration_since(state.origin);
        if behind > TOLERANCE || behind < -TOLERANCE && !state.has_heard_google {
            state.origin = origin;
        }
        state.has_heard_google = true;
    }

    pub fn has_heard_google(&self) -> bool {
        self.state().has_heard_google
    }

    pub fn advance_to(&self, time: Timestamp, uptime: SignedDuration) {
        let mut state = self.state();
        state.origin = state.origin.max(time.minus(uptime));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
