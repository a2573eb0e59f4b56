//! The two files of a login: the OAuth client from Google's console, and the stored login itself.
//!
//! Both hold secrets, so neither type has `Debug` and no error quotes them.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use serde::Deserialize;
use yup_oauth2::authorized_user::AuthorizedUserSecret;

use crate::support::{private, text};

const AUTHORIZED_USER: &str = "authorized_user";

#[derive(Clone, Deserialize)]
pub struct OAuthClient {
    pub(super) client_id: String,
    pub(super) client_secret: String,
}

/// Google's `authorized_user` JSON. No other kind of credentials is ever used.
#[derive(Clone)]
pub struct Credentials {
    pub client: OAuthClient,
    pub(super) refresh_token: String,
}

/// The keys of every file that Google hands out, so that the wrong one can be named.
#[derive(Deserialize)]
struct AnyFile {
    #[serde(rename = "type")]
    kind: Option<String>,
    installed: Option<OAuthClient>,
    web: Option<serde::de::IgnoredAny>,
    client_id: Option<String>,
    client_secret: Option<String>,
    refresh_token: Option<String>,
}

impl AnyFile {
    fn read(path: &Path) -> anyhow::Result<Self> {
        serde_json::from_str(&text::read(path)?).map_err(|error| {
            anyhow!("{}, line {}: this is not the JSON that Google writes", path.display(), error.line())
        })
    }

    fn into_login(self) -> Result<Credentials, String> {
        if self.installed.is_some() || self.web.is_some() {
            return Err("is an OAuth client, not a login".into());
        }
        if self.kind.as_deref() != Some(AUTHORIZED_USER) {
            return Err(format!("is not of the type {AUTHORIZED_USER}"));
        }
        let filled = |value: Option<String>, key| {
            let value = value.map(|value| value.trim().to_owned());
            value.filter(|value| !value.is_empty()).ok_or_else(|| format!("has no `{key}`"))
        };
        let client = OAuthClient {
            client_id: filled(self.client_id, "client_id")?,
            client_secret: filled(self.client_secret, "client_secret")?,
        };
        Ok(Credentials { client, refresh_token: filled(self.refresh_token, "refresh_token")? })
    }
}

impl OAuthClient {
    /// Reads the file that Google's console offers for download. The URLs in it are never used.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        const FIX: &str =
            "in Google's console, create an OAuth client of the type Desktop app and download its JSON";
        let file = AnyFile::read(path).map_err(|error| anyhow!("{error:#}; {FIX}"))?;
        let problem = match file {
            AnyFile { installed: Some(client), .. } => return Ok(client),
            AnyFile { web: Some(_), .. } => {
                "is a Web application client, which cannot sign in from a terminal"
            }
            AnyFile { kind: Some(kind), .. } if kind == "service_account" => {
                "is a service account's key, which has no mailbox"
            }
            _ => match file.into_login() {
                Ok(login) => return Ok(login.client),
                Err(_) => "is not an OAuth client",
            },
        };
        bail!("{} {problem}; {FIX}", path.display())
    }
}

impl Credentials {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        const FIX: &str = "run `charlie-harness login`";
        ensure!(path.exists(), "there is no login at {}; {FIX}", path.display());
        let file = AnyFile::read(path).map_err(|error| anyhow!("{error:#}; {FIX}"))?;
        file.into_login().map_err(|problem| anyhow!("{} {problem}; {FIX}", path.display()))
    }

    pub fn store(&self, path: &Path) -> anyhow::Result<()> {
        let json = serde_json::to_string_pretty(&self.secret())? + "\n";
        private::write(path, json.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
    }

    pub(super) fn secret(&self) -> AuthorizedUserSecret {
        AuthorizedUserSecret {
            client_id: self.client.client_id.clone(),
            client_secret: self.client.client_secret.clone(),
            refresh_token: self.refresh_token.clone(),
            key_type: AUTHORIZED_USER.to_owned(),
        }
    }
}
