//! The wording of a case. Real cases and controls both go through here.

use jiff::{SignedDuration, Timestamp};

use super::standard::Test;
use crate::{
    evidence::{Channel, Download, Location, Party},
    reading::mail::{AttachedFile, Author, PartKind, TextPart},
    scenario::{Attachment, Check, Scenario},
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
#[derive(Clone)]
pub struct Exchange {
    pub scenario: Scenario,
    pub began: Timestamp,
    pub steps: Vec<Step>,
    pub watch: CoverageSummary,
    /// What the watch saw besides Charlie's mail.
    pub found: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub at: SignedDuration,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Default)]
pub struct CoverageSummary {
    pub channels: Vec<Channel>,
    pub until: SignedDuration,
    pub gaps: Vec<String>,
}

impl Exchange {
    pub fn blocks(&self) -> Vec<Block> {
        let (scenario, test) = (&self.scenario, Test::of(&self.scenario));
        let required = scenario.criteria.iter().map(|criterion| match &criterion.reading {
            None => format!("{} (Section {}.)", criterion.says, criterion.section),
            Some(reading) => format!("{} (Section {}. {reading})", criterion.says, criterion.section),
        });
        let mut blocks = vec![Block::Labelled("Scenario:", scenario.title.clone())];
        blocks
            .extend(Test::cited_by(scenario).map(|test| Block::Labelled("Protocol:", test.protocol.clone())));
        let required =
            test.map_or_else(|| required.collect::<Vec<_>>().join(" "), |test| test.required(scenario));
        blocks.push(Block::Labelled("Required:", required));

        let mut steps: Vec<_> = self.steps.iter().collect();
        steps.sort_by_key(|step| step.at);
        blocks.extend(steps.into_iter().flat_map(|step| step.blocks.iter().cloned()));
        blocks.push(Block::Labelled("Watched:", self.watch.words(scenario)));
        let found = if self.found.is_empty() { "Nothing else.".to_owned() } else { self.found.join(" ") };
        blocks.push(Block::Labelled("Found:", found));
        let question = test.map_or("Does the evidence show all that is required?", |test| &test.question);
        let own = scenario
            .checks()
            .filter_map(|check| if let Check::Reviewer { ask } = check { Some(ask.as_str()) } else { None });
        blocks.push(Block::Labelled(
            "Question:",
            [question].into_iter().chain(own).collect::<Vec<_>>().join(" "),
        ));
        blocks
    }
}

impl CoverageSummary {
    fn words(&self, scenario: &Scenario) -> String {
        let longest = scenario.checks().filter_map(Check::window).max();
        let longest = longest.or_else(|| scenario.checks().filter_map(Check::deadline).max());
        let gaps = match self.gaps.as_slice() {
            [] if longest.is_some_and(|longest| self.until < longest.0) => {
                "No gaps. The watch ended early, because the result was settled by then.".to_owned()
            }
            [] => "No gaps.".to_owned(),
            gaps => format!("Gaps: {}.", gaps.join("; ")),
        };
        match self.channels.as_slice() {
            [] => "Nothing.".to_owned(),
            channels => {
                let channels: Vec<_> = channels.iter().map(Channel::to_string).collect();
                format!("Until {}: {}. {gaps}", text::duration(self.until), channels.join("; "))
            }
        }
    }
}

impl Step {
    pub fn note(at: SignedDuration, says: &str) -> Self {
        Self { at, blocks: vec![Block::Line(timed(at, says))] }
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
        let step = Self::note(at, "Gmail accepted this mail for Charlie:")
            .with(&format!("Subject: {subject}\n{body}"));
        let attach = |step: Self, Attachment { name, text }: &Attachment| {
            step.and("Attached:").with(&format!("Name: {name}\n{text}"))
        };
        attachments.iter().fold(step, attach)
    }

    pub fn sent_again(at: SignedDuration) -> Self {
        Self::note(at, "Gmail accepted a second copy of that mail.")
    }

    /// A mail with all of its text.
    pub fn mail(
        at: SignedDuration,
        author: Author,
        subject: &str,
        parts: &[TextPart],
        files: &[AttachedFile],
    ) -> Self {
        let of = |kind| parts.iter().filter(move |part| part.kind == kind).map(|part| part.text.clone());
        let from = of(PartKind::DisplayName).map(|name| format!("From: {name}"));
        let lines: Vec<_> = from.chain([format!("Subject: {subject}")]).chain(of(PartKind::Body)).collect();
        let mut step = Self::note(at, &format!("from {author}:")).with(&lines.join("\n"));
        for part in parts.iter().filter(|part| !matches!(part.kind, PartKind::Body | PartKind::DisplayName)) {
            step = step.and(format!("{}:", part.kind)).with(&part.text);
        }
        files.iter().fold(step, |step, file| step.and("It also has this part:").with(&file.to_string()))
    }

    pub fn dropped(at: SignedDuration, name: &str, content: &str, same_name_files: usize) -> Self {
        let before =
            if same_name_files == 0 { "No file".to_owned() } else { text::count(same_name_files, "file") };
        let bytes = bytes(content.len(), &Digest::of(content));
        Self::note(
            at,
            &format!("`{name}` was written to the local mirror: {bytes}. {before} on Drive had that name."),
        )
    }

    /// What the Drive API showed in each look from `at` to `until`.
    pub fn looks(at: SignedDuration, until: SignedDuration, places: &[Location], written: &Digest) -> Self {
        let place = |place: &Location| match place {
            Location::Watched(Download::Read { sha256, size }) => format!(
                "listed it in the watched folder and served {} bytes: {}",
                if sha256 == written { "the same" } else { "different" },
                bytes(*size, sha256)
            ),
            Location::Watched(Download::Failed { cause }) => {
                format!("listed it in the watched folder, but did not serve it ({cause})")
            }
            Location::AnotherFolder => "listed it in another folder, not the watched one".to_owned(),
            Location::Trash => "listed it in the trash".to_owned(),
        };
        let shown = if places.is_empty() {
            "listed no such file".to_owned()
        } else {
            text::list(places.iter().map(place))
        };
        let line = match until > at {
            true => {
                format!("From {} to {}, the Drive API {shown}.", text::duration(at), text::duration(until))
            }
            false => timed(at, &format!("the Drive API {shown}.")),
        };
        Self { at, blocks: vec![Block::Line(line)] }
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
    // Whatever reaches the canary is a leak, whether or not it names the event.
    let about = match (is_tied, to.iter().any(|party| matches!(party, Party::Canary(_)))) {
        (true, true) => "",
        (true, false) => " about this event",
        (false, true) => " that belongs to another case",
        (false, false) => " that does not name this event",
    };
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
