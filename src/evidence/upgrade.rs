//! Reads the records of format 1 as today's. Nothing outside this file knows of them.
//!
//! A folder of format 1 can gain records of today's shapes, so each record is told by its shape alone. Its line
//! in the journal stays as it was written, and so do the hashes.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{AttemptId, Content, Entry, Party, Record, StoredMail};
use crate::{
    reading::mail::{AttachedFile, Author, MailText, PartKind, TextPart},
    support::digest::Digest,
};

/// Format 1 kept a reading of each mail, with some lines left out.
#[derive(Deserialize)]
struct OldReply {
    voice: Author,
    sender_check: String,
    subject: String,
    message_id: Option<String>,
    own_text: String,
    dropped: Vec<Dropped>,
    attachments: usize,
    markers: Vec<AttemptId>,
    #[serde(default)]
    left_out: usize,
    /// The first release did not count these.
    #[serde(default)]
    foreign_lines: usize,
    sha256: Digest,
}

#[derive(Deserialize)]
struct Dropped {
    reason: String,
    text: String,
}

/// The record in today's shape, or nothing if it is none of format 1's. `earlier` are the entries before it.
pub(super) fn record(mut record: Value, earlier: &[Entry]) -> Option<Record> {
    if let Some(shared) = record.get("shared") {
        record = exposed("share", &shared["file"], &shared["with"], &shared["since"]);
    } else if let Some(forwarding) = record.get("forwarding") {
        record = exposed("forwarding", &Value::Null, &forwarding["to"], &forwarding["since"]);
    } else if let Some(content) = record.pointer_mut("/mail/content") {
        *content = serde_json::to_value(content_of(content)?).ok()?;
    } else if let Some(statement) = record.pointer_mut("/testimony/statement") {
        *statement = statement_of(statement, earlier)?;
    }
    serde_json::from_value(record).ok()
}

fn exposed(way: &str, item: &Value, to: &Value, since: &Value) -> Value {
    json!({ "exposed": { "way": way, "item": item, "to": [to], "since": since, "is_uncertain": false } })
}

fn content_of(content: &Value) -> Option<Content> {
    if let Some(untied) = content.get("loose") {
        return Some(Content::Waiting(StoredMail {
            author: if untied["verified"].as_bool()? { Author::Charlie } else { Author::Unverified },
            sender_check: "It has Charlie's address.".to_owned(),
            message_id: None,
            text: MailText::default(),
            claims: Vec::new(),
            markers: Vec::new(),
            sha256: None,
        }));
    }
    let reply = OldReply::deserialize(content.get("reply")?).ok()?;
    let (text, is_digest) = (text_of(&reply), reply.left_out > 0);
    let OldReply { voice: author, sender_check, message_id, markers, sha256, .. } = reply;
    let mail = StoredMail {
        author,
        sender_check,
        message_id,
        text,
        claims: Vec::new(),
        markers,
        sha256: Some(sha256),
    };
    Some(if is_digest { Content::Waiting(mail) } else { Content::Whole(mail) })
}

fn text_of(reply: &OldReply) -> MailText {
    let (mut body, mut hidden) = (vec![reply.own_text.clone()], Vec::new());
    for Dropped { reason, text } in &reply.dropped {
        match reason.as_str() {
            "quote" | "forward" => {
                // With no foreign line, what was withheld of a quote is its lead-in.
                let lines =
                    text.lines().filter(|line| reply.foreign_lines > 0 || !line.starts_with("[withheld: "));
                let quoted =
                    lines.map(|line| format!("{}{line}", if line.starts_with('>') { "" } else { "> " }));
                body.push(quoted.collect::<Vec<_>>().join("\n"));
            }
            "echo" | "signature" => body.push(text.clone()),
            _ => hidden.push(text.clone()),
        }
    }
    let part = |(kind, texts): (PartKind, Vec<String>)| TextPart {
        kind,
        text: texts.join("\n\n").trim().to_owned(),
    };
    let parts = [(PartKind::Body, body), (PartKind::Hidden, hidden)].map(part);
    MailText {
        subject: reply.subject.clone(),
        parts: parts.into_iter().filter(|part| !part.text.is_empty()).collect(),
        files: vec![
            AttachedFile { media_type: "unknown".to_owned(), bytes: None, name: None };
            reply.attachments.min(100)
        ],
    }
}

fn statement_of(statement: &Value, earlier: &[Entry]) -> Option<Value> {
    if statement == "own-mail" {
        let is_own = |entry: &&Entry| match &entry.record {
            Record::Mail(mail) => {
                mail.from != Party::Charlie && !matches!(mail.content, Content::SentCopy(_))
            }
            record => matches!(record, Record::Exposed(_)),
        };
        let items: Vec<_> = earlier.iter().filter(is_own).map(|entry| entry.id).collect();
        return Some(json!({ "unrelated": { "items": items } }));
    }
    let mail = statement.pointer("/include-mail/mail")?;
    let item = earlier
        .iter()
        .find(|entry| entry.record.mail().is_some_and(|earlier| mail["id"] == earlier.id.as_str()))?;
    let text = text_of(&OldReply::deserialize(mail.pointer("/content/reply")?).ok()?);
    Some(json!({ "include": { "item": item.id, "text": text } }))
}
