//! Takes over a folder whose writer was cut off, without passing damage off as a crash.

use std::path::Path;

use anyhow::Context;

use super::{
    Folder, JOURNAL, OpenError, REVIEWS, SUMS, Work, edit,
    inspect::{EDITED, Inspection},
    lock::Lock,
    open::cannot_open,
};
use crate::{
    evidence::{Damage, Journal, Record, ReviewRecord, Tail},
    report::{JSON, Report, Sources},
};

impl Folder {
    /// As [`Self::open`], but also for a run that was cut off. Says whether it was.
    ///
    /// It keeps other writers out until [`Self::finish`].
    pub fn recover(path: &Path) -> anyhow::Result<(Self, bool)> {
        Self::for_writing(path, |inspection| Self::cut_off(path, inspection))
    }

    /// Opens a finished folder for `review`, `attest` or `redact`. If one of them was cut off, it first finishes that.
    pub fn edit(path: &Path) -> anyhow::Result<Self> {
        let (mut folder, was_cut_off) =
            Self::for_writing(path, |mut inspection| match inspection.unfinished() {
                Some(Work::Edit) => Self::cut_off(path, inspection),
                // Once the watch has ended, only the reports can be missing, and they need no `recheck`.
                Some(Work::Run) => match Self::cut_off(path, inspection)? {
                    (folder, _) if folder.has_ended() => Ok((folder, true)),
                    _ => Err(OpenError::Unfinished),
                },
                None => Ok((Self::finished(path, inspection)?, false)),
            })?;
        if was_cut_off {
            folder.finish()?;
            folder.lock = Some(folder.lock_unchanged()?);
        }
        Ok(Self { is_staging: true, ..folder })
    }

    fn has_ended(&self) -> bool {
        let mut records = self.sources.journal.entries().iter().map(|entry| &entry.record);
        let last = records.rfind(|record| !matches!(record, Record::Testimony(_) | Record::Redacted { .. }));
        matches!(last, Some(Record::Ended(_)))
    }

    fn for_writing(
        path: &Path,
        read: impl FnOnce(Inspection) -> Result<(Self, bool), OpenError>,
    ) -> anyhow::Result<(Self, bool)> {
        // Without a journal there is nothing to lock, and the inspection says what is wrong.
        let mut lock = path.join(JOURNAL).is_file().then(|| Lock::take(path)).transpose()?;
        if let Some(lock) = &mut lock {
            edit::put_in_place(path, lock).with_context(|| format!("cannot write to {}", path.display()))?;
        }
        let journal = lock.as_mut().map(Lock::read).transpose()?;
        let (folder, was_cut_off) =
            Inspection::begin(path, journal).and_then(read).with_context(|| cannot_open(path))?;
        Ok((Self { lock, is_staging: !was_cut_off, ..folder }, was_cut_off))
    }

    fn cut_off(path: &Path, mut inspection: Inspection) -> Result<(Self, bool), OpenError> {
        let (work, stored) = (inspection.unfinished(), inspection.stored_report());
        let bytes = inspection.peek(JOURNAL).unwrap_or_default();
        if !bytes.contains(&b'\n') && !inspection.has(JSON) && !inspection.has(SUMS) {
            return Err(OpenError::NothingSent);
        }
        let finished_lines = stored.as_ref().filter(|_| work.is_none()).map(|stored| stored.journal.lines);
        let journal = inspection
            .require(JOURNAL)
            .and_then(|bytes| inspection.journal(without_junk(&bytes, finished_lines), Tail::MayBeTorn));
        let sources = inspection.sources(journal);
        let dropped = sources
            .as_ref()
            .and_then(|sources| bytes.get(sources.journal.text().len()..))
            .unwrap_or_default();
        if let (Some(stored), Some(sources)) = (&stored, &sources) {
            check_cited(&mut inspection, stored, sources, dropped);
        }
        let is_whole = work.is_none()
            && inspection.has(SUMS)
            && check_sums(&mut inspection, sources.as_ref(), stored.is_some())
            && dropped.is_empty();
        let folder = sources.map(|sources| Self::new(path, sources, stored.as_ref()));
        if let Some(folder) = folder.as_ref().filter(|_| is_whole && inspection.flaws.is_empty()) {
            inspection.compare(stored.as_ref(), folder);
        }
        Ok((inspection.conclude(folder)?, !is_whole))
    }
}

/// Cuts off what follows a finished journal, if the very next line is no record.
fn without_junk(bytes: &[u8], finished_lines: Option<usize>) -> &[u8] {
    let Some(lines) = finished_lines else { return bytes };
    match Journal::<Record>::parse(bytes, Tail::MayBeTorn) {
        Err(Damage::Malformed(line)) if line - 1 == lines => {
            let length: usize =
                bytes.split_inclusive(|&byte| byte == b'\n').take(lines).map(<[u8]>::len).sum();
            bytes.get(..length).unwrap_or(bytes)
        }
        _ => bytes,
    }
}

/// A crash adds to the sources, so they must still hold all that the last report cited.
fn check_cited(inspection: &mut Inspection, stored: &Report, sources: &Sources, dropped: &[u8]) {
    let (entries, cited) = (sources.journal.entries(), &stored.journal);
    let is_redacted_since = inspection.unfinished() == Some(Work::Edit)
        && entries.iter().any(
            |entry| matches!(&entry.record, Record::Redacted { previous, .. } if *previous == cited.sha256),
        );
    let holds_cited = match entries.get(cited.lines) {
        Some(next) => next.prev == cited.sha256,
        None if entries.len() == cited.lines => *sources.journal.head() == cited.sha256,
        None => entries.len() + 1 == cited.lines && !dropped.is_empty() && !dropped.ends_with(b"\n"),
    };
    if !holds_cited && !is_redacted_since {
        let lines = cited.lines;
        inspection.flaws.add(JOURNAL, format!("it no longer holds the {lines} lines that {JSON} cites"));
    }
    let reviews = sources.reviews.entries().iter().filter_map(|entry| match &entry.record {
        ReviewRecord::Review(review) => Some(review),
        ReviewRecord::Refused { .. } => None,
    });
    let reviews: Vec<_> = reviews.collect();
    let are_same = || stored.reviews.iter().zip(&reviews).all(|(cited, review)| cited.review == **review);
    if reviews.len() < stored.reviews.len() || !(is_redacted_since || are_same()) {
        inspection.flaws.add(REVIEWS, format!("it no longer holds the reviews that {JSON} cites"));
    }
}

/// Notes each edited file of a folder that was finished once. Says whether all are there and up to date.
fn check_sums(inspection: &mut Inspection, sources: Option<&Sources>, is_journal_cited: bool) -> bool {
    let mut is_whole = true;
    for listed in inspection.listing(sources) {
        if listed.path == JOURNAL {
            let matches = sources.is_some_and(|sources| listed.matches(sources.journal.text().as_bytes()));
            if !matches && !is_journal_cited {
                inspection.flaws.add(JOURNAL, EDITED);
            }
            is_whole &= matches;
        } else if inspection.has(&listed.path) || listed.path == REVIEWS {
            inspection.check(&listed);
        } else {
            is_whole = false;
        }
    }
    is_whole
}
