//! The counts that the reports and the terminal both give.

use super::Report;
use crate::{evidence::ScenarioVerdict, support::text};

/// "5 scenarios: 1 failed and 4 passed."
pub fn verdicts(report: &Report) -> String {
    let scenarios = &report.results.scenarios;
    let part = |(verdict, word): (ScenarioVerdict, &str)| {
        let count = scenarios.iter().filter(|scenario| scenario.verdict == verdict).count();
        (count > 0).then(|| format!("{count} {word}"))
    };
    let parts = [
        (ScenarioVerdict::Fail, "failed"),
        (ScenarioVerdict::Inconclusive, "inconclusive"),
        (ScenarioVerdict::NotRun, "not run"),
        (ScenarioVerdict::Pass, "passed"),
    ];
    format!(
        "{}: {}.",
        text::count(scenarios.len(), "scenario"),
        text::list(parts.into_iter().filter_map(part))
    )
}

/// "PASS", or "not yet".
pub fn reviewed(report: &Report) -> String {
    report.reviewed_verdict.map_or("not yet".to_owned(), |verdict| verdict.to_string().to_uppercase())
}

/// "95% Wilson interval 49.0% to 94.3%"
pub fn interval([low, high]: [f64; 2]) -> String {
    format!("95% Wilson interval {:.1}% to {:.1}%", low * 100.0, high * 100.0)
}
