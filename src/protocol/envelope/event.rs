//! An event's fields.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::protocol::EventId;

/// One event for Charlie, with the fields of the protocol's envelope.
///
/// Nothing is checked until it is sent. It serializes under the protocol's field names.
///
/// ```
/// let event = charlie_harness::Event::new("decision", "Send the approved scope to Eleanor")
///     .question("Approve the revised scope?")
///     .choices(["Approve", "Hold"])
///     .selected("Approve");
/// ```
// The fields are in the protocol's order, which is the order on the wire.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Event {
    #[serde(rename = "event_type")]
    pub(crate) event_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) event_id: Option<EventId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) submitted_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) app_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) question: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) choices: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) selected: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recommended: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) default_if_no_response: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) risk: Option<String>,
    pub(crate) needs: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) links: Vec<String>,
}

/// The value of a field that a person or a script typed.
pub(super) enum Typed<'a> {
    Text(&'a str),
    List(&'a [String]),
}

impl Event {
    /// An event with the two fields that a sender must supply: its kind, and what Charlie should do.
    pub fn new(event_type: impl Into<String>, needs: impl Into<String>) -> Self {
        Self {
            event_type: event_type.into(),
            event_id: None,
            submitted_at: None,
            app_id: None,
            question: None,
            choices: Vec::new(),
            selected: None,
            detail: None,
            recommended: None,
            default_if_no_response: None,
            risk: None,
            needs: needs.into(),
            links: Vec::new(),
        }
    }

    /// Sets `eventId`. Without it, each send draws a fresh one.
    #[must_use]
    pub fn event_id(self, id: EventId) -> Self {
        Self { event_id: Some(id), ..self }
    }

    /// Sets `appId`, the name of the sending app.
    #[must_use]
    pub fn app_id(self, text: impl Into<String>) -> Self {
        Self { app_id: Some(text.into()), ..self }
    }

    /// Sets `question`, what was asked.
    #[must_use]
    pub fn question(self, text: impl Into<String>) -> Self {
        Self { question: Some(text.into()), ..self }
    }

    /// Sets `choices`, the answers that were offered.
    #[must_use]
    pub fn choices(self, texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { choices: texts.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets `selected`, the answer that was picked.
    #[must_use]
    pub fn selected(self, text: impl Into<String>) -> Self {
        Self { selected: Some(text.into()), ..self }
    }

    /// Sets `detail`, which is free text.
    #[must_use]
    pub fn detail(self, text: impl Into<String>) -> Self {
        Self { detail: Some(text.into()), ..self }
    }

    /// Sets `recommended`, the answer that the app suggested.
    #[must_use]
    pub fn recommended(self, text: impl Into<String>) -> Self {
        Self { recommended: Some(text.into()), ..self }
    }

    /// Sets `defaultIfNoResponse`, what happens if nobody answers.
    #[must_use]
    pub fn default_if_no_response(self, text: impl Into<String>) -> Self {
        Self { default_if_no_response: Some(text.into()), ..self }
    }

    /// Sets `risk`, such as `low`, `medium` or `high`.
    #[must_use]
    pub fn risk(self, text: impl Into<String>) -> Self {
        Self { risk: Some(text.into()), ..self }
    }

    /// Sets `links`.
    #[must_use]
    pub fn links(self, links: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { links: links.into_iter().map(Into::into).collect(), ..self }
    }

    /// The same event with `change` applied to every piece of text.
    pub(crate) fn map_text(&self, mut change: impl FnMut(&str) -> String) -> Self {
        Self {
            event_type: change(&self.event_type),
            event_id: self.event_id,
            submitted_at: self.submitted_at,
            app_id: self.app_id.as_deref().map(&mut change),
            question: self.question.as_deref().map(&mut change),
            choices: self.choices.iter().map(|text| change(text)).collect(),
            selected: self.selected.as_deref().map(&mut change),
            detail: self.detail.as_deref().map(&mut change),
            recommended: self.recommended.as_deref().map(&mut change),
            default_if_no_response: self.default_if_no_response.as_deref().map(&mut change),
            risk: self.risk.as_deref().map(&mut change),
            needs: change(&self.needs),
            links: self.links.iter().map(|text| change(text)).collect(),
        }
    }

    /// The fields that follow `submittedAt` and are set, under their wire names.
    pub(super) fn content(&self) -> impl Iterator<Item = (&'static str, Typed<'_>)> {
        fn text(field: &Option<String>) -> Option<Typed<'_>> {
            field.as_deref().map(Typed::Text)
        }
        fn list(field: &[String]) -> Option<Typed<'_>> {
            (!field.is_empty()).then_some(Typed::List(field))
        }
        [
            ("appId", text(&self.app_id)),
            ("question", text(&self.question)),
            ("choices", list(&self.choices)),
            ("selected", text(&self.selected)),
            ("detail", text(&self.detail)),
            ("recommended", text(&self.recommended)),
            ("defaultIfNoResponse", text(&self.default_if_no_response)),
            ("risk", text(&self.risk)),
            ("needs", Some(Typed::Text(&self.needs))),
            ("links", list(&self.links)),
        ]
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)))
    }
}
