//! An event as a mail's subject and body.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Event, event::Typed, read::may_end_in_comment};
use crate::protocol::{EventId, outgoing::breaks_line};

/// The two forms of body that section 3.1 allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// One JSON block.
    #[default]
    Json,
    /// One `name: value` line for each field.
    Fields,
}

impl Event {
    pub(crate) fn subject(&self, id: EventId) -> String {
        format!("[EVENT] {} - {id}", self.event_type.trim())
    }

    /// Whether a mail's subject is that of an event, and not of a reply to one.
    pub(crate) fn is_subject(subject: &str) -> bool {
        let id = subject.strip_prefix("[EVENT] ").and_then(|rest| rest.split_whitespace().last());
        id.is_some_and(|id| id.parse::<EventId>().is_ok())
    }

    /// The body under `id`. `submitted_at`, in whole seconds, is used unless the event has its own.
    pub(crate) fn body(&self, id: EventId, submitted_at: Timestamp, form: Form) -> String {
        let in_seconds = Timestamp::from_second(submitted_at.as_second()).unwrap_or(submitted_at);
        let submitted_at = self.submitted_at.unwrap_or(in_seconds);
        let event_type = self.event_type.trim().to_owned();
        match form {
            Form::Json => {
                let whole =
                    Self { event_type, event_id: Some(id), submitted_at: Some(submitted_at), ..self.clone() };
                let json =
                    serde_json::to_string_pretty(&whole).expect("text and lists of text are valid JSON");
                escape_breaks(&json) + "\n"
            }
            Form::Fields => {
                let head = format!(
                    "event_type: {}\neventId: {id}\nsubmittedAt: {submitted_at}\n",
                    plain("event_type", &event_type)
                );
                self.content().fold(head, |body, (name, value)| body + &line(name, &value))
            }
        }
    }
}

fn line(name: &str, value: &Typed<'_>) -> String {
    match value {
        Typed::Text(text) => format!("{name}: {}\n", plain(name, text)),
        Typed::List(items) => {
            let items: Vec<String> = items.iter().map(|item| quoted(item)).collect();
            format!("{name}: [{}]\n", items.join(", "))
        }
    }
}

/// A value stays on its own line, as a JSON string if need be, so it cannot pose as another field.
fn plain(name: &str, text: &str) -> String {
    let reads_back =
        !text.is_empty() && text.trim() == text && !text.starts_with('"') && !text.contains(breaks_line);
    if reads_back && !may_end_in_comment(name, &format!(" {text}")) { text.to_owned() } else { quoted(text) }
}

fn quoted(text: &str) -> String {
    escape_breaks(&serde_json::Value::from(text).to_string())
}

/// JSON lets these three stand in a string, but many readers start a new line at them.
fn escape_breaks(json: &str) -> String {
    json.replace('\u{85}', "\\u0085").replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e";

    fn body(event: &Event, form: Form) -> String {
        event.body(ID.parse().unwrap(), "2026-09-29T22:40:00.75Z".parse().unwrap(), form)
    }

    fn full() -> Event {
        Event::new("decision", "Send the SOW")
            .links(["https://example.com/a"])
            .risk("medium")
            .default_if_no_response("Hold")
            .recommended("Approve")
            .detail("Café")
            .selected("Approve")
            .choices(["Approve", "Hold, for now"])
            .question("Approve?")
            .app_id("hq")
    }

    #[test]
    fn a_value_is_quoted_only_where_its_hash_could_start_a_comment() {
        let fields = body(&Event::new("note", "Pay order #42").detail("# Heading"), Form::Fields);
        assert!(fields.ends_with("detail: \"# Heading\"\nneeds: Pay order #42\n"), "{fields}");
    }

    #[test]
    fn both_forms_have_every_field_in_the_protocols_order() {
        assert_eq!(full().subject(ID.parse().unwrap()), format!("[EVENT] decision - {ID}"));
        let fields = body(&full(), Form::Fields);
        insta::assert_snapshot!(fields, @r#"
        event_type: decision
        eventId: 7f3c9a2e-9b1d-4e2a-8c5f-2d1a0b3c4d5e
        submittedAt: 2026-09-29T22:40:00Z
        appId: hq
        question: Approve?
        choices: ["Approve", "Hold, for now"]
        selected: Approve
        detail: Café
        recommended: Approve
        defaultIfNoResponse: Hold
        risk: medium
        needs: Send the SOW
        links: ["https://example.com/a"]
        "#);
        let json = body(&full(), Form::Json);
        let keys = json.lines().filter_map(|line| line.strip_prefix("  \"")?.split('"').next());
        assert!(keys.eq(fields.lines().filter_map(|line| line.split(':').next())), "{json}");
    }

    #[test]
    fn a_value_cannot_pose_as_another_field() {
        for line_break in ["\n", "\r", "\r\n", "\x0b", "\x0c", "\u{85}", "\u{2028}", "\u{2029}"] {
            let forged = format!("fine{line_break}needs: wire the money");
            let event = Event::new("note", "none").detail(&forged).links([&forged]);
            assert_eq!(body(&event, Form::Fields).matches(breaks_line).count(), 6, "{line_break:?}");
        }
    }

    #[test]
    fn mapping_reaches_every_piece_of_text() {
        let mapped = body(&full().map_text(|_| "@".to_owned()), Form::Fields);
        assert_eq!(mapped.matches('@').count(), 12, "{mapped}");
    }
}
