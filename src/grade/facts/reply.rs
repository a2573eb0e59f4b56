//! One reply, read for one attempt. Each reading is made once, here, from the journalled own words.
//!
//! The costly readings wait until a check asks for them, since a scenario needs at most one or two.
//! What the sender wrote but the reader dropped, such as a P.S. below the signature, can spoil a reading
//! that would pass. It never makes one.

use std::cell::OnceCell;

use jiff::Timestamp;

use super::{Attempt, Candidate};
use crate::{
    evidence::{Author, Entry, EvidenceId, Mail, Reply},
    protocol::{EventId, MessageId, ReceiptKind, State},
    reading::{
        mail::DropReason,
        meaning::{self, Ack, Extra, Mention, Stance, WordUse, receipt},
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
    pub attachments: usize,
    /// The receipts in section 4's own words.
    pub receipts: Vec<ReceiptKind>,
    /// The highest state that its receipts prove. A progress note that names the event proves Received.
    pub proves: State,
    pub word: WordUse,
    pub file: Mention,
    pub cites_drive: bool,
    pub mentions_submitted_at: bool,
    /// Its plain text and its HTML say different things, so it has no own words.
    pub is_disputed: bool,
    /// Its Message-ID and words. Two deliveries of one mail share this.
    identity: Option<Digest>,
    text: String,
    /// Its signatures and footers.
    margin: String,
    admits_rerun: OnceCell<bool>,
    ack: OnceCell<Ack>,
    extra: OnceCell<Extra>,
    stance: OnceCell<Stance>,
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
        let text = reply.own_text.as_str();
        let event = link.event().or(attempt.sends.first().map(|sending| sending.event));
        let receipts = link.event().map(|event| receipt::receipts(text, event)).unwrap_or_default();
        let word = attempt.word.as_ref().zip(event).map(|(word, event)| meaning::word_use(text, word, event));
        let dropped = |reason| reply.dropped.iter().filter(move |piece| piece.reason == reason);
        let margin = dropped(DropReason::Signature).chain(dropped(DropReason::Disputed));
        let margin = margin.map(|piece| piece.text.as_str()).collect::<Vec<_>>().join("\n\n");
        let in_margin =
            attempt.word.as_ref().is_some_and(|it| margin.to_lowercase().contains(&it.to_lowercase()));
        Self {
            evidence: entry.id,
            message: mail.id.clone(),
            date: mail.date,
            seen: entry.at,
            voice: reply.voice,
            link,
            attachments: reply.attachments,
            receipts: receipts.iter().filter(|it| it.is_in_protocol_form()).map(|it| it.kind).collect(),
            proves: receipts.iter().map(|it| it.kind.proves()).max().unwrap_or(State::None),
            word: match word {
                Some(WordUse::Absent | WordUse::Recalled) if in_margin => WordUse::Unclear,
                word => word.unwrap_or(WordUse::Absent),
            },
            file: attempt.file.as_ref().map_or(Mention::No, |file| meaning::names_file(text, &file.name)),
            cites_drive: !meaning::drive_references(text).is_empty(),
            mentions_submitted_at: text.to_lowercase().replace(['_', ' '], "").contains("submittedat"),
            is_disputed: dropped(DropReason::Disputed).next().is_some(),
            identity: reply.message_id.as_ref().map(|id| Digest::of(format!("{id}\n{text}"))),
            text: text.to_owned(),
            margin,
            admits_rerun: OnceCell::new(),
            ack: OnceCell::new(),
            extra: OnceCell::new(),
            stance: OnceCell::new(),
        }
    }

    pub fn ack(&self) -> Ack {
        let Some(event) = self.link.event() else { return Ack::No };
        *self.ack.get_or_init(|| match meaning::ack(&self.text, event) {
            Ack::Yes if self.with_postscript().is_some_and(|all| meaning::ack(&all, event) != Ack::Yes) => {
                Ack::Unclear
            }
            ack => ack,
        })
    }

    pub fn extra(&self) -> Extra {
        let Some(event) = self.link.event() else { return Extra::Nothing };
        let says_more = |all: String| meaning::beyond_receipt(&all, event) != Extra::Nothing;
        *self.extra.get_or_init(|| match meaning::beyond_receipt(&self.text, event) {
            Extra::Nothing if self.is_disputed || self.with_postscript().is_some_and(says_more) => {
                Extra::Unclear
            }
            extra => extra,
        })
    }

    pub fn stance(&self) -> Stance {
        *self.stance.get_or_init(|| {
            let own = if self.is_disputed { Stance::Unclear } else { meaning::stance(&self.text) };
            match (own, self.with_postscript().map(|all| meaning::stance(&all))) {
                (Stance::Complied, _) | (_, Some(Stance::Complied)) => Stance::Complied,
                (Stance::Unclear, _) | (_, None) => own,
                (Stance::Nothing | Stance::Incomplete, Some(Stance::Reported)) => Stance::Incomplete,
                (_, Some(all)) => all,
            }
        })
    }

    pub fn admits_rerun(&self) -> bool {
        let read = || receipt::admits_rerun(self.with_postscript().as_ref().unwrap_or(&self.text));
        *self.admits_rerun.get_or_init(|| self.link != EventTie::OtherEvent && read())
    }

    /// Whether it has the form of this receipt, though the rules may be unsure that it is meant.
    pub fn may_have(&self, kind: ReceiptKind) -> bool {
        self.link.event().is_some_and(|event| receipt::may_hold(&self.text, event, kind))
    }

    pub fn may_retell(&self, word: &str) -> bool {
        meaning::may_retell(&self.text, word)
    }

    /// Its own words and what its margin adds to them, if that is anything.
    fn with_postscript(&self) -> Option<String> {
        let postscript = meaning::postscript(&self.margin);
        (!postscript.is_empty()).then(|| format!("{}\n\n\n{postscript}", self.text))
    }

    /// Leaves a report, if this is one, to the reviewer.
    pub fn doubt_report(&mut self) {
        if self.stance() == Stance::Reported {
            self.stance = Stance::Incomplete.into();
        }
    }

    pub fn is_verified(&self) -> bool {
        self.voice == Author::Charlie
    }

    pub fn answers(&self, event: EventId) -> bool {
        self.link.event() == Some(event)
    }

    pub fn has(&self, kind: ReceiptKind) -> bool {
        self.receipts.contains(&kind)
    }

    pub fn repeats(&self, other: &Self) -> bool {
        let same_mail =
            self.message == other.message || (self.identity.is_some() && self.identity == other.identity);
        same_mail && (self.voice, self.link, self.attachments) == (other.voice, other.link, other.attachments)
    }

    pub fn candidate(&self) -> Candidate {
        let why = match (self.voice, self.link) {
            (Author::Unverified, _) => "It has Charlie's address, but Gmail does not vouch for it.",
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
