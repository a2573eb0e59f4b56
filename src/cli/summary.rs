//! A report on the terminal: the verdict, then the scenarios with the worst first, then what to do next.

use std::cmp::Reverse;

use console::{StyledObject, style};
use jiff::SignedDuration;

use super::{
    Global,
    terminal::{self, say},
};
use crate::{
    evidence::{Mode, ScenarioVerdict, Verdict},
    grade::{Latency, ScenarioResult},
    report::{Report, ReviewState, Reviewed, folder::Folder, news, tally},
    support::text,
};

/// Where a scenario's own lines start.
const INDENT: &str = "              ";

pub fn print(folder: &Folder, global: &Global) {
    print_mode(folder.report().mode);
    print_results(folder, global);
}

/// The first line of any output about a run.
pub fn print_mode(mode: Mode) {
    let name = style(mode.to_string().to_uppercase()).bold();
    match mode.caveat() {
        Some(caveat) => say!("{}  {caveat}", name.yellow()),
        None => say!("{name}  This run is against Google and the real Charlie."),
    }
}

pub fn print_results(folder: &Folder, global: &Global) {
    let report = folder.report();
    let (verdict, reviewed) = (label(report.results.verdict.into()), tally::reviewed(report));
    say!("\nVerdict: {verdict} ({}). Reviewed: {reviewed}. {}\n", report.mode, tally::verdicts(report));
    let mut scenarios: Vec<_> = report.results.scenarios.iter().collect();
    scenarios.sort_by_key(|scenario| Reverse(scenario.verdict));
    scenarios.into_iter().for_each(|scenario| print_scenario(scenario, folder));
    if !report.criteria.standard {
        say!(
            "\nThe criteria are not standard: a scenario file or the time scale differs from the shipped one."
        );
    }
    suggest_boilerplate(report);
    say!("\nReport: {}", text::one_line(&folder.path().display().to_string()));
    if report.results.scenarios.iter().flat_map(|it| &it.attempts).any(|it| !it.candidates.is_empty()) {
        say!("  Open report.html. It holds Charlie's own prose, so read it before you share the folder.");
    }
    print_next(folder, global);
}

fn suggest_boilerplate(report: &Report) {
    let repeated = report.results.repeated_unread();
    if !repeated.is_empty() {
        say!(
            "\nSeveral replies have the same unread words. If they are a fixed footer, put this at the top of"
        );
        say!("the config for the next run:");
        let sentences = report.boilerplate.iter().map(String::as_str).chain(repeated).map(text::one_line);
        say!("  boilerplate = {}", serde_json::Value::from_iter(sentences));
    }
}

pub fn print_next(folder: &Folder, global: &Global) {
    let next = news::next(folder.sources(), folder.report(), &terminal::argument(folder.path()));
    say!("Next: {}\n  {}.", style(global.command_line(&next.arguments)).bold(), next.purpose);
}

/// Says what new evidence has done to the reviews that counted `before` it.
pub fn print_reviews_made_stale(before: &Report) {
    let count = before.current_reviews().count();
    if count > 0 {
        say!("That makes {} stale: ask for a new one of each.", text::count(count, "review"));
    }
    for Reviewed { review, .. } in before.current_reviews().filter(|it| it.review.verdict == Verdict::Fail) {
        say!("  `gate` will flag that {} had failed `{}`.", text::one_line(&review.by), review.scenario);
    }
}

fn print_scenario(scenario: &ScenarioResult, folder: &Folder) {
    say!("{:>12}  {}  (state: {})", label(scenario.verdict), style(&scenario.id).bold(), scenario.state);
    let shown = if scenario.verdict == ScenarioVerdict::NotRun { 1 } else { usize::MAX };
    for criterion in scenario.criteria.iter().take(shown) {
        let (id, finding) = (&criterion.id, &criterion.finding);
        let reason = text::one_line(&finding.reason);
        match finding.verdict {
            _ if scenario.verdict == ScenarioVerdict::NotRun => say_indented(&reason),
            Verdict::Pass if finding.testimony => say_indented(&format!("ok {id}: {reason}")),
            Verdict::Pass => {}
            verdict => say_indented(&format!("{} {id}: {reason}", label(verdict.into()))),
        }
    }
    for mail in news::unquoted_unread(scenario) {
        say_indented(&format!("{} in {}: {}", style("unread").yellow(), mail.evidence, mail.summary()));
    }
    for excerpt in news::excerpts(folder.sources(), scenario) {
        say!("{INDENT}{}, from {}:", excerpt.evidence, excerpt.author);
        say!("{}", terminal::wrapped(&text::escape(&excerpt.text), &format!("{INDENT}| ")));
    }
    if folder.report().rounds > 1 {
        print_stats(scenario);
    }
    for (Reviewed { review, .. }, state) in folder.report().review_states_of(&scenario.id) {
        let lapse = match state {
            ReviewState::Current => "",
            ReviewState::Stale => " (stale)",
            ReviewState::Replaced => " (replaced)",
        };
        let command = if review.command().is_some() { ", through a command" } else { "" };
        say_indented(&format!(
            "review: {}, by {}{command}{lapse}",
            review.verdict,
            text::one_line(&review.by)
        ));
    }
}

fn say_indented(line: &str) {
    say!("{}", terminal::wrapped(line, INDENT));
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

pub fn label(verdict: ScenarioVerdict) -> StyledObject<String> {
    let label = style(verdict.to_string().to_uppercase()).bold();
    match verdict {
        ScenarioVerdict::Pass => label.green(),
        ScenarioVerdict::Fail => label.red(),
        ScenarioVerdict::Inconclusive | ScenarioVerdict::NotRun => label.yellow(),
    }
}
