//! Transfer encodings, character sets and flowed text. Damage costs a character, never the mail.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use mail_parser::decoders::{
    base64::base64_decode, charsets::map::charset_decoder, quoted_printable::quoted_printable_decode_char,
};

/// Undoes a Content-Transfer-Encoding.
pub fn transfer(body: &[u8], encoding: &str) -> Vec<u8> {
    let encoding = encoding.to_ascii_lowercase();
    if encoding.contains("base64") {
        let mut clean = body.to_vec();
        clean.retain(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
        clean.extend(b"==");
        base64_decode(&clean).unwrap_or_default()
    } else if encoding.contains("quoted-printable") {
        quoted_printable(body)
    } else {
        body.to_vec()
    }
}

/// Unlike `mail-parser`'s, this keeps a stray `=`, as mail clients do.
fn quoted_printable(body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(body.len());
    for line in body.split_inclusive(|byte| *byte == b'\n') {
        let mut rest = line.trim_ascii_end().strip_suffix(b"=").unwrap_or(line);
        while let [first, after @ ..] = rest {
            if let [b'=', high, low, after @ ..] = rest
                && let Some(byte) = quoted_printable_decode_char(*high, *low)
            {
                bytes.push(byte);
                rest = after;
            } else {
                bytes.push(*first);
                rest = after;
            }
        }
    }
    bytes
}

/// Decodes bytes by their byte order mark, else by their label, else as UTF-8 or Windows-1252.
pub fn text(bytes: &[u8], charset: Option<&str>) -> String {
    let label = charset.unwrap_or_default().trim().to_ascii_lowercase();
    if label.starts_with("utf-32") {
        return utf_32(bytes);
    }
    let encoding = match (Encoding::for_label_no_replacement(label.as_bytes()), bytes) {
        _ if Encoding::for_bom(bytes).is_some() => UTF_8,
        (Some(_), [0, ..]) if label == "utf-16" => UTF_16BE,
        (Some(_), _) if label == "utf-16" => UTF_16LE,
        (Some(encoding), _) if encoding != UTF_8 && encoding != WINDOWS_1252 => encoding,
        (None, _) if let Some(decode) = charset_decoder(label.as_bytes()) => return decode(bytes),
        // These two labels are often wrong about each other, and UTF-8 is never valid by chance.
        _ if bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii()) => UTF_8,
        _ => WINDOWS_1252,
    };
    encoding.decode(bytes).0.into_owned()
}

fn utf_32(bytes: &[u8]) -> String {
    let unit = if bytes.starts_with(&[0, 0]) { u32::from_be_bytes } else { u32::from_le_bytes };
    let chars = bytes.as_chunks().0.iter().map(|bytes| char::from_u32(unit(*bytes)));
    chars.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
}

/// Joins the soft line breaks of RFC 3676. Lines join only at one depth of quoting.
pub fn unflow(text: &str, delete_space: bool) -> String {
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
