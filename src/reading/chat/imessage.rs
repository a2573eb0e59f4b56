//! Splits the text output of imessage-exporter into messages, and leaves out what it added.

use std::sync::LazyLock;

use jiff::{SignedDuration, civil::DateTime};
use regex::Regex;

use super::{
    Entry, Transcript,
    stamp::hour_of_day,
    unicode::{self, Head},
};

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Matches the start of a damaged stamp too: the groups are then missing.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^ *([A-Za-z]{3}) +([0-9]{1,2}), ([0-9]{4}) +([0-9]{1,2}):(?:([0-9]{2}):([0-9]{2}) ([AP])M)?";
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
    Stamped,
    /// The stamp of a threaded reply's first copy.
    Indented,
    Damaged,
    Text(&'a str),
}

/// Whether `line` starts with a stamp as the exporter writes it.
pub fn is_stamped(line: &str) -> bool {
    matches!(classify(line), Line::Header(_) | Line::Stamped)
}

/// Reads a conversation's file.
pub fn read(text: &str) -> Transcript {
    let mut transcript = Transcript::default();
    let mut open: Option<Draft> = None;
    // A real header comes first, after a blank line or after an announcement.
    let mut may_start = true;
    for (number, line) in (1..).zip(text.lines()) {
        let kind = classify(line);
        let announces = may_start && matches!(kind, Line::Stamped);
        match (kind, &mut open) {
            (Line::Text(line), Some(draft)) => draft.push(number, line, &mut transcript.skipped),
            (Line::Stamped, Some(draft)) if !announces => draft.push_stamped(number, line),
            (Line::Text(_), None) => {}
            (kind, _) => {
                if let Some(draft) = open.take() {
                    draft.finish(&mut transcript);
                }
                match kind {
                    Line::Header(at) if may_start => open = Some(Draft::new(at)),
                    Line::Header(_) | Line::Damaged => transcript.skipped.push(number),
                    // A reply is read where it appears again. A carriage return in it loses the
                    // indent, so nothing up to the next header is certain to be the parent's.
                    Line::Indented | Line::Stamped | Line::Text(_) => {}
                }
            }
        }
        may_start = announces || unicode::trim(line).is_empty();
    }
    if let Some(draft) = open {
        draft.finish(&mut transcript);
    }
    transcript.skipped.sort_unstable();
    transcript
}

fn classify(line: &str) -> Line<'_> {
    let head = Head::of(line);
    let Some(found) = STAMP.captures(&head.plain) else { return Line::Text(line) };
    if head.plain.starts_with(' ') {
        return Line::Indented;
    }
    let part = |index| found.get(index).map_or("", |part| part.as_str());
    let number = |index| part(index).parse::<i8>().ok();
    let at = || {
        let (month, _) = (1..).zip(MONTHS).find(|(_, name)| *name == part(1))?;
        let hour = hour_of_day(number(4)?, part(7) == "P")?;
        DateTime::new(part(3).parse().ok()?, month, number(2)?, hour, number(5)?, number(6)?, 0).ok()
    };
    let rest = unicode::trim(head.after(part(0)));
    match at() {
        Some(at) if rest.is_empty() || rest.starts_with("(Read by ") => Line::Header(at),
        Some(_) => Line::Stamped,
        None => Line::Damaged,
    }
}

/// What the next line of a body belongs to.
#[derive(PartialEq)]
enum Section {
    Words,
    Tapbacks,
    LinkPreview,
}

/// A message whose lines are still being read.
struct Draft<'a> {
    at: DateTime,
    within: SignedDuration,
    author: Option<&'a str>,
    lines: Vec<&'a str>,
    section: Section,
    /// Where in `lines` the version starts that an edit would replace.
    version: usize,
    /// The number of a stamped line in mid-body, until an edit shows it to be a first version.
    unexplained: Option<usize>,
}

impl<'a> Draft<'a> {
    fn new(at: DateTime) -> Self {
        let within = SignedDuration::from_secs(1);
        Self {
            at,
            within,
            author: None,
            lines: vec![],
            section: Section::Words,
            version: 0,
            unexplained: None,
        }
    }

    fn push(&mut self, number: usize, line: &'a str, skipped: &mut Vec<usize>) {
        let bare = unicode::trim(line);
        if self.author.is_none() {
            self.author = Some(bare);
        } else if let Some(edit) = EDIT.captures(line) {
            let (_, [delay, text]) = edit.extract();
            self.within = self.within.saturating_add(duration(delay));
            self.lines.truncate(self.version);
            self.lines.push(text);
            self.section = Section::Words;
            self.unexplained = None;
        } else if bare == "Tapbacks:" || bare == "Reactions:" {
            self.section = Section::Tapbacks;
        } else if ADDED.is_match(bare) || (self.section == Section::Tapbacks && is_tapback(line)) {
            // The exporter's words, or somebody else's.
        } else if self.section == Section::LinkPreview && !bare.is_empty() {
            skipped.push(number);
        } else {
            self.lines.push(line);
            self.section = if LINK.is_match(bare) { Section::LinkPreview } else { Section::Words };
        }
    }

    fn push_stamped(&mut self, number: usize, line: &'a str) {
        self.author.get_or_insert("");
        if self.unexplained.is_none() {
            self.version = self.lines.len();
            self.unexplained = (self.version > 0).then_some(number);
        }
        self.lines.push(line);
    }

    fn finish(mut self, transcript: &mut Transcript) {
        if let Some(number) = self.unexplained {
            self.lines.truncate(self.version);
            transcript.skipped.push(number);
        }
        if let Some(author) = self.author.filter(|author| !author.is_empty()) {
            let text = unicode::trim(&self.lines.join("\n")).to_owned();
            transcript.entries.push(Entry {
                author: author.to_owned(),
                at: self.at,
                within: self.within,
                text,
            });
        }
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
