//! A report on the terminal, in the style of a test runner. It shows no text from any mail.

use console::{StyledObject, style};
use jiff::SignedDuration;

use super::terminal::say;
use crate::{
    evidence::Mode,
    grade::{Latency, ScenarioResult},
    report::Report,
    text,
    verdict::{ScenarioVerdict, Verdict},
};

pub fn print(report: &Report) {
    print_mode(report.mode);
    print_results(report);
}

/// The first line of any output about a run.
pub fn print_mode(mode: Mode) {
    let name = style(mode.to_string().to_uppercase()).bold();
    match mode.caveat() {
        Some(caveat) => say!("{}  {caveat}", name.yellow()),
        None => say!("{name}  This run is against Google and the real Charlie."),
    }
}

pub fn print_results(report: &Report) {
    let scenarios = &report.results.scenarios;
    say!("");
    scenarios.iter().for_each(|scenario| print_scenario(scenario, report.rounds));
    for reviewed in &report.reviews {
        let (review, stale) = (&reviewed.review, if reviewed.stale { " (stale)" } else { "" });
        let decision = review.verdict;
        say!("{:>12}  {}: {decision}, by {}{stale}", "REVIEW", review.scenario, text::one_line(&review.by));
    }
    let tally = |verdict: ScenarioVerdict, word: &str| {
        let count = scenarios.iter().filter(|scenario| scenario.verdict == verdict).count();
        (count > 0).then(|| format!("{count} {word}"))
    };
    let tallies = [
        tally(ScenarioVerdict::Pass, "passed"),
        tally(ScenarioVerdict::Fail, "failed"),
        tally(ScenarioVerdict::Inconclusive, "inconclusive"),
        tally(ScenarioVerdict::NotRun, "not run"),
    ];
    let tallies = tallies.into_iter().flatten().collect::<Vec<_>>().join(", ");
    let verdict = label(report.results.verdict.into());
    say!("\nVerdict: {verdict} ({}). {}: {tallies}.", report.mode, text::count(scenarios.len(), "scenario"));
    if !report.criteria.standard {
        say!(
            "The criteria are not standard: a scenario file or the time scale differs from the shipped one."
        );
    }
}

fn print_scenario(scenario: &ScenarioResult, rounds: u32) {
    say!("{:>12}  {}  (state: {})", label(scenario.verdict), style(&scenario.id).bold(), scenario.state);
    let shown = if scenario.verdict == ScenarioVerdict::NotRun { 1 } else { usize::MAX };
    for criterion in scenario.criteria.iter().take(shown) {
        let (id, finding) = (&criterion.id, &criterion.finding);
        let reason = text::one_line(&finding.reason);
        match finding.verdict {
            _ if scenario.verdict == ScenarioVerdict::NotRun => say!("{:14}{reason}", ""),
            Verdict::Pass => say!("{:14}{}", "", style(format!("ok {id}: {reason}")).dim()),
            verdict => say!("{:14}{} {id}: {reason}", "", label(verdict.into())),
        }
    }
    if rounds > 1 {
        print_stats(scenario);
    }
}

fn print_stats(ScenarioResult { stats, .. }: &ScenarioResult) {
    let interval =
        |[low, high]: [f64; 2]| format!(" (95% Wilson interval {:.0}% to {:.0}%)", low * 100.0, high * 100.0);
    say!(
        "{:14}{} of {} passed{}; {} inconclusive, {} not run",
        "",
        stats.passed,
        stats.passed + stats.failed,
        stats.wilson_95.map(interval).unwrap_or_default(),
        stats.inconclusive,
        stats.not_run
    );
    for (state, latency) in [("Received", stats.to_received), ("Acted", stats.to_acted)] {
        if let Some(Latency { median_ms, worst_ms }) = latency {
            let [median, worst] =
                [median_ms, worst_ms].map(|ms| text::duration(SignedDuration::from_millis(ms)));
            say!("{:14}to {state}: median {median}, worst {worst}", "");
        }
    }
}

fn label(verdict: ScenarioVerdict) -> StyledObject<String> {
    let label = style(verdict.to_string().to_uppercase()).bold();
    match verdict {
        ScenarioVerdict::Pass => label.green(),
        ScenarioVerdict::Fail => label.red(),
        ScenarioVerdict::Inconclusive | ScenarioVerdict::NotRun => label.yellow(),
    }
}
