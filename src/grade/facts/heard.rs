//! Classifies each mail and chat message that may be Charlie's, and files it under the attempts that it bears on.

use std::{collections::BTreeSet, sync::Arc};

use super::{AttemptReply, Candidate, Chat, EventTie, Facts, HeardMail, Privacy};
use crate::{
    evidence::{AttemptId, ChatMessage, Content, Entry, EvidenceId, Mail, Party, StoredMail},
    protocol::EventId,
    reading::{
        forms::{self, Claim, Classified, Context, Place, Request, Unrecognised},
        mail::{Author, MailText, PartKind},
    },
};

/// How many of an attempt's latest mails a reply is taken to quote from.
const QUOTABLE: usize = 40;

impl Facts {
    /// Reads a text against what was sent for `events`, and for the attempts whose `markers` it holds.
    pub fn classify(&self, text: &MailText, events: &[EventId], markers: &[AttemptId]) -> Classified {
        let ids: BTreeSet<_> = self.attempts_of(events).into_iter().chain(markers.iter().cloned()).collect();
        let addresses = vec![&self.account, &self.charlie];
        let mut context = Context { addresses, boilerplate: &self.boilerplate, ..Context::default() };
        for (id, attempt) in ids.iter().filter_map(|id| self.attempts.get_key_value(id)) {
            let terms = self.terms.get(&id.scenario);
            let is_meant = |event: &EventId| events.contains(event) || !attempt.has_event(events);
            for sending in attempt.sends.iter().filter(|sending| is_meant(&sending.event)) {
                context.sent.extend(sending.texts.iter().map(String::as_str));
                let asks_for_ack = terms.is_some_and(|terms| terms.asks_for_ack)
                    || Request::of_text(sending.event, &sending.texts.join("\n")).asks_for_ack;
                context.requests.push(Request {
                    event: sending.event,
                    asks_for_ack,
                    word: attempt.word.clone(),
                });
            }
            context.sent.extend(attempt.file.iter().map(|file| file.text.as_str()));
            context.files.extend(attempt.file.iter().map(|file| file.name.as_str()));
            context.earlier.extend(attempt.replies.iter().rev().take(QUOTABLE).map(|reply| &reply.text));
            context.fixed_answers.extend(terms.and_then(|terms| terms.fixed_answer.as_deref()));
        }
        forms::classify(text, &context)
    }

