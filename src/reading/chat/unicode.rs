//! Sees through the invisible marks, odd spaces and local digits that phones write.

use crate::support::text::is_invisible;

/// The zero of each script's digits: Arabic, Persian, those of South and Southeast Asia, full width.
const ZEROS: [u32; 17] = [
    0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0, 0xf20, 0x1040,
    0x17e0, 0xff10,
];

/// Takes white space and invisible marks off both ends.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// The plain character that `c` stands for, or none if it is invisible.
pub fn plain(c: char) -> Option<char> {
    match c {
        _ if c.is_whitespace() => Some(' '),
        _ if c.is_ascii() => Some(c),
        _ if is_invisible(c) => None,
        '،' | '，' => Some(','),
        '：' => Some(':'),
        '\u{2010}'..='\u{2014}' => Some('-'),
        _ => ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10)).or(Some(c)),
    }
}

/// The start of a line in plain characters: enough for any stamp, however long the line is.
pub struct Head<'a> {
    pub plain: String,
    line: &'a str,
}

impl<'a> Head<'a> {
    pub fn of(line: &'a str) -> Self {
        Self { plain: line.chars().filter_map(plain).take(100).collect(), line }
    }

    /// The rest of the line as it was written, after `prefix` of the plain text.
    pub fn after(&self, prefix: &str) -> &'a str {
        let mut rest = self.line.chars();
        rest.by_ref().filter_map(plain).take(prefix.chars().count()).for_each(drop);
        rest.as_str()
    }
}
