//! What the gate knows of one report folder.

use crate::{
    evidence::{Canary, Mailbox, Record, ScenarioVerdict, Started},
    grade::ScenarioResult,
    report::{Report, Sources, redact},
    scenario,
};

#[derive(Debug)]
pub struct Run {
    /// As the user's shell would name it.
    pub folder: String,
    pub report: Report,
    /// Missing if the journal is damaged.
    pub sources: Option<Sources>,
}

impl Run {
    pub fn new(folder: String, report: Report, sources: Option<Sources>) -> Self {
        Self { folder, report, sources }
    }

    pub fn started(&self) -> Option<&Started> {
        self.sources.as_ref().map(|sources| &sources.started)
    }

    /// Whether every criteria file is one that a release shipped, whatever the report says of itself.
    pub(super) fn is_standard(&self) -> bool {
        self.report.criteria.standard
            && self.sources.iter().flat_map(|it| &it.scenarios).all(scenario::is_shipped)
    }

    pub(super) fn redactions(&self) -> usize {
        self.sources.as_ref().map_or(0, |sources| redact::count(&sources.journal))
    }

    pub(super) fn used_a_plus_address(&self) -> bool {
        let mut entries = self.sources.iter().flat_map(|sources| sources.journal.entries());
        entries.any(|entry| {
            matches!(
                entry.record,
                Record::Begun { canary: Some(Canary { mailbox: Mailbox::Account, .. }), .. }
            )
        })
    }

    pub fn ran(&self) -> impl Iterator<Item = &ScenarioResult> {
        self.report.results.scenarios.iter().filter(|result| result.verdict != ScenarioVerdict::NotRun)
    }

    /// Whether both are known to be on one account. Each account has its own list of earlier runs, so that list
    /// speaks for an address that was redacted.
    pub(super) fn shares_account_with(&self, other: &Self) -> bool {
        let lists = |a: &Self, b: &Self| a.report.earlier.iter().any(|earlier| earlier.run == b.report.run);
        match self.started().zip(other.started()).map(|(a, b)| (&a.account, &b.account)) {
            Some((a, b)) if redact::is_hidden(a) || redact::is_hidden(b) => {
                self.report.run == other.report.run || lists(self, other) || lists(other, self)
            }
            Some((a, b)) => a.same_mailbox(b),
            None => true,
        }
    }
}
