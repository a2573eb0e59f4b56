//! Watches one mailbox: its history on every poll, and now and then a sweep that includes spam and trash.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    POLL, PollResult, Source, Watcher,
    sweep::{OVERLAP, Sweep},
    worst,
};
use crate::{
    evidence::{Channel, Cursor, GapKind, Mailbox, PseudonymKind, Record, Span},
    google::{Google, Hint, Label, ListedMail, MailFollower, MailReader, Message, MessageRef, Position},
    protocol::{Address, MessageId, ThreadId},
    run::intake::{Intake, Sighting},
    support::clock::Shift,
};

/// Gmail can deny a new message for a moment, so it is asked for this often, a poll apart.
const TRIES: u32 = 6;
/// How far ahead of Gmail's clock a mail can be dated without being scheduled.
const SLACK: SignedDuration = SignedDuration::from_mins(1);
const MOMENT: SignedDuration = SignedDuration::from_millis(1);
/// However small the time scale, the canary's mailbox gets this long to answer before the account's is read.
const SHORTEST_WAIT: SignedDuration = SignedDuration::from_millis(500);

pub struct MailWatch<'w, 'a> {
    reader: Reader<'w, 'a>,
    google: &'a Google,
    follower: MailFollower<'a>,
    sweep: Sweep,
    /// The history has had a gap that no search has filled yet.
    owes_search: bool,
    /// The latest deadline that has had its search. One is enough, however long it takes to read what was found.
    searched_for: Option<Timestamp>,
    autosaves: Autosaves,
}

/// Tells the follower what the run wants of one mailbox.
struct Reader<'w, 'a> {
    watcher: &'w Watcher<'a>,
    /// The mailbox's address, if it is the canary's.
    canary: Option<&'a Address>,
    history: Channel,
    sweep: Channel,
}

/// The drafts of each thread, by their number in the order of listing and the earliest time of their saving.
#[derive(Default)]
struct Autosaves(HashMap<ThreadId, Vec<(usize, Timestamp)>>);

impl<'w, 'a> MailWatch<'w, 'a> {
    pub fn new(watcher: &'w Watcher<'a>, google: &'a Google, canary: Option<&'a Address>) -> Self {
        let (history, sweep) = match canary {
            None => (Channel::History, Channel::Sweep),
            Some(_) => (Channel::CanaryHistory, Channel::CanarySweep),
        };
        let facts = &watcher.recorder().facts;
        let position = facts.position(history).map(|position| Position {
            cursor: if let Some(Cursor::History(cursor)) = &position.cursor {
                Some(cursor.clone())
            } else {
                None
            },
            polled: position.through,
            swept: facts.position(sweep).map_or(position.began, |sweep| sweep.through),
        });
        Self {
            reader: Reader { watcher, canary, history, sweep },
            google,
            follower: MailFollower::new(google, position.unwrap_or_default()),
            sweep: Sweep::default(),
            owes_search: false,
            searched_for: None,
            autosaves: Autosaves::default(),
        }
    }

    pub async fn poll(&mut self, deadline: Option<Timestamp>) -> PollResult {
        if self.follower.position.cursor.is_none() {
            return self.begin().await;
        }
        let (covered, count) = (self.follower.covered().clone(), self.follower.listed());
        let listed = self.list(deadline).await;
        if matches!(&listed, Err(super::PollError::Google(error)) if error.asks_for_rest()) {
            return listed;
        }
        if self.follower.listed() > count && self.reader.canary.is_none() {
            self.let_the_canary_go_first().await?;
        }
        // Trouble with a listing stops no reading.
        let read = self.read().await;

        let (Reader { watcher, history, sweep, .. }, now_covered) = (&self.reader, self.follower.covered());
        if now_covered.swept != covered.swept {
            watcher.record(Record::Looked { channel: *sweep, through: now_covered.swept, cursor: None })?;
        }
        if now_covered.polled != covered.polled {
            let cursor = now_covered.cursor.clone().map(Cursor::History);
            watcher.record(Record::Looked { channel: *history, through: now_covered.polled, cursor })?;
        }
        worst([listed, read])
    }

    async fn begin(&mut self) -> PollResult {
        let Reader { watcher, history, sweep, .. } = self.reader;
        self.sweep = Sweep::begin(self.google).await?;
        let cursor = self.google.profile().await?.history_id;
        watcher.record(Record::Watching { channel: sweep, cursor: None })?;
        watcher
            .record(Record::Watching { channel: history, cursor: Some(Cursor::History(cursor.clone())) })?;
        self.follower.position =
            Position { cursor: Some(cursor), polled: watcher.now(), swept: watcher.now() };
        Ok(())
    }

