//! A run against the doubles.

use std::{path::Path, sync::Arc};

use futures_util::future::LocalBoxFuture;

use super::{Connection, FinishedRun, Observer, Plan, Replay, RunStore};
use crate::{
    config::Config,
    doubles::{Behaviour, Options, World},
    evidence::Record,
    google::{Google, preflight},
    support::clock::{Clock, TimeScale},
};

/// The doubles, and a set-up that has passed the same checks as a live one.
pub struct Simulation {
    pub world: Arc<World>,
    config: Config,
    account: Google,
    canary: Option<Google>,
    clock: Clock,
    store: RunStore,
}

impl Simulation {
    pub async fn start(behaviour: &Behaviour, options: Options) -> anyhow::Result<Self> {
        let (clock, scale) = (options.clock.clone(), options.scale);
        Self::in_world(Arc::new(World::start(behaviour, options).await?), clock, scale).await
    }

    /// `clock` and `scale` are those that the world was started with.
    pub async fn in_world(world: Arc<World>, clock: Clock, scale: TimeScale) -> anyhow::Result<Self> {
        let (config, clock) = (Config::load(Some(&world.config_path()))?, clock.steadied());
        Ok(Self {
            account: preflight::account(&config, &clock, scale).await?,
            canary: preflight::canary(&config, &clock, scale).await?,
            store: RunStore::lock(&config)?,
            world,
            config,
            clock,
        })
    }

    /// Takes the user's `boilerplate`, so that it can be tried on a simulated Charlie.
    pub fn with_boilerplate(mut self, boilerplate: Vec<String>) -> Self {
        self.config.boilerplate = boilerplate;
        self
    }

    /// The doubles' `state_dir` ends with them, so the items of a run are copied to where `attest` looks.
    pub fn keep_items(&self, run: &FinishedRun) -> anyhow::Result<()> {
        match run.report.results.pending().is_empty() {
            true => Ok(()),
            false => self.store.copy_for_attest(&run.folder.sources().started),
        }
    }

    pub fn connection(&self) -> Connection<'_> {
        let Self { config, account, canary, clock, store, .. } = self;
        Connection { config, account, canary: canary.as_ref(), clock, store }
    }

    /// With a `replay`, Charlie does what that holds in place of the behaviour's answers.
    pub async fn run(
        &self,
        plan: &Plan,
        out: &Path,
        replay: Option<&mut Replay>,
        interrupt: impl Future<Output = ()>,
    ) -> anyhow::Result<FinishedRun> {
        let mut observer = WorldObserver { world: &self.world, plan, replay };
        let name = self.world.behaviour_name();
        let run = super::start(self.connection(), plan, Some(&name), out, &mut observer, interrupt).await?;
        if let Some(call) = self.world.stats().unmodelled.first() {
            anyhow::bail!(
                "the run called {call}, which the doubles do not model, so its report proves nothing"
            );
        }
        Ok(run)
    }
}

/// Tells the world what the run is about to do.
struct WorldObserver<'a> {
    world: &'a World,
    plan: &'a Plan,
    replay: Option<&'a mut Replay>,
}

impl Observer for WorldObserver<'_> {
    fn recorded(&mut self, record: &Record) {
        if let Record::Begun { attempt, .. } = record
            && let Some(scenario) =
                self.plan.scenarios.iter().find(|scenario| scenario.id == attempt.scenario)
        {
            self.world.begin(scenario);
        }
        if let Some(acts) = self.replay.as_mut().and_then(|replay| replay.answer(record)) {
            self.world.answer_next_with(acts);
        }
        if matches!(record, Record::Approved { .. }) {
            self.world.say_yes();
        }
    }

    fn ask_to_approve(&mut self) -> LocalBoxFuture<'static, bool> {
        Box::pin(std::future::ready(true))
    }

    fn quota(&self) -> Option<Record> {
        let stats = self.world.stats();
        Some(Record::Quota { units: stats.gmail_units, in_busiest_minute: stats.peak_units_per_minute })
    }
}
