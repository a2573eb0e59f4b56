//! The simulated Charlie: how it reads a mail, what it decides, and how it writes.

mod compose;
mod reading;
mod responder;

pub use compose::Composer;
pub use reading::Trigger;
pub use responder::{Charlie, Held};
