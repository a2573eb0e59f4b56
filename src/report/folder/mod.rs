//! The report folder on disk. The journal, the criteria and the reviews are its sources; the rest is derived.

mod edit;
mod error;
mod inspect;
mod lock;
mod open;
mod recover;
pub mod shelf;
mod sums;

use std::{
    cell::OnceCell,
    fs::{self, File},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use jiff::Timestamp;

pub use crate::report::JOURNAL;
use crate::{
    evidence::{Entry, Journal, Mode, Record, Started},
    report::{self, Grading, Rendered, Report, Sources},
    scenario::Scenario,
    support::digest::Digest,
};
pub use error::OpenError;
use lock::Lock;

const REVIEWS: &str = "reviews.jsonl";
const PROTOCOL: &str = "protocol.txt";
const SUMS: &str = "SHA256SUMS";

/// Present while the derived files may be behind the sources. It holds a [`Work::notice`].
const UNFINISHED: &str = "UNFINISHED";

#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    sources: Sources,
    first_grading: Option<Grading>,
    /// What the sources give, once someone has asked.
    report: OnceCell<Report>,
    /// Held from the first write, or from opening in order to write, until [`Self::finish`].
    lock: Option<Lock>,
    /// This command has marked the folder as unfinished.
    is_marked: bool,
    /// The folder on disk is finished, and stays so: new records are held back until [`Self::finish`] commits them.
    is_staging: bool,
}

/// What a writer is in the middle of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Work {
    /// Adding to the journal.
    Run,
    /// Replacing the sources of a finished folder.
    Edit,
}

