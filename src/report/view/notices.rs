//! What a reader must know before relying on the verdict at the top.

use crate::{
    evidence::{Ending, Record, Verdict},
    report::{Report, ReviewState, Sources, json::Ended},
    scenario,
    support::{clock::TimeScale, text},
};

pub fn of(sources: &Sources, report: &Report) -> Vec<String> {
    let records = || sources.journal.entries().iter().map(|entry| &entry.record);
    let is_scaled = sources.started.time_scale != TimeScale::NORMAL;
    let is_altered =
        !report.criteria.standard && (!is_scaled || !sources.scenarios.iter().all(scenario::is_shipped));
    let left_out: Vec<_> = scenario::standard_ids()
        .filter(|id| !sources.scenarios.iter().any(|scenario| scenario.id == *id))
        .map(|id| format!("`{id}`"))
        .collect();
    let rechecks = records().filter(|record| matches!(record, Record::Resumed)).count();
    let redactions = records().filter(|record| matches!(record, Record::Redacted { .. })).count();
    let attempts = report.results.scenarios.iter().flat_map(|scenario| &scenario.attempts);
    let on_testimony =
        attempts.flat_map(|attempt| &attempt.criteria).any(|criterion| criterion.finding.testimony);
    let unpassed = report.earlier.iter().filter(|run| run.shortfall().is_some()).count();
    let has_dissent = report.current_reviews().any(super::scenario::differs);
    let refusals = report.refused_answers.len();
    let has_lapsed_fail = (report.review_states())
        .any(|(reviewed, state)| reviewed.review.verdict == Verdict::Fail && state != ReviewState::Current);
    let notices = [
        report.regraded(),
        is_altered.then(|| "Not standard: a scenario file differs from the shipped one.".to_owned()),
        is_scaled.then(|| {
            format!(
                "Not standard: the time scale was {}, which multiplied every deadline and window. Durations \
                 in verdicts and timelines are converted back to protocol time.",
                report.time_scale
            )
        }),
        (!left_out.is_empty()).then(|| format!("This run does not cover {}.", text::list(&left_out))),
        (!report.boilerplate.is_empty()).then(|| {
            let sentences =
                report.boilerplate.iter().map(|sentence| format!("“{}”", text::one_line(sentence)));
            format!("The rules passed over the operator's `boilerplate`: {}.", text::list(sentences))
        }),
        ending(report, records()),
        (rechecks > 0)
            .then(|| format!("`recheck` took up the watch again {}.", text::count(rechecks, "time"))),
        on_testimony.then(|| {
            "A verdict rests on testimony: the operator's word, not what the harness saw.".to_owned()
        }),
        (redactions > 0)
            .then(|| format!("Text was redacted from the evidence {}.", text::count(redactions, "time"))),
        (unpassed > 0)
            .then(|| format!("{} on this account did not pass.", text::count(unpassed, "earlier run"))),
        (report.current_reviews().any(|reviewed| reviewed.review.command().is_some()))
            .then(|| "A command answered for a reviewer.".to_owned()),
        (refusals > 0).then(|| {
            format!(
                "A reviewer's answers were refused for a missed control {}.",
                text::count(refusals, "time")
            )
        }),
        has_dissent.then(|| "A review differs from the harness's verdict. Both are shown.".to_owned()),
        has_lapsed_fail.then(|| {
            "A reviewer's fail no longer counts: it went stale or was replaced. It is still shown.".to_owned()
        }),
    ];
    notices.into_iter().flatten().collect()
}

fn ending<'a>(report: &Report, mut records: impl Iterator<Item = &'a Record>) -> Option<String> {
    match report.ended? {
        Ended::Finished => None,
        Ended::Interrupted => Some("The run was interrupted before it finished.".to_owned()),
        Ended::CutOff => Some("The run was cut off before it finished.".to_owned()),
        Ended::Stopped => records.find_map(|record| match record {
            Record::Ended(Ending::Stopped { cause }) => Some(format!("The run stopped early: {cause}.")),
            _ => None,
        }),
    }
}
