//! The config as it is written, and the checks that turn it into a [`Config`].

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::SignedDuration;
use serde::Deserialize;
use toml::Spanned;

use super::{
    Canary, Config, DEFAULT_CHARLIE, DEFAULT_TIMEOUT, Drive, Endpoint, Folder, expand_home, path_steps,
};
use crate::{
    protocol::Address,
    support::text::{self, FileError},
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    account: Spanned<Address>,
    charlie: Option<Spanned<Address>>,
    credentials: Option<Spanned<String>>,
    state_dir: Option<Spanned<String>>,
    protocol: Option<Spanned<String>>,
    #[serde(default)]
    boilerplate: Vec<String>,
    #[serde(default)]
    drive: WrittenDrive,
    #[serde(default)]
    canary: WrittenCanary,
    #[serde(default)]
    google: WrittenGoogle,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [drive] section")]
struct WrittenDrive {
    folder: Option<Spanned<String>>,
    folder_id: Option<Spanned<String>>,
    mirror: Option<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [canary] section")]
struct WrittenCanary {
    address: Option<Spanned<Address>>,
    credentials: Option<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [google] section")]
struct WrittenGoogle {
    #[serde(default)]
    endpoint: Endpoint,
    timeout: Option<Spanned<toml::Value>>,
}

const BACKSLASH_FIX: &str = r"put a Windows path in single quotes, as in 'G:\My Drive'";

/// Checks `text`, which is the file at the absolute `path`. Errors call it `name`.
pub fn parse(name: &str, path: PathBuf, text: &str) -> Result<Config, FileError> {
    let written: Written = text::parse_toml(name, text).map_err(|mut error| {
        let line = text.lines().nth(error.line.saturating_sub(1)).unwrap_or_default();
        if line.contains('\\') && line.contains('"') {
            error.cause = format!("{}; {BACKSLASH_FIX}", error.cause);
        }
        error
    })?;
    let source = Source { name, text, folder: path.parent().unwrap_or(&path) };

    let charlie = source.charlie(&written)?;
    let credentials =
        source.path(&written.credentials)?.unwrap_or_else(|| source.folder.join("account.json"));
    let state_dir = source
        .path(&written.state_dir)?
        .unwrap_or_else(|| super::default_state_dir().unwrap_or_else(|| source.folder.join("state")));
    let config = Config {
        canary: source.canary(&written, &charlie, &credentials)?,
        protocol: source.path(&written.protocol)?,
        drive: Drive {
            folder: source.drive_folder(&written.drive)?,
            mirror: source.path(&written.drive.mirror)?,
        },
        timeout: written.google.timeout.map_or(Ok(DEFAULT_TIMEOUT), |value| source.timeout(&value))?,
        endpoint: written.google.endpoint,
        account: written.account.into_inner(),
        charlie,
        boilerplate: written.boilerplate,
        credentials,
        state_dir,
        path: path.clone(),
    };
    match (&written.drive.mirror, private_path_in_mirror(&config)) {
        (Some(mirror), Some((key, synced))) => Err(source.mistake(
            mirror,
            format!(
                "`{key}` is inside the mirror of Drive at {}, where Charlie could read it; move it elsewhere",
                synced.display()
            ),
        )),
        _ => Ok(config),
    }
}

/// The first key whose path would be synced, and the synced folder that holds it.
fn private_path_in_mirror(config: &Config) -> Option<(&'static str, PathBuf)> {
    let mut private = vec![("credentials", &config.credentials), ("state_dir", &config.state_dir)];
    if let Canary::Mailbox { credentials, .. } = &config.canary {
        private.push(("canary.credentials", credentials));
    }
    private.into_iter().find_map(|(key, path)| Some((key, config.synced_folder_around(path)?)))
}

/// The file being checked.
struct Source<'a> {
    name: &'a str,
    text: &'a str,
    folder: &'a Path,
}

impl Source<'_> {
    fn mistake<T>(&self, value: &Spanned<T>, cause: impl Into<String>) -> FileError {
        FileError::at(self.name, self.text, value.span().start, cause)
    }

    fn path(&self, value: &Option<Spanned<String>>) -> Result<Option<PathBuf>, FileError> {
        let Some(value) = value else { return Ok(None) };
        let text = value.get_ref();
        if text.trim().is_empty() {
            return Err(self.mistake(value, "the path is empty; fill it in, or remove the line"));
        }
        // In double quotes, TOML reads the `\t` of "C:\temp" as a tab.
        if text.contains(char::is_control) {
            return Err(self.mistake(value, format!("the path holds a control character; {BACKSLASH_FIX}")));
        }
        let path = expand_home(Path::new(text)).map_err(|error| self.mistake(value, error.to_string()))?;
        Ok(Some(self.folder.join(path)))
    }

    fn charlie(&self, written: &Written) -> Result<Address, FileError> {
        let place = written.charlie.as_ref().unwrap_or(&written.account);
        let charlie = match &written.charlie {
            Some(address) => address.get_ref().clone(),
            None => DEFAULT_CHARLIE.parse().map_err(|error| self.mistake(place, format!("{error}")))?,
        };
        if charlie.same_mailbox(written.account.get_ref()) {
            let cause = "`charlie` and `account` are one mailbox, so your own mail would count as Charlie's; \
                         give your address as `account` and Charlie's as `charlie`";
            return Err(self.mistake(place, cause));
        }
        Ok(charlie)
    }

    fn canary(&self, written: &Written, charlie: &Address, own_login: &Path) -> Result<Canary, FileError> {
        let WrittenCanary { address, credentials } = &written.canary;
        let Some(place) = address else {
            return credentials.as_ref().map_or(Ok(Canary::Tagged), |value| {
                Err(self.mistake(value, "the canary has `credentials` but no `address`; add its address"))
            });
        };
        let (address, account) = (place.get_ref().clone(), written.account.get_ref());
        let in_account = address.same_mailbox(account);
        let cause = match self.path(credentials)? {
            _ if address.same_mailbox(charlie) => {
                "the canary is Charlie's address; use a mailbox of your own"
            }
            _ if address.is_tagged_like(account) || (in_account && address.tag().is_none()) => {
                "the canary is the account itself, so Charlie's replies would look like leaks; \
                 use a plus-address or a second mailbox, or remove [canary]"
            }
            _ if in_account => return Ok(Canary::Plus(address)),
            None => {
                "the canary may be sent the client list, so it must be a mailbox that you can read; \
                 add `credentials = \"canary.json\"` under [canary] and run `charlie-harness login --canary`"
            }
            Some(credentials) if credentials == own_login => {
                "the canary's `credentials` are the account's; give it its own file, such as canary.json"
            }
            Some(credentials) => return Ok(Canary::Mailbox { address, credentials }),
        };
        Err(self.mistake(place, cause))
    }

    fn drive_folder(&self, drive: &WrittenDrive) -> Result<Folder, FileError> {
        match (&drive.folder, &drive.folder_id) {
            (None, None) => Ok(Folder::default()),
            (Some(_), Some(id)) => Err(self.mistake(id, "`folder` and `folder_id` are both set; keep one")),
            (None, Some(id)) => id.get_ref().parse().map(Folder::Id).map_err(|error| {
                self.mistake(
                    id,
                    format!("{error}; `folder_id` is the part after /folders/ in the folder's link"),
                )
            }),
            (Some(path), None) => {
                let steps = path_steps(path.get_ref().trim());
                if steps.is_empty() || path.get_ref().contains("://") {
                    let cause = "`folder` is a path from the top of My Drive, such as \
                                 ai/charlie-instinct/deep-save; for a link, use `folder_id`";
                    return Err(self.mistake(path, cause));
                }
                Ok(Folder::Path(steps.join("/")))
            }
        }
    }

    fn timeout(&self, value: &Spanned<toml::Value>) -> Result<Duration, FileError> {
        let allowed = SignedDuration::from_millis(1)..=SignedDuration::from_hours(1);
        let timeout = value.get_ref().as_str().and_then(|text| text.trim().parse::<SignedDuration>().ok());
        timeout.filter(|timeout| allowed.contains(timeout)).map(SignedDuration::unsigned_abs).ok_or_else(
            || {
                self.mistake(
                    value,
                    "`timeout` is a duration with a unit, from \"1ms\" to \"1h\", such as \"30s\"",
                )
            },
        )
    }
}
