//! Reads an event that a person or a script wrote, as JSON, plain fields or TOML.
//!
//! Serde's own messages quote the value at fault, which may be a secret. So the text is first read
//! as loose pairs, and each is then checked here.

use std::{collections::BTreeSet, fmt};

use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;

use super::{Event, Refusal, check::OWN_RECEIPT};
use crate::{protocol::secrets, support::text};

pub(super) const FIELDS: [&str; 13] = [
    "event_type",
    "eventId",
    "submittedAt",
    "appId",
    "question",
    "choices",
    "selected",
    "detail",
    "recommended",
    "defaultIfNoResponse",
    "risk",
    "needs",
    "links",
];
const LISTS: [&str; 2] = ["choices", "links"];

/// Fields that a sender adds in order to claim a receipt.
const RECEIPT_FIELDS: [&str; 6] = ["receipt", "delivered", "received", "acted", "delivery", "acknowledged"];

/// What editors in various languages put in place of a straight quote.
pub(super) const CURLY_QUOTES: [char; 8] = ['“', '”', '„', '«', '»', '‘', '’', '‚'];

const WRAPPED: &str =
    "if a mail program wrapped a long line, have it encode the text as quoted-printable or base64";

/// Names and values in the order written, with any repeats.
pub(super) type Pairs = Vec<(String, Value)>;

impl Event {
    /// Reads `text`, with the fields in `overrides` in place of its own.
    pub(crate) fn read(text: &str, overrides: Pairs) -> Result<Self, Refusal> {
        let mut pairs = pairs_of_file(text)?.1;
        pairs.retain(|(name, _)| overrides.iter().all(|(other, _)| other != name));
        pairs.extend(overrides);
        Self::from_pairs(pairs)
    }

    /// Builds an event from wire names and their values. A null counts as absent.
    pub(crate) fn from_pairs(pairs: Pairs) -> Result<Self, Refusal> {
        let (event, mistakes) = Self::from_faulty_pairs(pairs, &["event_type", "needs"]);
        mistakes.into_iter().next().map_or(Ok(event), Err)
    }

    /// The event that the sound pairs make, and every mistake among the others.
    pub(super) fn from_faulty_pairs(pairs: Pairs, required: &[&str]) -> (Self, Vec<Refusal>) {
        let (mut event, mut mistakes) = (Self::new("", ""), Vec::new());
        let (mut seen, mut given) = (BTreeSet::new(), BTreeSet::new());
        for (name, value) in pairs {
            let set = match FIELDS.into_iter().find(|field| *field == name) {
                None => Err(unknown(&name)),
                Some(name) if !seen.insert(name) => Err(Refusal::of(name, "is given twice; keep one")),
                Some(_) if value.is_null() => Ok(()),
                Some(name) => {
                    given.insert(name);
                    event.set(name, &value).map_err(|problem| Refusal::of(name, problem))
                }
            };
            if let Err(mistake) = set {
                mistakes.push(mistake);
                // It is in no field, so no other check will see it.
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                mistakes.extend(secrets::check("the value of that field", &format!("{name}: {text}")).err());
            }
        }
        let missing = required.iter().filter(|name| !given.contains(**name));
        mistakes.extend(missing.map(|name| Refusal::of(name, "is required, and is missing")));
        (event, mistakes)
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), &'static str> {
        const NOT_AN_ID: &str = "is not a UUID of 8-4-4-4-12 hex digits; `send` draws one if it is left out";
        const NO_ZONE: &str = "has no time zone; end it with Z for UTC, or with an offset such as -07:00";
        const NOT_A_TIME: &str =
            "is not a time such as 2026-09-29T22:40:00Z; `send` fills it in if it is left out";
        let one = || value.as_str().map(str::to_owned).ok_or("must be text; put it in quotes");
        let list = || match value {
            Value::Array(items) => {
                let texts = items.iter().map(|item| item.as_str().map(str::to_owned));
                texts.collect::<Option<_>>().ok_or("must be a list of text; put each item in quotes")
            }
            _ => one().map(|item| vec![item]),
        };
        match name {
            "event_type" => self.event_type = one()?,
            "eventId" => self.event_id = Some(parsed(value).ok_or(NOT_AN_ID)?),
            "submittedAt" => {
                let is_local =
                    || parsed::<jiff::civil::Time>(value).and(parsed::<jiff::civil::Date>(value)).is_some();
                self.submitted_at =
                    Some(parsed(value).ok_or_else(|| if is_local() { NO_ZONE } else { NOT_A_TIME })?);
            }
            "appId" => self.app_id = Some(one()?),
            "question" => self.question = Some(one()?),
            "choices" => self.choices = list()?,
            "selected" => self.selected = Some(one()?),
            "detail" => self.detail = Some(one()?),
            "recommended" => self.recommended = Some(one()?),
            "defaultIfNoResponse" => self.default_if_no_response = Some(one()?),
            "risk" => self.risk = Some(one()?),
            "needs" => self.needs = one()?,
            "links" => self.links = list()?,
            _ => return Err("is not a field of an event"),
        }
        Ok(())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Json,
    Toml,
    Plain,
}

