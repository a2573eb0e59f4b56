//! Reads text files as people save them: with a byte order mark, in UTF-16, with CRLF.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// More than Gmail would send, and a bound on what a device or a wrong path can cost.
const LARGEST: usize = 64 << 20;

/// Reads a file and decodes it as [`decode`] does.
pub fn read(path: &Path) -> anyhow::Result<String> {
    let bytes = read_bytes(path, LARGEST)?;
    ensure!(bytes.len() <= LARGEST, "{} is over 64 MiB; is it the right file?", path.display());
    decode(&bytes).with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a file as [`read_up_to`] does.
pub fn read_bytes(path: &Path, limit: usize) -> anyhow::Result<Vec<u8>> {
    File::open(path)
        .and_then(|file| read_up_to(file, limit))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// Reads at most one byte more than `limit`, so that the caller can refuse a larger source in its own words.
pub fn read_up_to(source: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes UTF-8, UTF-16 or Windows-1252, and ends every line with a line feed.
pub fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let text = encoding
        .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
        .filter(|text| !text.contains('\0'))
        .context("it is not text, or it is damaged; save it as UTF-8")?;
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // One well-formed accent shows that the file is UTF-8, so a bad byte in it is damage.
    let has_utf8_accents = || bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    match bytes {
        [0, 1..=255, ..] => UTF_16BE,
        [1..=255, 0, ..] => UTF_16LE,
        _ if bytes.is_ascii() || has_utf8_accents() => UTF_8,
        _ => WINDOWS_1252,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_way_of_saving_gives_the_same_text() {
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let forms: [Vec<u8>; 6] = [
            "café\n".into(),
            "\u{feff}café\r\n".into(),
            b"caf\xe9\r".into(),
            wide("\u{feff}café\r\n", u16::to_le_bytes),
            wide("\u{feff}café\n", u16::to_be_bytes),
            wide("café\n", u16::to_le_bytes),
        ];
        for bytes in forms {
            assert_eq!(decode(&bytes).unwrap(), "café\n", "{bytes:?}");
        }
    }

    #[test]
    fn binary_and_damaged_files_are_refused() {
        assert!(decode(b"PK\x03\x04\0\0").is_err());
        assert!(decode(b"caf\xc3\xa9 \xff").is_err());
    }
}
