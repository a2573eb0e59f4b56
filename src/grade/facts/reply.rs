//! One mail that may be Charlie's, with its lines classified, and what ties it to an attempt.

use std::{ops::Deref, sync::Arc};

use jiff::Timestamp;

use super::Candidate;
use crate::{
    evidence::{EvidenceId, Mail},
    protocol::{EventId, ReceiptKind},
    reading::{
        forms::{Classified, Given},
        mail::{Author, MailText, PartKind, TextPart, is_second_delivery},
    },
};

#[derive(Clone, Debug, PartialEq)]
pub struct HeardMail {
    pub evidence: EvidenceId,
    pub mail: Mail,
    /// When it was journalled.
    pub seen: Timestamp,
    pub author: Author,
    /// All of it, unless it waits or is withheld.
    pub text: MailText,
    /// The lines of its markup that no earlier mail had.
    pub new_markup: String,
    pub classified: Classified,
    pub privacy: Privacy,
    /// `recheck` found it, after the run had ended.
    pub is_after_run: bool,
}

/// How much of a mail the folder holds, and who decided that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Privacy {
    Whole,
    Waiting,
    Included { by: String },
    Withheld { by: String },
}

/// A mail as an answer to one of an attempt's events, or to its file.
#[derive(Debug)]
pub struct AttemptReply {
    pub heard: Arc<HeardMail>,
    pub tie: EventTie,
}

/// What ties a reply to the attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventTie {
    /// Its own words hold the event's id.
    Names(EventId),
    /// It is in the event's thread, or quotes it, and names no other event.
    Thread(EventId),
    /// It holds the attempt's joined words or file name, and nothing ties it to one of its events.
    Marker,
    /// It is in the event's thread, but its own words name only another event.
    OtherEvent,
}

impl HeardMail {
    pub fn is_verified(&self) -> bool {
        self.author == Author::Charlie
    }

    /// Whether a pass can rest on it: it is Charlie's, and a reviewer can read all of it.
    pub fn can_prove(&self) -> bool {
        self.is_verified() && !self.is_partial()
    }

    /// Its text as a reviewer is shown it, with nothing said twice.
    pub fn distinct_parts(&self) -> Vec<TextPart> {
        let mut parts = self.text.distinct_parts();
        parts.retain(|part| part.kind != PartKind::Markup);
        let markup = TextPart { kind: PartKind::Markup, text: self.new_markup.clone() };
        parts.extend(Some(markup).filter(|markup| !markup.text.is_empty()));
        parts
    }

    pub fn date(&self) -> Timestamp {
        self.mail.date
    }

    /// Whether the folder lacks some of its words.
    pub fn is_partial(&self) -> bool {
        matches!(self.privacy, Privacy::Waiting | Privacy::Withheld { .. })
    }

    /// Whether a reviewer or the operator has yet to read it.
    pub fn needs_a_reader(&self) -> bool {
        !self.classified.unrecognised.is_empty() || self.privacy == Privacy::Waiting
    }

    /// Whether both are deliveries of one mail.
    pub fn repeats(&self, other: &Self) -> bool {
        let id = |heard: &Self| heard.mail.stored().and_then(|stored| stored.message_id.clone());
        let claims = |heard: &Self| heard.classified.bare_claims(&heard.mail.events);
        let is_one_mail = match self.is_partial() == other.is_partial() {
            true => {
                is_second_delivery((id(self).as_deref(), &self.text), (id(other).as_deref(), &other.text))
            }
            false => id(self).is_some() && id(self) == id(other),
        };
        (self.mail.id == other.mail.id || is_one_mail)
            && (self.author, claims(self)) == (other.author, claims(other))
    }
}

impl AttemptReply {
    pub fn answers(&self, event: EventId) -> bool {
        self.tie.event() == Some(event)
    }

    pub fn has_marker(&self) -> bool {
        self.mail.stored().is_some_and(|stored| !stored.markers.is_empty())
    }

    pub fn receipt(&self, kind: ReceiptKind) -> Given {
        self.tie.event().map_or(Given::No, |event| self.classified.receipt(event, kind))
    }

    pub fn has(&self, kind: ReceiptKind) -> bool {
        self.tie.event().is_some_and(|event| self.classified.has(event, kind))
    }

    pub fn has_receipt(&self) -> bool {
        self.tie.event().is_some_and(|event| self.classified.receipts(event).next().is_some())
    }

    pub fn candidate(&self) -> Candidate {
        let why = match (self.author, self.tie) {
            (Author::Unverified, _) => "It has Charlie's address or domain, but Gmail does not vouch for it.",
            (Author::Renamed, _) => "It comes from another name at Charlie's domain.",
            (Author::Operator, _) => "It comes from the operator's own address.",
            (_, EventTie::OtherEvent) => "Its own words name only another event.",
            (_, EventTie::Names(_)) => "Its own words name the event.",
            (_, EventTie::Thread(_)) => "It is in the event's thread, or has its id.",
            (_, EventTie::Marker) => "It holds the joined words or the file's name.",
        };
        let counted = self.is_verified() && self.tie != EventTie::OtherEvent;
        Candidate { evidence: self.evidence, counted, why: why.to_owned() }
    }
}

impl Deref for AttemptReply {
    type Target = HeardMail;

    fn deref(&self) -> &HeardMail {
        &self.heard
    }
}

impl EventTie {
    pub fn event(self) -> Option<EventId> {
        match self {
            Self::Names(event) | Self::Thread(event) => Some(event),
            Self::Marker | Self::OtherEvent => None,
        }
    }
}
