//! The `login` command.

use super::{Exit, Global};

/// Sign in to Google and store the login
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`login` is not built yet")
}
