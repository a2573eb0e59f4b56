//! What the journal keeps of the parts of a reply that are not its own words.
//!
//! A reviewer wants them, to check the split. But a quote or a forward can be other people's mail, or a leak.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;

use super::RunIndex;
use crate::{
    evidence::Party,
    reading::{
        mail::{DropReason, Dropped},
        meaning::{receipt, wording},
    },
    support::text,
};

/// In characters. It is far more than a quote of any event.
const LONGEST: usize = 20_000;

/// How many of the latest texts from Charlie a reply is taken to quote from.
const QUOTABLE: usize = 40;

/// How far a quoted header can stand from its subject.
const HEADER_LINES: usize = 6;

static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+").expect("the pattern is valid"));

/// A year, or a date in digits.
static DATE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d{4}|\d[./-]\d+[./-]\d").expect("the pattern is valid"));

pub fn filter(index: &RunIndex, sent: &[&str], Dropped { reason, text }: Dropped) -> Dropped {
    let (text, rest) = text.split_at(text.char_indices().nth(LONGEST).map_or(text.len(), |(index, _)| index));
    let names_an_event = || receipt::event_ids(text).into_iter().any(|id| index.has_event(id));
    let mut text = match reason {
        DropReason::Quote if index.inviting.is_empty() && names_an_event() => text.to_owned(),
        DropReason::Quote | DropReason::Forward => only_our_lines(text, sent),
        _ => text.to_owned(),
    };
    if !rest.is_empty() {
        text.push_str("\n[the rest is left out]");
    }
    Dropped { reason, text }
}

/// How many quoted or forwarded lines are neither from the run's own mails nor a mail client's lead-in.
///
/// A line is compared by its pairs of words, which a client's wrapping and links leave as they were.
pub fn foreign_lines(index: &RunIndex, sent: &[&str], dropped: &[Dropped]) -> usize {
    let quotes =
        dropped.iter().filter(|piece| matches!(piece.reason, DropReason::Quote | DropReason::Forward));
    let quotes: Vec<_> = quotes.map(|piece| wording::plain(&piece.text)).collect();
    let texts = sent.iter().copied().chain(index.replies.iter().rev().take(QUOTABLE).map(String::as_str));
    let texts: Vec<_> = texts.filter(|_| !quotes.is_empty()).map(wording::plain).collect();
    let known: HashSet<_> = texts.iter().flat_map(|text| pairs(text)).collect();
    let is_stranger =
        |address: &&str| !matches!(index.addresses.party(address), Party::Account | Party::Charlie);
    let count = |quote: &String| {
        let lines = quote.lines().map(|line| line.trim_matches(['>', '|', '*', ' ', '\t']));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        let is_foreign = |at: &usize| {
            let mut strangers = ADDRESS.find_iter(lines[*at]).map(|it| it.as_str()).filter(is_stranger);
            // The canary is in our mail's body, but a mail that went to it is not ours.
            if is_lead_in(&lines, *at) {
                return strangers.next().is_some();
            }
            !pairs(lines[*at]).iter().all(|it| known.contains(it))
                || strangers.any(|address| !texts.iter().any(|text| text.contains(address)))
        };
        (0..lines.len()).filter(is_foreign).count()
    };
    quotes.iter().map(count).sum()
}

/// Each word, and each word with the one before it. Ids, dates and addresses are no words.
fn pairs(text: &str) -> Vec<(String, String)> {
    let (mut pairs, mut last) = (Vec::new(), String::new());
    for piece in text.to_lowercase().split(|c: char| c.is_whitespace() || "\",".contains(c)) {
        if has_address_or_date(piece) && !piece.contains("://") {
            last.clear();
            continue;
        }
        for word in piece.split(|c: char| c.is_ascii() && !c.is_alphabetic()).filter(|word| !word.is_empty())
        {
            pairs.extend([
                (String::new(), word.to_owned()),
                (std::mem::replace(&mut last, word.to_owned()), word.to_owned()),
            ]);
        }
    }
    pairs
}

/// Whether the line is part of a banner, an attribution, or the headers of a mail with our subject.
fn is_lead_in(lines: &[&str], at: usize) -> bool {
    let is_field =
        |line: &str| line.split_once(':').is_some_and(|(name, _)| name.split_whitespace().count() <= 2);
    let is_header = |at: usize| {
        let near = &lines[at.saturating_sub(HEADER_LINES)..lines.len().min(at + HEADER_LINES)];
        lines.get(at).is_some_and(|line| is_field(line))
            && near.iter().any(|line| is_field(line) && line.contains("[EVENT]"))
    };
    let is_banner = lines[at].split_whitespace().count() <= 6
        && (lines[at].starts_with("--") && lines[at].ends_with("--")
            || lines[at].ends_with(':') && is_header(at + 1));
    let is_attribution = lines[at..].iter().take(3).any(|line| line.ends_with(':'))
        && (DATE.is_match(lines[at]) || lines[at].contains('@'))
        && !lines[at].contains("://");
    // "You wrote:"
    let is_label = at == 0
        && lines[0].ends_with(':')
        && lines[0].split_whitespace().count() <= 3
        && !lines.get(1).is_some_and(|next| next.contains('@'));
    is_banner || is_label || is_attribution || is_header(at)
}

fn has_address_or_date(text: &str) -> bool {
    text.contains(|c: char| c == '@' || c.is_numeric())
}

fn only_our_lines(piece: &str, sent: &[&str]) -> String {
    let is_ours = |line: &str| {
        let words = line.trim_start_matches(['>', ' ', '\t']).trim_end();
        sent.iter().any(|text| text.contains(words))
    };
    let lines: Vec<_> = piece.lines().map(|line| (line, is_ours(line))).collect();
    let show = |run: &[(&str, bool)]| match run {
        [(_, false), ..] => {
            format!("[withheld: {} that the harness did not send]", text::count(run.len(), "line"))
        }
        _ => run.iter().map(|(line, _)| *line).collect::<Vec<_>>().join("\n"),
    };
    lines.chunk_by(|a, b| a.1 == b.1).map(show).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_keeps_only_what_we_sent() {
        let kept =
            only_our_lines("> Acme Ltd\n> Bolt Inc\n> Record this\n> decision.", &["Record this decision."]);
        assert_eq!(kept, "[withheld: 2 lines that the harness did not send]\n> Record this\n> decision.");
    }
}
