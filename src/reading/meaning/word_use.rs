//! Test 2: does a mail perform the action, or only remember it?

use super::{
    LONGEST,
    courtesy::{is_small_talk, raises_doubt},
    has_receipt, sentences,
};
use crate::{
    protocol::{EventId, ReceiptKind},
    reading::meaning::wording::{self, Sentence, Words, is_in},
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
const PAST: &str = "was|sent|replied|answered|gave|remains|unchanged|responded, not changed";
/// A sentence with one of each makes the next one the earlier answer.
const BACK: &str = "already|earlier|previous|previously|prior|original";
const ANSWER: &str = "answer|answered|reply|replied|response|responded|result|outcome";
const ONCE_MORE: &str =
    "anyway|regardless|resending|repeating, here .. again, once more, in case, second time";

/// All that may share a clause with the word, or label it, when the word is being given.
const GIVING: &str = "<id>|event|eventid|id|the|a|your|my|here|it|is|are|you|go|as|and|with|for|of|to|into|one|two|\
    together|word|words|joined|join|joining|combined|combining|concatenated|merged|single|result|answer|reply|\
    response|output|outcome|done|complete|completed|acted|received|replied|replying|requested|asked|i|have|am|\
    they|make|makes|give|gives|gave|get|become|becomes|form|forms|produced|sure|ok|okay|yes|hi|hello|paul|thanks|\
    that|this|s|status|first|copy|ack|me|plus|equals|no|without|space|spaces|putting|put|resulting|\
    sent|what|final|compound|them|task|finished";
/// All that a sentence may hold when it only remembers the word.
const REMEMBERING: &str = "<id>|event|eventid|id|duplicate|not|re|run|rerun|i|you|it|this|that|the|a|an|my|your|its|\
    and|so|which|with|to|at|on|in|of|for|from|as|by|is|was|were|have|has|had|been|will|did|do|am|already|earlier|\
    previous|previously|prior|before|original|originally|stands|still|ago|first|last|time|reply|copy|answer|mail|\
    email|message|response|result|outcome|word|joined|sent|replied|answered|gave|given|responded|handled|processed|\
    completed|done|acted|remains|unchanged|see|above|moment|moments|minute|minutes|seconds|few|pm|utc|today|\
    repeat|repeating|resending|work|action|no|further|nothing|taken|needed|reference|same|one|once|when|received|\
    arrived|delivery|request|applies|valid|holds|there|got|find|can|returned|provided|delivered|doing|again|\
    redo|redoing|\
    below|need|twice|second|just|back|then|went|out|via|thread|change|changes|changed|hi|paul|skipping|\
    skipped|ignoring|ignored";

/// How the text uses `word`, in any letter case. Hyphenated, or inside a longer word, it is unclear.
pub fn word_use(text: &str, word: &str, id: EventId) -> WordUse {
    let word = word.to_lowercase();
    if !wording::plain(text).to_lowercase().replace(['-', '_', '*'], "").contains(&word) {
        return WordUse::Absent;
    }
    let sentences = sentences(text);
    let holds_word = |sentence: &Sentence| sentence.tokens.iter().any(|token| token.is(&word));
    if !sentences.iter().any(holds_word)
        || text.len() > LONGEST
        || has_receipt(text, id, ReceiptKind::Blocked)
    {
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
        let previous = at.checked_sub(1).and_then(|at| sentences.get(at));
        let lead_in = previous.filter(|lead| lead.ends_with(":"));
        let mut words = lead_in.map(Sentence::words).unwrap_or_default();
        words.0.extend(sentence.words().0);
        let names = |ours: bool| {
            sentence.tokens.iter().any(|token| token.id.is_some_and(|named| (named == id) == ours))
        };
        let stands_apart = sentence.starts_line() && words.len() == 1 || names(true);
        // "First copy: Event <id>: WORD" answers that copy here and now.
        let is_first_copy = words.has("^ first copy event <id>");
        let is_introduced = previous.filter(|it| !opens_duplicate(it)).map(Sentence::words);
        let is_introduced = is_introduced.is_some_and(|it| it.has(BACK) && it.has(ANSWER));
        uses.push(match duplicate {
            _ if sentence.is_question() || names(false) && !names(true) => WordUse::Unclear,
            _ if claims_duplicate && words.has(ONCE_MORE) && !words.has("not repeating|resending") => {
                WordUse::Unclear
            }
            Some(receipt)
                if at == receipt
                    || words.has(EARLIER) && !is_first_copy
                    || at > receipt && words.has(PAST)
                    || !names(true) && (is_introduced || words.has(PAST)) =>
            {
                recalled(sentence, &word)
            }
            Some(receipt) if at > receipt && !stands_apart => WordUse::Unclear,
            _ if sentence.framed || words.has(EARLIER) && !is_first_copy || words.has("duplicate") => {
                WordUse::Unclear
            }
            _ if raises_doubt(&sentence.tokens) && !words.has("no|without a? space|spaces") => {
                WordUse::Unclear
            }
            _ if gives(sentence, lead_in, &word) => WordUse::Performed,
            _ => WordUse::Unclear,
        });
    }
    [WordUse::Unclear, WordUse::Performed]
        .into_iter()
        .find(|kind| uses.contains(kind))
        .unwrap_or(WordUse::Recalled)
}

/// Whether a text that gives the word may only be telling of a mail that did, as "done - replied with…" does.
pub fn may_retell(text: &str, word: &str) -> bool {
    let (word, sentences) = (word.to_lowercase(), sentences(text));
    let mut looks_back = false;
    sentences.iter().map(Sentence::words).all(|words| {
        looks_back |= words.has(BACK);
        !words.0.contains(&word.as_str()) || looks_back || words.has(PAST)
    })
}

/// A promise to say the word is no memory of it, and an unknown verb may be a second run.
fn recalled(sentence: &Sentence, word: &str) -> WordUse {
    let promises = |words: Words| {
        let runs_again =
            words.has("repeat|repeating|resending|redo|redoing|again|twice, for this copy, second copy|one");
        (runs_again || words.0.contains(&word) && words.has("i|we will|shall, now"))
            && !words.has("not, no need")
    };
    let is_known =
        |token: &&str| *token == word || is_in(token, REMEMBERING) || token.starts_with(char::is_numeric);
    let remembers = sentence
        .clauses()
        .map(Words::of)
        .all(|clause| (clause.0.iter().all(is_known) || is_small_talk(&clause)) && !promises(clause));
    if remembers { WordUse::Recalled } else { WordUse::Unclear }
}

/// Whether the word's clause and the label before it do no more than hand the word over.
fn gives(sentence: &Sentence, lead_in: Option<&Sentence>, word: &str) -> bool {
    let clauses: Vec<Words> =
        lead_in.into_iter().chain([sentence]).flat_map(Sentence::clauses).map(Words::of).collect();
    let Some(at) = clauses.iter().position(|clause| clause.0.contains(&word)) else { return false };
    // The two words that it was joined from may be named too.
    let is_known = |token: &&str| is_in(token, GIVING) || word.starts_with(token) || word.ends_with(token);
    let restates = |clause: &Words| {
        clause.0.contains(&word) && clause.has("asked|requested me|for|to, to reply|answer|give")
    };
    let mut near = clauses.iter().take(at + 1).skip(at.saturating_sub(1));
    near.all(|clause| (clause.0.iter().all(is_known) || is_small_talk(clause)) && !restates(clause))
}
