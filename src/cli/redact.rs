//! The `redact` command.

use super::{Exit, Global};

/// Black out text in a report folder
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`redact` is not built yet")
}
