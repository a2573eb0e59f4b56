//! When the watcher looked, and when it could not.
//!
//! A log is caught up on, so there a failed look leaves no hole if a later one succeeds. A state is not: what
//! came and went while it was unseen is lost. Whatever else can never be read again is a [`Gap`].

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::Facts;
use crate::{
    evidence::{Channel, Cursor, Entry, EvidenceId, GapKind, Mailbox, Record, Span},
    support::clock::Shift,
};

/// At a small time scale a busy computer can be this late with a look, though nothing went wrong.
const JITTER: SignedDuration = SignedDuration::from_secs(1);

#[derive(Debug, Default)]
pub struct WatchFacts {
    channels: BTreeMap<Channel, ChannelFacts>,
    pub gaps: Vec<Gap>,
    /// When the harness, and so perhaps Drive for desktop, was not running.
    pub pauses: Vec<(EvidenceId, Span)>,
    /// The watcher's latest record.
    latest: Option<(EvidenceId, Timestamp)>,
}

#[derive(Debug, Default)]
struct ChannelFacts {
    /// The protocol seconds between looks, and of lag, if the journal gives them.
    terms: Option<(i64, i64)>,
    /// The latest starting point. Looks catch up from there, and no further back.
    start: Option<EvidenceId>,
    position: Option<Position>,
    looks: Vec<Look>,
    /// Why the latest look failed, if it did.
    trouble: Option<(EvidenceId, String)>,
    /// Since when it has been unseen, and whether Google or the network has been down in that time.
    seen: Option<Timestamp>,
    down: Option<EvidenceId>,
    unseen: Vec<Unseen>,
    outages: Vec<(EvidenceId, Span)>,
}

#[derive(Debug)]
struct Look {
    evidence: EvidenceId,
    start: Option<EvidenceId>,
    through: Timestamp,
}

/// From the start of one good look to the end of the next.
#[derive(Clone, Debug)]
pub struct Unseen {
    /// The record that ends it.
    pub evidence: EvidenceId,
    pub span: Span,
    /// The last look that failed in it.
    pub trouble: Option<(EvidenceId, String)>,
}

/// How far a channel has been read.
#[derive(Debug)]
pub struct Position {
    pub began: Timestamp,
    pub through: Timestamp,
    pub cursor: Option<Cursor>,
}

#[derive(Debug)]
pub struct Gap {
    pub evidence: EvidenceId,
    pub span: Span,
    pub cause: String,
    /// It could hide a leak, but no mail that is still in the account.
    pub hides_leaks_only: bool,
}

/// Why a channel does not cover a span.
#[derive(Debug)]
pub enum Hole {
    /// It had no starting point in time, and no later look can make up for that.
    NeverStarted,
    NotYet,
}

impl Facts {
    /// The longest stretch of `window` in which a watched state went unseen, if that was for too long.
    pub fn blind_stretch(&self, channel: Channel, window: Span) -> Option<Unseen> {
        self.position(channel).filter(|_| channel.is_state())?;
        let every = self.watch.terms(channel).map_or(channel.interval(), |(every, _)| every);
        let limit = self.scale.secs(every.saturating_mul(2));
        let is_too_long = |stretch: &Unseen| {
            stretch.span.length() > if stretch.trouble.is_some() { limit } else { limit.max(JITTER) }
        };
        self.watch.unseen(channel, window).filter(is_too_long).max_by_key(|stretch| stretch.span.length())
    }
}

impl WatchFacts {
    pub(super) fn add(&mut self, entry: &Entry) {
        match &entry.record {
            &Record::Paced { channel, every, lag } => {
                let coverage = self.channels.entry(channel).or_default();
                (coverage.terms, coverage.seen) = (Some((every, lag)), coverage.seen.or(Some(entry.at)));
            }
            Record::Watching { channel, cursor } => {
                let coverage = self.channels.entry(*channel).or_default();
                (coverage.start, coverage.seen) = (Some(entry.id), Some(entry.at));
                (coverage.trouble, coverage.down) = (None, None);
                coverage.position =
                    Some(Position { began: entry.at, through: entry.at, cursor: cursor.clone() });
            }
            Record::Looked { channel, through, cursor } => {
                // No look can vouch for a time after its own record.
                let (evidence, vouched) = (entry.id, entry.at.min(*through));
                let coverage = self.see(*channel, entry, vouched);
                if let Some(position) = &mut coverage.position {
                    (position.through, position.cursor) = (*through, cursor.clone());
                }
                coverage.looks.push(Look { evidence, start: coverage.start, through: vouched });
            }
            Record::Dropped { .. } => self.channels.entry(Channel::Files).or_default().seen = Some(entry.at),
            Record::FileLook { from, .. } => drop(self.see(Channel::Files, entry, *from)),
            Record::Trouble { channel, cause, outage } => {
                let trouble = Some((entry.id, cause.clone()));
                let coverage = self.channels.entry(*channel).or_default();
                coverage.down = outage.then_some(entry.id).or(coverage.down);
                coverage.trouble = trouble;
            }
            Record::Gap { kind, span } => {
                let hides_leaks_only = !matches!(kind, GapKind::Vanished { mailbox: Mailbox::Account, .. });
                self.gaps.push(Gap {
                    evidence: entry.id,
                    span: *span,
                    cause: kind.to_string(),
                    hides_leaks_only,
                });
            }
            Record::Paused { since } => self.pauses.push((entry.id, Span { from: *since, to: entry.at })),
            _ => return,
        }
        self.latest = Some((entry.id, entry.at));
    }

