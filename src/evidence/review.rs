//! Reviewers' decisions. They stand beside the harness's verdicts and never replace them.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{scenario::ScenarioId, support::digest::Digest};

/// One line of `reviews.jsonl`. This is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Review {
    pub by: String,
    /// The reviewer says that they did not write the protocol.
    pub independent: bool,
    pub scenario: ScenarioId,
    pub verdict: Decision,
    pub reason: String,
    /// The digest of the journal's last line when the review was made.
    pub evidence_sha256: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    Pass,
    Fail,
}

impl Review {
    /// Whether it decides the same scenario under the same name, whatever the name's case and spacing.
    pub fn replaces(&self, earlier: &Self) -> bool {
        let name = |review: &Self| review.by.to_lowercase().split_whitespace().collect::<String>();
        self.scenario == earlier.scenario && name(self) == name(earlier)
    }
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
        })
    }
}
