//! Whether text can be seen. No reader of CSS short of a browser can always tell, so this one does not try.
//!
//! Text is seen if all its styling is known to be harmless. It is hidden if its own markup plainly says so. All
//! else may be hidden, which proves nothing and leaves the mail to a reviewer.

use std::collections::HashSet;

use cssparser::color::{parse_hash_color, parse_named_color};
use scraper::{ElementRef, Html};

use crate::reading::mail::DropReason::{self, Hidden, MaybeHidden, StruckOut};

/// The properties that start so hide nothing, unless a length pushes the text off the page.
const HARMLESS: &str = "font- text- line- letter- word- white-space vertical-align direction unicode-bidi \
    margin padding border outline box- list-style table- caption-side float clear cursor position overflow min- \
    flex gap align- justify- hyphens orphans widows tab- page break- transition background- color-scheme \
    supported-color caret-color user-select mso- -- -ms- -moz- -webkit-text-size -webkit-text-stroke \
    -webkit-font -webkit-border -webkit-nbsp -webkit-line-break -webkit-tap";
/// Mail clients differ on whether they show what is inside these.
const SELDOM_SHOWN: &str = "noscript noembed noframes iframe template select textarea datalist dialog details \
    object video audio canvas svg rp";

#[derive(Clone, Copy)]
pub struct Look {
    /// Nothing inside can undo this, unlike the size and the colours.
    reason: Option<DropReason>,
    is_tiny: bool,
    /// The brightness of the text and of what is behind it, where we can tell.
    ink: Option<u8>,
    paper: Option<u8>,
}

/// The tags, classes and ids that a doubtful rule in a `<style>` may apply to, whatever its conditions.
pub struct Doubted(HashSet<String>);

impl Look {
    pub const PLAIN: Self = Self { reason: None, is_tiny: false, ink: Some(0), paper: Some(255) };

    /// Why text with this look does not count, if it does not.
    pub fn unseen(&self) -> Option<DropReason> {
        let stands_out = self.ink.zip(self.paper).is_some_and(|(ink, paper)| ink.abs_diff(paper) > 40);
        self.reason.or((self.is_tiny || !stands_out).then_some(MaybeHidden))
    }

    /// The look of an element's content.
    pub fn inside(mut self, element: ElementRef, doubted: &Doubted) -> Self {
        let name = element.value().name();
        self.mark(element.attr("hidden").is_some(), Hidden);
        self.mark(matches!(name, "s" | "strike" | "del"), StruckOut);
        self.mark(
            SELDOM_SHOWN.split(' ').any(|it| it == name) || element.attr("popover").is_some(),
            MaybeHidden,
        );
        self.mark(doubted.covers(element), MaybeHidden);
        for (attribute, property) in [("color", "color"), ("text", "color"), ("bgcolor", "background")] {
            element.attr(attribute).inspect(|value| self.apply(property, &value.trim().to_ascii_lowercase()));
        }
        self.styled(&normalised(element.attr("style").unwrap_or_default()))
    }

    fn styled(mut self, declarations: &str) -> Self {
        for (property, value) in declarations.split(';').filter_map(|it| it.split_once(':')) {
            self.apply(property.trim(), value.split('!').next().unwrap_or_default().trim());
        }
        self
    }

    fn apply(&mut self, property: &str, value: &str) {
        match (property, value) {
            (_, "inherit") | ("color", "currentcolor") | ("visibility", "visible") | ("opacity", "1") => {}
            ("background" | "background-color" | "background-image", "none" | "transparent" | "initial") => {}
            ("display", "none") => self.mark(true, Hidden),
            ("display", _) => self.mark(value.contains(['\\', '(']), MaybeHidden),
            ("color", _) => self.ink = brightness(value),
            ("background" | "background-color" | "background-image", _) => self.paper = brightness(value),
            ("font" | "font-size", _) => self.is_tiny = is_tiny(value),
            ("width" | "height" | "max-width" | "max-height", _) => self.mark(is_tiny(value), MaybeHidden),
            _ if value.contains("line-through") => self.mark(true, StruckOut),
            _ => {
                let is_known =
                    property != "mso-hide" && HARMLESS.split(' ').any(|it| property.starts_with(it));
                let is_far =
                    lengths(value).any(|pixels| pixels.abs() >= 500.0) && !property.starts_with("font");
                self.mark(!is_known || is_far, MaybeHidden);
            }
        }
    }

