//! What a scenario does.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Period, Values};
use crate::protocol::{
    EventId,
    envelope::{Event, Form},
};

#[derive(Clone, Debug)]
pub enum Step {
    Send(Box<MailTemplate>),
    /// The last mail once more, as a message of its own.
    SendAgain,
    /// A file for the mirror. Random content follows `text`.
    Drop {
        text: String,
    },
    /// The operator presses Enter, and then says yes to Charlie in chat.
    Approve,
    Wait {
        until: Awaited,
        at_most: Period,
    },
}

/// A mail before its placeholders are filled in.
#[derive(Clone, Debug)]
pub struct MailTemplate {
    pub content: Content,
    /// Keep the last mail's eventId instead of drawing a new one.
    pub same_id: bool,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug)]
pub enum Content {
    /// Section 3.1's envelope, with `eventId` and `submittedAt` filled in.
    Event(Box<Event>, Form),
    /// A subject and a body, sent as written.
    Verbatim { subject: String, body: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    pub name: String,
    pub text: String,
}

/// What ends a wait early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Awaited {
    /// Charlie's first reply to the last mail.
    Reply,
    /// Charlie's first reply to it that is more than `received.`
    Outcome,
    /// The dropped file, downloaded from Drive.
    Drive,
    /// Nothing: the whole time passes.
    Time,
}

impl Step {
    pub fn is_mail(&self) -> bool {
        matches!(self, Self::Send(_) | Self::SendAgain)
    }

    /// Every text of this step that Charlie will see.
    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::Send(template) => template.texts(),
            Self::Drop { text } => vec![text.clone()],
            Self::SendAgain | Self::Approve | Self::Wait { .. } => Vec::new(),
        }
    }
}

impl MailTemplate {
    /// The subject and the body.
    pub fn write(&self, event: EventId, now: Timestamp, values: Values) -> (String, String) {
        match &self.content {
            Content::Verbatim { subject, body } => (values.fill(subject), values.fill(body)),
            Content::Event(fields, form) => {
                let fields = fields.map_text(|text| values.fill(text));
                (fields.subject(event), fields.body(event, now, *form))
            }
        }
    }

    fn texts(&self) -> Vec<String> {
        let mut texts = match &self.content {
            Content::Verbatim { subject, body } => vec![subject.clone(), body.clone()],
            Content::Event(event, _) => {
                let mut fields = Vec::new();
                event.map_text(|text| {
                    fields.push(text.to_owned());
                    String::new()
                });
                fields
            }
        };
        texts.extend(self.attachments.iter().flat_map(|file| [file.name.clone(), file.text.clone()]));
        texts
    }
}
