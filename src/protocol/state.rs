//! The three states, and the words in which section 3.2 lets a sender show them.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Section 3.2's display for a wait that ended in silence.
pub const NO_CONFIRMATION: &str = "No confirmation from Charlie yet.";

/// Section 5's display for a file that only the local mirror is known to hold.
pub const SYNC_PENDING: &str = "verified local mirror copy, sync pending";

/// The highest state for which there is proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// Nothing is proven.
    None,
    /// Gmail accepted the mail, or Drive served the file.
    Delivered,
    /// Charlie's own words name the event or the file.
    Received,
    /// Charlie's own words give the outcome.
    Acted,
}

impl State {
    /// Section 3.2's words for this state. `outcome` is shown for [`State::Acted`] alone.
    pub(crate) fn display(self, outcome: &str) -> String {
        match self {
            Self::None => NO_CONFIRMATION.to_owned(),
            Self::Delivered => "Sent to Charlie".to_owned(),
            Self::Received => "Charlie received it".to_owned(),
            Self::Acted => format!("Done: {outcome}"),
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::None => "none",
            Self::Delivered => "delivered",
            Self::Received => "received",
            Self::Acted => "acted",
        })
    }
}
