//! A run against the doubles.

use std::path::Path;

use super::{Link, Observer, Outcome, Plan, Vault};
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
    vault: Vault,
}

impl Simulation {
    pub async fn start(behaviour: &Behaviour, options: Options) -> anyhow::Result<Self> {
        let (clock, scale) = (options.clock.clone(), options.scale);
        let world = World::start(behaviour, options).await?;
        let config = Config::load(Some(&world.config_path()))?;
        Ok(Self {
            account: preflight::account(&config, &clock, scale).await?,
            canary: preflight::canary(&config, &clock, scale).await?,
            vault: Vault::lock(&config)?,
            behaviour: behaviour.name.clone(),
            world,
            config,
            clock,
        })
    }

    pub fn link(&self) -> Link<'_> {
        let Self { config, account, canary, clock, vault, .. } = self;
        Link { config, account, canary: canary.as_ref(), clock, vault }
    }

    pub async fn run(
        &self,
        plan: &Plan,
        out: &Path,
        observer: &mut dyn Observer,
        interrupt: impl Future<Output = ()>,
    ) -> anyhow::Result<Outcome> {
        super::start(self.link(), plan, Some(&self.behaviour), out, observer, interrupt).await
    }
}
