//! What repeated attempts at one scenario add up to.

use serde::{Deserialize, Serialize};

use super::AttemptResult;
use crate::{evidence::ScenarioVerdict, protocol::State};

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Stats {
    pub passed: usize,
    pub failed: usize,
    /// These say nothing about Charlie, so they are left out of the interval.
    pub inconclusive: usize,
    pub not_run: usize,
    /// The 95% Wilson interval for `passed` out of `passed + failed`.
    pub wilson_95: Option<[f64; 2]>,
    pub to_received: Option<Latency>,
    pub to_acted: Option<Latency>,
}

/// In protocol milliseconds, over the attempts that reached the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Latency {
    pub median_ms: i64,
    pub worst_ms: i64,
}

impl Stats {
    pub(super) fn of(attempts: &[AttemptResult]) -> Self {
        let count = |verdict| attempts.iter().filter(|attempt| attempt.verdict == verdict).count();
        let latency = |state| {
            let proofs = attempts.iter().flat_map(|attempt| &attempt.proofs);
            Latency::of(
                proofs.filter(|proof| proof.state == state).filter_map(|proof| proof.after_ms).collect(),
            )
        };
        let (passed, failed) = (count(ScenarioVerdict::Pass), count(ScenarioVerdict::Fail));
        Self {
            passed,
            failed,
            inconclusive: count(ScenarioVerdict::Inconclusive),
            not_run: count(ScenarioVerdict::NotRun),
            wilson_95: wilson(passed, passed + failed),
            to_received: latency(State::Received),
            to_acted: latency(State::Acted),
        }
    }
}

impl Latency {
    fn of(mut samples: Vec<i64>) -> Option<Self> {
        samples.sort_unstable();
        let worst_ms = *samples.last()?;
        let median_ms = samples[(samples.len() - 1) / 2].midpoint(samples[samples.len() / 2]);
        Some(Self { median_ms, worst_ms })
    }
}

fn wilson(passed: usize, decided: usize) -> Option<[f64; 2]> {
    let (k, n) = (passed as f64, decided as f64);
    let centre = k + Z * Z / 2.0;
    let spread = Z * (k * (n - k) / n + Z * Z / 4.0).sqrt();
    let bound = |sum: f64| (sum / (n + Z * Z) * 1e4).round().abs() / 1e4;
    (decided > 0).then(|| [bound(centre - spread), bound(centre + spread)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_matches_the_textbook() {
        assert_eq!(wilson(8, 10), Some([0.4902, 0.9433]));
        assert_eq!(wilson(5, 5), Some([0.5655, 1.0]));
        assert_eq!(wilson(0, 3), Some([0.0, 0.5615]));
        assert_eq!(wilson(0, 0), None);
    }

    #[test]
    fn the_median_of_an_even_count_is_between_the_middle_two() {
        assert_eq!(Latency::of(vec![90, 10, 20, 40]), Some(Latency { median_ms: 30, worst_ms: 90 }));
        assert_eq!(Latency::of(vec![90, 10, 20]), Some(Latency { median_ms: 20, worst_ms: 90 }));
        assert_eq!(Latency::of(Vec::new()), None);
    }
}
