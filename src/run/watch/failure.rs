//! How a poll fails, and how the failures of its parts add up.

use std::pin::pin;

use futures_util::{Stream, StreamExt};

use crate::google;

/// After so many of one poll's reads have found Google down, the rest are left for the next poll.
const MOST_OUTAGES: usize = 16;

#[derive(Debug, thiserror::Error)]
pub enum PollError {
    /// The poll is made again after a pause.
    #[error(transparent)]
    Google(#[from] google::Error),
    /// The run ends.
    #[error(transparent)]
    Journal(#[from] anyhow::Error),
}

pub type PollResult<T = ()> = Result<T, PollError>;

/// Hands each good answer to `note`. A failed read does not stop the others, but the poll fails in the end.
pub async fn note_each<I, T>(
    answers: impl Stream<Item = (I, Result<T, google::Error>)>,
    mut note: impl FnMut(I, T) -> anyhow::Result<()>,
) -> PollResult {
    let (mut answers, mut result, mut outages) = (pin!(answers), Ok(()), 0);
    while let Some((item, answer)) = answers.next().await {
        match answer {
            Ok(answer) => note(item, answer)?,
            Err(error) => {
                outages += usize::from(error.is_outage());
                if error.asks_for_rest() || outages == MOST_OUTAGES {
                    return Err(error.into());
                }
                result = Err(error.into());
            }
        }
    }
    result
}

/// The result of a poll whose parts were all tried, which is the gravest of their errors.
pub fn worst(parts: impl IntoIterator<Item = PollResult>) -> PollResult {
    let gravity = |error: &PollError| match error {
        PollError::Google(error) => usize::from(error.asks_for_rest()),
        PollError::Journal(_) => 2,
    };
    parts.into_iter().filter_map(Result::err).max_by_key(gravity).map_or(Ok(()), Err)
}
