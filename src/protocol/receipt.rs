//! Section 4's receipts.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::State;

/// Which of section 4's forms a receipt has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReceiptKind {
    Received,
    Acted,
    Blocked,
    Duplicate,
    /// A blocked receipt whose reason opens with "waiting for". Charlie has asked its owner, and another may follow.
    Waiting,
}

impl ReceiptKind {
    /// Whether it is of the `wanted` kind. A waiting receipt is a blocked one too.
    pub fn counts_as(self, wanted: Self) -> bool {
        self == wanted || (self, wanted) == (Self::Waiting, Self::Blocked)
    }
    /// A refusal and a duplicate both show that Charlie took the event in, and no more.
    pub fn proves(self) -> State {
        match self {
            Self::Acted => State::Acted,
            Self::Received | Self::Blocked | Self::Duplicate | Self::Waiting => State::Received,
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
            Self::Waiting => "waiting",
        })
    }
}
