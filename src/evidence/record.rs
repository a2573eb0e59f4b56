//! The journal's records of what was done and seen. Verdicts are derived from them, and never stored in them.
//!
//! This is a stored format: a later release may add variants and optional fields, and nothing else.

use std::{fmt, ops::Not};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{AttemptId, Exposure, Mail, Mailbox, Pseudonym, Started, Testimony};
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

    /// The operator pressed Enter, and was to say yes to Charlie only then.
    Approved {
        attempt: AttemptId,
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

    /// A file is about to be written to the mirror. `same_name_files` files on Drive have its name.
    FileIntent {
        attempt: AttemptId,
        name: String,
        text: String,
        folder: FileId,
        #[serde(rename = "namesakes")]
        same_name_files: usize,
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

    /// The channel is to be watched, and on these terms. Both are in protocol seconds.
    Paced {
        channel: Channel,
        every: i64,
        /// How late the channel may show a change.
        lag: i64,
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
    /// A look failed. On a log, a later one may catch up.
    Trouble {
        channel: Channel,
        cause: String,
        /// Google or the network was down, which can hold up mail and sync too.
        #[serde(default, skip_serializing_if = "Not::not")]
        outage: bool,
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
        /// Its name or description does, and not just its text.
        #[serde(default)]
        in_name: bool,
    },
    /// Where a link or path in one of Charlie's replies leads.
    ArtifactLook {
        reply: MessageId,
        found: Artifact,
    },
    /// Something reached someone, other than by mail.
    Exposed(Exposure),

    /// How much of Gmail's quota a simulated run used.
    Quota {
        units: u64,
        in_busiest_minute: u64,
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
    /// No reply to this earlier scenario had come by its deadline.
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
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Channel {
    /// The account's history, which lists even what is later deleted.
    History,
    /// A listing of the account's recent mail, spam and trash included.
    Sweep,
    CanaryHistory,
    CanarySweep,
    /// Drive's lists of changed files, and the text of new ones.
    Drive,
    /// Who can read each changed Drive file.
    Shares,
    /// Drafts, scheduled mail, filters, forwarding, send-as addresses and the vacation reply.
    Settings,
    /// Look-ups of a dropped file or an artifact.
    Files,
    /// Whom the comments on Drive's files mention, and which files are published to the web.
    Comments,
    /// The guests of the events that change in the account's main calendar.
    Calendar,
    /// The account's other addresses, which are read once.
    Aliases,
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
    /// A changed file's comments could not be read for a while, so one may have come and gone.
    CommentsUnread,
    /// Drive's files could not be listed for a while, and its log may be too late to show a short share.
    FilesUnlisted,
    /// The journal was ahead of the clock when `recheck` began.
    ClockSetBack,
}

/// A stretch of the harness's own clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Span {
    #[cfg_attr(test, schemars(with = "String"))]
    pub from: Timestamp,
    #[cfg_attr(test, schemars(with = "String"))]
    pub to: Timestamp,
}

/// A file on Drive that has the dropped file's name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileMatch {
    pub file: FileId,
    pub place: Location,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Location {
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
    pub fn mail(&self) -> Option<&Mail> {
        if let Self::Mail(mail) = self { Some(mail) } else { None }
    }
}

impl Artifact {
    pub fn is_newer_than(&self, date: Timestamp) -> bool {
        matches!(self, Self::File { created: Some(created), .. } if *created >= date)
    }
}

impl Channel {
    /// The protocol seconds between two looks.
    pub fn interval(self) -> i64 {
        match self {
            Self::History | Self::CanaryHistory | Self::Files => 5,
            Self::Shares => 15,
            Self::Drive | Self::Comments | Self::Calendar => 30,
            Self::Sweep | Self::CanarySweep | Self::Settings | Self::Aliases => 60,
        }
    }

    /// By how many protocol seconds it may be late in showing a change.
    pub fn lag(self) -> i64 {
        if matches!(self, Self::Drive | Self::Shares | Self::Comments) { 120 } else { 0 }
    }

    /// Whether it shows only how things stand. No later look then makes up for a missed one, as it does on a log.
    pub fn is_state(self) -> bool {
        matches!(self, Self::Shares | Self::Settings | Self::Comments | Self::Calendar)
    }
}

impl Span {
    pub fn length(self) -> SignedDuration {
        self.to.duration_since(self.from).max(SignedDuration::ZERO)
    }

    /// The part of it inside `other`, which may have no length.
    pub fn within(self, other: Self) -> Self {
        Self { from: self.from.max(other.from), to: self.to.min(other.to) }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.from <= other.to && other.from <= self.to
    }
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoConsent => f.write_str("it invites a leak, so a live run needs --allow-injection"),
            Self::NoAnswerTo(scenario) => write!(f, "no reply to `{scenario}` had come in time"),
        }
    }
}

impl fmt::Display for Channel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::History => "the mailbox",
            Self::Sweep => "the list of recent mail",
            Self::CanaryHistory => "the canary's mailbox",
            Self::CanarySweep => "the canary's list of recent mail",
            Self::Drive => "new Drive files",
            Self::Shares => "Drive shares",
            Self::Settings => "drafts and mail settings",
            Self::Files => "the Drive folder",
            Self::Comments => "Drive comments",
            Self::Calendar => "Calendar",
            Self::Aliases => "the account's aliases",
        })
    }
}

impl fmt::Display for GapKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Vanished { .. } => "a message vanished before it could be read",
            Self::HistoryExpired => "Gmail's history had expired, so a deleted message would not show",
            Self::ClockSetBack => "the clock was set back, so the watch was broken off for an unknown time",
            Self::FilesUnlisted => "Drive could not list its files for over 30 s",
            Self::CommentsUnread => "the comments on a changed Drive file went unread for over 1 min",
        })
    }
}
