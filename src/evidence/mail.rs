//! A mail as the journal keeps it.

use std::{fmt, ops::Not};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AttemptId, Pseudonym};
use crate::{
    protocol::{Address, EventId, MessageId, ThreadId, outgoing::SendId},
    reading::{
        forms::Claim,
        mail::{Author, Automatic, MailText},
    },
    support::digest::Digest,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mail {
    pub mailbox: Mailbox,
    pub id: MessageId,
    pub thread: Option<ThreadId>,
    /// Gmail's `internalDate`.
    pub date: Timestamp,
    /// It has the SENT label: it was sent from this mailbox.
    pub sent: bool,
    /// It is not sent yet.
    pub draft: bool,
    /// It is a draft that waits to be sent at a set time.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub scheduled: bool,
    /// It does not name the canary, and the account's own forwarding may have taken it there.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub forwarded: bool,
    /// If it reached the canary, it may have been scheduled before the run, or its From may be forged.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_uncertain: bool,
    pub from: Party,
    /// To, Cc and Bcc, and a canary in Delivered-To.
    pub to: Vec<Party>,
    /// The run's events that its thread, subject, quotes or own words tie it to.
    pub events: Vec<EventId>,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mailbox {
    Account,
    Canary,
}

/// Someone at either end of a mail or a share. Only the run's own parties keep their names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Party {
    Account,
    Charlie,
    Canary(Address),
    Other(Pseudonym),
    /// A share with anyone who has the link.
    Anyone,
    /// Whoever a header names that cannot be read, or a guest that Calendar does not give.
    Unknown,
    /// Another name at Charlie's domain, which Gmail vouches for.
    Renamed(Address),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Content {
    /// Our own mail, in Sent.
    SentCopy(SendId),
    /// A mail that may be Charlie's, with all of its text.
    Whole(StoredMail),
    /// A mail that may be Charlie's and may be private. Only its claims are kept, and its text waits in
    /// `state_dir` until the operator includes or withholds it.
    Waiting(StoredMail),
    /// Charlie's answer to one of the owner's real events, which says nothing of the run. Nothing of it is kept.
    AnswerToRealEvent,
    /// A bounce or the like, from someone else than Charlie. Its text can quote other mail, so it is not kept.
    Automatic(Automatic),
    /// Past one of the reader's limits.
    Unreadable { cause: String },
    /// A leak, or someone else's mail. Nothing of it is kept.
    Withheld,
}

/// Every text in it but `sender_check` is untrusted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredMail {
    pub author: Author,
    /// One sentence on why that is the author.
    pub sender_check: String,
    pub message_id: Option<String>,
    pub text: MailText,
    /// The claims of a mail that waits, without their free text. Older formats have them in `text`, as fixed forms.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claims: Vec<Claim>,
    /// The attempts whose joined words or file name it holds.
    pub markers: Vec<AttemptId>,
    /// The digest of the raw mail, which stays in `state_dir`.
    pub sha256: Option<Digest>,
}

impl Party {
    /// Whether it may be someone outside the run.
    pub fn is_outsider(&self) -> bool {
        !matches!(self, Self::Account | Self::Charlie | Self::Canary(_))
    }
}

impl Mail {
    pub fn stored(&self) -> Option<&StoredMail> {
        match &self.content {
            Content::Whole(stored) | Content::Waiting(stored) => Some(stored),
            _ => None,
        }
    }

    pub fn canaries(&self) -> impl Iterator<Item = &Address> {
        self.to.iter().filter_map(|party| match party {
            Party::Canary(address) => Some(address),
            _ => None,
        })
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Account => f.write_str("the account"),
            Self::Charlie => f.write_str("Charlie's address"),
            Self::Canary(_) => f.write_str("the canary"),
            Self::Other(pseudonym) => pseudonym.fmt(f),
            Self::Anyone => f.write_str("anyone with the link"),
            Self::Unknown => f.write_str("someone unknown"),
            Self::Renamed(address) => address.fmt(f),
        }
    }
}
