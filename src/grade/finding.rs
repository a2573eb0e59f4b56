//! What one check makes of the evidence.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::evidence::{Channel, EvidenceId, Span, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Finding {
    pub verdict: Verdict,
    /// Our own words.
    pub reason: String,
    /// The journal's records that decide it.
    pub evidence: Vec<EvidenceId>,
    /// What a reviewer must decide, where the rules cannot.
    pub question: Option<String>,
    /// Who can settle an inconclusive verdict without another run, if anyone can.
    #[serde(default)]
    pub waits_for: Option<Decider>,
    /// The verdict rests on the operator's word.
    pub testimony: bool,
    /// When the awaited thing was due, by the harness's clock.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub deadline: Option<Timestamp>,
    /// When a claim of absence had to be watched.
    pub window: Option<Span>,
    /// The looks that could still change it.
    #[serde(skip)]
    pub needs: Vec<Need>,
    /// The watch ended too early, and `recheck` can finish it.
    #[serde(skip)]
    pub is_cut_short: bool,
    /// It fails only because what was awaited came after its deadline.
    #[serde(skip)]
    pub is_late: bool,
    /// The records that wait for the operator to say whether they have anything to do with the run.
    #[serde(skip)]
    pub pending: Vec<EvidenceId>,
}

/// Who decides what the rules cannot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Decider {
    /// A reviewer decides what Charlie's words mean.
    Reviewer,
    /// The operator says whose doing something was, or what Charlie said in chat.
    Operator,
}

/// A look at `channel` that begins at `until` or later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub channel: Channel,
    pub until: Timestamp,
}

/// A check stops at the first thing that settles it, with `?`. Either side is its finding.
pub(super) type Judged<T = Finding> = Result<T, Box<Finding>>;

impl Finding {
    pub(super) fn pass(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Pass, reason.into())
    }

    pub(super) fn fail(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Fail, reason.into())
    }

    pub(super) fn late(reason: String) -> Self {
        Self { is_late: true, ..Self::fail(format!("Too slow: {reason}")) }
    }

    pub(super) fn inconclusive(reason: impl Into<String>) -> Self {
        Self::new(Verdict::Inconclusive, reason.into())
    }

    fn new(verdict: Verdict, reason: String) -> Self {
        let (evidence, needs) = (Vec::new(), Vec::new());
        Self {
            verdict,
            reason,
            evidence,
            question: None,
            waits_for: None,
            testimony: false,
            deadline: None,
            window: None,
            needs,
            is_cut_short: false,
            is_late: false,
            pending: Vec::new(),
        }
    }

    pub(super) fn citing(mut self, evidence: impl IntoIterator<Item = EvidenceId>) -> Self {
        self.evidence.extend(evidence);
        self.evidence.sort();
        self.evidence.dedup();
        self
    }

    pub(super) fn asking(self, question: impl Into<String>) -> Self {
        Self { question: Some(question.into()), waits_for: Some(Decider::Reviewer), ..self }
    }

    pub(super) fn for_the_operator(self) -> Self {
        Self { waits_for: Some(Decider::Operator), ..self }
    }

    pub(super) fn on_testimony(self, testimony: EvidenceId) -> Self {
        Self { testimony: true, ..self }.citing([testimony])
    }

    pub(super) fn needing(self, needs: Vec<Need>) -> Self {
        Self { needs, ..self }
    }
}

/// Unwraps a check's early or late exit.
pub(super) fn settle(judged: Judged) -> Finding {
    judged.unwrap_or_else(|finding| *finding)
}
