//! TOML mistakes, reported with their file, line and cause.

use serde::de::DeserializeOwned;

use super::{is_invisible, with_suggestion};

/// Parsing can take hundreds of times the size of the text in memory.
const LARGEST: usize = 2 << 20;

/// A mistake in a file that a person wrote. It does not quote the line, which may hold a secret.
#[derive(Debug, thiserror::Error)]
#[error("{file}, line {line}: {cause}")]
pub struct FileError {
    pub file: String,
    pub line: usize,
    pub cause: String,
}

impl FileError {
    /// The mistake at byte `offset` of `text`.
    pub fn at(file: &str, text: &str, offset: usize, cause: impl Into<String>) -> Self {
        let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Self { file: file.to_owned(), line, cause: cause.into() }
    }
}

pub fn parse_toml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, FileError> {
    if text.len() > LARGEST {
        return Err(FileError::at(
            file,
            text,
            LARGEST,
            "the file goes past the limit of 2 MiB here; split or shorten it",
        ));
    }
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let mut mistake = FileError::at(file, text, offset, with_suggestion(error.message().trim_end()));
        // In a file of good syntax these marks are inside strings, and not to blame.
        if text.parse::<toml::Table>().is_err() {
            mistake.cause.extend(text.lines().nth(mistake.line - 1).and_then(pasting_hint));
        }
        mistake
    })
}

/// What copying from a web page or a word processor leaves in a line, where it is hard to see.
fn pasting_hint(line: &str) -> Option<&'static str> {
    if line.trim_start().starts_with("```") {
        Some("; remove the ``` lines around the text")
    } else if line.contains(|c: char| is_invisible(c) || c.is_whitespace() && !c.is_ascii()) {
        Some("; the line has a no-break or invisible space, so type its spaces again")
    } else if line.contains(['“', '”', '‘', '’']) {
        Some("; the line has curly quotes, and a value needs straight ones")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_huge_file_is_refused_before_it_is_parsed() {
        let parse = |bytes| parse_toml::<BTreeMap<String, u8>>("a.toml", &" ".repeat(bytes));
        assert!(parse(LARGEST).is_ok());
        assert!(parse(LARGEST + 1).unwrap_err().cause.contains("limit of 2 MiB"));
    }

    #[test]
    fn what_pasting_leaves_behind_is_named_only_if_it_may_be_the_cause() {
        let cause = |text| parse_toml::<BTreeMap<String, u8>>("a.toml", text).unwrap_err().cause;
        assert!(cause("```toml\na = 1\n```").contains("remove the ```"));
        assert!(cause("a = 1\nb\u{a0}= 2").contains("no-break"));
        assert!(cause("a = “b”").contains("curly"));
        assert!(!cause("a = \"Zoë’s\"").contains("curly"));
    }
}