    /// Ends the stretch in which a channel was unseen.
    fn see(&mut self, channel: Channel, entry: &Entry, through: Timestamp) -> &mut ChannelFacts {
        let trouble = self.trouble(channel).cloned();
        let coverage = self.channels.entry(channel).or_default();
        let span = Span { from: coverage.seen.unwrap_or(through), to: entry.at };
        coverage.unseen.push(Unseen { evidence: entry.id, span, trouble });
        coverage.outages.extend(coverage.down.take().map(|evidence| (evidence, span)));
        (coverage.seen, coverage.trouble) = (Some(through), None);
        coverage
    }

    /// A mail that could be neither read nor tied to an event may be about any of them.
    pub(super) fn add_unreadable(&mut self, entry: &Entry, arrived: Timestamp, cause: &str) {
        let span = Span { from: arrived, to: entry.at };
        let cause = format!("a mail could not be read: {cause}");
        self.gaps.push(Gap { evidence: entry.id, span, cause, hides_leaks_only: false });
    }

    /// The records which show that `channel` was watched from before the record `from` through `to`.
    pub fn cover(&self, channel: Channel, from: EvidenceId, to: Timestamp) -> Result<[EvidenceId; 2], Hole> {
        let coverage = self.channels.get(&channel).ok_or(Hole::NeverStarted)?;
        // From the end, since a look from before the clock was set back only seems to reach far enough.
        let reaching =
            coverage.looks.iter().rev().take_while(|look| look.evidence > from && look.through >= to);
        let look = reaching.last();
        let start = look.map_or(coverage.start, |look| look.start);
        let start = start.filter(|start| *start < from).ok_or(Hole::NeverStarted)?;
        look.map(|look| [start, look.evidence]).ok_or(Hole::NotYet)
    }

    /// The stretches in which `channel` was unseen, as far as they lie in `window`. The last may still go on.
    pub fn unseen(&self, channel: Channel, window: Span) -> impl Iterator<Item = Unseen> {
        let coverage = self.channels.get(&channel);
        let ended = coverage.map_or(&[][..], |coverage| &coverage.unseen);
        let ended = ended[ended.partition_point(|stretch| stretch.span.to < window.from)..].iter();
        let open =
            coverage.and_then(|coverage| coverage.seen).zip(self.latest).map(|(from, (evidence, to))| {
                Unseen { evidence, span: Span { from, to }, trouble: self.trouble(channel).cloned() }
            });
        let all = ended.take_while(move |stretch| stretch.span.from <= window.to).cloned().chain(open);
        all.map(move |stretch| Unseen { span: stretch.span.within(window), ..stretch })
    }

    /// Where `span` ends if its clock stands still while `channel` shows Google or the network to be down, and
    /// the last record that shows this.
    pub fn past_outages(&self, channel: Channel, span: Span) -> (Timestamp, Option<EvidenceId>) {
        let outages = self.channels.get(&channel).into_iter().flat_map(|coverage| &coverage.outages);
        outages.fold((span.to, None), |(end, last), &(evidence, outage)| {
            let lost = Span { from: outage.from.max(span.from), ..outage }.length();
            if outage.from < end && lost > SignedDuration::ZERO {
                (end.plus(lost), Some(evidence))
            } else {
                (end, last)
            }
        })
    }

    /// The channels that the run set out to watch.
    pub fn channels(&self) -> impl Iterator<Item = Channel> {
        let watched =
            self.channels.iter().filter(|(_, coverage)| coverage.terms.is_some() || coverage.start.is_some());
        watched.map(|(channel, _)| *channel)
    }

    /// The protocol seconds between two looks at a channel, and by how many it may be late.
    pub fn terms(&self, channel: Channel) -> Option<(i64, i64)> {
        self.channels.get(&channel)?.terms
    }

    pub fn position(&self, channel: Channel) -> Option<&Position> {
        self.channels.get(&channel)?.position.as_ref()
    }

    pub fn trouble(&self, channel: Channel) -> Option<&(EvidenceId, String)> {
        self.channels.get(&channel)?.trouble.as_ref()
    }
}
