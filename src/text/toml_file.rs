//! TOML mistakes, reported with their file, line and cause.

use serde::de::DeserializeOwned;

use super::with_suggestion;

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
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        FileError::at(file, text, offset, with_suggestion(error.message().trim_end()))
    })
}