    async fn list(&mut self, deadline: Option<Timestamp>) -> PollResult {
        let (reader, began) = (&self.reader, self.reader.watcher.now());
        // Our own mail is read whether or not the history lists it by now.
        for sent in reader.our_sent_mail() {
            self.follower.add(sent, Hint::Sent, reader);
        }
        let Position { polled, swept, .. } = self.follower.position;
        if self.follower.poll(reader).await? {
            let span = Span { from: polled.plus(MOMENT), to: reader.watcher.now() };
            reader.watcher.record(Record::Gap { kind: GapKind::HistoryExpired, span })?;
            self.owes_search = true;
        }

        let every = self.google.scale.secs(reader.sweep.interval());
        let is_thorough = deadline > self.searched_for || self.owes_search;
        if is_thorough || began >= swept.plus(every) {
            let skew = reader.watcher.recorder().facts.skew().unwrap_or_default();
            let since = reader.since().max(swept.plus(skew).minus(every * OVERLAP as i32));
            let found = self.sweep.recent(self.google, since, is_thorough).await?;
            found.into_iter().rev().for_each(|message| self.follower.add(message, Hint::Searched, reader));
            (self.follower.position.swept, self.owes_search) = (began, false);
            self.searched_for = self.searched_for.max(deadline);
        }
        Ok(())
    }

    /// A leak may have a copy to the account. Only the canary's copy shows that it is a leak, so that is read first.
    async fn let_the_canary_go_first(&self) -> anyhow::Result<()> {
        let (watcher, asked) = (self.reader.watcher, self.reader.watcher.now());
        let is_awaited = || {
            let schedules = watcher.schedules.borrow();
            schedules.get(&Source::Canary).is_some_and(|canary| {
                !canary.is_failing() && (!canary.is_current() || canary.last < Some(asked))
            })
        };
        let polled = async {
            while watcher.schedules.borrow().contains_key(&Source::Canary) {
                watcher.switch_on(Source::Canary)?;
                watcher.next_change().await;
                if !is_awaited() {
                    break;
                }
            }
            Ok(())
        };
        let limit = asked.plus(self.google.scale.secs(POLL).max(SHORTEST_WAIT));
        watcher.connection.clock.until(limit, polled).await.unwrap_or(Ok(()))
    }

    /// Reads what has been listed. In a flood it stops when the history is due again.
    async fn read(&mut self) -> PollResult {
        let next_poll = self.reader.watcher.now().plus(self.google.scale.secs(POLL));
        while let Some((listed, message)) = self.follower.next(&self.reader).await? {
            match message {
                Some(message) => {
                    self.look_up_real_event(&message).await;
                    self.note(&listed, &message)?;
                }
                None => self.note_missing(listed, next_poll)?,
            }
            if self.reader.watcher.now() >= next_poll {
                break;
            }
        }
        Ok(())
    }

    /// Finds out whether a mail of Charlie's is in the thread of an event that the account sent, perhaps days ago.
    /// If Gmail does not say, the mail is an item like any other.
    async fn look_up_real_event(&self, message: &Message) {
        let (watcher, sighting) = (self.reader.watcher, Sighting::in_mailbox(self.reader.canary));
        let Some((thread, event)) =
            Intake::new(&watcher.recorder().index, message, sighting).unchecked_thread()
        else {
            return;
        };
        let first = async {
            let ids = self.google.thread(&thread).await.ok()?;
            self.google.metadata(ids.first()?).await.ok()
        };
        if let Some(first) = first.await {
            let index = &mut watcher.recorder().index;
            let is_real = Intake::new(index, &first, sighting).is_event(event);
            index.real_events.insert(thread, is_real.then_some(event));
        }
    }

    fn note(&mut self, listed: &ListedMail, message: &Message) -> anyhow::Result<()> {
        let is_old = listed.hint == Hint::Searched && self.reader.may_be_old(message);
        let mut recorder = self.reader.watcher.recorder();
        let name = recorder.index.pseudonym(&message.id);
        if is_old {
            recorder.index.seen.entry(name).or_insert(false);
            return Ok(());
        }
        if message.labels.contains(&Label::Draft) {
            self.autosaves.add(listed);
        }
        match recorder.record_mail(message, Sighting::in_mailbox(self.reader.canary))? {
            true => Ok(()),
            false => recorder.record(Record::Unrelated { message: name }),
        }
    }

