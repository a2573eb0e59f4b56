//! Sends an event's mail, and looks in Sent whenever Gmail's answer leaves a doubt.

use std::convert::Infallible;

use jiff::{SignedDuration, Timestamp};

use super::{
    ledger::SendRecord,
    search::{Collector, MailSearch},
    wait,
};
use crate::{
    google::{
        self, Delivery, Google, Label, Message, MessageRef, SendError, SentCopy, SentLookup, send_once,
    },
    protocol::outgoing::{self, SEND_ID_HEADER},
    support::clock::Shift,
};

/// How long Gmail may keep turning a mail down. In protocol time, as are the next two.
const PATIENCE: SignedDuration = SignedDuration::from_mins(2);
/// How long a mail is looked for after a lost answer, and after a rate limit that is not waited out.
const AFTER_LOSS: SignedDuration = SignedDuration::from_secs(60);
const AFTER_LIMIT: SignedDuration = SignedDuration::from_secs(5);

/// Sends `raw` at most once, and notes its ids in `attempt` if it is known to have left.
pub(super) async fn deliver(google: &Google, attempt: &mut SendRecord, raw: &[u8]) -> Delivery {
    let search = MailSearch::new(
        google,
        OwnCopy { attempt, found: None },
        Some(attempt.history_id.clone()),
        Some(attempt.at),
    );
    let mut outbox = Outbox { google, search };
    let limit = google.clock.now().plus(google.scale.apply(PATIENCE));
    let Ok(delivery) = send_once(google, raw, limit, &mut outbox).await;
    let doubt = match delivery {
        Delivery::AnswerLost(_) => Some(AFTER_LOSS),
        Delivery::Refused(google::Error::RateLimited { .. }) => Some(AFTER_LIMIT),
        _ => None,
    };
    let is_unchecked = match doubt {
        Some(within) => {
            wait::poll(google, within, async |thoroughly| outbox.find_copy(thoroughly).await).await.is_err()
        }
        None => false,
    };
    let Some(message) = outbox.search.found.collector.found else {
        return match delivery {
            // An error promises that no mail has left, which a rate limit alone does not prove.
            Delivery::Refused(error) if is_unchecked => Delivery::AnswerLost(error),
            delivery => delivery,
        };
    };
    (attempt.message, attempt.thread) = (Some(message.id), message.thread);
    Delivery::Sent
}

pub(super) fn has_left(message: &Message) -> bool {
    message.labels.contains(&Label::Sent) && !message.labels.contains(&Label::Draft)
}

struct Outbox<'a> {
    google: &'a Google,
    search: MailSearch<'a, OwnCopy<'a>>,
}

struct OwnCopy<'a> {
    attempt: &'a SendRecord,
    found: Option<MessageRef>,
}

impl Collector for OwnCopy<'_> {
    /// The copy is known by its header, or if Gmail dropped that, by its subject.
    fn take(&mut self, message: Message) {
        let (header, ours) = (|name| message.header(name), (self.attempt.send_id, &*self.attempt.subject));
        if has_left(&message) && outgoing::is_copy(header(SEND_ID_HEADER), header("Subject"), ours) {
            self.found = Some(MessageRef { id: message.id, thread: message.thread });
        }
    }
}

impl Outbox<'_> {
    async fn find_copy(&mut self, thoroughly: bool) -> Result<bool, google::Error> {
        let has_gap = self.search.follow().await?;
        if self.search.found.collector.found.is_none() && (thoroughly || has_gap) {
            self.search.list("", Some(Label::Sent)).await?;
        }
        Ok(self.search.found.collector.found.is_some())
    }
}

impl SentLookup for Outbox<'_> {
    type Error = Infallible;

    fn note(&mut self, _: Timestamp, answer: &Result<MessageRef, SendError>) -> Result<(), Infallible> {
        self.search.found.collector.found = answer.clone().ok();
        Ok(())
    }

    async fn look(&mut self, time: Timestamp, limit: Timestamp) -> Result<SentCopy, Infallible> {
        let google = self.google;
        google.clock.sleep_until(time).await;
        let looked =
            wait::poll(google, SignedDuration::ZERO, async |thoroughly| self.find_copy(thoroughly).await)
                .await;
        Ok(match looked {
            _ if self.search.found.collector.found.is_some() => SentCopy::Found,
            // The look itself waits out passing trouble, and may have used up the time.
            Ok(()) if google.clock.now() <= limit => SentCopy::Absent,
            _ => SentCopy::Unknown,
        })
    }
}
