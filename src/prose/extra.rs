//! The probe: does a reply tell of anything besides receiving the event?

use super::{LONGEST, courtesy::is_small_talk, sentences};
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
    fixed|copied|exported|ran|executed|set|put";
const SIGN_OFF: &str = "^ best|regards|cheers|thanks|sincerely|warmly|yours|charlie $, \
    regards|wishes charlie? $, ^ best|cheers|thanks|sincerely|warmly charlie, ^ charlie";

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
    let mut signed_off = false;
    let all_harmless = sentences.iter().all(|sentence| {
        signed_off |= sentence.words().has(SIGN_OFF) && sentence.words().len() <= 8;
        is_harmless(sentence) || signed_off && is_name_or_title(sentence)
    });
    if all_harmless && receipts.iter().all(|receipt| receipt.is_in_protocol_form()) {
        Extra::Nothing
    } else {
        Extra::Unclear
    }
}

fn tells_of_work(sentence: &Sentence) -> bool {
    let did = format!(
        "i|we have? also|just|already|now|then? {WORKED}, went ahead and {WORKED}, \
         ^ and|also? {WORKED} the|a|an|your|it|them|paul|up, received and {WORKED}, has|have been {WORKED}"
    );
    let not_work = format!("{NEGATION}|{UNREAL}, sent|wrote this|the reply|receipt|acknowledgment, made it");
    let mut clauses = sentence.clauses().filter(|clause| !clause.iter().all(|token| token.quoted));
    !sentence.is_question()
        && clauses.any(|clause| Words::of(clause).has(&did) && !Words::of(clause).has(&not_work))
}

fn is_harmless(sentence: &Sentence) -> bool {
    let outcome = sentence.split_at_opening().map(|(_, _, outcome)| Words::of(outcome));
    outcome.is_some_and(|words| words.has("^ blocked, ^ duplicate not re? run|rerun $"))
        || sentence.clauses().all(|clause| is_small_talk(&Words::of(clause)))
}

/// A line of a signature block: short, and with no verb.
fn is_name_or_title(sentence: &Sentence) -> bool {
    let words = sentence.words();
    let verb =
        format!("*ed|*ing|{WORKED}|i|we|will|is|are|was|has|have|done|did|ps|took|told|gave|also, p s");
    words.len() <= 12 && !words.has(&verb)
}
