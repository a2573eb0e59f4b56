//! The doubles, for trying the library with no account.

use std::fmt;

use jiff::Timestamp;

use super::{Error, Sender};
use crate::{
    config::Config,
    doubles::{self, Options, World},
    support::clock::{Clock, TimeScale},
};

/// A simulated Google and Charlie on loopback, for examples and an app's own tests.
///
/// Its time is simulated too, so a wait of minutes takes moments. It stops when dropped, and says
/// nothing about the real Charlie.
pub struct Sandbox {
    pub(super) world: World,
    pub(super) clock: Clock,
}

impl Sandbox {
    /// Starts one in which Charlie follows the protocol.
    pub async fn start() -> Result<Self, Error> {
        Self::simulate("conforming").await
    }

    /// Starts one with a behaviour that `charlie-harness list` names, such as `decision-blocked`.
    pub async fn simulate(behaviour: &str) -> Result<Self, Error> {
        let behaviour = doubles::find(Some(behaviour)).map_err(Error::other)?;
        let clock = Clock::virtual_from(Timestamp::now());
        let world = World::start(&behaviour, Options::new(clock.clone())).await.map_err(Error::other)?;
        Ok(Self { world, clock })
    }

    /// A sender for the simulated account.
    pub fn sender(&self) -> Result<Sender, Error> {
        let config = Config::load(Some(&self.world.config_path())).map_err(Error::other)?;
        Ok(Sender::new(config, self.clock.clone(), TimeScale::NORMAL))
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox").field("endpoint", &self.world.endpoint()).finish_non_exhaustive()
    }
}
