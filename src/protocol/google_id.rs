//! Google's names for mails and files, which are the proof of Delivered.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::support::text::checked_text;

#[derive(Debug, thiserror::Error)]
#[error("expected a Google id, which holds only letters, digits, `-` and `_`")]
pub struct NotAnId;

/// The Google crates put ids into URL paths unescaped, so `a/../b` must never become one.
fn fits_a_path(text: &str) -> bool {
    fits_a_query(text) && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
}

fn fits_a_query(text: &str) -> bool {
    (1..=1024).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_graphic())
}

checked_text!(
    /// Gmail's id of a mail, which is not its `Message-ID` header.
    MessageId, NotAnId,
    fits_a_path
);
checked_text!(ThreadId, NotAnId, fits_a_path);
checked_text!(
    /// A file or a folder in Drive.
    FileId, NotAnId,
    fits_a_path
);
checked_text!(
    /// A place in Drive's log of changes. It travels in the query, where it is escaped.
    ChangeToken, NotAnId,
    fits_a_query
);

/// A place in a mailbox's history. Later places are larger.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct HistoryId(pub u64);

impl FromStr for HistoryId {
    type Err = NotAnId;

    fn from_str(text: &str) -> Result<Self, NotAnId> {
        text.parse().map(Self).map_err(|_| NotAnId)
    }
}

impl fmt::Display for HistoryId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_that_could_change_a_url_is_an_id() {
        for bad in ["", "..", "a/../../x?y", "a b", "a#b", "a%2f", "a'"] {
            assert!(bad.parse::<FileId>().is_err(), "{bad:?}");
            assert!(serde_json::from_value::<MessageId>(bad.into()).is_err(), "{bad:?}");
        }
        assert_eq!("1aB-_z".parse::<FileId>().unwrap().as_str(), "1aB-_z");
        assert_eq!("~!!~AI9=".parse::<ChangeToken>().unwrap().as_str(), "~!!~AI9=");
    }
}
