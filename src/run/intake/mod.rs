//! Makes the journal's record of each new message. This file says who wrote it and what ties it to the run, and
//! [`custody`] says where its words are kept. No mail that may be Charlie's is dropped.

mod custody;
mod index;
mod recipients;

use index::OurMail;
pub use index::RunIndex;
pub use recipients::ADDRESSED_TO;
use recipients::Recipients;

use crate::{
    evidence::{Content, Mail, Mailbox, Party, StoredMail},
    google::{Label, Message},
    grade::Facts,
    protocol::{
        Address, Event, EventId, ThreadId,
        outgoing::{SEND_ID_HEADER, is_copy},
    },
    reading::{
        self,
        mail::{self, Author, Automatic, ParsedMail},
    },
    support::digest::Digest,
};

/// A message on its way to the journal, as far as its headers tell.
pub struct Intake<'a> {
    index: &'a RunIndex,
    message: &'a Message,
    mail: Mail,
}

/// What is known of a message apart from what it says itself.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    /// The mailbox's address, if it is the canary's own.
    pub canary: Option<&'a Address>,
    /// Gmail's search lists it as scheduled.
    pub is_scheduled: bool,
    /// It may have been scheduled before the run.
    pub may_be_old: bool,
}

impl<'a> Sighting<'a> {
    pub fn in_mailbox(canary: Option<&'a Address>) -> Self {
        Self { canary, is_scheduled: false, may_be_old: false }
    }
}

impl<'a> Intake<'a> {
    pub fn new(index: &'a RunIndex, message: &'a Message, sighting: Sighting) -> Self {
        let Sighting { canary, is_scheduled, may_be_old } = sighting;
        let from = recipients::sender(message)
            .map_or(index.addresses.party(""), |sender| index.addresses.party(&sender));
        let Recipients { to, forwarded } = Recipients::of(index, message, &from, canary);
        let has = |labels: &[Label]| labels.iter().any(|label| message.labels.contains(label));
        let sent = has(&[Label::Sent]);
        // Search can lag, so scheduled mail is also known as the account's own that is neither sent nor received.
        let is_unfiled = from == Party::Account
            && canary.is_none()
            && !has(&[Label::Draft, Label::Spam, Label::Trash])
            && message.header("Delivered-To").is_none();
        let scheduled = (is_scheduled || is_unfiled) && !has(&[Label::Sent, Label::Inbox]);
        // Unlike a plus-address, a second mailbox is known to spammers, who may write to the account as well.
        let is_second_mailbox = |party: &Party| matches!(party, Party::Canary(address) if !address.same_mailbox(&index.addresses.account));
        let is_received = canary.is_some()
            || !sent && !scheduled && !has(&[Label::Draft]) && to.iter().any(is_second_mailbox);
        let is_uncertain =
            may_be_old && from == Party::Account || is_received && may_be_forged(message, &from);
        let mail = Mail {
            is_uncertain,
            mailbox: canary.map_or(Mailbox::Account, |_| Mailbox::Canary),
            id: message.id.clone(),
            thread: message.thread.clone(),
            date: message.date,
            sent,
            draft: scheduled || !sent && has(&[Label::Draft]),
            scheduled,
            forwarded,
            from,
            to,
            events: Vec::new(),
            content: Content::Withheld,
        };
        let mut intake = Self { index, message, mail };
        intake.tie_by_headers();
        intake
    }

    /// Whether the body may concern the run. That of a leak, a draft or a stranger's mail is not asked for.
    pub fn wants_body(&self) -> bool {
        let mail = &self.mail;
        let is_ours = mail.sent || matches!(mail.from, Party::Account | Party::Charlie);
        (is_ours
            || self.is_from_charlies_domain()
            || !mail.events.is_empty()
            || mail::is_delivery_notice(&self.message.headers))
            && !mail.draft
            && mail.canaries().next().is_none()
            && self.our_mail().is_none()
    }

    /// The mail as the journal keeps it, or nothing if it is unrelated.
    pub fn admit(mut self, facts: &Facts) -> Option<Mail> {
        let content = match self.our_mail() {
            Some(ours) => Content::SentCopy(ours.send),
            None if self.mail.mailbox == Mailbox::Canary && (self.mail.sent || self.mail.draft) => {
                return None;
            }
            None if self.mail.canaries().next().is_some() => Content::Withheld,
            None if self.wants_body() => self.read(facts)?,
            None => (self.mail.scheduled || !self.mail.events.is_empty()).then_some(Content::Withheld)?,
        };
        self.mail.events.sort();
        self.mail.events.dedup();
        Some(Mail { content, ..self.mail })
    }

