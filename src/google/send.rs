//! Sends a mail at most once.
//!
//! Gmail has no idempotency key, and a send that is answered with a rate limit may have been carried out.
//! So a lost answer is never followed by another try, and a refusal only once the mailbox shows no copy.

use jiff::Timestamp;

use super::{Backoff, Error, Google, MessageRef, SendError};
use crate::support::clock::Shift;

/// In protocol seconds. It gives a mail that did leave the time to show in Sent.
const FIRST_PAUSE: i64 = 5;

/// Whoever keeps the record of a send, and can look for its copy in Sent.
pub trait SentLookup {
    type Error;

    /// Hears Gmail's answer to a try that began at `began`.
    fn note(&mut self, began: Timestamp, answer: &Result<MessageRef, SendError>) -> Result<(), Self::Error>;

    /// Reads the mailbox through `time`, which may be still to come, and gives up at `limit`.
    async fn look(&mut self, time: Timestamp, limit: Timestamp) -> Result<SentCopy, Self::Error>;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SentCopy {
    Found,
    Absent,
    /// The mailbox could not be read.
    Unknown,
}

pub enum Delivery {
    /// Gmail accepted the mail, or the lookup found it.
    Sent,
    /// The answer was lost, for this reason. The mail may have left.
    AnswerLost(Error),
    Refused(Error),
}

/// Hands `raw` to Gmail. No try begins after `limit`.
pub async fn send_once<W: SentLookup>(
    google: &Google,

    raw: &[u8],
    limit: Timestamp,
    lookup: &mut W,
) -> Result<Delivery, W::Error> {
    let (clock, mut backoff) = (&google.clock, Backoff::starting_at(FIRST_PAUSE, google.scale));
    loop {
        let began = clock.now();
        let answer = google.send(raw).await;
        lookup.note(began, &answer)?;
        let error = match answer {
            Ok(_) => return Ok(Delivery::Sent),
            Err(SendError::Unknown(error)) => return Ok(Delivery::AnswerLost(error)),
            Err(SendError::NotSent(error)) => error,
        };
        let retry = clock.now().plus(backoff.pause_after(&error));
        if !error.is_transient() || retry > limit {
            return Ok(Delivery::Refused(error));
        }
        match lookup.look(retry, limit).await? {
            SentCopy::Found => return Ok(Delivery::Sent),
            SentCopy::Unknown => return Ok(Delivery::Refused(error)),
            SentCopy::Absent => {}
        }
    }
}
