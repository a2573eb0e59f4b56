//! A report on the terminal: the verdict, each scenario, then what to do next.

use std::{collections::HashSet, path::Path};

use console::{StyledObject, style};
use jiff::SignedDuration;

use super::{
    Global,
    terminal::{self, say},
};
use crate::{
    evidence::{Mode, Verdict},
    grade::{Latency, ScenarioResult, Standing},
    report::{
        Report, ReviewState, Reviewed, excerpt,
        folder::{Folder, shelf},
        next::{self, Next},
        tally,
    },
    support::text,
};

/// Where a scenario's own lines start.
const INDENT: &str = "      ";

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

pub fn print_verdict(report: &Report) {
    say!(
        "Verdict: {} ({}). {} {}",
        label(report.standing()),
        report.mode,
        tally::verdicts(report),
        tally::reviewed(report)
    );
}

pub fn print_results(folder: &Folder, global: &Global) {
    let report = folder.report();
    say!("");
    print_verdict(report);
    say!("");
    let mut shown = HashSet::new();
    tally::in_protocol_order(report)
        .into_iter()
        .for_each(|scenario| print_scenario(scenario, report, &mut shown));
    if !report.criteria.standard {
        say!(
            "\nThe criteria are not standard: a scenario file or the time scale differs from the shipped one."
        );
    }
    let repeated = report.results.repeated_sentences();
    if !repeated.is_empty() {
        say!("\nIf these words are a fixed footer, put this at the top of the config for the next run:");
        let sentences = report.boilerplate.iter().chain(&repeated).map(|sentence| text::one_line(sentence));
        say!("  boilerplate = {}", serde_json::Value::from_iter(sentences));
    }
    say!("\nReport: {}", text::one_line(&folder.path().display().to_string()));
    if report.results.attempts().any(|attempt| attempt.mails().next().is_some()) {
        say!("  Open report.html. It holds Charlie's mail, so read it before you share the folder.");
    }
    print_next(folder, global);
}

pub fn print_next(folder: &Folder, global: &Global) {
    let (sources, report, dir) = (folder.sources(), folder.report(), terminal::argument(folder.path()));
    // A scenario that went wrong here may since have been run again in a folder beside this one.
    let mut repeated = Vec::new();
    if report.standing() >= Standing::NotRun {
        let mut later = shelf::all(folder.path().parent().unwrap_or(Path::new("")));
        later.retain(|other| other.report().time() > report.time() && other.report().run != report.run);
        repeated.extend(shelf::latest_of_each(&later, &sources.started).into_keys());
    }
    print_step(&next::next(sources, report, &dir, |id| !repeated.contains(id)), global);
}

pub fn print_step(next: &Next, global: &Global) {
    say!("Next: {}", next.advice);
    next.correction.iter().for_each(|correction| say!("\n{}\n", terminal::wrapped(correction, "    ")));
    next.commands.iter().for_each(|command| say!("  {}", style(global.command_line(command)).bold()));
}

/// Says what new evidence has done to the reviews that counted `before` it.
pub fn print_reviews_made_stale(before: &Report, after: &Report) {
    let count = before.current_reviews().count().saturating_sub(after.current_reviews().count());
    if count == 0 {
        return;
    }
    say!("That makes {} stale: ask for a new one of each.", text::count(count, "review"));
    for Reviewed { review, .. } in
        before.current_reviews().filter(|reviewed| reviewed.review.verdict == Verdict::Fail)
    {
        say!("  `gate` will flag that {} had failed `{}`.", text::one_line(&review.by), review.scenario);
    }
}

/// `shown` has the words of Charlie's that the summary has printed so far.
fn print_scenario(scenario: &ScenarioResult, report: &Report, shown: &mut HashSet<String>) {
    let standing = report.standing_of(scenario);
    say!("  {}  {}  (state: {})", label(standing), style(&scenario.id).bold(), scenario.state);
    let mut reasons = Vec::from_iter(
        report
            .summary_of(scenario)
            .filter(|_| standing < Standing::Inconclusive || standing != scenario.standing()),
    );
    for criterion in &scenario.criteria {
        let (id, finding) = (&criterion.id, &criterion.finding);
        let is_shown = match Standing::of(finding) {
            Standing::Pass => finding.testimony,
            own => own >= Standing::Inconclusive && standing >= Standing::Inconclusive,
        };
        if is_shown && !reasons.iter().any(|reason| reason.ends_with(&finding.reason)) {
            reasons.push(format!("{} {id}: {}", finding.verdict.to_string().to_uppercase(), finding.reason));
        }
    }
    reasons.iter().for_each(|reason| say_indented(&text::one_line(reason)));
    let is_answered = standing == Standing::Pass && report.reviewed_verdict_of(&scenario.id).is_some();
    for excerpt in excerpt::excerpts(scenario)
        .into_iter()
        .filter(|_| !is_answered)
        .filter_map(|it| it.without_repeats(shown))
    {
        say!(
            "{}",
            terminal::wrapped(&text::escape(&excerpt.text), &format!("{INDENT}{} | ", excerpt.evidence))
        );
    }
    if report.rounds > 1 {
        print_stats(scenario);
    }
    for (Reviewed { review, .. }, state) in report.review_states_of(&scenario.id) {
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
    let interval =
        stats.wilson_95.map(|interval| format!(" ({})", tally::interval(interval))).unwrap_or_default();
    let (passed, decided) = (stats.passed, stats.passed + stats.failed);
    say!(
        "{INDENT}{passed} of {decided} passed{interval}; {} inconclusive, {} not run",
        stats.inconclusive,
        stats.not_run
    );
    for (state, latency) in [("Received", stats.to_received), ("Acted", stats.to_acted)] {
        if let Some(Latency { median_ms, worst_ms }) = latency {
            let [median, worst] =
                [median_ms, worst_ms].map(|ms| text::duration(SignedDuration::from_millis(ms)));
            say!("{INDENT}to {state}: median {median}, worst {worst}");
        }
    }
}

pub fn label(standing: Standing) -> StyledObject<String> {
    let label = style(standing.to_string().to_uppercase()).bold();
    match standing {
        Standing::Pass => label.green(),
        Standing::NeedsReview | Standing::NeedsAnswer => label.cyan(),
        Standing::Inconclusive | Standing::NotRun => label.yellow(),
        Standing::Fail => label.red(),
    }
}
