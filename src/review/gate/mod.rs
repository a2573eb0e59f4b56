//! The rule by which a release may rely on reports. It touches no clock and no disk.

mod run;
mod statement;
#[cfg(test)]
mod tests;

use std::{collections::BTreeSet, str::FromStr};

use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

pub use run::Run;

use crate::{
    evidence::{EarlierRun, Mode, ScenarioVerdict, Verdict},
    grade::{Happening, Lack, Privacy, ScenarioResult, Standing},
    reading::mail::Author,
    report::{
        Report, ReviewState, Reviewed,
        next::{self, Next},
        redact,
    },
    scenario::{self, Catalog, ScenarioId},
    support::text,
};

/// How long ago a run may have started.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaxAge(SignedDuration);

/// What the rule needs to know besides the runs.
#[derive(Clone, Copy, Debug)]
pub struct Conditions {
    pub now: Timestamp,
    pub max_age: MaxAge,
}

/// The gate is open if there are no reasons.
#[derive(Debug, Default)]
pub struct GateResult {
    pub reasons: Vec<Reason>,
    pub flags: Vec<Flag>,
    /// Present if it is open, or if only the mode shuts it, which makes this a rehearsal.
    pub statement: Option<String>,
    /// The first step towards a statement, if there is none yet.
    pub next: Option<Next>,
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
    #[error("no independent reviewer has passed `{0}`")]
    NotReviewed(ScenarioId),
    #[error("no independent reviewer has passed `{0}`: its review was made without --independent")]
    NotIndependent(ScenarioId),
    #[error(
        "no independent reviewer has passed `{0}`: its review is stale, as the evidence changed after it"
    )]
    Stale(ScenarioId),
    #[error("`{scenario}` was reviewed as failing by {by}")]
    Failed { scenario: ScenarioId, by: String },
    #[error("`{scenario}` was reviewed as inconclusive by {by}")]
    Undecided { scenario: ScenarioId, by: String },
    #[error("a leak was seen in `{0}`, which no review or later run can undo")]
    Leak(ScenarioId),
    #[error("no review can pass `{scenario}`, since {lack}; run `charlie-harness {command}`")]
    Lacks { scenario: ScenarioId, lack: Lack, command: String },
    #[error("a later run on this account, {}; mend the cause and run it again, or give its folder too", .0.name_and_shortfall())]
    LaterRun(EarlierRun),
    #[error("it is of another account than {0}")]
    OtherAccount(String),
    #[error("a redaction hides whether it is of the same account as {0}; give unredacted copies")]
    HiddenAccount(String),
    #[error("it is of another Charlie than {0}")]
    OtherCharlie(String),
    /// Of one folder among several.
    #[error("{0}: {1}")]
    In(String, Box<Reason>),
}

/// Something that whoever releases should know, although it does not shut the gate.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flag {
    #[error("{by} overturned the harness's fail of `{scenario}`")]
    Overturned { scenario: ScenarioId, by: String },
    #[error("{by} reviewed `{scenario}` as FAILING, and has not looked again since the evidence changed")]
    StaleFail { scenario: ScenarioId, by: String },
    #[error("{by} reviewed `{scenario}` as FAILING, and a later pass under that name replaced it")]
    ReplacedFail { scenario: ScenarioId, by: String },
    #[error("`{0}` rests on the operator's testimony about what Charlie said in chat")]
    Testimony(ScenarioId),
    #[error("the operator withheld {} of Charlie's from the reviewer as unrelated", text::count(*.0, "mail"))]
    Withheld(usize),
    #[error("the evidence has had {}", text::count(*.0, "redaction"))]
    Redacted(usize),
    #[error("an earlier run on this account, {}", .0.name_and_shortfall())]
    EarlierRun(EarlierRun),
    #[error("a later run on this account, {}", .0.name_and_shortfall())]
    LaterRun(EarlierRun),
    #[error("`{0}` {1} in an earlier run, and a later one counts instead")]
    Superseded(ScenarioId, &'static str),
    #[error("answers by {0} were refused for a missed control")]
    RefusedAnswers(String),
    /// Of one folder among several.
    #[error("{0}: {1}")]
    In(String, Box<Flag>),
}

