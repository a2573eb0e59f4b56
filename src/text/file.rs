//! Reads text files as people save them: with a byte order mark, in UTF-16, with CRLF.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Context, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// More than Gmail would send, and a bound on what a device or a wrong path can cost.
const LARGEST: u64 = 64 << 20;

/// Reads a file and decodes it as [`decode`] does.
pub fn read(path: &Path) -> anyhow::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= LARGEST, "{} is over 64 MiB; is it the right file?", path.display());
    decode(&bytes).with_context(|| format!("cannot read {}", path.display()))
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
