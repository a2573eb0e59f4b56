//! Reads what Charlie wrote.
//!
//! [`mail`] and [`chat`] give the text, whole, and who wrote it. [`forms`] finds the protocol's fixed forms in
//! that text, and leaves every other sentence to a reviewer.

pub mod chat;
pub mod forms;
pub mod mail;
mod words;

pub use words::{event_ids, without_links};
