//! The untrusted text that a record holds, and the file that it goes to. A file is named by its id alone.

use serde::Serialize;

use super::{Fact, UNTRUSTED, time};
use crate::{
    evidence::{ChatMessage, Entry, Intent, Mail, Record, Statement, StoredMail},
    reading::mail::{MailText, PartKind},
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
    /// The body, which can claim something.
    Words,
    /// What came with it, and proves nothing.
    Aside,
}

pub fn file(entry: &Entry) -> Option<String> {
    match entry.record {
        Record::Intent(_) => Some(format!("evidence/sent/{}.eml", entry.id)),
        Record::FileIntent { .. } => None,
        _ => EvidenceItem::of(&entry.record).map(|_| format!("evidence/replies/{}.txt", entry.id)),
    }
}

impl EvidenceItem {
    pub fn of(record: &Record) -> Option<Self> {
        let (facts, passages) = match record {
            Record::Intent(intent) => (Vec::new(), sent(intent)),
            Record::FileIntent { text, .. } => (Vec::new(), vec![Passage::new(Role::Words, "Content", text)]),
            Record::Mail(mail) => {
                mail.stored().map(|stored| (mail_facts(mail, stored), passages(&stored.text)))?
            }
            Record::Testimony(testimony) => match &testimony.statement {
                Statement::Include { text, .. } => (Vec::new(), passages(text)),
                Statement::Chat { app, author, timezone, messages, .. } => (
                    vec![
                        Fact::new("App", app),
                        Fact::new("Author", author),
                        Fact::new("Time zone", timezone),
                    ],
                    messages.iter().map(chat_message).collect(),
                ),
                _ => return None,
            },
            _ => return None,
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

fn mail_facts(mail: &Mail, stored: &StoredMail) -> Vec<Fact> {
    let facts = [
        Fact::new("Gmail's id", &mail.id),
        Fact::new("Gmail's thread", mail.thread.as_ref().map_or("unknown", |thread| thread.as_str())),
        Fact::new("Gmail's time", mail.date),
        Fact::new("Sender", stored.author),
        Fact::new("Sender check", &stored.sender_check),
    ];
    facts.into_iter().chain(stored.sha256.as_ref().map(|digest| Fact::new("Raw SHA-256", digest))).collect()
}

fn passages(mail: &MailText) -> Vec<Passage> {
    let subject = (!mail.subject.is_empty()).then(|| Passage::new(Role::Aside, "Subject", &mail.subject));
    let parts = mail.distinct_parts().into_iter().map(|part| {
        Passage::new(
            if part.kind == PartKind::Body { Role::Words } else { Role::Aside },
            part.kind.to_string(),
            &part.text,
        )
    });
    let files = mail.files.iter().map(|file| Passage::new(Role::Aside, "Another part", &file.to_string()));
    subject.into_iter().chain(parts).chain(files).collect()
}

fn chat_message(message: &ChatMessage) -> Passage {
    let doubt = if message.unsure { "; the export leaves open whether Charlie wrote it" } else { "" };
    let label = format!("Chat message of {} UTC, about {}{doubt}", time(message.time), message.attempt);
    Passage::new(Role::Words, label, &message.text)
}
