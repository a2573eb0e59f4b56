//! Reads a folder's files and checks them against each other, noting every flaw on the way.

use std::{
    collections::BTreeMap,
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    rc::Rc,
};

use serde::Deserialize;

use super::{
    Folder, JOURNAL, PROTOCOL, REVIEWS, SUMS, UNFINISHED, Work,
    error::{Flaws, OpenError},
    sums::{self, Listed},
};
use crate::{
    evidence::{Criteria, FORMAT, Journal, MOST_ROUNDS, Record, ReviewRecord, Started, Tail},
    report::{JSON, Report, Sources},
    scenario::Scenario,
    support::{clock::TimeScale, digest::Digest},
};

/// The derived files that every finished folder has.
const REPORTS: [&str; 5] = [JSON, "report.md", "report.html", "junit.xml", "REVIEW.md"];

pub(super) const EDITED: &str = "it was edited or cut: its SHA-256 is not the one in SHA256SUMS";

pub(super) struct Inspection {
    root: PathBuf,
    /// Each file is read once, so that what was hashed is what gets parsed.
    files: BTreeMap<String, Result<Rc<[u8]>, String>>,
    pub flaws: Flaws,
}

/// As much of the journal's first line as every format will share.
#[derive(Deserialize)]
struct FirstLine {
    record: FirstRecord,
}

#[derive(Deserialize)]
struct FirstRecord {
    started: Versioned,
}

#[derive(Deserialize)]
struct Versioned {
    format: u64,
}

impl Inspection {
    /// A writer passes the journal that it read under its lock.
    pub fn begin(path: &Path, journal: Option<Vec<u8>>) -> Result<Self, OpenError> {
        let root = path.canonicalize().ok().filter(|root| root.is_dir()).ok_or(OpenError::NoFolder)?;
        let files = journal.map(|bytes| (JOURNAL.to_owned(), Ok(bytes.into()))).into_iter().collect();
        let mut inspection = Self { root, files, flaws: Flaws::default() };
        let is_report = [JOURNAL, UNFINISHED, "criteria"].iter().any(|file| inspection.has(file));
        match inspection.format() {
            Some(format) if format > FORMAT.into() => Err(OpenError::Newer(format)),
            None if !is_report => Err(OpenError::NotAReport),
            _ => Ok(inspection),
        }
    }

    fn format(&mut self) -> Option<u64> {
        let of_report = self.peek(JSON).and_then(|json| serde_json::from_slice::<Versioned>(&json).ok());
        let of_journal = self.peek(JOURNAL).and_then(|journal| {
            serde_json::from_slice::<FirstLine>(journal.split(|&byte| byte == b'\n').next()?).ok()
        });
        of_report.map(|report| report.format).max(of_journal.map(|line| line.record.started.format))
    }

    pub fn has(&self, file: &str) -> bool {
        self.root.join(file).symlink_metadata().is_ok()
    }

    /// The work that a writer began and has not finished.
    pub fn unfinished(&mut self) -> Option<Work> {
        let is_edit = self.peek(UNFINISHED).is_some_and(|text| *text == *Work::Edit.notice().as_bytes());
        self.has(UNFINISHED).then_some(if is_edit { Work::Edit } else { Work::Run })
    }

    /// A file's bytes, if it can be read.
    pub fn peek(&mut self, file: &str) -> Option<Rc<[u8]>> {
        self.load(file).ok()
    }

    /// As [`Self::peek`], but a file that cannot be read is a flaw.
    pub fn require(&mut self, file: &str) -> Option<Rc<[u8]>> {
        self.load(file).map_err(|problem| self.flaws.add(file, problem)).ok()
    }

    fn load(&mut self, file: &str) -> Result<Rc<[u8]>, String> {
        let read = || {
            let explain = |error: std::io::Error| match error.kind() {
                ErrorKind::NotFound => "it is missing".to_owned(),
                _ => format!("it cannot be read: {error}"),
            };
            let path = self.root.join(file).canonicalize().map_err(explain)?;
            if !path.starts_with(&self.root) || !path.is_file() {
                return Err("it is not a plain file within the folder".to_owned());
            }
            fs::read(path).map(Rc::from).map_err(explain)
        };
        self.files.entry(file.to_owned()).or_insert_with(read).clone()
    }

    pub fn journal(&mut self, bytes: &[u8], tail: Tail) -> Option<Journal> {
        Journal::parse(bytes, tail).map_err(|damage| self.flaws.add(JOURNAL, damage)).ok()
    }

    /// The journal with the files that its first record vouches for, and the reviews.
    pub fn sources(&mut self, journal: Option<Journal>) -> Option<Sources> {
        let reviews = self.reviews();
        let journal = journal?;
        let Some(Record::Started(started)) = journal.entries().first().map(|entry| &entry.record) else {
            self.flaws.add(JOURNAL, "it does not begin with the start of a run");
            return None;
        };
        if let Some(digest) = &started.protocol {
            self.vouched_for(PROTOCOL, digest);
        }
        let scenarios = self.scenarios(started)?;
        Some(Sources { started: (**started).clone(), scenarios, journal, reviews: reviews? })
    }

    fn reviews(&mut self) -> Option<Journal<ReviewRecord>> {
        if !self.has(REVIEWS) {
            return Some(Journal::default());
        }
        let bytes = self.require(REVIEWS)?;
        Journal::parse(&bytes, Tail::MustBeWhole).map_err(|damage| self.flaws.add(REVIEWS, damage)).ok()
    }

