//! Sends a mail at most once. Gmail has no idempotency key, so a lost answer is looked into, never retried.

use jiff::SignedDuration;

use super::{
    ledger::Attempt,
    poller::{Poller, Watch},
    search::{MailSearch, Reader},
};
use crate::{
    google::{self, Label, Message, MessageRef, SendError},
    protocol::outgoing::{self, SEND_ID_HEADER, SendId},
};

/// How long a mail whose answer was lost may take to show in Sent, in protocol time.
const SHOWS_WITHIN: SignedDuration = SignedDuration::from_secs(60);

/// What became of a send that may have reached Google.
pub(super) enum Delivery {
    Accepted(MessageRef),
    /// The answer was lost, for this reason, and no copy was found. The mail may still have left.
    Unknown(google::Error),
}

/// Sends `raw`, again only while it is certain that Google has not taken it. An error means it has not.
pub(super) async fn deliver(
    poller: Poller<'_>,
    attempt: &Attempt,
    raw: &[u8],
) -> Result<Delivery, google::Error> {
    let send = async || match poller.google.send(raw).await {
        Ok(message) => Ok(Delivery::Accepted(message)),
        Err(SendError::Unknown(cause)) => Ok(Delivery::Unknown(cause)),
        Err(SendError::NotSent(error)) => Err(error),
    };
    let delivery = poller.read(send).await?;
    if let Delivery::Unknown(_) = delivery {
        let search = MailSearch::new(poller, Some(attempt.history_id.clone()), Some(attempt.at));
        let mut search = Search { search, copy: SentCopy { attempt, found: None } };
        // Whether the search failed or found nothing, the send is just as unknown.
        let _ = poller.poll(&mut search, SHOWS_WITHIN).await;
        return Ok(search.copy.found.map_or(delivery, Delivery::Accepted));
    }
    Ok(delivery)
}

/// Whether a mail that appeared after a send is its copy in Sent: by the header, or if Gmail
/// dropped that, by the subject.
fn is_copy_of(message: &Message, send_id: SendId, subject: &str) -> bool {
    let header = |name| message.header(name);
    has_left(message) && outgoing::is_copy(header(SEND_ID_HEADER), header("Subject"), (send_id, subject))
}

pub(super) fn has_left(message: &Message) -> bool {
    message.labels.contains(&Label::Sent) && !message.labels.contains(&Label::Draft)
}

struct Search<'a> {
    search: MailSearch<'a>,
    copy: SentCopy<'a>,
}

struct SentCopy<'a> {
    attempt: &'a Attempt,
    found: Option<MessageRef>,
}

impl Reader for SentCopy<'_> {
    fn take(&mut self, message: Message) {
        if is_copy_of(&message, self.attempt.send_id, &self.attempt.subject) {
            self.found = Some(MessageRef { id: message.id, thread: message.thread });
        }
    }
}

impl Watch for Search<'_> {
    async fn look(&mut self, thoroughly: bool) -> Result<bool, google::Error> {
        let has_gap = self.search.follow(&mut self.copy).await?;
        if self.copy.found.is_none() && (thoroughly || has_gap) {
            self.search.list("", Some(Label::Sent), &mut self.copy).await?;
        }
        Ok(self.copy.found.is_some())
    }
}
