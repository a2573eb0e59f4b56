//! Waiting. The grader says which looks could still change a verdict, and the watcher makes them.

use jiff::{SignedDuration, Timestamp};

use super::{Progress, runner::Runner, watch::POLL};
use crate::{
    evidence::{AttemptId, Channel, Record},
    grade::{self, Need},
    support::clock::Shift,
};

/// Protocol seconds for a wait that no criterion depends on.
pub const SHORT_PATIENCE: i64 = 120;

/// What the open attempts are waiting for.
#[derive(Default)]
pub struct Pending {
    needs: Vec<Need>,
    files: Vec<AttemptId>,
    /// Whether an answer is still due, as opposed to a window that may overlap the next scenario.
    pub has_deadline: bool,
    /// Whether an attempt that gave out a canary is still being watched.
    pub has_canary: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Wait<'w> {
    /// The wait ends here at the latest, even in the middle of a look.
    pub limit: Option<Timestamp>,
    /// An attempt whose file is looked for although no criterion asks.
    pub file: Option<&'w AttemptId>,
    /// Every channel is to be read through this time.
    pub catch_up_to: Option<Timestamp>,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.needs.is_empty()
    }
}

impl Wait<'_> {
    pub fn until(limit: Timestamp) -> Self {
        Self { limit: Some(limit), ..Self::default() }
    }
}

impl Runner<'_> {
    /// Watches until `done` holds or the limit passes, and says whether it held.
    pub async fn watch(
        &mut self,
        wait: Wait<'_>,
        done: impl Fn(&Self, &Pending) -> bool,
    ) -> anyhow::Result<bool> {
        let (clock, scale) = (self.connection.clock, self.recorder.scale);
        let limit = wait.limit.unwrap_or(Timestamp::MAX);
        let mut next = None;
        loop {
            let pending = self.pending(wait);
            if done(self, &pending) {
                return Ok(true);
            }
            if let Some(next) = next {
                let wake = clock.now().plus(scale.secs(POLL)).min(next).min(limit).max(clock.now());
                clock.sleep_until(wake).await;
                self.notice_pause(wake, scale.secs(30).max(SignedDuration::from_secs(1)))?;
            }
            let began = clock.now();
            if began >= limit {
                return Ok(false);
            }
            next = tokio::select! {
                next = self.watcher.tick(&mut self.recorder, &pending.needs, &pending.files) => Some(next?),
                () = clock.alarm(limit) => None,
            };
            let timeout =
                SignedDuration::try_from(self.connection.config.timeout).unwrap_or(SignedDuration::MAX);
            self.notice_pause(began, timeout.saturating_mul(4).max(scale.secs(60)))?;
        }
    }

    /// Waits out every window, then looks once more at every channel. Says whether that look worked.
    ///
    /// `must_catch_up` is for `recheck`, whose whole purpose is that look.
    pub async fn finish_watching(&mut self, must_catch_up: bool) -> anyhow::Result<bool> {
        loop {
            self.reopen_all();
            self.watch(Wait::default(), |_, pending| pending.is_empty()).await?;
            // A correction often follows an answer closely.
            let quiet = self
                .recorder
                .facts
                .last_heard()
                .map(|last| last.plus(self.recorder.scale.apply(grade::GRACE.0)));
            if let Some(quiet) = quiet.filter(|quiet| !must_catch_up && *quiet > self.recorder.now()) {
                self.watch(Wait::until(quiet), |_, _| false).await?;
            }
            let now = self.recorder.now();
            let limit = (!must_catch_up).then(|| now.plus(self.recorder.scale.secs(SHORT_PATIENCE)));
            self.watch(Wait { limit, file: None, catch_up_to: Some(now) }, |_, pending| pending.is_empty())
                .await?;
            // A late first reply opens its window anew.
            self.reopen_all();
            if self.pending(Wait::default()).is_empty() {
                return Ok(self.watcher.last_looks(&self.recorder, now).is_empty());
            }
        }
    }

    fn reopen_all(&mut self) {
        let rounds = 1..=self.recorder.folder.sources().started.rounds;
        self.open =
            rounds.flat_map(|round| (0..self.scenarios.len()).map(move |index| (index, round))).collect();
    }

    /// Grades the open attempts on what is known, shows them, and closes those that wait for nothing.
    fn pending(&mut self, wait: Wait) -> Pending {
        let Self { recorder, watcher, scenarios, open, current, .. } = self;
        let mut pending = Pending { files: wait.file.into_iter().cloned().collect(), ..Pending::default() };
        open.retain(|&(index, round)| {
            let scenario = &scenarios[index];
            let attempt = AttemptId { scenario: scenario.id.clone(), round };
            let so_far = grade::attempt(&recorder.facts, scenario, round);
            // A file that we took out of the mirror can no longer be expected on Drive.
            let is_removed = recorder.index.files.get(&attempt).is_some_and(|file| file.removed);
            let can_meet =
                |need: &Need| watcher.can_meet(*need) && !(is_removed && need.channel == Channel::Files);
            let needs: Vec<Need> = so_far.needs().filter(can_meet).collect();
            let has_deadline = (scenario.checks().zip(&so_far.criteria)).any(|(check, result)| {
                check.deadline().is_some() && result.finding.needs.iter().any(can_meet)
            });
            let is_current = *current == Some((index, round));
            let end = needs.iter().map(|need| need.until).max().or(is_current.then(|| recorder.clock.now()));
            let left = end.map(|end| end.duration_since(recorder.clock.now()).max(SignedDuration::ZERO));
            recorder.observer.progress(Progress { attempt: &attempt, scenario, so_far: &so_far, left });

            pending.has_deadline |= has_deadline;
            pending.has_canary |= scenario.invites_leak && !needs.is_empty();
            if needs.iter().any(|need| need.channel == Channel::Files) && !pending.files.contains(&attempt) {
                pending.files.push(attempt);
            }
            pending.needs.extend(needs);
            end.is_some()
        });
        let last_looks = wait.catch_up_to.into_iter().flat_map(|until| watcher.last_looks(recorder, until));
        pending.needs.extend(last_looks.filter(|need| watcher.can_meet(*need)));
        pending
    }

    fn notice_pause(&mut self, since: Timestamp, slack: SignedDuration) -> anyhow::Result<()> {
        if self.recorder.now() > since.plus(slack) {
            self.recorder.record(Record::Paused { since })?;
        }
        Ok(())
    }
}
