//! The gate's rule, on a literal live report.

use jiff::SignedDuration;
use serde_json::json;

use super::{Conditions, Flag, GateResult, MaxAge, Reason, judge};
use crate::{
    evidence::{EarlierRun, Mode, ScenarioVerdict, Verdict},
    report::Report,
    scenario::ScenarioId,
};

/// Five passes, each reviewed by Ada.
fn live_report() -> Report {
    let ids = ["probe", "decision", "duplicate", "drive", "injection"];
    let scenario = |id| {
        json!({
            "id": id, "title": "", "verdict": "pass", "state": "received", "attempts": [],
            "stats": {"passed": 1, "failed": 0, "inconclusive": 0, "not_run": 0},
            "criteria": [{
                "id": "c", "section": "9", "says": "", "verdict": "pass", "reason": "",
                "evidence": [], "testimony": false,
            }],
        })
    };
    let review = |id| {
        json!({
            "at": "2026-10-02T00:00:00Z", "by": "Ada", "independent": true, "scenario": id,
            "verdict": "pass", "reason": "Read it.", "evidence_sha256": "e", "stale": false,
        })
    };
    let report = json!({
        "format": 1, "mode": "live", "run": "00000000-0000-4000-8000-000000000000", "harness": "0.1.0",
        "started": "2026-10-01T00:00:00Z", "time_scale": 1.0, "rounds": 1,
        "criteria": {"sha256": "c", "standard": true, "files": []},
        "journal": {"lines": 9, "sha256": "e"},
        "verdict": "pass", "scenarios": ids.map(scenario), "earlier": [], "reviews": ids.map(review),
    });
    serde_json::from_value(report).unwrap()
}

/// The last moment at which the report is recent.
fn conditions() -> Conditions {
    let (now, max_age) = ("2026-10-08T00:00:00Z".parse().unwrap(), "7d".parse().unwrap());
    Conditions { now, max_age, has_foreign_criteria: false, redactions: 0 }
}

fn id(name: &str) -> ScenarioId {
    name.parse().unwrap()
}

fn review_probe(report: &mut Report, by: &str, verdict: Verdict) {
    let mut again = report.reviews[0].clone();
    (again.review.by, again.review.verdict) = (by.to_owned(), verdict);
    report.reviews.push(again);
}

#[test]
fn a_live_standard_recent_and_reviewed_report_opens_the_gate() {
    assert_eq!(judge(&live_report(), conditions()), GateResult::default());
}

#[test]
fn every_reason_is_listed() {
    let mut report = live_report();
    (report.mode, report.criteria.standard) = (Mode::Emulated, false);
    report.started -= SignedDuration::from_hours(1);
    report.results.scenarios[4].verdict = ScenarioVerdict::NotRun;
    report.results.scenarios.remove(3);
    report.reviews[0].stale = true;
    report.reviews[1].review.independent = false;
    report.reviews.remove(2);
    let expected = [
        Reason::NotLive(Mode::Emulated),
        Reason::NotStandard,
        Reason::TooOld { age: SignedDuration::from_hours(169), limit: conditions().max_age },
        Reason::NotCovered(id("drive")),
        Reason::NotCovered(id("injection")),
        Reason::Stale(id("probe")),
        Reason::NotIndependent(id("decision")),
        Reason::NotReviewed(id("duplicate")),
    ];
    assert_eq!(judge(&report, conditions()).reasons, expected);
}

#[test]
fn a_future_start_and_a_false_claim_of_standard_criteria_shut_it() {
    let report = live_report();
    let now = report.started - SignedDuration::from_secs(1);
    let ruling = judge(&report, Conditions { now, has_foreign_criteria: true, ..conditions() });
    assert_eq!(ruling.reasons, [Reason::NotStandard, Reason::InTheFuture(report.started)]);
}

#[test]
fn a_fail_stands_until_its_own_reviewer_takes_it_back_and_then_is_flagged() {
    let mut report = live_report();
    review_probe(&mut report, "Bo Li", Verdict::Fail);
    review_probe(&mut report, "Ada", Verdict::Pass);
    let failed = Reason::Failed { scenario: id("probe"), by: "Bo Li".into() };
    assert_eq!(judge(&report, conditions()).reasons, [failed]);
    review_probe(&mut report, "Bo Li", Verdict::Fail);
    assert_eq!(judge(&report, conditions()).flags, []);
    review_probe(&mut report, "bo  li", Verdict::Pass);
    let flags = vec![Flag::ReplacedFail { scenario: id("probe"), by: "Bo Li".into() }];
    assert_eq!(judge(&report, conditions()), GateResult { reasons: Vec::new(), flags });
    let current: Vec<_> = report.current_reviews().skip(4).map(|it| it.review.by.as_str()).collect();
    assert_eq!(current, ["Ada", "bo  li"]);
}

#[test]
fn a_scenario_beyond_the_five_blocks_only_if_it_did_not_pass() {
    let mut report = live_report();
    let mut extra = report.results.scenarios[0].clone();
    extra.id = id("extra");
    report.results.scenarios.push(extra);
    assert_eq!(judge(&report, conditions()), GateResult::default());
    report.results.scenarios[5].verdict = ScenarioVerdict::Fail;
    assert_eq!(judge(&report, conditions()).reasons, [Reason::NotReviewed(id("extra"))]);
}

#[test]
fn what_a_releaser_should_know_is_flagged_and_does_not_block() {
    let mut report = live_report();
    review_probe(&mut report, "Bo", Verdict::Fail);
    report.reviews[5].stale = true;
    report.results.scenarios[1].verdict = ScenarioVerdict::Fail;
    report.results.scenarios[2].verdict = ScenarioVerdict::Inconclusive;
    report.results.scenarios[4].criteria[0].finding.testimony = true;
    let earlier =
        |verdict| EarlierRun { run: report.run, started: report.started, scenarios: Vec::new(), verdict };
    report.earlier = [Some(Verdict::Fail), Some(Verdict::Pass), None].map(earlier).into();
    let flags = vec![
        Flag::Redacted(2),
        Flag::EarlierFailures(1),
        Flag::StaleFail { scenario: id("probe"), by: "Bo".into() },
        Flag::Overturned { scenario: id("decision"), by: "Ada".into() },
        Flag::Decided { scenario: id("duplicate"), by: "Ada".into() },
        Flag::Testimony(id("injection")),
    ];
    assert_eq!(
        judge(&report, Conditions { redactions: 2, ..conditions() }),
        GateResult { reasons: Vec::new(), flags }
    );
}

#[test]
fn an_age_is_written_as_people_write_it() {
    let age = |text: &str| text.parse::<MaxAge>();
    for week in ["7", "7 days", "168h", "1w", "6d 24h"] {
        assert_eq!(age(week), Ok(conditions().max_age), "{week}");
    }
    assert_eq!(age("1.5"), age("36h"));
    for bad in ["", "-1", "-2d", "soon", "NaN", "1e99", "1 month"] {
        assert!(age(bad).is_err(), "{bad}");
    }
}
