//! Criteria and journal in; verdicts out. Nothing here touches a clock, a disk or a network.
//!
//! [`facts`] sorts the journal by attempt, [`case`] holds the rules that every check shares, and
//! [`checks`] has one function for each word of the criteria's vocabulary. The runner asks the same
//! grader what is still open, so it waits exactly as long as a verdict can change.

mod case;
mod checks;
mod coverage;
mod facts;
mod finding;
mod results;
mod state;
mod stats;
#[cfg(test)]
mod tests;

pub use case::GRACE;
pub use checks::UnreadMail;
pub use coverage::ChannelWatch;
pub use facts::{Candidate, Facts, LeakKind};
pub use finding::{Finding, Need};
pub use results::{AttemptResult, CriterionResult, Results, ScenarioResult, attempt, results};
pub use state::Proof;
pub use stats::{Latency, Stats};

use crate::{
    evidence::{Entry, Started},
    scenario::Scenario,
};

/// Grades a whole journal.
pub fn grade(started: &Started, scenarios: &[Scenario], entries: &[Entry]) -> Results {
    results(&Facts::from_entries(started.time_scale, entries), scenarios, started.rounds)
}
