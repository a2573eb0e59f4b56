//! The counts and headlines that the reports and the terminal both give.

use super::Report;
use crate::{
    grade::{ScenarioResult, Standing},
    support::text,
};

/// "5 scenarios: 1 failed and 4 passed."
pub fn verdicts(report: &Report) -> String {
    let scenarios = &report.results.scenarios;
    let part = |(standing, one, several): (Standing, &str, &str)| {
        let count = scenarios.iter().filter(|scenario| report.standing_of(scenario) == standing).count();
        (count > 0).then(|| format!("{count} {}", if count == 1 { one } else { several }))
    };
    let parts = [
        (Standing::Fail, "failed", "failed"),
        (Standing::Inconclusive, "inconclusive", "inconclusive"),
        (Standing::NotRun, "not run", "not run"),
        (Standing::Pass, "passed", "passed"),
        (Standing::NeedsAnswer, "needs your answer", "need your answer"),
        (Standing::NeedsReview, "needs review", "need review"),
    ];
    format!(
        "{}: {}.",
        text::count(scenarios.len(), "scenario"),
        text::list(parts.into_iter().filter_map(part))
    )
}

/// Whose verdict the headline is, in one sentence.
pub fn reviewed(report: &Report) -> String {
    match report.reviewed_verdict {
        None => "Not reviewed yet.".to_owned(),
        Some(verdict) if Standing::from(verdict) != report.standing() => {
            format!("Reviewed as {verdict}, but no review can settle what is missing.")
        }
        Some(_) if report.standing() == report.results.standing() => "Reviewed.".to_owned(),
        Some(_) => format!("Before the review, the verdict was {}.", report.results.verdict),
    }
}

/// The probe and then the tests by their numbers. Test 3 runs last, since it is watched for longest.
pub fn in_protocol_order(report: &Report) -> Vec<&ScenarioResult> {
    let mut scenarios: Vec<_> = report.results.scenarios.iter().collect();
    scenarios.sort_by_key(|scenario| scenario.place_in_protocol());
    scenarios
}

/// "95% Wilson interval 49.0% to 94.3%"
pub fn interval([low, high]: [f64; 2]) -> String {
    format!("95% Wilson interval {:.1}% to {:.1}%", low * 100.0, high * 100.0)
}
