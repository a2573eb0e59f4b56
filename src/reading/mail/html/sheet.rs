//! The rules of a mail's `<style>` elements that can hide or strike out text.

use scraper::{ElementRef, Html, Selector};

use super::Cost;
use crate::reading::mail::limits::{self, TooComplex};

/// Only rules that mention one of these can change whether text is seen.
const PROPERTIES: [&str; 13] = [
    "display",
    "visibility",
    "opacity",
    "font",
    "color",
    "background",
    "overflow",
    "indent",
    "position",
    "clip",
    "transform",
    "mso-hide",
    "line-through",
];
const LONGEST_SELECTOR: usize = 200;
/// A sheet that reaches this weight is refused, so the rest of it need not be parsed.
const MOST_SELECTORS: usize = 20_000;

pub struct Sheet {
    rules: Vec<(Vec<Selector>, String)>,
    /// What trying every rule on one element costs, per level of its depth.
    weight: usize,
}

impl Sheet {
    pub fn of(document: &Html) -> Self {
        let mut sheet = Self { rules: Vec::new(), weight: 0 };
        for style in
            document.root_element().descendent_elements().filter(|element| element.value().name() == "style")
        {
            sheet.read(&without_comments(&style.text().collect::<String>()));
        }
        sheet.rules.retain(|(selectors, _)| !selectors.is_empty());
        sheet
    }

    fn read(&mut self, css: &str) {
        let mut in_media = false;
        for block in css.split('}') {
            let Some((head, declarations)) = block.rsplit_once('{') else {
                in_media = false;
                continue;
            };
            in_media |= head.contains("@media");
            let mut declarations = declarations.to_ascii_lowercase();
            // Colours under a condition are for dark mode, where the background changes too.
            if in_media {
                let kept = declarations
                    .split(';')
                    .filter(|rule| !rule.contains("color") && !rule.contains("background"));
                declarations = kept.collect::<Vec<_>>().join(";");
            }
            if PROPERTIES.iter().any(|property| declarations.contains(property)) {
                let room = MOST_SELECTORS.saturating_sub(self.weight);
                let list = head.rsplit(['{', ';']).next().unwrap_or_default();
                let selectors: Vec<Selector> = list.split(',').take(room).filter_map(selector).collect();
                self.weight += selectors.len() * (1 + declarations.len() / 16);
                self.rules.push((selectors, declarations));
            }
        }
    }

    /// The declarations that apply to an element, in order, with its own `style` last.
    pub fn declarations(
        &self,
        element: ElementRef,
        depth: usize,
        cost: &mut Cost,
    ) -> Result<String, TooComplex> {
        let is_cut_short = self.weight >= MOST_SELECTORS;
        cost.style_steps += if is_cut_short { limits::STYLE_STEPS + 1 } else { self.weight * (depth + 1) };
        TooComplex::Styles.if_over(cost.style_steps, limits::STYLE_STEPS)?;
        let applies = |selectors: &[Selector]| selectors.iter().any(|selector| selector.matches(&element));
        let own = without_comments(element.attr("style").unwrap_or_default()).to_ascii_lowercase();
        let matching =
            self.rules.iter().filter(|(selectors, _)| applies(selectors)).map(|(_, rule)| rule.as_str());
        Ok(matching.chain([own.as_str()]).collect::<Vec<_>>().join(";"))
    }
}

/// Parts that count siblings are slow to match. Leaving them out can only make a rule apply more widely.
fn selector(text: &str) -> Option<Selector> {
    let text = text.rsplit('~').next()?.trim_start_matches(|c: char| c.is_whitespace() || "<!->".contains(c));
    let slow =
        [":nth", ":has", ":first-of", ":last-of", ":only-of"].iter().filter_map(|part| text.find(part)).min();
    let text = text.get(..slow.unwrap_or(text.len())).filter(|text| text.len() <= LONGEST_SELECTOR)?;
    Selector::parse(text).ok()
}

fn without_comments(css: &str) -> String {
    let mut pieces = css.split("/*");
    let first = pieces.next().unwrap_or_default();
    std::iter::once(first).chain(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1))).collect()
}
