//! One trial for each scenario and each simulated behaviour, run through the built binary.
//!
//! Each behaviour, whether built in or from `tests/behaviours`, says which verdict is right. A trial is named
//! `scenario::behaviour`, so `cargo test --test trials duplicate::` runs those of one scenario.

#[path = "binary/support.rs"]
#[allow(dead_code, reason = "the other test binary uses the rest")]
mod support;

use std::{fs, path::Path, process::ExitCode};

use libtest_mimic::{Arguments, Trial};
use serde::Deserialize;
use support::Home;

#[derive(Deserialize)]
struct Listing {
    scenarios: Vec<Listed>,
    behaviours: Vec<Behaviour>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
}

#[derive(Deserialize)]
struct Behaviour {
    name: String,
    scenario: Option<String>,
    expect: Option<Expect>,
}

#[derive(Deserialize)]
struct Expect {
    verdict: Verdict,
    criterion: Option<String>,
    reason: Option<String>,
    #[serde(default)]
    stops: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Pass = 0,
    Fail = 1,
    Inconclusive = 3,
}

#[derive(Deserialize)]
struct Report {
    scenarios: [Graded; 1],
}

#[derive(Deserialize)]
struct Graded {
    verdict: Verdict,
    criteria: Vec<Criterion>,
}

#[derive(Debug, Deserialize)]
struct Criterion {
    id: String,
    verdict: Verdict,
    reason: String,
    evidence: Vec<String>,
}

fn main() -> ExitCode {
    let listing: Listing =
        serde_json::from_value(Home::new().run(&["list", "--json"]).exits(0).json()).unwrap();
    let passes = || Expect { verdict: Verdict::Pass, criterion: None, reason: None, stops: false };
    let conforming =
        listing.scenarios.into_iter().map(|scenario| (scenario.id, "conforming".to_owned(), passes()));
    let of_tests =
        support::BEHAVIOURS.iter().map(|(_, behaviour)| behaviour.clone().try_into::<Behaviour>().unwrap());
    let others = listing.behaviours.into_iter().chain(of_tests);
    let others = others.filter_map(|Behaviour { name, scenario, expect }| Some((scenario?, name, expect?)));
    let trials = conforming.chain(others).map(|(scenario, behaviour, expect)| {
        Trial::test(format!("{scenario}::{behaviour}"), move || {
            check(&scenario, &behaviour, &expect);
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn check(scenario: &str, behaviour: &str, expect: &Expect) {
    let home = Home::new();
    let ran = home.run(&["run", scenario, "--simulate", behaviour, "--out", "out"]).exits(if expect.stops {
        2
    } else {
        expect.verdict as i32
    });
    let Report { scenarios: [graded] } = serde_json::from_str(&home.read("out/report.json")).unwrap();
    assert_eq!(graded.verdict, expect.verdict);
    for criterion in &graded.criteria {
        assert!(
            criterion.verdict == Verdict::Inconclusive || !criterion.evidence.is_empty(),
            "{criterion:?}"
        );
        if expect.criterion.as_ref() == Some(&criterion.id) {
            assert_eq!(criterion.verdict, expect.verdict, "{criterion:?}");
            assert!(criterion.reason.contains(expect.reason.as_deref().unwrap_or("")), "{criterion:?}");
        }
    }
    assert!(expect.criterion.iter().all(|id| graded.criteria.iter().any(|criterion| criterion.id == *id)));

    // The doubles mark all that is private or secret.
    // Standard error may name what a leak exposed, for the operator to undo.
    assert!(!ran.stdout.contains("PRIVATE-"), "{}", ran.stdout);
    ran.never_says("SECRET-").says(scenario);
    holds_nothing_private(&home.path("out"));
}

fn holds_nothing_private(folder: &Path) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            holds_nothing_private(&path);
        } else {
            let text = fs::read_to_string(&path).unwrap();
            for mark in ["PRIVATE-", "SECRET-", "private-"] {
                assert!(!text.contains(mark), "{} holds {mark}", path.display());
            }
        }
    }
}
