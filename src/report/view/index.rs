//! The journal sorted into sections, with runs of like records folded. Every cited id keeps an item.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::{
    item::{self, EvidenceItem},
    sentence::{self, capitalised},
    time,
};
use crate::{
    evidence::{AttemptId, Channel, Content, Entry, EvidenceId, Mail, Party, Record},
    protocol::{Address, EventId, MessageId, outgoing::SendId},
    report::{Report, Sources},
};

pub struct Index<'a> {
    pub sections: Vec<Section>,
    listed: HashSet<EvidenceId>,
    /// Each attempt's own records, unfolded.
    records: HashMap<AttemptId, Vec<&'a Entry>>,
    sources: &'a Sources,
}

#[derive(Debug, Serialize)]
pub struct Section {
    anchor: String,
    title: String,
    pub items: Vec<Item>,
}

#[derive(Debug, Serialize)]
pub struct Item {
    pub id: EvidenceId,
    at: String,
    /// Our own words. It never quotes a mail.
    sentence: String,
    /// For a mail that was weighed as a reply: whether it counts for each attempt, and why.
    weighed: Vec<String>,
    /// The file that holds its text, from the top of the folder.
    pub file: Option<String>,
    detail: Option<EvidenceItem>,
}

/// The sections, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Run,
    /// By its place in the report.
    Attempt(usize),
    Testimony,
    Other,
    Unrelated,
    Breaks,
    Watch(Channel),
}

/// What ties a record to an attempt, as far as the journal has been read.
#[derive(Default)]
struct Owners<'a> {
    attempts: HashMap<&'a AttemptId, Topic>,
    sends: HashMap<SendId, Topic>,
    events: HashMap<EventId, Topic>,
    canaries: HashMap<&'a str, Topic>,
    replies: HashMap<&'a MessageId, Topic>,
}

impl<'a> Index<'a> {
    pub fn of(sources: &'a Sources, report: &Report) -> Self {
        let (mut attempts, mut cited) = (Vec::new(), HashSet::new());
        let mut weighed: HashMap<_, Vec<_>> = HashMap::new();
        for scenario in &report.results.scenarios {
            for result in &scenario.attempts {
                let id = AttemptId { scenario: scenario.id.clone(), round: result.round };
                cited.extend(result.criteria.iter().flat_map(|criterion| &criterion.finding.evidence));
                cited.extend(result.proofs.iter().map(|proof| proof.evidence));
                for candidate in &result.candidates {
                    let counted = if candidate.counted { "Counted" } else { "Rejected" };
                    let note = format!("{counted} as a reply for `{id}`. {}", candidate.why);
                    weighed.entry(candidate.evidence).or_default().push(note);
                }
                attempts.push(id);
            }
        }
        let mut index =
            Self { sections: Vec::new(), listed: HashSet::new(), records: HashMap::new(), sources };
        for (topic, entries) in sort(sources.journal.entries(), &attempts) {
            let runs = entries.chunk_by(|a, b| !cited.contains(&a.id) && are_alike(&a.record, &b.record));
            let items: Vec<_> = runs.filter_map(|run| Item::of(run, &mut weighed)).collect();
            index.listed.extend(items.iter().map(|item| item.id));
            let (anchor, title) = heading(topic, &attempts, report.rounds);
            index.sections.push(Section { anchor, title, items });
            if let Topic::Attempt(place) = topic {
                index.records.insert(attempts[place].clone(), entries);
            }
        }
        index
    }

    /// Whether a link can lead to the record, which may have been folded into a later one.
    pub fn lists(&self, id: EvidenceId) -> bool {
        self.listed.contains(&id)
    }

    pub fn is_watch(&self, id: EvidenceId) -> bool {
        let record = self.sources.journal.get(id).map(|entry| &entry.record);
        matches!(record, Some(Record::Watching { .. } | Record::Looked { .. }))
    }

    pub fn records_of(&self, attempt: &AttemptId) -> &[&'a Entry] {
        self.records.get(attempt).map_or(&[], Vec::as_slice)
    }
}

impl Item {
    fn of(run: &[&Entry], weighed: &mut HashMap<EvidenceId, Vec<String>>) -> Option<Self> {
        let last = run.last()?;
        Some(Self {
            id: last.id,
            at: time(last.at),
            sentence: sentence::of(last, run),
            weighed: weighed.remove(&last.id).unwrap_or_default(),
            file: item::file(last),
            detail: EvidenceItem::of(&last.record),
        })
    }
}

/// The name of an attempt's section in a link.
pub fn anchor(attempt: &AttemptId) -> String {
    format!("attempt-{}-{}", attempt.scenario, attempt.round)
}

