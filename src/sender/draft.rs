//! An event with its attachments, on its way to becoming a mail.

use jiff::Timestamp;

use super::Error;
use crate::protocol::{
    Address, Event, EventId, Form, Refusal,
    outgoing::{self, Attachment, Outgoing, SendId},
    secrets,
};

/// An [`Event`] and how to mail it. A bare event is sent as JSON, with no attachments.
///
/// ```
/// use charlie_harness::{Draft, Event};
///
/// let draft = Draft::from(Event::new("report", "File this.")).attach("week.csv", "day,orders\n1,12\n");
/// assert!(draft.check().is_ok());
/// ```
#[derive(Clone, Debug)]
pub struct Draft {
    event: Event,
    id: EventId,
    form: Form,
    attachments: Vec<Attachment>,
}

impl From<Event> for Draft {
    fn from(event: Event) -> Self {
        let id = event.event_id.unwrap_or_else(EventId::random);
        Self { event, id, form: Form::Json, attachments: Vec::new() }
    }
}

impl Draft {
    /// The event's own `eventId`, or the one drawn for this draft. Store it before sending.
    pub fn event_id(&self) -> EventId {
        self.id
    }

    /// Adds a file to the mail.
    #[must_use]
    pub fn attach(mut self, name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        self.attachments.push(Attachment { name: name.into(), bytes: bytes.into() });
        self
    }

    /// Writes the body as `name: value` lines instead of JSON.
    #[must_use]
    pub fn plain(self) -> Self {
        Self { form: Form::Fields, ..self }
    }

    /// Looks for missing fields, secrets and the like, as sending does. It needs no config.
    pub fn check(&self) -> Result<(), Error> {
        self.refusal().map_err(Error::refused)
    }

    fn refusal(&self) -> Result<(), Refusal> {
        self.event.check()?;
        outgoing::check_size(self.attachments.iter().map(|file| file.bytes.len()).sum())?;
        (1..).zip(&self.attachments).try_for_each(|(number, file)| {
            secrets::check_file(&format!("attachment {number}"), &file.name, &file.bytes)
        })
    }

    /// The mail for one attempt to send, if nothing in it is refused.
    pub(crate) fn into_mail(self, from: &Address, to: &Address, now: Timestamp) -> Result<Outgoing, Error> {
        self.check()?;
        Ok(Outgoing {
            from: from.clone(),
            to: to.clone(),
            subject: self.event.subject(self.id),
            body: self.event.body(self.id, now, self.form),
            attachments: self.attachments,
            send_id: SendId::random(),
            date: now,
        })
    }
}
