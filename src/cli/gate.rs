//! The `gate` command.

use super::{Exit, Global};

/// Exit 0 only if a release may rely on a report
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`gate` is not built yet")
}
