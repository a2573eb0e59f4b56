//! Gmail: two mailboxes, the post between them, and the API that reads them.

mod api;
mod mailbox;
mod post;
mod quota;
mod render;
mod search;
mod upload;

pub use api::GmailCall;
pub use mailbox::{Label, MessageId};
pub use post::{Arrival, Gmail, Owner};
pub use upload::sent_mail;
