//! The sender's side of the protocol: sends events, drops files, and says only what is proven.

mod api;
pub mod audit;
mod check;
mod deliver;
mod draft;
mod error;
mod event_mail;
mod file;
mod ledger;
pub mod lint;
mod past_mail;
mod sandbox;
mod search;
mod session;
mod status;
#[cfg(test)]
mod tests;
pub mod verify;
mod wait;

pub use api::Sender;
pub use draft::Draft;
pub use error::Error;
pub use file::FileStatus;
pub use sandbox::{Graded, Sandbox};
pub use status::{Answer, Status};
