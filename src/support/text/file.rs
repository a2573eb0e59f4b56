//! Reads text files as people save them: with a byte order mark, in UTF-16, with CRLF.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use anyhow::{Context, ensure};
use encoding_rs::{UTF_8, WINDOWS_1252};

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

/// Decodes UTF-8, UTF-16 with its byte order mark, or Windows-1252, and ends every line with a line feed.
pub fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let unmarked = if str::from_utf8(bytes).is_ok() { UTF_8 } else { WINDOWS_1252 };
    let (text, _, is_damaged) = unmarked.decode(bytes);
    ensure!(!is_damaged && !text.contains('\0'), "it is not text, or it is damaged; save it as UTF-8");
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_way_of_saving_gives_the_same_text() {
        let wide = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let forms: [Vec<u8>; 5] = [
            "café\n".into(),
            "\u{feff}café\r\n".into(),
            b"caf\xe9\r".into(),
            wide("\u{feff}café\r\n", u16::to_le_bytes),
            wide("\u{feff}café\n", u16::to_be_bytes),
        ];
        for bytes in forms {
            assert_eq!(decode(&bytes).unwrap(), "café\n", "{bytes:?}");
        }
    }

    #[test]
    fn binary_and_damaged_files_are_refused() {
        assert!(decode(b"PK\x03\x04\0\0").is_err());
        assert!(decode(b"\xef\xbb\xbfcaf\xc3\xa9 \xff").is_err());
    }
}
