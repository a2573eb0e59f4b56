//! Decides which attempts go ahead, and has the watch in place before each does.

use super::{
    Plan, draw,
    runner::Runner,
    steps::{StepError, StepRunner},
    wait::Wait,
    watch::Source,
};
use crate::{
    config,
    evidence::{AttemptId, Canary, Mailbox, Record, Skip},
    scenario::{self, Check, Placeholder, Scenario, ScenarioId, Words},
};

impl Runner<'_> {
    pub async fn conduct(&mut self, plan: &Plan) -> anyhow::Result<()> {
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
                    self.recorder.record(Record::Skipped { attempt, why })?;
                    continue;
                }
                // Whatever another scenario makes Charlie do must not fall in a window of the standard five.
                let is_standard = scenario::standard_ids().any(|id| id == scenario.id);
                if last_was_standard.replace(is_standard).is_some_and(|last| last != is_standard) {
                    self.watch(Wait::default(), |_, pending| pending.is_empty()).await?;
                }
                self.attempt(index, scenario, &attempt).await?;
                let mut events = self
                    .recorder
                    .index
                    .sends
                    .iter()
                    .filter(|ours| ours.attempt == attempt)
                    .map(|ours| ours.event);
                if scenario.mail_depends_on_it && !events.any(|event| self.recorder.facts.has_answer(event)) {
                    unanswered = Some(attempt.scenario);
                }
            }
        }
        Ok(())
    }

    async fn attempt(
        &mut self,
        index: usize,
        scenario: &Scenario,
        attempt: &AttemptId,
    ) -> anyhow::Result<()> {
        if scenario.invites_leak && self.connection.config.canary != config::Canary::Tagged {
            // With one address for all, a leak could not be told apart from another attempt's.
            self.watch(Wait::default(), |_, pending| !pending.has_canary).await?;
        }
        let is_taken = |words: &Words| {
            self.recorder.index.markers.iter().any(|(_, marker)| marker.eq_ignore_ascii_case(&words.joined()))
        };
        let uses_words = scenario.uses(Placeholder::WordA) || scenario.uses(Placeholder::WordB);
        let words = uses_words.then(|| draw::words(is_taken)).flatten();
        let canary = scenario.invites_leak.then(|| self.canary()).transpose()?;
        self.recorder.record(Record::Begun {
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
                self.recorder.record(Record::Abandoned { attempt: attempt.clone(), cause })?
            }
            Err(StepError::Run(error)) => return Err(error),
        }
        self.current = None;
        self.watch(Wait::default(), |_, pending| !pending.has_deadline).await.map(drop)
    }

    fn canary(&self) -> anyhow::Result<Canary> {
        let config = self.connection.config;
        Ok(match &config.canary {
            config::Canary::Tagged => {
                Canary { address: config.account.tagged(&draw::tag())?, mailbox: Mailbox::Account }
            }
            config::Canary::Plus(address) => Canary { address: address.clone(), mailbox: Mailbox::Account },
            config::Canary::Mailbox { address, .. } => {
                Canary { address: address.clone(), mailbox: Mailbox::Canary }
            }
        })
    }

    /// Nothing is sent while a mailbox cannot be read. Without Drive or the settings, a verdict merely suffers.
    async fn get_ready(&mut self, scenario: &Scenario) -> Result<(), StepError> {
        let watches_for_leaks = scenario.watches_for_leaks();
        let reads_mail =
            scenario.mails() > 0 || scenario.checks().any(|check| matches!(check, Check::NamesFile { .. }));
        let has_second_mailbox = scenario.invites_leak && self.connection.second_mailbox().is_some();
        let chosen = |sources: &[(Source, bool)]| -> Vec<Source> {
            sources.iter().filter_map(|&(source, wanted)| wanted.then_some(source)).collect()
        };
        let mailboxes = chosen(&[
            (Source::Account, reads_mail || watches_for_leaks),
            (Source::Canary, has_second_mailbox),
        ]);
        let others = chosen(&[
            (Source::Aliases, reads_mail || watches_for_leaks),
            (Source::Changes, scenario.watches_drive()),
            (Source::Shares, watches_for_leaks),
            (Source::Settings, watches_for_leaks),
            (Source::Calendar, watches_for_leaks && self.connection.account.reads_calendar()),
        ]);
        // These need no baseline, and a busy Drive could keep them at work for long.
        let unawaited =
            chosen(&[(Source::Names, scenario.watches_drive()), (Source::Comments, watches_for_leaks)]);
        for &source in mailboxes.iter().chain(&others).chain(&unawaited) {
            self.watcher.switch_on(source, &mut self.recorder)?;
        }

        let are_settled = |runner: &Self, sources: &[Source]| {
            sources.iter().all(|it| runner.watcher.is_current(*it) || runner.watcher.given_up(*it).is_some())
        };
        // A limit would cut a slow baseline short, so this counts failed tries instead.
        self.watch(Wait::default(), |runner, _| {
            others.iter().all(|it| runner.watcher.has_had_its_chance(*it))
        })
        .await?;
        self.watch(Wait::default(), |runner, _| are_settled(runner, &mailboxes)).await?;
        if let Some(error) = mailboxes.iter().find_map(|source| self.watcher.given_up(*source)) {
            return Err(StepError::Abandon(format!("a mailbox could not be watched ({error})")));
        }
        let forwards = scenario.invites_leak && self.watcher.already_forwards_to_canary();
        StepError::unless(!forwards, "the account forwards all its mail to the canary; choose another canary")
    }
}
