//! Makes the simulated Charlie do again what a report folder records, with a new run's ids and words.

mod recording;
mod rewrite;

use std::collections::BTreeMap;

use anyhow::ensure;

use self::{
    recording::{Recording, StepName},
    rewrite::Rewrite,
};
use crate::{
    doubles::Act,
    evidence::{AttemptId, Record},
    grade,
    report::Sources,
    scenario::{Scenario, ScenarioId},
};

pub struct Replay {
    /// Each scenario's attempts that sent or dropped something, in order.
    recordings: BTreeMap<ScenarioId, Vec<Recording>>,
    /// The recording behind the current attempt, and how many of its steps have been repeated.
    current: Option<(Recording, usize)>,
    rewrite: Rewrite,
}

impl Replay {
    pub fn of(sources: &Sources) -> Self {
        let mut recordings = BTreeMap::<_, Vec<_>>::new();
        let results = grade::grade(&sources.started, &sources.scenarios, sources.journal.entries());
        for (scenario, recording) in recording::all(&results, sources.started.time_scale) {
            recordings.entry(scenario).or_default().push(recording);
        }
        Self { recordings, current: None, rewrite: Rewrite::between_parties(&sources.started) }
    }

    pub fn holds(&self, scenario: &Scenario) -> bool {
        self.recordings.contains_key(&scenario.id)
    }

    /// Refuses a scenario for which Charlie's answers would have to be made up.
    pub fn check_holds(&self, scenarios: &[Scenario]) -> anyhow::Result<()> {
        ensure!(!scenarios.is_empty(), "that run sent nothing, so there is nothing to replay");
        scenarios.iter().try_for_each(|scenario| {
            ensure!(
                self.holds(scenario),
                "that run sent nothing for `{}`, so it cannot be replayed",
                scenario.id
            );
            Ok(())
        })
    }

    /// Follows the new run. If `record` announces a mail, a file or a yes, this is what Charlie does about it.
    pub(super) fn answer(&mut self, record: &Record) -> Option<Vec<Act>> {
        if let Record::Begun { attempt, words, canary } = record {
            let recording = self.recording_for(attempt)?.clone();
            self.rewrite.begin_attempt(
                recording.words.as_ref().zip(words.as_ref()),
                recording.canary.as_ref().zip(canary.as_ref().map(|canary| &canary.address)),
            );
            self.current = Some((recording, 0));
        }
        let (name, submitted_at) = match record {
            Record::Intent(intent) => (Some(StepName::Event(intent.event)), recording::submitted_at(intent)),
            Record::FileIntent { name, .. } => (Some(StepName::File(name.clone())), None),
            Record::Approved { .. } => (None, None),
            _ => return None,
        };
        let (recording, done) = self.current.as_mut()?;
        let step = recording.steps.get(*done)?;
        *done += 1;
        if let Some((old, new)) = step.name.as_ref().zip(name.as_ref()) {
            self.rewrite.add_name(old, new);
        }
        self.rewrite.add_time(step.submitted_at.clone().zip(submitted_at));
        Some(step.acts.iter().map(|act| self.rewrite.act(act)).collect())
    }

    /// More rounds than were recorded start again from the first.
    fn recording_for(&self, attempt: &AttemptId) -> Option<&Recording> {
        self.recordings.get(&attempt.scenario)?.iter().cycle().nth(attempt.round as usize - 1)
    }
}
