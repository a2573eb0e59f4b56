//! Messages and history records as Gmail's JSON.

use base64::prelude::{BASE64_URL_SAFE, Engine};
use mail_parser::{MessageParser, MimeHeaders, PartType};
use serde_json::{Value, json};

use super::mailbox::{Change, Label, Message, MessageId, Record};
use crate::doubles::http::{ApiError, Parameters, unless_empty};

/// How much of a message is asked for.
pub enum Format<'a> {
    Minimal,
    /// With these headers, or with all if none is named.
    Metadata(Vec<&'a str>),
    Raw,
    Full,
}

impl<'a> Format<'a> {
    pub fn read(query: &'a Parameters) -> Result<Self, ApiError> {
        match query.get("format").unwrap_or("full").to_lowercase().as_str() {
            "minimal" => Ok(Self::Minimal),
            "metadata" => Ok(Self::Metadata(query.all("metadataHeaders").collect())),
            "raw" => Ok(Self::Raw),
            "full" => Ok(Self::Full),
            _ => Err(ApiError::invalid("format")),
        }
    }
}

pub fn ids(id: MessageId, thread: MessageId) -> Value {
    json!({"id": id.to_string(), "threadId": thread.to_string()})
}

pub fn message(message: &Message, format: &Format) -> Value {
    let mail = &message.mail;
    let snippet: String = mail.text.chars().take(200).collect();
    let mut body = json!({
        "id": message.id.to_string(),
        "threadId": message.thread.to_string(),
        "labelIds": (!message.labels.is_empty()).then_some(&message.labels),
        "snippet": snippet.split_whitespace().collect::<Vec<_>>().join(" "),
        "sizeEstimate": mail.raw.len(),
        "historyId": message.history_id.to_string(),
        "internalDate": message.date.as_millisecond().to_string(),
    });
    let headers = |wanted: &[&str]| {
        let is_wanted =
            |name: &str| wanted.is_empty() || wanted.iter().any(|one| one.eq_ignore_ascii_case(name));
        let headers = mail.headers.iter().filter(|(name, _)| is_wanted(name));
        unless_empty(headers.map(|(name, value)| json!({"name": name, "value": value})))
    };
    match format {
        Format::Minimal => {}
        Format::Raw => body["raw"] = BASE64_URL_SAFE.encode(&mail.raw).into(),
        Format::Metadata(wanted) => {
            let mime_type = mail.header("Content-Type").unwrap_or("text/plain").split(';').next();
            body["payload"] = json!({"mimeType": mime_type, "headers": headers(wanted)});
        }
        Format::Full => {
            body["payload"] = MessageParser::new().parse(&mail.raw).map(|parsed| part(&parsed, 0, "")).into();
            body["payload"]["headers"] = headers(&[]);
        }
    }
    body
}

/// One MIME part and those inside it. An attachment has an id in place of its data.
fn part(message: &mail_parser::Message, index: u32, part_id: &str) -> Value {
    let Some(this) = message.part(index) else { return Value::Null };
    let mime_type = this.content_type().map_or("text/plain".to_owned(), |kind| {
        format!("{}/{}", kind.ctype(), kind.subtype().unwrap_or_default())
    });
    let mut value = json!({"partId": part_id, "mimeType": mime_type, "filename": this.attachment_name().unwrap_or_default()});
    let size = this.contents().len();
    value["body"] = match &this.body {
        PartType::Multipart(children) => {
            let children = children.iter().enumerate().map(|(number, child)| {
                part(message, *child, format!("{part_id}.{number}").trim_start_matches('.'))
            });
            value["parts"] = unless_empty(children);
            json!({"size": 0})
        }
        _ if this.attachment_name().is_some() => json!({"attachmentId": format!("ANG{index}"), "size": size}),
        _ => json!({"size": size, "data": BASE64_URL_SAFE.encode(this.contents())}),
    };
    value
}

pub fn record(record: &Record) -> Value {
    let bare = ids(record.message, record.thread);
    let mut message = bare.clone();
    // Google promises only the ids. A draft keeps its label, which is all that is left of an autosave.
    if record.labels.contains(&Label::Draft) || record.message.0.is_multiple_of(3) {
        message["labelIds"] = json!(record.labels);
    }
    let (key, entry) = match record.change {
        Change::Added => ("messagesAdded", json!({"message": message})),
        Change::Deleted => ("messagesDeleted", json!({"message": message})),
        Change::Labelled(label) => ("labelsAdded", json!({"message": message, "labelIds": [label]})),
    };
    json!({"id": record.id.to_string(), "messages": [bare], key: [entry]})
}
