//! A mail's MIME tree as `mail-parser` reads it, held to our limits.

use std::{borrow::Cow, sync::LazyLock};

use mail_parser::{
    ContentType, HeaderName, Message, MessageParser, MimeHeaders, PartType,
    decoders::charsets::map::charset_decoder, parsers::MessageStream,
};
use regex::bytes::Regex;

use super::limits::{self, TooComplex};

/// It is blind to Content-Transfer-Encoding, so it decodes no attachment, and opens no encoded mail whose
/// size we could not check first. [`Part::bytes`] decodes what is asked for.
static PARSER: LazyLock<MessageParser> = LazyLock::new(|| {
    MessageParser::new()
        .header_content_type(HeaderName::ContentType)
        .header_content_type(HeaderName::ContentDisposition)
        .default_header_ignore()
});
static BOUNDARY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)boundary\s*[=*]").expect("the pattern is valid"));

#[derive(Debug, Default)]
pub struct Part<'a> {
    /// Names in lower case; values unfolded but not decoded.
    pub headers: Vec<(String, String)>,
    /// Such as `text/plain`.
    pub media_type: String,
    /// The parts of a multipart. An attached mail is not opened.
    pub children: Vec<Part<'a>>,
    /// What a multipart holds before, between and after its parts, boundaries included.
    between_parts: Vec<&'a [u8]>,
    content_type: Option<ContentType<'a>>,
    disposition: Option<ContentType<'a>>,
    body: &'a [u8],
}

/// How much of the limits one mail has used.
#[derive(Default)]
struct Budget {
    parts: usize,
    header_bytes: usize,
}

impl<'a> Part<'a> {
    pub fn parse(raw: &'a [u8]) -> Result<Self, TooComplex> {
        // The parser has no limits of its own. It keeps a record of each header and parameter, and may search
        // the whole mail for each boundary.
        TooComplex::Size.if_over(raw.len(), limits::MAIL_BYTES)?;
        TooComplex::RawLines.if_over(memchr::memchr2_iter(b'\n', b';', raw).count(), limits::RAW_LINES)?;
        TooComplex::MimeDepth.if_over(BOUNDARY.find_iter(raw).count(), limits::MULTIPARTS)?;
        let raw = raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(raw);
        let Some(message) = PARSER.parse(raw) else { return Ok(Self::default()) };
        let mail = Self::of(raw, &message, 0, 0, &mut Budget::default());
        drop_without_recursion(message);
        mail
    }

    fn of(
        raw: &'a [u8],
        message: &Message<'a>,
        id: u32,
        depth: usize,
        budget: &mut Budget,
    ) -> Result<Self, TooComplex> {
        let Some(part) = message.part(id) else { return Ok(Self::default()) };
        let between = |start: u32, end: u32| raw.get(start as usize..end as usize).unwrap_or_default();
        budget.parts += 1;
        budget.header_bytes += between(part.offset_header, part.offset_body).len();
        TooComplex::MimeDepth.if_over(depth, limits::MIME_DEPTH)?;
        TooComplex::MimeParts.if_over(budget.parts, limits::MIME_PARTS)?;
        TooComplex::Headers.if_over(budget.header_bytes, limits::HEADER_BYTES)?;
        let headers = part.headers.iter().map(|header| {
            let value = String::from_utf8_lossy(between(header.offset_start, header.offset_end));
            let lines: Vec<_> = value.trim().lines().map(str::trim).collect();
            (header.name().to_ascii_lowercase(), lines.join(" "))
        });
        let structured =
            |name| part.headers.iter().rfind(|header| header.name == name)?.value.as_content_type().cloned();
        let children = part.sub_parts().unwrap_or_default().iter();
        let (mut between_parts, mut done) = (Vec::new(), part.offset_body);
        // A part that has no body was not understood, so its text counts as standing between the others.
        for child in
            children.clone().filter_map(|id| message.part(*id)).filter(|it| it.offset_body < it.offset_end)
        {
            between_parts.push(between(done, child.offset_header));
            done = child.offset_end;
        }
        between_parts.push(between(done, if depth == 0 { raw.len() as u32 } else { part.offset_end }));
        Ok(Self {
            between_parts,
            headers: headers.collect(),
            media_type: match part.content_type() {
                Some(ContentType { c_type, c_subtype: Some(subtype), .. }) => format!("{c_type}/{subtype}"),
                _ if part.is_message() => "message/rfc822".to_owned(),
                _ => "text/plain".to_owned(),
            },
            children: (children.map(|child| Self::of(raw, message, *child, depth + 1, budget)))
                .collect::<Result<_, _>>()?,
            content_type: structured(HeaderName::ContentType),
            disposition: structured(HeaderName::ContentDisposition),
            body: between(part.offset_body, part.offset_end),
        })
    }

    /// The values of a header, topmost first. `name` is in lower case.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    /// A header as people read it. A mail should have one of the name, but none of several is passed over.
    pub fn decoded_header(&self, name: &str) -> Result<String, TooComplex> {
        let value = self.all(name).collect::<Vec<_>>().join(" ");
        TooComplex::HeaderLine.if_over(value.len(), limits::HEADER_LINE_BYTES).map(|()| decoded_words(&value))
    }

    /// The media type, unless the sender has put other words in its place.
    pub fn safe_media_type(&self) -> String {
        let is_plain =
            self.media_type.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/+.-".contains(&byte));
        if is_plain && self.media_type.len() < 100 { self.media_type.clone() } else { "unknown".to_owned() }
    }

