//! How well each channel was watched, over the run and for one attempt.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{AttemptResult, Facts, Lack, Results, checks, grader::Grader};
use crate::evidence::{Channel, Span};

/// Both figures are in protocol seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChannelWatch {
    pub channel: Channel,
    /// The usual time between two looks.
    pub every_seconds: i64,
    /// The longest time without a good look, up to the end of the run's last window or deadline.
    pub longest_unseen_seconds: i64,
}

/// The watch that one attempt's criteria rest on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    pub channels: Vec<Channel>,
    /// How far all of them were read.
    pub until: Option<Timestamp>,
    /// What was not seen, each with when if that is known.
    pub gaps: Vec<(Option<Span>, String)>,
}

impl ChannelWatch {
    pub fn all(facts: &Facts, results: &Results) -> Vec<Self> {
        let end = results.attempts().filter_map(AttemptResult::end).max();
        let run = Span { from: Timestamp::MIN, to: end.unwrap_or(Timestamp::MAX) };
        let of = |channel: Channel| {
            let longest =
                facts.watch.unseen(channel, run).map(|unseen| unseen.span.length()).max().unwrap_or_default();
            Self {
                channel,
                every_seconds: facts.watch.terms(channel).map_or(channel.interval(), |(every, _)| every),
                longest_unseen_seconds: facts.scale.undo(longest).as_secs_f64().round() as i64,
            }
        };
        facts.watch.channels().filter(|channel| *channel != Channel::Aliases).map(of).collect()
    }
}

impl Coverage {
    pub(super) fn of(grader: Grader, result: &AttemptResult, window: Span) -> Self {
        let (Grader { facts, scenario, attempt, .. }, began) = (grader, window.from);
        let (channels, mut gaps) = (checks::channels(facts, scenario, attempt.canary.as_ref()), Vec::new());
        let reached = |channel: &Channel| match channel {
            Channel::Files => Some(attempt.file.as_ref()?.looks.last()?.from),
            _ => facts
                .position(*channel)
                .filter(|position| position.began <= began)
                .map(|position| position.through),
        };
        for &channel in &channels {
            if reached(&channel).is_none() {
                gaps.push((None, format!("{channel} could not be watched")));
            } else if result.needs().any(|need| need.channel == channel)
                || result.lack == Some(Lack::Evidence) && facts.watch.trouble(channel).is_some()
            {
                gaps.push((None, format!("the watch of {channel} ended early")));
            }
            let blind = facts.blind_stretch(channel, window);
            gaps.extend(blind.map(|blind| (Some(blind.span), format!("nothing was seen of {channel}"))));
        }
        let is_about_leaks = channels.contains(&Channel::Shares);
        let lost = facts.watch.gaps.iter().filter(|gap| is_about_leaks || !gap.hides_leaks_only);
        let lost = lost.filter(|gap| channels.contains(&Channel::History) && gap.span.overlaps(window));
        gaps.extend(lost.map(|gap| (Some(gap.span), gap.cause.clone())));
        Self { until: channels.iter().filter_map(reached).min(), channels, gaps }
    }
}
