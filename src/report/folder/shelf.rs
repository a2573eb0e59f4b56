//! The report folders that stand side by side, and which of them has the latest run of each scenario.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use super::Folder;
use crate::{
    evidence::{ScenarioVerdict, Started},
    report::redact,
    scenario::ScenarioId,
};

/// Where reports go unless `--out` says otherwise.
pub const REPORTS: &str = "reports";

/// The folders in `shelf` that can be read, unchecked and oldest first.
pub fn all(shelf: &Path) -> Vec<Folder> {
    let paths = fs::read_dir(shelf).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut folders: Vec<_> = paths.filter_map(|path| Folder::unchecked(&path)).collect();
    // Of the copies of one run, the one that has been added to is the later.
    folders.sort_by_cached_key(|folder| {
        let report = folder.report();
        (report.time(), report.journal.lines, report.reviews.len(), folder.path.clone())
    });
    folders
}

/// The folder that last ran each scenario, among those of the same mode, account and Charlie as `like`.
pub fn latest_of_each(oldest_first: &[Folder], like: &Started) -> BTreeMap<ScenarioId, PathBuf> {
    let is_alike = |folder: &&Folder| {
        let started = &folder.sources.started;
        let may_be_same = redact::is_hidden(&started.account) || redact::is_hidden(&like.account);
        (started.mode, &started.charlie) == (like.mode, &like.charlie)
            && (may_be_same || started.account.same_mailbox(&like.account))
    };
    let runs = oldest_first.iter().filter(is_alike).flat_map(|folder| {
        let ran = folder
            .report()
            .results
            .scenarios
            .iter()
            .filter(|result| result.verdict != ScenarioVerdict::NotRun);
        ran.map(|result| (result.id.clone(), folder.path.clone()))
    });
    runs.collect()
}