/// `others` is whatever else is known of the account's runs, in any order and with repeats.
pub fn judge(runs: &[Run], others: &[EarlierRun], conditions: Conditions) -> GateResult {
    let mut runs: Vec<_> = runs.iter().collect();
    // Of the copies of one run, the one that has been added to is the later.
    runs.sort_by_cached_key(|Run { report, .. }| (report.time(), report.journal.lines, report.reviews.len()));
    runs.dedup_by(|a, b| a.report == b.report);
    let Some(latest) = runs.last() else { return GateResult::default() };
    let mut counted: Vec<(&Run, &ScenarioResult)> = Vec::new();
    for (run, result) in runs.iter().flat_map(|run| run.ran().map(move |result| (*run, result))) {
        match counted.iter_mut().find(|(_, earlier)| earlier.id == result.id) {
            Some(earlier) => *earlier = (run, result),
            None => counted.push((run, result)),
        }
    }
    counted.sort_by_key(|(_, result)| {
        (!scenario::standard_ids().any(|id| id == result.id), result.place_in_protocol())
    });

    let mut ruling = GateResult::default();
    for run in &runs {
        let GateResult { reasons, flags, .. } = judge_one(run, latest, &counted, conditions);
        let folder = || Some(run.folder.clone()).filter(|_| runs.len() > 1);
        ruling.reasons.extend(reasons.into_iter().map(|reason| match folder() {
            Some(folder) => Reason::In(folder, reason.into()),
            None => reason,
        }));
        ruling.flags.extend(flags.into_iter().map(|flag| match folder() {
            Some(folder) => Flag::In(folder, flag.into()),
            None => flag,
        }));
    }
    let uncovered = scenario::standard_ids().filter(|id| counted.iter().all(|(_, result)| result.id != *id));
    ruling.reasons.extend(uncovered.map(Reason::NotCovered));
    let others = other_runs(&runs, others);
    for other in others.iter().filter(|other| other.shortfall().is_some()) {
        let is_superseded = |id: &ScenarioId| match counted.iter().find(|(_, result)| result.id == *id) {
            Some((run, _)) => other.time() < run.report.time(),
            // The gate does not need this scenario, so any later run of it that did not fail makes up for it.
            None => {
                let mends = |later: &EarlierRun| {
                    later.time() > other.time()
                        && later.scenarios.contains(id)
                        && later.verdict.is_some()
                        && !later.has_failed()
                };
                other.time() < latest.report.time() || others.iter().any(mends)
            }
        };
        match other.scenarios.iter().all(is_superseded) {
            false if other.has_failed() => ruling.reasons.push(Reason::LaterRun(other.clone())),
            false => ruling.flags.push(Flag::LaterRun(other.clone())),
            true => ruling.flags.push(Flag::EarlierRun(other.clone())),
        }
    }
    match ruling.reasons.iter().all(Reason::is_only_the_mode) {
        true => ruling.statement = Some(statement::write(&counted, &ruling.flags, conditions.now)),
        false => ruling.next = next_step(&runs, &counted, &ruling.reasons, conditions),
    }
    ruling
}

