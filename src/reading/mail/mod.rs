//! Raw mail in; who sent it and their own words out.
//!
//! `mime` yields text, `html` renders it, and `quotes`, `echo` and `signature` each drop
//! what is not the sender's own. `authentication` and `automatic` decide who that sender is.

mod authentication;
mod automatic;
mod body;
mod echo;
mod header;
mod html;
mod limits;
mod line;
mod mime;
mod quotes;
mod search;
mod signature;
#[cfg(test)]
mod tests;
mod types;

use std::collections::HashSet;

use crate::protocol::Address;
pub use automatic::looks_like_bounce;
pub use header::{addresses, recipients};
pub use limits::{MAIL_BYTES as LARGEST_MAIL, TooComplex};
use mime::{Budget, Part};
pub use search::mentions;
pub use types::{Automatic, DropReason, Dropped, Reply, Sender, Sent, margin};

/// Reads one mail. `sent` holds the subjects and texts of the mails that we sent, to tell their echoes.
pub fn read(raw: &[u8], charlie: &Address, sent: &[&str]) -> Result<Reply, TooComplex> {
    let mail = Part::parse(raw, &mut Budget::default())?;
    let body = body::read(&mail, sent)?;
    let authors: Vec<String> = mail.all("from").flat_map(addresses).collect();
    let names_charlie = authors.iter().any(|author| author == charlie.as_str());
    let automatic = automatic::classify(&mail, &body.own_text, names_charlie, sent);
    let (author, check) = match () {
        () if !names_charlie => (Sender::Other, "It is not from Charlie's address.".to_owned()),
        () if authors.len() > 1 => {
            (Sender::Unverified, "It has Charlie's address, but more than one From.".to_owned())
        }
        () => match authentication::verify(mail.header("authentication-results"), charlie.domain()) {
            Ok(why) => (Sender::Charlie, format!("It is from Charlie's address, and {why}.")),
            Err(why) => (Sender::Unverified, format!("It has Charlie's address, but {why}.")),
        },
    };
    let (sender, sender_check) = match automatic {
        Some(kind) if author == Sender::Charlie => {
            (Sender::Automatic, format!("{check} It looks like an automatic {kind}."))
        }
        Some(kind) => (Sender::Automatic, format!("It is an automatic {kind}.")),
        None => (author, check),
    };

    let mut seen = HashSet::new();
    let references = mail.all("in-reply-to").chain(mail.all("references")).flat_map(header::message_ids);
    Ok(Reply {
        sender,
        sender_check,
        from: if let [author] = authors.as_slice() { author.parse().ok() } else { None },
        subject: mail.subject(),
        message_id: mail.header("message-id").and_then(|value| header::message_ids(value).into_iter().next()),
        references: references.filter(|id| seen.insert(id.clone())).collect(),
        own_text: body.own_text,
        dropped: body.dropped,
        attachments: body.attachments,
        automatic,
        is_verified: author == Sender::Charlie,
    })
}

/// The subject and the whole decoded body of an event mail, or `None` if it is not a readable mail.
pub fn read_sent(raw: &[u8]) -> Option<Sent> {
    let mail = Part::parse(raw, &mut Budget::default()).ok().filter(|mail| !mail.headers.is_empty())?;
    let page = body::render(&body::shown_parts(&mail, body::Prefer::Plain), &mut 0).ok()?;
    let lines: Vec<&str> = page.lines.iter().map(|line| line.text.as_str()).collect();
    Some(Sent { subject: mail.subject(), text: lines.join("\n").trim().to_owned() })
}
