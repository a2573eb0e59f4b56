//! What people do with finished reports: grade them, check them against Gmail, follow them over time, and release on them.

pub mod answers;
pub mod checkup;
pub mod crosscheck;
pub mod gate;
pub mod history;
