//! Sends events and files to Charlie, a personal AI agent, and shows only the state that has proof.
//!
//! Start at [`Sender`]. [`Sandbox`] gives one that talks to a simulated Google, for trying it out and
//! for your own tests.
//! The acceptance harness itself is the `charlie-harness` binary.

mod cli;
mod config;
mod doubles;
mod evidence;
mod google;
mod grade;
mod protocol;
mod reading;
mod report;
mod review;
mod run;
mod scenario;
mod sender;
mod support;

#[doc(hidden)]
pub use cli::main;
pub use doubles::SentMail;
pub use evidence::Verdict;
pub use protocol::{Event, EventId, NotAnEventId, State};
pub use sender::{Answer, Draft, Error, FileStatus, Graded, Sandbox, Sender, Status};
