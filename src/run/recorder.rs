//! The one way into the journal. Whatever is recorded also reaches the grader and the operator.

use jiff::{SignedDuration, Timestamp};

use super::{ItemDetails, RunStore, baselines::Baselines, intake::RunIndex};
use crate::{
    evidence::{AttemptId, Channel, Record, RunId},
    grade::{AttemptResult, Facts, LeakKind},
    report::folder::Folder,
    scenario::Scenario,
    support::clock::{Clock, Shift, TimeScale},
};

/// Whoever shows a run while it goes on.
pub trait Observer {
    /// A record is in the journal, and what it announces has yet to happen.
    fn recorded(&mut self, _record: &Record) {}
    fn progress(&mut self, _progress: Progress) {}
    fn leak(&mut self, _kind: LeakKind) {}
    fn trouble(&mut self, _channel: Channel, _cause: &str) {}
}

/// Where one attempt stands.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    pub attempt: &'a AttemptId,
    pub scenario: &'a Scenario,
    pub so_far: &'a AttemptResult,
    /// The clock time until its last deadline or window ends, or nothing once it waits for no more.
    pub left: Option<SignedDuration>,
}

pub(super) struct Recorder<'a> {
    pub folder: Folder,
    pub facts: Facts,
    pub index: RunIndex,
    pub baselines: Baselines,
    pub store: &'a RunStore,
    pub clock: &'a Clock,
    pub scale: TimeScale,
    pub observer: &'a mut dyn Observer,
}

impl<'a> Recorder<'a> {
    pub fn new(
        folder: Folder,
        store: &'a RunStore,
        clock: &'a Clock,
        observer: &'a mut dyn Observer,
    ) -> anyhow::Result<Self> {
        let sources = folder.sources();
        let baselines = store.load_baselines(sources.started.run)?;
        let scale = sources.started.time_scale;
        let facts = Facts::new(&sources.started, &sources.scenarios, sources.journal.entries());
        let index = RunIndex::of(&sources.started, &sources.journal, baselines.salt);
        let mut recorder = Self { folder, facts, index, baselines, store, clock, scale, observer };
        recorder.remember()?;
        Ok(recorder)
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn run(&self) -> RunId {
        self.folder.sources().started.run
    }

    /// When the watch of a channel began, by Google's clock.
    pub fn began(&self, channel: Channel) -> Option<Timestamp> {
        self.facts.position(channel).map(|it| it.began.plus(self.index.skew.unwrap_or_default()))
    }

    /// How far a channel has been read, or the present if it has no starting point yet.
    pub fn last_look(&self, channel: Channel) -> Timestamp {
        self.facts.position(channel).map_or(self.now(), |it| it.through)
    }

    pub fn record(&mut self, record: Record) -> anyhow::Result<()> {
        let entry = self.folder.append(self.clock.now(), record)?;
        self.facts.add(entry);
        self.index.add(entry);
        self.observer.recorded(&entry.record);
        match &entry.record {
            Record::Trouble { channel, cause, .. } => self.observer.trouble(*channel, cause),
            Record::Mail(_) | Record::Exposed(_) => {
                self.facts.leak_at(entry.id).into_iter().for_each(|kind| self.observer.leak(kind));
            }
            _ => {}
        }
        Ok(())
    }

    /// Records something that the operator may be asked about, and keeps what they need to answer.
    pub fn record_item(&mut self, record: Record, details: ItemDetails) -> anyhow::Result<()> {
        self.record(record)?;
        let entry = self.folder.sources().journal.entries().last();
        entry.map_or(Ok(()), |entry| self.store.keep_details(self.run(), entry, details))
    }

    /// Stores the memory. Journal what was seen first: a crash in between then repeats it, and loses nothing.
    pub fn remember(&mut self) -> anyhow::Result<()> {
        self.index.addresses.aliases = self.baselines.aliases.clone().unwrap_or_default();
        self.index.may_forward_to_canary = self.baselines.may_forward_to_canary();
        self.store.save_baselines(self.run(), &self.baselines)
    }
}
