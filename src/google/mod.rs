//! Gmail, Drive, Calendar and OAuth. No other module names the Google crates, and none of their types leave this one.
//!
//! Each method follows every page, and may be dropped midway. It asks again only with a new token after a 401, or
//! when a read stalls. Retrying after an error is the caller's choice: see [`Google::retry`].

mod backoff;
mod calendar;
mod changes;
mod client;
mod consent;
mod credentials;
mod drive;
mod error;
mod folders;
mod follower;
mod gmail;
mod message;
pub mod mirror;
mod pages;
pub mod preflight;
mod quota;
mod redirect;
mod refusal;
mod send;
mod settings;
mod sharing;
#[cfg(test)]
mod tests;
mod token;
mod transport;

pub use crate::protocol::{ChangeToken, FileId, HistoryId, MessageId, ThreadId};
pub use backoff::Backoff;
pub use calendar::Meeting;
pub use changes::Change;
pub use client::Google;
pub use consent::{CONNECTIONS_PAGE, Consent, revoke};
pub use credentials::{Credentials, OAuthClient};
pub use drive::{File, FileKind, FileQuery, LARGEST_DOWNLOAD};
pub use error::{Api, Cause, Error, SendError};
pub use folders::FolderProblem;
pub use follower::{Hint, ListedMail, MailFollower, MailReader, Position};
pub use gmail::{Label, MessageRef};
pub use message::Message;
pub use refusal::Refusal;
pub use send::{Delivery, SentCopy, SentLookup, send_once};
pub use settings::{Outlet, Setting};
pub use sharing::{Grantee, Mention, Permission};
pub use token::{Grant, Scope};
