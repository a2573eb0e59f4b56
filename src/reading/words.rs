//! Undoes typesetting, so that text which looks the same compares as the same.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use crate::{protocol::EventId, support::text};

const ID_LENGTH: usize = 36;

/// The text with ordinary spaces, hyphens, quotation marks and letters, nothing invisible, and each id whole.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in without_residue(text).nfc() {
        match c {
            _ if c.is_ascii() => plain.push(c),
            // A right-to-left override reverses what follows, and tag characters spell hidden text. They stay, so
            // that no form can match.
            _ if text::is_invisible(c) && !matches!(c, '\u{202e}' | '\u{e0020}'..='\u{e007e}') => {}
            '\u{2010}'..='\u{2015}' | '\u{2043}' | '\u{2212}' | '•' => plain.push('-'),
            '‘' | '’' | '‚' | 'ʼ' => plain.push('\''),
            '“' | '”' | '„' | '«' | '»' => plain.push('"'),
            '\u{85}' | '\u{2028}' | '\u{2029}' => plain.push('\n'),
            _ if c.is_whitespace() => plain.push(' '),
            // These are full-width forms, ligatures, mathematical bold and the like.
            _ if c.nfkc().all(|part| part.is_ascii()) => plain.extend(c.nfkc()),
            _ => plain.push(c),
        }
    }
    with_whole_ids(&plain)
}

/// Takes out a terminal's colour codes and Markdown's backslashes.
fn without_residue(text: &str) -> String {
    static RESIDUE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m|\\([-._*()\[\]#+!])").expect("the pattern is valid"));
    RESIDUE.replace_all(text, "$1").replace("\r\n", "\n")
}

/// Mends each id that a line break, a quote mark or Markdown interrupts.
fn with_whole_ids(text: &str) -> String {
    let (mut whole, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(first) = rest.chars().next() {
        let starts_word = !whole.ends_with(|c: char| c.is_ascii_alphanumeric());
        let (piece, length) = match (starts_word && first.is_ascii_hexdigit()).then(|| leading_id(rest)) {
            Some(Some((id, length))) => (Some(id.to_string()), length),
            _ => (None, first.len_utf8()),
        };
        whole.push_str(piece.as_deref().unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    whole
}

/// The id that the text starts with, and its length there.
fn leading_id(text: &str) -> Option<(EventId, usize)> {
    let (mut id, mut length) = ([0; ID_LENGTH], 0);
    for (at, byte) in text.bytes().enumerate().take(2 * ID_LENGTH) {
        let wants_hyphen = matches!(length, 8 | 13 | 18 | 23);
        match byte {
            b'\n' | b'>' | b' ' | b'*' | b'`' if length > 0 => continue,
            b'-' if wants_hyphen => id[length] = byte,
            _ if byte.is_ascii_hexdigit() && !wants_hyphen => id[length] = byte,
            _ => return None,
        }
        length += 1;
        if length == ID_LENGTH {
            let goes_on = text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_alphanumeric);
            return Some((str::from_utf8(&id).ok()?.parse().ok()?, at + 1)).filter(|_| !goes_on);
        }
    }
    None
}

/// Every whole id in the text, however it is typeset, in order and without repeats.
pub fn event_ids(text: &str) -> Vec<EventId> {
    let mut ids = ids_in(&plain(text)).map(|(_, id)| id).collect::<Vec<_>>();
    let mut seen = std::collections::HashSet::new();
    ids.retain(|id| seen.insert(*id));
    ids
}

/// Each id in plain text, with where it starts.
pub fn ids_in(plain: &str) -> impl Iterator<Item = (usize, EventId)> {
    let is_letter = |at: Option<usize>| plain.as_bytes().get(at?).filter(|byte| byte.is_ascii_alphanumeric());
    plain.match_indices('-').filter_map(move |(hyphen, _)| {
        let start = hyphen.checked_sub(8)?;
        let id = plain.get(start..start + ID_LENGTH)?.parse().ok()?;
        is_letter(start.checked_sub(1))
            .or(is_letter(Some(start + ID_LENGTH)))
            .is_none()
            .then_some((start, id))
    })
}

/// The words of plain text, in lower case. A link, an address or an id is one word. So is each mark that can
/// change what a sentence says: a question mark, a strike-through, or a symbol such as an emoji.
pub fn words(plain: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for chunk in plain.to_lowercase().split(|c: char| c.is_whitespace() || "<>()[]\"".contains(c)) {
        // What `redact` leaves of one of our addresses counts as the mark that it leaves of a name.
        if chunk
            .split_once('@')
            .is_some_and(|(local, _)| !local.is_empty() && local.chars().all(|c| c == '█'))
        {
            words.push("█".to_owned());
            continue;
        }
        if is_link(chunk) || chunk.contains('@') {
            let whole = chunk.trim_matches(|c: char| ".,;:!*`'/".contains(c)).replace("mailto:", "");
            // Mail clients repeat an address or a link beside itself.
            words.extend((words.last() != Some(&whole)).then_some(whole));
            continue;
        }
        let mut done = 0;
        for (start, id) in ids_in(chunk) {
            push_plain_words(&mut words, chunk.get(done..start).unwrap_or_default());
            words.push(id.to_string());
            done = start + ID_LENGTH;
        }
        push_plain_words(&mut words, &chunk[done..]);
    }
    words
}

fn push_plain_words(words: &mut Vec<String>, text: &str) {
    let pieces = text.split(|c: char| !c.is_alphanumeric() && c != '\'').map(|word| word.trim_matches('\''));
    words.extend(pieces.filter(|word| !word.is_empty()).map(str::to_owned));
    words.extend(text.chars().filter(|c| is_mark(*c)).map(String::from));
}

fn is_mark(c: char) -> bool {
    !c.is_alphanumeric() && (!c.is_ascii() || "?~".contains(c))
}

/// About how many [`words`] the text has, found without making them.
pub fn count(text: &str) -> usize {
    let plain = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    plain.count() + text.matches(is_mark).count()
}

pub fn is_link(word: &str) -> bool {
    word.contains("://") || word.starts_with("www.")
}

pub fn without_links(text: &str) -> String {
    text.split_whitespace().filter(|word| !is_link(word)).collect::<Vec<_>>().join(" ")
}

/// Whether the word is one of `a|b|c`.
pub fn is_in(word: &str, choices: &str) -> bool {
    choices.split('|').any(|choice| choice == word)
}
