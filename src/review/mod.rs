//! What people do with finished reports: check them against Gmail, follow them over time, and release on them.

pub mod crosscheck;
pub mod gate;
pub mod history;
