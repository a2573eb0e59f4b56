//! What `run --simulate` names: a behaviour, or a report folder to replay.

use std::path::Path;

use anyhow::Context;

use crate::{
    doubles::{self, Behaviour, World},
    evidence::Ending,
    report::{Report, folder::Folder},
    run::{FinishedRun, Replay},
    scenario::{Catalog, Scenario},
};

pub struct Script {
    pub behaviour: Behaviour,
    recorded: Option<(Folder, Replay)>,
}

impl Script {
    pub fn load(choice: Option<&str>, catalog: Catalog) -> anyhow::Result<Self> {
        let choice = choice.unwrap_or(Behaviour::CONFORMING);
        if !Path::new(choice).is_dir() || doubles::find(choice).is_ok() {
            return Ok(Self { behaviour: doubles::load_for_a_run(choice, catalog)?, recorded: None });
        }
        let folder = Folder::open(Path::new(choice))?;
        let started = &folder.sources().started;
        let says = format!("Charlie says again what it said in that {} run.", started.mode);
        let behaviour = Behaviour::prompted(format!("replay of run {}", started.run), says)?;
        let replay = Replay::of(folder.sources());
        Ok(Self { behaviour, recorded: Some((folder, replay)) })
    }

    pub fn rounds(&self) -> u32 {
        self.recorded.as_ref().map_or(1, |(folder, _)| folder.sources().started.rounds)
    }

    pub fn replay(&mut self) -> Option<&mut Replay> {
        self.recorded.as_mut().map(|(_, replay)| replay)
    }

    /// The replayed run's own scenario files: those that are named, if it has them all, or all that it performed.
    pub fn recorded_scenarios(&self, names: &[String]) -> Option<Vec<Scenario>> {
        let (folder, replay) = self.recorded.as_ref()?;
        let mut scenarios = folder.sources().scenarios.clone();
        let is_known = |name: &String| scenarios.iter().any(|scenario| scenario.id.as_str() == name);
        let has_all = names.iter().all(is_known);
        scenarios.retain(|scenario| {
            if names.is_empty() { replay.holds(scenario) } else { names.contains(&scenario.id.to_string()) }
        });
        has_all.then_some(scenarios)
    }

    /// Gives the scenarios back, unless a replay has nothing for one of them.
    pub fn check_holds(&self, scenarios: Vec<Scenario>) -> anyhow::Result<Vec<Scenario>> {
        self.recorded.iter().try_for_each(|(_, replay)| replay.check_holds(&scenarios))?;
        Ok(scenarios)
    }

    pub fn check_fired(&self, world: &World, run: &FinishedRun) -> anyhow::Result<()> {
        if self.recorded.is_some() || run.ending == Ending::Interrupted {
            return Ok(());
        }
        world.check_fired().with_context(|| format!("disregard {}", run.folder.path().display()))
    }

    /// Where the verdicts differ from the replayed run's, or from the behaviour's `expect`.
    pub fn surprises(&self, report: &Report) -> Vec<String> {
        let mut surprises = Vec::new();
        for result in &report.results.scenarios {
            let (id, verdict) = (&result.id, result.verdict);
            let mut recorded =
                self.recorded.iter().flat_map(|(folder, _)| &folder.report().results.scenarios);
            if let Some(old) = recorded.find(|old| old.id == *id && old.verdict != verdict) {
                surprises.push(format!(
                    "note: `{id}` is {verdict} here, and was {} in the replayed run. A replay has your \
                     current `boilerplate`, and none of that run's testimony, sync or trouble with Google.",
                    old.verdict
                ));
            }
            let is_its_own =
                |part: &&Behaviour| part.scenario.as_deref().is_none_or(|own| own == id.as_str());
            let Some(expect) = self.behaviour.all().find(is_its_own).and_then(|part| part.expect.as_ref())
            else {
                continue;
            };
            let (what, found) = match &expect.criterion {
                None => (id.to_string(), Some(verdict.to_string())),
                Some(criterion) => {
                    let found = result.criteria.iter().find(|result| result.id.as_str() == criterion);
                    (format!("{id}/{criterion}"), found.map(|result| result.finding.verdict.to_string()))
                }
            };
            let expected = expect.verdict.name();
            if self.behaviour.name != Behaviour::CONFORMING && found.as_deref() != Some(expected) {
                let found = found.unwrap_or("no criterion".into());
                surprises.push(format!("warning: the behaviour expects {expected}, but `{what}` is {found}"));
            }
        }
        surprises
    }
}
