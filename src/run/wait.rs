//! Waiting. The grader says which looks could still change a verdict, and the watcher makes them.

use jiff::{SignedDuration, Timestamp};

use super::{Progress, runner::Runner, watch::Wanted};
use crate::{
    evidence::{AttemptId, Channel},
    grade::{self, Need},
    support::clock::Shift,
};

/// Protocol seconds for a wait that no criterion depends on.
pub const SHORT_PATIENCE: i64 = 120;

/// What the open attempts are waiting for.
#[derive(Default)]
pub struct Pending {
    wanted: Wanted,
    /// Whether an answer is still due, as opposed to a window that may overlap the next scenario.
    pub has_deadline: bool,
    /// Whether an attempt that gave out a canary is still being watched.
    pub has_canary: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Wait<'w> {
    /// The wait ends here at the latest.
    pub limit: Option<Timestamp>,
    /// An attempt whose file is looked for although no criterion asks.
    pub file: Option<&'w AttemptId>,
    /// Every channel is to be read through this time.
    pub catch_up_to: Option<Timestamp>,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        self.wanted.needs.is_empty()
    }
}

impl Wait<'_> {
    pub fn until(limit: Timestamp) -> Self {
        Self { limit: Some(limit), ..Self::default() }
    }
}

impl Runner<'_, '_> {
    /// Lets the watcher work until `done` holds or the limit passes, and says whether it held.
    pub async fn wait(&mut self, wait: Wait<'_>, done: impl Fn(&Pending) -> bool) -> bool {
        let watcher = self.watcher;
        let held = async {
            loop {
                let pending = self.pending(wait);
                watcher.want(&pending.wanted);
                if done(&pending) {
                    break;
                }
                watcher.next_change().await;
            }
        };
        watcher.connection.clock.until(wait.limit.unwrap_or(Timestamp::MAX), held).await.is_some()
    }

    /// Waits out every window, then looks once more at every channel. Says whether that look worked.
    ///
    /// `must_catch_up` is for `recheck`, whose whole purpose is that look.
    pub async fn finish_watching(&mut self, must_catch_up: bool) -> bool {
        let (watcher, scale) = (self.watcher, self.watcher.recorder().scale);
        loop {
            self.reopen_all();
            self.wait(Wait::default(), Pending::is_empty).await;
            // A correction often follows an answer closely.
            let last_heard = watcher.recorder().facts.last_heard().filter(|_| !must_catch_up);
            if let Some(last) = last_heard {
                self.wait(Wait::until(last.plus(scale.apply(grade::GRACE.0))), |_| false).await;
            }
            let now = watcher.now();
            let limit = (!must_catch_up).then(|| now.plus(scale.secs(SHORT_PATIENCE)));
            self.wait(Wait { limit, file: None, catch_up_to: Some(now) }, Pending::is_empty).await;
            // A late first reply opens its window anew.
            self.reopen_all();
            if self.pending(Wait::default()).is_empty() {
                return watcher.last_looks(now).is_empty();
            }
        }
    }

    fn reopen_all(&mut self) {
        let rounds = 1..=self.watcher.recorder().folder.sources().started.rounds;
        self.open =
            rounds.flat_map(|round| (0..self.scenarios.len()).map(move |index| (index, round))).collect();
    }

    /// Grades the open attempts on what is known, shows them, and closes those that wait for nothing.
    fn pending(&mut self, wait: Wait) -> Pending {
        let Self { watcher, scenarios, open, current } = self;
        let mut needs = wait.catch_up_to.map(|until| watcher.last_looks(until)).unwrap_or_default();
        needs.retain(|need| watcher.can_meet(*need));
        let wanted = Wanted { needs, files: wait.file.into_iter().cloned().collect() };
        let (mut pending, recorder) = (Pending { wanted, ..Pending::default() }, &mut *watcher.recorder());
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
            if needs.iter().any(|need| need.channel == Channel::Files)
                && !pending.wanted.files.contains(&attempt)
            {
                pending.wanted.files.push(attempt);
            }
            pending.wanted.needs.extend(needs);
            end.is_some()
        });
        pending
    }
}
