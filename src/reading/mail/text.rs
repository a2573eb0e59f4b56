//! All that a mail says, as text. The journal stores this, and nothing in it has been interpreted.

use std::{collections::HashSet, fmt};

use serde::{Deserialize, Serialize};

use super::{
    header::addresses,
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
    /// Attachments and images.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<AttachedFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextPart {
    pub kind: PartKind,
    /// HTML is given as lines, with `>` before each line of a quote and each link after its text.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PartKind {
    /// What a mail client shows.
    Body,
    /// A text part that it does not show, such as the plain version of an HTML mail.
    Alternative,
    /// The words that HTML holds without showing them: hidden elements, the title and alt text.
    Hidden,
    /// Whatever else in HTML can carry a message, such as comments and the addresses of images. No rule reads it.
    Markup,
    /// What From has besides the address.
    DisplayName,
    /// A Reply-To that says more than From does.
    ReplyTo,
    /// The text of an attached file or mail.
    Attachment,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttachedFile {
    pub media_type: String,
    /// Folders of format 1 did not record it.
    pub bytes: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// A mail's text in the making, with how much of the limits it has used.
#[derive(Default)]
struct Gathering {
    text: MailText,
    source_bytes: usize,
    text_bytes: usize,
    html: html::Effort,
}

impl MailText {
    /// A chat message, or any other text with no subject and one part.
    pub fn of_body(body: &str) -> Self {
        Self { parts: vec![TextPart { kind: PartKind::Body, text: body.to_owned() }], ..Self::default() }
    }

    pub(super) fn of_mail(mail: &Part) -> Result<Self, TooComplex> {
        let mut gathering = Gathering::default();
        gathering.add(mail, PartKind::Body, 0)?;
        let (from, reply_to) = (mail.decoded_header("from")?, mail.decoded_header("reply-to")?);
        let authors: Vec<_> = mail.all("from").flat_map(addresses).collect();
        let name = without(&from, &authors);
        gathering.push(PartKind::DisplayName, &name)?;
        if !["", name.as_str()].contains(&without(&reply_to, &authors).as_str()) {
            gathering.push(PartKind::ReplyTo, &reply_to)?;
        }
        let mut text = Self { subject: mail.decoded_header("subject")?, ..gathering.text };
        // A mail client shows the plain version if the HTML has no text.
        if text.parts.iter().all(|part| part.kind != PartKind::Body)
            && let Some(plain) = text.parts.iter_mut().find(|part| part.kind == PartKind::Alternative)
        {
            plain.kind = PartKind::Body;
        }
        let count = |of: fn(&str) -> usize| -> usize {
            text.parts.iter().filter(|part| part.kind != PartKind::Markup).map(|part| of(&part.text)).sum()
        };
        let sentences =
            count(|text| text.split_whitespace().filter(|word| word.ends_with(['.', '!', '?'])).count());
        TooComplex::Lines.if_over(sentences.max(count(|text| text.lines().count())), limits::LINES)?;
        TooComplex::Words.if_over(count(crate::reading::words::count), limits::WORDS).map(|()| text)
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

    /// The parts as people are shown them. Of an alternative to the body, that is only the lines that differ.
    pub fn distinct_parts(&self) -> Vec<TextPart> {
        let key = |line: &str| words::words(&words::plain(line)).join(" ");
        let has_alternative = self.parts.iter().any(|part| part.kind == PartKind::Alternative);
        let body = if has_alternative { self.body() } else { String::new() };
        let (whole, lines): (_, HashSet<_>) =
            (key(&body), body.lines().map(key).chain([String::new()]).collect());
        let distinct = |part: &TextPart| match part.kind {
            PartKind::Alternative if key(&part.text) == whole => None,
            PartKind::Alternative => {
                let differing: Vec<_> =
                    part.text.lines().filter(|line| !lines.contains(&key(line))).collect();
                (!differing.is_empty()).then(|| TextPart { kind: part.kind, text: differing.join("\n") })
            }
            _ => Some(part.clone()),
        };
        self.parts.iter().filter_map(distinct).collect()
    }
}

impl Gathering {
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
        let beside = if kind == PartKind::Attachment { kind } else { PartKind::Markup };
        self.push(beside, &part.stray_lines().collect::<Vec<_>>().join("\n"))
    }

    fn add_leaf(&mut self, part: &Part, mut kind: PartKind, depth: usize) -> Result<(), TooComplex> {
        let media_type = part.media_type.as_str();
        // A multipart with no parts has a broken boundary, and its text is all there is.
        let is_text = media_type.starts_with("text/") || media_type.starts_with("multipart/");
        if part.is_file() || !is_text {
            let (size, name) = (part.size(), part.file_name());
            self.text.files.push(AttachedFile {
                media_type: part.safe_media_type(),
                bytes: Some(size),
                name,
            });
            if part.is_mail() && depth < limits::ATTACHED_MAILS && part.source_bytes() <= limits::SOURCE_BYTES
            {
                let bytes = part.bytes();
                let mail = Part::parse(&bytes)?;
                self.push(PartKind::Attachment, &mail.decoded_header("subject")?)?;
                return self.add(&mail, PartKind::Attachment, depth + 1);
            }
            let is_readable =
                || is_text || str::from_utf8(&part.bytes()).is_ok_and(|text| !text.contains('\0'));
            if size > LARGEST_ATTACHED_TEXT || media_type.starts_with("image/") || !is_readable() {
                return Ok(());
            }
            kind = PartKind::Attachment;
        }
        self.source_bytes += part.source_bytes();
        TooComplex::Source.if_over(self.source_bytes, limits::SOURCE_BYTES)?;
        if !media_type.ends_with("html") {
            return self.push(kind, &part.text());
        }
        let page = html::read(&part.text(), &mut self.html)?;
        let beside = |own| if kind == PartKind::Attachment { kind } else { own };
        self.push(kind, &page.shown)?;
        self.push(beside(PartKind::Hidden), &page.hidden)?;
        self.push(beside(PartKind::Markup), &page.markup)
    }

    fn push(&mut self, kind: PartKind, text: &str) -> Result<(), TooComplex> {
        let text = text.trim_start_matches(['\n', '\u{feff}']).trim_end();
        self.text_bytes += text.len();
        TooComplex::Text.if_over(self.text_bytes, limits::TEXT_BYTES)?;
        self.text.parts.extend((!text.is_empty()).then(|| TextPart { kind, text: text.to_owned() }));
        Ok(())
    }
}

/// Which of a multipart/alternative's parts a mail client shows: the HTML, if there is any.
fn preferred(alternatives: &[Part]) -> usize {
    let holds = |media_type: &str| {
        let is_it = |part: &&Part| part.media_type == media_type && !part.is_file();
        alternatives.iter().rposition(|alternative| alternative.walk().iter().any(is_it))
    };
    holds("text/html").or_else(|| holds("text/plain")).unwrap_or(0)
}

/// What a header such as From says besides these addresses.
fn without(header: &str, addresses: &[String]) -> String {
    let words = header.split(|c: char| c.is_whitespace() || "<>\"".contains(c));
    let is_other = |word: &&str| !word.is_empty() && !addresses.contains(&word.to_lowercase());
    words.filter(is_other).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Body => "Body",
            Self::Alternative => "Another version of the text, where it differs",
            Self::Hidden => "Hidden text and alt text",
            Self::Markup => "Markup, such as comments and the addresses of images",
            Self::DisplayName => "Sender's name",
            Self::ReplyTo => "Reply-To",
            Self::Attachment => "Text of an attachment",
        })
    }
}

impl fmt::Display for AttachedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.bytes.map_or("size unknown".to_owned(), |bytes| text::count(bytes, "byte"));
        let name = self.name.as_ref().map(|name| format!("{name}, ")).unwrap_or_default();
        write!(f, "[attachment: {name}{}, {size}]", self.media_type)
    }
}
