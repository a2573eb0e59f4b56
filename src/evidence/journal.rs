//! The journal as text: one JSON record a line, each holding the digest of the line before.

use std::{fmt, str::FromStr};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Record, ReviewRecord, upgrade};
use crate::support::digest::Digest;

/// A line's number, counted from 1 and written `E12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(test, schemars(with = "String"))]
pub struct EvidenceId(usize);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<R = Record> {
    pub id: EvidenceId,
    /// When it was journalled, by the harness's clock.
    pub at: Timestamp,
    pub record: R,
    /// The digest of the line before, without its line feed. The first line has that of the empty text.
    pub prev: Digest,
}

/// A hash chain of records. Reviews have one of their own.
#[derive(Clone, Debug)]
pub struct Journal<R = Record> {
    entries: Vec<Entry<R>>,
    text: String,
    head: Digest,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("line {0} is not a journal record")]
    Malformed(usize),
    #[error("the hash chain breaks at line {0}: it or the line before was edited, moved or removed")]
    Broken(usize),
    #[error("the last line is cut short")]
    Torn,
}

/// What to make of a last line that has no line feed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tail {
    MustBeWhole,
    /// A crash may have torn it. What it was to announce never began, so it is dropped.
    MayBeTorn,
}

/// What a journal holds.
pub trait Stored: Serialize + DeserializeOwned {
    /// Reads a record that has the shape of an older format.
    fn upgrade(_record: serde_json::Value, _earlier: &[Entry<Self>]) -> Option<Self> {
        None
    }
}

impl Stored for ReviewRecord {}

impl Stored for Record {
    fn upgrade(record: serde_json::Value, earlier: &[Entry]) -> Option<Self> {
        upgrade::record(record, earlier)
    }
}

impl<R> Default for Journal<R> {
    fn default() -> Self {
        Self { entries: Vec::new(), text: String::new(), head: Digest::of("") }
    }
}

impl<R: Stored> Journal<R> {
    pub fn parse(bytes: &[u8], tail: Tail) -> Result<Self, Damage> {
        let mut journal = Self::default();
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n').zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let whole = line.strip_suffix(b"\n").ok_or(Damage::Torn).and_then(|line| {
                let line = str::from_utf8(line).map_err(|_| Damage::Malformed(number))?;
                Ok((journal.read(line).ok_or(Damage::Malformed(number))?, line))
            });
            let (entry, line) = match whole {
                Err(_) if tail == Tail::MayBeTorn && lines.peek().is_none() => break,
                whole => whole?,
            };
            if entry.prev != journal.head || entry.id != EvidenceId(number) {
                return Err(Damage::Broken(number));
            }
            journal.link(entry, line);
        }
        Ok(journal)
    }

    fn read(&self, line: &str) -> Option<Entry<R>> {
        serde_json::from_str(line).ok().or_else(|| {
            let Entry { id, at, record, prev } = serde_json::from_str(line).ok()?;
            Some(Entry { id, at, record: R::upgrade(record, &self.entries)?, prev })
        })
    }

    /// Adds a record, and returns it with the line to append to the file.
    pub fn push(&mut self, at: Timestamp, record: R) -> serde_json::Result<(&Entry<R>, &str)> {
        let (index, start) = (self.entries.len(), self.text.len());
        let entry = Entry { id: EvidenceId(index + 1), at, record, prev: self.head.clone() };
        let line = to_safe_json(&entry)?;
        self.link(entry, &line);
        Ok((&self.entries[index], &self.text[start..]))
    }

    fn link(&mut self, entry: Entry<R>, line: &str) {
        self.head = Digest::of(line);
        self.text.extend([line, "\n"]);
        self.entries.push(entry);
    }

    pub fn entries(&self) -> &[Entry<R>] {
        &self.entries
    }

    pub fn get(&self, id: EvidenceId) -> Option<&Entry<R>> {
        self.entries.get(id.0.checked_sub(1)?)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The digest of the last line, which stands for all of them.
    pub fn head(&self) -> &Digest {
        &self.head
    }
}

fn to_safe_json(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string(value).map(|json| crate::support::text::escape_json(&json))
}

impl EvidenceId {
    /// The journal's line that holds the record.
    pub fn line(self) -> usize {
        self.0
    }
}

impl fmt::Display for EvidenceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "E{}", self.0)
    }
}

impl FromStr for EvidenceId {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_prefix('E').and_then(|number| number.parse().ok());
        number.map(Self).ok_or("an evidence id is E and a line number")
    }
}

impl TryFrom<String> for EvidenceId {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<EvidenceId> for String {
    fn from(id: EvidenceId) -> Self {
        id.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Stored for String {}

    fn three_lines() -> Journal<String> {
        let mut journal = Journal::default();
        for word in ["one", "two\u{202e}\n", "three"] {
            journal.push(Timestamp::UNIX_EPOCH, word.to_owned()).unwrap();
        }
        journal
    }

    fn parse(text: &str, tail: Tail) -> Result<usize, Damage> {
        Journal::<String>::parse(text.as_bytes(), tail).map(|journal| journal.entries().len())
    }

    #[test]
    fn what_is_written_reads_back_and_hides_no_character() {
        let written = three_lines();
        let read = Journal::<String>::parse(written.text().as_bytes(), Tail::MustBeWhole).unwrap();
        assert_eq!((read.entries(), read.head()), (written.entries(), written.head()));
        assert!(written.text().is_ascii());
    }

    #[test]
    fn an_edit_or_a_removal_breaks_the_chain() {
        let text = three_lines().text().to_owned();
        assert_eq!(parse(&text.replace("one", "eno"), Tail::MayBeTorn), Err(Damage::Broken(2)));
        assert_eq!(parse(text.split_once('\n').unwrap().1, Tail::MayBeTorn), Err(Damage::Broken(1)));
        assert_eq!(parse(&text.replace("\"two", "two"), Tail::MayBeTorn), Err(Damage::Malformed(2)));
    }

    #[test]
    fn a_torn_last_line_is_dropped_only_on_request() {
        let text = three_lines().text().to_owned();
        let torn = &text[..text.len() - 9];
        assert_eq!(parse(torn, Tail::MayBeTorn), Ok(2));
        assert_eq!(parse(torn, Tail::MustBeWhole), Err(Damage::Torn));
    }
}
