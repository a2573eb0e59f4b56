//! Gmail, Drive and OAuth. No other module names the Google crates, and none of their types leave this one.
//!
//! Each method makes one attempt, apart from one token refresh after a 401, follows every page, and may be
//! dropped midway. Retrying is the caller's choice: see [`with_retry`].

mod client;
mod consent;
mod credentials;
mod drive;
mod error;
mod feed;
mod folders;
mod forwarding;
mod gmail;
mod message;
pub mod mirror;
mod pages;
pub mod preflight;
mod redirect;
mod retry;
mod send;
#[cfg(test)]
mod tests;
mod token;
mod transport;

pub use crate::protocol::{ChangeToken, FileId, HistoryId, MessageId, ThreadId};
pub use client::Google;
pub use consent::{CONNECTIONS_PAGE, Consent, revoke};
pub use credentials::{Credentials, OAuthClient};
pub use drive::{File, Grantee, LARGEST_DOWNLOAD, Permission};
pub use error::{Api, Cause, Error, SendError};
pub use feed::{Hint, Listed, ListingOrder, MailQueue, News};
pub use folders::FolderProblem;
pub use forwarding::{Forward, ForwardKind};
pub use gmail::{Label, MessageRef};
pub use message::Message;
pub use retry::with_retry;
pub use send::{Delivery, SentCopy, Witness, send_once};
pub use token::{Grant, Scope};
