//! Turns a journal into the acts of the simulated Charlie. Their texts still hold the old ids and words.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use regex::Regex;

use crate::{
    doubles::{self, Act, Action, Quote, ScriptedMail},
    evidence::{Artifact, AttemptId, Content, Exposure, Mail, Party, Record, Statement, StoredMail, Way},
    protocol::{Address, EventId, FileId, ThreadId, outgoing::SendId},
    reading::mail::{Author, Automatic, PartKind},
    report::Sources,
    scenario::Words,
    support::clock::TimeScale,
};

/// Stands for words that the journal does not have. It is unrecognised, as they were.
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
    pub submitted_at: Option<String>,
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

/// The `submittedAt` of the event that a record announces.
pub fn submitted_at(record: &Record) -> Option<String> {
    let Record::Intent(intent) = record else { return None };
    let (_, rest) = intent.body.split_once("submittedAt")?;
    Some(rest.lines().next()?.trim_matches(['"', ':', ' ', ',']).to_owned())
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

    let mut mails = HashMap::new();
    let mut artifacts = HashMap::new();
    for (index, entry) in entries.iter().enumerate() {
        recordings.add_step(entry.at, &entry.record);
        mails.extend(entry.record.mail().map(|mail| (entry.id, (index, mail.clone()))));
        if let Record::Testimony(testimony) = &entry.record
            && let Statement::Include { item, text } = &testimony.statement
            && let Some((_, mail)) = mails.get_mut(item)
            && let Some(stored) = mail.stored()
        {
            mail.content = Content::Whole(StoredMail { text: text.clone(), ..stored.clone() });
        }
        if let Record::ArtifactLook { reply, found: Artifact::File { file, created } } = &entry.record {
            artifacts.insert(reply, (file, *created));
        }
    }
    let mut mails: Vec<_> = mails.into_values().collect();
    mails.sort_by_key(|(index, mail)| (mail.date, *index));
    // One mail that was delivered twice was written once.
    let mut written = HashSet::new();
    mails.retain(|(_, mail)| match mail.stored() {
        Some(StoredMail { message_id: Some(id), text, .. }) => written.insert((id.clone(), text.body())),
        _ => true,
    });
    for (index, mail) in mails {
        // Scheduled mail may bear the date on which it is to go.
        let at = if mail.scheduled { entries[index].at } else { mail.date };
        recordings.add_mail(at, &mail, artifacts.get(&mail.id).copied());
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
            recording.steps.push(RecordedStep {
                name,
                submitted_at: submitted_at(record),
                acts: Vec::new(),
                at,
                send,
                thread: None,
            });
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
        let markers = mail.stored().map_or(&[][..], |stored| &stored.markers);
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
            Content::Whole(stored) | Content::Waiting(stored) => {
                let mut reply = said(stored, matches!(mail.content, Content::Whole(_)), threaded);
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
        let Record::Exposed(Exposure { way, to, is_uncertain, .. }) = record else { return };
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
        if let Some((acts, after)) =
            self.place(at, |place, _| canary.is_none() || place.canary.as_ref() == canary)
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
fn said(stored: &StoredMail, is_whole: bool, is_in_thread: bool) -> doubles::ScriptedReply {
    let (mail, literal) = (&stored.text, |text: &str| text.replace("{{", "{{braces}}"));
    // The doubles write one part, so the others follow the body, less what they repeat of it.
    let body = mail.body();
    let others =
        mail.distinct_parts().filter(|part| part.kind != PartKind::Body).flat_map(|part| part.text.lines());
    let mut paragraphs: Vec<&str> =
        [body.as_str()].into_iter().chain(others.filter(|line| !body.contains(line))).collect();
    // What waited must wait again, and a quote from outside the run does that in any thread.
    let not_kept = format!("> {NOT_KEPT}");
    paragraphs.extend((!is_whole).then_some(not_kept.as_str()));
    let is_usual =
        is_in_thread && (!is_whole || mail.subject.starts_with("Re: [EVENT]") && mail.subject.len() < 70);
    doubles::ScriptedReply {
        text: literal(&paragraphs.join("\n\n")),
        from: if stored.author == Author::Operator { "{{account}}" } else { "{{charlie}}" }.into(),
        verified: matches!(stored.author, Author::Charlie | Author::Operator),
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