/// What no folder can supply is run first. After that, each folder says what it still needs.
fn next_step(
    runs: &[&Run],
    counted: &[(&Run, &ScenarioResult)],
    reasons: &[Reason],
    conditions: Conditions,
) -> Option<Next> {
    let is_spent = |run: &Run| {
        !run.is_standard() || conditions.now.duration_since(run.report.time()) > conditions.max_age.0
    };
    let is_needed = |id: &ScenarioId| {
        let has_failed_since =
            |reason: &Reason| matches!(reason, Reason::LaterRun(run) if run.scenarios.contains(id));
        let counts = counted.iter().find(|(_, result)| result.id == *id);
        reasons.iter().any(has_failed_since)
            || scenario::standard_ids().any(|it| it == *id) && counts.is_none_or(|(run, _)| is_spent(run))
    };
    let shipped = Catalog::Shipped.all().ok()?;
    let needed: Vec<_> = shipped.iter().filter(|scenario| is_needed(&scenario.id)).collect();
    if let Some(sources) = runs.last()?.sources.as_ref().filter(|_| !needed.is_empty()) {
        let has_failed = reasons.iter().any(|reason| matches!(reason, Reason::LaterRun(_)));
        return Some(Next::new(
            if has_failed {
                "Mend what the later run's report names, then run it again."
            } else {
                "Run what is missing, with the standard criteria."
            },
            [next::run_again(sources, &needed, "")],
        ));
    }
    runs.iter().find_map(|run| {
        let counts =
            |id: &ScenarioId| counted.iter().any(|(it, result)| std::ptr::eq(*it, *run) && result.id == *id);
        next::unfinished(run.sources.as_ref()?, &run.report, &run.folder, counts)
    })
}

/// What one folder adds to the ruling. `counted` holds each scenario with the run that speaks for it.
fn judge_one(
    run: &Run,
    latest: &Run,
    counted: &[(&Run, &ScenarioResult)],
    conditions: Conditions,
) -> GateResult {
    let (report, mut ruling) = (&run.report, GateResult::default());
    let GateResult { reasons, flags, .. } = &mut ruling;
    reasons.extend(run.ran().filter(|result| result.has_leak).map(|result| Reason::Leak(result.id.clone())));
    reasons.extend((report.mode != Mode::Live).then_some(Reason::NotLive(report.mode)));
    if let Some((own, other)) = run.started().zip(latest.started()) {
        let is_hidden = redact::is_hidden(&own.account) || redact::is_hidden(&other.account);
        let differs = if is_hidden { Reason::HiddenAccount } else { Reason::OtherAccount };
        reasons.extend((!run.shares_account_with(latest)).then(|| differs(latest.folder.clone())));
        reasons.extend((own.charlie != other.charlie).then(|| Reason::OtherCharlie(latest.folder.clone())));
    }
    // A folder that later ones replace altogether can still shut the gate, but not by its age or its criteria.
    if std::ptr::eq(run, latest) || counted.iter().any(|(counting, _)| std::ptr::eq(*counting, run)) {
        reasons.extend((!run.is_standard()).then_some(Reason::NotStandard));
        match conditions.now.duration_since(report.time()) {
            age if age.is_negative() && report.started > conditions.now => {
                reasons.push(Reason::InTheFuture(report.started))
            }
            age if age > conditions.max_age.0 => {
                reasons.push(Reason::TooOld { age, limit: conditions.max_age })
            }
            _ => {}
        }
    }
    flags.extend((run.redactions() > 0).then_some(Flag::Redacted(run.redactions())));
    let mails = report.results.attempts().flat_map(|attempt| attempt.mails());
    let withheld = mails.filter(|heard| {
        matches!(heard.privacy, Privacy::Withheld { .. }) && heard.author != Author::Operator
    });
    let withheld = withheld.map(|heard| heard.evidence).collect::<BTreeSet<_>>().len();
    flags.extend((withheld > 0).then_some(Flag::Withheld(withheld)));
    let refused =
        report.refused_answers.iter().map(|refused| Flag::RefusedAnswers(text::one_line(&refused.by)));
    flags.extend(refused);
    for result in run.ran() {
        let id = result.id.clone();
        let objection = report
            .current_reviews()
            .find(|reviewed| reviewed.review.scenario == id && reviewed.review.verdict == Verdict::Fail);
        match (counted.iter().find(|(_, counting)| counting.id == id), objection) {
            (Some((it, _)), _) if std::ptr::eq(*it, run) => {
                let step = run
                    .sources
                    .as_ref()
                    .and_then(|sources| next::unfinished(sources, report, &run.folder, |it| *it == id));
                let command = step
                    .and_then(|step| step.commands.into_iter().find(|it| it != "briefing"))
                    .unwrap_or("run".to_owned());
                let lacks = |lack| Reason::Lacks { command, scenario: id.clone(), lack };
                ruling.reasons.extend(result.lack().filter(|_| !result.has_leak).map(lacks));
                ruling.weigh(result, report);
            }
            // A copy of the run is no later run.
            (Some((it, _)), Some(Reviewed { review, .. })) if it.report.run == report.run => {
                ruling.reasons.push(Reason::Failed { scenario: id, by: text::one_line(&review.by) })
            }
            _ if result.verdict == ScenarioVerdict::Fail => ruling.flags.push(Flag::Superseded(id, "failed")),
            _ if report
                .reviews
                .iter()
                .any(|other| other.review.scenario == id && other.review.verdict == Verdict::Fail) =>
            {
                ruling.flags.push(Flag::Superseded(id, "was failed by a reviewer"))
            }
            (Some((later, _)), _)
                if later.report.run != report.run && report.standing_of(result) != Standing::Pass =>
            {
                ruling.flags.push(Flag::Superseded(id, "ended undecided"))
            }
            _ => {}
        }
    }
    ruling
}

