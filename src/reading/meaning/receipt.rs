//! Section 4's receipts: `Event <id>:` and the start of what follows it.

use std::collections::BTreeSet;

use super::{
    clause::Clauses,
    sentence::{opening, words},
    token::{Token, tokens},
    wording,
};
use crate::protocol::{EventId, ReceiptKind};

/// One receipt for one event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    pub event: EventId,
    pub kind: ReceiptKind,
    /// False for an outcome that no rule knows, such as `on it`, which proves Received without saying it.
    pub is_in_protocol_form: bool,
    /// What follows `Event <id>:` on its line, or for a blocked receipt the reason. Charlie wrote it: untrusted.
    pub text: String,
}

/// What the words after `Event <id>:` amount to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    /// `done -`, which no word after it takes back.
    Done,
    Plain(ReceiptKind),
    /// It has a receipt's word, but not its form.
    Resembles(ReceiptKind),
    Unknown,
    /// Nothing, or a denial of a receipt.
    Absent,
}

/// The tokens before a sentence's first `Event <id>:`, the id, and the tokens after it.
pub(super) fn split_at_opening(sentence: &[Token]) -> Option<(&[Token], &Token, &[Token])> {
    (0..sentence.len()).find_map(|at| {
        let (before, rest) = sentence.split_at(at);
        let (id, length) = opening(rest)?;
        Some((before, id, rest.get(length..)?))
    })
}

impl Outcome {
    pub fn of(tokens: &[Token]) -> Self {
        let words = words(tokens);
        let (clauses, said) = (Clauses::of(&words), |text| words.iter().any(|word| word.text == text));
        let is_questioned = words.get(1).is_some_and(|word| word.text == "<ask>");
        let after_head = tokens.iter().skip_while(|token| token.is_mark()).nth(1);
        let is_duplicate = |length| length > 1 || words.len() == 1;
        // A negation in the first clause may be about the completion itself.
        let head = words.chunk_by(|_, next| !next.after_pause).next().unwrap_or_default();
        let is_completion = clauses.first_clause("Done").is_some()
            || clauses.starts_with("DoneWith") && !Clauses::of(head).has("Negation");
        match words.first().map(|word| word.text) {
            None => Self::Absent,
            _ if clauses.first_clause("Denies").is_some() => Self::Absent,
            Some("done") if after_head.is_some_and(|dash| dash.is("-")) => Self::Done,
            Some("received") if !is_questioned && clauses.first_clause("Receipt").is_some() => {
                Self::Plain(ReceiptKind::Received)
            }
            Some("blocked") if !is_questioned => Self::Plain(ReceiptKind::Blocked),
            _ if !is_questioned && clauses.first_clause("Duplicate").is_some_and(is_duplicate) => {
                Self::Plain(ReceiptKind::Duplicate)
            }
            _ if is_completion && !clauses.has("Undone") => Self::Plain(ReceiptKind::Acted),
            _ if said("duplicate") && !clauses.has("Denies") => Self::Resembles(ReceiptKind::Duplicate),
            _ if said("blocked") => Self::Resembles(ReceiptKind::Blocked),
            _ if said("received") => Self::Resembles(ReceiptKind::Received),
            _ if is_completion || said("<link>") => Self::Resembles(ReceiptKind::Acted),
            _ => Self::Unknown,
        }
    }
}

/// Every whole UUID in the text, however it is typeset, without repeats.
pub fn event_ids(text: &str) -> Vec<EventId> {
    without_repeats(wording::find_ids(&wording::plain(text)).into_iter().map(|(_, id)| id))
}

/// The events that the text addresses as a receipt does, whatever it goes on to say.
pub fn receipt_ids(text: &str) -> Vec<EventId> {
    let tokens = tokens(&wording::plain(text), None);
    without_repeats((0..tokens.len()).filter_map(|at| opening(&tokens[at..])?.0.id))
}

fn without_repeats(ids: impl Iterator<Item = EventId>) -> Vec<EventId> {
    let mut seen = BTreeSet::new();
    ids.filter(|id| seen.insert(*id)).collect()
}
