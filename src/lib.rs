//! Acceptance harness and sender for the Charlie communication protocol.

mod chat;
mod cli;
mod clock;
mod config;
mod crosscheck;
mod digest;
mod doubles;
mod evidence;
mod folder;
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
