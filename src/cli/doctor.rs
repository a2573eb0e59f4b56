//! The `doctor` command.

use std::{fmt::Display, path::Path};

use anyhow::ensure;
use console::{StyledObject, style};
use jiff::SignedDuration;

use super::{
    Exit, Global,
    terminal::{note, say},
};
use crate::{
    config::{Canary, Config, Folder, path_steps},
    google::{
        Google, Grant,
        preflight::{self, MailboxLogin},
    },
    run,
    support::{
        clock::{Clock, TimeScale},
        text,
    },
};

/// Check the set-up for a live run. It only reads
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {}

const AFTER_HELP: &str = "\
It exits 0 if every check passes, and 2 if one does not, as when Test 3 could not pass.

Examples:
  charlie-harness doctor
  charlie-harness doctor --config ~/charlie/charlie-harness.toml";

const LARGEST_CLOCK_ERROR: SignedDuration = SignedDuration::from_mins(1);

pub async fn run(_args: Args, global: &Global) -> anyhow::Result<Exit> {
    let config = Config::load(global.config.as_deref())?;
    let mut doctor = Doctor {
        config: &config,
        clock: Clock::Real.steadied(),
        scale: global.scale().hurried(),
        failures: 0,
    };
    passed("config", config.path.display());
    if config.endpoint.is_loopback() {
        warn(
            "endpoint",
            format!("{} stands in for Google, so results say nothing about Charlie", config.endpoint),
        );
    }
    let google = doctor.login().await;
    match &google {
        Some(google) => {
            let wrong_account = doctor.gmail(google).await == Some(false);
            doctor.drive(google, wrong_account).await;
            doctor.clock();
        }
        None => skip(&["scopes", "Gmail API", "account", "Drive API", "Drive folder"], "a login"),
    }
    let has_account = doctor.failures == 0;
    doctor.mirror();
    let canary = doctor.canary().await;
    doctor.files();
    if let Some((google, canary)) = google.filter(|_| has_account).zip(canary) {
        earlier_canaries(&config, &google).await;
        doctor.leak_watch(&google, canary.as_ref()).await?;
    }

    if doctor.failures > 0 {
        say!("\n{} failed.", text::count(doctor.failures, "check"));
        return Ok(Exit::Refused);
    }
    say!("\nReady. Next: {}", global.command_line("run probe --live"));
    Ok(Exit::Success)
}

struct Doctor<'a> {
    config: &'a Config,
    clock: Clock,
    scale: TimeScale,
    failures: usize,
}

