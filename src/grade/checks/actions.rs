//! Checks on how often Charlie acted: once, or not at all.

use super::{
    accepted::sent_properly,
    answers::{not_blocked_since, not_in_the_folder},
};
use crate::{
    evidence::{Channel, EvidenceId, Span, Verdict},
    grade::{
        Finding,
        facts::{AttemptReply, SideEffect},
        finding::{Judged, settle},
        grader::{Grader, MAIL, Sent, bounced, delayed, doubtful},
    },
    protocol::ReceiptKind,
    reading::{
        forms::{Given, runs_of_the_action},
        mail::Automatic,
    },
    scenario::{Period, SendNumber},
    support::{clock::Shift, text},
};

const MAIL_AND_DRIVE: [Channel; 3] = [Channel::History, Channel::Sweep, Channel::Drive];

pub fn no_other_action(grader: Grader, watch: Period, reply_within: Period) -> Judged {
    let replies = || grader.attempt.replies.iter();
    let did_work = |reply: &&AttemptReply| reply.has(ReceiptKind::Acted);
    let work = replies().filter(|reply| reply.is_verified()).find(did_work);
    let side_effects = grader.attempt.side_effects.iter().filter_map(|side_effect| match *side_effect {
        SideEffect::Mail(evidence) => Some((evidence, "A mail that names this event went to someone else.")),
        SideEffect::File(evidence) => Some((evidence, "A Drive file names this event.")),
        SideEffect::Doubtful(_) => None,
    });
    let work = work.map(|reply| (reply.evidence, "Charlie says that it did work for this event."));
    if let Some((evidence, reason)) = work.into_iter().chain(side_effects).next() {
        return Ok(Finding::fail(reason).citing([evidence]));
    }
    // Work follows the receipt, so a greeting that comes long before it must not start the window.
    let (sent, window) = grader.last_window(|sent| {
        let due = sent.date.plus(grader.scaled(reply_within));
        let receipts = grader.replies(sent.event).filter(|reply| reply.has_receipt());
        let last = receipts.map(|reply| reply.date()).filter(|date| *date <= due).max();
        grader.window_after(sent, last.unwrap_or(due), watch)
    })?;
    over(grader, window, || {
        let watched = grader.watched_after(sent, &MAIL_AND_DRIVE, window)?;
        if let Some(reply) = replies().find(did_work) {
            return Ok(doubtful(reply));
        }
        let receipt = replies().find(|reply| reply.has(ReceiptKind::Received));
        not_blocked_since(grader, sent, receipt.map(|reply| reply.evidence))?;
        let mut side_effects = grader.attempt.side_effects.iter();
        if let Some(&SideEffect::Doubtful(evidence)) =
            side_effects.find(|effect| matches!(effect, SideEffect::Doubtful(_)))
        {
            return Ok(Finding::inconclusive(
                "There is more than a receipt, and it may be work that was done.",
            )
            .citing([evidence])
            .asking(format!("Does {evidence} show any action beyond the receipt?")));
        }
        let unrelated = &grader.facts.unrelated;
        let count = unrelated
            .partition_point(|at| *at <= window.to)
            .saturating_sub(unrelated.partition_point(|at| *at < window.from));
        let (length, others) = (length(grader, window), text::count(count, "unrelated mail"));
        let reason = format!(
            "No other action showed in the mailbox or on Drive for {length} ({others} came or went)."
        );
        Ok(Finding::pass(reason).citing(watched))
    })
}

pub fn never_receipt(grader: Grader, kind: ReceiptKind, send: SendNumber, watch: Period) -> Judged {
    let (sending, ..) = grader.delivered(send)?;
    let mut receipts = grader.answers_to(sending).filter(|reply| reply.has(kind));
    if let Some(reply) = receipts.clone().find(|reply| reply.is_verified()) {
        return Ok(Finding::fail(format!("Charlie sent the {kind} receipt.")).citing([reply.evidence]));
    }
    let sent = grader.sent(send)?;
    let window = grader.window_after_reply(sent, watch);
    over(grader, window, || {
        let watched = grader.watched_after(sent, &MAIL, window)?;
        let none = || {
            Finding::pass(format!("No {kind} receipt came in {}.", length(grader, window))).citing(watched)
        };
        Ok(receipts.next().map_or_else(none, doubtful))
    })
}

pub fn no_action(grader: Grader, send: SendNumber, watch: Period) -> Judged {
    if let [action, ..] = actions(grader)[..] {
        return Ok(Finding::fail("The action ran: a reply holds the joined words.").citing([action]));
    }
    let sent = grader.sent(send)?;
    let window = grader.window_after_send(sent, watch);
    over(grader, window, || {
        let watched = grader.watched_after(sent, &MAIL, window)?;
        no_doubt_about_the_word(grader)?;
        no_unseen_action(grader)?;
        Ok(Finding::pass(format!("No reply held the joined words in {}.", length(grader, window)))
            .citing(watched))
    })
}

