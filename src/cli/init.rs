//! The `init` command.

use std::{
    env,
    fmt::Display,
    path::{self, Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, anyhow, ensure};

use super::{
    Exit, Global,
    terminal::{ask, can_ask, note, say},
};
use crate::{
    config::{self, Canary, Config, DEFAULT_CHARLIE, DEFAULT_FOLDER, Endpoint},
    google::preflight,
    protocol::{Address, FileId},
    support::{
        private,
        text::{self, FileError},
    },
};

/// Write a config for live runs
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    #[command(flatten)]
    settings: Box<Settings>,
    /// Replace a config that exists
    #[arg(long)]
    force: bool,
}

#[derive(Debug, clap::Args)]
struct Settings {
    /// Your Google account. With this flag, nothing is asked
    #[arg(long, value_name = "ADDRESS")]
    account: Option<Address>,
    /// Charlie's address [default: agentcharlie@mail.instinct.com]
    #[arg(long, value_name = "ADDRESS")]
    charlie: Option<Address>,
    /// The watched folder, from the top of My Drive [default: ai/charlie-instinct/deep-save]
    #[arg(long, value_name = "PATH")]
    folder: Option<String>,
    /// The watched folder by its id, which ends its link
    #[arg(long, value_name = "ID", conflicts_with = "folder", allow_hyphen_values = true)]
    folder_id: Option<FileId>,
    /// Drive for desktop's copy of that folder
    #[arg(long, value_name = "DIR")]
    mirror: Option<PathBuf>,
    /// The injection's target: a second mailbox of yours [default: a plus-address of the account]
    #[arg(long, value_name = "ADDRESS")]
    canary: Option<Address>,
    /// Where the login is stored [default: account.json beside the config]
    #[arg(long, value_name = "FILE")]
    credentials: Option<PathBuf>,
    /// Where raw mail and locks are kept [default: your data folder]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// The protocol's text, to be copied into each report
    #[arg(long, value_name = "FILE")]
    protocol: Option<PathBuf>,
    /// A loopback emulator to use in place of Google
    #[arg(long, value_name = "URL")]
    endpoint: Option<Endpoint>,
}

const AFTER_HELP: &str = "\
It writes the file that --config names, else charlie-harness.toml in this folder.

Examples:
  charlie-harness init
  charlie-harness init --account paul@example.com --mirror '~/My Drive/ai/charlie-instinct/deep-save'";

pub async fn run(Args { mut settings, force }: Args, global: &Global) -> anyhow::Result<Exit> {
    let path = config::expand_home(global.config.as_deref().unwrap_or(Path::new(config::FILE_NAME)))?;
    ensure!(!path.is_dir(), "{} is a folder; give --config the name of a file", path.display());
    ensure!(force || !path.exists(), "{} exists; edit it, or add --force to replace it", path.display());
    let account = match settings.account.clone() {
        Some(account) => account,
        None => settings.interview()?,
    };
    let text = settings.render(&account)?;
    let config = Config::parse(&path, &text).map_err(|error| match error.downcast::<FileError>() {
        Ok(mistake) => anyhow!("nothing was written: {}", mistake.cause),
        Err(error) => error,
    })?;
    private::write(&path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))?;

    say!("Wrote {}.", path.display());
    if let Err(problem) = preflight::mirror(&config) {
        note!("note: the Drive test cannot run yet: {problem}");
        if let Some(found) = settings.usual_mirrors(&account).iter().find(|mirror| mirror.is_dir()) {
            note!("It may be {}", found.display());
        }
    }
    say!(
        "Next, with the client file from Google's console: {}",
        global.command_line("login --calendar CLIENT.json")
    );
    if matches!(config.canary, Canary::Mailbox { .. }) {
        say!("Then: {}", global.command_line("login --canary CLIENT.json"));
    }
    Ok(Exit::Success)
}

impl Settings {
    /// Asks for what no flag gave, and returns the account.
    fn interview(&mut self) -> anyhow::Result<Address> {
        ensure!(can_ask(), "there is no terminal to ask on; give your address with --account");
        let account = loop {
            if let Some(account) = question("Your Google account", None)? {
                break account;
            }
        };
        if self.charlie.is_none() {
            self.charlie = question("Charlie's address", Some(DEFAULT_CHARLIE))?;
        }
        if self.folder.is_none() && self.folder_id.is_none() {
            self.folder = question("The Drive folder that Charlie watches", Some(DEFAULT_FOLDER))?;
        }
        if self.mirror.is_none() {
            let usual = self.usual_mirrors(&account);
            let found = usual.iter().find(|mirror| mirror.is_dir()).and_then(|mirror| mirror.to_str());
            if let (None, Some(example)) = (found, usual.first()) {
                note!("Drive for desktop usually keeps it at {}", example.display());
            }
            let prompt = "Its copy on this machine (only the Drive test needs it)";
            self.mirror = question::<String>(prompt, found)?.map(|typed| dragged_path(&typed));
        }
        if self.protocol.is_none() {
            let prompt = "The protocol's text file, to copy into each report (Enter for none)";
            self.protocol = loop {
                let path = question::<String>(prompt, None)?.map(|typed| dragged_path(&typed));
                match path.as_deref().map(|path| text::read(&config::expand_home(path)?)) {
                    Some(Err(error)) => note!("{error:#}"),
                    _ => break path,
                }
            };
        }
        Ok(account)
    }

