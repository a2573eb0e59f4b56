//! All that a mail says, as text. The journal stores this, and nothing in it has been interpreted.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    html,
    limits::{self, TooComplex},
    mime::Part,
};
use crate::{reading::words, support::text};

/// An attached text up to this size is read. A larger one is a file like any other.
const LARGEST_ATTACHED_TEXT: usize = 256 << 10;

/// Every text in it is untrusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MailText {
    pub subject: String,
    pub parts: Vec<TextPart>,
    /// Attachments and images. Their names may be private, and are not kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<AttachedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextPart {
    pub kind: PartKind,
    /// HTML is rendered, with `>` before each line of a quote and each link after its text.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartKind {
    /// What a mail client shows.
    Body,
    /// A text part that it does not show, such as the plain version of an HTML mail.
    Alternative,
    /// What HTML holds without showing it: hidden elements, comments, the title and alt text.
    Hidden,
    /// The text of an attached file or mail.
    Attachment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttachedFile {
    pub media_type: String,
    /// Folders of format 1 did not record it.
    pub bytes: Option<usize>,
}

impl MailText {
    /// A chat message, or any other text with no subject and one part.
    pub fn of_body(body: &str) -> Self {
        Self { parts: vec![TextPart { kind: PartKind::Body, text: body.to_owned() }], ..Self::default() }
    }

    pub(super) fn of_mail(mail: &Part) -> Result<Self, TooComplex> {
        let mut text = Self { subject: mail.subject()?, ..Self::default() };
        text.add(mail, PartKind::Body, 0)?;
        let lines = text.parts.iter().map(|part| part.text.lines().count()).sum();
        TooComplex::Lines.if_over(lines, limits::LINES).map(|()| text)
    }

    /// The parts of one kind, as one text.
    pub fn joined(&self, kind: PartKind) -> String {
        let parts = self.parts.iter().filter(|part| part.kind == kind);
        parts.map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n\n")
    }

    pub fn body(&self) -> String {
        self.joined(PartKind::Body)
    }

    /// The subject and each part.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [self.subject.as_str()].into_iter().chain(self.parts.iter().map(|part| part.text.as_str()))
    }

    /// The parts, less an alternative that has the body's words in the body's order.
    pub fn distinct_parts(&self) -> impl Iterator<Item = &TextPart> {
        let words = |text: &str| words::words(&words::plain(text));
        let is_copy = move |part: &&TextPart| {
            part.kind == PartKind::Alternative && words(&part.text) == words(&self.body())
        };
        self.parts.iter().filter(move |part| !is_copy(part))
    }

    /// `depth` counts the attached mails around the part.
    fn add(&mut self, part: &Part, kind: PartKind, depth: usize) -> Result<(), TooComplex> {
        let unshown = if kind == PartKind::Body { PartKind::Alternative } else { kind };
        let shown = match part.media_type.as_str() {
            _ if part.children.is_empty() => return self.add_leaf(part, kind, depth),
            "multipart/alternative" => Some(preferred(&part.children)),
            "multipart/related" => Some(0),
            _ => None,
        };
        for (index, child) in part.children.iter().enumerate() {
            self.add(child, if shown.is_none_or(|shown| shown == index) { kind } else { unshown }, depth)?;
        }
        Ok(())
    }

    fn add_leaf(&mut self, part: &Part, mut kind: PartKind, depth: usize) -> Result<(), TooComplex> {
        let media_type = part.media_type.as_str();
        // A multipart with no parts has a broken boundary, and its text is all there is.
        let is_text = media_type.starts_with("text/") || media_type.starts_with("multipart/");
        if part.is_file() || !is_text {
            let bytes = part.bytes();
            let file = AttachedFile { media_type: part.safe_media_type(), bytes: Some(bytes.len()) };
            self.files.extend((depth == 0).then_some(file));
            if part.is_mail() && depth < limits::ATTACHED_MAILS {
                let mail = Part::parse(&bytes)?;
                self.push(PartKind::Attachment, &mail.subject()?)?;
                return self.add(&mail, PartKind::Attachment, depth + 1);
            }
            let is_readable = is_text || str::from_utf8(&bytes).is_ok_and(|text| !text.contains('\0'));
            if !is_readable || media_type.starts_with("image/") || bytes.len() > LARGEST_ATTACHED_TEXT {
                return Ok(());
            }
            kind = PartKind::Attachment;
        }
        if !media_type.ends_with("html") {
            return self.push(kind, &part.text());
        }
        let page = html::render(&part.text())?;
        self.push(kind, &page.shown)?;
        self.push(if kind == PartKind::Attachment { kind } else { PartKind::Hidden }, &page.hidden)
    }

    fn push(&mut self, kind: PartKind, text: &str) -> Result<(), TooComplex> {
        let text = text.trim_start_matches(['\n', '\u{feff}']).trim_end();
        self.parts.extend((!text.is_empty()).then(|| TextPart { kind, text: text.to_owned() }));
        TooComplex::Text.if_over(self.parts.iter().map(|part| part.text.len()).sum(), limits::TEXT_BYTES)
    }
}

/// Which of a multipart/alternative's parts a mail client shows: the HTML, unless that is empty.
fn preferred(alternatives: &[Part]) -> usize {
    let holds = |media_type: &str| {
        alternatives.iter().rposition(|alternative| {
            alternative.walk().iter().any(|part| {
                let has_words = || mail_parser::decoders::html::html_to_text(&part.text()).trim() != "";
                part.media_type == media_type && !part.is_file() && has_words()
            })
        })
    };
    holds("text/html").or_else(|| holds("text/plain")).unwrap_or(0)
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Body => "Body",
            Self::Alternative => "Another text part, which a mail client does not show",
            Self::Hidden => "Hidden text and alt text",
            Self::Attachment => "Text of an attachment",
        })
    }
}

impl fmt::Display for AttachedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.bytes.map_or("size unknown".to_owned(), |bytes| text::count(bytes, "byte"));
        write!(f, "[attachment: {}, {size}]", self.media_type)
    }
}
