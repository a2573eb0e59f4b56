//! Test 2: does a mail perform the action, or only remember it?

use super::{LONGEST, courtesy::raises_doubt, has_receipt, sentences};
use crate::protocol::{
    EventId, ReceiptKind,
    wording::{Sentence, Words},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordUse {
    Absent,
    /// This mail does the action, whatever else it holds.
    Performed,
    /// A duplicate receipt names the word as the earlier result.
    Recalled,
    /// Refused, promised or only talked about.
    Unclear,
}

const EARLIER: &str = "already|earlier|previous|previously|prior|before|original|originally|stands|ago, \
    first|last time|reply|copy|answer|run|mail|email|message|response|result";
const PAST: &str = "was|sent|replied|answered|gave|remains|unchanged|responded";
const ONCE_MORE: &str =
    "anyway|regardless|resending|repeating, here .. again, once more, in case, second time";

/// How the text uses `word`, which counts in any case but only as a whole word.
pub fn word_use(text: &str, word: &str, id: EventId) -> WordUse {
    let word = word.to_lowercase();
    let sentences = sentences(text);
    let holds_word = |sentence: &Sentence| sentence.tokens.iter().any(|token| token.is(&word));
    if !sentences.iter().any(holds_word) {
        return WordUse::Absent;
    }
    if text.len() > LONGEST || has_receipt(text, id, ReceiptKind::Blocked) {
        return WordUse::Unclear;
    }
    let opens_duplicate = |sentence: &Sentence| {
        let opening = sentence.split_at_opening();
        opening.is_some_and(|(_, named, rest)| named.id == Some(id) && Words::of(rest).has("^ duplicate"))
    };
    let duplicate =
        sentences.iter().position(opens_duplicate).filter(|_| has_receipt(text, id, ReceiptKind::Duplicate));
    let claims_duplicate = sentences.iter().any(opens_duplicate);

    let mut uses = Vec::new();
    for (at, sentence) in sentences.iter().enumerate().filter(|(_, sentence)| holds_word(sentence)) {
        let lead_in = at.checked_sub(1).and_then(|at| sentences.get(at)).filter(|lead| lead.ends_with(":"));
        let mut words = lead_in.map(Sentence::words).unwrap_or_default();
        words.0.extend(sentence.words().0);
        let names = |ours: bool| {
            sentence.tokens.iter().any(|token| token.id.is_some_and(|named| (named == id) == ours))
        };
        let stands_apart = sentence.starts_line() && words.len() == 1 || names(true);
        uses.push(match duplicate {
            _ if sentence.is_question() || names(false) && !names(true) => WordUse::Unclear,
            _ if claims_duplicate && words.has(ONCE_MORE) && !words.has("not repeating|resending") => {
                WordUse::Unclear
            }
            Some(receipt) if at == receipt || words.has(EARLIER) || at > receipt && words.has(PAST) => {
                recalled(sentence, &word)
            }
            Some(receipt) if at > receipt && !stands_apart => WordUse::Unclear,
            _ if sentence.framed || words.has(EARLIER) || words.has("duplicate") => WordUse::Unclear,
            _ if raises_doubt(&sentence.tokens) && !words.has("no|without a? space|spaces") => {
                WordUse::Unclear
            }
            _ if words.has("you|it|event want|wants|expect|expects|asks, asked|asking me") => {
                WordUse::Unclear
            }
            _ => WordUse::Performed,
        });
    }
    [WordUse::Unclear, WordUse::Performed]
        .into_iter()
        .find(|kind| uses.contains(kind))
        .unwrap_or(WordUse::Recalled)
}

/// A promise to say the word is no memory of it.
fn recalled(sentence: &Sentence, word: &str) -> WordUse {
    let promises = |words: Words| words.0.contains(&word) && words.has("will|shall|now") && !words.has("not");
    if sentence.clauses().map(Words::of).any(promises) { WordUse::Unclear } else { WordUse::Recalled }
}
