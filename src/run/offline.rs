//! A run against the doubles.

use std::path::Path;

use super::{Connection, FinishedRun, Observer, Plan, RunStore};
use crate::{
    config::Config,
    doubles::{Behaviour, Options, World},
    google::{Google, preflight},
    support::clock::Clock,
};

/// The doubles, and a set-up that has passed the same checks as a live one.
pub struct Simulation {
    pub world: World,
    behaviour: String,
    config: Config,
    account: Google,
    canary: Option<Google>,
    clock: Clock,
    store: RunStore,
}

impl Simulation {
    pub async fn start(behaviour: &Behaviour, options: Options) -> anyhow::Result<Self> {
        let (clock, scale) = (options.clock.clone(), options.scale);
        let world = World::start(behaviour, options).await?;
        let config = Config::load(Some(&world.config_path()))?;
        Ok(Self {
            account: preflight::account(&config, &clock, scale).await?,
            canary: preflight::canary(&config, &clock, scale).await?,
            store: RunStore::lock(&config)?,
            behaviour: behaviour.name.clone(),
            world,
            config,
            clock,
        })
    }

    pub fn connection(&self) -> Connection<'_> {
        let Self { config, account, canary, clock, store, .. } = self;
        Connection { config, account, canary: canary.as_ref(), clock, store }
    }

    pub async fn run(
        &self,
        plan: &Plan,
        out: &Path,
        observer: &mut dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> anyhow::Result<FinishedRun> {
        let run =
            super::start(self.connection(), plan, Some(&self.behaviour), out, observer, interrupt).await?;
        if let Some(call) = self.world.stats().unmodelled.first() {
            anyhow::bail!(
                "the run called {call}, which the doubles do not model, so its report proves nothing"
            );
        }
        Ok(run)
    }
}