/// As [`pairs`], for a file. There a `#` after a value may start a comment, which must not be sent as part of it.
pub(super) fn pairs_of_file(text: &str) -> Result<(Syntax, Pairs), Refusal> {
    let read = pairs(text)?;
    let fields = text.lines().filter(|_| read.0 == Syntax::Plain).filter_map(|line| line.split_once(':'));
    for (name, value) in fields.filter(|(name, _)| FIELDS.contains(name)) {
        if may_end_in_comment(name, value) && serde_json::from_str::<Value>(value).is_err() {
            let problem = "has a `#` after its value; move a comment to a line of its own, or put the value in double quotes";
            return Err(Refusal::of(name, problem));
        }
    }
    Ok(read)
}

/// `value` is all that follows the field's colon. In free text, "order #42" and "#general" are no comments.
pub(super) fn may_end_in_comment(name: &str, value: &str) -> bool {
    let value = value.replace('\t', " ");
    let is_one_word = matches!(name, "event_type" | "eventId" | "submittedAt" | "appId" | "risk");
    value.contains(" # ") || value.contains("  #") || is_one_word && value.contains(" #")
}

pub(super) fn pairs(text: &str) -> Result<(Syntax, Pairs), Refusal> {
    let text = unfenced(text.trim_start_matches('\u{feff}'));
    let first = text.lines().map(str::trim).find(|line| !is_blank_or_comment(line));
    let first = first.ok_or_else(|| Refusal::new("the event", "is empty"))?;
    Ok(match first.chars().find(|c| "{[=:".contains(*c)) {
        // JSON has no comments, and its own error says where.
        _ if first.starts_with("//") => (Syntax::Json, json_pairs(text)?),
        Some('{' | '[') => (Syntax::Json, json_pairs(text)?),
        Some('=') => (Syntax::Toml, toml_pairs(text)?),
        _ => (Syntax::Plain, plain_pairs(text)?),
    })
}

fn parsed<T: std::str::FromStr>(value: &Value) -> Option<T> {
    value.as_str()?.trim().parse().ok()
}

fn unknown(name: &str) -> Refusal {
    if name.len() > 40 || secrets::find(name).is_some() {
        return Refusal::new(
            "the event",
            format!("has an unknown field; the fields are {}", text::list(FIELDS)),
        );
    }
    let lower = name.to_lowercase();
    if RECEIPT_FIELDS.iter().any(|field| lower.starts_with(field)) {
        return Refusal::of(name, OWN_RECEIPT);
    }
    let hint = match lower.as_str() {
        "type" => "; did you mean `event_type`?".to_owned(),
        "id" => "; did you mean `eventId`?".to_owned(),
        _ => text::did_you_mean(name, FIELDS),
    };
    let hint = if hint.is_empty() { format!("; the fields are {}", text::list(FIELDS)) } else { hint };
    Refusal::of(&text::one_line(name), format!("is an unknown field{hint}"))
}

/// What is inside a Markdown code fence, if the text was copied with one.
fn unfenced(text: &str) -> &str {
    let inside = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    inside.and_then(|inside| inside.get(inside.find('\n')?..)).unwrap_or(text)
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with('#')
}

