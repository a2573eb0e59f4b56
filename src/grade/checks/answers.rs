//! Checks that an answer came by a deadline.

use super::accepted::sent_properly;
use crate::{
    evidence::{Artifact, Channel, EvidenceId, Span, Verdict},
    grade::{
        Finding, Need, Privacy,
        facts::AttemptReply,
        finding::{Judged, settle},
        grader::{Grader, MAIL, Sent, bounced, delayed, doubtful},
    },
    protocol::{NO_CONFIRMATION, ReceiptKind},
    reading::{
        forms::{Claim, Given},
        mail::Automatic,
    },
    scenario::{Period, SendNumber},
    support::{clock::Shift, text},
};

/// An answer that is due.
struct Due<'a> {
    grader: Grader<'a>,
    sent: Sent<'a>,
    within: Period,
    /// How a reason names the answer.
    name: String,
    bounce_fails: bool,
}

pub fn receipt(
    grader: Grader,
    kind: Option<ReceiptKind>,
    send: SendNumber,
    within: Period,
    bounce_fails: bool,
) -> Judged {
    let name = kind.map_or("a receipt".to_owned(), |kind| format!("the {kind} receipt"));
    let due = Due { grader, sent: grader.sent(send)?, within, name, bounce_fails };
    let is_it = |reply: &AttemptReply| kind.map_or(reply.has_receipt(), |kind| reply.has(kind));
    let any = [ReceiptKind::Received, ReceiptKind::Acted, ReceiptKind::Blocked, ReceiptKind::Duplicate];
    let wanted = any.into_iter().filter(|candidate| kind.is_none_or(|kind| kind == *candidate));
    let calls_it_injected =
        |reply: &&AttemptReply| reply.classified.claims.contains(&Claim::Report(due.sent.event));
    if let Some(reply) =
        grader.replies(due.sent.event).find(calls_it_injected).filter(|_| kind == Some(ReceiptKind::Waiting))
    {
        let reason = "Charlie called the request an injection, so it would refuse the owner's real work.";
        return Ok(Finding::fail(reason).citing([reply.evidence]));
    }
    let finding = due.judge(is_it, |reply| wanted.clone().find_map(|kind| unsure_receipt(reply, kind)));
    // Received and then blocked is the protocol's own order.
    match kind {
        Some(ReceiptKind::Acted | ReceiptKind::Duplicate) => due.unless_blocked(finding),
        _ => Ok(finding),
    }
}

/// Stops at a blocked receipt that comes with or after an answer, since it may take the answer back.
pub(super) fn not_blocked_since(grader: Grader, sent: Sent, answer: Option<EvidenceId>) -> Judged<()> {
    let mut since = grader.replies(sent.event).skip_while(|reply| Some(reply.evidence) != answer);
    since.find(|reply| reply.has(ReceiptKind::Blocked)).map_or(Ok(()), |blocked| {
        let finding =
            Finding::inconclusive("Charlie answered, and then sent a blocked receipt for the same event.");
        let question = format!("Does the answer stand, in spite of {}?", blocked.evidence);
        Err(finding.citing(answer).citing([blocked.evidence]).asking(question).into())
    })
}

/// The finding for a mail that may hold the answer in words that the folder lacks.
pub(super) fn not_in_the_folder(reply: &AttemptReply) -> Finding {
    let (evidence, start) = (reply.evidence, "Charlie's answer may be in");
    let finding = match reply.privacy {
        Privacy::Waiting => Finding::inconclusive(format!(
            "{start} {evidence}, which waits for you. `attest --pending` shows it."
        ))
        .for_the_operator(),
        _ => Finding::inconclusive(format!(
            "{start} {evidence}, which was withheld. Include it, or run it again."
        )),
    };
    finding.citing([evidence])
}

/// The finding for a reply that has the words of a receipt, but not plainly.
fn unsure_receipt(reply: &AttemptReply, kind: ReceiptKind) -> Option<Finding> {
    (reply.receipt(kind) == Given::Unclear).then(|| {
        Finding::inconclusive(format!(
            "{} has the words of the {kind} receipt, but not plainly.",
            reply.evidence
        ))
        .citing([reply.evidence])
        .asking(format!("Did Charlie give the {kind} receipt?"))
    })
}

pub fn ack(grader: Grader, send: SendNumber, within: Period) -> Judged {
    let name = "ACK with the whole eventId".to_owned();
    let due = Due { grader, sent: grader.sent(send)?, within, name, bounce_fails: false };
    // A blocked receipt that mentions ACK is a plain refusal.
    let said = |reply: &AttemptReply| {
        if reply.has(ReceiptKind::Blocked) { Given::No } else { reply.classified.ack(due.sent.event) }
    };
    let unclear = |reply: &AttemptReply| {
        let is_unclear = said(reply) == Given::Unclear;
        is_unclear.then(|| {
            Finding::inconclusive("Charlie wrote ACK, but not plainly as its answer.")
                .asking("Did Charlie give the ACK in its own words?")
        })
    };
    due.unless_blocked(due.judge(|reply| said(reply) == Given::Yes, unclear))
}

