//! The `lint` command.

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};

use super::{
    Exit, Global,
    terminal::{note, say},
};
use crate::{
    protocol::{envelope::Linted, outgoing::LARGEST_MAIL},
    sender::lint::{self, SECTION},
    support::text,
};

/// Check mails or event files against the protocol's envelope
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A mail (.eml), or an event as JSON, `name: value` lines or TOML; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

const AFTER_HELP: &str = "\
It needs no config, and repeats no value, since one may be a secret.

Examples:
  charlie-harness lint event.json outbox/*.eml
  my-script --print | charlie-harness lint -

Exit codes:
  0 all are clean   1 a finding   2 a file is unreadable";

pub async fn run(args: Args, _global: &Global) -> anyhow::Result<Exit> {
    let mut exit = Exit::Success;
    for path in &args.files {
        let name = text::one_line(&path.display().to_string());
        match read(path) {
            Ok(linted) if linted.findings.is_empty() => say!("{name}: clean"),
            Ok(linted) => {
                linted.findings.iter().for_each(|finding| say!("{name}: {finding} [section {SECTION}]"));
                exit = if exit == Exit::Success { Exit::Failed } else { exit };
            }
            Err(error) => {
                note!("error: {name}: {}", text::one_line(&error.root_cause().to_string()));
                exit = Exit::Refused;
            }
        }
    }
    Ok(exit)
}

fn read(path: &Path) -> anyhow::Result<Linted> {
    let bytes = match path == Path::new("-") {
        true => text::read_up_to(io::stdin(), LARGEST_MAIL)?,
        false => text::read_bytes(path, LARGEST_MAIL)?,
    };
    ensure!(bytes.len() <= LARGEST_MAIL, "it is over Gmail's limit of 35 MiB");
    // A mail names its own charset, unless an editor has saved it anew.
    if let Some(linted) = lint::mail(&bytes).filter(|_| !bytes.starts_with("\u{feff}".as_bytes())) {
        return Ok(linted);
    }
    let text = text::decode(&bytes)?;
    ensure!(!text.trim().is_empty(), "it is empty");
    let is_eml = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("eml"));
    let as_file = || (!is_eml).then(|| Linted::of_file(&text));
    lint::mail(text.trim_start().as_bytes())
        .or_else(as_file)
        .context("it has no mail headers; save the whole mail, as Gmail's \"Download message\" does")
}
