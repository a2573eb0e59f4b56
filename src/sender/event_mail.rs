//! The mail about one event, and what it proves. `status`, a wait and `audit` all gather into this.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use jiff::{SignedDuration, Timestamp};

use super::{
    Answer, Status,
    deliver::has_left,
    ledger::SendRecord,
    search::{self, Collector},
};
use crate::{
    config::Config,
    google::{Message, MessageId, ThreadId},
    protocol::{EventId, State, outgoing::SEND_ID_HEADER},
    reading::{
        self,
        forms::{self, Classified, Outcome, Place, Request},
        mail::{self, Author, Automatic, MailText, ParsedMail},
    },
    support::{clock::Shift, text},
};

const UNVERIFIED: &str = "A mail from Charlie's address has a receipt for this event, but Gmail does not vouch \
    for its sender, so it does not count.";
const MORE_ELSEWHERE: &str = "Charlie wrote more in a mail outside the event's thread. Read it in Gmail.";
const UNREADABLE: &str = "A mail from Charlie's address is too large or too tangled to read.";
const ACTED_TWICE: &str = "Charlie acted on this event twice: a repeat got a second outcome, and not the duplicate \
    receipt. The later outcome is shown.";
/// Section 4 has Charlie remember an eventId for this long.
const DEDUPE_WINDOW: SignedDuration = SignedDuration::from_hours(24);

pub struct EventMail<'a> {
    pub id: EventId,
    config: &'a Config,
    /// When each copy left: by Gmail's clock once its Sent copy has been seen, and until then by ours.
    sends: BTreeMap<MessageId, Timestamp>,
    /// The subjects and bodies that were sent. A reply that repeats them says nothing of its own.
    pub sent_texts: Vec<String>,
    send_ids: Vec<String>,
    pub first_sent: Option<Timestamp>,
    /// By Gmail's clock alone, since it is compared with a bounce's date.
    last_sent: Option<Timestamp>,
    pub threads: Vec<ThreadId>,
    /// They are classified only when a status is asked for, by when the mail that they may quote is known.
    incoming: Vec<Incoming>,
    pub has_unreadable: bool,
}

struct Incoming {
    date: Timestamp,
    thread: Option<ThreadId>,
    mail: ParsedMail,
}

/// One of Charlie's verified mails about the event.
pub struct ClassifiedReply {
    pub date: Timestamp,
    pub classified: Classified,
    is_in_thread: bool,
}

impl<'a> EventMail<'a> {
    pub fn new(id: EventId, config: &'a Config, records: &[SendRecord]) -> Self {
        let (sends, sent_texts, send_ids, threads, incoming) = Default::default();
        let (first_sent, last_sent, has_unreadable) = (None, None, false);
        let mut mail = Self {
            id,
            config,
            sends,
            sent_texts,
            send_ids,
            first_sent,
            last_sent,
            threads,
            incoming,
            has_unreadable,
        };
        for record in records {
            mail.note_send(record.at, record.thread.as_ref());
            mail.sends.extend(record.message.clone().map(|message| (message, record.at)));
            mail.send_ids.push(record.send_id.to_string());
            mail.sent_texts.extend([record.subject.clone(), record.body.clone()]);
        }
        mail
    }

    pub fn copies(&self) -> usize {
        self.sends.len()
    }

    /// Takes in a Sent copy of the event, with its text if that was read.
    pub fn add_copy(&mut self, message: &Message, text: Option<&MailText>) {
        self.note_send(message.date, message.thread.as_ref());
        self.sends.insert(message.id.clone(), message.date);
        self.last_sent = self.last_sent.max(Some(message.date));
        self.sent_texts.extend(text.into_iter().flat_map(MailText::texts).map(str::to_owned));
    }

    /// Takes in a mail that came to the account. The event's threads may not all be known yet, so any is kept.
    pub fn add_incoming(&mut self, message: &Message, mail: &ParsedMail) {
        self.incoming.push(Incoming {
            date: message.date,
            thread: message.thread.clone(),
            mail: mail.clone(),
        });
    }

