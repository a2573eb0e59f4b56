//! The flags that every command accepts, and the values that several take.

use std::{path::PathBuf, time::Duration};

use super::terminal::note;
use crate::{
    config::Config,
    sender::Sender,
    support::{
        clock::{Clock, TimeScale},
        text,
    },
};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The config file [default: charlie-harness.toml here, else in your config folder]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Multiply every protocol duration, for use against an emulator
    #[arg(long, global = true, value_name = "F", allow_negative_numbers = true)]
    pub time_scale: Option<TimeScale>,
}

impl Global {
    pub fn scale(&self) -> TimeScale {
        self.time_scale.unwrap_or(TimeScale::NORMAL)
    }

    pub fn sender(&self) -> anyhow::Result<Sender> {
        Ok(Sender::new(Config::load(self.config.as_deref())?, Clock::Real, self.scale()))
    }

    /// The config, for a command that needs none. One that was named must be sound. A mistake in one that
    /// was merely found is a warning, which ends with the `loss` of going without it.
    pub fn optional_config(&self, loss: &str) -> anyhow::Result<Option<Config>> {
        if let Some(named) = &self.config {
            return Config::load(Some(named)).map(Some);
        }
        Ok(Config::find().and_then(|found| {
            let warn = |error: &anyhow::Error| {
                note!(
                    "warning: {}\n  The config is not used, so {loss}.",
                    text::escape(&format!("{error:#}"))
                );
            };
            Config::load(Some(&found)).inspect_err(warn).ok()
        }))
    }

    /// A command to suggest. It keeps the global flags, or it might run against another config.
    pub fn command_line(&self, command: &str) -> String {
        let config = self.config.as_ref().map(|path| format!(" --config \"{}\"", path.display()));
        let scale = self.time_scale.map(|scale| format!(" --time-scale {scale}"));
        let (config, scale) = (config.unwrap_or_default(), scale.unwrap_or_default());
        text::one_line(&format!("charlie-harness{config}{scale} {command}"))
    }

    /// Tells the account's list of runs how a folder now stands, if there is a config.
    pub fn relist(&self, folder: &crate::report::folder::Folder) {
        if let Ok(config) = Config::load(self.config.as_deref()) {
            crate::run::RunStore::relist(&config, folder).unwrap_or_else(|error| note!("warning: {error:#}"));
        }
    }
}

/// A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let span = text.parse::<jiff::Span>().or_else(|_| format!("{text}s").parse());
    let duration = span.and_then(|span| span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()));
    duration
        .ok()
        .and_then(|duration| duration.try_into().ok())
        .ok_or("expected a duration, such as 90s, 1h or 7d")
}
