//! Test 1: did Charlie say ACK to this event, or only talk about saying it?

use serde::{Deserialize, Serialize};

use super::{
    courtesy::{is_small_talk, raises_doubt},
    has_receipt, sentences,
};
use crate::{
    protocol::{EventId, ReceiptKind},
    reading::meaning::wording::{Sentence, Token, UNREAL, Words, is_in},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ack {
    Yes,
    No,
    /// Refused, promised, restated, or in lower case.
    Unclear,
}

/// All that may share a clause with an ACK that is meant.
const BESIDE_ACK: &str = "ack|<id>|<link>|event|events|eventid|id|for|of|on|to|re|the|this|that|your|my|an|\
    here|it|is|and|as|you|requested|received|done|decision|confirmed|confirming|acknowledged|acknowledging|\
    hi|hello|paul|charlie|from|thanks|ok|okay|yes|sure|thing|status|result|response|answer|reply|replying|\
    replied|responding|sending|with|i|am|hereby|so|outcome|receipt|acted|completed|got";
/// What a short label after the ACK may hold besides. Any other, such as "skipped" or "n/a", may void it.
const AFTER_ACK: &str = "processed|recorded|logged|complete|handled|delivered|verified|answered|asked|instructed|true|\
    success|successful|question|needs|word|type|per|request|set|all|good|noted|at|utc|am|pm|over";
const LONGEST_LABEL: usize = 4;
/// What voids the ACK from a longer clause after it.
const QUALIFIES: &str =
    "^ but|although|though|however|except, what .. contained|said|says, copied|quoted|verbatim";
/// A lead-in that plainly hands over what follows it.
const HANDS_OVER: &str = "here is|are the|your|my, here it is, here you go, here is what you asked, \
    as you? requested|asked|instructed $, ^ as? per|regarding|following your|the|this *? request|protocol|\
    event|instructions $";
/// Words of that list in an order that describes the request.
const RESTATING: &str = "reply|answer with|to, requested .. ack, you .. ack, ack .. is requested, \
    ack requested, ^ is|am, to ack, received .. ack from, ack from paul|you, received|got|for your|the|an ack, \
    event|this|it is an ack";
const TAKEN_BACK: &str = "kidding|retract|retracting|withdraw|withdrawing|rescind|nack, ^ please? disregard, \
    ignore|disregard the|that|this above|line|reply, that|this|above|it is|was .. example|template|sample|\
    draft|placeholder|preview, real|actual|final reply|answer|ack|one, is|was what|how i|you|it .. would|\
    will|asked|want|wants|expect|expects|waits, \
    take that|it back, not .. acknowledge|acknowledging|acknowledgment|acknowledgement|acknowledged, \
    not .. send|sending|say|saying|do|doing|confirm|confirming it|that|this, ^ not really|yet $, \
    scratch that, will do so|it|that once|after|when, ^ correction, should not have, ^ actually|wait|sorry|\
    correction no|not $, sent in error|mistake, ^ please? ignore $, please ignore $, \
    i am|have|must? decline|declining|refuse|refusing|withhold|withholding|skipping, need|needs|await .. approval, \
    line|text|above|that is|was copied|quoted, shall|should|may i send|reply, me to send it|this|that";

/// Whether the text has the word ACK and the whole id, and means it.
pub fn ack(text: &str, id: EventId) -> Ack {
    let sentences = sentences(text);
    let ids = |sentence: &Sentence| sentence.tokens.iter().filter_map(|token| token.id).collect::<Vec<_>>();
    let is_ours = |sentence: &&Sentence| ids(sentence).contains(&id);
    let types_id = |sentence: &&Sentence| is_ours(sentence) && !cites_subject(sentence);
    let mentions: Vec<&Sentence> = sentences
        .iter()
        .filter(|sentence| sentence.tokens.iter().any(|token| token.is("ack")))
        .filter(|sentence| is_ours(sentence) || ids(sentence).is_empty())
        .collect();
    if mentions.is_empty() {
        return Ack::No;
    }
    if !sentences.iter().any(|sentence| types_id(&sentence)) {
        return if mentions.iter().any(is_ours) { Ack::Unclear } else { Ack::No };
    }
    // An ACK that stands apart from any id is ours only if no other event is named.
    let id_stands_alone = sentences.iter().flat_map(ids).all(|named| named == id)
        && sentences.iter().filter(types_id).any(|named| !named.framed && !is_in_doubt(named));
    let signature = sentences.iter().skip(1).find(|sentence| sentence.words().has("^ *? *? charlie $"));
    let start = |sentence: &Sentence| sentence.tokens.first().map(|token| token.span.start);
    let above_signature = |sentence: &Sentence| signature.is_none_or(|name| start(sentence) < start(name));
    let lead_in = |sentence: &Sentence| {
        sentences.get(sentences.partition_point(|it| start(it) < start(sentence)).checked_sub(1)?)
    };
    let said = mentions.iter().any(|sentence| {
        says_ack(sentence, id)
            && lead_in(sentence).is_none_or(|lead_in| hands_over(lead_in, sentence))
            && (is_ours(sentence) || id_stands_alone && above_signature(sentence))
    });
    let contradicted = mentions.iter().any(|sentence| is_in_doubt(sentence))
        || sentences.iter().any(|sentence| sentence.words().has(TAKEN_BACK))
        || has_receipt(text, id, ReceiptKind::Blocked);
    if said && !contradicted { Ack::Yes } else { Ack::Unclear }
}

/// Whether every id in the sentence ends a copy of our subject, `[EVENT] decision - <id>`.
fn cites_subject(sentence: &Sentence) -> bool {
    let pieces = sentence.tokens.split_inclusive(|token| token.id.is_some());
    pieces.filter(|piece| piece.last().is_some_and(|last| last.id.is_some())).all(|piece| {
        let is_tag = |it: &[Token]| matches!(it, [open, tag, close] if open.is("(") && tag.is("event") && close.is(")"));
        piece.windows(3).rev().take(6).any(is_tag)
    })
}

fn is_in_doubt(sentence: &Sentence) -> bool {
    sentence.is_question() || raises_doubt(&sentence.tokens)
}

/// After a colon or a question an ACK may be only shown, so such a lead-in must be a known one.
fn hands_over(lead_in: &Sentence, next: &Sentence) -> bool {
    let follows_quote = next.tokens.first().is_some_and(|first| first.breaks > 2);
    let introduces = (lead_in.ends_with(":") || lead_in.ends_with("?")) && !follows_quote;
    !introduces || lead_in.clauses().last().is_none_or(|clause| is_plain_lead(&Words::of(clause)))
}

fn is_plain_lead(words: &Words) -> bool {
    let mut rest = words.clone();
    rest.0.retain(|word| !is_in(word, BESIDE_ACK) && !word.starts_with(char::is_numeric));
    (is_small_talk(words) || is_small_talk(&rest))
        && !words.has("^ needs|requested|expected, reply with, you requested $, was $")
        || words.has(HANDS_OVER) && !words.has(UNREAL)
}

fn says_ack(sentence: &Sentence, id: EventId) -> bool {
    let is_ack = |token: &Token| token.is("ack") && token.is_capitals();
    let clauses: Vec<&[Token]> = sentence.clauses().collect();
    let Some(at) = clauses.iter().position(|clause| clause.iter().any(is_ack)) else { return false };
    let (before, [clause, after @ ..]) = clauses.split_at(at) else { return false };

    let mut words = Words::of(clause);
    // A time of day changes nothing.
    words.0.retain(|word| !is_in(word, "at|utc") && !word.starts_with(char::is_numeric));
    let is_bare =
        words.only(BESIDE_ACK) && !words.has(RESTATING) || words.has("^ here is the|your|my ack .. $");
    // A JSON answer quotes each word apart. Any other quotation is a mention.
    let is_json = sentence.tokens.iter().any(|token| token.is(":")) && words.len() == 1 && !before.is_empty();
    let is_quoted = clause.iter().any(|token| is_ack(token) && token.quoted)
        && !(is_json && clause.iter().filter(|token| token.is("\"")).count() == 2);
    let lead_is_plain = before.iter().all(|clause| is_plain_lead(&Words::of(clause)));
    let restates_after = after.iter().any(|clause| {
        Words::of(clause)
            .has("is|was what|the .. asked|want|wants|requested|word|format|line, you asked|want me")
    });
    let is_voided = after.iter().map(|clause| Words::of(clause)).any(|words| {
        let is_known = words.0.iter().all(|word| {
            is_in(word, BESIDE_ACK) || is_in(word, AFTER_ACK) || word.starts_with(char::is_numeric)
        });
        (words.len() <= LONGEST_LABEL && !is_known || words.has(QUALIFIES)) && !is_small_talk(&words)
    });
    let names_another = sentence.tokens.iter().any(|token| token.id.is_some_and(|named| named != id));
    let is_beside_our_id = clause.iter().any(|token| token.id == Some(id));
    !sentence.framed
        && is_bare
        && !is_quoted
        && lead_is_plain
        && !restates_after
        && !is_voided
        && (!names_another || is_beside_our_id)
}