fn json_pairs(text: &str) -> Result<Pairs, Refusal> {
    struct Object;
    impl<'de> Visitor<'de> for Object {
        type Value = Pairs;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("one object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Pairs, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }
    }

    let mut reader = serde_json::Deserializer::from_str(text);
    let pairs = reader.deserialize_map(Object).and_then(|pairs| reader.end().map(|()| pairs));
    pairs.map_err(|error| match error.classify() {
        serde_json::error::Category::Data => Refusal::new("the event", "must be one JSON object"),
        _ if is_broken_by_curly_quotes(text, &error) => {
            Refusal::new("the event", "is not valid JSON, since it has curly quotes; type straight ones (\")")
        }
        _ if error.to_string().starts_with("control character") && error.column() == 0 => Refusal::new(
            "the event",
            format!("is not valid JSON: a string has a line break at line {}; {WRAPPED}", error.line() - 1),
        ),
        // A syntax error gives a place and quotes nothing.
        _ => Refusal::new("the event", format!("is not valid JSON: {error}")),
    })
}

/// Curly quotes are fine inside a string. They are to blame if the reader stops at one, or if straight ones mend the text.
fn is_broken_by_curly_quotes(text: &str, error: &serde_json::Error) -> bool {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let at_error = line.get(error.column().saturating_sub(1)..).unwrap_or_default();
    at_error.starts_with(CURLY_QUOTES)
        || serde_json::from_str::<Value>(&text.replace(CURLY_QUOTES, "\"")).is_ok()
}

fn toml_pairs(text: &str) -> Result<Pairs, Refusal> {
    let table: toml::Table = text::parse_toml("", text).map_err(|error| {
        Refusal::new("the event", format!("is not valid TOML: {} at line {}", error.cause, error.line))
    })?;
    let loose = |value| match value {
        toml::Value::Datetime(time) => time.to_string().into(),
        other => serde_json::to_value(other).unwrap_or(Value::Bool(false)),
    };
    Ok(table.into_iter().map(|(name, value)| (name, loose(value))).collect())
}

/// `name: value` lines. An indented line continues a value, and `- item` lines make a list.
fn plain_pairs(text: &str) -> Result<Pairs, Refusal> {
    let mut fields: Vec<(&str, Vec<&str>)> = Vec::new();
    // "#1 is the launch" is more likely a value's next line than a comment, and must not be lost.
    let is_comment =
        |line: &str| line.strip_prefix('#').is_some_and(|rest| !rest.starts_with(char::is_numeric));
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !is_comment(line)) {
        let continues = line.is_empty() || line.starts_with([' ', '\t', '-']);
        match (fields.last_mut(), line.split_once(':')) {
            (Some((_, lines)), _) if continues => lines.push(line.trim()),
            (_, Some((name, value))) => fields.push((name.trim(), vec![value.trim()])),
            (None, _) if is_blank_or_comment(line) => {}
            _ => {
                let problem = format!(
                    "is neither JSON nor `name: value`; indent a line that continues a value, or {WRAPPED}"
                );
                return Err(Refusal::new(format!("line {number} of the event"), problem));
            }
        }
    }
    fields.into_iter().map(|(name, lines)| Ok((name.to_owned(), plain_value(name, &lines)?))).collect()
}