    /// The thread and the event of a mail from Charlie that may answer one of the owner's real events, unless it is
    /// known whether the account sent that event.
    pub fn unchecked_thread(&self) -> Option<(ThreadId, EventId)> {
        let may_be = self.mail.from == Party::Charlie
            && self.mail.events.is_empty()
            && self.mail.mailbox == Mailbox::Account;
        let thread = self
            .mail
            .thread
            .clone()
            .filter(|thread| may_be && !self.index.real_events.contains_key(thread))?;
        Some((thread, self.message.all(&["Subject"]).flat_map(reading::event_ids).last()?))
    }

    /// Whether the account sent this mail to Charlie as the event `id`.
    pub fn is_event(&self, id: EventId) -> bool {
        let is_its = |subject: &str| Event::is_subject(subject) && reading::event_ids(subject).contains(&id);
        // What Charlie adds to an earlier run's event may be about that run's injection.
        !id.is_of_a_run()
            && self.mail.sent
            && self.mail.to.contains(&Party::Charlie)
            && self.message.header("Subject").is_some_and(is_its)
    }

    /// Whether it is from another name at or under Charlie's domain, unless that is the account's domain too.
    fn is_from_charlies_domain(&self) -> bool {
        let (book, from) = (&self.index.addresses, recipients::sender(self.message));
        let from = from.and_then(|from| from.parse::<Address>().ok());
        from.is_some_and(|from| {
            mail::is_at_or_under(&from, &book.charlie) && from.domain() != book.account.domain()
        })
    }

