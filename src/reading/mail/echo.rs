//! Finds copies of what we sent, however they are wrapped, punctuated or laid out.
//!
//! Both sides are reduced to their letters and digits, so JSON, YAML, a table and `name: value`
//! lines all compare equal. Only whole lines and runs over several fields are dropped: a report
//! that quotes one sentence of the event inside its own prose keeps it.

use std::{collections::HashSet, ops::Range};

use serde_json::Value;

use super::{
    DropReason,
    line::{Line, Page},
};
use crate::reading::meaning::wording;

/// This many letters in a row are no coincidence.
const WINDOW: usize = 12;
/// A shorter line may be an answer that the event spelt out, such as a marker or a file name.
const FEWEST_WORDS: usize = 4;
/// An event has about a dozen fields. An attached JSON file may have any number.
const MOST_FIELDS: usize = 32;

#[derive(Default)]
pub struct Echoes {
    /// Every window of the sent texts, sorted.
    windows: Vec<u128>,
    /// Each field as name and value, and each subject or other line.
    fields: HashSet<Vec<u8>>,
    /// Only the fields of the event itself, which are few.
    named: HashSet<Vec<u8>>,
    values: HashSet<Vec<u8>>,
    /// Each sent text, whole.
    texts: Vec<Vec<u8>>,
}

/// The lower-case letters and digits of a text, with the offset in the text of each byte.
fn letters(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut escaped = false;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        let is_escape = std::mem::replace(&mut escaped, byte == b'\\') && b"nrt".contains(&byte);
        // The bytes of other scripts count, but not those of dashes, quotes and odd spaces.
        let is_letter =
            || text.get(text.floor_char_boundary(at)..).is_some_and(|c| c.starts_with(char::is_alphabetic));
        (!is_escape && (byte.is_ascii_alphanumeric() || !byte.is_ascii() && is_letter()))
            .then_some((at, byte.to_ascii_lowercase()))
    })
}

fn squash(text: &str) -> Vec<u8> {
    letters(text).map(|(_, byte)| byte).collect()
}

fn windows(letters: &[u8]) -> impl Iterator<Item = u128> {
    let keys = letters.iter().scan(0_u128, |key, byte| {
        *key = (*key << 8 | u128::from(*byte)) & ((1 << (8 * WINDOW)) - 1);
        Some(*key)
    });
    keys.skip(WINDOW - 1)
}

/// Whether the line holds an id and at most a label for it, which an honest answer may too.
fn is_only_an_id(text: &str) -> bool {
    let letters = squash(text);
    let id = letters.strip_prefix(b"eventid").or_else(|| letters.strip_prefix(b"id")).unwrap_or(&letters);
    id.len() == 32 && id.iter().all(u8::is_ascii_hexdigit)
}

impl Echoes {
    pub fn new(sent: &[&str]) -> Self {
        let mut echoes = Self::default();
        for text in sent {
            echoes.windows.extend(windows(&squash(text)));
            echoes.texts.push(squash(text));
            echoes.fields.extend(text.lines().filter(|line| line.trim().contains(' ')).map(squash));
            let json = text.find('{').and_then(|start| text.get(start..=text.rfind('}')?));
            if let Some(Value::Object(fields)) = json.and_then(|json| serde_json::from_str(json).ok()) {
                for (name, value) in fields.into_iter().take(MOST_FIELDS) {
                    echoes.add_field(&name, &value.to_string());
                }
            }
        }
        echoes.fields.remove(&Vec::new());
        echoes.windows.sort_unstable();
        echoes.windows.dedup();
        echoes
    }

    fn add_field(&mut self, name: &str, value: &str) {
        let field = squash(&format!("{name} {value}"));
        self.windows.extend(windows(&field));
        self.fields.insert(field.clone());
        self.named.insert(field);
        if value.split_whitespace().count() >= FEWEST_WORDS {
            self.values.insert(squash(value));
        }
    }

