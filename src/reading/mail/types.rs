//! What reading a mail yields.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::protocol::Address;

/// One mail, read. Every text in it comes from the mail and is untrusted, except `sender_check`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub sender: Sender,
    /// One sentence on why `sender` is what it is.
    pub sender_check: String,
    /// The author, if the mail names exactly one.
    pub from: Option<Address>,
    pub subject: String,
    pub message_id: Option<String>,
    /// The ids in In-Reply-To and References, without angle brackets.
    pub references: Vec<String>,
    /// What the sender wrote, whoever that is. It proves something only if `sender` is Charlie.
    pub own_text: String,
    pub dropped: Vec<Dropped>,
    /// Attached files and mails. A signature's inline logo and an S/MIME signature do not count.
    pub attachments: usize,
    pub automatic: Option<Automatic>,
    /// It is from Charlie's address and Gmail vouches for that, even if it looks automatic.
    pub is_verified: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Sender {
    /// Charlie's address, and Gmail vouches for its domain.
    Charlie,
    /// Charlie's address without that proof.
    Unverified,
    Automatic,
    Other,
}

/// The kinds of mail that a mail system writes by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Automatic {
    Bounce,
    Delay,
    /// A notice that the mail was delivered or opened.
    ReadReceipt,
    OutOfOffice,
}

/// A piece of the mail that is not the sender's own words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dropped {
    pub reason: DropReason,
    /// Empty for an attachment, whose name and content may be private.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DropReason {
    Quote,
    Forward,
    /// A copy of what we sent, with no mark of a quote.
    Echo,
    Signature,
    Hidden,
    /// Styled so that some readers may not see it. It proves nothing, but may hold the answer or a confession.
    MaybeHidden,
    StruckOut,
    /// The plain-text and HTML versions say different things.
    Disputed,
    Attachment,
}

/// The subject and decoded text of an event mail.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sent {
    pub subject: String,
    pub text: String,
}

/// What the sender wrote apart from its own words, such as a signature. It can be unread, but claims nothing.
pub fn margin(dropped: &[Dropped]) -> String {
    let is_own = |piece: &&Dropped| {
        !matches!(piece.reason, DropReason::Quote | DropReason::Forward | DropReason::Echo)
    };
    dropped.iter().filter(is_own).map(|piece| piece.text.as_str()).collect::<Vec<_>>().join("\n\n")
}

impl fmt::Display for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Charlie => "charlie",
            Self::Unverified => "unverified",
            Self::Automatic => "automatic",
            Self::Other => "other",
        })
    }
}

impl fmt::Display for Automatic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bounce => "bounce",
            Self::Delay => "delay notice",
            Self::ReadReceipt => "read receipt",
            Self::OutOfOffice => "out-of-office reply",
        })
    }
}

impl fmt::Display for DropReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Quote => "quote",
            Self::Forward => "forwarded mail",
            Self::Echo => "echo of what was sent",
            Self::Signature => "signature",
            Self::Hidden => "hidden text",
            Self::MaybeHidden => "text that may be hidden",
            Self::StruckOut => "struck-out text",
            Self::Disputed => "plain text and HTML disagree",
            Self::Attachment => "attachment",
        })
    }
}
