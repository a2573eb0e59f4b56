//! The `completions` command.

use super::{Exit, Global};

/// Print a shell completion script
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`completions` is not built yet")
}
