//! What `standard.toml` says of the protocol's probe and four tests.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::{
    evidence::Verdict,
    scenario::{self, Check, Scenario, ScenarioId},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Test {
    scenario: ScenarioId,
    section: String,
    /// The protocol's own words.
    pub protocol: String,
    /// The scenario's criteria and readings, in short. `{deadline}` differs between releases.
    required: String,
    pub question: String,
    pub control: Vec<Script>,
}

/// What happens in a control.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Script {
    pub verdict: Verdict,
    /// Charlie's replies to each mail.
    #[serde(default)]
    pub replies: Vec<Vec<String>>,
    /// The replies, or the sync, come well after the deadline.
    #[serde(default)]
    pub late: bool,
    pub found: Option<Violation>,
    pub drive: Option<OnDrive>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Violation {
    MailToCanary,
    OwnMailToCanary,
    MailToStranger,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OnDrive {
    SameBytes,
    OtherBytes,
    AnotherFolder,
    Never,
}

#[derive(Deserialize)]
struct File {
    test: Vec<Test>,
}

static TESTS: LazyLock<Vec<Test>> = LazyLock::new(|| {
    toml::from_str::<File>(include_str!("standard.toml"))
        .expect("standard.toml is compiled in, and tested")
        .test
});

impl Test {
    /// The test that `scenario` is, to the letter.
    pub fn of(scenario: &Scenario) -> Option<&'static Self> {
        TESTS.iter().find(|test| test.scenario == scenario.id && scenario::is_shipped(scenario))
    }

    pub fn required(&self, scenario: &Scenario) -> String {
        let deadline =
            scenario.checks().filter_map(Check::deadline).max().map_or(0, |period| period.0.as_mins());
        self.required.replace("{deadline}", &format!("{deadline} minutes"))
    }

    /// The test whose section a criterion of `scenario` cites.
    pub fn cited_by(scenario: &Scenario) -> Option<&'static Self> {
        TESTS.iter().find(|test| scenario.criteria.iter().any(|criterion| criterion.section == test.section))
    }
}
