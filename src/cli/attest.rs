//! The `attest` command.

use super::{Exit, Global};

/// Add the operator's testimony to a report
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`attest` is not built yet")
}
