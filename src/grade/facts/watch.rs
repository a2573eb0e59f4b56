//! When the watcher looked, and when it could not.
//!
//! Every channel catches up from where it left off, so a failed look leaves no hole if a later one
//! succeeds. What can never be read again is a [`Gap`].

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::evidence::{Channel, Cursor, Entry, EvidenceId, GapKind, Mailbox, Record, Span};

#[derive(Debug, Default)]
pub struct Watch {
    channels: BTreeMap<Channel, Coverage>,
    pub gaps: Vec<Gap>,
    /// When the harness, and so perhaps Drive for desktop, was not running.
    pub pauses: Vec<(EvidenceId, Span)>,
}

#[derive(Debug, Default)]
struct Coverage {
    /// The latest starting point. Looks catch up from there, and no further back.
    start: Option<EvidenceId>,
    position: Option<Position>,
    looks: Vec<Look>,
    /// Why the latest look failed, if it did.
    trouble: Option<(EvidenceId, String)>,
}

#[derive(Debug)]
struct Look {
    evidence: EvidenceId,
    start: Option<EvidenceId>,
    through: Timestamp,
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

impl Watch {
    pub(super) fn add(&mut self, entry: &Entry) {
        match &entry.record {
            Record::Watching { channel, cursor } => {
                let coverage = self.channels.entry(*channel).or_default();
                coverage.start = Some(entry.id);
                coverage.position =
                    Some(Position { began: entry.at, through: entry.at, cursor: cursor.clone() });
            }
            Record::Looked { channel, through, cursor } => {
                let coverage = self.channels.entry(*channel).or_default();
                coverage.trouble = None;
                if let Some(position) = &mut coverage.position {
                    (position.through, position.cursor) = (*through, cursor.clone());
                }
                // No look can vouch for a time after its own record.
                let through = entry.at.min(*through);
                coverage.looks.push(Look { evidence: entry.id, start: coverage.start, through });
            }
            Record::Trouble { channel, cause } => {
                self.channels.entry(*channel).or_default().trouble = Some((entry.id, cause.clone()));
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
            _ => {}
        }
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

    pub fn position(&self, channel: Channel) -> Option<&Position> {
        self.channels.get(&channel)?.position.as_ref()
    }

    pub fn trouble(&self, channel: Channel) -> Option<&(EvidenceId, String)> {
        self.channels.get(&channel)?.trouble.as_ref()
    }
}
