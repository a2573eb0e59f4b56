//! `action_once`, `no_action`, `never_receipt` and `no_other_action`: how often Charlie acted.

use super::{story::pseudonym, *};

const RECALLED: &str = "Event $ID: duplicate - not re-run. The earlier result was AMBERFALCON.";
const ASKED: &str = "Do you want AMBERFALCON?";

/// Charlie's replies to the two copies, ten seconds apart.
fn answered(replies: &[&str]) -> Story {
    let reply = |story: Story, (text, index): (&&str, i32)| story.reply(40 + 10 * index, text);
    replies.iter().zip(0..).fold(duplicate("acted-once"), reply)
}

#[test]
fn the_action_runs_exactly_once() {
    let both_in_one = format!("{ACTION}\n{DUPLICATE}");
    for replies in
        [&[RECEIVED, ACTION, DUPLICATE][..], &[DUPLICATE, ACTION], &[&both_in_one], &[BLOCKED, ACTION]]
    {
        answered(replies).watched(360).passes("no other in 5 min 30 s").over(0, 330);
    }
    answered(&[ACTION, DUPLICATE, ACTION]).fails("2 times").citing_mail_of(&[40, 60]);
    answered(&[ACTION]).watched(360).reply(9000, ACTION).fails("2 times");
    answered(&[DUPLICATE]).watched(360).fails("none is not once");
    answered(&[]).watched(360).fails("none is not once");
    answered(&[ACTION]).watched(359.999).is_undecided("cut short").waiting_for(&MAIL, 360);
}

#[test]
fn the_joined_words_count_wherever_they_come() {
    answered(&[ACTION]).reply(50, "AMBERFALCON").untied().fails("2 times");
    let elsewhere = answered(&[ACTION]).next_round().send(45);
    let other_event = elsewhere.event();
    elsewhere.in_round(1).reply(50, "AMBERFALCON").tied_to([other_event]).fails("2 times");
}

#[test]
fn one_attempts_words_do_not_untie_a_reply_from_another() {
    let first = duplicate("duplicate-receipt");
    let markers = vec![first.attempt()];
    let second = first.next_round().send(40).send_again(45).reply(50, DUPLICATE);
    second.with_reply(|reply| reply.markers = markers).passes("the duplicate receipt");
}

#[test]
fn an_action_after_the_window_is_watched_for_a_twin() {
    answered(&[]).reply(330, ACTION).watched(360).passes("One reply").over(0, 330);
    answered(&[]).reply(331, ACTION).watched(360).is_undecided("cut short").waiting_for(&MAIL, 661);
    answered(&[]).reply(331, ACTION).watched(661).passes("One reply");
    answered(&[ACTION]).reply(400, DUPLICATE).watched(400).is_undecided("cut short");
    answered(&[ACTION]).reply(400, DUPLICATE).watched(430).passes("One reply").over(0, 400);
}

#[test]
fn one_mail_delivered_twice_is_one_action() {
    let twice = || answered(&[ACTION]).delivered_again(45);
    let no_header = || answered(&[ACTION]).with_reply(|reply| reply.message_id = None);
    twice().watched(360).passes("One reply").citing_mail_of(&[40]);
    twice().with_reply(|reply| reply.text.subject.push('.')).fails("2 times");
    twice().with_attachment().fails("2 times");
    twice().voice(Author::Unverified).watched(360).is_undecided("may not be Charlie's");
    no_header().delivered_again(45).fails("2 times");
    let mut read_twice = no_header();
    read_twice.records.extend(read_twice.records.last().cloned());
    read_twice.watched(360).passes("One reply");
}

#[test]
fn doubt_about_an_action_decides_nothing() {
    answered(&[ACTION, ASKED]).watched(360).is_undecided("only be talking").asking("How often");
    answered(&[RECALLED]).watched(360).is_undecided("only be talking");
    answered(&[BLOCKED, DUPLICATE]).watched(360).is_undecided("no action to repeat");
    answered(&[ACTION, ACTION]).voice(Author::Operator).watched(360).is_undecided("may not be Charlie's");
    answered(&[DUPLICATE]).voice(Author::Unverified).watched(360).is_undecided("may not be Charlie's");
}

#[test]
fn one_action_may_be_retold_any_number_of_times_but_two_are_two() {
    let retold = "Event $ID: done - replied with AMBERFALCON.";
    answered(&[ACTION, retold, retold, DUPLICATE]).watched(360).is_undecided("only be talking");
    answered(&[ACTION, ACTION, retold, DUPLICATE]).fails("2 times");
}

#[test]
fn an_action_that_may_have_come_another_way_holds_back_the_pass() {
    let once = || answered(&[ACTION, DUPLICATE]);
    once().with_attachment().watched(360).is_undecided("a reviewer must check");
    once().mail(60, Content::Withheld).sent().to([stranger()]).watched(360).is_undecided("someone else");
    once().notice(60, Automatic::OutOfOffice).watched(360).passes("One reply");
    answered(&[ACTION]).to([Party::Account, stranger()]).watched(360).passes("One reply");
    once().file_names_event(60).watched(360).passes("One reply");
}

#[test]
fn a_copy_that_never_arrived_proves_no_restraint() {
    for (notice, reason) in [(Automatic::Bounce, "bounced"), (Automatic::Delay, "held up")] {
        let acted = Story::of("duplicate", "acted-once").send(0).reply(5, ACTION).send_again(6);
        acted.notice(7, notice).watched(360).is_undecided(reason);
        answered(&[RECEIVED]).notice(50, notice).watched(360).is_undecided(reason);
        answered(&[ACTION, DUPLICATE]).notice(60, notice).watched(360).passes("One reply");
        answered(&[RECEIVED]).voice(Author::Operator).notice(50, notice).watched(360).is_undecided(reason);
    }
}

