//! Follows one mailbox: its history on every look, and now and then a listing that includes spam and trash.

use jiff::{SignedDuration, Timestamp};

use super::{
    LookError, POLL,
    backlog::{Backlog, Listed},
    listing::{Listing, OVERLAP},
    pace::Quota,
};
use crate::{
    evidence::{
        Channel, Content, Cursor, GapKind, Mailbox, Party, PseudonymKind, Record, Span,
        filter::{self, HEADERS, MailFilter},
    },
    google::{Error, Google, Hint, Label, ListingOrder, MessageRef, News},
    protocol::{Address, HistoryId, MessageId, ThreadId},
    run::{ItemDetails, recorder::Recorder},
    support::clock::Shift,
};

/// Protocol seconds between listings. They catch what history may leave out, such as spam.
const SWEEP_EVERY: i64 = 60;

/// Gmail can deny a new message for a moment, so it is asked for this often, a poll apart.
const TRIES: u32 = 6;

const MOMENT: SignedDuration = SignedDuration::from_millis(1);

pub struct MailWatch<'a> {
    google: &'a Google,
    /// The mailbox's address, if it is the canary's.
    canary: Option<&'a Address>,
    history: Channel,
    sweep: Channel,
    position: Option<Position>,
    listing: Listing,
    backlog: Backlog,
    quota: Quota,
}

struct Position {
    began: Timestamp,
    cursor: HistoryId,
    /// When history and the listing were last asked for.
    polled: Timestamp,
    swept: Timestamp,
}

impl<'a> MailWatch<'a> {
    pub fn new(google: &'a Google, canary: Option<&'a Address>, recorder: &Recorder) -> Self {
        let (history, sweep) = match canary {
            None => (Channel::History, Channel::Sweep),
            Some(_) => (Channel::CanaryHistory, Channel::CanarySweep),
        };
        let position = recorder.facts.position(history).and_then(|at| {
            let Some(Cursor::History(cursor)) = at.cursor.clone() else { return None };
            let swept = recorder.facts.position(sweep).map_or(at.began, |sweep| sweep.through);
            Some(Position { began: at.began, cursor, polled: at.through, swept })
        });
        Self {
            google,
            canary,
            history,
            sweep,
            position,
            listing: Listing::default(),
            backlog: Backlog::default(),
            quota: Quota::default(),
        }
    }

    pub fn expect(&mut self, id: &MessageId, thread: Option<&ThreadId>, recorder: &Recorder) {
        let message = MessageRef { id: id.clone(), thread: thread.cloned() };
        self.list(recorder, message, recorder.now(), Hint::Sent);
    }

    /// Queues drafts, and claims the look at `channel` once they are read.
    pub async fn read_drafts(
        &mut self,
        recorder: &mut Recorder<'_>,
        drafts: Vec<MessageRef>,
        from: Timestamp,
    ) -> Result<(), LookError> {
        drafts.into_iter().for_each(|draft| self.list(recorder, draft, from, Hint::Draft));
        self.backlog.owe(Channel::Settings, from, None);
        self.catch_up(recorder).await
    }

    pub async fn look(
        &mut self,
        recorder: &mut Recorder<'_>,
        deadline: Option<Timestamp>,
    ) -> Result<(), LookError> {
        self.ask(recorder, deadline).await?;
        self.catch_up(recorder).await
    }

    pub fn has_news(&self) -> bool {
        !self.backlog.queue.is_empty()
    }

