//! The `login` command.

use std::{
    fs,
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail};
use jiff::SignedDuration;

use super::{
    Exit, Global, flags,
    terminal::{can_ask, note, say},
};
use crate::{
    config::{self, Config},
    google::{
        Consent, Credentials, Google, OAuthClient, Scope,
        preflight::{self, MailboxLogin},
    },
    support::{
        clock::{Clock, TimeScale},
        text,
    },
};

/// Sign in to Google and store the login
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The Desktop app client from Google's console
    /// [default: client_secret*.json beside the config or here, else the client of the stored login]
    #[arg(value_name = "CLIENT.json")]
    client_file: Option<PathBuf>,
    /// The same, as a flag
    #[arg(long, value_name = "FILE", conflicts_with = "client_file")]
    client: Option<PathBuf>,
    /// Sign in to the canary's mailbox, to read its mail only
    #[arg(long)]
    canary: bool,
    /// Also ask to read your own Calendar's events, so that a run can watch for invitations
    #[arg(long, conflicts_with = "canary")]
    calendar: bool,
    /// Print the link without opening a browser
    #[arg(long)]
    no_browser: bool,
    /// How long to wait for you in the browser
    #[arg(long, value_name = "DURATION", default_value = "5m", value_parser = positive_duration)]
    timeout: SignedDuration,
}

const AFTER_HELP: &str = "\
It asks for gmail.send, gmail.readonly and drive.readonly, and with --calendar for
calendar.events.owned.readonly.

Examples:
  charlie-harness login ~/Downloads/client_secret_123.json   The first time
  charlie-harness login                                      When the login has expired
  charlie-harness login --calendar                           To have Calendar watched too
  charlie-harness login --canary                             For a second mailbox";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let config = Config::load(global.config.as_deref())?;
    let mailbox = MailboxLogin::chosen(&config, args.canary)?;
    let stored = async {
        let credentials = sign_in(&args, mailbox, &config).await?;
        check_account(&credentials, mailbox, &config, global.scale()).await?;
        credentials.store(mailbox.credentials)
    };
    stored.await.map_err(|error| mailbox.blame(error))?;
    say!("Stored the login for {} in {}.", mailbox.address, mailbox.credentials.display());
    say!("Next: {}", global.command_line("doctor"));
    Ok(Exit::Success)
}

async fn sign_in(args: &Args, mailbox: MailboxLogin<'_>, config: &Config) -> anyhow::Result<Credentials> {
    let client = match args.client_file.as_ref().or(args.client.as_ref()) {
        Some(path) => OAuthClient::read(&config::expand_home(path)?)?,
        None => find_client(mailbox, config)?,
    };
    let scopes: Vec<_> =
        mailbox.scopes().iter().copied().chain(args.calendar.then_some(Scope::CalendarRead)).collect();
    let consent = Consent::begin(client, mailbox.address, &scopes, config).await?;
    say!("Open this link, sign in as {} and tick every box:\n\n{}\n", mailbox.address, consent.url);
    let at_a_terminal = can_ask() && io::stdout().is_terminal();
    if at_a_terminal && !args.no_browser && open::that_detached(consent.url.as_str()).is_err() {
        note!("No browser could be opened; copy the link into one on this machine.");
    }
    let code =
        tokio::time::timeout(args.timeout.unsigned_abs(), consent.answer()).await.map_err(|_| {
            anyhow!(
                "timed out after {} with no answer from the browser; run `charlie-harness login` again, \
             and open the link on this machine",
                text::duration(args.timeout)
            )
        })??;
    // A login that falls short is dropped, not revoked: Google would revoke the stored one with it.
    let (credentials, grant) = consent.exchange(code).await?;
    preflight::none_missing(&grant.lacks(&scopes))?;
    Ok(credentials)
}

async fn check_account(
    credentials: &Credentials,
    mailbox: MailboxLogin<'_>,
    config: &Config,
    scale: TimeScale,
) -> anyhow::Result<()> {
    let google =
        Google::with_login(credentials.clone(), config).await?.on_clock(&Clock::Real, scale.hurried());
    match google.retry(async || google.profile().await).await {
        Ok(profile) => mailbox.check_address(&profile.address),
        Err(error) if Credentials::read(mailbox.credentials).is_ok() => {
            Err(error).context("cannot check whose login this is, so the stored one is kept")
        }
        // There is no login to lose, and every command checks the account before it acts.
        Err(error) => {
            note!("warning: cannot check whose login this is: {error}");
            Ok(())
        }
    }
}

fn find_client(mailbox: MailboxLogin<'_>, config: &Config) -> anyhow::Result<OAuthClient> {
    for folder in config.path.parent().into_iter().chain([Path::new(".")]) {
        match client_files(folder).as_slice() {
            [] => {}
            [only] => return OAuthClient::read(only),
            several => bail!(
                "there are several OAuth clients: {}; name one, as in `charlie-harness login CLIENT.json`",
                text::list(several.iter().map(|path| path.display()))
            ),
        }
    }
    let stored =
        [mailbox.credentials, &config.credentials].into_iter().find_map(|path| OAuthClient::read(path).ok());
    stored.context(
        "there is no client_secret*.json here or beside the config; in Google's console, create an OAuth client \
         of the type Desktop app, download its JSON, and run `charlie-harness login CLIENT.json`",
    )
}

fn client_files(folder: &Path) -> Vec<PathBuf> {
    let is_client = |name: &str| name.starts_with("client_secret") && name.ends_with(".json");
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter(|entry| is_client(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    files.sort();
    files
}

fn positive_duration(text: &str) -> Result<SignedDuration, &'static str> {
    let duration = SignedDuration::try_from(flags::duration(text)?).ok();
    duration.filter(SignedDuration::is_positive).ok_or("expected a duration above zero, such as 90s or 5m")
}
