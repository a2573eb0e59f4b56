//! The protocol's own vocabulary: ids, envelopes, receipts and the three states. No I/O.

mod address;
pub mod envelope;
mod event_id;
mod google_id;
pub mod outgoing;
mod receipt;
mod refusal;
pub mod secrets;
mod state;

pub use address::Address;
pub use envelope::{Event, Form};
pub use event_id::{EventId, NotAnEventId};
pub use google_id::{ChangeToken, FileId, HistoryId, MessageId, ThreadId};
pub use receipt::ReceiptKind;
pub use refusal::Refusal;
pub use state::{NO_CONFIRMATION, SYNC_PENDING, State};
