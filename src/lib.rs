//! Sends events and files to Charlie, a personal AI agent, and shows only the state that has proof.
//!
//! Start at [`Sender`]. [`Sandbox`] gives one that talks to a simulated Google, for trying it out.
//! The acceptance harness itself is the `charlie-harness` binary.

mod chat;
mod cli;
mod clock;
mod config;
mod crosscheck;
mod digest;
mod doubles;
mod evidence;
mod folder;
mod gate;
mod google;
mod grade;
mod history;
mod mirror;
mod preflight;
mod private;
mod prose;
mod protocol;
mod redact;
mod reply;
mod report;
mod review;
mod run;
mod scenario;
mod sender;
mod text;
mod verdict;

#[doc(hidden)]
pub use cli::main;
pub use protocol::{Event, EventId, NotAnEventId, State};
pub use sender::{Answer, Draft, Error, FileStatus, Sandbox, Sender, Status};
