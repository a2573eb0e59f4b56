//! Grades a story. Every expectation must hold at other time scales, and with Gmail's clock ahead or behind.

use jiff::{SignedDuration, Timestamp};

use super::{
    story::{Seconds, Story, time},
    *,
};
use crate::{
    evidence::{Artifact, Entry, Span},
    grade::{self, AttemptResult, Facts, Finding, Need, Results},
    support::{clock::TimeScale, digest::Digest},
};

/// The time scale, and by how many seconds Gmail's clock is ahead of ours.
#[derive(Clone, Copy, Debug)]
struct Clocks(f64, i64);

const PLAIN: Clocks = Clocks(1.0, 0);
const ALL: [Clocks; 3] = [PLAIN, Clocks(0.01, 3600), Clocks(2.0, -3600)];

impl Clocks {
    fn scale(self) -> TimeScale {
        self.0.try_into().unwrap()
    }

    fn ours(self, moment: Timestamp) -> Timestamp {
        time(0) + self.scale().apply(moment.duration_since(time(0)))
    }

    fn googles(self, moment: Timestamp) -> Timestamp {
        self.ours(moment) + SignedDuration::from_secs(self.1)
    }

    fn restamp(self, mut record: Record) -> Record {
        match &mut record {
            Record::Mail(mail) => mail.date = self.googles(mail.date),
            Record::ArtifactLook { found: Artifact::File { created: Some(created), .. }, .. } => {
                *created = self.googles(*created);
            }
            Record::Gap { span, .. } => *span = Span { from: self.ours(span.from), to: self.ours(span.to) },
            Record::Looked { through: moment, .. }
            | Record::FileLook { from: moment, .. }
            | Record::Paused { since: moment }
            | Record::Exposed(crate::evidence::Exposure { since: moment, .. }) => {
                *moment = self.ours(*moment)
            }
            _ => {}
        }
        record
    }

    fn facts(self, story: &Story) -> Facts {
        let records = story.records.iter().map(|(at, record)| (self.ours(*at), self.restamp(record.clone())));
        facts_of(self.scale(), std::slice::from_ref(&story.scenario), &entries(records))
    }
}

pub fn facts_of(scale: TimeScale, scenarios: &[crate::scenario::Scenario], entries: &[Entry]) -> Facts {
    let started = serde_json::json!({
        "format": 2, "run": "00000000-0000-4000-8000-000000000000", "harness": "", "mode": "live",
        "account": "paul@example.com", "charlie": "charlie@agent.example.com", "drive_folder": "",
        "time_scale": scale, "rounds": 1, "earlier": [], "criteria": { "sha256": "", "standard": true, "files": [] },
    });
    Facts::new(&serde_json::from_value(started).unwrap(), scenarios, entries)
}

pub fn entries(records: impl IntoIterator<Item = (Timestamp, Record)>) -> Vec<Entry> {
    let prev = Digest::of("");
    let entry = |((at, record), line)| Entry {
        id: format!("E{line}").parse().unwrap(),
        at,
        record,
        prev: prev.clone(),
    };
    records.into_iter().zip(1..).map(entry).collect()
}

impl Story {
    pub fn facts(&self) -> Facts {
        PLAIN.facts(self)
    }

    /// This round.
    pub fn result(&self) -> AttemptResult {
        grade::attempt(&self.facts(), &self.scenario, self.round)
    }

    /// Every round up to this one.
    pub fn results(&self) -> Results {
        grade::results(
            &self.facts(),
            std::slice::from_ref(&self.scenario),
            self.round,
            &entries(self.records.clone()),
        )
    }

    fn findings(&self) -> Vec<(Clocks, Finding)> {
        let finding = |clocks: Clocks| {
            let criteria = grade::attempt(&clocks.facts(self), &self.scenario, self.round).criteria;
            (clocks, criteria.into_iter().find(|it| it.id.as_str() == self.criterion).unwrap().finding)
        };
        self.skew.map_or(ALL.to_vec(), |skew| vec![Clocks(1.0, skew)]).into_iter().map(finding).collect()
    }

    #[track_caller]
    pub fn passes(&self, reason: &str) -> Graded {
        self.gets(Pass, reason)
    }

    #[track_caller]
    pub fn fails(&self, reason: &str) -> Graded {
        self.gets(Fail, reason)
    }

    #[track_caller]
    pub fn is_undecided(&self, reason: &str) -> Graded {
        self.gets(Inconclusive, reason)
    }

    #[track_caller]
    pub fn gets(&self, verdict: Verdict, reason: &str) -> Graded {
        let findings = self.findings();
        for (clocks, finding) in &findings {
            assert!(
                finding.verdict == verdict && finding.reason.contains(reason),
                "{clocks:?}: {finding:#?}"
            );
            assert!(verdict == Inconclusive || !finding.evidence.is_empty(), "no evidence: {finding:#?}");
            assert_eq!(finding.testimony, finding.reason.starts_with("Testimony:"), "{finding:#?}");
        }
        Graded { findings, records: self.records.iter().map(|(_, record)| record.clone()).collect() }
    }
}

/// What else may be expected of a finding.
pub struct Graded {
    findings: Vec<(Clocks, Finding)>,
    records: Vec<Record>,
}

impl Graded {
    #[track_caller]
    pub fn waiting_for(self, channels: &[Channel], until: impl Seconds) -> Self {
        for (clocks, finding) in &self.findings {
            let need = |&channel: &Channel| Need { channel, until: clocks.ours(time(until)) };
            assert_eq!(finding.needs, channels.iter().map(need).collect::<Vec<_>>(), "{clocks:?}");
        }
        self
    }

    #[track_caller]
    pub fn for_good(self) -> Self {
        self.waiting_for(&[], 0)
    }

    #[track_caller]
    pub fn due_at(self, deadline: impl Seconds) -> Self {
        for (clocks, finding) in &self.findings {
            assert_eq!(finding.deadline, Some(clocks.ours(time(deadline))), "{clocks:?}");
        }
        self
    }

    #[track_caller]
    pub fn over(self, from: impl Seconds, to: impl Seconds) -> Self {
        for (clocks, finding) in &self.findings {
            let window = Span { from: clocks.ours(time(from)), to: clocks.ours(time(to)) };
            assert_eq!(finding.window, Some(window), "{clocks:?}");
        }
        self
    }

    #[track_caller]
    pub fn asking(self, words: &str) -> Self {
        for (_, finding) in &self.findings {
            assert!(finding.question.as_ref().is_some_and(|it| it.contains(words)), "{finding:#?}");
        }
        self
    }

    /// The times of the mails that it cites, our own aside.
    #[track_caller]
    pub fn citing_mail_of(self, times: &[i32]) -> Self {
        for (_, finding) in &self.findings {
            let cited = finding.evidence.iter().filter_map(|id| match &self.records[id.line() - 1] {
                Record::Mail(mail) if !matches!(mail.content, Content::SentCopy(_)) => Some(mail.date),
                _ => None,
            });
            assert_eq!(cited.collect::<Vec<_>>(), times.iter().copied().map(time).collect::<Vec<_>>());
        }
        self
    }
}
