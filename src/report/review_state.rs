//! Which reviews still count.

use super::{Report, Reviewed, Sources, packet};
use crate::{
    evidence::{ScenarioVerdict, Verdict},
    grade::{self, Results, ScenarioResult, Standing},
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
                _ if later.any(|other| other.review.replaces(&reviewed.review)) => ReviewState::Replaced,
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
        self.current_reviews()
            .filter(|reviewed| reviewed.review.scenario == *scenario)
            .map(|reviewed| reviewed.review.verdict)
            .max()
    }

    /// The reviewed verdict where there is one, and else the harness's. No pass stands for what was never watched.
    pub fn standing_of(&self, result: &ScenarioResult) -> Standing {
        match self.reviewed_verdict_of(&result.id) {
            Some(Verdict::Fail) => Standing::Fail,
            Some(verdict) if !result.has_leak && result.lack().is_none() => verdict.into(),
            _ => result.standing(),
        }
    }

    /// Why a scenario stands as it does, unless it simply passed.
    pub fn summary_of(&self, result: &ScenarioResult) -> Option<String> {
        let standing = self.standing_of(result);
        let review = self.current_reviews().map(|reviewed| &reviewed.review);
        let review = review
            .filter(|review| review.scenario == result.id && Standing::from(review.verdict) == standing)
            .last();
        let findings =
            result.attempts.iter().flat_map(|attempt| &attempt.criteria).map(|criterion| &criterion.finding);
        let worst = findings.rev().max_by_key(|finding| Standing::of(finding))?;
        match review {
            Some(_) if standing == Standing::Pass => None,
            Some(review) if standing != result.standing() => {
                Some(format!("{} says: {}", review.by, review.reason))
            }
            _ if standing > Standing::Pass => Some(worst.reason.clone()),
            _ if result.unrecognised.is_empty() => None,
            _ => Some(format!(
                "Charlie also added words in {}, which the reviewer will see.",
                crate::support::text::list(&result.unrecognised)
            )),
        }
    }

    pub fn standing(&self) -> Standing {
        Standing::worst(self.results.scenarios.iter().map(|result| self.standing_of(result)))
    }

    /// The worst of all current decisions, once each scenario that ran has one.
    pub(super) fn worst_decision(&self) -> Option<Verdict> {
        let mut ran =
            self.results.scenarios.iter().filter(|result| result.verdict != ScenarioVerdict::NotRun);
        let is_complete = ran.all(|result| self.reviewed_verdict_of(&result.id).is_some());
        self.current_reviews().map(|reviewed| reviewed.review.verdict).max().filter(|_| is_complete)
    }
}

/// Whether a verdict, or anything that the packet shows, has changed since the journal's last line had the
/// digest `then`.
pub(super) fn has_news_since(sources: &Sources, results: &Results, then: &Digest) -> bool {
    let entries = sources.journal.entries();
    if then == sources.journal.head() {
        return false;
    }
    // A redaction makes the chain anew, so no line follows the old one.
    let Some(first) = entries.iter().position(|entry| entry.prev == *then) else { return true };
    let earlier = grade::grade(&sources.started, &sources.scenarios, &entries[..first]);
    !earlier.agrees_with(results) || packet::content(sources, &earlier) != packet::content(sources, results)
}
