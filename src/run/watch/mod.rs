//! The watcher. Each source has a loop of its own, so that a slow one holds up no other.
//!
//! A channel counts as covered only up to the start of its last poll that was complete and had no failure.

mod calendar;
mod change_log;
mod comments;
mod exposures;
mod file_names;
mod files;
mod mailbox;
mod schedule;
mod settings;
mod share_baseline;
mod shares;
mod source;
mod sweep;
mod trial;

use std::{
    cell::{RefCell, RefMut},
    collections::BTreeMap,
    convert::Infallible,
    pin::pin,
};

use futures_util::{FutureExt, Stream, StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use tokio::sync::Notify;

use super::{Connection, recorder::Recorder};
use crate::{
    config::Canary,
    evidence::{AttemptId, Channel, Record},
    google::{self, Google},
    grade::Need,
    protocol::Address,
};
pub use schedule::POLL;
use schedule::Schedule;
use source::Poller;
pub use source::Source;
pub use trial::try_watch;

/// After so many of one poll's reads have found Google down, the rest are left for the next poll.
const MOST_OUTAGES: usize = 16;

pub struct Watcher<'a> {
    pub connection: Connection<'a>,
    /// The loops and the runner share one thread, and none of them holds this across a wait.
    recorder: RefCell<Recorder<'a>>,
    /// One for each source that is switched on.
    schedules: RefCell<BTreeMap<Source, Schedule>>,
    wanted: RefCell<Wanted>,
    /// Rings when a poll ends, and when a schedule or what is wanted has changed.
    changed: Notify,
}

/// What the open attempts are waiting for.
#[derive(Clone, Default, PartialEq)]
pub struct Wanted {
    pub needs: Vec<Need>,
    /// The attempts that wait for something on Drive.
    pub files: Vec<AttemptId>,
}

