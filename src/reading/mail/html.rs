//! HTML as text. `html2text` renders what a reader sees, and whatever else the source says is kept beside that.

use std::{collections::HashSet, sync::LazyLock};

use html2text::render::{RichAnnotation, TaggedLine};
use mail_parser::decoders::html::html_to_text;
use regex::Regex;

use super::limits::{self, TooComplex};
use crate::reading::words::is_in;

/// No real line is this long, so none is wrapped.
const WIDTH: usize = 1 << 20;
/// The renderer adds a few characters of its own between texts, such as the number of a list item.
const SLACK: usize = 40;
/// These elements need no closing tag, so they say nothing about the depth.
const UNCLOSED: &str = "p|li|dd|dt|td|th|tr|br|hr|img|meta|link|input|col|wbr|option|area|base|source";

fn pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A comment, a style sheet, a tag with its name and attributes, or text.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?s)<!(?:--|\[CDATA\[)(?<comment>.*?)(?:-->|\]\]>|$)|<(?i-u:style)[^>]*>(?<css>.*?)</(?i-u:style)>|<[!?][^>]*>|<(?<close>/?)(?<name>[a-zA-Z][-:a-zA-Z0-9]*)(?<attributes>(?:"[^"]*"|'[^']*'|[^>])*)>|(?<text>.[^<]*)"#,
    )
});
/// An attribute that holds words for people, or a comment in a style sheet.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?s)\s(?i-u:alt|title|aria-label|value|label|placeholder|srcdoc)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))|/\*(.*?)\*/"#,
    )
});
/// A link's target, or the type of an image that is embedded in the page.
static TARGET: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?i)<a\s[^>]*?href\s*=\s*["']?([a-z]+:[^"'\s>]+)|\ssrc\s*=\s*["']?(data:[a-z/+]*)"#)
});
/// A number with which `html2text` would overflow, or fill the memory with cells.
static HUGE_NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?i)(start|span)\s*=[\s"'+-]*(\d{4}|&#)"#));
/// Ways to hide text that `html2text` does not know. Size and colour count only where text follows at once,
/// since layouts set them on containers and undo them inside.
static HIDING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)(visibility:\s*hidden|mso-hide:\s*all|opacity:\s*0|text-decoration(?:-line)?:\s*line-through)\s*([;"'}!])|(["';\s])(?:font-size:\s*[01](?:px|pt)?|color:\s*(?:white|transparent|#fff|#ffffff))\s*([;"'][^<>]*>\s*[^<\s])"#,
    )
});

pub struct Page {
    pub shown: String,
    pub hidden: String,
}

pub fn render(source: &str) -> Result<Page, TooComplex> {
    let texts = texts_of(source)?;
    let source = HIDING.replace_all(source, "${3}display:none${2}${4}");
    let config = html2text::config::rich().use_doc_css().raw_mode(true).unicode_strikeout(false);
    let lines =
        (config.allow_width_overflow().add_agent_css("[hidden], template, strike { display: none; }"))
            .and_then(|config| config.lines_from_read(source.as_bytes(), WIDTH))
            .map_err(|_| TooComplex::Html)?;

    let strings = lines.iter().flat_map(TaggedLine::tagged_strings);
    let visible: String = strings.map(|string| letters(&string.s)).collect();
    let (mut rest, mut hidden) = (visible.as_str(), String::new());
    for text in texts {
        let wanted = letters(&text);
        match rest[..rest.ceil_char_boundary(wanted.len() + SLACK)].find(&wanted) {
            Some(at) if !wanted.is_empty() => rest = &rest[at + wanted.len()..],
            _ if wanted.is_empty() => {
                hidden.extend((text == "\n" && !hidden.ends_with('\n')).then_some('\n'))
            }
            _ => hidden.push_str(&text),
        }
    }
    let shown = lines.iter().map(line_of).collect::<Vec<_>>().join("\n");
    // The renderer leaves out a link that has no text, such as one around an image.
    let links: HashSet<_> = shown.split(|c: char| c.is_whitespace() || "<>".contains(c)).collect();
    for found in TARGET.captures_iter(&source) {
        let target = html_to_text(found.extract::<1>().1[0]);
        if !links.contains(target.as_str()) && !shown.contains(target.trim_start_matches("mailto:")) {
            hidden += &format!("\n{target}");
        }
    }
    let hidden: Vec<_> = hidden.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    Ok(Page { shown, hidden: hidden.join("\n") })
}

