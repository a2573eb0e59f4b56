//! A simulated Google and a simulated Charlie, served on loopback.
//!
//! A [`World`] plays one [`Behaviour`]. It moves lazily: each request first plays whatever has
//! come due on the clock, so it works alike on virtual and on real time.

mod behaviour;
mod behaviour_file;
mod calendar;
mod charlie;
mod drive;
mod fault;
mod folder;
mod gmail;
mod http;
mod mail;
mod oauth;
mod options;
mod paging;
#[cfg(test)]
mod random_faults;
mod routes;
mod script;
mod server;
mod state;
mod stats;
#[cfg(test)]
mod tests;
mod traffic;
mod wire;
mod world;

pub use behaviour::{Behaviour, Expect, ExpectedVerdict, behaviours, find};
pub use behaviour_file::{load, load_for_a_run};
pub use folder::may_replace;
pub use options::Options;
pub use script::{Act, Action, Quote, ScriptedMail, ScriptedReply};
pub use stats::SentMail;
pub use traffic::{SendCall, Traffic};
pub use world::World;

/// The operator's address.
const ACCOUNT: &str = "paul@example.com";
/// Another address of the operator's, which the send-as settings list.
const ALIAS: &str = "hello@example.com";
/// An address at another domain that the operator has proved to be his, and sends from.
const SEND_AS: &str = "paul@work.example.net";
/// A second mailbox, with a login of its own.
const SECOND_ACCOUNT: &str = "second@example.org";
pub const CHARLIE: &str = "charlie@agent.example.com";
