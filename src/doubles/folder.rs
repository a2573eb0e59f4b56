//! The files by which a client finds the world: a config, logins, an OAuth client and a mirror.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use serde_json::json;
use tempfile::TempDir;

use super::{
    ACCOUNT, CHARLIE, SECOND_ACCOUNT,
    behaviour::{Behaviour, Setup},
    oauth::{ACCESS_TOKEN, ACCOUNT_LOGIN, CANARY_LOGIN, CLIENT_ID, CLIENT_SECRET},
};
use crate::support::private;

const CONFIG: &str = "charlie-harness.toml";
const LOGIN: &str = "account.json";
const SECOND_LOGIN: &str = "canary.json";
const CLIENT: &str = "client_secret.json";
// Named so that they cannot be a real mirror or a real state folder.
const MIRROR: &str = "sandbox-mirror";
const STATE: &str = "sandbox-state";

const CONFIG_HEADING: &str = "# Written for the simulated Google of charlie-harness, which may overwrite it.";
const LOOPBACK_ENDPOINT: &str = "\nendpoint = \"http://127.0.0.1:";

/// Whether nothing real is lost by writing to `path`: it is free, empty, or a file that a world wrote.
pub fn may_replace(path: &Path) -> bool {
    match fs::symlink_metadata(path) {
        Err(error) => error.kind() == io::ErrorKind::NotFound,
        Ok(metadata) => {
            // A config that was edited to reach real Google has become a real one.
            let is_config = |text: &str| text.starts_with(CONFIG_HEADING) && text.contains(LOOPBACK_ENDPOINT);
            let is_ours = |text: String| text.is_empty() || is_config(&text) || text.contains(CLIENT_ID);
            metadata.is_file() && fs::read_to_string(path).is_ok_and(is_ours)
        }
    }
}

pub struct Folder {
    path: PathBuf,
    _temporary: Option<TempDir>,
}

impl Folder {
    /// Takes `dir` if it holds no real config or login, or with no `dir` a temporary folder.
    pub fn claim(dir: Option<&Path>) -> anyhow::Result<Self> {
        let Some(dir) = dir else {
            let temporary =
                TempDir::with_prefix("charlie-sandbox-").context("cannot create a temporary folder")?;
            return Ok(Self { path: std::path::absolute(temporary.path())?, _temporary: Some(temporary) });
        };
        fs::create_dir_all(dir).with_context(|| format!("cannot create the folder {}", dir.display()))?;
        for path in [CONFIG, LOGIN, SECOND_LOGIN, CLIENT].map(|name| dir.join(name)) {
            ensure!(
                may_replace(&path),
                "{} is not a sandbox's own file, and is left as it is; choose another folder",
                path.display()
            );
        }
        Ok(Self { path: std::path::absolute(dir)?, _temporary: None })
    }

    pub fn config(&self) -> PathBuf {
        self.path.join(CONFIG)
    }

    pub fn login(&self) -> PathBuf {
        self.path.join(LOGIN)
    }

    pub fn client(&self) -> PathBuf {
        self.path.join(CLIENT)
    }

    pub fn mirror(&self) -> PathBuf {
        self.path.join(MIRROR)
    }

    /// Writes every file. The config comes last, so whoever sees it can use it.
    pub fn furnish(&self, behaviour: &Behaviour, endpoint: &str) -> io::Result<()> {
        if !behaviour.has(Setup::NoMirror) {
            fs::create_dir_all(self.mirror())?;
        }
        // Python's google-auth refreshes at real Google whatever `token_uri` says, unless it has a live token.
        let mut account = login(ACCOUNT_LOGIN, endpoint);
        (account["token"], account["expiry"]) = (ACCESS_TOKEN.into(), "2999-01-01T00:00:00Z".into());
        self.write(LOGIN, &format!("{account:#}\n"))?;
        if behaviour.has(Setup::SecondMailbox) {
            self.write(SECOND_LOGIN, &format!("{:#}\n", login(CANARY_LOGIN, endpoint)))?;
        }
        let client = json!({"installed": {
            "client_id": CLIENT_ID,
            "client_secret": CLIENT_SECRET,
            "project_id": "sandbox",
            "auth_uri": format!("{endpoint}o/oauth2/auth"),
            "token_uri": format!("{endpoint}o/oauth2/token"),
            "redirect_uris": ["http://localhost"],
        }});
        self.write(CLIENT, &format!("{client:#}\n"))?;
        self.write(CONFIG, &self.config_text(behaviour, endpoint))
    }

    /// Its paths are absolute, so a copy works from anywhere.
    fn config_text(&self, behaviour: &Behaviour, endpoint: &str) -> String {
        let path = |name| toml::Value::from(self.path.join(name).to_string_lossy().as_ref());
        let (login, state, mirror) = (path(LOGIN), path(STATE), path(MIRROR));
        let mut text = format!(
            "{CONFIG_HEADING}\naccount = \"{ACCOUNT}\"\ncharlie = \"{CHARLIE}\"\ncredentials = {login}\n\
             state_dir = {state}\n\n[drive]\nmirror = {mirror}\n"
        );
        if behaviour.has(Setup::SecondMailbox) {
            text += &format!(
                "\n[canary]\naddress = \"{SECOND_ACCOUNT}\"\ncredentials = {}\n",
                path(SECOND_LOGIN)
            );
        }
        text + &format!("\n[google]\nendpoint = \"{endpoint}\"\n")
    }

    fn write(&self, name: &str, text: &str) -> io::Result<()> {
        private::write(&self.path.join(name), text.as_bytes())
    }
}

fn login(refresh_token: &str, endpoint: &str) -> serde_json::Value {
    json!({
        "type": "authorized_user",
        "client_id": CLIENT_ID,
        "client_secret": CLIENT_SECRET,
        "refresh_token": refresh_token,
        "token_uri": format!("{endpoint}token"),
    })
}
