//! The `explain` command.

use super::{Exit, Global};

/// Show how one reply is read
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`explain` is not built yet")
}
