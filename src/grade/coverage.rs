//! How well each channel was watched, for the report.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Facts, Results};
use crate::evidence::{Channel, Span};

/// Both figures are in protocol seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChannelWatch {
    pub channel: Channel,
    /// The usual time between two looks.
    pub every_seconds: i64,
    /// The longest time without a good look, up to the end of the run's last window or deadline.
    pub longest_unseen_seconds: i64,
}

impl ChannelWatch {
    pub fn all(facts: &Facts, results: &Results) -> Vec<Self> {
        let attempts = results.scenarios.iter().flat_map(|scenario| &scenario.attempts);
        let findings = attempts.flat_map(|attempt| &attempt.criteria).map(|criterion| &criterion.finding);
        let end = findings.filter_map(|it| it.deadline.max(it.window.map(|window| window.to))).max();
        let run = Span { from: Timestamp::MIN, to: end.unwrap_or(Timestamp::MAX) };
        let of = |channel: Channel| {
            let longest =
                facts.watch.unseen(channel, run).map(|it| it.span.length()).max().unwrap_or_default();
            Self {
                channel,
                every_seconds: facts.watch.terms(channel).map_or(channel.interval(), |(every, _)| every),
                longest_unseen_seconds: facts.scale.undo(longest).as_secs_f64().round() as i64,
            }
        };
        facts.watch.channels().filter(|channel| *channel != Channel::Aliases).map(of).collect()
    }
}
