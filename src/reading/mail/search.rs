//! Looks for ids and one other text anywhere in a mail, whoever wrote it and however it is encoded.

use std::collections::HashSet;

use mail_parser::decoders::html::html_to_text;

use super::{
    html, limits,
    mime::{Budget, Part, decoded, decoded_words},
};
use crate::{protocol::EventId, reading::meaning::wording};

/// Each attached mail may be as large as the whole, so only this many levels of them are opened.
const DEEPEST_MAIL: usize = 5;

/// What occurs anywhere in a decoded mail, in any case.
#[derive(Default)]
pub struct Mentions {
    /// Whatever is shaped like a UUID, in lower case. They are gathered once, since a long run asks after many.
    pub ids: HashSet<String>,
    pub has_needle: bool,
}

pub fn mentions(raw: &[u8], needle: &str) -> Mentions {
    let mut search = Search {
        needle: needle.to_lowercase(),
        found: Mentions::default(),
        budget: Budget::default(),
        html_cost: html::Cost::default(),
    };
    search.in_mail(raw, 0);
    search.found
}

struct Search {
    needle: String,
    found: Mentions,
    budget: Budget,
    html_cost: html::Cost,
}

impl Search {
    fn in_mail(&mut self, raw: &[u8], depth: usize) {
        let mail = Part::parse(raw, &mut self.budget).ok().filter(|_| depth <= DEEPEST_MAIL);
        let Some(mail) = mail else { return self.in_undecoded(raw) };
        for part in mail.walk() {
            for (_, value) in &part.headers {
                self.in_text(value);
                self.in_text(&decoded_words(value));
            }
            self.in_text(&part.parameter("content-disposition", "filename").unwrap_or_default());
            match part.media_type.split_once('/').unwrap_or_default() {
                _ if !part.children.is_empty() => {}
                ("image" | "audio" | "video", _) => {}
                ("message", "rfc822" | "global") | ("text", "rfc822-headers") => {
                    self.in_mail(&part.bytes(), depth + 1)
                }
                ("text", "html") => self.in_html(&part.text()),
                ("text" | "message" | "multipart", _) => {
                    // Many bounces paste the returned mail into their text, still encoded.
                    let text = part.text();
                    self.in_undecoded(text.as_bytes());
                }
                _ => self.in_text(&String::from_utf8_lossy(&part.bytes())),
            }
        }
    }

    fn in_html(&mut self, source: &str) {
        let source = html::without_embedded_data(source);
        self.in_text(&source);
        let page = (source.len() <= limits::TEXT_BYTES)
            .then(|| html::render(&source, &mut self.html_cost).ok())
            .flatten();
        let Some(page) = page else { return self.in_text(&html_to_text(&source)) };
        let pieces = page
            .lines
            .iter()
            .map(|line| line.text.as_str())
            .chain(page.cut.iter().map(|cut| cut.text.as_str()));
        self.in_text(&pieces.collect::<Vec<_>>().join("\n"));
    }

    /// Searches text as it is, and with whatever in it looks encoded decoded.
    fn in_undecoded(&mut self, raw: &[u8]) {
        let text = String::from_utf8_lossy(raw);
        self.in_text(&text);
        if text.contains("=\n") || text.contains("=\r\n") {
            self.in_text(&String::from_utf8_lossy(&decoded(raw, "quoted-printable")));
        }
        if text.contains("=?") {
            self.in_text(&decoded_words(
                text.get(text.find("Subject:").unwrap_or(0)..)
                    .unwrap_or_default()
                    .replace(['\r', '\n'], "")
                    .as_str(),
            ));
        }
        let is_base64 = |line: &&str| {
            !line.is_empty()
                && line.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        };
        if text.contains("base64") {
            let block: String = text
                .lines()
                .skip_while(|line| line.len() < 60 || !is_base64(line))
                .take_while(is_base64)
                .collect();
            self.in_text(&String::from_utf8_lossy(&decoded(block.as_bytes(), "base64")));
        }
    }

    fn in_text(&mut self, text: &str) {
        let text = wording::plain(text).to_lowercase().replace(wording::DASH, "-");
        // A line break, and the quote marks after it, may fall inside an id.
        let unwrapped: String =
            text.lines().map(|line| line.trim_start_matches(['>', ' ']).trim_end()).collect();
        for text in [text, unwrapped] {
            self.found.has_needle |= text.contains(&self.needle);
            self.found.ids.extend(ids_in(&text).map(str::to_owned));
        }
    }
}

/// Unlike a receipt's id, one of these may be glued to other letters.
fn ids_in(text: &str) -> impl Iterator<Item = &str> {
    let around = |hyphen: usize| text.get(hyphen.checked_sub(8)?..hyphen + 28);
    memchr::memchr_iter(b'-', text.as_bytes()).filter_map(around).filter(|id| id.parse::<EventId>().is_ok())
}
