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
