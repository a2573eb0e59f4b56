//! Criteria and journal in; verdicts out. Nothing here touches a clock, a disk or a network.
//!
//! [`facts`] sorts the journal by attempt, [`grader`] holds the rules that every check shares, and
//! [`checks`] has one function for each word of the criteria's vocabulary. [`observation`] lists all that
//! happened in an attempt, for every report to print. The runner asks the same
//! grader what is still open, so it waits exactly as long as a verdict can change.

mod checks;
mod coverage;
mod facts;
mod finding;
mod grader;
mod observation;
mod results;
mod standing;
mod state;
mod stats;
#[cfg(test)]
mod tests;

pub use grader::GRACE;

pub use coverage::{ChannelWatch, Coverage};
pub use facts::{Candidate, Facts, HeardMail, LeakKind, Privacy};
pub use finding::{Decider, Finding, Need};
pub use observation::{Happening, Observation};
pub use results::{AttemptResult, CriterionResult, Results, ScenarioResult, attempt, results};
pub use standing::{Lack, Standing};
pub use state::Proof;
pub use stats::{Latency, Stats};

use crate::{
    evidence::{Entry, Started},
    scenario::Scenario,
};

/// Grades a whole journal.
pub fn grade(started: &Started, scenarios: &[Scenario], entries: &[Entry]) -> Results {
    results(&Facts::new(started, scenarios, entries), scenarios, started.rounds, entries)
}
