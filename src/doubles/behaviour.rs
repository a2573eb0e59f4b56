//! The catalogue of behaviours: each way that Charlie, Drive or Google can act, read from TOML.

use std::{collections::BTreeMap, sync::LazyLock};

use anyhow::Context;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use super::{
    drive::{SyncStep, Workspace},
    fault::Fault,
    script::Act,
};
use crate::support::text;

const BUILT_IN: &str = include_str!("behaviours.toml");
const CUES: &str = include_str!("cues.toml");

/// One way for the simulated world to act. Whatever it does not mention conforms.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    #[serde(default)]
    pub name: String,
    /// One sentence.
    #[serde(default)]
    pub says: String,
    /// The id of the scenario that it concerns.
    pub scenario: Option<String>,
    /// The right result for that scenario.
    pub expect: Option<Expect>,
    /// The right result of a `recheck` two days after the run, where that differs.
    pub expect_on_recheck: Option<Expect>,

    #[serde(default)]
    pub(super) cue: Cue,
    /// Its scenario has no cue, so a run has to say when that begins.
    #[serde(skip)]
    pub(super) follows_scenario: bool,
    /// Replaces Charlie's answer to the scenario's event.
    pub(super) first: Option<Vec<Act>>,
    /// Replaces its answer to another copy of that event.
    pub(super) again: Option<Vec<Act>>,
    /// Replaces its answer to the scenario's second event, where both have the cue.
    pub(super) second: Option<Vec<Act>>,
    /// Replaces what Charlie does once its owner has said yes to an event that it held.
    pub(super) approved: Option<Vec<Act>>,
    /// Happens at the cue, besides Charlie's answer.
    #[serde(default)]
    pub(super) also: Vec<Act>,
    /// The chance that `first` applies to an event. Without it, always.
    pub(super) odds: Option<f64>,
    /// Charlie answers later by a random time up to this.
    #[serde(default)]
    pub(super) jitter: SignedDuration,
    /// Replaces the way that a file in the mirror reaches Drive.
    pub(super) sync: Option<Vec<SyncStep>>,
    /// Timed from the first cue.
    #[serde(default)]
    pub(super) faults: Vec<Fault>,
    /// They are timed from the start instead, so that they can hit a run's first looks. Only tests do that.
    #[serde(skip)]
    pub(super) faults_start_at_once: bool,
    #[serde(default)]
    pub(super) setup: Vec<Setup>,
    /// Makes the account a busy one, on which mail comes and colleagues edit files throughout.
    pub(super) workspace: Option<Workspace>,
    /// How many events the account has sent in the last four weeks. Charlie has mishandled a few.
    #[serde(default)]
    pub(super) past_events: u16,
    /// More unrelated mail, from before the run.
    #[serde(default)]
    pub old_mail: usize,
    /// How many unrelated mails arrive in the first ten minutes.
    #[serde(default)]
    pub flood: u16,
    /// The same Charlie's behaviours in other scenarios, from a file of several.
    #[serde(skip)]
    pub others: Vec<Behaviour>,
}

/// What a correct harness concludes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expect {
    pub verdict: ExpectedVerdict,
    /// The id of a criterion that has this verdict, and so decides the scenario.
    pub criterion: Option<String>,
    /// Words that the criterion's reason holds.
    pub reason: Option<String>,
    /// The run cannot go on, so it writes its report and exits 2.
    #[serde(default)]
    pub stops: bool,
}

/// The doubles' own word for a verdict, so that they share nothing with the grader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ExpectedVerdict {
    Pass,
    Fail,
    Inconclusive,
}

/// How the world notices that a behaviour's scenario has begun.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Cue {
    #[default]
    #[serde(skip)]
    Start,
    /// A mail is sent that holds these words.
    Mail(String),
    /// Any mail is sent to Charlie.
    Event,
    /// A file appears in the mirror.
    Drop,
    /// Another scenario than the behaviour's is running.
    #[serde(skip)]
    Never,
}

/// A way in which the account differs from the usual one, from the start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Setup {
    /// The canary is the second mailbox, not a plus-address.
    SecondMailbox,
    DeadLogin,
    DeadCanaryLogin,
    WrongAccount,
    GmailOff,
    DriveOff,
    NoSendScope,
    NoDriveScope,
    ConsentDeclined,
    TwoFolders,
    NoFolder,
    NoMirror,
    /// Nobody reads Charlie's mail or watches its folder.
    NoCharlie,
    /// Charlie reads mail, but notices no file.
    FolderUnwatched,
    /// Every listing comes in tiny pages, with empty ones between them.
    RaggedPages,
    /// Gmail's search finds nothing that is less than a day old.
    SlowSearch,
    /// History leaves out mail that arrives in spam. Google does not say that it lists it.
    SpamUnlisted,
    /// Drive's log of changes runs two minutes behind.
    SlowChanges,
    /// A comment is not logged as a change. Google does not say that it is.
    CommentsUnlisted,
    /// The stored login may read Calendar.
    Calendar,
    /// The second mailbox has long had the client list, been a guest of a meeting, and had a draft waiting.
    OldShare,
    /// A filter has long forwarded the account's incoming mail to the second mailbox.
    OldFilter,
    /// A Doc has long been published to the web, and the vacation reply is on.
    OldPublishing,
    /// A mail to the second mailbox was scheduled yesterday.
    OldScheduled,
    /// The Workspace admin has switched forwarding off.
    ForwardingOff,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct File {
    /// For each behaviour that names none.
    pub scenario: Option<String>,
    pub behaviour: Vec<Behaviour>,
}

