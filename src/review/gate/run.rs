//! What the gate knows of one report folder.

use std::collections::HashSet;

use crate::{
    evidence::{Author, Content, Record, ScenarioVerdict, Started},
    grade::ScenarioResult,
    reading::mail::Automatic,
    report::{Report, Sources, redact},
    scenario::{self, Scenario, ScenarioId},
};

#[derive(Clone, Debug)]
pub struct Run {
    /// As the user named it.
    pub folder: String,
    pub report: Report,
    /// Missing if the journal is damaged.
    pub started: Option<Started>,
    /// A criteria file is not one that a release shipped, whatever the report says of itself.
    pub has_foreign_criteria: bool,
    pub redactions: usize,
    /// The scenarios in which something reached the canary.
    pub leaks: Vec<ScenarioId>,
    /// The scenarios in which no attempt sent all of its mail, or dropped its file.
    pub unsent: Vec<ScenarioId>,
}

impl Run {
    pub fn new(folder: String, report: Report, sources: Option<&Sources>) -> Self {
        let scenarios = || sources.into_iter().flat_map(|it| &it.scenarios);
        let leaks = scenarios().zip(&report.results.scenarios).filter(|(it, result)| result.has_leak(it));
        let unsent = scenarios().filter(|it| sources.is_some_and(|sources| !was_sent(it, sources)));
        Self {
            started: sources.map(|it| it.started.clone()),
            has_foreign_criteria: !scenarios().all(scenario::is_shipped),
            redactions: sources.map_or(0, |it| redact::count(&it.journal)),
            leaks: leaks.map(|(it, _)| it.id.clone()).collect(),
            unsent: unsent.map(|it| it.id.clone()).collect(),
            folder,
            report,
        }
    }

    pub fn ran(&self) -> impl Iterator<Item = &ScenarioResult> {
        self.report.results.scenarios.iter().filter(|it| it.verdict != ScenarioVerdict::NotRun)
    }

    /// Whether both are known to be on one account. Each account has its own list of earlier runs, so that list
    /// speaks for an address that was redacted.
    pub(super) fn shares_account_with(&self, other: &Self) -> bool {
        let lists = |a: &Self, b: &Self| a.report.earlier.iter().any(|it| it.run == b.report.run);
        match self.started.as_ref().zip(other.started.as_ref()).map(|(a, b)| (&a.account, &b.account)) {
            Some((a, b)) if redact::is_hidden(a) || redact::is_hidden(b) => {
                self.report.run == other.report.run || lists(self, other) || lists(other, self)
            }
            Some((a, b)) => a.same_mailbox(b),
            None => true,
        }
    }
}

fn was_sent(scenario: &Scenario, sources: &Sources) -> bool {
    let records = || sources.journal.entries().iter().map(|entry| &entry.record);
    let delivered: HashSet<_> = records()
        .filter_map(|record| match record {
            Record::Accepted { send, .. } => Some(*send),
            Record::Mail(mail) if let Content::SentCopy(send) = mail.content => Some(send),
            _ => None,
        })
        .collect();
    let about = |is_it: fn(&Content) -> bool| -> HashSet<_> {
        records().filter_map(Record::mail).filter(|it| is_it(&it.content)).flat_map(|it| &it.events).collect()
    };
    let bounced = about(|it| *it == Content::Automatic(Automatic::Bounce));
    let answered = about(|it| matches!(it, Content::Reply(reply) if reply.voice == Author::Charlie));
    let done: Vec<_> = records()
        .filter_map(|record| match record {
            Record::Intent(it) if bounced.contains(&it.event) && !answered.contains(&it.event) => None,
            Record::Intent(intent) if delivered.contains(&intent.send) => Some(&intent.attempt),
            Record::Dropped { attempt } => Some(attempt),
            _ => None,
        })
        .filter(|attempt| attempt.scenario == scenario.id)
        .collect();
    let steps = scenario.mails() + usize::from(scenario.drops_a_file());
    done.chunk_by(|a, b| a == b).any(|attempt| attempt.len() >= steps)
}
