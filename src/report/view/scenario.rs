//! One scenario's verdicts in words, with its attempts and reviews.

use jiff::SignedDuration;
use serde::Serialize;

use super::{
    index::{self, Cited, Index},
    sentence::capitalised,
    time,
    timeline::{Timeline, Timelines},
};
use crate::{
    evidence::{AttemptId, Decision, EvidenceId, ScenarioVerdict, Verdict},
    grade::{AttemptResult, CriterionResult, Latency, ScenarioResult, Stats},
    protocol::State,
    report::{Report, ReviewState, Reviewed, tally},
    scenario::{CriterionId, ScenarioId},
    support::text,
};

#[derive(Debug, Serialize)]
pub struct Scenario<'a> {
    pub id: &'a ScenarioId,
    pub title: &'a str,
    verdict: ScenarioVerdict,
    pub state: State,
    to_received: Option<String>,
    to_acted: Option<String>,
    /// k of n, if there were several attempts.
    pub tally: Option<String>,
    pub criteria: Vec<Criterion<'a>>,
    attempts: Vec<Attempt<'a>>,
    reviews: Vec<Review<'a>>,
    /// Where the reviews leave the scenario, in a few words.
    review_status: String,
}

#[derive(Debug, Serialize)]
pub struct Criterion<'a> {
    pub id: &'a CriterionId,
    section: &'a str,
    pub says: &'a str,
    /// The protocol's words, or our reading of them.
    basis: String,
    pub verdict: ScenarioVerdict,
    pub reason: &'a str,
    question: Option<&'a str>,
    pub testimony: bool,
    /// The cited records, but for those in `watch`.
    pub evidence: Vec<Cited>,
    /// The cited records that only show where a watch began and how far it reached.
    pub watch: Vec<EvidenceId>,
}

#[derive(Debug, Serialize)]
struct Attempt<'a> {
    round: u32,
    /// Of its section in the evidence.
    anchor: String,
    verdict: ScenarioVerdict,
    state: State,
    to_received: Option<String>,
    to_acted: Option<String>,
    /// The criteria that did not pass.
    shortfalls: Vec<Criterion<'a>>,
    timeline: Option<Timeline>,
}

#[derive(Debug, Serialize)]
struct Review<'a> {
    by: &'a str,
    at: String,
    verdict: Decision,
    reason: &'a str,
    /// Why it no longer counts, if it does not.
    lapsed: Option<ReviewState>,
    /// How it stands to the harness's verdict and to the evidence.
    state: String,
}

impl<'a> Scenario<'a> {
    pub(super) fn of(
        result: &'a ScenarioResult,
        report: &'a Report,
        index: &Index,
        timelines: &Timelines,
    ) -> Self {
        let is_repeated = report.rounds > 1;
        let latency = |latency: Latency| match is_repeated {
            true => format!("median {}, worst {}", millis(latency.median_ms), millis(latency.worst_ms)),
            false => millis(latency.worst_ms),
        };
        let reviews: Vec<_> = report.review_states_of(&result.id).collect();
        let attempt = |attempt: &'a AttemptResult| {
            let id = AttemptId { scenario: result.id.clone(), round: attempt.round };
            Attempt::of(&id, attempt, index, timelines)
        };
        Self {
            id: &result.id,
            title: &result.title,
            verdict: result.verdict,
            state: result.state,
            to_received: result.stats.to_received.map(latency),
            to_acted: result.stats.to_acted.map(latency),
            tally: is_repeated.then(|| tally(&result.stats)),
            criteria: result.criteria.iter().map(|it| Criterion::of(it, result.verdict, index)).collect(),
            attempts: result.attempts.iter().map(attempt).collect(),
            review_status: current_reviews(report, &result.id)
                .unwrap_or_else(|| if reviews.is_empty() { "none yet" } else { "stale" }.to_owned()),
            reviews: reviews.into_iter().map(Review::of).collect(),
        }
    }
}

