//! The `init` command.

use super::{Exit, Global};

/// Write a config file
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`init` is not built yet")
}