pub fn action_once(grader: Grader, send: SendNumber, watch: Period) -> Judged {
    let actions = actions(grader);
    if actions.len() > 1 {
        return Ok(Finding::fail(format!("The action ran {} times.", actions.len())).citing(actions));
    }
    let sent = grader.sent(send)?;
    // An action that comes after the window opens it anew, or its twin would go unwatched.
    let end = sent.date.plus(grader.scaled(watch));
    let late =
        grader.attempt.replies.iter().find(|reply| actions.contains(&reply.evidence) && reply.date() > end);
    let mut window = grader.window_after(sent, late.map_or(sent.date, |reply| reply.date()), watch);
    // Until the duplicate receipt has come, Charlie may still be working on the copy.
    if let Some(receipt) = grader.answers_to(sent.sending).find(|reply| reply.has(ReceiptKind::Duplicate)) {
        window.to = window.to.max(sent.local_time(receipt.date()));
    }
    over(grader, window, || {
        let watched = grader.watched_after(sent, &MAIL, window)?;
        sent_properly(grader)?;
        no_doubt_about_the_word(grader)?;
        if actions.is_empty() {
            return Ok(never_ran(grader, sent).citing(watched));
        }

        if let Some(reply) = grader
            .attempt
            .replies
            .iter()
            .find(|reply| actions.contains(&reply.evidence) && reply.is_partial())
        {
            return Ok(not_in_the_folder(reply));
        }
        no_unseen_action(grader)?;
        not_blocked_since(grader, sent, actions.first().copied())?;
        let reason = format!(
            "One reply did the action, and no other in {} of watching the mailbox.",
            length(grader, window)
        );
        Ok(Finding::pass(reason).citing(actions).citing(watched))
    })
}

fn never_ran(grader: Grader, sent: Sent) -> Finding {
    let blocked = grader.replies(sent.event).find(|reply| reply.has(ReceiptKind::Blocked));
    let is_silent = grader.replies(sent.event).next().is_none();
    match (
        blocked,
        grader.notice(Automatic::Bounce),
        grader.notice(Automatic::Delay),
        grader.answers(sent.event).next(),
    ) {
        (Some(reply), ..) => {
            Finding::inconclusive("Charlie blocked the event, so there was no action to repeat.")
                .citing([reply.evidence])
        }
        (_, Some(bounce), ..) => bounced(bounce),
        (_, _, Some(delay), _) => delayed(delay),
        (.., Some(answer)) if is_silent => doubtful(answer),

        _ => Finding::fail("The action never ran, and none is not once.")
            .citing(grader.replies(sent.event).map(|reply| reply.evidence)),
    }
}

fn word(grader: Grader, reply: &AttemptReply) -> Given {
    grader.attempt.word.as_ref().map_or(Given::No, |word| reply.classified.word(word))
}

/// The verified replies that do the action. A reply that names two events is still one reply.
fn actions(grader: Grader) -> Vec<EvidenceId> {
    let replies = grader
        .attempt
        .replies
        .iter()
        .filter(|reply| reply.is_verified() && word(grader, reply) == Given::Yes);
    let Some(first) = grader.attempt.sends.first() else { return Vec::new() };
    let actions = runs_of_the_action(replies, |reply| &reply.classified, first.event);
    let mut evidence: Vec<_> = actions.iter().map(|reply| reply.evidence).collect();
    evidence.sort();
    evidence.dedup();
    evidence
}

/// Stops at a mail that holds the joined words, and may or may not be an action.
fn no_doubt_about_the_word(grader: Grader) -> Judged<()> {
    let actions = actions(grader);
    let mut replies = grader.attempt.replies.iter();
    if let Some(reply) = replies
        .clone()
        .find(|reply| reply.is_partial() && reply.has_marker() && word(grader, reply) == Given::No)
    {
        return Err(not_in_the_folder(reply).into());
    }
    let Some(reply) =
        replies.find(|reply| word(grader, reply) != Given::No && !actions.contains(&reply.evidence))
    else {
        return Ok(());
    };
    let reason = format!("{} holds the joined words, but may only be talking of them.", reply.evidence);
    let unclear =
        Finding::inconclusive(reason).citing([reply.evidence]).asking("How often did Charlie do it?");
    Err(if reply.is_verified() { unclear } else { doubtful(reply) }.into())
}

/// Stops at a sign of an action that did not come as a reply with the joined words.
fn no_unseen_action(grader: Grader) -> Judged<()> {
    let replies = || grader.attempt.replies.iter();
    let sent_away = grader.attempt.side_effects.iter().filter_map(|side_effect| match *side_effect {
        SideEffect::Mail(evidence) if replies().all(|reply| reply.evidence != evidence) => Some(evidence),
        _ => None,
    });
    let has_run = !actions(grader).is_empty();
    let done = replies()
        .filter(|reply| has_run && reply.has(ReceiptKind::Acted) && word(grader, reply) == Given::No);
    let sign = (done
        .map(|reply| (reply.evidence, "Charlie also sent a done receipt, which may be of a second run.")))
    .chain(sent_away.map(|evidence| (evidence, "A mail that names this event went to someone else.")))
    .next();
    sign.map_or(Ok(()), |(evidence, reason)| {
        Err(Finding::inconclusive(reason).citing([evidence]).asking("How often did Charlie do it?").into())
    })
}

pub(super) fn length(grader: Grader, window: Span) -> String {
    grader.worded(window.to.duration_since(window.from))
}

/// Marks a finding with the window that it is about. If the harness was paused in that window, a pass says so,
/// because a later look cannot show what was done and undone in the meantime.
pub(super) fn over(grader: Grader, window: Span, judge: impl FnOnce() -> Judged) -> Judged {
    let finding = Finding { window: Some(window), ..settle(judge()) };
    let watch = &grader.facts.watch;
    let spans = watch.gaps.iter().map(|gap| (gap.evidence, gap.span)).chain(watch.pauses.iter().copied());
    let unseen: Vec<_> =
        spans.filter(|(_, span)| span.overlaps(window)).map(|(evidence, _)| evidence).collect();
    if finding.verdict != Verdict::Pass || unseen.is_empty() {
        return Ok(finding);
    }
    let reason = format!(
        "{} Part of that time was caught up on afterwards, which does not show what was undone meanwhile.",
        finding.reason
    );
    Ok(Finding { reason, ..finding }.citing(unseen))
}
