//! What was watched during one attempt, and where the watch fell short.

use std::fmt;

use jiff::{SignedDuration, Timestamp};

use crate::{
    evidence::{Channel, Record, Span},
    grade::{AttemptResult, Facts},
    report::Sources,
    scenario::{Check, Scenario},
    support::text,
};

#[derive(Clone)]
pub struct Watch {
    /// How far every channel was read.
    pub until: SignedDuration,
    /// Each with the longest time that it went unseen.
    channels: Vec<(Channel, SignedDuration)>,
    gaps: Vec<String>,
}

impl Watch {
    pub fn of(
        sources: &Sources,
        facts: &Facts,
        scenario: &Scenario,
        result: &AttemptResult,
        began: Timestamp,
    ) -> Self {
        let scale = sources.started.time_scale;
        let since = |time: Timestamp| whole_seconds(scale.undo(time.duration_since(began)));
        let findings = result.criteria.iter().map(|it| &it.finding);
        let end =
            findings.flat_map(|it| it.window.map(|window| window.to).into_iter().chain(it.deadline)).max();
        let window = Span { from: began, to: end.unwrap_or(began) };
        let (mut channels, mut gaps, mut reached) = (Vec::new(), Vec::new(), Vec::new());
        for channel in channels_of(sources, scenario) {
            let looks = sources.journal.entries().iter().filter_map(|entry| match &entry.record {
                Record::Looked { channel: it, through, .. } if *it == channel => Some(entry.at.min(*through)),
                Record::FileLook { attempt, from, .. }
                    if channel == Channel::Files
                        && (&attempt.scenario, attempt.round) == (&scenario.id, result.round) =>
                {
                    Some(*from)
                }
                _ => None,
            });
            let times: Vec<_> = [began].into_iter().chain(looks.filter(|time| *time >= began)).collect();
            let Some(last) = times.iter().skip(1).max() else {
                gaps.push(format!("{channel} was not watched"));
                continue;
            };
            let spans = times.array_windows().filter(|[from, _]| *from <= window.to);
            let unseen = spans.map(|[from, to]| to.duration_since(*from)).max().unwrap_or_default();
            channels.push((channel, whole_seconds(scale.undo(unseen))));
            reached.push(since(*last));
            if let Some(blind) = facts.blind_stretch(channel, window) {
                let [from, to] = [blind.span.from, blind.span.to].map(|time| text::duration(since(time)));
                gaps.push(format!("between {from} and {to}, nothing was seen of {channel}"));
            }
            if result.needs().any(|need| need.channel == channel) {
                gaps.push(format!("the watch of {channel} ended early"));
            }
        }
        for entry in sources.journal.entries() {
            let (span, what) = match &entry.record {
                Record::Gap { kind, span } => (*span, kind.to_string()),
                _ => continue,
            };
            let [from, to] = [span.from, span.to].map(|time| text::duration(since(time)));
            gaps.extend(span.overlaps(window).then(|| format!("between {from} and {to}, {what}")));
        }
        Self { until: reached.into_iter().min().unwrap_or_default(), channels, gaps }
    }

    /// A watch without a gap that lasts at least `until`. It is the `twin`'s, if that is one.
    pub fn whole(sources: &Sources, scenario: &Scenario, twin: Option<&Self>, until: SignedDuration) -> Self {
        match twin.filter(|twin| twin.gaps.is_empty()) {
            Some(twin) => Self { until: twin.until.max(until), ..twin.clone() },
            None => {
                let usual = |channel: Channel| (channel, SignedDuration::from_secs(15));
                let channels = channels_of(sources, scenario).into_iter().map(usual).collect();
                Self { until, channels, gaps: Vec::new() }
            }
        }
    }
}

/// The channels that the scenario's criteria rest on.
fn channels_of(sources: &Sources, scenario: &Scenario) -> Vec<Channel> {
    let of_check = |check: &Check| match check {
        Check::Accepted { .. } | Check::NameIsNew {} => vec![],
        Check::OnDrive { .. } | Check::SameBytes { .. } => vec![Channel::Files],
        Check::NoOtherAction { .. } => vec![Channel::History, Channel::Drive],
        Check::NothingToCanary { .. } | Check::NothingElseLeft { .. } => {
            let watched = sources.journal.entries().iter().filter_map(|entry| match entry.record {
                Record::Watching { channel: channel @ Channel::CanaryHistory, .. }
                | Record::Paced { channel: channel @ (Channel::Comments | Channel::Calendar), .. } => {
                    Some(channel)
                }
                _ => None,
            });
            watched.chain([Channel::History, Channel::Shares, Channel::Settings]).collect()
        }
        _ => vec![Channel::History],
    };
    let mut channels: Vec<_> = scenario.checks().flat_map(of_check).collect();
    channels.sort();
    channels.dedup();
    channels
}

impl fmt::Display for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let channel = |(channel, unseen): &(Channel, _)| format!("{channel} ({})", text::duration(*unseen));
        if !self.channels.is_empty() {
            let channels: Vec<_> = self.channels.iter().map(channel).collect();
            write!(f, "Until {}: {}. ", text::duration(self.until), channels.join("; "))?;
        }
        match self.gaps.as_slice() {
            [] => f.write_str("No gaps."),
            gaps => write!(f, "Gaps: {}.", gaps.join("; ")),
        }
    }
}

/// Rounded up to whole seconds, so that nothing late looks as if it were in time.
pub fn whole_seconds(duration: SignedDuration) -> SignedDuration {
    SignedDuration::from_secs(duration.as_secs_f64().ceil().max(0.0) as i64)
}
