//! Splits a WhatsApp export into messages, and sets apart what WhatsApp may have written itself.

use std::{ops::RangeInclusive, sync::LazyLock};

use jiff::{SignedDuration, civil::Date};
use regex::Regex;

use super::{
    DateOrder, Entry, date_order,
    stamp::{self, Format, Line, Stamp},
    unicode,
};

/// WhatsApp puts one of these before its own words, in any language.
const OWN_WORDS: [char; 2] = ['\u{200e}', '\u{200f}'];

static AUTHOR: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:(.*?)(?:：|:[\u{200e}\u{200f}]*(?:\s|$))|([^:]*[^:0-9]):)(.*)";
    Regex::new(pattern).expect("the pattern is valid")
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

/// A suffix that is longer than WhatsApp's words for an edit or a file.
static UNKNOWN_SUFFIX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("[\u{200e}\u{200f}]<(?:[^<> \n]+ ){4}[^<>\n]+>").expect("the pattern is valid")
});

/// A line that opens a message, or seems to, with the lines that continue it.
struct Block<'a> {
    line: usize,
    stamp: Option<Stamp>,
    first: &'a str,
    more: Vec<&'a str>,
    /// Where in `more` a message may start whose stamp is in another format.
    dated: Option<usize>,
}

/// Reads a file whose stamps are in `format`, for a run on the given days.
pub fn read(
    text: &str,
    format: Format,
    run: &RangeInclusive<Date>,
    order: Option<DateOrder>,
) -> anyhow::Result<Vec<Entry>> {
    let mut blocks: Vec<Block> = Vec::new();
    for (line, text) in (1..).zip(text.lines()) {
        let block = |stamp, first| Block { line, stamp, first, more: Vec::new(), dated: None };
        match (stamp::classify(text, format), blocks.last_mut()) {
            (Line::Start(stamp, rest), _) => blocks.push(block(Some(stamp), rest)),
            (Line::Damaged, _) | (_, None) => blocks.push(block(None, text)),
            (kind, Some(open)) => {
                open.dated = open.dated.or(matches!(kind, Line::Dated).then_some(open.more.len()));
                open.more.push(text);
            }
        }
    }

    let dates: Vec<_> = blocks.iter().filter_map(|block| Some((block.line, block.stamp?.date))).collect();
    let order = date_order::settle(&dates, run, order)?;
    let within = SignedDuration::from_secs(if format.has_seconds() { 1 } else { 60 });
    let mut entries = Vec::new();
    for Block { line, stamp, first, more, dated } in blocks {
        let at = stamp.and_then(|stamp| Some(order.read(stamp.date)?.to_datetime(stamp.time)));
        let whole = |first| Entry {
            at,
            within,
            ..Entry::unplaced(
                line,
                &[&[first], &more[..]].concat().join(
                    "
",
                ),
            )
        };
        match split_author(first).filter(|_| stamp.is_some()) {
            None => entries.push(whole(first)),
            Some((author, first)) => {
                let author = Some(author.to_owned());
                let (text, is_all) = words(first, &more);
                entries.extend((!is_all).then(|| Entry { author: author.clone(), ..whole(first) }));
                entries.push(Entry { line, author, unsure: false, at, within, text });
                entries.extend(dated.map(|index| {
                    Entry::unplaced(
                        line + 1 + index,
                        &more[index..].join(
                            "
",
                        ),
                    )
                }));
            }
        }
    }
    Ok(entries)
}

/// The author and the first line of text, or nothing for a notice.
fn split_author(rest: &str) -> Option<(&str, &str)> {
    let found = AUTHOR.captures(rest)?;
    let author = unicode::trim(found.get(1).or(found.get(2))?.as_str());
    // A notice can quote a colon: `Paul changed the group name to "Re: plans"`.
    let in_quotes = author.matches(['"', '“', '”', '„', '«', '»']).count() % 2 == 1;
    (!author.is_empty() && !in_quotes).then_some((author, found.get(3)?.as_str()))
}

/// The part of a message that its author surely typed, and whether that is all but WhatsApp's known suffixes.
fn words(first: &str, more: &[&str]) -> (String, bool) {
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
    let text = lines.join(
        "
",
    );
    // A caption can have both suffixes.
    let typed = without_suffix(without_suffix(&text));
    (typed.to_owned(), lines.len() > more.len() && !UNKNOWN_SUFFIX.is_match(&text))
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
