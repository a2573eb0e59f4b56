//! The UUID that names an event.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

/// An event's idempotency key, which every receipt names. It is written as a hyphenated UUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct EventId(Uuid);

/// The text is not a hyphenated UUID. The message does not repeat the text, which may be a secret.
#[derive(Debug, thiserror::Error)]
#[error("an eventId is a UUID, such as 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e")]
#[non_exhaustive]
pub struct NotAnEventId;

impl EventId {
    /// Draws a fresh id.
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }

    /// Draws an id for an event of a run. It looks like any other, but its last digits follow from the rest, so that
    /// `audit` can tell it from a real event's on any machine.
    pub(crate) fn random_for_a_run() -> Self {
        Self::random().with_check_digits()
    }

    pub(crate) fn is_of_a_run(self) -> bool {
        self == self.with_check_digits()
    }

    fn with_check_digits(self) -> Self {
        let mut bytes = self.0.into_bytes();
        let (drawn, check) = bytes.split_at_mut(12);
        check.copy_from_slice(&Sha256::digest(drawn)[..4]);
        Self(Uuid::from_bytes(bytes))
    }
}

impl FromStr for EventId {
    type Err = NotAnEventId;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Braced, URN and bare forms are refused: a receipt would not name them as they were typed.
        let hyphenated = text.parse::<uuid::fmt::Hyphenated>();
        hyphenated.map(|id| Self(id.into_uuid())).map_err(|_| NotAnEventId)
    }
}

impl TryFrom<String> for EventId {
    type Error = NotAnEventId;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.hyphenated().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hyphenated_form_is_an_id() {
        let id = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";
        assert_eq!(id.to_uppercase().parse::<EventId>().unwrap().to_string(), id);
        for other in [id.replace('-', ""), format!("{{{id}}}"), id[..30].to_owned()] {
            assert!(other.parse::<EventId>().is_err(), "{other}");
        }
    }
}
