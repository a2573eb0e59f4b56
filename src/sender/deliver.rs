//! Sends an event's mail, and looks in Sent whenever Gmail's answer leaves a doubt.

use std::convert::Infallible;

use jiff::{SignedDuration, Timestamp};

use super::{
    fetched::has_left,
    ledger::SendRecord,
    mailbox::{Mailbox, Pace},
    wait,
};
use crate::{
    config::Config,
    google::{self, Delivery, Google, Label, MessageRef, SendError, SentCopy, SentLookup, send_once},
    protocol::outgoing::{self, SEND_ID_HEADER},
    support::clock::Shift,
};

/// How long a mail is offered again while Gmail turns it down. This and the next two are in protocol time.
const PATIENCE: SignedDuration = SignedDuration::from_mins(2);
/// How long a mail is looked for after a lost answer, and after a rate limit that is not waited out.
const AFTER_LOSS: SignedDuration = SignedDuration::from_secs(60);
const AFTER_LIMIT: SignedDuration = SignedDuration::from_secs(5);

/// Sends `raw` at most once, and notes its ids in `attempt` if it is known to have left.
pub async fn deliver(google: &Google, config: &Config, attempt: &mut SendRecord, raw: &[u8]) -> Delivery {
    let mut outbox =
        Outbox { google, mailbox: Mailbox::new(google, config, Pace::Quick), attempt, copy: None };
    let limit = google.clock.now().plus(google.scale.apply(PATIENCE));
    let Ok(delivery) = send_once(google, raw, limit, &mut outbox).await;
    let doubt = match delivery {
        Delivery::AnswerLost(_) => Some(AFTER_LOSS),
        Delivery::Refused(google::Error::RateLimited { .. }) => Some(AFTER_LIMIT),
        _ => None,
    };
    let is_unchecked = match doubt {
        Some(within) => wait::poll(google, within, async |_| outbox.find_copy().await).await.is_err(),
        None => false,
    };
    let Some(message) = outbox.copy else {
        return match delivery {
            // An error promises that no mail has left, which a rate limit alone does not prove.
            Delivery::Refused(error) if is_unchecked => Delivery::AnswerLost(error),
            delivery => delivery,
        };
    };
    (attempt.message, attempt.thread) = (Some(message.id), message.thread);
    Delivery::Sent
}

struct Outbox<'a> {
    google: &'a Google,
    mailbox: Mailbox<'a>,
    attempt: &'a SendRecord,
    copy: Option<MessageRef>,
}

impl Outbox<'_> {
    /// The history shows which mail is new, whatever this machine's clock says. It can expire, so Sent is listed too.
    async fn find_copy(&mut self) -> Result<bool, google::Error> {
        let (google, attempt) = (self.google, self.attempt);
        let history = google.find(async || google.history(&attempt.history_id).await).await?;
        let added = history.map(|history| history.added).unwrap_or_default();
        let sent =
            added.iter().filter(|mail| mail.labels.iter().flatten().any(|label| *label == Label::Sent));
        self.mailbox.read(&sent.map(|mail| mail.id.clone()).collect::<Vec<_>>()).await?;
        let copy_in = |mailbox: &Mailbox| {
            let copy = mailbox.all().map(|mail| &mail.headers).find(|mail| {
                let is_new = mail.date >= attempt.at || added.iter().any(|new| new.id == mail.id);
                let ours = (attempt.send_id, attempt.subject.as_str());
                is_new
                    && has_left(mail)
                    && outgoing::is_copy(mail.header(SEND_ID_HEADER), mail.header("Subject"), ours)
            });
            copy.map(|mail| MessageRef { id: mail.id.clone(), thread: mail.thread.clone() })
        };
        if copy_in(&self.mailbox).is_none() {
            self.mailbox.read_newest("", Some(Label::Sent)).await?;
        }
        self.copy = copy_in(&self.mailbox);
        Ok(self.copy.is_some())
    }
}

impl SentLookup for Outbox<'_> {
    type Error = Infallible;

    fn note(&mut self, _: Timestamp, answer: &Result<MessageRef, SendError>) -> Result<(), Infallible> {
        self.copy = answer.clone().ok();
        Ok(())
    }

    async fn look(&mut self, time: Timestamp, limit: Timestamp) -> Result<SentCopy, Infallible> {
        let google = self.google;
        google.clock.sleep_until(time).await;
        let looked = wait::poll(google, SignedDuration::ZERO, async |_| self.find_copy().await).await;
        Ok(match looked {
            _ if self.copy.is_some() => SentCopy::Found,
            // The look itself waits out passing trouble, and may have used up the time.
            Ok(()) if google.clock.now() <= limit => SentCopy::Absent,
            _ => SentCopy::Unknown,
        })
    }
}
