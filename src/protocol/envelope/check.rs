//! What section 3.1 keeps out of an event.

use super::{Event, Refusal};
use crate::protocol::mail::check_header;

impl Event {
    /// The first reason why this event may not be sent.
    pub(crate) fn check(&self) -> Result<(), Refusal> {
        for (name, text) in [("event_type", &self.event_type), ("needs", &self.needs)] {
            if text.trim().is_empty() {
                return Err(Refusal::of(name, "is required, and is empty"));
            }
        }
        check_header("`event_type`", &self.event_type)
    }
}
