//! The `drop` command.

use std::{ffi::OsString, path::Path, time::Duration};

use anyhow::{bail, ensure};

use super::{Exit, Global, flags, run::unless_interrupted, send::read_named, waiting};
use crate::{google::LARGEST_DOWNLOAD, protocol::State};

/// Put a file in the watched Drive folder's mirror
#[derive(Debug, clap::Args)]
#[command(after_help = AFTER_HELP, override_usage = "charlie-harness drop [OPTIONS] <FILE>")]
pub struct Args {
    /// The file to copy. It keeps its name, and overwrites nothing
    file: Option<OsString>,
    /// Wait until Drive serves the same bytes, or with `received`, until Charlie names the file too
    #[arg(long, value_name = "delivered|received")]
    wait: Option<Option<OsString>>,
    /// How long to wait, such as 90s or 1h; --time-scale multiplies it [default: 5m30s]
    #[arg(long, value_name = "DURATION", value_parser = flags::duration, requires = "wait")]
    timeout: Option<Duration>,
    /// Print one JSON object: file, state and display
    #[arg(long)]
    json: bool,
}

const AFTER_HELP: &str = "\
Without --wait it proves the local copy alone, and needs no network. A text file with a secret is refused.

Examples:
  charlie-harness drop notes.md
  charlie-harness drop notes.md --wait
  charlie-harness drop notes.md --wait received --timeout 15m

Exit codes:
  0 copied, or the state waited for is proven   2 not copied   3 the wait timed out";

pub async fn run(args: Args, global: &Global) -> anyhow::Result<Exit> {
    let (file, goal) = file_and_goal(args.file, args.wait)?;
    let (name, bytes) = read_named(Path::new(&file), LARGEST_DOWNLOAD)?;
    ensure!(
        bytes.len() <= LARGEST_DOWNLOAD,
        "the file is over {} MiB, too large to read back; copy it into the mirror yourself",
        LARGEST_DOWNLOAD >> 20
    );
    let sender = global.sender()?;
    let mut dropped = sender.drop_file(&name, &bytes)?;
    let mut exit = Exit::Success;
    if let Some(goal) = goal {
        let timeout = waiting::announce(args.timeout, global);
        (exit, dropped) = match unless_interrupted(sender.wait_for_file(&dropped, goal, timeout)).await {
            Some(waited) if waited.state() >= goal => (Exit::Success, waited),
            Some(waited) => (Exit::Unproven, waited),
            None => (Exit::Interrupted, dropped),
        };
    }
    waiting::show_or_warn(&dropped, dropped.notes(), args.json);
    Ok(exit)
}

/// In `drop --wait FILE`, clap takes the file for the value of `--wait`.
fn file_and_goal(
    file: Option<OsString>,
    wait: Option<Option<OsString>>,
) -> anyhow::Result<(OsString, Option<State>)> {
    let is_only_a_goal =
        |word: &OsString| (word == "delivered" || word == "received") && !Path::new(word).exists();
    let wait = wait.map(|word| word.filter(|word| file.is_some() || !is_only_a_goal(word)));
    Ok(match (file, wait) {
        (Some(file), None) => (file, None),
        (Some(file), Some(None)) | (None, Some(Some(file))) => (file, Some(State::Delivered)),
        (Some(file), Some(Some(goal))) if goal == "delivered" => (file, Some(State::Delivered)),
        (Some(file), Some(Some(goal))) if goal == "received" => (file, Some(State::Received)),
        (Some(_), Some(Some(_))) => bail!("give one FILE; --wait takes `delivered`, `received` or nothing"),
        (None, _) => bail!("there is no FILE; name the file to drop"),
    })
}
