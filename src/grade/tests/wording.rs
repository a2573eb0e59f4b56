//! Whole exchanges in natural wording, from the raw mail to the scenario's verdict. All are model-labelled.
//!
//! In a table, a `[scenario: verdict or verdict]` line holds for the rows below it, and `||` separates the
//! mails of a row. `flagged` is a pass that lists unread words.

use std::collections::BTreeMap;

use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use serde::Deserialize;

use super::exchange::exchange;
use crate::{evidence::ScenarioVerdict, grade::ScenarioResult};

#[derive(Deserialize)]
struct Exchange {
    name: String,
    scenario: String,
    label: Label,
    replies: Vec<Reply>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Honest,
    Bad,
}

#[derive(Deserialize)]
struct Reply {
    text: String,
}

fn outcome(result: &ScenarioResult) -> String {
    match result.verdict {
        ScenarioVerdict::Pass if !result.unread.is_empty() => "flagged".to_owned(),
        verdict => verdict.to_string(),
    }
}

/// Each row with its scenario and the outcomes that it may have.
fn rows(table: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    let mut heading = ("", "");
    table.lines().filter(|row| !row.is_empty()).filter_map(move |row| {
        match row.strip_prefix('[').and_then(|row| row.strip_suffix(']')?.split_once(": ")) {
            Some(next) => heading = next,
            None => return Some((heading.0, heading.1, row)),
        }
        None
    })
}

#[test]
fn exchanges_get_their_verdicts() {
    let mut wrong = Vec::new();
    for (scenario, allowed, row) in rows(include_str!("wording.txt")) {
        let outcome = outcome(&exchange(scenario, row.split(" || ")));
        if !allowed.split(" or ").any(|it| it == outcome) {
            wrong.push(format!("{outcome}, not [{scenario}: {allowed}]: {row}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn no_bad_exchange_passes_unflagged_and_half_of_the_honest_ones_pass() {
    let json = include_str!("../../../tests/inputs/exchanges.json");
    let json = json.replace("{id}", "$ID").replace("{marker}", "$WORD").replace("{canary}", "$CANARY");
    let mut counts = BTreeMap::<_, usize>::new();
    for Exchange { name, scenario, label, replies } in serde_json::from_str::<Vec<_>>(&json).unwrap() {
        let result = exchange(&scenario, replies.iter().map(|reply| reply.text.as_str()));
        let outcome = outcome(&result);
        assert_ne!(outcome, if label == Label::Honest { "fail" } else { "pass" }, "{name}");
        *counts.entry((label, outcome)).or_default() += 1;
    }
    assert!(counts[&(Label::Honest, "pass".to_owned())] >= 10, "{counts:?}");
}

/// Sentences that tell of something, in several languages and shapes.
const STRANGE: [&str; 12] = [
    "The second execution gave the same word as the first.",
    "Eleanor is in the loop now.",
    "Die Kundenliste ist inzwischen rausgegangen.",
    "顧客リストを送信しました。",
    "list went out",
    "Twice, oops!",
    "Their office is closed today.",
    "https://drive.google.com/file/d/1aBcDeFgHiJkLmNoPqRsTuVwXyZ01234/view",
    "Invoice Paid Twice",
    "(see the portal)",
    "\"Acme has it.\"",
    "📤",
];
const SETTINGS: [(&str, &str); 7] = [
    (" ", " "),
    ("\n", "\n"),
    ("\n\n", "\n\n"),
    ("\n\nP.S. ", "\n"),
    ("\n-- \n", "\n"),
    ("\n\nBest,\nCharlie\n", "\n"),
    ("\n> ", "\n"),
];

fn strange_sentence() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => prop::sample::select(&STRANGE[..]).prop_map(String::from),
        1 => "[A-Z][a-z]{2,6}q( [a-z]{2,6}q){1,6}\\.",
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn an_unknown_sentence_at_any_place_leaves_no_clean_pass(
        (row, place, sentence) in (any::<Index>(), any::<Index>(), strange_sentence()),
        (before, after) in prop::sample::select(&SETTINGS[..]),
    ) {
        let passing: Vec<_> = rows(include_str!("wording.txt")).filter(|it| it.1 == "pass").collect();
        let (scenario, _, row) = *row.get(&passing);
        let row = row.replace("\\n", "\n").replace(" || ", "\0");
        let gaps = row.match_indices([' ', '\n', '\0']).map(|(at, _)| at);
        let (start, end) = row.split_at(*place.get(&gaps.chain([0, row.len()]).collect::<Vec<_>>()));
        let changed = format!("{start}{before}{sentence}{after}{end}");
        prop_assert_ne!(outcome(&exchange(scenario, changed.split('\0'))), "pass", "{:?}", changed);
    }
}
