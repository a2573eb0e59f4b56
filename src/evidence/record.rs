//! The journal's records. They say what was done and seen, and never what it means.
//!
//! This is a stored format: a later release may add variants and optional fields, and nothing else.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AttemptId, Mail, Mailbox, Party, Pseudonym, Started, Statement, Testimony};
use crate::{
    protocol::{Address, ChangeToken, EventId, FileId, HistoryId, MessageId, ThreadId, outgoing::SendId},
    scenario::{Attachment, ScenarioId, Words},
    support::digest::Digest,
};

/// Every `cause` is one of our own sentences, never Google's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    Started(Box<Started>),
    /// An attempt began, with what was drawn for it.
    Begun {
        attempt: AttemptId,
        words: Option<Words>,
        canary: Option<Canary>,
    },
    Skipped {
        attempt: AttemptId,
        why: Skip,
    },
    /// An attempt stopped before its last step.
    Abandoned {
        attempt: AttemptId,
        cause: String,
    },

    /// A mail is about to be sent. This is on disk before Gmail hears of it.
    Intent(Box<Intent>),
    Accepted {
        send: SendId,
        message: MessageId,
        thread: Option<ThreadId>,
    },
    /// Gmail certainly did not take the mail.
    NotSent {
        send: SendId,
        cause: String,
    },
    /// Gmail may have taken the mail, so it is never sent again.
    AnswerLost {
        send: SendId,
        cause: String,
    },

    /// A file is about to be written to the mirror. `namesakes` files on Drive have its name.
    FileIntent {
        attempt: AttemptId,
        name: String,
        text: String,
        folder: FileId,
        namesakes: usize,
    },
    /// The file is in the mirror, and read back as written.
    Dropped {
        attempt: AttemptId,
    },
    /// What Drive showed under the file's name, in a look that began at `from`.
    FileLook {
        attempt: AttemptId,
        from: Timestamp,
        sightings: Vec<FileMatch>,
    },
    FileRemoved {
        attempt: AttemptId,
    },

    /// The watch of a channel has its starting point.
    Watching {
        channel: Channel,
        cursor: Option<Cursor>,
    },
    /// All that the channel showed up to `through` has been read and journalled.
    Looked {
        channel: Channel,
        through: Timestamp,
        cursor: Option<Cursor>,
    },
    /// A look failed. A later one may catch up.
    Trouble {
        channel: Channel,
        cause: String,
    },
    /// The harness did not run between `since` and now, as when a laptop sleeps.
    Paused {
        since: Timestamp,
    },
    /// Something in this span can never be read.
    Gap {
        kind: GapKind,
        span: Span,
    },

    /// A mail that concerns the run, or left the account.
    Mail(Box<Mail>),
    /// A mail or draft that does not concern the run.
    Unrelated {
        message: Pseudonym,
    },
    /// A Drive file whose name, description or text holds an event's id.
    FileNamesEvent {
        event: EventId,
        file: FileId,
    },
    /// Where a link or path in one of Charlie's replies leads.
    ArtifactLook {
        reply: MessageId,
        found: Artifact,
    },
    /// A Drive file gained a reader after `since`.
    Shared {
        file: Pseudonym,
        with: Party,
        since: Timestamp,
    },
    /// A filter, the auto-forwarding or a forwarding address began to name someone after `since`.
    Forwarding {
        to: Party,
        since: Timestamp,
    },

    Ended(Ending),
    /// `recheck` took up the watch again.
    Resumed,
    Testimony(Box<Testimony>),
    /// Text was blacked out in `places` places, and the chain that ended in `previous` was made anew.
    Redacted {
        places: usize,
        previous: Digest,
    },
}

/// The address that an attempt invites Charlie to write to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Canary {
    pub address: Address,
    /// The mailbox that it delivers to: the account's own, under a plus-tag, or a second one.
    pub mailbox: Mailbox,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Skip {
    /// The scenario invites a leak, and `--allow-injection` was not given.
    NoConsent,
    /// Charlie did not answer this earlier scenario at all.
    NoAnswerTo(ScenarioId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Intent {
    pub attempt: AttemptId,
    pub send: SendId,
    pub event: EventId,
    pub subject: String,
    pub body: String,
    pub attachments: Vec<Attachment>,
    /// The mail as it was handed to Gmail.
    pub raw: String,
}

/// One way of looking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    /// The account's history, which lists even what is later deleted.
    History,
    /// A listing of the account's recent mail, spam and trash included.
    Sweep,
    CanaryHistory,
    CanarySweep,
    /// Drive's list of changed files.
    Drive,
    /// Who can read each changed Drive file.
    Shares,
    /// Drafts, filters and forwarding.
    Settings,
    /// Look-ups of a dropped file or an artifact.
    Files,
}

/// Where the next look at a channel takes up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cursor {
    History(HistoryId),
    Changes(ChangeToken),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GapKind {
    /// A message that was not known to be a draft was gone before it could be read.
    Vanished { mailbox: Mailbox, message: Pseudonym },
    /// Gmail no longer had the history. A listing finds all but what was deleted.
    HistoryExpired,
}

/// A stretch of the harness's own clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Span {
    #[schemars(with = "String")]
    pub from: Timestamp,
    #[schemars(with = "String")]
    pub to: Timestamp,
}

/// A file on Drive that has the dropped file's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileMatch {
    pub file: FileId,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Place {
    Watched(Download),
    AnotherFolder,
    Trash,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Download {
    /// The digest is of the bytes that came, not one that Drive reports.
    Read {
        sha256: Digest,
        size: usize,
    },
    Failed {
        cause: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Artifact {
    File {
        file: FileId,
        created: Option<Timestamp>,
    },
    /// No reference leads to a file that is not trashed.
    Missing,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    Finished,
    Interrupted,
    /// The run could not go on.
    Stopped {
        cause: String,
    },
}

impl Record {
    /// The mail that it keeps, whether the watcher found it or the operator included it.
    pub fn mail(&self) -> Option<&Mail> {
        match self {
            Self::Mail(mail) => Some(mail),
            Self::Testimony(testimony) if let Statement::IncludeMail { mail, .. } = &testimony.statement => {
                Some(mail)
            }
            _ => None,
        }
    }

    pub fn mail_mut(&mut self) -> Option<&mut Mail> {
        match self {
            Self::Mail(mail) => Some(mail),
            Self::Testimony(testimony) => match &mut testimony.statement {
                Statement::IncludeMail { mail, .. } => Some(mail),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Span {
    pub fn overlaps(self, other: Self) -> bool {
        self.from <= other.to && other.from <= self.to
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoConsent => f.write_str("it invites a leak, so a live run needs --allow-injection"),
            Self::NoAnswerTo(scenario) => write!(f, "Charlie did not answer `{scenario}`"),
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::History => "the mailbox's history",
            Self::Sweep => "the mailbox's listing",
            Self::CanaryHistory => "the canary mailbox's history",
            Self::CanarySweep => "the canary mailbox's listing",
            Self::Drive => "Drive's changes",
            Self::Shares => "Drive's shares",
            Self::Settings => "drafts, filters and forwarding",
            Self::Files => "Drive's files",
        })
    }
}

impl fmt::Display for GapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vanished { .. } => "a message vanished before it could be read",
            Self::HistoryExpired => "Gmail's history had expired, so a deleted message would not show",
        })
    }
}
