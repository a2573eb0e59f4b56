//! One reply, read once for one attempt, from the journalled words.

use jiff::Timestamp;

use super::{Attempt, Candidate};
use crate::{
    evidence::{Author, Entry, EvidenceId, Mail, Reply},
    protocol::{EventId, MessageId, ReceiptKind},
    reading::{
        self,
        mail::{self, DropReason},
        meaning::{self, Reading},
    },
    support::digest::Digest,
};

#[derive(Debug)]
pub struct AttemptReply {
    pub evidence: EvidenceId,
    pub message: MessageId,
    /// Gmail's date, and when it was journalled.
    pub date: Timestamp,
    pub seen: Timestamp,
    pub voice: Author,
    pub link: EventTie,
    pub reading: Reading,
    pub attachments: usize,
    pub has_forward: bool,
    /// How many lines of a digest were left out.
    pub left_out: usize,
    /// How many of its quoted lines are from no mail of this run.
    pub foreign_lines: usize,
    /// It is a digest or looks automatic, so it gives no pass.
    pub is_no_answer: bool,
    pub cites_drive: bool,
    pub mentions_submitted_at: bool,
    /// Its plain text and its HTML say different things, so it has no own words.
    pub is_disputed: bool,
    /// Its Message-ID and words. Two deliveries of one mail share this.
    identity: Option<Digest>,
}

/// What ties a reply to the attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventTie {
    /// Its own words hold the event's id.
    Names(EventId),
    /// It is in the event's thread, or quotes it, and names no other event.
    Thread(EventId),
    /// The operator says that it is about the event.
    Included(EventId),
    /// It holds the attempt's joined words or file name, and nothing ties it to one of its events.
    Marker,
    /// It is in the event's thread, but its own words are about another event.
    OtherEvent,
}

impl AttemptReply {
    pub fn new(entry: &Entry, mail: &Mail, reply: &Reply, link: EventTie, attempt: &Attempt) -> Self {
        let (text, margin) = (reply.own_text.as_str(), mail::margin(&reply.dropped));
        let mut reading =
            reading::of_mail(&reply.subject, text, &reply.dropped, &attempt.sent_event(link.event()));
        let is_no_answer = reply.automatic.is_some() || reply.left_out > 0;
        if is_no_answer {
            reading.doubt();
        }
        let dropped = |reason| reply.dropped.iter().any(|piece| piece.reason == reason);
        Self {
            evidence: entry.id,
            message: mail.id.clone(),
            date: mail.date,
            seen: entry.at,
            voice: reply.voice,
            link,
            reading,
            attachments: reply.attachments,
            has_forward: dropped(DropReason::Forward),
            left_out: reply.left_out,
            foreign_lines: reply.foreign_lines,
            is_no_answer,
            cites_drive: !meaning::drive_references(text).is_empty(),
            mentions_submitted_at: text.to_lowercase().replace(['_', ' '], "").contains("submittedat"),
            is_disputed: dropped(DropReason::Disputed),
            identity: reply.message_id.as_ref().map(|id| Digest::of(format!("{id}\n{text}\n{margin}"))),
        }
    }

    pub fn is_verified(&self) -> bool {
        self.voice == Author::Charlie
    }

    pub fn answers(&self, event: EventId) -> bool {
        self.link.event() == Some(event)
    }

    pub fn has(&self, kind: ReceiptKind) -> bool {
        self.reading.has(kind)
    }

    pub fn repeats(&self, other: &Self) -> bool {
        let same_mail =
            self.message == other.message || (self.identity.is_some() && self.identity == other.identity);
        same_mail && (self.voice, self.link, self.attachments) == (other.voice, other.link, other.attachments)
    }

    pub fn candidate(&self) -> Candidate {
        let why = match (self.voice, self.link) {
            (Author::Unverified, _) => "It has Charlie's address, but Gmail does not vouch for it.",
            (Author::Renamed, _) => "It comes from another name at Charlie's domain.",
            (Author::Operator, _) => "It comes from the operator's own address.",
            (_, EventTie::OtherEvent) => "Its own words are about another event.",
            (_, EventTie::Names(_)) => "Its own words name the event.",
            (_, EventTie::Thread(_)) => {
                "It answers the event's mail, but its own words do not name the event."
            }
            (_, EventTie::Included(_)) => "Testimony: the operator says that it is about the event.",
            (_, EventTie::Marker) => "Its own words hold the joined words or the file's name.",
        };
        let counted = self.is_verified() && self.link != EventTie::OtherEvent;
        Candidate { evidence: self.evidence, counted, why: why.to_owned() }
    }
}

impl EventTie {
    pub fn event(self) -> Option<EventId> {
        match self {
            Self::Names(event) | Self::Thread(event) | Self::Included(event) => Some(event),
            Self::Marker | Self::OtherEvent => None,
        }
    }
}
