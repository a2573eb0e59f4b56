//! Takes the mail out of a send, in each form that Google's clients use.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use mail_parser::{MessageParser, MimeHeaders};
use serde::Deserialize;
use wiremock::Request;

use crate::doubles::{
    http::{ApiError, Parameters},
    mail::Mail,
};

const LARGEST_UPLOAD: usize = 36_700_160;

pub fn sent_mail(request: &Request, query: &Parameters) -> Result<Mail, ApiError> {
    let content_type = request.headers.get("content-type").and_then(|value| value.to_str().ok());
    let content_type = content_type.unwrap_or_default();
    let raw = match (request.url.path().starts_with("/upload/"), query.get("uploadType")) {
        (false, _) => in_json(&request.body).ok_or_else(|| ApiError::invalid("raw")),
        (true, None | Some("media")) if content_type.starts_with("message/") => Ok(request.body.clone()),
        (true, None | Some("multipart")) => {
            second_part(content_type, &request.body).ok_or_else(|| ApiError::invalid("the multipart upload"))
        }
        (true, _) => Err(ApiError::invalid("uploadType or the media type")),
    }?;
    if raw.len() > LARGEST_UPLOAD {
        return Err(ApiError::new(413, "uploadTooLarge", "Media is too large."));
    }
    Ok(Mail::parse(raw))
}

/// Google's JSON takes bytes in either base64 alphabet, padded or not.
fn in_json(body: &[u8]) -> Option<Vec<u8>> {
    #[derive(Deserialize)]
    struct Message {
        raw: String,
    }
    let Message { raw } = serde_json::from_slice(body).ok()?;
    let any_padding = GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    GeneralPurpose::new(&alphabet::URL_SAFE, any_padding).decode(raw.replace('+', "-").replace('/', "_")).ok()
}

/// The part after the metadata. Clients differ in their line ends, and in quoting the boundary.
fn second_part(content_type: &str, body: &[u8]) -> Option<Vec<u8>> {
    let head = format!("Content-Type: {content_type}\r\n\r\n");
    let head = MessageParser::new().parse_headers(&head)?;
    let kind = head.content_type().filter(|kind| kind.subtype() == Some("related"))?;
    let delimiter = format!("--{}", kind.attribute("boundary")?);
    let (_, metadata) = split_once(body, &delimiter)?;
    let (_, media) = split_once(metadata, &delimiter)?;
    let line_end = if media.starts_with(b"\r\n") { "\r\n" } else { "\n" };
    let (head, rest) = split_once(media, &line_end.repeat(2))?;
    let head = String::from_utf8_lossy(head).to_lowercase();
    head.contains("content-type: message/").then_some(())?;
    let mail = match head.lines().find_map(|line| line.strip_prefix("content-length:")) {
        Some(length) => rest.get(..length.trim().parse().ok()?)?,
        None => split_once(rest, &format!("{line_end}{delimiter}"))?.0,
    };
    Some(mail.to_vec())
}

fn split_once<'a>(bytes: &'a [u8], separator: &str) -> Option<(&'a [u8], &'a [u8])> {
    let at = bytes.windows(separator.len()).position(|window| window == separator.as_bytes())?;
    Some((&bytes[..at], &bytes[at + separator.len()..]))
}
