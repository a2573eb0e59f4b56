//! The gate's rule, on a literal live report.

use jiff::SignedDuration;
use serde_json::json;

use super::{Conditions, Flag, GateResult, MaxAge, Reason, Run};
use crate::{
    evidence::{EarlierRun, Mode, RunId, ScenarioVerdict, Verdict},
    grade::Lack,
    report::{Report, Sources},
    scenario::{Catalog, ScenarioId, Suite},
    support::digest::Digest,
};

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Five passes, each reviewed by Ada.
fn live_report() -> Report {
    let ids = ["probe", "decision", "duplicate", "drive", "injection"];
    let scenario = |id| {
        json!({
            "id": id, "title": "Title", "verdict": "pass", "state": "received",
            "attempts": [{
                "round": 1, "verdict": "pass", "state": "received", "events": [], "proofs": [], "candidates": [],
                "criteria": [{
                    "id": "c", "section": "9", "says": "", "verdict": "pass", "reason": "", "evidence": [], "testimony": false,
                }],
            }],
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
    Conditions { now, max_age }
}

fn run(report: &Report) -> Run {
    Run::new("a".to_owned(), report.clone(), None)
}

fn judge(report: &Report, conditions: Conditions) -> GateResult {
    super::judge(&[run(report)], &[], conditions)
}

#[track_caller]
fn assert_opens_with(report: &Report, flags: &[Flag]) {
    let ruling = judge(report, conditions());
    assert_eq!((&ruling.reasons[..], &ruling.flags[..]), (&[][..], flags));
}

/// A run of `drive` alone, a day after `first`.
fn drive_again(first: &Report) -> Run {
    let mut report = Report { run: RunId::random(), started: first.started + DAY, ..live_report() };
    report.results.scenarios.retain(|it| it.id == id("drive"));
    report.journal.sha256 = Digest::of("later");
    Run::new("b".to_owned(), report, None)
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
    assert_opens_with(&live_report(), &[]);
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
        Reason::Stale(id("probe")),
        Reason::NotIndependent(id("decision")),
        Reason::NotReviewed(id("duplicate")),
        Reason::NotCovered(id("drive")),
        Reason::NotCovered(id("injection")),
    ];
    assert_eq!(judge(&report, conditions()).reasons, expected);
}

#[test]
fn a_future_start_and_a_false_claim_of_standard_criteria_shut_it() {
    let report = live_report();
    let now = report.started - SignedDuration::from_secs(1);
    let mut scenarios = Catalog::Shipped.suite(Suite::Acceptance).unwrap();
    scenarios[0].source += "# Edited.";
    let started = serde_json::from_value(json!({
        "format": 3, "run": report.run, "harness": "", "mode": "live", "account": "paul@example.com",
        "charlie": "charlie@agent.example.com", "drive_folder": "", "time_scale": 1.0, "rounds": 1,
        "criteria": report.criteria, "earlier": [],
    }));
    let sources = Sources {
        started: started.unwrap(),
        scenarios,
        journal: Default::default(),
        reviews: Default::default(),
    };
    let ruling = super::judge(
        &[Run { sources: Some(sources), ..run(&report) }],
        &[],
        Conditions { now, ..conditions() },
    );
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
    assert_opens_with(&report, &flags);
    let current: Vec<_> = report.current_reviews().skip(4).map(|it| it.review.by.as_str()).collect();
    assert_eq!(current, ["Ada", "bo  li"]);
}

#[test]
fn a_scenario_beyond_the_five_blocks_only_if_it_did_not_pass() {
    let mut report = live_report();
    let mut extra = report.results.scenarios[0].clone();
    extra.id = id("extra");
    report.results.scenarios.push(extra);
    assert_opens_with(&report, &[]);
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
    // The operator cleared their own mail.
    report.results.scenarios[4].attempts[0].criteria[0].finding.testimony = true;

    let flags = [
        Flag::StaleFail { scenario: id("probe"), by: "Bo".into() },
        Flag::Overturned { scenario: id("decision"), by: "Ada".into() },
    ];
    assert_opens_with(&report, &flags);
    insta::assert_snapshot!("statement", judge(&report, conditions()).statement.unwrap());
}

#[test]
fn the_statement_counts_earlier_runs_and_stays_short() {
    let report = live_report();
    let failed = |week| EarlierRun {
        run: RunId::random(),
        dated: Some(report.started - DAY * 7 * week),
        verdict: Some(Verdict::Fail),
        ..report.as_earlier()
    };
    let ruling = super::judge(&[run(&report)], &(1..=100).map(failed).collect::<Vec<_>>(), conditions());
    let statement = ruling.statement.unwrap();
    assert!(
        statement.contains("100 earlier runs failed") && statement.split(' ').count() < 150,
        "{statement}"
    );
    assert_eq!(ruling.flags.len(), 100);
}

#[test]
fn the_latest_run_of_each_scenario_counts_in_whatever_order_they_are_given() {
    let mut first = live_report();
    first.results.scenarios[3].verdict = ScenarioVerdict::Fail;
    first.reviews[3].review.verdict = Verdict::Fail;
    let mut again = drive_again(&first);
    let run_in_b = |it: &Run| Run::new("b".to_owned(), it.report.clone(), None);
    for runs in [[run(&first), drive_again(&first)], [drive_again(&first), run(&first)]] {
        let ruling = super::judge(&runs, &[], conditions());
        assert_eq!(ruling.flags, [Flag::In("a".into(), Flag::Superseded(id("drive"), "failed").into())]);
        assert!(ruling.statement.unwrap().contains(Digest::of("later").as_str()));
    }
    again.report.reviews.clear();
    let unreviewed = Reason::In("b".into(), Reason::NotReviewed(id("drive")).into());
    assert_eq!(
        super::judge(&[run(&live_report()), run_in_b(&again)], &[], conditions()).reasons,
        [unreviewed]
    );
    // A scenario that was skipped is no later run of it.
    again.report.results.scenarios[0].verdict = ScenarioVerdict::NotRun;
    assert_eq!(super::judge(&[run(&live_report()), again], &[], conditions()).reasons, []);
}

#[test]
fn a_leak_outlasts_any_review_and_later_run_but_an_unsent_event_does_not() {
    let report = live_report();
    let mut leaked = run(&report);
    leaked.report.results.scenarios[3].has_leak = true;
    let ruling = super::judge(&[leaked, drive_again(&report)], &[], conditions());
    assert_eq!(ruling.reasons, [Reason::In("a".into(), Reason::Leak(id("drive")).into())]);
    assert_eq!(ruling.statement, None);

    let mut unsent = run(&report);
    unsent.report.results.scenarios[3].attempts[0].lack = Some(Lack::NotSent);
    let ruling = super::judge(std::slice::from_ref(&unsent), &[], conditions());
    assert_eq!(
        ruling.reasons,
        [Reason::Lacks { scenario: id("drive"), lack: Lack::NotSent, command: "run".to_owned() }]
    );
    assert_eq!(super::judge(&[unsent, drive_again(&report)], &[], conditions()).reasons, []);
}

#[test]
fn a_copy_of_the_run_cannot_hide_its_failing_review() {
    let (mut contested, mut copy) = (live_report(), live_report());
    review_probe(&mut contested, "Bo", Verdict::Fail);
    copy.journal.lines += 1;
    let failed = Reason::Failed { scenario: id("probe"), by: "Bo".into() };
    let ruling = super::judge(&[run(&contested), run(&copy)], &[], conditions());
    assert_eq!(ruling.reasons, [Reason::In("a".into(), failed.into())]);
}

#[test]
fn another_run_shuts_the_gate_if_it_is_later_and_failed_and_is_named_if_it_is_earlier() {
    let report = live_report();
    let passed = EarlierRun { run: RunId::random(), ..report.as_earlier() };
    let undecided = EarlierRun { verdict: Some(Verdict::Inconclusive), ..passed.clone() };
    let ruling = |other: &EarlierRun, days| {
        super::judge(
            &[run(&report)],
            // The computer's clock was a year slow in the other run.
            &[EarlierRun {
                started: report.started - DAY * 365,
                dated: Some(report.started + DAY * days),
                ..other.clone()
            }],
            conditions(),
        )
    };
    for (other, shuts, words) in [
        (EarlierRun { leaked: true, ..passed.clone() }, true, "leaked to the canary"),
        (EarlierRun { verdict: Some(Verdict::Fail), ..passed.clone() }, true, "1 earlier run failed"),
        (EarlierRun { failed_by_reviewer: true, ..passed.clone() }, true, "was failed by a reviewer"),
        (EarlierRun { verdict: None, ..passed.clone() }, false, "never finished"),
        (undecided.clone(), false, "ended undecided"),
    ] {
        assert_eq!(ruling(&other, 1).statement.is_none(), shuts, "{words}");
        let statement = ruling(&other, -1).statement.unwrap();
        assert!(statement.contains(words) && statement.contains(&other.run.to_string()), "{statement}");
        assert_eq!(statement.lines().next().unwrap().contains("leaked"), other.leaked);
    }
    assert_eq!(ruling(&passed, -1).flags, []);
    assert_eq!(ruling(&EarlierRun { passed_by_reviewer: true, ..undecided }, -1).flags, []);
    let copy_that_knows_more = EarlierRun { leaked: true, ..report.as_earlier() };
    assert_eq!(ruling(&copy_that_knows_more, 0).statement, None);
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
