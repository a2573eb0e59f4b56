//! Reads old mail in bulk for `audit`: side by side, within the quota, each mail once, and into memory alone.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    pin::pin,
    rc::Rc,
};

use futures_util::StreamExt;
use jiff::Timestamp;

use super::{audit::is_to_charlie, search};
use crate::{
    config::Config,
    google::{Error, Google, Label, Message, MessageId, ThreadId},
    protocol::EventId,
    reading::mail::{self, ParsedMail},
};

/// No list is followed further than this. One that is longer leaves a gap.
const LONGEST_LIST: usize = 100_000;
/// How many of the newest mails are looked at while the search does not know them yet.
const LONGEST_WALK: usize = 2_000;
/// After so many reads in a row have failed, Google is taken to be down.
const MOST_FAILURES: usize = 16;

pub struct PastMail<'a> {
    pub google: &'a Google,
    config: &'a Config,
    mails: BTreeMap<MessageId, Rc<ReadMail>>,
    failed: HashSet<MessageId>,
    /// Some mail was not read, of which it is not known what it is about.
    pub has_gap: bool,
    /// Why the latest read failed, of those that did.
    pub trouble: Option<String>,
    progress: &'a dyn Fn(usize, usize),
    done: usize,
    planned: usize,
}

pub struct ReadMail {
    pub headers: Message,
    pub parsed: ParsedMail,
}

impl<'a> PastMail<'a> {
    pub fn new(google: &'a Google, config: &'a Config, progress: &'a dyn Fn(usize, usize)) -> Self {
        let (mails, failed) = Default::default();
        Self { google, config, mails, failed, has_gap: false, trouble: None, progress, done: 0, planned: 0 }
    }

    pub fn all(&self) -> impl Iterator<Item = &Rc<ReadMail>> {
        self.mails.values()
    }

    pub fn find(&self, id: &MessageId) -> Option<&ReadMail> {
        self.mails.get(id).map(Rc::as_ref)
    }

    pub fn has_failed(&self, id: &MessageId) -> bool {
        self.failed.contains(id)
    }

    pub async fn list(&mut self, query: &str, label: Option<Label>) -> Result<Vec<MessageId>, Error> {
        let found =
            self.google.retry(async || self.google.list_messages(query, label, LONGEST_LIST).await).await?;
        if found.len() == LONGEST_LIST {
            self.note_gap("the period has too much mail; choose a shorter one with --since");
        }
        Ok(found.into_iter().map(|message| message.id).collect())
    }

    /// Returns whether all of them could be read.
    pub async fn read(&mut self, mut ids: Vec<MessageId>) -> bool {
        let (google, mut is_listed) = (self.google, HashSet::new());
        ids.retain(|id| {
            !self.mails.contains_key(id) && !self.failed.contains(id) && is_listed.insert(id.clone())
        });
        let read = async |id: &MessageId| {
            let mut headers = google.raw(id).await?;
            Ok(mail::parse(&std::mem::take(&mut headers.raw)).map(|parsed| ReadMail { headers, parsed }))
        };
        let failures = self.failed.len();
        for (id, answer) in self.each(ids, read).await {
            match answer {
                Some(Ok(mail)) => drop(self.mails.insert(id, Rc::new(mail))),
                failure => {
                    self.trouble =
                        failure.and_then(Result::err).map(|limit| limit.to_string()).or(self.trouble.take());
                    self.failed.insert(id);
                }
            }
        }
        self.failed.len() == failures
    }

    /// The mail that names each event, or nothing where the search failed.
    pub async fn search_for(&mut self, ids: Vec<EventId>) -> HashMap<EventId, Option<Vec<MessageId>>> {
        let google = self.google;
        let search = async |id: &EventId| {
            let found = google.list_messages(&format!("\"{id}\""), None, LONGEST_LIST).await?;
            Ok(found.into_iter().map(|message| message.id).collect())
        };
        self.each(ids, search).await.into_iter().collect()
    }

    pub async fn list_threads(
        &mut self,
        threads: Vec<(EventId, ThreadId)>,
    ) -> Vec<(EventId, Option<Vec<MessageId>>)> {
        let google = self.google;
        let listed = self.each(threads, async |(_, thread)| google.thread(thread).await).await;
        listed.into_iter().map(|((event, _), found)| (event, found)).collect()
    }

    /// Gmail's search can be days behind. This walks from the newest mail down to one that the search knows.
    pub async fn read_what_search_lacks(&mut self, since: Timestamp) -> Result<(), Error> {
        let (google, config, mut known) = (self.google, self.config, HashSet::new());
        for header in ["from", "to"] {
            let query = format!("{header}:{} after:{}", config.account, since.as_second());
            let found = google.retry(async || google.list_messages(&query, None, 100).await).await?;
            known.extend(found.into_iter().map(|message| message.id.to_string()));
        }
        let newest =
            google.retry(async || google.list_newest(LONGEST_WALK, |id| known.contains(id)).await).await?;
        let unknown: Vec<_> = newest
            .into_iter()
            .map(|message| message.id)
            .take_while(|id| !known.contains(id.as_str()))
            .collect();
        for batch in unknown.chunks(MOST_FAILURES) {
            let headers = self.each(batch.to_vec(), async |id| google.metadata(id).await).await;
            let may_matter = |headers: &Message| {
                is_to_charlie(headers, config)
                    || search::names(headers, "From", &config.charlie)
                    || mail::is_delivery_notice(&headers.headers)
            };
            let wanted = headers.iter().filter(|(_, headers)| headers.as_ref().is_some_and(may_matter));
            let has_read_all = self.read(wanted.map(|(id, _)| id.clone()).collect()).await;
            self.has_gap |= !has_read_all || headers.iter().any(|(_, headers)| headers.is_none());
            if headers.iter().any(|(_, headers)| headers.as_ref().is_some_and(|headers| headers.date < since))
            {
                return Ok(());
            }
        }
        if unknown.len() == LONGEST_WALK {
            self.note_gap("Gmail's search is too far behind; try again tomorrow");
        }
        Ok(())
    }

    fn note_gap(&mut self, cause: &str) {
        (self.has_gap, self.trouble) = (true, Some(cause.to_owned()));
    }

    /// Each item with its answer, or with nothing if it could not be had.
    async fn each<I: Clone, T>(
        &mut self,
        items: Vec<I>,
        read: impl AsyncFn(&I) -> Result<T, Error> + Copy,
    ) -> Vec<(I, Option<T>)> {
        let (google, mut failures) = (self.google, 0);
        self.planned += items.len();
        let paced = async |index: &usize| {
            google.wait_for_quota().await;
            google.retry(async || read(&items[*index]).await).await
        };
        let mut answers: Vec<_> = items.iter().map(|item| (item.clone(), None)).collect();
        let mut stream = pin!(google.read_each(0..items.len(), paced));
        while failures < MOST_FAILURES
            && let Some((index, answer)) = stream.next().await
        {
            failures = if answer.as_ref().is_err_and(Error::is_transient) { failures + 1 } else { 0 };
            answers[index].1 = answer.map_err(|error| self.trouble = Some(error.brief())).ok();
            self.done += 1;
            (self.progress)(self.done, self.planned);
        }
        answers
    }
}
