//! Undoes typesetting, so that text which looks the same reads the same.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::{protocol::EventId, support::text};

/// The one form of every dash that is longer than a hyphen.
pub const DASH: char = '—';

/// The text with ordinary spaces, hyphens, quotation marks and letters, and nothing invisible.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in without_residue(text).chars() {
        match c {
            _ if c.is_ascii() => plain.push(c),
            // A right-to-left override shows what follows it backwards, so it stays, and is unread.
            _ if text::is_invisible(c) && c != '\u{202e}' => {}
            '\u{2010}'..='\u{2012}' | '\u{2043}' | '\u{2212}' | '\u{2d7}' => plain.push('-'),
            '\u{2013}'..='\u{2015}' | '\u{2e3a}' | '\u{fe58}' => plain.push(DASH),
            '‘' | '’' | '‚' | 'ʼ' => plain.push('\''),
            '“' | '”' | '„' | '«' | '»' | '「' | '」' => plain.push('"'),
            '。' => plain.push_str(". "),
            '\u{85}' | '\u{2028}' | '\u{2029}' => plain.push('\n'),
            _ if c.is_whitespace() => plain.push(' '),
            // Full-width forms, ligatures, mathematical bold and the like.
            _ if c.nfkc().all(|part| part.is_ascii()) => plain.extend(c.nfkc()),
            _ => plain.push(c),
        }
    }
    plain
}

/// Takes out what agents leave in their text: colour codes, citation marks in private-use characters,
/// Markdown's backslashes, and line breaks that are spelt out.
fn without_residue(text: &str) -> String {
    static RESIDUE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\x1b\[[0-9;]*m|\p{Co}(?:[0-9A-Za-z]*\p{Co})*|\\([-._*()\[\]#+!])")
            .expect("the pattern is valid")
    });
    let text = RESIDUE.replace_all(text, "$1").replace("\r\n", "\n").replace(r"\r\n", "\n");
    // In a Windows path, a small letter follows.
    let mut pieces = text.split(r"\n");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        text + if piece.starts_with(char::is_lowercase) { r"\n" } else { "\n" } + piece
    })
}

/// Whether the word is one of `a|b|c`.
pub fn is_in(word: &str, choices: &str) -> bool {
    choices.split('|').any(|choice| choice == word)
}

/// Every whole UUID in text that has been through [`plain`], and where it stands.
pub fn find_ids(plain: &str) -> Vec<(Range<usize>, EventId)> {
    let mut ids = Vec::new();
    let mut in_word = false;
    for (at, byte) in plain.bytes().enumerate() {
        if !in_word
            && byte.is_ascii_hexdigit()
            && let Some((id, length)) = plain.get(at..).and_then(leading_id)
        {
            ids.push((at..at + length, id));
        }
        in_word = byte.is_ascii_alphanumeric();
    }
    ids
}

/// The UUID that the text starts with, and its length there. A line break or Markdown may interrupt it.
pub fn leading_id(text: &str) -> Option<(EventId, usize)> {
    const LENGTH: usize = 36;
    let mut id = String::new();
    for (at, c) in text.char_indices().take(2 * LENGTH) {
        let wants_hyphen = matches!(id.len(), 8 | 13 | 18 | 23);
        match c {
            '-' | DASH if wants_hyphen => id.push('-'),
            _ if c.is_ascii_hexdigit() && !wants_hyphen => id.push(c),
            '\n' | '*' | '`' | '\\' if !id.is_empty() => {}
            ' ' if wants_hyphen || id.ends_with('-') => {}
            _ => return None,
        }
        if id.len() == LENGTH {
            let goes_on = text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
            return id.parse().ok().filter(|_| !goes_on).map(|id| (id, at + 1));
        }
    }
    None
}
