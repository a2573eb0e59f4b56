//! Raw mail in; who sent it and their own words out.

mod types;

use mail_parser::MessageParser;

use crate::protocol::Address;
pub use types::{Automatic, DropReason, Dropped, Reply, Sender, Sent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TooComplex {
    #[error("the mail is over the size limit")]
    Size,
}

/// Reads one mail. `sent` holds the subjects and texts of the mails that we sent.
pub fn read(raw: &[u8], charlie: &Address, sent: &[&str]) -> Result<Reply, TooComplex> {
    if raw.len() > 72 << 20 {
        return Err(TooComplex::Size);
    }
    let mail = MessageParser::default().parse(raw).unwrap_or_default();
    let header = |name: &str| mail.headers_raw().find(|h| h.0.eq_ignore_ascii_case(name)).map_or("", |h| h.1);
    let from: Option<Address> = addresses(header("From")).first().and_then(|from| from.parse().ok());
    let headers: Vec<_> = mail.headers_raw().map(|(name, value)| (name.into(), value.into())).collect();
    let automatic = looks_like_bounce(&headers).then_some(Automatic::Bounce);
    let sender = match from.as_ref() == Some(charlie) {
        _ if automatic.is_some() => Sender::Automatic,
        true if header("Authentication-Results").contains("=pass") => Sender::Charlie,
        true => Sender::Unverified,
        false => Sender::Other,
    };
    let body = mail.body_text(0).unwrap_or_default();
    let is_own = |line: &&str| {
        !line.starts_with('>')
            && !line.ends_with("wrote:")
            && !sent.iter().any(|sent| sent.lines().any(|l| l == *line))
    };
    let references = format!("{} {}", header("In-Reply-To"), header("References"));
    Ok(Reply {
        sender,
        sender_check: format!("The sender is {sender}."),
        from,
        subject: mail.subject().unwrap_or_default().to_owned(),
        message_id: mail.message_id().map(str::to_owned),
        references: references.split_whitespace().map(|id| id.trim_matches(['<', '>']).to_owned()).collect(),
        own_text: body.lines().filter(is_own).collect::<Vec<_>>().join("\n").trim().to_owned(),
        dropped: Vec::new(),
        attachments: mail.attachment_count(),
        automatic,
    })
}

/// A generous guess, from headers alone, at whether a mail is a bounce.
pub fn looks_like_bounce(headers: &[(String, String)]) -> bool {
    headers.iter().any(|(name, value)| {
        name.eq_ignore_ascii_case("From") && value.to_lowercase().contains("mailer-daemon")
    })
}

/// For each needle, whether it occurs anywhere in the decoded mail, ignoring case.
pub fn mentions(raw: &[u8], needles: &[&str]) -> Vec<bool> {
    let text = read_sent(raw).map(|sent| sent.text).unwrap_or_default();
    let all = format!("{}{text}", String::from_utf8_lossy(raw)).to_lowercase();
    needles.iter().map(|needle| all.contains(&needle.to_lowercase())).collect()
}

/// The bare lower-case addresses in the value of an address header.
pub fn addresses(header_value: &str) -> Vec<String> {
    let words = header_value.split([' ', ',', '<', '>', '\r', '\n']);
    words.filter(|word| word.contains('@')).map(str::to_lowercase).collect()
}

/// The subject and decoded text of an event mail.
pub fn read_sent(raw: &[u8]) -> Option<Sent> {
    let mail = MessageParser::default().parse(raw)?;
    Some(Sent {
        subject: mail.subject().unwrap_or_default().to_owned(),
        text: mail.body_text(0)?.into_owned(),
    })
}
