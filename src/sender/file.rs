//! What is proven about a dropped file.

use std::{
    collections::BTreeSet,
    fmt,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use unicode_normalization::UnicodeNormalization;

use crate::{
    protocol::{SYNC_PENDING, State},
    support::{digest::Digest, text},
};

/// What is proven about a file that was put in the mirror.
///
/// It displays as one line, and serializes as `{"file", "state", "display", …}`.
#[derive(Clone, Debug)]
pub struct FileStatus {
    pub(super) name: String,
    path: PathBuf,
    pub(super) sha256: Digest,
    /// No earlier mail is about this file. It starts as the time of the drop.
    pub(super) since: Timestamp,
    pub(super) origin: Origin,
    pub(super) state: State,
    pub(super) notes: Vec<String>,
}

/// How the file came to be asked about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    JustDropped,
    InMirror,
    /// The mirror has no such file, or has other bytes under its name.
    NotInMirror,
}

/// A name as it is given, and with its accents composed and decomposed. A Mac uploads them decomposed.
pub fn spellings(name: &str) -> BTreeSet<String> {
    [name.to_owned(), name.nfc().collect(), name.nfd().collect()].into()
}

impl FileStatus {
    pub(super) fn placed(name: &str, path: PathBuf, bytes: &[u8], dropped_at: Timestamp) -> Self {
        let sha256 = Digest::of(bytes);
        Self {
            name: name.to_owned(),
            path,
            sha256,
            since: dropped_at,
            origin: Origin::JustDropped,
            state: State::None,
            notes: Vec::new(),
        }
    }

    /// A file that was dropped at some time, or not at all. `mirror` may hold a copy of it.
    pub(crate) fn earlier(path: &Path, name: &str, bytes: &[u8], mirror: Option<&Path>) -> Self {
        let is_copy =
            |copy: &PathBuf| text::read_bytes(copy, bytes.len()).is_ok_and(|copied| copied == bytes);
        let copy =
            mirror.and_then(|mirror| spellings(name).iter().map(|name| mirror.join(name)).find(is_copy));
        let origin = if copy.is_some() { Origin::InMirror } else { Origin::NotInMirror };
        let path = copy.unwrap_or_else(|| path.to_owned());
        let written = path
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.try_into().ok());
        Self { origin, ..Self::placed(name, path, bytes, written.unwrap_or_else(Timestamp::now)) }
    }

    /// The copy in the mirror.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The highest state for which there is proof. The local copy alone is [`State::None`].
    pub fn state(&self) -> State {
        self.state
    }

    /// Why more is not proven, such as Drive serving other bytes.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl fmt::Display for FileStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self.state {
            State::None if self.origin == Origin::NotInMirror => {
                "No copy confirmed, in the mirror or on Drive"
            }
            State::None => SYNC_PENDING,
            State::Delivered => "Delivered: Drive serves the same bytes",
            State::Received | State::Acted => "Received: Charlie named the file",
        })
    }
}

impl Serialize for FileStatus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Json<'a> {
            file: &'a str,
            state: State,
            display: String,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
        }
        Json { file: &self.name, state: self.state, display: self.to_string(), notes: &self.notes }
            .serialize(serializer)
    }
}