impl Work {
    fn notice(self) -> &'static str {
        match self {
            Self::Run => {
                "This run is still going, or was cut off. If it was cut off, `charlie-harness recheck` finishes it.\n"
            }
            Self::Edit => "A `review` or `redact` is still going, or was cut off. If so, run it again.\n",
        }
    }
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
        let mut folder = Self::new(path, sources, None);
        // Of two runs that were given one folder, only one can create the journal.
        let journal = path.join(JOURNAL);
        let file = (journal.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| File::create_new(&journal))
            .with_context(|| folder.cannot_write(JOURNAL))?;
        folder.lock = Some(Lock::on(file, path)?);
        folder.begin(Work::Run)?;
        for (file, scenario) in folder.sources.started.criteria.files.iter().zip(&folder.sources.scenarios) {
            folder.write(&file.path(), &scenario.source)?;
        }
        if let Some(protocol) = protocol {
            folder.write(PROTOCOL, protocol)?;
        }
        folder.append(now, Record::Started(Box::new(folder.sources.started.clone())))?;
        Ok(folder)
    }

    fn new(path: &Path, sources: Sources, stored: Option<&Report>) -> Self {
        let (path, first_grading) = (path.to_owned(), stored.and_then(Report::grading_to_keep));
        Self {
            path,
            sources,
            first_grading,
            report: OnceCell::new(),
            lock: None,
            is_marked: false,
            is_staging: false,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn into_sources(self) -> Sources {
        self.sources
    }

    /// The verdicts, as derived from the sources.
    pub fn report(&self) -> &Report {
        self.report
            .get_or_init(|| Report { first_grading: self.first_grading.clone(), ..Report::of(&self.sources) })
    }

    /// Journals a record. An intent is on the disk itself by the time this returns.
    pub fn append(&mut self, at: Timestamp, record: Record) -> anyhow::Result<&Entry> {
        self.report.take();
        if self.is_staging {
            return Ok(self.sources.journal.push(at, record)?.0);
        }
        self.begin(Work::Run)?;
        let cannot_write = self.cannot_write(JOURNAL);
        let is_intent = matches!(record, Record::Intent(_) | Record::FileIntent { .. });
        let must_survive = is_intent && self.sources.started.mode != Mode::Simulated;
        let lock = self.lock.as_mut().context("the journal is not locked")?;
        let (entry, line) = self.sources.journal.push(at, record)?;
        (lock.append(line.as_bytes()))
            .and_then(|()| if must_survive { lock.sync() } else { Ok(()) })
            .context(cannot_write)?;
        Ok(entry)
    }

    /// Whether what is appended would be lost if the process died now.
    pub fn is_staging(&self) -> bool {
        self.is_staging
    }

    /// Writes what has been held back. The folder is then unfinished until [`Self::finish`].
    pub fn stop_staging(&mut self) -> anyhow::Result<()> {
        if std::mem::take(&mut self.is_staging) {
            let journal = self.sources.journal.text().to_owned();
            self.commit(&[(JOURNAL, &journal)])?;
            self.write(UNFINISHED, Work::Run.notice())?;
        }
        Ok(())
    }

    /// Grades the journal and writes everything that is derived from it.
    pub fn finish(&mut self) -> anyhow::Result<Report> {
        let files = derived_files(&self.sources, self.report())?;
        if self.is_staging && !self.is_marked {
            let journal = self.sources.journal.text().to_owned();
            self.commit(&[(JOURNAL, &journal)])?;
        }
        self.begin(Work::Run)?;
        for file in files {
            self.write(&file.path, &file.text)?;
        }
        let marker = self.path.join(UNFINISHED);
        fs::remove_file(&marker).with_context(|| format!("cannot remove {}", marker.display()))?;
        (self.lock, self.is_marked) = (None, false);
        Ok(self.report().clone())
    }

    /// Takes the lock and marks the folder as unfinished, unless that is done.
    fn begin(&mut self, work: Work) -> anyhow::Result<()> {
        if self.is_marked {
            return Ok(());
        }
        let mut lock = self.lock.take().map_or_else(|| self.lock_unchanged(), Ok)?;
        if !self.path.join(UNFINISHED).exists() {
            self.write(UNFINISHED, work.notice())?;
        }
        let whole_lines = self.sources.journal.text().len();
        if lock.read()?.len() > whole_lines {
            // The torn line is dropped. A report that cited it would make a second crash look like damage.
            remove_if_present(&self.path.join(report::JSON))
                .with_context(|| self.cannot_write(report::JSON))?;
        }
        lock.keep(whole_lines).with_context(|| self.cannot_write(JOURNAL))?;
        (self.lock, self.is_marked) = (Some(lock), true);
        Ok(())
    }

    /// Locks a folder that was read without the lock.
    fn lock_unchanged(&self) -> anyhow::Result<Lock> {
        let mut lock = Lock::take(&self.path)?;
        let reviews = fs::read(self.path.join(REVIEWS)).unwrap_or_default();
        ensure!(
            lock.read()? == self.sources.journal.text().as_bytes()
                && reviews == self.sources.reviews.text().as_bytes(),
            "another command has just changed {}; try again",
            self.path.display()
        );
        Ok(lock)
    }

    fn write(&self, relative: &str, text: &str) -> anyhow::Result<()> {
        let path = self.path.join(relative);
        (path.parent().map_or(Ok(()), fs::create_dir_all))
            // A link that came with the folder must not lead the write elsewhere.
            .and_then(|()| remove_if_present(&path))
            .and_then(|()| fs::write(&path, text))
            .with_context(|| self.cannot_write(relative))
    }

    fn cannot_write(&self, relative: &str) -> String {
        format!("cannot write {}", self.path.join(relative).display())
    }
}

/// The reports, and last of all the list of every file's digest.
fn derived_files(sources: &Sources, report: &Report) -> anyhow::Result<Vec<Rendered>> {
    let Sources { started, journal, reviews, .. } = sources;
    let mut files = report::render(sources, report)?;
    let mut digests: Vec<_> = files.iter().map(|file| (file.path.clone(), Digest::of(&file.text))).collect();
    digests.extend(started.criteria.files.iter().map(|file| (file.path(), file.sha256.clone())));
    digests.push((JOURNAL.to_owned(), Digest::of(journal.text())));
    digests.extend(started.protocol.clone().map(|digest| (PROTOCOL.to_owned(), digest)));
    if !reviews.entries().is_empty() {
        digests.push((REVIEWS.to_owned(), Digest::of(reviews.text())));
    }
    files.push(Rendered { path: SUMS.to_owned(), text: sums::write(digests) });
    Ok(files)
}

fn remove_if_present(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
