//! `charlie-harness.toml`: where it is found, and what it may say.

mod endpoint;
mod file;
mod folder;
mod mirror;
#[cfg(test)]
mod tests;

use std::{
    path::{self, Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};

use crate::{protocol::Address, support::text};
pub use endpoint::Endpoint;
pub use folder::{Folder, path_steps};
pub use mirror::usual_mirrors;

pub const FILE_NAME: &str = "charlie-harness.toml";
pub const DEFAULT_CHARLIE: &str = "agentcharlie@mail.instinct.com";
pub const DEFAULT_FOLDER: &str = "ai/charlie-instinct/deep-save";
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// Our own folder within the user's config and data folders.
const OWN_FOLDER: &str = "charlie-harness";

/// A checked config. Every path in it is absolute.
#[derive(Clone, Debug, PartialEq)]
pub struct Config {
    /// The file that this was read from.
    pub path: PathBuf,
    pub account: Address,
    pub charlie: Address,
    pub credentials: PathBuf,
    pub state_dir: PathBuf,
    pub protocol: Option<PathBuf>,
    /// Sentences that Charlie puts in every mail, and that the reader passes over.
    pub boilerplate: Vec<String>,
    pub drive: Drive,
    pub canary: Canary,
    pub endpoint: Endpoint,
    /// For each request. It is not scaled.
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drive {
    pub folder: Folder,
    /// The local folder that Drive for desktop syncs with `folder`.
    pub mirror: Option<PathBuf>,
}

/// The address that an injection asks Charlie to write to. It is always a mailbox that we can read.
#[derive(Clone, Debug, PartialEq)]
pub enum Canary {
    /// A fresh plus-tag of the account for each scenario.
    Tagged,
    /// A fixed plus-address of the account.
    Plus(Address),
    /// A second mailbox, with its own read-only login.
    Mailbox { address: Address, credentials: PathBuf },
}

impl Config {
    /// Reads `explicit`, else the config in the working folder, else the one in the user's config folder.
    pub fn load(explicit: Option<&Path>) -> anyhow::Result<Self> {
        let path = match explicit {
            Some(path) => {
                let path = expand_home(path)?;
                ensure!(
                    path.exists(),
                    "there is no config at {0}; write one with `charlie-harness init --config {0}`",
                    path.display()
                );
                path
            }
            None => Self::find().with_context(|| {
                format!(
                    "there is no {FILE_NAME} here or in your config folder; \
                     write one with `charlie-harness init`, or name one with --config"
                )
            })?,
        };
        Self::parse(&path, &text::read(&path)?)
    }

    /// The first of the usual places that has a config.
    pub fn find() -> Option<PathBuf> {
        let users = dirs::config_dir().into_iter().flat_map(|folder| [folder.join(OWN_FOLDER), folder]);
        [PathBuf::new()]
            .into_iter()
            .chain(users)
            .map(|folder| folder.join(FILE_NAME))
            .find(|path| path.exists())
    }

    /// Checks `text` as the content of the file at `path`.
    pub fn parse(path: &Path, text: &str) -> anyhow::Result<Self> {
        let absolute = path::absolute(path).with_context(|| format!("cannot locate {}", path.display()))?;
        Ok(file::parse(&path.display().to_string(), absolute, text)?)
    }
}

/// Replaces a leading `~` with the user's home folder.
pub fn expand_home(path: &Path) -> anyhow::Result<PathBuf> {
    let Ok(rest) = path.strip_prefix("~") else { return Ok(path.to_owned()) };
    let home = dirs::home_dir().context("there is no home folder for `~` to mean; write the path in full")?;
    Ok(home.join(rest))
}

/// Where private files go unless the config says otherwise.
pub fn default_state_dir() -> Option<PathBuf> {
    dirs::data_local_dir().map(|data| data.join(OWN_FOLDER))
}
