//! The feed of new mail: what a mailbox's history has added, and the order in which to read it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;

use super::{Error, Google, HistoryId, Label, MessageId, MessageRef, ThreadId};

/// What has come since a place in the history.
pub struct News {
    /// Oldest first.
    pub added: Vec<(MessageRef, Hint)>,
    /// Mail that became Sent after it was added, and so may have been read as something else.
    pub became_sent: Vec<MessageRef>,
    /// Whether the history does not reach back that far, so that only a listing can show what came.
    pub has_gap: bool,
    pub next: HistoryId,
}

impl Google {
    /// With no `since`, or one that Gmail has forgotten, the feed starts again from now.
    pub async fn news(&self, since: Option<&HistoryId>) -> Result<News, Error> {
        let history = match since {
            Some(since) => self.history(since).await,
            None => Err(Error::NotFound),
        };
        let history = match history {
            Err(Error::NotFound) => {
                let next = self.profile().await?.history_id;
                return Ok(News { added: Vec::new(), became_sent: Vec::new(), has_gap: true, next });
            }
            history => history?,
        };
        let added = history.added.into_iter().map(|added| {
            let hint = match added.labels.as_deref() {
                None => Hint::Unlabelled,
                Some(labels) if labels.contains(&Label::Sent) => Hint::Sent,
                Some(labels) if labels.contains(&Label::Draft) => Hint::Draft,
                Some(_) => Hint::NoDraft,
            };
            (MessageRef { id: added.id, thread: added.thread }, hint)
        });
        Ok(News {
            added: added.collect(),
            became_sent: history.sent_label_added,
            has_gap: false,
            next: history.next,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Listed<T = ()> {
    pub id: MessageId,
    pub thread: Option<ThreadId>,
    /// Whatever the reader keeps about when it came.
    pub arrived: T,
    pub hint: Hint,
}

/// What the listing said about a message, from least to most telling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hint {
    /// Only a listing found it, so it may be older than the watch.
    Searched,
    Unlabelled,
    NoDraft,
    Draft,
    /// It waits to be sent at a set time.
    Scheduled,
    /// It was sent from this mailbox, so it is read before any flood.
    Sent,
}

#[derive(Debug)]
struct Waiting<T> {
    listed: Listed<T>,
    misses: u32,
    failures: u32,
    not_before: Timestamp,
    urgency: Urgency,
}

/// From most to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    InOurThread,
    /// It is not sent yet, and may be gone soon.
    Fleeting,
    Sent,
    Other,
}

/// A message's place in the order of listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListingOrder(pub usize);

/// Messages that have been listed but not yet read.
#[derive(Debug)]
pub struct MailQueue<T = ()> {
    waiting: BTreeMap<ListingOrder, Waiting<T>>,
    turns: HashMap<MessageId, ListingOrder>,
    listed: usize,
    /// The order of reading: by failures, then by urgency. Those that are not in it yet are `unranked`.
    ranked: BTreeSet<(u32, Urgency, ListingOrder)>,
    unranked: Vec<ListingOrder>,
    /// How many threads were ours when the order was made.
    our_threads: usize,
}

impl<T> Default for MailQueue<T> {
    fn default() -> Self {
        Self {
            waiting: BTreeMap::new(),
            turns: HashMap::new(),
            listed: 0,
            ranked: BTreeSet::new(),
            unranked: Vec::new(),
            our_threads: 0,
        }
    }
}

impl<T: Clone> MailQueue<T> {
    pub fn add(&mut self, listed: Listed<T>) {
        if let Some(&turn) = self.turns.get(&listed.id) {
            return self.change(turn, |waiting| waiting.listed.hint = waiting.listed.hint.max(listed.hint));
        }
        let turn = self.take_turn();
        self.turns.insert(listed.id.clone(), turn);
        let (not_before, urgency) = (Timestamp::MIN, Urgency::Other);
        self.waiting.insert(turn, Waiting { listed, misses: 0, failures: 0, not_before, urgency });
        self.unranked.push(turn);
    }

    pub fn get(&self, turn: ListingOrder) -> Option<&Listed<T>> {
        self.waiting.get(&turn).map(|waiting| &waiting.listed)
    }

    pub fn holds(&self, id: &MessageId) -> bool {
        self.turns.contains_key(id)
    }

    /// Uses up a place in the order of listing.
    pub fn take_turn(&mut self) -> ListingOrder {
        self.listed += 1;
        ListingOrder(self.listed - 1)
    }

    /// The place that the next message will get.
    pub fn end(&self) -> ListingOrder {
        ListingOrder(self.listed)
    }

    /// Whether everything that was listed before `turn` has been read.
    pub fn is_read_up_to(&self, turn: ListingOrder) -> bool {
        self.waiting.keys().next().is_none_or(|oldest| turn <= *oldest)
    }

    /// Takes out a message that was read some other way.
    pub fn forget(&mut self, id: &MessageId) {
        if let Some(&turn) = self.turns.get(id) {
            self.remove(turn);
        }
    }

    /// The message to read next. One that keeps failing goes last, so that it blocks no other.
    ///
    /// When the quota has no room, only drafts and the mail in our own threads are read.
    pub fn next<'t>(
        &mut self,
        now: Timestamp,
        has_room: bool,
        ours: impl ExactSizeIterator<Item = &'t ThreadId> + Clone,
    ) -> Option<(ListingOrder, Listed<T>)> {
        if std::mem::replace(&mut self.our_threads, ours.len()) != ours.len() {
            self.unranked = self.waiting.keys().copied().collect();
        }
        for turn in self.unranked.drain(..) {
            let Some(waiting) = self.waiting.get_mut(&turn) else { continue };
            self.ranked.remove(&(waiting.failures, waiting.urgency, turn));
            waiting.urgency = match waiting.listed.hint {
                _ if ours.clone().any(|it| Some(it) == waiting.listed.thread.as_ref()) => {
                    Urgency::InOurThread
                }
                Hint::Draft | Hint::Scheduled => Urgency::Fleeting,
                Hint::Sent => Urgency::Sent,
                Hint::Searched | Hint::Unlabelled | Hint::NoDraft => Urgency::Other,
            };
            self.ranked.insert((waiting.failures, waiting.urgency, turn));
        }
        let allowed =
            self.ranked.iter().take_while(|(_, urgency, _)| has_room || *urgency <= Urgency::Fleeting);
        let mut allowed = allowed.filter_map(|(.., turn)| Some((*turn, self.waiting.get(turn)?)));
        allowed.find(|(_, it)| it.not_before <= now).map(|(turn, it)| (turn, it.listed.clone()))
    }

    /// Changes something that a message's place in the order of reading depends on.
    fn change(&mut self, turn: ListingOrder, change: impl FnOnce(&mut Waiting<T>)) {
        if let Some(waiting) = self.waiting.get_mut(&turn) {
            self.ranked.remove(&(waiting.failures, waiting.urgency, turn));
            change(waiting);
            self.unranked.push(turn);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn note_failure(&mut self, turn: ListingOrder) {
        self.change(turn, |waiting| waiting.failures += 1);
    }

    pub fn has_failed(&self, turn: ListingOrder) -> bool {
        self.waiting.get(&turn).is_some_and(|waiting| waiting.failures > 0)
    }

    pub fn postpone(&mut self, turn: ListingOrder, until: Timestamp) {
        self.waiting.entry(turn).and_modify(|waiting| waiting.not_before = until);
    }

    /// Counts one more "no such message", and returns how many there have been.
    pub fn miss(&mut self, turn: ListingOrder) -> u32 {
        self.waiting.get_mut(&turn).map_or(0, |waiting| {
            waiting.misses += 1;
            waiting.misses
        })
    }

    pub fn remove(&mut self, turn: ListingOrder) {
        if let Some(waiting) = self.waiting.remove(&turn) {
            self.turns.remove(&waiting.listed.id);
            self.ranked.remove(&(waiting.failures, waiting.urgency, turn));
        }
    }
}
