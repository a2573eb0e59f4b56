//! What other rules made of a folder. Today's rules give the verdicts; these are kept for comparison.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Report;
use crate::{
    evidence::{Rules, ScenarioVerdict, Verdict},
    scenario::ScenarioId,
    support::text,
};

/// The verdicts that one version of the rules gave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Grading {
    pub rules: Rules,
    pub verdict: Verdict,
    pub scenarios: BTreeMap<ScenarioId, ScenarioVerdict>,
}

impl Report {
    /// What a stored report hands on to the one that replaces it.
    pub(super) fn grading_to_keep(&self) -> Option<Grading> {
        let own = || Grading {
            rules: self.rules,
            verdict: self.results.verdict,
            scenarios: self
                .results
                .scenarios
                .iter()
                .map(|result| (result.id.clone(), result.verdict))
                .collect(),
        };
        self.first_grading.clone().or_else(|| (self.rules != Rules::CURRENT).then(own))
    }

    /// Says where the folder's own rules gave another verdict than this report does.
    pub fn regraded(&self) -> Option<String> {
        let first = self.first_grading.as_ref()?;
        let changes: Vec<_> = (self.results.scenarios.iter())
            .filter_map(|now| Some((now, first.scenarios.get(&now.id).filter(|then| **then != now.verdict)?)))
            .map(|(now, then)| format!("{then} for {} (now {})", now.id, now.verdict))
            .collect();
        (!changes.is_empty()).then(|| {
            let (then, now, changes) = (first.rules, self.rules, text::list(&changes));
            format!(
                "These verdicts are by {now}. The folder was first graded by {then}, which gave {changes}."
            )
        })
    }
}