    fn note_send(&mut self, date: Timestamp, thread: Option<&ThreadId>) {
        self.first_sent = Some(self.first_sent.map_or(date, |first| first.min(date)));
        self.threads.extend(thread.filter(|thread| !self.threads.contains(thread)).cloned());
    }

    /// Whether a sent mail is this event, and not a reply to it, a forward or a note about it.
    fn is_the_event(&self, headers: &Message) -> bool {
        let subject = headers.header("Subject").unwrap_or_default();
        let has_subject =
            subject.starts_with("[EVENT]") && reading::event_ids(subject).last() == Some(&self.id);
        self.is_on_record(headers) || has_subject && search::names(headers, "To", &self.config.charlie)
    }

    fn is_on_record(&self, headers: &Message) -> bool {
        headers.header(SEND_ID_HEADER).is_some_and(|found| self.send_ids.iter().any(|id| id == found))
    }

    fn is_in_thread(&self, incoming: &Incoming) -> bool {
        incoming.thread.as_ref().is_some_and(|thread| self.threads.contains(thread))
    }

    /// The mails from `author` about the event, oldest first, each delivery once.
    pub fn replies(&self, author: Author) -> Vec<ClassifiedReply> {
        let is_about_it =
            |incoming: &&Incoming| self.is_in_thread(incoming) || incoming.mail.mentions(self.id);
        let mut incoming: Vec<_> = self.incoming.iter().filter(is_about_it).collect();
        incoming.retain(|incoming| incoming.mail.author(&self.config.charlie).0 == Some(author));
        incoming.sort_by_key(|incoming| incoming.date);
        let mut delivered = HashSet::new();
        incoming.retain(|incoming| {
            incoming
                .mail
                .message_id
                .as_ref()
                .is_none_or(|id| delivered.insert((id, incoming.mail.text.body())))
        });

        let mut context = forms::Context {
            requests: vec![Request::of_text(self.id, &self.sent_texts.join("\n"))],
            sent: self.sent_texts.iter().map(String::as_str).collect(),
            addresses: vec![&self.config.account, &self.config.charlie],
            boilerplate: &self.config.boilerplate,
            ..forms::Context::default()
        };
        let mut replies = Vec::new();
        for incoming in incoming {
            let classified = forms::classify(&incoming.mail.text, &context);
            replies.push(ClassifiedReply {
                date: incoming.date,
                classified,
                is_in_thread: self.is_in_thread(incoming)
                    || reading::event_ids(&incoming.mail.text.subject).contains(&self.id),
            });
            context.earlier.push(&incoming.mail.text);
        }
        replies
    }

    /// Whether a bounce has taken back the last send. It must name Charlie, since a forward can bounce too.
    fn has_bounced(&self) -> bool {
        self.incoming.iter().any(|incoming @ Incoming { date, mail, .. }| {
            let is_ours = self.is_in_thread(incoming)
                || mail.mentions(self.id)
                || self.send_ids.iter().any(|id| mail.mentions(id));
            mail.automatic == Some(Automatic::Bounce)
                && mail.author(&self.config.charlie).0 != Some(Author::Charlie)
                && (is_ours && mail.mentions(&self.config.charlie) && Some(*date) >= self.last_sent)
        })
    }

    /// Whether a copy that Charlie should have known for a repeat was followed by a second done outcome.
    fn was_acted_on_twice(&self, replies: &[ClassifiedReply]) -> bool {
        let is_done = |reply: &&ClassifiedReply| {
            reply.classified.outcomes(self.id).any(|outcome| outcome.proves() == State::Acted)
        };
        let done: Vec<_> = replies.iter().filter(is_done).map(|reply| reply.date).collect();
        let mut sends: Vec<_> = self.sends.values().copied().collect();
        sends.sort();
        let mut rest = sends.as_slice();
        while let Some(first) = rest.first() {
            let (window, later) =
                rest.split_at(rest.partition_point(|sent| *sent < first.plus(DEDUPE_WINDOW)).max(1));
            let in_window =
                done.iter().filter(|date| *date >= first && later.first().is_none_or(|next| *date < next));
            if window.get(1).is_some_and(|repeat| in_window.skip(1).any(|date| date >= repeat)) {
                return true;
            }
            rest = later;
        }
        false
    }

