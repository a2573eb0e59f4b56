//! Sends an event's mail, and looks in Sent whenever Gmail's answer leaves a doubt.

use std::convert::Infallible;

use jiff::{SignedDuration, Timestamp};

use super::{
    ledger::SendRecord,
    poller::{Poller, Watch},
    search::{MailSearch, Reader},
};
use crate::{
    google::{self, Delivery, Label, Message, MessageRef, SendError, SentCopy, Witness, send_once},
    protocol::outgoing::{self, SEND_ID_HEADER},
    support::clock::Shift,
};

/// How long Gmail may keep turning a mail down. In protocol time, as are the next two.
const PATIENCE: SignedDuration = SignedDuration::from_mins(2);
/// How long a mail is looked for after a lost answer, and after a rate limit that is not waited out.
const AFTER_LOSS: SignedDuration = SignedDuration::from_secs(60);
const AFTER_LIMIT: SignedDuration = SignedDuration::from_secs(5);

/// Sends `raw` at most once, and notes its ids in `attempt` if it is known to have left.
pub(super) async fn deliver(poller: Poller<'_>, attempt: &mut SendRecord, raw: &[u8]) -> Delivery {
    let search = MailSearch::new(poller, Some(attempt.history_id.clone()), Some(attempt.at));
    let mut outbox = Outbox { poller, search, copy: OwnCopy { attempt, found: None } };
    let limit = poller.clock.now().plus(poller.scale.apply(PATIENCE));
    let Ok(delivery) = send_once(poller.google, (poller.clock, poller.scale), raw, limit, &mut outbox).await;
    let doubt = match delivery {
        Delivery::AnswerLost(_) => Some(AFTER_LOSS),
        Delivery::Refused(google::Error::RateLimited { .. }) => Some(AFTER_LIMIT),
        _ => None,
    };
    let is_unchecked = match doubt {
        Some(within) => poller.poll(&mut outbox, within).await.is_err(),
        None => false,
    };
    let Some(message) = outbox.copy.found else {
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
    poller: Poller<'a>,
    search: MailSearch<'a>,
    copy: OwnCopy<'a>,
}

struct OwnCopy<'a> {
    attempt: &'a SendRecord,
    found: Option<MessageRef>,
}

impl Reader for OwnCopy<'_> {
    /// The copy is known by its header, or if Gmail dropped that, by its subject.
    fn take(&mut self, message: Message) {
        let (header, ours) = (|name| message.header(name), (self.attempt.send_id, &*self.attempt.subject));
        if has_left(&message) && outgoing::is_copy(header(SEND_ID_HEADER), header("Subject"), ours) {
            self.found = Some(MessageRef { id: message.id, thread: message.thread });
        }
    }
}

impl Watch for Outbox<'_> {
    async fn look(&mut self, thoroughly: bool) -> Result<bool, google::Error> {
        let has_gap = self.search.follow(&mut self.copy).await?;
        if self.copy.found.is_none() && (thoroughly || has_gap) {
            self.search.list("", Some(Label::Sent), &mut self.copy).await?;
        }
        Ok(self.copy.found.is_some())
    }
}

impl Witness for Outbox<'_> {
    type Error = Infallible;

    fn note(&mut self, _: Timestamp, answer: &Result<MessageRef, SendError>) -> Result<(), Infallible> {
        self.copy.found = answer.clone().ok();
        Ok(())
    }

    async fn look(&mut self, time: Timestamp, limit: Timestamp) -> Result<SentCopy, Infallible> {
        let poller = self.poller;
        poller.clock.sleep_until(time).await;
        let looked = poller.poll(self, SignedDuration::ZERO).await;
        Ok(match looked {
            _ if self.copy.found.is_some() => SentCopy::Found,
            // The look itself waits out passing trouble, and may have used up the time.
            Ok(()) if poller.clock.now() <= limit => SentCopy::Absent,
            _ => SentCopy::Unknown,
        })
    }
}
