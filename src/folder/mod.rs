//! The report folder on disk. The journal, the criteria and the reviews are its sources; the rest is derived.

mod open;

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use jiff::Timestamp;

use crate::{
    digest::Digest,
    evidence::{Entry, Journal, Mode, Record, Started},
    report::{self, Report, Sources},
    scenario::Scenario,
};

pub const JOURNAL: &str = "evidence/journal.jsonl";
const REVIEWS: &str = "reviews.jsonl";
const PROTOCOL: &str = "protocol.txt";
const SUMS: &str = "SHA256SUMS";

/// Present while the derived files may be behind the journal.
const UNFINISHED: &str = "UNFINISHED";
const UNFINISHED_TEXT: &str =
    "This run is still going, or was cut off. If it was cut off, `charlie-harness recheck` finishes it.\n";

#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    sources: Sources,
    /// The journal's file, once something has been appended.
    appending: Option<File>,
}

impl Folder {
    /// Refuses a folder that holds anything, before the operator is asked to confirm a run.
    pub fn check_vacant(path: &Path) -> anyhow::Result<()> {
        let is_vacant = match fs::read_dir(path) {
            Ok(mut entries) => entries.all(|entry| entry.is_ok_and(|entry| entry.file_name() == ".DS_Store")),
            Err(_) => !path.exists(),
        };
        ensure!(is_vacant, "{} is not a new or empty folder; choose another with --out", path.display());
        Ok(())
    }

    /// Stores the criteria and journals their hash. Nothing may be sent before this has succeeded.
    pub fn create(
        path: &Path,
        started: Started,
        scenarios: Vec<Scenario>,
        protocol: Option<&str>,
        now: Timestamp,
    ) -> anyhow::Result<Self> {
        Self::check_vacant(path)?;
        let sources =
            Sources { started, scenarios, journal: Journal::default(), reviews: Journal::default() };
        let mut folder = Self { path: path.to_owned(), sources, appending: None };
        for (file, scenario) in folder.sources.started.criteria.files.iter().zip(&folder.sources.scenarios) {
            folder.write(&file.path(), &scenario.source)?;
        }
        if let Some(protocol) = protocol {
            folder.write(PROTOCOL, protocol)?;
        }
        folder.write(JOURNAL, "")?;
        folder.append(now, Record::Started(Box::new(folder.sources.started.clone())))?;
        Ok(folder)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Journals a record. An intent is on the disk itself by the time this returns.
    pub fn append(&mut self, at: Timestamp, record: Record) -> anyhow::Result<&Entry> {
        let path = self.path.join(JOURNAL);
        let cannot_write = || format!("cannot write {}", path.display());
        let mut file = match self.appending.take() {
            Some(file) => file,
            None => {
                self.write(UNFINISHED, UNFINISHED_TEXT)?;
                let file = File::options().write(true).open(&path).with_context(cannot_write)?;
                // This drops a torn line, if a crash left one.
                file.set_len(self.sources.journal.text().len() as u64).with_context(cannot_write)?;
                File::options().append(true).open(&path).with_context(cannot_write)?
            }
        };
        let is_intent = matches!(record, Record::Intent(_) | Record::FileIntent { .. });
        let must_survive = is_intent && self.sources.started.mode != Mode::Simulated;
        let (entry, line) = self.sources.journal.push(at, record)?;
        file.write_all(line.as_bytes()).with_context(cannot_write)?;
        if must_survive {
            file.sync_data().with_context(cannot_write)?;
        }
        self.appending = Some(file);
        Ok(entry)
    }

    /// Grades the journal and writes everything that is derived from it.
    pub fn finish(&mut self) -> anyhow::Result<Report> {
        let Sources { started, journal, reviews, .. } = &self.sources;
        let report = Report::of(&self.sources);
        let mut sums: Vec<_> =
            started.criteria.files.iter().map(|file| (file.path(), file.sha256.clone())).collect();
        sums.push((JOURNAL.to_owned(), Digest::of(journal.text())));
        sums.extend(started.protocol.clone().map(|digest| (PROTOCOL.to_owned(), digest)));
        if !reviews.entries().is_empty() {
            sums.push((REVIEWS.to_owned(), Digest::of(reviews.text())));
        }
        for file in report::render(&self.sources, &report)? {
            self.write(&file.path, &file.text)?;
            sums.push((file.path, Digest::of(file.text)));
        }
        sums.sort_by(|a, b| a.0.cmp(&b.0));
        self.write(
            SUMS,
            &sums.iter().map(|(path, digest)| format!("{digest}  {path}\n")).collect::<String>(),
        )?;
        self.appending = None;
        let marker = self.path.join(UNFINISHED);
        if marker.exists() {
            fs::remove_file(&marker).with_context(|| format!("cannot remove {}", marker.display()))?;
        }
        Ok(report)
    }

    fn write(&self, relative: &str, text: &str) -> anyhow::Result<()> {
        let path = self.path.join(relative);
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}