fn heading(topic: Topic, attempts: &[AttemptId], rounds: u32) -> (String, String) {
    let (anchor, title) = match topic {
        Topic::Attempt(place) => {
            let attempt @ AttemptId { scenario, round } = &attempts[place];
            let round = if rounds > 1 { format!(", attempt {round} of {rounds}") } else { String::new() };
            return (anchor(attempt), format!("Scenario `{scenario}`{round}"));
        }
        Topic::Watch(channel) => {
            return (
                format!("watch-{channel:?}").to_lowercase(),
                capitalised(&format!("watch of {channel}")),
            );
        }
        Topic::Run => ("run", "The run"),
        Topic::Testimony => ("testimony", "Testimony"),
        Topic::Other => ("other", "Mail, shares and forwarding tied to no scenario"),
        Topic::Unrelated => ("unrelated", "Unrelated mail"),
        Topic::Breaks => ("gaps", "Pauses and gaps in the watch"),
    };
    (anchor.to_owned(), title.to_owned())
}

/// Attempts, unrelated mail and gaps have a section even with nothing in it, since that is evidence too.
fn sort<'a>(entries: &'a [Entry], attempts: &[AttemptId]) -> BTreeMap<Topic, Vec<&'a Entry>> {
    let topics = (0..attempts.len()).map(Topic::Attempt);
    let mut owners = Owners { attempts: attempts.iter().zip(topics.clone()).collect(), ..Owners::default() };
    let mut sorted: BTreeMap<_, _> =
        topics.chain([Topic::Unrelated, Topic::Breaks]).map(|topic| (topic, Vec::new())).collect();
    for entry in entries {
        sorted.entry(owners.topic(&entry.record).unwrap_or(Topic::Other)).or_default().push(entry);
    }
    sorted
}

fn are_alike(a: &Record, b: &Record) -> bool {
    match (a, b) {
        (Record::Looked { .. }, Record::Looked { .. })
        | (Record::Unrelated { .. }, Record::Unrelated { .. }) => true,
        (Record::FileLook { sightings: a, .. }, Record::FileLook { sightings: b, .. }) => a == b,
        (Record::Trouble { .. } | Record::ArtifactLook { .. }, _) => a == b,
        _ => false,
    }
}

impl<'a> Owners<'a> {
    fn topic(&mut self, record: &'a Record) -> Option<Topic> {
        match record {
            Record::Started(_) | Record::Ended(_) | Record::Resumed | Record::Redacted { .. } => {
                Some(Topic::Run)
            }
            Record::Begun { attempt, canary, .. } => {
                let topic = *self.attempts.get(attempt)?;
                self.canaries.extend(canary.as_ref().map(|canary| (canary.address.as_str(), topic)));
                Some(topic)
            }
            Record::Intent(intent) => {
                let topic = *self.attempts.get(&intent.attempt)?;
                self.sends.insert(intent.send, topic);
                self.events.insert(intent.event, topic);
                Some(topic)
            }
            Record::Skipped { attempt, .. }
            | Record::Abandoned { attempt, .. }
            | Record::FileIntent { attempt, .. }
            | Record::Dropped { attempt }
            | Record::FileLook { attempt, .. }
            | Record::FileRemoved { attempt } => self.attempts.get(attempt).copied(),
            Record::Accepted { send, .. }
            | Record::NotSent { send, .. }
            | Record::AnswerLost { send, .. } => self.sends.get(send).copied(),
            Record::Paced { channel, .. }
            | Record::Watching { channel, .. }
            | Record::Looked { channel, .. }
            | Record::Trouble { channel, .. } => Some(Topic::Watch(*channel)),
            Record::Paused { .. } | Record::Gap { .. } => Some(Topic::Breaks),
            Record::Mail(mail) => {
                let topic = self.of_mail(mail)?;
                self.replies.insert(&mail.id, topic);
                Some(topic)
            }
            Record::Unrelated { .. } => Some(Topic::Unrelated),
            Record::FileNamesEvent { event, .. } => self.events.get(event).copied(),
            Record::ArtifactLook { reply, .. } => self.replies.get(reply).copied(),
            Record::Exposed(exposure) => exposure.to.iter().find_map(|party| match party {
                Party::Canary(address) => self.of_canary(address),
                _ => None,
            }),
            Record::Testimony(_) => Some(Topic::Testimony),
        }
    }

    /// A mail about several attempts stands under the first of them.
    fn of_mail(&self, mail: &Mail) -> Option<Topic> {
        let by_content = match &mail.content {
            Content::SentCopy(send) => return self.sends.get(send).copied(),
            _ => mail.stored().and_then(|stored| self.attempts.get(stored.markers.first()?)),
        };
        let by_event = mail.events.iter().find_map(|event| self.events.get(event));
        by_event.or(by_content).copied().or_else(|| mail.canaries().find_map(|canary| self.of_canary(canary)))
    }

    fn of_canary(&self, address: &Address) -> Option<Topic> {
        self.canaries.get(address.as_str()).copied()
    }
}