    pub fn is_mail(&self) -> bool {
        matches!(self.media_type.as_str(), "message/rfc822" | "message/global")
    }

    /// A parameter of Content-Type or Content-Disposition.
    pub fn parameter(&self, header: &str, name: &str) -> Option<String> {
        let value = if header == "content-type" { &self.content_type } else { &self.disposition };
        value.as_ref()?.attribute(name).map(str::to_owned)
    }

    /// Whether it is marked as an attachment, or has a file name.
    pub fn is_file(&self) -> bool {
        self.disposition.as_ref().is_some_and(ContentType::is_attachment) || self.file_name().is_some()
    }

    /// Two headers can each give a name, and they need not agree.
    pub fn file_name(&self) -> Option<String> {
        let names =
            [self.parameter("content-disposition", "filename"), self.parameter("content-type", "name")];
        let mut names: Vec<_> = names.into_iter().flatten().collect();
        names.dedup();
        (!names.is_empty()).then(|| names.join(", "))
    }

    /// The lines of a multipart that belong to none of its parts, which mail clients do not show.
    pub fn stray_lines(&self) -> impl Iterator<Item = Cow<'_, str>> {
        let boundary = self.parameter("content-type", "boundary").unwrap_or_default();
        let lines = self.between_parts.iter().flat_map(|bytes| bytes.split(|byte| *byte == b'\n'));
        lines.map(String::from_utf8_lossy).filter(move |line| {
            !["", boundary.trim_matches(['-', ' '])].contains(&line.trim().trim_matches('-'))
        })
    }

    /// The length of the body as it stands in the mail.
    pub fn source_bytes(&self) -> usize {
        self.body.len()
    }

    /// The length of the decoded body. Base64 is only counted, since a file can be as large as the mail.
    pub fn size(&self) -> usize {
        let is_base64 =
            self.header("content-transfer-encoding").is_some_and(|it| it.eq_ignore_ascii_case("base64"));
        match is_base64 {
            true => {
                self.body.iter().filter(|byte| !byte.is_ascii_whitespace() && **byte != b'=').count() * 3 / 4
            }
            false if self.body.len() > limits::SOURCE_BYTES => self.body.len(),
            false => self.bytes().len(),
        }
    }

    /// This part and all that are inside it, in order.
    pub fn walk(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::walk)).collect()
    }

    pub fn bytes(&self) -> Cow<'a, [u8]> {
        decoded(self.body, self.header("content-transfer-encoding").unwrap_or_default())
    }

    /// The body as text, with line feeds for line ends and flowed lines joined.
    pub fn text(&self) -> String {
        let charset = self.parameter("content-type", "charset").unwrap_or_default();
        let decode =
            charset_decoder(charset.as_bytes()).unwrap_or(|bytes| String::from_utf8_lossy(bytes).into());
        let text = decode(&self.bytes()).replace("\r\n", "\n").replace('\r', "\n");
        let is = |name, value: &str| {
            self.parameter("content-type", name).is_some_and(|v| v.eq_ignore_ascii_case(value))
        };
        if is("format", "flowed") { unflow(&text, is("delsp", "yes")) } else { text }
    }
}

/// Undoes a Content-Transfer-Encoding. A body that is not in that encoding stays as it is, so no word is lost.
fn decoded<'a>(body: &'a [u8], encoding: &str) -> Cow<'a, [u8]> {
    let (end, bytes) = match encoding.to_ascii_lowercase().as_str() {
        "base64" => MessageStream::new(body).decode_base64_mime(b""),
        "quoted-printable" => MessageStream::new(body).decode_quoted_printable_mime(b""),
        _ => return body.into(),
    };
    if end == usize::MAX { body.into() } else { bytes }
}

/// A header value with its RFC 2047 words decoded.
pub fn decoded_words(value: &str) -> String {
    if !value.contains("=?") {
        return value.to_owned();
    }
    let line = format!("{}\n", &value[..value.floor_char_boundary(limits::HEADER_LINE_BYTES)]);
    MessageStream::new(line.as_bytes()).parse_unstructured().as_text().unwrap_or_default().to_owned()
}

/// Mail can be attached to mail deeply enough to overflow the stack of an ordinary drop.
fn drop_without_recursion(message: Message) {
    let mut parts = message.parts;
    while let Some(part) = parts.pop() {
        if let PartType::Message(attached) = part.body {
            parts.extend(attached.parts);
        }
    }
}

/// Joins the soft line breaks of RFC 3676. Lines join only at one depth of quoting.
fn unflow(text: &str, delete_space: bool) -> String {
    let mut joined = String::with_capacity(text.len());
    let mut open_depth = None;
    for line in text.lines() {
        let content = line.trim_start_matches('>');
        let depth = line.len() - content.len();
        let content = content.strip_prefix(' ').unwrap_or(content);
        let is_signature_mark = content == "-- ";
        if open_depth != Some(depth) || is_signature_mark {
            joined.push('\n');
            joined.extend(std::iter::repeat_n('>', depth).chain((depth > 0).then_some(' ')));
        }
        let flows = content.ends_with(' ') && !is_signature_mark;
        joined.push_str(content.strip_suffix(' ').filter(|_| flows && delete_space).unwrap_or(content));
        open_depth = flows.then_some(depth);
    }
    joined
}
