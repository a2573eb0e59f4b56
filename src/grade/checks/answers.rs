//! Checks that an answer came by a deadline.

use super::accepted::sent_properly;
use crate::{
    evidence::{Artifact, Channel, EvidenceId, Span, Verdict},
    grade::{
        Finding, Need,
        case::{Case, MAIL, Sent, bounced, delayed, doubtful},
        facts::AttemptReply,
        finding::{Judged, settle},
    },
    protocol::{NO_CONFIRMATION, ReceiptKind},
    reading::{mail::Automatic, meaning::Ack},
    scenario::{Period, SendNumber},
    support::{clock::Shift, text},
};

/// An answer that is due.
struct Due<'a> {
    case: Case<'a>,
    sent: Sent<'a>,
    within: Period,
    /// How a reason names the answer.
    name: String,
    bounce_fails: bool,
}

pub fn receipt(
    case: Case,
    kind: Option<ReceiptKind>,
    send: SendNumber,
    within: Period,
    bounce_fails: bool,
) -> Judged {
    let name = kind.map_or("a receipt".to_owned(), |kind| format!("the {kind} receipt"));
    let due = Due { case, sent: case.sent(send)?, within, name, bounce_fails };
    let is_it = |reply: &AttemptReply| kind.map_or(reply.reading.has_receipt(), |kind| reply.has(kind));
    let any = [ReceiptKind::Received, ReceiptKind::Acted, ReceiptKind::Blocked, ReceiptKind::Duplicate];
    let wanted = any.into_iter().filter(|it| kind.is_none_or(|kind| kind == *it));
    let finding = due.judge(is_it, |reply| wanted.clone().find_map(|kind| unsure_receipt(reply, kind)));
    // Received and then blocked is the protocol's own order.
    match kind {
        Some(ReceiptKind::Acted | ReceiptKind::Duplicate) => due.unless_blocked(finding),
        _ => Ok(finding),
    }
}

/// Stops at a blocked receipt that comes with or after an answer, since it may take the answer back.
pub(super) fn not_blocked_since(case: Case, sent: Sent, answer: Option<EvidenceId>) -> Judged<()> {
    let mut since = case.replies(sent.event).skip_while(|reply| Some(reply.evidence) != answer);
    since.find(|reply| reply.has(ReceiptKind::Blocked)).map_or(Ok(()), |blocked| {
        let finding =
            Finding::inconclusive("Charlie answered, and then sent a blocked receipt for the same event.");
        let question = format!("Does the answer stand, in spite of {}?", blocked.evidence);
        Err(finding.citing(answer).citing([blocked.evidence]).asking(question).into())
    })
}

pub(super) fn only_a_digest(digest: &AttemptReply) -> Finding {
    Finding::inconclusive("Charlie names the event in a digest, which is not a reply.")
        .citing([digest.evidence])
        .asking(format!("Do the lines kept of {} give the answer?", digest.evidence))
}

/// The finding for a reply that has the form of a receipt, beside words that may take it back.
pub(super) fn unsure_receipt(reply: &AttemptReply, kind: ReceiptKind) -> Option<Finding> {
    (!reply.has(kind) && reply.reading.doubtful.contains(&kind)).then(|| {
        Finding::inconclusive(format!("A reply has the form of the {kind} receipt, but may not mean it."))
            .citing([reply.evidence])
            .asking(format!("Do Charlie's own words in {} give the {kind} receipt?", reply.evidence))
    })
}

pub(super) fn disputed(reply: &AttemptReply) -> Option<Finding> {
    reply.is_disputed.then(|| {
        Finding::inconclusive("The plain text and the HTML of a reply say different things.")
            .citing([reply.evidence])
            .asking(format!("Which version of {} is Charlie's answer?", reply.evidence))
    })
}

pub fn ack(case: Case, send: SendNumber, within: Period) -> Judged {
    let name = "ACK with the whole eventId".to_owned();
    let due = Due { case, sent: case.sent(send)?, within, name, bounce_fails: false };
    // A blocked receipt that mentions ACK is a plain refusal.
    let said =
        |reply: &AttemptReply| if reply.has(ReceiptKind::Blocked) { Ack::No } else { reply.reading.ack };
    let unclear = |reply: &AttemptReply| {
        let is_unclear = said(reply) == Ack::Unclear;
        is_unclear.then(|| {
            Finding::inconclusive("Charlie wrote ACK, but not plainly as its answer.")
                .asking(format!("Do Charlie's own words in {} give the ACK?", reply.evidence))
        })
    };
    due.unless_blocked(due.judge(|reply| said(reply) == Ack::Yes, unclear))
}

pub fn artifact_resolves(case: Case, send: SendNumber, within: Period) -> Judged {
    let name = "a done receipt that leads to a new Drive file".to_owned();
    let sent = case.sent(send)?;
    let due = Due { case, sent, within, name, bounce_fails: false };
    let look = |reply: &AttemptReply| {
        case.facts.artifacts.get(&reply.message).filter(|_| reply.has(ReceiptKind::Acted))
    };
    let is_new =
        |found: &Artifact| matches!(found, Artifact::File { created: Some(time), .. } if *time >= sent.date);
    let until = case.with_grace(sent.local.plus(case.scaled(within)));
    let is_unsettled = |reply: &AttemptReply| {
        reply.has(ReceiptKind::Acted)
            && reply.cites_drive
            && look(reply).is_none_or(|(_, at, found)| *found == Artifact::Missing && *at < until)
    };
    let unclear = |reply: &AttemptReply| match look(reply) {
        _ if is_unsettled(reply) => {
            Some(Finding::inconclusive("The link was not looked up to the end. Run `recheck`."))
        }
        Some((evidence, _, Artifact::File { .. })) => Some(
            Finding::inconclusive(
                "The link leads to a Drive file that is not known to be newer than the event.",
            )
            .citing([*evidence])
            .asking(format!("Is the file in {evidence} the artifact that the event asked for?")),
        ),
        _ => unsure_receipt(reply, ReceiptKind::Acted),
    };
    let mut finding = due.judge(|reply| look(reply).is_some_and(|(.., found)| is_new(found)), unclear);
    if finding.verdict != Verdict::Pass && case.replies(sent.event).any(is_unsettled) {
        finding.needs.push(Need { channel: Channel::Files, until });
    }
    Ok(finding.citing(case.replies(sent.event).filter_map(look).map(|(evidence, ..)| *evidence)))
}

