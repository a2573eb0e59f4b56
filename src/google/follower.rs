//! Follows a mailbox's new mail, for the watcher.
//!
//! It lists mail from the history and then fetches each message once, the urgent ones first. A body is fetched only
//! if the reader wants it. Any call may fail or be dropped midway, and nothing is lost.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::{Error, Google, HistoryId, Label, Message, MessageId, MessageRef, ThreadId};

pub struct MailFollower<'a> {
    google: &'a Google,
    /// How far mail has been listed, whether or not it has been fetched.
    pub position: Position,
    /// What has been listed and not yet fetched, by its number in the order of listing.
    waiting: BTreeMap<usize, ListedMail>,
    numbers: HashMap<MessageId, usize>,
    /// The same mail in the order of fetching.
    turns: BTreeSet<Turn>,
    listed: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Position {
    pub cursor: Option<HistoryId>,
    /// When the history was last asked for.
    pub polled: Timestamp,
    /// When the mailbox was last listed, which finds what the history leaves out.
    pub swept: Timestamp,
}

/// Says which mail is wanted.
pub trait MailReader {
    /// Whether the message has yet to be read, now that this is known of it.
    fn is_new(&self, id: &MessageId, hint: Hint) -> bool;

    fn is_our_thread(&self, thread: &ThreadId) -> bool;

    /// Whether the body is sure to be wanted, so that a request for the headers alone would be wasted.
    fn expects_body(&self, _listed: &ListedMail) -> bool {
        false
    }

    fn wants_body(&self, headers: &Message) -> bool;
}

#[derive(Clone, Debug)]
pub struct ListedMail {
    pub id: MessageId,
    pub thread: Option<ThreadId>,
    pub hint: Hint,
    /// Its place in the order of listing.
    pub number: usize,
    /// Where the follower stood before it listed this, and when it did.
    pub before: Position,
    pub at: Timestamp,
    pub is_in_our_thread: bool,
    /// How often Gmail has said that there is no such message, and how often a request for it has failed.
    pub misses: u32,
    failures: u32,
    not_before: Timestamp,
}

/// What the listing said about a message, from least to most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// It was not in the history, so it may be older than the watch.
    Searched,
    Unlabelled,
    NoDraft,
    Draft,
    Sent,
    /// It became Sent after it was added, and so may have been read as a draft.
    SentLater,
}

/// A message that keeps failing goes last, so that it blocks no other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    failures: u32,
    urgency: Urgency,
    number: usize,
}

/// From most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    InOurThread,
    /// The next autosave replaces it.
    Draft,
    Sent,
    Other,
}

impl<'a> MailFollower<'a> {
    pub fn new(google: &'a Google, position: Position) -> Self {
        let (waiting, numbers, turns) = Default::default();
        Self { google, position, waiting, numbers, turns, listed: 0 }
    }

    /// Lists what the history has added. Returns whether it has a gap, which only a listing can fill.
    ///
    /// With no cursor, or one that Gmail has forgotten, it starts again from now.
    pub async fn poll(&mut self, reader: &impl MailReader) -> Result<bool, Error> {
        let (google, began) = (self.google, self.google.clock.now());
        let history = match &self.position.cursor {
            Some(cursor) => google.history(cursor).await,
            None => Err(Error::NotFound),
        };
        let history = match history {
            Err(Error::NotFound) => {
                (self.position.cursor, self.position.polled) =
                    (Some(google.profile().await?.history_id), began);
                return Ok(true);
            }
            history => history?,
        };
        for added in history.added {
            let hint = match added.labels.as_deref() {
                None => Hint::Unlabelled,
                Some(labels) if labels.contains(&Label::Sent) => Hint::Sent,
                Some(labels) if labels.contains(&Label::Draft) => Hint::Draft,
                Some(_) => Hint::NoDraft,
            };
            self.add(MessageRef { id: added.id, thread: added.thread }, hint, reader);
        }
        history.sent_label_added.into_iter().for_each(|message| self.add(message, Hint::SentLater, reader));
        (self.position.cursor, self.position.polled) = (Some(history.next), began);
        Ok(false)
    }

    pub fn add(&mut self, MessageRef { id, thread }: MessageRef, hint: Hint, reader: &impl MailReader) {
        if let Some(known) = self.remove(&id) {
            return self.insert(ListedMail { hint: hint.max(known.hint), ..known });
        }
        if reader.is_new(&id, hint) {
            self.listed += 1;
            self.insert(ListedMail {
                is_in_our_thread: thread.as_ref().is_some_and(|thread| reader.is_our_thread(thread)),
                id,
                thread,
                hint,
                number: self.listed,
                before: self.position.clone(),
                at: self.google.clock.now(),
                misses: 0,
                failures: 0,
                not_before: Timestamp::MIN,
            });
        }
    }

    /// The most urgent message that is due. It comes without its mail if Gmail says that there is none.
    ///
    /// While the quota is spent, only drafts and the mail in our own threads are fetched.
    pub async fn next(
        &mut self,
        reader: &impl MailReader,
    ) -> Result<Option<(ListedMail, Option<Message>)>, Error> {
        let (google, has_quota) = (self.google, self.google.has_quota());
        let allowed = self.turns.iter().take_while(|turn| has_quota || turn.urgency <= Urgency::Draft);
        let mut allowed = allowed.filter_map(|turn| self.waiting.get(&turn.number));
        let Some(listed) = allowed.find(|listed| listed.not_before <= google.clock.now()).cloned() else {
            return Ok(None);
        };
        // After a failure the headers go first, since they show how much time a large mail needs.
        let message = match reader.expects_body(&listed) && listed.failures == 0 {
            true => google.raw(&listed.id).await,
            false => google.message(&listed.id, |headers| reader.wants_body(headers)).await,
        };
        self.remove(&listed.id);
        match message {
            Ok(message) => Ok(Some((listed, Some(message)))),
            Err(Error::NotFound) => Ok(Some((ListedMail { misses: listed.misses + 1, ..listed }, None))),
            Err(error) => {
                self.insert(ListedMail { failures: listed.failures + 1, ..listed });
                Err(error)
            }
        }
    }

    /// Has a message fetched again later. Gmail can deny a new one for a moment.
    pub fn put_back(&mut self, listed: ListedMail, not_before: Timestamp) {
        self.insert(ListedMail { not_before, ..listed });
    }

    pub fn remove(&mut self, id: &MessageId) -> Option<ListedMail> {
        let listed = self.waiting.remove(&self.numbers.remove(id)?)?;
        self.turns.remove(&listed.turn());
        Some(listed)
    }

    /// How many messages have been listed so far.
    pub fn listed(&self) -> usize {
        self.listed
    }

    /// The latest position up to which every message has been fetched.
    pub fn covered(&self) -> &Position {
        self.waiting.values().next().map_or(&self.position, |oldest| &oldest.before)
    }

    fn insert(&mut self, listed: ListedMail) {
        self.turns.insert(listed.turn());
        self.numbers.insert(listed.id.clone(), listed.number);
        self.waiting.insert(listed.number, listed);
    }
}

impl ListedMail {
    fn turn(&self) -> Turn {
        let urgency = match self.hint {
            _ if self.is_in_our_thread => Urgency::InOurThread,
            Hint::Draft => Urgency::Draft,
            Hint::Sent | Hint::SentLater => Urgency::Sent,
            Hint::Searched | Hint::Unlabelled | Hint::NoDraft => Urgency::Other,
        };
        Turn { failures: self.failures, urgency, number: self.number }
    }
}
