//! Section 3.1's envelope.

mod check;
mod claim;
mod event;
mod read;
mod write;

pub use super::Refusal;
pub use event::Event;
pub use write::Form;
