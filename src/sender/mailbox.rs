//! Reads the account's mail into memory, each mail once, at a cost that does not grow with the mailbox.
//!
//! Gmail's search can be days behind. So whoever searches also calls [`Mailbox::catch_up`], which reads the mail
//! that the search does not know yet. Any call may fail or be dropped midway, and what it has read is kept.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    pin::pin,
};

use futures_util::StreamExt;

use super::fetched::{self, Fetched};
use crate::{
    config::Config,
    google::{Error, Google, Label, Message, MessageId, ThreadId},
    reading::mail,
};

/// How many of a list's mails count as its newest.
pub const NEWEST: usize = 25;
/// How much of a search an audit reads.
const LONGEST_LIST: usize = 100_000;
/// How many mails are listed in search of one that Gmail's search knows.
const LONGEST_BACKLOG: usize = 2_000;
/// How many of those one quick look reads.
const BACKLOG_PER_LOOK: usize = 80;
/// So many mails that the search does know are read too, since it need not learn of mail in order.
const OVERLAP: usize = 10;
/// How many mails are read between two checks of the quota. When so many fail in a row, Google is down.
const BATCH: usize = 16;

pub struct Mailbox<'a> {
    google: &'a Google,
    pub config: &'a Config,
    pace: Pace,
    mails: BTreeMap<MessageId, Fetched>,
    /// The mails that will not be asked for again, each with the reason.
    given_up: HashMap<MessageId, String>,
    failures_in_a_row: usize,
    /// Some mails that the search knew at the first look. It is trusted to know all older ones.
    landmarks: Option<HashSet<String>>,
    /// Whether [`Self::catch_up`] has read all the mail that the search lacks.
    pub is_caught_up: bool,
    /// Why some mail that was asked for is missing. A caller resets it before each look.
    pub gap: Option<Gap>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// Someone is waiting for the answer. A look reads a bounded number of mails, and fails if one of them does.
    Quick,
    /// A look reads all mail that it lists, waits for Gmail's quota, and goes on past a mail that fails.
    Patient,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Gap {
    #[error("there is more mail than one look reads, and Gmail's search may be behind; ask again later")]
    TooMuch,
    #[error("{0}")]
    Unreadable(String),
}

impl Gap {
    pub fn note(&self) -> String {
        format!("Not all mail could be read: {self}.")
    }
}

#[derive(Clone, Copy)]
enum Fetch {
    /// The headers, and then the body of a mail that may be an answer.
    Headers,
    /// The whole mail in one request, which is the cheapest way.
    Whole,
    /// The whole of a mail whose headers are known. A large one gets more time.
    Rest,
}