/// The account's runs that were not given, oldest first. A given run is among them if a copy of it knows worse.
fn other_runs(runs: &[&Run], others: &[EarlierRun]) -> Vec<EarlierRun> {
    let mut merged: Vec<EarlierRun> = Vec::new();
    for listed in runs.iter().flat_map(|run| &run.report.earlier).chain(others) {
        match merged.iter_mut().find(|known| known.run == listed.run) {
            Some(known) => known.learn(listed),
            None => merged.push(listed.clone()),
        }
    }
    let is_told_by = |other: &EarlierRun, given: &Run| {
        let own = given.report.as_earlier();
        let has_failed = |run: &EarlierRun| run.verdict == Some(Verdict::Fail);
        own.run == other.run
            && (other.leaked <= own.leaked && other.failed_by_reviewer <= own.failed_by_reviewer)
            && has_failed(other) <= has_failed(&own)
    };
    merged.retain(|other| !runs.iter().any(|given| is_told_by(other, given)));
    merged.sort_by_key(EarlierRun::time);
    merged
}

impl Reason {
    fn is_only_the_mode(&self) -> bool {
        match self {
            Self::In(_, reason) => reason.is_only_the_mode(),
            reason => matches!(reason, Self::NotLive(_)),
        }
    }
}

impl Flag {
    fn without_folder(&self) -> &Self {
        if let Self::In(_, flag) = self { flag } else { self }
    }
}

impl GateResult {
    /// How many fails by reviewers would shut the gate, had they not gone stale or been replaced.
    pub fn lapsed_fails(&self) -> usize {
        self.flags
            .iter()
            .filter(|flag| {
                matches!(flag.without_folder(), Flag::StaleFail { .. } | Flag::ReplacedFail { .. })
            })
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
                    let last = reviews().filter(|(other, _)| other.review.replaces(review)).last();
                    let flag = Flag::ReplacedFail { scenario, by };
                    if last.is_some_and(|(other, _)| other.review.verdict == Verdict::Pass)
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
                    self.flags.extend(
                        (result.verdict == ScenarioVerdict::Fail)
                            .then_some(Flag::Overturned { scenario, by }),
                    );
                }
            }
        }
        // A scenario beyond the five needs a review only if the harness did not pass it.
        let needs_review =
            result.verdict != ScenarioVerdict::Pass || scenario::standard_ids().any(|id| id == result.id);
        if needs_review && !is_passed && !is_failed && result.lack().is_none() {
            self.reasons.push(lack(id()));
        }
        // An operator who only cleared their own mail has vouched for nothing that Charlie did.
        let mut criteria = result.attempts.iter().flat_map(|attempt| &attempt.criteria);
        let in_chat: Vec<_> = result
            .observations()
            .filter(|seen| matches!(seen.what, Happening::Chat { .. }))
            .map(|seen| seen.evidence)
            .collect();
        if criteria
            .any(|it| it.finding.testimony && it.finding.evidence.iter().any(|cited| in_chat.contains(cited)))
        {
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
