//! A mail as a server sees it: bytes, headers, recipients and words to search.

use std::sync::OnceLock;

use mail_parser::{Address, MessageParser, MimeHeaders};

#[derive(Debug, Default)]
pub struct Mail {
    pub raw: Vec<u8>,
    /// Unfolded, in the order of the wire.
    pub headers: Vec<(String, String)>,
    pub subject: String,
    /// In lower case.
    pub from: String,
    /// To, Cc and Bcc, as they were written.
    pub recipients: Vec<String>,
    pub text: String,
    /// The name and the text of each attachment.
    pub attachments: Vec<(String, String)>,
    searchable: OnceLock<String>,
}

impl Mail {
    pub fn parse(raw: Vec<u8>) -> Self {
        let Some(message) = MessageParser::new().parse(&raw) else {
            return Self { raw, ..Self::default() };
        };
        let addresses = |list: Option<&Address>| -> Vec<String> {
            list.into_iter().flat_map(Address::iter).filter_map(|one| Some(one.address()?.into())).collect()
        };
        let subject = message.subject().unwrap_or_default().to_owned();
        let headers = message.headers_raw().map(|(name, value)| {
            let is_subject = name.eq_ignore_ascii_case("subject");
            let value = if is_subject { subject.clone() } else { value.replace(['\r', '\n'], "") };
            (name.to_owned(), value.trim().to_owned())
        });
        let attachments = message.attachments().map(|part| {
            let name = part.attachment_name().unwrap_or_default();
            (name.to_owned(), String::from_utf8_lossy(part.contents()).into_owned())
        });
        let mail = Self {
            headers: headers.collect(),
            from: addresses(message.from()).concat().to_lowercase(),
            recipients: [message.to(), message.cc(), message.bcc()].map(addresses).concat(),
            text: message.body_text(0).unwrap_or_default().replace("\r\n", "\n"),
            attachments: attachments.collect(),
            subject,
            ..Self::default()
        };
        Self { raw, ..mail }
    }

    pub fn is_for(&self, address: &str) -> bool {
        self.recipients.iter().any(|recipient| recipient.eq_ignore_ascii_case(address))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// The subject, the body and the attachments as one text.
    pub fn all_text(&self) -> String {
        let attachments = self.attachments.iter().flat_map(|(name, text)| [name, text]);
        let parts = [&self.subject, &self.text].into_iter().chain(attachments);
        parts.map(String::as_str).collect::<Vec<_>>().join("\n")
    }

    /// The addresses and all the text, as [`words`]. Kept, since a large mailbox holds one mail many times.
    pub fn searchable(&self) -> &str {
        self.searchable
            .get_or_init(|| words(&[self.from.clone(), self.recipients.join(" "), self.all_text()].join(" ")))
    }

    /// A copy with the lines of `on_top` before the headers, and without the headers in `removed`.
    pub fn restamped(&self, on_top: &str, removed: &[&str]) -> Self {
        let mut raw = on_top.replace('\n', "\r\n").into_bytes();
        let (mut in_head, mut is_removed) = (true, false);
        for line in self.raw.split_inclusive(|&byte| byte == b'\n') {
            in_head &= !matches!(line, b"\r\n" | b"\n");
            if !line.starts_with(b" ") && !line.starts_with(b"\t") {
                let name = line.split(|&byte| byte == b':').next().unwrap_or_default();
                is_removed = in_head && removed.iter().any(|one| name.eq_ignore_ascii_case(one.as_bytes()));
            }
            if !is_removed {
                raw.extend_from_slice(line);
            }
        }
        Self::parse(raw)
    }
}

/// The words of `text` in lower case, each between spaces, so that `contains` matches whole words in a row.
pub fn words(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".to_owned(), |all, word| all + &word.to_lowercase() + " ")
}

/// A time as mail headers write it.
pub fn date(time: jiff::Timestamp) -> String {
    time.strftime("%a, %d %b %Y %H:%M:%S +0000").to_string()
}
