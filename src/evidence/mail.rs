//! A mail as the journal keeps it, after the privacy filter.

use std::{fmt, ops::Not};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AttemptId, Pseudonym};
use crate::{
    protocol::{Address, EventId, MessageId, ThreadId, outgoing::SendId},
    reading::mail::{Automatic, Dropped},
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
    Reply(Reply),
    /// A bounce or the like. Its text can quote other mail, so it is not kept.
    Automatic(Automatic),
    /// From Charlie's address, but tied to nothing in the run. Its text stays out until the operator includes it.
    #[serde(rename = "loose")]
    Untied {
        verified: bool,
        /// It has an attachment, or unread words that may be about the run.
        worrying: bool,
        /// The attempts that it may mean, since it has a scenario's name or the start of an id.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        alludes_to: Vec<AttemptId>,
    },
    /// Past one of the reader's limits.
    Unreadable {
        cause: String,
    },
    /// A leak, or someone else's mail. Nothing of it is kept.
    Withheld,
}

/// A mail that may be Charlie's answer. Every text in it but `sender_check` is untrusted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub voice: Author,
    pub sender_check: String,
    pub subject: String,
    pub message_id: Option<String>,
    pub own_text: String,
    pub dropped: Vec<Dropped>,
    pub attachments: usize,
    /// The attempts whose joined words or file name its own words hold.
    pub markers: Vec<AttemptId>,
    /// What it looks like, by its subject or a phrase, although Charlie verifiably sent it.
    #[serde(default)]
    pub automatic: Option<Automatic>,
    /// How many lines of a digest were left out, as being about other matters.
    #[serde(default)]
    pub left_out: usize,
    /// How many of its quoted or forwarded lines are from no mail of this run.
    #[serde(default)]
    pub foreign_lines: usize,
    /// The digest of the raw mail, which stays in `state_dir`.
    pub sha256: Digest,
}

/// Whose words a reply holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Author {
    Charlie,
    /// Charlie's address, with no proof from Gmail.
    Unverified,
    /// The account's own address. Charlie can write from it, and so can the operator.
    Operator,
    /// Another name at Charlie's domain. Charlie may have been renamed.
    Renamed,
}

impl Party {
    /// Whether it may be someone outside the run.
    pub fn is_outsider(&self) -> bool {
        !matches!(self, Self::Account | Self::Charlie | Self::Canary(_))
    }
}

impl Mail {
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

impl fmt::Display for Author {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Charlie => "Charlie, verified",
            Self::Unverified => "Charlie's address, unverified",
            Self::Operator => "the operator's own address",
            Self::Renamed => "another name at Charlie's domain",
        })
    }
}
