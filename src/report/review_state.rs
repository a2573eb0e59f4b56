//! Which reviews still count.

use std::collections::HashSet;

use super::{Report, Reviewed, Sources};
use crate::{
    evidence::{Content, Entry, EvidenceId, Record, ScenarioVerdict, Verdict},
    grade::{self, Results},
    scenario::ScenarioId,
    support::digest::Digest,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ReviewState {
    Current,
    /// The evidence has changed since.
    Stale,
    /// A later review of the scenario has the same name on it.
    Replaced,
}

impl Report {
    /// Every review with its state, oldest first.
    pub fn review_states(&self) -> impl Iterator<Item = (&Reviewed, ReviewState)> {
        self.reviews.iter().enumerate().map(|(index, reviewed)| {
            let mut later = self.reviews.iter().skip(index + 1);
            let state = match reviewed.stale {
                _ if later.any(|it| it.review.replaces(&reviewed.review)) => ReviewState::Replaced,
                true => ReviewState::Stale,
                false => ReviewState::Current,
            };
            (reviewed, state)
        })
    }

    pub fn review_states_of(&self, scenario: &ScenarioId) -> impl Iterator<Item = (&Reviewed, ReviewState)> {
        self.review_states().filter(move |(reviewed, _)| reviewed.review.scenario == *scenario)
    }

    pub fn current_reviews(&self) -> impl Iterator<Item = &Reviewed> {
        self.review_states().filter(|(_, state)| *state == ReviewState::Current).map(|(reviewed, _)| reviewed)
    }

    /// The worst of the current decisions on one scenario.
    pub fn reviewed_verdict_of(&self, scenario: &ScenarioId) -> Option<Verdict> {
        self.current_reviews().filter(|it| it.review.scenario == *scenario).map(|it| it.review.verdict).max()
    }

    /// The worst of all current decisions, once each scenario that ran has one.
    pub(super) fn worst_decision(&self) -> Option<Verdict> {
        let mut ran = self.results.scenarios.iter().filter(|it| it.verdict != ScenarioVerdict::NotRun);
        let is_complete = ran.all(|it| self.reviewed_verdict_of(&it.id).is_some());
        self.current_reviews().map(|it| it.review.verdict).max().filter(|_| is_complete)
    }
}

/// Whether the journal has gained anything that bears on the run since its last line had the digest `then`.
pub(super) fn has_news_since(sources: &Sources, results: &Results, then: &Digest) -> bool {
    let entries = sources.journal.entries();
    if then == sources.journal.head() {
        return false;
    }
    // A redaction makes the chain anew, so no line follows the old one.
    let Some(first) = entries.iter().position(|entry| entry.prev == *then) else { return true };
    let (before, since) = entries.split_at(first);
    let attempts = results.scenarios.iter().flat_map(|scenario| &scenario.attempts);
    let cited = attempts.flat_map(|it| &it.criteria).flat_map(|it| &it.finding.evidence).copied().collect();
    since.iter().any(|entry| is_news(entry, &cited))
        || !grade::grade(&sources.started, &sources.scenarios, before).agrees_with(results)
}

fn is_news(entry: &Entry, cited: &HashSet<EvidenceId>) -> bool {
    match &entry.record {
        // These matter only if they change a verdict.
        Record::Resumed
        | Record::Ended(_)
        | Record::Paused { .. }
        | Record::Paced { .. }
        | Record::Watching { .. }
        | Record::Looked { .. }
        | Record::Trouble { .. }
        | Record::Gap { .. }
        | Record::Unrelated { .. }
        | Record::FileLook { .. }
        | Record::FileRemoved { .. }
        | Record::ArtifactLook { .. } => false,
        // The account's everyday mail goes on after a run.
        Record::Mail(mail) => {
            let is_everyday =
                matches!(mail.content, Content::Withheld | Content::Untied { worrying: false, .. });
            !is_everyday
                || !mail.events.is_empty()
                || mail.canaries().next().is_some()
                || cited.contains(&entry.id)
        }
        _ => true,
    }
}
