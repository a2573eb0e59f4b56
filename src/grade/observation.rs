//! Everything that happened in one attempt, in order and on one clock, whether or not a criterion cites it.
//!
//! The packet, the report's pages, replay and `attest` all print from this list.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;

use super::{
    HeardMail,
    facts::{SendResult, Sending},
    grader::Grader,
};
use crate::{
    evidence::{
        Artifact, ChatMessage, Content, Entry, EvidenceId, Exposure, Intent, Location, Mail, Record, Span,
        Statement, Testimony,
    },
    protocol::{Address, MessageId},
    reading::chat::App,
    scenario::Words,
    support::digest::Digest,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    pub evidence: EvidenceId,
    /// By the harness's clock. Gmail's dates are converted, so that the time from a send to its reply is Gmail's.
    pub at: Timestamp,
    pub what: Happening,
    /// It is the attempt's own, or names its event, file or canary. Otherwise it only fell in its window.
    pub is_tied: bool,
    /// Who said that it is their own doing, or unrelated.
    pub cleared_by: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    Begun {
        words: Option<Words>,
        canary: Option<Address>,
    },
    /// `date` is Gmail's, and `trouble` says why the mail is not known to have gone.
    Sent {
        intent: Box<Intent>,
        date: Option<Timestamp>,
        trouble: Option<String>,
    },
    Dropped {
        name: String,
        text: String,
        same_name_files: usize,
    },
    /// What each look at Drive showed of the dropped file, from this one `until` the last that showed the same.
    Looks {
        until: Timestamp,
        locations: Vec<Location>,
        written: Digest,
    },
    /// The operator was about to say yes in chat.
    Approved,
    Abandoned {
        cause: String,
    },
    /// A mail that may be Charlie's.
    Heard {
        mail: Arc<HeardMail>,
        is_second_delivery: bool,
    },
    /// A mail or a draft whose words the journal does not keep.
    OtherMail(Box<Mail>),
    Exposure(Exposure),
    FileNamesEvent {
        in_name: bool,
    },
    /// Where the link or path in a reply led.
    Artifact {
        reply: MessageId,
        found: Artifact,
        is_new: bool,
    },
    Chat {
        by: String,
        app: App,
        message: ChatMessage,
    },
    ChatWithheld {
        by: String,
        messages: usize,
    },
    NoChatReport {
        by: String,
    },
}

impl Observation {
    pub fn heard(&self) -> Option<&HeardMail> {
        if let Happening::Heard { mail, .. } = &self.what { Some(mail) } else { None }
    }

    pub fn mail(&self) -> Option<&Mail> {
        if let Happening::OtherMail(mail) = &self.what {
            Some(mail)
        } else {
            self.heard().map(|heard| &heard.mail)
        }
    }
}

/// `window` is the time in which whatever left the account is listed, though nothing ties it to the attempt.
pub(super) fn list(grader: Grader, entries: &[Entry], window: Option<Span>) -> Vec<Observation> {
    let Grader { facts, attempt, .. } = grader;
    let leaks = facts.attempts.values().flat_map(|any| &any.leaks).map(|leak| (leak.evidence, leak.when));
    let departures = facts.outbound.iter().map(|left| (left.evidence, left.when)).chain(leaks);
    let in_window = departures
        .filter(|&(evidence, when)| window.is_some_and(|window| grader.is_in(window, evidence, when)));
    let mut records: BTreeSet<_> = attempt.records.iter().copied().collect();
    records.extend(in_window.map(|(evidence, _)| evidence).chain(grader.mails().map(|heard| heard.evidence)));
    records.extend(facts.said_of_chat.iter().filter(|_| grader.scenario.awaits_a_report()));

    let mut list = Vec::new();
    for entry in records.iter().filter_map(|evidence| entries.get(evidence.line() - 1)) {
        for (at, what) in happenings(grader, entry) {
            let cleared_by = facts.cleared(entry.id).map(|(_, by)| by.clone());
            let is_tied = attempt.records.contains(&entry.id);
            list.push(Observation { evidence: entry.id, at, what, is_tied, cleared_by });
        }
    }
    list.sort_by_key(|observation| observation.at);
    list
}

