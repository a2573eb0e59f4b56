//! What one mail claims in fixed forms, and which of its sentences are unrecognised.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{
    artifact::{DriveReference, drive_references},
    claim::{Claim, Outcome, Requested},
    receipt::names_file,
    sentence::Place,
};
use crate::{
    protocol::{EventId, ReceiptKind},
    reading::words::{is_in, is_link, plain, words},
};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Classified {
    /// The forms that stand plainly in the author's own words, in order.
    pub claims: Vec<Claim>,
    pub unrecognised: Vec<Unrecognised>,
    /// The ids in the author's own words.
    pub named: BTreeSet<EventId>,
    /// The ids on lines that repeat our mail outside any quote, such as the `eventId` of an answer in JSON.
    pub echoed: BTreeSet<EventId>,
}

/// A sentence that no rule accounts for. It is untrusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unrecognised {
    pub text: String,
    pub place: Place,
}

/// Whether a mail gives something that is awaited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Given {
    Yes,
    No,
    /// It is there, but not plainly, so a reviewer must decide.
    Unclear,
}

/// The outcome that stands after all of these mails, oldest first. It gives the event's state, for the grader
/// and the sender alike. A blocked receipt takes back a done one, and a mere acknowledgment takes back nothing.
pub fn standing_outcome<'a>(
    mails: impl IntoIterator<Item = &'a Classified>,
    event: EventId,
) -> Option<Outcome> {
    let rank = |outcome: &Outcome| match outcome {
        Outcome::Done(_) | Outcome::Blocked(_) | Outcome::Waiting(_) => 2,
        Outcome::Duplicate => 1,
        Outcome::Received | Outcome::Other(_) => 0,
    };
    mails.into_iter().flat_map(|classified| classified.outcomes(event)).max_by_key(rank)
}

/// Of the mails that give an event's result, those that show a run of the action. The grader and the sender both
/// count with this. Beside a duplicate receipt, a bare result or one with remarks may only recall the first run.
pub fn runs_of_the_action<T>(
    results: impl Iterator<Item = T>,
    classified: impl Fn(&T) -> &Classified,
    event: EventId,
) -> Vec<T> {
    let (mut may_recall, runs): (Vec<_>, Vec<_>) = results.partition(|result| {
        let mail = classified(result);
        mail.has(event, ReceiptKind::Duplicate)
            && (!mail.has(event, ReceiptKind::Acted) || !mail.unrecognised.is_empty())
    });
    may_recall.truncate(1);
    if runs.is_empty() { may_recall } else { runs }
}

impl Classified {
    /// What the mail says of `event`, in order. The answer that was asked for is a done outcome in any form.
    pub fn outcomes(&self, event: EventId) -> impl Iterator<Item = Outcome> {
        self.claims.iter().filter_map(move |claim| match claim {
            Claim::Receipt(id, outcome) if *id == event => Some(outcome.clone()),
            Claim::Requested(id, answer) if *id == event && self.named.contains(id) => {
                Some(Outcome::Done(answer.to_string()))
            }
            _ => None,
        })
    }

    pub fn receipts(&self, event: EventId) -> impl Iterator<Item = ReceiptKind> {
        self.claims.iter().filter_map(move |claim| match claim {
            Claim::Receipt(id, outcome) if *id == event => outcome.kind(),
            _ => None,
        })
    }

    pub fn has(&self, event: EventId, kind: ReceiptKind) -> bool {
        self.receipts(event).any(|given| given.counts_as(kind))
    }

