//! The `sandbox` command.

use super::{Exit, Global};

/// Serve the doubles on loopback and write a config for them
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`sandbox` is not built yet")
}
