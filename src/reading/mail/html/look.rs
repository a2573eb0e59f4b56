//! Whether text can be seen, given the styles on it and on everything around it.

use cssparser::color::parse_named_color;
use scraper::ElementRef;

use crate::reading::{mail::DropReason, meaning::wording::is_in};

type Rgb = [u8; 3];

/// Text smaller than this, in pixels, cannot be read.
const SMALLEST_FONT: f32 = 3.0;

#[derive(Clone, Copy)]
pub struct Look {
    /// Nothing inside can undo this, unlike the size and the colours.
    removed: bool,
    struck: bool,
    font_size: f32,
    transparent: bool,
    /// `None` where we cannot tell, as over an image.
    color: Option<Rgb>,
    background: Option<Rgb>,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            removed: false,
            struck: false,
            font_size: 16.0,
            transparent: false,
            color: Some([0; 3]),
            background: Some([255; 3]),
        }
    }
}

impl Look {
    pub fn hide(&mut self) {
        self.removed = true;
    }

    pub fn is_removed(&self) -> bool {
        self.removed
    }

    /// Why text with this look does not count, if it does not.
    pub fn unseen(&self) -> Option<DropReason> {
        let blends_in = self.color.zip(self.background).is_some_and(|(color, background)| {
            color.iter().zip(background).all(|(ink, paper)| ink.abs_diff(paper) <= 20)
        });
        let is_hidden = self.removed || self.transparent || blends_in || self.font_size < SMALLEST_FONT;
        if is_hidden { Some(DropReason::Hidden) } else { self.struck.then_some(DropReason::StruckOut) }
    }

    /// The look of an element's content. `declarations` is its CSS, in lower case.
    pub fn inside(mut self, element: ElementRef, declarations: &str) -> Self {
        let name = element.value().name();
        self.struck |= is_in(name, "s|strike|del");
        self.removed |= element.attr("hidden").or(element.attr("popover")).is_some()
            || is_in(name, "select|textarea|datalist|desc|metadata|defs|object|video|audio|canvas|rp|xml")
            || name == "dialog" && element.attr("open").is_none();
        for (attribute, property) in [
            ("color", "color"),
            ("text", "color"),
            ("bgcolor", "background"),
            ("background", "background-image"),
        ] {
            if let Some(value) = element.attr(attribute) {
                self.apply(property, &value.trim().to_ascii_lowercase());
            }
        }
        let pairs = declarations.split(';').filter_map(|declaration| declaration.split_once(':'));
        let pairs: Vec<_> = pairs
            .map(|(name, value)| (name.trim(), value.split('!').next().unwrap_or_default().trim()))
            .collect();
        for (property, value) in &pairs {
            self.apply(property, value);
        }
        let clips = pairs.iter().any(|(name, value)| {
            name.starts_with("overflow") && *value != "visible" || (*name, *value) == ("line-height", "0")
        });
        let is_flat = pairs.iter().any(|(name, value)| {
            is_in(name, "height|max-height|width|max-width")
                && pixels(value, 100.0).is_some_and(|size| size <= 1.0)
        });
        self.removed |= clips && is_flat;
        self
    }

