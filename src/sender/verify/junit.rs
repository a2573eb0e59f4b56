//! The results of `verify` as JUnit. Only a pass shows green.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::CaseResult;
use crate::{evidence::Verdict, report::junit, support::text};

const SUITE: &str = "verify";

pub fn to_xml(results: &[CaseResult]) -> Result<String, SerializeError> {
    let mut suite = TestSuite::new(SUITE);
    suite.add_test_cases(results.iter().map(case));
    let mut report = Report::new("charlie-harness verify (simulated)");
    report.add_test_suite(suite);
    junit::to_xml(&report)
}

fn case(result: &CaseResult) -> TestCase {
    let mut status = match result.verdict() {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::Fail => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Inconclusive => TestCaseStatus::non_success(NonSuccessKind::Error),
    };
    let reasons: Vec<_> = result.problems.iter().map(|problem| text::one_line(&problem.reason)).collect();
    status.set_type(result.verdict().to_string()).set_message(reasons.join(" "));
    let mut case = TestCase::new(format!("{}: {}", result.id, result.says), status);
    case.set_classname(SUITE).set_time(result.took).set_system_out(result.output.join("\n"));
    case
}
