//! Finds the texts to black out, however a mail has cased, spaced, wrapped or encoded them.

use std::{cell::Cell, ops::Range};

use anyhow::{Context, ensure};
use regex::{Regex, RegexBuilder};
use unicode_normalization::UnicodeNormalization;

use super::encoded;
use crate::support::text::is_invisible;

/// What stands for a stretch of any length. It holds no letter, so it can complete no word.
pub const MARK: &str = "████";

/// What [`is_invisible`] matches.
const INVISIBLE: &str = r"\p{DI}";
/// A line break, with the next line's quote marks.
const WRAP: &str = r"\r?\n[> ]*";

/// The texts to black out. No message ever repeats one.
pub struct RedactedTexts(Vec<RedactedText>);

struct RedactedText {
    pattern: Regex,
    was_found: Cell<bool>,
}

impl RedactedTexts {
    pub fn new(texts: &[String]) -> anyhow::Result<Self> {
        let texts = texts.iter().enumerate().map(|(index, text)| {
            let name = name(index, texts.len());
            let pattern = pattern(text);
            ensure!(!pattern.is_empty(), "{name} is blank; give the words to black out");
            let pattern = RegexBuilder::new(&pattern).case_insensitive(true).build().ok();
            let pattern = pattern.with_context(|| format!("{name} is too long; give it in several parts"))?;
            Ok(RedactedText { pattern, was_found: Cell::new(false) })
        });
        texts.collect::<anyhow::Result<_>>().map(Self)
    }

    pub fn occur_in(&self, text: &str) -> bool {
        let holds_one = |text: &str| self.0.iter().any(|needle| needle.pattern.is_match(text));
        holds_one(text) || encoded::passages(text).iter().any(|passage| holds_one(&passage.text))
    }

    /// The text with a mark for each stretch that holds one of the texts, and the number of marks.
    pub fn black_out(&self, text: &str) -> (String, usize) {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        let passages = encoded::passages(text);
        for needle in &self.0 {
            let encoded = passages.iter().filter(|passage| needle.pattern.is_match(&passage.text));
            let plain = needle.pattern.find_iter(text).map(|found| found.range());
            for stretch in plain.chain(encoded.map(|passage| passage.place.clone())) {
                needle.was_found.set(true);
                stretches.push(stretch);
            }
        }
        stretches.sort_by_key(|stretch| stretch.start);
        let (mut kept, mut marks, mut done) = (String::new(), 0, 0);
        for stretch in stretches {
            // A stretch that overlaps the one before shares its mark.
            if let Some(between) = text.get(done..stretch.start) {
                kept.extend([between, MARK]);
                marks += 1;
            }
            done = done.max(stretch.end);
        }
        (kept + text.get(done..).unwrap_or_default(), marks)
    }

    /// For a redaction that may have been carried out already.
    pub fn allow_missing(&self) {
        self.0.iter().for_each(|needle| needle.was_found.set(true));
    }

    /// Refuses a text that was never blacked out: it is probably mistyped, and the real text still there.
    pub fn check_all_found(&self) -> anyhow::Result<()> {
        for (index, needle) in self.0.iter().enumerate() {
            let name = name(index, self.0.len());
            ensure!(needle.was_found.get(), "{name} is nowhere in the folder; check its spelling");
        }
        Ok(())
    }
}

fn name(index: usize, count: usize) -> String {
    if count == 1 { "the text".to_owned() } else { format!("text number {}", index + 1) }
}

fn pattern(text: &str) -> String {
    let text: String = text.chars().filter(|c| !is_invisible(*c)).nfc().collect();
    let within_word = format!("(?:{INVISIBLE}|{WRAP})*");
    // An event's body is JSON, which writes a line break as `\n`.
    let between_words = format!(r"(?:\s|{INVISIBLE}|{WRAP}|\\[nrt]|%20)+");
    let word = |word: &str| word.chars().map(spellings).collect::<Vec<_>>().join(&within_word);
    text.split_whitespace().map(word).collect::<Vec<_>>().join(&between_words)
}

