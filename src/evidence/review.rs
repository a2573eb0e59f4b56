//! Reviewers' decisions. They stand beside the harness's verdicts and never replace them.

use serde::{Deserialize, Serialize};

use super::Verdict;
use crate::{scenario::ScenarioId, support::digest::Digest};

/// One line of `reviews.jsonl`. This is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ReviewRecord {
    Review(Review),
    Refused { refused: RefusedAnswers },
}

/// Answers to the packet that missed a control, and so decided nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RefusedAnswers {
    pub by: String,
}

/// One reviewer's decision on one scenario.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Review {
    pub by: String,
    /// The reviewer says that they did not write the protocol.
    pub independent: bool,
    pub scenario: ScenarioId,
    pub verdict: Verdict,
    pub reason: String,
    /// The digest of the journal's last line when the review was made.
    pub evidence_sha256: Digest,
    /// The packet that the reviewer answered, unless the decision was given with `--verdict`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packet: Option<AnsweredPacket>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AnsweredPacket {
    /// The digest of what `review --packet` printed.
    pub sha256: Digest,
    pub controls: usize,
    pub controls_right: usize,
    /// The command that answered, if one did.
    pub command: Option<String>,
}

impl Review {
    /// Whether it decides the same scenario under the same name, whatever the name's case and spacing.
    pub fn replaces(&self, earlier: &Self) -> bool {
        let name = |review: &Self| review.by.to_lowercase().split_whitespace().collect::<String>();
        self.scenario == earlier.scenario && name(self) == name(earlier)
    }

    pub fn command(&self) -> Option<&str> {
        self.packet.as_ref()?.command.as_deref()
    }
}
