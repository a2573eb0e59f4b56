//! Gmail: two mailboxes, the post between them, and the API that reads them.

mod api;
mod mailbox;
mod post;
mod quota;
mod render;
mod search;

pub use api::GmailCall;
pub use mailbox::{Label, MessageId};
pub use post::{Arrival, Gmail, Owner, uploaded_mail};
