//! Messages that have been listed but not yet read, and the looks that cannot be claimed until they are.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use jiff::{SignedDuration, Timestamp};

use crate::{
    evidence::{Channel, Cursor, Record, Span},
    google::{self, Hint, ListingOrder, MailQueue},
    protocol::{MessageId, ThreadId},
    support::clock::Shift,
};

/// It arrived between the look before, which did not list it, and the look that did.
pub type Listed = google::Listed<Span>;

#[derive(Debug, Default)]
pub struct Backlog {
    pub queue: MailQueue<Span>,
    /// Each look, with how many messages had been listed by its end.
    owed: VecDeque<(ListingOrder, Channel, Timestamp, Option<Cursor>)>,
    /// Each look at the settings, with the drafts that it listed. It does not wait for a flood of other mail.
    owed_for_drafts: VecDeque<(Timestamp, Vec<MessageId>)>,
    /// The drafts of each thread: their turns, and the earliest that each can have been saved.
    drafts: HashMap<ThreadId, Vec<(ListingOrder, Timestamp)>>,
    draft_ids: HashSet<MessageId>,
}

impl Backlog {
    pub fn note_draft(&mut self, turn: ListingOrder, listed: &Listed) {
        self.draft_ids.insert(listed.id.clone());
        if let Some(thread) = &listed.thread {
            self.drafts.entry(thread.clone()).or_default().push((turn, listed.arrived.from));
        }
    }

    /// A draft that was read before history listed it still follows the autosaves that history lists first.
    pub fn note_relisted(&mut self, listed: &Listed) {
        if listed.hint == Hint::Unlabelled && self.draft_ids.contains(&listed.id) {
            let turn = self.queue.take_turn();
            self.note_draft(turn, listed);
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
            Hint::NoDraft | Hint::Scheduled | Hint::Sent => false,
            Hint::Searched | Hint::Unlabelled => {
                self.draft_ids.contains(&listed.id)
                    || drafts.is_some_and(|drafts| drafts.iter().any(replaces_it))
            }
        }
    }

    pub fn owe(&mut self, channel: Channel, through: Timestamp, cursor: Option<Cursor>) {
        self.owed.push_back((self.queue.end(), channel, through, cursor));
    }

    pub fn owe_for_drafts(&mut self, through: Timestamp, drafts: Vec<MessageId>) {
        self.owed_for_drafts.push_back((through, drafts));
    }

    /// The latest look at each channel whose messages have now all been read.
    pub fn settled(&mut self) -> Vec<Record> {
        let mut latest = BTreeMap::new();
        while let Some((_, channel, through, cursor)) =
            self.owed.pop_front_if(|(listed, ..)| self.queue.is_read_up_to(*listed))
        {
            latest.insert(channel, Record::Looked { channel, through, cursor });
        }
        while let Some((through, _)) =
            self.owed_for_drafts.pop_front_if(|(_, drafts)| !drafts.iter().any(|id| self.queue.holds(id)))
        {
            latest.insert(
                Channel::Settings,
                Record::Looked { channel: Channel::Settings, through, cursor: None },
            );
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
        backlog.queue.add(listed("flood", Hint::NoDraft));
        backlog.queue.add(listed("leak", Hint::Sent));
        backlog.owe(Channel::History, NOW, None);
        let mut order = Vec::new();
        while let Some((turn, listed)) = backlog.queue.next(NOW, true, [].iter()) {
            assert_eq!(backlog.settled(), []);
            backlog.queue.remove(turn);
            order.push(listed.id.to_string());
        }
        assert_eq!((order, backlog.settled().len()), (vec!["leak".to_owned(), "flood".to_owned()], 1));
    }

    #[test]
    fn a_draft_that_is_read_early_explains_the_autosave_before_it() {
        let (mut backlog, poll) = (Backlog::default(), SignedDuration::from_secs(5));
        let lost = listed("lost", Hint::Unlabelled);
        backlog.queue.add(listed("kept", Hint::Draft));
        backlog.note_draft(ListingOrder(0), &listed("kept", Hint::Draft));
        backlog.queue.add(lost.clone());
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
