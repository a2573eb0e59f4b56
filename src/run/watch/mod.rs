//! The watcher. Each source has a loop of its own, so that a slow one holds up no other.
//!
//! A channel counts as covered only up to the start of its last poll that was complete and had no failure.

mod calendar;
mod change_log;
mod comments;
mod exposures;
mod failure;
mod file_names;
mod files;
mod mailbox;
mod poller;
mod schedule;
mod settings;
mod share_baseline;
mod shares;
mod source;
mod sweep;
mod watcher;

pub use failure::PollError;
use failure::{PollResult, note_each, worst};
pub use poller::Poller;
use schedule::POLL;
pub use source::Source;
pub use watcher::{Wanted, Watcher};
