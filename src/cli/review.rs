//! The `review` command.

use super::{Exit, Global};

/// Add a reviewer's decision to a report
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`review` is not built yet")
}