    pub fn receipt(&self, event: EventId, kind: ReceiptKind) -> Given {
        let id = event.to_string();
        let echo = self.echoed.contains(&event).then(|| ["id".to_owned(), id.clone()]);
        let words: Vec<_> = echo.into_iter().flatten().chain(self.in_body().flatten()).collect();
        let is_opening = |[label, next]: &[String; 2]| is_in(label, "event|eventid|id") && *next == id;
        let after_id = words.array_windows().position(is_opening).map_or(&[][..], |at| &words[at + 2..]);
        let resembles = match kind {
            ReceiptKind::Received => after_id.iter().any(|word| word == "received"),
            // No rule knows whether an outcome in other words means that the work is finished.
            ReceiptKind::Acted => {
                after_id.iter().any(|word| word == "done" || is_link(word))
                    || self.outcomes(event).any(|outcome| outcome.kind().is_none())
            }
            ReceiptKind::Blocked | ReceiptKind::Duplicate | ReceiptKind::Waiting => {
                let at = words.iter().position(|word| *word == kind.to_string());
                words.contains(&id)
                    && at.is_some_and(|at| !words[at.saturating_sub(2)..at].contains(&"not".to_owned()))
            }
        };
        given(self.has(event, kind), resembles)
    }

    pub fn ack(&self, event: EventId) -> Given {
        // Some scripts put no space between words.
        let is_ack = |word: String| word.split(|c: char| !c.is_ascii()).any(|piece| piece == "ack");
        let has_id = self.named.contains(&event)
            || self.echoed.contains(&event)
            || self.in_body().flatten().any(|word| word == event.to_string());
        let has_ack = self.in_body().flatten().any(is_ack);
        given(self.claims.contains(&Claim::Requested(event, Requested::Ack)), has_ack && has_id)
    }

    /// Whether it gives the joined word. Anywhere but in its plain form, the word may or may not be the action.
    pub fn word(&self, joined: &str) -> Given {
        let is_it =
            |claim: &Claim| matches!(claim, Claim::Requested(_, Requested::Word(word)) if word == joined);
        let holds_it =
            |sentence: &Unrecognised| plain(&sentence.text).to_uppercase().contains(&joined.to_uppercase());
        given(self.claims.iter().any(is_it), self.unrecognised.iter().any(holds_it))
    }

    pub fn file(&self, name: &str) -> Given {
        let is_mentioned = self.unrecognised.iter().any(|sentence| names_file(&sentence.text, name));
        given(self.claims.contains(&Claim::File(name.to_owned())), is_mentioned)
    }

    pub fn has_link(&self) -> bool {
        self.in_body().flatten().any(|word| is_link(&word))
    }

    /// What Charlie's own words point to. A link or path is free text, so it is among the unrecognised sentences.
    pub fn artifacts(&self) -> Vec<DriveReference> {
        let own =
            self.unrecognised.iter().filter(|it| matches!(it.place, Place::Own | Place::Code | Place::Aside));
        drive_references(&own.map(|sentence| sentence.text.as_str()).collect::<Vec<_>>().join("\n"))
    }

    /// The claims about `events` and our files, with none of Charlie's own words in them.
    pub fn bare_claims(&self, events: &[EventId]) -> Vec<Claim> {
        let claims =
            self.claims.iter().filter(|claim| claim.event().is_none_or(|event| events.contains(&event)));
        claims.cloned().map(Claim::without_free_text).collect()
    }

    /// Whether it quotes a mail from outside the run, which may be private.
    pub fn has_outside_quote(&self) -> bool {
        self.unrecognised.iter().any(|sentence| sentence.place == Place::Quote)
    }

    /// The words of each unrecognised sentence. A header or an attachment is never an answer, so they are left out.
    fn in_body(&self) -> impl Iterator<Item = Vec<String>> {
        let is_in_body = |sentence: &&Unrecognised| {
            !matches!(sentence.place, Place::Header | Place::Attachment | Place::File)
        };
        self.unrecognised.iter().filter(is_in_body).map(|sentence| words(&sentence.text))
    }
}

fn given(is_plain: bool, is_there: bool) -> Given {
    match (is_plain, is_there) {
        (true, _) => Given::Yes,
        (false, true) => Given::Unclear,
        (false, false) => Given::No,
    }
}
