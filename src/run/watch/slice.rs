//! Keeps one channel from holding up another.
//!
//! A look gets a slice of time. A request that outlasts it is set aside, and the next slice takes it up again.

use futures_util::{FutureExt, future::LocalBoxFuture};
use jiff::Timestamp;

use super::LookError;
use crate::{google::Google, support::clock::Clock};

#[derive(Clone, Copy)]
pub struct Slice<'a> {
    pub google: &'a Google,
    pub clock: &'a Clock,
    pub ends: Timestamp,
    /// A deadline that has passed, and calls for a thorough look.
    pub deadline: Option<Timestamp>,
}

/// A request that may be under way, with when it began.
pub struct Request<'a, T>(Option<(Timestamp, LocalBoxFuture<'a, T>)>);

impl<T> Default for Request<'_, T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<'a, T> Request<'a, T> {
    pub fn is_under_way(&self) -> bool {
        self.0.is_some()
    }

    /// Does nothing while another is under way.
    pub fn start(&mut self, slice: Slice, request: impl Future<Output = T> + 'a) {
        self.0.get_or_insert_with(|| (slice.clock.now(), request.boxed_local()));
    }

    /// The answer and when it was asked for, or nothing if no request is under way.
    pub async fn answer(&mut self, slice: Slice<'_>) -> Result<Option<(Timestamp, T)>, LookError> {
        let Some((began, request)) = &mut self.0 else { return Ok(None) };
        // No alarm rings on the virtual clock. On the real one even a late request gets a start, so none starves.
        if matches!(slice.clock, Clock::Virtual(_)) && slice.clock.now() > slice.ends {
            return Err(LookError::Unfinished);
        }
        let answer = tokio::select! {
            biased;
            answer = request => (*began, answer),
            () = slice.clock.alarm(slice.ends) => return Err(LookError::Unfinished),
        };
        self.0 = None;
        Ok(Some(answer))
    }

    /// The answer to the request that is under way, or else to this one.
    pub async fn ask(
        &mut self,
        slice: Slice<'_>,
        request: impl Future<Output = T> + 'a,
    ) -> Result<(Timestamp, T), LookError> {
        self.start(slice, request);
        self.answer(slice).await?.ok_or(LookError::Unfinished)
    }
}
