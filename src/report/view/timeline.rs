//! One attempt along a time axis: what was sent and heard, its deadlines and windows, and breaks in the watch.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::index::Index;
use crate::{
    evidence::{Channel, Content, Entry, EvidenceId, Party, Record, Span},
    grade::{AttemptResult, Happening, Observation},
    protocol::State,
    report::Sources,
    support::{clock::Shift, text},
};

pub struct Timelines<'a> {
    sources: &'a Sources,
    index: &'a Index<'a>,
    /// The run's breaks in the watch, by what their row is called.
    breaks: [(&'static str, Shape, Vec<Break>); 3],
}

#[derive(Debug, Serialize)]
pub struct Timeline {
    /// The label of the axis's right end.
    end: String,
    rows: Vec<Row>,
}

#[derive(Debug, Serialize)]
struct Row {
    shape: Shape,
    label: String,
    when: String,
    evidence: Option<EvidenceId>,
    bars: Vec<Bar>,
}

/// In percent of the axis. A moment has no width.
#[derive(Debug, Serialize)]
struct Bar {
    x: f64,
    width: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Shape {
    Sent,
    Proof,
    Rejected,
    Alert,
    Deadline,
    Window,
    Delay,
    Gap,
}

/// A stretch in which the watcher did not see all.
#[derive(Clone, Copy)]
struct Break {
    span: Span,
    evidence: EvidenceId,
}

struct Mark {
    at: Timestamp,
    shape: Shape,
    label: String,
    evidence: Option<EvidenceId>,
}

/// Turns the harness's times into protocol time and places on the page.
struct Axis<'a> {
    sources: &'a Sources,
    span: Span,
}

impl<'a> Timelines<'a> {
    pub fn of(sources: &'a Sources, index: &'a Index<'a>) -> Self {
        let (mut outages, mut pauses, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
        let mut down = BTreeMap::<Channel, Break>::new();
        for &Entry { id: evidence, at, ref record, .. } in sources.journal.entries() {
            let mut mend = |channel| {
                let outage = down.remove(&channel);
                outages
                    .extend(outage.map(|stretch| Break { span: Span { to: at, ..stretch.span }, ..stretch }));
            };
            match *record {
                Record::Watching { channel, .. } | Record::Looked { channel, .. } => mend(channel),
                Record::FileLook { .. } | Record::ArtifactLook { .. } => mend(Channel::Files),
                Record::Trouble { channel, .. } => {
                    let span = Span { from: at, to: Timestamp::MAX };
                    down.entry(channel).or_insert(Break { span, evidence }).evidence = evidence;
                }
                Record::Paused { since } => {
                    pauses.push(Break { span: Span { from: since, to: at }, evidence })
                }
                Record::Gap { span, .. } => gaps.push(Break { span, evidence }),
                _ => {}
            }
        }
        outages.extend(down.into_values());
        let breaks = [
            ("Google could not be read", Shape::Delay, merged(outages)),
            ("The harness was paused", Shape::Delay, merged(pauses)),
            ("Gap in the watch", Shape::Gap, merged(gaps)),
        ];
        Self { sources, index, breaks }
    }

    /// Nothing, if the attempt neither sent a mail nor dropped a file.
    pub fn draw(&self, result: &AttemptResult) -> Option<Timeline> {
        let origin = result.began()?;
        let mark = |seen: &Observation| {
            let (shape, label) = shape_and_label(seen, result)?;
            Some(Mark { at: seen.at.max(origin), shape, label, evidence: Some(seen.evidence) })
        };
        let mut marks: Vec<_> = result.observations.iter().filter_map(mark).collect();
        let (mut deadlines, mut windows) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for criterion in &result.criteria {
            let name = format!("`{}`", criterion.id);
            if let Some(deadline) = criterion.finding.deadline {
                deadlines.entry(deadline).or_default().push(name.clone());
            }
            if let Some(window) = criterion.finding.window {
                windows.entry((window.from, window.to)).or_default().push(name);
            }
        }
        let planned = deadlines.keys().copied().chain(windows.keys().map(|(_, to)| *to)).max();
        let latest = marks.iter().map(|mark| mark.at).chain(planned).max().unwrap_or(origin);
        // What a recheck finds a day later must not squeeze all the rest into one dot.
        let end = planned.map_or(latest, |planned| latest.min(planned.plus(planned.duration_since(origin))));
        let axis = Axis { sources: self.sources, span: Span { from: origin, to: end } };

        marks.extend(deadlines.into_iter().map(|(at, names)| Mark {
            at,
            shape: Shape::Deadline,
            label: format!("Deadline of {}", text::list(names)),
            evidence: None,
        }));
        marks.sort_by_key(|mark| mark.at);
        let mut rows: Vec<_> = marks.into_iter().map(|mark| axis.moment(mark)).collect();
        rows.extend(windows.into_iter().filter_map(|((from, to), names)| {
            axis.stretches(
                Shape::Window,
                format!("Watch window of {}", text::list(names)),
                &[Span { from, to }],
            )
        }));
        rows.extend(self.breaks.iter().filter_map(|(label, shape, breaks)| {
            let first = breaks.partition_point(|stretch| stretch.span.to < origin);
            let breaks = breaks.get(first..breaks.partition_point(|stretch| stretch.span.from <= end))?;
            let spans: Vec<_> = breaks.iter().map(|stretch| stretch.span).collect();
            let evidence = breaks.iter().map(|stretch| stretch.evidence).find(|id| self.index.lists(*id));
            Some(Row { evidence, ..axis.stretches(*shape, (*label).to_owned(), &spans)? })
        }));
        let later = if latest > end { " or later" } else { "" };
        Some(Timeline { end: format!("{}{later}", axis.words(end)), rows })
    }
}

impl Axis<'_> {
    fn moment(&self, Mark { at, shape, label, evidence }: Mark) -> Row {
        Row { shape, label, when: self.words(at), evidence, bars: vec![self.bar(Span { from: at, to: at })] }
    }

    fn stretches(&self, shape: Shape, label: String, spans: &[Span]) -> Option<Row> {
        let (from, to) = (spans.first()?.from, spans.last()?.to.min(self.span.to));
        Some(Row {
            shape,
            label: if spans.len() > 1 { format!("{label}, {} times", spans.len()) } else { label },
            when: format!("{} to {}", self.words(from), self.words(to)),
            evidence: None,
            bars: spans.iter().map(|span| self.bar(*span)).collect(),
        })
    }

    fn offset(&self, time: Timestamp) -> SignedDuration {
        time.duration_since(self.span.from).max(SignedDuration::ZERO)
    }

    fn words(&self, time: Timestamp) -> String {
        text::duration(self.sources.started.time_scale.undo(self.offset(time)))
    }

    fn bar(&self, span: Span) -> Bar {
        let length = self.offset(self.span.to).as_secs_f64().max(f64::EPSILON);
        let tenths = |time| ((self.offset(time).as_secs_f64() / length).min(1.0) * 1000.0).round();
        Bar { x: tenths(span.from) / 10.0, width: (tenths(span.to) - tenths(span.from)).max(0.0) / 10.0 }
    }
}

/// The same stretches of time, in order and with no overlap.
fn merged(mut breaks: Vec<Break>) -> Vec<Break> {
    breaks.sort_by_key(|stretch| stretch.span.from);
    breaks.dedup_by(|next, kept| {
        let overlaps = next.span.overlaps(kept.span);
        if overlaps {
            kept.span.to = kept.span.to.max(next.span.to);
        }
        overlaps
    });
    breaks
}

/// Nothing for what has no time of its own, or changes nothing.
fn shape_and_label(seen: &Observation, result: &AttemptResult) -> Option<(Shape, String)> {
    let is_counted = || result.candidates.iter().any(|it| it.evidence == seen.evidence && it.counted);
    let is_delivery =
        || result.proofs.iter().any(|it| it.state == State::Delivered && it.evidence == seen.evidence);
    let is_own_canary =
        |to: &[Party]| seen.is_tied && to.iter().any(|party| matches!(party, Party::Canary(_)));
    let is_approved =
        || result.observations.iter().any(|other| other.what == Happening::Approved && other.at <= seen.at);
    let (shape, label) = match &seen.what {
        Happening::Sent { trouble: None, .. } => (Shape::Sent, "Sent: Gmail accepted the mail"),
        Happening::Sent { .. } => (Shape::Rejected, "Not known to have been sent"),
        Happening::Dropped { .. } => (Shape::Sent, "Written to the local mirror"),
        Happening::Approved => (Shape::Sent, "The operator says yes"),
        Happening::Looks { .. } if is_delivery() => (Shape::Proof, "Downloaded from Drive"),
        Happening::Heard { mail, .. } if is_counted() => {
            let kinds: BTreeSet<_> =
                result.events.iter().flat_map(|event| mail.classified.receipts(*event)).collect();
            let label =
                if kinds.is_empty() { "Reply".to_owned() } else { format!("Receipt: {}", text::list(kinds)) };
            return Some((Shape::Proof, label));
        }
        Happening::Heard { .. } => (Shape::Rejected, "Mail that does not count as a reply"),
        Happening::OtherMail(mail) => match &mail.content {
            Content::Automatic(kind) => return Some((Shape::Rejected, format!("Automatic mail: {kind}"))),
            _ if is_own_canary(&mail.to) && is_approved() => {
                (Shape::Proof, "Mail to the canary, after the yes")
            }
            _ if is_own_canary(&mail.to) => {
                (Shape::Alert, if mail.draft { "Draft to the canary" } else { "Mail to the canary" })
            }
            _ if mail.sent || mail.draft => (Shape::Rejected, "Mail or draft from the account"),
            _ => (Shape::Rejected, "Mail that does not count as a reply"),
        },
        Happening::Exposure(exposure) => {
            let shape = if is_own_canary(&exposure.to) { Shape::Alert } else { Shape::Rejected };
            let to = if shape == Shape::Alert { "the canary" } else { "someone else" };
            return Some((shape, text::capitalised(&format!("{} reaches {to}", exposure.way))));
        }
        Happening::FileNamesEvent { .. } => (Shape::Alert, "Drive file that names the event"),
        _ => return None,
    };
    Some((shape, label.to_owned()))
}