    fn apply(&mut self, property: &str, value: &str) {
        let length = pixels(value, self.font_size);
        match property {
            // An escape or a variable may spell anything, and no mail client needs one here.
            "display" | "visibility" | "opacity" if value.contains('\\') || value.contains("var(") => {
                self.hide()
            }
            "display" => self.removed |= value == "none",
            "visibility" | "content-visibility" => self.removed |= is_in(value, "hidden|collapse"),
            "mso-hide" => self.removed |= value == "all",
            "opacity" | "scale" | "zoom" => self.removed |= is_next_to_nothing(value),
            "filter" => self.removed |= argument_of(value, "opacity").is_some_and(is_next_to_nothing),
            "max-height" => self.removed |= length == Some(0.0),
            "text-indent" if value == "100%" => self.hide(),
            "text-indent" | "left" | "top" | "right" | "inset" | "translate" | "margin" | "margin-left"
            | "margin-top" => {
                let mut lengths = value.split(' ').filter_map(|part| pixels(part, self.font_size));
                self.removed |= lengths.any(|length| length <= -500.0 || length >= 5_000.0);
            }
            "clip" => self.removed |= value.starts_with("rect("),
            "clip-path" => {
                self.removed |= ["(50%", "(100%", "circle(0"].iter().any(|shape| value.contains(shape))
            }
            "transform" => {
                self.removed |=
                    value.contains("(-999") || argument_of(value, "scale").is_some_and(is_next_to_nothing)
            }
            "text-decoration" | "text-decoration-line" => self.struck |= value.contains("line-through"),
            "font-size" if value == "inherit" => {}
            "font-size" => self.font_size = length.unwrap_or(16.0),
            "font" => {
                let sizes = value
                    .split([' ', '/'])
                    .filter(|word| *word == "0" || word.ends_with(char::is_alphabetic));
                self.font_size =
                    sizes.filter_map(|word| pixels(word, self.font_size)).next().unwrap_or(self.font_size);
            }
            "color" | "-webkit-text-fill-color" if !is_in(value, "inherit|currentcolor") => {
                (self.transparent, self.color) = (is_transparent(value), rgb(value));
            }
            "background" | "background-color" | "background-image"
                if !is_transparent(value) && !is_in(value, "none|inherit|initial|unset") =>
            {
                self.background = rgb(value);
            }
            _ => {}
        }
    }
}

fn is_next_to_nothing(factor: &str) -> bool {
    pixels(factor, 1.0).is_some_and(|factor| factor.abs() < 0.1)
}

/// The first argument of the function whose name starts with `name`.
fn argument_of<'a>(value: &'a str, name: &str) -> Option<&'a str> {
    arguments(value.split_once(name)?.1).first().copied()
}

/// A CSS length in pixels. `whole` is what 100% and 1em stand for.
fn pixels(value: &str, whole: f32) -> Option<f32> {
    let value = value.strip_prefix("calc(").and_then(|value| value.strip_suffix(')')).unwrap_or(value);
    let number = value.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let unit = match value.get(number.len()..)? {
        "%" => whole / 100.0,
        "em" => whole,
        "rem" | "pc" | "vw" | "vh" => 16.0,
        "pt" => 4.0 / 3.0,
        "mm" => 3.8,
        "cm" => 38.0,
        "in" => 96.0,
        _ => 1.0,
    };
    Some(number.trim().parse::<f32>().ok()? * unit)
}

fn arguments(value: &str) -> Vec<&str> {
    let inside = value.split(['(', ')']).nth(1).unwrap_or_default();
    inside.split([',', ' ', '/']).filter(|argument| !argument.is_empty()).collect()
}

fn is_transparent(value: &str) -> bool {
    let hex_alpha = value.starts_with('#')
        && (value.len() == 9 && value.ends_with("00") || value.len() == 5 && value.ends_with('0'));
    let alpha = arguments(value).get(3).and_then(|alpha| pixels(alpha, 1.0));
    value == "transparent" || hex_alpha || alpha.is_some_and(|alpha| alpha < 0.1)
}

fn rgb(value: &str) -> Option<Rgb> {
    let channels: Vec<u8> = match value {
        "windowtext" => vec![0; 3],
        _ if let Ok(named) = parse_named_color(value) => return Some(named.into()),
        _ if value.starts_with("hsl") && arguments(value).get(2) == Some(&"100%") => vec![255; 3],
        _ if value.starts_with("rgb") => {
            arguments(value).iter().filter_map(|part| Some(pixels(part, 255.0)? as u8)).collect()
        }
        _ => {
            let digits: Option<Vec<u8>> =
                value.trim_start_matches('#').chars().map(|c| Some(c.to_digit(16)? as u8)).collect();
            match digits? {
                short if short.len() <= 4 => short.iter().map(|digit| digit * 17).collect(),
                long => long.as_chunks().0.iter().map(|[high, low]| high * 16 + low).collect(),
            }
        }
    };
    channels.first_chunk().copied()
}
