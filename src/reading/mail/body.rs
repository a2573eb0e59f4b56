//! Chooses the parts that a reader is shown, and sorts their text into own words and the rest.

use std::collections::HashSet;

use super::{
    DropReason, Dropped,
    echo::Echoes,
    html,
    limits::{self, TooComplex},
    line::Page,
    mime::Part,
    quotes, signature,
};
use crate::reading::meaning::{receipt, receipt_kinds, wording};

/// An inline image up to this size, as encoded, is taken for a logo.
const LARGEST_LOGO: usize = 128 << 10;
/// A short plain part with one of these only stands in for the HTML.
const IN_A_STUB: &str = "html|browser|view|viewer|display|text|plaintext|formatted|formatting|format|mime|\
    content|body|version|empty";

pub struct Body {
    pub own_text: String,
    pub dropped: Vec<Dropped>,
    pub attachments: usize,
}

/// Which side of each multipart/alternative to read.
#[derive(Clone, Copy, PartialEq)]
pub enum Prefer {
    Plain,
    Html,
}

pub fn read(mail: &Part, sent: &[&str]) -> Result<Body, TooComplex> {
    let echoes = Echoes::new(sent);
    let (html_parts, plain_parts) = (shown_parts(mail, Prefer::Html), shown_parts(mail, Prefer::Plain));
    let mut text_bytes = 0;
    let mut page = sorted(&html_parts, &echoes, &mut text_bytes)?;
    if !html_parts.iter().map(|part| &raw const **part).eq(plain_parts.iter().map(|part| &raw const **part)) {
        let plain = sorted(&plain_parts, &echoes, &mut text_bytes)?;
        if page.is_empty() {
            page = plain;
        } else {
            drop_what_is_disputed(&mut page, &plain.own_text());
        }
    }
    let own_text = page.own_text();
    let attachments = count_attachments(mail, "");
    let mut dropped = page.into_dropped();
    dropped.extend(vec![Dropped { reason: DropReason::Attachment, text: String::new() }; attachments]);
    Ok(Body { own_text, dropped, attachments })
}

/// The text parts that a mail client shows as the body, in order.
pub fn shown_parts<'a>(part: &'a Part<'a>, prefer: Prefer) -> Vec<&'a Part<'a>> {
    let of_children = || part.children.iter().map(|child| shown_parts(child, prefer));
    match part.media_type.as_str() {
        _ if part.is_file() => Vec::new(),
        "text/plain" | "text/html" => vec![part],
        "multipart/alternative" => {
            let is_html = |parts: &Vec<&Part>| parts.iter().any(|part| part.media_type == "text/html");
            let sides = of_children().filter(|parts| !parts.is_empty());
            sides.max_by_key(|parts| is_html(parts) == (prefer == Prefer::Html)).unwrap_or_default()
        }
        "multipart/related" => of_children().find(|parts| !parts.is_empty()).unwrap_or_default(),
        _ => of_children().flatten().collect(),
    }
}

/// The parts as one run of lines, so that a quote which starts in one part goes on in the next.
pub fn render(parts: &[&Part], text_bytes: &mut usize) -> Result<Page, TooComplex> {
    let mut page = Page::default();
    let mut html_cost = html::Cost::default();
    for part in parts {
        let is_html = part.media_type == "text/html";
        let text = if is_html { html::without_embedded_data(&part.text()) } else { part.text() };
        *text_bytes += text.len();
        TooComplex::Text.if_over(*text_bytes, limits::TEXT_BYTES)?;
        page.append(if is_html { html::render(&text, &mut html_cost)? } else { Page::from_plain(&text)? });
        TooComplex::Lines.if_over(page.lines.len(), limits::LINES)?;
    }
    Ok(page)
}

fn sorted(parts: &[&Part], echoes: &Echoes, text_bytes: &mut usize) -> Result<Page, TooComplex> {
    let mut page = render(parts, text_bytes)?;
    quotes::drop_marked(&mut page.lines);
    echoes.drop_from(&mut page);
    quotes::drop_introduced(&mut page.lines, echoes);
    signature::drop_from(&mut page.lines);
    let own_bytes = page.lines.iter().filter(|line| line.is_own()).map(|line| line.text.len()).sum();
    TooComplex::OwnText.if_over(own_bytes, limits::OWN_TEXT_BYTES)?;
    Ok(page)
}

/// The HTML is what Paul is shown. But if the plain text says something else, neither is Charlie's word.
fn drop_what_is_disputed(html: &mut Page, plain: &str) {
    let plain_words = words(plain);
    let points_to_html = plain_words.iter().any(|word| wording::is_in(word, IN_A_STUB));
    let is_stub = points_to_html && plain_words.len() <= 25 && !plain_words.contains("i");
    if plain_words.is_empty() || is_stub && receipt::event_ids(plain).is_empty() {
        return;
    }
    let own = html.own_text();
    let shown = html.lines.iter().map(|line| line.text.as_str());
    let everything =
        shown.chain(html.cut.iter().map(|piece| piece.text.as_str())).collect::<Vec<_>>().join("\n");
    let html_words = words(&everything);
    let tells_another_story = 2 * plain_words.difference(&html_words).count() > plain_words.len();
    let claims_more = !receipt_kinds(&own).is_subset(&receipt_kinds(plain))
        || words(&own).contains("ack") && !plain_words.contains("ack");
    if tells_another_story || claims_more {
        html.lines.iter_mut().for_each(|line| line.drop_as(DropReason::Disputed));
        html.cut.push(Dropped { reason: DropReason::Disputed, text: plain.to_owned() });
        return;
    }
    // A converter adds the odd word, and puts an image's name in brackets.
    let says_more = |line: &&str| !line.starts_with('[') && words(line).difference(&html_words).count() > 1;
    for line in plain.lines().filter(says_more) {
        html.cut_out(DropReason::MaybeHidden, &format!("{line}\n"));
    }
}

fn words(text: &str) -> HashSet<String> {
    let text = wording::plain(text).to_lowercase();
    let chunks = text.split_whitespace().filter(|chunk| !chunk.contains("://"));
    let words = chunks.flat_map(|chunk| chunk.split(|c: char| !c.is_alphanumeric()));
    // Leaving out what has digits keeps the pieces of an id from outvoting the words.
    words.filter(|word| !word.is_empty() && !word.contains(char::is_numeric)).map(str::to_owned).collect()
}

fn count_attachments(part: &Part, parent_type: &str) -> usize {
    let kind = part.media_type.as_str();
    if !part.children.is_empty() {
        return part.children.iter().map(|child| count_attachments(child, kind)).sum();
    }
    let is_text = matches!(kind, "text/plain" | "text/html" | "text/x-amp-html" | "text/watch-html");
    let is_signature = parent_type == "multipart/signed" && kind.ends_with("-signature");
    let is_inline = parent_type == "multipart/related"
        || part
            .header("content-disposition")
            .is_some_and(|value| value.to_ascii_lowercase().starts_with("inline"));
    let is_logo = kind.starts_with("image/")
        && is_inline
        && part.header("content-id").is_some()
        && part.encoded_length() <= LARGEST_LOGO;
    usize::from(!(is_text && !part.is_file() || is_signature || is_logo))
}
