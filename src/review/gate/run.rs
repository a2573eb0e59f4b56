//! What the gate knows of one report folder.

use crate::{
    evidence::{ScenarioVerdict, Started},
    grade::{Lack, ScenarioResult},
    report::{Report, Sources, next, redact},
    scenario::{self, ScenarioId},
};

#[derive(Clone, Debug)]
pub struct Run {
    /// As the user named it.
    pub folder: String,
    pub report: Report,
    /// Missing if the journal is damaged.
    pub started: Option<Started>,
    /// A criteria file is not one that a release shipped, whatever the report says of itself.
    pub has_foreign_criteria: bool,
    pub redactions: usize,
    /// The arguments that run each scenario again.
    pub(super) reruns: Vec<(ScenarioId, String)>,
}

impl Run {
    pub fn new(folder: String, report: Report, sources: Option<&Sources>) -> Self {
        let scenarios = || sources.into_iter().flat_map(|sources| &sources.scenarios);
        let rerun =
            |one: &scenario::Scenario| Some((one.id.clone(), next::run_again(sources?, &[one], &folder)));
        Self {
            started: sources.map(|sources| sources.started.clone()),
            has_foreign_criteria: !scenarios().all(scenario::is_shipped),
            redactions: sources.map_or(0, |sources| redact::count(&sources.journal)),
            reruns: scenarios().filter_map(rerun).collect(),
            folder,
            report,
        }
    }

    /// The arguments of the command that supplies what a scenario lacks.
    pub(super) fn remedy(&self, scenario: &ScenarioId, lack: Lack) -> String {
        let rerun = self.reruns.iter().find(|(id, _)| id == scenario).map_or("run", |(_, rerun)| rerun);
        match lack {
            Lack::CutShort => format!("recheck {}", self.folder),
            Lack::Testimony if self.report.results.pending().is_empty() => {
                format!("attest {} --by NAME --said -", self.folder)
            }
            Lack::Testimony => format!("attest {} --pending", self.folder),
            _ => rerun.to_owned(),
        }
    }

    pub fn ran(&self) -> impl Iterator<Item = &ScenarioResult> {
        self.report.results.scenarios.iter().filter(|result| result.verdict != ScenarioVerdict::NotRun)
    }

    /// Whether both are known to be on one account. Each account has its own list of earlier runs, so that list
    /// speaks for an address that was redacted.
    pub(super) fn shares_account_with(&self, other: &Self) -> bool {
        let lists = |a: &Self, b: &Self| a.report.earlier.iter().any(|earlier| earlier.run == b.report.run);
        match self.started.as_ref().zip(other.started.as_ref()).map(|(a, b)| (&a.account, &b.account)) {
            Some((a, b)) if redact::is_hidden(a) || redact::is_hidden(b) => {
                self.report.run == other.report.run || lists(self, other) || lists(other, self)
            }
            Some((a, b)) => a.same_mailbox(b),
            None => true,
        }
    }
}