/// The forms in which one character may have been written.
fn spellings(c: char) -> String {
    let (composed, decomposed) = (c.to_string(), c.nfd().collect::<String>());
    let written = match c {
        '\'' | '‘' | '’' => "['‘’]".to_owned(),
        '"' | '“' | '”' => r#"\\?["“”]"#.to_owned(),
        '-' | '\u{2010}'..='\u{2014}' => r"[-\u{2010}-\u{2014}]".to_owned(),
        '\\' => r"\\{1,2}".to_owned(),
        'ß' => "(?:ß|ss)".to_owned(),
        _ if composed == decomposed => regex::escape(&composed),
        _ => format!("(?:{}|{})", regex::escape(&composed), regex::escape(&decomposed)),
    };
    if c.is_ascii_alphanumeric() {
        return written;
    }
    let in_a_link: String = composed.bytes().map(|byte| format!("%{byte:02x}")).collect();
    format!("(?:{in_a_link}|{written})")
}

/// Whether blacking out some stretches of `original` can give `redacted`. All else must be there, in order.
pub fn could_come_from(redacted: &str, original: &str) -> bool {
    let Some((earlier, last)) = redacted.rsplit_once(MARK) else { return redacted == original };
    let mut pieces = earlier.split(MARK);
    let Some(mut rest) = pieces.next().and_then(|first| original.strip_prefix(first)) else { return false };
    for piece in pieces {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.ends_with(last)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(texts: &[&str]) -> anyhow::Result<RedactedTexts> {
        RedactedTexts::new(&texts.iter().map(|&text| text.to_owned()).collect::<Vec<_>>())
    }

    #[test]
    fn case_spaces_wrapping_and_accents_do_not_hide_a_text() {
        let texts = texts(&["Zoë O'Neil-Ray (a.b)"]).unwrap();
        for text in [
            "ZOË o'neil-ray (A.B)",
            "Zoe\u{308}\u{a0} O’Neil\u{2011}Ray\t(a.b)",
            "Zoë\r\n> > O'Ne\nil-R\u{200b}ay\\n(a.b)",
            "Zo%C3%AB%20O%27Neil-Ray%20%28a.b%29",
        ] {
            assert_eq!(texts.black_out(&format!("<{text}>")), (format!("<{MARK}>"), 1), "{text}");
        }
        assert!(!texts.occur_in("Zoë O'Neil-Ray (axb)"));
    }

    #[test]
    fn base64_that_holds_a_text_goes_whole_and_its_neighbours_stay() {
        let texts = texts(&["paul@example.com"]).unwrap();
        for (text, left) in [
            ("\"TWFpbCBwYXVsQGV4YW1wbGUuY29tIG5vdy4=\"", "\"#\""),
            ("It said\nTWFpbCBwYXVsQG\n> V4YW1wbGUuY29tIG5vdy4=\nI did not.", "It said\n#\nI did not."),
            ("?to=x_UEFVTEBleGFtcGxlLmNvbQ&y", "?to=#&y"),
            ("TWFpbCBhZGFAZXhhbXBsZS5jb20=", "TWFpbCBhZGFAZXhhbXBsZS5jb20="),
        ] {
            assert_eq!(texts.black_out(text).0, left.replace('#', MARK));
            assert_eq!(texts.occur_in(text), text != left, "{text}");
        }
    }

    #[test]
    fn overlapping_texts_are_both_removed_whole() {
        let texts = texts(&["two three", "one two", "wo", "five"]).unwrap();
        assert_eq!(texts.black_out("one two three four two"), (format!("{MARK} four t{MARK}"), 2));
        assert!(texts.check_all_found().unwrap_err().to_string().starts_with("text number 4 is nowhere"));
    }

    #[test]
    fn a_text_that_shows_nothing_is_blank() {
        for blank in ["", " \n", "\u{200b}\u{a0}"] {
            assert!(texts(&[blank]).is_err(), "{blank:?}");
        }
    }

    #[test]
    fn a_mark_stands_for_what_was_there_and_adds_nothing() {
        let fits = |redacted: &str| could_come_from(&redacted.replace('#', MARK), "one two three");
        assert!(["one two three", "one # three", "#two#", "one ##", "#"].into_iter().all(fits));
        assert!(
            !["one two", "one # ACK three", "#three#two#", "one two# two three", "#two"]
                .into_iter()
                .any(fits)
        );
    }
}
