//! Parses HTML as a browser does, but gives up before hostile markup makes that slow.

use html5ever::{ParseOpts, tendril::TendrilSink};
use scraper::{Html, HtmlTreeSink};

use super::Cost;
use crate::reading::mail::limits::{self, TooComplex};

/// The limits are checked after each piece of this size.
const PIECE_BYTES: usize = 2 << 10;

/// The HTML without the payloads of its `data:` images, which can be most of a large mail.
pub fn without_embedded_data(html: &str) -> String {
    let mut pieces = html.split(";base64,");
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let tail = kept.get(kept.ceil_char_boundary(kept.len().saturating_sub(60))..).unwrap_or_default();
        let in_url = ["\"data:", "'data:", "(data:", "=data:"].iter().any(|start| tail.contains(start));
        let payload = |c: char| in_url && (c.is_ascii_alphanumeric() || "+/=\n".contains(c));
        kept.extend([";base64,", piece.trim_start_matches(payload)]);
    }
    kept
}

pub fn document(html: &str, cost: &mut Cost) -> Result<Html, TooComplex> {
    TooComplex::HtmlAttributes.if_over(most_attributes(html), limits::HTML_ATTRIBUTES)?;
    let mut parser = html5ever::parse_document(HtmlTreeSink::new(Html::new_document()), ParseOpts::default());
    let (mut rest, mut tags, mut nodes) = (html, 0, 0);
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE_BYTES));
        parser.process(piece.into());
        rest = after;
        let document = parser.tokenizer.sink.sink.0.borrow();
        let added = document.tree.nodes().len() - nodes;
        nodes += added;
        // End tags make no node, but each costs a search of the open elements.
        tags += piece.matches('<').count();
        let depths = document.tree.nodes().rev().take(added).step_by(8).map(|node| node.ancestors().count());
        TooComplex::HtmlDepth.if_over(depths.max().unwrap_or(0), limits::HTML_DEPTH)?;
        TooComplex::HtmlNodes.if_over(cost.nodes + nodes.max(tags), limits::HTML_NODES)?;
    }
    cost.nodes += nodes.max(tags);
    Ok(parser.finish())
}

/// At least as many attributes as any one tag has. The parser's time is quadratic in that number.
///
/// Every `<` before a letter is followed as a possible tag, even inside another, so a comment cannot
/// throw the count off. Possible tags in one state behave alike, so only the largest count is kept.
fn most_attributes(html: &str) -> usize {
    let (mut bare, mut in_double, mut in_single): (Option<usize>, Option<usize>, Option<usize>) =
        (None, None, None);
    let (mut most, mut previous, mut after_equals) = (0, b' ', false);
    for byte in html.bytes() {
        let separates = |byte: u8| byte.is_ascii_whitespace() || matches!(byte, b'/' | b'"' | b'\'');
        match byte {
            b'"' | b'\'' => {
                let quoted = if byte == b'"' { &mut in_double } else { &mut in_single };
                let opening = if after_equals { bare.take() } else { None };
                bare = bare.max(std::mem::replace(quoted, opening));
            }
            b'>' => bare = None,
            _ if previous == b'<' && (byte.is_ascii_alphabetic() || byte == b'/') => bare = bare.or(Some(0)),
            _ if separates(previous) && !separates(byte) => bare = bare.map(|count| count + 1),
            _ => {}
        }
        most = most.max(bare.unwrap_or(0));
        after_equals = byte == b'=' || after_equals && byte.is_ascii_whitespace();
        previous = byte;
    }
    most
}