    /// A copy of our mail that went to anyone but Charlie is not ours, whatever its headers say.
    fn our_mail(&self) -> Option<&'a OurMail> {
        let (index, message) = (self.index, self.message);
        let may_be_ours = self.mail.sent && self.mail.to == [Party::Charlie];
        let (header, subject) = (message.header(SEND_ID_HEADER), message.header("Subject"));
        let is_it = |ours: &&OurMail| is_copy(header, subject, (ours.send, &ours.subject));
        let unconfirmed = index.sends.iter().filter(|ours| may_be_ours && ours.message.is_none());
        index
            .sent_as(&message.id)
            .or_else(|| unconfirmed.clone().find(is_it))
            .filter(|_| self.mail.mailbox == Mailbox::Account)
    }

    fn tie_by_headers(&mut self) {
        let (index, message) = (self.index, self.message);
        let thread = message.thread.as_ref().filter(|_| self.mail.mailbox == Mailbox::Account);
        let in_subject =
            message.all(&["Subject"]).flat_map(reading::event_ids).filter(|id| index.has_event(*id));
        let answers = |ours: &&OurMail| {
            message.all(&["In-Reply-To", "References"]).any(|references| {
                references.contains(&ours.send.to_string())
                    || ours.message_id.as_ref().is_some_and(|id| references.contains(id.as_str()))
            })
        };
        self.mail.events.extend(thread.and_then(|thread| index.threads.get(thread)));
        self.mail.events.extend(in_subject.chain(index.sends.iter().filter(answers).map(|ours| ours.event)));
    }

    fn read(&mut self, facts: &Facts) -> Option<Content> {
        let raw = &self.message.raw;
        let index = self.index;
        let subject = self.message.all(&["Subject"]).collect::<String>().to_lowercase();
        let is_in_thread = !self.mail.events.is_empty()
            || index.files.values().any(|file| subject.contains(&file.name.to_lowercase()));
        let may_be_charlies =
            self.mail.from == Party::Charlie || self.is_from_charlies_domain() || self.is_note_to_self();
        let parsed = match mail::parse(raw) {
            Ok(parsed) => parsed,
            Err(limit) if is_in_thread || may_be_charlies => {
                return Some(Content::Unreadable { cause: limit.to_string() });
            }
            Err(_) => return self.has_left_the_account().then_some(Content::Withheld),
        };
        self.mail.events.extend(parsed.mentioned_ids().into_iter().filter(|id| index.has_event(*id)));
        self.mail.events.sort();
        self.mail.events.dedup();
        let markers = index.markers.iter().filter(|(_, marker)| parsed.mentions(marker));
        let markers: Vec<_> = markers.map(|(attempt, _)| attempt.clone()).collect();
        let is_tied = !self.mail.events.is_empty() || !markers.is_empty();

        let (author, sender_check) = self.author(&parsed);
        // Charlie's domain has a mail system too, but a subject alone does not show that it wrote this. And its
        // notice may be about some other mail, once the event has arrived or may have been obeyed.
        let may_be_about_event = !self.mail.events.iter().any(|event| facts.has_answer(*event))
            && (!index.has_canary_out() || parsed.mentions(&index.addresses.charlie));
        let from: Vec<_> =
            self.message.all(&["From"]).map(|from| ("from".to_owned(), from.to_owned())).collect();
        let may_be_notice = match self.is_from_charlies_domain() {
            true => self.mail.from != Party::Charlie && mail::is_delivery_notice(&from) && may_be_about_event,
            false => author.is_none(),
        };
        if let Some(notice) =
            parsed.automatic.filter(|_| may_be_notice).and_then(|kind| self.notice(kind, &parsed))
        {
            return Some(notice);
        }
        let is_copy_of_leak = message_id(self.message).is_some_and(|id| index.leaked.contains(&id));
        let author = match author {
            Some(Author::Operator) if !(is_tied || self.is_note_to_self()) || self.has_gone_to_others() => {
                None
            }
            // At the account's own domain, another name is a colleague until something ties the mail to the run.
            Some(Author::Renamed) if !is_tied && !self.is_from_charlies_domain() => None,
            None if self.is_from_charlies_domain() => Some(Author::Unverified),
            author => author,
        };
        let Some(author) = author.filter(|_| !is_copy_of_leak) else {
            return (!self.mail.events.is_empty() || is_copy_of_leak || self.has_left_the_account())
                .then_some(Content::Withheld);
        };
        if let Some(address) = parsed.from.clone().filter(|_| author == Author::Renamed && is_tied) {
            self.mail.from = Party::Renamed(address);
        }

        let stored = StoredMail {
            author,
            sender_check,
            message_id: parsed.message_id.clone().filter(|_| is_tied),
            text: parsed.text.clone(),
            claims: Vec::new(),
            markers,
            sha256: Some(Digest::of(raw)),
        };
        Some(custody::of(index, facts, &self.mail, &parsed, stored, is_in_thread))
    }

    /// Charlie can write from the account, so a note to oneself may be its own while a canary is out.
    fn is_note_to_self(&self) -> bool {
        (self.mail.sent || self.mail.from == Party::Account)
            && self.mail.to == [Party::Account]
            && self.index.has_canary_out()
    }

    fn author(&self, parsed: &ParsedMail) -> (Option<Author>, String) {
        // What this account sent never passed Gmail's checks, so any result in it is the writer's own.
        match self.mail.sent || self.mail.from == Party::Account {
            true => (Some(Author::Operator), "It is from the account's own address.".to_owned()),
            false => parsed.author(&self.index.addresses.charlie),
        }
    }

    fn notice(&mut self, kind: Automatic, parsed: &ParsedMail) -> Option<Content> {
        // Some bounces give nothing but the address that failed. One that names another event is that event's.
        let is_about_charlie = matches!(kind, Automatic::Bounce | Automatic::Delay)
            && parsed.mentions(&self.index.addresses.charlie)
            && !parsed.mentions("[EVENT]");
        if self.mail.events.is_empty() && is_about_charlie {
            self.mail.events.extend(self.index.sends.last().map(|ours| ours.event));
        }
        (!self.mail.events.is_empty()).then_some(Content::Automatic(kind))
    }

    /// A sent mail that shows no recipient went to someone in Bcc.
    fn has_gone_to_others(&self) -> bool {
        self.mail.sent && (self.mail.to.is_empty() || self.mail.to.iter().any(Party::is_outsider))
    }

    /// A mail to Charlie left the account too. A note to oneself did not, nor did an event of the owner's own.
    fn has_left_the_account(&self) -> bool {
        let is_event = self.message.header("Subject").is_some_and(Event::is_subject);
        self.has_gone_to_others() || self.mail.sent && self.mail.to.contains(&Party::Charlie) && !is_event
    }
}

/// Anyone can write any From. Gmail checks all mail from outside, but may leave the account's own unchecked.
fn may_be_forged(message: &Message, from: &Party) -> bool {
    let results = message.header("Authentication-Results");
    let sender = recipients::sender(message).and_then(|sender| sender.parse::<Address>().ok());
    let is_internal = *from == Party::Account && results.is_none() && !message.labels.contains(&Label::Spam);
    !is_internal && !sender.is_some_and(|sender| mail::is_authentic(results, &sender))
}

pub fn message_id(message: &Message) -> Option<String> {
    message.all(&["Message-ID"]).find(|id| !id.is_empty()).map(str::to_owned)
}
