//! HTML as lines of text. Nothing is rendered: there is no layout, and no style sheet is evaluated.
//!
//! [`parse`] builds the tree, [`tag`] sorts each tag's attributes, and one walk over the tree gives the lines.

mod parse;
mod tag;

use ego_tree::iter::Edge;
use scraper::Node;

pub use self::parse::Effort;
use self::{parse::Document, tag::Manner};
use super::limits::TooComplex;

/// A deeper quote gets no more marks than this, so that the text grows no faster than its source.
const DEEPEST_QUOTE: usize = 5;

pub struct Page {
    /// With `>` before each line of a quote, and each link's target after its text.
    pub shown: String,
    pub hidden: String,
    pub markup: String,
}

/// Lines in the making.
#[derive(Default)]
struct Lines {
    text: String,
    /// The line feeds that are due before the next word.
    breaks: usize,
    is_space_due: bool,
    is_bullet_due: bool,
}

pub fn read(source: &str, effort: &mut Effort) -> Result<Page, TooComplex> {
    let Document { tree, mut tags, mut markup } = parse::document(source, effort)?;
    let (mut shown, mut hidden) = (Lines::default(), Lines::default());
    // How the text is set in each open element, and how long the shown text was when that element opened.
    let mut open = vec![(Manner::default(), 0)];
    for edge in tree.root().traverse() {
        let (Edge::Open(node) | Edge::Close(node)) = edge;
        let (outer, start) = open.last().copied().unwrap_or_default();
        match (edge, node.value()) {
            (Edge::Open(_), Node::Text(text)) if outer.is_code => markup.push(text.to_string()),
            (Edge::Open(_), Node::Text(text)) if outer.is_hidden => hidden.write(text, outer),
            (Edge::Open(_), Node::Text(text)) => shown.write(text, outer),
            (Edge::Open(_), Node::Element(element)) => {
                let tag = parse::number_of(element).and_then(|number| tags.get_mut(number));
                let manner = outer.inside(element.name(), tag.as_ref().map(|tag| tag.manner));
                tag.into_iter()
                    .flat_map(|tag| tag.words.drain(..))
                    .for_each(|words| hidden.paragraph(&words));
                if manner.is_hidden && !outer.is_hidden {
                    hidden.breaks = 2;
                }
                (if manner.is_hidden { &mut hidden } else { &mut shown }).open(element.name(), manner);
                open.push((manner, shown.text.len()));
            }
            (Edge::Close(_), Node::Element(element)) => {
                // The parser repeats a link that is left open, so its target is taken only once.
                match parse::number_of(element).and_then(|number| tags.get_mut(number)?.link.take()) {
                    Some(link) if shown.text.len() == start => hidden.paragraph(&link),
                    Some(link) if !shown.text.ends_with(link.trim_start_matches("mailto:")) => {
                        shown.write(&format!(" <{link}>"), outer);
                    }
                    _ => {}
                }
                (if outer.is_hidden { &mut hidden } else { &mut shown }).close(element.name(), outer);
                open.pop();
            }
            _ => {}
        }
    }
    // The parser drops a tag that is out of place, but not its words.
    for words in tags.into_iter().flat_map(|tag| tag.words.into_iter().chain(tag.link)) {
        hidden.paragraph(&words);
    }
    let markup: Vec<_> = markup.iter().flat_map(|text| text.lines()).map(str::trim).collect();
    let mut seen = std::collections::HashSet::new();
    let markup: Vec<_> = markup.into_iter().filter(|line| !line.is_empty() && seen.insert(*line)).collect();
    Ok(Page { shown: shown.text, hidden: hidden.text, markup: markup.join("\n") })
}

impl Lines {
    fn open(&mut self, element: &str, manner: Manner) {
        self.is_bullet_due |= element == "li";
        match element {
            "br" => self.breaks = 2.min(self.breaks + 1),
            _ => self.mark_edge(element, manner),
        }
    }

    fn close(&mut self, element: &str, manner: Manner) {
        self.is_bullet_due &= element != "li";
        self.mark_edge(element, manner);
    }

    fn mark_edge(&mut self, element: &str, manner: Manner) {
        match element {
            "q" => self.write("\"", manner),
            _ if tag::is_block(element) => self.breaks = 2,
            _ => {}
        }
    }

    fn paragraph(&mut self, text: &str) {
        self.breaks = 2;
        self.write(text, Manner::default());
        self.breaks = 2;
    }

    fn write(&mut self, text: &str, manner: Manner) {
        let is_struck = manner.is_struck && !text.trim().is_empty();
        let struck = is_struck.then(|| format!(" ~~{}~~ ", text.trim()));
        for c in struck.as_deref().unwrap_or(text).chars() {
            match c {
                '\n' if manner.is_preformatted => self.breaks = 2.min(self.breaks + 1),
                _ if c.is_ascii_whitespace() => self.is_space_due = true,
                _ => {
                    self.start_word(manner);
                    self.text.push(c);
                }
            }
        }
    }

    fn start_word(&mut self, manner: Manner) {
        if self.breaks > 0 || self.text.is_empty() {
            self.text += &"\n".repeat(if self.text.is_empty() { 0 } else { self.breaks });
            self.text += &"> ".repeat(manner.quotes.min(DEEPEST_QUOTE));
            self.text += if self.is_bullet_due { "- " } else { "" };
        } else if self.is_space_due {
            self.text.push(' ');
        }
        (self.breaks, self.is_space_due, self.is_bullet_due) = (0, false, false);
    }
}
