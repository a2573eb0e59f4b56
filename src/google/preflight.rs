//! The checks made before anything is sent. They only read, and each error names its fix.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};

use crate::{
    config::{Canary, Config},
    google::{Cause, Error, Google, Scope, mirror},
    protocol::Address,
    support::{
        clock::{Clock, TimeScale},
        text,
    },
};

/// A mailbox that the config names, and where its login is stored.
#[derive(Clone, Copy, Debug)]
pub struct MailboxLogin<'a> {
    pub address: &'a Address,
    pub credentials: &'a Path,
    is_canary: bool,
}

impl<'a> MailboxLogin<'a> {
    pub fn account(config: &'a Config) -> Self {
        Self { address: &config.account, credentials: &config.credentials, is_canary: false }
    }

    /// The canary, if it is a mailbox of its own.
    pub fn canary(config: &'a Config) -> Option<Self> {
        let Canary::Mailbox { address, credentials } = &config.canary else { return None };
        Some(Self { address, credentials, is_canary: true })
    }

    /// The mailbox that `login` or `logout` is about.
    pub fn chosen(config: &'a Config, canary: bool) -> anyhow::Result<Self> {
        if !canary {
            return Ok(Self::account(config));
        }
        Self::canary(config).with_context(|| {
            format!(
                "the canary is a plus-address of the account, which needs no login of its own; \
                 for a second mailbox, set `address` and `credentials` under [canary] in {}",
                config.path.display()
            )
        })
    }

    /// All that `login` asks Google for.
    pub fn scopes(self) -> &'static [Scope] {
        if self.is_canary {
            &[Scope::GmailRead]
        } else {
            &[Scope::GmailSend, Scope::GmailRead, Scope::DriveRead]
        }
    }

    /// Checks the address that Gmail gives for a login.
    pub fn check_address(self, signed_in_as: &str) -> anyhow::Result<()> {
        ensure!(
            signed_in_as.parse().is_ok_and(|address| self.address.same_mailbox(&address)),
            "the login is for {}, but the config names {1}; run `charlie-harness login` and choose {1}, \
             or correct the config",
            text::one_line(signed_in_as),
            self.address
        );
        Ok(())
    }

    /// Rewords an error so that its fix is for this mailbox.
    pub fn blame(self, error: anyhow::Error) -> anyhow::Error {
        if !self.is_canary {
            return error;
        }
        let error =
            format!("{error:#}").replace("`charlie-harness login`", "`charlie-harness login --canary`");
        anyhow!("canary mailbox: {error}")
    }

    async fn open(self, config: &Config, clock: &Clock, scale: TimeScale) -> anyhow::Result<Google> {
        let google = Google::connect(self.credentials, config).await?.on_clock(clock, scale);
        let grant = google.retry(async || google.grant().await).await;
        let mut missing = grant.map_err(|error| naming_the_endpoint(error, config))?.lacks(self.scopes());
        // Only some scenarios need Drive, and they check it themselves.
        missing.retain(|&scope| scope != Scope::DriveRead);
        none_missing(&missing)?;
        self.check_address(&google.retry(async || google.profile().await).await?.address)?;
        Ok(google)
    }
}

/// Google is not to blame for a stand-in that has been stopped.
pub fn naming_the_endpoint(error: Error, config: &Config) -> anyhow::Error {
    match error {
        Error::Unavailable(Cause::Unreachable) if config.endpoint.is_loopback() => anyhow!(
            "the config's endpoint {} could not be reached; start `charlie-harness sandbox` or your emulator there",
            config.endpoint
        ),
        error => error.into(),
    }
}

pub fn none_missing(missing: &[Scope]) -> anyhow::Result<()> {
    let flag = if missing.contains(&Scope::CalendarRead) { " --calendar" } else { "" };
    ensure!(
        missing.is_empty(),
        "the login lacks a scope ({}); run `charlie-harness login{flag}` and tick every box",
        text::list(missing)
    );
    Ok(())
}

/// The configured account, with a login that is alive, is its own, and may send and read mail.
pub async fn account(config: &Config, clock: &Clock, scale: TimeScale) -> anyhow::Result<Google> {
    MailboxLogin::account(config).open(config, clock, scale).await
}

/// The canary's own mailbox, if it has one.
pub async fn canary(config: &Config, clock: &Clock, scale: TimeScale) -> anyhow::Result<Option<Google>> {
    let Some(mailbox) = MailboxLogin::canary(config) else { return Ok(None) };
    mailbox.open(config, clock, scale).await.map(Some).map_err(|error| mailbox.blame(error))
}

/// The mirror folder. It is never created: one that Drive for desktop did not make would not sync.
pub fn mirror(config: &Config) -> anyhow::Result<&Path> {
    let mirror = config.drive.mirror.as_deref().with_context(|| {
        format!(
            "no mirror is set; in {}, set `mirror` under [drive] to Drive for desktop's copy of {}",
            config.path.display(),
            config.drive.folder
        )
    })?;
    mirror::check(mirror)?;
    Ok(mirror)
}
