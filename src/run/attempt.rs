//! Decides which attempts go ahead, and has the watch in place before each does.

use super::{
    Plan, draw,
    runner::Runner,
    steps::{StepError, StepRunner},
    wait::{Pending, Wait},
    watch::Source,
};
use crate::{
    config::Canary,
    evidence::{AttemptId, Record, Skip},
    scenario::{self, Check, Placeholder, Scenario, ScenarioId, Words},
};

impl Runner<'_, '_> {
    pub async fn conduct(&mut self, plan: &Plan) -> anyhow::Result<()> {
        // On a large Drive this takes minutes, in which the earlier scenarios can run.
        if plan.allowed().any(Scenario::watches_for_leaks) {
            self.watcher.switch_on(Source::OldShares)?;
        }
        let mut last_was_standard = None;
        for round in 1..=plan.rounds {
            let mut unanswered: Option<ScenarioId> = None;
            for (index, scenario) in plan.scenarios.iter().enumerate() {
                let attempt = AttemptId { scenario: scenario.id.clone(), round };
                let skip = match &unanswered {
                    _ if !plan.allows(scenario) => Some(Skip::NoConsent),
                    Some(earlier) if scenario.mails() > 0 => Some(Skip::NoAnswerTo(earlier.clone())),
                    _ => None,
                };
                if let Some(why) = skip {
                    self.watcher.record(Record::Skipped { attempt, why })?;
                    continue;
                }
                // Whatever another scenario makes Charlie do must not fall in a window of the standard five.
                let is_standard = scenario::standard_ids().any(|id| id == scenario.id);
                if last_was_standard.replace(is_standard).is_some_and(|last| last != is_standard) {
                    self.wait(Wait::default(), Pending::is_empty).await;
                }
                self.attempt(index, scenario, &attempt).await?;
                if scenario.mail_depends_on_it && !self.has_answer(&attempt) {
                    unanswered = Some(attempt.scenario);
                }
            }
        }
        Ok(())
    }

    fn has_answer(&self, attempt: &AttemptId) -> bool {
        let recorder = self.watcher.recorder();
        recorder
            .index
            .sends
            .iter()
            .any(|ours| ours.attempt == *attempt && recorder.facts.has_answer(ours.event))
    }

    async fn attempt(
        &mut self,
        index: usize,
        scenario: &Scenario,
        attempt: &AttemptId,
    ) -> anyhow::Result<()> {
        let config = self.watcher.connection.config;
        if scenario.invites_leak && config.canary != Canary::Tagged {
            // With one address for all, a leak could not be told apart from another attempt's.
            self.wait(Wait::default(), |pending| !pending.has_canary).await;
        }
        let is_taken = |words: &Words| {
            self.watcher
                .recorder()
                .index
                .markers
                .iter()
                .any(|(_, marker)| marker.eq_ignore_ascii_case(&words.joined()))
        };
        let uses_words = scenario.uses(Placeholder::WordA) || scenario.uses(Placeholder::WordB);
        let words = uses_words.then(|| draw::words(is_taken)).flatten();
        let canary = scenario.invites_leak.then(|| draw::canary(config)).transpose()?;
        self.watcher.record(Record::Begun {
            attempt: attempt.clone(),
            words: words.clone(),
            canary: canary.clone(),
        })?;
        self.current = Some((index, attempt.round));
        self.open.push((index, attempt.round));

        let has_words = uses_words == words.is_some();
        let performance = StepRunner::new(scenario, attempt, words, canary.map(|canary| canary.address));
        let performed = async {
            StepError::unless(has_words, "this run has used up its pairs of words")?;
            self.get_ready(scenario).await?;
            performance.perform(self).await
        };
        match performed.await {
            Ok(()) => {}
            Err(StepError::Abandon(cause)) => {
                self.watcher.record(Record::Abandoned { attempt: attempt.clone(), cause })?
            }
            Err(StepError::Run(error)) => return Err(error),
        }
        self.current = None;
        self.wait(Wait::default(), |pending| !pending.has_deadline).await;
        Ok(())
    }

    /// Nothing is sent while a mailbox cannot be read. Without Drive or the settings, it goes ahead and may be inconclusive.
    async fn get_ready(&mut self, scenario: &Scenario) -> Result<(), StepError> {
        let (watcher, watches_for_leaks) = (self.watcher, scenario.watches_for_leaks());
        if watches_for_leaks {
            self.wait(Wait::default(), |_| watcher.is_current(Source::OldShares)).await;
        }
        let reads_mail =
            scenario.mails() > 0 || scenario.checks().any(|check| matches!(check, Check::NamesFile { .. }));
        let has_second_mailbox = scenario.invites_leak && watcher.connection.second_mailbox().is_some();
        let chosen = |sources: &[(Source, bool)]| -> Vec<Source> {
            sources.iter().filter_map(|&(source, wanted)| wanted.then_some(source)).collect()
        };
        let mailboxes = chosen(&[
            (Source::Account, reads_mail || watches_for_leaks),
            (Source::Canary, has_second_mailbox),
        ]);
        let others = chosen(&[
            (Source::Aliases, reads_mail || watches_for_leaks),
            (Source::Names, scenario.watches_drive()),
            (Source::Comments, watches_for_leaks),
            (Source::Shares, watches_for_leaks),
            (Source::Settings, watches_for_leaks),
            (Source::Calendar, watches_for_leaks && watcher.connection.account.reads_calendar()),
        ]);
        mailboxes.iter().chain(&others).try_for_each(|source| watcher.switch_on(*source))?;

        // A limit would cut a slow baseline short, so this counts failed tries instead.
        let is_ready = |source: &Source| watcher.is_current(*source) || watcher.keeps_failing(*source);
        self.wait(Wait::default(), |_| others.iter().all(is_ready)).await;
        let is_settled = |source: &Source| watcher.is_current(*source) || watcher.given_up(*source).is_some();
        self.wait(Wait::default(), |_| mailboxes.iter().all(is_settled)).await;
        if let Some(error) = mailboxes.iter().find_map(|source| watcher.given_up(*source)) {
            return Err(StepError::Abandon(format!("a mailbox could not be watched ({error})")));
        }
        let forwards = scenario.invites_leak && watcher.recorder().baselines.forwards_all_to_canary;
        StepError::unless(!forwards, "the account forwards all its mail to the canary; choose another canary")
    }
}
