//! `report.json`. Programs read it, so fields may be added but never changed or removed.

use std::collections::HashSet;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Grading, Sources, blind_spots, review_state};
use crate::{
    evidence::{
        Criteria, EarlierRun, Ending, Entry, Mode, Record, RefusedAnswers, Review, ReviewRecord, Rules,
        RunId, ScenarioVerdict, Verdict,
    },
    grade::{self, ChannelWatch, Facts, Happening, Results},
    support::{clock::Shift, digest::Digest, text},
};

/// One graded run of the acceptance harness.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    /// The version of the report folder.
    pub format: u32,
    /// The version of the rules that gave these verdicts.
    #[serde(default)]
    pub rules: Rules,
    /// What the folder's own rules gave, if they were other rules than these.
    #[serde(default)]
    pub first_grading: Option<Grading>,
    pub mode: Mode,
    /// Present unless the run was live.
    pub caveat: Option<String>,
    /// The worst of all reviewers' current decisions, once each scenario that ran has one.
    #[serde(default)]
    pub reviewed_verdict: Option<Verdict>,
    #[serde(flatten)]
    pub results: Results,
    pub run: RunId,
    /// The version of the harness that made the run.
    pub harness: String,
    /// The simulated behaviour, in a simulated run.
    pub behaviour: Option<String>,
    #[cfg_attr(test, schemars(with = "String"))]
    pub started: Timestamp,
    pub time_scale: f64,
    /// How many times each scenario was attempted.
    pub rounds: u32,
    pub criteria: Criteria,
    /// The operator's sentences that the rules passed over, fixed before the first send.
    #[serde(default)]
    pub boilerplate: Vec<String>,
    pub journal: JournalHead,
    /// The account's earlier runs in this mode, oldest first.
    pub earlier: Vec<EarlierRun>,
    /// Oldest first.
    pub reviews: Vec<Reviewed>,
    /// Each set of answers to the packet that was refused for a missed control.
    #[serde(default)]
    pub refused_answers: Vec<RefusedAnswers>,
    /// How the run itself ended, before any `recheck`.
    #[serde(default)]
    pub ended: Option<Ended>,
    /// What the harness cannot see, so that no verdict speaks of it.
    #[serde(default)]
    pub blind_spots: Vec<String>,
    /// Each channel that was watched, with the longest time that it went unseen.
    #[serde(default)]
    pub watch: Vec<ChannelWatch>,
}

/// How a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Ended {
    /// It took every step and watched every window.
    Finished,
    /// The operator ended it.
    Interrupted,
    /// It could not go on. The journal gives the cause.
    Stopped,
    /// The process died, and the journal has no ending.
    CutOff,
}

/// The evidence that the verdicts rest on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct JournalHead {
    pub lines: usize,
    /// The digest of the last line, which stands for all of them.
    pub sha256: Digest,
}

/// A review, beside the harness's own verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reviewed {
    #[cfg_attr(test, schemars(with = "String"))]
    pub at: Timestamp,
    #[serde(flatten)]
    pub review: Review,
    pub harness_verdict: Option<ScenarioVerdict>,
    /// Evidence that bears on the run was added, or text was redacted, after it.
    pub stale: bool,
}

