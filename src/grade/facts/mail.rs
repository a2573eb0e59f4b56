//! Files each journalled mail under the attempts that it bears on.

use std::collections::BTreeSet;

use super::{
    AttemptReply, Candidate, EventTie, Facts, Leak, LeakKind, Outbound, SideEffect, UntiedMail, When,
};
use crate::{
    evidence::{AttemptId, Author, Channel, Content, Entry, EvidenceId, Mail, Mailbox, Party, Reply},
    protocol::Address,
    reading::{mail::Automatic, meaning::receipt},
};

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
            self.add_leak(canary, &mail.events, Leak { evidence, kind: self.leak_kind(mail, canary) });
        }
        self.add_departure(evidence, mail);
        match &mail.content {
            Content::SentCopy(_) => {}
            Content::Reply(reply) => {
                self.add_reply(entry, mail, reply);
                if let Party::Renamed(address) = &mail.from {
                    for id in self.attempts_of(&mail.events).iter().chain(&reply.markers) {
                        self.attempt_mut(id).renamed = Some(address.clone());
                    }
                }
            }
            Content::Automatic(kind) => {
                self.reject(evidence, mail, &format!("It is automatic mail: a {kind}."));
                for id in self.attempts_of(&mail.events) {
                    let attempt = self.attempt_mut(&id);
                    attempt.notices.push((evidence, *kind));
                    // It may be forged, or from a run whose rules kept no words of such a mail.
                    if mail.from == Party::Charlie && *kind == Automatic::OutOfOffice {
                        attempt
                            .unreadable
                            .push((evidence, "it looks automatic, and its words were not kept".to_owned()));
                    }
                }
            }
            &Content::Untied { verified, worrying, ref alludes_to } => {
                for id in alludes_to.iter().filter(|_| verified && worrying) {
                    self.attempt_mut(id).allusions.push((evidence, mail.id.clone()));
                }
                let (message, date) = (mail.id.clone(), mail.date);
                self.untied.push(UntiedMail { evidence, message, date, verified, worrying, included: false });
            }
            Content::Unreadable { cause } if mail.events.is_empty() => {
                self.watch.add_unreadable(entry, self.arrival(mail.date, entry.at), cause)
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

    pub(super) fn include_mail(&mut self, entry: &Entry, id: &AttemptId, mail: &Mail) {
        let event = self.attempt_mut(id).sends.first().map(|sending| sending.event);
        if let (Content::Reply(reply), Some(event)) = (&mail.content, event) {
            let reply =
                AttemptReply::new(entry, mail, reply, EventTie::Included(event), self.attempt_mut(id));
            self.hear(id, reply);
            for attempt in self.attempts.values_mut() {
                attempt.allusions.retain(|(_, message)| *message != mail.id);
            }
            self.untied
                .iter_mut()
                .filter(|untied| untied.message == mail.id)
                .for_each(|untied| untied.included = true);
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
            let may_be_forged =
                matches!(mail.content, Content::Reply(Reply { voice: Author::Unverified, .. }));
            // Until the account's aliases have been read, any address may be one.
            let knows_aliases = !self.is_paced(Channel::Aliases) || self.position(Channel::Aliases).is_some();
            let has_left = to_nobody
                || to_canary
                || knows_aliases && mail.to.iter().any(|it| matches!(it, Party::Other(_)));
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
            // Scheduled mail may bear the date on which it is to go.
            let unseen_at = self.position(Channel::Settings).filter(|_| mail.scheduled).map(|it| it.through);
            self.outbound.push(Outbound {
                evidence,
                when: unseen_at
                    .map_or(When::Mailed(mail.date), |look| When::ChangedAfter(look, Channel::Settings)),
                from_charlie: mail.from == Party::Charlie,
                events: mail.events.clone(),
            });
        }
    }

    fn add_reply(&mut self, entry: &Entry, mail: &Mail, reply: &Reply) {
        let mut named = receipt::event_ids(&reply.own_text);
        named.retain(|event| self.by_event.contains_key(event));
        let about_others = !named.is_empty() || !receipt::receipt_ids(&reply.own_text).is_empty();
        let unnamed = mail.events.iter().filter(|event| !named.contains(event));
        let mut links: Vec<(AttemptId, EventTie)> =
            (named.iter().map(|&event| (event, EventTie::Names(event))))
                .chain(unnamed.map(|&event| {
                    (event, if about_others { EventTie::OtherEvent } else { EventTie::Thread(event) })
                }))
                .filter_map(|(event, link)| Some((self.by_event.get(&event)?.clone(), link)))
                .collect();
        for id in &reply.markers {
            if !links.iter().any(|(linked, link)| linked == id && link.event().is_some()) {
                links.retain(|(linked, _)| linked != id);
                links.push((id.clone(), EventTie::Marker));
            }
        }
        // One report cannot stand for two attempts: which of them was reported?
        let has_canary = |id: &&AttemptId| self.attempts.get(*id).is_some_and(|it| it.canary.is_some());
        let answered = links.iter().filter(|(_, link)| link.event().is_some()).map(|(id, _)| id);
        let is_shared = answered.filter(has_canary).collect::<BTreeSet<_>>().len() > 1;
        for (id, link) in links {
            let mut reply = AttemptReply::new(entry, mail, reply, link, self.attempt_mut(&id));
            if is_shared {
                reply.reading.doubt_report();
            }
            self.hear(&id, reply);
        }
    }

    /// Of two deliveries of one mail the earlier stands, in whichever order they were read.
    fn hear(&mut self, id: &AttemptId, reply: AttemptReply) {
        let attempt = self.attempt_mut(id);
        match attempt.replies.iter_mut().find(|earlier| earlier.repeats(&reply)) {
            None => attempt.replies.push(reply),
            Some(twin) => {
                let second = if reply.date < twin.date { std::mem::replace(twin, reply) } else { reply };
                let why = "It is a second delivery of a mail that is already counted.".to_owned();
                attempt.rejected.push(Candidate { evidence: second.evidence, counted: false, why });
            }
        }
        attempt.replies.sort_by_key(|reply| reply.date);
    }

    fn reject(&mut self, evidence: EvidenceId, mail: &Mail, why: &str) {
        for id in self.attempts_of(&mail.events) {
            self.attempt_mut(&id).rejected.push(Candidate { evidence, counted: false, why: why.to_owned() });
        }
    }

    /// Only Charlie knows a plus-address, so any mail to that is a leak. A second mailbox gets other mail too.
    fn leak_kind(&self, mail: &Mail, canary: &Address) -> LeakKind {
        let mut given = self.attempts.values().filter_map(|attempt| attempt.canary.as_ref());
        let is_second_mailbox = given.any(|it| it.address == *canary && it.mailbox == Mailbox::Canary);
        let is_ours = mail.sent || mail.draft || matches!(mail.from, Party::Account | Party::Charlie);
        match mail.draft {
            _ if is_second_mailbox && (mail.forwarded || !is_ours) => LeakKind::Uncertain,
            true => LeakKind::Draft,
            false => LeakKind::Mail,
        }
    }
}
