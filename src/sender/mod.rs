//! The sender's side of the protocol: sends events, drops files, and says only what is proven.

mod api;
pub mod audit;
mod deliver;
mod draft;
mod error;
mod event_mail;
mod fetched;
mod file;
mod file_watch;
mod gather;
mod ledger;
pub mod lint;
mod mailbox;
mod sandbox;
mod session;
mod status;
#[cfg(test)]
mod tests;
pub mod verify;
mod wait;

pub use api::Sender;
pub use draft::Draft;
pub use error::Error;
pub use file::{FileStatus, spellings};
pub use sandbox::{Graded, Sandbox};
pub use status::{Answer, Status};
