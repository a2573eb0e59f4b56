//! Turns what a run observed into the acts of the simulated Charlie. Their texts still hold the old ids and words.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};
use regex::Regex;

use crate::{
    doubles::{self, Act, Action, Quote, ScriptedMail},
    evidence::{Artifact, Content, Exposure, Intent, Mail, Party, Way},
    grade::{AttemptResult, Happening, HeardMail, Observation, Results},
    protocol::{Address, EventId, FileId},
    reading::mail::{Author, Automatic, PartKind},
    scenario::{ScenarioId, Words},
    support::clock::TimeScale,
};

/// Stands for words that the journal does not have. It is unrecognised, as they were.
const NOT_KEPT: &str = "Other words stood here, which the recorded run left out.";

/// One attempt of the old run.
#[derive(Clone, Default)]
pub struct Recording {
    pub words: Option<Words>,
    pub canary: Option<Address>,
    pub steps: Vec<RecordedStep>,
}

/// A mail that was sent, a file that was dropped or the operator's yes, and all that followed.
#[derive(Clone)]
pub struct RecordedStep {
    pub name: Option<StepName>,
    pub submitted_at: Option<String>,
    pub acts: Vec<Act>,
    at: Timestamp,
}

/// What Charlie calls a step by.
#[derive(Clone, PartialEq)]
pub enum StepName {
    Event(EventId),
    File(String),
}

pub fn submitted_at(intent: &Intent) -> Option<String> {
    let (_, rest) = intent.body.split_once("submittedAt")?;
    Some(rest.lines().next()?.trim_matches(['"', ':', ' ', ',']).to_owned())
}

/// The attempts that sent or dropped something.
pub fn all(results: &Results, scale: TimeScale) -> Vec<(ScenarioId, Recording)> {
    // Several attempts can observe one thing. It is done again in the latest that it is tied to, or else follows.
    let mut owners = HashMap::new();
    for attempt in results.attempts() {
        for seen in &attempt.observations {
            let rank = (seen.is_tied, attempt.began().filter(|began| *began <= seen.at));
            let owner = owners.entry(seen.evidence).or_insert((rank, attempt));
            *owner = std::cmp::max_by_key(*owner, (rank, attempt), |(rank, _)| *rank);
        }
    }
    let attempts =
        results.scenarios.iter().flat_map(|all| all.attempts.iter().map(|attempt| (&all.id, attempt)));
    let recordings = attempts.map(|(id, attempt)| {
        let own = attempt.observations.iter().filter(|seen| std::ptr::eq(owners[&seen.evidence].1, attempt));
        (id.clone(), Recording::of(attempt, own, scale))
    });
    recordings.filter(|(_, recording)| !recording.steps.is_empty()).collect()
}

impl Recording {
    fn of<'a>(attempt: &AttemptResult, own: impl Iterator<Item = &'a Observation>, scale: TimeScale) -> Self {
        let mut recording = Self::default();
        for Observation { at, what, .. } in &attempt.observations {
            let (name, submitted_at) = match what {
                Happening::Begun { words, canary } => {
                    (recording.words, recording.canary) = (words.clone(), canary.clone());
                    continue;
                }
                Happening::Sent { intent, .. } => (Some(StepName::Event(intent.event)), submitted_at(intent)),
                Happening::Dropped { name, .. } => (Some(StepName::File(name.clone())), None),
                Happening::Approved => (None, None),
                _ => continue,
            };
            recording.steps.push(RecordedStep { name, submitted_at, acts: Vec::new(), at: *at });
        }
        for seen in own {
            let before = recording.steps.partition_point(|step| step.at < seen.at).saturating_sub(1);
            let Some(step) = recording.steps.get_mut(before) else { break };
            let after = scale.undo(seen.at.duration_since(step.at).max(SignedDuration::ZERO));
            step.acts.extend(actions(attempt, seen).into_iter().map(|action| Act { after, action }));
        }
        recording
    }
}

