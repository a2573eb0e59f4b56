//! What `history --check` reports: how each scenario of the latest run differs from its run before.

use jiff::SignedDuration;

use super::Reports;
use crate::{
    evidence::{Mode, ScenarioVerdict, Verdict},
    grade::{Latency, Privacy, ScenarioResult},
    report::{Ended, Report, excerpt::Excerpt},
    support::text,
};

/// A reply is news if it takes this many times as long as before, and longer than a minute.
const SLOWDOWN: i64 = 3;

/// One scenario in one run.
#[derive(Clone, Copy)]
struct Ran<'a> {
    folder: &'a str,
    report: &'a Report,
    result: &'a ScenarioResult,
}

/// One or more lines for each piece of news. Those that start with a bar are Charlie's words.
pub fn news(reports: &Reports) -> Vec<String> {
    let mut oldest_first: Vec<_> = reports.finished.iter().collect();
    oldest_first.sort_by_key(|(_, report)| report.time());
    let latest = oldest_first.last().map(|(_, report)| report.time());
    // A later run that did finish has made up for one that did not.
    let unfinished = reports.unfinished.iter().filter(|(_, started)| started.is_none() || *started > latest);
    let mut news: Vec<_> =
        unfinished.map(|(skipped, _)| format!("{}: {}.", skipped.folder, skipped.reason)).collect();
    if let Some((folder, _)) = oldest_first.last().filter(|(_, report)| report.ended != Some(Ended::Finished))
    {
        news.push(format!("{folder}: the run did not finish."));
    }

    let all = oldest_first.iter().flat_map(|(folder, report)| {
        let ran = report.results.scenarios.iter().filter(|result| result.verdict != ScenarioVerdict::NotRun);
        ran.map(move |result| Ran { folder, report, result })
    });
    let all: Vec<_> = all.collect();
    for (index, ran) in all.iter().enumerate() {
        let is_same = |other: &&Ran| other.result.id == ran.result.id && other.report.mode == ran.report.mode;
        // Any later run outdates a rehearsal, but a rehearsal outdates no run against a mailbox.
        let outdates = |later: &Ran| {
            later.folder != ran.folder
                && (later.report.mode == ran.report.mode || ran.report.mode == Mode::Simulated)
        };
        if !all[index + 1..].iter().any(outdates) {
            let lines =
                all[..index].iter().rfind(is_same).into_iter().flat_map(|before| ran.changes_since(*before));
            news.extend(lines.chain(ran.unpassed_words()).map(|line| match line.starts_with('|') {
                true => format!("  {line}"),
                false => format!("{}: `{}` {line}", ran.folder, ran.result.id),
            }));
        }
    }
    news
}

impl Ran<'_> {
    fn reviewed(self) -> Option<Verdict> {
        self.report.reviewed_verdict_of(&self.result.id)
    }

    fn changes_since(self, before: Self) -> Vec<String> {
        let verdict = |ran: Self| ran.reviewed().map_or(ran.result.verdict, ScenarioVerdict::from);
        let (was, is) = (verdict(before), verdict(self));
        let changed = (was != is).then(|| format!("changed from {was} in {} to {is}.", before.folder));

        let (old, new) = (&before.result.stats, &self.result.stats);
        let times = [("Received", old.to_received, new.to_received), ("Acted", old.to_acted, new.to_acted)];
        let slower = times.into_iter().find_map(|(state, old, new)| {
            let median = |latency: Option<Latency>| Some(SignedDuration::from_millis(latency?.median_ms));
            let (old, new) = median(old).zip(median(new))?;
            (new.as_millis() >= old.as_millis() * i128::from(SLOWDOWN) && new > SignedDuration::from_mins(1))
                .then(|| {
                    format!(
                        "is slower: {state} took {}, against {} in {}.",
                        text::duration(new),
                        text::duration(old),
                        before.folder
                    )
                })
        });
        changed.into_iter().chain(slower).collect()
    }

    fn unpassed_words(self) -> Vec<String> {
        let mails = self.result.attempts.iter().flat_map(|attempt| attempt.mails());
        let mut lines = Vec::new();
        for heard in mails.filter(|heard| heard.needs_a_reader() && self.reviewed() != Some(Verdict::Pass)) {
            lines.push(match heard.privacy {
                Privacy::Waiting => format!(
                    "has a mail, {}, that waits for you. `attest --pending` shows it.",
                    heard.evidence
                ),
                _ => format!("has words in {} that no reviewer has passed:", heard.evidence),
            });
            let excerpt = Excerpt::of(heard, false).map(|excerpt| text::one_line(&excerpt.text));
            lines.extend(excerpt.map(|words| format!("| {words}")));
        }
        lines
    }
}
