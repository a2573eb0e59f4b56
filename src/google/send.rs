//! Sends a mail at most once.
//!
//! Gmail has no idempotency key, and a send that is answered with a rate limit may have been carried out.
//! So a lost answer is never followed by another try, and a refusal only once the mailbox shows no copy.

use jiff::Timestamp;

use super::{Error, Google, MessageRef, SendError};
use crate::support::clock::{Clock, Shift, TimeScale};

/// In protocol seconds. It doubles with each try.
const FIRST_PAUSE: i64 = 5;

/// Whoever keeps the record of a send, and can look for its copy in Sent.
pub trait Witness {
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
    /// Gmail accepted the mail, or the witness found it.
    Sent,
    /// The answer was lost, for this reason. The mail may have left.
    AnswerLost(Error),
    Refused(Error),
}

/// Hands `raw` to Gmail. No try begins after `limit`.
pub async fn send_once<W: Witness>(
    google: &Google,
    (clock, scale): (&Clock, TimeScale),
    raw: &[u8],
    limit: Timestamp,
    witness: &mut W,
) -> Result<Delivery, W::Error> {
    let mut pause = scale.secs(FIRST_PAUSE);
    loop {
        let began = clock.now();
        let answer = google.send(raw).await;
        witness.note(began, &answer)?;
        let error = match answer {
            Ok(_) => return Ok(Delivery::Sent),
            Err(SendError::Unknown(error)) => return Ok(Delivery::AnswerLost(error)),
            Err(SendError::NotSent(error)) => error,
        };
        let retry = clock.now().plus(pause.max(error.asked_wait(scale).unwrap_or_default()));
        if !error.is_transient() || retry > limit {
            return Ok(Delivery::Refused(error));
        }
        match witness.look(retry, limit).await? {
            SentCopy::Found => return Ok(Delivery::Sent),
            SentCopy::Unknown => return Ok(Delivery::Refused(error)),
            SentCopy::Absent => pause = pause.saturating_mul(2),
        }
    }
}
