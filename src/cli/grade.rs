//! The `grade` command.

use super::{Exit, Global};

/// Check a report folder and derive its verdicts again
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`grade` is not built yet")
}
