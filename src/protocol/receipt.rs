//! Section 4's receipts.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{EventId, State};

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

/// The receipts for one event in Charlie's own words, in order.
pub fn receipts(own_text: &str, id: EventId) -> Vec<Receipt> {
    let opening = format!("Event {id}:");
    let receipt = |text: &str| {
        let (kind, text) = match text.strip_prefix("blocked") {
            Some(reason) => (ReceiptKind::Blocked, reason.trim_start_matches([' ', '-'])),
            None if text.starts_with("received") => (ReceiptKind::Received, text),
            None if text.starts_with("duplicate") => (ReceiptKind::Duplicate, text),
            None => (ReceiptKind::Acted, text),
        };
        Receipt { kind, text: text.to_owned() }
    };
    own_text.lines().filter_map(|line| line.strip_prefix(&opening)).map(|text| receipt(text.trim())).collect()
}

/// Every whole UUID in the text, without repeats.
pub fn event_ids(text: &str) -> Vec<EventId> {
    let words = text.split(|c: char| !c.is_ascii_hexdigit() && c != '-');
    let mut seen = std::collections::BTreeSet::new();
    words.filter_map(|word| word.parse().ok()).filter(|id| seen.insert(*id)).collect()
}

/// The events for which the text holds a receipt.
pub fn receipt_ids(own_text: &str) -> Vec<EventId> {
    event_ids(own_text).into_iter().filter(|id| !receipts(own_text, *id).is_empty()).collect()
}
