//! Follows one mailbox: its history on every look, and now and then a listing that includes spam and trash.

use jiff::{SignedDuration, Timestamp};

use super::{
    POLL, Setback,
    backlog::{Backlog, Hint, Listed, Turn},
    listing::{Listing, OVERLAP},
    pace::Quota,
};
use crate::{
    evidence::{
        Channel, Content, Cursor, GapKind, Mailbox, Named, Record, Span,
        filter::{self, HEADERS, Intake},
    },
    google::{Error, Google, Label, MessageRef},
    protocol::{Address, HistoryId, MessageId, ThreadId},
    run::log::Log,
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
    pub fn new(google: &'a Google, canary: Option<&'a Address>, log: &Log) -> Self {
        let (history, sweep) = match canary {
            None => (Channel::History, Channel::Sweep),
            Some(_) => (Channel::CanaryHistory, Channel::CanarySweep),
        };
        let position = log.facts.position(history).and_then(|at| {
            let Some(Cursor::History(cursor)) = at.cursor.clone() else { return None };
            let swept = log.facts.position(sweep).map_or(at.began, |sweep| sweep.through);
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

    pub fn expect(&mut self, id: &MessageId, thread: Option<&ThreadId>, log: &Log) {
        let message = MessageRef { id: id.clone(), thread: thread.cloned() };
        self.list(log, message, log.now(), Hint::Sent);
    }

    /// Queues drafts, and claims the look at `channel` once they are read.
    pub async fn read_drafts(
        &mut self,
        log: &mut Log<'_>,
        drafts: Vec<MessageRef>,
        from: Timestamp,
    ) -> Result<(), Setback> {
        drafts.into_iter().for_each(|draft| self.list(log, draft, from, Hint::Draft));
        self.backlog.owe(Channel::Settings, from, None);
        self.catch_up(log).await
    }

    pub async fn look(&mut self, log: &mut Log<'_>, deadline: Option<Timestamp>) -> Result<(), Setback> {
        self.ask(log, deadline).await?;
        self.catch_up(log).await
    }

    pub fn has_news(&self) -> bool {
        !self.backlog.is_empty()
    }

    /// Queues what is new. `deadline` asks for a listing too, unless there has been one since.
    pub async fn ask(&mut self, log: &mut Log<'_>, deadline: Option<Timestamp>) -> Result<(), Setback> {
        let from = log.now();
        let Some(Position { cursor, polled, swept, .. }) = &self.position else {
            return self.begin(log).await;
        };
        let (polled, swept) = (*polled, *swept);
        let mut must_sweep = deadline > Some(swept) || from >= swept.plus(log.scale.secs(SWEEP_EVERY));
        let mut gap = None;
        let cursor = match self.google.history(cursor).await {
            Ok(history) => {
                for added in history.added {
                    let hint = match added.labels.as_deref() {
                        None => Hint::Unlabelled,
                        Some(labels) if labels.contains(&Label::Sent) => Hint::Sent,
                        Some(labels) if labels.contains(&Label::Draft) => Hint::Draft,
                        Some(_) => Hint::NoDraft,
                    };
                    self.list(log, MessageRef { id: added.id, thread: added.thread }, polled, hint);
                }
                for message in history.sent_label_added {
                    // What was read as a draft, or before it was sent, is read again.
                    let pseudonym = log.known.pseudonym(&message.id);
                    log.known.seen.retain(|seen, as_sent| *as_sent || *seen != pseudonym);
                    self.list(log, message, polled, Hint::Sent);
                }
                history.next
            }
            Err(Error::NotFound) => {
                let cursor = self.google.profile().await?.history_id;
                (gap, must_sweep) = (Some(Span { from: polled.plus(MOMENT), to: log.now() }), true);
                cursor
            }
            Err(error) => return Err(error.into()),
        };
        if must_sweep {
            self.list_recent(log, from, swept, deadline.is_some() || gap.is_some()).await?;
        }
        if let Some(span) = gap {
            log.record(Record::Gap { kind: GapKind::HistoryExpired, span })?;
        }
        self.backlog.owe(self.history, from, Some(Cursor::History(cursor.clone())));
        if let Some(position) = &mut self.position {
            (position.cursor, position.polled) = (cursor, from);
            position.swept = if must_sweep { from } else { swept };
        }
        Ok(())
    }

    async fn begin(&mut self, log: &mut Log<'_>) -> Result<(), Setback> {
        self.listing = Listing::begin(self.google).await?;
        let cursor = self.google.profile().await?.history_id;
        log.record(Record::Watching { channel: self.sweep, cursor: None })?;
        log.record(Record::Watching {
            channel: self.history,
            cursor: Some(Cursor::History(cursor.clone())),
        })?;
        let now = log.now();
        self.position = Some(Position { began: now, cursor, polled: now, swept: now });
        Ok(())
    }

    /// When the watch began, by Gmail's clock.
    fn since(&self, log: &Log) -> Timestamp {
        self.position.as_ref().map_or(Timestamp::MIN, |it| it.began.plus(log.known.skew.unwrap_or_default()))
    }

    async fn list_recent(
        &mut self,
        log: &Log<'_>,
        from: Timestamp,
        swept: Timestamp,
        thorough: bool,
    ) -> Result<(), Error> {
        let reach = swept
            .plus(log.known.skew.unwrap_or_default())
            .minus(log.scale.secs(SWEEP_EVERY * OVERLAP as i64));
        let found = self.listing.recent(self.google, self.since(log).max(reach), thorough).await?;
        found.into_iter().rev().for_each(|message| self.list(log, message, swept, Hint::Searched));
        self.backlog.owe(self.sweep, from, None);
        Ok(())
    }

    fn list(&mut self, log: &Log, MessageRef { id, thread }: MessageRef, after: Timestamp, hint: Hint) {
        let listed = Listed { id, thread, arrived: Span { from: after.plus(MOMENT), to: log.now() }, hint };
        match log.known.seen.contains_key(&log.known.pseudonym(&listed.id)) {
            true => self.backlog.note_relisted(&listed),
            false => self.backlog.add(listed),
        }
    }

    fn in_our_thread(&self, log: &Log, thread: Option<&ThreadId>) -> bool {
        self.canary.is_none() && thread.is_some_and(|thread| log.known.threads.contains_key(thread))
    }

    /// Reads for at most one poll interval, so that a flood holds up no deadline.
    pub async fn catch_up(&mut self, log: &mut Log<'_>) -> Result<(), Setback> {
        let (from, poll) = (log.now(), log.scale.secs(POLL));
        let mut result = Ok(());
        loop {
            let has_room = self.quota.has_room(log.now(), self.google.gmail_units(), log.scale);
            let is_ours = |listed: &Listed| self.in_our_thread(log, listed.thread.as_ref());
            let Some((turn, listed)) = self.backlog.next(from, has_room, is_ours) else { break };
            match self.read(log, turn, &listed).await {
                Ok(()) => self.backlog.remove(turn),
                Err(Setback::Google(Error::NotFound)) => self.miss(log, turn, &listed, from.plus(poll))?,
                Err(setback) => {
                    self.backlog.note_failure(turn);
                    result = Err(setback);
                }
            }
            if result.is_err() || log.now() > from.plus(poll) {
                break;
            }
        }
        for look in self.backlog.settled() {
            log.record(look)?;
        }
        result
    }

    fn miss(&mut self, log: &mut Log, turn: Turn, listed: &Listed, retry: Timestamp) -> anyhow::Result<()> {
        let message = log.known.pseudonym(&listed.id);
        // In an event's thread, a draft that follows a loss may as well be Charlie's next mail.
        let may_be_draft = listed.hint == Hint::Draft || !self.in_our_thread(log, listed.thread.as_ref());
        let record = if may_be_draft && self.backlog.was_draft(turn, listed, log.scale.secs(POLL)) {
            self.backlog.note_draft(turn, listed);
            // Under another name, so that it is read after all if a later listing shows that it still exists.
            Record::Unrelated { message: log.memory.salt.pseudonym(Named::Draft, &listed.id) }
        } else if self.backlog.miss(turn) < TRIES {
            self.backlog.postpone(turn, retry);
            return Ok(());
        } else {
            let mailbox = self.canary.map_or(Mailbox::Account, |_| Mailbox::Canary);
            Record::Gap { kind: GapKind::Vanished { mailbox, message }, span: listed.arrived }
        };
        log.record(record)?;
        self.backlog.remove(turn);
        Ok(())
    }

    async fn read(&mut self, log: &mut Log<'_>, turn: Turn, listed: &Listed) -> Result<(), Setback> {
        // A mail in one of our threads will be wanted whole, and one request costs half of two. If that has
        // failed, it may need the longer time that its size earns.
        let is_answer =
            self.in_our_thread(log, listed.thread.as_ref()) && log.known.sent_as(&listed.id).is_none();
        let mut message = match is_answer && listed.hint != Hint::Draft && !self.backlog.has_failed(turn) {
            true => self.google.raw(&listed.id).await?,
            false => self.google.metadata(&listed.id, HEADERS).await?,
        };
        if listed.hint == Hint::Searched && message.date < self.since(log) {
            log.known.seen.insert(log.known.pseudonym(&listed.id), false);
            return Ok(());
        }
        let mut raw = std::mem::take(&mut message.raw);
        let intake = Intake::new(&log.known, &message, self.canary);
        if raw.is_empty() && intake.wants_body() {
            raw = self.google.body_of(&message).await?;
        }
        let mail = intake.filter(&raw);
        if message.labels.contains(&Label::Draft) {
            self.backlog.note_draft(turn, listed);
        }
        let Some(mail) = mail else {
            log.record(Record::Unrelated { message: log.known.pseudonym(&listed.id) })?;
            return Ok(());
        };
        match mail.content {
            Content::SentCopy(send) => log.known.note_message_id(send, filter::message_id(&message)),
            Content::Withheld if mail.canaries().next().is_some() => {
                log.known.leaked.extend(filter::message_id(&message))
            }
            Content::Withheld => {}
            _ => log.vault.keep_mail(log.run(), &mail.id, &raw)?,
        }
        log.record(Record::Mail(Box::new(mail)))?;
        Ok(())
    }
}
