//! The `briefing` command.

use super::{Exit, Global};

/// Print the text that teaches Charlie the protocol
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`briefing` is not built yet")
}
