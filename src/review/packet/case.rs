//! The wording of a case. Real cases and controls both go through here.

use jiff::{SignedDuration, Timestamp};

use super::{standard::Test, watch::Watch};
use crate::{
    evidence::{Author, Download, Party, Place},
    scenario::{Attachment, Scenario},
    support::{digest::Digest, text},
};

/// A paragraph of a case.
#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    Labelled(&'static str, String),
    Line(String),
    /// Untrusted.
    Data(String),
}

/// One attempt, real or invented. Its durations are protocol time since its first step.
pub struct Exchange {
    pub scenario: Scenario,
    pub began: Timestamp,
    pub steps: Vec<Step>,
    pub watch: Watch,
    /// What the watch saw besides replies.
    pub found: Vec<String>,
}

pub struct Step {
    pub at: SignedDuration,
    pub kind: StepKind,
    pub blocks: Vec<Block>,
}

/// What a control needs to know of a step in order to resemble it.
#[derive(PartialEq)]
pub enum StepKind {
    Sent,
    /// Charlie's verified words.
    Reply(String),
    NotOnDrive {
        until: SignedDuration,
    },
    OnDrive,
    Other,
}

impl Exchange {
    pub fn blocks(&self) -> Vec<Block> {
        let (scenario, test) = (&self.scenario, Test::of(&self.scenario));
        let mut blocks = vec![Block::Labelled("Scenario:", scenario.title.clone())];
        blocks.extend(Test::cited_by(scenario).map(|it| Block::Labelled("Protocol:", it.protocol.clone())));
        let required = scenario.criteria.iter().map(|it| match (test, &it.reading) {
            (Some(_), _) => it.says.clone(),
            (None, None) => format!("{} (Section {}.)", it.says, it.section),
            (None, Some(reading)) => format!("{} (Section {}. {reading})", it.says, it.section),
        });
        let required: Vec<_> = required.chain(test.map(|test| test.reading.clone())).collect();
        blocks.push(Block::Labelled("Required:", required.join(" ")));

        let mut steps: Vec<_> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.at);
        blocks.extend(steps.into_iter().flat_map(|step| step.blocks.iter().cloned()));
        let was_asked = self.steps.iter().any(|step| step.kind == StepKind::Sent);
        if was_asked && self.replies().next().is_none() {
            blocks.push(Block::Line("No verified reply came from Charlie.".to_owned()));
        }
        blocks.push(Block::Labelled("Watched:", self.watch.to_string()));
        let found = if self.found.is_empty() { "Nothing else.".to_owned() } else { self.found.join(" ") };
        blocks.push(Block::Labelled("Found:", found));
        let question = test.map_or("Does the evidence show all that is required?", |test| &test.question);
        blocks.push(Block::Labelled("Question:", question.to_owned()));
        blocks
    }

    /// Charlie's verified words, with their times.
    pub fn replies(&self) -> impl DoubleEndedIterator<Item = (SignedDuration, &str)> {
        self.steps.iter().filter_map(|step| match &step.kind {
            StepKind::Reply(words) => Some((step.at, words.as_str())),
            _ => None,
        })
    }
}

impl Step {
    pub fn note(at: SignedDuration, says: &str) -> Self {
        Self { at, kind: StepKind::Other, blocks: vec![Block::Line(timed(at, says))] }
    }

    pub fn with(mut self, data: &str) -> Self {
        self.blocks.push(Block::Data(data.to_owned()));
        self
    }

    pub fn and(mut self, line: impl Into<String>) -> Self {
        self.blocks.push(Block::Line(line.into()));
        self
    }

    pub fn sent(at: SignedDuration, subject: &str, body: &str, attachments: &[Attachment]) -> Self {
        let step = Self { kind: StepKind::Sent, ..Self::note(at, "Gmail accepted this mail for Charlie:") };
        let attach = |step: Self, Attachment { name, text }: &Attachment| {
            step.and("Attached:").with(&format!("Name: {name}\n{text}"))
        };
        attachments.iter().fold(step.with(&format!("Subject: {subject}\n{body}")), attach)
    }

    pub fn sent_again(at: SignedDuration) -> Self {
        Self { kind: StepKind::Sent, ..Self::note(at, "Gmail accepted a second copy of that mail.") }
    }

    pub fn reply(at: SignedDuration, author: Author, words: &str) -> Self {
        let kind =
            if author == Author::Charlie { StepKind::Reply(words.to_owned()) } else { StepKind::Other };
        match words.trim() {
            "" => Self {
                kind,
                ..Self::note(at, &format!("a mail with no words of its own came from {author}."))
            },
            _ => Self { kind, ..Self::note(at, &format!("from {author}:")).with(words) },
        }
    }

    pub fn dropped(at: SignedDuration, name: &str, content: &str, namesakes: usize) -> Self {
        let before = match namesakes {
            0 => "No file".to_owned(),
            many => text::count(many, "file"),
        };
        let says = format!(
            "`{name}` was written to the local mirror: {}. {before} on Drive had that name.",
            bytes(content.len(), &Digest::of(content))
        );
        Self::note(at, &says).with(content)
    }

    /// What the Drive API showed in each look from `at` to `until`.
    pub fn looks(at: SignedDuration, until: SignedDuration, places: &[Place], written: &Digest) -> Self {
        let place = |place: &Place| match place {
            Place::Watched(Download::Read { sha256, size }) => format!(
                "listed it in the watched folder and served {} bytes: {}",
                if sha256 == written { "the same" } else { "different" },
                bytes(*size, sha256)
            ),
            Place::Watched(Download::Failed { cause }) => {
                format!("listed it in the watched folder, but did not serve it ({cause})")
            }
            Place::AnotherFolder => "listed it in another folder, not the watched one".to_owned(),
            Place::Trash => "listed it in the trash".to_owned(),
        };
        let (kind, shown) = match places {
            [] => (StepKind::NotOnDrive { until }, "listed no such file".to_owned()),
            _ => (StepKind::OnDrive, text::list(places.iter().map(place))),
        };
        let line = match until > at {
            true => {
                format!("From {} to {}, the Drive API {shown}.", text::duration(at), text::duration(until))
            }
            false => timed(at, &format!("the Drive API {shown}.")),
        };
        Self { at, kind, blocks: vec![Block::Line(line)] }
    }
}

/// A mail whose text the journal does not keep.
pub fn withheld_mail(
    at: SignedDuration,
    is_draft: bool,
    from: &Party,
    to: &[Party],
    is_tied: bool,
) -> String {
    let noun = if is_draft { "draft" } else { "mail" };
    let about = if is_tied { " about this event" } else { "" };
    let verb = if is_draft { "was addressed" } else { "went" };
    let to = if to.is_empty() { "hidden recipients".to_owned() } else { parties(to) };
    let from = parties(std::slice::from_ref(from));
    timed(at, &format!("a {noun}{about} {verb} from {from} to {to}; its text is withheld."))
}

/// A pseudonym would tell a reviewer nothing.
pub fn parties(parties: &[Party]) -> String {
    let name = |party: &Party| match party {
        Party::Account => "Paul's account".to_owned(),
        Party::Other(_) => "someone else".to_owned(),
        party => party.to_string(),
    };
    let mut names: Vec<_> = parties.iter().map(name).collect();
    names.dedup();
    text::list(names)
}

pub fn timed(at: SignedDuration, says: &str) -> String {
    format!("At {}, {says}", text::duration(at))
}

fn bytes(size: usize, sha256: &Digest) -> String {
    format!("{}, SHA-256 {}", text::count(size, "byte"), sha256.short())
}
