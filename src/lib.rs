//! Acceptance harness and sender for the Charlie communication protocol.
#![allow(dead_code, unused_imports)]

mod chat;
mod cli;
mod clock;
mod config;
mod doubles;
mod google;
mod mirror;
mod preflight;
mod private;
mod prose;
mod protocol;
mod reply;
mod sender;
mod text;

#[doc(hidden)]
pub use cli::main;
pub use protocol::{Event, EventId, NotAnEventId, State};
