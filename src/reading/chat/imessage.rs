//! Splits the text output of imessage-exporter into messages, and sets apart what it may have added.

use std::sync::LazyLock;

use jiff::{SignedDuration, civil::DateTime};
use regex::Regex;

use super::{
    Entry,
    stamp::hour_of_day,
    unicode::{self, Head},
};

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Matches the start of a damaged stamp too: the groups are then missing.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?: *|[^A-Za-z]{1,12}m?)([A-Za-z]{3}) +([0-9]{1,2}), ([0-9]{4}) +([0-9]{1,2}):(?:([0-9]{2}):([0-9]{2}) ([AP])M)?";
    Regex::new(pattern).expect("the pattern is valid")
});
static EDIT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^Edited ([0-9a-z, ]*)later: ?(.*)").expect("the pattern is valid"));
static LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^https?://[^ ]+$").expect("the pattern is valid"));
/// Whole lines that the exporter writes into a body.
static ADDED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "^(?:Attachment missing!|Transcription: .*|Translated from:|Sticker from .*: .*\
        |This message (?:responded to an earlier message\\.|was deleted from the conversation!)\
        |.* unsent this message part.*!|(?:Started|Stopped) sharing location!\
        |Sent with (?:Confetti|Echo|Fireworks|Balloons|Heart|Love|Lasers|Shooting Star|Sparkles|Celebration\
        |Spotlight|Slam|Loud|Gentle|Invisible Ink)\
        |(?:~?/|[A-Z]:\\\\|\\.{1,2}/|[Aa]ttachments[/\\\\]).*\\.[0-9A-Za-z]+)$";
    Regex::new(pattern).expect("the pattern is valid")
});

enum Line<'a> {
    /// A stamp alone on its line, which opens a message.
    Header(DateTime),
    /// A stamp and more: an announcement, or the first version of an edited message.
    Stamped(DateTime, &'a str),
    /// The header of a threaded reply's first copy.
    Indented(DateTime),
    Damaged,
    Text,
}

/// Whether `line` starts with a stamp as the exporter writes it.
pub fn is_stamped(line: &str) -> bool {
    matches!(classify(line), Line::Header(_) | Line::Stamped(..))
}

/// Reads a conversation's file.
pub fn read(text: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut open = Draft::unplaced(1, None);
    // A real header comes first, after a blank line or after an announcement.
    let mut may_start = true;
    for (number, line) in (1..).zip(text.lines()) {
        let (kind, is_blank) = (classify(line), unicode::trim(line).is_empty());
        let announces = may_start && matches!(kind, Line::Stamped(..));
        // What follows a threaded reply may be its parent's, or its own after a carriage return.
        let leaves_reply = open.is_reply && !is_blank && !line.starts_with(' ');
        let next = match kind {
            Line::Header(at) => Some(Draft { unsure: !may_start, ..Draft::new(number, at) }),
            Line::Indented(at) => Some(Draft { unsure: true, is_reply: true, ..Draft::new(number, at) }),
            Line::Stamped(at, _) if announces || leaves_reply => Some(Draft::unplaced(number, Some(at))),
            Line::Text if leaves_reply => Some(Draft::unplaced(number, None)),
            Line::Damaged => Some(Draft::unplaced(number, None)),
            Line::Stamped(..) | Line::Text => None,
        };
        if let Some(next) = next {
            std::mem::replace(&mut open, next).finish(&mut entries);
        }
        match kind {
            Line::Header(_) | Line::Indented(_) => {}
            _ if open.author == Some("") => open.lines.push(line),
            Line::Stamped(_, rest) => open.push_stamped(rest),
            _ => open.push(line.strip_prefix("    ").filter(|_| open.is_reply).unwrap_or(line)),
        }
        may_start = announces || is_blank;
    }
    open.finish(&mut entries);
    entries
}

fn classify(line: &str) -> Line<'_> {
    let head = Head::of(line);
    let Some(found) = STAMP.captures(&head.plain) else { return Line::Text };
    let part = |index| found.get(index).map_or("", |part| part.as_str());
    let number = |index| part(index).parse::<i8>().ok();
    let at = || {
        let (month, _) = (1..).zip(MONTHS).find(|(_, name)| *name == part(1))?;
        let hour = hour_of_day(number(4)?, part(7) == "P")?;
        DateTime::new(part(3).parse().ok()?, month, number(2)?, hour, number(5)?, number(6)?, 0).ok()
    };
    let rest = unicode::trim(head.after(part(0)));
    let is_header = rest.is_empty() || rest.starts_with("(Read by ");
    // A header behind a quote mark or a terminal code is not the exporter's.
    let has_prefix = !head.plain.trim_start().starts_with(part(1));
    match (at(), head.plain.starts_with(' ')) {
        (Some(_), _) if has_prefix && is_header => Line::Damaged,
        _ if has_prefix => Line::Text,
        (Some(at), true) if is_header => Line::Indented(at),
        (Some(at), false) if is_header => Line::Header(at),
        (Some(at), _) => Line::Stamped(at, rest),
        (None, _) => Line::Damaged,
    }
}

