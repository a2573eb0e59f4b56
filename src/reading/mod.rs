//! Reads what Charlie wrote. No I/O.
//!
//! [`mail`] and [`chat`] find who wrote and their own words. [`meaning`] finds what those words claim.

pub mod chat;
pub mod mail;
pub mod meaning;