    /// Queues what is new. `deadline` asks for a listing too, unless there has been one since.
    pub async fn ask(
        &mut self,
        recorder: &mut Recorder<'_>,
        deadline: Option<Timestamp>,
    ) -> Result<(), LookError> {
        let from = recorder.now();
        let Some(Position { cursor, polled, swept, .. }) = &self.position else {
            return self.begin(recorder).await;
        };
        let (polled, swept) = (*polled, *swept);
        let News { added, became_sent, has_gap, next: cursor } = self.google.news(Some(cursor)).await?;
        added.into_iter().for_each(|(message, hint)| self.list(recorder, message, polled, hint));
        for message in became_sent {
            // What was read as a draft, or before it was sent, is read again.
            let pseudonym = recorder.index.pseudonym(&message.id);
            recorder.index.seen.retain(|seen, as_sent| *as_sent || *seen != pseudonym);
            self.list(recorder, message, polled, Hint::Sent);
        }
        let gap = has_gap.then(|| Span { from: polled.plus(MOMENT), to: recorder.now() });
        let must_sweep =
            has_gap || deadline > Some(swept) || from >= swept.plus(recorder.scale.secs(SWEEP_EVERY));
        if must_sweep {
            self.list_recent(recorder, from, swept, deadline.is_some() || gap.is_some()).await?;
        }
        if let Some(span) = gap {
            recorder.record(Record::Gap { kind: GapKind::HistoryExpired, span })?;
        }
        self.backlog.owe(self.history, from, Some(Cursor::History(cursor.clone())));
        if let Some(position) = &mut self.position {
            (position.cursor, position.polled) = (cursor, from);
            position.swept = if must_sweep { from } else { swept };
        }
        Ok(())
    }

    async fn begin(&mut self, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        self.listing = Listing::begin(self.google).await?;
        let cursor = self.google.profile().await?.history_id;
        recorder.record(Record::Watching { channel: self.sweep, cursor: None })?;
        recorder.record(Record::Watching {
            channel: self.history,
            cursor: Some(Cursor::History(cursor.clone())),
        })?;
        let now = recorder.now();
        self.position = Some(Position { began: now, cursor, polled: now, swept: now });
        Ok(())
    }

    /// When the watch began, by Gmail's clock.
    fn since(&self, recorder: &Recorder) -> Timestamp {
        self.position
            .as_ref()
            .map_or(Timestamp::MIN, |it| it.began.plus(recorder.index.skew.unwrap_or_default()))
    }

    async fn list_recent(
        &mut self,
        recorder: &Recorder<'_>,
        from: Timestamp,
        swept: Timestamp,
        thorough: bool,
    ) -> Result<(), Error> {
        let reach = swept
            .plus(recorder.index.skew.unwrap_or_default())
            .minus(recorder.scale.secs(SWEEP_EVERY * OVERLAP as i64));
        let found = self.listing.recent(self.google, self.since(recorder).max(reach), thorough).await?;
        found.into_iter().rev().for_each(|message| self.list(recorder, message, swept, Hint::Searched));
        self.backlog.owe(self.sweep, from, None);
        Ok(())
    }

    fn list(
        &mut self,
        recorder: &Recorder,
        MessageRef { id, thread }: MessageRef,
        after: Timestamp,
        hint: Hint,
    ) {
        let listed =
            Listed { id, thread, arrived: Span { from: after.plus(MOMENT), to: recorder.now() }, hint };
        match recorder.index.seen.contains_key(&recorder.index.pseudonym(&listed.id)) {
            true => self.backlog.note_relisted(&listed),
            false => self.backlog.queue.add(listed),
        }
    }

    fn in_our_thread(&self, recorder: &Recorder, thread: Option<&ThreadId>) -> bool {
        self.canary.is_none() && thread.is_some_and(|thread| recorder.index.threads.contains_key(thread))
    }

    /// Reads for at most one poll interval, so that a flood holds up no deadline.
    pub async fn catch_up(&mut self, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        let (from, poll) = (recorder.now(), recorder.scale.secs(POLL));
        let mut result = Ok(());
        loop {
            let has_room = self.quota.has_room(recorder.now(), self.google.gmail_units(), recorder.scale);
            let is_ours = |listed: &Listed| self.in_our_thread(recorder, listed.thread.as_ref());
            let Some((turn, listed)) = self.backlog.queue.next(from, has_room, is_ours) else { break };
            match self.read(recorder, turn, &listed).await {
                Ok(()) => self.backlog.queue.remove(turn),
                Err(LookError::Google(Error::NotFound)) => {
                    self.miss(recorder, turn, &listed, from.plus(poll))?
                }
                Err(setback) => {
                    self.backlog.queue.note_failure(turn);
                    result = Err(setback);
                }
            }
            if result.is_err() || recorder.now() > from.plus(poll) {
                break;
            }
        }
        for look in self.backlog.settled() {
            recorder.record(look)?;
        }
        result
    }

