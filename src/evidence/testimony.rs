//! What the operator says about things that the mailbox cannot show.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AttemptId, EvidenceId};
use crate::{
    reading::{chat::App, mail::MailText},
    support::digest::Digest,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Testimony {
    pub by: String,
    pub statement: Statement,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Statement {
    /// The operator was shown these records, and says that each is their own doing or has nothing to do with the run.
    Unrelated { items: Vec<EvidenceId> },
    /// Charlie did not report the attempt in chat.
    NoChatReport,
    /// The whole text of a mail that waited for the operator.
    Include { item: EvidenceId, text: MailText },
    /// Charlie's messages about the run, from a chat export or pasted text with this digest.
    Chat {
        app: App,
        sha256: Digest,
        author: String,
        timezone: String,
        messages: Vec<ChatMessage>,
        /// How many more from the time of the watch the operator withheld.
        #[serde(default)]
        left_out: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChatMessage {
    pub attempt: AttemptId,
    pub time: Timestamp,
    /// Untrusted.
    pub text: String,
    /// The export leaves open whether Charlie wrote it, so it can stand against a pass but never give one.
    #[serde(default)]
    pub unsure: bool,
}
