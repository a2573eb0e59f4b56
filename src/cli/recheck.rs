//! The `recheck` command.

use super::{Exit, Global};

/// Look again after a run or a crash; sends nothing
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`recheck` is not built yet")
}
