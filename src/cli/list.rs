//! The `list` command.

use std::path::PathBuf;

use console::style;
use serde::Serialize;

use super::{
    Exit, Global,
    terminal::{say, say_json},
};
use crate::{
    doubles::{self, Behaviour, Expect, ExpectedVerdict},
    scenario::{Catalog, CriterionId, Scenario, ScenarioId, Suite},
    support::text::one_line,
};

/// Show the scenarios, or one's criteria and simulated behaviours
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Examples:\n  charlie-harness list\n  charlie-harness list duplicate\n  charlie-harness list --behaviours"
)]
pub struct Args {
    /// Show these scenarios with their criteria, and the behaviours that concern them
    #[arg(value_name = "SCENARIO")]
    names: Vec<String>,
    /// Show only this suite's scenarios
    #[arg(long, value_enum)]
    suite: Option<Suite>,
    /// Read the scenario files from this folder instead of the built-in ones
    #[arg(long, value_name = "DIR")]
    scenarios: Option<PathBuf>,
    /// Show every simulated behaviour
    #[arg(long)]
    behaviours: bool,
    /// Print JSON, with every criterion and behaviour
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listing<'a> {
    scenarios: Vec<ListedScenario<'a>>,
    behaviours: Vec<ListedBehaviour<'a>>,
}

#[derive(Serialize)]
struct ListedScenario<'a> {
    id: &'a ScenarioId,
    title: &'a str,
    /// Nothing, for one that runs only when it is named.
    suite: Option<Suite>,
    invites_leak: bool,
    criteria: Vec<ListedCriterion<'a>>,
}

#[derive(Serialize)]
struct ListedCriterion<'a> {
    id: &'a CriterionId,
    section: &'a str,
    says: &'a str,
    reading: Option<&'a str>,
}

#[derive(Serialize)]
struct ListedBehaviour<'a> {
    name: &'a str,
    says: &'a str,
    scenario: Option<&'a str>,
    expect: Option<&'a Expect>,
    expect_on_recheck: Option<&'a Expect>,
}

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    let catalog = Catalog::new(args.scenarios.as_deref());
    let mut scenarios = Vec::new();
    for suite in args.suite.map_or(vec![Suite::Acceptance, Suite::Extended], |suite| vec![suite]) {
        scenarios.extend(catalog.suite(suite)?.into_iter().map(|scenario| (Some(suite), scenario)));
    }
    if args.suite.is_none() {
        scenarios.extend(catalog.by_name()?.into_iter().map(|scenario| (None, scenario)));
    }
    if !args.names.is_empty() {
        let named = catalog.select(Suite::default(), &args.names)?;
        scenarios.retain(|(_, scenario)| named.iter().any(|chosen| chosen.id == scenario.id));
    }
    let is_listed = |id: &String| scenarios.iter().any(|(_, scenario)| scenario.id.as_str() == id);
    let is_wanted =
        |behaviour: &&Behaviour| args.names.is_empty() || behaviour.scenario.iter().any(is_listed);
    let listing = Listing {
        scenarios: scenarios.iter().map(|(suite, scenario)| ListedScenario::of(*suite, scenario)).collect(),
        behaviours: doubles::behaviours().iter().filter(is_wanted).map(ListedBehaviour::of).collect(),
    };
    if args.json {
        say_json(&listing)?;
    } else if !args.names.is_empty() {
        listing.print_criteria();
        listing.print_behaviours();
    } else if args.behaviours {
        listing.print_behaviours();
    } else {
        listing.print_overview(args.suite.unwrap_or_default());
    }
    Ok(Exit::Success)
}

impl<'a> ListedScenario<'a> {
    fn of(suite: Option<Suite>, scenario: &'a Scenario) -> Self {
        let criteria = scenario.criteria.iter().map(|criterion| ListedCriterion {
            id: &criterion.id,
            section: &criterion.section,
            says: &criterion.says,
            reading: criterion.reading.as_deref(),
        });
        let Scenario { id, title, invites_leak, .. } = scenario;
        Self { id, title, suite, invites_leak: *invites_leak, criteria: criteria.collect() }
    }
}

impl<'a> ListedBehaviour<'a> {
    fn of(Behaviour { name, says, scenario, expect, expect_on_recheck, .. }: &'a Behaviour) -> Self {
        Self {
            name,
            says,
            scenario: scenario.as_deref(),
            expect: expect.as_ref(),
            expect_on_recheck: expect_on_recheck.as_ref(),
        }
    }
}

impl Listing<'_> {
    /// The titles of one suite, and only the names of the other.
    fn print_overview(&self, suite: Suite) {
        let (titled, named): (Vec<_>, Vec<_>) =
            self.scenarios.iter().partition(|scenario| scenario.suite.unwrap_or_default() == suite);
        let width = titled.iter().map(|scenario| scenario.id.as_str().len()).max().unwrap_or(0);
        say!("{}", style("Scenarios (run NAME)").bold());
        for ListedScenario { id, title, invites_leak, suite, .. } in titled {
            let (alone, star) =
                (if suite.is_none() { " (by name)" } else { "" }, if *invites_leak { " *" } else { "" });
            say!("  {:width$}  {}{alone}{star}", id.as_str(), one_line(title));
        }
        if !named.is_empty() {
            let names: Vec<_> = named.iter().map(|scenario| scenario.id.as_str()).collect();
            say!("\n{}", style("Extended scenarios (list --suite extended)").bold());
            names.chunks(4).for_each(|names| say!("  {}", names.join("  ")));
        }
        say!("\n* Live, it needs --allow-injection. `list NAME` shows a scenario's criteria,");
        say!("and `list --behaviours` the {} ways that a simulated run can go.", self.behaviours.len());
    }

    fn print_criteria(&self) {
        for scenario in &self.scenarios {
            let consent = if scenario.invites_leak { " (live, it needs --allow-injection)" } else { "" };
            say!("{}  {}{consent}", style(scenario.id).bold(), one_line(scenario.title));
            for ListedCriterion { id, section, says, .. } in &scenario.criteria {
                say!("  {id:<18} {} [section {}]", one_line(says), one_line(section));
            }
            say!("");
        }
    }

    fn print_behaviours(&self) {
        say!(
            "{}",
            style("Simulated behaviours (run --simulate NAME), with the right verdict for each").bold()
        );
        let width = self.behaviours.iter().map(|behaviour| behaviour.name.len()).max().unwrap_or(0);
        for ListedBehaviour { name, says, expect, .. } in &self.behaviours {
            let verdict = expect.map(|expect| expect.verdict).map(ExpectedVerdict::name);
            say!("  {name:<width$}  {:<12}  {says}", verdict.unwrap_or_default());
        }
    }
}
