//! Gmail's quota for one user, at the prices of May 2026.

use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};

use crate::support::clock::Shift;

const UNITS_PER_MINUTE: u64 = 6_000;

#[derive(Default)]
pub struct Meter {
    pub total: u64,
    /// The most that was asked for in any minute, refused calls included.
    pub peak: u64,
    last_minute: VecDeque<(Timestamp, u64)>,
    in_last_minute: u64,
}

impl Meter {
    /// Counts a call, and says whether the quota allows it.
    pub fn spend(&mut self, units: u64, now: Timestamp, minute: SignedDuration) -> bool {
        while let Some((_, old)) = self.last_minute.pop_front_if(|(time, _)| time.plus(minute) <= now) {
            self.in_last_minute -= old;
        }
        self.last_minute.push_back((now, units));
        self.in_last_minute += units;
        self.total += units;
        self.peak = self.peak.max(self.in_last_minute);
        self.in_last_minute <= UNITS_PER_MINUTE
    }
}