    fn scenarios(&mut self, started: &Started) -> Option<Vec<Scenario>> {
        let read = started.criteria.files.iter().map(|file| {
            let path = file.path();
            let bytes = self.vouched_for(&path, &file.sha256)?;
            let parsed = Scenario::parse(&path, &String::from_utf8_lossy(&bytes));
            parsed
                .map_err(|error| self.flaws.add(&path, format!("line {}: {}", error.line, error.cause)))
                .ok()
        });
        // Every file is looked at before the first bad one ends the reading.
        let scenarios: Vec<Scenario> = read.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
        let actual = Criteria::of(&scenarios, started.time_scale);
        if (&actual.sha256, &actual.files) != (&started.criteria.sha256, &started.criteria.files) {
            self.flaws.add(JOURNAL, "its overall hash of the criteria is not that of the files in criteria/");
        }
        if started.criteria.standard && started.time_scale != TimeScale::NORMAL {
            let scale = started.time_scale;
            self.flaws.add(JOURNAL, format!("it claims standard criteria at a time scale of {scale}"));
        }
        if !(1..=MOST_ROUNDS).contains(&started.rounds) {
            self.flaws.add(JOURNAL, format!("it claims {} rounds", started.rounds));
            return None;
        }
        Some(scenarios)
    }

    fn vouched_for(&mut self, file: &str, digest: &Digest) -> Option<Rc<[u8]>> {
        let bytes = self.require(file)?;
        if Digest::of(&bytes) != *digest {
            self.flaws.add(file, "it was edited or cut: its SHA-256 is not the one in the journal");
            return None;
        }
        Some(bytes)
    }

    pub fn stored_report(&mut self) -> Option<Report> {
        serde_json::from_slice(&self.peek(JSON)?).ok()
    }

    /// The lines of SHA256SUMS, which must name every file that the report rests on.
    pub fn listing(&mut self, sources: Option<&Sources>) -> Vec<Listed> {
        let mut required: Vec<String> = REPORTS.iter().chain(&[JOURNAL]).map(|&file| file.into()).collect();
        if let Some(Sources { started, .. }) = sources {
            required.extend(started.criteria.files.iter().map(|file| file.path()));
            required.extend(started.protocol.as_ref().map(|_| PROTOCOL.to_owned()));
        }
        required.extend(self.has(REVIEWS).then(|| REVIEWS.to_owned()));
        let text = self.require(SUMS).unwrap_or_default();
        let listed: Vec<Listed> = sums::parse(&String::from_utf8_lossy(&text))
            .filter_map(|line| line.map_err(|bad| self.flaws.add(SUMS, bad)).ok())
            .collect();
        required.retain(|file| listed.iter().all(|listed| listed.path != *file));
        if !required.is_empty() {
            self.flaws.add(SUMS, format!("it does not list {}", crate::support::text::list(&required)));
        }
        for file in &required {
            self.require(file);
        }
        listed
    }

    pub fn check(&mut self, listed: &Listed) {
        if self.require(&listed.path).is_some_and(|bytes| !listed.matches(&bytes)) {
            self.flaws.add(&listed.path, EDITED);
        }
    }

    /// Checks that report.json says what the sources give. Its wording may be another version's.
    ///
    /// The verdicts of other rules cannot be derived again, so they need only agree with each other.
    pub fn compare(&mut self, stored: Option<&Report>, folder: &Folder) {
        let Some(stored) = stored else { return self.flaws.add(JSON, "it is not a report") };
        let derived = folder.report();
        let verdicts_hold = match stored.rules == derived.rules {
            true => stored.results.agrees_with(&derived.results),
            false => stored.results.adds_up(),
        };
        let decisions = |report: &Report| -> Vec<_> {
            report.reviews.iter().map(|reviewed| (reviewed.at, reviewed.review.clone())).collect()
        };
        let reviews_hold = match stored.rules == derived.rules {
            true => stored.reviews == derived.reviews && stored.reviewed_verdict == derived.reviewed_verdict,
            false => decisions(stored) == decisions(derived),
        };
        let reviews_hold = reviews_hold && stored.refused_answers == derived.refused_answers;
        let facts = [
            ("the verdicts", verdicts_hold),
            ("the rules", stored.rules >= folder.sources.started.rules.min(derived.rules)),
            ("the format", stored.format == derived.format),
            ("the mode", stored.mode == derived.mode),
            ("the caveat", stored.caveat.is_some() == derived.caveat.is_some()),
            ("the run's id", stored.run == derived.run),
            ("the harness's version", stored.harness == derived.harness),
            ("the behaviour", stored.behaviour == derived.behaviour),
            ("the start", stored.started == derived.started),
            // A float may lose its last bit on the way through JSON.
            ("the time scale", (stored.time_scale - derived.time_scale).abs() < 1e-12),
            ("the number of rounds", stored.rounds == derived.rounds),
            ("the criteria", stored.criteria == derived.criteria),
            ("the journal's last line", stored.journal == derived.journal),
            ("the earlier runs", stored.earlier == derived.earlier),
        ];
        let differing: Vec<_> = facts.iter().filter(|(_, agrees)| !agrees).map(|(fact, _)| fact).collect();
        if !differing.is_empty() {
            self.flaws.add(
                JSON,
                format!("it disagrees with {JOURNAL} about {}", crate::support::text::list(differing)),
            );
        } else if !reviews_hold && self.require(REVIEWS).is_some() {
            self.flaws.add(JSON, format!("it disagrees with {REVIEWS} about the reviews"));
        }
    }

    /// Gives up `found` unless nothing is wrong.
    pub fn conclude<T>(self, found: Option<T>) -> Result<T, OpenError> {
        found.filter(|_| self.flaws.is_empty()).ok_or(OpenError::Damaged(self.flaws))
    }
}