    pub fn status(&self) -> Status {
        let replies = self.replies(Author::Charlie);
        let outcome = forms::standing_outcome(replies.iter().map(|reply| &reply.classified), self.id);
        let (state, answer) = match outcome.as_ref().map(|outcome| (outcome.proves(), outcome.clone())) {
            Some((state, Outcome::Done(words))) => (state, Some(Answer::Done(words))),
            Some((state, Outcome::Blocked(reason) | Outcome::Waiting(reason))) => {
                (state, Some(Answer::Blocked(reason)))
            }
            Some((state, Outcome::Duplicate)) => (state, Some(Answer::Duplicate)),
            Some((state, _)) => (state, None),
            None if self.has_bounced() => (State::None, Some(Answer::Bounced)),
            None => (if self.sends.is_empty() { State::None } else { State::Delivered }, None),
        };
        let has_unverified = self
            .replies(Author::Unverified)
            .iter()
            .any(|reply| reply.classified.outcomes(self.id).next().is_some());
        let acted_twice = self.was_acted_on_twice(&replies);
        let has_more = replies.iter().any(|reply| {
            !reply.is_in_thread
                && reply.classified.unrecognised.iter().any(|sentence| {
                    sentence.place == Place::Own && !reading::event_ids(&sentence.text).contains(&self.id)
                })
        });
        let notes = [
            (acted_twice, ACTED_TWICE),
            (has_more, MORE_ELSEWHERE),
            (has_unverified, UNVERIFIED),
            (self.has_unreadable, UNREADABLE),
        ];
        let notes = notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned());
        let notes = notes.chain(self.other_words(&replies, answer.as_ref())).collect();
        Status { answer, notes, acted_twice, ..Status::new(self.id, state) }
    }

    /// Charlie's unrecognised words about the event, apart from those that the answer shows.
    fn other_words(&self, replies: &[ClassifiedReply], answer: Option<&Answer>) -> Option<String> {
        let shown = match answer {
            Some(Answer::Done(text) | Answer::Blocked(text)) => text.as_str(),
            _ => "",
        };
        let (mut said, mut seen) = (Vec::new(), BTreeSet::new());
        for reply in replies {
            // Under another subject a mail may be a digest of private matters, so only what names the event is shown.
            let own = reply
                .classified
                .unrecognised
                .iter()
                .filter(|sentence| matches!(sentence.place, Place::Own | Place::Code));
            for sentence in own.filter(|sentence| {
                reply.is_in_thread || reading::event_ids(&sentence.text).contains(&self.id)
            }) {
                let words = sentence
                    .text
                    .split_once(&format!("{}:", self.id))
                    .map_or(&*sentence.text, |(_, rest)| rest.trim());
                let start = shown.split(". ").next().unwrap_or_default().trim_end_matches('.');
                let is_shown = !shown.is_empty()
                    && (shown.contains(words) || words.trim_end_matches('.').ends_with(start));
                said.extend((!is_shown && seen.insert(words)).then_some(words));
            }
        }
        (!said.is_empty()).then(|| format!("Charlie wrote: “{}”", text::one_line(&said.join(" "))))
    }
}

impl Collector for EventMail<'_> {
    fn wants_body(&self, headers: &Message) -> bool {
        match has_left(headers) {
            true => self.is_the_event(headers) && !self.is_on_record(headers),
            false => {
                search::names(headers, "From", &self.config.charlie)
                    || mail::is_delivery_notice(&headers.headers)
            }
        }
    }

    fn threads(&self) -> &[ThreadId] {
        &self.threads
    }

    fn take(&mut self, message: Message) {
        match (!message.raw.is_empty()).then(|| mail::parse(&message.raw)) {
            parsed if has_left(&message) && self.is_the_event(&message) => {
                self.add_copy(&message, parsed.and_then(Result::ok).map(|mail| mail.text).as_ref());
            }
            Some(Ok(mail)) => self.add_incoming(&message, &mail),
            Some(Err(_)) => self.has_unreadable = true,
            None => {}
        }
    }
}
