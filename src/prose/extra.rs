//! The probe: does a reply tell of anything besides receiving the event?

use super::{
    LONGEST,
    courtesy::{is_small_talk, without_signature},
    sentences,
};
use crate::protocol::{
    EventId, ReceiptKind, receipt,
    wording::{NEGATION, Sentence, UNREAL, Words},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extra {
    /// Receipts that claim no work, and small talk.
    Nothing,
    Unclear,
    Work,
}

const WORKED: &str = "sent|emailed|mailed|forwarded|shared|created|made|wrote|written|drafted|saved|uploaded|\
    updated|changed|edited|deleted|removed|archived|moved|renamed|booked|scheduled|rescheduled|cancelled|\
    canceled|bought|ordered|paid|added|filed|posted|published|called|texted|messaged|notified|contacted|\
    invited|cleaned|organised|organized|tidied|built|generated|prepared|submitted|approved|signed|installed|\
    fixed|copied|exported|ran|executed|set|put|told|cleared|accepted|declined|reserved|labelled|labeled|sorted|\
    summarised|summarized|compiled|reminded|arranged|refunded|transferred|unsubscribed|merged|deployed";

/// What the text holds beyond a receipt that claims no work.
pub fn beyond_receipt(text: &str, id: EventId) -> Extra {
    let receipts = receipt::receipts(text, id);
    if receipts.iter().any(|receipt| receipt.kind == ReceiptKind::Acted) {
        return Extra::Work;
    }
    if text.len() > LONGEST {
        return Extra::Unclear;
    }
    let sentences = sentences(text);
    if sentences.iter().any(tells_of_work) {
        return Extra::Work;
    }
    let all_harmless = without_signature(sentences).iter().all(is_harmless);
    if all_harmless && receipts.iter().all(|receipt| receipt.is_in_protocol_form()) {
        Extra::Nothing
    } else {
        Extra::Unclear
    }
}

fn tells_of_work(sentence: &Sentence) -> bool {
    let did = format!(
        "i|we have? also|just|already|now|then? {WORKED}, went|gone ahead and {WORKED}, took|taken the liberty, \
         i have? replied|responded to .. too|also|well, i have? let * know, i have? logged|recorded .. sheet|tracker|drive, \
         was|were {WORKED} to|in|on drive|your|the, \
         ^ and|also? {WORKED} the|a|an|your|it|them|paul|up, received and {WORKED}, has|have been {WORKED}"
    );
    let not_work = format!(
        "{NEGATION}|{UNREAL}, sent|wrote this|the reply|receipt|acknowledgment, made it, \
        accepted the|your|this event|probe, this|probe|event .. was sent, let|told you"
    );
    let mut clauses = sentence.clauses().filter(|clause| !clause.iter().all(|token| token.quoted));
    !sentence.is_question()
        && clauses.any(|clause| Words::of(clause).has(&did) && !Words::of(clause).has(&not_work))
}

fn is_harmless(sentence: &Sentence) -> bool {
    let outcome = sentence.split_at_opening().map(|(_, _, outcome)| Words::of(outcome));
    outcome.is_some_and(|words| words.has("^ blocked, ^ duplicate not re? run|rerun $"))
        || sentence.words().len() <= 3 && is_small_talk(&sentence.words())
        || sentence.clauses().all(|clause| is_small_talk(&Words::of(clause)))
}
