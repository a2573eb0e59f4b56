//! The `status` command.

use super::{Exit, Global};

/// Show the proven state of one event
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`status` is not built yet")
}
