//! The `history` command.

use super::{Exit, Global};

/// Show results and latencies across runs
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`history` is not built yet")
}
