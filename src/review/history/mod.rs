//! Lines up the runs in a folder, and finds what changed from one to the next of the same mode.

mod news;

use std::{cmp::Reverse, collections::BTreeMap, fs, io, path::Path};

use jiff::Timestamp;
use serde::Serialize;

use crate::{
    evidence::{Mode, RunId, ScenarioVerdict, Verdict},
    grade::{Latency, ScenarioResult, Stats},
    report::{
        Report,
        folder::{Folder, OpenError},
    },
    scenario::{CriterionId, ScenarioId},
    support::{digest::Digest, text},
};

pub use news::news;

/// The report folders that are directly within one folder.
#[derive(Default)]
pub struct Reports {
    /// By mode, and within a mode oldest first.
    finished: Vec<(String, Report)>,
    /// Those that cannot be opened, each with when its run began if that is known.
    unfinished: Vec<(Skipped, Option<Timestamp>)>,
    copies: Vec<Skipped>,
}

/// What `history --json` prints.
#[derive(Debug, Serialize)]
pub struct History {
    /// By mode, and within a mode oldest first.
    pub runs: Vec<Run>,
    /// By mode.
    pub pass_rates: Vec<PassRate>,
    pub skipped: Vec<Skipped>,
}

/// How one scenario's attempts went, over all runs of one mode.
#[derive(Debug, Serialize)]
pub struct PassRate {
    pub mode: Mode,
    pub scenario: ScenarioId,
    pub passed: usize,
    pub failed: usize,
    pub inconclusive: usize,
}

#[derive(Debug, Serialize)]
pub struct Run {
    pub mode: Mode,
    pub started: Timestamp,
    pub folder: String,
    pub run: RunId,
    pub verdict: Verdict,
    pub reviewed_verdict: Option<Verdict>,
    pub scenarios: Vec<ScenarioRow>,
}

/// One scenario in one run.
#[derive(Debug, Serialize)]
pub struct ScenarioRow {
    pub id: ScenarioId,
    pub verdict: ScenarioVerdict,
    /// The worst of the current decisions on it.
    pub reviewed_verdict: Option<Verdict>,
    pub to_received: Option<Latency>,
    pub to_acted: Option<Latency>,
    /// The folder of the last run of this mode that ran the scenario.
    pub compared_with: Option<String>,
    pub changes: Vec<Change>,
    pub criteria_file_changed: bool,
}

/// A criterion whose verdict differs. One that was added has no `from`, and one that was removed no `to`.
#[derive(Debug, Serialize)]
pub struct Change {
    pub criterion: CriterionId,
    pub from: Option<Verdict>,
    pub to: Option<Verdict>,
}

#[derive(Debug, Serialize)]
pub struct Skipped {
    pub folder: String,
    pub reason: String,
}

/// A scenario as it last ran.
struct Baseline<'a> {
    folder: &'a str,
    file: Option<&'a Digest>,
    result: &'a ScenarioResult,
}

impl History {
    pub fn of(Reports { finished, unfinished, copies }: Reports) -> Self {
        let mut skipped: Vec<_> = unfinished.into_iter().map(|(skipped, _)| skipped).chain(copies).collect();
        skipped.sort_by(|a, b| a.folder.cmp(&b.folder));
        Self { runs: line_up(&finished), pass_rates: pass_rates(&finished), skipped }
    }
}

impl Reports {
    /// Keeps only the runs of `mode`, if that is given.
    pub fn read(folder: &Path, mode: Option<Mode>) -> io::Result<Self> {
        let (mut reports, mut unfinished, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            match Folder::verify(&entry.path()) {
                Ok(folder) => reports.push((name, folder.report().clone())),
                Err(OpenError::NoFolder | OpenError::NotAReport) => {}
                Err(error) => {
                    let started = Folder::glance(&entry.path()).map(|run| run.time());
                    unfinished.push((Skipped { folder: name, reason: error.to_string() }, started));
                }
            }
        }
        reports.retain(|(_, report)| mode.is_none_or(|mode| mode == report.mode));
        // Of the copies of one run, the one with the most evidence stands, and a folder before a link to it.
        reports.sort_by_cached_key(|(name, report)| {
            (
                report.mode,
                report.time(),
                report.run.to_string(),
                Reverse(report.journal.lines),
                folder.join(name).is_symlink(),
                name.clone(),
            )
        });
        reports.dedup_by(|(name, copy), (first, report)| {
            let is_copy = (copy.mode, copy.run) == (report.mode, report.run);
            copies.extend(is_copy.then(|| Skipped {
                folder: name.clone(),
                reason: format!("it is the same run as {}", text::one_line(first)),
            }));
            is_copy
        });
        Ok(Self { finished: reports, unfinished, copies })
    }
}

fn line_up(reports: &[(String, Report)]) -> Vec<Run> {
    let mut baselines: BTreeMap<(Mode, &ScenarioId), Baseline> = BTreeMap::new();
    let mut runs = Vec::new();
    for (folder, report) in reports {
        let mut scenarios = Vec::new();
        for result in &report.results.scenarios {
            let file =
                report.criteria.files.iter().find(|file| file.scenario == result.id).map(|file| &file.sha256);
            let before = (result.verdict != ScenarioVerdict::NotRun)
                .then(|| baselines.insert((report.mode, &result.id), Baseline { folder, file, result }))
                .flatten();
            scenarios.push(ScenarioRow {
                id: result.id.clone(),
                verdict: result.verdict,
                reviewed_verdict: report.reviewed_verdict_of(&result.id),
                to_received: result.stats.to_received,
                to_acted: result.stats.to_acted,
                compared_with: before.as_ref().map(|before| before.folder.to_owned()),
                criteria_file_changed: before.as_ref().is_some_and(|before| before.file != file),
                changes: before.map(|before| changes(before.result, result)).unwrap_or_default(),
            });
        }
        let (mode, started, run, verdict) = (report.mode, report.started, report.run, report.results.verdict);
        let (folder, reviewed_verdict) = (folder.clone(), report.reviewed_verdict);
        runs.push(Run { mode, started, folder, run, verdict, reviewed_verdict, scenarios });
    }
    runs
}

fn pass_rates(reports: &[(String, Report)]) -> Vec<PassRate> {
    let mut rates: Vec<PassRate> = Vec::new();
    for (_, Report { mode, results, .. }) in reports {
        for ScenarioResult { id, stats, .. } in
            results.scenarios.iter().filter(|result| result.verdict != ScenarioVerdict::NotRun)
        {
            let Stats { passed, failed, inconclusive, .. } = *stats;
            match rates.iter_mut().find(|rate| (rate.mode, &rate.scenario) == (*mode, id)) {
                Some(rate) => {
                    rate.passed += passed;
                    rate.failed += failed;
                    rate.inconclusive += inconclusive;
                }
                None => {
                    rates.push(PassRate { mode: *mode, scenario: id.clone(), passed, failed, inconclusive })
                }
            }
        }
    }
    rates
}

fn changes(before: &ScenarioResult, after: &ScenarioResult) -> Vec<Change> {
    let verdict = |result: &ScenarioResult, id: &CriterionId| {
        result
            .criteria
            .iter()
            .find(|criterion| criterion.id == *id)
            .map(|criterion| criterion.finding.verdict)
    };
    let removed = before.criteria.iter().filter(|criterion| verdict(after, &criterion.id).is_none());
    (after.criteria.iter().chain(removed))
        .map(|criterion| Change {
            criterion: criterion.id.clone(),
            from: verdict(before, &criterion.id),
            to: verdict(after, &criterion.id),
        })
        .filter(|change| change.from != change.to)
        .collect()
}