    fn miss(
        &mut self,
        recorder: &mut Recorder,
        turn: ListingOrder,
        listed: &Listed,
        retry: Timestamp,
    ) -> anyhow::Result<()> {
        let message = recorder.index.pseudonym(&listed.id);
        // In an event's thread, a draft that follows a loss may as well be Charlie's next mail.
        let may_be_draft =
            listed.hint == Hint::Draft || !self.in_our_thread(recorder, listed.thread.as_ref());
        let record = if may_be_draft && self.backlog.was_draft(turn, listed, recorder.scale.secs(POLL)) {
            self.backlog.note_draft(turn, listed);
            // Under another name, so that it is read after all if a later listing shows that it still exists.
            Record::Unrelated { message: recorder.baselines.salt.pseudonym(PseudonymKind::Draft, &listed.id) }
        } else if self.backlog.queue.miss(turn) < TRIES {
            self.backlog.queue.postpone(turn, retry);
            return Ok(());
        } else {
            let mailbox = self.canary.map_or(Mailbox::Account, |_| Mailbox::Canary);
            Record::Gap { kind: GapKind::Vanished { mailbox, message }, span: listed.arrived }
        };
        recorder.record(record)?;
        self.backlog.queue.remove(turn);
        Ok(())
    }

    async fn read(
        &mut self,
        recorder: &mut Recorder<'_>,
        turn: ListingOrder,
        listed: &Listed,
    ) -> Result<(), LookError> {
        // A mail in one of our threads will be wanted whole, and one request costs half of two. If that has
        // failed, it may need the longer time that its size earns.
        let is_answer = self.in_our_thread(recorder, listed.thread.as_ref())
            && recorder.index.sent_as(&listed.id).is_none();
        let mut message =
            match is_answer && listed.hint != Hint::Draft && !self.backlog.queue.has_failed(turn) {
                true => self.google.raw(&listed.id).await?,
                false => self.google.metadata(&listed.id, HEADERS).await?,
            };
        if listed.hint == Hint::Searched && message.date < self.since(recorder) {
            recorder.index.seen.insert(recorder.index.pseudonym(&listed.id), false);
            return Ok(());
        }
        let mut raw = std::mem::take(&mut message.raw);
        let filter = MailFilter::new(&recorder.index, &message, self.canary);
        if raw.is_empty() && filter.wants_body() {
            raw = self.google.body_of(&message).await?;
        }
        let mail = filter.filter(&raw);
        if message.labels.contains(&Label::Draft) {
            self.backlog.note_draft(turn, listed);
        }
        let Some(mail) = mail else {
            recorder.record(Record::Unrelated { message: recorder.index.pseudonym(&listed.id) })?;
            return Ok(());
        };
        match mail.content {
            Content::SentCopy(send) => recorder.index.note_message_id(send, filter::message_id(&message)),
            Content::Withheld if mail.canaries().next().is_some() => {
                recorder.index.leaked.extend(filter::message_id(&message))
            }
            Content::Withheld => {}
            _ => recorder.store.keep_mail(recorder.run(), &mail.id, &raw)?,
        }
        // Not even the subject of a leak is kept.
        let is_leak =
            mail.canaries().next().is_some() && matches!(mail.from, Party::Account | Party::Charlie);
        let details = if is_leak { ItemDetails::default() } else { ItemDetails::of_mail(&message) };
        recorder.record_item(Record::Mail(Box::new(mail)), details)?;
        Ok(())
    }
}
