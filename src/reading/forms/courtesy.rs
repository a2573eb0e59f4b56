//! The closed lists: whole courtesies, and the words with which mail clients introduce a quote.
//!
//! These lists are frozen. A sentence that is missing from them goes to a reviewer, which is the right result.

use std::collections::HashSet;

use crate::reading::words::{is_in, words};

/// The protocol's two names, and the mark that `redact` leaves in place of one.
pub const NAMES: [&str; 3] = ["paul", "charlie", "█"];

const COURTESIES: &str = "|hi|hello|hey|dear|good morning|good afternoon|good evening|thanks|thank you|\
    many thanks|best|all the best|best wishes|regards|best regards|kind regards|warm regards|warmly|cheers|\
    sincerely|no action taken|no other action taken|no further action taken";

const SUBJECT_PREFIXES: &str = "re|fw|fwd|aw|wg|sv|tr|rv|external";
const WROTE: &str = "wrote|schrieb|écrit|escribió|scritto|schreef|skrev|escreveu";
const CONNECTORS: &str = "on|at|you|am|um|uhr|le|à|a|el|las|de|il|ha|op|om";
const BANNERS: &str = "original message|forwarded message|begin forwarded message|ursprüngliche nachricht";
const FROM: &str = "from|von|de";
const TO: &str = "to|cc|reply to|an|à|para";
const FIELDS: &str = "date|sent|subject|datum|gesendet|betreff|envoyé|objet|asunto";
const DATES: &str = "am|pm|gmt|utc|pdt|pst|mdt|mst|cdt|cst|edt|est|bst|cet|cest|monday|tuesday|wednesday|\
    thursday|friday|saturday|sunday|january|february|march|april|may|june|july|august|september|october|\
    november|december|montag|dienstag|mittwoch|donnerstag|freitag|samstag|sonntag|lundi|mardi|mercredi|jeudi|\
    vendredi|samedi|dimanche";

/// Whether each clause is a whole courtesy, once our names are taken out of it.
pub fn is_courtesy(text: &str, names: &HashSet<String>) -> bool {
    text.split(',').all(|clause| {
        let mut words = words(clause);
        words.retain(|word| !names.contains(word));
        is_in(&words.join(" "), COURTESIES)
    })
}

pub fn is_subject_prefix(word: &str) -> bool {
    is_in(word, SUBJECT_PREFIXES)
}

/// Whether the line is shaped like the start of someone else's mail, whoever it names.
pub fn opens_a_quote(line: &str, words: &[String]) -> bool {
    let is_signed = words.last().is_some_and(|word| word.contains('@')) && line.ends_with(">:");
    line.ends_with(':') && (is_signed || words.iter().any(|word| is_in(word, WROTE)))
        || is_in(&words.join(" "), BANNERS)
        || field(line).is_some_and(|(name, _)| is_in(&name, FROM))
}

/// Whether the line introduces a quote with nothing but our names, our subject, a date and the words above.
pub fn is_lead_in(line: &str, names: &HashSet<String>, is_our_subject: impl Fn(&[String]) -> bool) -> bool {
    let line = without_display_names(line, names);
    let is_filler = |word: &String| names.contains(word) || is_date(word) || is_in(word, CONNECTORS);
    let all = words(&line);
    let is_attribution = line.ends_with(':')
        && all.iter().any(|word| is_in(word, WROTE) || word.contains('@'))
        && all.iter().all(|word| is_in(word, WROTE) || is_filler(word));
    let is_header = field(&line).is_some_and(|(name, value)| {
        let is_right = match is_in(&name, FROM) || is_in(&name, TO) {
            true => value.iter().all(|word| names.contains(word)),
            false => {
                is_in(&name, FIELDS)
                    && (value.len() > 2 && value.iter().all(is_filler) || is_our_subject(&value))
            }
        };
        is_right && !value.is_empty()
    });
    is_attribution || is_header || is_in(&all.join(" "), BANNERS)
}

fn field(line: &str) -> Option<(String, Vec<String>)> {
    line.split_once(':').map(|(name, value)| (words(name).join(" "), words(value)))
}

/// A number such as 29, 29th or 22t40, or a weekday or month, which may be cut short.
fn is_date(word: &str) -> bool {
    let letters = word.trim_start_matches(|c: char| c.is_ascii_digit());
    match letters.len() < word.len() {
        true => letters.chars().filter(|c| !c.is_ascii_digit()).count() <= 2,
        false => DATES.split('|').any(|date| date == word || word.len() >= 3 && date.starts_with(word)),
    }
}

/// Takes out up to two capitalised words before one of our addresses in angle brackets, if one is its owner's name.
fn without_display_names(line: &str, names: &HashSet<String>) -> String {
    let mut pieces: Vec<&str> = line.split_whitespace().collect();
    let is_ours = |piece: &&str| words(piece).iter().any(|word| word.contains('@') && names.contains(word));
    if let Some(address) = pieces.iter().position(is_ours).filter(|at| pieces[*at].starts_with('<')) {
        let is_name = |piece: &&&str| {
            piece.trim_start_matches('"').starts_with(char::is_uppercase)
                && !piece.ends_with(':')
                && words(piece).len() <= 2
        };
        let length = pieces[..address].iter().rev().take(2).take_while(is_name).count();
        let local = pieces[address].split('@').next().unwrap_or_default().to_lowercase();
        let is_owner = |word: &String| names.contains(word) || word.len() > 2 && local.contains(word);
        if words(&pieces[address - length..address].join(" ")).iter().any(is_owner) {
            pieces.drain(address - length..address);
        }
    }
    pieces.join(" ")
}