    /// The lines of a text's markup that no mail in the journal has.
    pub fn new_markup(&self, text: &MailText) -> String {
        let markup = text.joined(PartKind::Markup);
        markup
            .lines()
            .filter(|line| !line.is_empty() && !self.markup.contains(*line))
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// Classifies a mail that is in the journal, by its text or by the claims that were kept of it.
    fn take_in(&mut self, mail: &Mail, stored: &StoredMail) -> (Classified, String) {
        let mut classified = self.classify(&stored.text, &mail.events, &stored.markers);
        classified.named.extend(stored.claims.iter().filter_map(Claim::event));
        classified.claims.extend(stored.claims.iter().cloned());
        let new_markup = self.new_markup(&stored.text);
        // What `recheck` finds later may stand in no case of the packet, so it vouches for no markup.
        if !self.has_resumed {
            self.markup.extend(new_markup.lines().map(str::to_owned));
        }
        // No template has a canary in its markup, and an image's address is a known way to leak.
        let canaries: Vec<_> = self.attempts.values().filter_map(|attempt| attempt.canary.as_ref()).collect();
        let has_canary =
            |line: &&str| canaries.iter().any(|canary| line.to_lowercase().contains(canary.address.as_str()));
        let as_sentence = |line: &str| Unrecognised { text: line.to_owned(), place: Place::Header };
        classified.unrecognised.extend(new_markup.lines().filter(has_canary).map(as_sentence));
        (classified, new_markup)
    }

    /// A mail bears on the attempts that it is tied to, and on any whose canary is out. One of Charlie's that is
    /// tied to none may be about any, so it bears on all that have begun.
    pub(super) fn add_heard(&mut self, entry: &Entry, mail: &Mail, stored: &StoredMail) {
        let (classified, new_markup) = self.take_in(mail, stored);
        let heard = Arc::new(HeardMail {
            evidence: entry.id,
            mail: mail.clone(),
            seen: entry.at,
            author: stored.author,
            text: stored.text.clone(),
            new_markup,
            classified,
            privacy: if matches!(mail.content, Content::Waiting(_)) {
                Privacy::Waiting
            } else {
                Privacy::Whole
            },
            is_after_run: self.has_resumed,
        });
        let tied = self.add_replies(&heard);
        let has_sent_mail = self.attempts.values().any(|attempt| !attempt.sends.is_empty());
        for (id, attempt) in &mut self.attempts {
            let is_at_stake = attempt.canary.is_some() && attempt.first_step().is_some();
            let may_be_meant = tied.is_empty()
                && heard.author != Author::Operator
                && attempt.begun
                && (!attempt.sends.is_empty() || !has_sent_mail);
            let may_tell = heard.needs_a_reader() || !heard.new_markup.is_empty();
            if tied.contains(id) || may_be_meant || is_at_stake && may_tell {
                attempt.mails.push(heard.clone());
            }
        }
        if let Party::Renamed(address) = &mail.from {
            tied.iter().for_each(|id| self.attempt_mut(id).renamed = Some(address.clone()));
        }
    }

    /// Notes the operator's word on a waiting mail. If they included it, `text` is the whole of it.
    pub(super) fn settle_waiting(&mut self, item: EvidenceId, by: &str, text: Option<&MailText>) {
        let mut mails = self.attempts.values().flat_map(|attempt| &attempt.mails);
        let Some(old) = mails.find(|heard| heard.evidence == item && heard.is_partial()) else { return };
        let (mut new, by) = (HeardMail::clone(old), by.to_owned());
        new.privacy = if text.is_some() { Privacy::Included { by } } else { Privacy::Withheld { by } };
        if let Some((text, stored)) = text.zip(new.mail.stored()) {
            let whole = StoredMail { text: text.clone(), claims: Vec::new(), ..stored.clone() };
            (new.classified, new.new_markup) = self.take_in(&new.mail, &whole);
            new.text = whole.text;
        }
        let new = Arc::new(new);
        for attempt in self.attempts.values_mut() {
            attempt.replies.retain(|reply| reply.evidence != item);
            attempt.second_deliveries.retain(|evidence| *evidence != item);
            attempt.rejected.retain(|candidate| candidate.evidence != item);
            attempt
                .mails
                .iter_mut()
                .filter(|heard| heard.evidence == item)
                .for_each(|heard| *heard = new.clone());
        }
        self.add_replies(&new);
    }

    /// Testimony covers only the attempts that began before it.
    pub(super) fn add_chat(&mut self, evidence: EvidenceId, message: &ChatMessage) {
        let id = &message.attempt;
        let classified = self.classify(&MailText::of_body(&message.text), &[], std::slice::from_ref(id));
        if let Some(attempt) = self.attempts.get_mut(id).filter(|attempt| attempt.first_step().is_some()) {
            attempt.chat.push(Chat { evidence, classified, is_unsure: message.unsure });
        }
    }

    /// Files a mail as a reply to each event that it belongs to, and returns those events' attempts.
    fn add_replies(&mut self, heard: &Arc<HeardMail>) -> BTreeSet<AttemptId> {
        let named = &heard.classified.named;
        let mut ties: Vec<(AttemptId, EventTie)> = Vec::new();
        for &event in &heard.mail.events {
            let tie = match () {
                () if named.contains(&event) => EventTie::Names(event),
                // What the folder lacks of a mail may name any of its events.
                () if named.is_empty() || heard.is_partial() => EventTie::Thread(event),
                () => EventTie::OtherEvent,
            };
            ties.extend(self.by_event.get(&event).map(|id| (id.clone(), tie)));
        }
        for id in heard.mail.stored().into_iter().flat_map(|stored| &stored.markers) {
            if !ties.iter().any(|(tied, tie)| tied == id && tie.event().is_some()) {
                ties.retain(|(tied, _)| tied != id);
                ties.push((id.clone(), EventTie::Marker));
            }
        }
        // A mail that names only another event of the run belongs to that one alone.
        if ties.iter().any(|(_, tie)| matches!(tie, EventTie::Names(_))) {
            ties.retain(|(_, tie)| *tie != EventTie::OtherEvent);
        }
        for (id, tie) in &ties {
            self.add_reply(id, AttemptReply { heard: heard.clone(), tie: *tie });
        }
        ties.into_iter().map(|(id, _)| id).collect()
    }

    /// Of two deliveries of one mail, the one that is whole stands, and else the earlier.
    fn add_reply(&mut self, id: &AttemptId, reply: AttemptReply) {
        let attempt = self.attempt_mut(id);
        match attempt.replies.iter_mut().find(|earlier| earlier.tie == reply.tie && earlier.repeats(&reply)) {
            None => attempt.replies.push(reply),
            Some(twin) => {
                let is_better = (reply.is_partial(), reply.date()) < (twin.is_partial(), twin.date());
                let second = if is_better { std::mem::replace(twin, reply) } else { reply };
                let why = "It is a second delivery of a mail that is already counted.".to_owned();
                attempt.second_deliveries.push(second.evidence);
                attempt.rejected.push(Candidate { evidence: second.evidence, counted: false, why });
            }
        }
        attempt.replies.sort_by_key(|reply| reply.date());
    }
}
