//! The two ways to name the watched Drive folder.

use std::fmt;

use crate::protocol::FileId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folder {
    /// Folder names from the top of My Drive, joined by `/`.
    Path(String),
    Id(FileId),
}

impl Default for Folder {
    fn default() -> Self {
        Self::Path(super::DEFAULT_FOLDER.to_owned())
    }
}

impl fmt::Display for Folder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.pad(path),
            Self::Id(id) => write!(f, "folder {id}"),
        }
    }
}

/// The names in a Drive path. People often start one with "My Drive", which is the top itself.
pub fn path_steps(path: &str) -> Vec<&str> {
    let mut steps = path.split('/').filter(|step| !step.is_empty()).peekable();
    steps.next_if_eq(&"My Drive");
    steps.collect()
}