fn plain_value(name: &str, lines: &[&str]) -> Result<Value, Refusal> {
    let unquoted = |text: &str| Value::String(serde_json::from_str(text).unwrap_or_else(|_| text.to_owned()));
    let whole = match lines {
        // YAML's marks for a value on the lines below.
        ["|" | "|-" | ">" | ">-", rest @ ..] if rest.iter().any(|line| !line.is_empty()) => rest.join("\n"),
        _ => lines.join("\n"),
    };
    match whole.trim() {
        "" => Ok(Value::Null),
        text if !LISTS.contains(&name) => Ok(unquoted(text)),
        list if list.starts_with('[') => serde_json::from_str(list)
            .map_err(|_| Refusal::of(name, r#"must be written as ["one", "two"], or one `- item` a line"#)),
        list => {
            let items = list.lines().filter(|item| !item.is_empty());
            Ok(items.map(|item| unquoted(item.strip_prefix("- ").unwrap_or(item))).collect())
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::protocol::{EventId, Form};

    #[test]
    fn three_forms_give_one_event() {
        let expected = Event::new("decision", "Café: now").detail("one\ntwo").choices(["a", "b, c"]);
        let forms = [
            r#"{"event_type": "decision", "needs": "Café: now", "detail": "one\ntwo", "choices": ["a", "b, c"], "risk": null}"#,
            "# note\nevent_type: decision\nneeds: Café: now\n\ndetail: one\n  two\nchoices:\n- a\n  - b, c\nrisk:\n",
            "event_type: decision\nneeds: Café: now\ndetail: |\n  one\n  two\nchoices: [\"a\", \"b, c\"]",
            "event_type = 'decision'\nneeds = 'Café: now'\ndetail = \"one\\ntwo\"\nchoices = ['a', 'b, c']",
        ];
        for text in forms {
            assert_eq!(Event::read(text, Vec::new()), Ok(expected.clone()), "{text}");
            assert_eq!(Event::read(&format!("```any\n{text}\n```\n"), Vec::new()), Ok(expected.clone()));
        }
    }

    #[test]
    fn a_mistake_is_named_and_its_value_is_not_repeated() {
        let mistakes = [
            ("", "the event is empty"),
            (r#"{"needs": "hunter2"}"#, "`event_type` is required"),
            (r#"{"event_id": "hunter2"}"#, "`event_id` is an unknown field; did you mean `eventId`?"),
            (r#"{"eventId": "hunter2"}"#, "`eventId` is not a UUID"),
            (r#"{"submittedAt": "hunter2"}"#, "`submittedAt` is not a time"),
            (r#"{"needs": "a", "needs": "hunter2"}"#, "`needs` is given twice"),
            (r#"{"detail": {"a": "hunter2"}}"#, "`detail` must be text"),
            (r#"{"links": [["hunter2"]]}"#, "`links` must be a list of text"),
            (r#"{"delivered": "hunter2"}"#, "`delivered` asserts a receipt"),
            (r#"{"password is hunter2": 1}"#, "the event has an unknown field"),
            (r#"["hunter2"]"#, "the event must be one JSON object"),
            (r#""hunter2 {""#, "the event must be one JSON object"),
            (r#"{"needs": hunter2}"#, "the event is not valid JSON"),
            (r#"{"needs": "a"} {"needs": "hunter2"}"#, "the event is not valid JSON"),
            ("needs = hunter2", "the event is not valid TOML"),
            ("needs: a\nhunter2", "line 2 of the event is neither"),
            ("needs: a\n#1 hunter2\n  b", "line 2 of the event is neither"),
            ("choices: [hunter2]", "`choices` must be written as"),
        ];
        for (text, start) in mistakes {
            let message = Event::read(text, Vec::new()).unwrap_err().to_string();
            assert!(message.starts_with(start) && !message.contains("hunter2"), "{text}: {message}");
        }
    }

    #[test]
    fn curly_quotes_are_blamed_only_where_they_break_the_json() {
        let is_blamed =
            |text| Event::read(text, Vec::new()).unwrap_err().to_string().contains("curly quotes");
        let broken = [
            r#"{"needs": “a”}"#,
            r#"{"needs": "a”}"#,
            "{\"needs\": \"a”,\n\"risk\": \"low\"}",
            "{„needs“ : „a“}",
            "{‘needs’: ‘it’s’}",
        ];
        assert_eq!(broken.map(is_blamed), [true; 5]);
        assert!(!is_blamed(r#"{"needs": "Say “yes”: now",}"#));
    }

    proptest! {
        #[test]
        fn a_body_reads_back_as_the_event(text in r#"(?s)[ a:"\[\\#\n\r\u{2028}-]{0,6}.{0,4}"#) {
            let (id, time) = (EventId::random(), jiff::Timestamp::UNIX_EPOCH);
            let event = Event::new("note", &text).detail(&text).choices([&text, &text]).event_id(id);
            let event = Event { submitted_at: Some(time), ..event };
            for form in [Form::Json, Form::Fields] {
                prop_assert_eq!(Event::read(&event.body(id, time, form), Vec::new()), Ok(event.clone()));
            }
        }
    }
}
