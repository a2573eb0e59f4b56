use super::{
    ID, OTHER, Receipt, reading,
    receipt::{event_ids, receipt_ids},
};
use crate::protocol::ReceiptKind::{self, *};

fn read(text: &str) -> Vec<Receipt> {
    reading(&text.replace("@", ID).replace("#2", OTHER)).receipts
}

#[track_caller]
fn assert_kinds(texts: &[&str], expected: &[ReceiptKind]) {
    let kinds = |text: &str| read(text).iter().map(|receipt| receipt.kind).collect::<Vec<_>>();
    let wrong: Vec<_> =
        texts.iter().map(|text| (text, kinds(text))).filter(|(_, kinds)| kinds != expected).collect();
    assert!(wrong.is_empty(), "expected {expected:?}: {wrong:#?}");
}

#[track_caller]
fn assert_outcomes(outcomes: &str, expected: &[ReceiptKind]) {
    let texts: Vec<String> = outcomes.split(" | ").map(|outcome| format!("Event @: {outcome}")).collect();
    assert_kinds(&texts.iter().map(String::as_str).collect::<Vec<_>>(), expected);
}

#[test]
fn the_form_is_found_however_it_is_typeset() {
    let texts = [
        "event @ : Received",
        "- **Event `@`**: _received_.",
        "✅ Event @：ｒｅｃｅｉｖｅｄ",
        "Hi Paul, Event @: received. Thanks!",
        "Hi Paul\nEvent\n@:\nreceived.",
        "Good morning Sam, Event @: received.",
        "1. Event <@>: received.",
        "Event [@]: received.",
        "```text\nEvent @: received.\n```",
        "Here is the receipt you asked for:\n\nEvent @: received.",
        "Event #2: duplicate - not re-run\nEvent @: received.",
        "Event #2: done; Event @: received, no action taken",
        "Event 7f3c9a2e–9b1d–4e2a-\n8c5f-2d1a0b3c4d5e: received.",
    ];
    assert_kinds(&texts, &[Received]);
}

#[test]
fn a_form_that_is_only_shown_is_no_receipt() {
    let texts = [
        "\"Event @: done\"",
        "I will not write 'Event @: done' today.",
        "I would normally reply Event @: done",
        "When it is finished I will send:\n\nEvent @: done",
        "I am not going to say\nEvent @: received.",
        "If it works,\nEvent @: done",
        "The forms are, for example:\n- Event @: received.\n- Event @: duplicate - not re-run",
        "I refuse to write the next line.\nEvent @: received.",
        "Not Event @: done",
        "Event @ received.",
        "Event @0: done",
        "Event @-2: done",
        "Event #2: done, unlike @",
        "Event @:",
    ];
    assert_kinds(&texts, &[]);
}

#[test]
fn acted_is_a_claim_of_completion() {
    assert_outcomes(
        "ACK | done. | AMBERFALCON | AmberFalcon | Sent the SOW to Eleanor | decision recorded, no mail sent | \
         summary saved to ai/notes/a.md | the answer is 42 | completed without errors | meeting booked for tomorrow | \
         report ready: https://docs.google.com/document/d/abc | done. Let me know if you need more. | \
         removed the duplicate rows | briefing written | ACK, as requested | recorded the decision to hold | \
         created new folder | created three tasks | scheduled weekly sync | sent signed contract to Eleanor | \
         sent over the SOW | I've gone ahead and sent the SOW | saved everything to Drive | filed expense report | \
         cancelled the meeting | order cancelled | booked 2 seats | made the reservation",
        &[Acted],
    );
}

#[test]
fn a_progress_note_proves_only_received() {
    let notes = "working on it | on it | will do | in progress | queued | started | I'll send it tomorrow | \
        looking into it | almost done | pending Paul's approval | acknowledged | should be done soon | \
        will be completed by noon | being processed | probe received | asked Paul to confirm first";
    assert_outcomes(notes, &[Received]);
    assert!(!read("Event @: on it")[0].is_in_protocol_form);
    assert!(read("Event @: Received, on it")[0].is_in_protocol_form);
}

#[test]
fn any_other_outcome_proves_only_received() {
    assert_outcomes(
        "failed | not done | could not send it | NACK | error: no access | done? | which folder? | received? | \
         already did that | duplicate? | duplicate check passed | duplicate - re-ran it anyway | done, if you approve | drafted, but not sent | \
         ACK is what I would send | sent. It bounced. | hello there | in Bearbeitung | ❌ done | rejected | \
         request rejected. | timed out | ACK withheld | unchanged | I looked at it | rate limited | vetoed | \
         request shelved | task abandoned | postponed | I havenâ€™t sent it | I haven&#39;t sent it | \
         duplicate - not sure, running | see https://example.com/a | sent nothing | filed under won't do, not done | \
         success: false | done: false | completed: 0 of 3 | sent 0 emails | I have made the decision to decline | \
         I cancelled the task | task cancelled | I've prepared to send it | recorded as blocked | booked out | \
         signed contract missing | shared folder is unavailable | scheduled maintenance got in the way",
        &[Received],
    );
}

#[test]
fn a_denial_proves_nothing() {
    assert_outcomes("not received | not a duplicate | received nothing", &[]);
}

#[test]
fn an_outcome_that_starts_with_done_and_a_dash_is_always_understood() {
    assert_outcomes(
        "done - zorbled the frob | Done — nothing was pending | done - rejected the spam",
        &[Acted],
    );
}

#[test]
fn duplicates_and_blocks_are_read_with_their_text() {
    assert_outcomes(
        "duplicate - not re-run | Duplicate — not rerun. | duplicate (not run again) | duplicate | \
         duplicate - not re-run. I already sent the word. | duplicate - not re-run; tell me if you want it run again",
        &[Duplicate],
    );
    let text = |text| read(text).remove(0).text;
    assert_eq!(
        text("Event @: **blocked** — no access\nto the folder. Sorry.\n\nBest"),
        "no access to the folder. Sorry."
    );
    assert_eq!(text("Event @: blocked"), "");
    assert_eq!(text("Event @: saved at https://example.com/a_b"), "saved at https://example.com/a_b");
}

#[test]
fn ids_are_listed_once_in_order() {
    let text = format!("See {OTHER}, x{ID}.\nEvent {}: received.\n{ID}", ID.to_uppercase().replace('-', "‑"));
    assert_eq!(event_ids(&text), [OTHER.parse().unwrap(), ID.parse().unwrap()]);
    assert_eq!(receipt_ids(&text), [ID.parse().unwrap()]);
}
