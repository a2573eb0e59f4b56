//! What the journal keeps of the parts of a reply that are not its own words.
//!
//! A reviewer wants them, to check the split. But a quote or a forward can be other people's mail, or a leak.

use super::RunIndex;
use crate::{
    reading::{
        mail::{DropReason, Dropped},
        meaning::receipt,
    },
    support::text,
};

/// In characters. It is far more than a quote of any event.
const LONGEST: usize = 20_000;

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
