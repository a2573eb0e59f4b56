//! How long to pause after Google fails, and the ways of repeating a read.

use futures_util::{Stream, StreamExt, stream};
use jiff::SignedDuration;

use super::{Cause, Error, Google};
use crate::support::clock::TimeScale;

/// In protocol seconds, as are all the figures here.
const LONGEST_PAUSE: i64 = 60;
const USUAL_PATIENCE: i64 = 120;
/// Enough for two more tries, which hold up a poll by no more than 3 s.
const BRIEF_PATIENCE: i64 = 4;
/// How many requests of one kind are under way at once. All kinds together have a limit of their own.
const SIDE_BY_SIDE: usize = 16;

/// Pauses that double, and are never shorter than Google asks.
#[derive(Clone, Copy, Debug)]
pub struct Backoff {
    next: i64,
    scale: TimeScale,
}

impl Backoff {
    pub fn starting_at(seconds: i64, scale: TimeScale) -> Self {
        Self { next: seconds, scale }
    }

    /// In clock time.
    pub fn pause_after(&mut self, error: &Error) -> SignedDuration {
        let pause = self.scale.secs(self.next);
        self.next = (self.next * 2).min(LONGEST_PAUSE);
        pause.max(error.asked_wait(self.scale).unwrap_or_default())
    }
}

impl Google {
    /// Repeats a read for up to two minutes while its error is transient. Never use it for a send.
    pub async fn retry<T>(&self, read: impl AsyncFnMut() -> Result<T, Error>) -> Result<T, Error> {
        self.repeat(USUAL_PATIENCE, Error::is_transient, read).await
    }

    /// Repeats one of a poll's many reads, so that a single slip of Google's does not fail the whole poll.
    pub async fn retry_briefly<T>(&self, read: impl AsyncFnMut() -> Result<T, Error>) -> Result<T, Error> {
        let is_slip = |error: &Error| {
            let may_hurry = !error.asks_for_rest() || matches!(error, Error::RateLimited { wait: None, .. });
            error.is_transient() && may_hurry && *error != Error::Unavailable(Cause::Timeout)
        };
        self.repeat(BRIEF_PATIENCE, is_slip, read).await
    }

    /// As [`Self::retry`], for something that may be gone.
    pub async fn find<T>(&self, read: impl AsyncFnMut() -> Result<T, Error>) -> Result<Option<T>, Error> {
        match self.retry(read).await {
            Err(Error::NotFound) => Ok(None),
            found => found.map(Some),
        }
    }

    /// Makes one read for each item, several at a time, and gives each answer as it comes.
    pub fn read_each<I, T>(
        &self,
        items: impl IntoIterator<Item = I>,
        read: impl AsyncFn(&I) -> Result<T, Error> + Copy,
    ) -> impl Stream<Item = (I, Result<T, Error>)> {
        let read_one = move |item| async move {
            let answer = self.retry_briefly(async || read(&item).await).await;
            (item, answer)
        };
        stream::iter(items).map(read_one).buffer_unordered(SIDE_BY_SIDE)
    }

    async fn repeat<T>(
        &self,
        patience: i64,
        may_pass: fn(&Error) -> bool,
        mut read: impl AsyncFnMut() -> Result<T, Error>,
    ) -> Result<T, Error> {
        // Patience is spent at the protocol's own pace, so that there are as many tries at any scale.
        let mut backoffs = [self.scale, TimeScale::NORMAL].map(|scale| Backoff::starting_at(1, scale));
        let mut left = SignedDuration::from_secs(patience);
        loop {
            let began = self.clock.now();
            let error = match read().await {
                Err(error) if may_pass(&error) => error,
                result => return result,
            };
            let [pause, unscaled] = backoffs.each_mut().map(|backoff| backoff.pause_after(&error));
            let took = self.clock.now().duration_since(began).max(SignedDuration::ZERO);
            left = left.saturating_sub(took).saturating_sub(unscaled);
            if left.is_negative() {
                return Err(error);
            }
            self.clock.sleep(pause).await;
        }
    }
}