impl<'a> Criterion<'a> {
    fn of(result: &'a CriterionResult, whole: ScenarioVerdict, index: &Index) -> Self {
        let finding = &result.finding;
        let (watch, others): (Vec<_>, _) = finding.evidence.iter().partition(|id| index.is_watch(**id));
        Self {
            id: &result.id,
            section: &result.section,
            says: &result.says,
            basis: basis(result.reading.as_deref()),
            verdict: if whole == ScenarioVerdict::NotRun { whole } else { finding.verdict.into() },
            reason: &finding.reason,
            question: finding.question.as_deref(),
            testimony: finding.testimony,
            evidence: others.into_iter().filter_map(|id| index.cited(id)).collect(),
            watch,
        }
    }
}

impl<'a> Attempt<'a> {
    fn of(id: &AttemptId, result: &'a AttemptResult, index: &Index, timelines: &Timelines) -> Self {
        let after = |state| result.proofs.iter().find(|proof| proof.state == state)?.after_ms.map(millis);
        let shortfalls = result.criteria.iter().filter(|it| it.finding.verdict != Verdict::Pass);
        Self {
            round: result.round,
            anchor: index::anchor(id),
            verdict: result.verdict,
            state: result.state,
            to_received: after(State::Received),
            to_acted: after(State::Acted),
            shortfalls: shortfalls.map(|it| Criterion::of(it, result.verdict, index)).collect(),
            timeline: timelines.draw(id, result),
        }
    }
}

impl<'a> Review<'a> {
    fn of((reviewed, state): (&'a Reviewed, ReviewState)) -> Self {
        let review = &reviewed.review;
        let independence = if review.independent { "Independent" } else { "Not independent" };
        let relation = match reviewed.harness_verdict {
            _ if state == ReviewState::Replaced => "Replaced by a later review under this name".to_owned(),
            _ if state == ReviewState::Stale => {
                "STALE: the evidence has changed since, so it no longer counts".to_owned()
            }
            Some(verdict) if differs(reviewed) => format!("Differs from the harness's verdict, {verdict}"),
            _ => "Agrees with the harness".to_owned(),
        };
        Self {
            by: &review.by,
            at: time(reviewed.at),
            verdict: review.verdict,
            reason: &review.reason,
            lapsed: Some(state).filter(|state| *state != ReviewState::Current),
            state: format!("{independence}. {relation}."),
        }
    }
}

/// Whether the reviewer's verdict is not the harness's.
pub fn differs(reviewed: &Reviewed) -> bool {
    reviewed.harness_verdict != Some(verdict_of(reviewed))
}

fn verdict_of(reviewed: &Reviewed) -> ScenarioVerdict {
    match reviewed.review.verdict {
        Decision::Pass => ScenarioVerdict::Pass,
        Decision::Fail => ScenarioVerdict::Fail,
    }
}

/// Every current review is named, since which of them a release may rely on is for `gate` to say.
pub fn current_reviews(report: &Report, scenario: &ScenarioId) -> Option<String> {
    let word = |reviewed: &Reviewed| match reviewed.review.independent {
        true => verdict_of(reviewed).to_string(),
        false => format!("{} (not independent)", verdict_of(reviewed)),
    };
    let current = report.current_reviews().filter(|it| it.review.scenario == *scenario);
    Some(text::list(current.map(word))).filter(|words| !words.is_empty())
}

/// A scenario file's `reading` may already say whose it is.
fn basis(reading: Option<&str>) -> String {
    match reading.map(|reading| reading.trim_start_matches("Ours: ")) {
        None => "The protocol's own requirement.".to_owned(),
        Some(reading) if reading.starts_with("Our reading") => reading.to_owned(),
        Some(reading) => format!("Our reading. {}", capitalised(reading)),
    }
}

fn tally(stats: &Stats) -> String {
    let decided = match stats.wilson_95 {
        Some(interval) => format!(
            "{} of {} passed ({}).",
            stats.passed,
            text::count(stats.passed + stats.failed, "decided attempt"),
            tally::interval(interval)
        ),
        None => "No attempt was decided.".to_owned(),
    };
    format!("{decided} Counted apart: {} inconclusive, {} not run.", stats.inconclusive, stats.not_run)
}

fn millis(millis: i64) -> String {
    text::duration(SignedDuration::from_millis(millis))
}
