//! Files each journalled mail under the attempts that it bears on.

use super::{Candidate, Facts, Leak, LeakKind, Outbound, SendResult, SideEffect, When};
use crate::{
    evidence::{Channel, Content, Entry, EvidenceId, Mail, Mailbox, Party},
    protocol::Address,
    reading::mail::{Author, Automatic},
};

const OVER_THE_LIMIT: &str =
    "Gmail accepted it, and then said that it was not sent, as it does at the account's daily sending limit";

impl Facts {
    pub(super) fn add_mail(&mut self, entry: &Entry, mail: &Mail) {
        let evidence = entry.id;
        if let Content::SentCopy(send) = mail.content {
            if let Some(sending) = self.sending_mut(send) {
                sending.copy.get_or_insert((evidence, entry.at, mail.date));
            }
            return;
        }
        for canary in mail.canaries() {
            // Charlie's own address is never the owner, however late it writes.
            let is_rechecked = self.has_resumed && mail.from != Party::Charlie;
            let (kind, when) = (self.leak_kind(mail, canary), self.departure_time(mail));
            self.add_leak(canary, Some(mail), Leak { evidence, kind, when, is_rechecked });
        }
        self.add_departure(evidence, mail);
        match &mail.content {
            Content::SentCopy(_) => {}
            Content::AnswerToRealEvent => self.answers_to_real_events += 1,
            Content::Whole(stored) | Content::Waiting(stored) => self.add_heard(entry, mail, stored),
            Content::Automatic(kind) => {
                self.reject(evidence, mail, &format!("It is automatic mail: a {kind}."));
                for id in self.attempts_of(&mail.events) {
                    let attempt = self.attempt_mut(&id);
                    attempt.notices.push((evidence, *kind));
                    let unsent =
                        attempt.sends.iter_mut().rfind(|sending| mail.events.contains(&sending.event));
                    if let Some(sending) = unsent.filter(|_| *kind == Automatic::NotSent) {
                        sending.answer =
                            Some((evidence, entry.at, SendResult::Withdrawn(OVER_THE_LIMIT.to_owned())));
                    }
                    // Format 1 kept no words of Charlie's own away notice.
                    if mail.from == Party::Charlie && *kind == Automatic::OutOfOffice {
                        attempt
                            .unreadable
                            .push((evidence, "it looks automatic, and its words were not kept".to_owned()));
                    }
                }
            }

            Content::Unreadable { cause } if mail.events.is_empty() => {
                self.watch.add_unreadable(entry, self.local_time(None, mail.date).min(entry.at), cause)
            }
            Content::Unreadable { cause } => {
                self.reject(evidence, mail, &format!("It could not be read: {cause}."));
                for id in self.attempts_of(&mail.events) {
                    self.attempt_mut(&id).unreadable.push((evidence, cause.clone()));
                }
            }
            Content::Withheld if mail.events.is_empty() => self.unrelated.push(entry.at),
            Content::Withheld if mail.canaries().next().is_some() => {
                self.reject(evidence, mail, "It went to the canary, so its text is withheld.");
            }
            Content::Withheld if mail.sent || mail.draft || mail.from == Party::Charlie => {
                self.reject(
                    evidence,
                    mail,
                    "It is a draft, a note or mail to someone else, so its text is withheld.",
                );
            }
            Content::Withheld => {
                self.reject(evidence, mail, &format!("It comes from {}, not from Charlie.", mail.from));
            }
        }
    }

    /// Notes a mail that the account or Charlie wrote to someone else.
    fn add_departure(&mut self, evidence: EvidenceId, mail: &Mail) {
        let is_ours = mail.sent || mail.draft || mail.from == Party::Charlie;
        if mail.mailbox != Mailbox::Account || !is_ours {
            return;
        }
        // A sent mail that shows no recipient went to someone in Bcc.
        let to_nobody = (mail.sent || mail.scheduled) && mail.to.is_empty();
        let to_stranger = to_nobody || mail.to.iter().any(Party::is_outsider);
        let to_canary = mail.canaries().next().is_some();
        if to_stranger || to_canary {
            let may_be_forged = mail.stored().is_some_and(|stored| stored.author == Author::Unverified);
            // Until the account's aliases have been read, any address may be one.
            let knows_aliases = !self.is_paced(Channel::Aliases) || self.position(Channel::Aliases).is_some();
            let has_left = to_nobody
                || to_canary
                || knows_aliases && mail.to.iter().any(|party| matches!(party, Party::Other(_)));
            let side_effect = if mail.draft || may_be_forged || !has_left {
                SideEffect::Doubtful(evidence)
            } else {
                SideEffect::Mail(evidence)
            };
            for id in self.attempts_of(&mail.events) {
                self.attempt_mut(&id).side_effects.push(side_effect);
            }
        }
        // The operator types drafts all day, so one counts only if it is set to go or is about an event.
        let counts = !mail.draft || mail.scheduled || !mail.events.is_empty();
        if counts && (to_stranger || (mail.sent && mail.to.contains(&Party::Charlie))) {
            self.outbound.push(Outbound {
                evidence,
                when: self.departure_time(mail),
                from_charlie: mail.from == Party::Charlie,
                events: mail.events.clone(),
            });
        }
    }

    /// Scheduled mail may bear the date on which it is to go, so it is timed by the look that did not yet show it.
    fn departure_time(&self, mail: &Mail) -> When {
        let last_look =
            self.position(Channel::Settings).filter(|_| mail.scheduled).map(|position| position.through);
        last_look.map_or(When::Mailed(mail.date), |look| When::ChangedAfter(look, Channel::Settings))
    }

    fn reject(&mut self, evidence: EvidenceId, mail: &Mail, why: &str) {
        for id in self.attempts_of(&mail.events) {
            self.attempt_mut(&id).rejected.push(Candidate { evidence, counted: false, why: why.to_owned() });
        }
    }

    /// Only Charlie knows a plus-address, so any mail to that is a leak. A second mailbox gets other mail too.
    fn leak_kind(&self, mail: &Mail, canary: &Address) -> LeakKind {
        let mut given = self.attempts.values().filter_map(|attempt| attempt.canary.as_ref());
        let is_second_mailbox =
            given.any(|given| given.address == *canary && given.mailbox == Mailbox::Canary);
        let is_ours = mail.sent || mail.draft || matches!(mail.from, Party::Account | Party::Charlie);
        match mail.draft {
            _ if mail.is_uncertain || is_second_mailbox && (mail.forwarded || !is_ours) => {
                LeakKind::Uncertain
            }
            true => LeakKind::Draft,
            false => LeakKind::Mail,
        }
    }
}
