//! Turns a subject and a body into the bytes that Gmail sends.

use std::{fmt, path::Path, str::FromStr};

use jiff::Timestamp;
use mail_builder::{
    MessageBuilder,
    headers::{content_type::ContentType, raw::Raw},
    mime::MimePart,
};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Address, Refusal};

/// Gmail replaces our Message-ID, so this header is how a send is found again in Sent.
pub const SEND_ID_HEADER: &str = "X-Send-Id";

/// Gmail's limit on the attachments of one mail, in bytes before encoding.
pub const LARGEST_ATTACHMENTS: usize = 25_000_000;

/// The Gmail API's limit on a whole mail, in bytes after encoding.
pub const LARGEST_MAIL: usize = 36_700_160;

/// In characters. It keeps a header that cannot be folded under mail's 998 bytes a line.
const LONGEST_HEADER: usize = 900;

/// Names one attempt to send. Two copies of one event have two of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SendId(Uuid);

impl SendId {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

/// Whether a mail with this send-id header and subject is the one that was `sent`. Google does not promise
/// to keep the header, so without one the subject decides.
pub fn is_copy(header: Option<&str>, subject: Option<&str>, sent: (SendId, &str)) -> bool {
    match header {
        Some(header) => header.parse() == Ok(sent.0),
        None => subject.is_some_and(|subject| subject.split_whitespace().eq(sent.1.split_whitespace())),
    }
}

impl FromStr for SendId {
    type Err = uuid::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().parse().map(Self)
    }
}

impl fmt::Display for SendId {
    /// Without hyphens, so that nobody takes it for an eventId.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.simple().fmt(f)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// A mail that is about to be sent.
#[derive(Clone, Debug)]
pub struct Outgoing {
    pub from: Address,
    pub to: Address,
    pub subject: String,
    pub body: String,
    pub attachments: Vec<Attachment>,
    pub send_id: SendId,
    pub date: Timestamp,
}

impl Outgoing {
    pub fn to_bytes(&self) -> Result<Vec<u8>, Refusal> {
        self.check()?;
        // Always quoted-printable: Gmail may wrap other text in transit, which breaks a JSON string.
        let body = self.body.replace("\r\n", "\n").replace('\r', "\n").replace('\n', "\r\n");
        let bytes = self.write(&encodify::qp::BODY.encode(body.as_bytes()), "quoted-printable");
        if bytes.len() > LARGEST_MAIL {
            let problem =
                "is over Gmail's limit of 35 MiB once encoded; put the bulk on Drive and send a link";
            return Err(Refusal::new("the mail", problem));
        }
        Ok(bytes)
    }

    /// The same mail for a person to read: its text is not encoded, and its lines end in line feeds.
    pub fn readable(&self) -> String {
        String::from_utf8_lossy(&self.write(&self.body, "8bit")).replace("\r\n", "\n")
    }

    fn check(&self) -> Result<(), Refusal> {
        check_header("the subject", &self.subject)?;
        for (number, attachment) in (1..).zip(&self.attachments) {
            check_header(&format!("the name of attachment {number}"), &attachment.name)?;
        }
        check_size(self.attachments.iter().map(|attachment| attachment.bytes.len()).sum())
    }

    /// The mail around `text`, which is already in `encoding`.
    fn write(&self, text: &str, encoding: &str) -> Vec<u8> {
        let mut content = MimePart::new("text/plain", text).transfer_encoding(encoding);
        if !self.attachments.is_empty() {
            let parts = std::iter::once(content).chain(self.attachments.iter().map(Attachment::part));
            content = MimePart::new("multipart/mixed", parts.collect::<Vec<_>>());
        }
        let message = MessageBuilder::new()
            .header("From", Raw::new(self.from.as_str()))
            .header("To", Raw::new(self.to.as_str()));
        // The builder would turn a long ASCII subject into encoded words.
        let message = if self.subject.is_ascii() {
            message.header("Subject", Raw::new(self.subject.as_str()))
        } else {
            message.subject(self.subject.as_str())
        };
        let mut bytes = Vec::new();
        message
            .date(self.date.as_second())
            .message_id(format!("{}@{}", self.send_id, self.from.domain()))
            .header(SEND_ID_HEADER, Raw::new(self.send_id.to_string()))
            .body(content)
            .serialize(&mut bytes);
        bytes
    }
}

impl Attachment {
    /// Always base64, so that the bytes arrive unchanged whatever their line endings.
    fn part(&self) -> MimePart<'_> {
        let mut kind = ContentType::new(self.media_type());
        if kind.is_text() && str::from_utf8(&self.bytes).is_ok() {
            kind = kind.attribute("charset", "utf-8");
        }
        MimePart::new(kind, encodify::base64::MIME.encode(&self.bytes).into_bytes())
            .attachment(self.name.as_str())
            .transfer_encoding("base64")
    }

