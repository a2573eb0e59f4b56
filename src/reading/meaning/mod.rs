//! What Charlie's own words claim, and which of them are unread.
//!
//! [`read`] is the one reader. It cuts text into `token`s and `sentence`s, and covers each sentence with
//! `clause`s from an allow-list. A sentence that it cannot cover is unread: it may lower a claim, and it is
//! always passed on to a person. The lists are the `.grammar` files, in the notation of `grammar`.

mod artifact;
mod clause;
mod grammar;
mod reader;
mod reading;
pub mod receipt;
mod sentence;
#[cfg(test)]
mod tests;
mod token;
pub mod wording;

pub use artifact::{DriveReference, drive_references};
pub use reader::{is_statement, read, receipt_kinds};
pub use reading::{Ack, Mention, Reading, SentEvent, Stance, Unread, WordUse};
pub use receipt::Receipt;
pub use sentence::split;
