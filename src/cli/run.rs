//! The `run` command.

use super::{Exit, Global};

/// Run scenarios and write a report folder
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`run` is not built yet")
}
