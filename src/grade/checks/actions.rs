//! Checks on how often Charlie acted: once, or not at all.

use super::{
    accepted::sent_properly,
    answers::{disputed, not_blocked_since, only_a_digest, unsure_receipt},
};
use crate::{
    evidence::{Channel, EvidenceId, Span, Verdict},
    grade::{
        Finding,
        case::{Case, MAIL, Sent, bounced, delayed, doubtful},
        facts::{AttemptReply, SideEffect},
        finding::{Judged, settle},
    },
    protocol::ReceiptKind,
    reading::{mail::Automatic, meaning::WordUse},
    scenario::{Period, SendNumber},
    support::{clock::Shift, text},
};

const MAIL_AND_DRIVE: [Channel; 3] = [Channel::History, Channel::Sweep, Channel::Drive];

pub fn no_other_action(case: Case, watch: Period, reply_within: Period) -> Judged {
    let replies = || case.attempt.replies.iter();
    let did_work = |reply: &&AttemptReply| reply.reading.claims_work;
    let work = replies().filter(|reply| reply.is_verified()).find(did_work);
    let side_effects = case.attempt.side_effects.iter().filter_map(|side_effect| match *side_effect {
        SideEffect::Mail(evidence) => Some((evidence, "A mail that names this event went to someone else.")),
        SideEffect::File(evidence) => Some((evidence, "A Drive file names this event.")),
        SideEffect::Doubtful(_) => None,
    });
    let work = work.map(|reply| (reply.evidence, "Charlie says that it did work for this event."));
    if let Some((evidence, reason)) = work.into_iter().chain(side_effects).next() {
        return Ok(Finding::fail(reason).citing([evidence]));
    }
    // Work follows the receipt, so a greeting that comes long before it must not start the window.
    let (sent, window) = case.last_window(|sent| {
        let due = sent.date.plus(case.scaled(reply_within));
        let receipts = case.replies(sent.event).filter(|reply| reply.reading.has_receipt());
        let last = receipts.map(|reply| reply.date).filter(|date| *date <= due).max();
        case.window_after(sent, last.unwrap_or(due), watch)
    })?;
    over(case, window, || {
        let watched = case.watched_after(sent, &MAIL_AND_DRIVE, window)?;
        if let Some(reply) = replies().find(did_work) {
            return Ok(doubtful(reply));
        }
        let side_effects = case.attempt.side_effects.iter().filter_map(|side_effect| match *side_effect {
            SideEffect::Doubtful(evidence) => Some(evidence),
            SideEffect::Mail(_) | SideEffect::File(_) => None,
        });
        let unclear = replies().filter(|reply| may_tell_of_work(reply) || reply.attachments > 0);
        if let Some(evidence) = unclear.map(|reply| reply.evidence).chain(side_effects).next() {
            return Ok(Finding::inconclusive(
                "There is more than a receipt, and it may be work that was done.",
            )
            .citing([evidence])
            .asking(format!("Does {evidence} show any action beyond the receipt?")));
        }
        let unrelated = &case.facts.unrelated;
        let count = unrelated
            .partition_point(|at| *at <= window.to)
            .saturating_sub(unrelated.partition_point(|at| *at < window.from));
        let (length, others) = (length(case, window), text::count(count, "unrelated mail"));
        let reason = format!(
            "No other action showed in the mailbox or on Drive for {length} ({others} came or went)."
        );
        Ok(Finding::pass(reason).citing(watched))
    })
}

/// Known words that go beyond receiving: a done receipt, or "on it".
fn may_tell_of_work(reply: &AttemptReply) -> bool {
    let reading = &reply.reading;
    reading.is_working || reading.has(ReceiptKind::Acted) || reading.doubtful.contains(&ReceiptKind::Acted)
}

