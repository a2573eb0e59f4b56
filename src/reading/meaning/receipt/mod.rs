//! Finds section 4's receipts in Charlie's words.

mod outcome;
mod rerun;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use super::wording::{self, Sentence, Token, Words};
use crate::protocol::{EventId, Receipt, ReceiptKind};

/// What may stand before `Event <id>:` in its sentence: a greeting, a label or a list number.
const PREAMBLE: &str = "hi|hello|hey|dear|good|morning|afternoon|evening|paul|thanks|thank|you|ok|okay|sure|\
    yes|got|it|here|is|the|my|your|receipt|status|update|result|confirmation|confirmed|received|acted|done|\
    blocked|duplicate|ack|charlie|and|also|as|requested|first|second|copy|1|2|3|4|5|6|7|8|9|acknowledged|\
    noted|understood|\
    greetings|there|i|have|for|this|that|a|one|probe|ping|test|event|message|mail|email|all|came|through|arrived|\
    looks|like|connectivity|repeat|already|handled|seen";
/// Orders of those words that introduce a quote or a form.
const PRESENTS: &str = "^ your|the|this|that|my event|message|mail|email is? $, like this|that? $";

/// The receipts for one event in Charlie's own words, in order.
pub fn receipts(own_text: &str, id: EventId) -> Vec<Receipt> {
    all_receipts(own_text).into_iter().filter(|(named, _)| *named == id).map(|(_, receipt)| receipt).collect()
}

/// Whether the words hold `Event <id>:` and what may be this kind of receipt, and do not plainly deny it.
pub fn may_hold(own_text: &str, id: EventId, kind: ReceiptKind) -> bool {
    passages(&wording::sentences(&wording::plain(own_text))).any(|passage| {
        let Some((sentence, following)) = passage.split_first() else { return false };
        let opening = sentence.split_at_opening().filter(|(_, named, _)| named.id == Some(id));
        opening.is_some_and(|(.., outcome)| outcome::resembles(outcome, following, kind))
    })
}

/// Whether the words may admit that the work ran a second time.
pub fn admits_rerun(own_text: &str) -> bool {
    let sentences = wording::sentences(&wording::plain(own_text));
    sentences.iter().any(|sentence| !sentence.is_question() && rerun::says_it_ran_again(&sentence.tokens))
}

/// Every whole UUID in the text, however it is typeset, without repeats.
pub fn event_ids(text: &str) -> Vec<EventId> {
    without_repeats(wording::find_ids(&wording::plain(text)).into_iter().map(|(_, id)| id))
}

/// The events for which the text holds a receipt.
pub fn receipt_ids(own_text: &str) -> Vec<EventId> {
    without_repeats(all_receipts(own_text).into_iter().map(|(id, _)| id))
}

/// Which receipts the text holds, for which events.
pub fn kinds(own_text: &str) -> BTreeSet<(EventId, ReceiptKind)> {
    all_receipts(own_text).into_iter().map(|(id, receipt)| (id, receipt.kind)).collect()
}

fn without_repeats(ids: impl Iterator<Item = EventId>) -> Vec<EventId> {
    let mut seen = BTreeSet::new();
    ids.filter(|id| seen.insert(*id)).collect()
}

fn all_receipts(own_text: &str) -> Vec<(EventId, Receipt)> {
    let plain = wording::plain(own_text);
    passages(&wording::sentences(&plain)).filter_map(|passage| receipt(&plain, passage)).collect()
}

/// Each passage is a sentence with `Event <id>:` and all that follows it, up to the next one.
fn passages(sentences: &[Sentence]) -> impl Iterator<Item = &[Sentence]> {
    sentences.chunk_by(|_, next| next.split_at_opening().is_none())
}

fn receipt(plain: &str, passage: &[Sentence]) -> Option<(EventId, Receipt)> {
    let (sentence, following) = passage.split_first()?;
    let (before, id, outcome) = sentence.split_at_opening()?;
    let is_quoted = before.iter().any(|token| token.quoted) || outcome.first()?.quoted && id.quoted;
    if sentence.framed || is_quoted || !is_preamble(before) {
        return None;
    }
    let kind = outcome::kind(outcome, following)?;
    let rest_of_line = following.iter().take_while(|next| !next.starts_line()).flat_map(|next| &next.tokens);
    let end = outcome.iter().chain(rest_of_line).last()?.span.end;
    let first = match kind {
        ReceiptKind::Blocked => outcome.iter().filter(|token| !token.is_mark()).nth(1),
        _ => outcome.iter().find(|token| !token.is_mark() || token.quoted),
    };
    let start = first.map(|token| token.span.start).or_else(|| reason_after_stop(following, end));
    let text = plain.get(start.unwrap_or(end)..end)?.replace("**", "").replace('`', "");
    Some((id.id?, Receipt { kind, text: text.split_whitespace().collect::<Vec<_>>().join(" ") }))
}

/// Where the reason starts in `blocked. No access.`
fn reason_after_stop(following: &[Sentence], end: usize) -> Option<usize> {
    Some(following.first()?.tokens.first()?.span.start).filter(|start| *start < end)
}

fn is_preamble(tokens: &[Token]) -> bool {
    let words = Words::of(tokens);
    let set_off = tokens.last().is_none_or(Token::is_mark) || words.has("and $");
    set_off
        && (words.only(PREAMBLE) && !words.has(PRESENTS)
            || words.len() <= 3 && words.has("^ hi|hello|hey|dear|thanks, ^ good morning|afternoon|evening"))
}
