//! The one way into the journal. Whatever is recorded also reaches the grader and the operator.

use futures_util::future::LocalBoxFuture;
use jiff::{SignedDuration, Timestamp};

use super::{
    ItemDetails, RunStore,
    baselines::Baselines,
    intake::{self, Intake, RunIndex, Sighting},
};
use crate::{
    evidence::{AttemptId, Channel, Content, Party, Record, RunId},
    google::Message,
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
    /// Resolves when the operator is about to say yes to Charlie, or to false if they cannot be asked.
    fn ask_to_approve(&mut self) -> LocalBoxFuture<'static, bool> {
        Box::pin(std::future::ready(false))
    }
    /// The record of what the run has cost, which only the doubles can count.
    fn quota(&self) -> Option<Record> {
        None
    }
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
    /// The last time at which the harness is known to have been running.
    awake: Timestamp,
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
        let mut recorder =
            Self { folder, facts, index, baselines, store, clock, scale, observer, awake: clock.now() };
        recorder.save_baselines()?;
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
        self.facts
            .position(channel)
            .map(|position| position.began.plus(self.facts.skew().unwrap_or_default()))
    }

    /// How far a channel has been read, or the present if it has no starting point yet.
    pub fn last_look(&self, channel: Channel) -> Timestamp {
        self.facts.position(channel).map_or(self.now(), |position| position.through)
    }

    /// Journals a pause if this has not been called for long, as after a laptop's sleep.
    pub fn note_awake(&mut self) -> anyhow::Result<()> {
        let now = self.now();
        let since =
            std::mem::replace(&mut self.awake, now).plus(self.scale.secs(Channel::History.interval()));
        match now > since.plus(self.scale.secs(30).max(SignedDuration::from_secs(1))) {
            true => self.record(Record::Paused { since }),
            false => Ok(()),
        }
    }

    pub fn record(&mut self, record: Record) -> anyhow::Result<()> {
        self.note_awake()?;
        let entry = self.folder.append(self.clock.now(), record)?;
        self.facts.add(entry);
        self.index.add(entry);
        self.observer.recorded(&entry.record);
        match &entry.record {
            Record::Trouble { channel, cause, .. } => self.observer.trouble(*channel, cause),
            Record::Mail(_) | Record::Exposed(_) => {
                if let Some(kind) = self.facts.leak_at(entry.id) {
                    self.observer.leak(kind);
                    // A leak may be undone before anyone looks again, so its record must outlive a crash.
                    return self.folder.stop_staging();
                }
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

    /// Journals a message if it concerns the run, and returns whether it does.
    pub fn record_mail(&mut self, message: &Message, mut sighting: Sighting) -> anyhow::Result<bool> {
        sighting.may_be_old |=
            self.baselines.scheduled_to_canary.contains(&self.index.subject_pseudonym(message));
        let Some(mail) = Intake::new(&self.index, message, sighting).admit(&self.facts) else {
            return Ok(false);
        };
        let reaches_canary = mail.canaries().next().is_some() && !mail.forwarded;
        match mail.content {
            Content::SentCopy(send) => self.index.note_message_id(send, intake::message_id(message)),
            Content::Withheld => {
                self.index.leaked.extend(intake::message_id(message).filter(|_| reaches_canary))
            }
            _ => self.store.keep_mail(self.run(), &mail.id, &message.raw)?,
        }
        // Not even the subject of a leak is kept.
        let is_leak =
            reaches_canary && !mail.is_uncertain && matches!(mail.from, Party::Account | Party::Charlie);
        let details = if is_leak { ItemDetails::default() } else { ItemDetails::of_mail(message) };
        self.record_item(Record::Mail(Box::new(mail)), details).map(|()| true)
    }

    /// Journal what was seen before calling this: a crash in between then repeats it, and loses nothing.
    pub fn save_baselines(&mut self) -> anyhow::Result<()> {
        self.index.addresses.aliases = self.baselines.aliases.clone().unwrap_or_default();
        self.index.may_forward_to_canary = self.baselines.may_forward_to_canary();
        match self.folder.is_staging() {
            // They must not get ahead of the journal, so they are saved when that is.
            true => Ok(()),
            false => self.store.save_baselines(self.run(), &self.baselines),
        }
    }
}
