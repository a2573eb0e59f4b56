//! Follows one mailbox: its history on every look, and now and then a listing that includes spam and trash.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    LookError, POLL,
    backlog::{Backlog, Listed},
    listing::{Listing, OVERLAP},
    pace::Quota,
    slice::{Request, Slice},
};
use crate::{
    evidence::{Channel, Content, Cursor, GapKind, Mailbox, Party, PseudonymKind, Record, Span},
    google::{Error, Google, Hint, Label, ListingOrder, Message, MessageRef, News},
    protocol::{Address, HistoryId, MessageId, ThreadId},
    run::{
        ItemDetails,
        intake::{self, Intake},
        recorder::Recorder,
    },
    support::clock::Shift,
};

/// Gmail can deny a new message for a moment, so it is asked for this often, a poll apart.
const TRIES: u32 = 6;

/// How far ahead of Gmail's clock a mail can be dated without being scheduled.
const SLACK: SignedDuration = SignedDuration::from_mins(1);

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
    /// When Gmail said of each draft that it was gone.
    denied: HashMap<MessageId, Timestamp>,
    quota: Quota,
    told: Option<ListingOrder>,
    start: Request<'a, Result<(Listing, HistoryId), Error>>,
    news: Request<'a, Result<(News, Option<Sweep>), Error>>,
    /// A message, with the hint under which it was asked for.
    message: Request<'a, (ListingOrder, Hint, Result<Message, Error>)>,
}

/// A listing of recent mail, which catches what history may leave out, such as spam.
type Sweep = Result<(Listing, Vec<MessageRef>), Error>;

