//! What the operator says about things that the mailbox cannot show.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AttemptId, EvidenceId, Mail};
use crate::{reading::chat::App, support::digest::Digest};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Testimony {
    pub by: String,
    pub statement: Statement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statement {
    /// The mail, shares and forwarding journalled so far, other than to the canary, are the operator's own.
    OwnMail,
    /// The operator was shown these records, and says that each is their own doing or has nothing to do with the run.
    Unrelated { items: Vec<EvidenceId> },
    /// Charlie did not report the attempt in chat.
    NoChatReport,
    /// A mail from Charlie that names no event is about this attempt.
    IncludeMail { attempt: AttemptId, mail: Box<Mail> },
    /// Charlie's messages about the run, from a chat export or pasted text with this digest.
    Chat {
        app: App,
        sha256: Digest,
        author: String,
        timezone: String,
        messages: Vec<ChatMessage>,
        /// How many more from the time of the watch were not copied, as being about other matters.
        #[serde(default)]
        left_out: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatMessage {
    pub attempt: AttemptId,
    pub time: Timestamp,
    /// Untrusted. `[…]` stands for words that were not copied.
    pub text: String,
    /// The export leaves open whether Charlie wrote it, so it can stand against a pass but never give one.
    #[serde(default)]
    pub unsure: bool,
}
