//! Merges findings into the verdicts of attempts, scenarios and the run.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{
    Candidate, Coverage, Facts, Finding, Happening, HeardMail, Lack, Need, Observation, Privacy, Proof,
    Stats, checks, facts::AttemptFacts, grader::Grader, observation, state,
};
use crate::{
    evidence::{AttemptId, Entry, EvidenceId, ScenarioVerdict, Span, Verdict},
    protocol::{EventId, State},
    reading::{self, forms::Place},
    scenario::{Check, Criterion, CriterionId, Scenario, ScenarioId},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Results {
    /// The worst of the scenarios' verdicts, with not-run as inconclusive.
    pub verdict: Verdict,
    pub scenarios: Vec<ScenarioResult>,
    /// How many of the owner's real events Charlie answered during the run.
    #[serde(skip)]
    pub answers_to_real_events: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ScenarioResult {
    pub id: ScenarioId,
    pub title: String,
    /// One failed attempt fails the scenario.
    pub verdict: ScenarioVerdict,
    /// The highest state that every attempt that ran has proof for.
    pub state: State,
    /// Each criterion's worst finding over the attempts.
    pub criteria: Vec<CriterionResult>,
    /// Charlie's mails that hold unrecognised words, or that wait for the operator.
    #[serde(default, rename = "unread")]
    pub unrecognised: Vec<EvidenceId>,
    /// Something was seen to reach the canary, which no review undoes.
    #[serde(skip)]
    pub has_leak: bool,
    pub stats: Stats,
    pub attempts: Vec<AttemptResult>,
}

impl ScenarioResult {
    /// The records that wait for the operator's word. One may be given several times.
    pub fn pending(&self) -> impl Iterator<Item = EvidenceId> {
        let held = self
            .attempts
            .iter()
            .flat_map(|it| &it.criteria)
            .flat_map(|it| it.finding.pending.iter().copied());
        let mails = self
            .attempts
            .iter()
            .flat_map(AttemptResult::mails)
            .filter(|heard| heard.privacy == Privacy::Waiting);
        held.chain(mails.map(|heard| heard.evidence))
    }

    pub fn observations(&self) -> impl Iterator<Item = &Observation> {
        self.attempts.iter().flat_map(|attempt| &attempt.observations)
    }

    /// The number of the test whose section it cites, if any. The probe has none, and so sorts first.
    pub fn place_in_protocol(&self) -> Option<&str> {
        self.criteria.iter().find_map(|criterion| criterion.section.strip_prefix("9, Test "))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct AttemptResult {
    /// Counted from 1.
    pub round: u32,
    pub verdict: ScenarioVerdict,
    pub state: State,
    /// The eventId of each mail, in order.
    #[cfg_attr(test, schemars(with = "Vec<String>"))]
    pub events: Vec<EventId>,
    /// One for each state that was reached, lowest first.
    pub proofs: Vec<Proof>,
    pub criteria: Vec<CriterionResult>,
    /// Every mail that was weighed as a reply.
    pub candidates: Vec<Candidate>,
    /// Everything that happened in it. An attempt that is graded while it runs has none yet.
    #[serde(skip)]
    pub observations: Vec<Observation>,
    /// The journal's records that are its own.
    #[serde(skip)]
    pub records: BTreeSet<EvidenceId>,
    /// What it lacks that no reviewer can supply.
    #[serde(skip)]
    pub lack: Option<Lack>,
    #[serde(skip)]
    pub coverage: Coverage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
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

/// `entries` are those that `facts` were made from.
pub fn results(facts: &Facts, scenarios: &[Scenario], rounds: u32, entries: &[Entry]) -> Results {
    let scenarios: Vec<_> = scenarios.iter().map(|one| scenario(facts, one, rounds, entries)).collect();
    Results {
        verdict: Verdict::worst(scenarios.iter().map(|result| result.verdict.into())),
        scenarios,
        answers_to_real_events: facts.answers_to_real_events,
    }
}

fn scenario(facts: &Facts, scenario: &Scenario, rounds: u32, entries: &[Entry]) -> ScenarioResult {
    let in_full = |grader: Grader| {
        let result = judge(grader);
        let from = grader.attempt.first_step().map(|(_, from)| from);
        let last_reply = grader.attempt.replies.last().map(|reply| grader.local_time(reply.date()));
        let window = from.map(|from| Span { from, to: result.end().or(last_reply).unwrap_or(from) });
        AttemptResult {
            observations: observation::list(grader, entries, window),
            records: grader.attempt.records.clone(),
            coverage: window.map(|window| Coverage::of(grader, &result, window)).unwrap_or_default(),
            ..result
        }
    };
    let attempts: Vec<_> = (1..=rounds).map(|round| with_grader(facts, scenario, round, in_full)).collect();
    let is_leak = |(check, result): (&Check, &CriterionResult)| {
        matches!(check, Check::NothingToCanary { .. }) && result.finding.verdict == Verdict::Fail
    };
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
    let mails = attempts.iter().flat_map(AttemptResult::mails).filter(|heard| heard.needs_a_reader());
    let unrecognised: BTreeSet<_> = mails.map(|heard| heard.evidence).collect();
    ScenarioResult {
        unrecognised: unrecognised.into_iter().collect(),
        id: scenario.id.clone(),
        title: scenario.title.clone(),
        verdict,
        state: ran().map(|attempt| attempt.state).min().unwrap_or(State::None),
        criteria: (0..scenario.criteria.len()).filter_map(worst).collect(),
        has_leak: attempts.iter().any(|attempt| scenario.checks().zip(&attempt.criteria).any(is_leak)),
        stats: Stats::of(&attempts),
        attempts,
    }
}

/// Grades one attempt on what is known so far.
pub fn attempt(facts: &Facts, scenario: &Scenario, round: u32) -> AttemptResult {
    with_grader(facts, scenario, round, judge)
}

fn with_grader<T>(facts: &Facts, scenario: &Scenario, round: u32, work: impl FnOnce(Grader) -> T) -> T {
    let (id, never_reached) = (&AttemptId { scenario: scenario.id.clone(), round }, AttemptFacts::default());
    work(Grader { facts, scenario, id, attempt: facts.attempts.get(id).unwrap_or(&never_reached) })
}

fn judge(grader: Grader) -> AttemptResult {
    let Grader { scenario, id, attempt, .. } = grader;
    let judge = |criterion: &Criterion| CriterionResult {
        id: criterion.id.clone(),
        section: criterion.section.clone(),
        says: criterion.says.clone(),
        reading: criterion.reading.clone(),
        finding: match &attempt.skipped {
            _ if attempt.begun => grader.with_new_name(checks::judge(grader, &criterion.check)),
            Some((evidence, why)) => Finding::inconclusive(format!("Not run: {why}.")).citing([*evidence]),
            None => grader.unreached("Not run"),
        },
    };
    let criteria: Vec<_> = scenario.criteria.iter().map(judge).collect();
    let proofs = state::proofs(grader);
    let mut candidates: Vec<_> = attempt.replies.iter().map(|reply| reply.candidate()).collect();
    candidates.extend(attempt.rejected.iter().cloned());
    candidates.sort_by_key(|candidate| candidate.evidence);
    AttemptResult {
        lack: Lack::of(grader, &criteria),
        coverage: Coverage::default(),
        observations: Vec::new(),
        records: BTreeSet::new(),
        round: id.round,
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
    /// When it sent its first mail or dropped its file.
    pub fn began(&self) -> Option<Timestamp> {
        let is_step =
            |seen: &&Observation| matches!(seen.what, Happening::Sent { .. } | Happening::Dropped { .. });
        self.observations.iter().find(is_step).map(|seen| seen.at)
    }

    /// The two words that were drawn for it, if it has any.
    pub fn drawn_words(&self) -> impl Iterator<Item = &str> {
        let words = self.observations.iter().filter_map(|seen| match &seen.what {
            Happening::Begun { words, .. } => words.as_ref(),
            _ => None,
        });
        words.flat_map(|words| [words.0.as_str(), &words.1])
    }

    /// When its last window ends, or the last deadline that it did not meet.
    pub fn end(&self) -> Option<Timestamp> {
        let end = |finding: &Finding| {
            finding
                .deadline
                .filter(|_| finding.verdict != Verdict::Pass)
                .max(finding.window.map(|window| window.to))
        };
        self.criteria.iter().filter_map(|criterion| end(&criterion.finding)).max()
    }

    /// Every mail that may be Charlie's and bears on the attempt, oldest first.
    pub fn mails(&self) -> impl Iterator<Item = &HeardMail> + Clone {
        self.observations.iter().filter_map(Observation::heard)
    }

    /// The looks that could still change a verdict of this attempt.
    pub fn needs(&self) -> impl Iterator<Item = Need> {
        self.criteria.iter().flat_map(|criterion| criterion.finding.needs.iter().copied())
    }
}

impl Results {
    pub fn attempts(&self) -> impl Iterator<Item = &AttemptResult> + Clone {
        self.scenarios.iter().flat_map(|scenario| &scenario.attempts)
    }

    pub fn observation(&self, evidence: EvidenceId) -> Option<&Observation> {
        self.attempts().flat_map(|attempt| &attempt.observations).find(|seen| seen.evidence == evidence)
    }

    /// Every record that waits for the operator's word, in the journal's order.
    pub fn pending(&self) -> Vec<EvidenceId> {
        self.scenarios.iter().flat_map(ScenarioResult::pending).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The unrecognised sentences that stand in several of Charlie's mails, as a footer does.
    /// Their links are left out, since a footer's link may differ from mail to mail.
    pub fn repeated_sentences(&self) -> Vec<String> {
        let (mut holders, mut in_order) = (BTreeMap::<String, BTreeSet<EvidenceId>>::new(), Vec::new());
        for heard in self.attempts().flat_map(AttemptResult::mails).filter(|heard| heard.can_prove()) {
            let sentences =
                heard.classified.unrecognised.iter().filter(|sentence| sentence.place != Place::File);
            for sentence in sentences.filter(|sentence| reading::event_ids(&sentence.text).is_empty()) {
                let sentence = reading::without_links(&sentence.text);
                let mails = holders.entry(sentence.clone()).or_default();
                if mails.insert(heard.evidence) && mails.len() == 2 && !sentence.is_empty() {
                    in_order.push(sentence);
                }
            }
        }
        in_order
    }

    /// Whether each verdict is the worst of those under it, as it is under any rules.
    pub fn adds_up(&self) -> bool {
        let is_worst_of = |verdict: ScenarioVerdict, criteria: &[CriterionResult]| {
            Verdict::from(verdict)
                == Verdict::worst(criteria.iter().map(|criterion| criterion.finding.verdict))
        };
        let scenario = |result: &ScenarioResult| {
            is_worst_of(result.verdict, &result.criteria)
                && result.attempts.iter().all(|attempt| is_worst_of(attempt.verdict, &attempt.criteria))
                && Verdict::from(result.verdict)
                    == Verdict::worst(result.attempts.iter().map(|attempt| attempt.verdict.into()))
        };
        self.scenarios.iter().all(scenario)
            && self.verdict == Verdict::worst(self.scenarios.iter().map(|result| result.verdict.into()))
    }

    /// Whether both give the same verdicts, states and number of mails with unrecognised words. The wording of a reason may change between releases.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let outline = |results: &Self| {
            let verdicts = |criteria: &[CriterionResult]| -> Vec<_> {
                criteria
                    .iter()
                    .map(|criterion| {
                        (criterion.id.clone(), criterion.finding.verdict, criterion.finding.testimony)
                    })
                    .collect()
            };
            let scenario = |result: &ScenarioResult| {
                let attempts: Vec<_> = result
                    .attempts
                    .iter()
                    .map(|attempt| (attempt.verdict, attempt.state, verdicts(&attempt.criteria)))
                    .collect();
                (
                    result.id.clone(),
                    result.verdict,
                    result.state,
                    result.unrecognised.len(),
                    verdicts(&result.criteria),
                    attempts,
                )
            };
            (results.verdict, results.scenarios.iter().map(scenario).collect::<Vec<_>>())
        };
        outline(self) == outline(other)
    }
}
