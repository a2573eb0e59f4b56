//! One mail that was fetched from the account, and whether it is a copy of an event.

use crate::{
    google::{Label, Message},
    protocol::{Address, EventId, envelope::Linted},
    reading::{
        self,
        mail::{self, ParsedMail},
    },
    sender::lint,
};

pub struct Fetched {
    pub headers: Message,
    /// It is absent if only the headers were read.
    pub parsed: Option<ParsedMail>,
    /// Every id that occurs anywhere in `parsed`.
    pub named: Vec<EventId>,
    pub is_sent_to_charlie: bool,
    /// It is present if the mail is an event, and not a reply to one, a forward or a note.
    pub envelope: Option<Envelope>,
}

pub struct Envelope {
    /// A bad envelope may have none.
    pub id: Option<EventId>,
    /// It is empty if only the headers were read.
    pub linted: Linted,
}

impl Fetched {
    pub fn new(headers: Message, parsed: Option<ParsedMail>, charlie: &Address) -> Self {
        let is_sent_to_charlie = has_left(&headers) && names(&headers, &["To", "Cc", "Bcc"], charlie);
        Self {
            named: parsed.iter().flat_map(ParsedMail::mentioned_ids).collect(),
            envelope: is_sent_to_charlie.then(|| Envelope::of(&headers, parsed.as_ref())).flatten(),
            is_sent_to_charlie,
            headers,
            parsed,
        }
    }

    pub fn is_copy_of(&self, event: EventId) -> bool {
        self.envelope.as_ref().is_some_and(|envelope| envelope.id == Some(event))
    }
}

impl Envelope {
    /// An event with a bad envelope may have the subject of one or the body of one, and not both.
    fn of(headers: &Message, parsed: Option<&ParsedMail>) -> Option<Self> {
        let subject = headers.header("Subject").unwrap_or_default().to_lowercase();
        let linted = parsed.map(|mail| lint::text(&mail.text)).unwrap_or_default();
        let is_reply = ["re:", "fw:", "fwd:"].iter().any(|prefix| subject.starts_with(prefix));
        let is_event = subject.starts_with("[event") || !is_reply && linted.event_id().is_some();
        is_event
            .then(|| Self { id: linted.event_id().or_else(|| reading::event_ids(&subject).pop()), linted })
    }
}

pub fn has_left(headers: &Message) -> bool {
    headers.labels.contains(&Label::Sent) && !headers.labels.contains(&Label::Draft)
}

/// Whether a mail is from Charlie's address or from a mail server. That makes it worth reading, and proves nothing.
pub fn may_be_an_answer(headers: &Message, charlie: &Address) -> bool {
    !has_left(headers) && (names(headers, &["From"], charlie) || mail::is_delivery_notice(&headers.headers))
}

fn names(message: &Message, headers: &[&str], address: &Address) -> bool {
    let mut named = message.all(headers).flat_map(mail::addresses);
    named.any(|found| found.parse().is_ok_and(|found| address.same_mailbox(&found)))
}