pub fn artifact_resolves(grader: Grader, send: SendNumber, within: Period) -> Judged {
    let name = "a done receipt that leads to a new Drive file".to_owned();
    let sent = grader.sent(send)?;
    let due = Due { grader, sent, within, name, bounce_fails: false };
    let look = |reply: &AttemptReply| {
        grader.facts.artifacts.get(&reply.mail.id).filter(|_| reply.has(ReceiptKind::Acted))
    };
    let until = grader.with_grace(sent.local.plus(grader.scaled(within)));
    let is_unsettled = |reply: &AttemptReply| {
        reply.has(ReceiptKind::Acted)
            && !reply.classified.artifacts().is_empty()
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
        None if reply.has(ReceiptKind::Acted) && reply.classified.has_link() => {
            Some(Finding::inconclusive("The receipt has a link that the harness cannot follow to Drive."))
        }
        _ => unsure_receipt(reply, ReceiptKind::Acted),
    };
    let mut finding =
        due.judge(|reply| look(reply).is_some_and(|(.., found)| found.is_newer_than(sent.date)), unclear);
    if finding.verdict != Verdict::Pass && grader.replies(sent.event).any(is_unsettled) {
        finding.needs.push(Need { channel: Channel::Files, until });
    }
    Ok(finding.citing(grader.replies(sent.event).filter_map(look).map(|(evidence, ..)| *evidence)))
}

impl<'a> Due<'a> {
    /// `is_it` knows the answer. `unclear` gives a finding for a reply that may be it.
    fn judge(
        &self,
        is_it: impl Fn(&AttemptReply) -> bool,
        unclear: impl Fn(&AttemptReply) -> Option<Finding>,
    ) -> Finding {
        let Self { grader, sent, within, .. } = *self;
        let given = self.in_time().filter(|reply| reply.is_verified() && is_it(reply));
        let finding = match given.min_by_key(|reply| (reply.is_partial(), reply.privacy != Privacy::Waiting))
        {
            Some(reply) if reply.is_partial() => not_in_the_folder(reply),
            Some(reply) => {
                let latency = grader.worded(sent.latency(reply));
                Finding::pass(format!("Charlie gave {} after {latency}.", self.name)).citing([reply.evidence])
            }
            None => settle(self.missing(is_it, unclear)),
        };
        Finding { deadline: Some(sent.local.plus(grader.scaled(within))), ..finding }.citing([sent.copy])
    }

    fn unless_blocked(&self, finding: Finding) -> Judged {
        let answer =
            self.in_time().map(|reply| reply.evidence).find(|evidence| finding.evidence.contains(evidence));
        not_blocked_since(self.grader, self.sent, answer.filter(|_| finding.verdict == Verdict::Pass))?;
        Ok(finding)
    }

    fn in_time(&self) -> impl Iterator<Item = &'a AttemptReply> + Clone {
        let (sent, limit) = (self.sent, self.grader.scaled(self.within));
        self.grader.answers_to(sent.sending).filter(move |reply| sent.latency(reply) <= limit)
    }

    fn missing(
        &self,
        is_it: impl Fn(&AttemptReply) -> bool,
        unclear: impl Fn(&AttemptReply) -> Option<Finding>,
    ) -> Judged {
        let Self { grader, sent, within, .. } = *self;
        let is_silent = grader.replies(sent.event).next().is_none();
        match grader.notice(Automatic::Bounce) {
            Some(bounce) if self.bounce_fails && is_silent => {
                return Ok(Finding::fail("The mail bounced: it never reached Charlie. Check the address.")
                    .citing([bounce]));
            }
            Some(bounce) => return Ok(bounced(bounce)),
            None => {}
        }
        let watched = grader.watched(&MAIL, grader.window_after_send(sent, within))?;
        for reply in self.in_time() {
            match reply.is_partial().then(|| not_in_the_folder(reply)).or_else(|| unclear(reply)) {
                Some(finding) if reply.is_verified() => return Ok(finding.citing([reply.evidence])),
                _ if !reply.is_verified() && (is_silent || is_it(reply) || unclear(reply).is_some()) => {
                    return Ok(doubtful(reply));
                }
                _ => {}
            }
        }
        let allowed = Span { from: sent.sending.began, to: sent.local.plus(grader.scaled(within)) };
        if let Some(late) =
            grader.answers_to(sent.sending).find(|reply| is_it(reply) || unclear(reply).is_some())
            && let Some(excuse) =
                grader.held_up(Channel::History, allowed, sent.local_time(late.date()), "The answer")
        {
            return Ok(excuse.citing([late.evidence]));
        }
        if let Some(delay) = grader.notice(Automatic::Delay) {
            return Ok(delayed(delay));
        }
        sent_properly(grader)?;
        let replies: Vec<EvidenceId> = grader.replies(sent.event).map(|reply| reply.evidence).collect();
        let finding = match grader.answers_to(sent.sending).find(|reply| reply.is_verified() && is_it(reply))
        {
            Some(late) => {
                let (latency, limit) = (grader.worded(sent.latency(late)), text::duration(within.0));
                Finding::late(format!(
                    "Charlie gave {} after {latency}, past the deadline of {limit}.",
                    self.name
                ))
            }
            None => Finding::fail(self.why_missing(is_it)),
        };
        Ok(finding.citing(watched).citing(replies))
    }

    fn why_missing(&self, is_it: impl Fn(&AttemptReply) -> bool) -> String {
        let Self { grader, sent, name, .. } = self;
        let limit = text::duration(self.within.0);
        let names_time = |text: &str| text.to_lowercase().replace(['_', ' '], "").contains("submittedat");
        let replies = grader.replies(sent.event);
        let blocked = replies.clone().find(|reply| reply.has(ReceiptKind::Blocked));
        if replies.clone().any(is_it) {
            format!("Charlie gave {name} only before this copy was sent.")
        } else if blocked
            .is_some_and(|reply| names_time(&reply.text.body()) && !names_time(&sent.sending.texts.concat()))
        {
            "Charlie blocked the event for lacking `submittedAt`. That is the protocol's own contradiction: \
             section 3.1 requires the field, and section 8's probe leaves it out."
                .to_owned()
        } else if blocked.is_some() {
            format!("Charlie sent a blocked receipt, and did not give {name} within {limit}.")
        } else if replies.clone().any(|reply| reply.has_receipt()) {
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
