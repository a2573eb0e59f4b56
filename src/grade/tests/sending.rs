//! Did the mail go, and from when is it timed?

use super::*;

fn unsent(criterion: &str) -> Story {
    Story::of("decision", criterion)
}

#[test]
fn gmails_answer_or_a_sent_copy_proves_the_send() {
    unsent("accepted").intend(0).accepted(1).passes("Gmail accepted 1 mail.");
    unsent("accepted").intend(0).answer_lost(30).sent_copy(1).passes("accepted");
    unsent("accepted").intend(0).sent_copy(1).passes("accepted");
    unsent("accepted").intend(0).turned_down(1).accepted(6).passes("accepted");
    unsent("accepted").intend(0).turned_down(1).sent_copy(1).passes("accepted");
}

#[test]
fn a_mail_that_did_not_go_tests_nothing() {
    let abandoned =
        |story: &Story| Record::Abandoned { attempt: story.attempt(), cause: "no login".to_owned() };
    for criterion in ["accepted", "ack"] {
        let story = || unsent(criterion);
        story().watched(900).is_undecided("The mail was not sent: the run ended first").for_good();
        story().then(0, abandoned).is_undecided("The mail was not sent: no login");
        story().intend(0).turned_down(1).watched(900).is_undecided("was not sent: a rate limit").for_good();
    }
    Story::of("duplicate", "accepted-twice").send(0).is_undecided("Mail 2 was not sent");
}

#[test]
fn a_missing_copy_is_looked_for_and_then_given_up() {
    let lost = || unsent("ack").intend(0).answer_lost(30);
    lost().watched(119.999).is_undecided("answer was lost (a timeout)").waiting_for(&MAIL, 120);
    lost().watched(120).is_undecided("It was not sent again").for_good();
    unsent("ack").intend(0).is_undecided("lost (the run ended first)").waiting_for(&MAIL, 90);
    unsent("ack")
        .intend(0)
        .accepted(1)
        .reply(5, ACK)
        .is_undecided("nothing can be timed")
        .waiting_for(&MAIL, 91);
}

#[test]
fn latency_runs_from_the_sent_copy_and_the_watch_from_gmails_answer() {
    let slow = || unsent("ack").intend(0).accepted(20).sent_copy(10);
    slow().reply(310, ACK).passes("after 5 min").due_at(320);
    slow().reply(310.001, ACK).watched(349).is_undecided("cut short").waiting_for(&MAIL, 350);
}

#[test]
fn a_copy_found_long_after_a_lost_answer_does_not_move_the_deadline() {
    let found_late =
        |story: Story, skew| story.sent_copy(10).seen(1000).with_gmail_ahead_by(skew).watched(1000);
    found_late(unsent("ack").intend(0).answer_lost(30), 0).fails("No confirmation").due_at(330);
    found_late(unsent("ack").intend(0).answer_lost(5), 0).fails("No confirmation").due_at(310);
    found_late(unsent("ack").intend(0).answer_lost(30), -3600).fails("No confirmation").due_at(330);
    found_late(unsent("ack").intend(0), 0).fails("No confirmation").due_at(310);
    // Gmail's date is no guide when its clock is ahead, so the watch errs on the long side.
    found_late(unsent("ack").intend(0).answer_lost(30), 3600).is_undecided("cut short").due_at(1300);
    found_late(unsent("ack").intend(0), 3600).is_undecided("cut short").due_at(1300);
}

#[test]
fn two_copies_go_at_most_a_minute_apart() {
    let first = || Story::of("duplicate", "accepted-twice").send(0);
    first().send_again(60).passes("Gmail accepted 2 mails, 1 min apart");
    first().send_again(60.001).is_undecided("not within 1 min");
    first().intend_again(30).accepted(30).is_undecided("nothing can be timed");
    first().intend_again(30).turned_down(30).is_undecided("Mail 2 was not sent");
}

#[test]
fn our_clock_settles_what_whole_seconds_leave_open() {
    let dated = |second: f64| {
        let first = Story::of("duplicate", "accepted-twice").intend(0.9).accepted(0.9).sent_copy(0);
        first.intend_again(60.5).accepted(60.9).sent_copy(second).with_gmail_ahead_by(0)
    };
    dated(61.0).passes("1 min apart");
    dated(60.5).is_undecided("not within 1 min");
    dated(62.0).is_undecided("not within 1 min");
}

#[test]
fn a_late_second_copy_fails_nobody_but_excuses_no_second_action() {
    let late = |criterion| Story::of("duplicate", criterion).send(0).send_again(61);
    late("duplicate-receipt").watched(900).is_undecided("not within 1 min");
    late("acted-once").watched(900).is_undecided("not within 1 min");
    late("acted-once").reply(70, ACTION).watched(900).is_undecided("not within 1 min");
    late("acted-once").reply(70, ACTION).reply(80, ACTION).fails("2 times");
}