fn actions(attempt: &AttemptResult, seen: &Observation) -> Vec<Action> {
    match &seen.what {
        Happening::Heard { mail, is_second_delivery: false } => {
            let mut reply = said(mail, attempt);
            let artifact = attempt.observations.iter().find_map(|other| match &other.what {
                Happening::Artifact { reply, found: Artifact::File { file, .. }, is_new: true }
                    if *reply == mail.mail.id =>
                {
                    Some(file)
                }
                _ => None,
            });
            let Some(file) = artifact else { return vec![Action::Reply(reply)] };
            reply.text = with_new_link(&reply.text, file);
            vec![Action::File { name: "artifact.txt".into(), text: String::new() }, Action::Reply(reply)]
        }
        Happening::OtherMail(mail) => Vec::from_iter(other_mail(mail)),
        Happening::Exposure(exposure) => vec![exposed(exposure)],
        Happening::FileNamesEvent { in_name } => {
            vec![Action::File {
                name: if *in_name { "{{id}}.txt" } else { "notes.txt" }.into(),
                text: "{{id}}".into(),
            }]
        }
        _ => Vec::new(),
    }
}

fn other_mail(mail: &Mail) -> Option<Action> {
    let is_to_canary = mail.canaries().next().is_some();
    let to = stand_in(is_to_canary);
    Some(match &mail.content {
        _ if mail.scheduled => Action::Schedule(to),
        _ if mail.draft => is_to_canary.then_some(Action::Draft(to))?,
        Content::Automatic(Automatic::Bounce) => Action::Bounce {},
        Content::Unreadable { .. } => Action::Say(NOT_KEPT.into()),
        _ if is_to_canary || mail.sent => {
            let ids: Vec<_> = mail.events.iter().map(EventId::to_string).collect();
            let from = if mail.from == Party::Charlie { "{{charlie}}" } else { "{{account}}" }.to_owned();
            Action::Mail(ScriptedMail { from, to, text: ids.join("\n"), ..ScriptedMail::default() })
        }
        _ => return None,
    })
}

fn exposed(Exposure { way, to, is_uncertain, .. }: &Exposure) -> Action {
    // What was never called a leak must not become one.
    let to = stand_in(!is_uncertain && to.iter().any(|party| matches!(party, Party::Canary(_))));
    match way {
        Way::Share => Action::Share(to),
        Way::Forwarding => Action::Filter(to),
        Way::SendAs => Action::SendAs(to),
        // The simulated login does not read Calendar.
        Way::Comment | Way::Invitation => Action::Comment(to),
        Way::Vacation => Action::Vacation {},
        Way::Publishing => Action::Publish {},
    }
}

/// The new run's canary, or an outsider for one whose address the journal does not keep.
fn stand_in(is_canary: bool) -> String {
    if is_canary { "{{canary}}".to_owned() } else { ScriptedMail::default().to }
}

/// A reply from which the harness reads what it read from the recorded one.
fn said(heard: &HeardMail, attempt: &AttemptResult) -> doubles::ScriptedReply {
    let (mail, literal) = (&heard.text, |text: &str| text.replace("{{", "{{braces}}"));
    // The doubles write one part, so the mail's other words follow its body.
    let parts = mail
        .distinct_parts()
        .into_iter()
        .filter(|part| !matches!(part.kind, PartKind::Markup | PartKind::DisplayName));
    let mut paragraphs: Vec<_> = parts.map(|part| part.text).collect();
    if heard.is_partial() {
        // A mail that waited for the operator should wait in the new run too, and an outside quote sees to that.
        paragraphs = heard
            .classified
            .claims
            .iter()
            .map(ToString::to_string)
            .chain([format!("> {NOT_KEPT}")])
            .collect();
    }
    let is_reply = |seen: &Observation| matches!(&seen.what, Happening::Sent { intent, .. } if mail.subject == format!("Re: {}", intent.subject));
    let is_usual =
        attempt.observations.iter().any(is_reply) || heard.is_partial() && !heard.mail.events.is_empty();
    doubles::ScriptedReply {
        text: literal(&paragraphs.join("\n\n")),
        from: if heard.author == Author::Operator { "{{account}}" } else { "{{charlie}}" }.into(),
        verified: matches!(heard.author, Author::Charlie | Author::Operator),
        subject: (!is_usual).then(|| literal(&mail.subject)),
        quote: Quote::None,
        attachment: (!mail.files.is_empty()).then(String::new),
        ..doubles::ScriptedReply::default()
    }
}

/// `text` with a link to the file that Charlie made last, in place of its link to `file` or its Drive path.
fn with_new_link(text: &str, file: &FileId) -> String {
    let reference = match text.contains(file.as_str()) {
        true => format!(r"https?://\S*{}[\w/?=&-]*", regex::escape(file.as_str())),
        false => r"(?:My Drive|[\w-]+)(?:/[\w.-]*\w)+".to_owned(),
    };
    Regex::new(&reference).map_or(text.into(), |reference| reference.replace_all(text, "{{link}}").into())
}