/// Every text of the source in order, with a line feed for each tag that may end a line.
fn texts_of(source: &str) -> Result<Vec<String>, TooComplex> {
    let (mut texts, mut depth) = (Vec::new(), 0_usize);
    for (count, token) in TOKEN.captures_iter(source).enumerate() {
        let part = |name| token.name(name).map_or("", |found| found.as_str());
        let name = part("name").to_ascii_lowercase();
        if !name.is_empty() && !is_in(&name, UNCLOSED) {
            depth = if part("close").is_empty() { depth + 1 } else { depth.saturating_sub(1) };
        }
        TooComplex::HtmlDepth.if_over(depth, limits::HTML_DEPTH)?;
        TooComplex::HtmlNodes.if_over(count, limits::HTML_NODES)?;
        TooComplex::HtmlAttributes
            .if_over(part("attributes").matches([' ', '\n']).count(), limits::HTML_ATTRIBUTES)?;

        if HUGE_NUMBER.is_match(part("attributes")) && is_in(&name, "ol|td|th") {
            return Err(TooComplex::Html);
        }

        let labels = [part("attributes"), part("css")].into_iter().flat_map(|text| LABEL.captures_iter(text));
        let labels =
            labels.filter_map(|label| label.iter().skip(1).flatten().next().map(|found| found.as_str()));
        // Words that were typed between angle brackets look like a tag whose attributes have no values.
        let is_typed = !part("attributes").contains('=') && part("attributes").split_whitespace().count() > 1;
        let typed = is_typed.then(|| token[0].trim_matches(['<', '>']));
        texts.extend(
            labels.chain([part("comment")]).chain(typed).map(|label| format!("\n{}\n", html_to_text(label))),
        );
        texts.push(match part("text") {
            "" if is_in(&name, "b|i|u|a|em|strong|span|code|font") => continue,
            "" => "\n".to_owned(),
            text => format!(" {} ", html_to_text(&text.replace('<', "&lt;")).replace('\n', " ").trim()),
        });
    }
    Ok(texts)
}

/// A link is followed by its target, and struck-out text stands between tildes.
fn line_of(line: &TaggedLine<Vec<RichAnnotation>>) -> String {
    let link_of = |tags: &[RichAnnotation]| {
        tags.iter().find_map(|tag| if let RichAnnotation::Link(url) = tag { Some(url.clone()) } else { None })
    };
    let strings: Vec<_> = line.tagged_strings().collect();
    let mut shown = String::new();
    for run in strings.chunk_by(|a, b| link_of(&a.tag) == link_of(&b.tag)) {
        let start = shown.len();
        for string in run {
            match &string.tag {
                tags if tags.contains(&RichAnnotation::Strikeout) => shown += &format!("~~{}~~", string.s),
                tags if tags.iter().any(|tag| matches!(tag, RichAnnotation::Image(_))) => {
                    shown += &format!(" [image: {}] ", string.s);
                }
                _ => shown += &string.s,
            }
        }
        let link = run.first().and_then(|string| link_of(&string.tag));
        if let Some(url) = link.filter(|url| url.trim_start_matches("mailto:") != shown[start..].trim()) {
            shown += &format!(" <{url}>");
        }
    }
    shown.trim_end().to_owned()
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric() || !(c.is_ascii() || c.is_whitespace())).collect()
}