    fn media_type(&self) -> &'static str {
        let extension = Path::new(&self.name).extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str().unwrap_or_default() {
            "txt" | "log" => "text/plain",
            "md" => "text/markdown",
            "csv" => "text/csv",
            "htm" | "html" => "text/html",
            "ics" => "text/calendar",
            "json" => "application/json",
            "pdf" => "application/pdf",
            "zip" => "application/zip",
            "png" => "image/png",
            "jpg" | "jpeg" => "image/jpeg",
            "gif" => "image/gif",
            _ => "application/octet-stream",
        }
    }
}

/// Whether some reader of a mail would start a new line at `c`, or be steered by it.
pub(super) fn breaks_line(c: char) -> bool {
    (c.is_control() && c != '\t') || matches!(c, '\u{2028}' | '\u{2029}')
}

/// Refuses text that cannot stand in a header. `field` says where it came from.
pub(super) fn check_header(field: &str, text: &str) -> Result<(), Refusal> {
    if text.contains(breaks_line) {
        Err(Refusal::new(field, "has a line break or a control character, which would reach a mail header"))
    } else if text.contains("=?") && text.contains("?=") {
        Err(Refusal::new(field, "has a MIME encoded word, which a reader would decode into other text"))
    } else if text.chars().count() > LONGEST_HEADER {
        Err(Refusal::new(field, "is too long for a mail header"))
    } else {
        Ok(())
    }
}

/// Refuses attachments of `bytes` in all if Gmail would.
pub fn check_size(bytes: usize) -> Result<(), Refusal> {
    if bytes > LARGEST_ATTACHMENTS {
        let problem = "are over Gmail's limit of 25 MB; put the files on Drive and send links";
        return Err(Refusal::new("the attachments", problem));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use mail_parser::{MessageParser, MimeHeaders};

    use super::*;

    fn mail(subject: &str, body: &str) -> Outgoing {
        Outgoing {
            from: "paul@example.com".parse().unwrap(),
            to: "charlie@example.org".parse().unwrap(),
            subject: subject.to_owned(),
            body: body.to_owned(),
            attachments: Vec::new(),
            send_id: SendId(Uuid::from_u128(7)),
            date: "2026-09-29T22:40:00Z".parse().unwrap(),
        }
    }

    fn with_file(name: &str, bytes: Vec<u8>) -> Outgoing {
        Outgoing { attachments: vec![Attachment { name: name.to_owned(), bytes }], ..mail("s", "b") }
    }

    #[test]
    fn a_mail_has_only_ordinary_headers() {
        let text = String::from_utf8(mail("[EVENT] note - 1", "é = 1\n").to_bytes().unwrap()).unwrap();
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
        insta::assert_snapshot!(text, @r#"
        From: paul@example.com
        To: charlie@example.org
        Subject: [EVENT] note - 1
        Date: Tue, 29 Sep 2026 22:40:00 +0000
        Message-ID: <00000000000000000000000000000007@example.com>
        X-Send-Id: 00000000000000000000000000000007
        MIME-Version: 1.0
        Content-Type: text/plain; charset="utf-8"
        Content-Transfer-Encoding: quoted-printable

        =C3=A9 =3D 1
        "#);
    }

    #[test]
    fn long_and_foreign_text_arrives_as_written() {
        let long = "a long subject ".repeat(9) + "ends";
        for subject in [long.as_str(), "décision 決定"] {
            let body = format!("{subject} \r\n.\r\n{}\r\n", "ü".repeat(200));
            let bytes = mail(subject, &body).to_bytes().unwrap();
            let wire = str::from_utf8(&bytes).unwrap();
            assert!(wire.is_ascii() && wire.lines().all(|line| line.len() <= 78), "{wire}");
            assert_eq!(wire.contains("Subject: =?"), subject != long);
            let parsed = MessageParser::new().parse(&bytes).unwrap();
            assert_eq!((parsed.subject().unwrap(), &*parsed.body_text(0).unwrap()), (subject, &*body));
        }
    }

    #[test]
    fn an_attachment_arrives_byte_for_byte() {
        for (name, content) in [("résumé \"1\".txt", b"a\nb\r\n".to_vec()), ("x.bin", (0..=255).collect())]
        {
            let bytes = with_file(name, content.clone()).to_bytes().unwrap();
            let parsed = MessageParser::new().parse(&bytes).unwrap();
            let part = parsed.attachment(0).unwrap();
            assert_eq!((part.attachment_name(), part.contents()), (Some(name), &*content));
        }
    }

    #[test]
    fn line_breaks_in_headers_and_oversized_attachments_are_refused() {
        let refused = [
            (mail("a\r\nBcc: x@example.net", ""), "the subject has a line break"),
            (mail("a\u{2028}b", ""), "the subject has a line break"),
            (mail("=?utf-8?q?a=0Ab?=", ""), "the subject has a MIME encoded word"),
            (with_file("a\n.txt", Vec::new()), "the name of attachment 1 has a line break"),
            (with_file("a.bin", vec![0; LARGEST_ATTACHMENTS + 1]), "the attachments are over"),
        ];
        for (mail, start) in refused {
            let message = mail.to_bytes().unwrap_err().to_string();
            assert!(message.starts_with(start), "{message}");
        }
    }
}
