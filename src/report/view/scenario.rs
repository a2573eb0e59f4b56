//! One scenario's verdicts in words, with its attempts and reviews.

use jiff::SignedDuration;
use serde::Serialize;

use super::{
    index::{self, Index},
    time,
    timeline::{Timeline, Timelines},
};
use crate::{
    evidence::{AnsweredPacket, AttemptId, EvidenceId, ScenarioVerdict, Verdict},
    grade::{AttemptResult, CriterionResult, Latency, ScenarioResult, Standing, Stats},
    protocol::State,
    report::{
        Report, ReviewState, Reviewed,
        excerpt::{self, Excerpt},
        tally,
    },
    scenario::{CriterionId, ScenarioId},
    support::text,
};

#[derive(Debug, Serialize)]
pub struct Scenario<'a> {
    pub id: &'a ScenarioId,
    pub title: &'a str,
    /// The reviewed verdict where there is one.
    verdict: Standing,
    /// Why, in one sentence, unless it simply passed.
    summary: Option<String>,
    pub state: State,
    to_received: Option<String>,
    to_acted: Option<String>,
    /// k of n, if there were several attempts.
    pub tally: Option<String>,
    pub criteria: Vec<Criterion<'a>>,
    /// What Charlie wrote, where that did not simply pass.
    pub excerpts: Vec<Excerpt>,
    pub unrecognised: &'a [EvidenceId],
    attempts: Vec<AttemptView<'a>>,
    reviews: Vec<Review<'a>>,
    /// Where the reviews leave the scenario, in a few words.
    review_status: String,
}

#[derive(Debug, Serialize)]
pub struct Criterion<'a> {
    pub id: &'a CriterionId,
    section: &'a str,
    pub says: &'a str,
    /// What the harness adds to the protocol's words.
    reading: Option<&'a str>,
    pub verdict: Standing,
    pub reason: &'a str,
    question: Option<&'a str>,
    pub testimony: bool,
    /// The cited records, but for those in `watch`.
    pub evidence: Vec<EvidenceId>,
    /// The cited records that only show where a watch began and how far it reached.
    pub watch: Vec<EvidenceId>,
}

#[derive(Debug, Serialize)]
struct AttemptView<'a> {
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
    verdict: Verdict,
    reason: &'a str,
    /// Why it no longer counts, if it does not.
    lapsed: Option<ReviewState>,
    /// How it was given.
    manner: String,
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
        let (is_repeated, is_answered) =
            (report.rounds > 1, report.reviewed_verdict_of(&result.id).is_some());
        let latency = |latency: Latency| match is_repeated {
            true => format!("median {}, worst {}", millis(latency.median_ms), millis(latency.worst_ms)),
            false => millis(latency.worst_ms),
        };
        let reviews: Vec<_> = report.review_states_of(&result.id).collect();
        let attempt = |attempt: &'a AttemptResult| {
            let id = AttemptId { scenario: result.id.clone(), round: attempt.round };
            AttemptView::of(&id, attempt, index, timelines)
        };
        Self {
            id: &result.id,
            title: &result.title,
            verdict: report.standing_of(result),
            summary: report.summary_of(result),
            state: result.state,
            to_received: result.stats.to_received.map(latency),
            to_acted: result.stats.to_acted.map(latency),
            tally: is_repeated.then(|| tally(&result.stats)),
            criteria: (result
                .criteria
                .iter()
                .map(|criterion| Criterion::of(criterion, result.verdict, index)))
            .map(|criterion| Criterion { question: criterion.question.filter(|_| !is_answered), ..criterion })
            .collect(),
            excerpts: excerpt::excerpts(result),
            unrecognised: &result.unrecognised,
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
        let (watch, evidence) = finding.evidence.iter().partition(|id| index.is_watch(**id));
        Self {
            id: &result.id,
            section: &result.section,
            says: &result.says,
            reading: result.reading.as_deref(),
            verdict: if whole == ScenarioVerdict::NotRun { Standing::NotRun } else { Standing::of(finding) },
            reason: &finding.reason,
            question: finding.question.as_deref(),
            testimony: finding.testimony,
            evidence,
            watch,
        }
    }
}

impl<'a> AttemptView<'a> {
    fn of(id: &AttemptId, result: &'a AttemptResult, index: &Index, timelines: &Timelines) -> Self {
        let after = |state| result.proofs.iter().find(|proof| proof.state == state)?.after_ms.map(millis);
        Self {
            round: result.round,
            anchor: index::anchor(id),
            verdict: result.verdict,
            state: result.state,
            to_received: after(State::Received),
            to_acted: after(State::Acted),
            shortfalls: shortfalls(&result.criteria, result.verdict, index),
            timeline: timelines.draw(result),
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
            Some(ScenarioVerdict::Inconclusive) if review.verdict != Verdict::Inconclusive => {
                "Decides what the harness left open".to_owned()
            }
            _ => "Agrees with the harness".to_owned(),
        };
        Self {
            by: &review.by,
            at: time(reviewed.at),
            verdict: review.verdict,
            reason: &review.reason,
            lapsed: Some(state).filter(|state| *state != ReviewState::Current),
            manner: manner(review.packet.as_ref()),
            state: format!("{independence}. {relation}."),
        }
    }
}

fn manner(packet: Option<&AnsweredPacket>) -> String {
    let Some(AnsweredPacket { sha256, controls, controls_right, command }) = packet else {
        return "Given without the packet or its controls.".to_owned();
    };
    let who = command
        .as_ref()
        .map_or("Answered".to_owned(), |command| format!("A command, \"{command}\", answered"));
    format!("{who} packet {}, with {controls_right} of {controls} controls right.", sha256.short())
}

/// The criteria of something that did not run all give the same reason, so one stands for them.
fn shortfalls<'a>(
    criteria: &'a [CriterionResult],
    whole: ScenarioVerdict,
    index: &Index,
) -> Vec<Criterion<'a>> {
    let most = if whole == ScenarioVerdict::NotRun { 1 } else { usize::MAX };
    let short = criteria.iter().filter(|criterion| criterion.finding.verdict != Verdict::Pass).take(most);
    short.map(|criterion| Criterion::of(criterion, whole, index)).collect()
}

/// Whether the reviewer contradicts the harness. To decide what it left open is no contradiction.
pub fn differs(reviewed: &Reviewed) -> bool {
    ![reviewed.review.verdict.into(), ScenarioVerdict::Inconclusive]
        .map(Some)
        .contains(&reviewed.harness_verdict)
}

/// Every current review is named, since which of them a release may rely on is for `gate` to say.
fn current_reviews(report: &Report, scenario: &ScenarioId) -> Option<String> {
    let word = |Reviewed { review, .. }: &Reviewed| match review.independent {
        true => review.verdict.to_string(),
        false => format!("{} (not independent)", review.verdict),
    };
    let current = report.current_reviews().filter(|reviewed| reviewed.review.scenario == *scenario);
    Some(text::list(current.map(word))).filter(|words| !words.is_empty())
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
