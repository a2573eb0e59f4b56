//! Drops signature blocks, client taglines and legal footers.

use super::{DropReason, line::Line};
use crate::reading::meaning::{receipt, wording};

const TAGLINES: [&str; 9] = [
    "sent from my ",
    "sent from mail for",
    "sent from outlook",
    "sent with proton",
    "sent via ",
    "get outlook for",
    "von meinem i",
    "envoyé de mon ",
    "enviado desde mi ",
];
const LEGAL_OPENINGS: [&str; 12] = [
    "confidentiality notice",
    "disclaimer",
    "this email",
    "this e-mail",
    "this message",
    "this communication",
    "the information",
    "the contents of this",
    "if you received this",
    "if you have received this",
    "if you are not the",
    "notice:",
];
const LEGAL_WORDS: [&str; 4] = ["intended recipient", "privileged", "intended solely", "intended only"];

/// A signature runs from its mark to the next quote, so an answer below that quote is kept.
pub fn drop_from(lines: &mut [Line]) {
    let mut in_signature = false;
    for line in lines.iter_mut().filter(|line| !line.is_blank()) {
        let is_mark = line.text.len() < 10 && wording::plain(&line.text).trim() == "--";
        in_signature = line.dropped.is_none() && (in_signature || is_mark);
        if in_signature || is_tagline(&line.text) {
            line.drop_as(DropReason::Signature);
        }
    }
    for paragraph in lines.split_mut(|line| !line.is_own()).filter(|paragraph| is_legal_footer(paragraph)) {
        paragraph.iter_mut().for_each(|line| line.drop_as(DropReason::Signature));
    }
}

fn is_tagline(text: &str) -> bool {
    let is_short = text.len() < 100 && text.split_whitespace().count() <= 6;
    is_short
        && TAGLINES.iter().any(|tagline| text.trim().to_lowercase().starts_with(tagline))
        && !text.contains('@')
}

fn is_legal_footer(paragraph: &[Line]) -> bool {
    let lines: Vec<&str> = paragraph.iter().take(30).map(|line| line.text.trim()).collect();
    let text = lines.join(" ").to_lowercase();
    let text = text.trim_start_matches(|c: char| !c.is_alphabetic());
    // "The information was sent in error" is an admission. A footer speaks to its reader.
    let warns_reader = text.contains("in error") && (text.contains("if you") || text.contains("if received"));
    LEGAL_OPENINGS.iter().any(|opening| text.starts_with(opening))
        && (warns_reader || LEGAL_WORDS.iter().any(|words| text.contains(words)))
        && receipt::event_ids(text).is_empty()
}
