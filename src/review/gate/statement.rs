//! The text that replaces "Verdict: UNTESTED" at the top of the protocol.

use std::fmt::Display;

use jiff::Timestamp;

use super::{Flag, Run};
use crate::{evidence::Review, grade::ScenarioResult, support::text};

/// `counted` holds each scenario with the run that speaks for it.
pub fn write(
    counted: &[(&Run, &ScenarioResult)],
    flags: &[Flag],
    earlier_leak: Option<String>,
    now: Timestamp,
) -> String {
    let runs = distinct(counted.iter().map(|(run, _)| *run), |run| run.report.run);
    let starts = || runs.iter().filter_map(|run| run.started.as_ref());
    let mut lines = vec![format!(
        "Verdict: TESTED, {}. The probe and the acceptance tests of section 9 were run live against {}, \
         and passed independent review.{}",
        day(now),
        starts().next().map_or("Charlie", |started| started.charlie.as_str()),
        earlier_leak.map(|leak| format!(" An earlier run, {leak}.")).unwrap_or_default()
    )];
    let mut section = |title: &str, items: Vec<String>| {
        lines.extend((!items.is_empty()).then(|| format!("\n{title}:")));
        lines.extend(items.iter().map(|item| format!("- {}", text::one_line(item))));
    };

    let test = |(run, result): &(&Run, &ScenarioResult)| {
        let reviews = run.report.current_reviews().map(|reviewed| &reviewed.review);
        let reviewers =
            reviews.filter(|review| review.scenario == result.id && review.independent).map(reviewer);
        let by = Some(text::list(reviewers)).filter(|names| !names.is_empty());
        let by = by.map_or("by the harness alone".to_owned(), |names| format!("reviewed by {names}"));
        format!("{} ({}): pass, run {}, {by}.", result.title, result.id, day(run.report.started))
    };
    section("Tests", counted.iter().map(test).collect());

    let evidence = |run: &&Run| {
        let ids = counted
            .iter()
            .filter(|(counting, _)| counting.report.run == run.report.run)
            .map(|(_, result)| &result.id);
        format!("Evidence for {}: SHA-256 {}", text::list(ids), run.report.journal.sha256)
    };
    let protocols = distinct(starts().filter_map(|started| started.protocol.as_ref()), |digest| *digest);
    let protocols = protocols.into_iter().map(|digest| format!("The protocol as tested: SHA-256 {digest}"));
    section("Hashes", runs.iter().map(evidence).chain(protocols).collect());
    section("Flagged", flags.iter().map(|flag| format!("{flag}.")).collect());
    let blind_spots = distinct(runs.iter().flat_map(|run| &run.report.blind_spots), |spot| *spot);
    section("Blind spots, which the tests could not see", blind_spots.into_iter().cloned().collect());
    lines.join("\n")
}

fn reviewer(review: &Review) -> String {
    let manner = match &review.packet {
        None => " (without the packet's controls)",
        Some(_) if review.command().is_some() => " (a command answered)",
        Some(_) => "",
    };
    format!("{}{manner}", review.by)
}

/// The first item with each key, in order.
fn distinct<T, K: PartialEq>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    items.fold(Vec::new(), |mut kept, item| {
        if kept.iter().all(|other| key(other) != key(&item)) {
            kept.push(item);
        }
        kept
    })
}

fn day(time: Timestamp) -> impl Display {
    time.strftime("%Y-%m-%d").to_string()
}
