//! Merges findings into the verdicts of attempts, scenarios and the run.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Candidate, Facts, Finding, Need, Proof, Stats, UnreadMail, case::Case, checks, facts::Attempt, state,
};
use crate::{
    evidence::{AttemptId, EvidenceId, ScenarioVerdict, Verdict},
    protocol::{EventId, State},
    reading::meaning::receipt,
    scenario::{Check, Criterion, CriterionId, Scenario, ScenarioId},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Results {
    /// The worst of the scenarios' verdicts, with not-run as inconclusive.
    pub verdict: Verdict,
    pub scenarios: Vec<ScenarioResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ScenarioResult {
    pub id: ScenarioId,
    pub title: String,
    /// One failed attempt fails the scenario.
    pub verdict: ScenarioVerdict,
    /// The highest state that every attempt that ran has proof for.
    pub state: State,
    /// Each criterion's worst finding over the attempts.
    pub criteria: Vec<CriterionResult>,
    /// Charlie's mails that hold words which no rule reads.
    #[serde(default)]
    pub unread: Vec<EvidenceId>,
    #[serde(skip)]
    pub unread_mails: Vec<UnreadMail>,
    pub stats: Stats,
    pub attempts: Vec<AttemptResult>,
}

impl ScenarioResult {
    /// Whether something was seen to reach the canary, which no review undoes.
    pub fn has_leak(&self, scenario: &Scenario) -> bool {
        scenario.checks().zip(&self.criteria).any(|(check, it)| {
            matches!(check, Check::NothingToCanary { .. }) && it.finding.verdict == Verdict::Fail
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AttemptResult {
    /// Counted from 1.
    pub round: u32,
    pub verdict: ScenarioVerdict,
    pub state: State,
    /// The eventId of each mail, in order.
    #[schemars(with = "Vec<String>")]
    pub events: Vec<EventId>,
    /// One for each state that was reached, lowest first.
    pub proofs: Vec<Proof>,
    pub criteria: Vec<CriterionResult>,
    /// Every mail that was weighed as a reply.
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CriterionResult {
    pub id: CriterionId,
    /// The protocol's section.
    pub section: String,
    pub says: String,
    /// What the harness adds to the protocol's words, if anything.
    pub reading: Option<String>,
    #[serde(flatten)]
    pub finding: Finding,
}

pub fn results(facts: &Facts, scenarios: &[Scenario], rounds: u32) -> Results {
    let scenarios: Vec<_> = scenarios.iter().map(|it| scenario(facts, it, rounds)).collect();
    Results { verdict: Verdict::worst(scenarios.iter().map(|it| it.verdict.into())), scenarios }
}

fn scenario(facts: &Facts, scenario: &Scenario, rounds: u32) -> ScenarioResult {
    let attempts: Vec<_> = (1..=rounds).map(|round| attempt(facts, scenario, round)).collect();
    let ran = || attempts.iter().filter(|attempt| attempt.verdict != ScenarioVerdict::NotRun);
    let verdict = match ran().next() {
        None => ScenarioVerdict::NotRun,
        Some(_) => Verdict::worst(attempts.iter().map(|attempt| attempt.verdict.into())).into(),
    };
    let worst = |index: usize| {
        // A pass rests on testimony if any attempt's does, and a fail only if every attempt's does.
        let rank = |attempt: &&AttemptResult| {
            let Finding { verdict, testimony, .. } = attempt.criteria[index].finding;
            (verdict, testimony == (verdict == Verdict::Pass))
        };
        // Of equals, `max_by_key` keeps the last, and the first is wanted.
        let attempt = attempts.iter().rev().max_by_key(rank)?;
        let mut criterion = attempt.criteria[index].clone();
        if rounds > 1 {
            criterion.finding.reason.insert_str(0, &format!("Attempt {} of {rounds}: ", attempt.round));
        }
        Some(criterion)
    };
    let of_scenario = facts.attempts.iter().filter(|(id, _)| id.scenario == scenario.id);
    let replies = of_scenario.flat_map(|(_, attempt)| &attempt.replies).filter(|reply| reply.is_verified());
    let mut unread_mails: Vec<_> = replies.filter_map(UnreadMail::of).collect();
    unread_mails.sort_by_key(|mail| mail.evidence);
    unread_mails.dedup_by_key(|mail| mail.evidence);
    ScenarioResult {
        unread: unread_mails.iter().map(|mail| mail.evidence).collect(),
        unread_mails,
        id: scenario.id.clone(),
        title: scenario.title.clone(),
        verdict,
        state: ran().map(|attempt| attempt.state).min().unwrap_or(State::None),
        criteria: (0..scenario.criteria.len()).filter_map(worst).collect(),
        stats: Stats::of(&attempts),
        attempts,
    }
}

/// Grades one attempt on what is known so far.
pub fn attempt(facts: &Facts, scenario: &Scenario, round: u32) -> AttemptResult {
    let never_reached = Attempt::default();
    let attempt =
        facts.attempts.get(&AttemptId { scenario: scenario.id.clone(), round }).unwrap_or(&never_reached);
    let case = Case { facts, scenario, attempt };
    let judge = |criterion: &Criterion| CriterionResult {
        id: criterion.id.clone(),
        section: criterion.section.clone(),
        says: criterion.says.clone(),
        reading: criterion.reading.clone(),
        finding: match &attempt.skipped {
            _ if attempt.begun => case.with_new_name(checks::judge(case, criterion.check)),
            Some((evidence, why)) => Finding::inconclusive(format!("Not run: {why}.")).citing([*evidence]),
            None => case.unreached("Not run"),
        },
    };
    let criteria: Vec<_> = scenario.criteria.iter().map(judge).collect();
    let proofs = state::proofs(case);
    let mut candidates: Vec<_> = attempt.replies.iter().map(|reply| reply.candidate()).collect();
    candidates.extend(attempt.rejected.iter().cloned());
    candidates.sort_by_key(|candidate| candidate.evidence);
    AttemptResult {
        round,
        verdict: match attempt.begun {
            true => Verdict::worst(criteria.iter().map(|criterion| criterion.finding.verdict)).into(),
            false => ScenarioVerdict::NotRun,
        },
        state: proofs.last().map_or(State::None, |proof| proof.state),
        events: attempt.sends.iter().map(|sending| sending.event).collect(),
        proofs,
        criteria,
        candidates,
    }
}

impl AttemptResult {
    /// The looks that could still change a verdict of this attempt.
    pub fn needs(&self) -> impl Iterator<Item = Need> {
        self.criteria.iter().flat_map(|criterion| criterion.finding.needs.iter().copied())
    }
}

impl Results {
    /// The unread sentences that stand in several of Charlie's mails, as a footer does.
    pub fn repeated_unread(&self) -> Vec<&str> {
        let mut holders: BTreeMap<&str, BTreeSet<EvidenceId>> = BTreeMap::new();
        for mail in self.scenarios.iter().flat_map(|scenario| &scenario.unread_mails) {
            for sentence in mail.sentences.iter().filter(|it| receipt::event_ids(it).is_empty()) {
                holders.entry(sentence).or_default().insert(mail.evidence);
            }
        }
        holders.into_iter().filter(|(_, mails)| mails.len() > 1).map(|(sentence, _)| sentence).collect()
    }

    /// Whether each verdict is the worst of those under it, as it is under any rules.
    pub fn adds_up(&self) -> bool {
        let is_worst_of = |verdict: ScenarioVerdict, criteria: &[CriterionResult]| {
            Verdict::from(verdict) == Verdict::worst(criteria.iter().map(|it| it.finding.verdict))
        };
        let scenario = |it: &ScenarioResult| {
            is_worst_of(it.verdict, &it.criteria)
                && it.attempts.iter().all(|it| is_worst_of(it.verdict, &it.criteria))
                && Verdict::from(it.verdict) == Verdict::worst(it.attempts.iter().map(|it| it.verdict.into()))
        };
        self.scenarios.iter().all(scenario)
            && self.verdict == Verdict::worst(self.scenarios.iter().map(|it| it.verdict.into()))
    }

    /// Whether both give the same verdicts, states and number of unread mails. The wording of a reason may change between releases.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let outline = |results: &Self| {
            let verdicts = |criteria: &[CriterionResult]| -> Vec<_> {
                criteria.iter().map(|it| (it.id.clone(), it.finding.verdict, it.finding.testimony)).collect()
            };
            let scenario = |it: &ScenarioResult| {
                let attempts: Vec<_> =
                    it.attempts.iter().map(|it| (it.verdict, it.state, verdicts(&it.criteria))).collect();
                (it.id.clone(), it.verdict, it.state, it.unread.len(), verdicts(&it.criteria), attempts)
            };
            (results.verdict, results.scenarios.iter().map(scenario).collect::<Vec<_>>())
        };
        outline(self) == outline(other)
    }
}
