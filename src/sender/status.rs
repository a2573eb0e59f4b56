//! What is proven about one event, and the words for it.

use std::fmt;

use serde::{Serialize, Serializer};

use super::ledger::SendRecord;
use crate::{
    protocol::{EventId, NO_CONFIRMATION, State},
    reading::forms::Outcome,
    support::text,
};

const NOT_SENT: &str = "Not sent: Gmail held the mail back, probably at the account's sending limit";

/// What is proven about one event.
///
/// It displays as one line that is safe to show: "Sent to Charlie", "Charlie received it", "Done: …",
/// or "No confirmation from Charlie yet." It serializes as `{"eventId", "state", "display", …}`.
#[derive(Clone, Debug)]
pub struct Status {
    pub(super) event_id: EventId,
    pub(super) state: State,
    pub(super) answer: Option<Answer>,
    pub(super) notes: Vec<String>,
    pub(super) acted_twice: bool,
    /// Whether a wait ended short of its goal.
    pub(super) fell_short: bool,
    /// The send that this is the result of. A wait then counts only what came after it.
    pub(super) attempt: Option<SendRecord>,
}

/// What has been said of an event, beyond a plain acknowledgment. The texts are Charlie's, and untrusted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// Charlie acted, with this outcome.
    Done(String),
    /// Charlie did not act, for this reason.
    Blocked(String),
    /// Charlie had the `eventId` already and did not run it again. That says nothing of the first run.
    Duplicate,
    /// The mail came back undelivered.
    Bounced,
    /// Charlie has asked its owner, in these words, and acts only after a yes. It is not final, so a wait goes on.
    Waiting(String),
    /// Gmail accepted the mail and then said that it did not send it, as it does at the account's sending limit.
    NotSent,
}

impl Status {
    pub(super) fn new(event_id: EventId, state: State) -> Self {
        Self {
            event_id,
            state,
            answer: None,
            notes: Vec::new(),
            acted_twice: false,
            fell_short: false,
            attempt: None,
        }
    }

    /// The event that this is about.
    pub fn event_id(&self) -> EventId {
        self.event_id
    }

    /// The highest state for which there is proof.
    pub fn state(&self) -> State {
        self.state
    }

    /// How the event ended, or that Charlie is waiting for its owner, if that is known.
    pub fn answer(&self) -> Option<&Answer> {
        self.answer.as_ref()
    }

    /// Why more may be true than is proven, such as Google failing during a wait, and any words of
    /// Charlie's beyond the fixed forms. Show them beside the state.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Whether a repeat within 24 hours got a second outcome, where the protocol wants the duplicate receipt.
    pub fn acted_twice(&self) -> bool {
        self.acted_twice
    }

    /// Whether waiting longer for `goal` would be of no use.
    pub(super) fn settles(&self, goal: State) -> bool {
        let is_final = |answer: &Answer| match answer {
            // A duplicate receipt ends the matter for the repeat, but the first copy may still be running.
            Answer::Duplicate => self.attempt.is_some(),
            Answer::Waiting(_) => false,
            _ => true,
        };
        self.state >= goal || self.answer.as_ref().is_some_and(is_final)
    }
}

impl Answer {
    pub(super) fn of(outcome: Outcome) -> Option<Self> {
        match outcome {
            Outcome::Done(words) => Some(Self::Done(words)),
            Outcome::Blocked(reason) => Some(Self::Blocked(reason)),
            Outcome::Waiting(reason) => Some(Self::Waiting(reason)),
            Outcome::Duplicate => Some(Self::Duplicate),
            Outcome::Received | Outcome::Other(_) => None,
        }
    }

    pub(super) fn words(&self) -> Option<&str> {
        match self {
            Self::Done(words) | Self::Blocked(words) | Self::Waiting(words) => Some(words),
            Self::Duplicate | Self::Bounced | Self::NotSent => None,
        }
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Done(_) => "done",
            Self::Blocked(_) => "blocked",
            Self::Duplicate => "duplicate",
            Self::Bounced => "bounced",
            Self::Waiting(_) => "waiting",
            Self::NotSent => "not-sent",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&text::one_line(&match &self.answer {
            Some(Answer::Done(outcome)) if self.acted_twice => {
                State::Acted.display(&format!("{outcome} (acted on twice)"))
            }
            Some(Answer::Done(outcome)) => State::Acted.display(outcome),
            Some(Answer::Blocked(reason)) if reason.is_empty() => "Blocked: no reason given".to_owned(),
            Some(Answer::Blocked(reason) | Answer::Waiting(reason)) => format!("Blocked: {reason}"),
            Some(Answer::Duplicate) => "Duplicate: not re-run".to_owned(),
            Some(Answer::Bounced) => "Bounced: the mail did not reach Charlie".to_owned(),
            Some(Answer::NotSent) => NOT_SENT.to_owned(),
            None if self.fell_short && self.state < State::Received => NO_CONFIRMATION.to_owned(),
            None => self.state.display(""),
        }))
    }
}

impl Serialize for Status {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Json<'a> {
            event_id: EventId,
            state: State,
            display: String,
            #[serde(skip_serializing_if = "Option::is_none")]
            answer: Option<&'a str>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
            #[serde(rename = "acted_twice", skip_serializing_if = "std::ops::Not::not")]
            acted_twice: bool,
        }
        let (display, answer) = (self.to_string(), self.answer.as_ref().map(Answer::name));
        Json {
            event_id: self.event_id,
            state: self.state,
            display,
            answer,
            notes: &self.notes,
            acted_twice: self.acted_twice,
        }
        .serialize(serializer)
    }
}
