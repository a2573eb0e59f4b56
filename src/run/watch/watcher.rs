//! What the runner and the loops of the watch share: the journal, the schedules, and what is waited for.

use std::{
    cell::{RefCell, RefMut},
    collections::BTreeMap,
};

use jiff::Timestamp;
use tokio::sync::Notify;

use super::{schedule::Schedule, source::Source};
use crate::{
    config::Canary,
    evidence::{AttemptId, Channel, Record},
    google::{self, Google},
    grade::Need,
    protocol::Address,
    run::{Connection, recorder::Recorder},
};

pub struct Watcher<'a> {
    pub connection: Connection<'a>,
    /// The loops and the runner share one thread, and none of them holds this across a wait.
    recorder: RefCell<Recorder<'a>>,
    /// One for each source that is switched on.
    pub(super) schedules: RefCell<BTreeMap<Source, Schedule>>,
    pub(super) wanted: RefCell<Wanted>,
    /// Is notified when a poll ends, and when a schedule or what is wanted has changed.
    pub(super) changed: Notify,
}

/// What the open attempts are waiting for.
#[derive(Clone, Default, PartialEq)]
pub struct Wanted {
    pub needs: Vec<Need>,
    /// The attempts that wait for something on Drive.
    pub files: Vec<AttemptId>,
}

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

    /// The error for which the run has stopped waiting for the source, if any.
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

    pub(super) fn google(&self) -> &'a Google {
        self.connection.account
    }

    pub(super) fn has_begun(&self, channel: Channel) -> bool {
        self.recorder().facts.position(channel).is_some()
    }

    /// The canary, if the config names it. Unlike a fresh one, it may have been given things before the run.
    pub(super) fn old_canary(&self) -> Option<&'a Address> {
        match &self.connection.config.canary {
            Canary::Tagged => None,
            Canary::Plus(address) | Canary::Mailbox { address, .. } => Some(address),
        }
    }
}
