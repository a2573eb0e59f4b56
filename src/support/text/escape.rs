//! Keeps text from a mail from steering a terminal or reordering a line.

use icu_properties::{CodePointSetData, props::DefaultIgnorableCodePoint};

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
    let mut shown = String::with_capacity(json.len());
    for c in json.chars() {
        if needs_escape(c) && c != '\n' {
            shown.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        } else {
            shown.push(c);
        }
    }
    shown
}

fn escape_all_but(text: &str, kept: &[char]) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if needs_escape(c) && !kept.contains(&c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Whether `c` takes no room: Unicode's default ignorable characters, which a regular expression calls `\p{DI}`.
///
/// Among them are soft hyphens, joiners, and the bidi controls, which can reorder the text around them.
pub fn is_invisible(c: char) -> bool {
    !c.is_ascii() && CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

fn needs_escape(c: char) -> bool {
    // These two only choose how an emoji is drawn.
    is_invisible(c) && !matches!(c, '\u{fe0e}' | '\u{fe0f}')
        || c.is_control()
        // Line separators, annotation marks, and the two code points that XML forbids.
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_and_bidi_marks_become_visible() {
        assert_eq!(escape("é\x1b[2J\u{202e}\r\nx\r"), "é\\u{1b}[2J\\u{202e}\nx\\r");
        assert_eq!(one_line("a\nPASS"), "a\\nPASS");
        assert_eq!(escape("a\u{ad}\u{3164}\u{e0041} ✔\u{fe0f}"), "a\\u{ad}\\u{3164}\\u{e0041} ✔\u{fe0f}");
    }
}
