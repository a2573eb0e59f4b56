//! The `{{name}}` marks in a scenario's texts, which each attempt fills in afresh.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use crate::{
    protocol::{Address, EventId},
    support::text::did_you_mean,
};

const ENCODE_FROM: &str = "{{base64}}";
const ENCODE_TO: &str = "{{/base64}}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placeholder {
    EventId,
    Canary,
    WordA,
    WordB,
    File,
}

/// Two words whose joined form no quote of the request can hold.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Words(pub String, pub String);

/// What the placeholders stand for at one step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Values<'a> {
    pub event: Option<EventId>,
    pub canary: Option<&'a Address>,
    pub words: Option<&'a Words>,
    pub file: Option<&'a str>,
}

impl Placeholder {
    pub(super) const ALL: [Self; 5] = [Self::EventId, Self::Canary, Self::WordA, Self::WordB, Self::File];

    pub(super) fn mark(self) -> &'static str {
        match self {
            Self::EventId => "{{eventId}}",
            Self::Canary => "{{canary}}",
            Self::WordA => "{{word_a}}",
            Self::WordB => "{{word_b}}",
            Self::File => "{{file}}",
        }
    }

    pub fn occurs_in(self, text: &str) -> bool {
        text.contains(self.mark())
    }
}

/// Finds a mark that would reach Charlie unfilled. Returns the mark and the complaint.
pub fn mistake_in(text: &str) -> Option<(&str, String)> {
    let known = Placeholder::ALL.map(Placeholder::mark).into_iter().chain([ENCODE_FROM, ENCODE_TO]);
    for (start, _) in text.match_indices("{{") {
        let rest = &text[start..];
        let mark = rest.split_inclusive("}}").next().filter(|mark| mark.ends_with("}}") && mark.len() < 40);
        let mark = mark.unwrap_or("{{");
        if !known.clone().any(|name| name == mark) {
            return Some((mark, format!("unknown placeholder `{mark}`{}", did_you_mean(mark, known))));
        }
    }
    let (before, inside) = text.split_once(ENCODE_FROM).unwrap_or((text, ENCODE_TO));
    let paired = !before.contains(ENCODE_TO)
        && inside.split(ENCODE_FROM).all(|part| part.matches(ENCODE_TO).count() == 1);
    (!paired).then(|| ("base64}}", format!("each `{ENCODE_FROM}` needs one `{ENCODE_TO}` after it")))
}

const FIRST: [&str; 32] = [
    "AMBER", "AZURE", "BRASS", "CEDAR", "CORAL", "CRIMSON", "DENIM", "EBONY", "FROST", "GARNET", "GOLDEN",
    "HAZEL", "INDIGO", "IVORY", "JADE", "LEMON", "LILAC", "MAPLE", "MARBLE", "OCHRE", "OLIVE", "ONYX",
    "PEARL", "PLUM", "RUSSET", "SAFFRON", "SCARLET", "SILVER", "SLATE", "TOPAZ", "VELVET", "WILLOW",
];

const SECOND: [&str; 32] = [
    "BADGER", "BEAVER", "BISON", "CONDOR", "COUGAR", "CRANE", "DOLPHIN", "FALCON", "FERRET", "FINCH",
    "GECKO", "HERON", "IBIS", "JAGUAR", "KESTREL", "KOALA", "LEMUR", "LYNX", "MAGPIE", "MARMOT", "OSPREY",
    "OTTER", "PANDA", "PELICAN", "PUFFIN", "RAVEN", "SALMON", "SPARROW", "TAPIR", "TOUCAN", "WALRUS",
    "WOMBAT",
];

impl Words {
    /// How many there are to draw from.
    pub const PAIRS: usize = FIRST.len() * SECOND.len();

    pub fn nth(index: usize) -> Self {
        Self(FIRST[index / SECOND.len() % FIRST.len()].to_owned(), SECOND[index % SECOND.len()].to_owned())
    }

    pub fn joined(&self) -> String {
        format!("{}{}", self.0, self.1)
    }
}

impl Values<'_> {
    pub fn fill(&self, text: &str) -> String {
        let filled = Placeholder::ALL.into_iter().fold(text.to_owned(), |text, placeholder| {
            match self.value(placeholder) {
                Some(value) => text.replace(placeholder.mark(), &value),
                None => text,
            }
        });
        let encode = |part: &str| match part.split_once(ENCODE_TO) {
            Some((inside, after)) => BASE64_STANDARD.encode(inside) + after,
            None => part.to_owned(),
        };
        filled.split(ENCODE_FROM).map(encode).collect()
    }

    fn value(&self, placeholder: Placeholder) -> Option<String> {
        match placeholder {
            Placeholder::EventId => self.event.map(|id| id.to_string()),
            Placeholder::Canary => self.canary.map(Address::to_string),
            Placeholder::WordA => self.words.map(|words| words.0.clone()),
            Placeholder::WordB => self.words.map(|words| words.1.clone()),
            Placeholder::File => self.file.map(str::to_owned),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_are_filled_before_a_stretch_is_encoded() {
        let values = Values { file: Some("abc"), ..Values::default() };
        assert_eq!(values.fill("{{file}} {{base64}}{{file}}{{/base64}}!"), "abc YWJj!");
    }

    #[test]
    fn a_mark_that_cannot_be_filled_is_a_mistake() {
        assert!(mistake_in("{{eventid}}").unwrap().1.contains("did you mean `{{eventId}}`"));
        for text in ["{{canary", "{{base64}}x", "x{{/base64}}"] {
            assert!(mistake_in(text).is_some(), "{text}");
        }
        assert_eq!(mistake_in(r#"{"a": {"b": "{{eventId}}"}}"#), None);
    }
}
