//! What an inconclusive verdict waits for, and what no reviewer can supply.

use std::fmt;

use serde::Serialize;

use super::{CriterionResult, Decider, Finding, Privacy, Results, ScenarioResult, checks, grader::Grader};
use crate::{
    evidence::{Channel, ScenarioVerdict, Verdict},
    reading::mail::Automatic,
    scenario::{Check, SendNumber},
};

/// A verdict as people are shown it. Later variants are worse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    Pass,
    /// It is inconclusive only for words that a reviewer must read.
    NeedsReview,
    /// It is inconclusive only until the operator has answered, and perhaps a reviewer has read.
    NeedsAnswer,
    NotRun,
    Inconclusive,
    Fail,
}

/// Why no reviewer's pass can count for an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lack {
    NotSent,
    Bounced,
    NotOnDrive,
    /// `recheck` can finish the watch.
    CutShort,
    /// The watch has a gap, or the evidence cannot decide for another reason that only a new run can mend.
    Evidence,
    Testimony,
    NoReply,
}

impl Standing {
    /// Of a whole run, in which a scenario that was not run counts as inconclusive.
    pub fn worst(standings: impl Iterator<Item = Self>) -> Self {
        standings.max().filter(|worst| *worst != Self::NotRun).unwrap_or(Self::Inconclusive)
    }
    pub fn of(finding: &Finding) -> Self {
        match (finding.verdict, finding.waits_for) {
            (Verdict::Inconclusive, Some(Decider::Reviewer)) => Self::NeedsReview,
            (Verdict::Inconclusive, Some(Decider::Operator)) => Self::NeedsAnswer,
            (verdict, _) => verdict.into(),
        }
    }
}

impl From<Verdict> for Standing {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Inconclusive => Self::Inconclusive,
            Verdict::Fail => Self::Fail,
        }
    }
}

impl ScenarioResult {
    pub fn standing(&self) -> Standing {
        let findings =
            self.attempts.iter().flat_map(|attempt| &attempt.criteria).map(|criterion| &criterion.finding);
        match self.verdict {
            ScenarioVerdict::NotRun => Standing::NotRun,
            _ => findings.map(Standing::of).max().unwrap_or(Standing::Inconclusive),
        }
    }

    /// The gravest thing that one of its attempts lacks.
    pub fn lack(&self) -> Option<Lack> {
        self.attempts.iter().filter_map(|attempt| attempt.lack).min()
    }
}

impl Results {
    pub fn standing(&self) -> Standing {
        Standing::worst(self.scenarios.iter().map(ScenarioResult::standing))
    }
}

impl Lack {
    pub(super) fn of(grader: Grader, criteria: &[CriterionResult]) -> Option<Self> {
        let (attempt, findings) = (grader.attempt, || criteria.iter().map(|criterion| &criterion.finding));
        let has = |standing| findings().any(|finding| Standing::of(finding) == standing);
        // A mail that is tied to none of the attempt's events can answer only in words that a reviewer reads.
        let has_answer =
            grader.mails().any(|heard| heard.is_verified() && !heard.is_partial() && heard.needs_a_reader())
                || attempt.replies.iter().any(|reply| reply.candidate().counted)
                || !attempt.chat.is_empty();
        let is_silent = grader.scenario.mails() > 0 && !has_answer;
        let is_waiting = grader.mails().any(|heard| heard.privacy == Privacy::Waiting);
        // A violation ends a check early, so a reviewer who overturns it relies on a watch that was not checked.
        let unwatched = || {
            let ended_early = |(check, finding): (&Check, &Finding)| {
                check.window().filter(|_| finding.verdict == Verdict::Fail && finding.window.is_none())
            };
            let watch = grader.scenario.checks().zip(findings()).find_map(ended_early)?;
            let (_, window) = grader.last_window(|sent| grader.window_after_send(sent, watch)).ok()?;
            let mut channels = checks::channels(grader.facts, grader.scenario, attempt.canary.as_ref());
            channels.retain(|channel| *channel != Channel::Files);
            channels.push(Channel::Sweep);
            grader.watched(&channels, window).err()
        };
        let mut sends = (0..grader.scenario.mails()).map(SendNumber::from_index);
        let file = attempt.file.as_ref().filter(|file| file.dropped.is_some());
        match () {
            () if sends.any(|send| grader.delivered(send).is_err()) => Some(Self::NotSent),
            () if grader.scenario.drops_a_file() && file.is_none() => Some(Self::NotSent),
            () if is_silent && grader.notice(Automatic::Bounce).is_some() => Some(Self::Bounced),
            () if file.is_some_and(|file| file.delivery().is_none()) => Some(Self::NotOnDrive),
            () if has(Standing::Inconclusive)
                && findings().all(|it| it.is_cut_short || Standing::of(it) != Standing::Inconclusive) =>
            {
                Some(Self::CutShort)
            }
            () if has(Standing::Inconclusive) || unwatched().is_some() => Some(Self::Evidence),
            () if is_waiting => Some(Self::Testimony),
            () if is_silent => Some(Self::NoReply),
            () if has(Standing::NeedsAnswer) => Some(Self::Testimony),
            () => None,
        }
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Pass => "pass",
            Self::NeedsReview => "needs review",
            Self::NeedsAnswer => "needs your answer",
            Self::NotRun => "not run",
            Self::Inconclusive => "inconclusive",
            Self::Fail => "fail",
        })
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NotSent => "its event or file was never sent",
            Self::Bounced => "its event bounced",
            Self::NotOnDrive => "its file never reached Drive",
            Self::CutShort => "its watch was cut short",
            Self::Evidence => "its watch has a gap, or its evidence is incomplete",
            Self::Testimony => "it waits for the operator's answer",
            Self::NoReply => "Charlie never answered",
        })
    }
}
