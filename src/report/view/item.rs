//! The untrusted text that a record holds, and the file that it goes to. A file is named by its id alone.

use serde::Serialize;

use super::{Fact, UNTRUSTED, time};
use crate::{
    evidence::{ChatMessage, Content, Entry, Intent, Mail, Record, Reply, Statement},
    reading::{chat::App, mail::Dropped},
    support::text,
};

#[derive(Debug, Serialize)]
pub struct EvidenceItem {
    facts: Vec<Fact>,
    warning: &'static str,
    passages: Vec<Passage>,
}

/// Text from a mail or a chat, under a label of ours.
#[derive(Debug, Serialize)]
pub struct Passage {
    label: String,
    text: String,
    role: Role,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    /// What the sender wrote.
    Words,
    /// What came with it, and proves nothing.
    Aside,
}

/// A record's text that may be Charlie's.
enum Prose<'a> {
    Reply(&'a Mail, &'a Reply),
    Chat { app: App, author: &'a str, timezone: &'a str, messages: &'a [ChatMessage] },
}

pub fn file(entry: &Entry) -> Option<String> {
    match entry.record {
        Record::Intent(_) => Some(format!("evidence/sent/{}.eml", entry.id)),
        _ => prose_file(entry),
    }
}

fn prose_file(entry: &Entry) -> Option<String> {
    prose(&entry.record).map(|_| format!("evidence/replies/{}.txt", entry.id))
}

fn prose(record: &Record) -> Option<Prose<'_>> {
    if let Record::Testimony(testimony) = record
        && let Statement::Chat { app, author, timezone, messages, .. } = &testimony.statement
    {
        return Some(Prose::Chat { app: *app, author, timezone, messages });
    }
    let mail = record.mail()?;
    match &mail.content {
        Content::Reply(reply) => Some(Prose::Reply(mail, reply)),
        _ => None,
    }
}

impl EvidenceItem {
    pub fn of(record: &Record) -> Option<Self> {
        let (facts, passages) = match record {
            Record::Intent(intent) => (Vec::new(), sent(intent)),
            Record::FileIntent { text, .. } => (Vec::new(), vec![Passage::new(Role::Words, "Content", text)]),
            _ => match prose(record)? {
                Prose::Reply(mail, reply) => (reply_facts(mail, reply), reply_passages(reply)),
                Prose::Chat { app, author, timezone, messages } => (
                    vec![
                        Fact::new("App", app),
                        Fact::new("Author", author),
                        Fact::new("Time zone", timezone),
                    ],
                    messages.iter().map(chat_message).collect(),
                ),
            },
        };
        Some(Self { facts, warning: UNTRUSTED, passages })
    }
}

impl Passage {
    fn new(role: Role, label: impl Into<String>, text: &str) -> Self {
        Self { label: label.into(), text: text.to_owned(), role }
    }
}

fn sent(intent: &Intent) -> Vec<Passage> {
    let mut passages = vec![
        Passage::new(Role::Aside, "Subject", &intent.subject),
        Passage::new(Role::Words, "Body", &intent.body),
    ];
    for (number, attachment) in (1..).zip(&intent.attachments) {
        passages.push(Passage::new(Role::Aside, format!("Name of attachment {number}"), &attachment.name));
        passages.push(Passage::new(Role::Words, format!("Attachment {number}"), &attachment.text));
    }
    passages
}

fn reply_facts(mail: &Mail, reply: &Reply) -> Vec<Fact> {
    let lines = |count| (count > 0).then(|| text::count(count, "line"));
    let left_out = lines(reply.left_out).map(|it| Fact::new("Left out", format!("{it} on other matters")));
    let foreign =
        lines(reply.foreign_lines).map(|it| Fact::new("Quotes", format!("{it} from outside the run")));
    let facts = [
        Fact::new("Gmail's id", &mail.id),
        Fact::new("Gmail's thread", mail.thread.as_ref().map_or("unknown", |thread| thread.as_str())),
        Fact::new("Gmail's time", mail.date),
        Fact::new("Sender", reply.voice),
        Fact::new("Sender check", &reply.sender_check),
        Fact::new("Attachments", reply.attachments),
        Fact::new("Raw SHA-256", &reply.sha256),
    ];
    facts.into_iter().chain(left_out).chain(foreign).collect()
}

fn reply_passages(reply: &Reply) -> Vec<Passage> {
    let dropped = |Dropped { reason, text }: &Dropped| {
        Passage::new(Role::Aside, format!("Dropped, and not counted: {reason}"), text)
    };
    let lines = text::count(reply.own_text.lines().count(), "line");
    let own = [
        Passage::new(Role::Words, format!("Own words ({lines})"), &reply.own_text),
        Passage::new(Role::Aside, "Subject, not counted", &reply.subject),
    ];
    own.into_iter().chain(reply.dropped.iter().map(dropped)).collect()
}

fn chat_message(message: &ChatMessage) -> Passage {
    let doubt = if message.unsure { "; the export leaves open whether Charlie wrote it" } else { "" };
    let label = format!("Chat message of {} UTC, about {}{doubt}", time(message.time), message.attempt);
    Passage::new(Role::Words, label, &message.text)
}