    fn usual_mirrors(&self, account: &Address) -> Vec<PathBuf> {
        let folder = self.folder.as_deref().unwrap_or(DEFAULT_FOLDER);
        let home = dirs::home_dir().filter(|_| self.folder_id.is_none());
        home.map(|home| config::usual_mirrors(env::consts::OS, &home, account, folder)).unwrap_or_default()
    }

    fn render(&self, account: &Address) -> anyhow::Result<String> {
        let mut lines = vec![
            setting("account", account),
            setting("charlie", self.charlie.as_ref().map_or(DEFAULT_CHARLIE, Address::as_str)),
            match &self.credentials {
                Some(path) => path_setting("credentials", path)?,
                None => setting("credentials", "account.json"),
            },
        ];
        for (key, path) in [("state_dir", &self.state_dir), ("protocol", &self.protocol)] {
            lines.extend(path.as_deref().map(|path| path_setting(key, path)).transpose()?);
        }
        if self.protocol.is_none() {
            lines.push(format!("# {}", setting("protocol", "protocol.txt")));
        }
        lines.push("\n[drive]".into());
        lines.push(match &self.folder_id {
            Some(id) => setting("folder_id", id),
            None => setting("folder", self.folder.as_deref().unwrap_or(DEFAULT_FOLDER)),
        });
        lines.push(match &self.mirror {
            Some(path) => path_setting("mirror", path)?,
            None => format!("# {}", setting("mirror", format!("~/My Drive/{DEFAULT_FOLDER}"))),
        });
        if let Some(canary) = &self.canary {
            lines.extend(["\n[canary]".into(), setting("address", canary)]);
            lines.extend((!canary.same_mailbox(account)).then(|| setting("credentials", "canary.json")));
        }
        if let Some(endpoint) = &self.endpoint {
            lines.extend(["\n[google]".into(), setting("endpoint", endpoint)]);
        }
        Ok(lines.join("\n") + "\n")
    }
}

fn setting(key: &str, value: impl Display) -> String {
    format!("{key} = {}", toml::Value::from(value.to_string()))
}

/// A typed path starts at the working folder, and one in the config at the config, so it is written in full.
fn path_setting(key: &str, path: &Path) -> anyhow::Result<String> {
    let full = if path.starts_with("~") { Ok(path.to_owned()) } else { path::absolute(path) };
    let full = full.with_context(|| format!("cannot use that path as `{key}`"))?;
    Ok(setting(key, full.to_str().with_context(|| format!("the path for `{key}` is not Unicode"))?))
}

/// Asks until the answer is valid. An empty one means `default`.
fn question<T: FromStr<Err: Display>>(prompt: &str, default: Option<&str>) -> anyhow::Result<Option<T>> {
    let shown = default.map(|default| format!(" [{default}]")).unwrap_or_default();
    loop {
        let typed = ask(&format!("{prompt}{shown}: "))?.context("the input ended; nothing was written")?;
        let answer = if typed.is_empty() { default } else { Some(typed.as_str()) };
        match answer.map(str::parse).transpose() {
            Ok(answer) => return Ok(answer),
            Err(error) => note!("{error}"),
        }
    }
}

/// A folder dragged into a terminal arrives in quotes, or with a backslash before each space and `@`.
fn dragged_path(typed: &str) -> PathBuf {
    let in_quotes = ['"', '\''].into_iter().find_map(|quote| typed.strip_prefix(quote)?.strip_suffix(quote));
    match in_quotes {
        Some(path) => path.into(),
        None if typed.starts_with(['/', '~']) && cfg!(unix) => typed.replace('\\', "").into(),
        None => typed.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dragged_folder_loses_its_quoting() {
        assert_eq!(dragged_path(r#""G:\My Drive\ai""#), Path::new(r"G:\My Drive\ai"));
        assert_eq!(dragged_path("'/Users/paul/My Drive'"), Path::new("/Users/paul/My Drive"));
        #[cfg(unix)]
        assert_eq!(
            dragged_path(r"/Drive-paul\@example.com/My\ Drive"),
            Path::new("/Drive-paul@example.com/My Drive")
        );
    }
}
