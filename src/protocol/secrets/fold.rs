//! Reduces text to ASCII, so that one small pattern matches however the text was typed or pasted.

use std::{borrow::Cow, ops::Deref, sync::OnceLock};

use regex::{Regex, RegexBuilder};
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::support::text::is_invisible;

/// A regular expression over folded text, compiled when first used. It ignores case, and its own white space.
pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let mut builder = RegexBuilder::new(self.source);
            builder.unicode(false).case_insensitive(true).ignore_whitespace(true);
            builder.build().expect("the patterns are constants, and tested")
        })
    }
}

/// Drops accents and invisible characters, and straightens dashes and quotes. Other scripts become `?`.
pub fn fold(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let ascii = |c: char| match c {
        _ if c.is_ascii() => Some(c),
        _ if is_invisible(c) || is_combining_mark(c) => None,
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        '‘' | '’' => Some('\''),
        '“' | '”' | '„' | '«' | '»' => Some('"'),
        '→' | '⇒' => Some('='),
        '•' | '●' => Some('*'),
        '\u{85}' | '\u{2028}' | '\u{2029}' => Some('\n'),
        _ => Some('?'),
    };
    text.nfkd().filter_map(ascii).collect()
}

/// The links in `text` that have escapes such as `%3D`, with those undone. `None` if there are none.
pub fn unescaped_links(text: &str) -> Option<String> {
    let is_link = |word: &&str| word.contains("://") || word.contains("mailto:");
    let escaped = text.split_whitespace().filter(|word| word.contains(['%', '+'])).filter(is_link);
    let mut plain = String::new();
    for (name, value) in escaped.flat_map(|separator| url::form_urlencoded::parse(separator.as_bytes())) {
        plain.extend([&name, "=", &value, "\n"]);
    }
    (!plain.is_empty()).then_some(plain)
}

/// The last few words of folded text before `offset`, which is where a label would stand.
pub fn before(folded: &str, offset: usize) -> &str {
    folded.get(offset.saturating_sub(40)..offset).unwrap_or_default()
}

/// The next few words of folded text from `offset`.
pub fn after(folded: &str, offset: usize) -> &str {
    folded.get(offset..folded.len().min(offset + 100)).unwrap_or_default()
}

/// Whether `value` only stands in for a secret, or says where one is kept.
pub fn is_stand_in(value: &str) -> bool {
    static STAND_IN: Pattern = Pattern::new(
        r"^(?: [<\[{(/~] | \$[{(] | (?-i: \$[A-Z_]+$ | %[A-Z_]+% | [A-Z]+(?:_[A-Z]+)+$ )
             | [a-z][a-z0-9+]*:// | [\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+$
             | (?:your|my)[_-](?:api|pass|token|secret|key) | (?:process\.env|os\.environ|os\.getenv|env|secrets)[.\[(]
             | [[:punct:]x]*$ )
          | \*{3} | \.{3} | redacted | \.(?:pdf|docx?|xlsx?|csv|txt|md|json|pem|env)$",
    );
    STAND_IN.is_match(value)
}