    /// How many of the first lines make up, exactly, one whole text that we sent.
    pub fn whole_copy(&self, lines: &[Line]) -> Option<usize> {
        let longest = self.texts.iter().map(Vec::len).max()?;
        let mut copy = Vec::new();
        let echoed =
            lines.iter().take_while(|line| line.is_blank() || line.dropped == Some(DropReason::Echo));
        let count = echoed.take(longest).inspect(|line| copy.extend(squash(&line.text))).count();
        self.texts.contains(&copy).then_some(count)
    }

    pub fn drop_from(&self, page: &mut Page) {
        if self.texts.is_empty() {
            return;
        }
        let stream = Stream::new(&page.lines);
        let mut cuts = Vec::new();
        for run in self.runs(&stream.letters) {
            self.drop_run(&stream, run, &mut page.lines, &mut cuts);
        }
        for line in page.lines.iter_mut().filter(|line| line.is_own() && !is_only_an_id(&line.text)) {
            if self.is_field(&line.text) {
                line.drop_as(DropReason::Echo);
            }
        }
        for cuts in cuts.chunk_by(|a, b| a.0 == b.0) {
            cut_from_line(page, cuts);
        }
        drop_surroundings(&mut page.lines);
    }

    /// Whether the line is one of our fields, under its own name or any other one-word label.
    fn is_field(&self, text: &str) -> bool {
        let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let after_label = text.split_once([':', '|', '\t']).filter(|(label, _)| !label.trim().contains(' '));
        let value = after_label.map(|(_, value)| (squash(value), value.contains("[EVENT]")));
        self.fields.contains(&squash(text))
            || value.is_some_and(|(value, is_subject)| {
                self.values.contains(&value) || is_subject && self.fields.contains(&value)
            })
    }

    /// The longest stretches that windows of ours cover.
    fn runs(&self, letters: &[u8]) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for (at, _) in windows(letters).enumerate().filter(|(_, key)| self.windows.binary_search(key).is_ok())
        {
            match runs.last_mut() {
                Some(run) if at <= run.end => run.end = at + WINDOW,
                _ => runs.push(at..at + WINDOW),
            }
        }
        runs
    }

    fn drop_run(&self, stream: &Stream, run: Range<usize>, lines: &mut [Line], cuts: &mut Vec<Cut>) {
        let copy = stream.letters.get(run.clone()).unwrap_or_default();
        let holds =
            |field: &&Vec<u8>| field.len() <= copy.len() && memchr::memmem::find(copy, field).is_some();
        let spans_fields = self.named.iter().filter(holds).nth(1).is_some();
        let touched = stream.lines_in(&run);
        let inside = |span: &Range<usize>| run.start <= span.start && span.end <= run.end;
        // A few letters of a neighbouring line may match by chance.
        let overlap = |span: &Range<usize>| span.start.max(run.start)..span.end.min(run.end);
        let shares_a_line = touched.iter().any(|(index, span)| {
            !inside(span) && overlap(span).len() >= WINDOW / 2 && lines.get(*index).is_some_and(Line::is_own)
        });
        let whole =
            touched.iter().filter(|(_, span)| inside(span)).filter_map(|(index, _)| lines.get(*index));
        let words: usize = whole.map(|line| line.text.split_whitespace().count()).sum();
        if !spans_fields && (shares_a_line || words < FEWEST_WORDS) {
            return;
        }
        for (index, span) in touched {
            let Some(line) = lines.get_mut(*index).filter(|line| line.is_own()) else { continue };
            if inside(span) && !is_only_an_id(&line.text) {
                line.drop_as(DropReason::Echo);
            } else if !inside(span)
                && spans_fields
                && overlap(span).len() >= WINDOW
                && !is_just_the_id(&line.text, overlap(span).len())
            {
                cuts.push((*index, stream.place(overlap(span))));
            }
        }
    }
}

/// The id that starts an answer below an echo is covered too, but is not part of that echo.
fn is_just_the_id(text: &str, covered: usize) -> bool {
    let start = text.get(..text.floor_char_boundary(60)).unwrap_or_default();
    (32..=39).contains(&covered) && !wording::find_ids(&wording::plain(start)).is_empty()
}

/// A line's index, and the bytes to take out of it.
type Cut = (usize, Range<usize>);