impl<'a> Mailbox<'a> {
    pub fn new(google: &'a Google, config: &'a Config, pace: Pace) -> Self {
        Self {
            google,
            config,
            pace,
            mails: BTreeMap::new(),
            given_up: HashMap::new(),
            failures_in_a_row: 0,
            landmarks: None,
            is_caught_up: false,
            gap: None,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Fetched> {
        self.mails.values()
    }

    /// Lists the matches of a search, spam and trash included. It is a gap if there are too many.
    pub async fn list(&mut self, query: &str) -> Result<Vec<MessageId>, Error> {
        let limit = if self.pace == Pace::Quick { NEWEST } else { LONGEST_LIST };
        let found = self.list_up_to(limit, query, None).await?;
        if found.len() == limit {
            self.note(Gap::TooMuch);
        }
        Ok(found)
    }

    /// Reads the matches of a search, and returns their ids.
    pub async fn search(&mut self, query: &str) -> Result<Vec<MessageId>, Error> {
        let found = self.list(query).await?;
        match self.pace {
            Pace::Quick => self.read(&found).await?,
            Pace::Patient => self.read_whole(&found).await?,
        }
        Ok(found)
    }

    /// Reads the [`NEWEST`] matches, and returns how many there were. An empty `query` cannot be behind.
    pub async fn read_newest(&mut self, query: &str, label: Option<Label>) -> Result<usize, Error> {
        let found = self.list_up_to(NEWEST, query, label).await?;
        self.read(&found).await.map(|()| found.len())
    }

    pub async fn read_thread(&mut self, thread: &ThreadId) -> Result<(), Error> {
        self.wait_for_quota().await;
        let google = self.google;
        let ids = google.find(async || google.thread(thread).await).await?.unwrap_or_default();
        self.read(&ids[ids.len().saturating_sub(NEWEST)..]).await
    }

    /// Reads the mail that the search does not know yet, as far back as the mail `after`, and `threads` first.
    pub async fn catch_up(&mut self, after: Option<&MessageId>, threads: &[ThreadId]) -> Result<(), Error> {
        let mut backlog = self.backlog(after, threads).await?;
        let mut is_whole = backlog.len() < LONGEST_BACKLOG;
        // A mail that could not be parsed stays in the backlog, so that every look notes the gap.
        let is_read =
            |this: &Self, id: &MessageId| this.mails.contains_key(id) && !this.given_up.contains_key(id);
        backlog.retain(|id| !is_read(self, id));
        for (number, batch) in backlog.chunks(BATCH).enumerate() {
            if self.pace == Pace::Quick && (number * BATCH >= BACKLOG_PER_LOOK || !self.google.has_quota()) {
                break;
            }
            self.read(batch).await?;
        }
        is_whole &= backlog.iter().all(|id| is_read(self, id));
        if !is_whole {
            self.note(Gap::TooMuch);
        }
        self.is_caught_up |= is_whole && after.is_none();
        Ok(())
    }

    /// Lists from the newest mail down to `after` or a landmark. The likeliest to be an answer come first.
    async fn backlog(
        &mut self,
        after: Option<&MessageId>,
        threads: &[ThreadId],
    ) -> Result<Vec<MessageId>, Error> {
        if self.landmarks.is_none() {
            let query = format!("from:{0} OR to:{0}", self.config.account);
            let known = self.list_up_to(OVERLAP + NEWEST, &query, None).await?;
            self.landmarks = Some(known.iter().skip(OVERLAP).map(MessageId::to_string).collect());
        }
        let (google, landmarks) = (self.google, &self.landmarks);
        let is_end = |id: &str| {
            after.is_some_and(|after| after.as_str() == id)
                || landmarks.iter().any(|known| known.contains(id))
        };
        let listed = google.retry(async || google.list_newest(LONGEST_BACKLOG, is_end).await).await?;
        let length = listed.iter().take_while(|mail| !is_end(mail.id.as_str())).count();
        let mut backlog: Vec<_> = listed.into_iter().take(length).enumerate().collect();
        // Outside its thread, an answer most likely came either soon after the event or just now.
        backlog.sort_by_key(|(place, mail)| {
            let is_in_thread = mail.thread.as_ref().is_some_and(|thread| threads.contains(thread));
            (!is_in_thread, (length - place).min(*place))
        });
        Ok(backlog.into_iter().map(|(_, mail)| mail.id).collect())
    }

    async fn list_up_to(
        &self,
        limit: usize,
        query: &str,
        label: Option<Label>,
    ) -> Result<Vec<MessageId>, Error> {
        self.wait_for_quota().await;
        let found = self.google.retry(async || self.google.list_messages(query, label, limit).await).await?;
        Ok(found.into_iter().map(|mail| mail.id).collect())
    }

    /// Reads the headers of each mail, and the body of those that may be answers.
    pub async fn read(&mut self, ids: &[MessageId]) -> Result<(), Error> {
        self.fetch(ids, |known| known.is_none().then_some(Fetch::Headers)).await
    }

    pub async fn read_whole(&mut self, ids: &[MessageId]) -> Result<(), Error> {
        self.fetch(ids, |known| match known {
            None => Some(Fetch::Whole),
            Some(mail) => mail.parsed.is_none().then_some(Fetch::Rest),
        })
        .await
    }

    /// `plan` says what is still to be fetched of a mail, given what is known of it.
    async fn fetch(
        &mut self,
        ids: &[MessageId],
        plan: fn(Option<&Fetched>) -> Option<Fetch>,
    ) -> Result<(), Error> {
        let (google, charlie, pace) = (self.google, &self.config.charlie, self.pace);
        let wanted = ids.iter().filter(|id| !self.given_up.contains_key(id));
        let wanted: Vec<_> = wanted.filter_map(|id| Some((id, plan(self.mails.get(id))?))).collect();
        let read = async |(id, fetch): &(&MessageId, Fetch)| {
            if pace == Pace::Patient {
                google.wait_for_quota().await;
            }
            let request = async || match fetch {
                Fetch::Headers => google.message(id, |mail| fetched::may_be_an_answer(mail, charlie)).await,
                Fetch::Whole => google.raw(id).await,
                Fetch::Rest => google.message(id, |_| true).await,
            };
            google.retry(request).await
        };
        let (mut answers, mut result) = (pin!(google.read_each(wanted, read)), Ok(()));
        while let Some(((id, _), answer)) = answers.next().await {
            let is_outage = answer.as_ref().is_err_and(Error::is_transient);
            self.failures_in_a_row = if is_outage { self.failures_in_a_row + 1 } else { 0 };
            match answer {
                Ok(message) => self.keep(message),
                Err(error) if self.failures_in_a_row >= BATCH => return Err(error),
                Err(error) if pace == Pace::Patient => drop(self.given_up.insert(id.clone(), error.brief())),
                // Gmail can deny a new mail for a moment, so the next look asks again.
                Err(Error::NotFound) => {
                    self.note(Gap::Unreadable("Gmail listed a mail and then denied it".into()))
                }
                Err(error) => result = Err(error),
            }
        }
        if let Some(cause) = ids.iter().find_map(|id| self.given_up.get(id)) {
            self.note(Gap::Unreadable(cause.clone()));
        }
        result
    }

    fn keep(&mut self, mut message: Message) {
        let raw = std::mem::take(&mut message.raw);
        let parsed = (!raw.is_empty()).then(|| mail::parse(&raw)).transpose().unwrap_or_else(|limit| {
            self.given_up.insert(message.id.clone(), limit.to_string());
            None
        });
        self.mails.insert(message.id.clone(), Fetched::new(message, parsed, &self.config.charlie));
    }

    fn note(&mut self, gap: Gap) {
        self.gap = self.gap.take().max(Some(gap));
    }

    async fn wait_for_quota(&self) {
        if self.pace == Pace::Patient {
            self.google.wait_for_quota().await;
        }
    }
}
