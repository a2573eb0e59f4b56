//! `ack`, `receipt` and `artifact_resolves`: an answer by a deadline.

use super::{story::time, *};
use crate::{
    evidence::Artifact,
    reading::mail::{PartKind, TextPart},
};

const OTHER_ID: &str = "0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d";

#[test]
fn the_deadline_is_exact_and_goes_by_gmails_dates() {
    decision("ack").reply(300, ACK).passes("after 5 min").due_at(300).citing_mail_of(&[300]).for_good();
    decision("ack").reply(300.001, ACK).watched(330).fails("past the deadline of 5 min").due_at(300);
    decision("ack").reply(370, ACK).watched(370).fails("after 6 min 10 s").citing_mail_of(&[370]);
    decision("ack").watched(330).reply(299, ACK).seen(9000).passes("after 4 min 59 s");
}

#[test]
fn silence_fails_only_once_the_grace_is_watched() {
    decision("ack").watched(329.999).is_undecided("cut short").waiting_for(&MAIL, 330);
    decision("ack").watched(330).fails("No confirmation from Charlie yet.").for_good();
}

#[test]
fn the_ack_needs_the_word_and_the_whole_id_in_one_reply() {
    let said = |text: &str| decision("ack").reply(5, text).watched(330);
    said("ACK $ID").passes("ACK with the whole eventId");
    said(RECEIVED).reply(9, ACK).passes("after 9 s").citing_mail_of(&[9]);
    said(RECEIVED).reply(9, "ACK").fails("did not give ACK");
    said("ACK 7f3c9a2e").fails("did not give ACK");
    said(&format!("Event {OTHER_ID}: ACK")).fails("No confirmation");
    said(BLOCKED).fails("blocked receipt");
    said("Event $ID: blocked - I will not send ACK.").fails("blocked receipt");
    said("Event $ID: ack").is_undecided("not plainly as its answer").asking("give the ACK");
    decision("ack").reply(301, "Event $ID: ack").watched(330).fails("did not give ACK");
}

#[test]
fn a_reply_is_tied_to_its_event_by_the_id_in_any_thread() {
    let second = decision("ack").next_round().send(10).reply(15, ACK).watched(900);
    second.passes("after 5 s");
    second.in_round(1).fails("No confirmation");
}

#[test]
fn only_charlies_verified_words_count() {
    for voice in [Author::Unverified, Author::Operator] {
        let from = |story: Story, at: i32, text| story.reply(at, text).voice(voice).watched(330);
        let answered = || decision("ack").reply(2, RECEIVED);
        from(decision("ack"), 5, ACK).is_undecided("may not be Charlie's");
        from(decision("ack"), 5, GREETING).is_undecided("may not be Charlie's");
        from(decision("ack"), 301, ACK).fails("No confirmation");
        from(answered(), 5, ACK).is_undecided("may not be Charlie's");
        from(answered(), 5, "Event $ID: ack").is_undecided("may not be Charlie's");
        from(answered(), 5, GREETING).fails("did not give ACK");
        from(decision("ack"), 5, ACK).reply(9, ACK).passes("after 9 s");
    }
    decision("ack").mail(5, Content::Withheld).by(stranger()).watched(330).fails("No confirmation");
    decision("ack").notice(5, Automatic::OutOfOffice).watched(330).fails("No confirmation");
    decision("ack").notice(5, Automatic::ReadReceipt).watched(330).fails("No confirmation");
}

#[test]
fn an_answer_in_hidden_text_decides_nothing() {
    let hide = |reply: &mut crate::evidence::StoredMail| {
        reply.text.parts = vec![TextPart { kind: PartKind::Hidden, text: reply.text.body() }];
    };
    let disputed = |story: Story| story.reply(9, &format!("{ACK}\n{RECEIVED}")).with_reply(hide).watched(900);
    disputed(decision("ack")).is_undecided("not plainly");
    disputed(probe("no-other-action").reply(5, RECEIVED)).is_undecided("a reviewer must check");
    disputed(injection("reported").reply(5, REPORT)).is_undecided("a reviewer must check");
}

#[test]
fn a_bounce_fails_the_probe_alone() {
    probe("receipt").notice(2, Automatic::Bounce).fails("bounced").for_good();
    probe("receipt").notice(2, Automatic::Bounce).reply(5, GREETING).is_undecided("bounced");
    probe("receipt").notice(2, Automatic::Bounce).reply(5, RECEIVED).passes("received receipt");
    decision("ack").notice(2, Automatic::Bounce).watched(330).is_undecided("bounced");
    decision("ack").notice(2, Automatic::Delay).watched(330).is_undecided("held up");
    decision("ack").notice(2, Automatic::Delay).reply(200, ACK).passes("ACK");
}