fn cut_from_line(page: &mut Page, cuts: &[Cut]) {
    let Some(line) =
        cuts.first().and_then(|(index, _)| page.lines.get_mut(*index)).filter(|line| line.is_own())
    else {
        return;
    };
    let (mut kept, mut taken, mut copied) = (String::new(), String::new(), 0);
    let is_json = |c: char| "{}[]\"“”,.".contains(c);
    for (_, cut) in cuts {
        let cut = line.text.floor_char_boundary(cut.start)..line.text.ceil_char_boundary(cut.end);
        kept.extend([line.text.get(copied..cut.start).unwrap_or_default().trim_matches(is_json), " […] "]);
        taken.extend([line.text.get(cut.clone()).unwrap_or_default(), "\n"]);
        copied = cut.end;
    }
    line.text = kept + line.text.get(copied..).unwrap_or_default().trim_start_matches(is_json);
    page.cut_out(DropReason::Echo, &taken);
}

/// Braces, fences and table rules next to an echo go with it, and so does a line with only the id.
fn drop_surroundings(lines: &mut [Line]) {
    let is_echo = |line: Option<&Line>| line.is_some_and(|line| line.dropped == Some(DropReason::Echo));
    let filled: Vec<usize> =
        (0..lines.len()).filter(|at| lines.get(*at).is_some_and(|line| !line.is_blank())).collect();
    for (nth, at) in filled.iter().enumerate() {
        let near = |nth: Option<usize>| is_echo(nth.and_then(|nth| lines.get(*filled.get(nth)?)));
        let touches = is_echo(at.checked_sub(1).and_then(|at| lines.get(at))) || is_echo(lines.get(at + 1));
        let belongs = touches || near(nth.checked_sub(1)) && near(Some(nth + 1));
        if let Some(line) = lines.get_mut(*at).filter(|line| belongs && is_only_an_id(&line.text)) {
            line.drop_as(DropReason::Echo);
        }
    }
    let is_frame = |line: &Line| {
        let text = line.text.trim();
        text.starts_with("```") && !text.contains(' ')
            || !text.is_empty() && text != "--" && text.chars().all(|c| "{}[],|-+: ".contains(c))
    };
    let mut spread = |order: &mut dyn Iterator<Item = usize>| {
        let mut after_echo = false;
        for at in order {
            let Some(line) = lines.get_mut(at) else { continue };
            if after_echo && is_frame(line) {
                line.drop_as(DropReason::Echo);
            }
            after_echo = is_echo(Some(line));
        }
    };
    let count = filled.last().map_or(0, |last| last + 1);
    spread(&mut (0..count));
    spread(&mut (0..count).rev());
}

/// The letters of a page as one run, so that wrapping makes no difference.
struct Stream {
    letters: Vec<u8>,
    /// For each letter, its offset in its line.
    offsets: Vec<u32>,
    /// Each line that has letters: its index, and where they are in `letters`.
    lines: Vec<(usize, Range<usize>)>,
}

impl Stream {
    fn new(lines: &[Line]) -> Self {
        let mut stream = Self { letters: Vec::new(), offsets: Vec::new(), lines: Vec::new() };
        for (index, line) in lines.iter().enumerate() {
            // A quoted line matters only where an unmarked one may continue it.
            if !lines.iter().skip(index.saturating_sub(1)).take(3).any(Line::is_own) {
                continue;
            }
            let start = stream.letters.len();
            for (offset, letter) in letters(&line.text) {
                stream.letters.push(letter);
                stream.offsets.push(offset as u32);
            }
            if stream.letters.len() > start {
                stream.lines.push((index, start..stream.letters.len()));
            }
        }
        stream
    }

    fn lines_in(&self, run: &Range<usize>) -> &[(usize, Range<usize>)] {
        let first = self.lines.partition_point(|(_, span)| span.end <= run.start);
        let end = self.lines.partition_point(|(_, span)| span.start < run.end);
        self.lines.get(first..end).unwrap_or_default()
    }

    /// Where some letters of one line stand in that line.
    fn place(&self, letters: Range<usize>) -> Range<usize> {
        let offsets = self.offsets.get(letters).unwrap_or_default();
        offsets.first().zip(offsets.last()).map_or(0..0, |(first, last)| *first as usize..*last as usize + 1)
    }
}