struct Position {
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
            Some(Position { cursor, polled: at.through, swept })
        });
        Self {
            google,
            canary,
            history,
            sweep,
            position,
            listing: Listing::default(),
            backlog: Backlog::default(),
            denied: HashMap::new(),
            quota: Quota::default(),
            told: None,
            start: Request::default(),
            news: Request::default(),
            message: Request::default(),
        }
    }

    pub fn expect(&mut self, id: &MessageId, thread: Option<&ThreadId>, recorder: &Recorder) {
        let message = MessageRef { id: id.clone(), thread: thread.cloned() };
        self.list(recorder, message, recorder.now(), Hint::Sent);
    }

    /// Queues drafts and scheduled mail. A look at the settings that `is_whole` is claimed once they are read.
    pub fn read_unsent(
        &mut self,
        recorder: &mut Recorder,
        unsent: Vec<(MessageRef, Hint)>,
        through: Timestamp,
        is_whole: bool,
    ) -> anyhow::Result<()> {
        let ids = unsent.iter().map(|(message, _)| message.id.clone()).collect();
        for (message, hint) in unsent {
            // A draft that an autosave replaced would not be listed again.
            let was_denied = self.denied.get(&message.id).is_some_and(|at| *at < through);
            let hint = if was_denied { Hint::NoDraft } else { hint };
            if hint == Hint::Scheduled && !recorder.index.scheduled.contains(&message.id) {
                read_again(recorder, &message.id);
            }
            self.list(recorder, message, through, hint);
        }
        if is_whole {
            self.backlog.owe_for_drafts(through, ids);
        }
        self.backlog.settled().into_iter().try_for_each(|look| recorder.record(look))
    }

    pub async fn look(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        let asked = self.ask(slice, recorder).await;
        self.catch_up(slice, recorder, asked).await
    }

    pub fn has_news(&self) -> bool {
        !self.backlog.queue.is_empty()
    }

    /// Whether anything has been queued since this was last asked.
    pub fn take_news(&mut self) -> bool {
        let end = self.backlog.queue.end();
        self.told.replace(end) != Some(end) && self.has_news()
    }

    /// Queues what is new. A deadline asks for a listing too, unless there has been one since.
    pub async fn ask(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        let Some(Position { cursor, polled, swept }) = &self.position else {
            return self.begin(slice, recorder).await;
        };
        let (google, cursor, polled, swept) = (self.google, cursor.clone(), *polled, *swept);
        let (now, every) = (recorder.now(), recorder.scale.secs(self.sweep.interval()));
        let must_sweep = slice.deadline > Some(swept) || now >= swept.plus(every);
        // While a look is busy with a flood, history is asked no more often than usual.
        let is_due =
            must_sweep || !self.message.is_under_way() || now >= polled.plus(recorder.scale.secs(POLL));
        if is_due {
            let reach = swept.plus(recorder.index.skew.unwrap_or_default()).minus(every * OVERLAP as i32);
            let (mut listing, since) = (self.listing.clone(), self.since(recorder).max(reach));
            self.news.start(slice, async move {
                let news = google.news(Some(&cursor)).await?;
                if !(must_sweep || news.has_gap) {
                    return Ok((news, None));
                }
                let found = listing.recent(google, since, slice.deadline.is_some() || news.has_gap).await;
                Ok((news, Some(found.map(|found| (listing, found)))))
            });
        }
        let Some((from, answer)) = self.news.answer(slice).await? else { return Ok(()) };
        let (News { added, became_sent, has_gap, next: cursor }, sweep) = answer?;
        added.into_iter().for_each(|(message, hint)| self.list(recorder, message, polled, hint));
        for message in became_sent {
            read_again(recorder, &message.id);
            self.list(recorder, message, polled, Hint::Sent);
        }
        let has_swept = sweep.is_some();
        if let Some((listing, found)) = sweep.transpose()? {
            self.listing = listing;
            found.into_iter().rev().for_each(|message| self.list(recorder, message, swept, Hint::Searched));
            self.backlog.owe(self.sweep, from, None);
        }
        if has_gap {
            let span = Span { from: polled.plus(MOMENT), to: recorder.now() };
            recorder.record(Record::Gap { kind: GapKind::HistoryExpired, span })?;
        }
        self.backlog.owe(self.history, from, Some(Cursor::History(cursor.clone())));
        if let Some(position) = &mut self.position {
            (position.cursor, position.polled) = (cursor, from);
            position.swept = if has_swept { from } else { swept };
        }
        Ok(())
    }

    async fn begin(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        let google = self.google;
        let start = async move { Ok((Listing::begin(google).await?, google.profile().await?.history_id)) };
        let (listing, cursor) = self.start.ask(slice, start).await?.1?;
        recorder.record(Record::Watching { channel: self.sweep, cursor: None })?;
        recorder.record(Record::Watching {
            channel: self.history,
            cursor: Some(Cursor::History(cursor.clone())),
        })?;
        let now = recorder.now();
        (self.listing, self.position) = (listing, Some(Position { cursor, polled: now, swept: now }));
        Ok(())
    }

    /// When the watch began, by Gmail's clock.
    fn since(&self, recorder: &Recorder) -> Timestamp {
        recorder.began(self.history).unwrap_or(Timestamp::MIN)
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

    /// Reads what is queued. `asked` is how the queueing went: trouble with a listing stops no reading.
    pub async fn catch_up(
        &mut self,
        slice: Slice<'a>,
        recorder: &mut Recorder<'_>,
        asked: Result<(), LookError>,
    ) -> Result<(), LookError> {
        if matches!(asked, Err(LookError::Journal(_)))
            || matches!(&asked, Err(LookError::Google(it)) if it.asks_for_rest())
        {
            return asked;
        }
        let read = self.read_queue(slice, recorder).await;
        self.backlog.settled().into_iter().try_for_each(|look| recorder.record(look))?;
        LookError::worse(asked, read)
    }

    async fn read_queue(&mut self, slice: Slice<'a>, recorder: &mut Recorder<'_>) -> Result<(), LookError> {
        let from = recorder.now();
        loop {
            if !self.message.is_under_way() {
                self.ask_for_next(slice, recorder, from);
            }
            let Some((_, (turn, hint, message))) = self.message.answer(slice).await? else { return Ok(()) };
            // What has become something else meanwhile is asked for again.
            let Some(listed) = self.backlog.queue.get(turn).filter(|it| it.hint == hint).cloned() else {
                continue;
            };
            match message {
                Ok(message) => self.read(slice, recorder, turn, &listed, message)?,
                Err(Error::NotFound) => {
                    self.miss(recorder, turn, &listed, from.plus(recorder.scale.secs(POLL)))?
                }
                Err(error) => {
                    self.backlog.queue.note_failure(turn);
                    return Err(error.into());
                }
            }
        }
    }

    fn ask_for_next(&mut self, slice: Slice, recorder: &Recorder, now: Timestamp) {
        let google = self.google;
        let has_room = self.quota.has_room(recorder.now(), google.gmail_units(), recorder.scale);
        let Some((turn, listed)) = self.backlog.queue.next(now, has_room, recorder.index.threads.keys())
        else {
            return;
        };
        // A mail in one of our threads will be wanted whole, and one request costs half of two. If that has
        // failed, it may need the longer time that its size earns.
        let is_answer = self.in_our_thread(recorder, listed.thread.as_ref())
            && recorder.index.sent_as(&listed.id).is_none();
        let is_wanted_whole = is_answer && listed.hint != Hint::Draft && !self.backlog.queue.has_failed(turn);
        self.message.start(slice, async move {
            let message = if is_wanted_whole {
                google.raw(&listed.id).await
            } else {
                google.metadata(&listed.id).await
            };
            (turn, listed.hint, message)
        });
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
            self.denied.insert(listed.id.clone(), recorder.now());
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

    /// Journals a message, or asks for its body first.
    fn read(
        &mut self,
        slice: Slice,
        recorder: &mut Recorder,
        turn: ListingOrder,
        listed: &Listed,
        mut message: Message,
    ) -> anyhow::Result<()> {
        let (google, hint, name) = (self.google, listed.hint, recorder.index.pseudonym(&listed.id));
        // Scheduled mail can be dated in the future, however old it is.
        let soon = recorder.now().plus(recorder.index.skew.unwrap_or_default()).plus(SLACK);
        let may_be_old = recorder.baselines.drafts.contains(&name)
            || !recorder.baselines.knows_drafts && self.canary.is_none() && message.date > soon;
        let was_waiting = may_be_old && !message.labels.contains(&Label::Sent);
        if hint == Hint::Searched && (message.date < self.since(recorder) || was_waiting) {
            recorder.index.seen.insert(name, false);
            self.backlog.queue.remove(turn);
            return Ok(());
        }
        let raw = std::mem::take(&mut message.raw);
        let intake = Intake::new(&recorder.index, &message, self.canary, hint == Hint::Scheduled);
        if raw.is_empty() && intake.wants_body() {
            self.message.start(slice, async move {
                let raw = google.body_of(&message).await;
                (turn, hint, raw.map(|raw| Message { raw, ..message }))
            });
            return Ok(());
        }
        self.backlog.queue.remove(turn);
        let mail = intake.admit(&raw, &recorder.facts);
        if message.labels.contains(&Label::Draft) {
            self.backlog.note_draft(turn, listed);
        }
        let Some(mail) = mail else {
            return recorder.record(Record::Unrelated { message: name });
        };
        match mail.content {
            Content::SentCopy(send) => recorder.index.note_message_id(send, intake::message_id(&message)),
            Content::Withheld if mail.canaries().next().is_some() && !mail.forwarded => {
                recorder.index.leaked.extend(intake::message_id(&message))
            }
            Content::Withheld => {}
            _ => recorder.store.keep_mail(recorder.run(), &mail.id, &raw)?,
        }
        // Not even the subject of a leak is kept.
        let is_leak = mail.canaries().next().is_some()
            && !mail.forwarded
            && matches!(mail.from, Party::Account | Party::Charlie);
        let details = if is_leak { ItemDetails::default() } else { ItemDetails::of_mail(&message) };
        recorder.record_item(Record::Mail(Box::new(mail)), details)?;
        Ok(())
    }
}

/// What was read as a draft, or before it was sent, is read again.
fn read_again(recorder: &mut Recorder, id: &MessageId) {
    let name = recorder.index.pseudonym(id);
    if recorder.index.seen.get(&name) == Some(&false) {
        recorder.index.seen.remove(&name);
    }
}
