//! Finds mail that may matter, at a cost that does not depend on the size of the mailbox.
//!
//! New mail comes from the [`MailFollower`], and older mail from lists and threads. Each is fetched once.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::{
    google::{
        self, Google, Hint, HistoryId, Label, MailFollower, MailReader, Message, MessageId, Position,
        ThreadId,
    },
    protocol::Address,
    reading::mail,
};

/// How much new mail one look reads.
const PER_LOOK: usize = 16;
/// How far down a list is read.
const LIST_DEPTH: usize = 25;

/// Gathers what a search finds.
pub trait Collector {
    /// Whether [`Self::take`] needs the whole of a mail with these headers.
    fn wants_body(&self, _headers: &Message) -> bool {
        false
    }

    /// The threads whose mail is read first.
    fn threads(&self) -> &[ThreadId] {
        &[]
    }

    fn take(&mut self, message: Message);
}

pub struct MailSearch<'a, C> {
    google: &'a Google,
    follower: MailFollower<'a>,
    /// Mail from before this time is passed over, unless the history shows that it is new.
    since: Option<Timestamp>,
    /// The date of each mail that a list brought and that seemed too old.
    passed_over: HashMap<MessageId, Timestamp>,
    pub found: Found<C>,
}

pub struct Found<C> {
    pub collector: C,
    /// The date of each mail that the collector has had.
    dates: HashMap<MessageId, Timestamp>,
}

impl<'a, C: Collector> MailSearch<'a, C> {
    pub fn new(
        google: &'a Google,
        collector: C,
        cursor: Option<HistoryId>,
        since: Option<Timestamp>,
    ) -> Self {
        let follower = MailFollower::new(google, Position { cursor, ..Position::default() });
        Self {
            google,
            follower,
            since,
            passed_over: HashMap::new(),
            found: Found { collector, dates: HashMap::new() },
        }
    }

    /// Counts time from when Gmail accepted `message`, since this machine's clock may be off.
    pub async fn start_at(&mut self, message: &MessageId) -> Result<(), google::Error> {
        let found = self.google.find(async || self.google.metadata(message).await).await?;
        self.since = found.map(|message| message.date).or(self.since);
        Ok(())
    }

    /// Passes over older mail from now on.
    pub fn skip_before(&mut self, time: Option<Timestamp>) {
        self.since = self.since.max(time);
    }

    pub fn has_begun(&self) -> bool {
        self.follower.position.cursor.is_some()
    }

    /// Whether the history has shown mail that is not read yet.
    pub fn is_behind(&self) -> bool {
        self.follower.is_behind()
    }

    /// Reads some of the new mail. Returns whether the history has a gap, which only lists can fill.
    pub async fn follow(&mut self) -> Result<bool, google::Error> {
        let Self { google, follower, found, .. } = self;
        let has_gap = google.retry(async || follower.poll(found).await).await?;
        for _ in 0..PER_LOOK {
            // A later list can still bring a mail that Gmail denies having.
            let Some((_, message)) = google.retry(async || follower.next(found).await).await? else { break };
            message.into_iter().for_each(|message| found.take(message));
        }
        Ok(has_gap)
    }

    /// Reads the newest mail that matches, spam and trash included. An empty `query` needs no search index.
    pub async fn list(&mut self, query: &str, label: Option<Label>) -> Result<(), google::Error> {
        let google = self.google;
        for message in google.retry(async || google.list_messages(query, label, LIST_DEPTH).await).await? {
            let date = self.fetch(&message.id).await?;
            if date.is_some() && date < self.since {
                break;
            }
        }
        Ok(())
    }

    /// Reads the newest mail of each of the collector's threads.
    pub async fn read_threads(&mut self) -> Result<(), google::Error> {
        let google = self.google;
        for thread in self.found.collector.threads().to_vec() {
            let ids = google.find(async || google.thread(&thread).await).await?.unwrap_or_default();
            for id in ids.into_iter().rev().take(LIST_DEPTH) {
                self.fetch(&id).await?;
            }
        }
        Ok(())
    }

    /// Hands a mail to the collector unless it is too old, and returns its date.
    async fn fetch(&mut self, id: &MessageId) -> Result<Option<Timestamp>, google::Error> {
        let is_old = |date: &Timestamp| Some(*date) < self.since;
        if let Some(date) = self.found.dates.get(id).or(self.passed_over.get(id).filter(|date| is_old(date)))
        {
            return Ok(Some(*date));
        }
        let wants_body = |headers: &Message| !is_old(&headers.date) && self.found.wants_body(headers);
        let Some(message) = self.google.find(async || self.google.message(id, wants_body).await).await?
        else {
            return Ok(None);
        };
        let date = message.date;
        if is_old(&date) {
            self.passed_over.insert(message.id, date);
        } else {
            self.follower.remove(id);
            self.found.take(message);
        }
        Ok(Some(date))
    }
}

impl<C: Collector> Found<C> {
    fn take(&mut self, message: Message) {
        self.dates.insert(message.id.clone(), message.date);
        self.collector.take(message);
    }
}

impl<C: Collector> MailReader for Found<C> {
    fn is_new(&self, id: &MessageId, hint: Hint) -> bool {
        hint != Hint::Draft && !self.dates.contains_key(id)
    }

    fn is_our_thread(&self, thread: &ThreadId) -> bool {
        self.collector.threads().contains(thread)
    }

    fn wants_body(&self, headers: &Message) -> bool {
        self.collector.wants_body(headers)
    }
}

/// Whether an address header names `address`. It decides what to fetch, and proves nothing.
pub fn names(message: &Message, name: &str, address: &Address) -> bool {
    let named = mail::addresses(message.header(name).unwrap_or_default());
    named.iter().any(|found| found.parse().is_ok_and(|found| address.same_mailbox(&found)))
}
