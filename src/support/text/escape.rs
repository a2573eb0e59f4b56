//! Keeps text from a mail from steering a terminal or reordering a line.

/// Shows control, bidi and invisible characters as `\u{…}`. Line feeds and tabs stay.
pub fn escape(text: &str) -> String {
    escape_all_but(&text.replace("\r\n", "\n"), &['\n', '\t'])
}

/// As [`escape`], but the result cannot start a new line either.
pub fn one_line(text: &str) -> String {
    escape_all_but(text, &[])
}

/// Rewrites the same characters in a JSON text as JSON's own escapes, which changes no value.
pub fn escape_json(json: &str) -> String {
    if is_plain(json) {
        return json.to_owned();
    }
    let mut shown = String::with_capacity(json.len());
    for c in json.chars() {
        if is_unseen(c) && c != '\n' {
            shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(c);
        }
    }
    shown
}

fn escape_all_but(text: &str, kept: &[char]) -> String {
    if is_plain(text) {
        return text.to_owned();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unseen(c) && !kept.contains(&c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Nearly every line is printable ASCII. With no early exit, many bytes are checked at once.
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
}

fn is_unseen(c: char) -> bool {
    c.is_control()
        || matches!(c,
            '\u{061c}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}'
            | '\u{fffe}'..='\u{ffff}'
            | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_bidi_marks_become_visible() {
        assert_eq!(escape("é\x1b[2J\u{202e}\r\nx\r"), "é\\u{1b}[2J\\u{202e}\nx\\r");
        assert_eq!(one_line("a\nPASS"), "a\\nPASS");
    }
}
