//! Keeps bulk reading within Gmail's quota.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
};

use jiff::Timestamp;

use super::Google;
use crate::support::clock::Shift;

/// Gmail allows each user 6,000 units a minute. The rest is kept for polls, sends and Charlie's replies.
const UNITS_A_MINUTE: u64 = 5_000;

/// When each request of the last minute was made, and its cost.
#[derive(Default)]
pub(super) struct Quota(Mutex<VecDeque<(Timestamp, u64)>>);

impl Google {
    pub(super) fn spend(&self, units: u64) {
        self.spent_in_last_minute(Some(units));
    }

    /// Whether mail that is not urgent may be read now.
    pub fn has_quota(&self) -> bool {
        self.spent_in_last_minute(None) < UNITS_A_MINUTE
    }

    pub async fn wait_for_quota(&self) {
        while !self.has_quota() {
            self.clock.sleep(self.scale.secs(1)).await;
        }
    }

    fn spent_in_last_minute(&self, more: Option<u64>) -> u64 {
        let (now, mut requests) =
            (self.clock.now(), self.quota.0.lock().unwrap_or_else(PoisonError::into_inner));
        let minute_ago = now.minus(self.scale.secs(60));
        requests.extend(more.map(|units| (now, units)));
        // A request that seems to lie ahead was made before the clock was set back.
        requests.retain(|(at, _)| (minute_ago..=now).contains(at));
        requests.iter().map(|(_, units)| units).sum()
    }
}
