//! `junit.xml`: a suite for each scenario and a case for each criterion. Only a pass shows green.

use quick_junit::{NonSuccessKind, Property, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::view::{Criterion, Scenario, View};
use crate::{grade::Standing, support::text};

pub fn render(view: &View) -> Result<String, SerializeError> {
    let caveat = view.caveat.map(|caveat| format!(". {caveat}")).unwrap_or_default();
    let mut report = Report::new(format!("charlie-harness ({}){caveat}", view.mode));
    report.add_test_suites(view.scenarios.iter().map(|scenario| suite(view, scenario)));
    to_xml(&report)
}

/// Jenkins' `junit-10.xsd` allows no `skipped` on the root element, which is where the first one stands.
pub fn to_xml(report: &Report) -> Result<String, SerializeError> {
    Ok(report.to_string()?.replacen(&format!(r#" skipped="{}""#, report.skipped), "", 1))
}

fn suite(view: &View, scenario: &Scenario) -> TestSuite {
    let name = format!("{} ({})", scenario.id, view.mode);
    let property = |name: &str, value: &str| Property::new(name, text::one_line(value));
    // The schema has no place for properties in a case.
    let on_testimony = scenario.criteria.iter().filter(|criterion| criterion.testimony);
    let reviewed = view.reviewed_verdict.map_or("none".to_owned(), |verdict| verdict.to_string());

    let mut suite = TestSuite::new(&name);
    suite
        .add_property(property("verdict", &view.verdict.to_string()))
        .add_property(property("reviewed_verdict", &reviewed))
        .add_property(property("mode", &view.mode.to_string()))
        .add_properties(view.caveat.map(|caveat| property("caveat", caveat)))
        .add_property(property("standard", &view.standard.to_string()))
        .add_property(property("title", scenario.title))
        .add_property(property("state", &scenario.state.to_string()))
        .add_properties(scenario.tally.iter().map(|tally| property("attempts", tally)))
        .add_properties(on_testimony.map(|criterion| property("testimony", criterion.id.as_str())))
        .add_properties(scenario.unrecognised.iter().map(|mail| property("unread", &mail.to_string())))
        .add_test_cases(scenario.criteria.iter().map(|criterion| case(&name, criterion)));
    let blind_spots = view.blind_spots.iter().map(|spot| format!("Blind spot: {spot}"));
    let excerpts = (scenario.excerpts.iter()).map(|excerpt| {
        format!("{}, from {} (untrusted text): {}", excerpt.evidence, excerpt.author, excerpt.text)
    });
    let next = format!(
        "Next: {} In the report's folder: charlie-harness {}",
        view.next.advice,
        view.next.commands.join("; charlie-harness ")
    );
    suite
        .set_system_out(lines(excerpts.chain([next]).chain(view.notices.iter().cloned()).chain(blind_spots)));
    suite
}

fn case(suite: &str, criterion: &Criterion) -> TestCase {
    let (mut status, kind) = match criterion.verdict {
        Standing::Pass => (TestCaseStatus::success(), "pass"),
        Standing::Fail => (TestCaseStatus::non_success(NonSuccessKind::Failure), "fail"),
        Standing::NotRun => (TestCaseStatus::non_success(NonSuccessKind::Error), "not-run"),
        _ => (TestCaseStatus::non_success(NonSuccessKind::Error), "inconclusive"),
    };
    status.set_type(kind).set_message(text::one_line(criterion.reason));
    let cited = criterion.evidence.iter().chain(&criterion.watch);
    let evidence =
        Some(text::list(cited)).filter(|ids| !ids.is_empty()).map(|ids| format!("Evidence: {ids}."));
    let mut case = TestCase::new(criterion.id.as_str(), status);
    case.set_classname(suite).set_system_out(lines(
        [format!("Required: {}", criterion.says), format!("Found: {}", criterion.reason)]
            .into_iter()
            .chain(evidence)
            .chain(criterion.testimony.then(|| "This rests on testimony.".to_owned())),
    ));
    case
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| text::one_line(&line)).collect::<Vec<_>>().join("\n")
}