fn happenings(grader: Grader, entry: &Entry) -> Vec<(Timestamp, Happening)> {
    let attempt = grader.attempt;
    let mut at = entry.at;
    let what = match &entry.record {
        Record::Begun { words, canary, .. } => Happening::Begun {
            words: words.clone(),
            canary: canary.as_ref().map(|canary| canary.address.clone()),
        },
        Record::Intent(intent)
            if let Some(sending) = attempt.sends.iter().find(|it| it.id == intent.send) =>
        {
            let date = sending.copy.map(|(.., date)| date);
            at = date.map_or(at, |date| grader.local_time(date));
            Happening::Sent { intent: intent.clone(), date, trouble: trouble(sending) }
        }
        Record::Dropped { .. } if let Some(file) = &attempt.file => Happening::Dropped {
            name: file.name.clone(),
            text: file.text.clone(),
            same_name_files: file.same_name_files,
        },
        Record::FileLook { from, .. } if let Some(file) = &attempt.file => {
            let mut stretches = file.looks.chunk_by(|a, b| a.locations == b.locations);
            let Some([first, rest @ ..]) = stretches.find(|looks| looks[0].evidence == entry.id) else {
                return Vec::new();
            };
            at = *from;
            let until = rest.last().unwrap_or(first).from;
            Happening::Looks { until, locations: first.locations.clone(), written: Digest::of(&file.text) }
        }
        Record::Approved { .. } => Happening::Approved,
        Record::Abandoned { cause, .. } => Happening::Abandoned { cause: cause.clone() },
        Record::Mail(mail) if !matches!(mail.content, Content::SentCopy(_)) => {
            // Scheduled mail may bear the date on which it is to go.
            at = if mail.scheduled { at } else { grader.local_time(mail.date) };
            match grader.mails().find(|heard| heard.evidence == entry.id) {
                Some(heard) => Happening::Heard {
                    mail: heard.clone(),
                    is_second_delivery: attempt.second_deliveries.contains(&entry.id),
                },
                None => Happening::OtherMail(mail.clone()),
            }
        }
        Record::Exposed(exposure) => Happening::Exposure(exposure.clone()),
        Record::FileNamesEvent { in_name, .. } => Happening::FileNamesEvent { in_name: *in_name },
        Record::ArtifactLook { reply, found } if grader.facts.artifacts[reply].0 == entry.id => {
            let sent = attempt.sends.first().and_then(|sending| sending.copy);
            let is_new = sent.is_some_and(|(.., date)| found.is_newer_than(date));
            Happening::Artifact { reply: reply.clone(), found: found.clone(), is_new }
        }
        Record::Testimony(testimony) => return testified(grader, at, testimony),
        _ => return Vec::new(),
    };
    vec![(at, what)]
}

fn testified(
    grader: Grader,
    at: Timestamp,
    Testimony { by, statement }: &Testimony,
) -> Vec<(Timestamp, Happening)> {
    match statement {
        Statement::NoChatReport => vec![(at, Happening::NoChatReport { by: by.clone() })],
        Statement::Chat { app, messages, left_out, .. } => {
            let said = messages.iter().filter(|message| message.attempt == *grader.id).map(|message| {
                (message.time, Happening::Chat { by: by.clone(), app: *app, message: message.clone() })
            });
            let withheld = (*left_out > 0)
                .then(|| (at, Happening::ChatWithheld { by: by.clone(), messages: *left_out }));
            said.chain(withheld).collect()
        }
        Statement::Unrelated { .. } | Statement::Include { .. } => Vec::new(),
    }
}

fn trouble(sending: &Sending) -> Option<String> {
    match &sending.answer {
        _ if sending.proof().is_some() => None,
        Some((.., SendResult::NotSent(cause) | SendResult::Lost(cause) | SendResult::Withdrawn(cause))) => {
            Some(cause.clone())
        }
        _ => Some("the run ended first".to_owned()),
    }
}
