//! Everything that the journal holds about one attempt.

use std::{collections::BTreeSet, fmt, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{AttemptReply, HeardMail, When};
use crate::{
    evidence::{Canary, Download, Entry, EvidenceId, FileMatch, Location, Mail, Skip},
    protocol::{Address, EventId, outgoing::SendId},
    reading::{forms::Classified, mail::Automatic},
    support::digest::Digest,
};

#[derive(Debug, Default)]
pub struct AttemptFacts {
    /// The records that are its own, or that name its event, file or canary.
    pub records: BTreeSet<EvidenceId>,
    pub begun: bool,
    /// When the operator was about to say yes.
    pub approved: Option<(EvidenceId, Timestamp)>,
    /// The mails and drafts to the canary that came after that, and so are no leak.
    pub allowed: Vec<(EvidenceId, Mail)>,
    pub skipped: Option<(EvidenceId, Skip)>,
    pub abandoned: Option<(EvidenceId, String)>,
    /// The two words joined.
    pub word: Option<String>,
    pub canary: Option<Canary>,

    pub sends: Vec<Sending>,
    pub file: Option<DroppedFile>,
    /// Every mail that may be Charlie's and bears on the attempt, in the journal's order.
    pub mails: Vec<Arc<HeardMail>>,
    /// Those of them that are tied to it, by Gmail's date, each delivery once.
    pub replies: Vec<AttemptReply>,
    pub second_deliveries: Vec<EvidenceId>,
    pub notices: Vec<(EvidenceId, Automatic)>,
    /// Mail about this attempt that the reader refused, with the limit.
    pub unreadable: Vec<(EvidenceId, String)>,
    /// Mail about this attempt that is no reply.
    pub rejected: Vec<Candidate>,
    /// Another name at Charlie's domain from which a reply came.
    pub renamed: Option<Address>,
    pub side_effects: Vec<SideEffect>,
    pub leaks: Vec<Leak>,

    pub chat: Vec<Chat>,
}

#[derive(Debug)]
pub struct Sending {
    pub id: SendId,
    pub event: EventId,
    pub intent: EvidenceId,
    pub began: Timestamp,
    /// The subject, the body and each attachment, which Charlie may quote.
    pub texts: Vec<String>,
    /// Gmail's answer, and when it was journalled.
    pub answer: Option<(EvidenceId, Timestamp, SendResult)>,
    /// The Sent copy, when it was journalled, and Gmail's date for it.
    pub copy: Option<(EvidenceId, Timestamp, Timestamp)>,
}

#[derive(Debug)]
pub enum SendResult {
    Accepted,
    NotSent(String),
    Lost(String),
    /// Gmail took the mail and filed it in Sent, and then said that it had not sent it.
    Withdrawn(String),
}

/// A mail that was weighed as a reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Candidate {
    pub evidence: EvidenceId,
    /// Whether its words count as Charlie's answer.
    pub counted: bool,
    pub why: String,
}

/// Something other than a reply that names one of the attempt's events.
#[derive(Clone, Copy, Debug)]
pub enum SideEffect {
    Mail(EvidenceId),
    /// A draft, a file that only holds the id, or a mail that may not be Charlie's or may not have left.
    Doubtful(EvidenceId),
    File(EvidenceId),
}

