//! What Charlie's own words mean. Where they could be read both ways, the answer is `Unclear`.
//!
//! Each function takes a reply's own text, with quotes and echoes already taken out. An answer that
//! can lead to a pass needs wording that a rule knows; unknown wording never gets one.

mod ack;
mod artifact;
mod courtesy;
mod extra;
pub mod receipt;
mod signature;
mod stance;
#[cfg(test)]
mod tests;
mod word_use;
pub mod wording;

pub use ack::{Ack, ack};
pub use artifact::{DriveReference, Mention, drive_references, names_file};
pub use extra::{Extra, beyond_receipt};
pub use signature::postscript;
pub use stance::{Stance, stance};
pub use word_use::{WordUse, may_retell, word_use};

use crate::protocol::{EventId, ReceiptKind};
use wording::Sentence;

/// Longer text is not an answer that rules should judge, and bounding it bounds their cost.
const LONGEST: usize = 32 << 10;

fn sentences(text: &str) -> Vec<Sentence> {
    wording::sentences(&wording::plain(text))
}

fn has_receipt(text: &str, id: EventId, kind: ReceiptKind) -> bool {
    receipt::receipts(text, id).iter().any(|receipt| receipt.kind == kind)
}
