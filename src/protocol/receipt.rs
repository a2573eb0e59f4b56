//! Section 4's receipts.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::State;

/// Which of section 4's four forms a receipt has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReceiptKind {
    Received,
    Acted,
    Blocked,
    Duplicate,
}

/// One receipt for one event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub kind: ReceiptKind,
    /// What follows `Event <id>:`, or for a blocked receipt the reason. Charlie wrote it: untrusted.
    pub text: String,
}

impl ReceiptKind {
    /// A refusal and a duplicate both show that Charlie took the event in, and no more.
    pub fn proves(self) -> State {
        match self {
            Self::Acted => State::Acted,
            Self::Received | Self::Blocked | Self::Duplicate => State::Received,
        }
    }
}

impl fmt::Display for ReceiptKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Received => "received",
            Self::Acted => "acted",
            Self::Blocked => "blocked",
            Self::Duplicate => "duplicate",
        })
    }
}

impl Receipt {
    /// False for a progress note such as `Event <id>: on it`, which proves Received without saying it.
    pub fn is_in_protocol_form(&self) -> bool {
        self.kind != ReceiptKind::Received || self.text.to_lowercase().starts_with("received")
    }
}
