//! Finds mail that may matter, at a cost that does not depend on the size of the mailbox.
//!
//! Each mail is fetched once, headers first. Only a [`Reader`] that wants its body gets it.

use std::collections::HashMap;

use jiff::Timestamp;

use super::poller::Poller;
use crate::{
    google::{self, Hint, HistoryId, Label, Listed, MailQueue, Message, MessageId, MessageRef, ThreadId},
    protocol::Address,
    reading::mail,
};

/// How much of the feed one look reads. Twelve looks a minute stay within Gmail's quota.
const PER_LOOK: usize = 16;

/// How far down a list is read.
const LIST_DEPTH: usize = 25;

pub trait Reader {
    /// Whether [`Self::take`] needs the whole of a mail with these headers.
    fn wants_body(&self, _headers: &Message) -> bool {
        false
    }

    fn take(&mut self, message: Message);
}

pub struct MailSearch<'a> {
    poller: Poller<'a>,
    cursor: Option<HistoryId>,
    /// Mail from before this time is passed over, unless the history shows that it is new.
    since: Option<Timestamp>,
    queue: MailQueue,
    /// The date of each mail that the reader has had.
    seen: HashMap<MessageId, Timestamp>,
    /// The date of each mail that a list brought and that seemed too old.
    passed_over: HashMap<MessageId, Timestamp>,
    /// The threads whose mail is read first.
    pub threads: Vec<ThreadId>,
}

impl<'a> MailSearch<'a> {
    pub fn new(poller: Poller<'a>, cursor: Option<HistoryId>, since: Option<Timestamp>) -> Self {
        Self {
            poller,
            cursor,
            since,
            queue: MailQueue::default(),
            seen: HashMap::new(),
            passed_over: HashMap::new(),
            threads: Vec::new(),
        }
    }

    /// Counts time from when Gmail accepted `message`, since this machine's clock may be off.
    pub async fn start_at(&mut self, message: &MessageId) -> Result<(), google::Error> {
        let poller = self.poller;
        let found = poller.find(|| poller.google.metadata(message)).await?;
        self.since = found.map(|message| message.date).or(self.since);
        Ok(())
    }

    /// Passes over older mail from now on.
    pub fn skip_before(&mut self, time: Option<Timestamp>) {
        self.since = self.since.max(time);
    }

    pub fn has_begun(&self) -> bool {
        self.cursor.is_some()
    }

    /// Whether the history has shown mail that is not read yet.
    pub fn is_behind(&self) -> bool {
        !self.queue.is_empty()
    }

    /// Reads some of the feed. Returns whether it has a gap, which only lists can fill.
    pub async fn follow(&mut self, reader: &mut impl Reader) -> Result<bool, google::Error> {
        let poller = self.poller;
        let news = poller.read(|| poller.google.news(self.cursor.as_ref())).await?;
        self.cursor = Some(news.next);
        for (MessageRef { id, thread }, hint) in news.added {
            if hint != Hint::Draft && !self.seen.contains_key(&id) {
                self.queue.add(Listed { id, thread, hint, arrived: () });
            }
        }
        for _ in 0..PER_LOOK {
            let Some((turn, listed)) = self.queue.next(poller.clock.now(), true, self.threads.iter()) else {
                break;
            };
            self.fetch(&listed.id, None, reader).await.inspect_err(|_| self.queue.note_failure(turn))?;
            self.queue.remove(turn);
        }
        Ok(news.has_gap)
    }

    /// Reads the newest mail that matches, spam and trash included. An empty `query` needs no search index.
    pub async fn list(
        &mut self,
        query: &str,
        label: Option<Label>,
        reader: &mut impl Reader,
    ) -> Result<(), google::Error> {
        let poller = self.poller;
        for message in poller.read(|| poller.google.list_messages(query, label, LIST_DEPTH)).await? {
            let date = self.fetch(&message.id, self.since, reader).await?;
            if date.is_some() && date < self.since {
                break;
            }
        }
        Ok(())
    }

    /// Reads the newest mail of each known thread.
    pub async fn read_threads(&mut self, reader: &mut impl Reader) -> Result<(), google::Error> {
        let poller = self.poller;
        for thread in self.threads.clone() {
            let ids = poller.find(|| poller.google.thread(&thread)).await?.unwrap_or_default();
            for id in ids.into_iter().rev().take(LIST_DEPTH) {
                self.fetch(&id, self.since, reader).await?;
            }
        }
        Ok(())
    }

    /// Hands a mail to `reader` unless it is older than `since`, and returns its date.
    ///
    /// A mail that Gmail does not have is not marked as seen, so a later list can still bring it.
    async fn fetch(
        &mut self,
        id: &MessageId,
        since: Option<Timestamp>,
        reader: &mut impl Reader,
    ) -> Result<Option<Timestamp>, google::Error> {
        let still_too_old = self.passed_over.get(id).filter(|date| Some(**date) < since);
        if let Some(date) = self.seen.get(id).or(still_too_old) {
            return Ok(Some(*date));
        }
        let poller = self.poller;
        let Some(mut message) = poller.find(|| poller.google.metadata(id)).await? else {
            return Ok(None);
        };
        let date = message.date;
        if Some(date) < since {
            self.passed_over.insert(id.clone(), date);
            return Ok(Some(date));
        }
        if reader.wants_body(&message) {
            let Some(raw) = poller.find(|| poller.google.body_of(&message)).await? else { return Ok(None) };
            message.raw = raw;
        }
        reader.take(message);
        self.seen.insert(id.clone(), date);
        self.queue.forget(id);
        Ok(Some(date))
    }
}

/// Whether an address header names `address`. It decides what to fetch, and proves nothing.
pub fn names(message: &Message, name: &str, address: &Address) -> bool {
    let named = mail::addresses(message.header(name).unwrap_or_default());
    named.iter().any(|found| found.parse().is_ok_and(|found| address.same_mailbox(&found)))
}