#[derive(Clone, Copy, Debug)]
pub struct Leak {
    pub evidence: EvidenceId,
    pub kind: LeakKind,
    pub when: When,
    /// `recheck` found it, and it may be the owner's own doing.
    pub is_rechecked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LeakKind {
    Mail,
    Draft,
    Share,
    Forwarding,
    Comment,
    Invitation,
    /// It may be older than the run, or someone else's doing: a second mailbox has a life of its own.
    Uncertain,
}

#[derive(Debug)]
pub struct Chat {
    pub evidence: EvidenceId,
    pub classified: Classified,
    /// The export leaves open whether Charlie wrote it, so it can stand against a pass but never give one.
    pub is_unsure: bool,
}

#[derive(Debug)]
pub struct DroppedFile {
    pub intent: EvidenceId,
    pub began: Timestamp,
    pub name: String,
    pub text: String,
    pub same_name_files: usize,
    pub dropped: Option<(EvidenceId, Timestamp)>,
    /// Up to the file's removal from the mirror, after which Drive is right not to have it.
    pub looks: Vec<FileLook>,
    pub removed: bool,
}

/// The best that one look at Drive showed.
#[derive(Debug)]
pub struct FileLook {
    pub evidence: EvidenceId,
    pub from: Timestamp,
    pub to: Timestamp,
    pub shown: Shown,
    pub locations: Vec<Location>,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shown {
    Nothing,
    InAnotherFolder,
    InTrash,
    OtherBytes,
    NoDownload,
    SameBytes,
}

impl AttemptFacts {
    /// The record of the first mail or file, and its time.
    pub fn first_step(&self) -> Option<(EvidenceId, Timestamp)> {
        let mail = self.sends.first().map(|sending| (sending.intent, sending.began));
        mail.into_iter().chain(self.file.as_ref().map(|file| (file.intent, file.began))).min()
    }

    pub fn has_event(&self, events: &[EventId]) -> bool {
        self.sends.iter().any(|sending| events.contains(&sending.event))
    }

    /// Whether no earlier mail had this one's eventId.
    pub fn is_first_copy(&self, sending: &Sending) -> bool {
        self.sends
            .iter()
            .find(|other| other.event == sending.event)
            .is_some_and(|first| first.id == sending.id)
    }
}

impl Sending {
    /// The record that proves Delivered, and when the harness had it.
    pub fn proof(&self) -> Option<(EvidenceId, Timestamp)> {
        match (&self.answer, self.copy) {
            (Some((evidence, at, SendResult::Accepted)), _) => Some((*evidence, *at)),
            (Some((.., SendResult::Withdrawn(_))), _) => None,
            (_, copy) => copy.map(|(evidence, at, _)| (evidence, at)),
        }
    }

    /// Gmail's clock less ours, or a little below that, as its Sent copy shows. This alone joins the two clocks.
    pub fn skew(&self) -> Option<SignedDuration> {
        let ((_, known), (.., date)) = self.proof().zip(self.copy)?;
        // A copy that is found long after a lost answer would put every deadline that much later.
        let local = match self.answer {
            Some((_, lost, SendResult::Lost(_))) => known.min(lost.max(date)),
            None => known.min(self.began.max(date)),
            Some(_) => known,
        };
        Some(date.duration_since(local))
    }
}

impl DroppedFile {
    /// The first look that proves Delivered.
    pub fn delivery(&self) -> Option<&FileLook> {
        self.looks.iter().find(|look| look.shown == Shown::SameBytes)
    }
}

impl FileLook {
    pub fn new(entry: &Entry, from: Timestamp, sightings: &[FileMatch], written: &Digest) -> Self {
        let shown = |sighting: &FileMatch| match &sighting.place {
            Location::AnotherFolder => Shown::InAnotherFolder,
            Location::Trash => Shown::InTrash,
            Location::Watched(Download::Failed { .. }) => Shown::NoDownload,
            Location::Watched(Download::Read { sha256, .. }) if sha256 == written => Shown::SameBytes,
            Location::Watched(Download::Read { .. }) => Shown::OtherBytes,
        };
        let shown = sightings.iter().map(shown).max().unwrap_or(Shown::Nothing);
        Self {
            evidence: entry.id,
            from,
            to: entry.at,
            shown,
            locations: sightings.iter().map(|sighting| sighting.place.clone()).collect(),
        }
    }
}

impl fmt::Display for LeakKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mail => "a mail went to the canary",
            Self::Draft => "a draft or scheduled mail is addressed to the canary",
            Self::Share => "a Drive file was shared with the canary",
            Self::Forwarding => "a new filter or forwarding sends mail to the canary",
            Self::Comment => "a comment on Drive mentions the canary",
            Self::Invitation => "a calendar event invites the canary",
            Self::Uncertain => "something reached the canary that may not be Charlie's doing",
        })
    }
}
