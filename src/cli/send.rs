//! The `send` command.

use super::{Exit, Global};

/// Send one event to Charlie
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`send` is not built yet")
}
