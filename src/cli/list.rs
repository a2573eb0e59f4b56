//! The `list` command.

use super::{Exit, Global};

/// Show the scenarios, their criteria and the simulated behaviours
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`list` is not built yet")
}
