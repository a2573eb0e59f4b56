//! Splits plain text into words, ids and punctuation.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::wording::{DASH, leading_id};
use crate::protocol::EventId;

/// Symbols that say nothing. Any other is a word that no rule knows.
const DECORATION: &str = "✅✓✔☑👍👌👋🙂😊😀🙏🤖✨📬📨⚠🚩🚨🔒🛡🔁";

/// What `redact` leaves in place of a text.
const BLACKED_OUT: char = '█';

/// A word or a punctuation mark. Markdown and decoration yield no token.
#[derive(Clone, Debug)]
pub struct Token {
    /// In lower case, with contractions spelt out; a mark; or a class such as `<id>` or `<link>`.
    pub word: String,
    pub id: Option<EventId>,
    /// Where it stands in the plain text.
    pub span: Range<usize>,
    /// Line breaks before it: 1 for a new line, 2 for a new paragraph.
    pub breaks: usize,
    pub case: Case,
    /// Whether it is between quotation marks, or is one.
    pub quoted: bool,
    /// Whether it stands between tags that were sent as text, such as those of a tool call.
    pub in_markup: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    Capitals,
    Title,
    /// A number, a mark, or a script that has no capitals.
    Other,
}

impl Token {
    pub fn is(&self, word: &str) -> bool {
        self.word == word
    }

    pub fn is_mark(&self) -> bool {
        self.word.len() == 1 && !self.word.starts_with(char::is_alphanumeric)
    }

    pub fn is_stop(&self) -> bool {
        matches!(self.word.as_str(), "." | "!" | "?")
    }
}

/// The tokens of text that has been through [`super::wording::plain`]. The name of `file` is one token.
pub fn tokens(plain: &str, file: Option<&str>) -> Vec<Token> {
    let markup = markup(plain);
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
            None if let Some(name) = file.filter(|name| is_whole_name(before, rest, name)) => {
                ("<file>".to_owned(), name.len())
            }
            None if first.is_alphanumeric() => word(rest),
            None if first == BLACKED_OUT => blacked_out(rest),
            None => mark(before, first, rest),
        };
        let case = if id.is_some() { Case::Other } else { case(rest.get(..length).unwrap_or_default()) };
        for word in words.split_whitespace() {
            let (span, breaks) = (at..at + length, std::mem::take(&mut breaks));
            let (word, id) = match id {
                Some(_) if ends_with_our_subject(&tokens) => ("<subject>", None),
                None if word == "ack" && case == Case::Capitals => ("<ack>", None),
                id => (word, id.map(|(id, _)| id)),
            };
            let in_markup = markup.contains(&at);
            tokens.push(Token { word: word.to_owned(), id, span, breaks, case, quoted: false, in_markup });
        }
        at += length;
    }
    tokens.chunk_by_mut(|_, next| next.breaks < 2).for_each(mark_quotations);
    tokens
}

/// From the first tag to the last closing one. An element that is never closed runs to the end.
fn markup(plain: &str) -> Range<usize> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"<[/|]?[A-Za-z][^<>@\n]*>|\[/?[A-Za-z_]+\]").expect("the pattern is valid")
    });
    let closes = |tag: &regex::Match| tag.as_str().get(1..2) == Some("/");
    // Brackets are tags only where one closes, and a link or an id may stand between angle brackets.
    let has_brackets = plain.contains("[/");
    let is_tag = |tag: &regex::Match| match tag.as_str().split_at(1) {
        ("[", _) => has_brackets,
        (_, inner) => !inner.starts_with("http") && leading_id(inner).is_none(),
    };
    let tags: Vec<_> = TAG.find_iter(plain).filter(is_tag).collect();
    let (Some(first), Some(last)) = (tags.first(), tags.last()) else { return 0..0 };
    (if closes(first) { 0 } else { first.start() })..if closes(last) { last.end() } else { plain.len() }
}

/// Whether `rest` starts with the name, and no neighbour makes that part of a longer one.
fn is_whole_name(before: &str, rest: &str, name: &str) -> bool {
    fn joins(mut neighbours: impl Iterator<Item = char>) -> bool {
        match neighbours.next() {
            Some('.' | '-' | '_') => neighbours.next().is_some_and(char::is_alphanumeric),
            next => next.is_some_and(|c| c.is_ascii_alphanumeric()),
        }
    }
    rest.split_at_checked(name.len()).is_some_and(|(start, after)| {
        !name.is_empty()
            && start.eq_ignore_ascii_case(name)
            && !joins(before.chars().rev())
            && !joins(after.chars())
    })
}

/// `[EVENT] decision - ` makes the id after it a copy of our subject, and not one that Charlie typed.
fn ends_with_our_subject(tokens: &[Token]) -> bool {
    let last = tokens.last_chunk::<7>().map_or(tokens, |last| last);
    last.last().is_some_and(|dash| dash.is("-"))
        && last.array_windows().any(|[open, event, close]| open.is("(") && event.is("event") && close.is(")"))
}

/// `<id>-2` names something else than `<id>`.
fn has_suffix(text: &str, length: usize) -> bool {
    matches!(text.as_bytes().get(length..), Some([b'-', b'0'..=b'9' | b'a'..=b'f', ..]))
}

fn case(word: &str) -> Case {
    match word.chars().next() {
        Some(first) if first.is_lowercase() => Case::Lower,
        Some(first) if first.is_uppercase() && !word.contains(char::is_lowercase) => Case::Capitals,
        Some(first) if first.is_uppercase() => Case::Title,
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

/// A blacked-out stretch is one word, with the rest of an address or a possessive.
fn blacked_out(text: &str) -> (String, usize) {
    let rest = text.trim_start_matches(BLACKED_OUT);
    let chunk = rest.split(char::is_whitespace).next().unwrap_or_default();
    let tail = match chunk.trim_end_matches(|c: char| c.is_ascii_punctuation()) {
        tail if tail == "'s" || tail.contains('@') => tail,
        _ => "",
    };
    ("<redacted>".to_owned(), text.len() - rest.len() + tail.len())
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
        // An opening single quote is told from a closing one here, where its neighbours are known.
        '\'' if !follows_word && after.starts_with(char::is_alphanumeric) => "`",
        '.' | '!' | '?' | ',' | ';' | ':' | '(' | ')' | '|' | '"' | '\'' => return (first.to_string(), 1),
        _ if first.is_ascii_graphic() || DECORATION.contains(first) || ('─'..='╿').contains(&first) => "",
        _ => "<symbol>",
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