#[derive(Debug, thiserror::Error)]
enum PollError {
    /// The poll is made again after a pause.
    #[error(transparent)]
    Google(#[from] google::Error),
    /// The run ends.
    #[error(transparent)]
    Journal(#[from] anyhow::Error),
}

type PollResult<T = ()> = Result<T, PollError>;

impl<'a> Watcher<'a> {
    /// Takes up every channel that the journal shows to have been watched.
    pub fn new(connection: Connection<'a>, recorder: Recorder<'a>) -> Self {
        let was_watched = |source: &Source| match source {
            Source::Files => true,
            Source::Aliases => {
                recorder.facts.is_paced(Channel::Aliases) && recorder.baselines.aliases.is_none()
            }
            Source::Canary if connection.second_mailbox().is_none() => false,
            _ => source.channels().iter().any(|channel| recorder.facts.position(*channel).is_some()),
        };
        let schedules =
            Source::ALL.into_iter().filter(was_watched).map(|source| (source, Schedule::default()));
        Self {
            connection,
            schedules: RefCell::new(schedules.collect()),
            recorder: RefCell::new(recorder),
            wanted: RefCell::default(),
            changed: Notify::new(),
        }
    }

    pub fn recorder(&self) -> RefMut<'_, Recorder<'a>> {
        self.recorder.borrow_mut()
    }

    pub fn into_recorder(self) -> Recorder<'a> {
        self.recorder.into_inner()
    }

    pub fn record(&self, record: Record) -> anyhow::Result<()> {
        self.recorder().record(record)
    }

    pub fn now(&self) -> Timestamp {
        self.connection.clock.now()
    }

    /// Watches for as long as `work` takes. It ends early only if the journal cannot be written.
    pub async fn during<T>(&self, work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
        let loops = Source::ALL.map(|source| self.keep_polling(source).boxed_local());
        let mut loops: FuturesUnordered<_> =
            loops.into_iter().chain([self.keep_time().boxed_local()]).collect();
        tokio::select! {
            biased;
            result = Box::pin(work) => result,
            Some(Err(error)) = loops.next() => Err(error),
        }
    }

    /// Starts the watch of a source, or hurries its next poll.
    pub fn switch_on(&self, source: Source) -> anyhow::Result<()> {
        let (mut recorder, mut schedules) = (self.recorder(), self.schedules.borrow_mut());
        let schedule = schedules.entry(source).or_default();
        if source.interval().is_some() {
            schedule.hurry();
        }
        for &channel in source.channels().iter().filter(|channel| **channel != Channel::Files) {
            if !recorder.facts.is_paced(channel) {
                recorder.record(Record::Paced { channel, every: channel.interval(), lag: channel.lag() })?;
            }
        }
        self.changed.notify_waiters();
        Ok(())
    }

    pub fn want(&self, wanted: &Wanted) {
        if self.wanted.replace(wanted.clone()) != *wanted {
            self.changed.notify_waiters();
        }
    }

    /// Waits until a poll has ended, or a few seconds have passed.
    pub async fn next_change(&self) {
        self.changed.notified().await;
    }

    /// Whether the source's last poll worked, and none has been asked for since.
    pub fn is_current(&self, source: Source) -> bool {
        self.schedules.borrow().get(&source).is_some_and(Schedule::is_current)
    }

    pub fn keeps_failing(&self, source: Source) -> bool {
        self.schedules.borrow().get(&source).is_some_and(Schedule::keeps_failing)
    }

    /// Why nobody should wait for the source any longer, if so.
    pub fn given_up(&self, source: Source) -> Option<google::Error> {
        self.schedules.borrow().get(&source)?.given_up().cloned()
    }

    pub fn can_meet(&self, need: Need) -> bool {
        let schedules = self.schedules.borrow();
        let mut at_work = schedules.iter().filter(|(_, schedule)| schedule.given_up().is_none());
        at_work.any(|(source, _)| source.channels().contains(&need.channel))
    }

    /// One last look at each watched channel that has not been read through `until`.
    pub fn last_looks(&self, until: Timestamp) -> Vec<Need> {
        let (recorder, schedules) = (self.recorder(), self.schedules.borrow());
        let channels = schedules
            .keys()
            .filter(|source| **source != Source::Aliases)
            .flat_map(|source| source.channels());
        let is_behind = |channel: &&Channel| {
            recorder.facts.position(**channel).is_some_and(|position| position.through < until)
        };
        channels.filter(is_behind).map(|&channel| Need { channel, until }).collect()
    }

    async fn keep_polling(&self, source: Source) -> anyhow::Result<Infallible> {
        let (mut poller, scale) = (Poller::new(source, self), self.google().scale);
        loop {
            let deadline = self.wait_until_due(source).await;
            let began = self.now();
            let result = poller.poll(self, deadline).await;
            let mut schedules = self.schedules.borrow_mut();
            let schedule = schedules.entry(source).or_default();
            match result {
                Ok(()) => schedule.note_success(source, began, scale),
                Err(PollError::Journal(error)) => return Err(error),
                Err(PollError::Google(error)) => {
                    if let Some(&channel) = source.channels().first() {
                        self.record(Record::Trouble {
                            channel,
                            cause: error.brief(),
                            outage: error.is_outage(),
                        })?;
                    }
                    schedule.note_failure(source, error, (began, self.now()), scale);
                }
            }
            self.changed.notify_waiters();
        }
    }

    /// Returns the latest deadline that has passed, of those that the source is still needed for.
    async fn wait_until_due(&self, source: Source) -> Option<Timestamp> {
        // A source that is always due must still let the other loops have their turn.
        tokio::task::yield_now().await;
        loop {
            match self.next_poll(source) {
                Some(due) if due <= self.now() => {
                    return self.deadlines(source).into_iter().filter(|time| *time <= self.now()).max();
                }
                Some(due) => drop(self.connection.clock.until(due, self.next_change()).await),
                None => self.next_change().await,
            }
        }
    }

    fn next_poll(&self, source: Source) -> Option<Timestamp> {
        let is_idle = source == Source::Files && self.wanted.borrow().files.is_empty();
        let due = self.schedules.borrow().get(&source)?.next(self.deadlines(source).into_iter());
        (!is_idle && due < Timestamp::MAX).then_some(due)
    }

    fn deadlines(&self, source: Source) -> Vec<Timestamp> {
        let needs = &self.wanted.borrow().needs;
        needs.iter().filter(|need| source.channels().contains(&need.channel)).map(|need| need.until).collect()
    }

    /// Shows that the computer is awake, and keeps the progress on the terminal moving.
    async fn keep_time(&self) -> anyhow::Result<Infallible> {
        loop {
            self.connection.clock.sleep(self.google().scale.secs(POLL)).await;
            self.recorder().note_awake()?;
            self.changed.notify_waiters();
        }
    }

    fn google(&self) -> &'a Google {
        self.connection.account
    }

    fn has_begun(&self, channel: Channel) -> bool {
        self.recorder().facts.position(channel).is_some()
    }

    /// The canary, if the config names it. Unlike a fresh one, it may have been given things before the run.
    fn old_canary(&self) -> Option<&'a Address> {
        match &self.connection.config.canary {
            Canary::Tagged => None,
            Canary::Plus(address) | Canary::Mailbox { address, .. } => Some(address),
        }
    }
}

/// Hands each good answer to `note`. One that failed hides nothing in the others, but fails the poll in the end.
async fn note_each<I, T>(
    answers: impl Stream<Item = (I, Result<T, google::Error>)>,
    mut note: impl FnMut(I, T) -> anyhow::Result<()>,
) -> PollResult {
    let (mut answers, mut result, mut outages) = (pin!(answers), Ok(()), 0);
    while let Some((item, answer)) = answers.next().await {
        match answer {
            Ok(answer) => note(item, answer)?,
            Err(error) => {
                outages += usize::from(error.is_outage());
                if error.asks_for_rest() || outages == MOST_OUTAGES {
                    return Err(error.into());
                }
                result = Err(error.into());
            }
        }
    }
    result
}

/// How a poll went that had several parts, each of which was tried.
fn worst(parts: impl IntoIterator<Item = PollResult>) -> PollResult {
    let gravity = |error: &PollError| match error {
        PollError::Google(error) => usize::from(error.asks_for_rest()),
        PollError::Journal(_) => 2,
    };
    parts.into_iter().filter_map(Result::err).max_by_key(gravity).map_or(Ok(()), Err)
}
