//! The rule by which a release may rely on a report. It touches no clock and no disk.

#[cfg(test)]
mod tests;

use std::str::FromStr;

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use crate::{
    evidence::{Mode, ScenarioVerdict, Verdict},
    grade::ScenarioResult,
    report::{Report, ReviewState, Reviewed},
    scenario::{self, ScenarioId},
    support::text,
};

/// How long ago a run may have started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaxAge(SignedDuration);

/// What the rule needs to know besides the report.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    pub now: Timestamp,
    pub max_age: MaxAge,
    /// A criteria file is not one that this version ships, whatever the report says of itself.
    pub has_foreign_criteria: bool,
    pub redactions: usize,
}

/// The gate is open if there are no reasons.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct GateResult {
    pub reasons: Vec<Reason>,
    pub flags: Vec<Flag>,
}

/// Something that shuts the gate.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("the run was {0}, not live, so it says nothing about Charlie")]
    NotLive(Mode),
    #[error("the criteria are not standard: a scenario file or the time scale differs from the shipped one")]
    NotStandard,
    #[error("the report is too old: its run started {} ago, and --max-age is {}", text::duration(*.age), text::duration(.limit.0))]
    TooOld { age: SignedDuration, limit: MaxAge },
    #[error("the run's start, {0}, is in the future; one of the clocks is wrong")]
    InTheFuture(Timestamp),
    #[error("`{0}` is not covered: it was not run")]
    NotCovered(ScenarioId),
    #[error("`{0}` has no independent review as passing")]
    NotReviewed(ScenarioId),
    #[error("`{0}` has no independent review as passing: its review was made without --independent")]
    NotIndependent(ScenarioId),
    #[error(
        "`{0}` has no independent review as passing: its review is stale, as the evidence changed after it"
    )]
    Stale(ScenarioId),
    #[error("`{scenario}` was reviewed as failing by {by}")]
    Failed { scenario: ScenarioId, by: String },
    #[error("`{scenario}` was reviewed as inconclusive by {by}")]
    Undecided { scenario: ScenarioId, by: String },
}

/// Something that whoever releases should know, although it does not shut the gate.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flag {
    #[error("{by} overturned the harness's fail of `{scenario}`")]
    Overturned { scenario: ScenarioId, by: String },
    #[error("{by} decided `{scenario}`, which the harness found inconclusive")]
    Decided { scenario: ScenarioId, by: String },
    #[error("{by} reviewed `{scenario}` as FAILING, and has not looked again since the evidence changed")]
    StaleFail { scenario: ScenarioId, by: String },
    #[error("{by} reviewed `{scenario}` as FAILING, and a later pass under that name replaced it")]
    ReplacedFail { scenario: ScenarioId, by: String },
    #[error("`{0}` rests on the operator's testimony")]
    Testimony(ScenarioId),
    #[error("the evidence has had {}", text::count(*.0, "redaction"))]
    Redacted(usize),
    #[error("{} on this account failed", text::count(*.0, "earlier run"))]
    EarlierFailures(usize),
}

pub fn judge(report: &Report, conditions: Conditions) -> GateResult {
    let mut ruling = GateResult::default();
    let GateResult { reasons, flags } = &mut ruling;
    if report.mode != Mode::Live {
        reasons.push(Reason::NotLive(report.mode));
    }
    if !report.criteria.standard || conditions.has_foreign_criteria {
        reasons.push(Reason::NotStandard);
    }
    match conditions.now.duration_since(report.started) {
        age if age.is_negative() => reasons.push(Reason::InTheFuture(report.started)),
        age if age > conditions.max_age.0 => reasons.push(Reason::TooOld { age, limit: conditions.max_age }),
        _ => {}
    }
    let ran = || report.results.scenarios.iter().filter(|it| it.verdict != ScenarioVerdict::NotRun);
    reasons
        .extend(scenario::standard_ids().filter(|id| ran().all(|it| it.id != *id)).map(Reason::NotCovered));

    flags.extend((conditions.redactions > 0).then_some(Flag::Redacted(conditions.redactions)));
    let failures = report.earlier.iter().filter(|run| run.verdict == Some(Verdict::Fail)).count();
    flags.extend((failures > 0).then_some(Flag::EarlierFailures(failures)));
    for scenario in ran() {
        ruling.weigh(scenario, report);
    }
    ruling
}

impl GateResult {
    /// How many fails by reviewers would shut the gate, had they not gone stale or been replaced.
    pub fn lapsed_fails(&self) -> usize {
        self.flags
            .iter()
            .filter(|flag| matches!(flag, Flag::StaleFail { .. } | Flag::ReplacedFail { .. }))
            .count()
    }

    fn weigh(&mut self, result: &ScenarioResult, report: &Report) {
        let id = || result.id.clone();
        let (mut is_passed, mut is_failed) = (false, false);
        let mut lack: fn(ScenarioId) -> Reason = Reason::NotReviewed;
        let reviews = || report.review_states_of(&result.id);
        for (Reviewed { review, .. }, state) in reviews() {
            let (scenario, by) = (id(), text::one_line(&review.by));
            match review.verdict {
                Verdict::Fail if state == ReviewState::Replaced => {
                    // A fail that the same name still upholds is reported as that.
                    let last = reviews().filter(|(it, _)| it.review.replaces(review)).last();
                    let flag = Flag::ReplacedFail { scenario, by };
                    if last.is_some_and(|(it, _)| it.review.verdict == Verdict::Pass)
                        && !self.flags.contains(&flag)
                    {
                        self.flags.push(flag);
                    }
                }
                Verdict::Fail if state == ReviewState::Stale => {
                    self.flags.push(Flag::StaleFail { scenario, by })
                }
                Verdict::Inconclusive if state != ReviewState::Current => {}
                Verdict::Inconclusive => {
                    is_failed = true;
                    self.reasons.push(Reason::Undecided { scenario, by });
                }
                Verdict::Fail => {
                    is_failed = true;
                    self.reasons.push(Reason::Failed { scenario, by });
                }
                Verdict::Pass if state == ReviewState::Replaced => {}
                Verdict::Pass if state == ReviewState::Stale => lack = Reason::Stale,
                Verdict::Pass if !review.independent => lack = Reason::NotIndependent,
                Verdict::Pass => {
                    is_passed = true;
                    self.flags.extend(match result.verdict {
                        ScenarioVerdict::Fail => Some(Flag::Overturned { scenario, by }),
                        ScenarioVerdict::Inconclusive => Some(Flag::Decided { scenario, by }),
                        ScenarioVerdict::Pass | ScenarioVerdict::NotRun => None,
                    });
                }
            }
        }
        // A scenario beyond the five needs a review only if the harness did not pass it.
        let needs_review =
            result.verdict != ScenarioVerdict::Pass || scenario::standard_ids().any(|it| it == result.id);
        if needs_review && !is_passed && !is_failed {
            self.reasons.push(lack(id()));
        }
        let criteria = result.attempts.iter().flat_map(|attempt| &attempt.criteria);
        if criteria.chain(&result.criteria).any(|criterion| criterion.finding.testimony) {
            self.flags.push(Flag::Testimony(id()));
        }
    }
}

impl FromStr for MaxAge {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let age = match text.parse::<f64>() {
            Ok(days) => SignedDuration::try_from_secs_f64(days * 86_400.0),
            Err(_) => {
                text.parse().and_then(|span: Span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
            }
        };
        let age = age.ok().filter(|age| !age.is_negative());
        age.map(Self).ok_or("write an age such as 7d, 36h or \"7 days\"; a bare number is days")
    }
}