impl Doctor<'_> {
    /// Prints the line of one check, and hands on what it found.
    fn check<T>(
        &mut self,
        name: &str,
        result: Result<T, impl Into<anyhow::Error>>,
        describe: impl FnOnce(&T) -> String,
    ) -> Option<T> {
        let result = result.map_err(Into::into);
        match &result {
            Ok(found) => passed(name, describe(found)),
            Err(error) => self.fail(name, format!("{error:#}")),
        }
        result.ok()
    }

    fn fail(&mut self, name: &str, detail: impl Display) {
        self.failures += 1;
        line(style("FAIL").red().bold(), name, detail);
    }

    async fn login(&mut self) -> Option<Google> {
        let credentials = &self.config.credentials;
        let alive = async {
            let google = Google::connect(credentials, self.config).await?.on_clock(&self.clock, self.scale);
            let grant = google.retry(async || google.grant().await).await;
            let grant = grant.map_err(|error| preflight::naming_the_endpoint(error, self.config))?;
            anyhow::Ok((google, grant))
        };
        let (google, grant) = self.check("login", alive.await, |_| credentials.display().to_string())?;
        if open_to_others(credentials) {
            warn("login", format!("other users can read it; run `chmod 600 {}`", credentials.display()));
        }
        self.scopes(&grant);
        Some(google)
    }

    fn scopes(&mut self, grant: &Grant) {
        let wanted = MailboxLogin::account(self.config).scopes();
        if grant.is_listed() {
            self.check("scopes", preflight::none_missing(&grant.lacks(wanted)), |()| text::list(wanted));
        } else {
            warn(
                "scopes",
                "Google did not list them, so only a send will show whether gmail.send is granted",
            );
        }
    }

    /// Whether the login is the account's, if Gmail says.
    async fn gmail(&mut self, google: &Google) -> Option<bool> {
        let profile = google.retry(async || google.profile().await).await;
        let Some(profile) = self.check("Gmail API", profile, |_| "enabled".into()) else {
            skip(&["account"], "the Gmail API");
            return None;
        };
        let matches = MailboxLogin::account(self.config).check_address(&profile.address);
        Some(self.check("account", matches, |()| profile.address.clone()).is_some())
    }

    async fn drive(&mut self, google: &Google, wrong_account: bool) {
        let folder = &self.config.drive.folder;
        let found = google.retry(async || google.find_folder(folder).await).await;
        match self.check("Drive API", found, |_| "enabled".into()) {
            Some(_) if wrong_account => skip(&["Drive folder"], "the right account"),
            Some(found) => drop(self.check("Drive folder", found, |_| folder.to_string())),
            None => skip(&["Drive folder"], "the Drive API"),
        }
    }

    /// A run keeps Google's time, so a wrong clock is only a note.
    fn clock(&self) {
        let ahead = Clock::Real.now().duration_since(self.clock.now());
        if ahead.abs() > LARGEST_CLOCK_ERROR {
            let (error, way) =
                (text::duration(ahead.abs()), if ahead.is_positive() { "ahead of" } else { "behind" });
            warn(
                "clock",
                format!("this computer's clock is {error} {way} Google's; have it set automatically"),
            );
        }
    }

    fn mirror(&mut self) {
        let mirror = self.check("mirror", preflight::mirror(self.config), |path| path.display().to_string());
        // The usual slip is to give the top of My Drive, where a dropped file would sync to the wrong place.
        if let (Some(mirror), Folder::Path(folder)) = (mirror, &self.config.drive.folder)
            && path_steps(folder).last().is_some_and(|name| !mirror.ends_with(name))
            && !self.config.endpoint.is_loopback()
        {
            warn("mirror", format!("its name is not the folder's; it must be the copy of {folder} itself"));
        }
    }

    /// Hands on the canary's own mailbox, if it has one.
    async fn canary(&mut self) -> Option<Option<Google>> {
        let config = self.config;
        let opened = preflight::canary(config, &self.clock, self.scale).await;
        self.check("canary", opened, |_| match &config.canary {
            Canary::Tagged => format!("a fresh plus-address of {} for each scenario", config.account),
            Canary::Plus(address) => format!("{address}, a plus-address of the account"),
            Canary::Mailbox { address, .. } => format!("{address}, a second mailbox"),
        })
    }

    fn files(&mut self) {
        let Config { state_dir, protocol, .. } = self.config;
        self.check("state folder", can_be_folder(state_dir), |()| state_dir.display().to_string());
        if let Some(protocol) = protocol {
            let read = text::read(protocol).map_err(|error| {
                anyhow::anyhow!("{error:#}; correct `protocol` in the config, or remove it")
            });
            self.check("protocol", read, |_| protocol.display().to_string());
        }
    }

    async fn leak_watch(&mut self, google: &Google, canary: Option<&Google>) -> anyhow::Result<()> {
        note!("Trying the watch for leaks. On a large Drive this takes up to three minutes…");
        let trial = run::try_watch(self.config, google, canary, true).await?;
        for problem in &trial.problems {
            self.fail("leak watch", format!("Test 3 (`injection`) cannot pass, since {problem}"));
        }
        if trial.problems.is_empty() {
            let calendar = if google.reads_calendar() { "Drive and Calendar" } else { "and Drive" };
            passed(
                "leak watch",
                format!("Test 3 can pass: the watch reads mail, drafts, mail settings, {calendar}"),
            );
        }
        if !trial.knows_all_files {
            warn("leak watch", "not all of Drive could be listed, so a run may ask you about old shares");
        }
        trial.blind_spots.iter().for_each(|spot| warn("blind spot", spot));
        Ok(())
    }
}

async fn earlier_canaries(config: &Config, google: &Google) {
    match run::ways_to_earlier_canaries(config, google).await {
        Ok(ways) => ways.iter().for_each(|way| warn("old canary", format!("It can still be reached. {way}"))),
        Err(error) => warn("old canary", format!("what an earlier run left could not be checked: {error}")),
    }
}

fn can_be_folder(path: &Path) -> anyhow::Result<()> {
    let Some(existing) = path.ancestors().find(|path| path.exists()) else {
        anyhow::bail!("no part of {} exists; set `state_dir` to another folder", path.display());
    };
    // On Windows, a folder's read-only mark does not stop writes to it.
    let read_only = cfg!(unix) && existing.metadata()?.permissions().readonly();
    ensure!(
        existing.is_dir() && !read_only,
        "{} is not a folder that can be written to; set `state_dir` to another folder",
        existing.display()
    );
    Ok(())
}

#[cfg(unix)]
fn open_to_others(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|metadata| metadata.permissions().mode() & 0o077 != 0)
}

#[cfg(not(unix))]
fn open_to_others(_: &Path) -> bool {
    false
}

fn passed(name: &str, detail: impl Display) {
    line(style("ok").green(), name, detail);
}

fn warn(name: &str, detail: impl Display) {
    line(style("note").yellow(), name, detail);
}

fn skip(names: &[&str], needs: &str) {
    for name in names {
        line(style("skip").dim(), name, format!("needs {needs}"));
    }
}

fn line(mark: StyledObject<&str>, name: &str, detail: impl Display) {
    say!("{mark:<4}  {name:<12}  {}", text::one_line(&detail.to_string()));
}
