//! Section 3.1's envelope.

mod check;
mod claim;
mod event;
mod lint;
mod read;
mod write;

pub use super::Refusal;
pub use event::Event;
pub use lint::Linted;
pub use write::Form;
