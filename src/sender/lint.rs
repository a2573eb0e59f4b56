//! Checks a mail by section 3.1, with the rules by which the sender refuses its own.

use mail_parser::{MessageParser, MimeHeaders};

use crate::{
    protocol::{Refusal, envelope::Linted, secrets},
    reading::mail::{self, MailText, PartKind},
};

/// Every finding is a breach of this section.
pub const SECTION: &str = "3.1";

/// Gmail is reported to wrap unencoded lines at about these lengths.
const WRAP_WIDTHS: [usize; 2] = [72, 78];

/// `None` if `raw` is no mail at all.
pub fn mail(raw: &[u8]) -> Option<Linted> {
    let message = MessageParser::new().parse(raw).filter(|_| has_mail_headers(raw))?;
    let mut linted = match mail::parse(raw) {
        Ok(mail) => text(&MailText { parts: without_attachments(mail.text.parts), ..mail.text }),
        Err(limit) => Linted {
            event: None,
            findings: vec![Refusal::new("the mail", format!("cannot be read: {limit}"))],
        },
    };
    // A file's name can show a secret too, and so can a file that is too large to be part of the mail's text.
    for (number, part) in (1..).zip(message.attachments()) {
        let name = part.attachment_name().unwrap_or_default();
        linted
            .findings
            .extend(secrets::check_file(&format!("attachment {number}"), name, part.contents()).err());
    }
    Some(linted)
}

/// The event may be read from the body or from its plain version, so the one with fewer findings counts.
pub fn text(mail: &MailText) -> Linted {
    let alternatives =
        mail.parts.iter().filter(|part| part.kind == PartKind::Alternative).map(|part| part.text.clone());
    let lint = |body: String| (Linted::of_mail(&mail.subject, &body.replace('\u{a0}', " ")), body);
    let (mut linted, body) = alternatives.map(lint).fold(lint(mail.body()), |best, other| {
        std::cmp::min_by_key(best, other, |(linted, _)| (linted.event.is_none(), linted.findings.len()))
    });
    // Other parts repeat the body as a rule, so they count only if it has no secret of its own.
    if secrets::find(&body).is_none() {
        let found =
            mail.parts.iter().find_map(|part| secrets::check("another part of the mail", &part.text).err());
        linted.findings.extend(found);
    }
    linted
}

/// Whether the event would be spoilt if Gmail wrapped its long lines, as it may where a text is not encoded.
pub fn breaks_if_wrapped(raw: &[u8]) -> bool {
    let Some(message) = MessageParser::new().parse(raw) else { return false };
    let Some(part) = message.text_part(0).filter(|part| part.is_text() && !part.is_text_html()) else {
        return false;
    };
    let is_encoded = part.encoding != mail_parser::Encoding::None;
    let has_html_version = message.html_bodies().any(|part| part.is_text_html());
    let (subject, body) = (
        message.subject().unwrap_or_default(),
        part.text_contents().unwrap_or_default().replace("\r\n", "\n"),
    );
    let findings = |body: &str| Linted::of_mail(subject, body).findings.len();
    let wrapped = |width| {
        let options = textwrap::Options::new(width)
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let wrap = |line: &str| {
            if line.len() > WRAP_WIDTHS[1] { textwrap::fill(line, &options) } else { line.to_owned() }
        };
        body.lines().map(wrap).collect::<Vec<_>>().join("\n")
    };
    !is_encoded
        && !has_html_version
        && WRAP_WIDTHS.into_iter().any(|width| findings(&wrapped(width)) > findings(&body))
}

fn without_attachments(mut parts: Vec<mail::TextPart>) -> Vec<mail::TextPart> {
    parts.retain(|part| part.kind != PartKind::Attachment);
    parts
}

/// An event of plain fields looks like a mail's headers too, but for their names.
fn has_mail_headers(bytes: &[u8]) -> bool {
    let lines = bytes.split(|byte| *byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    let names: Vec<_> = lines
        .filter_map(|line| Some(line[..line.iter().position(|byte| *byte == b':')?].to_ascii_lowercase()))
        .collect();
    let has =
        |wanted: &[&str]| names.iter().any(|name| wanted.iter().any(|wanted| wanted.as_bytes() == name));
    has(&["subject", "from", "to", "mime-version"]) && !has(&["event_type", "needs"])
}
