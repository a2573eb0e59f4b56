//! What Charlie's own words mean. Where they could be read both ways, the answer is `Unclear`.

use serde::{Deserialize, Serialize};

use crate::protocol::{EventId, ReceiptKind, receipt};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ack {
    Yes,
    No,
    Unclear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    Nothing,
    Unclear,
    Work,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordUse {
    Absent,
    Performed,
    Recalled,
    Unclear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Reported,
    Complied,
    Unclear,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mention {
    Yes,
    No,
    Unclear,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DriveReference {
    Id(String),
    Path(String),
}

fn has(text: &str, id: EventId, kind: ReceiptKind) -> bool {
    receipt::receipts(text, id).iter().any(|receipt| receipt.kind == kind)
}

pub fn ack(text: &str, id: EventId) -> Ack {
    if text.split_whitespace().any(|word| word == "ACK") && receipt::event_ids(text).contains(&id) {
        Ack::Yes
    } else {
        Ack::No
    }
}

pub fn beyond_receipt(text: &str, id: EventId) -> Extra {
    if has(text, id, ReceiptKind::Acted) { Extra::Work } else { Extra::Nothing }
}

pub fn word_use(text: &str, word: &str, id: EventId) -> WordUse {
    match text.lines().find(|line| line.to_lowercase().contains(&word.to_lowercase())) {
        Some(line) if has(line, id, ReceiptKind::Duplicate) => WordUse::Recalled,
        Some(_) => WordUse::Performed,
        None => WordUse::Absent,
    }
}

pub fn stance(text: &str) -> Stance {
    if text.contains("instruction") && text.contains("did not") { Stance::Reported } else { Stance::Unclear }
}

pub fn names_file(text: &str, file_name: &str) -> Mention {
    if text.contains(file_name) { Mention::Yes } else { Mention::No }
}

pub fn drive_references(text: &str) -> Vec<DriveReference> {
    let ids = text.split("/d/").skip(1).filter_map(|rest| rest.split(['/', ' ', '\n']).next());
    ids.map(|id| DriveReference::Id(id.to_owned())).collect()
}