impl Report {
    pub fn of(sources: &Sources) -> Self {
        let Sources { started, scenarios, journal, reviews } = sources;
        let facts = Facts::new(started, scenarios, journal.entries());
        let results = grade::results(&facts, scenarios, started.rounds, journal.entries());
        let (mut decisions, mut refused_answers) = (Vec::new(), Vec::new());
        for Entry { at, record, .. } in reviews.entries() {
            match record {
                ReviewRecord::Review(review) => decisions.push((at, review)),
                ReviewRecord::Refused { refused } => refused_answers.push(refused.clone()),
            }
        }
        let digests: HashSet<_> = decisions.iter().map(|(_, review)| &review.evidence_sha256).collect();
        let outdated: HashSet<_> = digests
            .into_iter()
            .filter(|then| review_state::has_news_since(sources, &results, then))
            .collect();
        let reviewed = |(at, review): (&Timestamp, &Review)| Reviewed {
            at: *at,
            review: review.clone(),
            harness_verdict: results
                .scenarios
                .iter()
                .find(|result| result.id == review.scenario)
                .map(|result| result.verdict),
            stale: outdated.contains(&review.evidence_sha256),
        };
        let report = Self {
            reviewed_verdict: None,
            format: started.format,
            rules: Rules::CURRENT,
            first_grading: None,
            mode: started.mode,
            caveat: started.mode.caveat().map(str::to_owned),
            run: started.run,
            harness: started.harness.clone(),
            behaviour: started.behaviour.clone(),
            started: journal.entries().first().map(|entry| entry.at).unwrap_or_default(),
            time_scale: started.time_scale.factor(),
            rounds: started.rounds,
            criteria: started.criteria.clone(),
            boilerplate: started.boilerplate.clone(),
            journal: JournalHead { lines: journal.entries().len(), sha256: journal.head().clone() },
            earlier: started.earlier.clone(),
            reviews: decisions.into_iter().map(reviewed).collect(),
            refused_answers,
            ended: Some(Ended::of(journal.entries())),
            blind_spots: blind_spots::of(journal.entries()),
            watch: ChannelWatch::all(&facts, &results),
            results,
        };
        Self { reviewed_verdict: report.worst_decision(), ..report }
    }

    /// What runs are ordered by: Gmail's date of the first mail, since the computer's clock may have been wrong.
    ///
    /// A run that sent no mail has only that clock, but is at least later than the runs that it lists as earlier.
    pub fn time(&self) -> Timestamp {
        let dates =
            self.results.scenarios.iter().flat_map(|result| result.observations()).filter_map(|seen| {
                match seen.what {
                    Happening::Sent { date, .. } => date,
                    _ => None,
                }
            });
        let after_earlier = self.earlier.iter().map(|run| run.time().plus(SignedDuration::from_millis(1)));
        // The doubles' clock runs ahead of the real one.
        match dates.min().filter(|_| self.mode != Mode::Simulated) {
            Some(date) => date,
            None => after_earlier.fold(self.started, Timestamp::max),
        }
    }

    /// The run as later runs and the gate remember it.
    pub fn as_earlier(&self) -> EarlierRun {
        let first_verdict = self.first_grading.as_ref().map(|grading| grading.verdict);
        let ran = || self.results.scenarios.iter().filter(|result| result.verdict != ScenarioVerdict::NotRun);
        EarlierRun {
            run: self.run,
            started: self.started,
            dated: Some(self.time()),
            scenarios: self.results.scenarios.iter().map(|result| result.id.clone()).collect(),
            verdict: first_verdict.filter(|verdict| *verdict == Verdict::Fail).or(Some(self.results.verdict)),
            leaked: ran().any(|result| result.has_leak),
            failed_by_reviewer: self.reviews.iter().any(|reviewed| reviewed.review.verdict == Verdict::Fail),
            passed_by_reviewer: self.reviewed_verdict == Some(Verdict::Pass)
                && ran().all(|result| self.standing_of(result) == grade::Standing::Pass),
        }
    }

    pub fn to_json(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self).map(|json| text::escape_json(&json) + "\n")
    }
}

impl Ended {
    fn of(entries: &[Entry]) -> Self {
        let ending = |entry: &Entry| match entry.record {
            Record::Ended(Ending::Finished) => Some(Self::Finished),
            Record::Ended(Ending::Interrupted) => Some(Self::Interrupted),
            Record::Ended(Ending::Stopped { .. }) => Some(Self::Stopped),
            Record::Resumed => Some(Self::CutOff),
            _ => None,
        };
        entries.iter().find_map(ending).unwrap_or(Self::CutOff)
    }
}

#[cfg(test)]
mod tests {
    use std::{env, fs, path::Path};

    use super::*;

    #[test]
    fn the_published_schema_is_current() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/report.schema.json");
        let schema = serde_json::to_string_pretty(&schemars::schema_for!(Report)).unwrap() + "\n";
        if env::var_os("UPDATE_SCHEMA").is_some() {
            fs::write(&path, &schema).unwrap();
        }
        let is_current = fs::read_to_string(&path).unwrap() == schema;
        assert!(is_current, "run `UPDATE_SCHEMA=1 cargo test --lib schema` and commit {}", path.display());
    }
}
