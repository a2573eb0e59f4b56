//! Lists a mailbox's recent mail, spam and trash included, at a cost that does not grow with the mailbox.
//!
//! Search can lag by days, so the mailbox is walked from its newest message down to some that are known.

use std::collections::VecDeque;

use jiff::Timestamp;

use crate::{
    google::{Cause, Error, Google, MessageRef},
    protocol::MessageId,
};

/// Each listing covers this many before it again, in case Gmail lists a message late.
pub const OVERLAP: usize = 15;

/// How many of the newest messages are noted each time, since some may be deleted.
const LANDMARKS: usize = 10;

/// A walk that has met no landmark by here leaves the rest to the search.
const LONGEST_WALK: usize = 2_000;

/// A search that long has lost its bound on the date.
const LONGEST_SEARCH: usize = 50_000;

#[derive(Clone, Default)]
pub struct Sweep {
    /// The newest messages at each of the last listings, oldest first. A `recheck` has none, and only searches.
    landmarks: VecDeque<Vec<MessageId>>,
}

impl Sweep {
    pub async fn begin(google: &Google) -> Result<Self, Error> {
        Ok(Self { landmarks: [newest(&google.list_messages("", None, LANDMARKS).await?)].into() })
    }

    /// Newest first. The walk relies on an order that Google does not promise, so a `thorough` listing also
    /// searches for what came after `since`.
    pub async fn recent(
        &mut self,
        google: &Google,
        since: Timestamp,
        thorough: bool,
    ) -> Result<Vec<MessageRef>, Error> {
        let Some(index) = self.landmarks.front() else { return search(google, since).await };
        let mut found = google
            .list_newest(LONGEST_WALK, |id| index.iter().any(|landmark| landmark.as_str() == id))
            .await?;
        let next = newest(&found);
        let last = found.iter().rposition(|message| index.contains(&message.id));
        let is_lost = last.is_none() && found.len() >= LONGEST_WALK;
        found.truncate(if is_lost { 0 } else { last.unwrap_or(found.len()) });
        if thorough || is_lost {
            found.extend(search(google, since).await?);
        }
        found.retain(|message| !index.contains(&message.id));
        self.landmarks.push_back(next);
        if self.landmarks.len() > OVERLAP {
            self.landmarks.pop_front();
        }
        Ok(found)
    }
}

async fn search(google: &Google, since: Timestamp) -> Result<Vec<MessageRef>, Error> {
    let found =
        google.list_messages(&format!("after:{}", since.as_second() - 1), None, LONGEST_SEARCH).await?;
    (found.len() < LONGEST_SEARCH).then_some(found).ok_or(Error::Unavailable(Cause::EndlessList))
}

fn newest(listed: &[MessageRef]) -> Vec<MessageId> {
    listed.iter().take(LANDMARKS).map(|message| message.id.clone()).collect()
}
