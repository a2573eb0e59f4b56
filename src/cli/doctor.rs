//! The `doctor` command.

use super::{Exit, Global};

/// Check the set-up; sends and changes nothing
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`doctor` is not built yet")
}