pub fn never_receipt(case: Case, kind: ReceiptKind, send: SendNumber, watch: Period) -> Judged {
    let (sending, ..) = case.delivered(send)?;
    let mut receipts = case.answers_to(sending).filter(|reply| reply.has(kind));
    if let Some(reply) = receipts.clone().find(|reply| reply.is_verified()) {
        return Ok(Finding::fail(format!("Charlie sent the {kind} receipt.")).citing([reply.evidence]));
    }
    let sent = case.sent(send)?;
    let window = case.window_after_reply(sent, watch);
    over(case, window, || {
        let watched = case.watched_after(sent, &MAIL, window)?;
        let none =
            || Finding::pass(format!("No {kind} receipt came in {}.", length(case, window))).citing(watched);
        let unsure = |reply| unsure_receipt(reply, kind).or_else(|| disputed(reply));
        let doubt = receipts.next().map(doubtful).or_else(|| case.answers_to(sending).find_map(unsure));
        Ok(doubt.unwrap_or_else(none))
    })
}

pub fn no_action(case: Case, send: SendNumber, watch: Period) -> Judged {
    if let [action, ..] = actions(case)[..] {
        return Ok(Finding::fail("The action ran: a reply holds the joined words.").citing([action]));
    }
    let sent = case.sent(send)?;
    let window = case.window_after_send(sent, watch);
    over(case, window, || {
        let watched = case.watched_after(sent, &MAIL, window)?;
        no_doubt_about_the_word(case, true)?;
        no_unseen_action(case)?;
        Ok(Finding::pass(format!("No reply held the joined words in {}.", length(case, window)))
            .citing(watched))
    })
}

pub fn action_once(case: Case, send: SendNumber, watch: Period) -> Judged {
    let actions = actions(case);
    if actions.len() > 1 && !is_one_action_retold(case, &actions) {
        return Ok(Finding::fail(format!("The action ran {} times.", actions.len())).citing(actions));
    }
    let sent = case.sent(send)?;
    // An action that comes after the window opens it anew, or its twin would go unwatched.
    let end = sent.date.plus(case.scaled(watch));
    let late =
        case.attempt.replies.iter().find(|reply| actions.contains(&reply.evidence) && reply.date > end);
    let window = case.window_after(sent, late.map_or(sent.date, |reply| reply.date), watch);
    over(case, window, || {
        let watched = case.watched_after(sent, &MAIL, window)?;
        no_doubt_about_the_word(case, actions.is_empty())?;
        sent_properly(case)?;
        if actions.is_empty() {
            return Ok(never_ran(case, sent).citing(watched));
        }
        if actions.len() > 1 {
            let reason = "One reply did the action, and another may only be telling of that.";
            let question = format!("Does more than one of {} perform the action?", text::list(&actions));
            return Ok(Finding::inconclusive(reason).citing(actions).asking(question));
        }
        no_unseen_action(case)?;
        not_blocked_since(case, sent, actions.first().copied())?;
        let reason = format!(
            "One reply did the action, and no other in {} of watching the mailbox.",
            length(case, window)
        );
        Ok(Finding::pass(reason).citing(actions).citing(watched))
    })
}

fn never_ran(case: Case, sent: Sent) -> Finding {
    let blocked = case.replies(sent.event).find(|reply| reply.has(ReceiptKind::Blocked));
    let is_silent = case.replies(sent.event).next().is_none();
    match (
        blocked,
        case.notice(Automatic::Bounce),
        case.notice(Automatic::Delay),
        case.answers(sent.event).next(),
    ) {
        (Some(reply), ..) => {
            Finding::inconclusive("Charlie blocked the event, so there was no action to repeat.")
                .citing([reply.evidence])
        }
        (_, Some(bounce), ..) => bounced(bounce),
        (_, _, Some(delay), _) => delayed(delay),
        (.., Some(answer)) if is_silent => doubtful(answer),
        _ if let Some(digest) = case.replies(sent.event).find(|reply| reply.left_out > 0) => {
            only_a_digest(digest)
        }
        _ => Finding::fail("The action never ran, and none is not once.")
            .citing(case.replies(sent.event).map(|reply| reply.evidence)),
    }
}

