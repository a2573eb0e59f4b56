//! Splits plain text into words, ids and punctuation.

use std::ops::Range;

use super::typeset::{DASH, leading_id};
use crate::protocol::EventId;

/// A word or a punctuation mark. Markdown and decoration yield no token.
#[derive(Clone, Debug)]
pub struct Token {
    /// In lower case, with contractions spelt out; or `<id>`, `<address>`, `<link>`, or a mark.
    pub word: String,
    pub id: Option<EventId>,
    /// Where it stands in the plain text.
    pub span: Range<usize>,
    /// Line breaks before it: 1 for a new line, 2 for a new paragraph.
    pub breaks: usize,
    pub case: Case,
    /// Whether it is between quotation marks, or is one.
    pub quoted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    Capitals,
    /// Such as `AmberFalcon`.
    Joined,
    Other,
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        self.word == word
    }

    pub fn is_mark(&self) -> bool {
        self.word.len() == 1 && !self.word.starts_with(char::is_alphanumeric)
    }

    pub fn is_capitals(&self) -> bool {
        self.case == Case::Capitals
    }
}

pub fn tokens(plain: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let (mut at, mut breaks, mut run_of_breaks) = (0, 0, 0);
    while let Some((before, rest)) = plain.split_at_checked(at)
        && let Some(first) = rest.chars().next()
    {
        if first.is_whitespace() {
            run_of_breaks += usize::from(first == '\n');
            breaks = breaks.max(run_of_breaks);
            at += first.len_utf8();
            continue;
        }
        run_of_breaks = 0;
        let id = leading_id(rest).filter(|(_, length)| !has_suffix(rest, *length));
        let (words, length) = match id {
            Some((_, length)) => ("<id>".to_owned(), length),
            None if first.is_alphanumeric() => word(rest),
            None => mark(before, first, rest),
        };
        let case = if id.is_some() { Case::Other } else { case(rest.get(..length).unwrap_or_default()) };
        for word in words.split_whitespace() {
            let (span, breaks) = (at..at + length, std::mem::take(&mut breaks));
            let id = id.map(|(id, _)| id);
            tokens.push(Token { word: word.to_owned(), id, span, breaks, case, quoted: false });
        }
        at += length;
    }
    tokens.chunk_by_mut(|_, next| next.breaks < 2).for_each(mark_quotations);
    tokens
}

/// `<id>-2` names something else than `<id>`.
fn has_suffix(text: &str, length: usize) -> bool {
    matches!(text.as_bytes().get(length..), Some([b'-', b'0'..=b'9' | b'a'..=b'f', ..]))
}

fn case(word: &str) -> Case {
    match word.chars().next() {
        Some(first) if first.is_lowercase() => Case::Lower,
        Some(first) if first.is_uppercase() && !word.contains(char::is_lowercase) => Case::Capitals,
        Some(_) if word.chars().skip(3).any(char::is_uppercase) && word.chars().all(char::is_alphabetic) => {
            Case::Joined
        }
        _ => Case::Other,
    }
}

/// The word that `text` starts with, and its length there.
fn word(text: &str) -> (String, usize) {
    let to_the_end = || {
        let chunk = text.split(|c: char| c.is_whitespace() || "<>\"`".contains(c)).next().unwrap_or(text);
        chunk.trim_end_matches(|c: char| !c.is_alphanumeric()).len()
    };
    if ["http://", "https://", "www."].iter().any(|start| text.starts_with(start)) {
        return ("<link>".to_owned(), to_the_end());
    }
    if let Some(mark) = ["P.S.", "p.s.", "P.S"].iter().find(|mark| text.starts_with(**mark)) {
        return ("ps".to_owned(), mark.len());
    }
    let in_local_part = |byte: &u8| byte.is_ascii_alphanumeric() || b".+-_".contains(byte);
    if text.starts_with("mailto:") || text.bytes().take(65).find(|byte| !in_local_part(byte)) == Some(b'@') {
        return ("<address>".to_owned(), to_the_end());
    }
    let letters = |text: &str| text.find(|c: char| !c.is_alphanumeric()).unwrap_or(text.len());
    let (stem, rest) = text.split_at(letters(text));
    let ending = rest.strip_prefix('\'').and_then(|rest| rest.get(..letters(rest))).unwrap_or_default();
    let length = stem.len() + if ending.is_empty() { 0 } else { 1 + ending.len() };
    (spelt_out(&stem.to_lowercase(), &ending.to_lowercase()), length)
}

