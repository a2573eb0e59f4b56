//! Whom a watched item went to, and what it is called. The journal has only pseudonyms for these, so they are
//! kept in `state_dir`, for the operator's terminal alone.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::intake;
use crate::{evidence::EvidenceId, google::Message};

/// All of it is private, and untrusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ItemDetails {
    /// A mail's sender.
    pub from: Option<String>,
    pub to: Vec<String>,
    /// A mail's subject, or the name of a file or an event.
    pub subject: String,
}

/// One line of `items.jsonl`. Two copies of a folder can reuse an id, but not at the same time.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredDetails {
    pub id: EvidenceId,
    pub at: Timestamp,
    pub details: ItemDetails,
}

impl ItemDetails {
    pub fn of_mail(message: &Message) -> Self {
        Self {
            from: message.header("From").map(str::to_owned),
            to: message
                .all(intake::ADDRESSED_TO)
                .filter(|value| !value.is_empty())
                .map(str::to_owned)
                .collect(),
            subject: message.header("Subject").unwrap_or_default().to_owned(),
        }
    }
}
