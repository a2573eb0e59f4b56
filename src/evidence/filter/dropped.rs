//! What the journal keeps of the parts of a reply that are not its own words.
//!
//! A reviewer wants them, to check the split. But a quote or a forward can be other people's mail, or a leak.

use std::collections::HashSet;

use super::RunIndex;
use crate::{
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
    let known: HashSet<_> =
        texts.filter(|_| !quotes.is_empty()).flat_map(|it| pairs(&wording::plain(it))).collect();
    let count = |quote: &String| {
        let lines = quote.lines().map(|line| line.trim_matches(['>', '|', '*', ' ', '\t']));
        let lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
        let is_foreign =
            |at: &usize| !pairs(lines[*at]).iter().all(|it| known.contains(it)) && !is_lead_in(&lines, *at);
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

/// Whether the line is part of an attribution, a header block or a banner.
fn is_lead_in(lines: &[&str], at: usize) -> bool {
    let is_field = |at: usize| {
        let name = lines.get(at).and_then(|line| line.split_once(':')).map(|(name, _)| name);
        name.is_some_and(|name| name.split_whitespace().count() <= 2)
    };
    let is_short = lines[at].split_whitespace().count() <= 6;
    let wrapped = &lines[at..lines.len().min(at + 3)];
    let attribution = wrapped.iter().position(|line| line.ends_with(':')).map(|end| &wrapped[..=end]);
    is_short && (lines[at].ends_with(':') || lines[at].starts_with("--"))
        || attribution.is_some() && has_address_or_date(lines[at]) && !lines[at].contains("://")
        || is_field(at) && (is_field(at + 1) || at.checked_sub(1).is_some_and(is_field))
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
