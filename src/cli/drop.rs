//! The `drop` command.

use super::{Exit, Global};

/// Put a file in the Drive mirror and show its proven state
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`drop` is not built yet")
}
