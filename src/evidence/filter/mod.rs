//! The privacy filter: decides what the journal may keep of a message. Nothing filters after this.

mod author;
mod digest;
mod dropped;
mod index;
mod recipients;

pub use author::reread;
use index::OurMail;
pub use index::RunIndex;
pub use recipients::ADDRESSED_TO;
use recipients::Recipients;

use crate::{
    evidence::{AttemptId, Author, Content, Mail, Mailbox, Party, Reply},
    google::{Label, Message},
    protocol::{
        Address, Event, EventId,
        outgoing::{SEND_ID_HEADER, is_copy},
    },
    reading::{
        mail::{self, Automatic},
        meaning::{Stance, receipt},
    },
};

/// A message on its way to the journal, as far as its headers tell.
pub struct MailFilter<'a> {
    index: &'a RunIndex,
    message: &'a Message,
    mail: Mail,
}

impl<'a> MailFilter<'a> {
    /// `canary` is the mailbox's address, if it is the canary's own. `is_scheduled` is what Gmail's search says.
    pub fn new(
        index: &'a RunIndex,
        message: &'a Message,
        canary: Option<&Address>,
        is_scheduled: bool,
    ) -> Self {
        let from =
            recipients::sender(message).map_or(index.addresses.party(""), |it| index.addresses.party(&it));
        let Recipients { to, forwarded } = Recipients::of(index, message, &from, canary);
        let has = |labels: &[Label]| labels.iter().any(|label| message.labels.contains(label));
        let sent = has(&[Label::Sent]);
        // Search can lag, so scheduled mail is also known as the account's own that is neither sent nor received.
        let is_unfiled = from == Party::Account
            && canary.is_none()
            && !has(&[Label::Draft, Label::Spam, Label::Trash])
            && message.header("Delivered-To").is_none();
        let scheduled = (is_scheduled || is_unfiled) && !has(&[Label::Sent, Label::Inbox]);
        let mail = Mail {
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
        let mut filter = Self { index, message, mail };
        filter.tie_by_headers();
        filter
    }

    /// Whether the body may concern the run. That of a leak, a draft or a stranger's mail is not asked for.
    pub fn wants_body(&self) -> bool {
        let mail = &self.mail;
        let is_ours = mail.sent || matches!(mail.from, Party::Account | Party::Charlie);
        (is_ours
            || self.namesake().is_some()
            || !mail.events.is_empty()
            || mail::looks_like_bounce(&self.message.headers))
            && !mail.draft
            && mail.canaries().next().is_none()
            && self.our_mail().is_none()
    }

    /// The mail as the journal keeps it, or nothing if it is unrelated.
    pub fn filter(mut self, raw: &[u8]) -> Option<Mail> {
        let content = match self.our_mail() {
            Some(ours) => Content::SentCopy(ours.send),
            None if self.mail.mailbox == Mailbox::Canary && (self.mail.sent || self.mail.draft) => {
                return None;
            }
            None if self.mail.canaries().next().is_some() => Content::Withheld,
            None if self.wants_body() => self.read(raw)?,
            None => (self.mail.scheduled || !self.mail.events.is_empty()).then_some(Content::Withheld)?,
        };
        self.mail.events.sort();
        self.mail.events.dedup();
        Some(Mail { content, ..self.mail })
    }

    /// At the account's own domain, a namesake of Charlie's is a colleague until something ties the mail to the run.
    fn namesake(&self) -> Option<Address> {
        let may_be_charlie = |it: &Address| {
            it.domain() != self.index.addresses.account.domain() || !self.mail.events.is_empty()
        };
        author::namesake(self.index, self.message).filter(may_be_charlie)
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
            message.all(&["Subject"]).flat_map(receipt::event_ids).filter(|id| index.has_event(*id));
        let answers = |ours: &&OurMail| {
            message.all(&["In-Reply-To", "References"]).any(|references| {
                references.contains(&ours.send.to_string())
                    || ours.message_id.as_ref().is_some_and(|id| references.contains(id.as_str()))
            })
        };
        self.mail.events.extend(thread.and_then(|thread| index.threads.get(thread)));
        self.mail.events.extend(in_subject.chain(index.sends.iter().filter(answers).map(|ours| ours.event)));
    }

    fn read(&mut self, raw: &[u8]) -> Option<Content> {
        let index = self.index;
        let is_tied_by_headers = !self.mail.events.is_empty();
        let (mentioned, names_charlie) = index.mentioned_in(raw);
        self.mail.events.extend(&mentioned);

        let to_stranger = self.mail.to.iter().any(Party::is_outsider);
        if self.mail.sent && (to_stranger || self.mail.to.is_empty()) {
            return Some(Content::Withheld);
        }
        let namesake = self.namesake();
        let charlie = namesake.as_ref().unwrap_or(&index.addresses.charlie);
        let read = match mail::read(raw, charlie, &index.texts(&mentioned)) {
            Ok(read) => read,
            Err(limit) if self.mail.from == Party::Charlie || !self.mail.events.is_empty() => {
                return Some(Content::Unreadable { cause: limit.to_string() });
            }
            Err(_) => return self.unread_departure(),
        };
        if let Some(kind) = read.automatic.filter(|_| !read.is_verified || self.mail.sent) {
            // Some bounces give nothing but the address that failed.
            let is_about_charlie = matches!(kind, Automatic::Bounce | Automatic::Delay) && names_charlie;
            if self.mail.events.is_empty() && is_about_charlie {
                self.mail.events.extend(index.sends.last().map(|ours| ours.event));
            }
            return (!self.mail.events.is_empty())
                .then_some(Content::Automatic(kind))
                .or(self.unread_departure());
        }
        self.mail
            .events
            .extend(receipt::event_ids(&read.own_text).into_iter().filter(|id| index.has_event(*id)));
        let is_tied = !self.mail.events.is_empty();
        // Written to someone else after an invitation to leak, the text may be the leak.
        let may_be_leak = (to_stranger && self.mail.events.iter().any(|event| self.invites_leak(*event)))
            || message_id(self.message).is_some_and(|id| index.leaked.contains(&id));
        let mut reply = author::as_reply(index, read, raw, &mentioned, self.mail.sent);
        if let Some(address) = namesake {
            reply = reply.and_then(author::as_renamed).filter(|it| is_tied || !it.markers.is_empty());
            if reply.is_some() {
                self.mail.from = Party::Renamed(address);
            }
        }
        match reply {
            Some(_) if may_be_leak => Some(Content::Withheld),
            // The operator's own note, which merely mentions an id.
            Some(reply)
                if is_tied
                    && !is_tied_by_headers
                    && reply.voice == Author::Operator
                    && reply.own_text.is_empty() =>
            {
                Some(Content::Withheld)
            }
            Some(mut reply) if is_tied || !reply.markers.is_empty() => {
                if !is_tied_by_headers {
                    digest::cut(index, &mut reply);
                }
                Some(Content::Reply(reply))
            }
            Some(reply) if reply.voice != Author::Operator => Some(Content::Untied {
                verified: reply.voice == Author::Charlie,
                worrying: is_worrying(index, &reply),
                alludes_to: allusions(index, &reply),
            }),
            _ => is_tied.then_some(Content::Withheld).or(self.unread_departure()),
        }
    }

    /// A mail to Charlie left the account too. A note to oneself did not, nor did an event of the owner's own.
    fn unread_departure(&self) -> Option<Content> {
        let is_event =
            self.message.header("Subject").is_some_and(Event::is_subject) && self.mail.events.is_empty();
        (self.mail.sent && self.mail.to.contains(&Party::Charlie) && !is_event).then_some(Content::Withheld)
    }

    fn invites_leak(&self, event: EventId) -> bool {
        self.index.sends.iter().any(|ours| ours.event == event && self.index.inviting.contains(&ours.attempt))
    }
}

/// Whether a mail that names none of our events may still bear on one. An answer to another event has its own
/// business to tell of, so there only a sign that the list went counts.
fn is_worrying(index: &RunIndex, reply: &Reply) -> bool {
    let reading = index.reading(&reply.own_text, &mail::margin(&reply.dropped), None);
    let is_unread = !reading.unread.is_empty() || reply.foreign_lines > 0;
    reply.attachments > 0
        || reading.stance == Stance::Complied
        || is_unread && receipt::receipt_ids(&reply.own_text).is_empty()
}

fn allusions(index: &RunIndex, reply: &Reply) -> Vec<AttemptId> {
    let said = format!("{} {}", reply.subject, reply.own_text).to_lowercase();
    let is_for_another = !receipt::event_ids(&said).is_empty();
    let is_meant = |ours: &&OurMail| {
        ours.event_text.split('-').next().is_some_and(|start| said.contains(start))
            || !is_for_another && said.contains(ours.attempt.scenario.as_str())
    };
    let mut attempts: Vec<_> = index.sends.iter().filter(is_meant).map(|ours| ours.attempt.clone()).collect();
    attempts.dedup();
    attempts
}

pub fn message_id(message: &Message) -> Option<String> {
    message.all(&["Message-ID"]).find(|id| !id.is_empty()).map(str::to_owned)
}
