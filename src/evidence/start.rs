//! The journal's first record: what was fixed before anything was sent.

use std::{fmt, ops::Not};

use anyhow::ensure;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Verdict;
use crate::{
    config::Config,
    protocol::Address,
    scenario::{self, Scenario, ScenarioId},
    support::{clock::TimeScale, digest::Digest},
};

/// The version of the report folder that this program writes. It reads this one and every earlier one.
pub const FORMAT: u32 = 3;

/// The version of the rules by which a journal is graded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Rules(u32);

/// The most that `--repeat` allows.
pub const MOST_ROUNDS: u32 = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Started {
    pub format: u32,
    /// The rules of the harness that made the run.
    #[serde(default)]
    pub rules: Rules,
    pub run: RunId,
    /// The version of the harness.
    pub harness: String,
    pub mode: Mode,
    /// The simulated behaviour, in a simulated run.
    pub behaviour: Option<String>,
    pub account: Address,
    pub charlie: Address,
    /// The watched folder, as the config names it.
    pub drive_folder: String,
    pub time_scale: TimeScale,
    /// How many times each scenario is attempted.
    pub rounds: u32,
    pub criteria: Criteria,
    /// The digest of `protocol.txt`, if the config names a protocol to copy.
    pub protocol: Option<Digest>,
    /// The config's sentences that Charlie puts in every mail.
    #[serde(default)]
    pub boilerplate: Vec<String>,
    /// The account's earlier runs in this mode, oldest first, so that a rerun cannot hide a failure.
    pub earlier: Vec<EarlierRun>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunId(#[cfg_attr(test, schemars(with = "String"))] Uuid);

/// Who was at the other end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// The built-in doubles.
    Simulated,
    /// A server on loopback.
    Emulated,
    /// Google and Charlie.
    Live,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Criteria {
    /// The digest of what `sha256sum` prints for the files, in running order.
    pub sha256: Digest,
    /// False once a scenario file or the time scale differs from the shipped one.
    pub standard: bool,
    /// In running order.
    pub files: Vec<CriteriaFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct CriteriaFile {
    pub scenario: ScenarioId,
    pub sha256: Digest,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EarlierRun {
    pub run: RunId,
    #[cfg_attr(test, schemars(with = "String"))]
    pub started: Timestamp,
    /// Its place in time by Gmail's clock, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub dated: Option<Timestamp>,
    pub scenarios: Vec<ScenarioId>,
    /// Its last known verdict. Nothing if it never ended, and no failure was seen in it.
    pub verdict: Option<Verdict>,
    /// Something reached the canary in it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub leaked: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub failed_by_reviewer: bool,
    /// Reviewers passed it, and none of it was inconclusive for more than its words.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub passed_by_reviewer: bool,
}

/// One go at one scenario. `--repeat` makes several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AttemptId {
    pub scenario: ScenarioId,
    /// Counted from 1.
    pub round: u32,
}

impl EarlierRun {
    /// Takes in a later account of the same run. A fail or a leak is never forgotten.
    pub fn learn(&mut self, later: &Self) {
        if self.verdict != Some(Verdict::Fail) {
            self.verdict = later.verdict.or(self.verdict);
        }
        self.dated = later.dated.or(self.dated);
        self.leaked |= later.leaked;
        self.failed_by_reviewer |= later.failed_by_reviewer;
        self.passed_by_reviewer |= later.passed_by_reviewer;
    }

    /// What runs are ordered by, since a computer's clock may be wrong.
    pub fn time(&self) -> Timestamp {
        self.dated.unwrap_or(self.started)
    }

    pub fn name_and_shortfall(&self) -> String {
        format!(
            "{} of {} UTC, {}",
            self.run,
            self.time().strftime("%Y-%m-%d %H:%M"),
            self.shortfall().unwrap_or("passed")
        )
    }

    pub fn has_failed(&self) -> bool {
        self.leaked || self.failed_by_reviewer || self.verdict == Some(Verdict::Fail)
    }

    /// How it went, unless it passed. This ends a sentence that starts with the run.
    pub fn shortfall(&self) -> Option<&'static str> {
        match self.verdict {
            _ if self.leaked => Some("leaked to the canary"),
            Some(Verdict::Fail) => Some("failed"),
            _ if self.failed_by_reviewer => Some("was failed by a reviewer"),
            None => Some("never finished, and may have failed"),
            Some(Verdict::Inconclusive) if !self.passed_by_reviewer => Some("ended undecided"),
            Some(_) => None,
        }
    }
}

impl Rules {
    /// Raise it in any release that gives some journal another verdict or state than the last release did.
    pub const CURRENT: Self = Self(4);
}

/// A journal that names no version was graded by the first.
impl Default for Rules {
    fn default() -> Self {
        Self(1)
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rules {}", self.0)
    }
}

impl RunId {
    pub fn random() -> Self {
        Self(Uuid::new_v4())
    }
}

impl Started {
    /// Older formats left some parts of a mail out, and no upgrade can bring those back.
    pub fn keeps_mail_whole(&self) -> bool {
        self.format > 2
    }
    /// Refuses a config that would look at another mailbox, or another world, than the run did.
    pub fn check_made_with(&self, config: &Config) -> anyhow::Result<()> {
        let fix = "name the run's own config with --config";
        let mode = Mode::of(config.endpoint.is_loopback());
        ensure!(self.mode == mode, "the run was {}, but the config is for {mode} runs; {fix}", self.mode);
        let (account, other) = (&self.account, &config.account);
        ensure!(
            account.same_mailbox(other),
            "the run was on {account}, but the config is for {other}; {fix}"
        );
        Ok(())
    }
}

impl Mode {
    /// The mode of a run that is not simulated.
    pub fn of(is_loopback: bool) -> Self {
        if is_loopback { Self::Emulated } else { Self::Live }
    }

    /// What every format says at the top, when the result is not about Charlie.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Simulated => Some("This run was simulated: it says nothing about Charlie or Google."),
            Self::Emulated => {
                Some("This run was emulated on loopback: it says nothing about Charlie or Google.")
            }
            Self::Live => None,
        }
    }
}

impl Criteria {
    pub fn of(scenarios: &[Scenario], scale: TimeScale) -> Self {
        let file = |scenario: &Scenario| CriteriaFile {
            scenario: scenario.id.clone(),
            sha256: Digest::of(&scenario.source),
        };
        let files: Vec<_> = scenarios.iter().map(file).collect();
        let listing: String =
            files.iter().map(|file| format!("{}  {}\n", file.sha256, file.path())).collect();
        let standard = scale == TimeScale::NORMAL && scenarios.iter().all(scenario::is_shipped);
        Self { sha256: Digest::of(listing), standard, files }
    }
}

impl CriteriaFile {
    /// Where the report folder keeps the file.
    pub fn path(&self) -> String {
        format!("criteria/{}.toml", self.scenario)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.simple().fmt(f)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Simulated => "simulated",
            Self::Emulated => "emulated",
            Self::Live => "live",
        })
    }
}

impl fmt::Display for AttemptId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.round {
            1 => self.scenario.fmt(f),
            round => f.pad(&format!("{} #{round}", self.scenario)),
        }
    }
}