    fn note_missing(&mut self, listed: ListedMail, next_poll: Timestamp) -> anyhow::Result<()> {
        let mut recorder = self.reader.watcher.recorder();
        if self.autosaves.explain(&listed, self.google.scale.secs(POLL)) {
            self.autosaves.add(&listed);
            // It is journalled under another pseudonym, so that it is still read if the list of drafts has it.
            let message = recorder.baselines.salt.pseudonym(PseudonymKind::Draft, &listed.id);
            return recorder.record(Record::Unrelated { message });
        }
        if listed.misses < TRIES {
            self.follower.put_back(listed, next_poll);
            return Ok(());
        }
        let mailbox = self.reader.canary.map_or(Mailbox::Account, |_| Mailbox::Canary);
        let kind = GapKind::Vanished { mailbox, message: recorder.index.pseudonym(&listed.id) };
        recorder.record(Record::Gap { kind, span: arrival(&listed) })
    }
}

impl Reader<'_, '_> {
    /// When the watch began, by Gmail's clock.
    fn since(&self) -> Timestamp {
        self.watcher.recorder().began(self.history).unwrap_or(Timestamp::MIN)
    }

    fn our_sent_mail(&self) -> Vec<MessageRef> {
        let sends = &self.watcher.recorder().index.sends;
        sends.iter().filter(|_| self.canary.is_none()).filter_map(|ours| ours.message.clone()).collect()
    }

    /// Scheduled mail can be dated in the future, however old it is. The watch of the settings reads all of that.
    fn may_be_old(&self, message: &Message) -> bool {
        let (since, recorder) = (self.since(), self.watcher.recorder());
        let soon = recorder.now().plus(recorder.facts.skew().unwrap_or_default()).plus(SLACK);
        let was_unsent = recorder.baselines.drafts.contains(&recorder.index.pseudonym(&message.id))
            || !recorder.baselines.knows_drafts && self.canary.is_none() && message.date > soon;
        message.date < since || was_unsent && !message.labels.contains(&Label::Sent)
    }
}

impl MailReader for Reader<'_, '_> {
    fn is_new(&self, id: &MessageId, hint: Hint) -> bool {
        let index = &self.watcher.recorder().index;
        index.seen.get(&index.pseudonym(id)).is_none_or(|was_sent| hint == Hint::SentLater && !was_sent)
    }

    fn is_our_thread(&self, thread: &ThreadId) -> bool {
        self.canary.is_none() && self.watcher.recorder().index.threads.contains_key(thread)
    }

    fn expects_body(&self, listed: &ListedMail) -> bool {
        listed.is_in_our_thread
            && listed.hint != Hint::Draft
            && self.watcher.recorder().index.sent_as(&listed.id).is_none()
    }

    fn wants_body(&self, headers: &Message) -> bool {
        Intake::new(&self.watcher.recorder().index, headers, Sighting::in_mailbox(self.canary)).wants_body()
    }
}

impl Autosaves {
    fn add(&mut self, draft: &ListedMail) {
        if let Some(thread) = &draft.thread {
            self.0.entry(thread.clone()).or_default().push((draft.number, arrival(draft).from));
        }
    }

    /// Whether a message that is gone was a draft. Each autosave replaces a draft with a new message at once, so one
    /// that the history gave no labels for was a draft if another follows it in its thread within a `poll`.
    fn explain(&self, gone: &ListedMail, poll: SignedDuration) -> bool {
        let mut drafts = gone.thread.as_ref().and_then(|thread| self.0.get(thread)).into_iter().flatten();
        match gone.hint {
            Hint::Draft => true,
            // In an event's thread, what was lost may as well be a mail of Charlie's.
            Hint::Searched | Hint::Unlabelled if !gone.is_in_our_thread => {
                drafts.any(|(number, saved)| *number > gone.number && *saved <= gone.at.plus(poll))
            }
            _ => false,
        }
    }
}

/// A message came between the poll before, which did not list it, and the poll that did.
fn arrival(listed: &ListedMail) -> Span {
    let before = if listed.hint == Hint::Searched { listed.before.swept } else { listed.before.polled };
    Span { from: before.plus(MOMENT), to: listed.at }
}
