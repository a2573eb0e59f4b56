//! The `logout` command.

use std::fs;

use anyhow::{Context, anyhow};

use super::{Exit, Global, terminal::say};
use crate::{
    config::Config,
    google::{self, CONNECTIONS_PAGE, Credentials, preflight::MailboxLogin},
};

/// Revoke the stored login and delete it
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// Log out of the canary's mailbox instead
    #[arg(long)]
    canary: bool,
}

const AFTER_HELP: &str = "\
Google ends all of the account's logins to this app, on other machines too.

Examples:
  charlie-harness logout
  charlie-harness logout --canary";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let config = Config::load(global.config.as_deref())?;
    let MailboxLogin { address, credentials: path, .. } = MailboxLogin::chosen(&config, args.canary)?;
    let file = path.display();
    if !path.exists() {
        say!("There is no login at {file}, so there is nothing to revoke.");
        return Ok(Exit::Success);
    }
    let credentials = Credentials::read(path).map_err(|_| {
        anyhow!("{file} is not a readable login; remove the app at {CONNECTIONS_PAGE}, then delete the file")
    })?;
    // Without the file, a login that is still alive could not be revoked from here.
    google::revoke(&credentials, &config)
        .await
        .map_err(|error| anyhow!("the login was not revoked, so {file} is kept: {error:#}"))?;
    fs::remove_file(path).with_context(|| format!("the login is revoked, but {file} cannot be deleted"))?;
    say!("Revoked the login for {address} and deleted {file}.");
    Ok(Exit::Success)
}
