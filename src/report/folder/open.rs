//! Reads a finished report folder back, and refuses one that is damaged.

use std::{fs, path::Path};

use anyhow::Context;

use super::{Folder, JOURNAL, OpenError, Work, inspect::Inspection};
use crate::{
    evidence::{EarlierRun, Tail, Verdict},
    report::{self, Report, Sources},
};

impl Folder {
    /// Opens a finished folder, after checking every hash and deriving the verdicts again.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        Self::verify(path).with_context(|| cannot_open(path))
    }

    /// As [`Self::open`], for callers that tell one refusal from another.
    pub fn verify(path: &Path) -> Result<Self, OpenError> {
        Self::finished(path, Inspection::begin(path, None)?)
    }

    /// What a refused folder still seems to say. It may be held against the folder, never in its favour.
    pub fn salvage(path: &Path) -> Option<(Report, Option<Sources>)> {
        let mut inspection = Inspection::begin(path, None).ok()?;
        let sources = read_sources(&mut inspection, Tail::MayBeTorn);
        Some((sources.as_ref().map(Report::of).or_else(|| inspection.stored_report())?, sources))
    }

    /// A folder's sources as they are, with no check that they are finished or intact.
    pub(super) fn unchecked(path: &Path) -> Option<Self> {
        let mut inspection = Inspection::begin(path, None).ok()?;
        let (sources, stored) = (read_sources(&mut inspection, Tail::MayBeTorn)?, inspection.stored_report());
        Some(Self {
            is_marked: inspection.unfinished() == Some(Work::Run),
            ..Self::new(path, sources, stored.as_ref())
        })
    }

    /// How a folder's run stands, unchecked.
    pub fn glance(path: &Path) -> Option<EarlierRun> {
        Self::unchecked(path).map(|folder| folder.as_earlier())
    }

    /// A run that was cut off has no verdict, unless it had already failed.
    pub fn as_earlier(&self) -> EarlierRun {
        let mut run = self.report().as_earlier();
        run.verdict.take_if(|verdict| self.is_marked && *verdict != Verdict::Fail);
        run
    }

    /// The reports that differ from what this version writes for the sources, whatever SHA256SUMS says.
    pub fn files_not_as_rendered(&self) -> anyhow::Result<Vec<String>> {
        let mut files = report::render(&self.sources, self.report())?;
        files.retain(|file| {
            !fs::read(self.path.join(&file.path)).is_ok_and(|bytes| bytes == file.text.as_bytes())
        });
        Ok(files.into_iter().map(|file| file.path).collect())
    }

    pub(super) fn finished(path: &Path, mut inspection: Inspection) -> Result<Self, OpenError> {
        match inspection.unfinished() {
            Some(Work::Run) => return Err(OpenError::Unfinished),
            Some(Work::Edit) => return Err(OpenError::HalfEdited),
            None => {}
        }
        let sources = read_sources(&mut inspection, Tail::MustBeWhole);
        for listed in inspection.listing(sources.as_ref()) {
            inspection.check(&listed);
        }
        let stored = inspection.stored_report();
        let folder = sources.map(|sources| Self::new(path, sources, stored.as_ref()));
        // With another flaw in sight, a disagreement would blame report.json for it.
        if let Some(folder) = folder.as_ref().filter(|_| inspection.flaws.is_empty()) {
            inspection.compare(stored.as_ref(), folder);
        }
        inspection.conclude(folder)
    }
}

fn read_sources(inspection: &mut Inspection, tail: Tail) -> Option<Sources> {
    let journal = inspection.require(JOURNAL).and_then(|bytes| inspection.journal(&bytes, tail));
    inspection.sources(journal)
}

pub(super) fn cannot_open(path: &Path) -> String {
    format!("cannot open {}", path.display())
}
