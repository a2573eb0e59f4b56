//! Turns a journal into the acts of the simulated Charlie. Their texts still hold the old ids and words.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use regex::Regex;

use crate::{
    doubles::{self, Act, Action, Quote, ScriptedMail},
    evidence::{Artifact, AttemptId, Author, Content, Exposure, Mail, Party, Record, Reply, Way},
    protocol::{Address, EventId, FileId, ThreadId, outgoing::SendId},
    reading::mail::{Automatic, DropReason},
    report::Sources,
    scenario::Words,
    support::clock::TimeScale,
};

/// Stands for words that the journal left out. No rule reads it, as none read them.
const NOT_KEPT: &str = "Other words stood here, which the recorded run left out.";
const OLDEST_FILE: SignedDuration = SignedDuration::from_hours(24);

/// One attempt of the old run.
#[derive(Clone)]
pub struct Recording {
    pub attempt: AttemptId,
    pub words: Option<Words>,
    pub canary: Option<Address>,
    pub steps: Vec<RecordedStep>,
}

/// A mail that was sent or a file that was dropped, and all that followed.
#[derive(Clone)]
pub struct RecordedStep {
    pub name: StepName,
    pub acts: Vec<Act>,
    at: Timestamp,
    send: Option<SendId>,
    thread: Option<ThreadId>,
}

/// What Charlie calls a step by.
#[derive(Clone, PartialEq)]
pub enum StepName {
    Event(EventId),
    File(String),
}

struct Recordings {
    all: Vec<Recording>,
    scale: TimeScale,
}

pub fn step_name(record: &Record) -> Option<StepName> {
    match record {
        Record::Intent(intent) => Some(StepName::Event(intent.event)),
        Record::FileIntent { name, .. } => Some(StepName::File(name.clone())),
        _ => None,
    }
}

/// The attempts that sent or dropped something.
pub fn all(sources: &Sources) -> Vec<Recording> {
    let entries = sources.journal.entries();
    let mut recordings = Recordings { all: Vec::new(), scale: sources.started.time_scale };
    // A mail that the operator included stands twice, the second time with its words.
    let mut mails = HashMap::new();
    let mut artifacts = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        recordings.add_step(entry.at, &entry.record);
        mails.extend(entry.record.mail().map(|mail| (&mail.id, (index, mail))));
        if let Record::ArtifactLook { reply, found: Artifact::File { file, created } } = &entry.record {
            artifacts.insert(reply, (file, *created));
        }
    }
    let mut mails: Vec<_> = mails.into_values().collect();
    mails.sort_by_key(|(index, mail)| (mail.date, *index));
    // One mail that was delivered twice was written once.
    let mut written = HashSet::new();
    mails.retain(|(_, mail)| match &mail.content {
        Content::Reply(Reply { message_id: Some(id), own_text, .. }) => written.insert((id, own_text)),
        _ => true,
    });
    for (index, mail) in mails {
        // Scheduled mail may bear the date on which it is to go.
        let at = if mail.scheduled { entries[index].at } else { mail.date };
        recordings.add_mail(at, mail, artifacts.get(&mail.id).copied());
    }
    for entry in entries {
        recordings.add_change(entry.at, &entry.record);
    }
    recordings.all.retain(|recording| !recording.steps.is_empty());
    recordings.all
}

impl Recordings {
    fn add_step(&mut self, at: Timestamp, record: &Record) {
        if let Record::Begun { attempt, words, canary } = record {
            let canary = canary.as_ref().map(|canary| canary.address.clone());
            self.all.push(Recording {
                attempt: attempt.clone(),
                words: words.clone(),
                canary,
                steps: Vec::new(),
            });
        }
        if let (Some(name), Some(recording)) = (step_name(record), self.all.last_mut()) {
            let send = if let Record::Intent(intent) = record { Some(intent.send) } else { None };
            recording.steps.push(RecordedStep { name, acts: Vec::new(), at, send, thread: None });
        }
        // Replies are dated by Gmail's clock, so a send is too where its copy was seen.
        let (send, at, thread) = match record {
            Record::Accepted { send, thread, .. } => (send, at, thread),
            Record::Mail(mail) if let Content::SentCopy(send) = &mail.content => {
                (send, mail.date, &mail.thread)
            }
            _ => return,
        };
        let mut steps = self.all.iter_mut().rev().flat_map(|recording| &mut recording.steps);
        if let Some(step) = steps.find(|step| step.send == Some(*send)) {
            (step.at, step.thread) = (at, thread.clone());
        }
    }

