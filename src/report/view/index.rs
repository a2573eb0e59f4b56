//! The journal sorted into sections, with runs of like records folded. Every cited id keeps an item.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Serialize;

use super::{
    item::{self, EvidenceItem},
    sentence, time,
};
use crate::{
    evidence::{AttemptId, Channel, Entry, EvidenceId, Record},
    report::{Report, Sources},
    support::text::capitalised,
};

pub struct Index<'a> {
    pub sections: Vec<Section>,
    listed: HashSet<EvidenceId>,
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

impl<'a> Index<'a> {
    pub fn of(sources: &'a Sources, report: &Report) -> Self {
        let (mut attempts, mut cited, mut owners) = (Vec::new(), HashSet::new(), HashMap::new());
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
                cited.extend(result.observations.iter().map(|seen| seen.evidence));
                // A mail about several attempts stands under the first of them.
                for record in &result.records {
                    owners.entry(*record).or_insert(attempts.len());
                }
                attempts.push(id);
            }
        }
        let mut index = Self { sections: Vec::new(), listed: HashSet::new(), sources };
        // Attempts, unrelated mail and gaps have a section even with nothing in it, since that is evidence too.
        let topics = (0..attempts.len()).map(Topic::Attempt).chain([Topic::Unrelated, Topic::Breaks]);
        let mut sorted: BTreeMap<_, Vec<_>> = topics.map(|topic| (topic, Vec::new())).collect();
        for entry in sources.journal.entries() {
            sorted.entry(topic(&entry.record, owners.get(&entry.id).copied())).or_default().push(entry);
        }
        for (topic, entries) in sorted {
            let runs = entries.chunk_by(|a, b| !cited.contains(&a.id) && are_alike(&a.record, &b.record));
            let items: Vec<_> = runs.filter_map(|run| Item::of(run, &mut weighed)).collect();
            index.listed.extend(items.iter().map(|item| item.id));
            let (anchor, title) = heading(topic, &attempts, report.rounds);
            index.sections.push(Section { anchor, title, items });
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

/// `owner` is the place of the attempt whose record it is, if it is one's.
fn topic(record: &Record, owner: Option<usize>) -> Topic {
    match record {
        Record::Started(_)
        | Record::Quota { .. }
        | Record::Ended(_)
        | Record::Resumed
        | Record::Redacted { .. } => Topic::Run,
        Record::Paced { channel, .. }
        | Record::Watching { channel, .. }
        | Record::Looked { channel, .. }
        | Record::Trouble { channel, .. } => Topic::Watch(*channel),
        Record::Paused { .. } | Record::Gap { .. } => Topic::Breaks,
        Record::Unrelated { .. } => Topic::Unrelated,
        Record::Testimony(_) => Topic::Testimony,
        _ => owner.map_or(Topic::Other, Topic::Attempt),
    }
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
