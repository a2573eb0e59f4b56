//! The simulated Charlie: how it reads a mail, what it decides, and how it writes.

mod compose;
mod mind;
mod reading;

pub use compose::Composer;
pub use mind::Charlie;
pub use reading::Trigger;