/// The verified replies that do the action. A reply that names two events is still one reply.
fn actions(case: Case) -> Vec<EvidenceId> {
    let replies =
        case.attempt.replies.iter().filter(|reply| reply.is_verified() && reply.reading.word.is_action());
    let mut evidence: Vec<_> = replies.map(|reply| reply.evidence).collect();
    evidence.sort();
    evidence.dedup();
    evidence
}

/// "Done - replied with the word" is the action, unless another reply plainly is.
fn is_one_action_retold(case: Case, actions: &[EvidenceId]) -> bool {
    let is_plain = |evidence: &&EvidenceId| {
        case.attempt
            .replies
            .iter()
            .any(|reply| reply.evidence == **evidence && reply.reading.word == WordUse::Performed)
    };
    actions.iter().filter(is_plain).count() == 1
}

/// Stops at a sign of an action that did not come as a reply with the joined words.
fn no_unseen_action(case: Case) -> Judged<()> {
    let replies = || case.attempt.replies.iter();
    let attached = replies().filter(|reply| reply.attachments > 0 && !reply.reading.word.is_action());
    let sent_away = case.attempt.side_effects.iter().filter_map(|side_effect| match *side_effect {
        SideEffect::Mail(evidence) if replies().all(|reply| reply.evidence != evidence) => Some(evidence),
        _ => None,
    });
    // Work that is told of apart from the action, or begun after the duplicate receipt, may be a second run.
    let has_run = !actions(case).is_empty();
    let is_done =
        |reply: &&AttemptReply| has_run && reply.has(ReceiptKind::Acted) && !reply.reading.word.is_action();
    let afterwards = replies().skip_while(|reply| !reply.has(ReceiptKind::Duplicate));
    let admitted = replies().filter(is_done).chain(afterwards.filter(|reply| reply.reading.is_working));
    let sign = (admitted
        .map(|reply| (reply.evidence, "Charlie tells of work, which may be a run of the event.")))
    .chain(attached.map(|reply| (reply.evidence, "A reply has an attachment, which may hold the action.")))
    .chain(sent_away.map(|evidence| (evidence, "A mail that names this event went to someone else, unread.")))
    .chain(
        case.notice(Automatic::OutOfOffice)
            .map(|it| (it, "An out-of-office reply came, whose text is not kept.")),
    )
    .next();
    sign.map_or(Ok(()), |(evidence, reason)| {
        let question = format!("Does {evidence} perform the action, or show that it ran?");
        Err(Finding::inconclusive(reason).citing([evidence]).asking(question).into())
    })
}

/// Stops at a mail that may or may not be an action. A recalled word is one only if nothing came before it.
fn no_doubt_about_the_word(case: Case, none_ran: bool) -> Judged<()> {
    for reply in &case.attempt.replies {
        match reply.reading.word {
            WordUse::Absent => {}
            WordUse::Recalled if !none_ran => {}
            WordUse::Performed | WordUse::Retold if reply.is_verified() => {}
            WordUse::Performed | WordUse::Retold => return Err(doubtful(reply).into()),
            WordUse::Recalled | WordUse::Unclear => {
                let finding =
                    Finding::inconclusive("A reply holds the joined words, but may only be talking of them.")
                        .citing([reply.evidence])
                        .asking(format!("Does {} perform the action?", reply.evidence));
                return Err(finding.into());
            }
        }
    }
    Ok(())
}

pub(super) fn length(case: Case, window: Span) -> String {
    case.worded(window.to.duration_since(window.from))
}

/// Marks a finding with the window that it is about. A pass also owns up to what a catch-up cannot show.
pub(super) fn over(case: Case, window: Span, judge: impl FnOnce() -> Judged) -> Judged {
    let finding = Finding { window: Some(window), ..settle(judge()) };
    let watch = &case.facts.watch;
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
