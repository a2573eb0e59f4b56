//! What is left for a reviewer: the criteria that the harness could not decide, and the unreviewed scenarios.

use serde::Serialize;

use super::scenario::current_reviews;
use crate::{
    evidence::{EvidenceId, ScenarioVerdict, Verdict},
    report::Report,
    scenario::ScenarioId,
    support::text,
};

#[derive(Debug, Serialize)]
pub struct Point<'a> {
    scenario: &'a ScenarioId,
    /// The attempt and the criterion, to follow the scenario's name.
    place: String,
    reason: &'a str,
    question: Option<&'a str>,
    evidence: &'a [EvidenceId],
    /// The current reviews of its scenario.
    reviewed: Option<String>,
}

pub fn points(report: &Report) -> Vec<Point<'_>> {
    let mut points = Vec::new();
    for scenario in &report.results.scenarios {
        let reviewed = current_reviews(report, &scenario.id);
        for attempt in &scenario.attempts {
            let round =
                if report.rounds > 1 { format!(", attempt {}", attempt.round) } else { String::new() };
            let ran = attempt.verdict != ScenarioVerdict::NotRun;
            let open = attempt.criteria.iter().filter(|it| it.finding.verdict == Verdict::Inconclusive);
            // The criteria of an attempt that did not run all give the same reason.
            points.extend(open.take(if ran { usize::MAX } else { 1 }).map(|criterion| Point {
                scenario: &scenario.id,
                place: if ran { format!("{round}, criterion `{}`", criterion.id) } else { round.clone() },
                reason: &criterion.finding.reason,
                question: criterion.finding.question.as_deref(),
                evidence: &criterion.finding.evidence,
                reviewed: reviewed.clone(),
            }));
        }
    }
    points
}

pub fn awaiting_review(report: &Report) -> String {
    let is_reviewed = |id: &ScenarioId| {
        report.current_reviews().any(|it| it.review.scenario == *id && it.review.independent)
    };
    let ids = report.results.scenarios.iter().map(|scenario| &scenario.id);
    match text::list(ids.filter(|id| !is_reviewed(id)).map(|id| format!("`{id}`"))) {
        names if names.is_empty() => "Every scenario has a current independent review.".to_owned(),
        names => format!("Still without a current independent review: {names}."),
    }
}
