//! Finds all that section 3.1 forbids in an event that someone else wrote.

use serde::de::IgnoredAny;

use super::{
    Event, Refusal,
    check::{EMPTY, OWN_RECEIPT},
    claim::claims_receipt,
    read::{self, CURLY_QUOTES, FIELDS, Pairs, Syntax},
};
use crate::protocol::{EventId, secrets};

const REQUIRED: [&str; 4] = ["event_type", "eventId", "needs", "submittedAt"];

/// As much of an event as could be read, and all that is wrong with it.
#[derive(Debug, Default)]
pub struct Linted {
    pub event: Option<Event>,
    pub findings: Vec<Refusal>,
}

impl Linted {
    /// An event file, in any form that `send` reads.
    pub fn of_file(text: &str) -> Self {
        Self::of_fields(text, read::pairs_of_file(text)).0
    }

    pub fn of_mail(subject: &str, body: &str) -> Self {
        let body = &textwrap::dedent(body);
        let (block, around) = json_block(body).or_else(|| plain_block(body)).unwrap_or((body, String::new()));
        let block = &textwrap::dedent(block);
        let (mut linted, syntax) = Self::of_fields(block, read::pairs(block));
        if syntax == Some(Syntax::Toml) {
            linted.findings.push(Refusal::new("the body", "is TOML; write JSON or `name: value` lines"));
        }
        if json_block(&around).is_some() {
            linted
                .findings
                .push(Refusal::new("the body", "holds more than one event; send each in a mail of its own"));
        }
        linted.check_text("the text around the event", &around);
        linted.check_subject(subject);
        linted
    }

    /// Checks text that is in no field. `place` says where it is.
    pub fn check_text(&mut self, place: &str, text: &str) {
        self.findings.extend(secrets::check(place, text).err());
        if claims_receipt(text, "", self.event_id()) {
            self.findings.push(Refusal::new(place, OWN_RECEIPT));
        }
    }

    pub fn event_id(&self) -> Option<EventId> {
        self.event.as_ref()?.event_id
    }

    fn of_fields(text: &str, read: Result<(Syntax, Pairs), Refusal>) -> (Self, Option<Syntax>) {
        let (syntax, pairs) = match read.and_then(unless_run_together) {
            Ok(read) => read,
            Err(mistake) => {
                let mut linted = Self { event: None, findings: vec![mistake] };
                linted.check_text("the event", text);
                return (linted, None);
            }
        };
        let mut linted = Self::of_pairs(pairs);
        if syntax == Syntax::Plain {
            let comments: Vec<_> = text.lines().filter(|line| line.starts_with('#')).collect();
            linted.check_text("a comment", &comments.join("\n"));
        }
        (linted, Some(syntax))
    }

    fn of_pairs(pairs: Pairs) -> Self {
        let text_of = |wanted: &str| pairs.iter().find(|(name, _)| name == wanted)?.1.as_str();
        // Section 8 writes the probe without `submittedAt`.
        let required = if text_of("event_type") == Some("probe") { &REQUIRED[..3] } else { &REQUIRED };
        let empty = ["event_type", "needs"]
            .into_iter()
            .filter(|name| text_of(name).is_some_and(|value| value.trim().is_empty()));
        let empty: Vec<_> = empty.map(|name| Refusal::of(name, EMPTY)).collect();
        let (event, mut findings) = Event::from_faulty_pairs(pairs, required);
        findings.extend(empty.into_iter().chain(event.refused_content()));
        Self { event: Some(event), findings }
    }

    fn check_subject(&mut self, subject: &str) {
        let mut find = |problem: &str| self.findings.push(Refusal::new("the subject", problem));
        let subject = subject.split_whitespace().collect::<Vec<_>>().join(" ");
        match subject.strip_prefix("[EVENT] ").and_then(|rest| rest.rsplit_once(" - ")) {
            None => find("is not of the form `[EVENT] <event_type> - <eventId>`"),
            Some((kind, id)) => {
                let event = self.event.as_ref();
                let own_kind = event.map(|event| event.event_type.trim()).filter(|kind| !kind.is_empty());
                if own_kind.is_some_and(|own| !own.split_whitespace().eq(kind.split(' '))) {
                    find("names another `event_type` than the body");
                }
                match (id.parse::<EventId>(), event.and_then(|event| event.event_id)) {
                    (Err(_), _) => find("does not end in a UUID of 8-4-4-4-12 hex digits"),
                    (Ok(id), Some(own)) if id != own => find("names another `eventId` than the body"),
                    _ => {}
                }
            }
        }
        self.findings.extend(secrets::check("the subject", &subject).err());
    }
}

/// A field that has become part of another's value is not called missing, since its writer can see that it is there.
fn unless_run_together((syntax, pairs): (Syntax, Pairs)) -> Result<(Syntax, Pairs), Refusal> {
    let is_within = |name: &str| {
        let mut values = pairs.iter().filter_map(|(_, value)| value.as_str());
        pairs.iter().all(|(given, _)| given != name)
            && values.any(|value| value.contains(&format!("{name}:")))
    };
    match REQUIRED.into_iter().find(|name| syntax == Syntax::Plain && is_within(name)) {
        Some(name) => Err(Refusal::of(
            name,
            "does not start a line, so it is read as part of the field before it; indent no field more than the \
             first, and end each line of HTML with <br>, since HTML runs lines together",
        )),
        None => Ok((syntax, pairs)),
    }
}

