//! The verdicts, and the one rule that merges them: the worst wins.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The verdict on a criterion or on a whole run. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// There is evidence for it.
    Pass,
    /// The evidence cannot decide.
    Inconclusive,
    /// A violation was seen, or something required did not come although it was watched for.
    Fail,
}

/// The verdict on a scenario, which may also not have run. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ScenarioVerdict {
    Pass,
    NotRun,
    Inconclusive,
    Fail,
}

impl Verdict {
    /// No verdicts at all prove nothing.
    pub fn worst(verdicts: impl IntoIterator<Item = Self>) -> Self {
        verdicts.into_iter().max().unwrap_or(Self::Inconclusive)
    }
}

impl From<Verdict> for ScenarioVerdict {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Fail => Self::Fail,
        }
    }
}

impl From<ScenarioVerdict> for Verdict {
    fn from(verdict: ScenarioVerdict) -> Self {
        match verdict {
            ScenarioVerdict::Pass => Self::Pass,
            ScenarioVerdict::NotRun | ScenarioVerdict::Inconclusive => Self::Inconclusive,
            ScenarioVerdict::Fail => Self::Fail,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ScenarioVerdict::from(*self).fmt(f)
    }
}

impl fmt::Display for ScenarioVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::NotRun => "not-run",
            Self::Inconclusive => "inconclusive",
            Self::Fail => "fail",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    #[test]
    fn fail_outranks_inconclusive_which_outranks_pass() {
        assert_eq!(Verdict::worst([Pass, Fail, Inconclusive]), Fail);
        assert_eq!(Verdict::worst([Pass, ScenarioVerdict::NotRun.into()]), Inconclusive);
        assert_eq!(Verdict::worst([Pass]), Pass);
        assert_eq!(Verdict::worst([]), Inconclusive);
    }
}
