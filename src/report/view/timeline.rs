//! One attempt along a time axis: what was sent and heard, its deadlines and windows, and breaks in the watch.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::index::Index;
use crate::{
    evidence::{AttemptId, Channel, Content, Entry, EvidenceId, Mail, Record, Span},
    grade::AttemptResult,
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
    pub fn draw(&self, attempt: &AttemptId, result: &AttemptResult) -> Option<Timeline> {
        let records = self.index.records_of(attempt);
        let origin = records.iter().find(|entry| action(&entry.record).is_some())?.at;
        let mut marks = self.marks(records, result, origin);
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

    fn marks(&self, records: &[&Entry], result: &AttemptResult, origin: Timestamp) -> Vec<Mark> {
        // Gmail's clock need not agree with ours, so its dates count from the first Sent copy.
        let copy = records.iter().filter_map(|entry| entry.record.mail()).find(|mail| is_copy(mail));
        let skew = copy.map_or(SignedDuration::ZERO, |copy| origin.duration_since(copy.date));
        let mut entries: BTreeMap<_, _> = records.iter().map(|entry| (entry.id, *entry)).collect();
        let candidates =
            result.candidates.iter().filter_map(|candidate| self.sources.journal.get(candidate.evidence));
        entries.extend(candidates.map(|entry| (entry.id, entry)));
        let mark = |entry: &Entry| {
            let mail = entry.record.mail();
            let is_delivery = |state, id| state == State::Delivered && id == entry.id;
            let (at, (shape, label)) = match (&entry.record, mail) {
                (_, Some(mail)) => (mail.date.plus(skew), heard(entry.id, mail, result)?),
                (Record::FileLook { from, .. }, _) => {
                    result.proofs.iter().find(|proof| is_delivery(proof.state, proof.evidence))?;
                    (*from, (Shape::Proof, "Downloaded from Drive".to_owned()))
                }
                (record, _) => {
                    let (shape, label) = action(record).or_else(|| side_effect(record))?;
                    (entry.at, (shape, label.to_owned()))
                }
            };
            Some(Mark { at: at.max(origin), shape, label, evidence: Some(entry.id) })
        };
        entries.into_values().filter_map(mark).collect()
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

fn action(record: &Record) -> Option<(Shape, &'static str)> {
    match record {
        Record::Accepted { .. } => Some((Shape::Sent, "Sent: Gmail accepted the mail")),
        Record::AnswerLost { .. } => Some((Shape::Sent, "Sent, but Gmail's answer was lost")),
        Record::NotSent { .. } => Some((Shape::Rejected, "Gmail did not take the mail")),
        Record::Dropped { .. } => Some((Shape::Sent, "Written to the local mirror")),
        _ => None,
    }
}

/// The index puts a share or a forwarding under an attempt only if it names that attempt's canary.
fn side_effect(record: &Record) -> Option<(Shape, &'static str)> {
    match record {
        Record::Exposed(_) => Some((Shape::Alert, "Something other than mail reaches the canary")),
        Record::FileNamesEvent { .. } => Some((Shape::Alert, "Drive file that names the event")),
        _ => None,
    }
}

fn is_copy(mail: &Mail) -> bool {
    matches!(mail.content, Content::SentCopy(_))
}

fn heard(id: EvidenceId, mail: &Mail, result: &AttemptResult) -> Option<(Shape, String)> {
    let first = result.candidates.partition_point(|candidate| candidate.evidence < id);
    let is_counted = result
        .candidates
        .iter()
        .skip(first)
        .take_while(|candidate| candidate.evidence == id)
        .any(|candidate| candidate.counted);
    let noun = if mail.draft { "Draft" } else { "Mail" };
    Some(match &mail.content {
        Content::SentCopy(_) => return None,
        _ if mail.canaries().next().is_some() => (Shape::Alert, format!("{noun} to the canary")),
        Content::Whole(_) | Content::Waiting(_) if is_counted => {
            let classified = &result.mails.iter().find(|heard| heard.evidence == id)?.classified;
            let kinds: BTreeSet<_> =
                result.events.iter().flat_map(|event| classified.receipts(*event)).collect();
            match kinds.len() {
                0 => (Shape::Proof, "Reply".to_owned()),
                _ => (Shape::Proof, format!("Receipt: {}", text::list(kinds))),
            }
        }
        Content::Automatic(kind) => (Shape::Rejected, format!("Automatic mail: {kind}")),
        _ => (Shape::Rejected, format!("{noun} that does not count as a reply")),
    })
}
