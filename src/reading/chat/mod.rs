//! Reads WhatsApp and iMessage exports.
//!
//! No export escapes its text, so some lines cannot be placed with certainty. Those become unsure
//! messages: a misplaced report must not pass a verdict, and a lost confession must not let one stand.

mod author;
mod date_order;

mod imessage;

mod source;
mod stamp;
#[cfg(test)]
mod tests;
mod unicode;
mod whatsapp;

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    fmt,
    ops::RangeInclusive,
    path::Path,
};

use anyhow::{Context, bail, ensure};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::support::digest::Digest;
pub use date_order::DateOrder;

/// In bytes. It is several times what WhatsApp takes.
const LONGEST_MESSAGE: usize = 1 << 20;

/// The app that a chat took place in. The journal stores these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(clippy::enum_variant_names, reason = "WhatsApp is its name")]
pub enum App {
    WhatsApp,
    #[serde(rename = "iMessage")]
    IMessage,
    /// Text that the operator copied out of any app.
    Pasted,
}

impl fmt::Display for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WhatsApp => "WhatsApp",
            Self::IMessage => "iMessage",
            Self::Pasted => "any; the operator pasted the text, at the time shown",
        })
    }
}

/// One exported conversation.
#[derive(Debug)]
pub struct Export {
    pub app: App,
    /// The digest of the file as given, in hexadecimal.
    pub sha256: Digest,
    /// Each with the name that it stands under, if any.
    messages: Vec<(Option<String>, Message)>,
}

/// What one author wrote at one time, without the words that the app added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    /// The number of its first line in the export.
    pub line: usize,
    /// The text may be someone else's, or the app's own.
    pub unsure: bool,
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
    /// The messages with any text that are one author's, or may be, oldest first.
    pub fn by(&self, author: &str) -> anyhow::Result<Vec<Message>> {
        let all: HashSet<&str> = self.messages.iter().filter_map(|(name, _)| name.as_deref()).collect();
        let names = author::find(author, all.iter().copied())?;
        let alike: HashSet<&str> = all.into_iter().filter(|name| author::resembles(name, author)).collect();
        let theirs = |(name, message): &(Option<String>, Message)| match name.as_deref() {
            Some(name) if names.contains(name) => Some(message.clone()),
            // A damaged line can leave the start of its text in the name.
            Some(name) if alike.contains(name) => {
                Some(Message { unsure: true, text: format!("{name}: {}", message.text), ..*message })
            }
            Some(_) => None,
            None => Some(message.clone()),
        };
        let mut messages: Vec<_> = self.messages.iter().filter_map(theirs).collect();
        if let Some(Message { line, .. }) =
            messages.iter().find(|message| message.text.len() > LONGEST_MESSAGE)
        {
            bail!("the message at line {line} of the export is over the limit of 1 MiB; cut it out");
        }
        // An export can show one message twice, as with a threaded reply.
        let key = |message: &Message| (message.earliest, Digest::of(&message.text));
        let sure: HashSet<_> = messages.iter().filter(|message| !message.unsure).map(key).collect();
        messages
            .retain(|message| !(message.text.is_empty() || message.unsure && sure.contains(&key(message))));
        Ok(messages)
    }
}

/// A message on the wall clock of the device that exported it.
#[derive(Default)]
struct Entry {
    line: usize,
    author: Option<String>,
    unsure: bool,
    /// Nothing, if its stamp cannot be read.
    at: Option<DateTime>,
    /// How long after `at` the text may have been written.
    within: SignedDuration,
    text: String,
}

impl Entry {
    /// Text that anyone may have written.
    fn unplaced(line: usize, text: &str) -> Self {
        Self { line, unsure: true, text: unicode::trim(text).to_owned(), ..Self::default() }
    }

    fn span(&self, zone: &TimeZone) -> Option<[Timestamp; 2]> {
        let earliest = zone.to_ambiguous_timestamp(self.at?).earlier().ok()?;
        let later = zone.to_ambiguous_timestamp(self.at?).later().ok()?;
        Some([earliest, later.checked_add(self.within - SignedDuration::from_millis(1)).ok()?])
    }
}

/// An entry with no time of its own came between its neighbours.
fn in_zone(entries: Vec<Entry>, zone: &TimeZone) -> Vec<(Option<String>, Message)> {
    let spans: Vec<_> = entries.iter().map(|entry| entry.span(zone)).collect();
    let ends = spans.iter().rev().scan(Timestamp::MAX, |next, span| {
        *next = span.map_or(*next, |[_, latest]| latest);
        Some(*next)
    });
    let ends: Vec<_> = ends.collect();
    let mut previous = Timestamp::MIN;
    let place = |((entry, span), next): ((Entry, Option<[Timestamp; 2]>), Timestamp)| {
        let [earliest, latest] = span.unwrap_or([previous.min(next), previous.max(next)]);
        previous = earliest;
        let Entry { line, author, unsure, text, .. } = entry;
        (author, Message { line, unsure: unsure || span.is_none(), earliest, latest, text })
    };
    entries.into_iter().zip(spans).zip(ends.into_iter().rev()).map(place).collect()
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
    let (app, entries) = match Layout::of_file(text) {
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
    let mut messages = in_zone(entries, zone);
    ensure!(
        messages.iter().any(|(_, message)| !message.unsure),
        "it holds no message with an author and a valid date; export the chat again"
    );
    messages.sort_by_key(|(_, message)| message.earliest);
    Ok(Export { app, sha256, messages })
}
