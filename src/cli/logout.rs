//! The `logout` command.

use super::{Exit, Global};

/// Revoke and delete the stored login
#[derive(Debug, clap::Args)]
pub struct Args {}

pub async fn run(_args: Args, _global: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("`logout` is not built yet")
}
