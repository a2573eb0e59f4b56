//! A report on the terminal, in the style of a test runner. It shows no text from any mail.

use console::{StyledObject, style};
use jiff::SignedDuration;

use super::terminal::say;
use crate::{
    evidence::{Decision, Mode, ScenarioVerdict, Verdict},
    grade::{Latency, ScenarioResult},
    report::{Report, ReviewState, Reviewed, tally},
    support::text,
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
    for (Reviewed { review, .. }, state) in report.review_states() {
        let lapse = match state {
            ReviewState::Current => "",
            ReviewState::Stale => " (stale)",
            ReviewState::Replaced => " (replaced)",
        };
        let decision = review.verdict;
        say!("{:>12}  {}: {decision}, by {}{lapse}", "REVIEW", review.scenario, text::one_line(&review.by));
    }
    say!(
        "\nVerdict: {} ({}). {}",
        label(report.results.verdict.into()),
        report.mode,
        tally::verdicts(report)
    );
    if !report.criteria.standard {
        say!(
            "The criteria are not standard: a scenario file or the time scale differs from the shipped one."
        );
    }
}

/// Says what new evidence has done to the reviews that counted `before` it.
pub fn print_reviews_made_stale(before: &Report) {
    let count = before.current_reviews().count();
    if count > 0 {
        say!("That makes {} stale: ask for a new one of each.", text::count(count, "review"));
    }
    for Reviewed { review, .. } in before.current_reviews().filter(|it| it.review.verdict == Decision::Fail) {
        say!("  `gate` will flag that {} had failed `{}`.", text::one_line(&review.by), review.scenario);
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
    let interval = |interval| format!(" ({})", tally::interval(interval));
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