fn spelt_out(stem: &str, ending: &str) -> String {
    match (stem, ending) {
        ("cannot" | "cant", "") | ("can", "t") => "can not".to_owned(),
        ("wont", "") | ("won" | "shan", "t") => "will not".to_owned(),
        ("didnt" | "dont" | "havent", "") => format!("{} not", stem.trim_end_matches("nt")),
        (_, "t") => format!("{} not", stem.strip_suffix('n').unwrap_or(stem)),
        (_, "ll") => format!("{stem} will"),
        (_, "ve") => format!("{stem} have"),
        (_, "re") => format!("{stem} are"),
        (_, "m") => format!("{stem} am"),
        (_, "d") if stem != "ack" && stem != "cc" => format!("{stem} would"),
        ("it" | "that" | "here" | "there" | "what" | "where" | "he" | "everything", "s") => {
            format!("{stem} is")
        }
        (_, "" | "s") => stem.to_owned(),
        _ => format!("{stem}{ending}"),
    }
}

/// The punctuation that `text` starts with, which is empty for decoration, and its length there.
fn mark(before: &str, first: char, text: &str) -> (String, usize) {
    let after = text.get(first.len_utf8()..).unwrap_or_default();
    let follows_word = before.ends_with(char::is_alphanumeric);
    let joins = |next: fn(char) -> bool| follows_word && after.starts_with(next);
    let mark = match first {
        '.' if text.starts_with("...") => return ("-".to_owned(), 3),
        '`' if text.starts_with("```") => return (String::new(), fence_length(text)),
        '.' if joins(|c| c.is_lowercase() || c.is_numeric()) => "",
        '.' if ["e.g", "i.e", " vs", "Mr", "Mrs", "Ms", "Dr"].iter().any(|short| before.ends_with(short)) => {
            ""
        }
        '-' if joins(char::is_alphanumeric) => "",
        ':' | ',' if joins(char::is_numeric) && before.ends_with(char::is_numeric) && !after.is_empty() => "",
        '-' | DASH | '•' | '·' | '→' => "-",
        '*' if after.starts_with(' ') && (before.is_empty() || before.ends_with(['\n', ' '])) => "-",
        '[' if text.starts_with("[ ]") => return ("not".to_owned(), 3),
        '[' | '{' => "(",
        ']' | '}' => ")",
        '=' => ":",
        '❌' | '✗' | '✘' | '☐' | '🚫' | '⛔' | '≠' => "not",
        // A right-to-left override shows what follows it backwards.
        '\u{202e}' => "not",
        '⏳' | '⌛' => "pending",
        // An opening single quote is told from a closing one here, where its neighbours are known.
        '\'' if !follows_word && after.starts_with(char::is_alphanumeric) => "`",
        '.' | '!' | '?' | ',' | ';' | ':' | '(' | ')' | '|' | '"' | '\'' => return (first.to_string(), 1),
        _ => "",
    };
    (mark.to_owned(), first.len_utf8())
}

/// A code fence, with the name of its language if it has one.
fn fence_length(text: &str) -> usize {
    let named = ["```text\n", "```json\n", "```plaintext\n", "```txt\n", "```yaml\n", "```markdown\n"];
    named.iter().find(|fence| text.starts_with(**fence)).map_or(3, |fence| fence.len() - 1)
}

/// Marks what a paragraph has between quotation marks. One that is never closed runs to the end.
fn mark_quotations(paragraph: &mut [Token]) {
    let last_single = paragraph.iter().rposition(|token| token.is("'"));
    let mut closer = None;
    for (index, token) in paragraph.iter_mut().enumerate() {
        token.quoted = closer.is_some();
        match closer {
            Some(mark) if token.is(mark) => closer = None,
            None if token.is("\"") => closer = Some("\""),
            None if token.is("`") && last_single > Some(index) => closer = Some("'"),
            _ => {}
        }
        token.quoted |= closer.is_some();
        if token.is("`") || token.is("'") {
            token.word = "\"".to_owned();
        }
    }
}
