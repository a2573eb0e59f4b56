//! Reads WhatsApp and iMessage exports.
//!
//! No export escapes its text, so some lines cannot be placed with certainty. Those are credited
//! to nobody: a lost report leaves a verdict open, but a misplaced one could pass it.

mod author;
mod date_order;
mod excerpt;
mod imessage;
mod selection;
mod source;
mod stamp;
#[cfg(test)]
mod tests;
mod unicode;
mod whatsapp;

use std::{cmp::Reverse, collections::HashMap, fmt, ops::RangeInclusive, path::Path};

use anyhow::{Context, bail, ensure};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::support::digest::Digest;
pub use date_order::DateOrder;
pub use selection::{Chosen, Extent, Topic, select};

/// The app that a chat took place in. The journal stores these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum App {
    WhatsApp,
    #[serde(rename = "iMessage")]
    IMessage,
}

impl fmt::Display for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WhatsApp => "WhatsApp",
            Self::IMessage => "iMessage",
        })
    }
}

/// One exported conversation.
#[derive(Debug)]
pub struct Export {
    pub app: App,
    /// The digest of the file as given, in hexadecimal.
    pub sha256: Digest,
    /// The numbers of the lines at which text was left out because its author is not certain.
    pub skipped: Vec<usize>,
    messages: Vec<(String, Message)>,
}

/// What one author wrote at one time, without the words that the app added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// The first instant that the stamp allows.
    pub earliest: Timestamp,
    /// The last: the end of the stamp's minute or second, in the later of two repeated hours.
    pub latest: Timestamp,
    pub text: String,
}

/// Reads an export whose clock was in `zone`. Unless `order` is given, the file or the time of
/// the `run` must settle whether the day or the month comes first.
pub fn read(
    path: &Path,
    zone: &TimeZone,
    run: RangeInclusive<Timestamp>,
    order: Option<DateOrder>,
) -> anyhow::Result<Export> {
    source::load(path)
        .and_then(|source| parse(&source.text, source.sha256, zone, &run, order))
        .with_context(|| format!("cannot read the chat export {}", path.display()))
}

impl Export {
    /// The messages of one author that hold any text, oldest first.
    pub fn by(&self, author: &str) -> anyhow::Result<Vec<&Message>> {
        let names = author::find(author, self.messages.iter().map(|(name, _)| name.as_str()))?;
        let theirs = self.messages.iter().filter(|(name, _)| names.contains(name.as_str()));
        Ok(theirs.map(|(_, message)| message).filter(|message| !message.text.is_empty()).collect())
    }
}

/// A message on the wall clock of the device that exported it.
struct Entry {
    author: String,
    at: DateTime,
    /// How long after `at` the text may have been written.
    within: SignedDuration,
    text: String,
}

impl Entry {
    fn in_zone(self, zone: &TimeZone) -> Option<(String, Message)> {
        let earliest = zone.to_ambiguous_timestamp(self.at).earlier().ok()?;
        let later = zone.to_ambiguous_timestamp(self.at).later().ok()?;
        let latest = later.checked_add(self.within - SignedDuration::from_millis(1)).ok()?;
        Some((self.author, Message { earliest, latest, text: self.text }))
    }
}

/// What a reader made of a file.
#[derive(Default)]
struct Transcript {
    entries: Vec<Entry>,
    skipped: Vec<usize>,
}

/// How the messages of a file start.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layout {
    WhatsApp(stamp::Format),
    IMessage,
}

impl Layout {
    /// Only the first line cannot be a pasted one. Where that was cut off, the majority decides.
    fn of_file(text: &str) -> Option<Self> {
        let mut lines = text.lines().filter(|line| !unicode::trim(line).is_empty());
        Self::of_line(lines.next()?).or_else(|| {
            let mut votes = HashMap::new();
            for (index, layout) in lines.filter_map(Self::of_line).enumerate() {
                votes.entry(layout).or_insert((0_usize, Reverse(index))).0 += 1;
            }
            votes.into_iter().max_by_key(|(_, rank)| *rank).map(|(layout, _)| layout)
        })
    }

    fn of_line(line: &str) -> Option<Self> {
        stamp::format_of(line).map(Self::WhatsApp).or(imessage::is_stamped(line).then_some(Self::IMessage))
    }
}

fn parse(
    text: &str,
    sha256: Digest,
    zone: &TimeZone,
    run: &RangeInclusive<Timestamp>,
    order: Option<DateOrder>,
) -> anyhow::Result<Export> {
    ensure!(!unicode::trim(text).is_empty(), "it is empty; export the chat again");
    let (app, Transcript { entries, skipped }) = match Layout::of_file(text) {
        Some(Layout::WhatsApp(format)) => {
            let days = zone.to_datetime(*run.start()).date()..=zone.to_datetime(*run.end()).date();
            (App::WhatsApp, whatsapp::read(text, format, &days, order)?)
        }
        Some(Layout::IMessage) => (App::IMessage, imessage::read(text)),
        None => bail!(
            "no line starts with a date and time as WhatsApp's \"Export chat\" or `imessage-exporter \
             --format txt` writes them; if it is such an export, set the phone to English and export again"
        ),
    };
    let mut messages: Vec<_> = entries.into_iter().filter_map(|entry| entry.in_zone(zone)).collect();
    ensure!(
        !messages.is_empty(),
        "it holds no message with an author and a valid date; export the chat again"
    );
    messages.sort_by_key(|(_, message)| message.earliest);
    Ok(Export { app, sha256, skipped, messages })
}
