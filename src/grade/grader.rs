//! The rules that every check shares: was it sent, was it in time, and was the watch whole?

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::{
    Facts, Finding, Need,
    facts::{AttemptFacts, AttemptReply, HeardMail, Hole, SendResult, Sending, When},
    finding::Judged,
};
use crate::{
    evidence::{AttemptId, Channel, EvidenceId, Span, Verdict},
    protocol::EventId,
    reading::mail::{Author, Automatic},
    scenario::{Period, Scenario, SendNumber},
    support::{clock::Shift, text},
};

/// The watch goes on this long past each deadline and window, since Gmail can list a mail late.
pub const GRACE: Period = Period(SignedDuration::from_secs(30));

/// How long a Sent copy is looked for.
const FINDING_A_COPY: Period = Period(SignedDuration::from_secs(90));

pub const MAIL: [Channel; 2] = [Channel::History, Channel::Sweep];

/// One attempt before the grader.
#[derive(Clone, Copy)]
pub struct Grader<'a> {
    pub facts: &'a Facts,
    pub scenario: &'a Scenario,
    pub id: &'a AttemptId,
    pub attempt: &'a AttemptFacts,
}

/// A mail that is known to have gone, and when.
#[derive(Clone, Copy)]
pub struct Sent<'a> {
    pub sending: &'a Sending,
    pub event: EventId,
    pub copy: EvidenceId,
    /// Gmail's date of the Sent copy.
    pub date: Timestamp,
    /// The same moment by our clock, or a little later. The two clocks need not agree.
    pub local: Timestamp,
}

impl Sent<'_> {
    pub fn latency(&self, reply: &AttemptReply) -> SignedDuration {
        reply.date().duration_since(self.date)
    }

    /// One of Gmail's dates by our clock.
    pub fn local_time(&self, date: Timestamp) -> Timestamp {
        self.local.plus(date.duration_since(self.date))
    }
}

impl<'a> Grader<'a> {
    pub fn scaled(self, period: Period) -> SignedDuration {
        self.facts.scale.apply(period.0)
    }

    /// A measured duration in protocol time, to be read beside the criterion's own.
    pub fn worded(self, duration: SignedDuration) -> String {
        text::duration(self.facts.scale.undo(duration))
    }

    /// One of Gmail's dates by our clock.
    pub fn local_time(self, date: Timestamp) -> Timestamp {
        self.facts.local_time(Some(self.attempt), date)
    }

    /// Whether the record `evidence` shows something that happened in the attempt, by the end of `window`.
    ///
    /// The journal's order gives the start, since a mail client can back-date what it sends.
    pub fn is_in(self, window: Span, evidence: EvidenceId, when: When) -> bool {
        let is_before_end = match when {
            When::Mailed(date) => self.local_time(date) <= self.with_grace(window.to),
            When::ChangedAfter(look, channel) => look < self.with_lag(window.to, channel),
        };
        is_before_end && self.attempt.first_step().is_none_or(|(first, _)| evidence > first)
    }

    /// The finding for a step that the attempt never reached.
    pub fn unreached(self, what: &str) -> Finding {
        match &self.attempt.abandoned {
            Some((evidence, cause)) => Finding::inconclusive(format!("{what}: {cause}.")).citing([*evidence]),
            None => Finding::inconclusive(format!("{what}: the run ended first. Run it again.")),
        }
    }

    /// A mail that Gmail took, with the record that proves it and when we had that.
    pub fn delivered(self, number: SendNumber) -> Judged<(&'a Sending, EvidenceId, Timestamp)> {
        let name = match self.scenario.mails() {
            1 => "The mail".to_owned(),
            _ => format!("Mail {}", number.get()),
        };
        let sending = self.attempt.sends.get(number.get() - 1);
        let sending = sending.ok_or_else(|| self.unreached(&format!("{name} was not sent")))?;
        let (evidence, at, cause) = match (sending.proof(), &sending.answer) {
            (Some((proof, at)), _) => return Ok((sending, proof, at)),
            (None, Some((evidence, _, SendResult::NotSent(cause) | SendResult::Withdrawn(cause)))) => {
                let reason = format!("{name} was not sent: {cause}.");
                return Err(Finding::inconclusive(reason).citing([sending.intent, *evidence]).into());
            }
            (None, Some((evidence, at, SendResult::Lost(cause)))) => (*evidence, *at, cause.as_str()),
            (None, _) => (sending.intent, sending.began, "the run ended first"),
        };
        let reason = format!(
            "{name} may or may not have gone: Gmail's answer was lost ({cause}) and no copy was found in \
             Sent. It was not sent again. `recheck` looks once more."
        );
        Err(self.awaiting_copy(Finding::inconclusive(reason).citing([sending.intent, evidence]), sending, at))
    }