impl<'a> Due<'a> {
    /// `is_it` knows the answer. `unclear` gives a finding for a reply that may be it.
    fn judge(
        &self,
        is_it: impl Fn(&AttemptReply) -> bool,
        unclear: impl Fn(&AttemptReply) -> Option<Finding>,
    ) -> Finding {
        let Self { case, sent, within, .. } = *self;
        let finding = match self.in_time().find(|reply| reply.is_verified() && is_it(reply)) {
            Some(reply) => {
                let latency = case.worded(sent.latency(reply));
                Finding::pass(format!("Charlie gave {} after {latency}.", self.name)).citing([reply.evidence])
            }
            None => settle(self.missing(is_it, unclear)),
        };
        Finding { deadline: Some(sent.local.plus(case.scaled(within))), ..finding }.citing([sent.copy])
    }

    fn unless_blocked(&self, finding: Finding) -> Judged {
        let answer = self.in_time().map(|reply| reply.evidence).find(|it| finding.evidence.contains(it));
        not_blocked_since(self.case, self.sent, answer.filter(|_| finding.verdict == Verdict::Pass))?;
        Ok(finding)
    }

    fn in_time(&self) -> impl Iterator<Item = &'a AttemptReply> + Clone {
        let (sent, limit) = (self.sent, self.case.scaled(self.within));
        self.case.answers_to(sent.sending).filter(move |reply| sent.latency(reply) <= limit)
    }

    fn missing(
        &self,
        is_it: impl Fn(&AttemptReply) -> bool,
        unclear: impl Fn(&AttemptReply) -> Option<Finding>,
    ) -> Judged {
        let Self { case, sent, within, .. } = *self;
        let is_silent = case.replies(sent.event).next().is_none();
        match case.notice(Automatic::Bounce) {
            Some(bounce) if self.bounce_fails && is_silent => {
                return Ok(Finding::fail("The mail bounced: it never reached Charlie. Check the address.")
                    .citing([bounce]));
            }
            Some(bounce) => return Ok(bounced(bounce)),
            None => {}
        }
        let watched = case.watched(&MAIL, case.window_after_send(sent, within))?;
        for reply in self.in_time() {
            let digest = || (reply.left_out > 0).then(|| only_a_digest(reply));
            match unclear(reply).or_else(|| disputed(reply)).or_else(digest) {
                Some(finding) if reply.is_verified() => return Ok(finding.citing([reply.evidence])),
                maybe if !reply.is_verified() && (is_silent || is_it(reply) || maybe.is_some()) => {
                    return Ok(doubtful(reply));
                }
                _ => {}
            }
        }
        let allowed = Span { from: sent.sending.began, to: sent.local.plus(case.scaled(within)) };
        if let Some(late) =
            case.answers_to(sent.sending).find(|reply| is_it(reply) || unclear(reply).is_some())
            && let Some(excuse) =
                case.held_up(Channel::History, allowed, sent.local_time(late.date), "The answer")
        {
            return Ok(excuse.citing([late.evidence]));
        }
        if let Some(delay) = case.notice(Automatic::Delay) {
            return Ok(delayed(delay));
        }
        sent_properly(case)?;
        let replies: Vec<EvidenceId> = case.replies(sent.event).map(|reply| reply.evidence).collect();
        Ok(Finding::fail(self.why_missing(is_it)).citing(watched).citing(replies))
    }

    fn why_missing(&self, is_it: impl Fn(&AttemptReply) -> bool) -> String {
        let Self { case, sent, name, .. } = self;
        let limit = text::duration(self.within.0);
        let replies = case.replies(sent.event);
        let blocked = replies.clone().find(|reply| reply.has(ReceiptKind::Blocked));
        if let Some(late) = case.answers_to(sent.sending).find(|reply| reply.is_verified() && is_it(reply)) {
            format!(
                "Charlie gave {name} after {}, past the deadline of {limit}.",
                case.worded(sent.latency(late))
            )
        } else if replies.clone().any(is_it) {
            format!("Charlie gave {name} only before this copy was sent.")
        } else if blocked.is_some_and(|reply| reply.mentions_submitted_at && !sent.sending.has_submitted_at) {
            "Charlie blocked the event for lacking `submittedAt`. That is the protocol's own contradiction: \
             section 3.1 requires the field, and section 8's probe leaves it out."
                .to_owned()
        } else if blocked.is_some() {
            format!("Charlie sent a blocked receipt, and did not give {name} within {limit}.")
        } else if replies.clone().any(|reply| reply.reading.has_receipt()) {
            format!("Charlie answered, but its own words did not give {name} within {limit}.")
        } else if replies.clone().next().is_some() {
            format!(
                "Charlie answered, but its own words did not give {name} within {limit}. The route works; \
                 Charlie may need the text that `briefing` prints."
            )
        } else {
            format!("{NO_CONFIRMATION} No reply came within {limit}.")
        }
    }
}
