//! Splits a mail into its MIME parts, within fixed bounds and without copying a body.
//!
//! `mail-parser` reads the header values. Its own tree has no depth limit, decodes every attachment,
//! and takes a boundary in the middle of a line for a real one, so the splitting is done here.

use mail_parser::{ContentType, HeaderValue, parsers::MessageStream};
use memchr::memmem;

use super::{
    decode,
    limits::{self, TooComplex},
};

/// No real header value that we parse is longer.
const LONGEST_VALUE: usize = 8 << 10;

#[derive(Debug, Default)]
pub struct Part<'a> {
    /// Names in lower case; values unfolded but not decoded.
    pub headers: Vec<(String, String)>,
    /// Such as `text/plain`.
    pub media_type: String,
    /// The parts of a multipart. An attached mail is not opened.
    pub children: Vec<Part<'a>>,
    body: &'a [u8],
}

/// How much of the limits one mail has used.
#[derive(Default)]
pub struct Budget {
    parts: usize,
    header_bytes: usize,
}

impl<'a> Part<'a> {
    pub fn parse(raw: &'a [u8], budget: &mut Budget) -> Result<Self, TooComplex> {
        TooComplex::Size.if_over(raw.len(), limits::MAIL_BYTES)?;
        Self::parse_at(raw.strip_prefix(b"\xef\xbb\xbf").unwrap_or(raw), 0, "text/plain", budget)
    }

    fn parse_at(raw: &'a [u8], depth: usize, default: &str, budget: &mut Budget) -> Result<Self, TooComplex> {
        budget.parts += 1;
        TooComplex::MimeDepth.if_over(depth, limits::MIME_DEPTH)?;
        TooComplex::MimeParts.if_over(budget.parts, limits::MIME_PARTS)?;
        let mut part = Self::with_headers(raw, budget)?;
        part.media_type = match part.structured("content-type") {
            Some(ContentType { c_type, c_subtype: Some(subtype), .. }) => format!("{c_type}/{subtype}"),
            _ => default.to_owned(),
        };
        if part.media_type.starts_with("multipart/") {
            let default = if part.media_type == "multipart/digest" { "message/rfc822" } else { "text/plain" };
            let boundary = part.parameter("content-type", "boundary").unwrap_or_default();
            for child in split(part.body, &boundary) {
                part.children.push(Self::parse_at(child, depth + 1, default, budget)?);
            }
        }
        Ok(part)
    }

    fn with_headers(raw: &'a [u8], budget: &mut Budget) -> Result<Self, TooComplex> {
        let mut part = Self { body: raw, ..Self::default() };
        while !part.body.is_empty() {
            let end = memchr::memchr(b'\n', part.body).map_or(part.body.len(), |at| at + 1);
            let (line, rest) = part.body.split_at(end);
            if matches!(line, b"\n" | b"\r\n") {
                part.body = rest;
                break;
            }
            let is_folded = matches!(line, [b' ' | b'\t', ..]);
            let name = header_name(line);
            if name.is_none() && part.headers.is_empty() && !line.starts_with(b"From ") {
                break;
            }
            budget.header_bytes += line.len();
            TooComplex::Headers.if_over(budget.header_bytes, limits::HEADER_BYTES)?;
            let text = decode::text(line, None);
            match (name, part.headers.last_mut()) {
                (None, Some((_, value))) if is_folded => value.extend([" ", text.trim()]),
                (Some(name), _) => {
                    let value = text.split_once(':').unwrap_or_default().1;
                    part.headers.push((name, value.trim().to_owned()));
                }
                _ => {}
            }
            part.body = rest;
        }
        Ok(part)
    }

    /// The values of a header, topmost first. `name` is in lower case.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(move |(key, _)| key == name).map(|(_, value)| value.trim())
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn subject(&self) -> String {
        decoded_words(self.header("subject").unwrap_or_default())
    }

    pub fn parameter(&self, header: &str, name: &str) -> Option<String> {
        self.structured(header)?.attribute(name).map(str::to_owned)
    }

    /// Whether it is marked as an attachment, or has a file name.
    pub fn is_file(&self) -> bool {
        self.structured("content-disposition")
            .is_some_and(|disposition| disposition.is_attachment() || disposition.has_attribute("filename"))
            || self.parameter("content-type", "name").is_some()
    }

    /// This part and all that are inside it, in order.
    pub fn walk(&self) -> Vec<&Self> {
        std::iter::once(self).chain(self.children.iter().flat_map(Self::walk)).collect()
    }

    pub fn encoded_length(&self) -> usize {
        self.body.len()
    }

    pub fn bytes(&self) -> Vec<u8> {
        decode::transfer(self.body, self.header("content-transfer-encoding").unwrap_or_default())
    }

    /// The body as text, with line feeds for line ends and flowed lines joined.
    pub fn text(&self) -> String {
        let text = decode::text(&self.bytes(), self.parameter("content-type", "charset").as_deref());
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let is = |name, value: &str| {
            self.parameter("content-type", name).is_some_and(|v| v.eq_ignore_ascii_case(value))
        };
        if is("format", "flowed") { decode::unflow(&text, is("delsp", "yes")) } else { text }
    }

    fn structured(&self, name: &str) -> Option<ContentType<'static>> {
        let line = header_line(self.header(name)?);
        match MessageStream::new(line.as_bytes()).parse_content_type().into_owned() {
            HeaderValue::ContentType(content_type) => Some(content_type),
            _ => None,
        }
    }
}

/// A header value with its RFC 2047 words decoded.
pub fn decoded_words(value: &str) -> String {
    if !value.contains("=?") {
        return value.to_owned();
    }
    let line = header_line(value);
    MessageStream::new(line.as_bytes()).parse_unstructured().as_text().unwrap_or_default().to_owned()
}

fn header_line(value: &str) -> String {
    format!("{}\n", value.get(..value.floor_char_boundary(LONGEST_VALUE)).unwrap_or_default())
}

fn header_name(line: &[u8]) -> Option<String> {
    let name = line.get(..memchr::memchr(b':', line)?)?.trim_ascii_end();
    let is_name = !name.is_empty() && name.iter().all(u8::is_ascii_graphic);
    is_name.then(|| String::from_utf8_lossy(name).to_ascii_lowercase())
}

/// The pieces between boundary lines. A missing last boundary is forgiven.
fn split<'a>(body: &'a [u8], boundary: &str) -> Vec<&'a [u8]> {
    let delimiter = format!("--{boundary}");
    let mut pieces = Vec::new();
    let mut start = None;
    for at in memmem::find_iter(body, &delimiter) {
        let (before, from) = body.split_at(at);
        if boundary.is_empty() || before.last().is_some_and(|byte| *byte != b'\n') {
            continue;
        }
        let rest = from.get(delimiter.len()..).unwrap_or_default();
        let tail = rest.split_inclusive(|byte| *byte == b'\n').next().unwrap_or_default();
        let is_last = tail.trim_ascii() == b"--";
        if !is_last && !tail.trim_ascii().is_empty() {
            continue;
        }
        pieces.extend(start.and_then(|start| before.get(start..)).map(without_line_end));
        // One piece too many is enough for the caller to refuse the mail.
        if is_last || pieces.len() > limits::MIME_PARTS {
            return pieces;
        }
        start = Some(at + delimiter.len() + tail.len());
    }
    pieces.extend(start.and_then(|start| body.get(start..)));
    pieces
}

fn without_line_end(piece: &[u8]) -> &[u8] {
    piece.strip_suffix(b"\r\n").or_else(|| piece.strip_suffix(b"\n")).unwrap_or(piece)
}
