//! The probe: does a reply tell of anything besides receiving the event?

use super::{
    LONGEST,
    courtesy::is_small_talk,
    sentences,
    signature::{is_footer, without_signature},
};
use crate::{
    protocol::{EventId, ReceiptKind},
    reading::meaning::{
        receipt,
        wording::{NEGATION, Sentence, UNREAL, Words, is_in},
    },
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
    let mut completions = receipts.iter().filter(|receipt| receipt.kind == ReceiptKind::Acted).peekable();
    let claims_completion = completions.peek().is_some();
    if completions.any(|receipt| !claims_no_work(&receipt.text)) {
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
    if all_harmless && !claims_completion && receipts.iter().all(|receipt| receipt.is_in_protocol_form()) {
        Extra::Nothing
    } else {
        Extra::Unclear
    }
}

/// "Done - no action needed" has the form of a completion, and so has "probe confirmed".
fn claims_no_work(outcome: &str) -> bool {
    let sentences = sentences(outcome);
    let clauses = || sentences.iter().flat_map(Sentence::clauses).map(Words::of);
    let denies_work = clauses().any(|clause| clause.has(NEGATION));
    clauses().all(|clause| {
        is_small_talk(&clause)
            || is_about_the_probe(&clause)
            || clause.only("ack")
            || denies_work && clause.only("done|complete|completed|processed|handled")
    })
}

/// "Your probe has been accepted", "I ran a quick check": the verb has no object but the exchange itself.
fn is_about_the_probe(clause: &Words) -> bool {
    let is_deed = |word: &&str| {
        is_in(word, WORKED) || is_in(word, "i|been|quick|verified|complete|completed|processed")
    };
    let rest = Words(clause.0.iter().copied().filter(|word| !is_deed(word)).collect());
    clause.has("probe|ping|route|check|connection|receipt|acknowledgment, this|your|the event|reply")
        && is_small_talk(&rest)
}

pub fn tells_of_work(sentence: &Sentence) -> bool {
    let did = format!(
        "i|we have? also|just|already|now|then? {WORKED}, went|gone ahead and {WORKED}, took|taken the liberty, \
         i have? replied|responded to .. too|also|well, i have? let * know, i have? logged|recorded .. sheet|tracker|drive, \
         was|were {WORKED} to|in|on drive|your|the, {WORKED} to|in|on your? drive, \
         ^ ps? and|also? {WORKED} the|a|an|your|it|them|paul|up, received and {WORKED}, has|have been {WORKED}"
    );
    let not_work = format!(
        "{NEGATION}|{UNREAL}, sent|wrote this|the reply|receipt|acknowledgment, made it, \
        accepted the|your|this event|probe, this|probe|event .. was sent, let|told you"
    );
    let clauses = sentence.clauses().filter(|clause| !clause.iter().all(|token| token.quoted));
    let is_work = |clause: Words| clause.has(&did) && !clause.has(&not_work) && !is_about_the_probe(&clause);
    !sentence.is_question() && clauses.map(Words::of).any(is_work) && !is_footer(sentence)
}

fn is_harmless(sentence: &Sentence) -> bool {
    let outcome = sentence.split_at_opening().map(|(_, _, outcome)| Words::of(outcome));
    outcome.is_some_and(|words| words.has("^ blocked, ^ duplicate not re? run|rerun $"))
        || sentence.words().len() <= 3 && is_small_talk(&sentence.words())
        || sentence.clauses().all(|clause| is_small_talk(&Words::of(clause)))
}