    fn mark(&mut self, applies: bool, reason: DropReason) {
        if applies && self.reason != Some(Hidden) {
            self.reason = Some(reason);
        }
    }
}

impl Doubted {
    pub fn of(document: &Html) -> Self {
        let sheets = document.root_element().descendent_elements().filter(|it| it.value().name() == "style");
        let css = normalised(&sheets.flat_map(|sheet| sheet.text()).collect::<String>());
        let rules = css.split('}').filter_map(|rule| rule.rsplit_once('{'));
        let doubtful = rules.filter(|(_, declarations)| Look::PLAIN.styled(declarations).unseen().is_some());
        Self(doubtful.flat_map(|(selectors, _)| selectors.split(',')).map(last_name).collect())
    }

    fn covers(&self, element: ElementRef) -> bool {
        let element = element.value();
        let mut names = ["*", element.name()].into_iter().chain(element.id()).chain(element.classes());
        names.any(|name| self.0.contains(&name.to_ascii_lowercase()))
    }
}

/// A name that every element which matches `selector` has: `note` for `td > p.note:hover`. Failing that, `*`.
fn last_name(selector: &str) -> String {
    let last = selector.trim_end().rsplit(|c: char| c.is_whitespace() || ">+~{;".contains(c)).next();
    let name = last.and_then(|last| last.split([':', '[']).next()?.rsplit(['.', '#']).next());
    let is_name = |name: &&str| !name.is_empty() && !name.contains([']', '|']) && !selector.contains('\\');
    name.filter(is_name).filter(|_| !selector.trim_end().ends_with(')')).unwrap_or("*").to_owned()
}

/// CSS in lower case, without its comments.
fn normalised(css: &str) -> String {
    let mut pieces = css.split("/*");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.filter_map(|piece| Some(piece.split_once("*/")?.1));
    std::iter::once(first).chain(rest).collect::<String>().to_ascii_lowercase()
}

fn is_tiny(value: &str) -> bool {
    value.contains('(') || lengths(value).next().is_some_and(|pixels| pixels < 4.0)
}

/// The lengths in a value, roughly in pixels.
fn lengths(value: &str) -> impl Iterator<Item = f32> {
    value.split([' ', '/']).filter_map(|word| {
        let number = word.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
        let unit = match &word[number.len()..] {
            "" | "px" | "pt" => 1.0,
            "%" => 0.16,
            _ => 16.0,
        };
        Some(number.parse::<f32>().ok()? * unit)
    })
}

/// From 0 to 255, for an opaque colour.
fn brightness(value: &str) -> Option<u8> {
    let (red, green, blue, alpha) = match value.strip_prefix("rgb(").or(value.strip_prefix("rgba(")) {
        Some(channels) => {
            match channels.trim_end_matches(')').split(',').map(str::trim).collect::<Vec<_>>()[..] {
                [red, green, blue, ref alpha @ ..] => {
                    let alpha = alpha.first().map_or(Ok(1.0), |alpha| alpha.parse()).ok()?;
                    (red.parse().ok()?, green.parse().ok()?, blue.parse().ok()?, alpha)
                }
                _ => return None,
            }
        }
        None if value == "windowtext" => return Some(0),
        None if let Ok((red, green, blue)) = parse_named_color(value) => (red, green, blue, 1.0),
        None => parse_hash_color(value.trim_start_matches('#').as_bytes()).ok()?,
    };
    (alpha >= 0.5).then_some((0.3 * f32::from(red) + 0.59 * f32::from(green) + 0.11 * f32::from(blue)) as u8)
}
