//! Keeps text as text in each format: it can open no tag, link, heading, table cell or line of its own.

use crate::support::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Markdown,
    Html,
    Plain,
}

impl Format {
    pub fn of_file(name: &str) -> Self {
        match name.rsplit('.').next() {
            Some("md") => Self::Markdown,
            Some("html") => Self::Html,
            _ => Self::Plain,
        }
    }

    /// Any text, as part of one line.
    pub fn inline(self, text: &str) -> String {
        self.inert(&text::one_line(text))
    }

    /// As [`Self::inline`], but what stands between backticks is set as code.
    pub fn sentence(self, text: &str) -> String {
        let line = text::one_line(text);
        let is_paired = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
        if !is_paired {
            return self.inert(&line);
        }
        let set = |(index, piece): (usize, &str)| match self {
            _ if index.is_multiple_of(2) => self.inert(piece),
            Self::Html => format!("<code>{}</code>", html(piece)),
            // A table ends its cell at a bar even inside code.
            Self::Markdown if piece.contains('|') => markdown(piece),
            Self::Markdown | Self::Plain => format!("`{piece}`"),
        };
        line.split('`').enumerate().map(set).collect()
    }

    /// Untrusted text with its line breaks. Outside HTML, a bar marks every line of it.
    pub fn passage(self, text: &str) -> String {
        let shown = text::escape(text.trim_end_matches(['\r', '\n']));
        match self {
            Self::Html => html(&shown),
            Self::Markdown | Self::Plain => {
                shown.split('\n').map(|line| format!("| {}", self.inert(line))).collect::<Vec<_>>().join("\n")
            }
        }
    }

    /// Untrusted text as a Markdown code block. The bar keeps any line from closing the fence or making a heading.
    pub fn fenced(text: &str) -> String {
        format!("```text\n{}\n```", Self::Plain.passage(text))
    }

    fn inert(self, text: &str) -> String {
        match self {
            Self::Markdown => markdown(text),
            Self::Html => html(text),
            Self::Plain => text.to_owned(),
        }
    }
}

fn html(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => shown.push_str("&amp;"),
            '<' => shown.push_str("&lt;"),
            '>' => shown.push_str("&gt;"),
            '"' => shown.push_str("&quot;"),
            c => shown.push(c),
        }
    }
    shown
}

/// Markdown is also read raw, so only what could have an effect is escaped.
fn markdown(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for (index, c) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + c.len_utf8()..]);
        let has_effect = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '#' | '~' | '$' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            '-' | '+' | '=' => before.is_empty(),
            // A bare URL becomes a link by itself.
            ':' => after.starts_with("//"),
            '.' => before.as_bytes().last_chunk::<3>().is_some_and(|end| end.eq_ignore_ascii_case(b"www")),
            _ => false,
        };
        match c {
            '&' => shown.push_str("&amp;"),
            '<' => shown.push_str("&lt;"),
            '>' => shown.push_str("&gt;"),
            c if has_effect => shown.extend(['\\', c]),
            c => shown.push(c),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::Format::*;

    #[test]
    fn markdown_loses_its_effect_and_stays_readable() {
        assert_eq!(
            Markdown.inline("- a\n# [b](https://c) | <i> _d_ WWW.e"),
            r"\- a\\n\# \[b\](https\://c) \| &lt;i&gt; \_d\_ WWW\.e"
        );
        let plain = "Test 1: Charlie's event_type (re-run).";
        assert_eq!(Markdown.inline(plain), plain);
    }

    #[test]
    fn only_well_paired_backticks_make_code() {
        assert_eq!(Html.sentence("Say `<id>` & go"), "Say <code>&lt;id&gt;</code> &amp; go");
        assert_eq!(Markdown.sentence("Say `<id>` *now*"), r"Say `<id>` \*now\*");
        assert_eq!(Markdown.sentence("`<b>"), r"\`&lt;b&gt;");
        assert_eq!(Markdown.sentence("``<b>`x`"), r"\`\`&lt;b&gt;\`x\`");
        assert_eq!(Markdown.sentence("`a|b`"), r"a\|b");
    }

    #[test]
    fn every_line_of_a_passage_is_marked() {
        assert_eq!(Plain.passage("a\r\n\nb\rc\u{2028}d\n"), "| a\n| \n| b\\rc\\u{2028}d");
    }
}
