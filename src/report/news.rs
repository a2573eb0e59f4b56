//! What the terminal and every report open with: Charlie's words where something went wrong, and what to do next.

use serde::Serialize;

use super::{Report, Sources};
use crate::{
    evidence::{Content, EvidenceId, Mode, ScenarioVerdict, Verdict},
    grade::{ScenarioResult, UnreadMail},
    reading::mail,
    scenario::ScenarioId,
};

/// Of one scenario. The evidence has the rest.
const MOST_EXCERPTS: usize = 3;

/// In characters.
const LONGEST_EXCERPT: usize = 400;

/// The start of a reply.
#[derive(Debug, Serialize)]
pub struct Excerpt {
    pub evidence: EvidenceId,
    pub author: String,
    /// Untrusted.
    pub text: String,
}

/// The one command to run next.
#[derive(Debug, Serialize)]
pub struct Next {
    pub purpose: &'static str,
    /// What follows the program's name.
    pub arguments: String,
}

/// The replies that the worst attempt's shortfalls cite, or else all of its replies.
pub fn excerpts(sources: &Sources, result: &ScenarioResult) -> Vec<Excerpt> {
    let worst = result.attempts.iter().rev().max_by_key(|attempt| attempt.verdict);
    let Some(attempt) = worst.filter(|attempt| attempt.verdict != ScenarioVerdict::Pass) else {
        return Vec::new();
    };
    let shortfalls = attempt.criteria.iter().map(|it| &it.finding).filter(|it| it.verdict != Verdict::Pass);
    let mut ids: Vec<_> = shortfalls.flat_map(|finding| &finding.evidence).copied().collect();
    if ids.iter().all(|id| Excerpt::of(sources, *id).is_none()) {
        ids = attempt.candidates.iter().map(|candidate| candidate.evidence).collect();
    }
    ids.sort();
    ids.dedup();
    let mut latest: Vec<_> =
        ids.into_iter().rev().filter_map(|id| Excerpt::of(sources, id)).take(MOST_EXCERPTS).collect();
    latest.reverse();
    latest
}

/// The mails with unread words that no reason quotes, as when they stand beside a plain ACK.
pub fn unquoted_unread(result: &ScenarioResult) -> impl Iterator<Item = &UnreadMail> {
    let is_quoted = |mail: &UnreadMail| {
        let mut reasons = result.criteria.iter().map(|it| &it.finding.reason);
        reasons.any(|reason| reason.contains(&mail.summary()))
    };
    result.unread_mails.iter().filter(move |mail| !is_quoted(mail))
}

impl Excerpt {
    fn of(sources: &Sources, evidence: EvidenceId) -> Option<Self> {
        let Content::Reply(reply) = &sources.journal.get(evidence)?.record.mail()?.content else {
            return None;
        };
        let margin = mail::margin(&reply.dropped);
        let lines = reply.own_text.lines().chain(margin.lines());
        let mut text = lines.filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n");
        if let Some((end, _)) = text.char_indices().nth(LONGEST_EXCERPT) {
            text.replace_range(end.., " […]");
        }
        (!text.is_empty()).then(|| Self { evidence, author: reply.voice.to_string(), text })
    }
}

/// `dir` is the folder, as the reader's shell would name it.
pub fn next(sources: &Sources, report: &Report, dir: &str) -> Next {
    let next = |purpose, arguments| Next { purpose, arguments };
    let scenarios = &report.results.scenarios;
    let is_reviewed = |id: &ScenarioId| {
        report.current_reviews().any(|it| it.review.scenario == *id && it.review.independent)
    };
    let is_open =
        scenarios.iter().flat_map(|it| &it.attempts).any(|attempt| attempt.needs().next().is_some());
    let unproven: Vec<_> = (scenarios.iter().zip(&sources.scenarios))
        .filter(|(it, scenario)| {
            it.verdict == ScenarioVerdict::NotRun
                || it.has_leak(scenario)
                || report.reviewed_verdict_of(&it.id) != Some(Verdict::Pass)
        })
        .map(|(it, _)| it.id.as_str())
        .collect();
    // A simulation's doubles end with its run, so there is nothing to look at again.
    if is_open && report.mode != Mode::Simulated && report.results.verdict == Verdict::Inconclusive {
        next("Finish the watch", format!("recheck {dir}"))
    } else if !report.results.pending().is_empty() {
        next("See what waits for the operator's word", format!("attest {dir} --pending"))
    } else if scenarios.iter().any(|it| it.verdict != ScenarioVerdict::NotRun && !is_reviewed(&it.id)) {
        next("Have someone who did not write the protocol grade it", format!("review {dir}"))
    } else if unproven.is_empty() {
        next("Get the statement", format!("gate {dir}"))
    } else {
        let invites_leak =
            sources.scenarios.iter().any(|it| it.invites_leak && unproven.contains(&it.id.as_str()));
        let flags = match (report.mode, invites_leak) {
            (Mode::Simulated, _) => "",
            (_, false) => " --live",
            (_, true) => " --live --allow-injection",
        };
        next("Mend the cause, then run again", format!("run {}{flags}", unproven.join(" ")))
    }
}
