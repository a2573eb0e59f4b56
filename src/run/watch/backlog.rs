//! Messages that have been listed but not yet read, and the looks that cannot be claimed until they are.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use jiff::{SignedDuration, Timestamp};

use crate::{
    evidence::{Channel, Cursor, Record, Span},
    protocol::{MessageId, ThreadId},
    support::clock::Shift,
};

#[derive(Clone, Debug)]
pub struct Listed {
    pub id: MessageId,
    pub thread: Option<ThreadId>,
    /// From the look before, which did not list it, to the look that did.
    pub arrived: Span,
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
    /// It was sent from this mailbox, so it is read before any flood.
    Sent,
}

#[derive(Debug)]
struct Waiting {
    listed: Listed,
    misses: u32,
    failures: u32,
    not_before: Timestamp,
}

/// A message's place in the order of listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ListingOrder(usize);

#[derive(Debug, Default)]
pub struct Backlog {
    waiting: BTreeMap<ListingOrder, Waiting>,
    turns: HashMap<MessageId, ListingOrder>,
    listed: usize,
    /// Each look, with how many messages had been listed by its end.
    owed: VecDeque<(usize, Channel, Timestamp, Option<Cursor>)>,
    /// The drafts of each thread: their turns, and the earliest that each can have been saved.
    drafts: HashMap<ThreadId, Vec<(ListingOrder, Timestamp)>>,
    draft_ids: HashSet<MessageId>,
}

impl Backlog {
    pub fn add(&mut self, listed: Listed) {
        if let Some(waiting) = self.turns.get(&listed.id).and_then(|turn| self.waiting.get_mut(turn)) {
            waiting.listed.hint = waiting.listed.hint.max(listed.hint);
            return;
        }
        self.turns.insert(listed.id.clone(), ListingOrder(self.listed));
        self.waiting.insert(
            ListingOrder(self.listed),
            Waiting { listed, misses: 0, failures: 0, not_before: Timestamp::MIN },
        );
        self.listed += 1;
    }

    /// The message to read next. One that keeps failing goes last, so that it blocks no other.
    ///
    /// When the quota has no room, only mail in our own threads is read.
    pub fn next(
        &self,
        now: Timestamp,
        has_room: bool,
        is_ours: impl Fn(&Listed) -> bool,
    ) -> Option<(ListingOrder, Listed)> {
        let ready =
            self.waiting.iter().filter(|(_, it)| it.not_before <= now && (has_room || is_ours(&it.listed)));
        let (turn, waiting) =
            ready.min_by_key(|(_, it)| (it.failures, !is_ours(&it.listed), it.listed.hint != Hint::Sent))?;
        Some((*turn, waiting.listed.clone()))
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub fn note_failure(&mut self, turn: ListingOrder) {
        self.waiting.entry(turn).and_modify(|waiting| waiting.failures += 1);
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
        }
    }

    pub fn note_draft(&mut self, turn: ListingOrder, listed: &Listed) {
        self.draft_ids.insert(listed.id.clone());
        if let Some(thread) = &listed.thread {
            self.drafts.entry(thread.clone()).or_default().push((turn, listed.arrived.from));
        }
    }

    /// A draft that was read before history listed it still follows the autosaves that history lists first.
    pub fn note_relisted(&mut self, listed: &Listed) {
        if listed.hint == Hint::Unlabelled && self.draft_ids.contains(&listed.id) {
            self.note_draft(ListingOrder(self.listed), listed);
            self.listed += 1;
        }
    }

    /// Each autosave replaces a draft with a new message at once. So a message that history gave no labels
    /// for was a draft if one follows it in its thread within a `poll`.
    pub fn was_draft(&self, turn: ListingOrder, listed: &Listed, poll: SignedDuration) -> bool {
        let drafts = listed.thread.as_ref().and_then(|thread| self.drafts.get(thread));
        let replaces_it = |(later, from): &(ListingOrder, Timestamp)| {
            *later > turn && *from <= listed.arrived.to.plus(poll)
        };
        match listed.hint {
            Hint::Draft => true,
            Hint::NoDraft | Hint::Sent => false,
            Hint::Searched | Hint::Unlabelled => {
                self.draft_ids.contains(&listed.id)
                    || drafts.is_some_and(|drafts| drafts.iter().any(replaces_it))
            }
        }
    }

    pub fn owe(&mut self, channel: Channel, through: Timestamp, cursor: Option<Cursor>) {
        self.owed.push_back((self.listed, channel, through, cursor));
    }

    /// The latest look at each channel whose messages have now all been read.
    pub fn settled(&mut self) -> Vec<Record> {
        let oldest = self.waiting.keys().next().map_or(usize::MAX, |turn| turn.0);
        let mut latest = BTreeMap::new();
        while let Some((_, channel, through, cursor)) =
            self.owed.pop_front_if(|(listed, ..)| *listed <= oldest)
        {
            latest.insert(channel, Record::Looked { channel, through, cursor });
        }
        latest.into_values().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn listed(id: &str, hint: Hint) -> Listed {
        Listed {
            id: id.parse().unwrap(),
            thread: "t".parse().ok(),
            arrived: Span { from: NOW, to: NOW },
            hint,
        }
    }

    #[test]
    fn a_look_is_claimed_only_once_all_that_it_listed_is_read() {
        let mut backlog = Backlog::default();
        backlog.add(listed("flood", Hint::NoDraft));
        backlog.add(listed("leak", Hint::Sent));
        backlog.owe(Channel::History, NOW, None);
        let mut order = Vec::new();
        while let Some((turn, listed)) = backlog.next(NOW, true, |_| false) {
            assert_eq!(backlog.settled(), []);
            backlog.remove(turn);
            order.push(listed.id.to_string());
        }
        assert_eq!((order, backlog.settled().len()), (vec!["leak".to_owned(), "flood".to_owned()], 1));
    }

    #[test]
    fn a_draft_that_is_read_early_explains_the_autosave_before_it() {
        let (mut backlog, poll) = (Backlog::default(), SignedDuration::from_secs(5));
        let lost = listed("lost", Hint::Unlabelled);
        backlog.add(listed("kept", Hint::Draft));
        backlog.note_draft(ListingOrder(0), &listed("kept", Hint::Draft));
        backlog.add(lost.clone());
        backlog.note_relisted(&listed("no-draft", Hint::Unlabelled));
        assert!(!backlog.was_draft(ListingOrder(1), &lost, poll));
        backlog.note_relisted(&listed("kept", Hint::Unlabelled));
        assert!(backlog.was_draft(ListingOrder(1), &lost, poll));
    }

    #[test]
    fn only_the_next_draft_explains_a_loss_and_never_that_of_a_mail_known_to_be_none() {
        let explains = |turn, seconds, hint| {
            let (mut backlog, from) = (Backlog::default(), NOW.plus(SignedDuration::from_secs(seconds)));
            backlog.note_draft(
                ListingOrder(turn),
                &Listed { arrived: Span { from, to: from }, ..listed("b", Hint::Draft) },
            );
            backlog.was_draft(ListingOrder(4), &listed("a", hint), SignedDuration::from_secs(5))
        };
        assert!(explains(5, 5, Hint::Unlabelled));
        assert!(
            !explains(5, 6, Hint::Unlabelled)
                && !explains(3, 0, Hint::Unlabelled)
                && !explains(5, 0, Hint::NoDraft)
        );
    }
}
