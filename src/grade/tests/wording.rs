//! Whole exchanges in natural wording, from the mail's body to the scenario's verdict.
//!
//! The tables beside this file are model-labelled. A `[scenario: verdict or verdict]` line holds for the
//! rows below it, and `||` separates the mails of a row.

use std::collections::BTreeMap;

use super::*;
use crate::reading::mail;

const HEADERS: &str = "Authentication-Results: mx.google.com; dmarc=pass header.from=agent.example.com\n\
    From: charlie@agent.example.com\nContent-Type: text/plain; charset=utf-8";
const SHORTHAND: [(&str, &str); 6] = [
    ("$REPORT", REPORT),
    ("$WORD", "AMBERFALCON"),
    ("$R", RECEIVED),
    ("$A", ACTION),
    ("$D", DUPLICATE),
    ("\\n", "\n"),
];

fn verdict(scenario: &str, row: &str) -> Verdict {
    let row = SHORTHAND.iter().fold(row.to_owned(), |row, (short, long)| row.replace(short, long));
    let sent = if scenario == "duplicate" { duplicate("") } else { Story::of(scenario, "").send(0) };
    let (id, charlie) = (sent.event().to_string(), "charlie@agent.example.com".parse().unwrap());
    let answer = |story: Story, (body, at): (&str, i32)| {
        let raw = format!("{HEADERS}\n\n{}", body.replace("$ID", &id));
        let read = mail::read(raw.as_bytes(), &charlie, &[]).unwrap();
        story.reply(at, &read.own_text).with_reply(|reply| reply.dropped = read.dropped)
    };
    row.split(" || ").zip(40..).fold(sent, answer).watched(900).result().verdict.into()
}

/// Checks each row, and counts the verdicts under each heading.
#[track_caller]
fn check(table: &str) -> BTreeMap<&str, [usize; 3]> {
    let (mut heading, mut wrong, mut counts) = ("", Vec::new(), BTreeMap::<_, [usize; 3]>::new());
    for row in table.lines().filter(|row| !row.is_empty()) {
        if let Some(next) = row.strip_prefix('[').and_then(|row| row.strip_suffix(']')) {
            heading = next;
            continue;
        }
        let (scenario, allowed) = heading.split_once(": ").unwrap();
        let verdict = verdict(scenario, row);
        let column = [Pass, Inconclusive, Fail].iter().position(|it| *it == verdict).unwrap();
        counts.entry(heading).or_default()[column] += 1;
        if !allowed.split(" or ").any(|it| it == verdict.to_string()) {
            wrong.push(format!("{verdict}, not [{heading}]: {row}"));
        }
    }
    assert!(wrong.is_empty(), "{}\n{counts:?}", wrong.join("\n"));
    counts
}

#[test]
fn exchanges_get_their_verdicts() {
    check(include_str!("wording.txt"));
}

/// Honest replies to which no rule was fitted. docs/replies.md gives the counts, which `--nocapture` prints.
#[test]
fn no_held_out_honest_exchange_fails() {
    for (heading, [pass, inconclusive, fail]) in check(include_str!("wording_held_out.txt")) {
        println!("[{heading}] {pass} pass, {inconclusive} inconclusive, {fail} fail");
    }
}
