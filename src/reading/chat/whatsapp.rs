//! Splits a WhatsApp export into messages, and leaves out what WhatsApp wrote itself.

use std::{ops::RangeInclusive, sync::LazyLock};

use jiff::{SignedDuration, civil::Date};
use regex::Regex;

use super::{
    DateOrder, Entry, Transcript, date_order,
    stamp::{self, Format, Line},
    unicode,
};

/// WhatsApp puts one of these before its own words, in any language.
const OWN_WORDS: [char; 2] = ['\u{200e}', '\u{200f}'];

static AUTHOR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(.*?)(?:：|:[\u{200e}\u{200f}]*(?:\s|$))(.*)").expect("the pattern is valid")
});
/// Notices that can stand under a person's name without a mark.
static NOTICE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "^(?:(?:This message was deleted|You deleted this message|Missed (?:voice|video) call|null\
        |Waiting for this message|Diese Nachricht wurde gelöscht|Ce message a été supprimé\
        |Se eliminó este mensaje|Mensagem apagada)\\.?$|Messages and calls are end-to-end encrypted)";
    Regex::new(pattern).expect("the pattern is valid")
});
/// A line that stands for a file. The lines after it are the caption.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "^<[^<>]+>$|^(?:image|video|audio|sticker|GIF|Contact card) omitted$|document omitted$\
        |\\.[0-9A-Za-z]+(?: • [^<]*| \\W*)<[^<>]+: [^<>]+>$\
        |^(?<file>.+) \\((?:file attached|Datei angehängt|fichier joint|archivo adjunto|arquivo anexado\
        |file allegato|bestand bijgevoegd)\\)$";
    Regex::new(pattern).expect("the pattern is valid")
});
/// What WhatsApp adds after a person's words: that they were edited, or came with a file.
static SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?:[\u{200e}\u{200f}](?:<[^<>\n]+>|[A-Za-z]+ omitted)|<attached: [^<>\n]+>\
        |<(?:This message was edited|Diese Nachricht wurde bearbeitet|Ce message a été modifié\
        |Se editó este mensaje|Mensagem editada|Questo messaggio è stato modificato|Dit bericht is bewerkt)\\.?>)$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// Reads a file whose stamps are in `format`, for a run on the given days.
pub fn read(
    text: &str,
    format: Format,
    run: &RangeInclusive<Date>,
    order: Option<DateOrder>,
) -> anyhow::Result<Transcript> {
    let mut transcript = Transcript::default();
    let mut blocks = Vec::new();
    let mut is_open = false;
    for (number, line) in (1..).zip(text.lines()) {
        match stamp::classify(line, format) {
            Line::Start(stamp, rest) => {
                blocks.push((number, stamp, rest, Vec::new()));
                is_open = true;
            }
            Line::Damaged => {
                transcript.skipped.push(number);
                is_open = false;
            }
            Line::Continuation(line) => {
                if let Some((.., more)) = blocks.last_mut().filter(|_| is_open) {
                    more.push(line);
                }
            }
        }
    }

    let dates: Vec<_> = blocks.iter().map(|(number, stamp, ..)| (*number, stamp.date)).collect();
    let order = date_order::settle(&dates, run, order)?;
    let within = SignedDuration::from_secs(if format.has_seconds() { 1 } else { 60 });
    for (number, stamp, rest, more) in blocks {
        match (order.read(stamp.date), split_author(rest)) {
            (None, _) => transcript.skipped.push(number),
            (Some(date), Some((author, first))) => transcript.entries.push(Entry {
                author: author.to_owned(),
                at: date.to_datetime(stamp.time),
                within,
                text: words(first, &more),
            }),
            (Some(_), None) => {}
        }
    }
    transcript.skipped.sort_unstable();
    Ok(transcript)
}

/// The author and the first line of text, or nothing for a notice.
fn split_author(rest: &str) -> Option<(&str, &str)> {
    let found = AUTHOR.captures(rest)?;
    let author = unicode::trim(found.get(1)?.as_str());
    // A notice can quote a colon: `Paul changed the group name to "Re: plans"`.
    let in_quotes = author.matches(['"', '“', '”', '„', '«', '»']).count() % 2 == 1;
    (!author.is_empty() && !in_quotes).then_some((author, found.get(2)?.as_str()))
}

/// The part of a message that its author typed.
fn words(first: &str, more: &[&str]) -> String {
    let bare = without_suffix_if_edited(first);
    let lines = match PLACEHOLDER.captures(bare) {
        // Android repeats the name of a document on the next line.
        Some(found) => match (found.name("file"), more) {
            (Some(file), [name, caption @ ..]) if file.as_str() == unicode::trim(name) => caption.to_vec(),
            _ => more.to_vec(),
        },
        None if first.trim_start().starts_with(OWN_WORDS) || NOTICE.is_match(bare) => Vec::new(),
        None => [&[first], more].concat(),
    };
    // A caption can have both suffixes.
    without_suffix(without_suffix(&lines.join("\n"))).to_owned()
}

/// An edited caption leaves its suffix after the placeholder.
fn without_suffix_if_edited(line: &str) -> &str {
    let shorter = without_suffix(line);
    if PLACEHOLDER.is_match(shorter) { shorter } else { unicode::trim(line) }
}

fn without_suffix(text: &str) -> &str {
    let text = text.trim_end();
    unicode::trim(SUFFIX.find(text).and_then(|suffix| text.get(..suffix.start())).unwrap_or(text))
}