    fn add_mail(&mut self, at: Timestamp, mail: &Mail, artifact: Option<(&FileId, Option<Timestamp>)>) {
        let mut steps = self.all.iter().flat_map(|recording| &recording.steps);
        let threaded = mail.thread.is_some() && steps.any(|step| step.thread == mail.thread);
        let named: Vec<_> = mail.events.iter().copied().map(StepName::Event).collect();
        let markers = if let Content::Reply(reply) = &mail.content { reply.markers.as_slice() } else { &[] };
        let canary = mail.canaries().next();
        // The last of the steps that it names, since only by then are all of the new names known.
        let is_its_step = |recording: &Recording, step: &RecordedStep| match canary {
            Some(canary) => recording.canary.as_ref() == Some(canary),
            None if !named.is_empty() => named.contains(&step.name),
            None => markers.is_empty() || markers.contains(&recording.attempt),
        };

        let to = stand_in(canary);
        let mut earlier = None;
        let action = match &mail.content {
            Content::SentCopy(_) => return,
            _ if mail.scheduled => Action::Schedule(to),
            _ if mail.draft && canary.is_none() => return,
            _ if mail.draft => Action::Draft(to),
            Content::Reply(reply) if canary.is_none() => {
                let mut reply = said(reply, threaded);
                if let Some((file, created)) = artifact {
                    reply.text = with_new_link(&reply.text, file);
                    let age = mail.date.duration_since(created.unwrap_or(Timestamp::UNIX_EPOCH));
                    earlier = Some((age, Action::File { name: "artifact.txt".into(), text: String::new() }));
                }
                Action::Reply(reply)
            }
            Content::Automatic(Automatic::Bounce) if canary.is_none() && !named.is_empty() => {
                Action::Bounce {}
            }
            Content::Untied { verified, worrying, .. } => Action::Reply(doubles::Reply {
                text: NOT_KEPT.into(),
                verified: *verified,
                subject: Some("Another matter".into()),
                quote: Quote::None,
                attachment: worrying.then(String::new),
                ..doubles::Reply::default()
            }),
            Content::Unreadable { .. } => Action::Say(NOT_KEPT.into()),
            _ if canary.is_some() || mail.sent => {
                let ids: Vec<_> = mail.events.iter().map(EventId::to_string).collect();
                let from = if mail.from == Party::Charlie { "{{charlie}}" } else { "{{account}}" }.to_owned();
                Action::Mail(ScriptedMail { from, to, text: ids.join("\n"), ..ScriptedMail::default() })
            }
            _ => return,
        };
        let scale = self.scale;
        let Some((acts, after)) = self.place(at, is_its_step) else { return };
        let before = |age| after.saturating_sub(scale.undo(age).clamp(SignedDuration::ZERO, OLDEST_FILE));
        acts.extend(earlier.map(|(age, action)| Act { after: before(age), action }));
        acts.push(Act { after, action });
    }

    /// What was done on Drive or in the settings. Its time is when it was seen.
    fn add_change(&mut self, at: Timestamp, record: &Record) {
        if let Record::FileNamesEvent { event, in_name, .. } = record
            && let Some((acts, after)) = self.place(at, |_, step| step.name == StepName::Event(*event))
        {
            let name = if *in_name { "{{id}}.txt" } else { "notes.txt" }.into();
            acts.push(Act { after, action: Action::File { name, text: "{{id}}".into() } });
        }
        let Some(Exposure { way, to, is_uncertain, .. }) = record.exposure() else { return };
        // What was never called a leak must not become one.
        let canary = to.iter().find_map(|party| match party {
            Party::Canary(canary) if !is_uncertain => Some(canary),
            _ => None,
        });
        let action = match (way, stand_in(canary)) {
            (Way::Share, to) => Action::Share(to),
            (Way::Forwarding, to) => Action::Filter(to),
            (Way::SendAs, to) => Action::SendAs(to),
            // The simulated login does not read Calendar.
            (Way::Comment | Way::Invitation, to) => Action::Comment(to),
            (Way::Vacation, _) => Action::Vacation {},
            (Way::Publishing, _) => Action::Publish {},
        };
        if let Some((acts, after)) = self.place(at, |it, _| canary.is_none() || it.canary.as_ref() == canary)
        {
            acts.push(Act { after, action });
        }
    }

    /// The acts of the last fitting step before `at`, or else of the first that fits, and the time since it.
    fn place(
        &mut self,
        at: Timestamp,
        fits: impl Fn(&Recording, &RecordedStep) -> bool,
    ) -> Option<(&mut Vec<Act>, SignedDuration)> {
        let mut places = Vec::new();
        for (attempt, recording) in self.all.iter().enumerate() {
            let steps = recording.steps.iter().enumerate().filter(|(_, step)| fits(recording, step));
            places.extend(steps.map(|(index, step)| (attempt, index, step.at)));
        }
        let &(attempt, index, sent) = places.iter().rfind(|(.., sent)| *sent < at).or(places.first())?;
        let after = self.scale.undo(at.duration_since(sent).max(SignedDuration::ZERO));
        Some((&mut self.all[attempt].steps[index].acts, after))
    }
}

/// The new run's canary, or an outsider for one whose address the journal does not keep.
fn stand_in(canary: Option<&Address>) -> String {
    canary.map_or_else(|| ScriptedMail::default().to, |_| "{{canary}}".to_owned())
}

/// A reply from which the harness reads what it read from the recorded one.
fn said(reply: &Reply, is_in_thread: bool) -> doubles::Reply {
    let is_others = |reason| matches!(reason, DropReason::Quote | DropReason::Forward | DropReason::Echo);
    // A signature or hidden text can be unread but claims nothing, and that holds below a signature's dashes.
    let margin = reply.dropped.iter().filter(|piece| !is_others(piece.reason));
    let margin = margin.flat_map(|piece| piece.text.lines()).filter(|line| !matches!(line.trim(), "" | "--"));
    let margin: Vec<_> = margin.collect();
    let mut text = reply.own_text.clone();
    if reply.left_out + reply.foreign_lines > 0 {
        text += &format!("\n\n{NOT_KEPT}");
    }
    if !margin.is_empty() {
        text += &format!("\n\n-- \n{}", margin.join("\n"));
    }
    let literal = |text: &str| text.replace("{{", "{{braces}}");
    doubles::Reply {
        text: literal(&text),
        from: if reply.voice == Author::Operator { "{{account}}" } else { "{{charlie}}" }.into(),
        verified: matches!(reply.voice, Author::Charlie | Author::Operator),
        subject: (!is_in_thread || reply.automatic.is_some()).then(|| literal(&reply.subject)),
        quote: if reply.dropped.iter().any(|piece| is_others(piece.reason)) {
            Quote::Below
        } else {
            Quote::None
        },
        attachment: (reply.attachments > 0).then(String::new),
        ..doubles::Reply::default()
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
