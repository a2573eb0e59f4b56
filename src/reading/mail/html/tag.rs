//! What one tag holds: words, a link, markup, and how it sets the text inside it.

use crate::reading::words::is_in;

const BLOCKS: &str = "div|p|td|tr|table|tbody|thead|tfoot|th|caption|li|ul|ol|dl|dt|dd|blockquote|pre|hr|h1|h2|h3|h4|h5|\
    h6|html|head|title|body|center|address|article|aside|details|summary|fieldset|legend|figure|figcaption|footer|\
    form|header|main|nav|section|option|textarea";
const INLINE: &str = "a|br|span|b|i|u|s|q|em|strong|font|img|code|small|big|sub|sup|del|ins|strike|tt|wbr|col|colgroup|\
    meta|link|style|o:p";
/// These attributes hold words for people.
const LABELS: &str = "alt|title|aria-label|value|label|placeholder|summary";
/// These only lay the page out. They are kept only where they hold an address or a comment.
const LAYOUT: &str = "style|class|id|dir|lang|width|height|align|valign|border|cellpadding|cellspacing|colspan|\
    rowspan|bgcolor|color|face|size|role|target|rel|type|start|hidden|nowrap|charset|name|http-equiv|aria-hidden";

/// How text is set, which an element hands on to all that is inside it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Manner {
    pub is_hidden: bool,
    pub is_struck: bool,
    pub is_preformatted: bool,
    /// It is a style sheet or a script.
    pub is_code: bool,
    /// How many quotes it stands in.
    pub quotes: usize,
}

#[derive(Default, PartialEq)]
pub struct Tag {
    /// What its attributes say of its text.
    pub manner: Manner,
    pub words: Vec<String>,
    pub link: Option<String>,
}

pub fn is_block(element: &str) -> bool {
    is_in(element, BLOCKS)
}

impl Manner {
    pub fn inside(self, element: &str, own: Option<Self>) -> Self {
        let own = own.unwrap_or_default();
        Self {
            is_hidden: self.is_hidden
                || own.is_hidden
                || matches!(element, "head" | "title" | "template" | "iframe"),
            is_struck: self.is_struck || own.is_struck || matches!(element, "s" | "strike" | "del"),
            is_preformatted: self.is_preformatted
                || own.is_preformatted
                || matches!(element, "pre" | "textarea"),
            is_code: matches!(element, "style" | "script"),
            quotes: self.quotes + usize::from(element == "blockquote"),
        }
    }

    fn add_style(&mut self, style: &str) {
        for (property, value) in style.to_ascii_lowercase().split(';').filter_map(|one| one.split_once(':')) {
            let is = |wanted: &str| value.trim().starts_with(wanted);
            match property.trim() {
                "display" => self.is_hidden |= is("none"),
                "visibility" => self.is_hidden |= is("hidden"),
                "white-space" => self.is_preformatted |= is("pre"),
                "text-decoration" | "text-decoration-line" => {
                    self.is_struck |= value.contains("line-through")
                }
                _ => {}
            }
        }
    }
}

impl Tag {
    /// Whatever is neither words nor plain layout goes to `markup`.
    pub fn sort(element: &str, attributes: Vec<(String, String)>, markup: &mut Vec<String>) -> Self {
        let mut tag = Self::default();
        // Words or an address that were typed between angle brackets look like a tag.
        let is_odd = !element.chars().all(|c| c.is_ascii_alphanumeric() || ":-".contains(c));
        let bare = attributes.iter().filter(|(name, value)| value.is_empty() && !is_in(name, LAYOUT));
        let bare: Vec<_> = bare.map(|(name, _)| name.as_str()).filter(|name| !is_in(name, LABELS)).collect();
        if is_odd || bare.len() > 1 && bare.len() == attributes.len() {
            tag.words.push([&[element], &bare[..]].concat().join(" "));
        } else if !bare.is_empty() || !is_block(element) && !is_in(element, INLINE) {
            markup.push(format!("<{}>", [&[element], &bare[..]].concat().join(" ")));
        }
        for (name, value) in attributes {
            tag.manner.is_hidden |= name == "hidden";
            if name == "style" {
                tag.manner.add_style(&value);
            }
            let is_plain = !value.contains(['@', '\\'])
                && !["//", "/*", "url("].iter().any(|mark| value.to_ascii_lowercase().contains(mark));
            let image = value.split_once(";base64,").filter(|(kind, _)| kind.starts_with("data:image/"));
            match name.as_str() {
                _ if value.trim().is_empty() || is_plain && is_in(&name, LAYOUT) => {}
                // An embedded image is an attachment in all but name.
                "src" if let Some((kind, _)) = image => tag.words.push(kind.to_owned()),
                "href" if matches!(element, "a" | "area") && tag.link.is_none() => tag.link = Some(value),
                _ if is_in(&name, LABELS) => tag.words.push(value),
                _ => markup.push(format!("{name}={value}")),
            }
        }
        tag
    }
}