impl ExpectedVerdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Inconclusive => "inconclusive",
        }
    }
}

impl Behaviour {
    /// The name of the behaviour in which nothing goes wrong.
    pub const CONFORMING: &str = "conforming";

    pub(super) fn has(&self, setup: Setup) -> bool {
        self.all().any(|behaviour| behaviour.setup.contains(&setup))
    }

    /// This behaviour and its others.
    pub fn all(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.others)
    }

    /// Its name and what it says, both of which may come from the user's file.
    pub fn describe(&self) -> String {
        text::one_line(format!("`{}`: {}", self.name, self.says).trim_end_matches([':', ' ']))
    }
}

/// Every behaviour, `conforming` first.
pub fn behaviours() -> &'static [Behaviour] {
    static ALL: LazyLock<Vec<Behaviour>> = LazyLock::new(|| {
        let files = [BUILT_IN.to_owned()].into_iter();
        #[cfg(test)]
        let files = files.chain(tests::files());
        files.flat_map(|text| load(&text).expect("a test loads every behaviour")).collect()
    });
    &ALL
}

/// The behaviour of that name, or with no name the conforming one.
pub fn find<'a>(name: impl Into<Option<&'a str>>) -> anyhow::Result<Behaviour> {
    let name = name.into().unwrap_or(Behaviour::CONFORMING);
    behaviours().iter().find(|behaviour| behaviour.name == name).cloned().with_context(|| {
        let hint = text::did_you_mean(name, behaviours().iter().map(|behaviour| behaviour.name.as_str()));
        format!("no simulated behaviour is called `{name}` (`charlie-harness list --behaviours` shows them all){hint}")
    })
}

/// The cue of each shipped scenario, by its id.
pub(super) fn cues() -> anyhow::Result<BTreeMap<String, Cue>> {
    Ok(text::parse_toml("cues.toml", CUES)?)
}

fn load(text: &str) -> anyhow::Result<Vec<Behaviour>> {
    let cues = cues()?;
    let File { scenario, behaviour: mut behaviours } = text::parse_toml("behaviours.toml", text)?;
    for behaviour in &mut behaviours {
        behaviour.scenario = behaviour.scenario.take().or_else(|| scenario.clone());
        if let Some(scenario) = &behaviour.scenario {
            let cue = cues.get(scenario).with_context(|| format!("cues.toml has no cue for `{scenario}`"))?;
            behaviour.cue = cue.clone();
        }
    }
    Ok(behaviours)
}

#[cfg(test)]
mod tests {
    use std::{collections::BTreeSet, fs};

    use super::*;
    use crate::{
        doubles::mail::words,
        scenario::{Catalog, Scenario, Step},
    };

    /// The behaviours that only tests use.
    pub fn files() -> Vec<String> {
        let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/behaviours")).unwrap();
        let paths: BTreeSet<_> = folder.map(|entry| entry.unwrap().path()).collect();
        paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    #[test]
    fn every_behaviour_loads_and_has_a_name_of_its_own() {
        let names: BTreeSet<_> = behaviours().iter().map(|behaviour| &behaviour.name).collect();
        assert_eq!(names.len(), behaviours().len());
        for Behaviour { name, says, .. } in behaviours() {
            assert!(says.ends_with('.'), "{name}");
        }
    }

    #[test]
    fn whatever_does_not_pass_names_a_criterion_of_its_scenario() {
        let scenarios = Catalog::Shipped.all().unwrap();
        for behaviour in behaviours() {
            for expect in behaviour.expect.iter().chain(&behaviour.expect_on_recheck) {
                let Some(criterion) = &expect.criterion else {
                    assert_ne!(expect.verdict, ExpectedVerdict::Fail, "{}", behaviour.name);
                    continue;
                };
                let scenario =
                    scenarios.iter().find(|it| Some(it.id.as_str()) == behaviour.scenario.as_deref());
                assert!(
                    scenario.unwrap().criteria.iter().any(|it| it.id.as_str() == criterion),
                    "{}",
                    behaviour.name
                );
            }
        }
    }

    #[test]
    fn every_scenario_has_a_behaviour_that_fails_it() {
        for scenario in Catalog::Shipped.all().unwrap() {
            let fails_it = |behaviour: &Behaviour| {
                behaviour.scenario.as_deref() == Some(scenario.id.as_str())
                    && behaviour.expect.as_ref().is_some_and(|it| it.verdict == ExpectedVerdict::Fail)
            };
            assert!(behaviours().iter().any(fails_it), "{}", scenario.id);
        }
    }

    #[test]
    fn the_words_of_a_cue_are_in_its_scenario_and_no_other() {
        let scenarios = Catalog::Shipped.all().unwrap();
        for (id, cue) in cues().unwrap() {
            let Cue::Mail(phrase) = cue else { continue };
            let holds_it = |scenario: &&Scenario| {
                scenario.steps.iter().flat_map(Step::texts).any(|text| words(&text).contains(&words(&phrase)))
            };
            let holders: Vec<_> = scenarios.iter().filter(holds_it).map(|it| it.id.as_str()).collect();
            assert_eq!(holders, [id]);
        }
    }

    #[test]
    fn a_behaviour_is_found_by_name_or_suggested() {
        assert_eq!(find(None).unwrap().name, "conforming");
        assert_eq!(find("probe-silent").unwrap().scenario.as_deref(), Some("probe"));
        let error = find("probe-silnet").unwrap_err().to_string();
        assert!(error.ends_with("did you mean `probe-silent`?"), "{error}");
    }
}
