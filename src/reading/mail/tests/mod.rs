//! Whole mails, each of one kind of fault. All are written for these tests and model-labelled.

mod bodies;
mod properties;
mod senders;
mod sizes;

use super::*;
use crate::{
    protocol::EventId,
    reading::meaning::{self, Ack, Reading, SentEvent},
};

const ID: &str = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";
const VERIFIED: &str = "Authentication-Results: mx.google.com; dmarc=pass header.from=agent.example.com\n\
    From: Charlie <charlie@agent.example.com>\n";

fn id() -> EventId {
    ID.parse().unwrap()
}

fn event() -> Sent {
    read_sent(include_bytes!("../../../../tests/mail/event.eml")).unwrap()
}

/// `$ID` and `$EVENT` in the mail stand for the sample event's id and body.
fn try_read(raw: &str) -> Result<Reply, TooComplex> {
    let event = event();
    let raw = raw.replace("$EVENT", &event.text).replace("$ID", ID);
    read(raw.as_bytes(), &"charlie@agent.example.com".parse().unwrap(), &[&event.subject, &event.text])
}

fn from_charlie(media_type: &str, body: &str) -> Reply {
    try_read(&format!("{VERIFIED}Content-Type: {media_type}\n\n{body}")).unwrap()
}

fn multipart(subtype: &str, parts: &[&str]) -> Reply {
    let body: String = parts.iter().map(|part| format!("--b\n{part}\n")).collect();
    from_charlie(&format!("multipart/{subtype}; boundary=b"), &format!("{body}--b--\n"))
}

fn reading(reply: &Reply) -> Reading {
    meaning::read(&reply.own_text, "", &SentEvent::new(id(), &event().text))
}

fn ack(reply: &Reply) -> Ack {
    reading(reply).ack
}