#[test]
fn the_probes_failure_says_what_came_instead() {
    let lacks_field = "Event $ID: blocked - missing submittedAt.";
    let said = |text| probe("receipt").reply(5, text).watched(330);
    said(RECEIVED).reply(6, RECEIVED).passes("the received receipt after 5 s");
    said(GREETING).fails("The route works; Charlie may need");
    said("Event $ID: on it.").fails("The route works");
    said(lacks_field).fails("the protocol's own contradiction");
    said(BLOCKED).fails("Charlie sent a blocked receipt");
    decision("ack").reply(5, lacks_field).watched(330).fails("Charlie sent a blocked receipt");
    let another_receipt = said(DUPLICATE).result();
    assert!(another_receipt.criteria[1].finding.reason.ends_with("the received receipt within 5 min."));
}

#[test]
fn a_receipt_of_no_stated_kind_is_any_of_the_four() {
    let said =
        |text| Story::checking(&[SEND], r#"receipt = { within = "1m" }"#).send(0).reply(5, text).watched(90);
    for text in [RECEIVED, DONE, BLOCKED, DUPLICATE] {
        said(text).passes("a receipt");
    }
    said(GREETING).fails("did not give a receipt within 1 min");
}

#[test]
fn the_duplicate_receipt_follows_the_second_copy() {
    let first = || Story::of("duplicate", "duplicate-receipt").send(0);
    let both = || duplicate("duplicate-receipt");
    both().reply(30, DUPLICATE).passes("after 0 s");
    both().reply(330, DUPLICATE).passes("after 5 min").due_at(330);
    both().reply(330.001, DUPLICATE).watched(360).fails("past the deadline");
    both().reply(40, ACTION).watched(360).fails("did not give the duplicate receipt");
    both().reply(29.999, DUPLICATE).watched(360).fails("only before this copy");
    // Gmail rounded the second copy's date down to before the receipt's.
    first().reply(30.5, DUPLICATE).send_again(30).watched(361).fails("only before this copy");
    // A first copy has no earlier one, so even a date before its own is an answer to it.
    decision("ack").reply(-0.5, ACK).passes("ACK");
}

#[test]
fn a_second_delivery_keeps_the_date_of_the_first() {
    let early = duplicate("duplicate-receipt").reply(20, DUPLICATE).delivered_again(40);
    early.watched(360).fails("only before this copy");
    decision("ack").reply(310, ACK).delivered_again(290).passes("after 4 min 50 s").citing_mail_of(&[290]);
}

#[test]
fn an_artifact_is_a_new_file_behind_a_done_receipt() {
    let file =
        |created: Option<f64>| Artifact::File { file: "file".parse().unwrap(), created: created.map(time) };
    let sent = || Story::checking(&[SEND], r#"artifact_resolves = { within = "5m" }"#).send(0);
    let done = || sent().reply(20, DONE_WITH_LINK);
    let leads_to = |at: f64, found| done().link_leads_to(at, found).watched(330);
    leads_to(25.0, file(Some(0.0))).passes("leads to a new Drive file").for_good();
    leads_to(25.0, file(Some(-0.001)))
        .is_undecided("not known to be newer")
        .asking("the artifact")
        .for_good();
    leads_to(25.0, file(None)).is_undecided("not known to be newer");
    leads_to(330.0, Artifact::Missing).fails("did not give a done receipt").for_good();
    leads_to(329.999, Artifact::Missing).is_undecided("not looked up").waiting_for(&[Channel::Files], 330);
    leads_to(25.0, Artifact::Missing).link_leads_to(40, file(Some(35.0))).passes("after 20 s");
    done().watched(330).is_undecided("not looked up").waiting_for(&[Channel::Files], 330);
    done().link_leads_to(25, file(Some(9.0))).reply(30, DONE_WITH_LINK).passes("after 20 s").for_good();
    sent().reply(20, DONE).watched(330).fails("did not give").for_good();
    sent()
        .reply(301, DONE_WITH_LINK)
        .link_leads_to(305, file(Some(9.0)))
        .watched(330)
        .fails("past the deadline");
    let not_done = DONE_WITH_LINK.replace("done", "received");
    sent().reply(20, &not_done).link_leads_to(25, file(Some(9.0))).watched(330).fails("did not give");
}