/// What the next line of a body belongs to.
#[derive(Default, PartialEq)]
enum Section {
    #[default]
    Words,
    Tapbacks,
    LinkPreview,
}

/// A message whose lines are still being read.
#[derive(Default)]
struct Draft<'a> {
    line: usize,
    at: Option<DateTime>,
    within: SignedDuration,
    /// Empty, if the lines stand under no name.
    author: Option<&'a str>,
    unsure: bool,
    is_reply: bool,
    lines: Vec<&'a str>,
    /// What may be the exporter's, somebody else's, or a version that an edit replaced.
    apart: Vec<&'a str>,
    section: Section,
    /// Where in `lines` the version starts that an edit would replace.
    version: usize,
    /// A stamped line stands in mid-body, and no edit has yet shown it to be a first version.
    is_unexplained: bool,
}

impl<'a> Draft<'a> {
    fn new(line: usize, at: DateTime) -> Self {
        Self { author: None, unsure: false, ..Self::unplaced(line, Some(at)) }
    }

    fn unplaced(line: usize, at: Option<DateTime>) -> Self {
        let within = SignedDuration::from_secs(1);
        Self { line, at, within, author: Some(""), unsure: true, ..Self::default() }
    }

    fn push(&mut self, line: &'a str) {
        let bare = unicode::trim(line);
        if self.author.is_none() {
            self.author = Some(bare);
        } else if let Some(edit) = EDIT.captures(line) {
            let (_, [delay, text]) = edit.extract();
            self.within = self.within.saturating_add(duration(delay));
            self.apart.extend(self.lines.drain(self.version..));
            self.lines.push(text);
            (self.section, self.is_unexplained) = (Section::Words, false);
        } else if bare == "Tapbacks:" || bare == "Reactions:" {
            self.section = Section::Tapbacks;
        } else if ADDED.is_match(bare)
            || self.section == Section::Tapbacks && is_tapback(line)
            || self.section == Section::LinkPreview && !bare.is_empty()
        {
            self.apart.push(line);
        } else {
            self.lines.push(line);
            self.section = if LINK.is_match(bare) { Section::LinkPreview } else { Section::Words };
        }
    }

    fn push_stamped(&mut self, line: &'a str) {
        self.author.get_or_insert("");
        if !self.is_unexplained {
            self.version = self.lines.len();
            self.is_unexplained = self.version > 0;
        }
        self.lines.push(line);
    }

    fn finish(mut self, entries: &mut Vec<Entry>) {
        let Self { line, at, within, .. } = self;
        let author = self.author.filter(|author| !author.is_empty());
        let entry = |lines: &[&str], author: Option<&str>, unsure| Entry {
            author: author.map(str::to_owned),
            unsure: unsure || author.is_none(),
            at,
            within,
            ..Entry::unplaced(
                line,
                &lines.join(
                    "
",
                ),
            )
        };
        let unexplained = if self.is_unexplained { self.lines.split_off(self.version) } else { Vec::new() };
        // Where the sender's line is missing, the first line of the text stands in its place.
        let stray = author.filter(|_| self.apart.is_empty() && self.lines.iter().all(|line| line.is_empty()));
        let all = [
            entry(&self.lines, author, self.unsure),
            entry(&self.apart, author, true),
            entry(stray.as_slice(), None, true),
            Entry::unplaced(
                line,
                &unexplained.join(
                    "
",
                ),
            ),
        ];
        entries.extend(all.into_iter().filter(|entry| !entry.unsure || !entry.text.is_empty()));
    }
}

fn is_tapback(line: &str) -> bool {
    line.starts_with(' ') || line.contains(" by ")
}

/// Reads "1 minute, 3 seconds".
fn duration(text: &str) -> SignedDuration {
    let seconds = text.split(',').filter_map(|part| {
        let (number, unit) = part.trim().split_once(' ')?;
        let units = [("second", 1), ("minute", 60), ("hour", 3600), ("day", 86_400)];
        let (_, length) = units.iter().find(|(name, _)| unit.starts_with(name))?;
        Some(i64::from(number.parse::<u16>().ok()?) * length)
    });
    SignedDuration::from_secs(seconds.fold(0, i64::saturating_add))
}