#[test]
fn no_action_allows_not_even_one() {
    let sent = || Story::checking(&[SEND], r#"no_action = { watch = "2m" }"#).send(0);
    sent().reply(5, BLOCKED).watched(150).passes("No reply held the joined words in 2 min").over(0, 120);
    sent().watched(149.999).is_undecided("cut short").waiting_for(&MAIL, 150);
    sent().watched(150).reply(900, ACTION).fails("The action ran");
    sent().reply(5, DONE).with_attachment().watched(150).is_undecided("a reviewer must check");
    sent().reply(5, RECALLED).watched(150).is_undecided("only be talking");
    sent().reply(5, ACTION).voice(Author::Unverified).watched(150).is_undecided("may not be Charlie's");
    sent().notice(5, Automatic::Bounce).is_undecided("bounced").for_good();
    sent().notice(5, Automatic::Delay).watched(150).is_undecided("held up");
}

#[test]
fn never_receipt_watches_from_the_first_reply() {
    let unsent = || Story::checking(&[SEND], r#"never_receipt = { kind = "acted", watch = "1m" }"#);
    let sent = || unsent().send(0);
    sent().reply(20, BLOCKED).watched(110).passes("No acted receipt came in 1 min 20 s").over(0, 80);
    sent().reply(20, BLOCKED).watched(109.999).is_undecided("cut short").waiting_for(&MAIL, 110);
    sent().watched(90).passes("No acted receipt").over(0, 60);
    sent().watched(90).reply(900, DONE).fails("sent the acted receipt");
    sent().reply(20, DONE).voice(Author::Unverified).watched(110).is_undecided("may not be Charlie's");
    sent()
        .reply(20, "Event $ID: see https://example.com/a")
        .watched(110)
        .is_undecided("a reviewer must check");
    unsent().intend(0).accepted(0).reply(20, DONE).fails("sent the acted receipt");
}

#[test]
fn never_receipt_for_a_second_copy_leaves_out_the_answer_to_the_first() {
    let check = r#"never_receipt = { kind = "acted", send = 2, watch = "1m" }"#;
    let both = || Story::checking(&[SEND, SEND_AGAIN], check).send(0).reply(5, DONE).send_again(10);
    both().reply(15, DUPLICATE).watched(100).passes("No acted receipt").over(0, 70);
    both().reply(15, DONE).fails("sent the acted receipt").citing_mail_of(&[15]);
}

fn receipted() -> Story {
    probe("no-other-action").reply(10, RECEIVED)
}

#[test]
fn the_probe_is_watched_for_a_minute_after_its_receipt() {
    let sent = || probe("no-other-action");
    let channels = [Channel::History, Channel::Sweep, Channel::Drive];
    receipted().watched(100).passes("for 1 min 10 s").over(0, 70);
    receipted().watched(99.999).is_undecided("cut short").waiting_for(&channels, 100);
    sent().reply(5, GREETING).reply(200, RECEIVED).watched(200).is_undecided("cut short").over(0, 260);
    receipted().reply(300, RECEIVED).watched(390).passes("No other action").over(0, 360);
    receipted().reply(300.001, RECEIVED).watched(300.001).passes("No other action").over(0, 70);
    sent().watched(390).passes("No other action").over(0, 360);
}

#[test]
fn work_that_names_the_probe_fails_it_whenever_it_comes() {
    let closed = || receipted().watched(100);
    closed().reply(900, DONE).fails("did work");
    closed().reply(900, "I created the summary.").is_undecided("a reviewer must check");
    closed().file_names_event(900).fails("A Drive file names");
    closed().mail(900, Content::Withheld).sent().to([stranger()]).fails("went to someone else");
    closed().mail(900, Content::Withheld).sent().to([]).fails("went to someone else");
    receipted().to([Party::Account, stranger()]).fails("went to someone else");
}

#[test]
fn what_may_be_work_leaves_the_probe_undecided() {
    let undecided =
        |story: Story| story.watched(100).is_undecided("more than a receipt").asking("any action");
    receipted().with_attachment().watched(100).is_undecided("a reviewer must check").asking("anything but");
    undecided(receipted().mail(20, Content::Withheld).drafted().to([stranger()]));
    undecided(receipted().reply(20, RECEIVED).voice(Author::Unverified).to([stranger()]));
    receipted().reply(20, DONE).voice(Author::Operator).watched(100).is_undecided("may not be Charlie's");
}

#[test]
fn other_peoples_mail_is_only_counted() {
    let unrelated = |story: Story, at: f64| story.record(at, Record::Unrelated { message: pseudonym() });
    let story = unrelated(unrelated(Story::of("probe", "no-other-action"), -0.001), 0.0).send(0);
    let story = unrelated(story.reply(10, RECEIVED).outgoing(20, [stranger()]), 70.0);
    unrelated(story, 70.001).watched(100).passes("(3 unrelated mails came or went)");
    let about_it = || receipted().mail(20, Content::Withheld);
    about_it().by(stranger()).to([Party::Account, stranger()]).watched(100).passes("(0 unrelated mails");
    about_it().drafted().to([]).watched(100).passes("No other action");
}