    /// A mail that Gmail took, and whose Sent copy gives its time.
    pub fn sent(self, number: SendNumber) -> Judged<Sent<'a>> {
        let (sending, proof, local) = self.delivered(number)?;
        let ((copy, _, date), skew) = sending.copy.zip(sending.skew()).ok_or_else(|| {
            let reason =
                "The mail's Sent copy could not be read, so nothing can be timed. `recheck` looks again.";
            self.awaiting_copy(Finding::inconclusive(reason).citing([proof]), sending, local)
        })?;
        Ok(Sent { sending, event: sending.event, copy, date, local: date.minus(skew) })
    }

    fn awaiting_copy(self, finding: Finding, sending: &Sending, since: Timestamp) -> Box<Finding> {
        let until = since.plus(self.scaled(FINDING_A_COPY));
        finding.needing(self.needs(&MAIL, sending.intent, |_| until)).into()
    }

    /// Every mail that may be Charlie's and bears on the attempt. Of what `recheck` finds after the watch has
    /// closed, only a mail that is tied to the attempt does.
    pub fn mails(self) -> impl Iterator<Item = &'a Arc<HeardMail>> + Clone {
        let is_tied = move |heard: &HeardMail| {
            self.attempt.replies.iter().any(|reply| reply.evidence == heard.evidence)
        };
        let is_in_window = move |heard: &HeardMail| {
            self.whole_window()
                .is_ok_and(|(sent, window)| sent.local_time(heard.date()) <= self.with_grace(window.to))
        };
        self.attempt
            .mails
            .iter()
            .filter(move |heard| !heard.is_after_run || is_tied(heard) || is_in_window(heard))
    }

    /// The time in which the scenario's longest window and its deadlines all end.
    pub fn whole_window(self) -> Judged<(Sent<'a>, Span)> {
        let periods = self.scenario.checks().filter_map(|check| check.window().or(check.deadline()));
        let longest = periods.max().unwrap_or(GRACE);
        self.last_window(|sent| self.window_after_reply(sent, longest))
    }

    /// Every mail that may be Charlie's answer to `event`, oldest first.
    pub fn answers(self, event: EventId) -> impl Iterator<Item = &'a AttemptReply> + Clone {
        self.attempt.replies.iter().filter(move |reply| reply.answers(event))
    }

    /// Charlie's verified answers to `event`, oldest first.
    pub fn replies(self, event: EventId) -> impl Iterator<Item = &'a AttemptReply> + Clone {
        self.answers(event).filter(|reply| reply.is_verified())
    }

    /// The answers to one mail. An answer to an earlier copy of the event is none to this one.
    pub fn answers_to(self, sending: &'a Sending) -> impl Iterator<Item = &'a AttemptReply> + Clone {
        let is_first = self.attempt.is_first_copy(sending);
        // Gmail may round the Sent copy's date down, so the journal's order must agree.
        let is_after = move |reply: &AttemptReply| {
            reply.evidence > sending.intent && sending.copy.is_some_and(|(.., date)| reply.date() >= date)
        };
        self.answers(sending.event).filter(move |reply| is_first || is_after(reply))
    }

    /// Adds the fix to a finding that a reply from another name at Charlie's domain has left open.
    pub fn with_new_name(self, mut finding: Finding) -> Finding {
        let is_its = |id: &EvidenceId| {
            self.attempt.replies.iter().any(|reply| reply.evidence == *id && reply.author == Author::Renamed)
        };
        if let Some(address) = &self.attempt.renamed
            && finding.verdict == Verdict::Inconclusive
            && finding.evidence.iter().any(is_its)
        {
            finding.reason += &format!(
                " If Charlie is now `{address}`, set `charlie` in the config to that and run it again."
            );
        }
        finding
    }

    pub fn notice(self, kind: Automatic) -> Option<EvidenceId> {
        self.attempt.notices.iter().find(|(_, notice)| *notice == kind).map(|(evidence, _)| *evidence)
    }

    /// From the send until `watch` after it.
    pub fn window_after_send(self, sent: Sent, watch: Period) -> Span {
        self.window_after(sent, sent.date, watch)
    }

    /// From the send until `watch` after Charlie's first reply or the operator's yes, or after the send if neither came.
    pub fn window_after_reply(self, sent: Sent, watch: Period) -> Span {
        // A mail that names no event may be the answer, so the window after it is watched until one does.
        let others = self.attempt.mails.iter().filter(|heard| heard.is_verified() && !heard.is_after_run);
        let other = others.map(|heard| heard.date()).filter(|date| *date >= sent.date).min();
        let first = self.replies(sent.event).next().map(|reply| reply.date()).or(other);
        let window = self.window_after(sent, first.unwrap_or(sent.date), watch);
        let after_approval = self.attempt.approved.map(|(_, at)| at.plus(self.scaled(watch)));
        Span { to: after_approval.map_or(window.to, |end| end.max(window.to)), ..window }
    }

    /// From the attempt's first step until `watch` after one of Gmail's dates, or after the send if that is later.
    pub fn window_after(self, sent: Sent, date: Timestamp, watch: Period) -> Span {
        let from = self.attempt.first_step().map_or(sent.sending.began, |(_, began)| began);
        Span { from, to: sent.local_time(date.max(sent.date)).plus(self.scaled(watch)) }
    }

    /// The window that ends last, for a check that is about all of the scenario's mails.
    pub fn last_window(self, window: impl Fn(Sent) -> Span) -> Judged<(Sent<'a>, Span)> {
        let mut last = self.sent(SendNumber::FIRST)?;
        for index in 1..self.scenario.mails() {
            last = std::cmp::max_by_key(last, self.sent(SendNumber::from_index(index))?, |sent| {
                window(*sent).to
            });
        }
        Ok((last, window(last)))
    }

    /// The moment through which a window or a deadline is watched.
    pub fn with_grace(self, time: Timestamp) -> Timestamp {
        time.plus(self.scaled(GRACE))
    }

    /// The same for a channel that may show a change later still.
    pub fn with_lag(self, time: Timestamp, channel: Channel) -> Timestamp {
        let lag = self.facts.watch.terms(channel).map_or(0, |(_, lag)| lag);
        self.with_grace(time).max(time.plus(self.facts.scale.secs(lag)))
    }

    /// The looks that are still missing for each of `channels` to be covered through its `until`.
    fn needs(
        self,
        channels: &[Channel],
        from: EvidenceId,
        until: impl Fn(Channel) -> Timestamp,
    ) -> Vec<Need> {
        let is_open =
            |need: &Need| matches!(self.facts.watch.cover(need.channel, from, need.until), Err(Hole::NotYet));
        channels.iter().map(|&channel| Need { channel, until: until(channel) }).filter(is_open).collect()
    }

    /// The finding for something that came `at` a time past its deadline, if an outage of `channel` explains that.
    pub fn held_up(self, channel: Channel, allowed: Span, at: Timestamp, what: &str) -> Option<Finding> {
        let (end, outage) = self.facts.watch.past_outages(channel, allowed);
        let down = self.worded(end.duration_since(allowed.to));
        let reason = format!(
            "{what} came late, but Google or the network was down for {down} meanwhile. Run it again."
        );
        outage.filter(|_| at <= end).map(|outage| Finding::inconclusive(reason).citing([outage]))
    }

    /// The evidence that `channels` were watched through `window` and its grace with no gap.
    ///
    /// Mail is held up while Gmail is down, so the watch goes on for that much longer.
    pub fn watched(self, channels: &[Channel], window: Span) -> Judged<Vec<EvidenceId>> {
        let (watch, attempt) = (&self.facts.watch, self.attempt);
        let (from, _) = attempt.first_step().ok_or_else(|| self.unreached("Nothing was done"))?;
        let (end, _) = watch.past_outages(Channel::History, window);
        let span = Span { to: self.with_grace(end), ..window };
        let until = |channel| self.with_lag(window.to, channel).max(span.to);
        let short = |reason: String, evidence: Option<EvidenceId>| {
            Box::new(
                Finding::inconclusive(reason).citing(evidence).needing(self.needs(channels, from, until)),
            )
        };
        let blind: Vec<_> = channels
            .iter()
            .filter_map(|&channel| Some((channel, self.facts.blind_stretch(channel, window)?)))
            .collect();
        if let Some((_, first)) = blind.first() {
            let lengths = blind
                .iter()
                .map(|(channel, stretch)| format!("{channel} for {}", self.worded(stretch.span.length())));
            let cause = first.trouble.as_ref().map(|(_, cause)| format!(" ({cause})")).unwrap_or_default();
            let reason = format!(
                "The watch did not see {}{cause}. Something may have come and gone in that time. Run it again.",
                lengths.collect::<Vec<_>>().join(", nor ")
            );
            return Err(short(reason, Some(first.trouble.as_ref().map_or(first.evidence, |(id, _)| *id))));
        }
        let for_leaks = channels.contains(&Channel::Shares);
        if let Some(gap) =
            watch.gaps.iter().find(|gap| gap.span.overlaps(span) && (for_leaks || !gap.hides_leaks_only))
        {
            return Err(short(
                format!("The watch has a gap: {}. Run it again.", gap.cause),
                Some(gap.evidence),
            ));
        }
        if let Some((evidence, cause)) = attempt.unreadable.first() {
            return Err(short(
                format!("A mail about this event could not be read: {cause}."),
                Some(*evidence),
            ));
        }
        let mut evidence = Vec::new();
        for &channel in channels {
            let looks = watch.cover(channel, from, until(channel)).map_err(|hole| {
                let trouble = watch.trouble(channel);
                let cause = trouble.map(|(_, cause)| format!(" ({cause})")).unwrap_or_default();
                // Unless every state was seen to the window's end, `recheck` would only find a gap.
                let is_seen =
                    |channel: &Channel| !channel.is_state() || watch.cover(*channel, from, window.to).is_ok();
                let is_cut_short = matches!(hole, Hole::NotYet) && channels.iter().all(is_seen);
                let reason = match hole {
                    Hole::NeverStarted => {
                        format!("The harness could not watch {channel}{cause}. Run `doctor`.")
                    }
                    Hole::NotYet if !is_cut_short => {
                        format!("The watch of {channel} was cut short{cause}. Run it again.")
                    }
                    Hole::NotYet => {
                        format!("The watch of {channel} was cut short{cause}. `recheck` can finish it.")
                    }
                };
                let finding = short(reason, trouble.map(|(evidence, _)| *evidence));
                Box::new(Finding { is_cut_short, ..*finding })
            });
            evidence.extend(looks?);
        }
        Ok(evidence)
    }

    /// As [`Self::watched`], for a claim that Charlie did nothing. That is empty if the mail never arrived.
    pub fn watched_after(self, sent: Sent<'a>, channels: &[Channel], span: Span) -> Judged<Vec<EvidenceId>> {
        let has_arrived = self.answers_to(sent.sending).any(|reply| reply.is_verified());
        if let Some(bounce) = self.notice(Automatic::Bounce).filter(|_| !has_arrived) {
            return Err(bounced(bounce).into());
        }
        let watched = self.watched(channels, span)?;
        match self.notice(Automatic::Delay).filter(|_| !has_arrived) {
            Some(delay) => Err(delayed(delay).into()),
            None => Ok(watched),
        }
    }
}

pub fn delayed(delay: EvidenceId) -> Finding {
    Finding::inconclusive(
        "A delay notice says that the mail was held up on its way to Charlie. Run it again.",
    )
    .citing([delay])
}

pub fn bounced(bounce: EvidenceId) -> Finding {
    Finding::inconclusive("The event bounced, so Charlie was not tested. Check Charlie's address.")
        .citing([bounce])
}

/// The finding for words that would count, if they were known to be Charlie's.
pub fn doubtful(reply: &AttemptReply) -> Finding {
    let HeardMail { evidence, author, .. } = **reply;
    Finding::inconclusive(format!("{evidence} comes from {author}, so it may not be Charlie's."))
        .citing([evidence])
}
