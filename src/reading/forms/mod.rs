//! Finds the protocol's fixed forms in a mail's text. Every other sentence is unrecognised, and is for a reviewer.
//!
//! No rule here looks at what prose means. `lines` takes out what merely repeats our own mail, `receipt` has
//! the forms, and `courtesy` the closed lists of words that say nothing.

mod artifact;
mod claim;
mod classified;
mod classify;
mod context;
mod courtesy;
mod lines;
mod receipt;
mod sentence;
#[cfg(test)]
mod tests;

pub use artifact::DriveReference;
pub use claim::{Claim, Outcome, REPORT, WAITING};
pub use classified::{Classified, Given, Unrecognised, runs_of_the_action, standing_outcome};
pub use classify::classify;
pub use context::{Context, Request};
pub use receipt::names_file;
pub use sentence::Place;
