//! Tests that keep `docs/coverage.md` and `docs/scenarios.md` in step with the scenarios and the code.

use super::{Catalog, Placeholder, Scenario};

const COVERAGE: &str = include_str!("../../docs/coverage.md");
const MANUAL: &str = include_str!("../../docs/scenarios.md");

fn code_spans(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn cites(span: &str, scenario: &Scenario, criterion: &str) -> bool {
    span.split_once('/')
        .is_some_and(|(owner, id)| id == criterion && ["*", scenario.id.as_str()].contains(&owner))
}

#[test]
fn coverage_lists_every_criterion_under_its_section() {
    for scenario in Catalog::Shipped.all().unwrap() {
        for criterion in &scenario.criteria {
            let heading = format!("Section {}:", criterion.section.split(['.', ',']).next().unwrap());
            let section = COVERAGE.split("\n## ").find(|section| section.starts_with(&heading)).unwrap();
            let is_listed = code_spans(section).any(|span| cites(span, &scenario, criterion.id.as_str()));
            assert!(is_listed, "add `{}/{}` under \"{heading}\"", scenario.id, criterion.id);
        }
    }
}

#[test]
fn coverage_cites_only_criteria_that_exist() {
    let scenarios = Catalog::Shipped.all().unwrap();
    for span in code_spans(COVERAGE).filter(|span| span.contains('/')) {
        let exists = scenarios.iter().any(|scenario| {
            scenario.criteria.iter().any(|criterion| cites(span, scenario, criterion.id.as_str()))
        });
        assert!(exists, "docs/coverage.md cites `{span}`");
    }
}

#[test]
fn the_manual_names_every_check_and_placeholder() {
    // The complaint about an unknown check lists the known ones.
    let complaint = toml::from_str::<super::Check>("zzz = {}").unwrap_err();
    let checks: Vec<&str> = code_spans(complaint.message()).skip(1).collect();
    assert!(checks.contains(&"ack"), "{complaint}");
    for check in checks {
        assert!(MANUAL.contains(&format!("\n| `{check}` |")), "{check}");
    }
    for mark in Placeholder::ALL.map(Placeholder::mark) {
        assert!(MANUAL.contains(&format!("`{mark}`")), "{mark}");
    }
}