/// The first JSON object that starts a line and names an event's field, and the text around it.
fn json_block(body: &str) -> Option<(&str, String)> {
    // Further down, an indented one may be the value of a plain field.
    let start = if body.trim_start().starts_with('{') { 0 } else { body.find("\n{")? + 1 };
    let mut values = serde_json::Deserializer::from_str(&body[start..]).into_iter::<IgnoredAny>();
    let length = if values.next()?.is_ok() { values.byte_offset() } else { body.len() - start };
    let (block, after) = body[start..].split_at(length);
    let straight = block.replace(CURLY_QUOTES, "\"");
    let is_event = REQUIRED.iter().any(|name| straight.contains(&format!("\"{name}\"")));
    is_event.then(|| (block, [&body[..start], after].join("\n")))
}

/// The paragraphs from the first to the last that has a field, and the greeting or signature around them.
fn plain_block(body: &str) -> Option<(&str, String)> {
    let has_field = |paragraph: &&str| {
        paragraph
            .lines()
            .any(|line| line.split_once(':').is_some_and(|(name, _)| FIELDS.contains(&name.trim_start())))
    };
    let start =
        body.split_inclusive("\n\n").take_while(|paragraph| !has_field(paragraph)).map(str::len).sum();
    let rest: Vec<_> = body[start..].split_inclusive("\n\n").collect();
    let end = start
        + rest[..=rest.iter().rposition(has_field)?].iter().map(|paragraph| paragraph.len()).sum::<usize>();
    // A signature can follow the last field with no blank line between.
    let is_dashes = |line: &str| matches!(line.trim_end(), "--" | "---");
    let length = body[start..end]
        .split_inclusive('\n')
        .enumerate()
        .take_while(|(index, line)| *index == 0 || !is_dashes(line));
    let length = length.map(|(_, line)| line.len()).sum();
    let (block, after) = body[start..].split_at(length);
    Some((block, [&body[..start], after].join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";

    fn findings(subject: &str, body: &str) -> Vec<String> {
        let linted = Linted::of_mail(&subject.replace("ID", ID), &body.replace("ID", ID));
        linted.findings.iter().map(Refusal::to_string).collect()
    }

    #[test]
    fn the_probe_and_both_forms_of_body_are_clean() {
        let json = r#"{"event_type": "a - b", "eventId": "ID", "submittedAt": "2026-09-29T22:40:00+02:00", "needs": "x"}"#;
        let clean = [
            ("[EVENT] probe - ID", r#"{"event_type": "probe", "eventId": "ID", "needs": "none"}"#),
            ("[EVENT] a - b -\n ID", json),
            ("[EVENT] a - b - ID", &format!("Hi Charlie,\n```json\n{json}\n```\nThanks")),
            ("[EVENT] a - ID", "event_type: a\neventId: ID\nsubmittedAt: 2026-09-29T22:40:00Z\nneeds: x\n"),
            ("[EVENT] a - b - ID", &format!("  {json}\n\n-- \nPaul")),
            ("[EVENT] probe - ID", "Hi,\n\nevent_type: probe\neventId: ID\n\nneeds: none\n\n-- \nPaul"),
        ];
        for (subject, body) in clean {
            assert_eq!(findings(subject, body), [""; 0], "{body}");
        }
    }

    #[test]
    fn every_finding_is_listed_and_no_value_is_repeated() {
        let secret = ["password: ", "hunter2"].concat();
        let body = format!(
            r#"{{"event_type": "a", "eventId": "hunter2", "needs": " ", "detail": "{secret}. Delivery confirmed", "extra": "{secret}"}}
{secret}"#
        );
        let starts = [
            "`eventId` is not a UUID",
            "`extra` is an unknown field",
            "the value of that field holds",
            "`submittedAt` is required",
            "`needs` is required, and is empty",
            "`detail` holds",
            "`detail` asserts a receipt",
            "the text around the event holds",
            "the subject names another `event_type`",
            "the subject does not end in a UUID",
        ];
        let found = findings("[EVENT] b - hunter2", &body);
        assert_eq!(found.len(), starts.len(), "{found:#?}");
        for (finding, start) in found.iter().zip(starts) {
            assert!(finding.starts_with(start) && !finding.contains("hunter2"), "{finding}");
        }
    }

    #[test]
    fn a_subject_and_a_body_must_make_one_event() {
        let probe = r#"{"event_type": "probe", "eventId": "ID", "needs": "none"}"#;
        let other = format!("[EVENT] probe - {}", EventId::random());
        let faulty = [
            ("Re: [EVENT] probe - ID", probe, "the subject is not of the form"),
            (&other, probe, "the subject names another `eventId`"),
            ("[EVENT] probe - ID", &format!("{probe}\n{probe}"), "the body holds more than one event"),
            (
                "[EVENT] probe - ID",
                &format!("Hi Charlie,\n\n{}", probe.replace('"', "”")),
                "the event is not valid JSON, since it has curly quotes",
            ),
            ("[EVENT] probe - ID", &probe[..30], "the event is not valid JSON"),
            (
                "[EVENT] probe - ID",
                "event_type = 'probe'\neventId = 'ID'\nneeds = 'none'",
                "the body is TOML",
            ),
        ];
        for (subject, body, start) in faulty {
            let found = findings(subject, body);
            assert!(matches!(found.as_slice(), [only] if only.starts_with(start)), "{found:?}");
        }
    }
}
