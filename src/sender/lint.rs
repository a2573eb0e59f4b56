//! Checks a raw mail by section 3.1, with the rules by which the sender refuses its own.

use mail_parser::{MessageParser, MimeHeaders, PartType};

use crate::protocol::{envelope::Linted, secrets};

/// Every finding is a breach of this section.
pub const SECTION: &str = "3.1";

/// `None` if `raw` is no mail at all.
pub fn mail(raw: &[u8]) -> Option<Linted> {
    let mail = MessageParser::new().parse(raw).filter(|_| has_mail_headers(raw))?;
    let body = mail.body_text(0).unwrap_or_default().replace("\r\n", "\n").replace('\u{a0}', " ");
    let mut linted = Linted::of_mail(mail.subject().unwrap_or_default(), &body);

    // Other parts repeat the body as a rule, so they count only if it has no secret of its own.
    let others = mail.text_bodies().skip(1).chain(mail.html_bodies().filter(|part| part.is_text_html()));
    for part in others.filter(|_| secrets::find(&body).is_none()) {
        let text = match &part.body {
            PartType::Html(html) => mail_parser::decoders::html::html_to_text(html),
            _ => part.text_contents().unwrap_or_default().to_owned(),
        };
        linted.findings.extend(secrets::check("another part of the mail", &text).err());
    }
    for (number, part) in (1..).zip(mail.attachments()) {
        let name = part.attachment_name().unwrap_or_default();
        linted
            .findings
            .extend(secrets::check_file(&format!("attachment {number}"), name, part.contents()).err());
    }
    Some(linted)
}

/// An event of plain fields looks like a mail's headers too, but for their names.
fn has_mail_headers(bytes: &[u8]) -> bool {
    let lines = bytes.split(|byte| *byte == b'\n').take_while(|line| !line.trim_ascii().is_empty());
    let names: Vec<_> = lines
        .filter_map(|line| Some(line[..line.iter().position(|byte| *byte == b':')?].to_ascii_lowercase()))
        .collect();
    let has = |wanted: &[&str]| names.iter().any(|name| wanted.iter().any(|it| it.as_bytes() == name));
    has(&["subject", "from", "to", "mime-version"]) && !has(&["event_type", "needs"])
}
